"""The reportability table: its rows, a form for one, and a way to try it."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QWidget

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.domain.local_vocabulary import LocalVocabulary, ReportabilityRule
from annotator.ui.form import Form, fields, workspace_of
from annotator.ui.page import SPACE
from annotator.ui.table import Cell, Table
from annotator.ui.theme import MARGIN
from annotator.ui.widgets import (
    STRETCH,
    ElidedLabel,
    Label,
    button,
    column,
    line_edit,
    restyle,
    row,
)
from annotator.vocabulary.reportability import reportable
from annotator.vocabulary.values import parse_value
from annotator.workflows import vocabulary
from annotator.workflows.vocabulary import Rules

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

ABOUT = "The first row that matches a tumour decides. A tumour that matches none is reportable."
HEADINGS = ("", "Reportable", "Sites", "Histologies", "Behaviours", "From", "Reason")


def _year(text: str) -> int | None:
    if not (text := text.strip()):
        return None
    if not (text.isdecimal() and len(text) == 4):
        raise AnnotatorError("Give the year as four digits, or leave it blank.")
    return int(text)


def _cells(number: int, rule: ReportabilityRule) -> list[Cell | str]:
    verdict = Cell("Yes", "good", "check") if rule.reportable else Cell("No", "muted", "cancel")
    limits = (rule.sites, rule.histologies, rule.behaviours, str(rule.from_year or ""))
    shown = (Cell(limit) if limit else Cell("Any", "muted") for limit in limits)
    return [Cell(str(number), "muted"), verdict, *shown, rule.note]


class RuleForm(Form):
    """Edits the row `at`, or with `new` puts one before it."""

    def __init__(self, window: "MainWindow", rules: Rules, at: int, new: bool) -> None:
        title = "New row" if new else f"Row {at + 1}"
        super().__init__(window, title, "A blank matches everything.", "Save")
        self._rules, self._at, self._new = rules, at, new
        rule = ReportabilityRule(True) if new else rules[at]
        self.verdict = QComboBox()
        self.verdict.addItems(["Not reportable", "Reportable"])
        self.verdict.setCurrentIndex(rule.reportable)
        self.boxes = {}
        for name, example, value in (
            ("Sites", "C70-C72, C75.1", rule.sites),
            ("Histologies", "8000-8005, 8090", rule.histologies),
            ("Behaviours", "2, 3", rule.behaviours),
            ("From year", "The first year of diagnosis", str(rule.from_year or "")),
            ("Reason", "Shown to the coder", rule.note),
        ):
            self.boxes[name] = line_edit(name, example)
            self.boxes[name].setText(value)
        self.add(fields({"These are": self.verdict, **self.boxes}))

    def submit(self) -> None:
        sites, histologies, behaviours, year, note = (box.text() for box in self.boxes.values())
        verdict = bool(self.verdict.currentIndex())
        rule = ReportabilityRule(verdict, sites, histologies, behaviours, _year(year), note)
        workspace, seen, at = workspace_of(self.main), self._rules, self._at
        rules = [*seen[:at], rule, *seen[at + (not self._new) :]]
        self.attempt(
            "Saving", lambda _: vocabulary.set_rules(workspace, seen, rules), lambda _: None
        )


class RulesTab(QWidget):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._window = window
        self._local = LocalVocabulary()
        self._rules: Rules = ()
        self.table = Table("Reportability table", HEADINGS, [6], "The table has no rows.")
        self.table.chosen.connect(lambda: self._edit(new=False))
        self.table.moved.connect(self._enable)
        self._for_a_row = [
            button("Edit…", lambda: self._edit(new=False)),
            button("Remove", self._remove),
            button("Up", lambda: self._move(-1), icon="arrow-up"),
            button("Down", lambda: self._move(1), icon="arrow-down"),
        ]
        self.reset = button("Back to the bundled table", lambda: self._save(None))
        add = button("Add a row…", lambda: self._edit(new=True), "primary")
        self.trial = [
            line_edit(f"{name} to try", example)
            for name, example in (("Site", "C44.3"), ("Histology", "8090/3"), ("Year", "Year"))
        ]
        for box in self.trial:
            box.setFixedWidth(90)
            box.textChanged.connect(self._try)
        self.outcome = ElidedLabel()
        trying = row(Label("Try it", "muted"), *self.trial)
        trying.addWidget(self.outcome, 1)
        tools = row(add, *self._for_a_row, STRETCH, self.reset)
        about = Label(ABOUT, "muted", wrap=True)
        self.setLayout(column(about, tools, self.table, trying, gap=MARGIN, margin=SPACE))

    def show_vocabulary(self, local: LocalVocabulary) -> None:
        self._local = local
        self._show_rules(vocabulary.rules_of(local))
        self.reset.setEnabled(local.reportability is not None)
        self._try()

    def _show_rules(self, rules: Rules) -> None:
        self._rules = rules
        self.table.fill([_cells(number, rule) for number, rule in enumerate(rules, 1)])
        self._enable()

    def _enable(self) -> None:
        for tool in self._for_a_row:
            tool.setEnabled(bool(self.table.selected))

    def _edit(self, new: bool) -> None:
        form = RuleForm(self._window, self._rules, next(iter(self.table.selected), 0), new)
        form.present(form.verdict)

    def _remove(self) -> None:
        [at] = self.table.selected
        self._save([*self._rules[:at], *self._rules[at + 1 :]])

    def _move(self, step: int) -> None:
        [at], rules = self.table.selected, list(self._rules)
        if 0 <= at + step < len(rules):
            rules.insert(at + step, rules.pop(at))
            self._save(rules)
            self.table.selectRow(at + step)

    def _save(self, rules: Rules | None) -> None:
        """Shown at once, so that a second click builds on the first."""
        workspace, seen = workspace_of(self._window), self._rules
        if rules is not None:
            self._show_rules(rules)
        self._window.background.run(lambda: vocabulary.set_rules(workspace, seen, rules))

    def _try(self) -> None:
        site, histology, year = (box.text() for box in self.trial)
        text, tone = "", "muted"
        try:
            if site.strip() and histology.strip():
                codes = parse_value(Field.SITE, site), parse_value(Field.HISTOLOGY, histology)
                verdict, reason = reportable(*codes, _year(year), self._local)
                text, tone = f"{'Reportable' if verdict else 'Not reportable'}: {reason}", ""
        except AnnotatorError as error:
            text = str(error)
        self.outcome.setText(text)
        restyle(self.outcome, tone=tone)
