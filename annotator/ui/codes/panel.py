"""Reportability and every tumour of the report, worked by keyboard."""

from collections.abc import Callable, Hashable

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from annotator.domain.fields import Field, size_text
from annotator.domain.labels import Labels
from annotator.domain.review import Part, ReportView, labels_of, part_of
from annotator.domain.text import Span
from annotator.ui.codes.asides import asides_of
from annotator.ui.codes.cells import Cell, TumourCard
from annotator.ui.codes.details import Details
from annotator.ui.codes.looks import COLOURS, ROWS
from annotator.ui.codes.picker import Picker
from annotator.ui.codes.slots import (
    CODED_ONLY,
    REPORTABILITY,
    REPORTABLE,
    Option,
    Place,
    Slot,
    slots_of,
)
from annotator.ui.codes.status_line import StatusLine
from annotator.ui.panel import Panel, Unseen, signature
from annotator.ui.review import Review
from annotator.ui.theme import Tone
from annotator.ui.viewer.marks import GREEN, RED, Mark, Style
from annotator.ui.viewer.viewer import Viewer
from annotator.ui.widgets import ENTER_KEYS, ElidedLabel, Label, column, scrolling
from annotator.ui.wording import one_line
from annotator.workflows import editing

DETAIL_LINES = 5
ACROSS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
ENDS = {Qt.Key.Key_Home: 0, Qt.Key.Key_End: -1}
DOWN = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
COMMAND_KEYS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class CodesPanel(Panel):
    title = "Codes"
    confirm_title = "Confirm and next"
    status_wanted = Signal()

    def __init__(self, review: Review, viewer: Viewer) -> None:
        super().__init__(review, viewer)
        self.slots: dict[Place, Slot] = {}
        self.place: Place = REPORTABILITY
        self.cells: dict[Place, Cell] = {}
        self._cards: list[TumourCard] = []
        self._starting = False
        self._passage = 0
        self._picked_evidence: tuple[Span, ...] = ()

        self.standing = ElidedLabel(kind="caption")
        self.summary = Label(kind="caption", wrap=True)
        self.status = StatusLine()
        self.status.opened.connect(self.status_wanted)
        self._card_column = column(gap=6)
        reportability = self._adopt(Cell(REPORTABILITY))
        content = column(self.standing, self.status, reportability, gap=4)
        content.addLayout(column(self._card_column, self.summary, gap=4))
        content.addStretch(1)
        content.setContentsMargins(10, 6, 10, 6)
        self._content, self.area = content, scrolling(content)
        self._unseen = Unseen(self.area)
        self.details = Details()
        self.details.options.chosen.connect(self._take)
        layout = column(gap=0)
        layout.addWidget(self.area, 100)
        layout.addWidget(self.details, 1)
        self.setLayout(layout)
        self.picker = Picker(self, review)
        self.picker.chosen.connect(lambda option: self._take(option, self._picked_evidence))
        self.picker.closed.connect(self.focus_work)
        text_moved = viewer.text.verticalScrollBar().valueChanged
        for moved in (viewer.scan.moved, text_moved, viewer.tabs.currentChanged):
            moved.connect(self._quote_what_is_out_of_view)

    @property
    def slot(self) -> Slot | None:
        return self.slots.get(self.place)

    def start(self) -> None:
        self._starting = True
        self.picker.hide()
        self._unseen.reset()

    def refresh(self) -> None:
        self.slots = slots_of(self.review)
        had_focus = isinstance(QApplication.focusWidget(), Cell)
        if self._starting or self.place not in self.slots:
            had_focus |= self.picker.isVisible()
            self.picker.hide()
            self.place, self._passage = self._first_to_look_at(), 0
        self._starting = False
        tumours = len({place.tumour for place in self.slots if place.field})
        while len(self._cards) < tumours:
            self._add_card()
        self._show_slots()
        for position, card in enumerate(self._cards[:tumours]):
            card.heading.setText(f"Tumour {position + 1}" + f" of {tumours}" * (tumours > 1))
            card.show()
        if had_focus:
            self.focus_work()
        for card in self._cards[tumours:]:
            card.hide()
        self.status.show_episode(self.review.view.episode if self.review.view else None)
        if view := self.review.view:
            self.standing.say(*_standing(view, self.review))
            self.summary.say(_summary(view, self.review))
        self._fit()

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def focus_work(self) -> None:
        if self.place in self.cells:
            self.cells[self.place].setFocus()

    def marks(self) -> list[Mark]:
        marks = [
            Mark(size, GREEN, f"Lesion size, {size_text(size.mm)} mm", size)
            for size in self.review.labels.sizes or ()
            if not any(size.overlaps(span) for s in self.slots.values() for span in s.evidence)
        ]
        for place, slot in self.slots.items():
            here = place == self.place
            # One colour on a word, since two mix to mud; but site and histology always show.
            always = here or place.field in (Field.SITE, Field.HISTOLOGY)
            spans = [
                s for s in slot.evidence if always or not any(s.overlaps(m.span) for m in marks)
            ]
            if place.field:
                colour = COLOURS[place.field]
                marks += [Mark(span, colour, slot.caption, place, focused=here) for span in spans]
            if here or slot.doubtful:
                marks += [Mark(s, RED, "Against", place, Style.DASHED, here) for s in slot.against]
        return marks

    def choose(self, owner: Hashable) -> None:
        if isinstance(owner, Place):
            self.move_to(owner, reveal=False)

    @property
    def can_confirm(self) -> bool:
        return True

    def confirm(self, move_on: bool) -> None:
        if self._unseen.bring_into_view(self.summary.height() * self.summary.isVisible()):
            self.review.notices.hint("There was more below. Confirm again when you have seen it.")
        else:
            self.review.confirm_codes(move_on)

    def move_to(self, place: Place, reveal: bool = True) -> None:
        if place not in self.slots:
            return
        self.place = place
        # The page stays still if some of the evidence is already in view.
        seen = (n for n, s in enumerate(self.slots[place].evidence) if self.viewer.is_in_view(s))
        self._passage = next(seen, 0)
        self._show_slots()
        self.show_marks()
        self.focus_work()
        self.area.ensureWidgetVisible(self.cells[place], 0, 30)
        if reveal and (passages := self._passages()):
            self.viewer.reveal(passages[self._passage])

    def next_doubt(self) -> None:
        places = list(self.slots)
        after = places.index(self.place) + 1
        slots = (self.slots[place] for place in places[after:] + places[:after])
        waiting = (slot.place for slot in slots if slot.needs_a_look or slot.unsure)
        self.move_to(next(waiting, self.place))

    def add_tumour(self) -> None:
        self.review.edit(editing.with_tumour_added(self.review.labels))
        self.move_to(Place(len(self.review.labels.tumours or ()) - 1, Field.SITE))

    def remove_tumour(self, position: int) -> None:
        self.review.edit(editing.without_tumour(self.review.labels, position))

    def set_reportable(self, answer: str | None) -> None:
        review, labels = self.review, self.review.labels
        if answer == REPORTABLE:
            review.edit(
                editing.as_reportable(labels, review.view.suggestion if review.view else None)
            )
        elif answer == CODED_ONLY:
            review.edit(replace(labels, reportable=False))
        else:
            review.edit(editing.as_not_reportable(labels, review.year, review.local))

    def toggle_source(self) -> None:
        if field := self.place.field:
            labels = self.review.labels
            self.review.edit(editing.with_source_toggled(labels, self.place.tumour, field))

    def use_selection(self) -> None:
        """Makes the selected words this field's evidence, and offers the values that they name."""
        span, field, words = self.viewer.selection, self.place.field, self.viewer.selected_text
        if span and field:
            labels = self.review.labels
            self.review.edit(editing.with_evidence(labels, self.place.tumour, field, span))
            self.viewer.select(None)
            self.open_picker(one_line(words).strip(".,;:() "), evidence=(span,))
            self.picker.box.selectAll()

    def open_picker(self, text: str = "", evidence: tuple[Span, ...] = ()) -> None:
        slot, field = self.slot, self.place.field
        if slot and field and self.review.ready and self.review.editable:
            self._picked_evidence = evidence
            site = self.slots[Place(self.place.tumour, Field.SITE)].value
            # The present value comes first, so that Enter twice changes nothing.
            present = Option(slot.value, slot.code, slot.name)
            offered = (present, *slot.options) if slot.value else slot.options
            self.picker.open(self.cells[self.place], field, offered, text, site)

    def _first_to_look_at(self) -> Place:
        fallback = Place(0, Field.SITE) if len(self.slots) > 1 else REPORTABILITY
        # Only the first tumour, so that the panel never opens scrolled past something.
        doubtful = [p for p, slot in self.slots.items() if slot.needs_a_look and not p.tumour]
        # Doubt about reportability mostly follows from doubt about a code.
        return min(doubtful, key=lambda place: place.field is None, default=fallback)

    def _fit(self) -> None:
        """The cells come first, and the details have the rest."""
        room = self.height() - DETAIL_LINES * self.details.options.row_height
        tumours = len({place.tumour for place in self.slots if place.field})
        roomy = 2 * self.fontMetrics().height() + 15
        compact = tumours > 1 and (tumours * (len(ROWS) + 0.6) + 2) * roomy > room
        for cell in self.cells.values():
            cell.set_compact(compact)
        for layout in (*(card.layout() for card in self._cards), self._content):
            if layout:
                layout.activate()
        wanted = self._content.totalHeightForWidth(self.width())
        wanted = max(wanted, self._content.minimumSize().height())
        self.area.setMaximumHeight(max(0, min(wanted, room)))

    def _show_slots(self) -> None:
        for place, slot in self.slots.items():
            prefix = f"Tumour {place.tumour + 1}, " if place.field else ""
            self.cells[place].show_slot(slot, place == self.place, prefix)
        for place in self.cells.keys() - self.slots.keys():
            self.cells[place].show_slot(Slot(place, ""), False, "")
        text = self.review.view.reading.text if self.review.view else ""
        self.details.show_slot(self.slot or Slot(REPORTABILITY, ""), text, self._passage)
        self._quote_what_is_out_of_view()

    def _quote_what_is_out_of_view(self) -> None:
        view, here = self.viewer.view, self.place
        others = [s for at, s in self.slots.items() if at.tumour == here.tumour and at != here]
        asides = asides_of(others, self.viewer.is_in_view) if view else []
        self.details.elsewhere.show_asides(asides, view.reading.text if view else "")

    def _add_card(self) -> None:
        position = len(self._cards)
        card = TumourCard(position)
        card.removed.connect(lambda: self.remove_tumour(position))
        self._cards.append(card)
        self._card_column.addWidget(card)
        for cell in (cell for line in card.rows for cell in line):
            self.setTabOrder(list(self.cells.values())[-1], cell)
            self._adopt(cell)

    def _adopt(self, cell: Cell) -> Cell:
        self.cells[cell.slot.place] = cell
        cell.focused.connect(self.move_to)
        cell.activated.connect(self.open_picker)
        cell.typed.connect(self._key, Qt.ConnectionType.DirectConnection)
        return cell

    def _key(self, event: QKeyEvent) -> None:
        if self.slot and not event.modifiers() & COMMAND_KEYS:
            action = self._action_for(Qt.Key(event.key()), event.text(), self.slot)
            if action:
                event.accept()
                action()

    def _action_for(self, key: Qt.Key, text: str, slot: Slot) -> Callable[[], object] | None:
        if key in ACROSS:
            places = list(self.slots)
            at = min(max(places.index(self.place) + ACROSS[key], 0), len(places) - 1)
            return lambda: self.move_to(places[at])
        if key in ENDS:
            return lambda: self.move_to(list(self.slots)[ENDS[key]])
        if key in DOWN:
            return lambda: self.move_to(self._in_next_row(DOWN[key]))
        if key == Qt.Key.Key_Space:
            return self._next_passage
        if key in ENTER_KEYS:
            return self.open_picker
        if key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and slot.place.field:
            return lambda: self._take(Option(None, ""))
        if not (text and text.isprintable()):
            return None
        keyed = next((option for option in slot.options if option.key == text.upper()), None)
        return (lambda: self._take(keyed)) if keyed else (lambda: self.open_picker(text))

    def _in_next_row(self, step: int) -> Place:
        lines = [[self.cells[REPORTABILITY]], *(line for c in self._cards for line in c.rows)]
        rows = [[cell.slot.place for cell in line] for line in lines]
        rows = [line for line in rows if line[0] in self.slots]
        at = next(number for number, line in enumerate(rows) if self.place in line)
        target = rows[(at + step) % len(rows)]
        share = rows[at].index(self.place) / max(len(rows[at]) - 1, 1)
        return target[round(share * (len(target) - 1))]

    def _passages(self) -> tuple[Span, ...]:
        return (*self.slot.evidence, *self.slot.against) if self.slot else ()

    def _next_passage(self) -> None:
        if passages := self._passages():
            # The first press shows the first passage, if opening at the diagnosis left it out.
            if self.viewer.is_in_view(passages[self._passage % len(passages)]):
                self._passage += 1
            self.viewer.reveal(passages[self._passage % len(passages)])
            self._show_slots()

    def _take(self, option: Option, selected: tuple[Span, ...] = ()) -> None:
        review, (position, field) = self.review, self.place
        # A value that was typed has the same words behind it as one that was taken by its key.
        offered = {other.value: other.evidence for other in self.slot.options} if self.slot else {}
        evidence = selected or option.evidence or offered.get(option.value, ())
        if field is None:
            self.set_reportable(option.value)
        elif review.view:
            values, labels = {field: option.value}, review.labels
            if option.examined:
                values = {Field.NODES_POSITIVE: option.value, Field.NODES_EXAMINED: option.examined}
            for name, value in values.items():
                labels = editing.with_value(
                    labels, position, name, value, evidence, review.view.suggestion
                )
            review.edit(editing.with_reportability_filled(labels, review.year, review.local))


def _standing(view: ReportView, review: Review) -> tuple[str, str]:
    decision = view.decisions.get(Part.CODES)
    codes = part_of(review.labels, Part.CODES)
    if decision and codes == part_of(decision.labels, Part.CODES):
        return f"Codes: {signature(decision)}", Tone.GOOD if decision.confirmed else Tone.WARNING
    if decision:
        return f"Your edits differ from {decision.coder}'s decision, which stands", Tone.WARNING
    if codes != part_of(labels_of(view.suggestion) if view.suggestion else Labels(), Part.CODES):
        return "Edited, not yet confirmed", Tone.ACCENT
    if view.suggestion:
        return "Suggested by the model, not yet confirmed", Tone.MUTED
    return "Suggestions are hidden" if view.blind else "Nothing was suggested", Tone.MUTED


def _summary(view: ReportView, review: Review) -> str:
    parts = []
    if sizes := review.labels.sizes:
        parts.append(f"Lesion sizes: {', '.join(dict.fromkeys(size_text(s.mm) for s in sizes))} mm")
    if view.suggestion and view.suggestion.assumed_year and review.year is None:
        parts.append(f"No date, so {view.suggestion.assumed_year} is assumed")
    return "  ·  ".join(parts)
