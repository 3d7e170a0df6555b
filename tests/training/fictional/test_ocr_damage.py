from random import Random

from rapidfuzz.fuzz import ratio

from annotator.training.fictional.everyday import everyday_reports
from annotator.training.fictional.ocr_damage import damage

REPORTS = everyday_reports(200, seed=5)


def quotes(report):
    evidence = [s for t in report.labels.tumours for spans in t.evidence.values() for s in spans]
    spans = [*report.labels.sizes, *report.labels.sections, *evidence]
    return ["".join(filter(str.isalnum, span.quote(report.text))).lower() for span in spans]


def test_a_new_layout_keeps_every_span_on_its_words():
    for seed, report in enumerate(REPORTS):
        assert quotes(damage(report, Random(seed), strength=0)) == quotes(report)


def test_misreading_keeps_spans_in_place_and_never_invents_a_number():
    digits = str.maketrans("oli", "011")
    changed = 0
    for seed, report in enumerate(REPORTS):
        damaged = damage(report, Random(seed), strength=2)
        changed += quotes(damaged) != quotes(report)
        for before, after in zip(quotes(report), quotes(damaged), strict=True):
            assert len(before) < 12 or ratio(before, after) > 70
        for before, after in zip(quotes(report)[: len(report.labels.sizes)], quotes(damaged)):
            number = before[: len(before) - len(before.lstrip("0123456789"))]
            assert after.translate(digits).startswith(number)
        assert damaged.labels.sections[-1].end == len(damaged.text)
    assert changed > 150


def test_the_same_seed_gives_the_same_damage():
    assert damage(REPORTS[0], Random(1)) == damage(REPORTS[0], Random(1))
