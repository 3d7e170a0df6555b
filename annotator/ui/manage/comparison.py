"""A retrained model beside the one before it: the verdict, each field, and the changed answers."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from annotator.domain.models import ChangedAnswer, Comparison, FieldComparison, Verdict
from annotator.store.answers import MEASURED
from annotator.ui.page import card, evenly
from annotator.ui.table import Bar, Cell, Table, field_name, rate
from annotator.ui.theme import MARGIN, Tone
from annotator.ui.widgets import STRETCH, Banner, column


class Look(NamedTuple):
    headline: str
    tone: Tone
    icon: str


VERDICTS = {
    Verdict.BETTER: Look("The new model is better.", Tone.GOOD, "arrow-up-circle-outline"),
    Verdict.SAME: Look("There is no clear difference.", Tone.ACCENT, "equal"),
    Verdict.WORSE: Look("The new model is worse.", Tone.DANGER, "arrow-down-circle-outline"),
    Verdict.TOO_FEW: Look("There are too few labels to tell.", Tone.WARNING, "help-circle-outline"),
}
NARROWEST_SCALE = 0.1


def _points(change: float) -> str:
    return f"{100 * change:+.0f}".replace("-", "−") if round(100 * change) else "0"


def _place(field: FieldComparison) -> int:
    return MEASURED.index(field.field) if field.field in MEASURED else len(MEASURED)


def _field_table(
    name: str, fields: Sequence[FieldComparison], scale: float, intervals: bool = True
) -> Table:
    """A handful of labels gives an interval like "0 to 0", which is better left unsaid."""

    def cells(field: FieldComparison) -> list[Cell | str]:
        tone = "good" if field.low > 0 else "danger" if field.high < 0 else "muted"
        change, bounds = (
            field.after - field.before,
            f"{_points(field.low)} to {_points(field.high)}",
        )
        bar = Bar(change / scale, field.low / scale, field.high / scale, centred=True)
        measured: list[Cell | str] = [
            Cell(field_name(field.field), note=f"({field.count:,})"),
            rate(field.before),
            rate(field.after),
        ]
        if not intervals:
            return [*measured, Cell(_points(change), "muted", note="(too few)"), ""]
        return [
            *measured,
            Cell(_points(change), tone, bold=tone != "muted", note=f"({bounds})"),
            Cell(f"95% interval: {bounds} points", tone, bar=bar),
        ]

    headings = ("Field (labels)", "Before", "After", "Change (95%)", "")
    table = Table(name, headings, [4], "Nothing could be measured.", fitted=20)
    table.fill([cells(field) for field in sorted(fields, key=_place)])
    return table


class ComparisonView(QWidget):
    """`titles` names the reports that are still in the workspace, by id."""

    def __init__(
        self,
        comparison: Comparison,
        changes: Sequence[ChangedAnswer],
        titles: Mapping[str, str],
        open_report: Callable[[int], object],
    ) -> None:
        super().__init__()
        self._titles, self._open_report = titles, open_report
        look = VERDICTS[comparison.verdict]
        self.verdict = Banner(f"{look.headline} {comparison.explanation}", look.tone)
        enough = comparison.verdict is not Verdict.TOO_FEW
        measured = (*(comparison.held_back if enough else ()), *comparison.regression)
        ends = (abs(end) for f in measured for end in (f.low, f.high, f.after - f.before))
        scale = max([NARROWEST_SCALE, *ends])
        self.held_back = _field_table("Held-back patients", comparison.held_back, scale, enough)
        self.regression = _field_table("Built-in regression set", comparison.regression, scale)
        figures = evenly(
            card("Held-back patients", "Yours, never trained on", self.held_back, STRETCH),
            card(
                "Built-in regression set", "Fictional; shows forgetting", self.regression, STRETCH
            ),
        )
        layout = column(self.verdict, figures, gap=MARGIN)
        self.setLayout(layout)
        present = [change for change in changes if change.report_id in titles]
        self.better = self._answers("Got better", [c for c in present if c.better], "good")
        self.worse = self._answers("Got worse", [c for c in present if not c.better], "danger")
        if present:
            cards = (
                card(
                    f"{table.accessibleName()}: {len(table.rows):,}",
                    "Enter opens the report" if table.rows else "",
                    table,
                    STRETCH,
                )
                for table in (self.better, self.worse)
            )
            layout.addLayout(evenly(*cards))

    def _answers(self, name: str, changes: Sequence[ChangedAnswer], tone: str) -> Table:
        headings = ("Report", "Field", "Label", "Before", "After")
        table = Table(name, headings, [0], "No answer did.", fitted=6)
        table.fill(
            [
                [
                    self._titles[change.report_id],
                    field_name(change.field),
                    change.label or "none",
                    Cell(change.before or "none", "muted"),
                    Cell(change.after or "none", tone),
                ]
                for change in changes
            ]
        )
        table.chosen.connect(lambda at: self._open_report(int(changes[at].report_id)))
        return table
