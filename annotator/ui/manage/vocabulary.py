"""The registry's own synonyms, its reportability table, and PathCHART."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTableView, QTabWidget, QWidget

from annotator.domain.fields import Field
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.progress import OnProgress
from annotator.domain.review import Change
from annotator.store import settings
from annotator.ui.choosing import file_to_open
from annotator.ui.form import inform
from annotator.ui.manage.reportability import RulesTab
from annotator.ui.notices import explain
from annotator.ui.page import SPACE, Page
from annotator.ui.table import Cell, Table
from annotator.ui.theme import MARGIN, Tone
from annotator.ui.widgets import (
    STRETCH,
    EmptyState,
    Label,
    button,
    column,
    frame,
    line_edit,
    named,
    row,
)
from annotator.ui.wording import counted
from annotator.vocabulary.catalogue import default_catalogue
from annotator.vocabulary.loaders import Loaded
from annotator.workflows import vocabulary
from annotator.workflows.workspace import Workspace

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
SYNONYMS = (
    "Your laboratories' words for a site or a histology. The picker finds them at once, and the "
    "model looks for them in reports. A file needs a column of codes and one of terms, as "
    "SEER's ICD-O-3 term list has."
)
PATHCHART = (
    "SEER's PathCHART rates each site with each histology as valid, unlikely or impossible. "
    "With it, the check of site against histology follows that table. It warns and never blocks."
)


def show(window: "MainWindow") -> None:
    VocabularyPage(window).present()


class VocabularyPage(Page):
    def __init__(self, window: "MainWindow") -> None:
        subtitle = "Changes are saved at once, and unreviewed reports get new suggestions"
        super().__init__(window, "Vocabulary", subtitle)
        self.synonyms, self.rules = SynonymsTab(self), RulesTab(window)
        offers = [
            ("Load PathCHART…", self._load_pathchart),
            ("Remove it", lambda: self.save(vocabulary.remove_pathchart)),
        ]
        self.pathchart = EmptyState("table-check", "", PATHCHART.replace(". ", ".\n", 1), offers)
        self.tabs = QTabWidget(documentMode=True)
        named(self.tabs.tabBar(), "Parts of the vocabulary")
        self.tabs.addTab(self.synonyms, "Synonyms")
        self.tabs.addTab(self.rules, "Reportability")
        self.tabs.addTab(self.pathchart, "Site and histology")
        self.content = self.keep(frame(column(self.tabs), padding=(6, 0)))

    def concerns(self, change: Change) -> bool:
        return change.settings

    def fetch(self, progress: OnProgress) -> tuple[LocalVocabulary, list[list[Cell]]]:
        local, catalogue = self.workspace.run(settings.vocabulary), default_catalogue()

        def name_of(code: str) -> str:
            return catalogue.name_of(Field.HISTOLOGY if "/" in code else Field.SITE, code)

        newest_first = reversed(local.synonyms)
        return local, [[Cell(t), Cell(c, bold=True), Cell(name_of(c))] for c, t in newest_first]

    def show_answer(self, answer: tuple[LocalVocabulary, list[list[Cell]]]) -> None:
        local, synonyms = answer
        self.synonyms.show_synonyms(synonyms)
        self.rules.show_vocabulary(local)
        pairs = sum(map(len, local.site_histologies.values()))
        loaded = f"PathCHART is loaded: {counted(pairs, 'combination')}"
        self.pathchart.title.setText(loaded if pairs else "The bundled check is in use")
        self.pathchart.buttons[1].setVisible(pairs > 0)
        self.show_face(self.content)

    def save(self, change: Callable[[Workspace], object]) -> None:
        workspace = self.workspace
        self.main.background.run(lambda: change(workspace))

    def load(self, title: str, loader: Callable[[Workspace, Path], Loaded], noun: str) -> None:
        window, workspace = self.main, self.workspace

        def done(loaded: Loaded) -> None:
            text = f"Loaded {counted(loaded.added, noun)}."
            if not loaded.skipped:
                window.notices.tell(text)
                return

            def list_them() -> None:
                table = Table("Rows left out", ("Row and cause",), [0], fitted=12)
                table.fill([[line] for line in loaded.skipped])
                inform(window, "Rows left out", "", table)

            left = f"{text} {counted(len(loaded.skipped), 'row')} could not be used."
            window.notices.warn(left, [("Show", list_them)])

        def chosen(path: Path) -> None:
            window.jobs.start(f"Loading {noun}s", lambda _: loader(workspace, path), done)

        file_to_open(window, title, TABLES, chosen)

    def _load_pathchart(self) -> None:
        self.load("Load PathCHART", vocabulary.load_pathchart, "combination")


class SynonymsTab(QWidget):
    def __init__(self, page: VocabularyPage) -> None:
        super().__init__()
        self._page = page
        self._all: list[list[Cell]] = []
        self.term = line_edit("Term", "A term, as the reports write it")
        self.code = line_edit("Code", "C50.4 or 8500/3")
        self.code.setFixedWidth(140)
        for box in (self.term, self.code):
            box.returnPressed.connect(self._add)
        self.error = Label(tone=Tone.DANGER, wrap=True)
        self.search = line_edit("Search the synonyms", "Search")
        self.search.setFixedWidth(260)
        self.search.textChanged.connect(self._show_matching)
        self.count = Label(kind="muted")
        self.table = Table("Synonyms", ("Term", "Code", "Name"), [0, 2])
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.remove = button("Remove", self._remove)
        self.table.moved.connect(lambda: self.remove.setEnabled(bool(self.table.selected)))
        load = button(
            "Load a list…", lambda: page.load("Load synonyms", vocabulary.load_synonyms, "synonym")
        )
        adding = row(self.term, self.code, button("Add", self._add, "primary"), load)
        listing = row(self.search, self.count, STRETCH, self.remove)
        about = Label(SYNONYMS, "muted", wrap=True)
        self.setLayout(
            column(about, adding, self.error, self.table, listing, gap=MARGIN, margin=SPACE)
        )
        self.error.hide()

    def show_synonyms(self, rows: list[list[Cell]]) -> None:
        self._all = rows
        self._show_matching()

    def _show_matching(self) -> None:
        sought = self.search.text().strip().casefold()
        rows = [line for line in self._all if any(sought in c.text.casefold() for c in line)]
        self.table.empty_text = "None matches." if self._all else "No synonyms of your own yet."
        self.table.clearSelection()
        self.table.fill(rows)
        self.remove.setEnabled(False)
        self.count.setText(counted(len(rows), "synonym"))

    def _add(self) -> None:
        page, code, term = self._page, self.code.text(), self.term.text()

        def added(_: None) -> None:
            if page.is_shown:
                self.error.hide()
                self.code.clear()
                self.term.clear()
                self.term.setFocus()

        def refused(error: Exception) -> None:
            self.error.say(explain(error)) if page.is_shown else page.main.notices.report(error)

        page.main.background.run(
            lambda: vocabulary.add_synonym(page.workspace, code, term), added, refused
        )

    def _remove(self) -> None:
        rows = [self.table.rows[at] for at in self.table.selected]
        synonyms = [(code.text, term.text) for term, code, _ in rows]
        self._page.save(lambda workspace: vocabulary.remove_synonyms(workspace, synonyms))
