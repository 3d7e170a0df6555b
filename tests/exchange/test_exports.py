import csv
import errno
import json
import re
import zipfile

import pytest
from msgspec.structs import replace
from python_calamine import CalamineWorkbook

from annotator.domain.colorectal import Status
from annotator.domain.errors import AnnotatorError, Cancelled
from annotator.domain.exchange import ExportOptions, Format, Rows
from annotator.domain.labels import Labels
from annotator.domain.reading import Identity
from annotator.domain.worklist import Query
from annotator.exchange import jsonl_writer, sheets
from annotator.store import bulk, patients, reports, results, review, views
from annotator.workflows import exchanging
from tests.exchange.cases import JANE, accept, add_polyp, pick
from tests.filling import BREAST, add_reports, codes, suggestion_for


def lines_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_a_row_for_each_tumour_and_one_for_a_report_without(workspace, add_report, exported_rows):
    two, benign = add_report(file="p1/two.pdf"), add_report(file="benign.pdf")
    tumours = codes(grade=None, tumor_size_mm="2.5").tumours + codes("C50.1", "8520/2").tumours
    workspace.run(review.confirm_codes, two, Labels(True, tumours))
    workspace.run(review.confirm_codes, benign, Labels(False, ()))
    rows = exported_rows()
    names = "file folder tumour reportable site histology behavior grade tumor_size_mm"
    assert [pick(row, names) for row in rows] == [
        ("two.pdf", "p1", "1", "yes", "C50.4", "8500", "3", "none", "2.5"),
        ("two.pdf", "p1", "2", "yes", "C50.1", "8520", "2", "", ""),
        ("benign.pdf", "", "", "no", "none", "none", "none", "", ""),
    ]
    assert pick(rows[0], "state confirmed_by origin") == ("confirmed", "first", "reviewed")
    assert rows[0]["confirmed_at"].endswith("Z") and rows[0]["model_version"]


@pytest.fixture
def every_state(workspace, add_report):
    ids = {"machine-accepted": add_report(suggestion=suggestion_for(BREAST, confidence=0.999))}
    workspace.run(bulk.accept, 0.99, audit_share=0)
    ids |= {state: add_report() for state in ("to review", "flagged", "deleted", "confirmed")}
    for state in ("flagged", "deleted", "confirmed"):
        accept(workspace, ids[state])
    workspace.run(review.flag, ids["flagged"])
    workspace.run(reports.delete, [ids.pop("deleted")])
    text = BREAST + " ".join(f"Block {number} is submitted whole." for number in range(40))
    ids["recheck"] = accept(workspace, add_report(text, identity=JANE, compare=True))
    amended = add_report(f"AMENDED REPORT\n{text}", identity=JANE, compare=True)
    workspace.run(review.save_draft, amended, codes("C50.9"))
    return {report_id: state for state, report_id in ids.items()} | {amended: "to review"}


def test_only_confirmed_work_goes_out_unless_asked_and_then_marked(
    every_state, export, exported_rows
):
    confirmed = [id_ for id_, state in every_state.items() if state == "confirmed"]
    assert [int(row["report_id"]) for row in exported_rows()] == confirmed
    assert [line["report_id"] for line in lines_of(export("out.jsonl"))] == confirmed
    assert export("out.xml", unreviewed=True).read_text().count("<Tumor>") == 1
    assert len(exported_rows(rows=Rows.PATIENT)) == 1
    rows = exported_rows(unreviewed=True)
    assert {int(row["report_id"]): row["state"] for row in rows} == every_state
    assert all(bool(row["confirmed_by"]) == (row["state"] == "confirmed") for row in rows)
    assert {row["site"] for row in rows} == {"C50.4"}
    lines = lines_of(export("out.jsonl", unreviewed=True))
    assert {line["report_id"]: line["state"] for line in lines} == every_state
    by_patient = exported_rows(rows=Rows.PATIENT, unreviewed=True)
    assert [row["state"] for row in by_patient].count("confirmed") == 1


def test_a_confirmed_row_never_holds_a_suggested_status_or_size(workspace, export, exported_rows):
    accept(workspace, add_polyp(workspace))
    (row,) = exported_rows()
    assert pick(row, "state crc_status crc_status_state") == ("confirmed", "", "to review")
    assert "status is blank" in export.done.notes[0]
    (row,) = exported_rows(unreviewed=True)
    assert pick(row, "crc_status suggested_crc_status") == ("", "AA")
    assert exported_rows(rows=Rows.LESION) == []
    assert exported_rows(rows=Rows.LESION, unreviewed=True)[0]["state"] == "to review"
    (line,) = lines_of(export("out.jsonl", unreviewed=True))
    assert pick(line, "state sizes crc_status lesions") == ("confirmed", None, None, None)
    assert line["suggested_sizes"][0]["quote"] == "12 mm"


def test_a_status_alone_goes_out_without_the_suggested_codes(
    add_report, import_text, exported_rows
):
    add_report(file="a.pdf")
    import_text("file,crc_status\na.pdf,CRC\n")
    (row,) = exported_rows()
    assert pick(row, "crc_status site reportable confirmed_by") == ("CRC", "", "", "first")


def test_a_new_report_in_the_episode_takes_its_status_out(workspace, exported_rows):
    accept(workspace, add_polyp(workspace, patient="p"), status=True)
    assert exported_rows()[0]["crc_status"] == "AA"
    add_polyp(workspace, patient="p")
    assert pick(exported_rows()[0], "crc_status crc_status_state") == ("", "recheck")


def test_rows_by_patient_and_by_lesion(workspace, add_report, exported_rows):
    biopsy, resection = (add_report(patient="p") for _ in range(2))
    workspace.run(review.confirm_codes, biopsy, codes("C50.9", "8010/3", procedure="biopsy"))
    accept(workspace, resection, sizes=True)
    accept(workspace, add_polyp(workspace, patient="q"), sizes=True, status=True)
    names = "patient reports primaries sites histologies behaviors crc_status index_lesion_mm"
    assert [pick(row, names) for row in exported_rows(rows=Rows.PATIENT)] == [
        ("p", "2", "1", "C50.4", "8500", "3", "", ""),
        ("q", "1", "0", "", "", "", "AA", "12"),
    ]
    names = "source lesion_mm lesion_histology index_lesion quote confirmed_by"
    assert [pick(row, names) for row in exported_rows(rows=Rows.LESION)] == [
        ("size in the report", "18", "", "", "1.8 cm", "first"),
        ("lesion table", "12", "tubular adenoma", "yes", "12 mm", "first"),
    ]


def test_the_filter_and_its_count(workspace, exported_rows):
    for report_id in add_reports(workspace, 12)[:9]:
        accept(workspace, report_id)
    rows = exported_rows(query=Query(site="C50"))
    assert rows == [row for row in exported_rows() if row["site"].startswith("C50")] != []
    options = ExportOptions(query=Query(site="C50"))
    assert exchanging.count_to_export(workspace, Format.CSV, options) == len(rows)


def test_only_what_is_new_or_changed(workspace, add_report, export, exported_rows):
    def changed():
        return [int(row["report_id"]) for row in exported_rows(only_changed=True)]

    one, two, three = (accept(workspace, add_report()) for _ in range(3))
    export(without_identifiers=True)
    export("out.jsonl")
    assert changed() == [one, two, three]
    assert changed() == []
    workspace.run(review.confirm_codes, two, codes("C50.2"))
    workspace.run(reports.delete, [three])
    four = accept(workspace, add_report())
    assert changed() == [two, four]
    assert export.done.notes[0].endswith(f"no longer confirmed: report {three}.")
    assert changed() == [] and export.done.notes == ()
    workspace.run(reports.restore, [three])
    assert changed() == [three]
    latest = workspace.run(results.exports)[0]
    assert (latest.kind, latest.name, latest.reports) == ("CSV by tumour", "out.csv", 1)


RISKY = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "a;=1+1", "'x", "<r>a</r>"]
CONVERTED = ["00123", "1234567890123456789", "24-03", "8500/3", "12E3", "MAR1", "1-Sep"]


def test_no_cell_runs_as_a_formula_or_turns_into_a_number(workspace, add_report, export):
    for text in RISKY + CONVERTED:
        accept(workspace, add_report(identity=Identity(accession=text)))
    with export().open(encoding="utf-8-sig", newline="") as file:
        cells = [row["accession"] for row in csv.DictReader(file)]
    assert list(map(sheets.unguarded, cells)) == RISKY + CONVERTED
    assert not any(re.search(r"(^|;)\s*[-=+@]", cell) for cell in cells)
    assert all(cell.startswith("'") for cell in cells[len(RISKY) :])
    sheet = CalamineWorkbook.from_path(export("out.xlsx")).get_sheet_by_index(
        0, load_merged_cells=False
    )
    header, *rows = sheet.to_python()
    columns = dict(zip(header, zip(*rows)))
    assert [cell.strip() for cell in columns["accession"]] == [t.strip() for t in RISKY + CONVERTED]
    assert (columns["histology"][0], columns["tumor_size_mm"][0]) == ("8500", 18)
    with zipfile.ZipFile(export("out.xlsx")) as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
    assert not list(export().parent.glob(".*"))


@pytest.mark.parametrize("unreviewed", [False, True])
def test_without_identifiers_nothing_of_the_patient_is_left(
    workspace, add_report, export, tmp_path, unreviewed
):
    options = {"identity": JANE, "file": "Quillfeather/scan.pdf", "patient": "Quillfeather"}
    accept(workspace, add_polyp(workspace, **options), sizes=True, status=True)
    report_id = accept(workspace, add_report(**options), sizes=True)
    workspace.run(review.confirm_codes, report_id, codes(diagnosis_date="2024-02-17"))
    workspace.run(patients.edit_identity, report_id, replace(JANE, name="Quillfeather J"))
    workspace.run(review.flag, add_report(), "Ask Quillfeather")
    secrets = r"quillf|1950|elm gen|00123|S24-77|2024-?0|scan\.pdf|lumpectomy|sigmoid|1.8 cm|first"
    kinds = [("csv", rows) for rows in Rows] + [("jsonl", Rows.TUMOUR), ("xml", Rows.TUMOUR)]
    for ending, rows in kinds:
        choices = {"name": f"out.{ending}", "rows": rows, "unreviewed": unreviewed}
        assert re.search(secrets, export(**choices).read_text(encoding="utf-8"), re.I)
        text = export(**choices, without_identifiers=True).read_text(encoding="utf-8")
        assert "2024" in text and not re.findall(secrets, text, re.I)
    exchanging.export_audit_trail(workspace, tmp_path / "audit.csv", without_identifiers=True)
    text = (tmp_path / "audit.csv").read_text(encoding="utf-8")
    assert "C50.4" in text and not re.findall(secrets, text, re.I)


@pytest.mark.parametrize("ending", list(Format))
@pytest.mark.parametrize("failure", [Cancelled(), OSError(errno.ENOSPC, "No space left on device")])
def test_an_export_is_whole_or_not_at_all(workspace, add_report, tmp_path, ending, failure):
    accept(workspace, add_report())
    (folder := tmp_path / "out").mkdir()
    (path := folder / f"earlier{ending}").write_text("earlier")

    def fail_at_the_end(step):
        if step.done:
            raise failure

    with pytest.raises(Cancelled if isinstance(failure, Cancelled) else AnnotatorError):
        exchanging.export(workspace, path, progress=fail_at_the_end)
    assert [file.read_text() for file in folder.iterdir()] == ["earlier"]
    assert workspace.run(results.exports) == []


def test_a_bad_destination_is_explained(export):
    with pytest.raises(AnnotatorError, match="folder does not exist"):
        export("missing/out.csv")
    with pytest.raises(AnnotatorError, match=r"\.csv, \.xlsx"):
        export("out.docx")


def test_a_field_first_filled_late_moves_to_where_arrow_looks(workspace, export, monkeypatch):
    ids = [accept(workspace, report_id) for report_id in add_reports(workspace, 8)]
    polyp = accept(workspace, add_polyp(workspace), status=True)
    expected = lines_of(export("out.jsonl"))
    monkeypatch.setattr(jsonl_writer, "SAMPLED_BYTES", 5000)
    monkeypatch.setattr(jsonl_writer, "_BLOCK", 1000)
    lines = lines_of(export("out.jsonl"))
    assert [line["report_id"] for line in lines] == [polyp, *ids]
    assert lines == expected[-1:] + expected[:-1]


def test_the_audit_trail_has_a_row_for_each_field(workspace, add_report, tmp_path):
    report_id = add_report()
    workspace.run(review.confirm_codes, report_id, codes("C50.2"))
    count = exchanging.export_audit_trail(workspace, tmp_path / "audit.csv")
    with (tmp_path / "audit.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == count and rows[0]["action"] == "Import"
    by_field = {row["field"]: pick(row, "coder after suggested") for row in rows}
    assert by_field["site"] == ("first", "C50.2", "C50.4")
    assert by_field["histology"] == ("first", "'8500/3", "'8500/3")


def test_a_status_released_by_another_reports_flag_is_news(workspace, exported_rows):
    first, second = (add_polyp(workspace, patient="p") for _ in range(2))
    for report_id in (first, second):
        accept(workspace, report_id)
    workspace.run(review.confirm_status, workspace.run(views.episode, first), Status.AA)
    workspace.run(review.flag, second)
    assert [row["crc_status"] for row in exported_rows()] == [""]
    workspace.run(review.unflag, second)
    assert [row["crc_status"] for row in exported_rows(only_changed=True)] == ["AA", "AA"]
