"""Limits on input, all well above real use. Past one, a file is refused at once."""

from annotator.domain.errors import UnreadableFile

MAX_FILE_BYTES = 250_000_000
MAX_PAGES = 2_000
MAX_PIXELS = 150_000_000  # Of one image. A4 at 1,200 dpi has 139 million.
MAX_CHARACTERS = 2_000_000  # Of one text, DOCX or HL7 report: about 700 pages.
MAX_MESSAGES = 10_000
MAX_HL7_CHARACTERS = 15_000_000  # In all of a file's messages, apart from attachments.
MAX_UNPACKED_BYTES = 200_000_000  # Of a DOCX.


def check_size(size: int) -> None:
    if size == 0:
        raise UnreadableFile("the file is empty")
    if size > MAX_FILE_BYTES:
        raise UnreadableFile(
            f"the file has {size / 1e6:,.0f} MB and the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB; "
            "split it into smaller files"
        )


def check_count(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise UnreadableFile(
            f"it has {count:,} {unit} and the limit is {limit:,}; split it into smaller files"
        )


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadableFile(
            f"it holds an image of {width:,} by {height:,} pixels and the limit is "
            f"{MAX_PIXELS // 1_000_000} million; scan it at a lower resolution"
        )
