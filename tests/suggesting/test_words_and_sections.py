import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.domain.text import Span
from annotator.suggesting.sections import find_sections
from annotator.suggesting.words import Words, stem


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("tubulovillaus adenorna", ["tubulovillous", "adenoma"]),
        ("adeno carcinoma", ["adenocarcinoma"]),
        ("CARCIN0MA", ["carcinoma"]),
        ("Headofpancreas", ["head", "of", "pancreas"]),
        ("ColonTumor size", ["colon", "tumor", "size"]),
        ("ureter urethra testis gastrectomy", ["ureter", "urethra", "testis", "gastrectomy"]),
    ],
)
def test_damage_is_mended_and_real_words_are_left(text, forms):
    assert Words(text).forms == forms


def test_british_and_plural_forms_agree():
    assert [stem(word) for word in ("tumours", "caecum", "oesophagus")] == [
        "tumor",
        "cecum",
        "esophagus",
    ]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(
        st.text(max_size=8)
        | st.sampled_from(["DIAGNOSIS:", "ofthe", "İİİİİ", "carci-\nnoma", "😀"])
    )
)
def test_words_and_sections_keep_their_offsets(parts):
    text = "".join(parts)
    words = Words(text)
    edges = [edge for pair in zip(words.starts, words.ends) for edge in pair]
    assert edges == sorted(edges)
    assert all(0 <= start < end <= len(text) for start, end in zip(words.starts, words.ends))
    assert "".join(section.quote(text) for section in find_sections(text)) == text


GROSS = "Received in formalin is a tan fragment, 2.0 x 1.0 cm, inked and submitted in cassette A1."
DIAGNOSIS = "Stomach, antrum, biopsy: invasive adenocarcinoma, poorly differentiated."


def kind_of(words, text, suggestion):
    middle = text.index(words) + len(words) // 2
    return next(s.kind for s in suggestion.sections if s.start <= middle < s.end)


@pytest.mark.parametrize(
    "text",
    [
        f"FINAL DIAGNOSIS:\n{DIAGNOSIS}\nGROSS DESCRIPTION:\n{GROSS}",
        f"FlNAL DIAGN0SIS:\n{DIAGNOSIS}\nGROSS DESCRIPTlON\n{GROSS}",
        f"Gross description {GROSS} Final diagnosis {DIAGNOSIS}",
        f"{DIAGNOSIS}\n{GROSS} The cut surface is serially sectioned to reveal white tissue.",
    ],
    ids=["clean", "damaged", "run in", "none"],
)
def test_sections_hold_up_whatever_the_headings(suggest, text):
    found = suggest(text)
    assert kind_of(DIAGNOSIS, text, found) == "diagnosis"
    assert kind_of(GROSS, text, found) == "gross"


def test_a_wrapped_pointer_to_an_addendum_is_no_heading():
    text = "FINAL DIAGNOSIS:\nCarcinoma. Receptors will be reported in an\nADDENDUM.\nNodes clear."
    assert [section.kind for section in find_sections(text)] == ["diagnosis"]


def test_a_page_header_does_not_break_a_section(suggest):
    header = "SURGICAL PATHOLOGY REPORT\nSpecimen: S24-1 Page 2 of 2\n"
    text = f"FINAL DIAGNOSIS:\n{DIAGNOSIS}\n{header}Margins are negative for carcinoma.\n"
    start = text.index(header)
    found = suggest(text, furniture=(Span(start, start + len(header)),))
    assert [section.kind for section in found.sections] == ["diagnosis"]
