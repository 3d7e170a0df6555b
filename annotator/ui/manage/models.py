"""The workspace's models: compare, switch, roll back, export, import and delete."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtWidgets import QLayout, QWidget

from annotator.domain.models import Verdict
from annotator.domain.oversight import ModelVersion
from annotator.domain.progress import OnProgress
from annotator.domain.review import Change
from annotator.domain.worklist import Query
from annotator.store import models, worklist
from annotator.ui.choosing import file_to_open, file_to_save
from annotator.ui.form import confirm, workspace_of
from annotator.ui.manage.comparison import VERDICTS, ComparisonView
from annotator.ui.page import Page, card, sheet
from annotator.ui.table import Cell, Table
from annotator.ui.theme import MARGIN, Tone
from annotator.ui.widgets import (
    STRETCH,
    Banner,
    ElidedLabel,
    EmptyState,
    Label,
    button,
    column,
    empty,
    frame,
    row,
)
from annotator.ui.wording import counted, local_time, sentence
from annotator.ui.worklist.rows import title_of_row
from annotator.workflows import model_versions
from annotator.workflows.workspace import Workspace

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

SUFFIX = ".model"
LIST_WIDTH = 290
DISPUTED = Query(disputed=True)
BUNDLED = (
    "It came with the program, and has learned nothing from this workspace. Retrain it on what "
    "you have confirmed, and it learns your laboratories' templates and your house rules."
)
IMPORTED = "It was trained elsewhere, so these figures are not from this workspace's reports."


class Listing(NamedTuple):
    versions: list[ModelVersion]
    titles: dict[str, str]
    disputed: int


def show(window: "MainWindow", version: str = "") -> None:
    ModelsPage(window, version).present()


def switch(window: "MainWindow", model: ModelVersion) -> None:
    version, comparison = model.manifest.version, model.manifest.comparison

    def go() -> None:
        _change_model(window, lambda workspace: model_versions.activate(workspace, version))

    if comparison and comparison.verdict is Verdict.WORSE:
        text = f"{comparison.explanation} Roll back returns to the present model."
        confirm(window, "Switch to a model that tested worse?", text, "Switch anyway", go)
    else:
        go()


def roll_back(window: "MainWindow") -> None:
    _change_model(window, model_versions.roll_back)


def _change_model(window: "MainWindow", change: Callable[[Workspace], object]) -> None:
    workspace = workspace_of(window)

    def work(_progress: OnProgress) -> str:
        change(workspace)
        return model_versions.active_version(workspace)

    def done(version: str) -> None:
        window.notices.tell(f"Now using {version}. Unreviewed reports are getting its suggestions.")

    window.jobs.start("Switching the model", work, done)


def import_model(window: "MainWindow") -> None:
    workspace = workspace_of(window)

    def done(model: ModelVersion) -> None:
        window.notices.tell(f"Imported {model.manifest.version}.")
        show(window, model.manifest.version)

    def chosen(path: Path) -> None:
        window.jobs.start(
            "Importing a model", lambda _: model_versions.import_model(workspace, path), done
        )

    file_to_open(window, "Import a model", [SUFFIX, ".zip"], chosen)


def _export(window: "MainWindow", model: ModelVersion) -> None:
    workspace, version = workspace_of(window), model.manifest.version

    def chosen(path: Path) -> None:
        window.jobs.start(
            "Exporting a model",
            lambda _: model_versions.export_model(workspace, version, path),
            lambda _: window.notices.tell(f"Saved the model as {path.name}."),
        )

    def choose() -> None:
        file_to_save(window, "Export the model", version.replace(":", "") + SUFFIX, chosen)

    if model.bundled:
        choose()
    else:
        confirm(window, "Export this model", model_versions.SENSITIVE, "Export…", choose, "primary")


def _delete(window: "MainWindow", version: str) -> None:
    workspace = workspace_of(window)
    text = "This cannot be undone. Decisions, and models trained from this one, stay as they are."

    def delete() -> None:
        window.background.run(lambda: workspace.run(models.remove, version))

    confirm(window, f"Delete {version}?", text, "Delete", delete)


def _origin(model: ModelVersion) -> str:
    manifest, settings = model.manifest, model.manifest.settings
    if model.bundled:
        return f"Bundled  ·  Encoder {manifest.base_encoder}"
    try:
        made = local_time(manifest.created)
    except ValueError:  # An imported manifest may hold any text.
        made = manifest.created
    facts = [
        f"{'Imported' if model.imported else 'Trained'} by {model.coder}",
        f"made {made} from {manifest.parent or manifest.base_encoder}",
        counted(manifest.labelled_reports, "labelled report"),
        f"{counted(settings.epochs, 'epoch')}, {counted(settings.trained_layers, 'layer')}",
        f"learning rate {settings.learning_rate:.2g}",
        f"seed {settings.seed}",
    ]
    return "  ·  ".join(facts)


def _list_row(model: ModelVersion) -> list[Cell]:
    comparison = model.manifest.comparison
    if model.bundled or model.imported or not comparison:
        kind = "Bundled" if model.bundled else "Imported"
        mark = Cell("", "muted", "package-variant-closed", note=kind)
    else:
        look = VERDICTS[comparison.verdict]
        mark = Cell("", look.tone, look.icon, note=sentence(comparison.verdict))
    name = Cell(model.manifest.version, note="in use" if model.active else "")
    return [mark, name]


class ModelsPage(Page):
    def __init__(self, window: "MainWindow", version: str = "") -> None:
        super().__init__(window, "Models")
        self._wanted = version
        self._listing = Listing([], {}, 0)
        self.comparison: ComparisonView | None = None
        for name, title in (
            ("import_model", "Import…"),
            ("roll_back", "Roll back"),
            ("retrain", "Retrain…"),
        ):
            self.tools.addWidget(button(title, window.action[name].trigger))
        self.list = Table("Model versions", ("", "Version"), [1])
        self.list.moved.connect(self._show_selected)
        self.list.setFixedWidth(LIST_WIDTH)
        self._detail = column(gap=MARGIN)
        content = QWidget()
        content.setLayout(row(self.list, sheet(self._detail, STRETCH), gap=0))
        self.content = self.keep(content)

    def concerns(self, change: Change) -> bool:
        return change.settings

    def fetch(self, progress: OnProgress) -> Listing:
        run, versions = self.workspace.run, model_versions.versions(self.workspace)
        named = {change.report_id for model in versions for change in model.changes}
        ids = tuple(int(name) for name in named if name.isdecimal())
        rows = run(worklist.rows, Query(report_ids=ids), limit=len(ids)) if ids else []
        titles = {str(row.report_id): title_of_row(row) for row in rows}
        return Listing(versions, titles, run(worklist.count, DISPUTED))

    def show_answer(self, listing: Listing) -> None:
        self._listing, versions = listing, listing.versions
        if not versions:
            text = "The bundled model is damaged. Import one, or install the program again."
            self.show_face(EmptyState("school-outline", "There is no model", text))
            return
        active = next((model.manifest.version for model in versions if model.active), "")
        names = [model.manifest.version for model in versions]
        wanted = next((name for name in (self._wanted, active) if name in names), names[0])
        self.subtitle.setText(f"Suggestions come from {active}" if active else "")
        self.list.clearSelection()
        self.list.fill([_list_row(model) for model in versions])
        self.list.setColumnWidth(0, 30)
        self.list.selectRow(names.index(wanted))
        self.show_face(self.content)
        if self.hasFocus():
            self.list.setFocus()

    def _show_selected(self) -> None:
        if not self.list.selected:
            return
        model = self._listing.versions[self.list.selected[0]]
        self._wanted, comparison = model.manifest.version, model.manifest.comparison
        empty(self._detail)
        self._detail.addWidget(frame(self._heading(model), "card", (14, 10)))
        self.comparison = None
        if model.bundled:
            self._detail.addWidget(
                card("The bundled model", "", Label(BUNDLED, "muted", wrap=True))
            )
        elif comparison:
            if model.imported:
                self._detail.addWidget(Banner(IMPORTED, Tone.ACCENT))
            self.comparison = ComparisonView(
                comparison, model.changes, self._listing.titles, self.main.open_report
            )
            self._detail.addWidget(self.comparison)
        if disputed := self._listing.disputed:
            text = f"Retraining found likely label mistakes on {counted(disputed, 'report')}."
            offer = ("Review them", lambda: self.main.show_query(DISPUTED))
            self._detail.addWidget(Banner(text, Tone.WARNING, [offer]))

    def _heading(self, model: ModelVersion) -> QLayout:
        window, manifest = self.main, model.manifest
        name = row(ElidedLabel(manifest.version, "heading"))
        if model.active:
            name.addWidget(Label("In use", "chip", Tone.GOOD))
        name.addStretch(1)
        if not (model.active or model.bundled):
            name.addWidget(button("Delete…", lambda: _delete(window, manifest.version)))
        name.addWidget(button("Export…", lambda: _export(window, model)))
        if not model.active:
            better = manifest.comparison and manifest.comparison.verdict is Verdict.BETTER
            kind = "primary" if better and not model.imported else ""
            name.addWidget(button("Switch to this model", lambda: switch(window, model), kind))
        return column(name, Label(_origin(model), "caption", wrap=True), gap=4)
