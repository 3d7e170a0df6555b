"""Blind double coding: drawing the sample, its progress, and how well the coders agree."""

from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtWidgets import QSpinBox

from annotator.domain.oversight import Agreement
from annotator.domain.progress import OnProgress
from annotator.domain.worklist import Query, State
from annotator.store import blind, worklist
from annotator.ui.choosing import Scope
from annotator.ui.form import Form, SimpleForm, confirm, fields, workspace_of
from annotator.ui.page import Page, Tile, card, evenly, sheet
from annotator.ui.table import Cell, Table, field_name, interval, rate, share_bar
from annotator.ui.widgets import STRETCH, EmptyState, Label, button
from annotator.ui.wording import counted

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

SAMPLE_SIZE = 50
TO_CODE = Query(states=(State.BLIND,))
ABOUT = (
    "Two people code each report of a random sample, seeing neither the suggestions nor each "
    "other.\nThat measures how well they agree, and how far the model can be trusted in bulk."
)
KAPPA = (
    "Cohen's kappa is agreement beyond chance: 1 is perfect and 0 is chance. It has no value "
    "where every answer was the same."
)


class Figures(NamedTuple):
    agreement: Agreement
    states: dict[State, int]


def show(window: "MainWindow") -> None:
    DoubleCodingPage(window).present()


def draw_sample(window: "MainWindow") -> None:
    workspace, scope = workspace_of(window), Scope(window)
    size = QSpinBox(minimum=1, maximum=10_000, value=SAMPLE_SIZE, suffix=" reports")

    def drawn(ids: list[int]) -> None:
        offer = ("Code them", lambda: window.show_query(TO_CODE))
        window.notices.tell(f"Drew {counted(len(ids), 'report')} for double coding.", [offer])

    def submit(form: Form) -> None:
        wanted, query = size.value(), scope.query
        form.attempt("Drawing", lambda _: workspace.run(blind.start_sample, wanted, query), drawn)

    text = (
        "They are drawn at random from reports that nobody has begun, and come up in each "
        "coder's list with the suggestions hidden."
    )
    form = SimpleForm(window, "Draw a sample to code twice", text, "Draw", submit)
    form.add(fields({"Size": size, "From": scope}))
    form.present(size)


class DoubleCodingPage(Page):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, "Double coding")
        self._end = button("End the sample…", self._ask_to_end)
        self._code = button("Code them", lambda: window.show_query(TO_CODE))
        self._more = button("Draw more…", lambda: draw_sample(window))
        self._settle = button("Adjudicate", window.action["adjudicate"].trigger, "primary")
        for tool in (self._end, self._more, self._code, self._settle):
            self.tools.addWidget(tool)
            tool.hide()
        self.twice, self.waiting = Tile("Coded twice"), Tile("Waiting for a coder")
        self.differing, self.spans = Tile("To adjudicate"), Tile("Size spans, F1")
        headings = ("Field", "Reports", "Kappa", "Agreed", "95% interval", "")
        empty = "Agreement shows here once a report has been coded twice."
        self.table = Table("Agreement by field", headings, [5], empty, fitted=20)
        self.content = self.keep(
            sheet(
                evenly(self.twice, self.waiting, self.differing, self.spans),
                card(
                    "Agreement by field",
                    "Between the first two coders, before adjudication",
                    self.table,
                    Label(KAPPA, "caption", wrap=True),
                ),
                STRETCH,
            )
        )

    def fetch(self, progress: OnProgress) -> Figures:
        return Figures(self.workspace.run(blind.agreement), self.workspace.run(worklist.counts))

    def show_answer(self, figures: Figures) -> None:
        agreement, states = figures
        waiting, differing = states[State.BLIND], states[State.ADJUDICATE]
        self._more.setVisible(agreement.sample > 0)
        self._end.setVisible(waiting > 0)
        self._code.setVisible(waiting > 0)
        self._settle.setVisible(differing > 0)
        if not agreement.sample:
            offer = ("Draw a sample…", lambda: draw_sample(self.main))
            self.show_face(EmptyState("eye-off-outline", "No sample yet", ABOUT, [offer]))
            return
        self.twice.show_figure(
            f"{agreement.coded_twice:,}", f"of {agreement.sample:,} in the sample"
        )
        self.waiting.show_figure(f"{waiting:,}", "for a first or a second coding")
        self.differing.show_figure(
            f"{differing:,}", "where the coders differ", "warning" if differing else ""
        )
        f1, marked = agreement.span_f1, counted(agreement.size_reports, "report")
        self.spans.show_figure("–" if f1 is None else f"{f1:.2f}", f"{marked} marked twice")
        self.table.fill(
            [
                [
                    field_name(field.field),
                    f"{field.agreed.count:,}",
                    Cell("–" if field.kappa is None else f"{field.kappa:.2f}", bold=True),
                    rate(field.agreed.rate or 0),
                    Cell(interval(field.agreed), "muted"),
                    share_bar(field.agreed),
                ]
                for field in agreement.fields
            ]
        )
        self.show_face(self.content)

    def _ask_to_end(self) -> None:
        window, workspace = self.main, self.workspace
        text = (
            "Reports that nobody has coded go back to ordinary review, and a single coding "
            "stands as confirmed. The figures so far are kept."
        )

        def end() -> None:
            window.background.run(lambda: workspace.run(blind.end_sample))

        confirm(window, "End double coding?", text, "End it", end, "primary")
