"""Backups, the passphrase, purging, and moving to a server."""

import shutil
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from annotator.domain.errors import AnnotatorError, Cancelled
from annotator.domain.progress import OnProgress, Progress, ignore_progress
from annotator.domain.review import PassphraseNeeded
from annotator.store import backups, connections, copying, purge, schema, settings, tables, worklist
from annotator.store.codec import storable
from annotator.store.failures import DAMAGED, plain_failures
from annotator.store.folder import Folder
from annotator.store.purge import Purged
from annotator.store.transaction import Transaction
from annotator.workflows.workspace import Workspace, given_passphrase, is_workspace

_BACKUP_LOG = "backups made"
_BAD_BACKUP = "This is not a backup of a workspace, or it is damaged. Try an earlier one."


def backup(workspace: Workspace, file: Path, progress: OnProgress = ignore_progress) -> None:
    """Originals, decisions, history and models, under the same passphrase. Review goes on."""
    if file.resolve().parent == workspace.folder.resolve() and file.name.startswith("workspace.db"):
        raise AnnotatorError(
            "That is the workspace's own file. Choose another name for the backup."
        )
    with plain_failures(), workspace.files.copying, workspace.files.replacing(file) as copy:
        if workspace.shared:
            with ExitStack() as stack:
                engine = copying.create_file(copy, workspace.passphrase)
                stack.callback(engine.dispose)
                _copy_rows(workspace.store.engine, engine, progress)
        else:
            _copy_while_working(workspace, progress, copy)
            copying.check_file(copy, workspace.passphrase, progress)
    workspace.run(_note_backup, str(file.resolve()))


def _note_backup(tx: Transaction, path: str) -> None:
    settings.put(
        tx, _BACKUP_LOG, settings.get(tx, _BACKUP_LOG, {}) | {storable(path): tx.now}, "Back up"
    )


def back_up_if_due(workspace: Workspace, progress: OnProgress = ignore_progress) -> None:
    """A server's backups are its administrator's."""
    with plain_failures(), workspace.files.copying:
        if (
            workspace.shared
            or not backups.is_due(workspace.files)
            or not workspace.run(worklist.count)
        ):
            return
        if shutil.disk_usage(workspace.folder).free < 1.2 * workspace.files.database.stat().st_size:
            raise AnnotatorError("There is no room for the automatic backup. Free some disk space.")
        copy_to = partial(_copy_while_working, workspace, progress)
        backups.rotate(workspace.files, workspace.passphrase, copy_to, progress)


def _copy_while_working(workspace: Workspace, progress: OnProgress, target: Path) -> None:
    store = workspace.store

    def between(step: Progress) -> None:
        progress(step)
        store.serve_waiting()

    store.between_transactions(
        lambda: copying.copy_pages(store.engine, target, workspace.passphrase, between)
    )


def restore(
    file: Path, folder: Path, passphrase: str | None = None, progress: OnProgress = ignore_progress
) -> None:
    """Makes a new workspace. Only rows are taken, so no trigger or view in the file comes along."""
    passphrase = given_passphrase(passphrase)
    with plain_failures(), ExitStack() as stack:
        if not file.is_file():
            raise AnnotatorError("There is no such backup file.")
        key = connections.passphrase_for(file, passphrase)
        files = Folder(folder.absolute())
        stack.callback(files.close)
        stack.enter_context(files.gate())
        if is_workspace(files.path):
            raise AnnotatorError(
                "That folder already holds a workspace. Restore into a new folder."
            )
        new = stack.enter_context(files.replacing(files.database))
        target = copying.create_file(new, passphrase)
        stack.callback(target.dispose)
        try:
            with plain_failures():
                _copy_rows(_opened_backup(file, key, files, stack), target, progress)
        except AnnotatorError as error:
            raise AnnotatorError(_BAD_BACKUP) if str(error) == DAMAGED else error from None
        except DBAPIError:
            raise AnnotatorError(_BAD_BACKUP) from None


def _opened_backup(file: Path, passphrase: str | None, files: Folder, stack: ExitStack) -> Engine:
    """One of an earlier format is upgraded in a copy, and so is never changed itself."""
    engine = connections.file_engine(file, passphrase)
    stack.callback(engine.dispose)
    with engine.connect() as connection:
        if connection.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE type = 'view'").first():
            raise AnnotatorError(DAMAGED)
        if (found := schema.format_of(connection)) is None:
            raise AnnotatorError(DAMAGED)
    if found < schema.FORMAT:
        copy = stack.enter_context(files.scratch(files.path))
        shutil.copyfile(file, copy)
        engine = connections.file_engine(copy, passphrase)
        stack.callback(engine.dispose)
    schema.upgrade(engine)
    return engine


def _copy_rows(source: Engine, target: Engine, progress: OnProgress) -> None:
    with source.connect() as old, target.begin() as new:
        if source.dialect.name == "sqlite":
            old.exec_driver_sql("BEGIN")
        else:
            old.execution_options(isolation_level="REPEATABLE READ")
        if target.dialect.name == "sqlite":
            new.exec_driver_sql("BEGIN")
        copying.copy_rows(old, new, progress)


def move_to_database(
    workspace: Workspace,
    url: str,
    password: str | None = None,
    progress: OnProgress = ignore_progress,
) -> None:
    """Copies everything into an empty PostgreSQL database. The folder is left as it was."""
    with plain_failures(), workspace.files.alone(), ExitStack() as stack:
        server, _ = connections.server_engine(url, password)
        stack.callback(server.dispose)
        schema.upgrade(server, new=True)
        workspace.store.between_transactions(
            partial(_copy_rows, workspace.store.engine, server, progress)
        )
        with server.begin() as connection:
            connection.exec_driver_sql(f"ANALYZE {', '.join(tables.metadata.tables)}")


def change_passphrase(
    workspace: Workspace, new: str | None, progress: OnProgress = ignore_progress
) -> None:
    """For the workspace and the backups in its folder. None removes the encryption."""
    if workspace.shared:
        raise AnnotatorError("A shared database is protected by its server, not by a passphrase.")
    files, old, new = workspace.files, workspace.passphrase, new or None

    def change_workspace() -> None:
        with files.replacing(files.database) as copy:
            copying.copy_with_key(files.database, old, copy, new)
            workspace.store.engine.dispose()
        workspace.store.engine, workspace.passphrase = (
            connections.file_engine(files.database, new),
            new,
        )

    with plain_failures(), files.copying, files.alone():
        kept = backups.kept_in(files)
        progress(Progress("Encrypting", 0, len(kept) + 1))
        workspace.store.between_transactions(change_workspace)
        for done, path in enumerate(kept, 1):
            with suppress(Cancelled):  # Stopping now would leave backups under the old passphrase.
                progress(Progress("Encrypting", done, len(kept) + 1))
            try:
                with files.replacing(path) as copy:
                    copying.copy_with_key(path, connections.passphrase_for(path, old), copy, new)
            except PassphraseNeeded:
                workspace.report_problem(
                    AnnotatorError(f"The backup {path.name} keeps its earlier passphrase.")
                )
    workspace.run(lambda tx: tx.begin_action("Change the passphrase", undoable=False))


def check(workspace: Workspace) -> None:
    """Reads the whole database, and raises if any of it is damaged."""
    if not workspace.run(lambda tx: copying.is_sound(tx.connection)):
        raise AnnotatorError(DAMAGED)


def purge_patient(workspace: Workspace, patient_id: int) -> Purged:
    """Erases the patient from the database, and says what else still holds or learned from them."""
    purged = workspace.run(purge.purge, patient_id)
    made = workspace.run(settings.get, _BACKUP_LOG, {})
    with plain_failures():
        for path in backups.kept_in(workspace.files):
            # Some file systems keep times only to two seconds.
            made[str(path)] = datetime.fromtimestamp(path.stat().st_mtime + 2, UTC).isoformat()
    holding = (path for path, at in made.items() if at >= purged.first_imported)
    return replace(purged, backups=tuple(sorted(holding)))
