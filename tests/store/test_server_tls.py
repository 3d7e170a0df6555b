"""TLS as docs/team.md sets it up. `hostaddr` sends every name to our own server on loopback."""

import pytest
from sqlalchemy import make_url, text

from annotator.domain.review import ConnectionLost
from annotator.store.connections import insisting_on_tls
from annotator.workflows.workspace import Workspace
from tests import certificates, postgres
from tests.filling import add_report


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return certificates.issue(tmp_path_factory.mktemp("ours"), "DNS:db.example.test")


@pytest.fixture(scope="module")
def secure(server, authority):
    started = postgres.Server([])
    name = started.new_database()
    started.stop()
    started.write("data/server.crt", (authority / "machine.pem").read_text())
    started.write("data/server.key", (authority / "machine.key").read_text())
    started.write("data/postgresql.auto.conf", "ssl = on\n")
    started.write("data/pg_hba.conf", "hostssl all all 127.0.0.1/32 scram-sha-256\n")
    started.start()
    yield started.url(name)
    started.remove()


def named(url, options="", host="db.example.test"):
    return f"{url.replace('127.0.0.1', host)}?hostaddr=127.0.0.1&{options}"


def test_the_connection_is_encrypted(secure, authority):
    with Workspace.open(database=named(secure, f"sslrootcert={authority}/ca.pem")) as workspace:
        assert add_report(workspace)
        ours = text("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
        assert workspace.run(lambda tx: tx.scalar(ours)) is True


def test_a_server_that_cannot_prove_its_name_is_refused(secure, authority, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    stranger = certificates.issue(tmp_path / "theirs", "DNS:db.example.test")
    for address, cause in {
        named(secure): "Add .sslrootcert=FILE",
        named(secure, f"sslrootcert={stranger}/ca.pem"): "certificate verify failed",
        named(secure, f"sslrootcert={authority}/ca.pem", "other.example.test"): "does not match",
        named(secure, "sslmode=disable"): "no encryption",
    }.items():
        with pytest.raises(ConnectionLost, match=cause) as refusal:
            Workspace.open(database=address)
        assert postgres.PASSWORD not in str(refusal.value)


def test_another_machine_is_used_in_the_clear_only_when_asked(server, database):
    with pytest.raises(ConnectionLost, match="does not support SSL"):
        Workspace.open(database=named(server.url(database)))
    Workspace.open(database=named(server.url(database), "sslmode=disable")).close()


@pytest.mark.parametrize(
    ("place", "variable", "mode"),
    [
        ("localhost/registry", None, None),
        ("/registry?host=/run/postgresql", None, None),
        ("/registry?hostaddr=192.0.2.1", None, "verify-full"),
        ("localhost/registry?host=db.example.test", None, "verify-full"),
        ("/registry?host=/run/postgresql,db.example.test", None, "verify-full"),
        ("/registry?service=registry", None, "verify-full"),
        ("/registry", "PGHOSTADDR", "verify-full"),
        ("/registry", "PGSERVICE", "verify-full"),
    ],
)
def test_every_way_to_name_another_machine_gets_tls(place, variable, mode, monkeypatch):
    if variable:
        monkeypatch.setenv(variable, "192.0.2.1")
    assert insisting_on_tls(make_url(f"postgresql://coder@{place}")).query.get("sslmode") == mode
