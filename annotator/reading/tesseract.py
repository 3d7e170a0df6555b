"""The one adapter for Tesseract: finding it, calling it, and parsing its answer.

pytesseract runs the installed program, and works everywhere. Where tesserocr is installed, the
same engine runs inside this process instead, which spares a start-up and two files a call.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from enum import IntEnum
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

from PIL import Image

from annotator.domain.errors import UnreadableFile
from annotator.reading.page_text import Line, Token
from annotator.reading.scratch import scratch_folder

PROGRAM_VARIABLE = "ANNOTATOR_TESSERACT"
ENGINE_VARIABLE = "ANNOTATOR_OCR_ENGINE"

_SECONDS = 25  # Less than the pool allows, whose limit would leave Tesseract running.
_DPI = 150  # Images are scaled so that their letters are the size of ordinary print at this.
_SETTINGS = {"tessedit_do_invert": "0", "debug_file": os.devnull}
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
    LINE = 7
    SPARSE = 11


class Engine(Protocol):
    name: str

    def table(self, image: Image.Image, mode: Mode) -> str:
        """Tesseract's TSV for a grey image."""


def recognise(image: Image.Image, mode: Mode) -> list[Line]:
    """Lines of words, with boxes in the image's pixels."""
    return parse_table(engine().table(image, mode))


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
    program = find_program()
    _language_folder(program)
    return f"{_ask(program, '--version').splitlines()[0]}, through {_engine_name()}"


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


def engine() -> Engine:
    return _started(_engine_name(), os.environ.get(PROGRAM_VARIABLE))


def _engine_name() -> str:
    inside = os.environ.get(ENGINE_VARIABLE) != "pytesseract" and find_spec("tesserocr")
    return "tesserocr" if inside else "pytesseract"


@cache
def _started(name: str, _setting: str | None) -> Engine:
    program = find_program()
    folder = _language_folder(program)
    return _Library(folder) if name == "tesserocr" else _Program(program)


def _ask(program: str, *arguments: str) -> str:
    hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    try:
        done = subprocess.run(
            [program, *arguments], capture_output=True, timeout=_SECONDS, creationflags=hidden
        )
    except (OSError, subprocess.TimeoutExpired):
        raise TesseractMissing("Tesseract is installed but does not start; reinstall it") from None
    return os.fsdecode(done.stdout + done.stderr)


def _language_folder(program: str) -> str:
    listing = _ask(program, "--list-langs")
    folder = re.search(r'languages in "(.+)"', listing)
    if not folder or "eng" not in listing.split():
        raise TesseractMissing(
            "scans need Tesseract 5 with its English data (eng.traineddata); reinstall it"
        )
    return folder[1]


class _Library:
    name = "tesserocr"

    def __init__(self, language_folder: str) -> None:
        import tesserocr

        self._api: Any = tesserocr.PyTessBaseAPI(language_folder, "eng", variables=_SETTINGS)

    def table(self, image: Image.Image, mode: Mode) -> str:
        self._api.SetPageSegMode(int(mode))
        self._api.SetImageBytes(image.tobytes(), image.width, image.height, 1, image.width)
        self._api.SetSourceResolution(_DPI)
        try:
            if not self._api.Recognize(timeout=1000 * _SECONDS):
                raise _too_slow()
            return self._api.GetTSVText(0)
        finally:
            self._api.Clear()


class _Program:
    name = "pytesseract"

    def __init__(self, program: str) -> None:
        import pytesseract

        pytesseract.pytesseract.tesseract_cmd = program
        self._pytesseract = pytesseract

    def table(self, image: Image.Image, mode: Mode) -> str:
        settings = " ".join(f"-c {name}={value}" for name, value in _SETTINGS.items())
        page = image.copy()
        page.format = "PPM"  # Otherwise it is compressed as PNG, only to be unpacked again.
        shared, tempfile.tempdir = tempfile.tempdir, str(scratch_folder())
        try:
            return self._pytesseract.image_to_data(
                page, "eng", f"--psm {mode} --dpi {_DPI} {settings}", timeout=_SECONDS
            )
        except self._pytesseract.TesseractError:
            raise UnreadableFile("Tesseract failed on one of its pages") from None
        except RuntimeError:
            raise _too_slow() from None
        finally:
            tempfile.tempdir = shared


def _too_slow() -> UnreadableFile:
    return UnreadableFile(f"Tesseract could not finish one of its pages in {_SECONDS} seconds")
