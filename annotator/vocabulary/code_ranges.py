"""Sets of codes as the tables write them: "C70-C72, C75.1" or "8000-8005, 8090"."""

import re
from datetime import date
from functools import cache

from msgspec import Struct

from annotator.domain.errors import AnnotatorError

_SITE = re.compile(r"C(\d\d)(?:\.?(\d)|\.?_)?", re.ASCII | re.IGNORECASE)
_HISTOLOGY = re.compile(r"[89]\d{3}", re.ASCII)
_BEHAVIOUR = re.compile(r"/?[012369]")


class CodeRanges(Struct, frozen=True):
    """Inclusive ranges of code numbers. With none it is false, and holds every code."""

    bounds: tuple[tuple[int, int], ...] = ()
    text: str = ""

    def __contains__(self, code: str | None) -> bool:
        """`code` is "C50.4", "8500/3" or a behaviour digit. None is in no stated range."""
        if not self.bounds:
            return True
        if not code:
            return False
        digits = code.partition("/")[0].lstrip("C").replace(".", "")
        return digits.isdecimal() and any(low <= int(digits) <= high for low, high in self.bounds)

    def __bool__(self) -> bool:
        return bool(self.bounds)

    def __str__(self) -> str:
        return self.text


@cache
def site_ranges(text: str) -> CodeRanges:
    return _ranges(text, _SITE, "a site, such as C44, C75.1 or C70-C72")


@cache
def histology_ranges(text: str) -> CodeRanges:
    return _ranges(text, _HISTOLOGY, "a four-digit histology, such as 8090 or 8000-8005")


@cache
def behaviour_ranges(text: str) -> CodeRanges:
    return _ranges(text, _BEHAVIOUR, "a behaviour: 0, 1, 2, 3, 6 or 9")


class Scope(Struct, frozen=True):
    """The tumours that a row of a rule table applies to. A blank matches all."""

    sites: str = ""
    histologies: str = ""
    behaviours: str = ""
    from_year: int | None = None

    def covers(self, site: str | None, histology: str | None, year: int | None) -> bool:
        return (
            year_or_current(year) >= (self.from_year or 0)
            and site in site_ranges(self.sites)
            and histology in histology_ranges(self.histologies)
            and behaviour_of(histology) in behaviour_ranges(self.behaviours)
        )


def behaviour_of(histology: str | None) -> str:
    return (histology or "").partition("/")[2]


def year_or_current(year: int | None) -> int:
    """A report with no date is taken to be recent."""
    return year or date.today().year


def _ranges(text: str, pattern: re.Pattern[str], expected: str) -> CodeRanges:
    parts = re.findall(r"[^\s,;]+", re.sub(r"\s*[-–—]\s*", "-", text))
    bounds = []
    for part in parts:
        ends = [_numbers(match) for end in part.split("-") if (match := pattern.fullmatch(end))]
        if len(ends) != part.count("-") + 1 or len(ends) > 2:
            raise AnnotatorError(f'"{part}" is not {expected}.')
        bounds.append((min(low for low, _ in ends), max(high for _, high in ends)))
    return CodeRanges(tuple(bounds), ", ".join(parts).upper())


def _numbers(match: re.Match[str]) -> tuple[int, int]:
    if match.re is _SITE:
        organ, subsite = match.groups()
        return int(organ + (subsite or "0")), int(organ + (subsite or "9"))
    number = int(match[0].lstrip("/"))
    return number, number
