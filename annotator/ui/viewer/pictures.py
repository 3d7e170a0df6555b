"""Page images, drawn by a worker and handed to the GUI thread."""

from collections import OrderedDict
from concurrent.futures import Future
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from annotator.jobs.page_drawer import PageDrawer
from annotator.ui.background import Background, Lane
from annotator.ui.notices import explain
from annotator.workflows.pages import PageImages
from annotator.workflows.workspace import Workspace

KEPT_BYTES = 80_000_000
# A fast scroll asks for many pages. Those passed over are dropped, and asked for again if needed.
MOST_WAITING = 12


class Wanted(NamedTuple):
    report_id: int
    reading_id: int
    page: int
    width: int
    crop: tuple[float, float, float, float] = (0, 0, 1, 1)


class Pictures(QObject):
    """Painters call `get`, and paint again on `arrived`."""

    arrived = Signal()

    def __init__(self, background: Background) -> None:
        super().__init__(background)
        self._background = background
        self._source: PageImages | None = None
        self.first_drawer: PageDrawer | None = None  # Already started, for the first workspace.
        self._kept: OrderedDict[Wanted, QImage] = OrderedDict()
        self._waiting: list[Wanted] = []
        self._drawing: Wanted | None = None
        self.failures: dict[Wanted, str] = {}

    def set_workspace(self, workspace: Workspace | None) -> None:
        if self._source:
            self._background.run(self._source.close, lane=Lane.PAGES)
        self._source = None
        if workspace:
            self._source, self.first_drawer = PageImages(workspace, self.first_drawer), None
        self._kept.clear()
        self._waiting.clear()
        self.failures.clear()
        self._drawing = None
        if self._source:
            self._background.run(self._source.warm_up, lane=Lane.PAGES)

    @property
    def busy(self) -> bool:
        return self._drawing is not None

    def get(self, wanted: Wanted, urgent: bool = True) -> QImage | None:
        if wanted in self._kept:
            self._kept.move_to_end(wanted)
            return self._kept[wanted]
        if wanted != self._drawing and wanted not in self.failures:
            if wanted in self._waiting:
                if not urgent:
                    return None
                self._waiting.remove(wanted)
            self._waiting.insert(0 if urgent else len(self._waiting), wanted)
            del self._waiting[MOST_WAITING:]
            self._draw_next()
        return None

    def stand_in(self, wanted: Wanted) -> QImage | None:
        """The same page at another size, to stretch until the right one comes."""
        alike = (key for key in self._kept if key._replace(width=wanted.width) == wanted)
        best = max(alike, key=lambda key: key.width, default=None)
        return self._kept[best] if best else None

    def _draw_next(self) -> None:
        source = self._source
        if self._drawing or not self._waiting or source is None:
            return
        wanted = self._drawing = self._waiting.pop(0)

        def draw() -> QImage:
            job: Future[Any] = source.draw(wanted.report_id, wanted.page, wanted.width, wanted.crop)
            page = job.result()
            borrowed = QImage(
                page.rgb, page.width, page.height, 3 * page.width, QImage.Format.Format_RGB888
            )
            return borrowed.convertToFormat(QImage.Format.Format_RGB32)

        self._background.run(
            draw,
            lambda image: self._finish(wanted, image),
            lambda error: self._finish(wanted, explain(error)),
            Lane.PAGES,
        )

    def _finish(self, wanted: Wanted, result: QImage | str) -> None:
        if isinstance(result, str):
            self.failures[wanted] = result
        else:
            self._kept[wanted] = result
            held = sum(image.sizeInBytes() for image in self._kept.values())
            while held > KEPT_BYTES and len(self._kept) > 4:
                held -= self._kept.popitem(last=False)[1].sizeInBytes()
        self._drawing = None
        self._draw_next()
        self.arrived.emit()
