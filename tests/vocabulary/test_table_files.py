import io
from datetime import date

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.domain.errors import UnreadableFile
from annotator.vocabulary import table_files
from annotator.vocabulary.table_files import read_table

COLUMNS = {"code": (), "term": ("synonym",)}
CLEAN = 'code,term\n9701/3,Sézary’s syndrome\nC50.4,"outer, upper"\n'
ROWS = [{"code": "9701/3", "term": "Sézary’s syndrome"}, {"code": "C50.4", "term": "outer, upper"}]


def cells(data):
    return [row.cells for row in read_table(data, "terms.csv", COLUMNS).rows]


def workbook(*sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert cells(CLEAN.encode(encoding)) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Our terms, by code\n\n" + CLEAN + ",\n\n",
        CLEAN.replace("code,term", " Code , SYNONYM "),
        CLEAN.replace("C50.4", "code,term\nC50.4"),
        "sep=;\ncode;term\n9701/3;Sézary’s syndrome\nC50.4;outer, upper",
        'n\tterm\tcode\n1\tSézary’s syndrome\t="9701/3"\n2\touter, upper\tC50.4\t\n',
    ],
)
def test_layouts(text):
    assert cells(text.encode()) == ROWS


def test_a_workbook_with_a_cover_sheet_and_a_title():
    rows = [["Title"], [], ["code", "term"], [8500, date(2024, 3, 18)], ["C50.4", 2.5]]
    table = read_table(workbook([["Read me"]], [], rows), "terms.xlsx", COLUMNS)
    assert [(row.number, *row.cells.values()) for row in table.rows] == [
        (4, "8500", "2024-03-18"),
        (5, "C50.4", "2.5"),
    ]


def test_unknown_headings_can_be_left_for_a_person_to_map():
    table = read_table(b"Liste\nKode;Begriff\n8500/3;duktal\n", "t.csv", COLUMNS, any_header=True)
    assert (table.headings, table.columns) == (("Kode", "Begriff"), ())
    assert [row.all_cells for row in table.rows] == [("8500/3", "duktal")]
    assert read_table(b"term,term\n", "t.csv", COLUMNS, any_header=True).headings == ("term",) * 2


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n1,2\n", "no header row.*code, term"),
        (b"code,term,term\n", 'two columns are headed "term"'),
        (b"code,term\nC50.4,outer, upper\n", "row 2 has more cells"),
        (b'code,term\nC50.4,"outer\nC50.2,inner\n', "row 2 has an unclosed"),
        (b"%PDF-1.7\n", "not a table"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_itself_and_the_cause(data, cause):
    with pytest.raises(UnreadableFile, match=f"terms.csv: .*{cause}"):
        cells(data)


def test_limits(monkeypatch):
    monkeypatch.setattr(table_files, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(UnreadableFile, match="unpacks"):
        cells(workbook([["code"]]))
    monkeypatch.setattr(table_files, "MAX_BYTES", 10)
    with pytest.raises(UnreadableFile, match="larger"):
        cells(CLEAN.encode())


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.binary(max_size=60))
def test_any_bytes_give_whole_rows_or_a_message(tail):
    try:
        rows = cells(b"code,term\n" + tail)
    except UnreadableFile:
        return
    assert all(set(row) == {"code", "term"} for row in rows)


def test_a_stray_far_cell_is_refused_before_it_fills_memory():
    far = [""] * 15_000 + ["stray"]
    with pytest.raises(UnreadableFile, match="spans 2002 rows and 15002 columns"):
        cells(workbook([["code"], *[[]] * 2000, far]))


def test_an_accent_late_in_a_long_file_decides_its_encoding():
    text = "code,term\n" + "8500/3,ductal\n" * 20_000 + "9701/3,Sézary\n"
    assert cells(text.encode("cp1252"))[-1]["term"] == "Sézary"
