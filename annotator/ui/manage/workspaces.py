"""Making, opening and connecting to a workspace, and who works in it from where."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QCheckBox

from annotator.domain.errors import AnnotatorError
from annotator.domain.progress import OnProgress
from annotator.domain.review import ConnectionLost, DatabasePasswordNeeded, PassphraseNeeded
from annotator.store import settings
from annotator.ui.choosing import FolderField, folder_to_use
from annotator.ui.form import Form, SimpleForm, confirm, fields, workspace_of
from annotator.ui.in_hand import InHand
from annotator.ui.manage.lock import WRONG, Unlock
from annotator.ui.manage.passphrase import NewPassphrase
from annotator.ui.widgets import button, line_edit
from annotator.workflows import safekeeping
from annotator.workflows.addresses import without_password
from annotator.workflows.workspace import (
    Workspace,
    default_folder,
    is_workspace,
    last_folder,
    needs_passphrase,
    remember_folder,
)

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

Action = Callable[["MainWindow"], object]
ADDRESS, ON_SERVER = "database", "on_server"


def leaving(action: Action) -> Action:
    """For an action that closes the workspace, and with it any work in progress."""

    def run(window: "MainWindow") -> None:
        if window.review.in_hand.edits:
            ask_to_drop_edits(window, lambda: run(window))
            return
        if not window.jobs.running:
            action(window)
            return
        titles = " and ".join(job.title.lower() for job in window.jobs.running)
        text = f"Changing the workspace stops the work in progress: {titles}."
        confirm(window, "Stop the work in progress?", text, "Go on", lambda: action(window))

    return run


def ask_to_drop_edits(window: "MainWindow", then: Callable[[], object]) -> None:
    def drop() -> None:
        window.review.in_hand = InHand()
        then()

    text = "Your edits to this report are not saved yet. They will be, once the database answers."
    confirm(window, "Leave without saving?", text, "Leave", drop)


def opened(folder: Path | None, **options: Any) -> Workspace:
    workspace = Workspace.open(folder, upkeep=True, **options)
    if not workspace.shared:
        remember_folder(workspace.folder)
    return workspace


def start_afresh(window: "MainWindow") -> None:
    """Drops all that the window holds of the workspace, and reads it again."""
    window.notices.forget()
    window.review.set_workspace(window.workspace)
    window.desk.set_workspace(window.workspace)
    window.show_review()


def unused_folder(name: str) -> Path:
    """Beside the default workspace, which no cloud service copies as it may the Documents."""
    names = (f"{name} {number}" if number > 1 else name for number in range(1, 10_000))
    return next(path for path in map(default_folder().with_name, names) if not path.exists())


def create(window: "MainWindow") -> None:
    folder, passphrase = FolderField("Folder", unused_folder("registry")), NewPassphrase(True)

    def submit(form: Form) -> None:
        path, key = folder.path, passphrase.value
        if is_workspace(path):
            raise AnnotatorError("That folder already holds a workspace. Open it, or name another.")
        form.attempt("Creating", lambda _: opened(path, passphrase=key), window.set_workspace)

    text = "A workspace is a folder with its own reports, decisions, models and backups."
    form = SimpleForm(window, "New workspace", text, "Create", submit)
    form.add(fields({"Folder": folder, **passphrase.rows}))
    form.present(folder)


def choose(window: "MainWindow") -> None:
    def look(folder: Path) -> None:
        if window.workspace and window.workspace.folder.resolve() == folder.resolve():
            window.notices.hint("That workspace is already open.")
        elif not is_workspace(folder):
            window.notices.warn(f"There is no workspace in {folder}.")
        else:
            window.background.run(lambda: needs_passphrase(folder), lambda ask: go(folder, ask))

    def go(folder: Path, encrypted: bool) -> None:
        if not encrypted:
            window.open_workspace(folder, create=False)
            return
        box = line_edit("Passphrase", secret=True)

        def submit(form: Form) -> None:
            if not (key := box.text()):
                raise AnnotatorError(WRONG)
            form.attempt("Opening", lambda _: opened(folder, passphrase=key), window.set_workspace)

        form = SimpleForm(window, f"Open {folder.name}", "It is encrypted.", "Open", submit)
        form.add(fields({"Passphrase": box}))
        form.present(box)

    folder_to_use(window, "Open a workspace", look, last_folder().parent)


def ask_for_secret(
    window: "MainWindow", error: Exception, folder: Path | None, options: dict[str, Any]
) -> None:
    """When the workspace that the program started with would not open without one."""
    if isinstance(error, ConnectionLost) and options.get("database"):
        form = connect(window, options["database"])
        if not isinstance(error, DatabasePasswordNeeded):
            form.fail(error)
    elif isinstance(error, PassphraseNeeded) and window.workspace is None:

        def attempt(passphrase: str) -> None:
            if passphrase:
                page.go.setEnabled(False)
                window.open_workspace(folder, **options | {"passphrase": passphrase})

        text = "It is encrypted. Other workspaces open from the Workspace menu."
        page = Unlock((folder or default_folder()).name, text, attempt)
        window.show_page(page)
        if options.get("passphrase"):
            page.refuse(WRONG)


class ServerForm(Form):
    """The address is remembered, and the password is not."""

    def __init__(self, window: "MainWindow", title: str, text: str, verb: str) -> None:
        super().__init__(window, title, text, verb)
        self.address = line_edit("Address", "postgresql://login@server/database")
        self.address.setText(str(window.settings.value(ADDRESS, "")))
        self.password = line_edit("Password", "Not kept", secret=True)
        self.add(fields({"Address": self.address, "Password": self.password}))

    def prepare(self, address: str, password: str | None, progress: OnProgress) -> None:
        """Runs before connecting, off the GUI thread."""

    def submit(self) -> None:
        window = self.main
        address, password = self.address.text().strip(), self.password.text() or None

        def work(progress: OnProgress) -> Workspace:
            self.prepare(address, password, progress)
            return opened(None, database=address, password=password)

        def done(workspace: Workspace) -> None:
            window.settings.setValue(ADDRESS, without_password(address))
            window.set_workspace(workspace)

        self.attempt("Connecting", work, done)

    def ask(self) -> None:
        self.address.setCursorPosition(0)  # A long one shows its login and server.
        self.present(self.password if self.address.text() else self.address)


class MoveForm(ServerForm):
    def __init__(self, window: "MainWindow") -> None:
        text = (
            "Everything here is copied into an empty PostgreSQL database, which the window then "
            "opens. This folder is left as it is. Use the login that owns the database."
        )
        super().__init__(window, "Move to a shared database", text, "Move")
        self._workspace = workspace_of(window)

    def prepare(self, address: str, password: str | None, progress: OnProgress) -> None:
        safekeeping.move_to_database(self._workspace, address, password, progress)


def connect(window: "MainWindow", address: str = "") -> Form:
    text = "Work with your team on one PostgreSQL database. Your login signs your work."
    form = ServerForm(window, "Connect to a shared database", text, "Connect")
    if address:
        form.address.setText(without_password(address))
    form.ask()
    return form


def offer_to_reconnect(window: "MainWindow") -> None:
    """The program starts on a folder, since it keeps no password for the server."""
    first = True

    def note(workspace: Workspace | None) -> None:
        nonlocal first
        if workspace is None:
            return
        if first and not workspace.shared and window.settings.value(ON_SERVER, False, bool):
            text = "This is your own workspace. Last time you worked on the shared database."
            window.notices.warn(text, [("Connect", lambda: connect(window))], key=ADDRESS)
        first = False
        window.settings.setValue(ON_SERVER, workspace.shared)

    window.workspace_changed.connect(note)


def sign_as(window: "MainWindow") -> None:
    workspace, name = workspace_of(window), line_edit("Name")
    name.setText(workspace.coder)
    name.selectAll()

    def done(_: None) -> None:
        window.show_workspace_name()
        start_afresh(window)  # What is hidden, offered and undone depends on the coder.

    def submit(form: Form) -> None:
        given = name.text()
        form.attempt("Signing in", lambda _: workspace.set_coder(given), done)

    text = "This name goes on every decision that you make from now on, and into the audit trail."
    form = SimpleForm(window, "Sign as", text, "Sign as", submit)
    form.add(fields({"Name": name}))
    form.present(name)


def watch_folder(window: "MainWindow") -> None:
    workspace = workspace_of(window)

    def ask(watching: tuple[str, bool]) -> None:
        folder = FolderField("Folder", watching[0])
        by_patient = QCheckBox("Each folder inside it is one patient")
        by_patient.setChecked(watching[1])

        def save(path: Path | str, said: str) -> None:
            grouped = by_patient.isChecked()
            form.attempt(
                "Saving",
                lambda _: workspace.run(settings.set_watched_folder, path, grouped),
                lambda _: window.notices.tell(said),
            )

        def submit(_form: Form) -> None:
            save(folder.path, f"Watching {folder.path.name} for new reports.")

        text = (
            "While this window is open, each file in the folder is imported once it is completely "
            "written. The files stay where they are."
        )
        form = SimpleForm(window, "Watch a folder", text, "Watch", submit)
        form.add(fields({"Folder": folder, " grouping": by_patient}))
        if watching[0]:
            stop = button("Stop watching", lambda: save("", "No folder is watched now."))
            form.buttons.insertWidget(0, stop)
        form.present(folder)

    window.background.run(lambda: workspace.run(settings.watching), ask)
