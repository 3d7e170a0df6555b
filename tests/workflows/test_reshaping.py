import pymupdf
import pytest

from annotator.domain.errors import AnnotatorError
from annotator.domain.labels import Labels
from annotator.domain.review import Conflict, Part
from annotator.domain.sizes import Size
from annotator.domain.worklist import Query, State
from annotator.reading.drawing import draw_page
from annotator.store import bulk, readings, reports, review, undo, views, worklist
from annotator.workflows import exchanging, reshaping, safekeeping
from annotator.workflows.importing import import_paths
from annotator.workflows.pages import PageImages, page_source
from annotator.workflows.workspace import Workspace
from tests.filling import codes, span_of
from tests.workflows.scans import page_of, write_pdf

ALPHA = page_of("Example, Alpha", 1110001)
OMEGA = page_of("Sample, Omega", 2220002, "Invasive lobular carcinoma, 4.2 cm.")


@pytest.fixture
def add_pdf(workspace, tmp_path):
    def added(*pages, scanned=False):
        path = write_pdf(tmp_path / f"{len(list(tmp_path.iterdir()))}.pdf", pages, scanned)
        return import_paths(workspace, [path]).report_ids[0]

    return added


def confirm_sizes(workspace, report_id, *quotes):
    spans = (span_of(workspace.run(views.report, report_id).reading.text, q) for q in quotes)
    workspace.run(review.confirm_sizes, report_id, [Size(s.start, s.end, 1) for s in spans])


def confirmed_sizes(workspace, report_id):
    view = workspace.run(views.report, report_id)
    return [size.quote(view.reading.text) for size in view.decisions[Part.SIZES].labels.sizes]


def picture(workspace, report_id, page):
    return draw_page(*page_source(workspace, report_id, page)[1:], 200)


def test_a_split_gives_each_part_its_pages_and_patient_and_is_undone(workspace, add_pdf):
    whole = add_pdf(ALPHA, OMEGA)
    second_page, stale = picture(workspace, whole, 1), workspace.run(views.report, whole)
    confirm_sizes(workspace, whole, "1.8 cm", "4.2 cm")
    first, rest = (workspace.run(views.report, i) for i in reshaping.split(workspace, whole, [1]))
    assert (first.id, "lobular" in first.reading.text, "lobular" in rest.reading.text) == (
        whole,
        False,
        True,
    )
    assert (rest.identity.record_number, rest.patient_id != first.patient_id) == ("2220002", True)
    assert confirmed_sizes(workspace, whole) == ["1.8 cm"]
    images = PageImages(workspace)
    assert images.draw(rest.id, 0, 200).result() == second_page != picture(workspace, whole, 0)
    images.close()
    with pytest.raises(Conflict):
        workspace.run(review.confirm_codes, whole, codes(), stale.seen)
    workspace.run(undo.undo)
    assert workspace.run(worklist.ids, Query(states=tuple(State))) == [whole]
    assert confirmed_sizes(workspace, whole) == ["1.8 cm", "4.2 cm"]
    for pages in ([], [0], [2], [-1]):
        with pytest.raises(AnnotatorError):
            reshaping.split(workspace, whole, pages)


def test_two_reports_on_one_page_are_split_and_put_together_again(workspace, add_pdf, tmp_path):
    whole = add_pdf("FINAL DIAGNOSIS:\nLeft breast: ductal carcinoma, 1.8 cm.\n\n" + OMEGA)
    before = workspace.run(views.report, whole).reading
    confirm_sizes(workspace, whole, "1.8 cm")
    parts = reshaping.split_at(workspace, whole, before.text.index("HOSPITAL"))
    upper, lower = (workspace.run(views.report, i).reading for i in parts)
    assert upper.text + lower.text == before.text and lower.text.startswith("GENERAL")
    assert (upper.identity.record_number, lower.identity.record_number) == ("", "2220002")
    assert confirmed_sizes(workspace, whole) == ["1.8 cm"]
    edge = lower.pages[0].band[0]
    assert max(w.bottom for w in upper.words) <= edge <= min(w.top for w in lower.words)

    exchanging.export_pdf(workspace, whole, tmp_path / "upper.pdf")
    page = pymupdf.open(tmp_path / "upper.pdf")[-1]
    own, other = (
        page.get_pixmap(clip=(0, top * page.rect.height, page.rect.width, end * page.rect.height))
        for top, end in ((0, edge), (edge, 1))
    )
    assert min(own.samples) < 128 < min(other.samples), "the other patient is not exported"
    with pytest.raises(AnnotatorError, match="shares this page"):
        reshaping.read_page_again(workspace, whole, 0, 0)
    reshaping.merge(workspace, parts)
    after = workspace.run(views.report, whole).reading
    assert (after.text, after.pages, after.words) == (before.text, before.pages, before.words)


def test_a_text_file_is_split_at_any_line(workspace, add_report):
    text = ALPHA + "More words.\n" * 70 + OMEGA + "\f" + ALPHA
    whole = add_report(text)
    for offset in (0, 3):
        with pytest.raises(AnnotatorError, match="after its first"):
            reshaping.split_at(workspace, whole, offset)
    for offset in (text.rindex(ALPHA) + 3, text.index(OMEGA) + 3):
        _, part = reshaping.split_at(workspace, whole, offset)
        reading = workspace.run(views.report, part).reading
        assert reading.text.strip() in (ALPHA.strip(), OMEGA.strip()) and len(reading.pages) == 1
        assert [reading.text[w.start : w.end] for w in reading.words] == reading.text.split()
        assert reading.words[0].top < 0.1 and min(picture(workspace, part, 0).rgb) < 200


def test_a_merge_keeps_the_pages_of_both_files_and_their_decisions(workspace, add_pdf):
    first, second = add_pdf(ALPHA), add_pdf(OMEGA)
    pages = [picture(workspace, report_id, 0) for report_id in (first, second)]
    workspace.run(review.confirm_codes, first, codes())
    confirm_sizes(workspace, second, "4.2 cm")
    assert reshaping.merge(workspace, [first, second]) == first
    assert workspace.run(worklist.ids, Query(text="lobular")) == [first]
    assert [picture(workspace, first, page) for page in (0, 1)] == pages
    assert confirmed_sizes(workspace, first) == ["4.2 cm"]
    assert workspace.run(views.report, first).state is State.RECHECK
    workspace.run(undo.undo)
    assert workspace.run(worklist.counts)[State.CONFIRMED] == 1 == workspace.run(worklist.count) - 1


@pytest.mark.parametrize("after_a_split", [False, True])
def test_reading_a_page_again_keeps_decisions_on_their_words(workspace, add_pdf, after_a_split):
    report_id = add_pdf(*[ALPHA] * after_a_split, ALPHA, OMEGA, scanned=True)
    if after_a_split:
        report_id = reshaping.split(workspace, report_id, [1])[1]
    workspace.run(review.confirm_codes, report_id, codes("C50.1"))
    confirm_sizes(workspace, report_id, "4.2 cm")
    for rotation in (180, 0):
        reshaping.read_page_again(workspace, report_id, 0, rotation)
        view = workspace.run(views.report, report_id)
        assert (view.reading.pages[0].rotation, "ductal" in view.reading.text) == (
            rotation,
            not rotation,
        )
        assert (view.decisions[Part.CODES].labels, view.state) == (codes("C50.1"), State.RECHECK)
        assert confirmed_sizes(workspace, report_id) == ["4.2 cm"]


def test_a_split_is_not_undone_from_under_another_coders_spans(workspace, add_pdf):
    reshaping.split(workspace, whole := add_pdf(ALPHA, OMEGA), [1])
    with Workspace.open(workspace.folder, coder="second") as second:
        confirm_sizes(second, whole, "1.8 cm")
    with pytest.raises(Conflict):
        workspace.run(undo.undo)


@pytest.mark.parametrize("purged, name", [(0, b"alpha"), (1, b"omega")])
def test_purging_one_part_of_a_split_file_leaves_nothing_of_them(workspace, add_pdf, purged, name):
    whole = add_pdf(ALPHA, OMEGA)
    confirm_sizes(workspace, whole, "Alpha", "Omega")
    parts = reshaping.split(workspace, whole, [1])
    patient_id = workspace.run(views.report, parts.pop(purged)).patient_id
    assert safekeeping.purge_patient(workspace, patient_id).lost_scans == tuple(parts)
    stored = workspace.files.database.read_bytes().lower()
    assert name not in stored and b"%pdf" not in stored
    assert min(picture(workspace, parts[0], 0).rgb) < 200, "the other's words are still drawn"
    assert workspace.run(undo.next_steps)[0].action == "Import", "the split cannot be undone"
    safekeeping.check(workspace)


def test_a_merge_keeps_a_persons_work_over_the_machines(workspace, add_report):
    first = add_report()
    workspace.run(bulk.accept, 0.5, audit_share=0)
    second = add_report()
    workspace.run(review.confirm_codes, second, codes("C50.2"))
    workspace.run(review.save_draft, second, Labels(sizes=(Size(0, 5, 7),)))
    workspace.run(review.flag, second, "Ask the laboratory")
    parts = {i: workspace.run(readings.of_report, i) for i in (first, second)}
    pages = reports.NewPages(parts[first].reading, parts[first].origins, None)
    carries = dict.fromkeys(parts, lambda span: span)
    workspace.run(reports.merge, {i: part.id for i, part in parts.items()}, pages, carries)
    view = workspace.run(views.report, first)
    assert view.decisions[Part.CODES].labels == codes("C50.2")
    assert (view.draft.sizes, view.flag) == ((Size(0, 5, 7),), "Ask the laboratory")
    workspace.run(undo.undo)
    assert workspace.run(views.report, first).state is State.MACHINE_ACCEPTED
