import os
import shutil
from functools import partial

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Tests run side by side, where threads that spin while they wait make torch five times slower.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")


@pytest.fixture(autouse=True)
def _own_user_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the real user's workspace, preferences or log."""
    home = tmp_path_factory.mktemp("user")
    for kind in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home))
    for name in ("ANNOTATOR_PASSPHRASE", "ANNOTATOR_CODER", "ANNOTATOR_PDF_PASSWORD"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def _empty_workspace(tmp_path_factory):
    from annotator.workflows.workspace import Workspace

    with Workspace.open(tmp_path_factory.mktemp("empty"), passphrase="", coder="first") as empty:
        return empty.files.database


@pytest.fixture
def workspace_folder(tmp_path, _empty_workspace):
    """Holds an empty workspace."""
    folder = tmp_path / "workspace"
    folder.mkdir(mode=0o700)
    shutil.copy(_empty_workspace, folder)
    return folder


@pytest.fixture
def workspace(workspace_folder):
    """Empty and open, with "first" as its coder."""
    from annotator.workflows.workspace import Workspace

    with Workspace.open(workspace_folder, coder="first") as opened:
        yield opened


@pytest.fixture
def add_report(workspace):
    """Takes the arguments of `filling.new_file`, and returns the report's id."""
    from tests import filling

    return partial(filling.add_report, workspace)
