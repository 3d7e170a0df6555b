from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.domain.colorectal import Dysplasia, Status
from annotator.domain.colorectal import LesionHistology as Histology
from annotator.domain.colorectal_rules import status_of
from annotator.suggesting.colorectal import (
    STATUS_FEATURES,
    is_colorectal,
    lesion_table,
    status_features,
)
from annotator.suggesting.sections import find_sections
from annotator.training.fictional.colorectal import (
    colorectal_episodes,
    written_colorectal_episodes,
)
from annotator.training.fictional.ocr_damage import damage

COLONOSCOPY = (
    "Colonoscopy\nFindings: A 12 mm polyp in the ascending colon was removed with a snare. "
    "Two 3-4 mm polyps at 25 cm were removed.\nImpression: 12 mm ascending colon polyp."
)
PATHOLOGY = (
    "FINAL DIAGNOSIS\nA. Sigmoid, polyps: Hyperplastic polyps.\n"
    "B. Right colon, polyp: Tubular adenoma with high-grade dysplasia."
)


def table_of(*texts):
    return lesion_table([(text, find_sections(text), ()) for text in texts])


def answer(reports):
    found = status_of(lesion_table([(r.text, r.labels.sections, r.labels.sizes) for r in reports]))
    return found.code, found.index_lesion_mm


def test_polyps_are_linked_to_their_jars_and_repeats_are_merged():
    rows = [
        (row.location, row.mm, row.histology, row.dysplasia, row.count, row.jar)
        for row in table_of(COLONOSCOPY, PATHOLOGY)
    ]
    assert rows == [
        ("ascending colon", 12, Histology.TUBULAR, Dysplasia.HIGH, 1, "B"),
        ("25 cm", 4, Histology.HYPERPLASTIC, Dysplasia.NONE, 2, "A"),
    ]


def test_evidence_points_into_the_right_report():
    texts = (PATHOLOGY, COLONOSCOPY)
    quoted = {quote.quote(texts[quote.report]) for quote in table_of(*texts)[0].evidence}
    assert {"12 mm", "Tubular adenoma", "high-grade dysplasia"} <= quoted


def test_polyps_wait_for_their_histology():
    assert status_of(table_of(COLONOSCOPY)).code is Status.UNDETERMINED


def test_a_link_by_order_alone_is_a_doubt():
    found = status_of(
        table_of(
            "Colonoscopy\nFindings: Two sigmoid polyps, 4 mm and 14 mm, were snared.",
            "DIAGNOSIS\nA. Sigmoid polyp: Tubular adenoma.\nB. Sigmoid polyp: Inflammatory polyp.",
        )
    )
    assert found.code is Status.NAA
    assert any("order alone" in doubt for doubt in found.doubts)


@pytest.mark.parametrize(
    ("diagnosis", "histology"),
    [
        ("Tubulovillaus adenorna.", Histology.TUBULOVILLOUS),
        ("Adenocarcinoma, lymphovascular invasion not identified.", Histology.CARCINOMA),
        ("In situ and invasive adenocarcinoma.", Histology.CARCINOMA),
        ("Adenocarcinoma. Submucosa is not present in the biopsy.", Histology.CARCINOMA),
        ("Adenocarcinoma confined to the lamina propria.", Histology.IN_SITU),
        ("Tubular adenoma, negative for high grade\ndysplasia or\ncarcinoma.", Histology.TUBULAR),
        ("Tubular adenoma; carcinoma cannot be excluded.", Histology.TUBULAR),
        ("Sessile serrated adenoma.", Histology.SESSILE_SERRATED),
        ("Metastatic adenocarcinoma of gastric origin.", Histology.OTHER),
    ],
)
def test_diagnoses(diagnosis, histology):
    (row,) = table_of(f"FINAL DIAGNOSIS:\nSigmoid polyp, biopsy: {diagnosis}")
    assert (row.histology, row.dysplasia) == (histology, Dysplasia.NONE)


def test_every_written_patient():
    wrong = [
        episode.case.patient
        for episode in written_colorectal_episodes()
        if answer(episode.case.reports) != (episode.case.status, episode.index_lesion_mm)
    ]
    assert wrong == []


@pytest.mark.parametrize(("strength", "least"), [(None, 0.97), (0.5, 0.9)])
def test_drawn_patients(strength, least):
    rng, right = Random(0), 0
    episodes = colorectal_episodes(150, 11)
    for episode in episodes:
        reports = [damage(r, rng, strength) if strength else r for r in episode.case.reports]
        right += answer(reports)[0] is episode.case.status
    assert right / len(episodes) >= least


_PIECES = (COLONOSCOPY + " " + PATHOLOGY).split() + [
    "\n",
    "no",
    "(",
    "|",
    "Size (mm)",
    "Site",
    "²",
    "٣",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.one_of(st.sampled_from(_PIECES), st.text(max_size=3)), max_size=40))
def test_any_text_gives_rows_whose_evidence_lies_within_it(pieces):
    text = " ".join(pieces)
    rows = table_of(text)
    assert all(0 <= q.start < q.end <= len(text) for row in rows for q in row.evidence)
    assert len(status_features(rows)) == len(STATUS_FEATURES)


def test_a_cancer_after_hundreds_of_polyps_is_found():
    polyps = "".join(f"Colon at {cm} cm, polyp: Tubular adenoma.\n" for cm in range(20, 400))
    text = f"FINAL DIAGNOSIS:\n{polyps}Rectum, biopsy: Invasive adenocarcinoma."
    assert status_of(table_of(COLONOSCOPY * 100, text)).code is Status.CRC


def test_features_are_named():
    features = dict(zip(STATUS_FEATURES, status_features(table_of(COLONOSCOPY, PATHOLOGY))))
    assert features["rules_say_AA"] == features["has_high_grade_dysplasia"] == 1
    assert (features["largest_adenoma_mm"], features["largest_serrated_mm"]) == (12, 4)


def test_every_patient_has_a_colorectal_report():
    episodes = written_colorectal_episodes() + colorectal_episodes(100, 4)
    missed = [
        e.case.patient for e in episodes if not any(is_colorectal(r.text) for r in e.case.reports)
    ]
    assert missed == []


@pytest.mark.parametrize(
    "text",
    [
        "",
        "HISTORY: Colon cancer, colonoscopy 2019.\nDIAGNOSIS: Left breast: ductal carcinoma.",
        "DIAGNOSIS: Prostate, transrectal biopsy: Adenocarcinoma.",
        "DIAGNOSIS: Duodenum, polyp: Tubular adenoma.\nCOMMENT: Colonoscopy is recommended.",
        "DIAGNOSIS: Endometrium, curettage: Benign polyp.",
    ],
)
def test_a_passing_mention_is_not_colorectal(text):
    assert not is_colorectal(text)
