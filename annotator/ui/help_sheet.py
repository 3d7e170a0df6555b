"""Every key on one sheet, made from the table of commands."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QLayout

from annotator.ui.command import Command, in_menu_order
from annotator.ui.widgets import STRETCH, Label, column, row, scrolling

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

Sheet = dict[str, list[tuple[str, str]]]

# Plain keys depend on what has the focus, so they belong to the panels and not to a menu.
PANEL_KEYS: Sheet = {
    "On a field": [
        ("Arrows, Home, End", "Move between fields"),
        ("1 to 9", "Take the alternative with that key"),
        ("0", "Back to the suggested site or histology"),
        ("Type, or Enter", "Search for a code, or give a value"),
        ("Delete", "The report gives none"),
        ("Space", "Show the next piece of evidence"),
    ],
    "In the worklist": [("Shift+arrows, Ctrl+A", "Select several, or the whole list")],
    "On a size": [
        ("Enter", "Accept"),
        ("Delete", "Reject"),
        ("Digits", "Correct the value"),
        ("Left, Right", "Move the end; with Shift, the start"),
        ("K", "Whole, invasive or in situ"),
        ("+, -", "Change which lesion it measures"),
    ],
}
COLUMNS = 3

ABOUT = (
    "Suggests cancer registry codes from pathology reports. Suggestions can be wrong, and count "
    "for nothing until a person confirms them.\n\nFree software under the GNU Affero General "
    "Public License, version 3 or later, with no warranty."
)


def sheet_of(commands: Sequence[Command]) -> Sheet:
    sheet = dict(PANEL_KEYS)
    for command in in_menu_order(commands):
        if command.keys:
            line = (command.key_text, command.title.rstrip("…"))
            sheet.setdefault(command.menu.replace("&", ""), []).append(line)
    return sheet


def show_keys(window: "MainWindow") -> None:
    columns: list[Sheet] = [{} for _ in range(COLUMNS)]
    for title, lines in sheet_of(window.commands).items():
        min(columns, key=lambda sheet: sum(len(keys) + 2 for keys in sheet.values()))[title] = lines
    content = row(*(column(_grid(sheet), STRETCH) for sheet in columns), gap=28, margin=20)
    _show(window, "Keys", column(scrolling(content)), QSize(1200, 660))


def show_about(window: "MainWindow") -> None:
    title = Label(f"Pathology Annotator {version('pathology-annotator')}", "heading")
    _show(window, "About", column(title, Label(ABOUT, wrap=True), margin=24), QSize(460, 200))


def _grid(sheet: Sheet) -> QGridLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(4)
    for title, lines in sheet.items():
        heading = Label(title, "strong")
        heading.setContentsMargins(0, 10 if grid.count() else 0, 0, 2)
        grid.addWidget(heading, grid.rowCount(), 0, 1, 2)
        for keys, meaning in lines:
            at = grid.rowCount()
            grid.addWidget(Label(keys, tone="accent"), at, 0)
            grid.addWidget(Label(meaning), at, 1)
    return grid


def _show(window: "MainWindow", title: str, layout: QLayout, size: QSize) -> None:
    dialog = QDialog(window)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(layout)
    dialog.resize(size)
    dialog.show()
