"""Setting, changing and removing a workspace's passphrase, and offering one."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLayout, QSpinBox, QWidget

from annotator.domain.errors import AnnotatorError
from annotator.domain.progress import OnProgress
from annotator.store import settings
from annotator.ui.form import Form, fields, workspace_of
from annotator.ui.manage.lock import LOCK_MINUTES, WRONG, lock_of
from annotator.ui.theme import Tone
from annotator.ui.widgets import Banner, Label, line_edit
from annotator.workflows import safekeeping

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

SHORTEST = 8
LONGEST_IDLE_MINUTES = 480
NO_RECOVERY = "Keep it safe: nobody can recover the workspace without it."
OFFER = "This workspace is not encrypted. A passphrase protects it and its backups."


class NewPassphrase:
    """The rows that ask for one twice. With `optional`, behind a box that starts ticked."""

    def __init__(self, optional: bool = False, name: str = "Passphrase") -> None:
        self.wanted = QCheckBox("Encrypt it with a passphrase")
        self.wanted.setChecked(True)
        self.first = line_edit(name, f"At least {SHORTEST} characters", secret=True)
        self.again = line_edit("Passphrase again", secret=True)
        self.rows: dict[str, QWidget | QLayout] = {" wanted": self.wanted} if optional else {}
        self.rows |= {name: self.first, "Again": self.again}
        self.rows[" warning"] = Label(NO_RECOVERY, "caption", wrap=True)
        for box in (self.first, self.again):
            self.wanted.toggled.connect(box.setEnabled)

    @property
    def value(self) -> str:
        """Blank for none."""
        if not self.wanted.isChecked():
            return ""
        if len(self.first.text()) < SHORTEST:
            raise AnnotatorError(f"Give a passphrase of at least {SHORTEST} characters.")
        if self.first.text() != self.again.text():
            raise AnnotatorError("The two passphrases differ. Type them again.")
        return self.first.text()


class PassphraseForm(Form):
    """On an encrypted workspace, a blank new passphrase keeps the present one."""

    def __init__(self, window: "MainWindow") -> None:
        self._workspace = workspace = workspace_of(window)
        title = "Passphrase and lock" if workspace.encrypted else "Encrypt this workspace"
        text = "The passphrase encrypts the reports, decisions, models and automatic backups."
        super().__init__(window, title, text, "Save" if workspace.encrypted else "Encrypt")
        self.present_one = line_edit("Present passphrase", secret=True)
        self.new = NewPassphrase(workspace.encrypted, "New passphrase")
        self.minutes = QSpinBox(maximum=LONGEST_IDLE_MINUTES, suffix=" min idle")
        self.minutes.setSpecialValueText("Never")
        self.minutes.setValue(lock_of(window).minutes)
        rows = {"Present passphrase": self.present_one} if workspace.encrypted else {}
        form: QFormLayout = fields({**rows, **self.new.rows, "Lock after": self.minutes})
        self.add(form)
        if workspace.encrypted:
            self.new.first.setPlaceholderText("Blank keeps the present one")

    def submit(self) -> None:
        workspace, new, minutes = self._workspace, self.new, self.minutes.value()
        if workspace.encrypted and not workspace.passphrase_matches(self.present_one.text()):
            raise AnnotatorError(WRONG)
        blank = not (new.first.text() or new.again.text())
        kept = workspace.encrypted and new.wanted.isChecked() and blank
        passphrase = None if kept else new.value

        def work(progress: OnProgress) -> None:
            if passphrase is not None:
                safekeeping.change_passphrase(workspace, passphrase, progress)
            workspace.run(settings.put, LOCK_MINUTES, minutes, "Change the idle lock")

        def done(_: None) -> None:
            window = self.main
            if kept:
                window.notices.tell("Saved.")
            elif passphrase:
                window.notices.tell(
                    "The workspace is encrypted with the new passphrase. "
                    "Backups that you saved elsewhere stay as they were."
                )
            else:
                window.notices.warn("The workspace is no longer encrypted.")
            lock_of(window).read_setting()

        self.attempt("Saving" if kept else "Encrypting", work, done)


def change(window: "MainWindow") -> None:
    form = PassphraseForm(window)
    form.present(form.present_one if workspace_of(window).encrypted else form.new.first)


def offer_on_first_screen(window: "MainWindow") -> None:
    """The first workspace is made without a question, so the offer waits below the invitation."""
    banner = Banner(OFFER, Tone.MUTED, [("Set a passphrase", lambda: change(window))])
    window.welcome.foot.addWidget(banner)

    def refresh() -> None:
        workspace = window.workspace
        banner.setVisible(bool(workspace and not workspace.encrypted and not workspace.shared))

    window.workspace_changed.connect(refresh)
    window.jobs.changed.connect(refresh)
    refresh()
