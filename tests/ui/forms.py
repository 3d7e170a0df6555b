"""Works the forms, pages and file dialogs as a user does, and makes what they show."""

import msgspec
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLabel,
    QLineEdit,
    QWidget,
)

from annotator.domain.models import (
    MANIFEST,
    Comparison,
    FieldComparison,
    Retrained,
    Verdict,
)
from annotator.store import models, review, views
from annotator.suggesting.model_files import bundled_files, bundled_manifest
from annotator.ui.fetching import Fetcher
from annotator.ui.form import Form
from tests.ui.driving import settle, wait_until


def calm(window, jobs=True):
    """Waits until every page and form has its answer; with `jobs`, for long work too."""

    def quiet():
        settle(window, jobs)
        asking = any(fetcher.busy for fetcher in window.findChildren(Fetcher))
        return not (asking or (jobs and window.background.busy()))

    wait_until(quiet)


def form_of(window):
    return next((form for form in window.findChildren(Form) if form.is_open), None)


def shown(window):
    """The open form, or else the page."""
    return form_of(window) or window.pages.currentWidget()


def run(window, name, jobs=True):
    """A command from the menu. Returns what it shows."""
    assert window.action[name].isEnabled(), f"{name} is disabled"
    window.action[name].trigger()
    calm(window, jobs)
    return shown(window)


def keys(window, *chords, jobs=True):
    for chord in chords:
        key = QKeySequence(chord)[0]
        QTest.keyClick(QApplication.focusWidget() or window, key.key(), key.keyboardModifiers())
        calm(window, jobs)
    return shown(window)


def buttons(widget, title):
    found = widget.findChildren(QAbstractButton)
    return [b for b in found if b.isVisible() and title in (b.text(), b.accessibleName())]


def push(window, title, within=None, jobs=True):
    [found] = buttons(within or shown(window), title)
    assert found.isEnabled(), f"{title} is disabled"
    QTest.mouseClick(found, Qt.MouseButton.LeftButton, pos=QPoint(8, found.height() // 2))
    calm(window, jobs)
    return shown(window)


def field(widget, name):
    found = widget.findChildren(QWidget)
    [one] = [
        w
        for w in found
        if w.accessibleName() == name
        and w.isVisible()
        and not hasattr(w, "box")
        and not isinstance(w, Form)
    ]
    return one


def fill_in(window, **texts):
    """By accessible name, with underscores for spaces."""
    for name, text in texts.items():
        box = field(shown(window), name.replace("_", " "))
        box.setFocus()
        QTest.keyClick(box, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        QTest.keyClick(box, Qt.Key.Key_Delete)
        QTest.keyClicks(box, str(text))
    calm(window)


def pick(window, path):
    """Types the path into the open file dialog."""
    [dialog] = [d for d in window.findChildren(QFileDialog) if d.isVisible()]
    box = dialog.findChild(QLineEdit, "fileNameEdit")
    box.setText(str(path))
    dialog.accept()
    calm(window)
    return shown(window)


def words(widget):
    return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def cells(table):
    return [[cell.text for cell in line] for line in table.rows]


def confirm_as(workspace, coder, report_id, labels=None, sizes=None, seconds=None):
    """With no `labels`, the suggestion as it stands."""
    me, workspace.store.coder = workspace.coder, coder
    view = workspace.run(views.report, report_id)
    if sizes is not None:
        workspace.run(review.confirm_sizes, report_id, sizes, view.seen)
    workspace.run(review.confirm_codes, report_id, labels or view.shown, view.seen, seconds)
    workspace.store.coder = me


def recorded_model(version="second", verdict=Verdict.BETTER, changes=(), **others):
    """The bundled weights under another name, with figures as a retraining would give."""
    sign = -1 if verdict is Verdict.WORSE else 1
    site = FieldComparison("site", 40, 0.8, 0.8 + sign * 0.15, sign * 0.15 - 0.1, sign * 0.15 + 0.1)
    kept = FieldComparison("histology", 120, 0.95, 0.95, -0.02, 0.02)
    bundled = bundled_manifest()
    manifest = replace(
        bundled,
        version=version,
        parent=bundled.version,
        labelled_reports=200,
        comparison=Comparison(verdict, "Site changed by 15 points.", (site,), (kept,)),
    )
    manifest = replace(manifest, **others)
    files = bundled_files() | {MANIFEST: msgspec.json.encode(manifest)}
    return Retrained(files, manifest, (), tuple(changes), ())


def add_model(workspace, model):
    workspace.run(models.add, model, workspace.run(models.clock))
