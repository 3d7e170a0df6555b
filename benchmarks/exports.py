"""Times each export of a large workspace of fictional reports, and the memory that it takes.

python -m benchmarks.exports FOLDER --reports 100000

Every report is confirmed. The folder is kept, so that a second run need not fill it again.
Each case runs in a new process, and its memory is the peak above that of the open workspace.
"""

import argparse
import multiprocessing
import tempfile
import threading
import time
from pathlib import Path

import psutil

from annotator.domain.exchange import Format
from annotator.workflows import exchanging
from annotator.workflows.workspace import Workspace
from benchmarks.large_workspace import fill


def measure(folder: Path, path: Path, reading_back: bool) -> None:
    process, finished = psutil.Process(), threading.Event()
    with Workspace.open(folder) as workspace:
        memory = [process.memory_info().rss]

        def watch() -> None:
            while not finished.wait(0.05):
                memory.append(process.memory_info().rss)

        threading.Thread(target=watch, daemon=True).start()
        started, cpu_started = time.perf_counter(), time.process_time()
        if reading_back:
            count = exchanging.preview_labels(workspace, path).unchanged
        else:
            count = exchanging.export(workspace, path).reports
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
        finished.set()
    name = f"{'Check' if reading_back else 'Export'} {path.suffix}"
    grown, size = (max(memory) - memory[0]) / 1e6, path.stat().st_size / 1e6
    print(f"{name:14}{count:9,}{seconds:9.1f}{cpu:9.1f}{grown:11.0f}{size:9.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reports", type=int, default=100_000)
    parser.add_argument("--formats", nargs="+", type=Format, default=list(Format))
    options = parser.parse_args()
    with Workspace.open(options.folder) as workspace:
        fill(workspace, options.reports, confirmed=1)
    cases = [(format, False) for format in options.formats]
    cases += [(format, True) for format in (Format.CSV, Format.JSONL) if format in options.formats]
    print(f"{'':14}{'reports':>9}{'seconds':>9}{'of CPU':>9}{'memory MB':>11}{'file MB':>9}")
    with tempfile.TemporaryDirectory() as scratch:
        for format, reading_back in cases:
            arguments = (options.folder, Path(scratch) / f"export{format}", reading_back)
            child = multiprocessing.get_context("spawn").Process(target=measure, args=arguments)
            child.start()
            child.join()


if __name__ == "__main__":
    main()
