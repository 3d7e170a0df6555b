"""Blanks print that says nothing about the patient, keeping every offset."""

import re

_TICKED = r"\[ ?[xX✓✔*] ?\]|\( ?[xX✓✔] ?\)|[☒☑■]|_+[xX]_+"
_EMPTY = r"\[[ _]{0,3}\]|\( {0,3}\)|[☐□]|(?<!\S)_{2,4}(?= [A-Za-z])"
_BOX = re.compile(rf"(?P<ticked>{_TICKED})|{_EMPTY}")
_LINE_END = re.compile(r"[ .]{0,4}(?:\n|$)")
_LONGEST_OPTION = 80
_HEADER_LINE = r"[^\n]{0,60}\b(?:MRN|DOB|accession|patient(?: name)?:|name:|printed)[^\n]{0,80}"
# A page can end in the middle of a denial.
_PAGE_BREAK = re.compile(
    rf"^[^\n]{{0,60}}(?:\bpage \d+ ?(?:of|/) ?\d+|\bcontinued(?: on next page)?\W{{0,4}}$)"
    rf"[^\n]{{0,60}}(?:\s{{1,4}}^{_HEADER_LINE}){{0,4}}$",
    re.I | re.M,
)
_LEADER = re.compile(r"\.{4,}")
_FINDING = re.compile(r"polyp|oma\b|dysplas|\d ?[cm]m\b|diagnos", re.I)


def blanked(text: str) -> str:
    text = _PAGE_BREAK.sub(lambda m: m[0] if _FINDING.search(m[0]) else " " * len(m[0]), text)
    text = _LEADER.sub(lambda dots: ":".ljust(len(dots[0])), text)
    return _without_unticked(text)


def _without_unticked(text: str) -> str:
    """A form prints every diagnosis, and only the ticked ones were made."""
    boxes = list(_BOX.finditer(text))
    if not any(box["ticked"] for box in boxes):
        return text
    follow_options = bool(_LINE_END.match(text, boxes[-1].end()))
    edges = [0, *(edge for box in boxes for edge in box.span()), len(text)]
    letters = list(text)
    for at, box in enumerate(boxes):
        start, end = box.span()
        if not box["ticked"] and follow_options:
            before = text[max(edges[2 * at], start - _LONGEST_OPTION) : start]
            start -= len(re.split(r"[\n:]", before.rstrip(": "))[-1])
            start -= len(before) - len(before.rstrip(": "))
        elif not box["ticked"]:
            after = text[end : min(edges[2 * at + 3], end + _LONGEST_OPTION)]
            end += len(re.split(r"\n|\. ", after)[0])
        letters[start:end] = " " * (end - start)
    return "".join(letters)
