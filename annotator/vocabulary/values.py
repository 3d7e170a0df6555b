"""From what a person types, or a spreadsheet holds, to a field's one spelling."""

import re
import unicodedata
from collections.abc import Callable
from datetime import date, datetime

from dateutil import parser as dates
from msgspec import Struct

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field, Procedure, size_text
from annotator.vocabulary.catalogue import BEHAVIOURS, SMALL_FIELDS, Catalogue, default_catalogue
from annotator.vocabulary.grades import allowed_grades, every_grade, statement_of

MAX_TYPED = 200
MAX_SIZE_MM = 989
MAX_NODES = 300

_SIDES = {
    "0": "not paired|unpaired|not applicable|n/a",
    "1": "right|r|rt|right side",
    "2": "left|l|lt|left side",
    "3": "one side|unilateral",
    "4": "bilateral|both|both sides|b",
    "5": "midline|m",
    "9": "unknown|not stated|unspecified|u",
}
_PROCEDURES = {
    Procedure.BIOPSY: "bx|core biopsy|needle biopsy",
    Procedure.RESECTION: "excision|surgery",
    Procedure.RESECTION_AFTER_TREATMENT: "after treatment|post-treatment|neoadjuvant",
}
_DIFFERENTIATION = {"well": "1", "moderate": "2", "poor": "3", "undifferentiated": "4"}
_STAGE_CATEGORIES = {
    Field.PT: r"x|0|is|a|[1-4](?:mi|[a-e][1-3]?)?",
    Field.PN: r"x|[0-3](?:mi|[a-c][12]?)?",
    Field.PM: r"x|0|1[a-d]?[12]?",
}
# A code may be followed by its name, as in an export or a drop-down list, but not by another.
_THEN_NAME = r"(?:[\s:,-]+\(?[a-z][a-z-](?!.*(?:\bc\d\d|\d{4}/\d)).*)?"
_NUMBER = r"(?:\d+(?:[.,]\d+)?|[.,]\d+)"


class Choice(Struct, frozen=True):
    code: str
    name: str


def choices(
    field: Field, site: str | None = None, histology: str | None = None, year: int | None = None
) -> tuple[Choice, ...]:
    """Every value of a field that has few. Empty for site, histology and the free fields."""
    is_registry_grade = field == Field.REGISTRY_GRADE
    names = allowed_grades(site, histology, year) if is_registry_grade else SMALL_FIELDS.get(field)
    return tuple(Choice(code, name) for code, name in (names or {}).items())


def parse_value(field: Field, text: str, catalogue: Catalogue | None = None) -> str | None:
    """None for a blank or "none". Anything doubtful is an error, never a guess."""
    if len(text) > MAX_TYPED:
        raise AnnotatorError(f"The value is longer than {MAX_TYPED} characters.")
    visible = "".join(c for c in text if unicodedata.category(c) != "Cf")
    typed = " ".join(re.sub("[‐-―−]", "-", unicodedata.normalize("NFKC", visible)).lower().split())
    if typed in ("", "none"):
        return None
    try:
        return _parsed(field, typed, catalogue or default_catalogue())
    except _Refused as refusal:
        raise AnnotatorError(f'"{text.strip()}" {refusal}.') from None


class _Refused(Exception):
    """Its message completes a sentence that starts with the typed value."""


def _parsed(field: Field, typed: str, catalogue: Catalogue) -> str | None:
    if field == Field.SITE:
        return _named(field, typed, catalogue) or _site(typed, catalogue)
    if field == Field.HISTOLOGY:
        return _named(field, typed, catalogue) or _histology(typed, catalogue)
    if field in _STAGE_CATEGORIES:
        return _stage(field, typed)
    # Spreadsheets write whole numbers as 2.0.
    return _PARSERS[field](re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", typed))


def _named(field: Field, typed: str, catalogue: Catalogue) -> str | None:
    if re.match(r"[cm]?[ -]?\d", typed):
        return None
    return next(
        (e.code for e in catalogue.entries(field).values() if e.name.lower() == typed), None
    )


def _site(typed: str, catalogue: Catalogue) -> str:
    if re.fullmatch(r"c\d\d\.?\d{2,3}|d\d\d\.?\d*", typed):
        raise _Refused("looks like an ICD-10 code. Give the ICD-O-3 site, such as C50.4")
    match = re.fullmatch(rf"(?:c[ -]?|(?=\d\d[.,]?\d))(\d\d)(?:[.,]?(\d))?{_THEN_NAME}", typed)
    if not match:
        raise _Refused("is not a site code, such as C50.4")
    code = f"C{match[1]}.{match[2] or 9}"
    if code not in catalogue.sites:
        near = ", ".join(site for site in catalogue.sites if site.startswith(code[:3]))
        raise _Refused("is not an ICD-O-3 site" + (f". {code[:3]} has {near}" if near else ""))
    return code


def _histology(typed: str, catalogue: Catalogue) -> str:
    # Excel takes 8500/3 for March of the year 8500. The whole date still gives the code.
    typed = re.sub(r"^([89]\d{3})-0(\d)-01(?:[ t]00:00:00)?$", r"\1/\2", typed)
    typed = re.sub(r"^(?:0?1[/.]0?(\d)|0?(\d)/0?1)[/.]([89]\d{3})$", r"\3/\1\2", typed)
    if re.fullmatch(r"(jan|feb|mar|jun|sep)-\d\d|\d\d-(jan|feb|mar|jun|sep)", typed):
        raise _Refused(
            "is a code that a spreadsheet turned into a date. Format the column as text, "
            "or keep histology and behavior in separate columns"
        )
    typed = re.sub(r"^(\d{4,5})\.0$", r"\1", typed)
    match = re.fullmatch(rf"(?:m[ -]?)?(\d{{4}})(?: ?[/\\.-]? ?(\d)[1-9]?)?{_THEN_NAME}", typed)
    if not match:
        raise _Refused("is not a histology code, such as 8500/3")
    number, behaviour = match.groups()
    listed = catalogue.behaviours_of(number)
    if not listed:
        raise _Refused("is not an ICD-O-3 histology")
    if behaviour is None:
        if len(listed) > 1:
            raise _Refused(f"needs its behaviour: {' or '.join(listed)}")
        return listed[0]
    if behaviour not in BEHAVIOURS:
        raise _Refused(
            "has no such behaviour. Use 0 benign, 1 borderline, 2 in situ or 3 malignant"
        )
    return f"{number}/{behaviour}"


def _laterality(typed: str) -> str:
    for code, name in SMALL_FIELDS[Field.LATERALITY].items():
        words = "|".join([_SIDES[code], name.lower()])
        if re.fullmatch(rf"0?{code}|(?:{code}[ :=-]+)?(?:{words})\.?", typed):
            return code
    raise _Refused("is not a laterality. Give left, right, or one of 0, 1, 2, 3, 4, 5 and 9")


def _procedure(typed: str) -> str:
    for procedure, others in _PROCEDURES.items():
        if typed.replace("_", " ") in (procedure.value, *others.split("|")):
            return procedure.value
    raise _Refused(f"is not a procedure. Give one of: {', '.join(Procedure)}")


def _grade(typed: str) -> str | None:
    if typed in ("9", "x", "gx", "unknown", "not stated"):
        return None
    statement = statement_of(typed.removeprefix("0"))
    grade = _DIFFERENTIATION.get(statement, statement)
    if grade in SMALL_FIELDS[Field.GRADE] and not re.search(r"\d[.,]\d|^-|[a-z]\d[a-z]", typed):
        return grade
    if statement and not statement.isdecimal():
        raise _Refused("is not a grade from 1 to 4. It belongs in the registry grade")
    raise _Refused("is not a grade from 1 to 4")


def _registry_grade(typed: str) -> str:
    code = {"low": "L", "intermediate": "M", "high": "H", "unknown": "9"}.get(
        typed.removesuffix(" grade"), re.sub(r"^g(?=\d)| .*", "", typed).upper()
    )
    if code not in every_grade():
        raise _Refused(f"is not a registry grade. The codes are {' '.join(sorted(every_grade()))}")
    return code


def _size(typed: str) -> str:
    """The greatest dimension in mm, by the registry's rules for bounds and ranges."""
    measure = rf"{_NUMBER} ?(?:mm|cm)?"
    match = re.fullmatch(rf"([<>]?) ?{measure}(?:(?: ?[x×*] ?{measure})+|( ?- ?{measure}))?", typed)
    if not match:
        raise _Refused("is not a size. Give millimetres, such as 18, or a unit, such as 1.8 cm")
    if re.search(r"[1-9]\d*,\d{3}", typed):
        raise _Refused("could have a thousands or a decimal comma. Use a decimal point")
    parts = re.findall(rf"({_NUMBER}) ?(mm|cm)?", typed)
    sizes = [
        float(number.replace(",", ".")) * (10 if (unit or parts[-1][1]) == "cm" else 1)
        for number, unit in parts
    ]
    bound, is_range = match.groups()
    mm = sum(sizes) / 2 if is_range else max(sizes)
    if bound == ">" or (bound == "<" and mm > 1):
        mm += 1 if bound == ">" else -1
    if mm > MAX_SIZE_MM:
        raise _Refused(f"is over {MAX_SIZE_MM} mm. For an unknown size, give none")
    return size_text(mm)


def _date(typed: str) -> str:
    if not re.search(r"\d{4}", typed):
        raise _Refused("is not a date with a four-digit year, such as 2024-03-18")
    either_way = re.match(r"(\d\d?)[/ -](\d\d?)[/ -]\d{4}", typed)
    if either_way and len(ends := set(map(int, either_way.groups()))) == 2 and max(ends) <= 12:
        raise _Refused("could have the day or the month first. Write it as year-month-day")
    day_first = bool(re.match(r"\d\d?\.", typed))
    try:
        # Two defaults show whether a part was missing and silently filled in.
        day, again = (
            dates.parse(typed, default=default, dayfirst=day_first, ignoretz=True).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        raise _Refused("is not a date, such as 2024-03-18") from None
    if day != again:
        raise _Refused("is not a whole date. Give the year, month and day")
    if not date(1900, 1, 1) <= day <= date(2200, 1, 1):
        raise _Refused("has an impossible year")
    return day.isoformat()


def _stage(field: Field, typed: str) -> str:
    letter = field.value[1]
    pattern = rf"(y|r|yr)?p?{letter}?({_STAGE_CATEGORIES[field]})((?:\([a-z0-9+-]{{1,7}}\))*)"
    match = re.fullmatch(pattern, typed.replace(" ", ""))
    if not match:
        raise _Refused(f"is not a p{letter.upper()} category, such as p{letter.upper()}1a")
    prefix, category, notes = match.groups("")
    notes = re.sub("[dl]cis", lambda note: note[0].upper(), notes).replace("paget", "Paget")
    return f"{prefix}p{letter.upper()}{category.replace('x', 'X')}{notes}"


def _node_count(typed: str) -> str:
    if not typed.isdecimal() or int(typed) > MAX_NODES:
        raise _Refused(f"is not a number of nodes from 0 to {MAX_NODES}")
    return str(int(typed))


_PARSERS: dict[Field, Callable[[str], str | None]] = {
    Field.LATERALITY: _laterality,
    Field.GRADE: _grade,
    Field.REGISTRY_GRADE: _registry_grade,
    Field.PROCEDURE: _procedure,
    Field.TUMOR_SIZE: _size,
    Field.DIAGNOSIS_DATE: _date,
    Field.NODES_POSITIVE: _node_count,
    Field.NODES_EXAMINED: _node_count,
}
