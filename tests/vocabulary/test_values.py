import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.vocabulary.catalogue import default_catalogue
from annotator.vocabulary.values import choices, parse_value

SPELLINGS = {
    (Field.SITE, "C50.4"): "C504|c50.4| C 50,4 |504|C50.4\u00a0|Ｃ５０．４|C50.4 - Upper outer",
    (Field.SITE, "C61.9"): "C61|Prostate",
    (Field.HISTOLOGY, "8500/3"): "85003|M-8500/3|8500 / 3|8500-3|85003.0|8500/32|8500-03-01"
    "|3/1/8500|01.03.8500|8500/3 Ductal carcinoma",
    (Field.HISTOLOGY, "8046/3"): "8046",
    (Field.HISTOLOGY, "8041/2"): "8041/2",
    (Field.LATERALITY, "2"): "Left|L|lt.|2|2.0|2 - Left",
    (Field.GRADE, "2"): "G2|2|II|grade 2 of 3|2/3|G1-G2|Moderately differentiated",
    (Field.GRADE, None): "GX|9|none|",
    (Field.REGISTRY_GRADE, "H"): "h|High grade",
    (Field.TUMOR_SIZE, "18"): "18|018|18mm|1,8 cm|1.8CM|1.2 x 1.8 x 0.5 cm|1.6-2 cm|18.0",
    (Field.TUMOR_SIZE, "9"): "<1 cm|.9 cm",
    (Field.DIAGNOSIS_DATE, "2024-03-18"): "2024-03-18|20240318|18/03/2024|3/18/2024|18 Mar 2024"
    "|March 18, 2024|2024-03-18T10:30:00|2024/3/18",
    (Field.DIAGNOSIS_DATE, "2024-02-01"): "01.02.2024|2024.02.01",
    (Field.PROCEDURE, "resection after treatment"): "Resection after treatment|neoadjuvant",
    (Field.PT, "pT1c"): "T1c|PT1C|1c|p T1c",
    (Field.PT, "ypTis(DCIS)"): "ypTis (dcis)",
    (Field.PN, "pN0(i+)(sn)"): "pN0 (i+) (sn)",
    (Field.PM, "pMX"): "mx",
    (Field.NODES_EXAMINED, "3"): "03|3.0",
}


@pytest.mark.parametrize(("field", "value"), SPELLINGS)
def test_spellings_of_one_value(field, value):
    for text in SPELLINGS[field, value].split("|"):
        assert parse_value(field, text) == value, text


@pytest.mark.parametrize(
    ("field", "text", "cause"),
    [
        (Field.SITE, "C50.7", "C50 has C50.0"),
        (Field.SITE, "C50.411", "ICD-10"),
        (Field.SITE, "C34.1 and C34.3", "not a site code"),
        (Field.SITE, "19", "not a site code"),
        (Field.HISTOLOGY, "8500", "8500/2 or 8500/3"),
        (Field.HISTOLOGY, "8500/5", "no such behaviour"),
        (Field.HISTOLOGY, "8499/3", "not an ICD-O-3 histology"),
        (Field.HISTOLOGY, "Mar-00", "spreadsheet"),
        (Field.HISTOLOGY, "8500/3 or 8520/3", "not a histology code"),
        (Field.LATERALITY, "1 left", "not a laterality"),
        (Field.GRADE, "high grade", "registry grade"),
        (Field.GRADE, "Gleason 3+4", "registry grade"),
        (Field.GRADE, "2.5", "from 1 to 4"),
        (Field.GRADE, "5", "from 1 to 4"),
        (Field.TUMOR_SIZE, "999", "unknown size"),
        (Field.TUMOR_SIZE, "1,234", "decimal"),
        (Field.TUMOR_SIZE, "-4", "not a size"),
        (Field.DIAGNOSIS_DATE, "01/02/2024", "day or the month first"),
        (Field.DIAGNOSIS_DATE, "March 2024", "whole date"),
        (Field.DIAGNOSIS_DATE, "2024-02-30", "not a date"),
        (Field.DIAGNOSIS_DATE, "18/03/24", "four-digit year"),
        (Field.PT, "pN1", "pT category"),
        (Field.NODES_POSITIVE, "2/14", "number of nodes"),
        (Field.SITE, "x" * 10_000, "longer than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_doubtful_value_is_refused_with_its_cause(field, text, cause):
    with pytest.raises(AnnotatorError, match=cause):
        parse_value(field, text)


def test_every_code_reads_back_alone_and_with_its_name():
    for field in Field:
        for entry in (*default_catalogue().entries(field).values(), *choices(field, "C61.9")):
            assert parse_value(field, entry.code) == entry.code
            if field in (Field.SITE, Field.HISTOLOGY, Field.LATERALITY):
                assert parse_value(field, f"{entry.code} {entry.name}") == entry.code


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(Field), st.text("0123458./,-: cmptnxg(<٣²", max_size=10) | st.text())
def test_any_text_gives_a_stable_value_or_a_message(field, text):
    try:
        value = parse_value(field, text)
    except AnnotatorError:
        return
    assert value is None or (value.isascii() and parse_value(field, value) == value)
