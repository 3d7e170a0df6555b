"""Simulated coders at once on one PostgreSQL database, each a process with its own login.

python -m benchmarks.team --reports 1000000 --coders 20 [--keep FOLDER] [--lists]

It starts a server on loopback and fills it with fictional reports. Each coder looks at a report for
`--think` seconds, give or take half, and then confirms it. "Confirm and next" is what the window
waits for: sign the report, claim the next, and load it. Meanwhile each coder does a window's other
work: it hears of the others' changes, lists the worklist again, and looks one report ahead.
"""

import argparse
import multiprocessing
import random
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from annotator.domain.worklist import TO_REVIEW, Order, Query, State
from annotator.store import claims, dashboard, review, views, worklist
from annotator.workflows.listing import list_reports
from annotator.workflows.workspace import Workspace
from benchmarks.server_filling import fill_server
from tests import postgres

_DATABASE = "registry_0"
_SETTINGS = "-c shared_buffers=2GB -c random_page_cost=1.1 -c max_wal_size=8GB"
_LISTS = {
    "To review": TO_REVIEW,
    "Learn most": replace(TO_REVIEW, order=Order.LEARN_MOST),
    "All, by date": Query(order=Order.DATE),
    "By file name": replace(TO_REVIEW, order=Order.FILE),
    "Flagged (none)": Query((State.FLAGGED,)),
    "Site and confidence": replace(TO_REVIEW, site="C50", max_confidence=0.7),
    "Assigned (none)": replace(TO_REVIEW, assigned_to="coder0"),
    "One batch": Query(batch_id=2),
    "Search, rare word": Query(text="x123"),
    "Search, code": Query(text="8140/3"),
    "Search, three words": Query(text="invasive lobular carc"),
    "Search, word in most": Query(text="specimen"),
    "Search, phrase in most": Query(text='"not identified"'),
}


def _keep_listing(workspace: Workspace, lists: ThreadPoolExecutor, stop: threading.Event) -> None:
    """After a rest, since others' changes never stop, or straight after one's own."""
    changed = threading.Event()
    workspace.subscribe(lambda change: change.elsewhere or changed.set())
    while not stop.wait(0.25):
        changed.clear()
        changed.wait(lists.submit(list_reports, workspace, TO_REVIEW).result().rest)


def _look_ahead(workspace: Workspace, here: int) -> None:
    workspace.run(views.report, workspace.run(worklist.next_report, after=here, claim=False))


def _code(url: str, options: Any, start: Any, results: Any) -> None:
    rng, done, times, stop = random.Random(url), [], [], threading.Event()
    with Workspace.open(database=url, upkeep=True) as workspace, ThreadPoolExecutor(1) as lists:
        view = workspace.run(views.report, workspace.run(worklist.next_report))
        start.wait()
        listing = threading.Thread(target=_keep_listing, args=(workspace, lists, stop), daemon=True)
        listing.start()
        for _ in range(options.each):
            time.sleep(options.think * rng.uniform(0.5, 1.5))
            started = time.perf_counter()
            workspace.run(review.confirm_codes, view.id, view.shown, view.seen)
            done.append(view.id)
            following = workspace.run(worklist.next_report, after=view.id)
            workspace.run(claims.claim, following)
            view = workspace.run(views.report, following)
            times.append(1000 * (time.perf_counter() - started))
            lists.submit(_look_ahead, workspace, view.id)
        stop.set()
        listing.join()
        results.put((workspace.coder, done, times))


def _time_coders(server: postgres.Server, coders: list[str], options: Any) -> bool:
    """Whether every decision was stored, once."""
    sql = partial(server.sql, database=_DATABASE)
    signed = "SELECT report_id, coder FROM decisions WHERE origin = 'reviewed'"
    before = set(sql(signed))
    context = multiprocessing.get_context("spawn")
    start, results = context.Barrier(len(coders)), context.Queue()
    for coder in coders:
        arguments = (server.url(_DATABASE, coder), options, start, results)
        context.Process(target=_code, args=arguments, daemon=True).start()
    finished = [results.get(timeout=120 + 2 * options.each * options.think) for _ in coders]
    for process in multiprocessing.active_children():
        process.join()
    made = [(report_id, coder) for coder, done, _ in finished for report_id in done]
    stored = set(sql(signed)) - before
    doubled = sum(count > 1 for count in Counter(report_id for report_id, _ in made).values())
    times = [ms for *_, times in finished for ms in times]
    cuts = statistics.quantiles(times, n=100)
    print(f"{len(coders)} coders, {options.think:g} s a report each, {len(made):,} decisions")
    print(f"Lost {len(set(made) - stored)}, doubled {doubled}")
    print(
        f"Confirm and next: median {cuts[49]:.0f} ms, 95th percentile {cuts[94]:.0f} ms, "
        f"worst {max(times):.0f} ms"
    )
    return not doubled and set(made) == stored


def _time_lists(server: postgres.Server) -> None:
    def timed(call: Any, *arguments: Any) -> str:
        times = []
        for _ in range(3):
            started = time.perf_counter()
            call(*arguments)
            times.append(1000 * (time.perf_counter() - started))
        return f"{statistics.median(times):8.0f}"

    print(f"{'Median of three, ms':24}{'list':>8}{'first':>8}{'next':>8}")
    with Workspace.open(database=server.url(_DATABASE, "coder0")) as workspace:
        for name, query in _LISTS.items():
            following = partial(workspace.run, worklist.next_report, query, claim=False)
            listed = timed(list_reports, workspace, query)
            print(f"{name:24}{listed}{timed(following)}{timed(following, following())}", flush=True)
        print(f"{'Filter choices':24}{timed(workspace.run, worklist.choices)}")
        print(f"{'Dashboard':24}{timed(workspace.run, dashboard.figures)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reports", type=int, default=1_000_000)
    parser.add_argument("--coders", type=int, default=20)
    parser.add_argument("--each", type=int, default=30, help="reports for each coder")
    parser.add_argument("--think", type=float, default=2.0)
    parser.add_argument("--keep", type=Path, help="a folder for the server, to fill it only once")
    parser.add_argument("--lists", action="store_true", help="time filters and searches instead")
    options = parser.parse_args()
    coders = [f"coder{number}" for number in range(options.coders)]
    server = postgres.Server(coders, _SETTINGS, options.keep)
    try:
        if not server.sql(f"SELECT FROM pg_database WHERE datname = '{_DATABASE}'"):
            fill_server(server, server.new_database(), options.reports)
        size = "SELECT count(*), pg_database_size(current_database()) / 1e9 FROM worklist"
        print("{:,} reports, {:.1f} GB".format(*server.sql(size, database=_DATABASE)[0]))
        if options.lists:
            _time_lists(server)
        elif options.each and not _time_coders(server, coders, options):
            raise SystemExit(1)
    finally:
        server.stop() if options.keep else server.remove()


if __name__ == "__main__":
    main()
