"""Makes the guide's screenshots from the fictional samples: python -m docs.screenshots"""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from annotator.domain.fields import Field
from annotator.store import worklist
from annotator.ui.codes.slots import Place
from annotator.ui.window import MainWindow
from annotator.workflows.workspace import Workspace
from tests.ui.driving import click, press, settle, wait_until, write

IMAGES = Path(__file__).resolve().parent / "images"


@contextmanager
def empty_window():
    """A window on a temporary workspace, drawn off screen."""
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1.5")
    application = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        window = MainWindow(QSettings(f"{scratch}/window.ini", QSettings.Format.IniFormat))
        window.set_workspace(Workspace.open(Path(scratch) / "Samples", coder="coder"))
        window.set_theme("light")
        window.resize(1366, 740)
        window.show()
        window.activateWindow()
        settle(window)
        try:
            yield window
        finally:
            window.close()
    application.quit()


def shoot(window, name, widget=None):
    settle(window)
    window.notices.dismiss_all()
    window.repaint()
    wait_until(lambda: not window.desk.pictures.busy)
    IMAGES.mkdir(exist_ok=True)
    path = IMAGES / f"{name}.png"
    (widget or window).grab().save(str(path))
    Image.open(path).convert("RGB").save(path, optimize=True)


def main():
    with empty_window() as window:
        shoot(window, "welcome")
        click(window.welcome.samples_button)
        settle(window, jobs=True)
        run = window.workspace.run
        ids = {row.file: row.report_id for row in run(worklist.rows, window.query)}

        def open_sample(start):
            window.open_report(ids[min(file for file in ids if file.startswith(start))])
            settle(window)

        open_sample("sample-a/breast-lumpectomy")
        window.desk.codes.move_to(Place(0, Field.SITE), reveal=False)
        shoot(window, "review")
        press(window, "Down")
        write("lobular")
        shoot(window, "picker")
        press(window, "Esc", "F4")
        window.set_theme("dark")
        shoot(window, "text-dark")
        window.set_theme("light")
        press(window, "F4")

        open_sample("sample-b/")
        press(window, "Ctrl+2", "Return")
        shoot(window, "sizes")
        press(window, "Ctrl+3", "Tab")
        shoot(window, "patient")


if __name__ == "__main__":
    main()
