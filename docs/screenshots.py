"""Makes the guide's screenshots from the fictional samples: python -m docs.screenshots"""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from annotator.domain.fields import Field
from annotator.store import views, worklist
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
    # A palette keeps the files small, and costs nothing that can be seen.
    picture = Image.open(path).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    picture.save(path, optimize=True)


def is_breast(view):
    return any((tumour.code(Field.SITE) or "")[:3] == "C50" for tumour in view.suggestion.tumours)


def main():
    with empty_window() as window:
        shoot(window, "welcome")
        click(window.welcome.samples_button)
        settle(window, jobs=True)
        run = window.workspace.run
        reports = [run(views.report, report_id) for report_id in run(worklist.ids, window.query)]

        window.open_report(max(filter(is_breast, reports), key=lambda v: len(v.reading.text)).id)
        settle(window)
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

        polyps = [view for view in reports if view.episode]
        window.open_report(
            max(polyps, key=lambda v: (len(v.episode.lesions), len(v.shown.sizes))).id
        )
        settle(window)
        press(window, "Ctrl+2", "Return")
        shoot(window, "sizes")
        press(window, "Ctrl+3", "Tab")
        shoot(window, "patient")


if __name__ == "__main__":
    main()
