import re
from pathlib import Path

import pytest

from annotator import api
from annotator.store import review
from annotator.workflows.workspace import Workspace
from tests.filling import BREAST, add_report, codes

PAGE = Path(__file__).resolve().parents[1] / "docs" / "api.md"


def test_the_documented_examples_print_what_the_page_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("report.txt").write_text(BREAST)
    with Workspace.open("registry") as workspace:
        add_report(workspace, file="report.txt")
    page = PAGE.read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```\n\n```text\n(.*?)```", page, re.DOTALL)
    assert len(examples) == page.count("```python") > 0
    names = {}
    for code, printed in examples:
        exec(code, names)
        assert capsys.readouterr().out == printed


def test_decisions_leave_out_suggested_and_flagged_work(workspace, add_report):
    confirmed, flagged, _ = (add_report() for _ in range(3))
    for report_id in (confirmed, flagged):
        workspace.run(review.confirm_codes, report_id, codes())
    workspace.run(review.flag, flagged)
    with api.open_workspace(workspace.folder) as opened:
        (report,) = opened.decisions()
    assert (report.id, report.labels, report.text) == (confirmed, codes(), BREAST)
    assert list(report.signatures) == [api.Part.CODES]


def test_a_mistyped_folder_does_not_become_a_workspace(tmp_path):
    with pytest.raises(api.AnnotatorError, match="no workspace"):
        api.open_workspace(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()
