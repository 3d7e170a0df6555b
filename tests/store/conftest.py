"""Here `workspace` is on SQLite and then on PostgreSQL, so each test of the store runs on both."""

from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from annotator.workflows.workspace import Workspace
from tests import postgres


@pytest.fixture(scope="session")
def server():
    if not (postgres.binaries() and find_spec("psycopg")):
        pytest.skip("PostgreSQL or psycopg is not installed, so the store is tested on SQLite only")
    started = postgres.Server(["first", "second", "third"])
    yield started
    started.remove()


@pytest.fixture(scope="session")
def _template(server):
    name = server.new_database()
    Workspace.open(database=server.url(name)).close()
    return name


@pytest.fixture
def database(server, _template):
    """The name of a database with an empty workspace."""
    name = server.new_database(_template)
    yield name
    server.sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgresql"])
def open_as(request, workspace_folder):
    """Opens the one workspace as a coder: "first", "second", "third" or "owner"."""
    if request.param == "postgresql":
        server, name = request.getfixturevalue("server"), request.getfixturevalue("database")

    with ExitStack() as stack:

        def opened(coder):
            url = server.url(name, coder) if request.param == "postgresql" else None
            return stack.enter_context(Workspace.open(workspace_folder, database=url, coder=coder))

        yield opened


@pytest.fixture
def workspace(open_as):
    return open_as("first")


@pytest.fixture
def second(open_as):
    return open_as("second")
