"""The backlog, the pace, and where the model is corrected."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox

from annotator.domain.fields import Field
from annotator.domain.oversight import Acceptance, Correction, Dashboard
from annotator.domain.progress import OnProgress
from annotator.domain.review import Change
from annotator.domain.worklist import OPEN_STATES, State
from annotator.store import dashboard
from annotator.store.answers import MEASURED
from annotator.ui.lead.plot import Plot, Series
from annotator.ui.page import Page, Tile, card, evenly, sheet
from annotator.ui.table import Cell, Table, field_name, rate, share_bar
from annotator.ui.widgets import STRETCH, EmptyState, named
from annotator.ui.wording import duration

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

PERIODS = {"Last 7 days": 7, "Last 30 days": 30, "Last 90 days": 90, "Last year": 365}
REFRESH_MS = 3000
NO_DECISIONS = "Nothing has been confirmed yet."


def show(window: "MainWindow") -> None:
    DashboardPage(window).present()


def _seconds(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 1:
        return "Under 1 s"
    return f"{seconds:.0f} s" if seconds < 180 else duration(seconds)


class DashboardPage(Page):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, "Dashboard")
        self._days = 30
        self.period = named(QComboBox(), "Period")
        self.period.addItems(list(PERIODS))
        self.period.setCurrentIndex(1)
        self.period.currentTextChanged.connect(self._set_period)
        self.tools.addWidget(self.period)
        self._refresh = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._refresh.timeout.connect(self.reload)

        self.waiting, self.held = Tile("To review"), Tile("Held up")
        self.confirmed, self.accepted = Tile("Confirmed"), Tile("Machine-accepted")
        self.time = Tile("Time a report")
        self.backlog = Plot("Backlog", empty="No backlog.")
        self.finished = Plot("Reports a day", bars=True, empty="None finished in this period.")
        self.pace = Plot("Time a report", empty="None timed in this period.")
        self.acceptance = Table("Acceptance by field", empty=NO_DECISIONS, fitted=8)
        headings = ("Field", "Suggested", "Corrected to", "Times")
        self.corrections = Table("Commonest corrections", headings, [1, 2], "None so far.", 8)
        by_coder = ("Coder", "Confirmed", "Mean time a report")
        self.coders = Table("Coders", by_coder, [2], "Nobody in this period.", 12)
        self.content = self.keep(
            sheet(
                evenly(self.waiting, self.held, self.confirmed, self.accepted, self.time),
                evenly(
                    card("Backlog", "At the end of each day", self.backlog),
                    card("Reports a day", "", self.finished),
                    card("Time a report", "Mean, in seconds", self.pace),
                ),
                evenly(
                    card(
                        "Suggestions accepted",
                        "By field and model, all time",
                        self.acceptance,
                        STRETCH,
                    ),
                    card("Commonest corrections", "All time", self.corrections, STRETCH),
                ),
                card("Coders", "In this period", self.coders),
                STRETCH,
            )
        )

    def concerns(self, change: Change) -> bool:
        """An import changes things many times a second, and these queries read every report."""
        if not self._refresh.isActive():
            self._refresh.start()
        return False

    def fetch(self, progress: OnProgress) -> Dashboard:
        return self.workspace.run(dashboard.figures, self._days)

    def show_answer(self, figures: Dashboard) -> None:
        states, days = figures.states, figures.days
        if not any(states.values()):
            text = "Import reports, and the backlog and the pace of review show here."
            offer = ("Import…", self.main.action["import"].trigger)
            self.show_face(EmptyState("chart-box-outline", "No reports yet", text, [offer]))
            return
        flagged, differing = states[State.FLAGGED], states[State.ADJUDICATE]
        waiting = sum(states[state] for state in OPEN_STATES)
        imported, confirmed = sum(d.imported for d in days), sum(d.confirmed for d in days)
        self.waiting.show_figure(f"{waiting:,}", f"{imported:,} imported in this period")
        self.held.show_figure(
            f"{flagged + differing:,}", f"{flagged:,} flagged, {differing:,} to adjudicate"
        )
        self.confirmed.show_figure(f"{states[State.CONFIRMED]:,}", f"{confirmed:,} in this period")
        self.accepted.show_figure(f"{states[State.MACHINE_ACCEPTED]:,}", "Not reviewed by a person")
        self.time.show_figure(_seconds(figures.median_seconds), "Median, in this period")
        dates = [day.date for day in days]
        self.backlog.show_series(dates, Series("Waiting", [day.backlog for day in days]))
        self.finished.show_series(
            dates,
            Series("Confirmed", [day.confirmed for day in days]),
            Series("Machine-accepted", [day.machine_accepted for day in days], "edge"),
        )
        self.pace.show_series(dates, Series("Seconds", [day.seconds_a_report for day in days]))
        self._show_acceptance(figures.acceptance)
        self.corrections.fill([self._correction(one) for one in figures.corrections])
        self.coders.fill(
            [[c.coder, f"{c.confirmed:,}", _seconds(c.seconds_a_report)] for c in figures.coders]
        )
        self.show_face(self.content)

    def _set_period(self, period: str) -> None:
        self._days = PERIODS[period]
        self.reload()

    def _show_acceptance(self, shares: Sequence[Acceptance]) -> None:
        """A field's models stand together, so that a change from one to the next shows."""
        rows, previous = [], None
        for one in sorted(shares, key=lambda one: MEASURED.index(one.field)):
            rows.append(
                [
                    Cell("" if one.field == previous else field_name(one.field)),
                    Cell(one.model_version, "muted"),
                    Cell(
                        rate(one.accepted.rate or 0), bold=True, note=f"of {one.accepted.count:,}"
                    ),
                    share_bar(one.accepted),
                ]
            )
            previous = one.field
        if not self.acceptance.rows:
            self.acceptance.set_headings(("Field", "Model", "Accepted", "95% interval"), [3])
        self.acceptance.fill(rows)

    def _correction(self, correction: Correction) -> list[Cell | str]:
        named_fields = (Field.SITE, Field.HISTOLOGY, Field.LATERALITY)
        field = next((field for field in named_fields if field == correction.field), None)
        values = (
            Cell(code, note=self.main.review.name_of(field, code) if field else "")
            for code in (correction.suggested, correction.decided)
        )
        return [field_name(correction.field), *values, f"{correction.count:,}"]
