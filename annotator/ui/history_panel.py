"""Who changed what on this report, when, and what had been suggested."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from annotator.domain.fields import Field
from annotator.domain.review import FieldChange, HistoryEntry, labels_of
from annotator.store import history
from annotator.store.answers import NONE, answers
from annotator.ui.panel import Panel
from annotator.ui.review import Review
from annotator.ui.table import field_name
from annotator.ui.viewer.viewer import Viewer
from annotator.ui.widgets import STRETCH, Label, column, empty, frame, named, row, scrolling
from annotator.ui.wording import counted, local_time, one_line, sentence

MOST_SHOWN = 60
OTHER_NAMES = {"crc_status": "Colorectal status", Field.TUMOR_SIZE.value: "Size in mm"}
_OFFSETS = re.compile(r" at (\d+)-(\d+)(?=,| →| \(|$)")


class HistoryPanel(Panel):
    title = "History"
    confirm_title = "Confirm and next"

    def __init__(self, review: Review, viewer: Viewer) -> None:
        super().__init__(review, viewer)
        self.cards: list[QFrame] = []
        self._column = column(gap=6)
        self.area = named(scrolling(column(self._column, STRETCH, margin=10)), "Report's history")
        self.area.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setLayout(column(self.area))

    def start(self) -> None:
        self._show([])

    def refresh(self) -> None:
        if view := self.review.view:
            self.review.look_up(history.of_report, view.id, self._show)

    def focus_work(self) -> None:
        self.area.setFocus()

    def _show(self, entries: Sequence[HistoryEntry]) -> None:
        empty(self._column)
        view = self.review.view
        standing = answers(labels_of(view.suggestion)) if view and view.suggestion else {}
        told = [(entry, list(_lines(entry, standing))) for entry in entries]
        text = view.reading.text if view else ""
        for entry, lines in reversed(told):
            # Offsets from before a split, a merge or a new reading are not of this text.
            text = "" if any(change.field == "reading" for change in entry.changes) else text
            lines[:] = [_OFFSETS.sub(partial(_quoted, text), line) for line in lines]
        # Stepping through ten sizes is one piece of work, not ten.
        told = [list(alike)[-1] for _, alike in groupby(told, _run_of_checks)]
        self.cards = [_card(entry, lines) for entry, lines in reversed(told[-MOST_SHOWN:])]
        for card in self.cards:
            self._column.addWidget(card)
        if earlier := told[:-MOST_SHOWN]:
            text = f"The exported audit trail has {counted(len(earlier), 'earlier step')}."
            self._column.addWidget(Label(text, "caption", wrap=True))


def _is_check(entry: HistoryEntry, lines: list[str]) -> bool:
    return entry.action == "Edit" and not lines


def _run_of_checks(step: tuple[HistoryEntry, list[str]]) -> object:
    entry = step[0]
    return (entry.coder, entry.undone) if _is_check(*step) else id(entry)


def _quoted(text: str, offsets: re.Match[str]) -> str:
    words = one_line(text[int(offsets[1]) : int(offsets[2])], 40)
    return f" (“{words}”)" if words else ""


def _card(entry: HistoryEntry, lines: list[str]) -> QFrame:
    title = sentence(entry.action) + " (undone)" * entry.undone
    if _is_check(entry, lines):
        lines = ["Checked sizes or marked evidence. No value changed."]
    who = f"{entry.coder}, {local_time(entry.at)}"
    heading = row(
        Label(title, "muted" if entry.undone else "strong"), STRETCH, Label(who, "caption")
    )
    content = column(heading, *(Label(line, wrap=True) for line in lines), gap=2)
    if entry.model_version:
        content.addWidget(Label(f"Suggested by model {entry.model_version}", "caption"))
    return named(frame(content, "card", (10, 7)), "\n".join([title, who, *lines]))


def _lines(entry: HistoryEntry, standing: dict[str, str]) -> Iterator[str]:
    """A first edit is stored whole, so `standing` follows the answers to tell what it changed."""
    if entry.action.startswith(("Undo", "Redo")):
        return
    as_suggested = []
    # A reading's number means nothing to a person, and the step's name says what happened.
    for change in (change for change in entry.changes if change.field != "reading"):
        before = change.before or standing.get(change.field, "")
        if entry.action.startswith("Confirm") and not entry.undone:
            standing[change.field] = change.after
        if change.suggested == change.after != "":
            name = _name(change.field)
            said = change.after if change.after.startswith(name) else f"{name} {change.after}"
            as_suggested += [said] * (change.after != NONE)
        elif change.suggested:
            yield f"{_name(change.field)}: {change.after or NONE} (suggested: {change.suggested})"
        elif not change.after and change.field in standing:
            if change.before != standing[change.field]:
                yield _difference(FieldChange(change.field, change.before, standing[change.field]))
        elif before != change.after:
            yield _difference(FieldChange(change.field, before, change.after))
    if as_suggested:
        yield f"As suggested: {', '.join(as_suggested)}"


def _difference(change: FieldChange) -> str:
    before, after = change.before, change.after
    if change.field in ("sizes", "sections"):
        old, new = before.split(", "), after.split(", ")
        before = ", ".join(item for item in old if item not in new)
        after = ", ".join(item for item in new if item not in old)
    return f"{_name(change.field)}: {f'{before} → ' * bool(before)}{after or NONE}"


def _name(key: str) -> str:
    """A second tumour's fields are named as in "site 2"."""
    field, _, number = key.partition(" ")
    name = OTHER_NAMES.get(field) or field_name(field)
    return f"{name} of tumour {number}" if number.isdigit() else f"{name} {number}".strip()
