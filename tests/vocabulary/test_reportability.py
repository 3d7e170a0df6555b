import pytest

from annotator.domain.errors import AnnotatorError
from annotator.domain.local_vocabulary import LocalVocabulary, ReportabilityRule
from annotator.vocabulary.reportability import (
    ambiguous_terms,
    bundled_rules,
    checked_rule,
    reportable,
)


@pytest.mark.parametrize(
    ("site", "histology", "year", "expected"),
    [
        ("C50.4", "8500/3", None, True),
        ("C50.4", "8500/2", None, True),
        ("C50.4", "9010/0", None, False),
        (None, "8140/3", None, True),
        ("C50.4", None, None, False),
        ("C44.3", "8097/3", None, False),
        ("C44.3", "8720/2", None, True),
        ("C51.9", "8070/3", None, True),
        ("C53.9", "8077/2", None, False),
        ("C21.1", "8077/2", None, True),
        ("C61.9", "8148/2", None, False),
        ("C18.7", "8211/2", None, False),
        ("C70.0", "9530/0", 2004, True),
        ("C70.0", "9530/0", 2003, False),
        ("C16.3", "8144/2", 2022, True),
        ("C16.3", "8144/2", 2021, False),
        ("C74.1", "8700/0", 2021, True),
        ("C74.1", "8700/0", 2020, False),
    ],
)
def test_the_bundled_table(site, histology, year, expected):
    verdict, reason = reportable(site, histology, year)
    assert verdict is expected and reason


def test_a_registrys_row_comes_first():
    cervix = ReportabilityRule(True, "C53", "8077", "2", 2009, "Required here")
    local = LocalVocabulary(reportability=(cervix, *bundled_rules()))
    assert reportable("C53.9", "8077/2", 2010, local) == (True, "Required here")
    assert not reportable("C53.9", "8077/2", 2008, local)[0]


def test_an_emptied_table_clears_nothing():
    assert reportable("C50.4", "8500/3", None, LocalVocabulary(reportability=()))[0]


def test_edited_rows_are_tidied_or_refused():
    assert tuple(map(checked_rule, bundled_rules())) == bundled_rules()
    assert checked_rule(ReportabilityRule(True, "c70 - c72;c75.1")).sites == "C70-C72, C75.1"
    for bad in ({"sites": "skin"}, {"histologies": "80"}, {"behaviours": "5"}, {"from_year": 21}):
        with pytest.raises(AnnotatorError, match=str(*bad.values())):
            checked_rule(ReportabilityRule(True, **bad))


def test_ambiguous_terms():
    terms = ambiguous_terms()
    assert terms["most likely"] and not terms["possible"] and "likely" not in terms
