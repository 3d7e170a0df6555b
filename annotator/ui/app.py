"""Starts the application."""

import gc
import signal
import sys
from contextlib import closing
from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from annotator.jobs.page_drawer import PageDrawer
from annotator.workflows.preferences import APPLICATION, last_folder


def open_window(workspace: Path | None, paths: list[Path], database: str | None = None) -> None:
    """Returns when the window is closed. With no `workspace`, opens the one used last."""
    drawer = PageDrawer()
    drawer.warm_up()  # On another core, while this one loads the window.
    with closing(drawer):
        _run(workspace, paths, database, drawer)


def _run(
    workspace: Path | None, paths: list[Path], database: str | None, drawer: PageDrawer
) -> None:
    # Loading makes many objects and next to no garbage.
    gc.disable()
    from annotator.ui import theme
    from annotator.ui.window import TITLE, MainWindow

    application = QApplication.instance() or QApplication(sys.argv[:1])
    application.setApplicationName(TITLE)
    preferences = user_config_path(APPLICATION, appauthor=False) / "window.ini"
    window = MainWindow(QSettings(str(preferences), QSettings.Format.IniFormat))
    window.setWindowIcon(theme.icon("microscope", "accent"))
    window.desk.pictures.first_drawer = drawer
    window.workspace_changed.connect(window.importer.warm_up_soon)
    window.importer.start(paths)
    window.open_workspace(workspace or last_folder(), database=database)
    window.show()
    # Qt's loop would keep Python's own handler waiting. Every change is saved as it is made.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Each call from Qt into Python waits its turn behind a busy thread, and a paint makes hundreds.
    sys.setswitchinterval(0.0005)
    # What is loaded by now lives to the end, and going through it would pause the window.
    gc.freeze()
    gc.enable()
    application.exec()
