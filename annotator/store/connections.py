"""Engines for a SQLite file, encrypted or not, and for PostgreSQL."""

import os
import unicodedata
from enum import Enum
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, StaticPool, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, OperationalError
from sqlcipher3 import dbapi2 as sqlcipher

from annotator.domain.errors import AnnotatorError
from annotator.domain.review import ConnectionLost, DatabasePasswordNeeded, PassphraseNeeded
from annotator.store.failures import DAMAGED

BUSY_SECONDS = 60
_PLAIN_HEADER = b"SQLite format 3\0"
_PAGE = 4096
_NOT_A_DATABASE = 26
_SESSION_SETTINGS = {
    "jit": "off",  # Compiling a search takes longer than running it.
    "max_parallel_workers_per_gather": "0",  # Each would gather all of a search's matches.
    "work_mem": "64MB",  # Holds a million matches.
    # The server lets go of a vanished PC's locks within a minute, instead of two hours.
    "tcp_keepalives_idle": "20",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
    "tcp_user_timeout": "60000",
}
_THIS_PC = ("", "localhost", "127.0.0.1", "::1")
_TLS_ADVICE = (
    ". Patient data travels only over TLS, to a server with a trusted certificate. Add "
    "?sslrootcert=FILE to the address, naming the certificate of your own authority."
)


class Lock(Enum):
    """The numbers of a server's advisory locks."""

    UPGRADE = 1
    TALLY = 2
    REFRESH = 3


def is_encrypted(file: Path) -> bool:
    """An encrypted database is whole pages of what looks like noise."""
    # Closing a file drops this process's POSIX locks on it, so never call this on an open one.
    with file.open("rb") as stream:
        start = stream.read(_PAGE)
    noise = len(set(start)) > 250 and file.stat().st_size % _PAGE == 0
    return noise and not start.startswith(_PLAIN_HEADER)


def key_of(passphrase: str | None) -> str:
    """The same passphrase, however a keyboard composes its accents."""
    return unicodedata.normalize("NFC", passphrase or "")


def connect_file(file: Path, passphrase: str | None) -> Any:
    connection = sqlcipher.connect(
        file, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        connection.execute("PRAGMA cipher_log_level = NONE")
        if passphrase:
            connection.execute("PRAGMA key = '{}'".format(key_of(passphrase).replace("'", "''")))
        connection.execute("SELECT count(*) FROM sqlite_master")
        # The rollback journal stays: WAL corrupts on network shares, where people put workspaces.
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "cache_size = -65536"):
            connection.execute(f"PRAGMA {pragma}")
    except sqlcipher.Error as error:
        connection.close()
        if error.sqlite_errorcode != _NOT_A_DATABASE:
            raise
        if passphrase:
            raise PassphraseNeeded("That is not the right passphrase.") from None
        raise AnnotatorError(DAMAGED) from None
    return connection


def passphrase_for(file: Path, passphrase: str | None) -> str | None:
    """The passphrase to open an existing file with: none, if it is not encrypted."""
    if not is_encrypted(file):
        return None
    if not passphrase:
        raise PassphraseNeeded("This is encrypted. Give its passphrase, in ANNOTATOR_PASSPHRASE.")
    return passphrase


def file_engine(file: Path, passphrase: str | None) -> Engine:
    return create_engine(
        "sqlite://",
        module=sqlcipher,
        creator=lambda: connect_file(file, passphrase),
        poolclass=StaticPool,
        hide_parameters=True,
    )


def server_engine(address: str, password: str | None = None) -> tuple[Engine, str]:
    """The engine, and the login that the server accepted. No message repeats the address."""
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise AnnotatorError("Give the database as postgresql://USER@HOST/NAME.")
    url = insisting_on_tls(url)
    try:
        engine = create_engine(
            url.set(drivername="postgresql+psycopg", password=password or url.password),
            connect_args={"connect_timeout": 10, "keepalives_idle": 20, "tcp_user_timeout": 30_000},
            pool_size=3,
            pool_pre_ping=True,
            hide_parameters=True,
        )
    except ImportError:
        raise AnnotatorError(
            "PostgreSQL needs an optional part: pip install 'pathology-annotator[team]'"
        ) from None
    event.listen(engine, "connect", _set_up_session)
    try:
        with engine.connect() as connection:
            return engine, connection.execute(text("SELECT session_user")).scalar_one()
    except OperationalError as error:
        cause = str(error.orig).splitlines()[0].rpartition("failed: ")[2].replace("FATAL:  ", "")
        if "no password supplied" in cause:
            raise DatabasePasswordNeeded("The database needs this login's password.") from None
        if "root certificate file" in cause or "certificate verify" in cause:
            cause += _TLS_ADVICE
        raise ConnectionLost(f"Could not connect to the database: {cause}") from None


def insisting_on_tls(url: URL) -> URL:
    """Left to itself, libpq checks no certificate, and falls back on no encryption at all."""
    chosen = "sslmode" in url.query or "PGSSLMODE" in os.environ
    if chosen or _is_this_pc(url):
        return url
    return url.update_query_dict({"sslmode": "verify-full"})


def _is_this_pc(url: URL) -> bool:
    """libpq also takes the server from a numeric address, a list of hosts or a service file."""
    options = url.normalized_query
    if "service" in options or "PGSERVICE" in os.environ:
        return False
    names = options.get("host") or [url.host or os.environ.get("PGHOST", "")]
    numbers = options.get("hostaddr") or [os.environ.get("PGHOSTADDR", "")]
    hosts = ",".join([*names, *numbers]).split(",")
    return all(host in _THIS_PC or host.startswith("/") for host in hosts)


def _set_up_session(connection: Any, _record: object) -> None:
    connection.execute(";".join(f"SET {name} = '{to}'" for name, to in _SESSION_SETTINGS.items()))
    connection.commit()
