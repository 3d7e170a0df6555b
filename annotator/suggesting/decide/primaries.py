"""Finds the specimen parts of a diagnosis, since a further primary is a part of its own."""

import re

from annotator.domain.fields import Field
from annotator.domain.suggestion import TumourSuggestion
from annotator.domain.text import SectionKind, Span
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal
from annotator.suggesting.propose.sites import organ_of
from annotator.vocabulary.catalogue import Catalogue

_PART = re.compile(
    r"(?:^|(?<=\n)|(?<=[.:;] ))[ \t]{0,8}(?:(?i:part|specimen|tumou?r) #?)?"
    r"\(?(?:[A-Z]|\d{1,2})[.):]\s"
    r"(?=[^\n:]{0,80}(?i::|ectomy|biops|excision|resection|core|shave| - ))"
)
_SPREAD = re.compile(r"metasta|involv|exten[ds]|implant|direct|margin|lymph node", re.I)
_ONE_A_SIDE = ("C50", "C34", "C64", "C62", "C44")  # By the multiple-primary rules.
_ONE_A_SUBSITE = ("C18", "C44")
_MOST_PARTS = 6


def parts_with_a_tumour(proposal: Proposal) -> list[Span]:
    """Empty unless there are at least two, each diagnosing a tumour that has not spread there."""
    text = proposal.words.text
    tumours = [m for m in proposal.mentions[Field.HISTOLOGY] if _is_own_tumour(m)]
    parts = []
    for section in proposal.sections:
        if section.kind is SectionKind.DIAGNOSIS and tumours:
            starts = [found.start() for found in _PART.finditer(text, section.start, section.end)]
            for part in map(Span, starts, [*starts[1:], section.end]):
                first = next((s for s in map(proposal.span_of, tumours) if s.overlaps(part)), None)
                if first and not _SPREAD.search(text, max(part.start, first.start - 40), first.end):
                    parts.append(part)
    return parts[:_MOST_PARTS] if len(parts) > 1 else []


def _is_own_tumour(mention: Mention) -> bool:
    malignant = any(code[-1] in "23" and code != "8000/3" for code in mention.codes)
    return malignant and mention.affirmed and mention.cues.isdisjoint(("metastatic", "dependent"))


def are_separate(one: TumourSuggestion, other: TumourSuggestion, catalogue: Catalogue) -> bool:
    """Simplified from the multiple-primary rules; the coder has the last word."""
    sites, sides, histologies = (
        [tumour.code(field) or "" for tumour in (one, other)]
        for field in (Field.SITE, Field.LATERALITY, Field.HISTOLOGY)
    )
    if any(site[:3] in ("C76", "C80") for site in sites):
        return False
    organ = organ_of(sites[0])
    if organ == organ_of(sites[1]):
        if organ in _ONE_A_SIDE and set(sides) == {"1", "2"}:
            return True
        return (
            organ in _ONE_A_SUBSITE and sites[0] != sites[1] and not {"C18.9", "C44.9"} & set(sites)
        )
    lines = [{code, *catalogue.broader(code)} for code in histologies]
    related = histologies[0] in lines[1] or histologies[1] in lines[0]
    return not related and all(map(catalogue.suits, histologies, sites))


def specimen_site(proposal: Proposal, site: str) -> str | None:
    """Where a metastasis was sampled, when the diagnosis is of a metastasis alone."""
    diagnosed = [
        mention
        for mention in proposal.mentions[Field.HISTOLOGY]
        if mention.section is SectionKind.DIAGNOSIS and mention.affirmed and mention.about > 0.5
    ]
    if not diagnosed or "metastatic" not in diagnosed[0].cues:
        return None
    before = [m for m in proposal.mentions[Field.SITE] if m.stop <= diagnosed[0].first]
    named = [m for m in before if m.section is SectionKind.DIAGNOSIS and "dependent" not in m.cues]
    return named[-1].codes[0] if named and organ_of(named[-1].codes[0]) != organ_of(site) else None
