"""Times the real window on a large workspace.

    python -m benchmarks.window --reports 100000 --workspace large --scans FOLDER --retrain 120

The workspace is filled with short fictional reports, with the sample scans first in line, and is
kept for the next run. The window runs in a process of its own, so that its start and its memory
are a user's. With no display it is drawn off screen.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SEARCHES = ("carcinoma", "lobular", "C18.7", "S24-12", "nothing like this")


def fill(folder, reports):
    from annotator.bundled import sample_folder
    from annotator.store import worklist
    from annotator.workflows.importing import import_paths
    from annotator.workflows.workspace import Workspace
    from benchmarks import large_workspace

    with Workspace.open(folder) as workspace:
        if not workspace.run(worklist.count):
            import_paths(workspace, [sample_folder()], by_patient=True)
        large_workspace.fill(workspace, reports)


def show(name, values, unit, target):
    worst = max(values)
    spread = f"median {statistics.median(values):.0f}, worst " if len(values) > 1 else ""
    print(f"{name:<34} {spread}{worst:.0f} {unit} (target {target})", flush=True)


def script(window, options):
    """Yields conditions to wait for, while the application's own event loop runs."""
    import psutil
    from msgspec.structs import replace

    from annotator.domain.worklist import TO_REVIEW, Order
    from annotator.ui.background import Lane

    desk, review = window.desk, window.review

    def report_shown():
        return review.ready and desk.viewer.scan.is_drawn

    def timed(action, condition):
        began = time.perf_counter()
        action()
        yield condition
        window.repaint()
        return 1000 * (time.perf_counter() - began)

    def pause(seconds):
        until = time.perf_counter() + seconds
        yield lambda: time.perf_counter() > until

    def confirm():
        for _ in range(10):  # Again, if there was more to scroll to.
            window.action["confirm"].trigger()
            if not review.ready:
                return
        raise RuntimeError(f"The report cannot be confirmed: {window.notices.texts()}")

    def stalls(job, seconds=math.inf):
        """The longest gaps between turns of the event loop, with a coder at work meanwhile."""
        gaps, last, due = [], time.perf_counter(), 0.0
        end = last + seconds
        job()
        while window.jobs.running:
            yield lambda: True
            now = time.perf_counter()
            gaps.append(1000 * (now - last))
            last = now
            if now > end:
                window.jobs.cancel_all()
            if now > due and review.ready:
                due = now + 1
                window.action["next"].trigger()
        return [max(gaps, default=0)]

    yield lambda: review.ready and desk.worklist.counts is not None
    show("Codes and worklist shown", [1000 * (time.time() - options.started)], "ms", 1500)
    yield report_shown
    show("First scan drawn", [1000 * (time.time() - options.started)], "ms", 1500)

    times = []
    for _ in range(options.steps):
        yield from pause(options.glance)
        times.append((yield from timed(confirm, report_shown)))
    show("Confirm, and next report shown", times, "ms", 100)

    def listed(changes):
        query = replace(TO_REVIEW, **changes)
        yield lambda: desk.worklist.settled and not window.background.busy(Lane.REVIEW, Lane.LISTS)
        return (
            yield from timed(lambda: desk.worklist.set_query(query), lambda: desk.worklist.settled)
        )

    narrowings = [{"site": "C50"}, {"max_confidence": 0.7}, {"date_from": "2024-06-01"}]
    narrowings += [{"states": ()}, *({"order": order} for order in Order)]
    for name, queries in (
        ("Filter or sort", narrowings),
        ("Search", [{"text": t} for t in SEARCHES]),
    ):
        times = []
        for changes in queries:
            times.append((yield from listed(changes)))
        show(name, times, "ms", 200)
    yield from listed({})

    if options.scans:
        gaps = yield from stalls(lambda: window.importer.start([options.scans]))
        show("Longest stall during an import", gaps, "ms", 100)
    if options.retrain:
        from annotator.workflows.retraining import retrain

        def work(progress):
            return retrain(window.workspace, progress=progress)

        gaps = yield from stalls(lambda: window.jobs.start("Retraining", work), options.retrain)
        show("Longest stall during a retrain", gaps, "ms", 100)
    show("Memory of the window's process", [psutil.Process().memory_info().rss / 1e6], "MB", 500)
    for text in window.notices.texts():
        print(f"The window said: {text}")
    window.close()


def measure(options):
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from annotator.ui.app import open_window

    application = QApplication([])

    def steps():
        [window] = [w for w in application.topLevelWidgets() if hasattr(w, "desk")]
        for condition in script(window, options):
            yield
            while not condition():
                yield

    running = steps()

    def tick():
        try:
            next(running)
        except Exception as error:
            application.closeAllWindows()
            if not isinstance(error, StopIteration):
                raise

    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=tick)
    timer.start()
    open_window(options.workspace, [])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--reports", type=int, default=100_000)
    parser.add_argument("--workspace", type=Path, help="kept and reused; temporary if not given")
    parser.add_argument("--steps", type=int, default=40, help="reports to confirm")
    parser.add_argument("--glance", type=float, default=0.7, help="seconds spent on each")
    parser.add_argument("--scans", type=Path, help="a folder to import while stalls are timed")
    parser.add_argument(
        "--retrain", type=float, metavar="SECONDS", help="of a retrain, to time stalls in"
    )
    parser.add_argument("--started", type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.started:
        measure(options)
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.workspace or Path(scratch) / "workspace"
        fill(folder, options.reports)
        # The user's own last workspace and layout are left alone.
        environment = os.environ | {
            "XDG_CONFIG_HOME": scratch,
            "WIN_PD_OVERRIDE_LOCAL_APPDATA": scratch,
        }
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            environment["QT_QPA_PLATFORM"] = "offscreen"
        again = [
            "-m",
            "benchmarks.window",
            *sys.argv[1:],
            "--workspace",
            str(folder),
            "--started",
            str(time.time()),
        ]
        subprocess.run([sys.executable, *again], env=environment, check=True)


if __name__ == "__main__":
    main()
