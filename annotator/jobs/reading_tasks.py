"""What a reading worker is asked to do. Heavy libraries are imported there, never here."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from msgspec import Struct

from annotator.domain.reading import Reading
from annotator.jobs.inputs import OnDisk
from annotator.jobs.lifetime import become_worker
from annotator.reading.formats import is_paged, sniff
from annotator.reading.page_text import PageText

if TYPE_CHECKING:
    from annotator.reading.document import Document

MEMORY_LIMIT = 2_000_000_000
_BYTES_A_PAGE = 2_000_000
_MOST_RANGES = 64
_FILE_SECONDS = 30
_PAGE_SECONDS = 15

Source = bytes | OnDisk


class Opened(Struct, frozen=True):
    """A short file comes back read. A long one gives its page count, to be read in ranges."""

    readings: list[Reading] = []
    page_count: int = 0
    warnings: tuple[str, ...] = ()
    unlocked: bytes | None = None


def become_reader() -> None:
    become_worker()
    # One thread each: the workers already fill the cores.
    os.environ.update(OMP_THREAD_LIMIT="1", OPENBLAS_NUM_THREADS="1")
    # libtiff prints its own remarks on a damaged file, beside the one line that names the cause.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > MEMORY_LIMIT:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, hard))


def seconds_for(pages: int, data: bytes) -> float:
    return _FILE_SECONDS + _PAGE_SECONDS * pages + len(data) / 1e6


def page_ranges(page_count: int, source: Source, workers: int) -> list[range]:
    """Each range opens the file anew, and may be sent all of it: a larger one gets longer ones."""
    share = -(-page_count // workers)
    sent = len(source) if isinstance(source, bytes) else 0
    worthwhile = max(sent // _BYTES_A_PAGE, page_count // max(_MOST_RANGES, 4 * workers))
    length = min(share, max(1 if share <= 4 else 4, worthwhile))
    return [range(page_count)[start : start + length] for start in range(0, page_count, length)]


def warm_up() -> None:
    from annotator.reading.files import prepare

    prepare()


def open_file(source: Source, name: str, password: str | None, whole_up_to: int) -> Opened:
    from annotator.reading.files import read_document, read_file

    if isinstance(source, bytes) and not is_paged(sniff(source, name)):
        return Opened(read_file(source, name, password))
    with _document(source, password) as document:
        unlocked = document.unlocked()
        if document.page_count <= whole_up_to:
            return Opened([read_document(document)], unlocked=unlocked)
        return Opened([], document.page_count, document.warnings, unlocked)


def read_range(source: Source, password: str | None, numbers: range) -> list[PageText]:
    from annotator.reading.files import read_pages

    with _document(source, password) as document:
        return read_pages(document, numbers)


@contextmanager
def _document(source: Source, password: str | None) -> Iterator["Document"]:
    from annotator.reading.opening import open_document

    with (
        nullcontext(source) if isinstance(source, bytes) else source.unchanged() as file,
        open_document(file, password) as document,
    ):
        yield document


def join_ranges(pages: list[PageText], warnings: tuple[str, ...]) -> Reading:
    from annotator.reading.assembly import assemble

    return assemble(pages, warnings)


def reread(data: bytes, reading: Reading, page: int, rotation: int) -> Reading:
    from annotator.reading.files import reread_page

    return reread_page(data, reading, page, rotation)
