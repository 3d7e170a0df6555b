import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from annotator.domain.review import Part
from annotator.domain.sizes import SizeKind
from annotator.domain.worklist import State
from annotator.ui.sizes.size_list import CROP_HEIGHT, Verdict
from tests.filling import span_of
from tests.ui.driving import (
    CASE,
    click,
    drag_over,
    notices,
    press,
    saved,
    settle,
    suggestion_of_case,
    wait_until,
    write,
)


@pytest.fixture(autouse=True)
def _on_sizes(desk):
    press(desk, "Ctrl+2")


def sizes(view):
    return [(size.quote(CASE), size.mm) for size in view.shown.sizes]


def test_sizes_are_stepped_through_and_signed_apart_from_codes(desk):
    report = desk.review.view.id
    press(desk, "Return", "Delete")
    assert [e.verdict for e in desk.sizes.list.entries] == [Verdict.ACCEPTED, Verdict.REJECTED]
    press(desk, "Ctrl+Return")

    signed = saved(desk, report)
    assert sizes(signed) == [("1.8 cm", 18)]
    assert list(signed.decisions) == [Part.SIZES]
    assert signed.state is State.TO_REVIEW
    assert desk.review.view.id != report


def test_no_sizes_is_a_label(desk):
    press(desk, "Delete", "Delete")
    assert desk.confirm_button.text().startswith("No sizes here")
    press(desk, "Ctrl+Shift+Return")
    assert saved(desk).decisions[Part.SIZES].labels.sizes == ()


def test_a_rejected_size_can_be_accepted_after_all(desk):
    press(desk, "Delete", "Up", "Return")
    assert sizes(saved(desk)) == [("1.8 cm", 18), ("4 mm", 4)]


def test_the_value_kind_lesion_and_edges_are_corrected(desk):
    write("15")
    press(desk, "Return", "K", "+", "Shift+Left", "Right", "Right", "Left")
    size = saved(desk).shown.sizes[0]
    assert (size.quote(CASE), size.mm) == ("measuring 1.8 cm in", 15)
    assert (size.kind, size.lesion) == (SizeKind.INVASIVE, 1)
    assert sizes(saved(desk))[1] == ("4 mm", 4)


def test_a_value_that_is_no_size_changes_nothing(desk):
    write("1x!")
    press(desk, "Return")
    assert notices(desk)
    assert saved(desk).draft is None
    assert desk.sizes.value.text() == "18"


def test_a_half_typed_value_does_not_land_on_the_next_report(desk):
    write("7")
    press(desk, "Ctrl+Down")
    assert (desk.review.view.file, saved(desk).draft) == ("case-2.txt", None)


def test_a_size_is_added_by_dragging_over_the_scan(desk):
    drag_over(desk, "0.3 cm.")
    press(desk, "Ctrl+M")
    assert sizes(saved(desk))[-1] == ("0.3 cm", 3)
    assert desk.sizes.entry.size.mm == 3


def test_words_without_a_number_ask_for_the_value(desk):
    desk.viewer.select(span_of(CASE, "second focus"))
    press(desk, "Ctrl+M")
    write("0.2 cm")
    press(desk, "Return")
    assert ("second focus", 2) in sizes(saved(desk))


def test_a_size_is_added_by_dragging_over_the_text(desk):
    press(desk, "F4")
    span, text = span_of(CASE, "0.3 cm"), desk.viewer.text
    desk.viewer.reveal(span)

    def point(offset):
        cursor = text.textCursor()
        cursor.setPosition(offset)
        return text.cursorRect(cursor).center()

    start, end = point(span.start), point(span.end)
    QTest.mousePress(text.viewport(), Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(text.viewport(), end)
    QTest.mouseRelease(text.viewport(), Qt.MouseButton.LeftButton, pos=end)
    click(desk, "Add as size")
    assert sizes(saved(desk))[-1] == ("0.3 cm", 3)


def test_each_size_has_its_piece_of_the_scan_beside_it(desk):
    rows = desk.sizes.list
    rows.repaint()
    wait_until(lambda: not desk.pictures.busy)
    for at in range(2):
        card = rows.visualRect(rows.model().index(at))
        crop = card.adjusted(20, card.height() - CROP_HEIGHT, -20, -14)
        image = rows.viewport().grab(crop).toImage()
        pixels = (image.pixelColor(x, y) for x in range(crop.width()) for y in range(crop.height()))
        assert sum(pixel.saturation() < 20 and pixel.lightness() < 150 for pixel in pixels) > 50


def test_a_repaired_value_asks_for_a_look_until_it_is_accepted(desk, add_report):
    first, _ = suggestion_of_case().sizes
    repaired = replace(first, doubt="decimal point restored")
    desk.review.open(add_report(CASE, suggestion_of_case(sizes=(repaired,))))
    settle(desk.window())
    assert "decimal point restored" in desk.sizes.list.currentIndex().data()
    press(desk, "Return")
    assert desk.sizes.list.currentIndex().data() == "18 mm, Whole, lesion 1, Accepted"
