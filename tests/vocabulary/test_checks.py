import pytest

from annotator.domain.fields import Field
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.vocabulary.checks import warnings_for

BREAST = {"site": "C50.4", "histology": "8500/3", "laterality": "2"}


def warned(changes, year=2024, local=None):
    values = {Field(name): value for name, value in (BREAST | changes).items()}
    return warnings_for(values, year, local)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"site": None, "histology": None, "laterality": None},
        {"site": "C56.9", "histology": "8461/3", "laterality": "4"},
        {"site": "C34.0", "histology": "8070/3", "laterality": "0"},
        {"site": "C80.9", "histology": "8120/3", "laterality": "0"},
        {"site": "C18.7", "histology": "8140/3", "laterality": "0", "pt": "pTis"},
        {"site": "C74.1", "histology": "8700/0", "diagnosis_date": "2015-06-01"},
        {"registry_grade": "2", "nodes_positive": "2", "nodes_examined": "14", "pn": "pN1a"},
    ],
)
def test_sound_codes_pass_quietly(changes):
    assert warned(changes) == []


@pytest.mark.parametrize(
    ("changes", "field", "words"),
    [
        ({"site": "C99.9"}, "site", "not an ICD-O-3 site"),
        ({"histology": "9440/3"}, "histology", "unusual at C50.4"),
        ({"site": "C77.3", "laterality": "0"}, "site", "metastasis"),
        ({"site": "C18.7", "histology": "8263/3", "laterality": "0"}, "histology", "8140"),
        ({"histology": "8140/6"}, "histology", "/6"),
        ({"histology": "8507/1"}, "histology", "does not list"),
        ({"site": "C74.1", "histology": "8700/0"}, "histology", "2024, 8700/0 is coded 8700/3"),
        ({"histology": "8500/2", "pt": "pT1a"}, "histology", "invasion"),
        ({"pt": "pTis"}, "histology", "not invasive"),
        ({"laterality": "0"}, "laterality", "is a paired site"),
        ({"site": "C25.0"}, "laterality", "not a paired site"),
        ({"site": "C34.2", "histology": "8140/3"}, "laterality", "right lung"),
        ({"laterality": "4"}, "laterality", "two primaries"),
        ({"laterality": "5"}, "laterality", "Midline"),
        ({"registry_grade": "4"}, "registry_grade", "1, 2, 3, A"),
        ({"nodes_positive": "5", "nodes_examined": "3"}, "nodes_positive", "examined"),
        ({"nodes_positive": "1", "pn": "pN0"}, "pn", "positive"),
        ({"tumor_size_mm": "450"}, "tumor_size_mm", "decimal point"),
        ({"diagnosis_date": "2199-01-01"}, "diagnosis_date", "future"),
    ],
)
def test_one_fault_gives_one_warning(changes, field, words):
    [(warned_field, message)] = warned(changes)
    assert warned_field == field and words in message


def test_pathchart_replaces_the_usual_sites():
    table = {"C50.4": {"8170/3": "valid", "8500/3": "impossible"}, "C34.1": {"8070/3": "valid"}}
    local = LocalVocabulary(site_histologies=table)
    assert warned({"histology": "8170/3"}, local=local) == []
    assert "impossible" in warned({}, local=local)[0][1]
    assert "unlikely" in warned({"histology": "8070/3"}, local=local)[0][1]
    assert warned({"histology": "9010/0"}, local=local) == []
