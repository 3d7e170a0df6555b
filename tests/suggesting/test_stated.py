import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.domain.fields import Field
from annotator.domain.reading import Identity, Reading
from annotator.suggesting.sections import find_sections
from annotator.suggesting.stated import stated_fields
from annotator.vocabulary.values import parse_value


def stated(diagnosis, *fields, date=""):
    text = f"DIAGNOSIS:\n{diagnosis}"
    found = stated_fields(Reading(text, identity=Identity(date=date)), find_sections(text))
    return tuple(found[field].code for field in fields)


@pytest.mark.parametrize(
    ("text", "stage"),
    [
        ("Stage pT1c pN0 pMX.", ("pT1c", "pN0", "pMX")),
        ("ypT3N1bM0", ("ypT3", "ypN1b", "pM0")),
        ("pT 3a N 1 M X", ("pT3a", "pN1", "pMX")),
        ("pT2, pNO", ("pT2", "pN0", None)),
        ("T2pN0MX", ("pT2", "pN0", "pMX")),
        ("pT3cNXMX", ("pT3c", "pNX", "pMX")),
        ("Stage: pT1 bl N 1 a", ("pT1b1", "pN1a", None)),
        ("pT1c pN0 (sn)(i-) MX", ("pT1c", "pN0", "pMX")),
        ("Primary tumor (T): T2b\nNodes (N): NX\nMetastasis (M): MX", ("pT2b", "pNX", "pMX")),
        ("T stage: 3. N stage: 0.", ("pT3", "pN0", None)),
        ("Clinically cT3 N1 M0. Pathology: pT2.", ("pT2", None, None)),
        ("ypT0 ypN0 cM0", ("ypT0", "ypN0", None)),
        ("pT1c pN1(mi) pMX", ("pT1c", "pN1mi", "pMX")),
        ("pT3 pN1 cM0", ("pT3", "pN1", None)),
        ("TNM Descriptors: y (post-treatment)\npT Category: pT2\npN0 pM1", ("ypT2", "ypN0", "pM1")),
        ("TNM Descriptors: not applicable\npT Category: pT2", ("pT2", None, None)),
        ("pT1\nNO NODES WERE SENT", ("pT1", None, None)),
        ("pT3 L1 Pn1. Blocks T1 and N2, LPM 1.", ("pT3", None, None)),
        ("pT1: up to 2 cm. pT2: up to 5 cm. pT3: larger.\nThis case is pT2.", ("pT2", None, None)),
        ("pT1: up to 2 cm. pT2: up to 5 cm. pT3: larger.", (None, None, None)),
        ("Stage pT2 pN0, so pT2 pN0.\nADDENDUM:\nOn deeper levels, pN1a.", ("pT2", "pN1a", None)),
        ("The stage is T2 N1 instead of T2 N0.", ("pT2", "pN1", None)),
        ("Tumour invades the subserosa; two nodes are involved.", (None, None, None)),
    ],
)
def test_stage_is_copied_and_never_derived(text, stage):
    assert stated(text, Field.PT, Field.PN, Field.PM) == stage


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("Carcinoma in two of fourteen lymph nodes (2/14).", ("2", "14")),
        (
            "A. Lymph node: negative (0/1).\nB. Lymph node: negative (0/1).\nC. Nodes: 3 of 9.",
            ("3", "11"),
        ),
        ("Lymph nodes: 3/3 positive for metastasis (station 3/3)", ("3", "3")),
        ("Number of lymph nodes examined: 21\nNumber of lymph nodes involved: 4", ("4", "21")),
        ("Twelve of twelve lymph nodes, free of metastasis.", ("0", "12")),
        ("Carcinoma in one out of twenty-six lymph nodes.", ("1", "26")),
        ("A. No tumour in four nodes.\nB. Metastatic carcinoma in one lymph node.", ("1", "5")),
        ("Three (3) benign lymph nodes (O/3).", ("0", "3")),
        ("A. Left nodes, excision: 0/10.\nB. Right nodes, excision: 0/10.", ("0", "20")),
        ("A. Nodes, left: 1/4.\nB. Nodes, right: 0/6.\nLymph node summary: 1/10", ("1", "10")),
        ("Hilar nodes 1/3, subcarinal nodes 0/4. pT2 pN1 (1/7)", ("1", "7")),
        ("Number of N1 nodes examined: 2. Number of N2 nodes examined: 2.", (None, "4")),
        ("Sentinel nodes examined: 2\nTotal number of nodes examined: 9", (None, "9")),
        ("Number of lymph nodes examined: 5\nNumber of sentinel nodes examined: 3", (None, "5")),
        ("Number of sentinel nodes examined: 3\nNon-sentinel nodes examined: 5", (None, "8")),
        ("Nodes with macrometastases: 2\nNodes with micrometastases: 2", ("4", None)),
        ("Number of nodes with tumor: 3\nNumber of nodes with macrometastases: 2", ("3", None)),
        ("All regional lymph nodes negative for tumor\nNumber of nodes examined: 18", ("0", "18")),
        ("Number of lymph nodes examined: Exact number (specify): 18", (None, "18")),
        ("Lymph node, biopsy on 3/12: metastatic carcinoma.", (None, None)),
        ("Nodes: 21 found, 2 involved", ("2", "21")),
        ("Level 4 lymph node: negative. Page 1 of 2. Reported 3/12/21.", (None, None)),
        ("Carcinoma, grade 2/3. No lymph nodes were sent.", (None, None)),
    ],
)
def test_node_counts(text, counts):
    assert stated(text, Field.NODES_POSITIVE, Field.NODES_EXAMINED) == counts


@pytest.mark.parametrize(
    ("text", "procedure"),
    [
        ("Colon, polypectomy: carcinoma.", "biopsy"),
        ("Bladder, transurethral resection: carcinoma.", "biopsy"),
        ("Bladder, transurethral bladder tumour resection: carcinoma.", "biopsy"),
        ("Breast, core: carcinoma. We recommend excision.", "biopsy"),
        ("Skin, shave biopsy: melanoma, pT1a. Complete excision is recommended.", "biopsy"),
        ("Breast, core: carcinoma. Grading will be repeated on the excision.", "biopsy"),
        ("Colon, polypectomy: carcinoma, pT1. Resection margin clear.", "biopsy"),
        ("A. Node, biopsy: benign.\nB. Colon: carcinoma. Resection margin clear.", "resection"),
        ("Mastectomy scar, punch biopsy: carcinoma.", "biopsy"),
        ("Vagina, biopsy: carcinoma. She had a hysterectomy in 2019.", "biopsy"),
        ("Colectomy: carcinoma. He has not received neoadjuvant therapy.", "resection"),
        ("Rectum: residual carcinoma, ypT2.", "resection after treatment"),
        ("Colectomy. Effect (if treated with neoadjuvant therapy): none.", "resection"),
        ("Bladder: papillary carcinoma, pTa.", None),
        ("Breast, mastectomy: carcinoma. Prior biopsy site.", "resection"),
        (
            "Rectum, resection after chemoradiation: residual carcinoma.",
            "resection after treatment",
        ),
    ],
)
def test_procedure(text, procedure):
    assert stated(text, Field.PROCEDURE) == (procedure,)


def test_the_date_is_the_specimens():
    assert stated("Carcinoma.", Field.DIAGNOSIS_DATE, date="2024-03-05") == ("2024-03-05",)


def test_the_dates_evidence_is_that_date_and_no_other():
    text = "Seen 01/15/2024 and 02/01/2024. Collected 03/01/2024."
    reading = Reading(text, identity=Identity(date="2024-03-01"))
    (evidence,) = stated_fields(reading, find_sections(text))[Field.DIAGNOSIS_DATE].evidence
    assert evidence.quote(text) == "03/01/2024"


@pytest.mark.parametrize("date", ["", "2024-03-05"])
def test_a_report_not_read_whole_lowers_every_confidence(date):
    reading = Reading("Colectomy: pT2 pN0 (0/12).", identity=Identity(date=date))
    whole, partly = (stated_fields(reading, find_sections(reading.text), t) for t in (1, 0.75))
    assert all(partly[field].confidence < whole[field].confidence for field in whole)


def test_a_contested_or_partial_value_is_less_sure():
    def found(diagnosis, field):
        text = f"DIAGNOSIS:\n{diagnosis}"
        return stated_fields(Reading(text), find_sections(text))[field]

    contested = found("Bladder: pT3a. Prostate: pT2c.", Field.PT)
    assert (contested.code, [other.code for other in contested.alternatives]) == ("pT3a", ["pT2c"])
    assert contested.confidence < found("Bladder: pT3a.", Field.PT).confidence
    counted = "A. Level 7: two benign lymph nodes, with anthracosis and hyalinised granulomas.\n"
    partial = found(counted + "B. Level 4: fragments of lymph node, benign.", Field.NODES_EXAMINED)
    assert "uncounted" in partial.reason
    assert partial.confidence < found(counted, Field.NODES_EXAMINED).confidence


PIECES = ["pT", "yp", "N", "M", "O", "l", "1", "22", "a", "X", " ", "/", "(", ")", ": ", "\n", "İ"]
PIECES += [" of ", "two", " lymph nodes", " negative", "number examined", "resection", "mi"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_every_value_is_one_that_a_coder_could_type(text):
    for field, found in stated_fields(Reading(text), find_sections(text)).items():
        if found.code:
            assert parse_value(field, found.code) == found.code
            assert found.evidence
            assert all(0 <= span.start < span.end <= len(text) for span in found.evidence)
