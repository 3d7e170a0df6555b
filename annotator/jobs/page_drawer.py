"""Draws pages for the window in a process of its own, since PyMuPDF holds the GIL."""

from collections import OrderedDict
from collections.abc import Hashable
from concurrent.futures import Future
from functools import partial

from annotator.domain.reading import Reading
from annotator.jobs.pool import LocalPool, retrying
from annotator.jobs.reading_tasks import become_reader
from annotator.reading.page_image import WHOLE_PAGE, Box, PageImage, Sheet, sheet_of

_ORIGINALS_KEPT = 3
_SECONDS = 30


class PageDrawer:
    def __init__(self) -> None:
        self._pool = LocalPool(1, become_reader)

    def warm_up(self) -> None:
        self._pool.submit(_warm_up, _SECONDS)

    def draw(
        self,
        key: Hashable,
        data: bytes,
        reading: Reading,
        page: int,
        width: int,
        crop: Box = WHOLE_PAGE,
    ) -> Future[PageImage]:
        """`key` names the original, whose bytes cross to the worker only if it lacks them."""
        task = partial(_draw, key, sheet_of(reading, page), width, crop)
        resend = partial(self._pool.submit, partial(task, data), _SECONDS)
        return retrying(self._pool.submit(task, _SECONDS), _OriginalNotHere, resend)

    def close(self) -> None:
        self._pool.close()


class _OriginalNotHere(Exception):
    pass


_originals: OrderedDict[Hashable, bytes] = OrderedDict()


def _warm_up() -> None:
    import annotator.reading.drawing  # noqa: F401


def _draw(
    key: Hashable, sheet: Sheet, width: int, crop: Box, data: bytes | None = None
) -> PageImage:
    from annotator.reading.drawing import draw_sheet

    if sheet.typeset:
        return draw_sheet(b"", sheet, width, crop)
    if data is None and key not in _originals:
        raise _OriginalNotHere
    original = _originals[key] = _originals.pop(key, data or b"")
    if len(_originals) > _ORIGINALS_KEPT:
        _originals.popitem(last=False)
    return draw_sheet(original, sheet, width, crop)
