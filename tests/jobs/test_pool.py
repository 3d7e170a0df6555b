import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

from annotator.domain.errors import Cancelled, TooFewLabels
from annotator.jobs.background import run_in_background
from annotator.jobs.pool import LocalPool, WorkerLost, WorkerTimedOut
from annotator.reading.scratch import sweep_scratch
from tests.jobs.tasks import announce_and_sleep, crash, has_ended, until
from tests.reading.forms import scanned

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def pool():
    pool = LocalPool(2, interrupt=True)
    yield pool
    pool.close()


def test_a_crash_or_a_hang_costs_that_task_only(pool, tmp_path):
    hung = pool.submit(partial(announce_and_sleep, tmp_path / "pid"), 1)
    crashed = pool.submit(crash, 30)
    others = [pool.submit(partial(pow, 2, n), 30) for n in range(4)]
    assert [future.result() for future in others] == [1, 2, 4, 8]
    assert (type(hung.exception()), type(crashed.exception())) == (WorkerTimedOut, WorkerLost)


def test_a_worker_killed_while_idle_is_replaced(pool):
    pid = pool.submit(os.getpid, 30).result()
    psutil.Process(pid).kill()
    until(lambda: not psutil.pid_exists(pid))
    assert pool.submit(os.getpid, 30).result() != pid


def test_cancelling_ends_the_running_task(pool, tmp_path):
    future = pool.submit(partial(announce_and_sleep, tmp_path / "pid"), 600)
    until((tmp_path / "pid").exists)
    assert future.cancel()
    until(partial(has_ended, int((tmp_path / "pid").read_text())))


@pytest.mark.parametrize(
    "start",
    [
        "LocalPool(1).submit(partial(announce_and_sleep, sys.argv[1]), 600).result()",
        "run_in_background('tests.jobs.tasks:announce_and_sleep', sys.argv[1])",
    ],
    ids=["pool", "background"],
)
def test_workers_end_when_their_parent_is_killed(start, tmp_path):
    imports = (
        "import sys; from functools import partial; from annotator.jobs.pool import LocalPool;"
        "from annotator.jobs.background import run_in_background;"
        "from tests.jobs.tasks import announce_and_sleep;"
    )
    command = [sys.executable, "-c", imports + start, tmp_path / "pid"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) as parent:
        try:
            until((tmp_path / "pid").exists)
        finally:
            parent.kill()
    until(partial(has_ended, int((tmp_path / "pid").read_text())))


@pytest.mark.skipif(sys.platform == "win32", reason="kills a process group")
@pytest.mark.parametrize("everything", [False, True], ids=["parent killed", "all killed"])
def test_no_page_is_left_in_a_temporary_file(everything, tmp_path, monkeypatch):
    scanned().save(tmp_path / "scan.pdf", deflate=True)
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setenv("ANNOTATOR_OCR_ENGINE", "pytesseract")
    command = [sys.executable, "-m", "annotator", "suggest", tmp_path / "scan.pdf"]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as parent:
        try:
            page = until(lambda: next(temporary.glob("*/tess_*"), None))
            assert page.parent.stat().st_mode & 0o077 == 0
        finally:
            (os.killpg if everything else os.kill)(parent.pid, signal.SIGKILL)
    if everything:
        sweep = f"from {sweep_scratch.__module__} import sweep_scratch; sweep_scratch()"
        until(lambda: subprocess.run([sys.executable, "-c", sweep]) and not page.parent.exists())
    until(lambda: not page.parent.exists())


@pytest.mark.skipif(sys.platform == "win32", reason="reads the niceness")
def test_a_background_function_reports_progress_at_low_priority():
    steps = []
    total, niceness = run_in_background("tests.jobs.tasks:count_to", 3, progress=steps.append)
    assert (total, steps[-1].done) == (3, 3)
    assert niceness >= min(19, os.nice(0) + 10)


@pytest.mark.parametrize(("function", "error"), [("refuse", TooFewLabels), ("die", WorkerLost)])
def test_a_background_failure_is_raised_here(function, error):
    with pytest.raises(error):
        run_in_background(f"tests.jobs.tasks:{function}")


def test_a_silent_background_function_can_be_cancelled(tmp_path):
    def cancel_once_started(_progress):
        if (tmp_path / "pid").exists():
            raise Cancelled

    with pytest.raises(Cancelled):
        run_in_background(
            "tests.jobs.tasks:announce_and_sleep", tmp_path / "pid", progress=cancel_once_started
        )
    assert has_ended(int((tmp_path / "pid").read_text()))
