import lxml.html
import pytest
from msgspec.structs import replace

from annotator.domain.colorectal import Status
from annotator.domain.evaluation import EvaluationSettings, Method, Task
from annotator.domain.labels import LabelledCase, LabelledReport, Labels
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.progress import ignore_progress
from annotator.training import refit
from annotator.training.experiments.evaluate import evaluate
from annotator.training.experiments.planning import plan_for
from annotator.training.experiments.report import report_html
from annotator.vocabulary.catalogue import default_catalogue
from tests.training.experiments.cases import cases_with

POLYPS = {
    Status.AA: "DIAGNOSIS:\nSigmoid colon, polypectomy: villous adenoma, 15 mm.",
    Status.NEG: "DIAGNOSIS:\nRectum, polypectomy: hyperplastic polyp, 3 mm.",
}


def run(cases, methods, progress=ignore_progress, **settings):
    without = frozenset(Method) - set(methods)
    plan = plan_for(cases, EvaluationSettings(without=without, folds=2, **settings))
    return evaluate(plan, [], LocalVocabulary(), progress)


def test_zhongs_four_and_our_pipeline_tell_plain_statuses_apart():
    cases = [
        LabelledCase(f"{status}{n}", (LabelledReport(f"{status}{n}", text, Labels()),), status)
        for status, text in POLYPS.items()
        for n in range(6)
    ]
    steps = []
    evaluation = run(cases, set(Method) - {Method.REFITTED}, steps.append)
    (outcome,) = evaluation.outcomes
    assert {score.method: score.micro_f.value for score in outcome.scores} == dict.fromkeys(
        ["bag-of-words", "cnn", "transformer", "transformer-with-size", "bundled"], 1
    )
    assert "villous" in evaluation.telling_words["AA"]
    done = [step.done for step in steps]
    assert done == sorted(done) and 30 < done[-1] <= 100


def test_our_model_is_refitted_on_each_folds_other_patients(monkeypatch):
    fits, fit, generate = [], refit.fit, refit.generated_cases

    def recording(model, cases, *others):
        fits.append({case.patient for case in cases})
        if len(fits) == 1:  # Once shows that it runs, and it is slow.
            fit(model, cases, *others)

    monkeypatch.setattr(refit, "fit", recording)
    monkeypatch.setattr(refit, "generated_cases", lambda _, __, *rest: generate(2, 0, *rest))
    cases = cases_with({"C50.4": 5, "C34.1": 5})
    evaluation = run(cases, [Method.REFITTED])
    assert [outcome.scores[0].micro_f.value for outcome in evaluation.outcomes] == [1, 1]
    assert all(sum(case.patient in learned for learned in fits) == 1 for case in cases)


@pytest.fixture(scope="module")
def experiments():
    cases = cases_with({"C50.4": 10, "C50.2": 4, "C34.1": 10, "C34.3": 4})
    options = {"experiments": True, "rare_from": 4, "common_from": 10, "tasks": (Task.SITE,)}
    return run(cases, [Method.NAIVE_BAYES, Method.SVM], **options)


def test_no_method_has_seen_the_report_that_tests_it():
    cases = cases_with({"C50.4": 6, "C34.1": 6, "C34.3": 1})
    evaluation = run(cases, [Method.SVM, Method.CNN], tasks=(Task.SITE,))
    for score in evaluation.outcomes[0].scores:
        assert score.confusions["C34.3", "C34.1"] == 1 and score.micro_f.value == 12 / 13


def test_the_page_is_self_contained_and_keeps_text_as_text(experiments):
    hostile = "<script>alert(1)</script>"
    page = lxml.html.fromstring(
        report_html(replace(experiments, notes=(hostile,)), default_catalogue())
    )
    assert not page.xpath("//script | //*[@src or @href]") and "url(" not in page.text_content()
    assert hostile in page.text_content() and "lobectomy" not in page.text_content()
    assert page.xpath("//h2/text()")[:3] == [
        "Site",
        "Common against rare sites",
        "Joint against per-organ training",
    ]
    matrices = page.find_class("matrix")
    assert len(matrices) == 2 * len(experiments.outcomes) == 14
    assert matrices[0].xpath(".//td/text()") == ["10", "4", "4", "10"]
