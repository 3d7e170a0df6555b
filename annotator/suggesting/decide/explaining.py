"""Turns a ranking into a suggestion: the words for and against it, and the runners-up."""

from collections.abc import Iterable

from annotator.domain.fields import Field
from annotator.domain.suggestion import Alternative, Suggested
from annotator.domain.text import SectionKind, Span
from annotator.suggesting.decide.histology import outermost
from annotator.suggesting.decide.support import UNLISTED
from annotator.suggesting.judge.network import ABSENT
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal
from annotator.suggesting.propose.sites import organ_of
from annotator.vocabulary.catalogue import Catalogue

_MOST_SPANS, _MOST_ALTERNATIVES = 3, 4
_PREFERRED = {SectionKind.DIAGNOSIS: 0.3, SectionKind.SYNOPTIC: 0.2}


def best_of(ranking: dict[str, float]) -> str:
    return next(code for code in ranking if code != UNLISTED)


def explain(
    field: Field,
    ranking: dict[str, float],
    proposal: Proposal,
    site: str,
    catalogue: Catalogue,
    trust: float,
) -> Suggested:
    """`trust` scales every confidence: it is the chance that there is a legible tumour at all."""
    code = best_of(ranking)
    mentions = [m for m in proposal.mentions[field] if m.codes_at(site)]
    direct = [m for m in mentions if code in m.codes_at(site)]
    if field is Field.GRADE:
        direct = [m for m in direct if m.cues.isdisjoint(("in situ", "nuclear", "bare"))] or direct
    if field is Field.SITE:
        related = [m for m in mentions if organ_of(code) in map(organ_of, m.codes)]
        agreeing = [m for m in related if any(other[-1] == "9" for other in m.codes)]
    elif field is Field.HISTOLOGY:
        direct = [m for m in outermost(mentions, site) if code in m.codes_at(site)] or direct
        direct = [m for m in direct if "scattered" not in m.cues] or direct
        wider = set(catalogue.broader(code))
        related = agreeing = [m for m in mentions if not wider.isdisjoint(m.codes_at(site))]
    else:
        related, agreeing = [], mentions if (field, code) == (Field.LATERALITY, "4") else []
    supporting = _ranked(direct or related or agreeing)
    supporting = [m for m in supporting if m.about >= supporting[0].about / 2]
    evidence = _spans(supporting, proposal)
    settled = {id(m) for m in agreeing} | {id(m) for m in mentions if code in m.codes_at(site)}
    rivals = [m for m in mentions if id(m) not in settled and m.exact > 0.3 and m.affirmed]
    if (field, code) == (Field.LATERALITY, "0"):
        rivals = []
    alternatives = [
        Alternative(
            None if other == ABSENT else other,
            round(probability * trust, 3),
            _spans(_ranked([m for m in mentions if other in m.codes_at(site)])[:1], proposal),
        )
        for other, probability in ranking.items()
        if other not in (code, UNLISTED) and probability >= 0.002
    ]
    return Suggested(
        None if code == ABSENT else code,
        round(ranking[code] * trust, 3),
        evidence,
        _spans(_ranked(rivals), proposal, avoiding=map(proposal.span_of, direct)),
        tuple(alternatives[:_MOST_ALTERNATIVES]),
        _reason(field, code, supporting if direct else []),
    )


def _ranked(mentions: list[Mention]) -> list[Mention]:
    return sorted(
        mentions,
        key=lambda m: (
            -m.exact - m.about * (1 + _PREFERRED.get(m.section, 0)) - 0.02 * len(m.positions)
        ),
    )


def _spans(
    mentions: list[Mention], proposal: Proposal, avoiding: Iterable[Span] = ()
) -> tuple[Span, ...]:
    spans: list[Span] = []
    avoided = list(avoiding)
    for span in map(proposal.span_of, mentions[: 4 * _MOST_SPANS]):
        if not any(span.overlaps(other) for other in (*spans, *avoided)):
            spans.append(span)
    return tuple(spans[:_MOST_SPANS])


def _reason(field: Field, code: str, supporting: list[Mention]) -> str:
    if supporting:
        best = supporting[0]
        if best.measurement and best.measurement.doubt:
            return best.measurement.doubt
        if "addendum" in best.cues and all("addendum" in m.cues for m in supporting):
            return "from the addendum"
        return next((mention.reason for mention in supporting if mention.reason), "")
    if field is Field.SITE:
        if code == "C80.9":
            return "no primary site is given"
        return "more than one subsite is named" if code[-1] == "8" else "inferred, not stated"
    if field is Field.LATERALITY:
        return {"0": "not a paired site", "9": "a paired site, with no side given"}.get(code, "")
    return "" if code == ABSENT else "inferred, not stated"
