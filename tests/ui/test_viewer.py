import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from PySide6.QtCore import QMarginsF
from PySide6.QtWidgets import QApplication

from annotator.domain.fields import Field
from annotator.domain.reading import Legibility
from annotator.domain.review import Part
from annotator.domain.suggestion import Suggested, TumourSuggestion
from annotator.domain.text import Section, SectionKind, Span
from annotator.ui.viewer.text_view import Offsets
from annotator.workflows.editing import sections_to_show
from tests.filling import add_files, new_file, span_of, suggestion_for
from tests.ui.driving import (
    CASE,
    banners,
    click,
    command,
    press,
    saved,
    suggestion_of_case,
    wait_until,
    write,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("a\n\U0001f600\U0001d4d0é", max_size=12))
def test_offsets_convert_both_ways(text):
    offsets = Offsets(text)
    for at in range(len(text) + 1):
        assert offsets.to_qt(at) == len(text[:at].encode("utf-16-le")) // 2
        assert offsets.from_qt(offsets.to_qt(at)) == at


def test_marks_in_the_text_land_after_emoji_and_control_characters(
    new_window, workspace, add_report
):
    text = "DIAGNOSIS \U0001f600\U0001f600\x0c<b>\r\nLeft breast\nDuctal carcinoma\n"
    add_report(text, suggestion_for(text))
    desk = new_window(workspace).desk
    press(desk, "F4")
    marked = {mark.cursor.selectedText() for mark in desk.viewer.text.extraSelections()}
    assert marked == {"Left breast", "Ductal carcinoma"}


def ink(desk, rect):
    wait_until(lambda: desk.viewer.scan.is_drawn)
    desk.viewer.set_marks(())
    image = desk.viewer.scan.viewport().grab(rect.toRect()).toImage()
    points = [(x, y) for x in range(image.width()) for y in range(image.height())]
    return sum(image.pixelColor(*point).lightness() < 170 for point in points) / len(points)


@pytest.mark.parametrize("keys", [(), ("Ctrl+R",), ("Ctrl+R",) * 2, ("Ctrl+=",) * 3])
def test_marks_lie_on_ink_when_turned_or_zoomed(new_window, workspace, add_report, keys):
    add_report("\n" * 9 + " " * 20 + "Adenocarcinoma\n")
    desk = new_window(workspace).desk
    span = span_of(desk.review.view.reading.text, "Adenocarcinoma")
    press(desk, *keys)
    desk.viewer.reveal(span)
    [rect] = desk.viewer.scan.rects_of(span)
    inner, around = ink(desk, rect), rect + QMarginsF(15, 15, 15, 15)
    area = rect.width() * rect.height() / (around.width() * around.height())
    assert inner > 0.04
    assert ink(desk, around) == pytest.approx(inner * area, rel=0.25)


def test_find_selects_each_match_for_copying(desk):
    press(desk, "Ctrl+F")
    write("CARCINOMA")
    assert desk.viewer.found_label.text() == "1 of 3"
    press(desk, "F3", "F3")
    assert desk.viewer.selection.start == CASE.rindex("carcinoma")
    press(desk, "Esc", "Ctrl+C")
    assert QApplication.clipboard().text() == "carcinoma"


def test_the_page_number_is_that_of_the_page_which_fills_the_view(desk):
    scan = desk.viewer.scan
    scan.go_to_page(len(desk.review.view.reading.pages) - 1)
    last, bar = scan.page, scan.verticalScrollBar()
    bar.setValue(bar.value() - scan.viewport().height() * 2 // 3)
    assert scan.page == last - 1


def test_pages_by_key_and_by_thumbnail(desk):
    pages = len(desk.review.view.reading.pages)
    press(desk, "F9", *["Ctrl+PgDown"] * pages)
    assert desk.viewer.page_label.text() == f"Page {pages} of {pages}"
    desk.viewer.thumbnails.setFocus()
    press(desk, "Home", "Return")
    assert desk.viewer.page_label.text() == f"Page 1 of {pages}"


def test_a_key_goes_round_the_sections_that_matter(desk):
    for heading in ("COMMENT", "FINAL DIAGNOSIS"):
        press(desk, "Ctrl+J")
        assert desk.viewer.is_in_view(span_of(CASE, heading))


def test_a_section_is_corrected_by_keyboard_and_only_that_stretch_is_signed(desk):
    press(desk, "Shift+F4", "Shift+End", "Ctrl+K", "G", "Return")
    heading = span_of(CASE, "FINAL DIAGNOSIS:")
    corrected = Section(heading.start, heading.end, SectionKind.GROSS)
    assert saved(desk).decisions[Part.SECTIONS].labels.sections == (corrected,)
    kinds = [section.kind for section in sections_to_show(desk.review.view)]
    assert kinds == ["history", "gross", "diagnosis", "comment"]


@pytest.mark.parametrize("kind", [SectionKind.DIAGNOSIS, SectionKind.OTHER])
def test_a_report_opens_on_its_finding_whatever_the_headings(
    new_window, workspace, add_report, kind
):
    end = CASE.index("COMMENT")
    sections = (Section(0, end, kind), Section(end, len(CASE), SectionKind.DIAGNOSIS))
    add_report(CASE, suggestion_of_case(sections=sections))
    assert new_window(workspace).desk.viewer.is_in_view(span_of(CASE, "Invasive ductal"))


def test_a_report_opens_with_the_site_that_a_heading_has_cut_off(new_window, workspace, add_report):
    text = CASE.replace("lumpectomy:\n", "lumpectomy:\n" + "Intact.\n" * 8)
    histology = span_of(text, "Invasive ductal")
    fields = {
        Field.SITE: Suggested("C50.4", 0.99, (span_of(text, "2 o'clock"),)),
        Field.HISTOLOGY: Suggested("8500/3", 0.99, (histology,)),
    }
    sections = (Section(histology.start, len(text), SectionKind.SYNOPTIC),)
    tumours = (TumourSuggestion(fields),)
    add_report(text, suggestion_for(text, sections=sections, tumours=tumours))
    viewer = new_window(workspace).desk.viewer
    assert all(viewer.is_in_view(found.evidence[0]) for found in fields.values())


def test_an_addendum_is_pointed_out(new_window, workspace, add_report):
    addendum = Section(CASE.index("COMMENT"), len(CASE), SectionKind.COMMENT, addendum=True)
    add_report(CASE, suggestion_of_case(sections=(addendum,)))
    desk = new_window(workspace).desk
    assert "addendum" in banners(desk)
    assert not desk.viewer.is_in_view(addendum)
    press(desk, "Ctrl+D")
    assert desk.viewer.is_in_view(addendum)


def test_an_unread_page_is_marked_and_shown(new_window, workspace):
    file = new_file(CASE, suggestion_of_case())
    *others, last = file.readings[0].pages
    pages = (*others, replace(last, legibility=Legibility.UNREAD_INK))
    warning = f"Page {len(pages)} has ink that gave no words."
    reading = replace(file.readings[0], pages=pages, warnings=(warning,))
    add_files(workspace, [replace(file, readings=(reading,))])
    desk = new_window(workspace).desk
    assert warning in banners(desk)
    click(desk.header, "Show")
    assert desk.viewer.thumbnails.currentIndex().data() == f"{len(pages)}, unread"


def test_a_near_duplicate_is_named_opened_and_dismissed(new_window, workspace, add_report):
    text = " ".join(f"finding{letter}{other}" for letter in "abcdefghij" for other in "klmnopqrst")
    add_report(text, file="first.txt", compare=True)
    add_report(f"{text} again", file="second.txt", compare=True)
    desk = new_window(workspace).desk
    assert "second.txt looks like another scan" in banners(desk)
    click(desk.header, "Open")
    assert desk.review.view.file == "second.txt"
    click(desk.header, "It is not")
    assert not banners(desk)


def test_a_report_is_deleted_and_restored(desk):
    command(desk, "delete")
    assert desk.review.view.file == "case-2.txt"
    press(desk, "Ctrl+B", "1")
    assert saved(desk).draft is None
    click(desk.header, "Restore")
    assert saved(desk).state == "to review"


def test_small_print_is_enlarged_at_the_cost_of_the_margins(new_window, workspace):
    file = new_file(CASE, suggestion_of_case())
    [reading] = file.readings
    words = [replace(w, left=0.2 + w.left * 0.7, right=0.2 + w.right * 0.7) for w in reading.words]
    add_files(workspace, [replace(file, readings=(replace(reading, words=tuple(words)),))])
    desk = new_window(workspace).desk
    scan = desk.viewer.scan
    lines = scan.rects_of(Span(0, len(CASE)))
    assert scan.scale > 1.2 and scan.zoom == 1
    assert all(0 <= line.left() < line.right() <= scan.viewport().width() for line in lines)
    press(desk, "Ctrl+0")
    assert scan.scale == 1 and scan.horizontalScrollBar().maximum() == 0
