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
    is_reported,
    opinions,
    presence,
    scaled_logit,
    summary,
    with_leads,
)
from annotator.suggesting.judge.network import ABSENT
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal
from annotator.suggesting.propose.sites import organ_of

ACCEPTED = 0.45
# The invasive part is the tumour's size, even when the in situ part is larger.
_INVASIVE_WINS = 5.0
_MOST_VALUES, _MOST_DIMENSIONS = 10, 4
_KIND_WORDS = re.compile(
    r"(?P<in_situ>\b(?:situ|dcis|lcis|intraductal|noninvasive|non - invasive)\b)"
    r"|(?P<invasive>\b(?:invasive|invasion|infiltrating)\b)"
    r"|\b(?:polyps?|adenomas?|mass|overall|whole|entire|nodules?|lesions?)\b"
)
# As in "Invasive carcinoma: A. Size: 9 mm".
_FIRST_ITEM = re.compile(r" : (?:\. )?[a1i] [.)] ")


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
    leaders = sorted((same[0] for same in ranked.values()), key=lambda m: -m.about - m.exact)[:2]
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
            "repeated logit": scaled_logit(repeat),
            "previous": presence(mentions[max(0, index - 1) : index]),
            "next": presence(mentions[index + 1 : index + 2]),
        }
        features |= opinions(mention, 0) | _shape(mention) | dict.fromkeys(mention.cues, 1.0)
        features |= _against(mention, [m for m in leaders if m.codes != mention.codes][:1])
        before = " ".join(stems[max(0, mention.first - 2) : mention.first])
        after = " ".join(stems[mention.stop : mention.stop + 2])
        tags = (mention.section.value, f"{organ} {mention.section}", before, f"then {after}")
        choices.append(Choice(mention.codes[0], features, tags))
    return choices


def _shape(mention: Mention) -> dict[str, float]:
    found = mention.measurement
    assert found is not None
    return {
        f"{min(found.dimensions, 3)} dimensions": 1.0,
        "range": float(found.low_mm is not None),
        "doubted": float(bool(found.doubt)),
    }


def _against(mention: Mention, rivals: list[Mention]) -> dict[str, float]:
    """A report has some lesion, and what is larger than that is mostly the specimen."""
    larger = [m for m in rivals if float(m.codes[0]) > float(mention.codes[0])]
    return {
        "larger rival": presence(larger),
        "smaller rival": presence(m for m in rivals if m not in larger),
        "leads": float(mention.about > presence(rivals)),
    }


def kind_of(mention: Mention, proposal: Proposal) -> SizeKind:
    """By the nearest word that says, in the same sentence or in the heading of its item."""
    forms = proposal.words.forms
    earlier = " ".join(forms[max(0, mention.first - 16) : mention.first])
    before = _FIRST_ITEM.sub(" ", earlier).rpartition(" . ")[2]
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
        if max(mention.about, mention.exact) > 0.005
    ]
    support = by_code(likely)
    values = sorted(support, key=lambda value: -presence(support[value]))[:_MOST_VALUES]
    kind_at = {mention: kind_of(mention, proposal) for mention in likely}
    invasive = presence(m for m in likely if kind_at[m] is SizeKind.INVASIVE)
    choices = []
    for value in values:
        own = support[value]
        best = max(own, key=lambda mention: mention.exact)
        larger = [m for other in values if float(other) > float(value) for m in support[other]]
        kinds = {kind_at[mention] for mention in own}
        features = (
            details(own)
            | summary(larger, "larger")
            | summary(
                [m for m in larger if m.section is not SectionKind.GROSS], "larger outside gross"
            )
            | {f"{kind} with behaviour {histology[-1]}": 1.0 for kind in kinds}
            | {f"best {kind_at[best]}, invasive measured": invasive}
            | {"magnitude": log1p(float(value)) / 4}
            | summary([m for m in likely if m.codes[0] != value and is_reported(m)], "rivals")
            | _shape(best)
            | {"doubted": float(all(m.measurement and m.measurement.doubt for m in own))}
            | {"about logit": scaled_logit(presence(own)), "huge": float(float(value) > 200)}
        )
        before = " ".join(proposal.words.stems[max(0, best.first - 3) : best.first])
        after = " ".join(proposal.words.stems[best.stop : best.stop + 2])
        tags = (f"{organ_of(site)} {best.section}", before, f"then {after}")
        in_situ = SizeKind.IN_SITU in kinds and SizeKind.INVASIVE not in kinds
        handicap = _INVASIVE_WINS * invasive * (in_situ and histology.endswith("3"))
        choices.append(Choice(size_text(float(value)), features, tags, handicap))
    absent = Choice(
        ABSENT, {"absent": 1.0} | summary(likely, "others"), (f"absent {organ_of(site)}",)
    )
    return [*with_leads(choices), absent, Choice(UNLISTED, {"unlisted": 1.0})]
