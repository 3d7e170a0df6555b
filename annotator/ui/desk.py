"""The review desk: the worklist, the report, and the panel that it is coded in."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractSlider,
    QApplication,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from annotator.domain.review import ReportView
from annotator.domain.sizes import Size
from annotator.domain.worklist import TO_REVIEW, Query, State
from annotator.ui import theme
from annotator.ui.codes.panel import CodesPanel
from annotator.ui.command import key_text
from annotator.ui.history_panel import HistoryPanel
from annotator.ui.panel import Panel
from annotator.ui.patient.panel import PatientPanel
from annotator.ui.report_header import ReportHeader
from annotator.ui.sizes.panel import SizesPanel
from annotator.ui.viewer.pictures import Pictures
from annotator.ui.viewer.viewer import Viewer, opening_span
from annotator.ui.widgets import (
    STRETCH,
    ElidedLabel,
    EmptyState,
    action_button,
    button,
    column,
    frame,
    named,
    row,
    tooltip,
)
from annotator.ui.wording import one_line
from annotator.ui.worklist.filters import signed_apart
from annotator.ui.worklist.panel import WorklistPanel
from annotator.workflows import editing
from annotator.workflows.workspace import Workspace

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

WORKLIST_WIDTH, PANEL_WIDTH, PATIENT_WIDTH = 236, 420, 660
SIZES_TO_CONFIRM, STATUSES_TO_CONFIRM = Query(sizes_confirmed=False), Query(status_confirmed=False)
VIEWER_TOOLS = ("thumbnails", "zoom_out", "zoom_in", "fit_width", "rotate", "find")
SELECTION_TOOLS = {
    "evidence": "Evidence",
    "add_size": "Add as size",
    "section": "Section…",
    "copy": "Copy",
}


class Desk(QWidget):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._window = window
        self.review = review = window.review
        self.pictures = Pictures(window.background)
        self.worklist = WorklistPanel(review)
        self.viewer: Viewer = Viewer(self.pictures)
        self.header = ReportHeader(review, self.viewer, window.action)
        self.codes: CodesPanel = CodesPanel(review, self.viewer)
        self.sizes = SizesPanel(review, self.viewer, self.pictures)
        self.patient = PatientPanel(review, self.viewer, window.action)
        self.history = HistoryPanel(review, self.viewer)
        self.panels: tuple[Panel, ...] = (self.codes, self.sizes, self.patient, self.history)
        self.worklist_wanted: bool = window.settings.value("worklist", True, bool) is True
        self._wants_focus = False

        self._work = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._work.addWidget(self._report_side())
        self._work.addWidget(self._panel_side())
        self._work.setStretchFactor(0, 1)
        show_all = ("Show all reports", lambda: window.show_query(Query()))
        others = [
            ("Go through sizes", self.list_sizes),
            ("Go through statuses", self.list_statuses),
        ]
        self.idle = EmptyState("check-all", "", "", [show_all, *others])
        self._stack = QStackedWidget()
        self._stack.addWidget(self.idle)
        self._stack.addWidget(self._work)
        self._columns = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._columns.addWidget(self.worklist)
        self._columns.addWidget(self._stack)
        self._columns.setStretchFactor(1, 1)
        self.setLayout(column(self._columns))
        self._restore_layout()

        review.opened.connect(self._open)
        review.changed.connect(self._refresh)
        review.upcoming.connect(self._prefetch)
        window.changed.connect(self.worklist.note_change)
        window.changed.connect(self.patient.note_change)
        window.jobs.changed.connect(self._explain_idle)
        theme.events.changed.connect(self._show_marks)
        self.codes.status_wanted.connect(lambda: self.show_panel(self.patient))
        self.patient.finished.connect(lambda: self.show_panel(self.codes))
        self.worklist.counted.connect(self._explain_idle)
        self.worklist.chosen.connect(self.focus_work)
        self.viewer.mark_clicked.connect(self._choose)
        self.viewer.selection_changed.connect(self._offer_selection)
        self.tabs.currentChanged.connect(self._switch)

    @property
    def panel(self) -> Panel:
        return self.panels[self.tabs.currentIndex()]

    def set_workspace(self, workspace: Workspace | None) -> None:
        self.pictures.set_workspace(workspace)
        self.worklist.reset()

    def show_panel(self, panel: Panel) -> None:
        self.tabs.setCurrentWidget(panel)
        self.focus_work()

    def list_sizes(self) -> None:
        self.tabs.setCurrentWidget(self.sizes)
        self._window.show_query(SIZES_TO_CONFIRM)

    def list_statuses(self) -> None:
        self.tabs.setCurrentWidget(self.patient)
        self._window.show_query(STATUSES_TO_CONFIRM)

    def focus_work(self) -> None:
        if self._window.at_desk and not self._window.prompt:
            # With no report, Qt would choose the search box, which keeps Ctrl+Z for itself.
            self.panel.focus_work() if self.review.view else self.idle.buttons[0].setFocus()

    def confirm(self, move_on: bool) -> None:
        if self.review.ready:
            self.focus_work()
            self.panel.confirm(move_on)

    def escape(self) -> None:
        """Undoes one passing thing at each press, and hands the keyboard back to the panel."""
        viewer = self.viewer
        if self._window.prompt:
            self._window.close_prompt()
        elif viewer.find_bar.isVisible():
            viewer.close_find()
        elif viewer.selection:
            viewer.select(None)
        elif viewer.has_overlay:
            viewer.set_overlay(())
            self.review.notices.dismiss("shading")
        elif self.panel.isAncestorOf(QApplication.focusWidget() or self) or not self.review.view:
            self.review.notices.dismiss_all()
        self.focus_work()

    def scroll_screen(self, step: int) -> None:
        """The report, unless the keyboard is in a long list of its own."""
        lists = (self.worklist.table, self.history.area)
        area = next((one for one in lists if one.hasFocus()), self.viewer.face)
        actions = QAbstractSlider.SliderAction
        action = actions.SliderPageStepAdd if step > 0 else actions.SliderPageStepSub
        area.verticalScrollBar().triggerAction(action)

    def show_worklist(self, wanted: bool) -> None:
        self.worklist_wanted = wanted
        if wanted and self.panel is self.patient:
            self.tabs.setCurrentWidget(self.codes)
        self._arrange()

    def remember_layout(self) -> None:
        self.tabs.setCurrentWidget(self.sizes if self.panel is self.sizes else self.codes)
        remembered = {
            "worklist": self.worklist_wanted,
            "columns": self._columns.saveState(),
            "panel_width": self._work.sizes()[1] or self._panel_width,
            "panel": self.tabs.currentIndex(),
            "thumbnails": not self.viewer.thumbnails.isHidden(),
            "zoom": self.viewer.scan.zoom,
            "enlarge_print": self.viewer.scan.enlarges_print,
        }
        for name, value in remembered.items():
            self._window.settings.setValue(name, value)

    def _restore_layout(self) -> None:
        settings = self._window.settings
        self._panel_width = int(str(settings.value("panel_width", PANEL_WIDTH, int)))
        self._widened = False
        if not self._columns.restoreState(self._window.remembered("columns")):
            self._columns.setSizes([WORKLIST_WIDTH, 1000])
        self._work.setSizes([100, self._panel_width])
        self.tabs.setCurrentIndex(int(str(settings.value("panel", 0, int))))
        self.viewer.thumbnails.setVisible(settings.value("thumbnails", False, bool) is True)
        self.viewer.set_zoom(float(str(settings.value("zoom", 1.0, float))))
        self.viewer.scan.enlarge_print(settings.value("enlarge_print", True, bool) is True)
        self._arrange()

    def _report_side(self) -> QWidget:
        actions = self._window.action
        for name in VIEWER_TOOLS:
            self.viewer.tools.addWidget(action_button(actions[name]))
        self.selection_label = ElidedLabel(kind="muted")
        self.selection_tools = {
            name: button(title, actions[name].trigger, "link")
            for name, title in SELECTION_TOOLS.items()
        }
        line = row(gap=0)
        line.addWidget(self.selection_label, 1)
        for name, tool in self.selection_tools.items():
            tool.setToolTip(actions[name].toolTip())
            line.addWidget(tool)
        self._selection_bar = frame(line, "footer", (10, 4))
        self._selection_bar.hide()
        layout = column(self.header, gap=0)
        layout.addWidget(self.viewer, 1)
        layout.addWidget(self._selection_bar)
        return frame(layout)

    def _panel_side(self) -> QWidget:
        actions = self._window.action
        self.tabs = named(QTabWidget(documentMode=True), "What to review")
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for number, panel in enumerate(self.panels):
            self.tabs.addTab(panel, panel.title)
            self.tabs.setTabToolTip(number, tooltip(key_text(f"Ctrl+{number + 1}")))
        self.tabs.setCornerWidget(frame(row(action_button(actions["add_tumour"])), padding=(8, 2)))
        self.confirm_button = button("", actions["confirm"].trigger, "primary")
        self.confirm_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        actions["confirm"].enabledChanged.connect(self.confirm_button.setEnabled)
        actions["next"].setIconText("Skip")
        others = (action_button(actions[name], titled=True) for name in ("flag", "next"))
        footer = frame(row(*others, STRETCH, self.confirm_button, gap=2), "footer", (10, 7))
        layout = column(gap=0)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(footer)
        return frame(layout)

    def _open(self) -> None:
        view, browsing = self.review.view, self.worklist.in_use
        self.viewer.show_report(view)
        self._stack.setCurrentWidget(self._work if view else self.idle)
        for panel in self.panels:
            panel.start()
            if view is None:
                panel.refresh()
        self._arrange()
        self._explain_idle()
        if view:
            self.viewer.mark_words(self.review.query.text.replace('"', " ").split())
            self.viewer.open_at_diagnosis()
        self._wants_focus = not browsing

    def _refresh(self) -> None:
        view = self.review.view
        self.viewer.set_sections(editing.sections_to_show(view) if view else ())
        self.panel.refresh()
        self._show_marks()
        count = len(self.review.labels.sizes or ())
        self.tabs.setTabText(1, f"Sizes ({count})" if count else "Sizes")
        self.confirm_button.setText(f"{self.panel.confirm_title}   {key_text('Ctrl+Return')}")
        if self._wants_focus:
            self._wants_focus = False
            self.focus_work()

    def _show_marks(self) -> None:
        self.viewer.set_marks(self.panel.marks())

    def _switch(self) -> None:
        # Qt hands the keyboard to whatever had it last here, which may have been another patient.
        if last := self.panel.focusWidget():
            last.clearFocus()
        self._arrange()
        self._refresh()
        self.focus_work()
        self._offer_selection()

    def _arrange(self) -> None:
        """The lesion table needs width, and the patient's own reports stand in for the worklist."""
        wide = self.panel is self.patient and self.review.view is not None
        if wide and not self._widened:
            self._panel_width = self._work.sizes()[1] or self._panel_width
        self.worklist.setVisible(not wide and (self.worklist_wanted or not self.review.view))
        if wide != self._widened:
            self._widened = wide
            self._columns.refresh()
            width = max(PATIENT_WIDTH, self._panel_width) if wide else self._panel_width
            self._work.setSizes([self._stack.width() - width, width])

    def _choose(self, owner: Hashable) -> None:
        if isinstance(owner, Size):
            self.show_panel(self.sizes)
        self.panel.choose(owner)

    def _offer_selection(self) -> None:
        words, slot = self.viewer.selected_text, self.codes.slot
        self._selection_bar.setVisible(bool(words))
        self.selection_label.setText(f"“{one_line(words)}”" if words else "")
        self._window.update_commands()
        self.selection_tools["evidence"].setText(f"Evidence for {slot.caption}" if slot else "")
        for name, tool in self.selection_tools.items():
            tool.setVisible(self._window.action[name].isEnabled())

    def _prefetch(self, view: ReportView | None) -> None:
        if view:
            span = opening_span(view)
            self.viewer.scan.prefetch(view, span.start if span else 0)

    def _explain_idle(self) -> None:
        if self._window.importer.running:
            title, text = "Reading…", "The next report opens here as soon as it is ready."
        elif self.worklist.counts is None or self.worklist.model.rowCount():
            title, text = "No report is open", "Choose one from the list."
        elif not any(n for state, n in self.worklist.counts.items() if state is not State.DELETED):
            title, text = "No reports", "Drop some on this window, or restore some from Deleted."
        elif replace(self.review.query, order=TO_REVIEW.order, descending=False) == TO_REVIEW:
            counts = self.worklist.counts
            left = [f"{counts[s]:,} {s}" for s in (State.FLAGGED, State.ADJUDICATE) if counts[s]]
            title = f"All reviewed, but for {' and '.join(left)}" if left else "All reviewed"
            text = "Drop more reports here, or export. Sizes and statuses are confirmed apart."
        elif self.review.query in (SIZES_TO_CONFIRM, STATUSES_TO_CONFIRM):
            title = f"No {signed_apart(self.review.query)} left to confirm"
            text = "Reports that are imported later will wait here."
        else:
            title, text = "Nothing in this list", "Change the search or the filters."
        finished = title.startswith("All reviewed")
        done = finished or title.endswith("left to confirm")
        self.idle.picture.show_icon("check-all" if done else "file-document-outline")
        for other_work in self.idle.buttons[1:]:
            other_work.setVisible(finished)
        self.idle.title.setText(title)
        self.idle.text.setText(text)
