"""What a reading worker is asked to do. Heavy libraries are imported there, never here."""

import os
import sys

from msgspec import Struct

from annotator.domain.reading import Reading
from annotator.jobs.lifetime import become_worker
from annotator.reading.formats import is_paged, sniff
from annotator.reading.page_text import PageText

MEMORY_LIMIT = 2_000_000_000
_BYTES_A_PAGE = 2_000_000
_FILE_SECONDS = 30
_PAGE_SECONDS = 15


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
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > MEMORY_LIMIT:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, hard))


def seconds_for(pages: int, data: bytes) -> float:
    return _FILE_SECONDS + _PAGE_SECONDS * pages + len(data) / 1e6


def page_ranges(page_count: int, size: int, workers: int) -> list[range]:
    """The file travels with each range, so a larger file gets longer ranges."""
    share = -(-page_count // workers)
    length = min(share, max(1 if share <= 4 else 4, size // _BYTES_A_PAGE))
    return [range(page_count)[start : start + length] for start in range(0, page_count, length)]


def warm_up() -> None:
    from annotator.reading.files import prepare

    prepare()


def open_file(data: bytes, name: str, password: str | None, whole_up_to: int) -> Opened:
    from annotator.reading.files import read_document, read_file
    from annotator.reading.opening import open_document

    if not is_paged(sniff(data, name)):
        return Opened(read_file(data, name, password))
    with open_document(data, password) as document:
        unlocked = document.unlocked()
        if document.page_count <= whole_up_to:
            return Opened([read_document(document)], unlocked=unlocked)
        return Opened([], document.page_count, document.warnings, unlocked)


def read_range(data: bytes, numbers: range) -> list[PageText]:
    from annotator.reading.files import read_pages
    from annotator.reading.opening import open_document

    with open_document(data) as document:
        return read_pages(document, numbers)


def join_ranges(pages: list[PageText], warnings: tuple[str, ...]) -> Opened:
    from annotator.reading.assembly import assemble

    return Opened([assemble(pages, warnings)])


def reread(data: bytes, reading: Reading, page: int, rotation: int) -> Reading:
    from annotator.reading.files import reread_page

    return reread_page(data, reading, page, rotation)
