"""Steps through the lesion sizes: accept, reject, adjust, correct or add."""

from collections.abc import Callable, Hashable

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QSpinBox, QStackedWidget

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field, size_text
from annotator.domain.review import Part
from annotator.domain.sizes import Size, SizeKind
from annotator.domain.text import Span
from annotator.ui.panel import Panel, Unseen, signature
from annotator.ui.review import Review
from annotator.ui.sizes.size_list import Entry, SizeList, Verdict
from annotator.ui.theme import Tone
from annotator.ui.viewer.marks import GREEN, GREY, Mark, Style
from annotator.ui.viewer.pictures import Pictures
from annotator.ui.viewer.viewer import Viewer
from annotator.ui.widgets import (
    ENTER_KEYS,
    STRETCH,
    ElidedLabel,
    EmptyState,
    Label,
    button,
    column,
    frame,
    icon_button,
    line_edit,
    named,
    row,
)
from annotator.vocabulary.values import parse_value
from annotator.workflows import editing

EDGE_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
HINT = (
    "Enter accepts, Delete rejects, digits correct the value. ← → move the end, and with Shift "
    "the start. K: kind. + −: lesion. Drag over the report to add a size."
)


def typed_mm(text: str) -> float:
    value = parse_value(Field.TUMOR_SIZE, text)
    if value is None:
        raise AnnotatorError("Give the size in mm, or with its unit: 18, or 1.8 cm.")
    return float(value)


class SizesPanel(Panel):
    title = "Sizes"

    def __init__(self, review: Review, viewer: Viewer, pictures: Pictures) -> None:
        super().__init__(review, viewer)
        self._at = 0  # An offset, which outlasts the rows as they come and go.
        self._accepted: set[Size] = set()
        self._refreshing = False
        self.standing = ElidedLabel(kind="caption")
        self.list = SizeList(pictures)
        self._unseen = Unseen(self.list)
        self._none = EmptyState(
            "ruler",
            "No lesion sizes",
            "Drag over the report to add one, or confirm that there are none: that is a label too.",
        )
        self._none.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._none.setAccessibleName("No lesion sizes")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.list)
        self._stack.addWidget(self._none)

        self.value = line_edit("Size in mm")
        self.value.setFixedWidth(76)
        self.kind = named(QComboBox(), "Kind of size")
        self.kind.addItems([kind.capitalize() for kind in SizeKind])
        self.lesion = named(QSpinBox(minimum=1, maximum=99, prefix="Lesion "), "Lesion")
        self.lesion.setKeyboardTracking(False)
        edges = [
            icon_button(icon, name, lambda end=end, step=step: self.move_edge(end, step))  # type: ignore[misc]
            for icon, name, end, step in (
                ("arrow-expand-left", "Start earlier (Shift+Left)", False, -1),
                ("arrow-collapse-right", "Start later (Shift+Right)", False, 1),
                ("arrow-collapse-left", "End earlier (Left)", True, -1),
                ("arrow-expand-right", "End later (Right)", True, 1),
            )
        ]
        self.accept_button = button("Accept", self.accept, icon="check")
        self.reject_button = button("Reject", self.reject, icon="close")
        self._editor = frame(
            column(
                row(self.value, Label("mm", "muted"), STRETCH, self.kind, self.lesion, gap=6),
                row(self.accept_button, self.reject_button, STRETCH, row(*edges, gap=0), gap=6),
                Label(HINT, "caption", wrap=True),
                gap=6,
            ),
            "footer",
            (10, 8),
        )
        layout = column(frame(row(self.standing), padding=(10, 6)), gap=0)
        layout.addWidget(self._stack, 1)
        layout.addWidget(self._editor)
        self.setLayout(layout)

        self.list.typed.connect(self._key, Qt.ConnectionType.DirectConnection)
        self.list.selectionModel().currentChanged.connect(self._stepped)
        self.value.editingFinished.connect(self._take_value)
        self.value.returnPressed.connect(self.focus_work)
        self.kind.activated.connect(lambda at: self._change(kind=list(SizeKind)[at]))
        self.lesion.valueChanged.connect(lambda number: self._change(lesion=number - 1))

    @property
    def confirm_title(self) -> str:  # type: ignore[override]
        return "Confirm sizes" if self.review.labels.sizes else "No sizes here"

    @property
    def entry(self) -> Entry | None:
        index = self.list.currentIndex()
        return self.list.entries[index.row()] if index.isValid() else None

    def start(self) -> None:
        self._at, self._accepted = -1, set()
        # A value that was half typed must not land on the new report.
        self.value.setModified(False)
        self._unseen.reset()

    def refresh(self) -> None:
        view, entries = self.review.view, self._entries()
        had_focus = self.list.hasFocus() or self._none.hasFocus()
        self._refreshing = True
        self.list.show_entries(view, entries)
        self.list.go_to(next((n for n, e in enumerate(entries) if e.size.end > self._at), 99999))
        self._show_entry()
        self._refreshing = False
        self._stack.setCurrentWidget(self.list if entries else self._none)
        self._editor.setVisible(bool(entries))
        if had_focus:
            self.focus_work()
        if self._at < 0 and entries:
            self._stepped()
        decision = view.decisions.get(Part.SIZES) if view else None
        if decision and decision.labels.sizes == self.review.labels.sizes:
            self.standing.say(
                signature(decision), Tone.GOOD if decision.confirmed else Tone.WARNING
            )
        else:
            self.standing.say("Not yet confirmed. Sizes are signed apart from codes.", Tone.MUTED)

    def focus_work(self) -> None:
        (self.list if self.list.entries else self._none).setFocus()

    def marks(self) -> list[Mark]:
        return [
            Mark(
                entry.size,
                GREY if entry.verdict is Verdict.REJECTED else GREEN,
                f"{size_text(entry.size.mm)} mm",
                entry.size,
                Style.DASHED if entry.verdict is Verdict.REJECTED else Style.FILLED,
                focused=entry == self.entry,
            )
            for entry in self.list.entries
        ]

    def choose(self, owner: Hashable) -> None:
        if isinstance(owner, Size):
            self._at = owner.start
            self.refresh()
            self.show_marks()
            self.focus_work()

    @property
    def can_confirm(self) -> bool:
        return True

    def confirm(self, move_on: bool) -> None:
        self._take_value()
        if self.list.entries and self._unseen.bring_into_view():
            self.review.notices.hint("There was more below. Confirm again when you have seen it.")
        else:
            self.review.confirm_sizes(self.review.labels.sizes or (), move_on)

    def add(self, size: Size, instead_of: Span | None = None) -> None:
        self._at = size.start
        self.review.edit(editing.with_size(self.review.labels, size, instead_of))

    def accept(self) -> None:
        if entry := self.entry:
            at = self.list.currentIndex().row()
            self._accepted.add(entry.size)
            self.add(entry.size)
            self.refresh()
            self.list.go_to(at + 1)

    def reject(self) -> None:
        if entry := self.entry:
            at, count = self.list.currentIndex().row(), len(self.list.entries)
            self.review.edit(editing.without_size(self.review.labels, entry.size))
            self.list.go_to(at + (len(self.list.entries) == count))

    def move_edge(self, end: bool, step: int) -> None:
        if self.entry and (view := self.review.view):
            size = self.entry.size
            self.add(editing.with_edge_moved(view.reading.text, size, end, step), instead_of=size)

    def _entries(self) -> list[Entry]:
        view, shown = self.review.view, self.review.labels.sizes or ()
        suggested = view.suggestion.sizes if view and view.suggestion else ()
        decision = view.decisions.get(Part.SIZES) if view else None
        signed = (decision.labels.sizes or ()) if decision and decision.confirmed else ()
        waiting = set(suggested) - self._accepted - set(signed)
        entries = [Entry(s, Verdict.SUGGESTED if s in waiting else Verdict.ACCEPTED) for s in shown]
        entries += [
            Entry(s, Verdict.REJECTED) for s in suggested if not any(map(s.overlaps, shown))
        ]
        return sorted(entries, key=lambda entry: entry.size.start)

    def _stepped(self) -> None:
        if not self._refreshing and (entry := self.entry):
            self._at = entry.size.start
            self._show_entry()
            self.show_marks()
            self.viewer.reveal(entry.size)

    def _show_entry(self) -> None:
        size = self.entry.size if self.entry else Size(0, 0, 0)
        if not (self.value.hasFocus() and self.value.isModified()):
            self.value.setText(size_text(size.mm))
        self.kind.setCurrentIndex(list(SizeKind).index(size.kind))
        self.lesion.blockSignals(True)
        self.lesion.setValue(size.lesion + 1)
        self.lesion.blockSignals(False)

    def _change(self, **changes: object) -> None:
        if entry := self.entry:
            self.add(replace(entry.size, **changes))

    def _take_value(self) -> None:
        if self.value.isModified():
            self.value.setModified(False)
            try:
                self._change(mm=typed_mm(self.value.text()))
            except AnnotatorError as error:
                self.review.notices.hint(str(error))
            self._show_entry()

    def _key(self, event: QKeyEvent) -> None:
        held = event.modifiers()
        if self.entry and not held & Qt.KeyboardModifier.ControlModifier:
            shifted = bool(held & Qt.KeyboardModifier.ShiftModifier)
            if action := self._action_for(Qt.Key(event.key()), event.text(), shifted):
                event.accept()
                action()

    def _action_for(self, key: Qt.Key, text: str, shifted: bool) -> Callable[[], object] | None:
        kinds = list(SizeKind)
        if key in ENTER_KEYS:
            return self.accept
        if key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            return self.reject
        if key in EDGE_STEPS:
            return lambda: self.move_edge(not shifted, EDGE_STEPS[key])
        if key == Qt.Key.Key_K:
            return lambda: self._change(kind=kinds[(self.kind.currentIndex() + 1) % len(kinds)])
        if text in ("+", "=", "-"):
            return self.lesion.stepDown if text == "-" else self.lesion.stepUp
        return (lambda: self._type_value(text)) if text.isdigit() or text == "." else None

    def _type_value(self, text: str) -> None:
        self.value.setFocus()
        self.value.selectAll()
        self.value.insert(text)
