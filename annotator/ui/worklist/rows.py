"""A report as a row: what it is called, what was found, and how it is painted."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from annotator.domain.fields import Field
from annotator.domain.worklist import Row, State
from annotator.ui import theme
from annotator.ui.codes.looks import SURE
from annotator.ui.painting import box, two_lines
from annotator.ui.review import Review, file_name
from annotator.ui.theme import Tone
from annotator.ui.wording import percent

STATE_LOOKS = {
    State.TO_REVIEW: ("circle-outline", Tone.MUTED),
    State.FLAGGED: ("flag", Tone.DANGER),
    State.RECHECK: ("history", Tone.WARNING),
    State.BLIND: ("eye-off-outline", Tone.ACCENT),
    State.ADJUDICATE: ("scale-balance", Tone.WARNING),
    State.MACHINE_ACCEPTED: ("robot-outline", Tone.ACCENT),
    State.CONFIRMED: ("check-circle", Tone.GOOD),
    State.DELETED: ("delete-outline", Tone.DANGER),
}


def title_of_row(row: Row) -> str:
    return row.accession or file_name(row.file)


def finding_of(row: Row, review: Review) -> str:
    if row.site or row.histology:
        name = review.name_of(Field.SITE, row.site)
        return " ".join(filter(None, [row.site, row.histology, name]))
    if row.state in (State.BLIND, State.ADJUDICATE):
        return "Codes are hidden"
    if row.status:
        return f"Colorectal, {row.status}"
    return "Not reportable" if row.reportable is False else "No codes yet"


class RowDelegate(QStyledItemDelegate):
    def __init__(self, parent: QWidget, review: Review) -> None:
        super().__init__(parent)
        self._list = parent
        self._review = review

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        row: Row | None = index.data(Qt.ItemDataRole.UserRole)
        if row is None:
            return
        view, card = self._review.view, option.rect.adjusted(6, 1, -4, -1)
        is_open = view is not None and view.id == row.report_id
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        if is_open or selected:
            outline = theme.colour("accent") if selected and self._list.hasFocus() else None
            box(painter, card, theme.colour("accent_soft"), outline)
        elif option.state & QStyle.StateFlag.State_MouseOver:
            box(painter, card, theme.colour("hover"))
        upper, lower = two_lines(painter, card.adjusted(7, 4, -7, -4))
        small = theme.font(0.87)
        upper.icon(*STATE_LOOKS[State(row.state)])
        upper.take(0, gap=3)
        lower.take(21, gap=0)
        if row.state == State.TO_REVIEW:
            doubtful = row.confidence < SURE
            font = theme.font(0.87, bold=doubtful)
            upper.text(percent(row.confidence), "warning" if doubtful else "muted", font, True)
        badges = {"pencil": row.has_draft, "content-duplicate": row.near_duplicate}
        badges["comment-question-outline"] = row.disputed
        for name in filter(badges.get, badges):
            upper.icon(name, "muted", right=True, size=13)
        upper.text(title_of_row(row), "text", theme.font(bold=is_open))
        if row.patient not in (title_of_row(row), row.file):
            upper.text(row.patient, "muted", small)
        lower.text(" ".join(row.note.split()) or finding_of(row, self._review), "muted", small)
        painter.restore()
