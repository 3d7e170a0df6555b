"""This package's rows of the table of commands."""

from typing import TYPE_CHECKING

from annotator.domain.worklist import Query
from annotator.ui.command import Command, Menu
from annotator.ui.lead import adjudication, assigning, bulk, dashboard, double_coding

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

LEAD = Menu.LEAD

# fmt: off
COMMANDS = (
    Command("dashboard", LEAD, 10, "Dashboard", dashboard.show,
            ("Ctrl+Shift+D",), "chart-box-outline", toolbar=True),
    Command("assign", LEAD, 10, "Assign reports…", assigning.show,
            icon="account-arrow-right-outline"),
    Command("bulk_accept", LEAD, 20, "Accept in bulk…", lambda w: bulk.show(w, reportable=True),
            ("Ctrl+Shift+B",), "check-all"),
    Command("bulk_clear", LEAD, 20, "Clear non-reportables…",
            lambda w: bulk.show(w, reportable=False), icon="playlist-remove"),
    Command("double_coding", LEAD, 30, "Double coding and agreement", double_coding.show,
            icon="eye-off-outline"),
    Command("adjudicate", LEAD, 30, "Adjudicate", adjudication.show, icon="scale-balance"),
    Command("label_mistakes", LEAD, 30, "Likely label mistakes",
            lambda w: w.show_query(Query(disputed=True)), icon="comment-question-outline"),
)
# fmt: on


def attach(window: "MainWindow") -> None:
    """Called once, before the window opens a workspace."""
