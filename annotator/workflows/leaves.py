"""A report taken apart into its pages, or parts of pages, and bound again in another order."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from annotator.domain.reading import WHOLE_HEIGHT, PageSource, Reading, Word
from annotator.reading.assembly import assemble, pages_of
from annotator.reading.page_text import PageText
from annotator.reading.typesetting import typeset
from annotator.store.readings import PageOrigin, StoredReading


class Leaf(NamedTuple):
    page: PageText
    origin: PageOrigin
    band: tuple[float, float] = WHOLE_HEIGHT


def leaves_of(stored: StoredReading) -> list[Leaf]:
    bands = (page.band for page in stored.reading.pages)
    return list(map(Leaf, pages_of(stored.reading), stored.origins, bands))


def cut(leaf: Leaf, offset: int) -> tuple[list[Leaf], list[Leaf]]:
    """What lies before and after that place in its text. Either may be nothing."""
    page, (top, bottom) = leaf.page, leaf.band
    before = tuple(word for word in page.words if word.start < offset)
    after = page.words[len(before) :]
    if not before or not after:
        return ([leaf], []) if before else ([], [leaf])
    above = replace(page, text=page.text[:offset], words=before)
    below = replace(page, text=page.text[offset:], words=_shifted(after, -offset))
    if page.source is PageSource.TYPESET:
        # It is drawn from its words, so the lower part can simply start at the top.
        pages, words = typeset(below.text)
        below = replace(below, words=words) if len(pages) == 1 else below
        return [leaf._replace(page=above)], [leaf._replace(page=below)]
    # Columns or a slanting scan can make the two overlap, and each keeps all its own words.
    last, first = max(word.bottom for word in before), min(word.top for word in after)
    middle = (last + first) / 2
    return (
        [Leaf(above, leaf.origin, (top, max(last, middle)))],
        [Leaf(below, leaf.origin, (min(first, middle), bottom))],
    )


def bind(leaves: Sequence[Leaf]) -> tuple[Reading, tuple[PageOrigin, ...]]:
    """Two parts of a scanned page that meet again become one."""
    joined: list[Leaf] = []
    for leaf in leaves:
        if joined and _meet(joined[-1], leaf):
            leaf = _rejoined(joined.pop(), leaf)
        joined.append(leaf)
    reading = assemble([leaf.page for leaf in joined])
    pages = tuple(replace(page, band=leaf.band) for page, leaf in zip(reading.pages, joined))
    return replace(reading, pages=pages), tuple(leaf.origin for leaf in joined)


def _meet(upper: Leaf, lower: Leaf) -> bool:
    adjoining = upper.band[0] < lower.band[0] <= upper.band[1] < lower.band[1]
    return upper.origin == lower.origin and adjoining


def _rejoined(upper: Leaf, lower: Leaf) -> Leaf:
    words = upper.page.words + _shifted(lower.page.words, len(upper.page.text))
    page = replace(upper.page, text=upper.page.text + lower.page.text, words=words)
    return Leaf(page, upper.origin, (upper.band[0], lower.band[1]))


def _shifted(words: Sequence[Word], by: int) -> tuple[Word, ...]:
    return tuple(replace(word, start=word.start + by, end=word.end + by) for word in words)
