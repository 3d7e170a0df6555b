"""Turns the mentions that support a code into features for a combiner."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import exp, log, log1p

from annotator.domain.text import SectionKind
from annotator.suggesting.decide.combiner import Choice
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal

UNLISTED = "?"
"""A choice that stands for every code not proposed, so that confidence allows for them."""

_ASIDES = (
    "describes",
    "landmark",
    "margin",
    "node",
    "near sampling",
    "near orientation",
    "minor",
    "scattered",
)
_REPORTING = (SectionKind.DIAGNOSIS, SectionKind.SYNOPTIC)

Support = dict[str, list[Mention]]


def by_code(mentions: Iterable[Mention], site: str | None = None) -> Support:
    support: Support = defaultdict(list)
    for mention in mentions:
        for code in mention.codes_at(site):
            support[code].append(mention)
    return dict(support)


def is_plain(mention: Mention) -> bool:
    """Said in earnest, and not in passing."""
    return mention.affirmed and mention.cues.isdisjoint(_ASIDES)


def is_reported(mention: Mention) -> bool:
    return mention.section in _REPORTING


def strength(mentions: Iterable[Mention]) -> float:
    return max((m.exact + 0.1 * m.about for m in mentions), default=0.0) / 1.1


def presence(mentions: Iterable[Mention]) -> float:
    return max((mention.about for mention in mentions), default=0.0)


def scaled_logit(probability: float) -> float:
    return log((probability + 0.002) / (1.002 - probability)) / 4


def opinions(mention: Mention, score: int) -> dict[str, float]:
    """Of `about` (0) or `exact` (1). Where the judges differ, the blend is less to be trusted."""
    recurrent = scaled_logit(mention.recurrent[score])
    if mention.transformer is None:
        return {"recurrent logit": recurrent}
    transformer = scaled_logit(mention.transformer[score])
    return {"recurrent logit": recurrent, "transformer logit": transformer}


def summary(mentions: Sequence[Mention], name: str) -> dict[str, float]:
    if not mentions:
        return {}
    return {
        f"{name} count": log1p(len(mentions)) / 2,
        f"{name} about": presence(mentions),
        f"{name} about total": log1p(sum(m.about for m in mentions)) / 2,
        f"{name} exact": max(m.exact for m in mentions),
        f"{name} exact total": log1p(sum(m.exact for m in mentions)) / 2,
        f"{name} skim about": max(m.skim_about for m in mentions),
        f"{name} skim exact": max(m.skim_exact for m in mentions),
    }


def details(mentions: Sequence[Mention]) -> dict[str, float]:
    """The summary, with where the mentions are and what stands around them."""
    if not mentions:
        return {}
    best = max(mentions, key=lambda mention: mention.exact)
    features = summary(mentions, "own") | {
        "mentioned": 1.0,
        "read": float(best.read),
        "exact logit": scaled_logit(best.exact),
        "skim logit": scaled_logit(max(m.skim_exact for m in mentions)),
        "affirmed": float(any(m.affirmed for m in mentions)),
        "words": min(len(best.positions), 5) / 3,
    }
    features |= opinions(best, 1)
    features.update((f"best {cue}", 1.0) for cue in best.cues)
    for mention in mentions:
        place = "addendum" if "addendum" in mention.cues else mention.section.value
        features[f"exact in {place}"] = max(mention.exact, features.get(f"exact in {place}", 0))
        if mention.affirmed:
            features[f"affirmed in {place}"] = 1.0
            features.update((f"any {cue}", 1.0) for cue in mention.cues)
        for cue in mention.cues:
            features[f"exact when {cue}"] = max(mention.exact, features.get(f"exact when {cue}", 0))
    plain = [m for m in mentions if is_plain(m)]
    features |= summary(plain, "plain")
    features |= summary([m for m in plain if is_reported(m)], "reported")
    return features


def head(
    proposal: Proposal, name: str, codes: Iterable[str], label: str = "head"
) -> dict[str, float]:
    """What the transformer's head for the whole report gives these codes together."""
    scores = proposal.heads.get(name, {})
    probability = sum(exp(scores[code]) for code in codes if code in scores)
    return {label: probability, f"{label} log": log(probability + 0.001) / 5 + 1}


def wording(mentions: Sequence[Mention], proposal: Proposal) -> str:
    """The words of the best mention, so that a combiner can learn which terms to trust."""
    best = max(mentions, key=lambda mention: mention.exact, default=None)
    return " ".join(proposal.words.stems[position] for position in best.positions) if best else ""


def with_leads(choices: list[Choice], feature: str = "own exact") -> list[Choice]:
    """Adds how far each choice is ahead of, or behind, its best rival."""
    first, second, *_ = [*sorted((c.features.get(feature, 0) for c in choices), reverse=True), 0, 0]
    for choice in choices:
        own = choice.features.get(feature, 0)
        choice.features["lead"] = own - (second if own == first else first)
    return choices
