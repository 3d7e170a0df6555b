import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.domain.text import Span
from annotator.suggesting.measurements import find_measurements, size_of


def values(text):
    return [found.lesion_mm for found in find_measurements(text)]


@pytest.mark.parametrize(
    ("text", "mm"),
    [
        ("a 1.8 cm mass", [18]),
        ("2.2 x 3.1 x 0.9 cm", [31]),
        ("8 mm x 1.2 cm", [12]),
        ("polyps of 4 to 11 mm", [11]),
        ("<1 cm", [9]),
        ("less than 5 mm", [4]),
        ("one centimetre", [10]),
        ("one and a half centimeters", [15]),
        ("twelve mm", [12]),
        ("twenty-five mm", [25]),
        ("the proximal one ten millimetres", [10]),
        ("an 18 mmsessile polyp, at 120 mmHg and 5 mmol", [18]),
        ("2,5 cm", [25]),
        ("Tumor size:\n1.5.3 x 4.0 cm", [53]),
        ("diameter .4.8 cm", [48]),
        ("volume 4.2 cm3, with 5 mitoses in 2 mm²", []),
        ("Size: 3 cm2. Margins: clear", [30]),
        ("polyps 3, 4 and 12 mm", [3, 4, 12]),
        ("Size (mm): 14", [14]),
        ("Tumor size: 8.5 x 4 cmTumor site", [85]),
        ("JAR 1. 7 MM POLYP", [7]),
        ("carcinoma, grade 2, 1.8 cm", [18]),
        ("a 1/2 cm polyp", [5]),
        ("1 1/2 x 1 cm", [15]),
        ("2½ cm", [25]),
        ("between 7 and 9 cm", [90]),
        ("2 x approximately 1.3 x 0.6 cm", [20]),
        ("sarcoma, 7.4 cm.\n- 18 mitoses", [74]),
        ("slice 2 5 cm from the margin", [50]),
        ("at 2 o'clock, weighing 12.5 g, 3.5% of cells", []),
    ],
)
def test_values_in_mm(text, mm):
    assert values(text) == mm
    assert not any(found.doubt for found in find_measurements(text))


@pytest.mark.parametrize(
    ("text", "mm"),
    [
        ("4.O em", 40),
        ("(B.O CM)", 80),
        ("5.5xS.5x4.4cm", 55),
        ("3..3 x 2.5 cm", 33),
        ("1_2 em", 12),
        ("measuring 2 4 cm", 24),
        ("2.8: x 1.5 cm", 28),
        ("1.2 am", 12),
        ("0:2cm", 2),
        ("3. 5 cm", 35),
        ("1.2 x 15 x 0.8 cm", 15),
        ("85 cm", 850),
        ("05 cm", 5),
    ],
)
def test_a_repaired_or_implausible_value_is_marked(text, mm):
    (found,) = find_measurements(text)
    assert found.mm == mm
    assert found.doubt


def test_a_selection_takes_the_unit_that_follows_it():
    text = "measuring 1.4 x 0.9 cm in all"
    assert size_of(text, Span(10, 13)) == 14
    assert size_of(text, Span(0, 9)) is None


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"0123456789.,:·xXlIOS<-٣ \n", "cm", "mm", " to ", "one", "half", "size"])
    )
)
def test_any_text_gives_ordered_spans_with_values(parts):
    text = "".join(parts)
    found = find_measurements(text)
    assert all(0 <= m.start < m.end <= len(text) and m.mm > 0 for m in found)
    assert all(one.end <= other.start for one, other in zip(found, found[1:]))
