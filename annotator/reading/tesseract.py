"""The one adapter for the Tesseract program: finding it, calling it, and parsing its answer."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from enum import IntEnum
from functools import cache
from pathlib import Path

from msgspec import Struct
from PIL import Image

from annotator.domain.errors import UnreadableFile
from annotator.reading.page_text import Line, Token
from annotator.reading.scratch import scratch_folder

PROGRAM_VARIABLE = "ANNOTATOR_TESSERACT"

_SECONDS = 25  # Less than the pool allows, whose limit would leave Tesseract running.
_INSTALL = {
    "win32": "winget install UB-Mannheim.TesseractOCR",
    "darwin": "brew install tesseract",
    "linux": "sudo apt install tesseract-ocr",
}


class TesseractMissing(UnreadableFile):
    """Text files and born-digital PDFs are still read, and review still works."""


class Mode(IntEnum):
    """Tesseract's page segmentation modes."""

    AUTOMATIC = 3
    BLOCK = 6


class Installation(Struct, frozen=True):
    program: str
    english: Path  # Its eng.traineddata.


def recognise(image: Image.Image, mode: Mode, dpi: int) -> list[Line]:
    """Lines of words, with boxes in the image's pixels."""
    import pytesseract

    pytesseract.pytesseract.tesseract_cmd = installation().program
    page = image.copy()
    page.format = "PPM"  # Otherwise it is compressed as PNG, only to be unpacked again.
    options = f"--psm {mode} --dpi {dpi} -c tessedit_do_invert=0"
    shared, tempfile.tempdir = tempfile.tempdir, str(scratch_folder())
    try:
        return parse_table(pytesseract.image_to_data(page, "eng", options, timeout=_SECONDS))
    except pytesseract.TesseractError:
        raise UnreadableFile("Tesseract failed on one of its pages") from None
    except RuntimeError:
        raise UnreadableFile(f"Tesseract could not finish a page in {_SECONDS} seconds") from None
    finally:
        tempfile.tempdir = shared


def parse_table(table: str) -> list[Line]:
    """Split by hand: CSV readers trip on quotes, and turn "None" into a missing value."""
    lines: dict[tuple[str, ...], Line] = {}
    for row in table.split("\n"):
        cells = row.split("\t", 11)
        if len(cells) == 12 and cells[0] == "5" and (text := "".join(cells[11].split())):
            left, top, width, height = map(int, cells[6:10])
            confidence = max(0, round(float(cells[10])))
            token = Token(text, left, top, left + width, top + height, confidence)
            lines.setdefault(tuple(cells[1:5]), []).append(token)
    return list(lines.values())


def describe_tesseract() -> str:
    return _ask(installation().program, "--version").splitlines()[0]


def installation() -> Installation:
    """Raises TesseractMissing, with the remedy."""
    return _checked(find_program())


def find_program() -> str:
    """The setting, a packaged app's own copy, PATH, then where installers put it."""
    if chosen := os.environ.get(PROGRAM_VARIABLE):
        if found := shutil.which(chosen):
            return found
        raise TesseractMissing(f"scans need Tesseract, and {PROGRAM_VARIABLE} does not name it")
    packaged = [Path(sys._MEIPASS, "tesseract")] if hasattr(sys, "_MEIPASS") else []
    windows = [
        Path(os.environ[root], *inside, "Tesseract-OCR")
        for root in ("ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA")
        for inside in ((), ("Programs",))
        if root in os.environ
    ]
    folders = [*packaged, *os.get_exec_path(), *windows, "/opt/homebrew/bin", "/usr/local/bin"]
    if found := shutil.which("tesseract", path=os.pathsep.join(map(str, folders))):
        return found
    install = _INSTALL.get(sys.platform, _INSTALL["linux"])
    raise TesseractMissing(
        f"scans need Tesseract, which was not found; install it ({install}) or set "
        f"{PROGRAM_VARIABLE} to its path"
    )


def _ask(program: str, *arguments: str) -> str:
    hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    try:
        done = subprocess.run(
            [program, *arguments], capture_output=True, timeout=_SECONDS, creationflags=hidden
        )
    except (OSError, subprocess.TimeoutExpired):
        raise TesseractMissing("Tesseract is installed but does not start; reinstall it") from None
    return os.fsdecode(done.stdout + done.stderr)


@cache
def _checked(program: str) -> Installation:
    listing = _ask(program, "--list-langs")
    if "eng" not in listing.split():
        raise TesseractMissing("scans need Tesseract's English data (eng.traineddata); install it")
    folder = re.search(r'languages in "(.+)"', listing)  # Tesseract 4 does not say.
    return Installation(program, Path(folder[1] if folder else "", "eng.traineddata"))
