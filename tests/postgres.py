"""A real PostgreSQL server on loopback, in a temporary folder."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

PASSWORD = "only-for-this-test"


def binaries():
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=""
    )
    return Path(found).resolve().parent if found else None


class Server:
    """Has the login "owner", and a login in the group "coders" for each name given."""

    def __init__(self, coders, settings="-c fsync=off", folder=None):
        """A `folder` that an earlier server has left is started as it is."""
        self._settings = settings
        self._numbers = count()
        self.folder = Path(folder or tempfile.mkdtemp(prefix="annotator-postgres-")).absolute()
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.name == "posix" and os.geteuid() == 0 else None
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        if (self.folder / "data").exists():
            self.start()
        else:
            self._create()
        known = {name for (name,) in self.sql("SELECT rolname FROM pg_roles")}
        for name in set(coders) - known:
            self.sql(f"CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}' IN ROLE coders")

    def write(self, name, content):
        """A private file of the server's."""
        (path := self.folder / name).write_text(content)
        path.chmod(0o600)
        if self._user:
            shutil.chown(path, self._user)

    def _create(self):
        self.folder.mkdir(exist_ok=True)
        if self._user:
            shutil.chown(self.folder, self._user)
        self.write("password", PASSWORD)
        self._run(
            "initdb",
            "-U",
            "admin",
            "-A",
            "scram-sha-256",
            "--pwfile=password",
            "-N",
            "-E",
            "UTF8",
            "--no-locale",
        )
        self.start()
        self.sql("CREATE ROLE coders", f"CREATE ROLE owner LOGIN PASSWORD '{PASSWORD}'")

    def url(self, database, user="owner"):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self, template=None):
        """With the grants that docs/team.md gives."""
        name = f"registry_{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER owner TEMPLATE {template or 'template0'}")
        if not template:
            defaults = "ALTER DEFAULT PRIVILEGES FOR ROLE owner GRANT"
            self.sql(
                f"{defaults} SELECT, INSERT, UPDATE, DELETE ON TABLES TO coders",
                f"{defaults} USAGE, SELECT ON SEQUENCES TO coders",
                database=name,
            )
        return name

    def sql(self, *statements, database="postgres", user="admin"):
        import psycopg

        with psycopg.connect(self.url(database, user), autocommit=True) as connection:
            for statement in statements:
                cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else cursor.rowcount

    def start(self):
        listen = f"-h 127.0.0.1 -p {self.port} -c unix_socket_directories= {self._settings}"
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", listen)

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "fast")

    def remove(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [binaries() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self._user, check=True, capture_output=True)
