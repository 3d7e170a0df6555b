import re
from itertools import pairwise

import pytest

from annotator.domain.fields import Field
from annotator.suggesting.measurements import find_measurements
from annotator.training.fictional.everyday import everyday_reports
from annotator.training.fictional.everyday_findings import organs, rows
from annotator.training.fictional.everyday_phrases import bank, phrase_tables
from annotator.training.fictional.written import written_reports, written_resections
from annotator.vocabulary.catalogue import default_catalogue
from annotator.vocabulary.reportability import reportable

SETS = {
    "generated": lambda: everyday_reports(1200, seed=1),
    "held out": lambda: everyday_reports(300, seed=1, held_out=True),
    "written": written_reports,
}


@pytest.fixture(scope="module", params=[*SETS, "resections"])
def reports(request):
    return SETS.get(request.param, written_resections)()


def test_codes_exist_and_agree_with_the_registry_rules(reports):
    catalogue = default_catalogue()
    for report in reports:
        assert report.labels.tumours or not report.labels.reportable, report.id
        for tumour in report.labels.tumours:
            site, histology = tumour.values[Field.SITE], tumour.values[Field.HISTOLOGY]
            assert site in catalogue.sites and histology in catalogue.histologies, report.id
            assert reportable(site, histology)[0] == report.labels.reportable, report.id
            sided = "no" if tumour.values[Field.LATERALITY] == "0" else "yes"
            assert catalogue.pairing(site) in (sided, "optional"), report.id


@pytest.mark.parametrize("reports", SETS, indirect=True)
def test_a_size_is_the_greatest_dimension_of_the_words_it_marks(reports):
    for report in reports:
        for size in report.labels.sizes:
            words = size.quote(report.text).lower()
            greatest = max(map(float, re.findall(r"\d*\.?\d+", words)))
            assert size.mm == pytest.approx(greatest * (10 if "cm" in words else 1)), report.id
        for tumour in report.labels.tumours:
            if mm := tumour.values[Field.TUMOR_SIZE]:
                assert float(mm) in {size.mm for size in report.labels.sizes}, report.id


def test_sizes_are_read_in_every_house_style():
    read = [
        any(size.overlaps(m) and size.mm == pytest.approx(m.lesion_mm) for m in found)
        for report in written_resections()
        for found in [find_measurements(report.text)]
        for size in report.labels.sizes
    ]
    assert sum(read) > 0.99 * len(read)  # A few labels mark each dimension on its own.


def test_sections_follow_one_another_and_no_template_shows(reports):
    for report in reports:
        assert all(a.end == b.start for a, b in pairwise(report.labels.sections)), report.id
        assert not re.search(r"\$[a-z]|¶|\[[^\]]*\||<[A-Z]\+?>", report.text, re.I), report.id


@pytest.mark.parametrize("reports", SETS, indirect=True)
def test_the_mix_is_that_of_everyday_work(reports):
    assert 0.28 < sum(not report.labels.reportable for report in reports) / len(reports) < 0.45
    assert any(len(report.labels.tumours) == 2 for report in reports)
    assert len({report.text for report in reports}) == len(reports)
    tumours = [tumour for report in reports for tumour in report.labels.tumours]
    assert len({tumour.values[Field.HISTOLOGY] for tumour in tumours}) > 70
    assert "C80.9" in {tumour.values[Field.SITE] for tumour in tumours}


def test_every_curated_code_is_in_the_catalogue():
    catalogue = default_catalogue()
    for organ in organs().values():
        assert {row[0][:5] for row in rows(organ.sites)} <= catalogue.sites.keys()
        assert {row[0] for row in rows(organ.tumours)} <= catalogue.histologies.keys()
        assert {len(row) for row in rows(organ.tumours)} == {6}


def test_a_seed_fixes_the_reports_whatever_the_count():
    assert everyday_reports(30, seed=2) == everyday_reports(60, seed=2)[:30]
    assert everyday_reports(1, seed=2)[0].text != everyday_reports(1, seed=3)[0].text


def test_held_out_phrases_never_reach_the_training_text():
    training = " ".join(report.text for report in everyday_reports(500, seed=4)).lower()
    held_out = " ".join(report.text for report in everyday_reports(200, 4, held_out=True)).lower()
    lines = {
        line.lower()
        for name in phrase_tables()["banks"]
        for line in set(bank(name, True)) - set(bank(name, False))
        if len(line) > 15 and not re.search(r"[$\[]", line)
    }
    assert not [line for line in lines if line in training]
    assert sum(line in held_out for line in lines) > 10
