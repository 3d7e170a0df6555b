import re

import pytest

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.vocabulary.catalogue import Catalogue, default_catalogue
from annotator.vocabulary.code_ranges import histology_ranges, site_ranges
from annotator.vocabulary.code_tables import table_rows

catalogue = default_catalogue()


def test_the_sites_are_those_of_the_standard(standard_rows):
    assert set(catalogue.sites) == {row["code"] for row in standard_rows("icdo/topography.csv")}


def test_every_standard_histology_is_listed(standard_rows):
    assert {row["code"] for row in standard_rows("icdo/morphology.csv")} <= {*catalogue.histologies}


def test_paired_sites_agree_with_the_standard(standard_rows):
    words = {"required": "yes", "conditional": "optional"}
    paired = {r["code"]: words[r["laterality"]] for r in standard_rows("icdo/paired_sites.csv")}
    assert {c: e.paired for c, e in catalogue.sites.items() if catalogue.is_paired(c)} == paired


def test_usual_sites_mostly_agree_with_pathchart(standard_rows):
    suited = {"valid": [], "impossible": []}
    for row in standard_rows("icdo/site_morphology_pathchart_2024.csv"):
        site, histology = f"{row['site'][:3]}.{row['site'][3]}", "{histology}/{behavior}"
        if (code := histology.format(**row)) in catalogue.histologies:
            suited[row["status"]].append(catalogue.suits(code, site))
    assert sum(suited["valid"]) / len(suited["valid"]) > 0.9
    assert sum(suited["impossible"]) / len(suited["impossible"]) < 0.25


@pytest.mark.parametrize("table", ["topography", "morphology"])
def test_every_row_is_whole_and_can_be_found_unaided(table):
    rows = table_rows(table)
    assert len({row["code"] for row in rows}) == len({row["name"] for row in rows}) == len(rows)
    field = Field.SITE if table == "topography" else Field.HISTOLOGY
    for entry in catalogue.entries(field).values():
        assert any(not term.dependent for term in entry.terms), entry.code
        for term in entry.terms:
            assert re.fullmatch(r"[a-z0-9][a-z0-9 /']+", term.text), term


def test_other_tables_name_only_known_codes():
    named = {code for row in table_rows("common") for code in row["codes"].split()}
    named |= {row[column] for row in table_rows("years") for column in ("old", "new")}
    assert named <= {*catalogue.sites, *catalogue.histologies}


def test_broader_codes_lead_to_a_neoplasm():
    assert catalogue.broader("8071/3") == ("8070/3", "8010/3", "8000/3")
    assert catalogue.broader("9680/3") == ("9591/3", "9590/3", "8000/3")
    for code in catalogue.histologies:
        assert (code, *catalogue.broader(code))[-1].startswith("8000/"), code


@pytest.mark.parametrize(
    ("text", "site", "code"),
    [
        ("papillary carcinoma", "C73.9", "8260/3"),
        ("papillary carcinoma", "C50.4", "8503/3"),
        ("papillary carcinoma", "C67.9", "8130/3"),
        ("acinar adenocarcinoma", "C61.9", "8140/3"),
        ("acinar adenocarcinoma", "C34.1", "8551/3"),
        ("medullary carcinoma", "C73.9", "8345/3"),
        ("medullary carcinoma", "C18.0", "8510/3"),
    ],
)
def test_a_term_means_one_code_at_a_site(text, site, code):
    terms = catalogue.terms(Field.HISTOLOGY)
    assert [t.code for t in terms if t.text == text and t.applies_at(site)] == [code]


def test_synonyms_join_one_catalogue_only():
    local = LocalVocabulary(synonyms=(("8500/3", "~Usual  Kind@C50"), ("C50.4", "QSE")))
    term = Catalogue(local).histologies["8500/3"].terms[-1]
    assert (term.text, term.dependent) == ("usual kind", True)
    assert term.applies_at("C50.1") and not term.applies_at("C25.0")
    assert Catalogue(local).sites["C50.4"].terms[-1].text == "qse"
    assert "qse" not in [term.text for term in Catalogue().terms(Field.SITE)]


def test_names():
    assert catalogue.name_of(Field.SITE, "C50.4") == "Breast, upper-outer quadrant"
    assert catalogue.name_of(Field.LATERALITY, "2") == "Left"
    assert catalogue.name_of(Field.HISTOLOGY, "8041/2").endswith("coded as in situ")
    assert catalogue.name_of(Field.HISTOLOGY, "1234/3") == catalogue.name_of(Field.PT, "pT1") == ""


def test_codes_follow_the_year():
    assert catalogue.code_for_year("8700/0", 2020) == "8700/0"
    assert catalogue.code_for_year("8700/0", 2021) == "8700/3"
    assert catalogue.code_for_year("8700/3", 2015) == "8700/3"
    assert catalogue.code_for_year("8349/1", 2019) == "8343/2"


def test_ranges():
    ranges = site_ranges("c70 – C72; C751")
    held = [code for code in ("C69.9", "C70.0", "C72.9", "C75.0", "C75.1", None) if code in ranges]
    assert held == ["C70.0", "C72.9", "C75.1"]
    assert "8005/3" in histology_ranges("8000-8005") and "C50.9" in site_ranges("")
    for text in ("breast", "C5", "C18-", "C18-C19-C20"):
        with pytest.raises(AnnotatorError, match="is not a site"):
            site_ranges(text)
