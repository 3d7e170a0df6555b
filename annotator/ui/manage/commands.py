"""This package's rows of the table of commands."""

from typing import TYPE_CHECKING

from annotator.ui.command import Command

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

COMMANDS: tuple[Command, ...] = ()


def attach(window: "MainWindow") -> None:
    """Called once, before the window opens a workspace."""
