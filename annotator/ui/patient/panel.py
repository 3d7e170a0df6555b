"""All of a patient's reports and tumours, and the status of the open report's episode."""

from collections.abc import Hashable

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QTableWidget

from annotator.domain.fields import Field
from annotator.domain.review import Change, EpisodeView, PatientView, TumourMention
from annotator.store import patients, views
from annotator.store import review as decisions
from annotator.ui import theme
from annotator.ui.panel import Panel
from annotator.ui.patient.episode import Episode
from annotator.ui.patient.tables import fill, plain_table, selected_rows
from annotator.ui.review import Review
from annotator.ui.viewer.marks import GREEN, Mark
from annotator.ui.viewer.viewer import Viewer
from annotator.ui.widgets import STRETCH, Banner, Label, button, column, empty, row, scrolling
from annotator.ui.wording import counted, sentence
from annotator.ui.worklist.rows import finding_of, title_of_row


class PatientPanel(Panel):
    title = "Patient"
    confirm_title = "Confirm status"
    finished = Signal()  # The status is signed, and the open report's codes are next.

    def __init__(self, review: Review, viewer: Viewer, actions: dict[str, QAction]) -> None:
        super().__init__(review, viewer)
        self.patient: PatientView | None = None
        self._mentions: list[TumourMention] = []
        self._after_evidence = False
        self._warnings = column(gap=4)
        self.episode = Episode(review)
        headings = ["Date", "Report", "Finding", "Episode", "State"]
        self.reports = plain_table(QTableWidget(), "The patient's reports", headings, 2)
        self.reports.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        headings = ["Tumour", "Site and histology", "In report", "Codes"]
        self.tumours = plain_table(QTableWidget(), "The patient's tumours", headings, 1)
        self.link_button = button("Link as one tumour", self._link, "link")
        self.unlink_button = button("Count apart", self._unlink, "link")
        self.tumour_count = Label(kind="caption")
        self._no_tumours = Label("No tumour in any of these reports.", "muted")
        regroup = (
            button("Move to another patient…", actions["move_patient"].trigger, "link"),
            button("Move to another episode…", actions["move_episode"].trigger, "link"),
        )
        self._episode_button = regroup[1]
        self.start_button = button("Give this report a colorectal status", self._start, "link")
        content = column(
            self._warnings,
            self.episode,
            column(row(Label("Reports", "strong"), STRETCH, *regroup, gap=0), self.reports, gap=4),
            column(
                row(
                    row(Label("Tumours", "strong"), self.tumour_count),
                    STRETCH,
                    self.link_button,
                    self.unlink_button,
                    gap=0,
                ),
                self.tumours,
                self._no_tumours,
                gap=4,
            ),
            row(self.start_button, STRETCH),
            STRETCH,
            gap=14,
            margin=10,
        )
        self.area = scrolling(content)
        self.setLayout(column(self.area))
        for signal in (self.reports.activated, self.reports.clicked):
            signal.connect(lambda index: self._open(index.row()))
        self.tumours.itemSelectionChanged.connect(self._offer_links)
        self.episode.row_changed.connect(self._show_lesion)
        self.episode.evidence_wanted.connect(self._open_evidence)

    def start(self) -> None:
        view = self.review.view
        if not (view and self.patient and view.patient_id == self.patient.id):
            self._show(None)
            self.episode.show_episode(None)

    def refresh(self) -> None:
        view = self.review.view
        self.episode.show_episode(view.episode if view else None)
        self._episode_button.setVisible(bool(view and view.episode))
        self.start_button.setVisible(bool(view and not view.episode and not view.blind))
        if self._after_evidence:
            self._after_evidence = False
            self._show_lesion()
        if view:
            self.review.look_up(views.patient, view.patient_id, self._show)

    def note_change(self, change: Change) -> None:
        """A change to the patient may leave the open report just as it was."""
        view = self.review.view
        if view and self.isVisible() and view.patient_id in change.patients:
            self.refresh()

    def focus_work(self) -> None:
        if not any(table.hasFocus() for table in (self.reports, self.episode.table)):
            (self.episode.status if self.episode.episode else self.reports).setFocus()

    def marks(self) -> list[Mark]:
        table, here = self.episode.table, self._position()
        return [
            Mark(quote, GREEN, f"Lesion {at + 1}", at, focused=at == table.currentRow())
            for at, lesion in enumerate(table.lesions)
            for quote in lesion.evidence
            if quote.report == here
        ]

    def choose(self, owner: Hashable) -> None:
        if isinstance(owner, int):
            self.episode.table.setCurrentCell(owner, 0)
            self.episode.table.setFocus()

    @property
    def can_confirm(self) -> bool:
        return bool(self.review.view and self.review.view.episode)

    def confirm(self, move_on: bool) -> None:
        episode, status, table = self.episode.episode, self.episode.chosen, self.episode.table
        if episode is None or status is None:
            self.review.notices.hint("Choose a status first.")
        elif table.state() is table.State.EditingState or table.lesions != episode.lesions:
            # The edit may change the status, which must be seen before it is signed.
            table.setFocus()
        elif self.area.verticalScrollBar().value() > self.episode.geometry().top() + 20:
            self.area.verticalScrollBar().setValue(0)
        else:
            # Those who work through a list of statuses go on to the next; coders, to the codes.
            by_status = self.review.query.status_confirmed is not None
            self.review.sign(
                lambda ws: ws.run(decisions.confirm_status, episode, status, episode.lesions),
                f"Confirmed the status {status}",
                move_on and by_status,
            )
            if move_on and not by_status:
                self.finished.emit()

    def _start(self) -> None:
        if view := self.review.view:
            self.review.perform(decisions.edit_lesions, view.id, (), said="Lesion table started")

    def _position(self) -> int | None:
        view, episode = self.review.view, self.episode.episode
        listed = view and episode and view.id in episode.report_ids
        return episode.report_ids.index(view.id) if view and episode and listed else None

    def _show_lesion(self) -> None:
        self.show_marks()
        if here := [quote for quote in self.episode.quotes if quote.report == self._position()]:
            self.viewer.reveal(here[0])

    def _open_evidence(self) -> None:
        """Each press goes on to the next report that speaks of this lesion."""
        episode, here = self.episode.episode, self._position() or 0
        reports = sorted({quote.report for quote in self.episode.quotes})
        if episode and reports:
            following = next((at for at in reports if at > here), reports[0])
            self._after_evidence = following != here
            self._show_lesion()
            self.review.open(episode.report_ids[following])

    def _show(self, patient: PatientView | None) -> None:
        self.patient = patient
        empty(self._warnings)
        for warning in patient.warnings if patient else ():
            self._warnings.addWidget(Banner(warning))
        rows = patient.reports if patient else ()
        episodes = {
            report_id: f"{number}{_status_of(episode)}"
            for number, episode in enumerate(patient.episodes if patient else (), 1)
            for report_id in episode.report_ids
        }
        fill(
            self.reports,
            [
                (
                    one.date or "No date",
                    title_of_row(one),
                    finding_of(one, self.review),
                    episodes.get(one.report_id, ""),
                    sentence(one.state),
                )
                for one in rows
            ],
        )
        self.reports.setColumnHidden(3, not episodes)
        for at, one in enumerate(rows):
            if self.review.view and one.report_id == self.review.view.id:
                self.reports.setCurrentCell(at, 1)
                for item in self.reports.selectedItems():
                    item.setFont(theme.font(bold=True))
        titles = {one.report_id: title_of_row(one) for one in rows}
        numbered = [
            (p.number, m) for p in (patient.primaries if patient else ()) for m in p.mentions
        ]
        self._mentions = [mention for _, mention in numbered]
        fill(
            self.tumours,
            [
                (
                    f"{number}{', linked by hand' * mention.linked_by_person}",
                    self._describe(mention),
                    titles.get(mention.report_id, ""),
                    "Confirmed" if mention.confirmed else "Not confirmed",
                )
                for number, mention in numbered
            ],
        )
        distinct, reports = len(dict(numbered)), len({m.report_id for m in self._mentions})
        counts = f"{counted(distinct, 'tumour')} in {counted(reports, 'report')}"
        self.tumour_count.say(counts if len(numbered) > 1 else "")
        self.tumours.setVisible(bool(numbered))
        self._no_tumours.setVisible(bool(patient) and not numbered)
        self._offer_links()

    def _describe(self, mention: TumourMention) -> str:
        site, histology = (mention.labels.values.get(f) for f in (Field.SITE, Field.HISTOLOGY))
        return " ".join(
            filter(None, [site, histology, self.review.name_of(Field.HISTOLOGY, histology)])
        )

    def _open(self, at: int) -> None:
        if self.patient:
            self.review.open(self.patient.reports[at].report_id)

    def _selected(self) -> list[tuple[int, int]]:
        chosen = (self._mentions[at] for at in selected_rows(self.tumours))
        return [(mention.report_id, mention.position) for mention in chosen]

    def _offer_links(self) -> None:
        chosen = len(selected_rows(self.tumours))
        for tool, usable in ((self.link_button, chosen > 1), (self.unlink_button, chosen == 1)):
            tool.setEnabled(usable)
            tool.setVisible(len(self._mentions) > 1)

    def _link(self) -> None:
        self.review.perform(patients.link_tumours, self._selected(), said="Tumours linked")

    def _unlink(self) -> None:
        self.review.perform(
            patients.unlink_tumour, *self._selected()[0], said="Tumour counted apart"
        )


def _status_of(episode: EpisodeView) -> str:
    if episode.decision:
        return f": {episode.decision.status}" + ("" if episode.decision.confirmed else ", recheck")
    return f": {episode.suggestion.code}?" if episode.suggestion else ""
