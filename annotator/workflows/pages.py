"""Finds each page of a report in the file that it came from, and has it drawn."""

from concurrent.futures import Future
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from annotator.domain import reading as domain
from annotator.domain.errors import AnnotatorError
from annotator.domain.reading import Reading
from annotator.jobs.page_drawer import PageDrawer
from annotator.reading.page_image import WHOLE_PAGE, Box, PageImage
from annotator.store import readings
from annotator.store.readings import StoredReading
from annotator.workflows.workspace import Workspace


class PageSource(NamedTuple):
    """What `reading.drawing.draw_page` takes. `reading` may describe only this one page."""

    key: str
    data: bytes
    reading: Reading
    page: int


def page_source(workspace: Workspace, report_id: int, page: int) -> PageSource:
    stored = workspace.run(readings.of_report, report_id)
    return source_of(stored, page, workspace.run(readings.original, stored.origins[page][0]))


def source_of(stored: StoredReading, page: int, original: bytes | None) -> PageSource:
    reading, (sha256, number) = stored.reading, stored.origins[page]
    if original is None:  # Purged with another patient's pages, so only the words are left.
        pages = tuple(replace(one, source=domain.PageSource.TYPESET) for one in reading.pages)
        return PageSource(sha256, b"", replace(reading, pages=pages), page)
    if stored.whole or reading.pages[page].source is domain.PageSource.TYPESET:
        return PageSource(sha256, original, reading, page)
    blank = replace(reading.pages[page], start=0, end=0)
    return PageSource(sha256, original, Reading("", (blank,) * (number + 1)), number)


class PageImages:
    """Keeps the last few reports at hand, since a window asks for each page several times."""

    def __init__(self, workspace: Workspace, drawer: PageDrawer | None = None) -> None:
        self._workspace = workspace
        self._drawer = drawer or PageDrawer()
        self._reading = lru_cache(4)(lambda key: workspace.run(readings.by_id, key))
        self._original = lru_cache(2)(lambda key: workspace.run(readings.original, key))
        self.warm_up, self.close = self._drawer.warm_up, self._drawer.close

    def draw(
        self, report_id: int, page: int, width: int, crop: Box = WHOLE_PAGE
    ) -> Future[PageImage]:
        """Waits for the store, but not for the drawing."""
        stored = self._reading(self._workspace.run(readings.id_of_report, report_id))
        if not 0 <= page < len(stored.origins):
            raise AnnotatorError("The report no longer has that page.")
        source = source_of(stored, page, self._original(stored.origins[page][0]))
        return self._drawer.draw(*source, width, crop)
