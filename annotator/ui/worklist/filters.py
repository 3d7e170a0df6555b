"""The form that narrows and orders the worklist."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QFrame, QLineEdit

from annotator.domain.colorectal import Status
from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.domain.worklist import FilterChoices, Order, Query
from annotator.ui.theme import Tone
from annotator.ui.widgets import Label, field_label, line_edit
from annotator.ui.wording import local_time
from annotator.vocabulary.values import parse_value

Changes = dict[str, Any]

ORDERS: dict[str, Changes] = {
    "As imported": {},
    "Newest import first": {"descending": True},
    "Model learns most": {"order": Order.LEARN_MOST},
    "Least sure first": {"order": Order.CONFIDENCE},
    "Surest first": {"order": Order.CONFIDENCE, "descending": True},
    "Oldest specimen first": {"order": Order.DATE},
    "Newest specimen first": {"order": Order.DATE, "descending": True},
    "By patient": {"order": Order.PATIENT},
    "By file name": {"order": Order.FILE},
    "By site": {"order": Order.SITE},
    "By histology": {"order": Order.HISTOLOGY},
    "By status": {"order": Order.STATUS},
    "By state": {"order": Order.STATE},
    "By coder": {"order": Order.CODER},
}
CONFIDENCES: dict[str, Changes] = {
    "Any": {},
    "Up to 70%": {"max_confidence": 0.7},
    "Up to 90%": {"max_confidence": 0.9},
    "90% or more": {"min_confidence": 0.9},
    "97% or more": {"min_confidence": 0.97},
}
ONLY: dict[str, Changes] = {
    "Everything": {},
    "Reportable": {"reportable": True},
    "Not reportable": {"reportable": False},
    "Sizes to confirm": {"sizes_confirmed": False},
    "Sizes confirmed": {"sizes_confirmed": True},
    "Statuses to confirm": {"status_confirmed": False},
    "Likely label mistakes": {"disputed": True},
    "Near-duplicates": {"near_duplicate": True},
}


class Choice(QComboBox):
    """Each item sets some fields of the query. The first leaves them at their defaults."""

    def __init__(self, name: str, items: dict[str, Changes]) -> None:
        super().__init__(maxVisibleItems=16, minimumContentsLength=6)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.set_items(items)

    def set_items(self, items: dict[str, Changes]) -> None:
        self._items = list(items.values())
        self._defaults = {name: getattr(Query(), name) for item in self._items for name in item}
        self.clear()
        self.addItems(list(items))

    @property
    def changes(self) -> Changes:
        return self._defaults | self._items[max(self.currentIndex(), 0)]

    def show_query(self, query: Query) -> None:
        fits = [replace(query, **self._defaults | item) == query for item in self._items]
        self.setCurrentIndex(fits.index(True) if True in fits else -1)


class Filters(QFrame):
    changed = Signal(object)  # Changes to the query.

    def __init__(self) -> None:
        super().__init__()
        statuses: dict[str, Changes] = {status: {"status": status.value} for status in Status}
        self.choices = {
            "Show": Choice("Show only", ONLY),
            "Sure": Choice("Confidence", CONFIDENCES),
            "Status": Choice("Colorectal status", {"Any": {}} | statuses),
            "Coder": Choice("Coder", {"Anyone": {}}),
            "Batch": Choice("Batch", {"Any": {}}),
        }
        self.boxes = {
            "site": line_edit("Site", "Such as C50"),
            "histology": line_edit("Histology", "Such as 8500"),
            "date_from": line_edit("From", "yyyy-mm-dd"),
            "date_to": line_edit("To", "yyyy-mm-dd"),
        }
        self.problem = Label(kind="caption", tone=Tone.WARNING, wrap=True)
        form = QFormLayout(verticalSpacing=4, horizontalSpacing=6)
        form.setContentsMargins(0, 0, 0, 0)
        for name, choice in self.choices.items():
            form.addRow(field_label(name, "caption"), choice)
            choice.activated.connect(lambda _, choice=choice: self.changed.emit(choice.changes))
        for name, box in self.boxes.items():
            form.addRow(field_label(box.accessibleName(), "caption"), box)
            box.editingFinished.connect(lambda name=name, box=box: self._typed(name, box))
        form.addRow(self.problem)
        self.problem.hide()
        self.setLayout(form)

    def show_choices(self, known: FilterChoices) -> None:
        coders: dict[str, Changes] = {coder: {"coder": coder} for coder in known.coders}
        coders |= {f"Assigned to {coder}": {"assigned_to": coder} for coder in known.coders}
        self.choices["Coder"].set_items({"Anyone": {}} | coders)
        batches: dict[str, Changes] = {
            f"{batch.id}: {batch.name}, {local_time(batch.at)}": {"batch_id": batch.id}
            for batch in known.batches
        }
        self.choices["Batch"].set_items({"Any": {}} | batches)

    def show_query(self, query: Query) -> None:
        for choice in self.choices.values():
            choice.show_query(query)
        for name, box in self.boxes.items():
            box.setText(getattr(query, name))

    def in_words(self) -> str:
        chosen = [box.currentText() for box in self.choices.values() if box.currentIndex() > 0]
        typed = [f"{b.accessibleName()} {b.text()}" for b in self.boxes.values() if b.text()]
        return ", ".join([*chosen, *typed])

    def _typed(self, name: str, box: QLineEdit) -> None:
        text = box.text().strip().upper()
        try:
            if name.startswith("date"):
                text = parse_value(Field.DIAGNOSIS_DATE, text) or ""
        except AnnotatorError as error:
            self.problem.say(str(error))
        else:
            self.problem.say("")
            self.changed.emit({name: text})


def signed_apart(query: Query) -> str:
    """What the list is waiting for, where that is not the codes."""
    waiting = {"sizes": query.sizes_confirmed, "statuses": query.status_confirmed}
    return next((name for name, confirmed in waiting.items() if confirmed is False), "")


def unfiltered(query: Query) -> Query:
    """Keeps what has a control of its own: the states, the search and the order."""
    return Query(query.states, query.text, order=query.order, descending=query.descending)
