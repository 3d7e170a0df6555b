"""Finds page headers and footers, so that they do not break the section that they interrupt."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from annotator.domain.text import Span

_EDGE_LINES = 20  # A letterhead, and a block of identity read a column at a time.
_NEIGHBOURS = 2  # Pages compared on each side: left and right pages can differ.
_PAGE_NUMBER = re.compile(
    r"(?i)\bpage:? ?\d{1,3} ?(?:of|/) ?\d{1,3}\b|^\W{0,3}page:? ?\d{1,3}\W{0,3}$"
)
_MEASURE = re.compile(r"(?i)\d ?[cm]m\b")
# Two pages can begin or end with the same words of the report itself.
_FINDING = re.compile(
    r"(?i)oma\b|polyp|tumou?r(?! (?:regist|board|bank))|malignan|benign|negative|positive|"
    r"identified|margin|dysplasia|\bnodes?\b|biopsy|submitted|received in|diagnos[ie]s|gross|"
    r"microscopic|comment|addendum|impression|findings"
)


def find_furniture(text: str, pages: Sequence[Span]) -> tuple[Span, ...]:
    if len(pages) < 2:
        return ()
    lines = [_lines(text, page) for page in pages]
    found: set[Span] = set()
    for edges in (
        [page[:_EDGE_LINES] for page in lines],
        [page[::-1][:_EDGE_LINES] for page in lines],
    ):
        keys = [[_key(line.quote(text)) for line in edge] for edge in edges]
        for number, edge in enumerate(edges):
            near = keys[max(0, number - _NEIGHBOURS) : number] + keys[number + 1 :][:_NEIGHBOURS]
            found.update(_repeated(text, edge, [key for page in near for key in page]))
    return tuple(sorted(found, key=lambda span: span.start))


def _lines(text: str, page: Span) -> list[Span]:
    matches = re.compile(r"\S[^\n\f]*").finditer(text, page.start, page.end)
    return [Span(*match.span()) for match in matches]


def _key(line: str) -> str:
    return re.sub(r"[\W_]+", "", re.sub(r"\d", "0", line[:200].lower()))


def _repeated(text: str, edge: list[Span], others: list[str]) -> list[Span]:
    """Works in from the page's edge, and stops where the report itself begins."""
    found, misses = [], 0
    for span in edge:
        line = span.quote(text)[:200]
        key = _key(line)
        if len(key) < 5 and not _PAGE_NUMBER.search(line):
            continue
        if _MEASURE.search(line) or _FINDING.search(line):
            break
        if _PAGE_NUMBER.search(line) or any(fuzz.ratio(key, other) >= 85 for other in others):
            found.append(span)
        elif (misses := misses + 1) > 2:
            break
    return found
