from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.domain.fields import Field
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.review import labels_of
from annotator.domain.sizes import Size
from annotator.domain.text import Section, SectionKind
from annotator.workflows import editing
from tests.filling import BREAST, codes, suggestion_for

quickly = settings(derandomize=True, max_examples=80, deadline=None)


def test_a_tumour_keeps_its_own_suggestion_when_another_is_removed():
    both = (suggestion_for(BREAST).tumours[0], suggestion_for(BREAST, "C34.1", "8070/3").tumours[0])
    suggestion = suggestion_for(BREAST, tumours=both)
    labels = editing.with_tumour_added(editing.without_tumour(labels_of(suggestion), 0))
    assert editing.paired_suggestions(labels, suggestion) == [both[1], None]
    assert len(editing.for_signing(labels).tumours) == 1


def test_a_registry_grade_that_was_set_by_hand_does_not_follow_the_grade():
    labels = editing.with_value(codes(grade="2", registry_grade="H"), 0, Field.GRADE, "1")
    assert labels.tumours[0].values[Field.REGISTRY_GRADE] == "H"


def test_a_skin_cancer_keeps_its_codes_when_not_reportable():
    skin, local = codes("C44.3", "8090/3"), LocalVocabulary()
    assert "not reportable" in editing.checks(skin, 2024, local)[-1][2]
    assert editing.as_not_reportable(skin, 2024, local).tumours == skin.tumours
    assert editing.as_not_reportable(codes(), 2024, local).tumours == ()


@quickly
@given(st.lists(st.tuples(st.booleans(), st.sampled_from([-1, 1])), max_size=25))
def test_a_span_stays_on_whole_words_however_its_edges_move(moves):
    text, size = "A mass of 1.8 x 2 cm, firm.", Size(10, 20, 20)
    for end, step in moves:
        size = editing.with_edge_moved(text, size, end, step)
        assert size.quote(text) == size.quote(text).strip() != ""


@quickly
@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 9), st.sampled_from(SectionKind))))
def test_the_latest_section_wins_and_none_overlap(marked):
    sections, expected = (), {}
    for start, length, kind in marked:
        sections = editing.with_section(sections, Section(start, start + length, kind))
        expected |= dict.fromkeys(range(start, start + length), kind)
    covered = [(at, s.kind) for s in sections for at in range(s.start, s.end)]
    assert covered == sorted(expected.items())
