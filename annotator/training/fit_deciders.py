"""Fits the combiners and the forest, on reports scored by judges that never trained on them."""

from collections import Counter, defaultdict

from sklearn.ensemble import RandomForestClassifier

from annotator.domain.colorectal import Status
from annotator.domain.fields import Field
from annotator.suggesting.colorectal import lesion_table
from annotator.suggesting.decide.combiner import Choice
from annotator.suggesting.decide.explaining import best_of
from annotator.suggesting.decide.forest import Forest, Tree, forest_features
from annotator.suggesting.decide.histology import histology_choices
from annotator.suggesting.decide.reportability import reportability_choice
from annotator.suggesting.decide.side_and_grade import grade_choices, laterality_choices
from annotator.suggesting.decide.site import site_choices
from annotator.suggesting.decide.sizes import accepted_sizes, size_choices, tumour_size_choices
from annotator.suggesting.decide.support import UNLISTED
from annotator.suggesting.judge.network import REPORTABLE, STATUS
from annotator.suggesting.model import SIZES, Model
from annotator.suggesting.propose.proposal import Proposer
from annotator.training.examples import Case, Example, examples_of, is_lesion_size, same_value
from annotator.training.fit_combiner import (
    FRESH,
    REFIT,
    Question,
    fit_accepting,
    fit_ranking,
    new_combiner,
)

_LEAST_USES = 3  # Before a code is remembered for a setting.
_TREES = 120
_CASES_WORTH_THE_OLD_FOREST = 20


def fit_deciders(model: Model, cases: list[Case], proposer: Proposer) -> None:
    examples, catalogue = examples_of(cases), proposer.catalogue
    _remember_codes(model, examples, proposer)
    learned = model.learned_codes

    sites = [site_choices(e.proposal, proposer, learned)[0] for e in examples]
    site_of = _fit_field(model, Field.SITE, examples, sites)
    histologies = [
        histology_choices(e.proposal, site_of[e], catalogue, learned)[0] for e in examples
    ]
    histology_of = _fit_field(model, Field.HISTOLOGY, examples, histologies)
    sides = [laterality_choices(e.proposal, site_of[e], catalogue) for e in examples]
    _fit_field(model, Field.LATERALITY, examples, sides)
    for field, choose in ((Field.GRADE, grade_choices), (Field.TUMOR_SIZE, tumour_size_choices)):
        _fit_field(
            model,
            field,
            examples,
            [choose(e.proposal, site_of[e], histology_of[e]) for e in examples],
        )

    sizes = {e: size_choices(e.proposal, site_of[e]) for e in examples}
    questions = [
        Question(
            sizes[e],
            [n for n, m in enumerate(measured) if is_lesion_size(m, e)],
            e.weight,
            SIZES in e.agreed,
        )
        for e in examples
        if e.sizes is not None and (measured := e.proposal.mentions[Field.TUMOR_SIZE])
    ]
    _fit(model, SIZES, questions)

    # This one must cope with wrong codes, so it is given the model's own and never the labels.
    questions = []
    for example, choices in zip(examples, sites):
        if example.reportable is not None:
            site = best_of(model.combiner(Field.SITE).rank(choices))
            choices, _ = histology_choices(example.proposal, site, catalogue, learned)
            histology = best_of(model.combiner(Field.HISTOLOGY).rank(choices))
            choice = reportability_choice(example.proposal, site, histology)
            questions.append(
                Question(
                    [choice],
                    [0] if example.reportable else [],
                    example.weight,
                    REPORTABLE in example.agreed,
                )
            )
    _fit(model, REPORTABLE, questions)
    _fit_forest(model, [case for case in cases if case.status and case.examples], sizes)


def _remember_codes(model: Model, examples: list[Example], proposer: Proposer) -> None:
    uses: Counter[tuple[str, str]] = Counter()
    for example in examples:
        if site := example.code(Field.SITE):
            uses[site_choices(example.proposal, proposer, {})[1], site] += 1
        if histology := example.code(Field.HISTOLOGY):
            if site is None and Field.SITE in model.combiners:
                site = best_of(
                    model.combiner(Field.SITE).rank(site_choices(example.proposal, proposer, {})[0])
                )
            _, setting = histology_choices(
                example.proposal, site or "C80.9", proposer.catalogue, {}
            )
            uses[setting, histology] += 1
    learned = defaultdict(list, model.learned_codes)
    for (setting, code), count in uses.most_common():
        if count >= _LEAST_USES and code not in learned[setting]:
            learned[setting].append(code)
    model.learned_codes = dict(learned)


def _fit_field(
    model: Model, field: Field, examples: list[Example], choices: list[list[Choice]]
) -> dict[Example, str]:
    """Gives each example's code for the fields after this one: its label, or else the model's."""
    questions = []
    for example, offered in zip(examples, choices):
        labels = example.codes.get(field, ()) + example.further.get(field, ())
        right = [
            position
            for label in (*labels, UNLISTED)
            for position, choice in enumerate(offered)
            if same_value(field, choice.code, label)
        ]
        if labels and right:
            listed = [position for position in right if offered[position].code != UNLISTED]
            questions.append(
                Question(offered, listed or right, example.weight, field in example.agreed)
            )
    _fit(model, field, questions)
    return {
        example: example.code(field) or best_of(model.combiner(field).rank(offered))
        for example, offered in zip(examples, choices)
    }


def _fit(model: Model, name: str, questions: list[Question]) -> None:
    if fresh := name not in model.combiners:
        model.combiners[str(name)] = new_combiner([c for q in questions for c in q.choices])
    if questions:
        fit = fit_accepting if name in (SIZES, REPORTABLE) else fit_ranking
        fit(model.combiner(name), questions, FRESH if fresh else REFIT)


def _fit_forest(model: Model, cases: list[Case], sizes: dict[Example, list[Choice]]) -> None:
    """New trees replace a share of the old that grows with the registry's own labels."""
    old = model.forest
    own = sum(case.examples[0].weight >= 1 for case in cases)
    count = round(_TREES * own / (own + _CASES_WORTH_THE_OLD_FOREST)) if old.trees else _TREES
    if not count:
        return
    rows = []
    for case in cases:
        reports = [
            (
                e.text,
                e.proposal.sections,
                accepted_sizes(e.proposal, model.combiner(SIZES).accept(sizes[e])),
            )
            for e in case.examples
        ]
        scores = [[e.proposal.heads[STATUS][status] for status in Status] for e in case.examples]
        rows.append(forest_features(scores, lesion_table(reports)))
    names = old.features or list(rows[0])
    forest = RandomForestClassifier(
        count, min_samples_leaf=3, max_features=0.4, max_depth=9, random_state=0
    )
    forest.fit(
        [[row.get(name, 0) for name in names] for row in rows],
        [case.status for case in cases],
        [case.examples[0].weight for case in cases],
    )
    trees = []
    for tree in (estimator.tree_ for estimator in forest.estimators_):
        by_status = [dict(zip(forest.classes_, node[0].round(3).tolist())) for node in tree.value]
        shares = [[node.get(status, 0.0) for status in Status] for node in by_status]
        children = tree.children_left.tolist(), tree.children_right.tolist()
        trees.append(
            Tree(tree.feature.tolist(), tree.threshold.round(4).tolist(), *children, shares)
        )
    model.forest = Forest(names, trees + old.trees[count:])
