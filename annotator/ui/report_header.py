"""Whose report this is, and anything about it that a reviewer should know first."""

import re
from collections.abc import Iterator
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from annotator.domain.review import ReportView
from annotator.domain.worklist import State
from annotator.store import reports
from annotator.ui.command import key_text
from annotator.ui.review import Review, file_name
from annotator.ui.theme import Tone
from annotator.ui.viewer.viewer import Viewer
from annotator.ui.widgets import (
    Banner,
    ElidedLabel,
    Label,
    Offer,
    action_button,
    button,
    column,
    empty,
    row,
)
from annotator.ui.wording import one_line, percent, sentence
from annotator.ui.worklist.rows import STATE_LOOKS
from annotator.workflows import editing

MOST_SHOWN = 2
MOST_UNFOLDED = 8

Note = tuple[str, Tone, list[Offer]]


class ReportHeader(QFrame):
    def __init__(self, review: Review, viewer: Viewer, actions: dict[str, QAction]) -> None:
        super().__init__()
        self.setProperty("kind", "header")
        self._review, self._viewer, self._actions = review, viewer, actions
        self._unfolded = False
        self._shown: object = None
        self.name = ElidedLabel(kind="heading")
        self.details = ElidedLabel(kind="muted")
        self.state = Label(kind="chip")
        self._notes = column(gap=3)
        top = row()
        top.addLayout(column(self.name, self.details, gap=0), 1)
        top.addLayout(row(self.state, action_button(actions["identity"]), gap=4))
        self.setLayout(column(top, self._notes, gap=4))
        self.setContentsMargins(12, 6, 8, 7)
        review.opened.connect(self._fold)
        review.changed.connect(self.refresh)

    def banners(self) -> list[Banner]:
        return [banner for banner in self.findChildren(Banner) if not banner.isHidden()]

    def refresh(self) -> None:
        view = self._review.view
        notes = list(self._notes_on(view)) if view else []
        shown = (view and view.id, self._unfolded, [note[0] for note in notes])
        if shown != self._shown:
            self._shown = shown
            self._show_notes(notes)
        if view is None:
            self.name.setText("")
            self.details.setText("")
            return
        who = view.identity
        self.name.setText(who.name or view.patient or file_name(view.file))
        details = [
            who.birth_date and f"Born {who.birth_date}",
            who.record_number and f"Record {who.record_number}",
            who.accession,
            who.date,
            who.facility,
            "" if file_name(view.file) == self.name.text() else file_name(view.file),
        ]
        self.details.setText("  ·  ".join(filter(None, details)) or "No patient details were found")
        # Sizes and the status are signed apart, and may still be waiting.
        state = "Codes confirmed" if view.state is State.CONFIRMED else sentence(view.state)
        self.state.say(state, STATE_LOOKS[view.state][1])

    def _fold(self) -> None:
        self._unfolded = False

    def _unfold(self) -> None:
        self._unfolded = True
        self.refresh()

    def _show_notes(self, notes: list[Note]) -> None:
        empty(self._notes)
        room = MOST_UNFOLDED if self._unfolded or len(notes) == MOST_SHOWN + 1 else MOST_SHOWN
        for text, tone, offers in notes[:room]:
            self._notes.addWidget(Banner(text, tone, offers))
        if len(notes) > room and not self._unfolded:
            self._notes.addWidget(button(f"{len(notes) - room} more", self._unfold, "link"))

    def _notes_on(self, view: ReportView) -> Iterator[Note]:
        review, viewer, run = self._review, self._viewer, self._actions
        if view.state is State.DELETED:
            yield (
                "This report has been deleted.",
                Tone.DANGER,
                [("Restore", run["undelete"].trigger)],
            )
        if view.claimed_by:
            yield f"{view.claimed_by} has this report open.", Tone.WARNING, []
        if view.flag is not None:
            text = f"Flagged: {one_line(view.flag, 300)}" if view.flag else "Flagged."
            yield text, Tone.DANGER, [("Unflag", run["unflag"].trigger)]
        if view.blind:
            yield "Blind coding: suggestions and the other coder are hidden.", Tone.ACCENT, []
        if view.state is State.ADJUDICATE:
            text = "Two coders disagree about this report."
            yield text, Tone.WARNING, [("Adjudicate", run["adjudicate"].trigger)]
        if view.state is State.RECHECK:
            text = "What this decision rested on has changed. Check it, and confirm again."
            yield text, Tone.WARNING, []
        if any(section.addendum for section in editing.sections_to_show(view)):
            show: Offer = (f"Show  {key_text('Ctrl+D')}", run["addendum"].trigger)
            yield "There is an addendum, which may change the diagnosis.", Tone.ACCENT, [show]
        for warning in view.warnings:
            named = re.search(r"\bpages? (\d+)", warning, re.IGNORECASE)
            page = [("Show", partial(viewer.go_to_page, int(named[1]) - 1))] if named else []
            yield sentence(warning), Tone.WARNING, list(page)
        for other in view.near_duplicates:
            kind = "an amendment or an earlier version" if other.amended else "another scan"
            text = f"{file_name(other.file)} looks like {kind} of this report"
            dismiss = partial(review.perform, reports.dismiss_duplicate, view.id, other.report_id)
            offers = [("Open", partial(review.open, other.report_id)), ("It is not", dismiss)]
            yield f"{text} ({percent(other.similarity)} alike).", Tone.WARNING, list(offers)
        for label in view.disputed:
            text = f"A model that never saw this report gives {label.field} {label.suggested}"
            yield f"{text} ({percent(label.confidence)}), not {label.label}.", Tone.WARNING, []
