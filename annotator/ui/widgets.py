"""Small shared widgets. All of them show text as text: Qt would take "<1 mm" for HTML."""

import html
from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from annotator.ui import theme
from annotator.ui.theme import GAP, Tone

Offer = tuple[str, Callable[[], object]]
"""A button's title, and what it does."""

STRETCH = None
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)

Widget = TypeVar("Widget", bound=QWidget)

TONE_ICONS = {
    Tone.MUTED: "information-outline",
    Tone.ACCENT: "information-outline",
    Tone.GOOD: "check-circle-outline",
    Tone.WARNING: "alert-outline",
    Tone.DANGER: "alert-octagon-outline",
}


def tooltip(text: str) -> str:
    """Tooltips cannot be set to plain text, so escape it and say that it is HTML."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def literal(text: str) -> str:
    """For a button, tab or menu, where "&" would mark a shortcut."""
    return text.replace("&", "&&")


def named(widget: Widget, name: str) -> Widget:
    """For screen readers."""
    widget.setAccessibleName(name)
    return widget


def restyle(widget: QWidget, **properties: str) -> None:
    if any(widget.property(name) != str(value) for name, value in properties.items()):
        for name, value in properties.items():
            widget.setProperty(name, str(value))
        widget.style().polish(widget)
        widget.update()


class Label(QLabel):
    """`kind` is title, heading, strong, muted, caption or chip."""

    def __init__(self, text: str = "", kind: str = "", tone: str = "", wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        self.setProperty("kind", kind)
        self.setProperty("tone", str(tone))
        if kind == "chip":
            self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def say(self, text: str, tone: str | None = None) -> None:
        """Sets the text, and hides the label when there is none."""
        self.setText(text)
        self.setVisible(bool(text))
        if tone is not None:
            restyle(self, tone=tone)


class ElidedLabel(Label):
    """One line that gives way to its neighbours, and is whole in its tooltip."""

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(area, self.alignment(), text)


class IconLabel(QWidget):
    def __init__(self, name: str, tone: str = "muted", size: int = 16) -> None:
        super().__init__()
        self._tone = tone
        self.setFixedSize(size, size)
        self.show_icon(name)

    def show_icon(self, name: str) -> None:
        self._icon = theme.icon(name, self._tone)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


class _Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt gives Enter to a dialog's default button, even while the focus is on Cancel."""
        plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if not (plain and event.key() in ENTER_KEYS):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat() and self.property("kind") != "danger":
            self.click()


def button(title: str, run: Callable[[], object], kind: str = "", icon: str = "") -> QPushButton:
    """`kind` is primary, danger or link."""
    made = _Button(literal(title))
    made.setProperty("kind", kind)
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon:
        tones = {"primary": "on_accent", "danger": "danger", "link": "accent"}
        made.setIcon(theme.icon(icon, tones.get(kind, "muted")))
    made.clicked.connect(lambda: run())
    return made


def icon_button(icon: str, name: str, run: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    made.setIcon(theme.icon(icon))
    made.setIconSize(QSize(18, 18))
    made.setAccessibleName(name)
    made.setToolTip(tooltip(name))
    made.clicked.connect(lambda: run())
    return made


def action_button(action: QAction, titled: bool = False) -> QToolButton:
    """A command's button. The command has keys of its own, so the button takes no focus."""
    made = QToolButton()
    made.setDefaultAction(action)
    made.setIconSize(QSize(18, 18))
    made.setAccessibleName(action.iconText())
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if titled:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def field_label(name: str, kind: str = "muted") -> Label:
    """Level with the text of the field beside it."""
    made = Label(name, kind)
    if name:
        made.setFixedHeight(made.fontMetrics().height() + 12)
    return made


def line_edit(name: str, placeholder: str = "", secret: bool = False) -> QLineEdit:
    made = QLineEdit()
    made.setAccessibleName(name)
    made.setPlaceholderText(placeholder)
    if secret:
        made.setEchoMode(QLineEdit.EchoMode.Password)
    return made


def row(*items: QWidget | QLayout | None, gap: int = GAP, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, gap, margin)


def column(*items: QWidget | QLayout | None, gap: int = GAP, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, gap, margin)


def _filled(
    layout: QBoxLayout, items: Sequence[QWidget | QLayout | None], gap: int, margin: int
) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def frame(layout: QLayout, kind: str = "panel", padding: tuple[int, int] | None = None) -> QFrame:
    """`kind` is panel, header, footer, card or floating. `padding` is across, then down."""
    made = QFrame()
    made.setProperty("kind", kind)
    made.setLayout(layout)
    if padding:
        layout.setContentsMargins(*padding, *padding)
    return made


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setProperty("kind", "bare")
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(frame(layout))
    return area


def empty(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            empty(inner)


class Banner(QFrame):
    """A message in the page. Its icon tells the tone too, for those who cannot see the colour."""

    def __init__(self, text: str, tone: Tone = Tone.WARNING, offers: Sequence[Offer] = ()) -> None:
        super().__init__()
        self.setProperty("kind", "banner")
        self.setProperty("tone", str(tone))
        self.label = Label(text, wrap=True)
        self.buttons = [button(title, run, "link") for title, run in offers]
        line = row(IconLabel(TONE_ICONS[tone], tone), gap=6)
        line.addWidget(self.label, 1)
        line.addLayout(row(*self.buttons, gap=0))
        line.setContentsMargins(GAP, 5, GAP, 5)
        self.setLayout(line)


class EmptyState(QFrame):
    """Says why a pane is empty and what to do next. The first offer is the primary one."""

    def __init__(self, icon: str, title: str, text: str = "", offers: Sequence[Offer] = ()) -> None:
        super().__init__()
        self.title = Label(title, "heading", wrap=True)
        self.text = Label(text, "muted", wrap=True)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.buttons = [
            button(name, run, "" if number else "primary")
            for number, (name, run) in enumerate(offers)
        ]
        self.picture = IconLabel(icon, "disabled", 48)
        picture = row(STRETCH, self.picture, STRETCH)
        buttons = row(STRETCH, *self.buttons, STRETCH)
        buttons.setContentsMargins(0, GAP, 0, 0)
        self.setLayout(column(STRETCH, picture, self.title, self.text, buttons, STRETCH, margin=24))
