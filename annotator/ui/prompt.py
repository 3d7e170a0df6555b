"""A small form that floats over the window. Unlike a dialog, it blocks nothing."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFormLayout, QFrame, QGraphicsDropShadowEffect, QWidget

from annotator.domain.errors import AnnotatorError
from annotator.ui import theme
from annotator.ui.theme import GAP, Tone
from annotator.ui.widgets import ENTER_KEYS, STRETCH, Label, button, column, field_label, row

WIDTH = 404


class Floating(QFrame):
    """Enter and Esc are its own, with or without Ctrl, so neither reaches the report beneath."""

    closed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setProperty("kind", "floating")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        shadow = QGraphicsDropShadowEffect(self, blurRadius=22, xOffset=0, yOffset=4)
        shadow.setColor(theme.translucent(theme.colour("canvas").darker(900), 70))
        self.setGraphicsEffect(shadow)

    def take_keys_of(self, widget: QWidget) -> None:
        widget.installEventFilter(self)

    def accept(self) -> None:
        raise NotImplementedError

    def dismiss(self) -> None:
        if not self.isHidden():
            self.hide()
            self.closed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() not in (*ENTER_KEYS, Qt.Key.Key_Escape):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            self.dismiss() if event.key() == Qt.Key.Key_Escape else self.accept()
        return True


class Prompt(Floating):
    """`then` may raise AnnotatorError, whose message is shown with the form still open."""

    def __init__(
        self,
        over: QWidget,
        title: str,
        text: str,
        fields: Mapping[str, QWidget],
        verb: str,
        then: Callable[[], object],
    ) -> None:
        super().__init__(over)
        self.setAccessibleName(title)
        self.fields = fields
        self._then = then
        form = QFormLayout(verticalSpacing=6, horizontalSpacing=GAP)
        for name, field in fields.items():
            field.setAccessibleName(field.accessibleName() or name)
            self.take_keys_of(field)
            form.addRow(field_label(name), field) if name else form.addRow(field)
        self.text = Label(text, "muted", wrap=True)
        self.error = Label(tone=Tone.DANGER, wrap=True)
        go = button(verb, self.accept, "primary")
        self.take_keys_of(go)
        buttons = row(STRETCH, button("Cancel", self.dismiss), go)
        heading = Label(title, "heading", wrap=True)
        self.setLayout(column(heading, self.text, form, self.error, buttons, margin=16))
        self.text.setVisible(bool(text))
        self.error.hide()
        self.closed.connect(self.deleteLater)
        self._place()
        self.show()
        next(iter(fields.values()), go).setFocus(Qt.FocusReason.TabFocusReason)

    def accept(self) -> None:
        try:
            self._then()
        except AnnotatorError as error:
            self.error.say(str(error))
            self._place()
        else:
            self.dismiss()

    def _place(self) -> None:
        over, layout = self.parentWidget(), self.layout()
        assert over and layout
        self.ensurePolished()
        height = max(layout.totalHeightForWidth(WIDTH), layout.totalMinimumSize().height())
        # Over the codes, which leaves the scan in view to copy from.
        self.setGeometry(max(0, over.width() - WIDTH - GAP), 76, WIDTH, height)
        self.raise_()
