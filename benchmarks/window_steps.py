"""What `benchmarks.window` does in the window. Each step yields the conditions that it waits for,
while the application's own event loop runs."""

import math
import statistics
import time

import psutil
from msgspec.structs import replace
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from annotator.domain.worklist import TO_REVIEW, Order, State
from annotator.store import blind, undo, worklist
from annotator.ui.background import Lane
from annotator.ui.lead.bulk import BulkForm

SEARCHES = ("carcinoma", "lobular", "C18.7", "S24-12", "nothing like this")
NARROWINGS = [{"site": "C50"}, {"max_confidence": 0.7}, {"date_from": "2024-06-01"}, {"states": ()}]
BLIND_SAMPLE = 200


def show(name, values, target=None, unit="ms"):
    spread = f"median {statistics.median(values):.0f}, worst " if len(values) > 1 else ""
    aim = f" (target {target})" if target else ""
    print(f"{name:<42} {spread}{max(values):.0f} {unit}{aim}", flush=True)


class Steps:
    def __init__(self, window, options):
        self.window, self.options = window, options
        self.desk, self.review = window.desk, window.review
        self.peak, process = 0, psutil.Process()

        def note_memory():
            self.peak = max(self.peak, process.memory_info().rss)

        QTimer(window, interval=100, timeout=note_memory).start()

    def all(self):
        options = self.options
        yield from self.start()
        yield from self.confirming("Confirm, and next report shown")
        yield from self.listing()
        yield from self.leading()
        if options.scans:
            yield from self.importing()
        if options.retrain:
            yield from self.retraining()
        show("Peak memory of the window's process", [self.peak / 1e6], 500, "MB")
        self.window.close()

    def start(self):
        if QApplication.platformName() == "offscreen":  # Its screen is smaller than any real one.
            self.window.resize(1366, 740)
        for name, condition in (
            ("Codes and worklist shown", lambda: self.review.ready and self.desk.worklist.counts),
            ("First scan drawn", self.report_shown),
        ):
            yield condition
            show(name, [1000 * (time.time() - self.options.started)], 1500)

    def confirming(self, name):
        def confirm():
            for _ in range(10):  # Again, if there was more to scroll to.
                self.window.action["confirm"].trigger()
                if not self.review.ready:
                    return
            raise RuntimeError(f"The report cannot be confirmed: {self.window.notices.texts()}")

        times = []
        while len(times) < self.options.steps and self.review.view:
            yield from self.pause(self.options.glance)
            times.append((yield from self.timed(confirm, self.report_shown)))
        show(name, times, 100)

    def listing(self):
        for name, queries in (
            ("Filter or sort", [*NARROWINGS, *({"order": order} for order in Order)]),
            ("Search", [{"text": text} for text in SEARCHES]),
        ):
            times = []
            for changes in queries:
                times.append((yield from self.listed(**changes)))
            show(name, times, 200)
        yield from self.listed()

    def leading(self):
        """The sample and the acceptance are undone, which leaves the workspace as it was."""
        window, workspace = self.window, self.window.workspace
        drawn = workspace.submit(blind.start_sample, BLIND_SAMPLE)
        yield drawn.done
        for command, name in (
            ("dashboard", "Dashboard"),
            ("double_coding", f"Agreement, on a sample of {BLIND_SAMPLE}"),
        ):
            yield self.settled
            fetched = lambda: not window.pages.currentWidget().fetcher.busy  # noqa: E731
            show(name, [(yield from self.timed(window.action[command].trigger, fetched))])
            window.show_review()
        form = BulkForm(window, reportable=True)
        show("Bulk preview", [(yield from self.timed(form.present, form.go.isEnabled))])
        began = time.perf_counter()
        stall = yield from self.stalls(form.submit, coding=False)
        seconds = time.perf_counter() - began
        accepted = workspace.run(worklist.counts)[State.MACHINE_ACCEPTED]
        show(f"Accepting {accepted:,} in bulk", [1000 * seconds])
        show("Longest stall meanwhile", [stall], 100)
        undone = [workspace.submit(undo.undo) for _ in range(2)]
        yield undone[-1].done
        yield from self.listed()

    def importing(self):
        window, folder = self.window, self.options.scans

        def opened():
            if not window.importer.running:
                window.notices.take_offer()
            view = self.review.view
            return view and view.file == "dropped.pdf" and self.report_shown()

        window.notices.dismiss_all()
        yield self.settled
        ready = yield from self.timed(lambda: self.drop(folder / "dropped.pdf"), opened)
        if not self.review.view.suggestion:
            raise RuntimeError(f"The scan has no suggestions: {window.notices.log}")
        show("A dropped three-page scan, ready to review", [ready], 3000)
        stall = yield from self.stalls(lambda: self.drop(folder / "scans"))
        show("Longest stall during an import", [stall], 100)
        yield from self.listed(batch_id=window.workspace.run(worklist.choices).batches[0].id)
        yield from self.confirming("Confirm, and next real scan shown")
        yield from self.listed()

    def retraining(self):
        from annotator.workflows.retraining import retrain

        def start():
            workspace = self.window.workspace
            self.window.jobs.start("Retraining", lambda told: retrain(workspace, progress=told))

        stall = yield from self.stalls(start, self.options.retrain)
        show("Longest stall during a retrain", [stall], 100)

    def report_shown(self):
        return self.review.ready and self.desk.viewer.scan.is_drawn or self.all_done()

    def all_done(self):
        return self.review.view is None and self.review.settled and self.desk.worklist.counts

    def settled(self):
        busy = self.window.background.busy(Lane.REVIEW, Lane.LISTS)
        return self.desk.worklist.settled and not busy

    def timed(self, action, condition):
        began = time.perf_counter()
        action()
        yield condition
        self.window.repaint()
        return 1000 * (time.perf_counter() - began)

    def pause(self, seconds):
        until = time.perf_counter() + seconds
        yield lambda: time.perf_counter() > until

    def listed(self, **changes):
        panel, query = self.desk.worklist, replace(TO_REVIEW, **changes)
        yield self.settled
        return (yield from self.timed(lambda: panel.set_query(query), lambda: panel.settled))

    def stalls(self, job, seconds=math.inf, coding=True):
        """The longest gap between turns of the event loop, with a coder at work meanwhile."""
        window, longest, last, due = self.window, 0.0, time.perf_counter(), 0.0
        end = last + seconds
        job()
        while window.jobs.running:
            yield lambda: True
            now = time.perf_counter()
            longest, last = max(longest, now - last), now
            if now > end:
                window.jobs.cancel_all()
            if coding and now > due and self.review.ready:
                due = now + 1
                window.action["next"].trigger()
        return 1000 * longest

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        how = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier(0))
        for event in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(self.window, event(QPointF(600, 300), *how))
