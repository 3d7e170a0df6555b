import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.domain.fields import Field
from annotator.domain.text import Section, SectionKind
from annotator.suggesting.digits import mend_digits
from annotator.suggesting.propose.proposal import Proposer
from annotator.suggesting.words import Words
from annotator.vocabulary.catalogue import default_catalogue

PROPOSER = Proposer(default_catalogue())


def mentions(text, field=Field.SITE):
    whole = [Section(0, len(text), SectionKind.DIAGNOSIS)]
    return PROPOSER.propose(Words(text), whole).mentions[field]


def codes(text, field=Field.SITE):
    return {code for mention in mentions(text, field) for code in mention.codes}


@pytest.mark.parametrize(
    "clock",
    [
        "2:00",
        "2 o'clock",
        "two o’clock",
        "2 'clock",
        "2 o/c",
        "at 2h",
        "at 2 h",
        "Clock position: 2",
        "1-2:30",
    ],
)
def test_a_clock_position_in_any_spelling_gives_the_quadrant(clock):
    assert codes(f"Left breast, {clock}, excision") == {"C50.9", "C50.4"}


@pytest.mark.parametrize("other", ["a 1:300 dilution", "fixed for 12 h", "2:30 pm", "at 2 cm"])
def test_other_numbers_are_no_clock_position(other):
    assert codes(f"Left breast, {other}") == {"C50.9"}


def test_an_idiom_names_no_site():
    assert codes("In the material at hand, a carcinoma of the colon. Heart rate 80.") == {"C18.9"}


@pytest.mark.parametrize(("empty", "ticked"), [("( )", "(x)"), ("☐", "☒"), ("___", "_X_")])
@pytest.mark.parametrize("between", [" ", "\n"])
def test_only_the_ticked_option_of_a_checklist_counts(empty, ticked, between):
    options = ["Tumor site:", f"{empty} Cecum", f"{ticked} Sigmoid", f"{empty} Rectum"]
    assert codes(between.join(options)) == {"C18.7"}


def test_options_stay_when_none_is_ticked_or_the_boxes_follow_them():
    assert codes("Tumor site: ( ) Cecum ( ) Rectum") == {"C18.0", "C20.9"}
    assert codes("Tumor site: Cecum ( ) Rectum (x)") == {"C18.0", "C20.9"}


def test_line_breaks_and_full_stops_in_their_place_read_alike():
    lines = ["Margins: not involved", "Tumor site: upper", "lobe of the", "Left lung"]
    views = [Words(joint.join(lines[:3]) + " " + lines[3]) for joint in ("\n", ". ")]
    broken, stopped = ([form for _, form in view.punctuated(0, len(view))] for view in views)
    assert broken == stopped
    assert broken.count(".") == 1


def test_a_negation_ends_with_its_line_but_not_inside_a_wrapped_one():
    ended = mentions("Margins not involved\nAdenocarcinoma", Field.HISTOLOGY)
    wrapped = mentions("NO RESIDUAL\nADENOCARCINOMA", Field.HISTOLOGY)
    assert {m.affirmed for m in ended} == {True}
    assert {m.affirmed for m in wrapped} == {False}


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"01259OSlB.,:_- x", " cm", "mass ", " am"]), max_size=14))
def test_mending_digits_moves_no_offset(parts):
    text = "".join(parts)
    assert len(mend_digits(text)) == len(text)


def test_the_next_item_of_a_list_is_no_grade():
    assert codes("2. Histologic grade: Low grade.\n3. Tumor site: ovary", Field.GRADE) == {"1"}
