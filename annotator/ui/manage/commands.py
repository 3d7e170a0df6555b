"""This package's rows of the table of commands."""

from functools import partial
from typing import TYPE_CHECKING

from annotator.ui.command import Command, Menu, always
from annotator.ui.commands import has_report
from annotator.ui.manage import (
    exporting,
    label_import,
    lock,
    models,
    passphrase,
    retraining,
    safekeeping,
    vocabulary,
    workspaces,
)
from annotator.ui.manage.workspaces import leaving

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow


def on_this_computer(window: "MainWindow") -> bool:
    return window.workspace is not None and not window.workspace.shared


def encrypted(window: "MainWindow") -> bool:
    return window.workspace is not None and window.workspace.encrypted


FILE, WORKSPACE, MODEL = Menu.FILE, Menu.WORKSPACE, Menu.MODEL

# fmt: off
COMMANDS = (
    Command("watch", FILE, 20, "Watch a folder…", workspaces.watch_folder,
            icon="folder-eye-outline"),
    Command("import_labels", FILE, 20, "Import labels…", label_import.choose,
            ("Ctrl+Shift+L",), "table-arrow-left"),
    Command("export", FILE, 30, "Export…", exporting.export,
            ("Ctrl+E",), "file-export-outline", toolbar=True),
    Command("export_pdf", FILE, 30, "Export this report as a PDF…", exporting.export_pdf,
            ("Ctrl+Shift+E",), "file-pdf-box", enabled=has_report),
    Command("export_audit", FILE, 30, "Export the audit trail…", exporting.export_audit_trail,
            icon="history"),

    Command("new_workspace", WORKSPACE, 10, "New…", leaving(workspaces.create),
            ("Ctrl+Shift+N",), "folder-plus-outline", enabled=always),
    Command("open_workspace", WORKSPACE, 10, "Open…", leaving(workspaces.choose),
            ("Ctrl+Shift+W",), "folder-open-outline", enabled=always),
    Command("connect", WORKSPACE, 10, "Connect to a shared database…", leaving(workspaces.connect),
            icon="database-outline", enabled=always),
    Command("move_to_database", WORKSPACE, 10, "Move to a shared database…",
            leaving(lambda w: workspaces.MoveForm(w).ask()), icon="database-arrow-right-outline",
            enabled=on_this_computer),
    Command("sign_as", WORKSPACE, 20, "Sign as…", workspaces.sign_as, icon="account-outline",
            enabled=on_this_computer),
    Command("passphrase", WORKSPACE, 20, "Passphrase and lock…", passphrase.change,
            icon="key-outline", enabled=on_this_computer),
    Command("lock", WORKSPACE, 20, "Lock now", lambda w: lock.lock_of(w).lock(),
            ("Ctrl+L",), "lock-outline", enabled=encrypted),
    Command("back_up", WORKSPACE, 30, "Back up…", safekeeping.back_up,
            icon="content-save-outline"),
    Command("restore", WORKSPACE, 30, "Restore a backup…", leaving(safekeeping.restore),
            icon="backup-restore", enabled=always),
    Command("check", WORKSPACE, 30, "Check for damage", safekeeping.check,
            icon="shield-check-outline", enabled=on_this_computer),
    Command("purge", WORKSPACE, 40, "Purge a patient…", safekeeping.purge,
            icon="account-remove-outline"),

    Command("retrain", MODEL, 10, "Retrain…", retraining.show,
            ("Ctrl+Shift+R",), "school-outline", toolbar=True),
    Command("models", MODEL, 10, "Models", models.show, icon="layers-outline"),
    Command("roll_back", MODEL, 10, "Roll back to the model before", models.roll_back,
            icon="restore"),
    Command("import_model", MODEL, 10, "Import a model…", models.import_model,
            icon="package-down"),
    Command("vocabulary", MODEL, 20, "Vocabulary and reportability", vocabulary.show,
            ("Ctrl+,",), "book-open-outline"),
)
# fmt: on


def attach(window: "MainWindow") -> None:
    """Called once, before the window opens a workspace."""
    retraining.Retrainer(window)
    lock.Lock(window)
    passphrase.offer_on_first_screen(window)
    workspaces.offer_to_reconnect(window)
    window.open_failed.connect(partial(workspaces.ask_for_secret, window))
