"""Times `annotator suggest` against OCRmyPDF at its fastest, on the same pages and cores.

    python benchmarks/scans.py FOLDER [--files 30]

FOLDER holds scanned PDFs. Only pages that are one scanned image are used, with any text layer
removed. OCRmyPDF gets them as one merged file, which spares it a start-up for each, and only
reads them; `suggest` gets the separate files, and also loads the model and suggests codes.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pymupdf

from annotator.jobs.lifetime import usable_cores

SUGGEST = [sys.executable, "-m", "annotator", "suggest"]


def is_plain_scan(page):
    images = page.get_image_info()
    return len(images) == 1 and abs(pymupdf.Rect(images[0]["bbox"])) > abs(page.rect) / 2


def image_only_copies(source, target, files=None):
    """Writes them to the folder `target`, and returns them merged into one document."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    target.mkdir()
    merged = pymupdf.open()
    paths = sorted(source.rglob("*.pdf"))
    for number, path in enumerate(
        paths[:: max(1, len(paths) // (files or len(paths) or 1))][:files]
    ):
        with pymupdf.open(path) as pdf:
            if not (scanned := [page.number for page in pdf if is_plain_scan(page)]):
                continue
            pdf.select(scanned)
            for page in pdf:
                page.add_redact_annot(
                    page.rect * page.derotation_matrix, fill=False, cross_out=False
                )
                page.apply_redactions(images=0, graphics=0)
                page.set_mediabox(page.mediabox)  # OCRmyPDF fails on corners given in reverse.
            pdf.save(target / f"{number}.pdf", garbage=1)
        with pymupdf.open(target / f"{number}.pdf") as copy:
            merged.insert_pdf(copy)
    if not len(merged):
        sys.exit(f"{source} holds no scanned PDF pages")
    return merged


def timed(command):
    """Seconds on the clock, seconds of CPU, and the command's output."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, sum(after[:2]) - sum(before[:2]), output


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, help="use this many, evenly spread (default: all)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        scans, merged_file = Path(scratch, "scans"), Path(scratch, "merged.pdf")
        merged = image_only_copies(options.folder, scans, options.files)
        merged.save(merged_file)
        pages, cores = len(merged), usable_cores()
        ours = timed([*SUGGEST, scans])
        assert sum(len(json.loads(row)["pages"]) for row in ours[2].splitlines()) == pages
        fastest = ["--force-ocr", "--output-type", "pdf", "--optimize", "0", "--jobs", str(cores)]
        peer = timed(["ocrmypdf", "--quiet", *fastest, merged_file, Path(scratch, "out.pdf")])
    print(f"{pages} pages, {cores} cores")
    for name, (seconds, cpu, _) in (("annotator suggest", ours), ("OCRmyPDF", peer)):
        print(
            f"{name:18} {seconds:7.1f} s; a page: {seconds / pages:.3f} s, {cpu / pages:.3f} CPU s"
        )
    print(f"{peer[0] / ours[0]:.2f} times as fast")


if __name__ == "__main__":
    main()
