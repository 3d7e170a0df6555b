"""Scans that arrive inside another file: attached to an HL7 message, or pasted into Word."""

from collections.abc import Callable

from annotator.domain.errors import UnreadableFile
from annotator.domain.reading import Reading

ReadScan = Callable[[bytes], Reading]


class Attachments:
    """Reads one report's attachments, and remembers what a coder must be told about them."""

    def __init__(self, read: ReadScan, called: str) -> None:
        """`called` finishes the phrase "a ...", as "picture in this document" does."""
        self._read, self._called = read, called
        self._warnings: dict[str, None] = {}
        self.partly_read = False

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._warnings)

    def text_of(self, data: bytes) -> str:
        try:
            reading = self._read(data)
        except UnreadableFile as error:
            self.missed(str(error))
            return ""
        if reading.text.strip():
            self._warnings[f"The text includes that of a {self._called}."] = None
        self._warnings |= dict.fromkeys(f"In a {self._called}: {w}" for w in reading.warnings)
        self.partly_read |= bool(reading.unread_pages)
        return reading.text

    def missed(self, cause: str) -> None:
        self._warnings[f"A {self._called} was not read: {cause}."] = None
        self.partly_read = True
