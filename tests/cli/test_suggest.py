import json
import subprocess
import sys
from pathlib import Path

import pytest

from annotator.cli.app import run
from tests.reading.forms import REPORT, scanned

COLONOSCOPY = """Procedure date: {}
COLONOSCOPY
FINDINGS:
One {} mm sessile polyp in the sigmoid colon, removed.
"""
PATHOLOGY = "Collected: {}\nFINAL DIAGNOSIS:\nSigmoid colon, polypectomy: {}.\n"


@pytest.fixture
def annotator(capsys):
    def call(*arguments):
        with pytest.raises(SystemExit) as ended:
            run([str(argument) for argument in arguments])
        output, errors = capsys.readouterr()
        return ended.value.code or 0, output.splitlines(), errors.splitlines()

    return call


def test_one_line_a_report_and_one_line_a_bad_file(annotator, tmp_path):
    text = "😀\u2028" + REPORT
    (tmp_path / "a.txt").write_bytes(text.encode())
    (tmp_path / "b.pdf").write_bytes(b"")
    scanned().save(tmp_path / "c.pdf", deflate=True)
    status, output, errors = annotator("suggest", tmp_path)
    assert (status, errors) == (1, [f"{tmp_path / 'b.pdf'}: the file is empty"])
    rows = [json.loads(line) for line in output]
    assert [Path(row["file"]).name for row in rows] == ["a.txt", "c.pdf"]
    assert rows[0]["text"] == text
    for row in rows:
        codes = [row[field]["code"] for field in ("site", "histology", "laterality", "grade")]
        assert codes == ["C50.4", "8500/3", "2", "2"]
        assert (row["reportable"], row["tumor_size_mm"], row["crc_status"]) == (True, 18, None)
        assert [row["text"][size["start"] : size["end"]] for size in row["sizes"]] == ["1.8 cm"]
        assert {"diagnosis", "gross"} <= {section["kind"] for section in row["sections"]}
        assert row["site"]["evidence"] and row["tumours"][0]["site"] == row["site"]


def test_a_patients_status_is_that_of_the_latest_episode(annotator, tmp_path, workspace_folder):
    reports = {
        "one/a.txt": COLONOSCOPY.format("2026-03-02", 4),
        "one/b.txt": PATHOLOGY.format("2026-03-02", "Tubular adenoma"),
        "one/c.txt": COLONOSCOPY.format("2021-06-01", 22),
        "one/d.txt": PATHOLOGY.format("2021-06-01", "Tubulovillous adenoma"),
        "two/a.txt": REPORT,
    }
    for name, text in reports.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(text)
    status, output, _ = annotator(
        "suggest", "--by-patient", tmp_path / "in", "--workspace", workspace_folder
    )
    one, two = map(json.loads, output)
    assert (status, one["patient"], one["crc_status"]["code"], one["index_lesion_mm"]) == (
        0,
        "one",
        "NAA",
        4,
    )
    assert [(e["date"], e["reports"], e["crc_status"]["code"]) for e in one["episodes"]] == [
        ("2021-06-01", [2, 3], "AA"),
        ("2026-03-02", [0, 1], "NAA"),
    ]
    assert (two["crc_status"], len(two["reports"])) == (None, 1)


@pytest.mark.parametrize(
    "arguments", [["suggest"], ["sugest", "a.pdf"], ["suggest", "a.pdf", "--what"]]
)
def test_wrong_usage_is_status_2(annotator, arguments):
    assert annotator(*arguments)[0] == 2


def test_an_error_is_one_line(annotator, tmp_path):
    status, output, errors = annotator("suggest", tmp_path, "--workspace", tmp_path / "none")
    assert (status, output, len(errors)) == (1, [], 1)


def test_without_a_command_the_window_opens_on_the_paths(annotator, monkeypatch):
    opened = []
    monkeypatch.setattr("annotator.ui.app.open_window", lambda *arguments: opened.append(arguments))
    annotator()
    annotator("a.pdf", "--workspace", "w")
    assert opened == [(None, [], None), (Path("w"), [Path("a.pdf")], None)]


def test_the_commands_own_process_stays_light():
    check = "import sys, annotator.cli.suggest;"
    check += "print({'torch', 'PySide6', 'pymupdf'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
