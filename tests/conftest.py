import os
import shutil
from functools import partial
from importlib.util import find_spec

import pytest

from tests import postgres

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Tests run side by side, where threads that spin while they wait make torch five times slower.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")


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


@pytest.fixture(scope="session")
def server():
    if not (postgres.binaries() and find_spec("psycopg")):
        pytest.skip("PostgreSQL or psycopg is not installed, so the store is tested on SQLite only")
    started = postgres.Server(["first", "second", "third"])
    yield started
    started.remove()


@pytest.fixture(scope="session")
def _template(server):
    from annotator.workflows.workspace import Workspace

    name = server.new_database()
    Workspace.open(database=server.url(name)).close()
    return name


@pytest.fixture
def database(server, _template):
    """The name of a database with an empty workspace."""
    name = server.new_database(_template)
    yield name
    server.sql(f"DROP DATABASE {name} WITH (FORCE)")
