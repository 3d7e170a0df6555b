"""A page that takes the desk's place, and the cards and tiles that it is made of."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QStackedWidget, QWidget

from annotator.domain.progress import OnProgress
from annotator.domain.review import Change
from annotator.ui.fetching import Fetcher
from annotator.ui.form import workspace_of
from annotator.ui.notices import explain
from annotator.ui.theme import MARGIN
from annotator.ui.widgets import (
    STRETCH,
    ElidedLabel,
    EmptyState,
    Label,
    column,
    frame,
    icon_button,
    restyle,
    row,
)

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

SPACE = 16


class Page(QWidget):
    """`fetch` runs off the GUI thread, at first and after each change that `concerns` the page."""

    def __init__(self, window: "MainWindow", title: str, subtitle: str = "") -> None:
        super().__init__()
        self.main, self.workspace = window, workspace_of(window)
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.subtitle = ElidedLabel(subtitle, "muted")
        self.tools = row()
        back = icon_button("arrow-left", "Back (Esc)", self.leave)
        header = row(back, Label(title, "heading"), gap=10)
        header.addWidget(self.subtitle, 1)
        header.addLayout(self.tools)
        top = frame(header, "header", (MARGIN, 0))
        top.setFixedHeight(50)
        self._faces = QStackedWidget()
        self._faces.addWidget(QWidget())
        self._content: QWidget | None = None
        self.setLayout(column(top, self._faces, gap=0))
        self.fetcher = Fetcher(window, self, self.show_answer, self.show_failure)
        self.bind("Esc", self.leave)
        window.changed.connect(self._note_change)

    def present(self) -> None:
        self.main.close_prompt()
        self.main.show_page(self)
        self.setFocus()
        self.reload()

    @property
    def is_shown(self) -> bool:
        """Safe to ask of a page that has been deleted."""
        return self.main.pages.currentWidget() is self

    def leave(self) -> None:
        self.main.show_review()

    def bind(self, keys: str, run: Callable[[], object]) -> None:
        shortcut = QShortcut(QKeySequence(keys), self, autoRepeat=False)
        shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        shortcut.activated.connect(run)

    def fetch(self, progress: OnProgress) -> Any:
        raise NotImplementedError

    def show_answer(self, answer: Any) -> None:
        raise NotImplementedError

    def concerns(self, change: Change) -> bool:
        return True

    def reload(self) -> None:
        self.fetcher.ask(self.fetch)

    def show_failure(self, error: Exception) -> None:
        again = [("Try again", self.reload)]
        self.show_face(EmptyState("alert-outline", "This cannot be shown", explain(error), again))

    def keep(self, content: QWidget) -> QWidget:
        """The page's usual face, which stays while an empty state is shown in its place."""
        self._content = content
        self._faces.addWidget(content)
        return content

    @property
    def face(self) -> QWidget | None:
        return self._faces.currentWidget()

    def show_face(self, face: QWidget) -> None:
        old = self.face
        if face is old:
            return
        if face is not self._content:
            self._faces.addWidget(face)
        had_focus = self.hasFocus() or bool(old and old.isAncestorOf(self.focusWidget() or self))
        self._faces.setCurrentWidget(face)
        if had_focus:
            offers = face.buttons if isinstance(face, EmptyState) else []
            (offers[0] if offers else self).setFocus()
        if old and old is not self._content:
            self._faces.removeWidget(old)
            old.deleteLater()

    def _note_change(self, change: Change) -> None:
        if self.concerns(change):
            self.fetcher.ask(self.fetch, pause=True)


def sheet(*items: QWidget | QLayout | None) -> QScrollArea:
    """Cards on the window's own colour, which scroll when they do not fit."""
    inner = QWidget()
    inner.setLayout(column(*items, gap=MARGIN, margin=SPACE))
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(inner)
    return area


def card(title: str, note: str, *items: QWidget | QLayout | None) -> QFrame:
    heading = row(Label(title, "strong"))
    heading.addWidget(ElidedLabel(note, "caption"), 1)
    return frame(column(heading, *items), "card", (14, MARGIN))


def evenly(*widgets: QWidget) -> QLayout:
    """Side by side, all of one width whatever they hold."""
    line = row(gap=MARGIN)
    for widget in widgets:
        policy = widget.sizePolicy()
        policy.setHorizontalPolicy(policy.Policy.Ignored)
        widget.setSizePolicy(policy)
        line.addWidget(widget, 1)
    return line


class Tile(QFrame):
    """One figure, with what it is above and what it rests on below."""

    def __init__(self, caption: str) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.caption = ElidedLabel(caption, "muted")
        self.figure, self.note = Label("–", "title"), ElidedLabel(kind="caption")
        self.setLayout(column(self.caption, self.figure, self.note, STRETCH, gap=0))
        self.setContentsMargins(14, 10, 10, 10)

    def show_figure(self, figure: str, note: str = "", tone: str = "") -> None:
        self.figure.setText(figure)
        self.note.setText(note)
        restyle(self.figure, tone=tone)
        self.setAccessibleName(f"{self.caption.text()}: {figure}. {note}")
