"""Brings a database to the current format."""

from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Connection, Engine, func, inspect, select, text

from annotator.domain.errors import AnnotatorError
from annotator.store.connections import Lock
from annotator.store.failures import DAMAGED

# The newest file in migrations/versions. Comparing with it spares most starts loading Alembic.
FORMAT = "0001"
MIGRATIONS = Path(__file__).with_name("migrations")


def format_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()


def upgrade(engine: Engine, new: bool = False, before: Callable[[], object] = lambda: None) -> None:
    """`before` runs when an existing database is about to change. All of it happens or none."""
    with engine.connect() as connection:
        found = format_of(connection)
    if found == FORMAT:
        return
    if found is None and not new:
        empty = "That database holds no workspace yet. Import reports into it, or move one there."
        raise AnnotatorError(DAMAGED if engine.dialect.name == "sqlite" else empty)
    if found is not None:
        if found > FORMAT:
            raise AnnotatorError(
                "This workspace was saved by a newer version of the program. Install that version "
                "or a later one to open it. Nothing was changed."
            )
        before()
    with engine.connect() as connection:
        if engine.dialect.name == "sqlite":
            _upgrade_file(connection)
        else:
            connection.execute(select(func.pg_advisory_xact_lock(Lock.UPGRADE.value)))
            _run_migrations(connection)
            connection.commit()


def _upgrade_file(connection: Connection) -> None:
    # Rebuilding a table drops it, which would cascade. The pragma is ignored in a transaction.
    connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
    try:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        _run_migrations(connection)
        if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise AnnotatorError(DAMAGED)
        connection.commit()
    finally:
        connection.rollback()
        connection.exec_driver_sql("PRAGMA foreign_keys = ON")


def _run_migrations(connection: Connection) -> None:
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, FORMAT)
