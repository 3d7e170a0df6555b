"""Times one dropped scan, a long PDF and a large folder, with the memory of all processes.

    python benchmarks/reading_scale.py FOLDER [drop] [long] [many] [--pages 500] [--files 2000]

FOLDER holds scanned PDFs, whose pages are reused, one to each file of `many`.
`long` and `many` also run at a fifth of their size, to show whether time is in proportion and
memory is flat.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pymupdf
from scans import SUGGEST, image_only_copies

from annotator.workflows.importing import import_paths
from annotator.workflows.workspace import Workspace

IMPORT = [sys.executable, "-m", "annotator", "import"]


def write_pdf(path, source, first, count):
    with pymupdf.open() as pdf:
        for number in range(first, first + count):
            at = number % len(source)
            pdf.insert_pdf(source, from_page=at, to_page=at)
        pdf.set_metadata({"subject": path.name})  # So that no two files are the same.
        pdf.save(path)


def watched(command):
    """Seconds, and the most memory that the command and its workers held at once, in MB."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - started, peak / 1e6


def drop(source, scratch, _options):
    """From the call that the window makes to the stored report, with the workers warm."""
    seconds = []
    with Workspace.open(scratch / "workspace") as workspace:
        workspace.workers.warm_up()
        workspace.workers.model.warm_up().result()
        for number in range(7):
            write_pdf(path := scratch / f"drop{number}.pdf", source, 3 * number, 3)
            started = time.perf_counter()
            import_paths(workspace, [path])
            seconds.append(time.perf_counter() - started)
    print(
        f"three pages: median {statistics.median(seconds):.2f} s, slowest of 7 {max(seconds):.2f} s"
    )


def long(source, scratch, options):
    for pages in (options.pages // 5, options.pages):
        write_pdf(path := scratch / f"long{pages}.pdf", source, 0, pages)
        seconds, memory = watched([*IMPORT, path, "--workspace", scratch / f"workspace{pages}"])
        print(f"{pages} pages: {seconds:.0f} s, {seconds / pages:.3f} s a page, {memory:.0f} MB")


def many(source, scratch, options):
    for files in (options.files // 5, options.files):
        (folder := scratch / f"many{files}").mkdir()
        for number in range(files):
            write_pdf(folder / f"{number}.pdf", source, number, 1)
        seconds, memory = watched([*SUGGEST, folder])
        print(f"{files} files: {seconds:.0f} s, {seconds / files:.3f} s a file, {memory:.0f} MB")


def main():
    cases = {case.__name__: case for case in (drop, long, many)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*", help=", ".join(cases))
    parser.add_argument("--pages", type=int, default=500)
    parser.add_argument("--files", type=int, default=2000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        source = image_only_copies(options.folder, Path(scratch, "scans"), 30)
        for name in options.cases or cases:
            cases[name](source, Path(scratch), options)


if __name__ == "__main__":
    main()
