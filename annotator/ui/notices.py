"""Messages that float over the foot of the window and never take the keyboard."""

import logging
from collections.abc import Sequence
from datetime import datetime
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QDialog, QFrame, QPlainTextEdit, QWidget

from annotator.domain.errors import AnnotatorError, Cancelled
from annotator.domain.review import ConnectionLost
from annotator.ui.theme import MARGIN, Tone
from annotator.ui.widgets import (
    TONE_ICONS,
    IconLabel,
    Label,
    Offer,
    button,
    column,
    icon_button,
    named,
    row,
)
from annotator.workflows.logs import describe_fault

MOST_SHOWN = 3
PASSING_MS = 6000
WIDTH = 560
CLEARANCE = 42  # For the status bar.
CONNECTION = "connection"  # The key of the one notice about it, however many things fail.


def explain(error: BaseException) -> str:
    """What to tell the user. A fault is logged without its message, which may quote a report."""
    if isinstance(error, AnnotatorError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    logging.getLogger(__name__).error("Background work failed\n%s", describe_fault(error))
    return f"That failed through a fault in the program ({type(error).__name__})."


class Notice(QFrame):
    def __init__(self, text: str, tone: Tone, offers: Sequence[Offer]) -> None:
        super().__init__()
        self.setProperty("kind", "floating")
        self.setAccessibleName(text)
        self.label = Label(text, wrap=True)
        self.buttons = [button(title, run, "link") for title, run in offers]
        self.line = row(IconLabel(TONE_ICONS[tone], tone, 20))
        self.line.addWidget(self.label, 1)
        self.line.addLayout(row(*self.buttons, gap=0))
        self.line.setContentsMargins(MARGIN, 7, 6, 7)
        self.setLayout(self.line)


class Notices(QWidget):
    """A notice with the `key` of an earlier one replaces it."""

    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self._over = over
        self._stack = column(gap=6)
        self.setLayout(self._stack)
        self._shown: dict[str, Notice] = {}
        self.log: list[str] = []
        over.installEventFilter(self)
        self.hide()

    def tell(self, text: str, offers: Sequence[Offer] = (), key: str = "") -> None:
        """Good news. It goes by itself, unless it offers something."""
        self._add(text, Tone.GOOD, offers, key, passing=not offers)

    def hint(self, text: str) -> None:
        """Why a key did nothing."""
        self._add(text, Tone.ACCENT, (), "hint", passing=True)

    def warn(self, text: str, offers: Sequence[Offer] = (), key: str = "") -> None:
        self._add(text, Tone.WARNING, offers, key, passing=False)

    def report(self, error: BaseException, offers: Sequence[Offer] = ()) -> None:
        if isinstance(error, ConnectionLost):
            shown = self._shown.get(CONNECTION)
            if offers or not (shown and shown.buttons):
                self._add(explain(error), Tone.DANGER, offers, CONNECTION, passing=False)
        elif not isinstance(error, Cancelled):
            self._add(explain(error), Tone.DANGER, offers, "", passing=False)

    def texts(self) -> list[str]:
        return [notice.label.text() for notice in self._shown.values()]

    def dismiss(self, key: str) -> None:
        if notice := self._shown.pop(key, None):
            self._stack.removeWidget(notice)
            notice.hide()
            notice.deleteLater()
            self._place()

    def take_offer(self) -> bool:
        """Presses the first button of the newest notice that has one, if any does."""
        offering = [notice for notice in self._shown.values() if notice.buttons]
        if offering:
            offering[-1].buttons[0].click()
        return bool(offering)

    def dismiss_all(self) -> None:
        for key in list(self._shown):
            self.dismiss(key)

    def forget(self) -> None:
        """Messages name files, which must not outlast a locked or closed workspace."""
        self.dismiss_all()
        self.log.clear()

    def record(self, text: str) -> None:
        self.log.append(f"{datetime.now():%H:%M}  {text}")

    def show_log(self) -> None:
        dialog = QDialog(self.window())
        dialog.setWindowTitle("Messages")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        text = named(QPlainTextEdit(readOnly=True), "Messages")
        text.setPlainText("\n".join(reversed(self.log)) or "No messages so far.")
        dialog.setLayout(column(text, margin=MARGIN))
        dialog.resize(720, 400)
        dialog.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _add(self, text: str, tone: Tone, offers: Sequence[Offer], key: str, passing: bool) -> None:
        if not key:
            self.record(text)
        key = key or text
        self.dismiss(key)
        notice = Notice(text, tone, offers)
        dismiss = partial(self.dismiss, key)
        close = icon_button("close", "Dismiss", dismiss)
        close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        notice.line.addWidget(close)
        for offered in notice.buttons:
            # Before the offer runs, since it may put up a notice with the same key.
            offered.released.connect(dismiss)
        if passing:
            timer = QTimer(notice, singleShot=True, interval=PASSING_MS)
            timer.timeout.connect(dismiss)
            timer.start()
        self._shown[key] = notice
        self._stack.addWidget(notice)
        notice.show()
        for oldest in list(self._shown)[:-MOST_SHOWN]:
            self.dismiss(oldest)
        self._place()

    def _place(self) -> None:
        self.setVisible(bool(self._shown))
        width = min(WIDTH, self._over.width() - 2 * MARGIN)
        self._stack.activate()
        height = max(self._stack.totalHeightForWidth(width), 1)
        # Left of the middle, which keeps it over the scan and off the codes.
        left = max(MARGIN, round(self._over.width() * 0.44 - width / 2))
        self.setGeometry(left, self._over.height() - height - CLEARANCE, width, height)
        self.raise_()
