import pytest

from annotator.domain.fields import Field
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.vocabulary.catalogue import Catalogue, default_catalogue
from annotator.vocabulary.search import Picker, default_picker


def found(field, query, site=None, limit=20):
    return [match.code for match in default_picker().search(field, query, site, limit)]


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("C504", "C50.4"),
        ("c50.4", "C50.4"),
        ("left breast upper outer", "C50.4"),
        ("uoq", "C50.4"),
        ("oesophagus", "C15.9"),
        ("caecum", "C18.0"),
        ("sigmiod", "C18.7"),
        ("thigh skin", "C44.7"),
        ("prost", "C61.9"),
    ],
)
def test_sites(query, code):
    assert found(Field.SITE, query)[0] == code


@pytest.mark.parametrize(
    ("query", "site", "code"),
    [
        ("M-8500/3", None, "8500/3"),
        ("85002", None, "8500/2"),
        ("85", "C50.4", "8500/3"),
        ("8507/1", None, "8507/1"),
        ("DCIS", None, "8500/2"),
        ("adenocarcnoma", None, "8140/3"),
        ("leukaemia acute myeloid", None, "9861/3"),
        ("invasive ductal carcinoma grade 2", None, "8500/3"),
        ("Waldenström's", None, "9761/3"),
        ("pheochromocytoma", None, "8700/3"),
        ("papillary carcinoma", "C73.9", "8260/3"),
        ("medullary carcinoma", "C73.9", "8345/3"),
        ("medullary carcinoma", "C18.0", "8510/3"),
        ("mucin", "C18.2", "8480/3"),
        ("", "C64.9", "8310/3"),
    ],
)
def test_histologies(query, site, code):
    assert found(Field.HISTOLOGY, query, site)[0] == code


def test_half_a_number_lists_its_codes():
    assert sorted(found(Field.SITE, "c34")) == [f"C34.{digit}" for digit in "012389"]


@pytest.mark.parametrize("field", [Field.SITE, Field.HISTOLOGY])
def test_a_name_finds_its_code_first(field):
    for entry in list(default_catalogue().entries(field).values())[::7]:
        assert found(field, entry.name)[0] == entry.code


def test_a_registrys_synonym_is_found_and_shown():
    picker = Picker(Catalogue(LocalVocabulary(synonyms=(("C50.4", "cuadrante superoexterno"),))))
    [match] = picker.search(Field.SITE, "superoext")
    assert (match.code, match.matched) == ("C50.4", "cuadrante superoexterno")


def test_small_fields():
    assert found(Field.LATERALITY, "l") == ["2"]
    assert found(Field.GRADE, "poorly differentiated") == ["3"]
    assert found(Field.REGISTRY_GRADE, "", "C18.7") == ["1", "2", "3", "4", "9"]


@pytest.mark.parametrize("query", ["zzzzqq", "(((", "\\", "%", "🙂", "9" * 5000])
def test_nonsense_finds_nothing(query):
    assert found(Field.SITE, query) == []


def test_half_a_word_finds_a_cancer_first_and_a_site_in_the_same_organ():
    picker = Picker()
    assert picker.search(Field.HISTOLOGY, "papill", "C50.9")[0].code.endswith("/3")
    assert picker.search(Field.SITE, "lower", "C50.9")[0].code.startswith("C50")
