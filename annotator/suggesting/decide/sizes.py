"""Which measurements are lesion sizes, and which of those is the registry's one tumour size."""

import re
from collections.abc import Sequence
from math import log1p

from msgspec.structs import replace

from annotator.domain.fields import Field, size_text
from annotator.domain.sizes import Size, SizeKind
from annotator.domain.text import SectionKind, Span
from annotator.suggesting.decide.combiner import Choice
from annotator.suggesting.decide.support import (
    UNLISTED,
    by_code,
    details,
    presence,
    scaled_logit,
    summary,
    with_leads,
)
from annotator.suggesting.judge.network import ABSENT
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal
from annotator.suggesting.propose.sites import organ_of

ACCEPTED = 0.4
_MOST_VALUES, _MOST_DIMENSIONS = 10, 4
_KIND_WORDS = re.compile(
    r"(?P<in_situ>\b(?:situ|dcis|lcis|intraductal|noninvasive|non - invasive)\b)"
    r"|(?P<invasive>\b(?:invasive|invasion|infiltrating)\b)"
    r"|\b(?:polyps?|adenomas?|mass|overall|whole|entire|nodules?|lesions?)\b"
)


def _chains(mentions: list[Mention]) -> dict[Mention, list[Mention]]:
    """For each measurement, all those that are dimensions of the same thing."""
    chains: dict[Mention, list[Mention]] = {}
    chain: list[Mention] = []
    for mention in mentions:
        chain = chain if "continues" in mention.cues and len(chain) < _MOST_DIMENSIONS else []
        chain.append(mention)
        chains[mention] = chain
    return chains


def size_choices(proposal: Proposal, site: str) -> list[Choice]:
    """One for each measurement, in order, to be accepted or not."""
    mentions = proposal.mentions[Field.TUMOR_SIZE]
    ranked = {
        code: sorted(same, key=lambda m: -m.about)[:2] for code, same in by_code(mentions).items()
    }
    stems, organ = proposal.words.stems, organ_of(site)
    chains, choices = _chains(mentions), []
    for index, mention in enumerate(mentions):
        repeat = presence(m for m in ranked[mention.codes[0]] if m is not mention)
        neighbours = mentions[max(0, index - 1) : index + 2]
        adjacent = [m for m in neighbours if m is not mention and abs(m.first - mention.first) < 9]
        features = {
            "measurement": 1.0,
            "about": mention.about,
            "about logit": scaled_logit(mention.about),
            "exact": mention.exact,
            "skim logit": scaled_logit(mention.skim_about),
            "read": float(mention.read),
            "repeated": repeat,
            "other dimensions": presence(m for m in chains[mention] if m is not mention),
            "adjacent": presence(adjacent),
            "magnitude": log1p(float(mention.codes[0])) / 4,
            f"in {mention.section}": 1.0,
        } | dict.fromkeys(mention.cues, 1.0)
        before = " ".join(stems[max(0, mention.first - 2) : mention.first])
        tags = (mention.section.value, f"{organ} {mention.section}", before)
        choices.append(Choice(mention.codes[0], features, tags))
    return choices


def kind_of(mention: Mention, proposal: Proposal) -> SizeKind:
    """By the nearest word that says, in the same sentence."""
    forms = proposal.words.forms
    before = " ".join(forms[max(0, mention.first - 14) : mention.first]).rpartition(" . ")[2]
    after = re.split(r"[.,;:)]| with | and ", " ".join(forms[mention.stop : mention.stop + 5]))[0]
    nearest = [*_KIND_WORDS.finditer(before)][-1:] or [*_KIND_WORDS.finditer(after)][:1]
    if not nearest or not nearest[0].lastgroup:
        return SizeKind.WHOLE
    return SizeKind.IN_SITU if nearest[0]["in_situ"] else SizeKind.INVASIVE


def accepted_sizes(
    proposal: Proposal, probabilities: Sequence[float], chosen: Sequence[Span] = ()
) -> tuple[Size, ...]:
    """Mentions with one value are taken for one lesion, and so are its further dimensions.

    A span `chosen` as a tumour's size is always among them, so that a pathologist sees it."""
    sizes: list[Size] = []
    lesions: dict[float, int] = {}
    for mention, probability in zip(proposal.mentions[Field.TUMOR_SIZE], probabilities):
        found = mention.measurement
        if not found or not (probability >= ACCEPTED or any(map(found.overlaps, chosen))):
            continue
        if sizes and "continues" in mention.cues:
            lesion = sizes[-1].lesion
        else:
            lesion = lesions.setdefault(found.lesion_mm, len(lesions))
        kind, confidence = kind_of(mention, proposal), round(probability, 3)
        sizes.append(
            Size(found.start, found.end, found.lesion_mm, kind, lesion, confidence, found.doubt)
        )
    return tuple(sizes)


def tumour_size_choices(proposal: Proposal, site: str, histology: str) -> list[Choice]:
    # A smaller dimension's scores count for the greatest one of the same lesion.
    likely = [
        replace(mention, codes=max((m.codes for m in chain), key=lambda codes: float(codes[0])))
        for mention, chain in _chains(proposal.mentions[Field.TUMOR_SIZE]).items()
        if max(mention.about, mention.exact) > 0.02
    ]
    support = by_code(likely)
    values = sorted(support, key=lambda value: -presence(support[value]))[:_MOST_VALUES]
    choices = []
    for value in values:
        own = support[value]
        larger = [m for other in values if float(other) > float(value) for m in support[other]]
        kinds = {kind_of(mention, proposal) for mention in own}
        features = (
            details(own)
            | summary(larger, "larger")
            | summary(
                [m for m in larger if m.section is not SectionKind.GROSS], "larger outside gross"
            )
            | {f"{kind} with behaviour {histology[-1]}": 1.0 for kind in kinds}
            | {"magnitude": log1p(float(value)) / 4}
            | {"doubted": float(all(m.measurement and m.measurement.doubt for m in own))}
        )
        section = max(own, key=lambda mention: mention.exact).section
        choices.append(Choice(size_text(float(value)), features, (f"{organ_of(site)} {section}",)))
    absent = Choice(
        ABSENT, {"absent": 1.0} | summary(likely, "others"), (f"absent {organ_of(site)}",)
    )
    return [*with_leads(choices), absent, Choice(UNLISTED, {"unlisted": 1.0})]
