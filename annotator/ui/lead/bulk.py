"""Accepting sure suggestions, or clearing non-reportable reports, with the measured risk shown."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox

from annotator.domain.oversight import BulkOutcome, BulkPreview, Share
from annotator.domain.worklist import Query, State
from annotator.store import bulk
from annotator.ui.choosing import Scope
from annotator.ui.fetching import Fetcher
from annotator.ui.form import Form, fields, workspace_of
from annotator.ui.lead.double_coding import draw_sample
from annotator.ui.page import Tile, evenly
from annotator.ui.table import interval, rate
from annotator.ui.widgets import Banner, Label
from annotator.ui.wording import counted

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

AUDIT_PERCENT = 5
FEWEST_FOR_A_RATE = 30  # "100%" of three reports would reassure, and mean nothing.
MARKED = "They are marked machine-accepted everywhere, and are never trained on."
TOO_FEW = "Too few blind-coded reports measure this to rely on it."
UNMEASURED = "Nobody knows yet how often this is wrong here: no blind-coded report measures it."


class BulkForm(Form):
    """Accepting and clearing each keep a threshold of their own."""

    def __init__(self, window: "MainWindow", reportable: bool) -> None:
        if reportable:
            title, text = "Accept in bulk", "Takes sure codes as they are, with no review."
        else:
            title, text = "Clear non-reportables", "Takes sure non-reportables off the list."
        self._verb, default = ("Accept", 97.0) if reportable else ("Clear", 99.0)
        super().__init__(window, title, f"{text} {MARKED}", self._verb, width=560)
        self._reportable, self._workspace = reportable, workspace_of(window)
        self._setting = f"{self._verb.lower()}_threshold"
        self.threshold = QDoubleSpinBox(minimum=50, maximum=99.9, decimals=1, suffix="% sure")
        self.threshold.setValue(float(str(window.settings.value(self._setting, default, float))))
        self.scope = Scope(window)
        self.audit = QSpinBox(maximum=100, value=AUDIT_PERCENT, suffix="%, drawn at random")
        self.eligible = Tile("Sure enough")
        self.risk = Tile("Measured accuracy" if reportable else "Measured miss rate")
        self.basis = Label(kind="muted", wrap=True)
        self.unmeasured = Banner(UNMEASURED, offers=[("Draw a sample", self._draw_sample)])
        rows = {"At least": self.threshold, "From": self.scope, "Leave for review": self.audit}
        self.add(fields(rows), evenly(self.eligible, self.risk), self.basis, self.unmeasured)
        self.unmeasured.hide()
        self._previewer = Fetcher(window, self, self._show_preview, self.fail)
        self.threshold.valueChanged.connect(self._preview)
        self.scope.currentIndexChanged.connect(self._preview)
        # A stray Enter while typing a threshold must not accept thousands of reports.
        self.go.setDefault(False)
        self._preview()

    def submit(self) -> None:
        window, workspace, threshold = self.main, self._workspace, self.threshold.value()
        asked = (threshold / 100, self._reportable, self.audit.value() / 100, self.scope.query)

        def done(outcome: BulkOutcome) -> None:
            window.settings.setValue(self._setting, threshold)
            text = (
                f"{self._verb}ed {counted(outcome.accepted, 'report')}, and left "
                f"{outcome.sent_to_review:,} for review. Ctrl+Z undoes it."
            )
            accepted = Query(states=(State.MACHINE_ACCEPTED,))
            window.notices.tell(text, [("Show them", lambda: window.show_query(accepted))])
            window.review.set_query(window.query, follow=True)

        self.attempt(f"{self._verb}ing", lambda _: workspace.run(bulk.accept, *asked), done)

    def _preview(self) -> None:
        workspace = self._workspace
        asked = (self.threshold.value() / 100, self._reportable, self.scope.query)
        self.go.setEnabled(False)
        self._previewer.ask(lambda _: workspace.run(bulk.preview, *asked), pause=True)

    def _show_preview(self, preview: BulkPreview) -> None:
        self.eligible.show_figure(counted(preview.eligible, "report"), "now waiting for review")
        measured = preview.accuracy if self._reportable else preview.missed
        if measured.rate is None:
            self.risk.show_figure("Unknown", "", "warning")
        elif measured.count < FEWEST_FOR_A_RATE:
            figure = f"{measured.hits} of {measured.count}"
            self.risk.show_figure(figure, f"95% interval: {interval(measured)}", "warning")
        else:
            self.risk.show_figure(rate(measured.rate), f"95% interval: {interval(measured)}")
        self.unmeasured.label.setText(TOO_FEW if measured.count else UNMEASURED)
        self.unmeasured.setVisible(measured.count < FEWEST_FOR_A_RATE)
        left_out = (
            f"Left out: {preview.left_out:,} more with several tumours, an addendum, an unread "
            "page, a warning or an edit."
        )
        notes = [measured.count and self._basis_of(measured), preview.left_out and left_out]
        self.basis.say(" ".join(note for note in notes if note))
        self.go.setEnabled(preview.eligible > 0)

    def _basis_of(self, share: Share) -> str:
        if self._reportable:
            return (
                f"Of {counted(share.count, 'blind-coded report')} that this would have accepted, "
                f"{share.hits:,} had the right reportability, site, histology and side."
            )
        return (
            f"Of {counted(share.count, 'blind-coded report')} with a reportable tumour, this "
            f"would have cleared {share.hits:,}."
        )

    def _draw_sample(self) -> None:
        self.dismiss()
        draw_sample(self.main)


def show(window: "MainWindow", reportable: bool) -> None:
    form = BulkForm(window, reportable)
    form.present(form.threshold)
