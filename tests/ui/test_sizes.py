import pytest

from annotator.domain.review import Part
from annotator.domain.sizes import SizeKind
from annotator.domain.worklist import State
from annotator.ui.sizes.size_list import Verdict
from tests.filling import span_of
from tests.ui.driving import CASE, drag_over, notices, press, saved, write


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
