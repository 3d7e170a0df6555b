"""Through a real scheduler and two worker processes, all on loopback."""

import json
import os
import pickle
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from annotator.domain.errors import AnnotatorError
from annotator.domain.worklist import Query
from annotator.jobs import cluster as cluster_module
from annotator.jobs.inputs import InputFile, load_file
from annotator.jobs.pool import PoolLost
from annotator.jobs.workers import Workers
from annotator.store import worklist
from annotator.workflows.importing import import_paths
from annotator.workflows.workspace import Workspace
from tests import certificates
from tests.reading.forms import REPORT, picture, printed, scanned

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")


def loopback(workers, **options):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",  # Given None, Dask still listens on port 8787.
        scheduler_kwargs={"dashboard": False},
        worker_dashboard_address=None,
        **options,
    )


@pytest.fixture(scope="module")
def cluster():
    with loopback(2, processes=True) as started:
        yield started


def scan(number):
    return scanned(picture(printed(REPORT.replace("1.8", f"{number + 1}.5")))).tobytes(deflate=True)


def test_the_results_are_those_of_a_local_run(cluster, workers):
    files = [
        InputFile("a.pdf", scan(0)),
        InputFile("b.txt", REPORT.encode()),
        InputFile("c.pdf", b"%PDF-1.4"),
    ]

    def outcomes(runner):
        return {
            result.file.name: (
                result.readings,
                str(result.error),
                [
                    {field: tumour.code(field) for field in tumour.fields}
                    for s in result.suggestions
                    for tumour in s.tumours
                ],
            )
            for result in runner.process(files, len(files))
        }

    with Workers(cluster=cluster.scheduler_address) as remote:
        assert outcomes(remote) == outcomes(workers)


def test_an_import_loses_nothing_when_a_worker_is_killed(cluster, workspace_folder, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for number in range(9):
        (folder / f"{number}.pdf").write_bytes(scan(number))
    with distributed.Client(cluster, set_as_default=False) as client:
        victims = [next(iter(client.run(os.getpid).values()))]

    def kill_one_midway(progress):
        if victims and 1 <= progress.done < 8:
            psutil.Process(victims.pop()).kill()

    with Workspace.open(workspace_folder, cluster=cluster.scheduler_address) as workspace:
        import_paths(workspace, [folder], progress=kill_one_midway)
        rows = workspace.run(worklist.rows, Query())
    assert not victims
    assert [row.histology for row in rows] == ["8500/3"] * 9


def test_workers_are_sent_no_path_of_this_pc(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("annotator.jobs.pipeline._SENT_BYTES", 0)
    (tmp_path / "a.pdf").write_bytes(scan(0))
    with Workers(cluster=cluster.scheduler_address) as remote:
        sent, submit = [], remote.readers.submit
        remote.readers.submit = lambda task, limit: sent.append(task) or submit(task, limit)
        [result] = remote.process([load_file(tmp_path / "a.pdf")], 1)
    assert result.suggestions and not any(b"OnDisk" in pickle.dumps(task) for task in sent)


def faults_in_reusing_memory():
    import resource

    for _ in range(2):
        before = resource.getrusage(resource.RUSAGE_THREAD).ru_minflt
        assert len(b"x" * (size := 8_000_000 + before % 2)) == size
    return resource.getrusage(resource.RUSAGE_THREAD).ru_minflt - before


@pytest.mark.skipif(sys.platform != "linux", reason="Dask sets only glibc's allocator")
def test_a_worker_keeps_the_memory_that_it_frees(cluster):
    with closing(cluster_module.ClusterPool(cluster.scheduler_address)) as pool:
        assert pool.submit(faults_in_reusing_memory, 60).result() < 100


def tls_settings(folder):
    """As in docs/cluster.md."""
    prefix = "DASK_DISTRIBUTED__COMM__"
    found = {f"{prefix}REQUIRE_ENCRYPTION": "True", f"{prefix}TLS__CA_FILE": f"{folder}/ca.pem"}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        found[f"{prefix}TLS__{role}__CERT"] = f"{folder}/machine.pem"
        found[f"{prefix}TLS__{role}__KEY"] = f"{folder}/machine.key"
    return os.environ | found


def test_over_tls_only_our_own_certificates_are_let_in(tmp_path, request):
    ours, theirs = (certificates.issue(tmp_path / name, "IP:127.0.0.1") for name in "ab")
    shutil.copy(ours / "ca.pem", theirs)  # They trust the scheduler, but it does not trust them.
    (tmp_path / "a.txt").write_text(REPORT, encoding="utf-8")

    def dask(*arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *local]
        process = subprocess.Popen(command, env=tls_settings(ours), cwd=tmp_path)
        request.addfinalizer(lambda: (process.terminate(), process.wait()))
        return process

    def suggest(folder):
        command = [sys.executable, "-m", "annotator", "suggest", "a.txt", "--cluster", address]
        options = {"capture_output": True, "encoding": "utf-8", "cwd": tmp_path}
        return subprocess.run(command, env=tls_settings(folder), **options)

    scheduler = dask("scheduler", "--protocol", "tls", "--port", "0", "--scheduler-file", "at")
    while not ((at := tmp_path / "at").exists() and at.read_text().rstrip().endswith("}")):
        assert scheduler.poll() is None
        time.sleep(0.1)
    address = json.loads(at.read_text())["address"]
    dask("worker", address, "--nthreads", "1", "--memory-limit", "0", "--no-nanny")
    assert address.startswith("tls://127.0.0.1")
    assert json.loads(suggest(ours).stdout)["histology"]["code"] == "8500/3"
    refused = suggest(theirs)
    assert refused.returncode == 1 and "certificates" in refused.stderr and not refused.stdout


def test_losing_the_scheduler_stops_the_run_with_a_message():
    with loopback(1, processes=True) as doomed, Workers(cluster=doomed.scheduler_address) as remote:
        run = remote.process([InputFile("a.txt", REPORT.encode())], 1, lambda _: doomed.close())
        with pytest.raises(PoolLost, match="Run the same command again"):
            list(run)


def test_an_address_where_no_scheduler_listens_is_named(monkeypatch):
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(AnnotatorError, match="No Dask scheduler answers at tcp://127.0.0.1"):
            Workers(cluster=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
