"""The worklist: search, state, order and filters, above the rows that match."""

from msgspec.structs import replace
from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QLineEdit,
    QProgressBar,
    QTableView,
)

from annotator.domain.review import Change
from annotator.domain.worklist import OPEN_STATES, FilterChoices, Query, State
from annotator.store import worklist
from annotator.ui import theme
from annotator.ui.background import Lane
from annotator.ui.review import Review
from annotator.ui.theme import Tone
from annotator.ui.widgets import (
    STRETCH,
    Label,
    button,
    column,
    frame,
    icon_button,
    line_edit,
    literal,
    named,
    row,
    tooltip,
)
from annotator.ui.wording import counted, one_line, sentence
from annotator.ui.worklist.filters import ORDERS, Changes, Choice, Filters, signed_apart, unfiltered
from annotator.ui.worklist.model import WorklistModel
from annotator.ui.worklist.rows import RowDelegate
from annotator.ui.worklist.selection import Selection
from annotator.workflows.listing import Listing, list_reports

VIEWS: dict[str, tuple[State, ...]] = {"All reports": (), "To review": OPEN_STATES} | {
    sentence(state): (state,) for state in State if state is not State.TO_REVIEW
}
TYPING_MS = 120
# While an import runs, changes come many a second.
NEWS_MS = 250


class WorklistPanel(QFrame):
    counted = Signal()
    chosen = Signal()  # The user is done with the list, and wants the report.

    def __init__(self, review: Review) -> None:
        super().__init__()
        self.setProperty("kind", "panel")
        self._review = review
        self.counts: dict[State, int] | None = None
        self._loading = self._stale = self._follow = False
        self._rest = 0.0

        self.search = line_edit("Search all reports", "Search reports")
        self.search.setClearButtonEnabled(True)
        self.search.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self.views = Choice("State", {name: {"states": states} for name, states in VIEWS.items()})
        self.order = Choice("Order", ORDERS)
        for control in (self.views, self.order):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.filter_button = icon_button("filter-variant", "Filters", self.toggle_filters)
        self.filter_button.setCheckable(True)
        self.filters = Filters()
        self.filters.hide()
        self.clear_button = button("", self._clear_filters, "link", "close")
        controls = column(
            self.search,
            self.views,
            row(self.order, self.filter_button, gap=4),
            self.filters,
            self.clear_button,
            gap=5,
        )
        self.model = WorklistModel(review)
        self.table = self._make_table()
        self.selection = Selection(self.table, self.model, review)
        self.selected = Label(kind="caption", tone=Tone.ACCENT)
        self.nothing = Label(kind="muted", wrap=True)
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.widen_button = button("Look in all reports", self._widen, "link")
        self._none = frame(column(self.nothing, self.widen_button, STRETCH, margin=16))
        self.tally = Label(kind="caption")
        self.done = named(QProgressBar(), "Share of reports done")
        layout = column(frame(controls, padding=(8, 8)), gap=0)
        layout.addWidget(self.table, 1)
        layout.addWidget(self._none, 1)
        layout.addWidget(
            frame(column(self.selected, self.tally, self.done, gap=4), "footer", (10, 9))
        )
        self.setLayout(layout)

        self._typing = QTimer(self, singleShot=True, interval=TYPING_MS)
        self._typing.timeout.connect(self._take_search)
        self._news = QTimer(self, singleShot=True)
        self._news.timeout.connect(self.reload)
        self.search.textChanged.connect(lambda: self._typing.start())
        self.search.returnPressed.connect(self._finish_search)
        self.views.activated.connect(lambda: self._narrow(self.views.changes))
        self.order.activated.connect(self._reorder)
        self.filters.changed.connect(self._narrow)
        self.model.loaded.connect(self.table.viewport().update)
        self.selection.changed.connect(self._note_selection)
        review.opened.connect(self._show_open_report)

    @property
    def is_empty(self) -> bool:
        """Whether the workspace is known to hold no report at all."""
        return self.counts is not None and not any(self.counts.values())

    @property
    def in_use(self) -> bool:
        """Whether the user is working here, so that a report which opens must not take the keys."""
        focus = QApplication.focusWidget()
        if focus is self.search:
            # Qt puts the focus here by itself when the window opens.
            return bool(self.search.text()) or self.search.isModified()
        return focus is not None and self.isAncestorOf(focus)

    @property
    def settled(self) -> bool:
        return not (self._loading or self._typing.isActive() or self._news.isActive())

    def reset(self) -> None:
        self.counts, self._loading = None, False
        self.select_open_report()
        self.model.show_rows(Query(), 0, {})
        self.filters.show_choices(FilterChoices((), (), ()))
        self._none.hide()
        self._show_query()
        self.reload()

    def selected_ids(self) -> list[int]:
        return list(self.selection.ids())

    def set_query(self, query: Query, follow: bool = True) -> None:
        self.select_open_report()  # No command may act on rows that the new list hides.
        self._review.set_query(query, follow)
        self._show_query()
        self._follow = True
        self.table.scrollToTop()
        self.reload()

    def toggle_filters(self) -> None:
        show, workspace = self.filters.isHidden(), self._review.workspace
        self.filters.setVisible(show)
        self.filter_button.setChecked(show)
        if not show:
            self.chosen.emit()
        if show and workspace:
            self.filters.choices["Show"].setFocus()
            self._review.background.run(
                lambda: workspace.run(worklist.choices), self._show_choices, lane=Lane.LISTS
            )

    def note_change(self, change: Change) -> None:
        wait = max(NEWS_MS, round(1000 * self._rest) if change.elsewhere else 0)
        if not self._news.isActive() or self._news.remainingTime() > wait:
            self._news.start(wait)

    def reload(self) -> None:
        """At most one query is under way; a newer wish waits for it and then runs once."""
        workspace, view, query = self._review.workspace, self._review.view, self._review.query
        self._stale = self._loading
        if workspace is None or self._loading:
            return
        self._loading = True
        self._news.stop()
        sought = view.id if view and self._follow else None
        top, self._follow = max(self.table.rowAt(0), 0), False

        def failed(error: Exception) -> None:
            self._loading, self._rest = False, 0.0
            self._review.notices.report(error)

        wide = self.selection.wide

        def fetch() -> tuple[Listing, list[int] | None]:
            listing = list_reports(workspace, query, sought, top)
            return listing, workspace.run(worklist.ids, query) if wide else None

        self._review.background.run(fetch, lambda found: self._show(*found), failed, Lane.LISTS)

    def _make_table(self) -> QTableView:
        # A list view would lay out every row; a table of one column touches only those in view.
        table = named(QTableView(showGrid=False), "Worklist")
        table.setMouseTracking(True)
        table.setProperty("kind", "bare")
        table.setModel(self.model)
        table.setItemDelegate(RowDelegate(table, self._review))
        table.setTabKeyNavigation(False)
        table.setStyleSheet("QTableView::item:selected { background: transparent; }")
        table.horizontalHeader().hide()
        table.horizontalHeader().setStretchLastSection(True)
        rows = table.verticalHeader()
        rows.hide()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setDefaultSectionSize(2 * self.fontMetrics().height() + 14)
        table.clicked.connect(self._clicked)
        table.activated.connect(lambda: self.chosen.emit())
        return table

    def _show(self, listing: Listing, every_id: list[int] | None) -> None:
        """`every_id` places a selection that goes beyond the rows at hand."""
        self._loading, self.counts, self._rest = False, listing.counts, listing.rest
        if listing.query == self._review.query:
            self.selection.placing = True
            self.model.show_rows(listing.query, listing.count, listing.pages)
            self.selection.placing = False
            if every_id is not None:
                self.selection.show({report_id: at for at, report_id in enumerate(every_id)})
            elif not self.selection.wide:
                self.selection.show(self.model.positions())
            if listing.position is not None:
                self.table.scrollTo(self.model.index(listing.position))
            self._show_count(listing)
        self.counted.emit()
        if self._stale:
            self.reload()

    def _show_count(self, listing: Listing) -> None:
        counts, query = listing.counts, listing.query
        total = sum(number for state, number in counts.items() if state is not State.DELETED)
        for at, (name, states) in enumerate(VIEWS.items()):
            number = sum(counts.get(state, 0) for state in states) if states else total
            self.views.setItemText(at, f"{name}  ·  {number:,}")
        narrowed = bool(query.text) or unfiltered(query) != query
        confirmed = counts.get(State.CONFIRMED, 0)
        found = f"{counted(listing.count, 'match', 'matches')}  ·  " * narrowed
        tally, apart = f"{found}{confirmed:,} of {total:,} confirmed", signed_apart(query)
        # The count and the bar are of codes, which would tell a pathologist that all is done.
        self.tally.setText(f"{listing.count:,} with {apart} to confirm" if apart else tally)
        self.done.setVisible(not apart)
        self.done.setRange(0, max(total, 1))
        self.done.setValue(confirmed)
        self.table.setVisible(listing.count > 0)
        self._none.setVisible(listing.count == 0)
        self.nothing.setText("No report matches." if narrowed else "No reports here.")
        self.widen_button.setVisible(bool(query.states))

    def _show_query(self) -> None:
        query = self._review.query
        if self.search.text().strip() != query.text:
            self.search.setText(query.text)
            self._typing.stop()
        for control in (self.views, self.order, self.filters):
            control.show_query(query)
        named_filters = self.filters.in_words() or "Filtered"
        self.clear_button.setText(literal(one_line(named_filters, 26)))
        self.clear_button.setAccessibleName(f"Clear the filters: {named_filters}")
        self.clear_button.setToolTip(tooltip(self.clear_button.accessibleName()))
        self.clear_button.setVisible(unfiltered(query) != query)

    def _show_choices(self, known: FilterChoices) -> None:
        self.filters.show_choices(known)
        self.filters.show_query(self._review.query)

    def _show_open_report(self) -> None:
        view = self._review.view
        if view and self.selection.count > 1 and view.id in self.selection.ids():
            return
        self.select_open_report()
        if view and (position := self.model.positions().get(view.id)) is not None:
            self.table.scrollTo(self.model.index(position))
        elif view:
            self._follow = True
            self.reload()

    def select_open_report(self) -> None:
        self.selection.set([self._review.view.id] if self._review.view else [])
        self.selection.show(self.model.positions())
        self.selected.say("")

    def _note_selection(self) -> None:
        count = self.selection.count
        self.selected.say(f"{count:,} selected" if count > 1 else "")
        if count == 1 and not self.selection.wide:
            self._review.open(self.selection.ids()[0])

    def _clicked(self, index: QModelIndex) -> None:
        if QApplication.keyboardModifiers() == Qt.KeyboardModifier.NoModifier:
            self.chosen.emit()

    def _narrow(self, changes: Changes) -> None:
        apart = False in (changes.get("sizes_confirmed"), changes.get("status_confirmed"))
        if (apart or changes.get("disputed")) and self._review.query.states == OPEN_STATES:
            changes = changes | {"states": ()}  # "To review" is of codes, and would hide these.
        if (query := replace(self._review.query, **changes)) != self._review.query:
            self.set_query(query)

    def _reorder(self) -> None:
        self.set_query(replace(self._review.query, **self.order.changes), follow=False)
        self._review.open_first()

    def _take_search(self) -> None:
        query = replace(self._review.query, text=self.search.text().strip())
        if query != self._review.query:
            self.set_query(query, follow=False)

    def _finish_search(self) -> None:
        self._typing.stop()
        self.search.setModified(False)
        self.set_query(replace(self._review.query, text=self.search.text().strip()))
        self.chosen.emit()

    def _clear_filters(self) -> None:
        self.set_query(unfiltered(self._review.query))

    def _widen(self) -> None:
        self.set_query(replace(self._review.query, states=()))
