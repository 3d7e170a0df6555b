"""Whole-database copies: for backups, a new passphrase, and the move to a server."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, func, select, text

from annotator.domain.errors import AnnotatorError
from annotator.domain.progress import OnProgress, Progress, ignore_progress
from annotator.store import schema, tables
from annotator.store.connections import connect_file, file_engine, key_of
from annotator.store.failures import DAMAGED

_PAGES_A_STEP = 500
_RESTARTS = 3
_ROWS_A_STEP = {"originals": 1, "model_files": 1, "readings": 200}


def driver_connection(engine: Engine) -> Any:
    with engine.connect() as connection:
        return connection.connection.driver_connection


def create_file(file: Path, passphrase: str | None) -> Engine:
    engine = file_engine(file, passphrase)
    schema.upgrade(engine, new=True)
    return engine


def copy_pages(
    engine: Engine, target: Path, passphrase: str | None, between: Callable[[Progress], object]
) -> None:
    """SQLite's online backup. What `between` writes through `engine` is in the copy too."""

    copied, restarts = 0, 0

    def step(_status: int, remaining: int, total: int) -> None:
        nonlocal copied, restarts
        restarts += total - remaining <= copied
        copied = total - remaining
        if restarts > _RESTARTS:
            raise _KeepsRestarting
        between(Progress("Copying", copied, total))

    with closing(connect_file(target, passphrase)) as copy:
        copy.execute("PRAGMA journal_mode = MEMORY")
        copy.execute("PRAGMA synchronous = OFF")  # The caller syncs it, without holding up review.
        try:
            driver_connection(engine).backup(copy, pages=_PAGES_A_STEP, progress=step)
        except _KeepsRestarting:
            driver_connection(engine).backup(copy)


class _KeepsRestarting(Exception):
    """Each write by another process starts the copy again, so that process will have to wait."""


def check_file(file: Path, passphrase: str | None, progress: OnProgress) -> None:
    """Table by table, so that it can be cancelled."""
    with closing(connect_file(file, passphrase)) as connection:
        for done, table in enumerate(tables.metadata.tables):
            progress(Progress("Checking", done, len(tables.metadata.tables)))
            if connection.execute(f"PRAGMA quick_check({table})").fetchone() != ("ok",):
                raise AnnotatorError(DAMAGED)


def copy_with_key(file: Path, passphrase: str | None, target: Path, new: str | None) -> None:
    with closing(connect_file(file, passphrase)) as source:
        source.execute("PRAGMA foreign_keys = OFF")
        source.execute("ATTACH DATABASE ? AS copy KEY ?", (str(target), key_of(new)))
        source.execute("PRAGMA copy.journal_mode = OFF")
        source.execute("SELECT sqlcipher_export('copy')").fetchall()


def copy_rows(
    source: Connection, target: Connection, progress: OnProgress = ignore_progress
) -> None:
    """Into an empty database of this format, of either kind. Only rows cross, never SQL."""
    every = tables.metadata.sorted_tables
    if any(target.execute(select(func.count()).select_from(table)).scalar() for table in every):
        raise AnnotatorError("That database already holds a workspace. Use an empty one.")
    total = sum(source.execute(select(func.count()).select_from(t)).scalar_one() for t in every)
    done = 0
    for table in every:
        step = _ROWS_A_STEP.get(table.name, 2000)
        for rows in source.execute(select(table).execution_options(yield_per=step)).partitions():
            target.execute(table.insert(), [row._asdict() for row in rows])
            done += len(rows)
            progress(Progress("Copying", done, total))
        if "id" in table.c:
            _continue_numbering(source, target, table.name)


def _continue_numbering(source: Connection, target: Connection, table: str) -> None:
    """Past the ids of purged rows too, since old exports still name them."""
    last = {
        "sqlite": "SELECT seq FROM sqlite_sequence WHERE name = :table",
        "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id'))",
    }
    resume = {
        "sqlite": "UPDATE sqlite_sequence SET seq = :last WHERE name = :table",
        "postgresql": "SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)",
    }
    if number := source.execute(text(last[source.dialect.name]), {"table": table}).scalar():
        target.execute(text(resume[target.dialect.name]), {"table": table, "last": number})


def is_sound(connection: Connection) -> bool:
    if connection.dialect.name != "sqlite":
        return True  # A server checks its own pages and keys.
    run = connection.exec_driver_sql
    if run("PRAGMA integrity_check(1)").scalar() != "ok" or run("PRAGMA foreign_key_check").first():
        return False
    run("INSERT INTO reading_words (reading_words, rank) VALUES ('integrity-check', 1)")
    return True
