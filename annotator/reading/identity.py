"""Finds whose report this is, from the labelled values that laboratories print on each page."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from annotator.domain.reading import Identity
from annotator.domain.text import Span
from annotator.reading.dates import DATE, Order, meanings, order_in

_PAGE_CHARACTERS = 6_000  # Identity is printed near the top of a page or in its footer.
_FOOTER_CHARACTERS = 600
_NUMBER = r"(?: ?(?:number|num|nbr|no|id)\b\.?| ?#)"


def _labels(*patterns: str) -> list[re.Pattern[str]]:
    """In order of preference."""
    return [re.compile(rf"(?i)(?<![\w/])(?:{pattern})(?![a-z])") for pattern in patterns]


_NAME = _labels(
    r"(?:patient|pt)\.?(?:'s|’s)? ?name|name of patient",
    r"(?:patient|pt|name)(?= {0,12}[:;])",
    r"re(?=:)",
)
_SURNAME = _labels(r"surname|last name|family name")
_FORENAME = _labels(r"forenames?|first name|given names?")
_BIRTH = _labels(
    r"d\.? ?[o0]\.? ?b\.?(?: ?/ ?(?:age|sex|gender)){0,2}|date of birth|birth ?date|born"
)
_RECORD = _labels(
    rf"mrn{_NUMBER}?|man(?=[:#])|m\.?r\.?{_NUMBER}|med(?:ical|\.)? ?re[ce](?:ord|\.)?{_NUMBER}?",
    rf"(?:hospital|hosp\.?|unit|chart|record|patient|pt\.?|nhs|ur){_NUMBER}|urn",
)
_ACCESSION = _labels(
    rf"accession{_NUMBER}?|acc\.?{_NUMBER}",
    rf"(?:case|specimen|spec\.?|path(?:ology|\.)?|lab(?:oratory|\.)?|report|histology){_NUMBER}",
    r"case|specimen(?=:)",
)
_DATED = _labels(
    r"(?:date(?:/time)? )?(?:collected|taken|obtained)(?: on| date)?|dos|"
    r"(?:collection|coll\.?|specimen|procedure|surgery|biopsy|exam|service) date(?:/time)?|"
    r"date of (?:collection|procedure|surgery|operation|biopsy|exam(?:ination)?|service|"
    r"colonoscopy)",
    r"(?:date )?received(?: on| date)?|date of receipt|(?:receipt|accession) date|accessioned",
    r"(?:date )?reported(?: on| date)?|report date|date of report",
    r"(?<![a-z] )date(?= {0,12}:)",
)
_FACILITY = _labels(r"(?:facility|hospital|institution|client|laboratory)(?: name)?(?= {0,12}:)")

_LEAD_IN = re.compile(r"(?: ?\([^()\n]{1,16}\))?[ \t:;#.|=_-]{0,60}")
_NEXT_LABEL = re.compile(
    r"(?i)\t|\||  |\(|\b(?:d\.?o\.?b|mrn|age|sex|gender|date|birth|accession|acc"
    r"|med(?:ical)?\.? rec(?:ord)?|(?:case|account|acct|specimen|hospital|patient|lab|unit|mr) ?"
    r"(?:no\b|number|id|#)|collected|received|male|female|first name|forenames?"
    r"|page \d)(?![a-z])|\S{1,30}:"
)
_NAME_WORD = r"[^\W\d_][^\W\d_]*(?:['’.-][^\W\d_]*){0,3}"
_PERSON = re.compile(rf"{_NAME_WORD}(?:(?: ?, ?| ){_NAME_WORD}){{0,5}}")
_NOT_A_NAME = re.compile(
    r"(?i)\b(?:dr|m\.?d|patient|name|redacted|unknown|report|information|history|year|old|with|"
    r"record|specimen|biopsy|pathology|colonoscopy|the|is|was|has|see|and|of)\b"
)
_ANOTHERS_LABEL = re.compile(
    r"(?i)(?:physician|doctor|surgeon|provider|pathologist|client|facility|hospital|test|"
    r"specimen|procedure|file|lab|laboratory|last|first|family|given|prior|previous|outside|"
    r"referring|original|see|of|to|the|with)(?:'s)? \Z"
)
_CODE = re.compile(r"\d{3} \d{3} \d{4}\b|[A-Za-z]{0,5}[- ]?\d[\dA-Za-z]*(?:[-/:.][\dA-Za-z]+){0,4}")
_BARE_ACCESSION = re.compile(r"(?<![\w-])[A-Z]{1,2}-?(?:20)?\d\d-\d{3,7}(?![\w-])")
_LETTERHEAD = re.compile(
    r"(?i)\b(?:hospitals?|medical cent(?:er|re)|clinic|laborator(?:y|ies)|labs|health(?:care)?|"
    r"infirmary|institute|associates|(?:cancer|endoscopy|surgery) cent(?:er|re)|nhs)\b"
)
_LOGO = re.compile(r"^(?:[^A-Z\s]\S{0,3} |\S )+")  # OCR makes a few stray letters of one.
_CELL = re.compile(r"[^\s|]+(?: [^\s|]+)*")


def find_identity(text: str, pages: Sequence[Span] = ()) -> tuple[Identity, tuple[str, ...]]:
    """The first value printed for each field, and what a person should check about them."""
    sheets = [_plain(_edges(page.quote(text))) for page in pages or [Span(0, len(text))]]
    order = order_in("\n".join(sheets[:10]))
    doubts: list[str] = []
    known = dict.fromkeys(Identity.__struct_fields__, "")
    changed = False
    for number, sheet in enumerate(sheets, 1):
        found = _on_page(sheet, order, known, doubts)
        if not changed and (what := _conflict(known, found)):
            changed = True
            doubts.append(
                f"The {what} changes on page {number}. If this file holds more than one report, "
                "split it there."
            )
        if not changed:  # Otherwise one patient could get another's birth date.
            known = {field: value or found[field] for field, value in known.items()}
    return Identity(**known), tuple(dict.fromkeys(doubts))


def _edges(page: str) -> str:
    if len(page) <= _PAGE_CHARACTERS + _FOOTER_CHARACTERS:
        return page
    return f"{page[:_PAGE_CHARACTERS]}\n{page[-_FOOTER_CHARACTERS:]}"


def _plain(page: str) -> str:
    """With ordinary spaces, and each accent joined to its letter."""
    return unicodedata.normalize("NFKC", page).replace("\u200b", "")


def _on_page(
    page: str, order: Order | None, known: dict[str, str], doubts: list[str]
) -> dict[str, str]:
    born, taken = _dates(page, _BIRTH, order), _dates(page, _DATED, order)
    if born and born[0] > (taken[0] if taken else date.today()) and born[0].year > 1999:
        born = [day.replace(year=day.year - 100) for day in born if (day.month, day.day) != (2, 29)]
    for field, label, days in (("birth_date", "birth", born), ("date", "specimen", taken)):
        if len(days) > 1 and not known[field]:
            first, second = (f"{day.day} {day:%B %Y}" for day in days)
            doubts.append(
                f"The {label} date could be {first} or {second}; it was taken as the first. "
                "Check it."
            )
    return {
        "name": _name(page),
        "birth_date": born[0].isoformat() if born else "",
        "facility": known["facility"] or _facility(page),
        "record_number": _code(page, _RECORD),
        "accession": _code(page, _ACCESSION) or _bare_accession(page),
        "date": taken[0].isoformat() if taken else "",
    }


def _values(page: str, labels: list[re.Pattern[str]]) -> Iterator[str]:
    """What follows each label on its line or, in a table with a row of labels, what is under it."""
    for label in labels:
        for match in label.finditer(page):
            if _ANOTHERS_LABEL.search(page, max(0, match.start() - 16), match.start()):
                continue
            rest, _, below = page[match.end() : match.end() + 400].partition("\n")
            yield _LEAD_IN.sub("", rest, count=1)
            before = page[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
            row = _CELL.findall(before + match[0] + rest)
            under = _CELL.findall(below.partition("\n")[0])
            for heading, value in zip(row, under) if len(row) == len(under) else ():
                if heading.rstrip(":#. ") == match[0].rstrip(":#. ") and ":" not in value[:-6]:
                    yield value


def _until_next_label(value: str) -> str:
    return _NEXT_LABEL.split(value[:120], maxsplit=1)[0].strip(" ,;-")


def _person(page: str, labels: list[re.Pattern[str]], least_words: int) -> str:
    for value in _values(page, labels):
        match = _PERSON.match(_until_next_label(value))
        if not match or _NOT_A_NAME.search(name := match[0]):
            continue
        words = re.split(r"[ ,]+", name)
        if len(words) >= least_words and len(name) > 2 and words[-1][0].isupper():
            return re.sub(r" ?, ?", ", ", name)
    return ""


def _name(page: str) -> str:
    surname, forename = _person(page, _SURNAME, 1), _person(page, _FORENAME, 1)
    return f"{surname}, {forename}" if surname and forename else _person(page, _NAME, 2)


def _code(page: str, labels: list[re.Pattern[str]]) -> str:
    for value in _values(page, labels):
        match = _CODE.match(value[:40])
        if not match or sum(map(str.isdigit, match[0])) < 4 or re.match(r"[A-Z]?[a-z]+ ", match[0]):
            continue
        if not (dated := DATE.match(value)) or dated[0].isdigit():
            return match[0]
    return ""


def _bare_accession(page: str) -> str:
    """An unlabelled number counts only in the heading; further down it cites an earlier case."""
    for line in page.split("\n", 6)[:6]:
        match = _BARE_ACCESSION.search(line)
        if match and not re.search(r"[a-z]{2} \(?$", line[: match.start()].replace("Report", "")):
            return match[0]
    return ""


def _dates(page: str, labels: list[re.Pattern[str]], order: Order | None) -> list[date]:
    for value in _values(page, labels):
        if (match := DATE.match(value)) and (days := meanings(match, order)):
            return days
    return []


def _facility(page: str) -> str:
    for value in _values(page, _FACILITY):
        name = _until_next_label(value)
        half_a_label = re.match(r"\S+ \S+:", value) and " " not in name
        if len(name) > 3 and name[0].isupper() and not half_a_label:
            return name
    for cell in _CELL.findall("\n".join(page.strip().split("\n", 5)[:5])):
        name = _LOGO.sub("", re.split(r" [-–•] ", cell)[0])
        titled = all(word[0].isupper() for word in name.split() if len(word) > 3)
        named = _LETTERHEAD.search(re.sub(r"(?i)laboratory (?:medicine|report|services)", "", name))
        if named and titled and 1 < len(name.split()) < 10 and ":" not in name:
            return name
    return ""


def _conflict(known: dict[str, str], found: dict[str, str]) -> str:
    """Allows for a misread character, except where a second field differs too."""

    def distance(field: str) -> int:
        first, second = (_comparable(side[field]) for side in (known, found))
        return Levenshtein.distance(first, second) if first and second else 0

    names = [re.sub(r"\W+", " ", side["name"].lower()) for side in (known, found)]
    if all(names) and fuzz.token_set_ratio(*names) < 80:
        return "patient's name"
    slips = {
        "record number": distance("record_number"),
        "birth date": distance("birth_date"),
        "accession number": distance("accession"),
    }
    # Consecutive cases differ by one digit, so no slip is allowed in an accession number.
    if sum(slips.values()) > 1 or slips["accession number"]:
        return next(what for what, slip in slips.items() if slip)
    return ""


def _comparable(code: str) -> str:
    return re.sub(r"\W", "", code.upper()).translate(str.maketrans("OILSBZ", "011582")).lstrip("0")
