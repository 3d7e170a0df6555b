"""Dates as reports print them. Whether 03/04 is March or April is settled only by evidence."""

import re
from datetime import date
from enum import Enum
from functools import lru_cache

from annotator.domain.text import Span

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_YEAR = r"(?:\d{4}|\d\d)"
_ORDINAL = "(?:st|nd|rd|th)?"
DATE = re.compile(
    r"(?i)(?<![\w/.])(?:"
    r"(?P<iso>\d{4}[-/.]\d\d?[-/.]\d\d?|(?:19|20)\d{6})"
    rf"|(?P<numeric>\d\d?(?P<mark>[-/.]) ?\d\d?(?P=mark) ?{_YEAR})"
    rf"|(?P<day_first>\d\d?{_ORDINAL}[- /.]{{0,2}}(?:of )?{_MONTH}[- /,]{{0,2}}{_YEAR})"
    rf"|(?P<month_first>{_MONTH}[- /]?\d\d?{_ORDINAL}[- /,]{{1,2}}{_YEAR})"
    r")(?![\d/])"
)
_US_ADDRESS = re.compile(r"\b[A-Z]{2},? {1,2}\d{5}\b|\(\d{3}\) ?\d{3}-\d{4}|\bCLIA\b|\bCPT\b")


class Order(Enum):
    MONTH_FIRST = "month first"
    DAY_FIRST = "day first"


def order_in(text: str) -> Order | None:
    """The order that the report's own dates prove, or failing that a United States address."""
    shown = set()
    for match in DATE.finditer(text):
        if match["numeric"]:
            shown |= {order for order in Order if _only_as(match, order)}
    if shown:
        return shown.pop() if len(shown) == 1 else None
    if re.search(r"(?i)\bdd[/.-]mm[/.-]yy", text):
        return Order.DAY_FIRST
    if re.search(r"(?i)\bmm[/.-]dd[/.-]yy", text) or _US_ADDRESS.search(text):
        return Order.MONTH_FIRST
    return None


def meanings(match: re.Match[str], order: Order | None) -> list[date]:
    """No date if it is impossible, and two, month first, if it is ambiguous."""
    if not match["numeric"]:
        return [day] if (day := _unambiguous(match)) else []
    possible = {each: day for each in Order if (day := _numeric(match, each))}
    return (
        [possible[order]] if order and order in possible else list(dict.fromkeys(possible.values()))
    )


@lru_cache(1)
def dates_in(text: str) -> tuple[tuple[str, Span], ...]:
    """Each date that the report gives, where it first does. An ambiguous one is there both ways."""
    order, found = order_in(text), dict[str, Span]()
    for match in DATE.finditer(text):
        for day in meanings(match, order):
            found.setdefault(day.isoformat(), Span(*match.span()))
    return tuple(found.items())


def _only_as(match: re.Match[str], order: Order) -> bool:
    return [each for each in Order if _numeric(match, each)] == [order]


def _numeric(match: re.Match[str], order: Order) -> date | None:
    first, second, year = map(int, re.findall(r"\d+", match[0]))
    return _date(year, first, second) if order is Order.MONTH_FIRST else _date(year, second, first)


def _unambiguous(match: re.Match[str]) -> date | None:
    written = match[0].lower()
    if written.isdigit():
        return _date(int(written[:4]), int(written[4:6]), int(written[6:]))
    numbers = [int(number) for number in re.findall(r"\d+", written)]
    if match["iso"]:
        return _date(*numbers)
    month = next(number for number, name in enumerate(_MONTHS, 1) if name in written)
    return _date(numbers[1], month, numbers[0])


def _date(year: int, month: int, day: int) -> date | None:
    this_year = date.today().year
    if year < 100:
        year += 2000 if 2000 + year <= this_year else 1900
    try:
        return date(year, month, day) if 1880 <= year <= this_year + 5 else None
    except ValueError:
        return None
