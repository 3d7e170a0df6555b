"""An evaluation as one HTML page that loads nothing and runs nothing."""

from datetime import date

from lxml.html import HtmlElement, tostring
from lxml.html.builder import E

from annotator.bundled import bundled
from annotator.domain.evaluation import Evaluation, Outcome, Split, Task, Topic
from annotator.domain.fields import Field
from annotator.training.experiments import tables
from annotator.training.experiments.planning import LEAST_PATIENTS_OF_A_WORD
from annotator.vocabulary.catalogue import Catalogue

_TITLE = "Methods compared on your labels"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_PRIVACY = (
    "This page holds no report text, file name, hospital or patient identifier, beyond the lists "
    "of telling words. Each of those is a single word found in the reports of at least "
    f"{LEAST_PATIENTS_OF_A_WORD} patients, so one could be a doctor's or a hospital's name. "
    "Read them, and consider the small counts of rare codes, before you pass the page on."
)
_EXPERIMENTS = {
    Topic.PREVALENCE: (
        "Common against rare sites",
        "Each method is trained and tested on the well-populated sites, and then with the rarer "
        "ones added. A fall in macro F shows that it needs many examples of a code.",
    ),
    Topic.TRANSFER: (
        "Joint against per-organ training",
        "Each organ's subsites are learned from its own reports alone, and then from those of all "
        "these organs. A rise shows that one organ's reports help with another's.",
    ),
}
_READING = (
    "Micro F is the share of answers that are exactly right. Macro F is the mean of each code's "
    "F, so a rare code counts as much as a common one. The 95% intervals come from 1,000 "
    "resamples of patients.",
    "“Against ours” is the difference in micro F from our bundled model, on the same resamples. "
    "Where its interval includes zero, the difference could be chance.",
    "Labels that were confirmed with a suggestion on the screen lean towards that suggestion, "
    "which flatters our model. Imported and blind codes are the fairer test.",
    "Our model chooses among all of ICD-O-3, and was first trained on other reports. The other "
    "methods choose among the codes of their training folds. The two transformers start from our "
    "encoder, which has read fictional colorectal reports, with a new head.",
    "Word vectors from these reports are learned once, from labelled and unlabelled text alike, "
    "with no label. A report with two tumours of different codes is left out for that field.",
    "The methods are those of Qiu et al. for site and histology, and of Zhong et al. for "
    "colorectal status. Their published figures come from other data.",
)


def report_html(evaluation: Evaluation, catalogue: Catalogue) -> bytes:
    style = (bundled("resources") / "evaluation.css").read_text(encoding="utf-8")
    head = E.head(
        E.meta(charset="utf-8"),
        E.meta({"http-equiv": "Content-Security-Policy", "content": _POLICY}),
        E.meta(name="viewport", content="width=device-width, initial-scale=1"),
        E.title(_TITLE),
        E.style(style),
    )
    outcomes = {t: [o for o in evaluation.outcomes if o.topic is t] for t in Topic}
    body = E.body(
        E.h1(_TITLE),
        E.p(_design(evaluation)),
        E.p({"class": "privacy"}, _PRIVACY),
        *(E.p({"class": "note"}, note) for note in evaluation.notes),
        *(_comparison(outcome, evaluation, catalogue) for outcome in outcomes[Topic.METHODS]),
        *(_experiment(t, outcomes[t], catalogue) for t in _EXPERIMENTS if outcomes[t]),
        E.section(E.h2("Reading the figures"), E.ul(*map(E.li, _READING))),
    )
    return tostring(E.html(head, body, lang="en"), doctype="<!DOCTYPE html>", encoding="utf-8")


def _design(evaluation: Evaluation) -> str:
    settings = evaluation.settings
    split = "split by hospital" if settings.split is Split.HOSPITAL else "stratified"
    return (
        f"{evaluation.folds}-fold cross-validation, {split}, with each patient in one fold. Every "
        "answer comes from a model that was not trained on that patient. "
        f"Model {evaluation.model_version}, seed {settings.seed}, {date.today().isoformat()}."
    )


def _comparison(outcome: Outcome, evaluation: Evaluation, catalogue: Catalogue) -> HtmlElement:
    section = E.section(E.h2(outcome.title), *_figures(outcome, catalogue, unfolded=True))
    if outcome.task is Task.STATUS and evaluation.telling_words:
        section.append(E.h3("Most telling words"))
        section.append(E.p("What the bag of words weighs most for each status, strongest first."))
        section.append(tables.word_lists(evaluation.telling_words))
    return section


def _experiment(topic: Topic, outcomes: list[Outcome], catalogue: Catalogue) -> HtmlElement:
    title, purpose = _EXPERIMENTS[topic]
    if topic is Topic.TRANSFER:
        outcomes = sorted(outcomes, key=lambda outcome: outcome.title)  # An organ's two together.
    section = E.section(
        E.h2(title),
        E.p(f"{purpose} Our bundled model is not trained here, and is shown for scale."),
        tables.side_by_side(outcomes),
    )
    for outcome in outcomes:
        section.append(E.details(E.summary(outcome.title), *_figures(outcome, catalogue, False)))
    return section


def _figures(outcome: Outcome, catalogue: Catalogue, unfolded: bool) -> list[HtmlElement]:
    codes = [figures.code for figures in outcome.scores[0].classes]
    is_status = outcome.task is Task.STATUS
    names = {c: "" if is_status else catalogue.name_of(Field(outcome.task), c) for c in codes}
    unit, kind = ("episodes", "statuses") if is_status else ("reports", "codes")
    size = f"{outcome.count:,} {unit} of {outcome.patients:,} patients, with {len(codes)} {kind}."
    by_class = E.details(
        E.summary("F for each label"),
        E.p("Precision and recall are in small type beneath it."),
        tables.by_class(outcome.scores, names),
    )
    matrices = E.details(
        E.summary("Confusion matrices"),
        E.p("Rows are your labels and columns the answers. Shading is by share of the row."),
        E.div({"class": "matrices"}, *map(tables.confusion_matrix, outcome.scores)),
    )
    if unfolded and len(codes) <= tables.MOST_IN_A_MATRIX // 2:
        for details in (by_class, matrices):
            details.set("open", "")
    return [E.p(size), tables.summary(outcome.scores), by_class, matrices]
