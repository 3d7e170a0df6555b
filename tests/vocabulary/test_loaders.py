import pytest

from annotator.domain.errors import AnnotatorError, UnreadableFile
from annotator.domain.fields import Field
from annotator.vocabulary.catalogue import Catalogue
from annotator.vocabulary.checks import warnings_for
from annotator.vocabulary.loaders import checked_synonym, with_pathchart, with_synonyms
from annotator.vocabulary.search import Picker

SYNONYMS = b"""code,term
c504,QSE
85003,carcinome canalaire (C50._) [obs]
8500/3,Ductal carcinoma
8499/3,no such code
8260/3,CPT@thyroid
C50.2,
"""


def test_synonyms_are_added_once_and_bad_rows_are_named():
    loaded = with_synonyms(None, SYNONYMS, "terms.csv")
    assert loaded.vocabulary.synonyms == (("C50.4", "QSE"), ("8500/3", "carcinome canalaire"))
    assert [line[:6] for line in loaded.skipped] == ["Row 5:", "Row 6:", "Row 7:"]
    again = with_synonyms(loaded.vocabulary, SYNONYMS, "terms.csv")
    assert (again.added, again.vocabulary) == (0, loaded.vocabulary)


def test_behaviour_in_a_column_of_its_own():
    loaded = with_synonyms(None, b"Histology;Behaviour;Label\n8500;2;CCIS\n", "terms.csv")
    assert loaded.vocabulary.synonyms == (("8500/2", "CCIS"),)


def test_a_typed_synonym():
    assert checked_synonym("m82603", " CPT@C73 ") == ("8260/3", "CPT@C73")
    with pytest.raises(AnnotatorError, match="two letters"):
        checked_synonym("C50.4", "~")


def test_pathchart_in_its_published_columns_keeps_the_synonyms():
    data = b"Key,FullKey,C_Site,Hist,Behavior,Status\n1,x,C504,8500,3,1\n2,y,C504,9440,3,3\n"
    local = with_synonyms(None, SYNONYMS, "terms.csv").vocabulary
    loaded = with_pathchart(local, data, "smvl.csv").vocabulary
    assert loaded.site_histologies == {"C50.4": {"8500/3": "valid", "9440/3": "impossible"}}
    assert loaded.synonyms == local.synonyms


@pytest.mark.parametrize(
    ("load", "data", "cause"),
    [
        (with_pathchart, b"site,histology\nC504,85003\n", "no column headed status"),
        (with_pathchart, b"site,histology,status\nC504,85003,maybe\n", "Row 2.*not a status"),
        (with_synonyms, b"code,term\n", "no rows"),
    ],
)
def test_a_useless_file_is_refused(load, data, cause):
    with pytest.raises(UnreadableFile, match=cause):
        load(None, data, "file.csv")


def test_seers_term_list(standards):
    data = (standards / "icdo/morphology_terms_seer.csv").read_bytes()
    loaded = with_synonyms(None, data, "terms.csv")
    assert loaded.added > 5000 and not loaded.skipped
    picker = Picker(Catalogue(loaded.vocabulary))
    assert picker.search(Field.HISTOLOGY, "microglioma")[0].code == "9590/3"


def test_seers_pathchart(standards):
    data = (standards / "icdo/site_morphology_pathchart_2024.csv").read_bytes()
    loaded = with_pathchart(None, data, "smvl.csv")
    assert (loaded.added, loaded.skipped) == (122_090, ())
    values = {Field.SITE: "C00.0", Field.HISTOLOGY: "9440/3"}
    assert "impossible" in warnings_for(values, 2024, loaded.vocabulary)[0][1]
