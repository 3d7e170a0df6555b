"""Writes a table as CSV or XLSX, so that a spreadsheet shows each cell as it is."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import size_text

Cell = str | int | float | None

MAX_SHEET_ROWS = 1_048_576
MAX_CELL = 32_767

# Where the list separator is a semicolon or a tab, a spreadsheet starts a new cell after it.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@'＝＋－＠])|^(?=[\t\r])""")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_CONVERTED = re.compile(
    rf"0\d+|\d{{12,}}|\d+e[-+]?\d+|\d+(?:[-/.:,]\d+)+|\d+%|true|false"
    rf"|{_MONTH}[-/ ]?\d{{1,4}}|\d{{1,2}}[-/ ]?{_MONTH}(?:[-/ ]?\d{{2,4}})?",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"[^-=+@'＝＋－＠\t\r\n]*")
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> int:
    """Returns how many rows there were."""
    count = 0
    dates = [name.endswith(("date", "_at")) for name in header]
    # Without the byte-order mark, Excel takes the file for the system's own encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for row in rows:
            writer.writerow([cell and _csv_cell(cell, date) for cell, date in zip(row, dates)])
            count += 1
    return count


def unguarded(cell: str) -> str:
    """A CSV cell without the apostrophes that keep a spreadsheet from converting it."""
    return re.sub(r"(?:^|(?<=[;\t\r\n]))'", "", cell)


def _csv_cell(cell: str | int | float, is_date: bool) -> str | int:
    if not isinstance(cell, str):
        return size_text(cell) if isinstance(cell, float) else cell
    if not is_date and _CONVERTED.fullmatch(cell):
        return f"'{cell}"
    return cell if _PLAIN.fullmatch(cell) else _FORMULA.sub("'", cell)


def write_xlsx(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]], title: str, scratch: Path
) -> int:
    """The rows wait in files in the folder `scratch`, not in memory."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    count = 0
    book = Workbook(path, {"constant_memory": True, "tmpdir": str(scratch), "use_zip64": True})
    text = book.add_format({"num_format": "@"})
    sheet = book.add_worksheet(title)
    try:
        for column, name in enumerate(header):
            wide = name.endswith(("name", "_at", "file", "files", "action", "histology"))
            sheet.set_column(column, column, 26 if wide else max(len(name) + 4, 12), text)
        sheet.write_row(0, 0, header, book.add_format({"bold": True, "bottom": 1}))
        sheet.freeze_panes(1, 0)
        number = book.add_format()
        for count, row in enumerate(rows, 1):
            if count == MAX_SHEET_ROWS:
                raise AnnotatorError("There are more rows than a sheet holds. Export to CSV.")
            for column, cell in enumerate(row):
                if isinstance(cell, int | float):
                    sheet.write_number(count, column, cell, number)
                elif cell:
                    sheet.write_string(count, column, _xlsx_text(cell), text)
        sheet.autofilter(0, 0, count, len(header) - 1)
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None
    finally:
        sheet.row_data_fh.close()
    return count


def _xlsx_text(cell: str) -> str:
    text = _CONTROLS.sub(" ", cell)[: MAX_CELL - 1]
    return f"{text} " if text.endswith("</r>") else text  # XlsxWriter would take it for markup.
