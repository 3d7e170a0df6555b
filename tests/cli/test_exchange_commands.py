import csv

import pytest

from annotator.cli.app import run


@pytest.fixture
def annotator(workspace, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(*arguments, folder=workspace.folder):
        with pytest.raises(SystemExit) as ended:
            run([*arguments, "--workspace", str(folder)])
        return ended.value.code, *capsys.readouterr()

    return command


def states_in(path):
    with path.open(encoding="utf-8", newline="") as file:
        return {row["file"]: row["state"] for row in csv.DictReader(file)}


def test_labels_in_and_results_out(annotator, add_report, tmp_path):
    add_report(file="a.pdf"), add_report(file="b.pdf")
    (tmp_path / "labels.csv").write_text("file,Where,histology\na.pdf,C504,8500/3\nc.pdf,C504,\n")
    labelling = ("import-labels", "labels.csv", "--column", "site=where")
    assert annotator(*labelling, "--dry-run")[1].startswith("Would label 1 report;")
    assert annotator(*labelling) == (
        1,
        "Labelled 1 report; 1 row with a problem.\n",
        "labels.csv: row 3: No report matches “c.pdf”.\n",
    )
    assert annotator("export", "out.csv") == (0, "Exported 1 report as 1 row.\n", "")
    assert states_in(tmp_path / "out.csv") == {"a.pdf": "confirmed"}
    assert annotator("export", "out.csv", "--changed")[1].startswith("Exported 0 ")
    assert annotator("export", "out.csv", "--site", "C18")[1].startswith("Exported 0 ")
    annotator("export", "out.CSV", "--all")
    assert states_in(tmp_path / "out.CSV") == {"a.pdf": "confirmed", "b.pdf": "to review"}
    assert annotator("import-labels", "out.CSV")[0] == 0
    assert annotator("export-audit", "audit.csv")[0] == 0
    assert "CSV by tumour\t2 reports\tout.CSV" in annotator("exports")[1]
    annotator("export", "out.jsonl")
    status, said, _ = annotator("import-labels", "out.jsonl", folder=tmp_path / "new")
    assert (status, said) == (0, "Labelled 1 report; 1 report new to the workspace.\n")


@pytest.mark.parametrize(
    "arguments",
    [("out.docx",), ("out.pdf",), ("out.xml", "--by", "lesion"), ("a.csv", "--to", "x")],
)
def test_wrong_usage(annotator, arguments):
    assert annotator("export", *arguments)[0] == 2


@pytest.mark.parametrize("name", ["missing.csv", "missing.jsonl"])
def test_a_bad_file_gets_one_line(annotator, name):
    status, said, problem = annotator("import-labels", name)
    assert (status, said, problem.count("\n")) == (1, "", 1) and problem.startswith(name)
