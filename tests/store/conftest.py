"""Here `workspace` is on SQLite and then on PostgreSQL, so each test of the store runs on both."""

from contextlib import ExitStack

import pytest

from annotator.workflows.workspace import Workspace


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
