"""Reads a table as people save one: any separator or encoding, a workbook, a title on top."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time
from itertools import islice

from msgspec import Struct
from python_calamine import CalamineError, CalamineWorkbook

from annotator.domain.errors import UnreadableFile

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_SHEET_CELLS = 20_000_000
HEADER_SEARCH_ROWS = 50

_SEPARATORS = ",;\t|"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_ERROR_CELL = re.compile(rb'(<(?:\w+:)?c [^<>]*?\bt=)"e"')

_Line = tuple[int, list[str]]


class Row(Struct, frozen=True):
    number: int  # As an editor or a spreadsheet shows it, from 1.
    cells: dict[str, str]  # One for each of the table's columns, trimmed.
    all_cells: tuple[str, ...] = ()  # One for each of the file's headings.


class Table(Struct, frozen=True):
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    headings: tuple[str, ...] = ()  # The header as written, with the unwanted columns too.
    positions: dict[str, int] = {}  # Where each of `columns` is among the headings.


def read_table(
    data: bytes, name: str, columns: Mapping[str, Iterable[str]], any_header: bool = False
) -> Table:
    """The wanted `columns` that the file has; others are left out, as are blank rows.

    Each key is a heading itself, and maps to other headings that mean the same, best first.
    Case, spaces and punctuation in headings do not matter. `name` is only for messages.
    With `any_header`, unknown or repeated headings are let through, for a person to map.
    """
    headings = _Headings(columns, any_header)
    try:
        if len(data) > MAX_BYTES:
            raise UnreadableFile(f"it is larger than {MAX_BYTES // 10**6} MB.")
        if data.startswith(_WORKBOOK_STARTS):
            return _table(_sheet_lines(data, headings), headings)
        return _table(_text_lines(data, headings), headings)
    except UnreadableFile as error:
        raise UnreadableFile(f"{name}: {error}") from None


class _Headings:
    def __init__(self, columns: Mapping[str, Iterable[str]], any_header: bool) -> None:
        self.any_header = any_header
        self.spellings = {
            key: [plain_heading(heading) for heading in (key, *others)]
            for key, others in columns.items()
        }

    def positions(self, cells: Sequence[str]) -> dict[str, list[int]]:
        """Where each key's best heading stands; several places if it is repeated."""
        plain = [plain_heading(cell) for cell in cells]
        found = {}
        for key, spellings in self.spellings.items():
            if heading := next((s for s in spellings if s in plain), None):
                found[key] = [place for place, cell in enumerate(plain) if cell == heading]
        return found

    def best_line(self, lines: Iterable[_Line]) -> tuple[float, int]:
        """The likeliest header's score, which is 0 if there is none, and its index."""
        first = [cells for _, cells in islice(lines, HEADER_SEARCH_ROWS)]
        counts: list[float] = [len(self.positions(cells)) for cells in first]
        if self.any_header and not any(counts):
            # The first of the fullest rows, scoring below any that names a column.
            counts = [1 - 1 / (1 + sum(map(bool, cells))) for cells in first]
        return (max(counts), counts.index(max(counts))) if counts else (0, 0)


def _table(lines: list[_Line], headings: _Headings) -> Table:
    named, start = headings.best_line(lines)
    if not named:
        cause = "no header row was found" if lines else "it is empty"
        raise UnreadableFile(f"{cause}. Expected columns: {', '.join(headings.spellings)}.")
    header = lines[start][1]
    positions = {}
    for key, (first, *repeats) in headings.positions(header).items():
        positions[key] = first
        if repeats and not headings.any_header:
            raise UnreadableFile(f'two columns are headed "{header[first]}". Keep one.')
    rows = []
    for number, cells in lines[start + 1 :]:
        if any(cells[len(header) :]):
            raise UnreadableFile(
                f"row {number} has more cells than the header. "
                "Put quotes around a value that holds the separator."
            )
        if cells != header:  # Joined files repeat it.
            padded = (*cells, *[""] * len(header))[: len(header)]
            rows.append(Row(number, {key: padded[at] for key, at in positions.items()}, padded))
    return Table(tuple(positions), tuple(rows), tuple(header), positions)


def _text_lines(data: bytes, headings: _Headings) -> list[_Line]:
    import chardet  # Slow to load, and the window imports this module as it starts.

    encodings = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
    encoding = chardet.detect(data, include_encodings=encodings, max_bytes=MAX_BYTES)["encoding"]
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
            _refuse_if_huge(data)
            data = _errors_as_text(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = (_filled_rows(workbook, name) for name in workbook.sheet_names)
        return max(sheets, key=lambda lines: headings.best_line(lines)[0], default=[])
    except (CalamineError, zipfile.BadZipFile, zlib.error):
        raise UnreadableFile(
            "it is damaged, locked with a password or not a workbook. Save it as CSV or XLSX."
        ) from None


def _filled_rows(workbook: CalamineWorkbook, name: str) -> list[_Line]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    rows = enumerate(sheet.to_python(skip_empty_area=False), start=1)
    return [(number, cells) for number, row in rows if any(cells := [*map(_cell_text, row)])]


def _refuse_if_huge(data: bytes) -> None:
    """The reader fills in a sheet's whole rectangle, so one far cell can exhaust memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UnreadableFile(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB.")
        for part in archive.namelist():
            if part.startswith("xl/worksheets/"):
                rows = columns = 0
                for cell in _FILLED_CELL.finditer(archive.read(part)):
                    rows = max(rows, int(cell[2]))
                    letters = enumerate(reversed(cell[1]))
                    columns = max(columns, sum((c - 64) * 26**place for place, c in letters))
                if rows * columns > MAX_SHEET_CELLS:
                    raise UnreadableFile(
                        f"a sheet spans {rows} rows and {columns} columns. "
                        "Delete any stray cell far from the table."
                    )


def _errors_as_text(data: bytes) -> bytes:
    """The reader gives #REF! as an empty cell, which a CSV of the same sheet does not."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sheets = [part for part in archive.namelist() if part.startswith("xl/worksheets/")]
        if not any(b' t="e"' in archive.read(part) for part in sheets):
            return data
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as changed:
            for part in archive.namelist():
                content = archive.read(part)
                if part in sheets:
                    content = _ERROR_CELL.sub(rb'\1"str"', content)
                changed.writestr(part, content)
    return copy.getvalue()


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    text = str(value).strip().strip("\ufeff\u200b\x1a")
    # ="8500/3" is how people keep Excel from making a date of a code.
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def plain_heading(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())
