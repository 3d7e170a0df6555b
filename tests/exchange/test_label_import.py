from datetime import date

import pytest
import xlsxwriter
from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError, Cancelled
from annotator.domain.exchange import Column, ImportOptions, ProblemKind
from annotator.domain.fields import Field
from annotator.domain.labels import Labels
from annotator.domain.reading import Identity
from annotator.domain.review import Conflict
from annotator.store import blind, bulk, reports, review, undo, views
from annotator.workflows import exchanging
from tests.exchange.cases import JANE, accept, add_polyp
from tests.filling import BREAST, codes, suggestion_for

EXPECTED = codes(laterality="2", grade="2", tumor_size_mm="18")
HEADER = "file,site,histology,laterality,grade,tumor_size_mm"


def problems_of(done):
    return [(problem.row, problem.kind) for problem in done.problems]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"{HEADER}\nrésumé 1.pdf,C50.4,8500/3,2,2,18\n", "utf-8"),
        (f"{HEADER}\r\n,,,,,\r\nRÉSUMÉ 1,c504,85003,Left,G2,18.0\r\n\r\n", "cp1252"),
        (f"{HEADER}\nC:\\scans\\re\u0301sume\u0301 1.PDF,C50.4,M-8500/3,L,II,1.8 cm", "utf-8-sig"),
        (
            "Cases of 2024\n\nFile Name;Topography (ICD-O-3);Morphology code;Behaviour;Side;Grade;"
            "Tumour size (cm)\nscans/résumé 1.pdf;C50.4;8500;malignant;left;2;1,8\n",
            "cp1252",
        ),
        (
            "file\tprimarySite\thistologicTypeIcdO3\tbehaviorCodeIcdO3\tlaterality\tgrade\t"
            "tumorSizeSummary\nrésumé 1.pdf\tC504\t8500\t3\t2\t2\t018\n",
            "utf-16",
        ),
        (
            "Path Report Number 1|Primary Site (400)|Histologic Type ICD-O-3|Behavior Code ICD-O-3|"
            "Laterality|Grade|Tumor Size Summary|State\ns24 77|C504|8500.0|3.0|2.0|2|18|KY\n",
            "utf-8",
        ),
        (
            "file,site,histology,side,grade,size\n,,,,,cm\nrésumé 1,C504,85003,2,2,1.8E+00\n"
            "Total,,,,,9",
            "utf-8",
        ),
        (f"{HEADER},state\nrésumé 1,C504,85003,2,2,18,Confirmed.\nx,C504,,,,,pending", "utf-8"),
        (
            "MRN,Site,Site code,histology,behavior,laterality,grade,size\n"
            "123,Breast,C50.4,8500/3,/3,2,2,18 mm\n",
            "utf-8",
        ),
    ],
)
def test_files_as_people_keep_them(add_report, import_text, labels_of, text, encoding):
    report_id, _ = add_report(file="résumé 1.pdf", identity=JANE), add_report(file="résumé 10.pdf")
    assert import_text(text, encoding).problems == ()
    assert labels_of(report_id) == EXPECTED


def test_a_workbook_with_codes_that_became_dates(workspace, add_report, labels_of, tmp_path):
    ids = [add_report(file=name) for name in ("007.pdf", "b.pdf")]
    with xlsxwriter.Workbook(tmp_path / "labels.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Coded in 2024")
        sheet, month = book.add_worksheet(), book.add_format({"num_format": "mmm-yy"})
        sheet.write_row(2, 1, HEADER.split(","))
        sheet.write_row(3, 1, [7, "C504", "", 2, 2, 18])
        sheet.write_datetime(3, 3, date(8500, 3, 1), month)
        sheet.write_row(5, 1, ["b.pdf", "C504", 85003, 2, 2])
        sheet.write_datetime(5, 6, date(2024, 5, 2), month)
    done = exchanging.import_labels(workspace, tmp_path / "labels.xlsx")
    assert list(map(labels_of, ids)) == [EXPECTED, Labels()]
    assert problems_of(done) == [(6, ProblemKind.INVALID)]
    assert "turned into a date" in done.problems[0].message
    assert done.notes[0].endswith("recovered: row 4.")


@pytest.mark.parametrize("cell", ["3/1/8500", "01.03.8500", "Mar-8500", "1-Mar-8500", "8500-03-01"])
def test_a_date_that_keeps_its_year_is_recovered(add_report, import_text, labels_of, cell):
    report_id = add_report(file="a.pdf")
    import_text(f"file,site,histology\na.pdf,C504,{cell}\n")
    assert labels_of(report_id) == codes()


@pytest.mark.parametrize(
    ("columns", "cells", "words"),
    [
        ("histology", "Mar-40", "could be 8040/3|8140/3"),
        ("histology", "8500", "needs its behaviour"),
        ("histology,behavior", "8500/3,2", "disagrees"),
        ("behavior", "3", "no histology"),
        ("site", "C99.9", "not an ICD-O-3 site"),
        ("grade", "3-Feb", "turned into a date"),
        ("grade", "2024-02-03", "turned into a date"),
        ("tumor size", "2", "no unit"),
        ("tumor_size_mm", "999", "give none"),
        ("size mm,size cm", "18,2", "disagrees"),
        ("crc_status", "bad", "not one of"),
        ("reportable", "maybe", "neither"),
        ("diagnosis_date", "03/04/2024", "day or the month"),
    ],
)
def test_a_bad_value_is_named_and_the_other_rows_are_done(
    add_report, import_text, labels_of, columns, cells, words
):
    bad, good = add_report(file="a.pdf"), add_report(file="b.pdf")
    done = import_text(f"file,laterality,{columns}\n\na.pdf,1,{cells}\nb.pdf,1\n")
    assert problems_of(done) == [(3, ProblemKind.INVALID)]
    assert any(part in done.problems[0].message for part in words.split("|"))
    assert labels_of(bad) == Labels() != labels_of(good)


def test_blank_is_not_labelled_and_none_is_absent(add_report, import_text, labels_of):
    ids = [add_report(file=f"{name}.pdf") for name in "abcde"]
    rows = "a,C504,8500/3,,none,N/A\nb,none,none,0,,\nc,,,,,\nd,C443,8090/3\ne,C504"
    done = import_text(f"{HEADER}\n{rows}")
    assert (done.reports, done.skipped, done.problems) == (4, 1, ())
    assert list(map(labels_of, ids[:4])) == [
        codes(grade=None),
        Labels(False, ()),
        Labels(),
        replace(codes("C44.3", "8090/3"), reportable=False),
    ]
    assert labels_of(ids[4]).reportable is None


def test_naaccr_codes_for_unknown_are_not_numbers(add_report, import_text, labels_of):
    report_id = add_report(file="a.pdf")
    header = "primarySite,histology,Tumor Size Summary,Regional Nodes Positive,Grade Pathological"
    import_text(f"file,{header},dateOfDiagnosis\na.pdf,C504,85003,999,98,2,20240318\n")
    absent = {"tumor_size_mm": None, "nodes_positive": None}
    expected = codes(registry_grade="2", grade="2", diagnosis_date="2024-03-18", **absent)
    assert labels_of(report_id) == expected


@pytest.mark.parametrize(
    ("other", "day_first", "expected"),
    [
        ("18/03/2024", None, "2024-04-03"),
        ("3/18/2024", None, "2024-03-04"),
        ("", True, "2024-04-03"),
    ],
)
def test_the_order_of_day_and_month(add_report, import_text, labels_of, other, day_first, expected):
    report_id, _ = add_report(file="a.pdf"), add_report(file="b.pdf")
    import_text(f"file,diagnosis date\na,03/04/2024\nb,{other}\n", day_first=day_first)
    assert labels_of(report_id).tumours[0].values == {Field.DIAGNOSIS_DATE: expected}


def test_several_rows_are_several_tumours_or_none_is_taken(add_report, import_text, labels_of):
    two, spoiled, doubled = (add_report(file=f"{name}.pdf") for name in "abc")
    rows = ["a,2,C501", "b,,C504", "a,1,C504", "a,1,C504", "b,,C999", "c,1,C504", "c,1,C501"]
    done = import_text("\n".join(["file,tumour,site", *rows]))
    assert [t.values[Field.SITE] for t in labels_of(two).tumours] == ["C50.4", "C50.1"]
    assert labels_of(spoiled) == labels_of(doubled) == Labels()
    assert [problem.row for problem in done.problems] == [6, 7, 8]


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        ("file", "p1/path.pdf", 0),
        ("file", "D:\\in\\p2\\path", 1),
        ("folder,file", "p2,path.pdf", 1),
        ("file,accession", "path.pdf,S2", 1),
        ("patient,file", "P2,path.pdf", 1),
        ("patient,file", "Jane Doe,only.pdf", 4),
        ("patient,file", "p2,only.pdf", ProblemKind.AMBIGUOUS),
        ("file", "path.pdf", ProblemKind.AMBIGUOUS),
        ("file", "p3/path.pdf", ProblemKind.UNKNOWN_REPORT),
        ("folder,file", "p3,only.pdf", ProblemKind.UNKNOWN_REPORT),
        ("file", "only.pdf", 4),
        ("file", "x.pdf", 2),
        ("file", "x", ProblemKind.AMBIGUOUS),
        ("file", "x.tif", ProblemKind.UNKNOWN_REPORT),
        ("file", "deleted.pdf", ProblemKind.UNKNOWN_REPORT),
        ("file,mrn", "other.pdf,55", ProblemKind.UNKNOWN_REPORT),
        ("file,accession", "x.pdf,S2", ProblemKind.AMBIGUOUS),
        ("report_id,file", "2,path.pdf", 1),
        ("report_id,file", "2,renamed.pdf", 1),
        ("report_id,file", "999,x.pdf", 2),
        ("report_id,file", "2,x.pdf", ProblemKind.AMBIGUOUS),
        ("report_id,file,file_sha256", "2,x.pdf,abc", 2),
        ("report_id,file,file_sha256", "2,other.pdf,abc", ProblemKind.UNKNOWN_REPORT),
        ("file", "", ProblemKind.UNKNOWN_REPORT),
    ],
)
def test_matching(workspace, add_report, import_text, labels_of, columns, cells, expected):
    files = ["p1/path.pdf", "p2/path.pdf", "x.pdf", "x.txt", "p1/only.pdf", "deleted.pdf"]
    ids = [
        add_report(file=file, identity=Identity(record_number=f"{n}{n}", accession=f"S{n}"))
        for n, file in enumerate(files, 1)
    ]
    workspace.run(reports.delete, ids[-1:])
    done = import_text(f"{columns},site\n{cells},C504\n")
    labelled = [at for at, report_id in enumerate(ids) if labels_of(report_id) != Labels()]
    assert labelled + [problem.kind for problem in done.problems] == [expected]


def test_a_coders_decision_is_added_to_but_never_overwritten_silently(
    workspace, add_report, import_text, labels_of
):
    report_id = accept(workspace, add_report(file="a.pdf"))
    (before,) = labels_of(report_id).tumours
    assert import_text("file,site\na.pdf,C504\n").unchanged == 1
    done = import_text("file,site,grade\na.pdf,C502,3\n")
    assert problems_of(done) == [(2, ProblemKind.CONTRADICTION)]
    assert "site is C50.2 here, but first confirmed C50.4" in done.problems[0].message
    for rows in ("a.pdf,none", "a.pdf,C504\na.pdf,C501"):
        assert "number of tumours" in import_text(f"file,site\n{rows}\n").problems[0].message
    assert labels_of(report_id).tumours == (before,)
    import_text("file,site,grade\na.pdf,C504,3\n")
    added = replace(before, values=before.values | {Field.GRADE: "3"})
    assert labels_of(report_id).tumours == (added,)
    assert "replaces" in import_text("file,site\na.pdf,C502\n", overwrite=True).notes[0]
    (after,) = labels_of(report_id).tumours
    assert after.values == added.values | {Field.SITE: "C50.2"}
    assert set(after.evidence) == set(before.evidence) - {Field.SITE}


def test_a_row_goes_with_the_tumour_that_it_agrees_with(
    workspace, add_report, import_text, labels_of
):
    report_id, lung = add_report(file="a.pdf"), codes("C34.1", "8070/3")
    workspace.run(review.confirm_codes, report_id, Labels(True, codes().tumours + lung.tumours))
    import_text("file,site,grade\na.pdf,C341,3\n")
    graded = codes("C34.1", "8070/3", grade="3")
    assert labels_of(report_id).tumours == codes().tumours + graded.tumours


def test_machine_accepted_values_do_not_become_confirmed(
    workspace, add_report, import_text, labels_of
):
    report_id = add_report(suggestion=suggestion_for(BREAST, confidence=0.999), file="a.pdf")
    workspace.run(bulk.accept, 0.99, audit_share=0)
    assert "machine-accepted" in import_text("file,site,histology\na,C504,85003\n").notes[0]
    assert labels_of(report_id) == codes()


def test_double_coding_is_not_cut_short(workspace, add_report, import_text):
    add_report(file="a.pdf")
    workspace.run(blind.start_sample, 1)
    assert problems_of(import_text("file,site\na,C504\n")) == [(2, ProblemKind.CONTRADICTION)]


def test_an_episode_has_one_status(workspace, import_text):
    first, _ = (add_polyp(workspace, file=f"{name}.pdf", patient="p") for name in "ab")
    done = import_text("file,crc_status\na,AA\nb,NAA\n")
    assert problems_of(done) == [(2, ProblemKind.AMBIGUOUS), (3, ProblemKind.AMBIGUOUS)]
    assert workspace.run(views.episode, first).decision is None
    import_text("file,crc_status\nb,Non-advanced adenoma\n")
    assert workspace.run(views.episode, first).decision.status == "NAA"
    assert problems_of(import_text("file,crc_status\na,AA\n")) == [(2, ProblemKind.CONTRADICTION)]


def test_unconfirmed_rows_of_an_export_are_skipped(workspace, add_report, export, labels_of):
    report_id = add_report()
    done = exchanging.import_labels(workspace, export(unreviewed=True))
    assert (done.reports, done.skipped, labels_of(report_id)) == (0, 1, Labels())


def test_a_state_that_is_not_ours_is_not_confirmed(add_report, import_text):
    add_report(file="a.pdf")
    assert import_text("file,site,state\na,C504,pending\n").skipped == 1


def test_curly_punctuation_and_a_date_as_a_count_of_days(add_report, import_text, labels_of):
    report_id = add_report(file="O'Neil-3.pdf")
    import_text("file,diagnosis_date\nO’Neil–3.pdf,45369\n")
    assert labels_of(report_id).tumours[0].values == {Field.DIAGNOSIS_DATE: "2024-03-18"}


def test_an_import_is_one_step_to_undo(workspace, add_report, import_text, labels_of):
    ids = [add_report(file=f"{number}.pdf") for number in range(1, 4)]
    accept(workspace, ids[0])
    before = list(map(labels_of, ids))
    import_text("file,site,crc_status\n1,C187,CRC\n2,C187,CRC\n3,C501,\n", overwrite=True)
    assert workspace.run(undo.undo).action == "Import labels"
    assert list(map(labels_of, ids)) == before
    assert workspace.run(views.episode, ids[1]).decision is None


def test_the_preview_changes_nothing_and_takes_a_mapping(
    workspace, add_report, labels_of, tmp_path
):
    report_id = add_report(file="a.pdf")
    (path := tmp_path / "labels.csv").write_text("Datei;Lokalisation\na;C504\nzz;C504\n")
    preview = exchanging.preview_labels(workspace, path)
    assert preview.headings == ("Datei", "Lokalisation") and "which report" in preview.refusal
    with pytest.raises(AnnotatorError, match="labels.csv: No column says which report"):
        exchanging.import_labels(workspace, path)
    options = ImportOptions({Column.FILE: 0, Column.SITE: 1})
    preview = exchanging.preview_labels(workspace, path, options)
    assert [(row.row, row.report, row.outcome) for row in preview.sample] == [
        (2, "a.pdf", "labelled"),
        (3, "", "unknown report"),
    ]
    assert labels_of(report_id) == Labels()
    assert exchanging.import_labels(workspace, path, options) == preview


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("file,notes\na,b\n", "No column holds"),
        ("file,site,Site\na,b,c\n", "Two"),
        ("file,size mm\n,cm\na,2\n", "the unit"),
    ],
)
def test_a_useless_file_is_refused_with_the_cause(import_text, text, words):
    with pytest.raises(AnnotatorError, match=words):
        import_text(text)


def test_cancelling_or_a_coder_getting_in_first_saves_nothing(
    workspace, add_report, labels_of, tmp_path, monkeypatch
):
    ids = [add_report(file=f"{name}.pdf") for name in "ab"]
    (path := tmp_path / "labels.csv").write_text("file,site\na,C501\nb,C501\n")

    def cancel(step):
        if step.stage == "Saving":
            raise Cancelled

    with pytest.raises(Cancelled):
        exchanging.import_labels(workspace, path, progress=cancel)
    run = workspace.run

    def confirm_just_before(operation, *arguments):
        if operation.__name__ == "import_labels":
            run(review.confirm_codes, ids[0], codes())
        return run(operation, *arguments)

    monkeypatch.setattr(workspace, "run", confirm_just_before)
    with pytest.raises(Conflict):
        exchanging.import_labels(workspace, path)
    assert list(map(labels_of, ids)) == [codes(), Labels()]


def test_a_formula_that_failed_is_not_an_empty_cell(workspace, add_report, labels_of, tmp_path):
    ids = [add_report(file=name) for name in ("a.pdf", "b.pdf")]
    with xlsxwriter.Workbook(tmp_path / "labels.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["file", "site", "histology", "grade"])
        for row, (name, error) in enumerate([("a.pdf", "#REF!"), ("b.pdf", "#N/A")], 1):
            sheet.write_row(row, 0, [name, "C504", "8500/3"])
            sheet.write_formula(row, 3, "=VLOOKUP(A2,H:I,2,0)", value=error)
    done = exchanging.import_labels(workspace, tmp_path / "labels.xlsx")
    assert problems_of(done) == [(2, ProblemKind.INVALID)]
    assert "#REF!" in done.problems[0].message and "formula" in done.problems[0].message
    assert done.notes == ("“#N/A” is taken as not labelled: row 3.",)
    assert list(map(labels_of, ids)) == [Labels(), codes()]


def test_a_match_by_id_against_the_files_name_is_said(add_report, import_text):
    one, two = add_report(file="scans/a.pdf"), add_report(file="b.pdf")
    done = import_text(f"report_id,file,site\n{one},A,C504\n{two},other.pdf,C504\n")
    (note,) = done.notes
    assert done.reports == 2 and "another name" in note and note.endswith("row 3.")


def test_labels_imported_while_a_report_is_open_are_not_replaced_unseen(
    workspace, add_report, import_text, labels_of
):
    view = workspace.run(views.report, add_report(file="a.pdf"))
    import_text("file,site,histology\na.pdf,C502,8520/3\n")
    with pytest.raises(Conflict, match="imported"):
        workspace.run(review.confirm_codes, view.id, view.shown, view.seen)
    assert labels_of(view.id) == codes("C50.2", "8520/3")
    workspace.run(review.confirm_codes, view.id, codes(), workspace.run(views.report, view.id).seen)
