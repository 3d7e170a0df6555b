"""Works the window as a user does: keys go to whatever has the focus."""

import time

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from annotator.domain.fields import Field
from annotator.domain.sizes import Size
from annotator.domain.suggestion import Alternative, Suggested, TumourSuggestion
from annotator.domain.text import Section, SectionKind
from annotator.store import views
from annotator.ui.background import Lane
from tests.filling import span_of, suggestion_for

FILLER = "The tissue is inked, sliced and submitted in cassettes.\n"
CASE = (
    "CLINICAL HISTORY:\nEarlier carcinoma of the right breast.\n"
    + FILLER * 40
    + "FINAL DIAGNOSIS:\nLeft breast, 2 o'clock, lumpectomy:\n"
    "Invasive ductal carcinoma, grade 2, measuring 1.8 cm in all.\n"
    "A second focus of 4 mm shows lobular carcinoma.\nThe closest margin is at 0.3 cm.\n"
    + FILLER * 70
    + "COMMENT:\nThe lesion lies in the upper outer quadrant.\n"
)


def suggestion_of_case(**changes):
    def at(*phrases):
        return tuple(span_of(CASE, phrase) for phrase in phrases)

    fields = {
        Field.SITE: Suggested(
            "C50.4",
            0.96,
            at("2 o'clock", "upper outer quadrant"),
            alternatives=(
                Alternative("C50.9", 0.02, at("Left breast")),
                Alternative("C50.8", 0.01),
            ),
            reason="left breast, 2 o'clock: upper outer",
        ),
        Field.HISTOLOGY: Suggested("8500/3", 0.98, at("Invasive ductal carcinoma")),
        Field.LATERALITY: Suggested("2", 0.97, at("Left"), against=at("right breast")),
        Field.GRADE: Suggested("2", 0.95, at("grade 2")),
        Field.REGISTRY_GRADE: Suggested("2", 0.95),
        Field.TUMOR_SIZE: Suggested("18", 0.95, at("1.8 cm")),
    }
    start, end = CASE.index("FINAL"), CASE.index("COMMENT")
    sizes = (("1.8 cm", 18), ("4 mm", 4))
    suggestion = suggestion_for(
        CASE,
        confidence=0.99,
        tumours=(TumourSuggestion(fields),),
        sizes=tuple(Size(s.start, s.end, mm, confidence=0.95) for w, mm in sizes for s in at(w)),
        sections=(
            Section(0, start, SectionKind.HISTORY),
            Section(start, end, SectionKind.DIAGNOSIS),
            Section(end, len(CASE), SectionKind.COMMENT),
        ),
    )
    return replace(suggestion, **changes)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        QApplication.processEvents()
        time.sleep(0.002)  # Unlike Qt's own wait, this lets the background threads run.
    QApplication.processEvents()


def settle(window, jobs=False):
    """Waits until what was asked for is saved and shown; with `jobs`, for long work too."""
    lanes = (Lane.REVIEW, Lane.LISTS, *[Lane.JOBS] * jobs)

    def quiet():
        QApplication.processEvents()
        idle = not window.background.busy(*lanes)
        return idle and window.review.settled and window.desk.worklist.settled

    wait_until(quiet)


def press(widget, *chords, wait=True):
    """Each chord is written as in the help sheet: "Ctrl+Return", "Down", "3"."""
    window = widget.window()
    for chord in chords:
        keys = QKeySequence(chord)[0]
        QTest.keyClick(QApplication.focusWidget() or window, keys.key(), keys.keyboardModifiers())
        # Not `settle`: a key does not wait for the lists to catch up.
        if wait:
            wait_until(lambda: not window.background.busy(Lane.REVIEW))
    if wait:
        settle(window)


def write(text):
    for character in text:
        QTest.keyClicks(QApplication.focusWidget(), character)


def click(widget, title=None):
    """The widget itself, or the visible button inside it that has this title."""
    if title:
        buttons = widget.findChildren(QAbstractButton)
        [widget] = [b for b in buttons if b.isVisible() and title in (b.text(), b.accessibleName())]
    window = widget.window()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)
    if hasattr(window, "review"):
        settle(window)


def command(widget, name):
    """As from the menu."""
    window = widget.window()
    assert window.action[name].isEnabled(), f"{name} is disabled"
    window.action[name].trigger()
    settle(window)


def choose(box, text):
    """The first item of a combo box that starts with `text`."""
    at = box.findText(text, Qt.MatchFlag.MatchStartsWith)
    assert at >= 0
    box.setCurrentIndex(at)
    box.activated.emit(at)
    settle(box.window())


def drag_over(desk, words):
    """Selects words on the scan with the mouse."""
    span, scan = span_of(desk.review.view.reading.text, words), desk.viewer.scan
    scan.reveal(span)
    rects = scan.rects_of(span)
    start, end = rects[0].center().toPoint(), rects[-1].center().toPoint()
    start.setX(round(rects[0].left()) + 1)
    end.setX(round(rects[-1].right()) - 1)
    QTest.mousePress(scan.viewport(), Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(scan.viewport(), end)
    QTest.mouseRelease(scan.viewport(), Qt.MouseButton.LeftButton, pos=end)


def saved(desk, report_id=None):
    """The report as the workspace has it, whatever the screen shows."""
    return desk.review.workspace.run(views.report, report_id or desk.review.view.id)


def notices(widget):
    return "\n".join(widget.window().notices.texts())


def banners(desk):
    return "\n".join(banner.label.text() for banner in desk.header.banners())


def listed(desk):
    model = desk.worklist.model
    return [model.row_at(at).file for at in range(model.rowCount())]
