"""The first screen of an empty workspace."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from annotator.ui.widgets import STRETCH, IconLabel, Label, button, column, frame, row

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

INVITATION = (
    "Drop pathology reports here",
    "PDFs, scans, faxes, photos, Word, text and HL7 files, or whole folders.\n"
    "They are read on this computer.",
)
WAITING = ("Reading your reports…", "The first one opens as soon as it is ready.\n")
STEPS = (
    ("text-recognition", "Read", "Each report gets suggested codes, with the evidence marked."),
    ("check-all", "Review", "Suggestions can be wrong. Confirm each with one key, or correct it."),
    ("school-outline", "Retrain and export", "The model learns your rules from what you confirm."),
)


class Welcome(QWidget):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._importer = importer = window.importer
        self.title, self.text = Label(kind="title"), Label(kind="muted")
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.files_button = button("Choose files…", importer.choose_files, "primary")
        folder_button = button("Choose a folder…", importer.choose_folder)
        self.samples_button = button("Try the fictional samples", importer.start_samples)
        invitation = column(
            row(STRETCH, IconLabel("tray-arrow-down", "accent", 56), STRETCH),
            self.title,
            self.text,
            row(STRETCH, self.files_button, folder_button, self.samples_button, STRETCH),
            gap=14,
            margin=44,
        )
        steps = row(gap=24, margin=8)
        for step in STEPS:
            steps.addLayout(_step(*step), 1)
        self.foot = column()
        middle = QWidget()
        middle.setFixedWidth(740)
        middle.setLayout(column(frame(invitation, "card"), steps, self.foot, gap=16))
        self.setLayout(column(STRETCH, row(STRETCH, middle, STRETCH), STRETCH))
        window.jobs.changed.connect(self._refresh)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.files_button.setFocus()

    def _refresh(self) -> None:
        title, text = WAITING if self._importer.running else INVITATION
        self.title.setText(title)
        self.text.setText(text)
        self.samples_button.setEnabled(not self._importer.running)


def _step(icon: str, title: str, text: str) -> QLayout:
    heading = row(IconLabel(icon, "accent", 18), Label(title, "strong"), STRETCH, gap=6)
    return column(heading, Label(text, "muted", wrap=True), STRETCH, gap=4)
