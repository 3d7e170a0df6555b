"""A command is declared once, for the menus, the toolbar, the keys and the help sheet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenuBar

from annotator.ui import theme
from annotator.ui.widgets import literal, tooltip

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

Condition = Callable[["MainWindow"], bool]


class Menu(StrEnum):
    FILE = "&File"
    WORKSPACE = "&Workspace"
    EDIT = "&Edit"
    REPORT = "&Report"
    JUMP = "J&ump"
    VIEW = "&View"
    MODEL = "M&odel"
    LEAD = "&Lead"
    HELP = "&Help"


def always(_window: "MainWindow") -> bool:
    return True


def has_workspace(window: "MainWindow") -> bool:
    return window.workspace is not None


@dataclass(frozen=True)
class Command:
    name: str
    menu: Menu
    group: int  # Groups are in order of number, with a line between them.
    title: str
    run: Callable[["MainWindow"], object]
    keys: tuple[str, ...] = ()
    icon: str = ""
    toolbar: bool = False
    enabled: Condition = has_workspace
    checked: Condition | None = None
    repeats: bool = False  # Whether a held key runs it again.

    @property
    def key_text(self) -> str:
        return key_text(self.keys[0]) if self.keys else ""


def key_text(keys: str) -> str:
    native = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
    return native.replace("Return", "Enter")


def set_title(action: QAction, command: Command, title: str) -> None:
    action.setText(literal(title))
    title = title.rstrip("…")
    action.setIconText(literal(title))
    action.setToolTip(tooltip(f"{title} ({command.key_text})" if command.keys else title))


def make_action(command: Command, window: "MainWindow") -> QAction:
    action = QAction(window)
    set_title(action, command, command.title)
    action.setShortcuts([QKeySequence(keys) for keys in command.keys])
    action.setAutoRepeat(command.repeats)
    action.setCheckable(command.checked is not None)
    if command.icon:
        action.setIcon(theme.icon(command.icon))
        action.setIconVisibleInMenu(command.checked is None)

    def run() -> None:
        if command.enabled(window):
            command.run(window)
        window.update_commands()

    action.triggered.connect(run)
    window.addAction(action)
    return action


def in_menu_order(commands: Sequence[Command]) -> list[Command]:
    return sorted(commands, key=lambda command: (list(Menu).index(command.menu), command.group))


def fill_menus(bar: QMenuBar, commands: Sequence[Command], actions: dict[str, QAction]) -> None:
    previous = None
    for command in in_menu_order(commands):
        if previous is None or command.menu != previous.menu:
            menu = bar.addMenu(command.menu)
        elif command.group != previous.group:
            menu.addSeparator()
        menu.addAction(actions[command.name])
        previous = command
