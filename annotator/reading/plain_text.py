"""Text files, and the reading that any text without pages of its own becomes."""

import re

import chardet
from msgspec.structs import replace

from annotator.domain.errors import UnreadableFile
from annotator.domain.reading import Identity, Legibility, Reading
from annotator.domain.text import Section
from annotator.reading.furniture import find_furniture
from annotator.reading.identity import find_identity
from annotator.reading.limits import MAX_CHARACTERS, MAX_PAGES, check_count
from annotator.reading.typesetting import printed_pages, typeset

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def decode(data: bytes) -> str:
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))
    return data.decode(found["encoding"] or "utf-8", errors="replace")


def tidy(text: str) -> str:
    """Done once, before any offset exists. No database stores NUL, and DOS ends files with ^Z."""
    return re.sub(r"\r\r?\n?", "\n", text).rstrip("\0\x1a").replace("\0", " ")


def read_text(data: bytes, layout: bool = True) -> Reading:
    check_count(len(data), 4 * MAX_CHARACTERS, "bytes of text")
    return reading_of(tidy(decode(data)), layout)


def reading_of(
    text: str,
    layout: bool = True,
    identity: Identity | None = None,
    sections: tuple[Section, ...] = (),
    warnings: tuple[str, ...] = (),
    partly_read: bool = False,
) -> Reading:
    """Without `layout` it has no pages or words, which only the window needs.

    `partly_read` is for text whose file also holds a picture or attachment that was not read well.
    """
    check_count(len(text), MAX_CHARACTERS, "characters")
    check_count(text.count("\f") + 1, MAX_PAGES, "pages")
    if not text.strip():
        raise UnreadableFile("it holds no text")
    printed = printed_pages(text)
    if identity is None:
        identity, doubts = find_identity(text, printed)
        warnings += doubts
    pages, words = typeset(text) if layout else ((), ())
    if partly_read:
        pages = tuple(replace(page, legibility=Legibility.UNREAD_INK) for page in pages)
    return Reading(text, pages, words, identity, sections, find_furniture(text, printed), warnings)
