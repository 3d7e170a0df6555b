"""Times the real window on a large workspace.

    python -m benchmarks.window --reports 100000 --workspace large --scans FOLDER --retrain 120

The workspace is filled with short fictional reports, with the sample scans first in line, and is
kept for the next run. The window runs in a process of its own, so that its start and its memory
are a user's. With no display it is drawn off screen.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LONGEST_WAIT = 300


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


def prepare_scans(source, target, files):
    """Copies with no text layer. Each saving gives new bytes, so the workspace takes them again."""
    from benchmarks.scans import image_only_copies

    merged = image_only_copies(source, target / "scans", files)
    merged.select(range(3))
    merged.save(target / "dropped.pdf", garbage=1)


def measure(options):
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from annotator.cli.app import run

    application = QApplication([])

    def steps():
        from benchmarks.window_steps import Steps

        [window] = [w for w in application.topLevelWidgets() if hasattr(w, "desk")]
        for condition in Steps(window, options).all():
            deadline = time.monotonic() + LONGEST_WAIT
            yield
            while not condition():
                if time.monotonic() > deadline:
                    raise RuntimeError(f"The window never got there: {window.notices.log}")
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
    run(["--workspace", str(options.workspace)])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--reports", type=int, default=100_000)
    parser.add_argument("--workspace", type=Path, help="kept and reused; temporary if not given")
    parser.add_argument("--steps", type=int, default=40, help="reports to confirm")
    parser.add_argument("--glance", type=float, default=0.7, help="seconds spent on each")
    parser.add_argument("--scans", type=Path, help="a folder of scanned PDFs, to time imports")
    parser.add_argument("--files", type=int, default=30, help="how many of them")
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
        again = ["-m", "benchmarks.window", *sys.argv[1:], "--workspace", str(folder)]
        if options.scans:
            prepare_scans(options.scans, Path(scratch), options.files)
            again += ["--scans", scratch]
        again += ["--started", str(time.time())]
        subprocess.run([sys.executable, *again], env=environment, check=True)


if __name__ == "__main__":
    main()
