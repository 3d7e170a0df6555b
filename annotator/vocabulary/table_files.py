"""Reads a table as people save one: any separator or encoding, a workbook, a title on top."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time
from itertools import islice

import chardet
from msgspec import Struct
from python_calamine import CalamineError, CalamineWorkbook

from annotator.domain.errors import UnreadableFile

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 500_000_000
HEADER_SEARCH_ROWS = 50

_SEPARATORS = ",;\t|"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_Line = tuple[int, list[str]]


class Row(Struct, frozen=True):
    number: int  # As an editor or a spreadsheet shows it, from 1.
    cells: dict[str, str]  # One for each of the table's columns, trimmed.


class Table(Struct, frozen=True):
    columns: tuple[str, ...]
    rows: tuple[Row, ...]


def read_table(data: bytes, name: str, columns: Mapping[str, Iterable[str]]) -> Table:
    """The wanted `columns` that the file has; others are left out, as are blank rows.

    Each key is a heading itself, and maps to other headings that mean the same, best first.
    Case, spaces and punctuation in headings do not matter. `name` is only for messages.
    """
    headings = _Headings(columns)
    try:
        if len(data) > MAX_BYTES:
            raise UnreadableFile(f"it is larger than {MAX_BYTES // 10**6} MB.")
        if data.startswith(_WORKBOOK_STARTS):
            return _table(_sheet_lines(data, headings), headings)
        return _table(_text_lines(data, headings), headings)
    except UnreadableFile as error:
        raise UnreadableFile(f"{name}: {error}") from None


class _Headings:
    def __init__(self, columns: Mapping[str, Iterable[str]]) -> None:
        self.spellings = {
            key: [_plain(heading) for heading in (key, *others)] for key, others in columns.items()
        }

    def positions(self, cells: Sequence[str]) -> dict[str, list[int]]:
        """Where each key's best heading stands; several places if it is repeated."""
        plain = [_plain(cell) for cell in cells]
        found = {}
        for key, spellings in self.spellings.items():
            if heading := next((s for s in spellings if s in plain), None):
                found[key] = [place for place, cell in enumerate(plain) if cell == heading]
        return found

    def best_line(self, lines: Iterable[_Line]) -> tuple[int, int]:
        """How many columns the likeliest header names, and its index."""
        counts = [len(self.positions(cells)) for _, cells in islice(lines, HEADER_SEARCH_ROWS)]
        return (max(counts), counts.index(max(counts))) if counts else (0, 0)


def _table(lines: list[_Line], headings: _Headings) -> Table:
    named, start = headings.best_line(lines)
    if not named:
        cause = "no header row was found" if lines else "it is empty"
        raise UnreadableFile(f"{cause}. Expected columns: {', '.join(headings.spellings)}.")
    header = lines[start][1]
    positions = headings.positions(header)
    for first, *repeats in positions.values():
        if repeats:
            raise UnreadableFile(f'two columns are headed "{header[first]}". Keep one.')
    rows = []
    for number, cells in lines[start + 1 :]:
        if any(cells[len(header) :]):
            raise UnreadableFile(
                f"row {number} has more cells than the header. "
                "Put quotes around a value that holds the separator."
            )
        if cells != header:  # Joined files repeat it.
            padded = cells + [""] * (len(header) - len(cells))
            rows.append(Row(number, {key: padded[at[0]] for key, at in positions.items()}))
    return Table(tuple(positions), tuple(rows))


def _text_lines(data: bytes, headings: _Headings) -> list[_Line]:
    encodings = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
    encoding = chardet.detect(data, include_encodings=encodings)["encoding"]
    text = data.decode(encoding, errors="replace") if encoding else ""
    if data and (not encoding or "\0" in text or text.startswith("%PDF")):
        raise UnreadableFile("it is not a table. Save it as CSV or XLSX.")
    separator = max(_SEPARATORS, key=lambda s: headings.best_line(_split(text, s, False))[0])
    return list(_split(text, separator, strict=True))


def _split(text: str, separator: str, strict: bool) -> Iterator[_Line]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for row in reader:
            if any(cells := [_cell_text(cell) for cell in row]):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        if strict:
            raise UnreadableFile(f"row {number} has an unclosed or misplaced quote.") from None


def _sheet_lines(data: bytes, headings: _Headings) -> list[_Line]:
    """The rows of the first sheet that names the most columns."""
    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise UnreadableFile(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB.")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = (
            [
                (number, cells)
                for number, row in enumerate(sheet.to_python(skip_empty_area=False), start=1)
                if any(cells := [_cell_text(cell) for cell in row])
            ]
            for sheet in map(workbook.get_sheet_by_name, workbook.sheet_names)
        )
        return max(sheets, key=lambda lines: headings.best_line(lines)[0], default=[])
    except (CalamineError, zipfile.BadZipFile):
        raise UnreadableFile(
            "it is damaged, locked with a password or not a workbook. Save it as CSV or XLSX."
        ) from None


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    text = str(value).strip().strip("\ufeff\u200b\x1a")
    # ="8500/3" is how people keep Excel from making a date of a code.
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())
