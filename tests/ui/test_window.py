import os
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QHeaderView,
    QLabel,
    QScrollArea,
    QWidget,
)

from annotator.domain.progress import Progress
from annotator.store.folder import DATABASE
from annotator.ui import theme
from annotator.workflows.workspace import Workspace
from tests.ui.driving import click, command, notices, press, settle, wait_until


def test_no_two_commands_share_a_name_or_a_key(window):
    keys = Counter(QKeySequence(k).toString() for c in window.commands for k in c.keys)
    keys.update(QKeySequence.mnemonic(top.text()).toString() for top in window.menuBar().actions())
    assert "" not in keys and max(keys.values()) == 1
    assert len(window.action) == len(window.commands)


def test_every_command_is_in_a_menu_and_every_key_on_the_sheet(window):
    in_menus = {action for top in window.menuBar().actions() for action in top.menu().actions()}
    assert set(window.action.values()) <= in_menus
    press(window, "F1")
    sheet = window.findChild(QDialog)
    assert not sheet.isModal()
    assert sheet.findChild(QScrollArea).verticalScrollBar().maximum() == 0
    shown = {label.text() for label in sheet.findChildren(QLabel)}
    assert {command.key_text for command in window.commands if command.keys} <= shown


def test_it_fits_a_small_screen_with_names_for_all_controls_and_plain_text(desk):
    window = desk.window()
    for keys in ("Shift+F6", "Ctrl+F", "Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+1", "Ctrl+I"):
        press(desk, keys)
        assert window.minimumSizeHint().width() <= window.minimumWidth()
        assert window.minimumSizeHint().height() <= 660
        for widget in filter(QWidget.isVisible, window.findChildren(QWidget)):
            if isinstance(widget, QLabel):
                assert widget.textFormat() == Qt.TextFormat.PlainText
            inner = isinstance(widget, QHeaderView) or widget.focusProxy()
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not inner:
                titled = isinstance(widget, QAbstractButton) and widget.text()
                assert titled or widget.accessibleName() or isinstance(widget.parent(), QComboBox)


@pytest.mark.parametrize("dark", [False, True])
def test_text_has_enough_contrast(dark):
    def luminance(name):
        parts = QColor(theme.COLOURS[name][dark]).getRgbF()[:3]
        linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
        return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear)) + 0.05

    pairs = [(ink, paper) for ink in ("text", *theme.Tone) for paper in ("window", "surface")]
    pairs += [(ink, f"{tone}_soft") for tone in theme.Tone for ink in (tone, "text", "muted")]
    for pair in [*pairs, ("on_accent", "accent")]:
        low, high = sorted(map(luminance, pair))
        assert high / low >= 4.5, pair


def test_the_layout_and_theme_are_remembered(desk, new_window, workspace_folder):
    command(desk, "theme_dark")
    press(desk, "F8", "F9", "Ctrl+2", "Ctrl+=")
    desk.window().close()
    theme.apply("light")

    desk = new_window(Workspace.open(workspace_folder)).desk
    assert theme.is_dark()
    assert desk.worklist.isHidden() and desk.viewer.thumbnails.isVisible()
    assert desk.panel is desk.sizes and desk.viewer.scan.zoom > 1
    command(desk, "theme_light")
    assert not theme.is_dark()


def test_closing_the_workspace_leaves_nothing_of_it_on_any_widget(desk):
    window = desk.window()
    press(desk, "Ctrl+3", "Ctrl+4", "Ctrl+1", "F4", "Ctrl+Shift+Return", "Ctrl+I")
    window.set_workspace(None)
    settle(window)
    texts = [label.text() for label in window.findChildren(QLabel)]
    assert "case-" not in " ".join(texts) and not desk.viewer.text.toPlainText()
    assert desk.worklist.model.rowCount() == desk.patient.reports.rowCount() == 0
    assert window.prompt is None and not window.action["confirm"].isEnabled()


def test_a_damaged_workspace_is_explained(new_window, tmp_path):
    (tmp_path / DATABASE).mkdir()
    window = new_window()
    window.open_workspace(tmp_path)
    settle(window)
    assert window.workspace is None
    assert "could not be opened" in window.pages.currentWidget().title.text()


def test_a_job_shows_its_progress_and_is_cancelled(window):
    def endless(progress):
        while not window.workspace.closing.wait(0.01):
            progress(Progress("Reading", 41, 200, 70))

    job = window.jobs.start("Reading", endless)
    wait_until(lambda: job.label.text() == "Reading, 41 of 200, 1 min left")
    click(job.cancel_button)
    settle(window, jobs=True)
    assert not window.jobs.running and not notices(window)
    assert QApplication.activeModalWidget() is None


REAL_DISPLAY = """
import sys
from pathlib import Path
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from annotator.ui.app import open_window

def step():
    [window] = [w for w in QApplication.topLevelWidgets() if hasattr(w, "desk")]
    view, scan = window.review.view, window.desk.viewer.scan
    window.activateWindow()
    if view and window.review.ready and window.isActiveWindow() and scan.is_drawn:
        if view.file == "case-1.txt":
            QTest.keyClick(window.focusWidget(), Qt.Key_Return, Qt.ControlModifier)
        else:
            drawn = scan._pictures.get(scan._wanted(scan.page)).width() / scan._width(scan.scale)
            heavy = {"torch", "transformers", "pymupdf", "matplotlib"} & set(sys.modules)
            print(QApplication.platformName(), round(drawn, 1), sorted(heavy))
            window.close()

if __name__ == "__main__":
    application = QApplication([])
    timer = QTimer(interval=50, timeout=step)
    timer.start()
    open_window(Path(sys.argv[1]), [])
"""


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_the_application_runs_on_a_real_high_dpi_display(desk, workspace_folder, tmp_path):
    desk.window().close()
    script = tmp_path / "drive.py"
    script.write_text(REAL_DISPLAY)
    done = subprocess.run(
        [
            "xvfb-run",
            "-a",
            "-s",
            "-screen 0 2100x1200x24",
            sys.executable,
            script,
            workspace_folder,
        ],
        env=os.environ | {"QT_QPA_PLATFORM": "xcb", "QT_SCALE_FACTOR": "1.5"},
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert (done.returncode, done.stdout.strip()) == (0, "xcb 1.5 []"), done.stderr
