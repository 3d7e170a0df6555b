"""Through a real scheduler and two worker processes, all on loopback."""

import os
import socket

import psutil
import pytest

from annotator.domain.errors import AnnotatorError
from annotator.domain.worklist import Query
from annotator.jobs import cluster as cluster_module
from annotator.jobs.inputs import InputFile
from annotator.jobs.pool import PoolLost
from annotator.jobs.workers import Workers
from annotator.store import worklist
from annotator.workflows.importing import import_paths
from annotator.workflows.workspace import Workspace
from tests.reading.forms import REPORT, picture, printed, scanned

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")


def loopback(workers, **options):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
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
