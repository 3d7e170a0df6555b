"""Times `annotator suggest` on a Dask cluster against the local workers, on the same cores.

    python benchmarks/cluster.py FOLDER [--files 30]

FOLDER holds scanned PDFs. The cluster runs on loopback with a worker for each core. Its first run
includes loading the model in every worker; its second shows a cluster that is already at work.
"""

import argparse
import tempfile
from pathlib import Path

from distributed import LocalCluster
from scans import SUGGEST, image_only_copies, timed

from annotator.jobs.lifetime import usable_cores


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, help="use this many, evenly spread (default: all)")
    options = parser.parse_args()
    cores = usable_cores()
    with tempfile.TemporaryDirectory() as scratch:
        scans = Path(scratch, "scans")
        pages = len(image_only_copies(options.folder, scans, options.files))
        runs = {"local": timed([*SUGGEST, scans])}
        with LocalCluster(
            n_workers=cores,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address="127.0.0.1:0",  # Given None, Dask still listens on port 8787.
            scheduler_kwargs={"dashboard": False},
        ) as cluster:
            for run in ("cluster, first run", "cluster, second run"):
                runs[run] = timed([*SUGGEST, scans, "--cluster", cluster.scheduler_address])
    print(f"{pages} pages, {cores} cores")
    local_seconds, _, expected = runs["local"]
    for run, (taken, _, output) in runs.items():
        share = local_seconds / taken
        differing = len(set(expected.splitlines()) - set(output.splitlines()))
        print(
            f"{run:20} {pages / taken:5.2f} pages a second, {share:4.0%} of local; "
            f"a million pages: {taken * cores / pages * 1e6 / 3600:.0f} core-hours; "
            f"{differing} results differ"
        )


if __name__ == "__main__":
    main()
