"""One row of a label file as values. `vocabulary.values` reads each; this joins the columns."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from functools import lru_cache

from msgspec import Struct

from annotator.domain.colorectal import Status
from annotator.domain.errors import AnnotatorError
from annotator.domain.exchange import Column
from annotator.domain.fields import Field
from annotator.domain.worklist import State
from annotator.exchange.label_columns import COLUMN_NAMES
from annotator.vocabulary.catalogue import BEHAVIOURS, default_catalogue
from annotator.vocabulary.grades import registry_grade
from annotator.vocabulary.table_files import plain_heading
from annotator.vocabulary.values import parse_value

_PLACEHOLDERS = {"-", "--", "–", "—", ".", "?", "na", "n/a", "#n/a", "null", "nan", "\\n"}
_STATUSES = {
    "neg": Status.NEG,
    "negative": Status.NEG,
    "naa": Status.NAA,
    "nonadvancedadenoma": Status.NAA,
    "aa": Status.AA,
    "advancedadenoma": Status.AA,
    "crc": Status.CRC,
    "colorectalcancer": Status.CRC,
    "undetermined": Status.UNDETERMINED,
}
_ANSWERS = dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "reportable"), True)
_ANSWERS |= dict.fromkeys(("no", "n", "false", "f", "0", "0.0", "not reportable"), False)
_BEHAVIOURS = {name: code for code, name in BEHAVIOURS.items()} | {"invasive": "3"}
_MONTHS = {"jan": "1", "feb": "2", "mar": "3", "mär": "3", "mrz": "3", "jun": "6", "sep": "9"}
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_ANY_MONTH = "(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]?"
_A_DATE = re.compile(
    r"\d{4}-\d\d-\d\d.*|\d\d?([/.-])\d\d?\1\d{2,4}"
    rf"|\d\d?[-. ]+{_ANY_MONTH}(?:[-. ]+\d*)?|{_ANY_MONTH}[- ]\d+"
)
_DAY_AND_MONTH = re.compile(r"(\d\d?)[/ .-](\d\d?)[/ .-](\d{4})(?:[ t]\d.*)?", re.IGNORECASE)
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?e[-+]\d\d", re.IGNORECASE)
_FORMULA_ERROR = re.compile(r"#[a-z][a-z/0]*[!?]")
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_SIZES = (Column.SIZE_MM, Column.SIZE_CM, Column.SIZE, Column.SIZE_CODE)
_FIELDS = {field: Column(field.value) for field in Field if field is not Field.TUMOR_SIZE}
_NODES = (Field.NODES_POSITIVE, Field.NODES_EXAMINED)

parsed = lru_cache(4096)(parse_value)


class RowValues(Struct):
    values: dict[Field, str | None] = {}
    from_other_source: frozenset[Field] | None = None
    tumour: int | None = None
    reportable: bool | None = None
    status: Status | None = None
    no_status: bool = False
    errors: list[str] = []
    notes: list[str] = []

    @property
    def empty(self) -> bool:
        return not (self.values or self.status or self.errors) and self.reportable is None


class Dialect(Struct, frozen=True):
    """What only the whole file tells about a cell."""

    day_first: bool | None = None
    naaccr_nodes: bool = False  # Counts from 95 are codes.


def day_first_in(dates: Iterable[str]) -> bool | None:
    """None unless some date shows the order, and none shows the other."""
    parts = filter(None, map(_DAY_AND_MONTH.fullmatch, dates))
    orders = {int(m[1]) > 12 for m in parts if (int(m[1]) > 12) != (int(m[2]) > 12)}
    return orders.pop() if len(orders) == 1 else None


def is_confirmed(state: str) -> bool:
    return plain_heading(unicodedata.normalize("NFKC", state)) == State.CONFIRMED


def row_values(cells: Mapping[Column, str], dialect: Dialect) -> RowValues:
    row = RowValues()
    given = {column: cell for column, cell in cells.items() if cell}
    for column, cell in list(given.items()):
        not_paired = column is Column.LATERALITY and cell.lower() == "n/a"
        if cell.lower() in _PLACEHOLDERS and not not_paired:
            del given[column]
            row.notes.append(f"“{cell}” is taken as not labelled")
        elif _EXPONENT.fullmatch(cell):
            given[column] = f"{float(cell.replace(',', '.')):g}"
    for column, cell in given.items():
        try:
            _read(row, column, cell, given, dialect)
        except AnnotatorError as error:
            row.errors.append(f"{COLUMN_NAMES[column]}: {error}")
    if Column.GRADE not in cells:
        _state_grade(row.values)
    return row


def _read(
    row: RowValues, column: Column, cell: str, cells: Mapping[Column, str], dialect: Dialect
) -> None:
    typed = cell.lower()
    if _FORMULA_ERROR.fullmatch(typed):
        raise AnnotatorError(f'"{cell[:40]}" is the result of a formula that failed.')
    if column not in (Column.DIAGNOSIS_DATE, Column.HISTOLOGY) and _A_DATE.fullmatch(typed):
        raise AnnotatorError(f'"{cell}" is a value that a spreadsheet turned into a date.')
    if column is Column.HISTOLOGY:
        row.values[Field.HISTOLOGY] = _histology(cell, cells.get(Column.BEHAVIOR, ""), row)
    elif column is Column.BEHAVIOR:
        if Column.HISTOLOGY not in cells and typed != "none":
            raise AnnotatorError(f'"{cell}" has no histology beside it.')
    elif column in _SIZES:
        _size(row, column, cell, cells)
    elif column is Column.DIAGNOSIS_DATE:
        _date(row, cell, dialect)
    elif column is Column.STATUS:
        row.status, row.no_status = _STATUSES.get(plain_heading(cell)), typed == "none"
        if not (row.status or row.no_status):
            raise AnnotatorError(f'"{cell[:40]}" is not one of {", ".join(Status)}.')
    elif column is Column.REPORTABLE:
        if typed not in _ANSWERS:
            raise AnnotatorError(f'"{cell[:40]}" is neither yes nor no.')
        row.reportable = _ANSWERS[typed]
    elif column is Column.TUMOUR:
        if not (number := re.fullmatch(r"(\d{1,3})(?:[.,]0+)?|none", typed)):
            raise AnnotatorError(f'"{cell[:40]}" is not a number, such as 1.')
        row.tumour = int(number[1] or 0) or None
    elif column is Column.OTHER_SOURCE:
        if not (names := set(re.findall(r"\w+", typed))) <= set(Field):
            raise AnnotatorError(f'"{cell[:40]}" is not a list of fields, such as "site grade".')
        row.from_other_source = frozenset(map(Field, names))
    elif column in _FIELDS.values():
        field = Field(column.value)
        if field in _NODES and dialect.naaccr_nodes and re.fullmatch(r"9[5-9]", cell):
            row.values[field] = None
        elif cell != "88" or field not in (Field.PT, Field.PN, Field.PM):  # Not applicable.
            row.values[field] = parsed(field, cell)


def _histology(cell: str, behaviour_cell: str, row: RowValues) -> str | None:
    behaviour = _behaviour(behaviour_cell)
    if cell.lower() == "none":
        if behaviour:
            raise AnnotatorError(f'it is "none", yet the behavior is {behaviour}.')
        return None
    cell = _undated(cell)
    if _A_DATE.fullmatch(cell):
        row.notes.append("A histology that a spreadsheet had turned into a date is recovered")
    bare = re.fullmatch(r"(?i)(?:m[ -]?)?(\d{4})(?:[.,]0+|[ :,-]+\(?[a-z].*)?", cell)
    code = parsed(Field.HISTOLOGY, f"{bare[1]}/{behaviour}" if bare and behaviour else cell)
    if code and behaviour and code[-1] != behaviour:
        raise AnnotatorError(f'"{cell}" disagrees with the behavior column, which has {behaviour}.')
    return code


def _behaviour(cell: str) -> str:
    typed = " ".join(cell.lower().replace("-", " ").split())
    if typed in ("", "none"):
        return ""
    if code := re.fullmatch(r"/?0?(\d)(?:[.,]0+|[ :=]+\(?[a-z].*)?", typed):
        return code[1]
    if typed in _BEHAVIOURS:
        return _BEHAVIOURS[typed]
    raise AnnotatorError(f'the behavior "{cell[:40]}" is not 0, 1, 2 or 3.')


def _undated(cell: str) -> str:
    """Excel takes 8500/3 for March 8500. Shown as "Mar-00", the century is lost."""
    typed = cell.lower()
    if whole := re.fullmatch(rf"(?:0?1[-. ]+)?{_MONTH}[- ](?:0?1, )?([89]\d{{3}})", typed):
        return f"{whole[2]}-0{_MONTHS[whole[1]]}-01"
    if short := re.fullmatch(rf"{_MONTH}[- ](\d\d)", typed):
        ending = f"{short[2]}/{_MONTHS[short[1]]}"
        codes = [code for code in default_catalogue().histologies if code.endswith(ending)]
        raise AnnotatorError(
            f'"{cell}" is a code that a spreadsheet turned into a date, and could be '
            f"{', '.join(codes[:20]) or 'any ending in ' + ending}. Import the XLSX itself, which "
            "keeps the whole code, or put histology and behavior in separate columns."
        )
    return cell


def _size(row: RowValues, column: Column, cell: str, cells: Mapping[Column, str]) -> None:
    typed = cell.lower()
    has_unit = typed == "none" or re.search("[cm]m", typed)
    if column is Column.SIZE_CODE:
        if any(other in cells for other in _SIZES[:-1]):
            return  # It is rounded, and they are not.
        if re.fullmatch(r"0+|99[089]", cell):
            cell = "none"
    elif column is Column.SIZE and not has_unit:
        raise AnnotatorError(f'"{cell[:40]}" has no unit. Head the column "size mm" or "size cm".')
    if column is Column.SIZE_CM and not has_unit:
        cell += " cm"
    size = parsed(Field.TUMOR_SIZE, cell)
    if row.values.setdefault(Field.TUMOR_SIZE, size) != size:
        raise AnnotatorError(f'"{cell}" disagrees with the other size column.')


def _date(row: RowValues, cell: str, dialect: Dialect) -> None:
    if re.fullmatch(r"(?:19|20)\d\d(?:-?(?:0[1-9]|1[0-2]))?", cell):
        row.notes.append("A date of diagnosis without its day is left unlabelled")
        return
    if re.fullmatch(r"[2-5]\d{4}", cell):
        row.notes.append("A date of diagnosis is read as Excel's count of days from 1900")
        cell = (_EXCEL_DAY_ZERO + timedelta(int(cell))).isoformat()
    if dialect.day_first is not None and (parts := _DAY_AND_MONTH.fullmatch(cell)):
        day, month = (parts[1], parts[2]) if dialect.day_first else (parts[2], parts[1])
        if int(month) > 12:
            raise AnnotatorError(f'"{cell}" does not have the day and the month in that order.')
        cell = f"{parts[3]}-{month:0>2}-{day:0>2}"
    row.values[Field.DIAGNOSIS_DATE] = parsed(Field.DIAGNOSIS_DATE, cell)


def _state_grade(values: dict[Field, str | None]) -> None:
    """A registry's grade 2 is also the stated grade, at the sites where the two are one scale."""
    code = values.get(Field.REGISTRY_GRADE)
    site, histology = values.get(Field.SITE), values.get(Field.HISTOLOGY)
    if code in ("1", "2", "3", "4") and registry_grade(code, site, histology) == code:
        values[Field.GRADE] = code
