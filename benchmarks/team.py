"""Simulated coders at once on one PostgreSQL database, each a process with its own login.

python -m benchmarks.team --reports 1000000 --coders 20

It starts a server on loopback, with short fictional reports, half of them confirmed already.
"Confirm and next" is three calls: sign the report, claim the
next, and load it. Each coder looks at a report for `--think` seconds, give or take half.
"""

import argparse
import multiprocessing
import random
import statistics
import time
from collections import Counter
from typing import Any

from annotator.store import review, tables, views, worklist
from annotator.workflows.workspace import Workspace
from benchmarks.large_workspace import fill
from tests import postgres

_SEED_REPORTS = 2000
_IDS = ("id", "report_id", "reading_id", "patient_id")
_UNIQUE_TEXT = ("sha256", "record_key", "accession")
_COPIED = "originals readings suggestions patients reports report_sources decisions worklist"


def _multiply(server: postgres.Server, name: str, seeded: int, reports: int) -> None:
    """Copies the seed reports inside the server, which is far faster than importing a million."""

    def in_a_copy(column: str) -> str:
        if column in _IDS:
            return f"{column} + number * {seeded}"
        return f"{column} || '-' || number" if column in _UNIQUE_TEXT else f'"{column}"'

    for table in _COPIED.split():
        columns = tables.metadata.tables[table].columns.keys()
        names, values = ", ".join(columns), ", ".join(map(in_a_copy, columns))
        copies = f"generate_series(1, {reports // seeded - 1}) AS number, {table}"
        server.sql(f"INSERT INTO {table} ({names}) SELECT {values} FROM {copies}", database=name)


def _code(url: str, options: Any, start: Any, results: Any) -> None:
    rng, done, times = random.Random(url), [], []
    with Workspace.open(database=url) as workspace:
        view = workspace.run(views.report, workspace.run(worklist.next_report))
        start.wait()
        for _ in range(options.each):
            time.sleep(options.think * rng.uniform(0.5, 1.5))
            started = time.perf_counter()
            workspace.run(review.confirm_codes, view.id, view.shown, view.seen)
            done.append(view.id)
            view = workspace.run(views.report, workspace.run(worklist.next_report, after=view.id))
            times.append(1000 * (time.perf_counter() - started))
        results.put((workspace.coder, done, times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reports", type=int, default=1_000_000)
    parser.add_argument("--coders", type=int, default=20)
    parser.add_argument("--each", type=int, default=50, help="reports for each coder")
    parser.add_argument("--think", type=float, default=2.0)
    options = parser.parse_args()
    coders = [f"coder{number}" for number in range(options.coders)]
    server = postgres.Server(coders, settings="-c max_wal_size=8GB")
    try:
        name, seeded = server.new_database(), min(_SEED_REPORTS, options.reports)
        with Workspace.open(database=server.url(name)) as workspace:
            fill(workspace, seeded, sentences=0, confirmed=0.5)
        _multiply(server, name, seeded, options.reports)
        server.sql("VACUUM ANALYZE", "CHECKPOINT", database=name)
        context = multiprocessing.get_context("spawn")
        start, results = context.Barrier(len(coders)), context.Queue()
        for coder in coders:
            arguments = (server.url(name, coder), options, start, results)
            context.Process(target=_code, args=arguments, daemon=True).start()
        finished = [results.get(timeout=600 + 2 * options.each * options.think) for _ in coders]
        signed = "SELECT report_id, coder FROM decisions WHERE origin = 'reviewed'"
        stored = set(server.sql(signed, database=name))
        ((total,),) = server.sql("SELECT count(*) FROM worklist", database=name)
    finally:
        server.remove()
    made = [(report_id, coder) for coder, done, _ in finished for report_id in done]
    doubled = sum(count > 1 for count in Counter(report_id for report_id, _ in made).values())
    cuts = statistics.quantiles([ms for *_, times in finished for ms in times], n=100)
    print(f"{len(coders)} coders, {total:,} reports, {len(made):,} decisions")
    print(f"Lost {len(set(made) - stored)}, doubled {doubled}")
    print(f"Confirm and next: median {cuts[49]:.0f} ms, 95th percentile {cuts[94]:.0f} ms")
    raise SystemExit(bool(doubled or set(made) != stored))


if __name__ == "__main__":
    main()
