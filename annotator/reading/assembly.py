"""Joins pages into one reading, and takes one apart again."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from annotator.domain.reading import Legibility, Page, Reading, Word
from annotator.reading.furniture import find_furniture
from annotator.reading.identity import find_identity
from annotator.reading.page_image import words_on
from annotator.reading.page_text import PageText

_PAGE_WARNINGS = {
    Legibility.POOR: "could not be read well",
    Legibility.UNREAD_INK: "had writing or marks that gave no words",
}


def assemble(parts: Sequence[PageText], warnings: tuple[str, ...] = ()) -> Reading:
    pages: list[Page] = []
    start = 0
    for part in parts:
        end = start + len(part.text)
        pages.append(
            Page(start, end, part.width, part.height, part.source, part.rotation, part.legibility)
        )
        start = end
    text = "".join(part.text for part in parts)
    identity, doubts = find_identity(text, pages)
    reading = Reading(
        text,
        tuple(pages),
        identity=identity,
        furniture=find_furniture(text, pages),
        warnings=(*warnings, *_legibility_warnings(pages), *doubts),
    )
    return with_words(reading, (part.words for part in parts))


def with_words(reading: Reading, by_page: Iterable[Iterable[Word]]) -> Reading:
    """`by_page` has each page's words, with offsets that count from the start of that page."""
    words: list[Word] = []
    for number, (page, on_it) in enumerate(zip(reading.pages, by_page)):
        words += _shifted(on_it, page.start, number)
    return replace(reading, words=tuple(words))


def pages_of(reading: Reading) -> list[PageText]:
    return [
        PageText(
            page.quote(reading.text),
            tuple(_shifted(words_on(reading, number), -page.start, 0)),
            page.width,
            page.height,
            page.source,
            page.rotation,
            page.legibility,
        )
        for number, page in enumerate(reading.pages)
    ]


def _shifted(words: Iterable[Word], by: int, page: int) -> list[Word]:
    return [replace(w, start=w.start + by, end=w.end + by, page=page) for w in words]


def _legibility_warnings(pages: Sequence[Page]) -> list[str]:
    if all(page.legibility is Legibility.BLANK for page in pages):
        return ["Every page is blank."]
    warnings = []
    for legibility, trouble in _PAGE_WARNINGS.items():
        numbers = [str(n) for n, page in enumerate(pages, 1) if page.legibility is legibility]
        if numbers:
            listed = ", ".join(numbers[:12]) + (" and others" if len(numbers) > 12 else "")
            warnings.append(f"Page{'s' * (len(numbers) > 1)} {listed} {trouble}. Check the scan.")
    return warnings
