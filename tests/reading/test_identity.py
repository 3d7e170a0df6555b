import pytest

from annotator.domain.reading import Identity
from annotator.reading.identity import find_identity
from annotator.reading.typesetting import printed_pages

HEADINGS = {
    """ST. ANNE MEDICAL CENTER
Department of Pathology
Patient Name: O'NEIL, MARY-KATE A.   Accession #: S26-01182
Med. Rec. #: 00447190   Client: Riverside Clinic
DOB: 4/22/1961 (Age: 64)   Taken: 3/4/2026
Physician Name: Alan Roe, MD   Received: 3/5/2026""": Identity(
        "O'NEIL, MARY-KATE A.",
        "1961-04-22",
        "Riverside Clinic",
        "00447190",
        "S26-01182",
        "2026-03-04",
    ),
    """Northfield Pathology Associates
Patient: José de la Cruz DOB: 02-Apr-61 Sex: M MRN: A447-1902
Case No. SP-26-118 Date of Procedure: March 4th, 2026""": Identity(
        "José de la Cruz",
        "1961-04-02",
        "Northfield Pathology Associates",
        "A447-1902",
        "SP-26-118",
        "2026-03-04",
    ),
    """Surname: Quill   Forename: Marta
Date of birth: 22.04.1961   NHS No: 943 476 5919
Lab No: H26/1182   Date received: 04/03/2026""": Identity(
        "Quill, Marta", "1961-04-22", "", "943 476 5919", "H26/1182", "2026-03-04"
    ),
    """Surgical Pathology Report   S26-1182
Patient Name   MRN   Date of Birth   Collected
Quill, Marta   4471902   1961-04-02   2026-03-04 10:15""": Identity(
        "Quill, Marta", "1961-04-02", "", "4471902", "S26-1182", "2026-03-04"
    ),
    """Patient Name:   Accession #:
MRN:   Received:
Patient: 64 year old woman
Specimen: Colon, biopsy at 35 cm
Compared with prior case S24-1001 of 03/14/2024, seen at an outside hospital.""": Identity(),
}


@pytest.mark.parametrize("heading", HEADINGS, ids=range(len(HEADINGS)))
def test_headings_as_laboratories_print_them(heading):
    assert find_identity(heading) == (HEADINGS[heading], ())


def test_stray_and_unbreakable_spaces_hide_nothing():
    assert (
        find_identity("Lakeside Hospital \nPatient:\xa0Quill,\xa0Marta ")[0].name == "Quill, Marta"
    )


def test_a_logo_and_a_misread_label_do_no_harm():
    identity, _ = find_identity("ga my St. Anne Hospital\nMed. Ree. #: 4471902")
    assert identity == Identity(facility="St. Anne Hospital", record_number="4471902")


def test_an_ambiguous_date_is_not_guessed_silently():
    identity, (warning,) = find_identity("Collected: 03/04/2026")
    assert identity.date == "2026-03-04"
    assert "4 March 2026 or 3 April 2026" in warning


@pytest.mark.parametrize(
    ("evidence", "date"),
    [
        ("Signed 25/04/2026", "2026-04-03"),
        ("Signed 04/25/2026", "2026-03-04"),
        ("Albany, NY 12208", "2026-03-04"),
    ],
)
def test_the_rest_of_the_report_settles_the_order(evidence, date):
    assert find_identity(f"Collected: 03/04/2026\n{evidence}") == (Identity(date=date), ())


def test_a_birth_is_never_after_the_specimen():
    assert find_identity("DOB: 05/30/21\nCollected: 05/30/2019")[0].birth_date == "1921-05-30"


@pytest.mark.parametrize(
    ("second_page", "warning"),
    [
        ("Patient: Reed, Tom\nDOB: 1950-01-01", "The patient's name changes on page 2"),
        ("MRN: 8800123", "The record number changes on page 2"),
        ("Accession: S26-1183", "The accession number changes on page 2"),
        ("Patient: MARTA QUILI\nMRN: 447I9O2\nAccession: S26-1182", None),
    ],
)
def test_a_change_of_identity_between_pages_is_noticed(second_page, warning):
    text = f"Patient: Quill, Marta\nMRN: 4471902\nAccession: S26-1182\n\f{second_page}"
    identity, warnings = find_identity(text, printed_pages(text))
    assert identity == Identity("Quill, Marta", record_number="4471902", accession="S26-1182")
    assert [each.partition(".")[0] for each in warnings] == ([warning] if warning else [])
