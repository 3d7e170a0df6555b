"""An open workspace: its store, its workers and its folder."""

import os
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from platformdirs import user_state_path

from annotator.domain.errors import AnnotatorError
from annotator.store import backups, claims, connections, models, schema, settings
from annotator.store.copying import create_file
from annotator.store.failures import plain_failures
from annotator.store.folder import DATABASE, Folder
from annotator.store.thread import Store
from annotator.workflows import preferences
from annotator.workflows.preferences import default_folder, last_folder, remember_folder

if TYPE_CHECKING:
    from annotator.jobs.workers import Workers

__all__ = [
    "Workspace",
    "default_folder",
    "is_workspace",
    "last_folder",
    "needs_passphrase",
    "remember_folder",
]

PASSPHRASE_VARIABLE = "ANNOTATOR_PASSPHRASE"


def is_workspace(folder: Path) -> bool:
    return os.path.lexists(folder / DATABASE)


def needs_passphrase(folder: Path) -> bool:
    """Ask before opening it, not while it is open."""
    with plain_failures():
        return is_workspace(folder) and connections.is_encrypted(folder / DATABASE)


def given_passphrase(passphrase: str | None) -> str | None:
    return (os.environ.get(PASSPHRASE_VARIABLE) if passphrase is None else passphrase) or None


class Workspace:
    """Safe to use from any thread. `run` and `submit` take the operations in `annotator.store`."""

    def __init__(
        self, store: Store, files: Folder, passphrase: str | None, cluster: str | None
    ) -> None:
        self.store, self.files, self.passphrase = store, files, passphrase
        self.run, self.submit, self.subscribe = store.run, store.submit, store.subscribe
        self.folder = files.path
        self.shared = store.engine.dialect.name != "sqlite"
        self.name = (self.shared and store.engine.url.database) or self.folder.name
        self.closing = threading.Event()
        self._cluster = cluster
        self._workers: Workers | None = None
        self._model_in_use: object = None
        self._workers_lock = threading.Lock()
        self._problem_listeners: list[Callable[[AnnotatorError], object]] = []
        self._threads: list[threading.Thread] = []

    @classmethod
    def open(
        cls,
        folder: Path | str | None = None,
        create: bool = True,
        passphrase: str | None = None,
        database: str | None = None,
        password: str | None = None,
        coder: str | None = None,
        cluster: str | None = None,
        upkeep: bool = False,
    ) -> Self:
        """With `database`, the records are on that server and the coder is the login.

        `upkeep` starts the background work of a long session: see `workflows.upkeep`.
        """
        passphrase = given_passphrase(passphrase)
        with plain_failures(), ExitStack() as on_failure:
            if database:
                files = Folder(user_state_path(preferences.APPLICATION, appauthor=False) / "server")
                on_failure.callback(files.close)
                engine, coder = connections.server_engine(database, password)
                on_failure.callback(engine.dispose)
                schema.upgrade(engine, new=create)
            else:
                path = Path(folder).expanduser().absolute() if folder else default_folder()
                if not (create or is_workspace(path)):
                    raise AnnotatorError(f"There is no workspace in {path}. Import reports first.")
                files = Folder(path)
                on_failure.callback(files.close)
                with files.gate():
                    if not is_workspace(path):
                        with files.replacing(files.database) as new:
                            create_file(new, passphrase).dispose()
                    passphrase = connections.passphrase_for(files.database, passphrase)
                    engine = connections.file_engine(files.database, passphrase)
                    on_failure.callback(engine.dispose)
                    schema.upgrade(
                        engine, before=lambda: backups.before_upgrade(engine, files, passphrase)
                    )
            on_failure.pop_all()
        workspace = cls(
            Store(engine, coder or preferences.coder_name()), files, passphrase, cluster
        )
        if upkeep:
            from annotator.workflows.upkeep import start_upkeep

            workspace._threads = start_upkeep(workspace)
        return workspace

    @property
    def coder(self) -> str:
        return self.store.coder

    def set_coder(self, name: str) -> None:
        if self.shared:
            raise AnnotatorError("On a shared database, your name is your login.")
        if not name.strip() or not name.isprintable():
            raise AnnotatorError("Give the name that should sign your work.")
        self.run(claims.release)
        self.store.coder = name.strip()
        preferences.remember_coder(name.strip())

    @property
    def encrypted(self) -> bool:
        return not self.shared and self.passphrase is not None

    def passphrase_matches(self, attempt: str) -> bool:
        return self.encrypted and connections.key_of(attempt) == connections.key_of(self.passphrase)

    @property
    def workers(self) -> "Workers":
        """On the active model and the registry's vocabulary, as they are now."""
        from annotator.jobs.workers import Workers

        version, vocabulary = self.run(models.active), self.run(settings.vocabulary)
        with self._workers_lock:
            if self.closing.is_set():
                raise AnnotatorError("The workspace is closed.")
            self._workers = self._workers or Workers(cluster=self._cluster)
            if (version, vocabulary) != self._model_in_use:
                files = self.run(models.files, version) if version else None
                self._workers.model.use(files, vocabulary)
                self._model_in_use = (version, vocabulary)
            return self._workers

    def on_problem(self, listener: Callable[[AnnotatorError], object]) -> None:
        """For failures of background work, which has no caller to raise to."""
        self._problem_listeners.append(listener)

    def report_problem(self, error: AnnotatorError) -> None:
        for listener in self._problem_listeners:
            listener(error)

    def close(self) -> None:
        with self._workers_lock:
            if self.closing.is_set():
                return
            self.closing.set()
        if self._workers:
            self._workers.close()
        for thread in self._threads:
            thread.join()
        if self._threads:
            with suppress(AnnotatorError):  # A claim that stays behind lapses by itself.
                self.run(claims.release)
        self.store.close()
        self.files.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
