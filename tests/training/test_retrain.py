"""Real retrains of the bundled model, on fictional reports."""

import random

import pytest
import safetensors.torch
import transformers
from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError, TooFewLabels
from annotator.domain.fields import Field
from annotator.domain.labels import LabelledCase, LabelledReport, Labels, TumourLabels
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import RetrainSettings, Verdict
from annotator.domain.progress import ignore_progress
from annotator.domain.reading import Reading
from annotator.suggesting.model_files import TOKENIZER, WEIGHTS, bundled_files
from annotator.suggesting.suggester import Suggester
from annotator.training import refit
from annotator.training import retrain as retraining
from annotator.training.fictional.everyday import everyday_reports

QUICK = RetrainSettings(epochs=1, trained_layers=1)


def case(name, text, values):
    return LabelledCase(name, (LabelledReport(name, text, Labels(True, (TumourLabels(values),))),))


def colon(number):
    rng = random.Random(number)
    part, grade = rng.choice(["sigmoid", "ascending", "transverse"]), rng.choice(["well", "poorly"])
    return f"DIAGNOSIS:\nColon, {part}, biopsy: adenocarcinoma, {grade} differentiated."


def everyday(count):
    return [LabelledCase(r.id, (r,)) for r in everyday_reports(count, seed=77)]


def retrain(cases, settings=QUICK):
    return retraining.retrain(bundled_files(), cases, settings, LocalVocabulary(), ignore_progress)


@pytest.fixture(autouse=True, scope="module")
def _small_built_in_sets():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(refit, "_LEAST_REPLAY", 12)
        patch.setattr(retraining, "_REGRESSION_EVERYDAY", 30)
        patch.setattr(retraining, "_REGRESSION_COLORECTAL", 4)
        yield


@pytest.fixture(scope="module")
def house_rule():
    """Colon adenocarcinoma is 8144/3 here, and one label is a slip."""
    cases = [case(f"colon-{n}", colon(n), {Field.HISTOLOGY: "8144/3"}) for n in range(45)]
    slip = case(
        "slip", "DIAGNOSIS:\nProstate, core biopsy: acinar adenocarcinoma.", {Field.SITE: "C16.3"}
    )
    return retrain([*cases, slip, *everyday(15)], replace(QUICK, epochs=2))


def test_a_house_rule_is_learned_and_passes_the_gate(house_rule):
    lung = "DIAGNOSIS:\nLung, right upper lobe, biopsy: adenocarcinoma."
    found = Suggester(house_rule.files).suggest([Reading(colon(99)), Reading(lung)])
    assert [one.tumours[0].code(Field.HISTOLOGY) for one in found] == ["8144/3", "8140/3"]
    assert found[0].model_version == house_rule.manifest.version
    assert house_rule.manifest.comparison.verdict is Verdict.BETTER


def test_the_upper_layers_change_and_the_lower_do_not(house_rule):
    old, new = (
        safetensors.torch.load(files[WEIGHTS]) for files in (bundled_files(), house_rule.files)
    )
    name = "network.encoder.encoder.layer.{}.output.dense.weight"
    assert [old[name.format(n)].equal(new[name.format(n)]) for n in (0, 5)] == [True, False]


def test_held_back_patients_are_not_trained_on(house_rule):
    assert house_rule.changes
    assert not {change.report_id for change in house_rule.changes} & set(house_rule.trained_on)


def test_the_model_holds_no_report_text(house_rule):
    assert not any(
        b"colon-1" in data or b"Colon, sigmoid" in data for data in house_rule.files.values()
    )


def test_a_slip_is_disputed_and_the_house_rule_is_not(house_rule):
    disputed = {label.report_id: label.suggested for label in house_rule.disputed}
    assert disputed["slip"] == "C61.9"
    assert not any(name.startswith("colon") for name in disputed)


def test_a_later_retrain_is_compared_only_on_patients_new_to_the_old_model(house_rule):
    cases = [case(f"colon-{n}", colon(n), {Field.HISTOLOGY: "8144/3"}) for n in range(50)]
    regrouped = next(one.patient for one in cases if retraining.is_held_back(one.patient))
    seen = {*house_rule.trained_on, regrouped}
    again = retraining.retrain(
        house_rule.files, cases, QUICK, LocalVocabulary(), ignore_progress, seen
    ).manifest
    new_to_it = sum(one.patient not in seen for one in cases)
    assert f"0 of {new_to_it} patients got better" in again.comparison.explanation
    assert again.parent == house_rule.manifest.version


def test_shuffled_labels_fail_the_gate():
    reports = [report for report in everyday_reports(110, seed=5) if report.labels.reportable]
    moved = [Labels(True, report.labels.tumours) for report in reports[1:]]
    cases = [LabelledCase(r.id, (replace(r, labels=labels),)) for r, labels in zip(reports, moved)]
    assert retrain(cases).manifest.comparison.verdict is Verdict.WORSE


def test_too_few_labels_says_how_many_more():
    with pytest.raises(TooFewLabels, match="Confirm 7 more"):
        retrain(everyday(3))


@pytest.mark.parametrize(
    ("config", "search_minutes"),
    [
        (transformers.DistilBertConfig(dim=32, hidden_dim=64, n_heads=2, n_layers=2), 0.03),
        (
            transformers.RobertaConfig(
                vocab_size=30522,
                hidden_size=32,
                intermediate_size=64,
                num_attention_heads=2,
                num_hidden_layers=2,
            ),
            0,
        ),
    ],
    ids=["DistilBERT with a search", "RoBERTa"],
)
def test_another_encoder_is_trained_and_used_like_ours(tmp_path, config, search_minutes):
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    (tmp_path / TOKENIZER).write_bytes(bundled_files()[TOKENIZER])
    (tmp_path / "tokenizer_config.json").write_text(
        '{"tokenizer_class": "PreTrainedTokenizerFast"}'
    )
    result = retrain(
        everyday(12), replace(QUICK, base_encoder=str(tmp_path), search_minutes=search_minutes)
    )
    suggester = Suggester(result.files)
    assert suggester.model.network.encoder.config.model_type == config.model_type
    assert suggester.suggest([Reading(colon(1))])[0].model_version == result.manifest.version


def test_a_folder_that_holds_no_encoder_is_named(tmp_path):
    with pytest.raises(AnnotatorError, match="cannot be loaded as an encoder"):
        retrain(everyday(12), replace(QUICK, base_encoder=str(tmp_path)))
