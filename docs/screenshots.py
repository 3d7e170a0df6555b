"""Makes the guide's screenshots from the fictional samples: python docs/screenshots.py"""

import os
import sys
import tempfile
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["QT_SCALE_FACTOR"] = "1.5"
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

IMAGES = Path(__file__).resolve().parent / "images"


def main():
    from PIL import Image
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication

    from annotator.domain.fields import Field
    from annotator.store import views, worklist
    from annotator.ui.codes.slots import Place
    from annotator.ui.window import MainWindow
    from annotator.workflows.workspace import Workspace
    from tests.ui.driving import click, press, settle, wait_until, write

    application = QApplication([])
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        window = MainWindow(QSettings(f"{scratch}/window.ini", QSettings.Format.IniFormat))
        workspace, desk = Workspace.open(Path(scratch) / "Samples", coder="coder"), window.desk
        window.set_workspace(workspace)
        window.set_theme("light")
        window.resize(1366, 740)
        window.show()
        window.activateWindow()

        def shoot(name):
            settle(window)
            window.notices.dismiss_all()
            window.repaint()
            wait_until(lambda: not desk.pictures.busy)
            path = IMAGES / f"{name}.png"
            window.grab().save(str(path))
            # A palette keeps the files small, and costs nothing that can be seen.
            Image.open(path).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
                path, optimize=True
            )

        shoot("welcome")
        click(window.welcome.samples_button)
        settle(window, jobs=True)
        ids = workspace.run(worklist.ids, window.query)
        reports = [workspace.run(views.report, report_id) for report_id in ids]

        def is_breast(view):
            return any(
                (t.code(Field.SITE) or "").startswith("C50") for t in view.suggestion.tumours
            )

        def open_report(view):
            window.open_report(view.id)
            settle(window)

        open_report(max(filter(is_breast, reports), key=lambda view: len(view.reading.text)))
        desk.codes.move_to(Place(0, Field.SITE), reveal=False)
        shoot("review")
        press(window, "Down")
        write("lobular")
        shoot("picker")
        press(window, "Esc", "F4")
        window.set_theme("dark")
        shoot("text-dark")
        window.set_theme("light")
        press(window, "F4")

        polyps = [view for view in reports if view.episode]
        open_report(max(polyps, key=lambda v: (len(v.episode.lesions), len(v.shown.sizes))))
        press(window, "Ctrl+2", "Return")
        shoot("sizes")
        press(window, "Ctrl+3", "Tab")
        shoot("patient")
        window.close()
    application.quit()


if __name__ == "__main__":
    main()
