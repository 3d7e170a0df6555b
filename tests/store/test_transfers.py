"""Runs the statements behind exports and label imports on both databases."""

from annotator.domain.exchange import ExportOptions
from annotator.store import reports, undo, worklist
from annotator.workflows import exchanging
from annotator.workflows.workspace import Workspace
from tests import filling
from tests.exchange.cases import JANE, accept, add_polyp


def test_reports_arrive_from_jsonl_and_go_out_again(workspace, tmp_path):
    with Workspace.open(tmp_path / "source") as source:
        accept(source, filling.add_report(source, identity=JANE, patient="p"), sizes=True)
        accept(source, add_polyp(source), status=True)
        exchanging.export(source, tmp_path / "in.jsonl")
    assert exchanging.import_labels(workspace, tmp_path / "in.jsonl").new_reports == 2
    assert exchanging.import_labels(workspace, tmp_path / "in.jsonl").unchanged == 2
    changed = ExportOptions(only_changed=True)
    assert exchanging.export(workspace, tmp_path / "out.xml", changed).rows == 1
    assert exchanging.export(workspace, tmp_path / "out.csv", changed).rows == 2
    workspace.run(reports.delete, [1])
    done = exchanging.export(workspace, tmp_path / "out.csv", changed)
    assert (done.rows, len(done.notes)) == (0, 1)
    workspace.run(undo.undo)
    workspace.run(undo.undo)
    assert workspace.run(worklist.count) == 0
