"""Proposes every stretch of text that may be a length, with its value in mm. Aims for recall."""

import re

from msgspec.structs import replace

from annotator.domain.text import Span
from annotator.suggesting.digits import mend_digits

_IMPLAUSIBLE_MM = 400
NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        "one two three four five six seven eight nine ten eleven twelve thirteen fourteen "  # noqa: SIM905
        "fifteen sixteen seventeen eighteen nineteen".split(),
        start=1,
    )
} | {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70}
_WORD = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
_SPELT = (
    rf"(?<![a-z])(?:(?:{_WORD})(?:(?:(?<=ty)[ -]|[ -]point )(?:{_WORD}))?"
    r"(?:[ -]and[ -]a[ -]half)?|half(?: an?)?|an?(?= centim| millim))"
)
_CM = r"centim[eai]t(?:er|re)s?|cms?|c\.m|em|crn|ern|cin|cn|om|gm(?= in great)|c m"
_MM = r"millim[eai]t(?:er|re)s?|mms?|rnm|mrn|rnrn|nm|mn"
# A unit ends at a word's end, or where a lost space joins it to the next word.
_POWER = r"[²³]|[23]\b(?![.)] ?[a-z]{3})"  # An area or a volume, and not the next item's number.
_JOINED = r"(?=x\s?\d|in\b|ingreat|from|(?-i:[A-Z][a-z]))(?!hg)|(?<=[\d ][cm]m)(?=[a-z]{4})"
_UNIT = rf"(?:{_CM}|{_MM})(?:(?![a-z]|{_POWER})|{_JOINED})"
_DIGITS = (
    r"(?:\d{1,3}(?:\.\d{8,18}|[.,·]\d{1,2}(?!\.\d\s?(?:x|[ce]m))|"  # As in "1.5.3 cm", item 1.
    r"(?<!\d:\d):\d(?= ?(?:x|[cem]m))|"
    # Never before mm: "1. 7 mm polyp" is a numbered list, and "3, 4 mm" is two sizes.
    r"\s?(?:\.|,(?=\s{0,2}\d\s?(?:x|[ce]m)))\s{0,2}\d"
    r"(?![.,]\d|(?:\s?(?:-|to|x)\s?\d\d?)?[\s-]?mm)"
    r"|\s\.\d)?|(?<![a-z\d.])\.\d{1,2}(?!\.\d))(?!\d)"
)
_GAP = r"\.?\s{0,4}"
# In parts of Europe, 8:5:4 cm or 8/5/4 cm.
_TIMES = (
    rf"(?:{_GAP}(?:[x×*]{{1,2}}|by)(?: approximately| up to)?{_GAP}"
    r"|[:/](?=\d\d?(?:[.,]\d)?(?:[:/]\d\d?(?:[.,]\d)?)? ?cm)(?<!\b1/))"
)
# A dash after a full stop or a line break is a bullet.
_RANGE = (
    rf"(?: {{0,2}}[-–—]|{_GAP}(?:(?:up )?to|through|(?<=etween \d )and|(?<=etween \d\.\d )and))"
    rf"{_GAP}"
)
_FRACTIONS = {"1/2": 0.5, "½": 0.5, "1/4": 0.25, "¼": 0.25, "3/4": 0.75, "¾": 0.75}
_FRACTION = rf"(?<![\d/])(?:\d\d?(?:[ -]|(?=[½¼¾])))?(?:{'|'.join(_FRACTIONS)})(?= ?(?:x|c))"
_NUMBER = rf"(?:{_FRACTION}|{_DIGITS}|{_SPELT})"
_PART = rf"{_NUMBER}(?:{_GAP}[-·]?\s?{_UNIT})?"
_MEASUREMENT = re.compile(
    r"(?=[\d.<>≤≥½¼¾tfseonhalgmu])"
    r"(?P<bound>(?:[<>≤≥]=?|\b(?:less|greater|more|smaller|larger) than|\bunder)\s{0,2})?"
    rf"(?<!\d)(?P<body>{_PART}(?:(?:{_TIMES}|{_RANGE}){_PART}){{0,5}})",
    re.I,
)
_PIECE = re.compile(
    rf"(?P<number>{_NUMBER})(?:{_GAP}[-·]?\s?(?P<unit>{_UNIT}))?(?P<range>{_RANGE})?", re.I
)
_SUBCENTIMETRE = re.compile(r"\bsub-?\s?centimet(?:er|re)\b", re.I)
_LIST_THEN_UNIT = re.compile(
    rf"(?:\s{{0,2}}(?:,|,?\s{{0,2}}and|&|/)\s{{0,2}}{_NUMBER}(?:{_TIMES}{_NUMBER}){{0,2}}){{1,6}}"
    rf"\s{{0,2}}({_UNIT})",
    re.I,
)
_NUMBERED = re.compile(
    r"(?:(?:grade|jar|pot|part|specimen|score|level|type|stage|\bx|#)\s?|[a-wyz/+-])$", re.I
)
_UNIT_IN_HEADING = re.compile(r"(?:[(\[]\s?(?:in )?|\bin |size,? |\b(?=[cm]m\.? $))([cm]m)\b", re.I)
_SIZE_WORD = re.compile(
    r"(?:size|diameter|dimensions?|measur\w{1,6})(?: of| is)?\W{0,4}(?:\(\w\w\)\W{0,3})?$", re.I
)
_NOT_A_LENGTH = re.compile(
    r"\s{0,2}(?:%|/\d|[.:]\d|[cm]m[23²³]|"
    r"-?(?:g|gms?|grams?|(?-i:m[lL])|cc|mg|ng|o['’]?\s?clock|hours?|min\w*|years?)\b)",
    re.I,
)
_POINTS = str.maketrans(",:·", "...", " \n\r\t")
_REPAIRED = "The number was repaired from damaged text."


class Measurement(Span, frozen=True):
    """`mm` is the greatest dimension as written, or a range's upper end."""

    mm: float
    doubt: str = ""
    bound: str = ""  # "<" or ">"
    low_mm: float | None = None  # A range's lower end.
    dimensions: int = 1
    has_unit: bool = True

    @property
    def lesion_mm(self) -> float:
        """By the registry's rule that "under 1 cm" is 9 mm."""
        return self.mm - 1 if self.bound == "<" and self.mm > 1 else self.mm


def find_measurements(text: str) -> list[Measurement]:
    mended = mend_digits(text)
    found = [m for match in _MEASUREMENT.finditer(mended) if (m := _measurement(mended, match))]
    found = [
        m if mended[m.start : m.end] == text[m.start : m.end] else replace(m, doubt=_REPAIRED)
        for m in found
    ]
    found += [Measurement(*m.span(), 10.0, bound="<") for m in _SUBCENTIMETRE.finditer(text)]
    return sorted(found, key=lambda measurement: measurement.start)


def size_of(text: str, span: Span) -> float | None:
    """The value of a selection that a person made."""
    offset = max(0, span.start - 200)
    selected = Span(span.start - offset, span.end - offset)
    nearby = find_measurements(text[offset : span.end + 60])
    return max((m.lesion_mm for m in nearby if m.overlaps(selected)), default=None)


def _measurement(text: str, match: re.Match[str]) -> Measurement | None:
    pieces = list(_PIECE.finditer(text, match.start("body"), match.end()))
    if not pieces:
        return None
    units = [piece["unit"] for piece in pieces]
    is_range = any(piece["range"] for piece in pieces)
    doubt, unit = "", next((unit for unit in reversed(units) if unit), None)
    has_unit = unit is not None
    if unit is None:
        unit, doubt = _implied_unit(text, match, len(pieces) > 1 and not is_range)
        if unit is None:
            return None
    values = []
    for piece in reversed(pieces):
        unit = piece["unit"] or unit
        values.append(_number(piece["number"]) * (1 if re.fullmatch(_MM, unit, re.I) else 10))
        if re.search(r"\d\s[.,]|\d[:·]|[.,]\s", piece["number"]):
            doubt = _REPAIRED
        elif re.match(r"0\d", piece["number"]):
            doubt = "A decimal point seems to be lost."
    if not is_range and (lost := _lost_point(pieces[::-1], values)) is not None:
        values[lost] /= 10
        doubt = "A lost decimal point was put back."
    mm = round(max(values), 2)
    if mm == 0:
        return None
    if mm > _IMPLAUSIBLE_MM:
        doubt = "The value is implausible: a decimal point may be lost."
    bound = (match["bound"] or "").strip().lower()
    side = (
        "" if not bound or bound in ("≤", "≥", "<=", ">=") else "<" if bound[0] in "<lsu" else ">"
    )
    low = round(min(values), 2) if is_range else None
    return Measurement(*match.span(), mm, doubt, side, low, len(pieces), has_unit)


def _lost_point(pieces: list[re.Match[str]], values: list[float]) -> int | None:
    """The 15 in "1.2 x 15 x 0.8 cm": the only whole number, and out of all proportion."""
    whole = [i for i, piece in enumerate(pieces) if piece["number"].isdigit()]
    if len(pieces) < 2 or len(whole) != 1 or len(pieces[whole[0]]["number"]) < 2:
        return None
    others = max(value for i, value in enumerate(values) if i != whole[0])
    return whole[0] if values[whole[0]] > 6 * others > 0 else None


def _implied_unit(text: str, match: re.Match[str], multiplied: bool) -> tuple[str | None, str]:
    start, end = match.span()
    listed = _LIST_THEN_UNIT.match(text, end)
    if listed and not _NUMBERED.search(text[max(0, start - 12) : start]):
        return listed[1], ""
    body = match["body"]
    if not re.search(r"\d", body) or _NOT_A_LENGTH.match(text, end):
        return None, ""
    before = text[max(0, start - 200) : start]
    if before[-1:].isalpha() and not multiplied and not re.search(r"\d[.,]\d", body):
        return None, ""  # The 1 of "SIZE1" is a damaged colon.
    decimal = re.search(r"\d[.,]\d", body) and not before[-1:].isalpha()
    headed = _UNIT_IN_HEADING.findall(before)
    in_column = headed and re.search(r"(?:\s\s|[|\t] ?)$", before)
    if not (multiplied or decimal or in_column or _SIZE_WORD.search(before[-30:])):
        return None, ""
    if headed:
        return headed[-1], ""
    in_cm = decimal or not re.search(r"\d\d", body)
    return ("cm" if in_cm else "mm"), "No unit is given."


def _number(written: str) -> float:
    if re.fullmatch(r"0\d", written):
        return float(written) / 10
    for fraction, value in _FRACTIONS.items():
        if written.endswith(fraction):
            return int(written.removesuffix(fraction).strip(" -") or 0) + value
    if re.search(r"\d", written):
        return float(written.translate(_POINTS))
    whole, _, tenths = written.lower().partition("point")
    value = sum(NUMBER_WORDS.get(word, 0) for word in re.split(r"[ -]", whole))
    return (value + NUMBER_WORDS.get(tenths.strip(), 0) / 10 + ("half" in whole) / 2) or 1.0
