import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.domain.labels import Labels, TumourLabels
from annotator.domain.oversight import Adjudication
from annotator.domain.review import Decision, Origin, Part
from annotator.domain.text import Span
from annotator.workflows.adjudicating import Own, Point, final_labels, undecided

values = st.dictionaries(
    st.sampled_from([Field.SITE, Field.GRADE]), st.sampled_from(["1", "2", None])
)
labels = st.builds(
    Labels, st.booleans(), st.lists(st.builds(TumourLabels, values), max_size=3).map(tuple)
)


def case_of(*coded):
    made = (Decision(Part.CODES, str(n), "", Origin.PERSON, "", one) for n, one in enumerate(coded))
    return Adjudication(None, tuple(made), (), ())


def given_values(labels):
    return labels.reportable, [{f: v for f, v in t.values.items() if v} for t in labels.tumours]


@settings(derandomize=True, max_examples=200)
@given(labels, labels, st.sampled_from([0, 1]))
def test_siding_with_one_coder_throughout_gives_their_labels(one, other, side):
    case, choices = case_of(one, other), {}
    while left := undecided(case, choices):
        choices[left[0]] = side
    assert given_values(final_labels(case, choices)) == given_values((one, other)[side])


def test_a_value_keeps_its_own_evidence_and_source_and_nothing_is_chosen_by_default():
    site = Field.SITE
    marked = TumourLabels({site: "C50.4"}, {site: (Span(0, 4),)})
    from_chart = TumourLabels({site: "C50.1"}, {}, frozenset({site}))
    case = case_of(Labels(True, (marked,)), Labels(True, (from_chart,)))
    with pytest.raises(AnnotatorError):
        final_labels(case, {})
    finals = [final_labels(case, {Point(site): c}).tumours[0] for c in (0, 1, Own("C50.8"))]
    assert finals == [marked, from_chart, TumourLabels({site: "C50.8"})]
