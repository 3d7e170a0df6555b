"""Every key on one sheet, made from the table of commands."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QLayout

from annotator.ui.command import Command, in_menu_order
from annotator.ui.widgets import STRETCH, Label, column, named, row, scrolling

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

Sheet = dict[str, list[tuple[str, str]]]

# Plain keys depend on what has the focus, so they belong to the panels and not to a menu.
PANEL_KEYS: Sheet = {
    "On a field": [
        ("Arrows", "Move between fields"),
        ("1 to 9, A to E", "Take that alternative"),
        ("0", "Back to the suggested code"),
        ("Type", "Find a code, or give a value"),
        (".4", "That subsite of this organ"),
        ("Delete", "The report gives none"),
        ("Space", "Show the next evidence"),
    ],
    "In the worklist": [("Shift+Down", "Select several"), ("Ctrl+A", "Select all")],
    "On a size": [
        ("Enter", "Accept"),
        ("Delete", "Reject"),
        ("Digits", "Correct the value"),
        ("Left, Right", "Move the end"),
        ("With Shift", "Move the start"),
        ("K", "Whole, invasive or in situ"),
        ("+, -", "Which lesion it measures"),
    ],
}
# What a coder needs first is on the left.
COLUMNS = (
    ("On a field", "Report", "In the worklist"),
    ("Jump", "On a size"),
    ("View", "File", "Help"),
    ("Edit", "Lead", "Model", "Workspace"),
)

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
    parts = sheet_of(window.commands)
    columns = [{title: parts[title] for title in titles} for titles in COLUMNS]
    content = row(*(column(_grid(sheet), STRETCH) for sheet in columns), gap=22, margin=16)
    area = scrolling(content)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
    area.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    _show(window, "Keys", column(named(area, "Keys")), QSize(1340, 620))


def show_about(window: "MainWindow") -> None:
    title = Label(f"Pathology Annotator {version('pathology-annotator')}", "heading")
    _show(window, "About", column(title, Label(ABOUT, wrap=True), margin=24), QSize(460, 200))


def _grid(sheet: Sheet) -> QGridLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(3)
    grid.setHorizontalSpacing(10)
    grid.setColumnStretch(1, 1)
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
    dialog.resize(size.boundedTo(window.size()))
    dialog.show()
