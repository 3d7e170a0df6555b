"""Mends the digits of measurements that OCR has damaged, without moving any offset."""

import re

_LOOKALIKES = str.maketrans("OoDlI!tSsB", "0001111558")
_UNIT = r"(?i:[ce]m|[ce]rn|mm)"
_CM = r"(?i:[ce]m|[ce]rn)\b"
# What follows a dimension: its unit, or the next one.
_THEN = rf"(?=\s{{0,2}}(?:{_UNIT}(?![a-z])|[xX×]\.?\s{{0,2}}[\d.OlIS]|to \d))"
_START = r"(?:(?<![A-Za-z\d])|(?<=[\dOlS ][xX]))"
_DECIMAL = re.compile(
    rf"{_START}(?:\d?[\dOolISBDt!][.,][\dOolISsB]|\dO|[lI]\d?(?=\s?[cm]m\b)){_THEN}"
)
_BEFORE_DECIMALS = re.compile(rf"{_START}[OlIS](?=\.\d)")
_SMUDGED_POINT = re.compile(rf"(?<![\d.])(\d\d?)(?:\.[.:,]|[-_:,]\.|_)(\d){_THEN}")
# Only after a word that announces a size: "slice 2 5 cm from the margin" has two numbers.
_LOST_POINT = re.compile(
    r"((?i:measur\w+|size\w?|dimension\w?|diameter|tumou?r|mass|lesion|nodule|component|\d ?x)"
    rf"\W{{0,3}}(?<!#)\d) (?=\d\s?(?:{_CM}(?! from)|x ?\d))"
)
_STRAY_MARK = re.compile(r"(?<=\d\.\d)[:;,'](?= ?[xX] ?\d)")
_DAMAGED_CM = re.compile(r"(?<=\d[.,]\d )(?:am|CH|ch|cra|can)\b(?! be)")


def mend_digits(text: str) -> str:
    """The same length as `text`: "S.O cm" becomes "5.0 cm"."""
    text = _SMUDGED_POINT.sub(lambda found: f"{found[1]}.{found[2]:>{_width(found)}}", text)
    for pattern in (_DECIMAL, _BEFORE_DECIMALS):
        text = pattern.sub(lambda found: found[0].translate(_LOOKALIKES), text)
    text = _STRAY_MARK.sub(" ", _LOST_POINT.sub(r"\1.", text))
    return _DAMAGED_CM.sub(lambda found: "cm".ljust(len(found[0])), text)


def _width(smudged: re.Match[str]) -> int:
    return smudged.end() - smudged.end(1) - 1
