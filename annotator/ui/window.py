"""The frame around the pages: it holds the workspace, the commands and the background work."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSettings, QSize, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from annotator.domain.review import Change
from annotator.domain.worklist import Query
from annotator.ui import theme
from annotator.ui.background import Background
from annotator.ui.command import fill_menus, in_menu_order, make_action
from annotator.ui.commands import COMMANDS
from annotator.ui.desk import Desk
from annotator.ui.importer import Importer
from annotator.ui.job_bar import JobBar
from annotator.ui.lead import commands as lead
from annotator.ui.manage import commands as manage
from annotator.ui.manage.workspaces import ask_to_drop_edits, opened
from annotator.ui.notices import Notices, explain
from annotator.ui.prompt import Prompt
from annotator.ui.review import Review
from annotator.ui.step_titles import StepTitles
from annotator.ui.welcome import Welcome
from annotator.ui.widgets import ElidedLabel, EmptyState, action_button, frame, row
from annotator.workflows.workspace import Workspace

TITLE = "Pathology Annotator"
FRAME = QSize(16, 48)  # Room for the title bar and the borders.
QUIET_TOOLS = ("undo", "redo", "keys")


class MainWindow(QMainWindow):
    workspace_changed = Signal(object)  # The Workspace, or None.
    open_failed = Signal(object, object, object)  # The error, the folder and the options.
    changed = Signal(object)  # A Change that was saved, here or elsewhere.

    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.settings = settings
        theme.apply(self.theme_choice)
        self.workspace: Workspace | None = None
        self.background = Background(self)
        self.jobs: JobBar = JobBar(self.background)
        self.pages = QStackedWidget()
        self.setCentralWidget(self.pages)
        self.notices: Notices = Notices(self)
        self.background.failed.connect(self.notices.report)
        self.review: Review = Review(self.background, self.notices)
        self.prompt: Prompt | None = None
        self.importer: Importer = Importer(self)

        self.commands = (*COMMANDS, *manage.COMMANDS, *lead.COMMANDS)
        self.action = {command.name: make_action(command, self) for command in self.commands}
        self.desk: Desk = Desk(self)
        self.welcome = Welcome(self)
        self._page: QWidget | None = None
        self.pages.addWidget(self.desk)
        self.pages.addWidget(self.welcome)
        fill_menus(self.menuBar(), self.commands, self.action)
        self._add_bars()
        StepTitles(self)

        self.changed.connect(self.review.note_change)
        self.review.changed.connect(self.update_commands)
        self.jobs.changed.connect(self.update_commands)
        self.desk.worklist.counted.connect(self._show_home)
        self.setAcceptDrops(True)
        self.setWindowTitle(TITLE)
        self.resize(QSize(1600, 1000).boundedTo(self.screen().availableSize() - FRAME))
        self.setMinimumSize(1080, 580)
        self.restoreGeometry(self.remembered("geometry"))
        self.show_page(EmptyState("microscope", TITLE, "Opening the workspace…"))
        manage.attach(self)
        lead.attach(self)

    def open_workspace(self, folder: Path | None, **options: Any) -> None:
        """`options` go to `Workspace.open`. If that fails, the present workspace stays open."""

        def failed(error: Exception) -> None:
            if self.workspace:
                self.notices.report(error)
            else:
                again = ("Try again", lambda: self.open_workspace(folder, **options))
                title = "The workspace could not be opened"
                self.show_page(EmptyState("folder-alert-outline", title, explain(error), [again]))
            self.open_failed.emit(error, folder, options)

        self.background.run(lambda: opened(folder, **options), self.set_workspace, failed)

    def set_workspace(self, workspace: Workspace | None) -> None:
        """Takes charge of `workspace`. The last one is closed, and nothing of it stays in view."""
        previous, self.workspace = self.workspace, workspace
        self.close_prompt()
        self.jobs.cancel_all()
        self.background.disown()
        self.notices.forget()
        if previous:
            # Behind the edits that are still waiting to be saved.
            self.background.run(previous.close)
        if workspace:
            workspace.subscribe(lambda change: self._relay(workspace, self.changed.emit, change))
            workspace.on_problem(lambda error: self._relay(workspace, self.notices.report, error))
        self.review.set_workspace(workspace)
        self.desk.set_workspace(workspace)
        self.show_workspace_name()
        if workspace:
            self.show_review()
        else:
            self.show_page(EmptyState("folder-outline", "No workspace is open"))
        self.workspace_changed.emit(workspace)

    def show_workspace_name(self) -> None:
        workspace = self.workspace
        self.setWindowTitle(f"{workspace.name} – {TITLE}" if workspace else TITLE)
        self._signing.setText(f"Signing as {workspace.coder}" if workspace else "")

    def show_page(self, page: QWidget) -> None:
        """Puts `page` in place of the desk. It is deleted when another takes its place."""
        self.close_prompt()
        if page is not self._page:
            self._drop_page()
            self._page = page
            self.pages.addWidget(page)
        self.pages.setCurrentWidget(page)
        self.update_commands()

    def show_review(self) -> None:
        if self.workspace:
            self._drop_page()
            self._show_home()
            self.desk.focus_work()

    def ask(
        self,
        title: str,
        text: str,
        fields: Mapping[str, QWidget],
        verb: str,
        then: Callable[[], object],
        lasting: bool = False,
    ) -> None:
        """Shows a `Prompt`. Unless `lasting`, it closes when another report opens."""
        self.close_prompt()
        self.prompt = Prompt(self, title, text, fields, verb, then)
        self.prompt.closed.connect(self._prompt_closed)
        if not lasting:
            self.review.opened.connect(self.prompt.dismiss)
        self.update_commands()

    def close_prompt(self) -> None:
        if self.prompt:
            self.prompt.dismiss()

    def open_report(self, report_id: int) -> None:
        self.show_review()
        self.review.open(report_id)

    @property
    def at_desk(self) -> bool:
        return self.pages.currentWidget() is self.desk

    @property
    def query(self) -> Query:
        """The worklist's present filter, search and order."""
        return self.review.query

    def show_query(self, query: Query) -> None:
        self.show_review()
        self.desk.worklist.set_query(query)

    @property
    def theme_choice(self) -> str:
        return str(self.settings.value("theme", "system"))

    def set_theme(self, choice: str) -> None:
        self.settings.setValue("theme", choice)
        theme.apply(choice)

    def remembered(self, name: str) -> QByteArray:
        value = self.settings.value(name)
        return value if isinstance(value, QByteArray) else QByteArray()

    def update_commands(self) -> None:
        for command in self.commands:
            action = self.action[command.name]
            action.setEnabled(command.enabled(self))
            if command.checked:
                action.setChecked(command.checked(self))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.workspace and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.importer.start([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])
        event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.review.in_hand.edits:
            ask_to_drop_edits(self, self.close)
            event.ignore()
            return
        self.settings.setValue("geometry", self.saveGeometry())
        self.desk.remember_layout()
        self.hide()
        self.set_workspace(None)
        self.background.close()
        event.accept()

    def _add_bars(self) -> None:
        # The toolbar shares the menus' row: on a small screen, height is what the scan lacks.
        named = [command.name for command in in_menu_order(self.commands) if command.toolbar]
        tools = row(*(action_button(self.action[name], titled=True) for name in named), gap=4)
        tools.addSpacing(theme.MARGIN)
        tools.addLayout(row(*(action_button(self.action[name]) for name in QUIET_TOOLS), gap=2))
        self.toolbar = frame(tools, padding=(theme.GAP, 0))
        self.menuBar().setNativeMenuBar(False)
        self.menuBar().setCornerWidget(self.toolbar)

        self._signing = ElidedLabel(kind="caption")
        self.last_action = ElidedLabel(kind="caption")
        self.review.saved.connect(self.last_action.setText)
        status = self.statusBar()
        status.setSizeGripEnabled(False)
        status.setContentsMargins(theme.GAP, 0, theme.GAP, 0)
        status.setMinimumHeight(30)
        status.addPermanentWidget(self.last_action, 1)
        status.addPermanentWidget(self.jobs)
        status.addPermanentWidget(self._signing)

    def _show_home(self) -> None:
        if self._page is None:
            was_at_desk = self.at_desk
            self.pages.setCurrentWidget(self.welcome if self.desk.worklist.is_empty else self.desk)
            if not was_at_desk:
                self.desk.focus_work()
            self.update_commands()

    def _prompt_closed(self) -> None:
        self.prompt = None
        self.desk.focus_work()
        self.update_commands()

    def _drop_page(self) -> None:
        if self._page is not None:
            self.pages.removeWidget(self._page)
            self._page.deleteLater()
            self._page = None

    def _relay(self, source: Workspace, receiver: Any, news: Change | Exception) -> None:
        """Called on the store's threads."""
        self.background.post(lambda: source is self.workspace and receiver(news))
