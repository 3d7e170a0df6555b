"""What could not be read is never taken for "no finding", whatever the model makes of it."""

import pytest

from annotator.domain.reading import Legibility, Page, PageSource, Reading
from annotator.suggesting.decide.trust import trust_in
from annotator.training.fictional.written import written_reports

FORM = (
    "Pathology request and result form\nSex: Male Female   Smoker: qYes qNo\n"
    "Specimen: Left Right   Earlier biopsy: Yes No\nResult: Benign Malignant\n"
    "Necrosis Fibrosis Inflammation\nER Negative Positive\nCA 19-9 Negative Positive\n"
    "Histological diagnosis: r,-u. ^a l~c\nPathologist's signature"
)


@pytest.mark.parametrize("reportable", [False, True])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FORM, "form filled in by hand"),
        (FORM + "\nTick one: carcinoma, sarcoma, lymphoma", "form filled in by hand"),
        ("III IIIIII 11111 III\nSurgical pathology report\nName:\nDiagnosis:\nSigned:", "No "),
        ("Sample label\nDiagnosis Discrepancy Yes No\nPrior Malignancy History\nInitials", "No "),
        ("Department of Pathology, Fresno, CA\nFinal diagnosis: ,~ cis ^; r\nPage 1", "No "),
        ("CLINICAL HISTORY: Polyp, colitis.\nGROSS DESCRIPTION: A cyst.\nDIAGNOSIS: ~ ,.", "No "),
        ("", "Little of this"),
    ],
)
def test_an_illegible_page_is_doubted_with_the_cause(propose, text, cause, reportable):
    trust, (warning,) = trust_in(Reading(text), propose(text), reportable)
    assert trust < 0.5
    assert cause in warning


def test_a_form_is_not_suggested_with_confidence(suggest):
    found = suggest(FORM)
    assert found.confidence < 0.5
    assert found.warnings
    assert not found.read_whole


def test_a_benign_page_beside_an_unread_one_is_doubted(propose):
    text = "DIAGNOSIS:\nAppendix: acute appendicitis."
    page = Page(0, len(text), 612, 792, PageSource.OCR, legibility=Legibility.UNREAD_INK)
    assert trust_in(Reading(text), propose(text), False) == (1, ())
    assert trust_in(Reading(text, pages=(page,)), propose(text), False)[0] < 0.5


def test_a_typed_checklists_answers_do_not_make_it_a_form(propose):
    text = (
        "DIAGNOSIS:\nBreast: ductal carcinoma.\n" + "ER: positive. Negative margin: yes. No. " * 5
    )
    assert trust_in(Reading(text), propose(text), True) == (1, ())


def test_benign_reports_are_still_cleared(suggester):
    reports = [r for r in written_reports() if "not_reports" not in r.id]
    benign = [Reading(r.text) for r in reports if not r.labels.reportable][::10]
    whole = [found.read_whole for found in suggester.suggest(benign)]
    assert sum(whole) >= 0.95 * len(whole) > 20
