import pytest

from annotator.reading.scratch import sweep_scratch
from annotator.workflows.workspace import Workspace
from tests.workflows.killing import MARKER, Trial


@pytest.mark.parametrize("work", ["review", "export", "backup", "migration"])
def test_a_kill_loses_nothing(tmp_path, work):
    Trial(tmp_path).kill_during(work)


@pytest.mark.parametrize("work", ["import", "retrain"])
def test_a_kill_with_workers_running_loses_and_leaks_nothing(tmp_path, monkeypatch, work):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr("annotator.reading.scratch._root", lambda: temporary)
    Trial(tmp_path, seed=2).kill_during(work, longest=2)
    sweep_scratch()
    with Workspace.open(tmp_path / "workspace") as workspace:
        assert workspace.files.others() == 0
    left = [path for path in temporary.rglob("*") if path.is_file()]
    assert not any(MARKER in path.name or MARKER.encode() in path.read_bytes() for path in left)
