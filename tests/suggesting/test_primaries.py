"""Where a diagnosis is cut into parts, and the tumours that the bundled model makes of them."""

import pytest

from annotator.domain.fields import Field
from annotator.suggesting.decide.primaries import parts_with_a_tumour


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Right breast: Invasive ductal carcinoma. ", "Left breast: Invasive lobular carcinoma."),
        ("Right breast - ductal carcinoma in situ\n", "Left breast - ductal carcinoma in situ"),
        ("RIGHT TESTIS\nSeminoma, 3 cm.\n\n", "LEFT TESTIS\nEmbryonal carcinoma, 1 cm."),
        ("Tumor 1, cecum: adenocarcinoma.\n", "Tumor 2, sigmoid colon: adenocarcinoma."),
        (
            "Tumor #1\nSite: right upper lobe of lung\nType: adenocarcinoma\n",
            "Tumor #2\nSite: left lower lobe of lung\nType: squamous cell carcinoma",
        ),
        ("- Urothelial carcinoma of the bladder.\n", "- Acinar adenocarcinoma of the prostate."),
        (
            "A. Left kidney, nephrectomy:\nUpper pole: clear cell renal cell carcinoma.\n",
            "B. Right kidney, biopsy: papillary renal cell carcinoma.",
        ),
    ],
)
def test_each_layout_is_cut_at_its_specimens(propose, first, second):
    text = f"DIAGNOSIS:\n{first}{second}"
    assert [part.quote(text) for part in parts_with_a_tumour(propose(text))] == [first, second]


@pytest.mark.parametrize(
    "diagnosis",
    [
        "Left breast: invasive ductal carcinoma.\nRight breast: fibroadenoma. No carcinoma.",
        "Left breast: invasive ductal carcinoma.\nLeft axilla: metastatic carcinoma.",
        "Right ovary: serous carcinoma.\nLeft ovary: serous carcinoma.\nOmentum: serous carcinoma.",
        "Thyroid.\nTumor 1: right lobe, papillary carcinoma.\nTumor 2: left, papillary carcinoma.",
        "Left breast, lumpectomy:\n- Invasive ductal carcinoma.\n- Ductal carcinoma in situ.",
        "Bladder: invasive urothelial carcinoma.\nLeft ureter: urothelial carcinoma in situ.",
        "Right kidney: Wilms tumour, stromal type.\nLeft kidney: nephroblastoma, mixed type.",
    ],
)
def test_one_tumour_stays_one(suggest, diagnosis):
    assert len(suggest(f"DIAGNOSIS:\n{diagnosis}").tumours) == 1


def test_each_side_of_a_run_in_diagnosis_is_its_own_tumour(suggest):
    found = suggest(
        "DIAGNOSIS:\nRight breast, core: Invasive ductal carcinoma, grade 2. "
        "Left breast, core: Invasive lobular carcinoma, grade 1."
    )
    tumours = {(t.code(Field.LATERALITY), t.code(Field.HISTOLOGY)) for t in found.tumours}
    assert tumours == {("1", "8500/3"), ("2", "8520/3")}
