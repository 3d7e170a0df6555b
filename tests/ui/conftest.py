import pytest
from PySide6.QtCore import QSettings

from annotator.jobs.page_drawer import PageDrawer
from annotator.ui.window import MainWindow
from tests.ui.driving import CASE, settle, suggestion_of_case


@pytest.fixture(scope="session")
def _drawer():
    """One real drawing process for all the windows, since starting it outlasts most tests."""
    drawer = PageDrawer()
    close, drawer.close = drawer.close, lambda: None
    yield drawer
    close()


@pytest.fixture
def new_window(qtbot, tmp_path, monkeypatch, _drawer):
    """Makes a window on a workspace, or on none. All share their settings, as one user's do."""
    monkeypatch.setattr("annotator.workflows.pages.PageDrawer", lambda: _drawer)
    for pause in ("review.NEWS_MS", "worklist.panel.NEWS_MS", "worklist.panel.TYPING_MS"):
        monkeypatch.setattr(f"annotator.ui.{pause}", 5)

    def make(workspace=None):
        window = MainWindow(QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat))
        qtbot.addWidget(window)
        window.resize(1366, 700)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        if workspace:
            window.set_workspace(workspace)
        settle(window)
        return window

    return make


@pytest.fixture
def window(new_window, workspace):
    """On the empty `workspace`."""
    return new_window(workspace)


@pytest.fixture
def desk(new_window, workspace, add_report):
    """The desk of a window that is open on the first of three reports: see `driving.CASE`."""
    for number in (1, 2, 3):
        add_report(CASE, suggestion_of_case(), file=f"case-{number}.txt")
    return new_window(workspace).desk
