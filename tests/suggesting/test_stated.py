import pytest

from annotator.domain.fields import Field
from annotator.domain.reading import Identity, Reading
from annotator.suggesting.sections import find_sections
from annotator.suggesting.stated import stated_fields


def stated(diagnosis, *fields, date=""):
    text = f"DIAGNOSIS:\n{diagnosis}"
    found = stated_fields(Reading(text, identity=Identity(date=date)), find_sections(text))
    return tuple(found[field].code for field in fields)


@pytest.mark.parametrize(
    ("text", "stage"),
    [
        ("Stage pT1c pN0 pMX.", ("pT1c", "pN0", "pMX")),
        ("ypT3N1bM0", ("ypT3", "pN1b", "pM0")),
        ("pT 3a N 1 M X", ("pT3a", "pN1", "pMX")),
        ("pT2, pNO", ("pT2", "pN0", None)),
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
