"""Compares the old model with the new on labels that neither trained on."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.stats import binomtest

from annotator.domain.models import (
    HELD_BACK_ONE_IN,
    ChangedAnswer,
    Comparison,
    FieldComparison,
    Verdict,
)
from annotator.training.answers import STATUS_FIELD, Answer
from annotator.training.house_rules import HouseRule

Pairs = Sequence[tuple[Answer, Answer]]
"""The old model's answer and the new one's, to the same question."""

LEAST_HELD_BACK = 8  # Patients.
_SIGNIFICANT = 0.05
_SIGNIFICANT_IN_ONE_FIELD = 0.01  # Stricter, as one of nine fields will often dip by chance.
_TOLERATED_FORGETTING = 0.03
_LEAST_LEARNABLE = 0.55  # Below this share right, the labels do not follow from the reports.
_RESAMPLES = 2000
_MOST_RULES_NAMED = 3
_UNDECIDED_WITH_RULES = (
    "Nothing is shown to be worse, so you may switch now, or first confirm more such reports."
)


def compare(
    held_back: Pairs, regression: Pairs, others: Pairs = (), rules: Sequence[HouseRule] = ()
) -> Comparison:
    """`others` are further patients that the old model never saw, with cross-validated answers
    as the new ones. A rule may touch too few of one patient in five to tell, so they join the test
    for "better", but only once the held-back patients and the regression set have no objection."""
    own, built_in = _by_field(held_back), _by_field(regression)
    objection = _objection(held_back, regression, own, built_in)
    return Comparison(*(objection or _gain(held_back, others, rules)), own, built_in)


def changed_answers(pairs: Pairs) -> tuple[ChangedAnswer, ...]:
    return tuple(
        ChangedAnswer(old.report_id, old.field, old.label, old.given, new.given, new.right)
        for old, new in pairs
        if old.right != new.right
    )


def _objection(
    held_back: Pairs,
    regression: Pairs,
    own: tuple[FieldComparison, ...],
    built_in: tuple[FieldComparison, ...],
) -> tuple[Verdict, str] | None:
    forgotten = [
        f.field for f in built_in if f.high < 0 and f.before - f.after > _TOLERATED_FORGETTING
    ]
    whole = _compared("all", regression) if regression else None
    if forgotten or (whole and whole.high < -_TOLERATED_FORGETTING / 2):
        where = _named(forgotten) or "several fields"
        return Verdict.WORSE, f"It has forgotten some of what the old model knew: {where}."
    if worse := [f.field for f in own if _has_fallen(f.field, held_back)]:
        return Verdict.WORSE, f"It does worse on your held-back patients: {_named(worse)}."
    patients = _patients(held_back)
    if patients < LEAST_HELD_BACK:
        return Verdict.TOO_FEW, (
            f"Only {patients} of your patients are held back for the comparison, and it takes "
            f"{LEAST_HELD_BACK}, or about {HELD_BACK_ONE_IN * LEAST_HELD_BACK} confirmed in all, "
            "to tell."
        )
    if unlearned := [
        f.field
        for f in own
        if f.count >= LEAST_HELD_BACK
        and f.after < _LEAST_LEARNABLE > f.before
        and f.field in ("site", "histology", STATUS_FIELD)
    ]:
        return Verdict.WORSE, (
            f"Neither model can match your labels for {_named(unlearned)}. "
            "Check that the labels belong to these reports."
        )
    up, down, chance = _sign_test(held_back)
    if down > up and chance < _SIGNIFICANT:
        return Verdict.WORSE, f"{_tally(held_back, 'held-back patients')}."
    return None


def _gain(held_back: Pairs, others: Pairs, rules: Sequence[HouseRule]) -> tuple[Verdict, str]:
    everyone = [*held_back, *others]
    (held_up, held_down, _), (up, down, chance) = _sign_test(held_back), _sign_test(everyone)
    fallen = [f for f in dict.fromkeys(old.field for old, _ in others) if _has_fallen(f, everyone)]
    tally = _tally(held_back, "held-back patients")
    if others:
        tally += f". Counting others, tested by cross-validation, {_tally(everyone, 'patients')}"
    followed = _rules_followed(rules, everyone)
    if fallen:
        return Verdict.SAME, " ".join([f"{tally}. It may be worse at {_named(fallen)}.", *followed])
    if down > up and chance < _SIGNIFICANT:
        return Verdict.SAME, " ".join([f"{tally}, so it may be worse.", *followed])
    if chance < _SIGNIFICANT and held_up >= held_down:
        return Verdict.BETTER, " ".join([f"{tally}.", *followed])
    doubt = "but the held-back ones disagree" if chance < _SIGNIFICANT else "which could be chance"
    advice = [_UNDECIDED_WITH_RULES] if followed else []
    return Verdict.SAME, " ".join([f"{tally}, {doubt}.", *followed, *advice])


def _tally(pairs: Pairs, who: str) -> str:
    up, down, _ = _sign_test(pairs)
    return f"{up} of {_patients(pairs)} {who} got better and {down} got worse"


def _rules_followed(rules: Sequence[HouseRule], pairs: Pairs) -> list[str]:
    """Of the rules that the old model does not follow."""
    sentences = []
    for rule in rules:
        marks = [new.right for old, new in pairs if rule.explains(old)]
        if any(marks):
            sentences.append(
                f"You change {_named([rule.field])} {rule.ours} to {rule.theirs}: it now does so "
                f"too, on {sum(marks)} of {len(marks)} such reports tested unseen."
            )
    return list(dict.fromkeys(sentences))[:_MOST_RULES_NAMED]


def _patients(pairs: Pairs) -> int:
    return len({old.patient for old, _ in pairs})


def _sign_test(pairs: Pairs) -> tuple[int, int, float]:
    """The patients who gained and who lost, and the chance of so uneven a split."""
    gains = _gains(pairs)[:, 0]
    up, down = int((gains > 0).sum()), int((gains < 0).sum())
    return (
        up,
        down,
        binomtest(max(up, down), up + down, alternative="greater").pvalue if up != down else 1,
    )


def _has_fallen(field: str, pairs: Pairs) -> bool:
    up, down, chance = _sign_test([pair for pair in pairs if pair[0].field == field])
    return down > up and chance < _SIGNIFICANT_IN_ONE_FIELD


def _named(fields: list[str]) -> str:
    return ", ".join(field.removesuffix("_mm").replace("_", " ") for field in fields)


def _by_field(pairs: Pairs) -> tuple[FieldComparison, ...]:
    fields: dict[str, list[tuple[Answer, Answer]]] = defaultdict(list)
    for pair in pairs:
        fields[pair[0].field].append(pair)
    return tuple(_compared(field, own) for field, own in fields.items())


def _gains(pairs: Pairs) -> np.ndarray:
    """For each patient, the answers gained and the answers given."""
    totals: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for old, new in pairs:
        totals[old.patient][0] += new.right - old.right
        totals[old.patient][1] += 1
    return np.array(list(totals.values()))


def _compared(field: str, pairs: Pairs) -> FieldComparison:
    """The interval resamples patients, as one patient's reports are not independent."""
    gains = _gains(pairs)
    drawn = gains[np.random.default_rng(0).integers(len(gains), size=(_RESAMPLES, len(gains)))].sum(
        1
    )
    low, high = np.percentile(drawn[:, 0] / drawn[:, 1], [2.5, 97.5]).round(3).tolist()
    before, after = (round(sum(a.right for a in side) / len(pairs), 3) for side in zip(*pairs))
    return FieldComparison(field, len(pairs), before, after, low, high)
