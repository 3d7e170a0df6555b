"""The report under review: which one it is, its labels as edited, and moving on to the next."""

import time
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.domain.labels import Labels
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.review import RECONNECTED, Change, Conflict, ConnectionLost, ReportView, Step
from annotator.domain.sizes import Size
from annotator.domain.worklist import TO_REVIEW, Query, State
from annotator.store import claims, settings, undo, views, worklist
from annotator.store import review as decisions
from annotator.ui.background import Background, Lane
from annotator.ui.in_hand import InHand, Work
from annotator.ui.notices import CONNECTION, Notices, explain
from annotator.vocabulary.catalogue import Catalogue
from annotator.vocabulary.search import Picker as CodeSearch
from annotator.workflows import editing
from annotator.workflows.workspace import Workspace

# Longer than this was a break, not work on the report.
LONGEST_SECONDS = 600
TRAIL_LENGTH = 100
NEWS_MS = 150  # Changes that come together are shown together.
INDEX_AFTER_MS = 1500


class Review(QObject):
    opened = Signal()  # Another report, another reading of it, or none. `changed` follows.
    changed = Signal()
    leaving = Signal()  # The last chance to hand over an edit of the open report.
    upcoming = Signal(object)  # The ReportView that is likely to be next.
    saved = Signal(str)

    workspace: Workspace | None
    view: ReportView | None
    labels: Labels  # As on the screen, which is ahead of `view.shown` while an edit is saved.
    query: Query
    trail: list[int]  # The reports that were open before, the latest last.
    in_hand: InHand
    local: LocalVocabulary
    catalogue: Catalogue | None
    search: CodeSearch | None

    def __init__(self, background: Background, notices: Notices) -> None:
        super().__init__(background)
        self.background = background
        self.notices = notices
        self._news = QTimer(self, singleShot=True, interval=NEWS_MS)
        self._news.timeout.connect(self.reload)
        self._forget(None)

    def set_workspace(self, workspace: Workspace | None) -> None:
        self._forget(workspace)
        self.opened.emit()
        self.changed.emit()
        if workspace:
            self._load_vocabulary()
            self.reload()

    @property
    def ready(self) -> bool:
        """False between reports, so that a quick key cannot land on one that is not yet seen."""
        return self.view is not None and not self._moving

    @property
    def editable(self) -> bool:
        return self.view is not None and self.view.state is not State.DELETED

    @property
    def settled(self) -> bool:
        return not (self._news.isActive() or self.background.busy(Lane.REVIEW))

    @property
    def year(self) -> int | None:
        return editing.diagnosis_year(self.view, self.labels) if self.view else None

    def name_of(self, field: Field, code: str | None) -> str:
        return self.catalogue.name_of(field, code) if self.catalogue and code else ""

    def open(self, report_id: int) -> None:
        if not (self.view and self.ready and self.view.id == report_id):
            self.go(lambda _: report_id)

    def open_first(self) -> None:
        query = self.query
        self.go(lambda workspace: workspace.run(worklist.next_report, query))

    def set_query(self, query: Query, follow: bool) -> None:
        """With `follow`, leaves the open report if the new list does not hold it."""
        self.query = query
        view = self.view
        if view is None:
            self.open_first()
        elif follow:

            def find(workspace: Workspace) -> int | None:
                listed = workspace.run(worklist.position, query, view.id) is not None
                return view.id if listed else workspace.run(worklist.next_report, query)

            self.go(find)

    def step(self, forward: bool) -> None:
        if not (self.view and self.ready):
            return
        query, here = self.query, self.view.id
        neighbour = worklist.next_report if forward else worklist.previous_report

        def find(workspace: Workspace) -> int:
            found = workspace.run(neighbour, query, here)
            if found is None:
                self.background.post(lambda: self.notices.hint("No other report that way."))
            return here if found is None else found

        self.go(find)

    def back(self) -> None:
        if self.trail and not self._moving:
            report_id = self.trail.pop()
            self.go(lambda _: report_id, leave_trail=False)

    def edit(self, labels: Labels) -> None:
        """Shown at once, and saved as a draft."""
        view = self.view
        if not (view and self.ready and self.editable) or labels == self.labels:
            return
        self.labels = labels
        self.changed.emit()
        self.perform(decisions.save_draft, view.id, labels, seen=view.seen, said="Draft saved")

    def perform(self, operation: Any, *arguments: Any, said: str = "", **options: Any) -> None:
        """Runs one of the store's operations, and shows the report as it then is."""
        self.act(lambda workspace: workspace.run(operation, *arguments, **options), said)

    def act(self, work: Work, said: str = "") -> None:
        if view := self.view:
            self._run(work, lambda *_: view.id, said, moves=False)

    def look_up(self, operation: Any, argument: int, then: Callable[[Any], object]) -> None:
        """A query about the open report, whose answer is dropped if that has changed meanwhile."""
        workspace, view = self.workspace, self.view
        if workspace:
            self.background.run(
                lambda: workspace.run(operation, argument),
                lambda answer: then(answer) if self.view is view else None,
                lane=Lane.LISTS,
            )

    def sign(self, work: Work, said: str, move_on: bool) -> None:
        view, query = self.view, self.query
        if not (view and self.ready):
            return

        def find(workspace: Workspace, _result: object) -> int | None:
            following = workspace.run(worklist.next_report, query, view.id) if move_on else view.id
            if following is None and workspace.run(worklist.position, query, view.id) is not None:
                return view.id
            return following

        self._run(work, find, said, moves=True)

    def confirm_codes(self, move_on: bool) -> None:
        labels = editing.for_signing(self.labels)
        if labels.reportable is None and not labels.tumours:
            self.notices.hint("Give the codes first, or mark the report not reportable.")
        else:
            self._confirm(decisions.confirm_codes, labels, "codes", move_on)

    def confirm_sizes(self, sizes: tuple[Size, ...], move_on: bool) -> None:
        self._confirm(decisions.confirm_sizes, sizes, "sizes", move_on)

    def undo(self, redo: bool = False) -> None:
        here, query = self.view.id if self.view else None, self.query
        verb = "redo" if redo else "undo"

        def find(workspace: Workspace, step: Step | None) -> int | None:
            if step is None:
                self.background.post(lambda: self.notices.hint(f"There is nothing to {verb}."))
                return here
            said = f"{'Redone' if redo else 'Undone'}: {step.action}"
            self.background.post(lambda: self.saved.emit(said))
            if not step.outcome:
                return here if step.report_id is None else step.report_id
            self.background.post(lambda: tell(step.outcome))
            if here and workspace.run(views.report, here).state is not State.DELETED:
                return here
            return workspace.run(worklist.next_report, query)

        def tell(outcome: str) -> None:
            # One press too many can reach such a step, so the way back is at hand.
            back = ("Undo" if redo else "Redo", lambda: self.undo(not redo))
            self.notices.dismiss("imported")
            self.notices.tell(outcome, [back], key="step")

        self.notices.dismiss("step")
        operation = undo.redo if redo else undo.undo
        self._run(lambda workspace: workspace.run(operation), find, "", moves=True)

    def go(self, work: Work, said: str = "", leave_trail: bool = True) -> None:
        """Opens the report whose id `work` returns."""
        self.leaving.emit()
        self._run(work, lambda _, report_id: report_id, said, True, leave_trail)

    def reload(self) -> None:
        if self._moving:
            self._news.start()
        elif self.view:
            self.act(_nothing)
        elif self.workspace:
            self.open_first()

    def note_change(self, change: Change) -> None:
        view = self.view
        if change is RECONNECTED:
            self.notices.tell("The database is answering again.", key=CONNECTION)
            if self.in_hand.edits:
                self.act(_nothing, "Your edits are saved")
        if change.settings:
            self._load_vocabulary()
        if view and change.elsewhere and view.id in change.reports:
            # Not reloaded unasked: the next key would sign something that the user has not read.
            text = f"This report has just been changed elsewhere ({change.action})."
            self.notices.warn(text, [("Show the change", self._catch_up)], key="elsewhere")
            return
        if view and self._is_last and change.reports - {view.id}:
            self._look_ahead(view.id)  # An import may have brought the next one.
        concerned = view and (view.id in change.reports or view.patient_id in change.patients)
        if (not view or (concerned and not change.elsewhere)) and not self._news.isActive():
            self._news.start()

    def _catch_up(self) -> None:
        self._told_of_others = True
        self.reload()

    def _confirm(self, operation: Any, signed: object, part: str, move_on: bool) -> None:
        if view := self.view:
            seconds = min(time.monotonic() - self._opened_at, LONGEST_SECONDS)
            self.sign(
                lambda ws: ws.run(operation, view.id, signed, seen=view.seen, seconds=seconds),
                f"Confirmed the {part} of {title_of(view)}",
                move_on,
            )

    def _run(
        self,
        work: Work,
        find: Callable[[Workspace, Any], int | None],
        said: str,
        moves: bool,
        leave_trail: bool = True,
    ) -> None:
        """Does `work`, then shows the report that `find` picks, unless something newer is asked."""
        workspace, here = self.workspace, self.view.id if self.view else None
        if workspace is None:
            return
        # A mere refresh, asked for on the way to another report, must not turn the move back.
        overtakes = moves or not self._moving
        self._ticket += overtakes
        ticket = self._ticket if overtakes else None
        self._moving += moves
        in_hand, is_edit, results = self.in_hand, not moves and work is not _nothing, []

        def attempt() -> ReportView | None:
            results.append(in_hand.do(work, workspace, is_edit))
            report_id = find(workspace, results[0])
            if report_id is None:
                return None
            if report_id != here and workspace.shared:
                workspace.run(claims.claim, report_id)
            return workspace.run(views.report, report_id)

        def done(view: ReportView | None) -> None:
            self._moving -= moves
            self.notices.dismiss(CONNECTION)
            if said:
                self.notices.dismiss("step")
                self.saved.emit(said)
            if ticket == self._ticket:
                self._show(view, leave_trail)

        def failed(error: Exception) -> None:
            self._moving -= moves
            self.saved.emit("")
            if isinstance(error, ConnectionLost):
                # What is already done, or in hand, must not be done twice.
                rest = _nothing if is_edit else (lambda _: results[0]) if results else work
                again = ("Try again", lambda: self._run(rest, find, said, moves, leave_trail))
                self.notices.report(error, [again])
                return
            if isinstance(error, Conflict):
                self._told_of_others = True
                self.notices.warn(explain(error))
            else:
                self.notices.report(error)
            if ticket == self._ticket:
                self._show_what_is_saved(workspace, here)

        self.background.run(attempt, done, failed)

    def _show_what_is_saved(self, workspace: Workspace, report_id: int | None) -> None:
        """After a failure, so that the screen never shows as saved what is not."""
        ticket = self._ticket

        def fetch() -> ReportView | None:
            try:
                return None if report_id is None else workspace.run(views.report, report_id)
            except AnnotatorError:
                return None

        self.background.run(
            fetch, lambda view: self._show(view) if ticket == self._ticket else None
        )

    def _show(self, view: ReportView | None, leave_trail: bool = True) -> None:
        before, told, self._told_of_others = self.view, self._told_of_others, False
        if view and before and view.id == before.id and not told:
            # A refresh must not pass another coder's new decision off as one that was seen.
            view = replace(view, seen=replace(view.seen, decided_at=before.seen.decided_at))
        if view == before and (view is None or view.shown == self.labels):
            return
        self.view, self.labels = view, view.shown if view else Labels()
        moved = not (view and before and view.id == before.id)
        if moved:
            self.notices.dismiss("elsewhere")
            self._opened_at = time.monotonic()
            if before and leave_trail:
                self.trail = [*self.trail[-TRAIL_LENGTH:], before.id]
        if moved or (view and before and view.seen.reading_id != before.seen.reading_id):
            self.opened.emit()
        self.changed.emit()
        if moved and view:
            self._look_ahead(view.id)

    def _look_ahead(self, here: int) -> None:
        workspace, query = self.workspace, self.query
        assert workspace is not None

        def fetch() -> ReportView | None:
            following = workspace.run(worklist.next_report, query, here, claim=False)
            return None if following is None else workspace.run(views.report, following)

        def found(following: ReportView | None) -> None:
            self._is_last = following is None
            self.upcoming.emit(following)

        # A failure here costs only speed, and shows itself when the report is really opened.
        self.background.run(fetch, found, lambda _: None, Lane.LISTS)

    def _load_vocabulary(self) -> None:
        workspace, known = self.workspace, self.local if self.catalogue else None
        assert workspace is not None

        def load() -> tuple[LocalVocabulary, Catalogue] | None:
            local = workspace.run(settings.vocabulary)
            return None if local == known else (local, Catalogue(local))

        def loaded(result: tuple[LocalVocabulary, Catalogue] | None) -> None:
            if result:
                self.local, self.catalogue = result
                self.search = CodeSearch(self.catalogue)
                QTimer.singleShot(INDEX_AFTER_MS, self, self._index_codes)
                self.changed.emit()

        self.background.run(load, loaded)

    def _index_codes(self) -> None:
        """The first search builds an index, which should not happen under the user's fingers."""
        if search := self.search:
            fields = (Field.SITE, Field.HISTOLOGY)
            self.background.run(lambda: [search.search(f, "cell") for f in fields], lane=Lane.JOBS)

    def _forget(self, workspace: Workspace | None) -> None:
        self.workspace = workspace
        self.view = None
        self.labels = Labels()
        self.query = TO_REVIEW
        self.trail = []
        self.in_hand = InHand()
        self.local = LocalVocabulary()
        self.catalogue = None
        self.search = None
        self._told_of_others = False
        self._is_last = False
        self._ticket = 0
        self._moving = 0
        self._opened_at = time.monotonic()
        self._news.stop()
        self.saved.emit("")


def _nothing(_workspace: Workspace) -> None:
    pass


def title_of(view: ReportView) -> str:
    return view.identity.accession or file_name(view.file)


def file_name(path: str) -> str:
    # A Windows path splits at either kind of slash.
    return PureWindowsPath(path).name
