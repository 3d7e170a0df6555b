"""Finds the specimen parts of a diagnosis, since a further primary is a part of its own."""

import re
from collections.abc import Iterator
from itertools import islice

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
_OPENING = r"(?:^|(?<=\n)|(?<=[.;] ))[ \t]{0,8}"
_ORDINAL = re.compile(
    rf"{_OPENING}(?:[-•*#] ?)?(?i:(?:tumou?r|site|lesion|mass|specimen|part) (?:no\. |#)?[1-9A-F]\b"
    r"(?= ?[:,(.\n-])|(?:first|second|third) (?:tumou?r|primary|lesion)\b)"
)
# Words up to a colon or a dash, or a short line of their own. They must name a place.
_HEADING = re.compile(
    rf"{_OPENING}([^\n:.;]{{3,90}}?)(?::(?!\d)| [-–] )|(?<![^\n])([A-Z][^\n:.;]{{2,60}})\n"
)
_ITEM = re.compile(r"(?<![^\n])[ \t]{0,8}(?:[-•*]|\(?\w[.)]) ([^\n]{3,160})")
_OPERATION = re.compile(r"ectomy|biops|excision|resection", re.I)
_NOT_A_SPECIMEN = re.compile(
    r"margin|node|invasion|involve|exten[ts]|metasta|distance|oma\b|negative|\d ?[cm]m", re.I
)
_SPREAD = re.compile(r"metasta|involv|exten[ds]|implant|direct|margin|lymph node", re.I)
_ONE_A_SIDE = ("C50", "C34", "C64", "C62", "C44")  # By the multiple-primary rules.
_ONE_A_SUBSITE = ("C18", "C44")
_WILMS = "8960/3"  # One primary even in both kidneys.
_MOST_PARTS = 6
_LONGEST_SECTION = 20_000  # Characters; far beyond any one diagnosis.


def parts_with_a_tumour(proposal: Proposal) -> list[Span]:
    """Empty unless at least two differ, each diagnosing a tumour that has not spread there.

    A checklist repeats the diagnosis, so it is used only where that gives one tumour or none."""
    for kind in (SectionKind.DIAGNOSIS, SectionKind.SYNOPTIC):
        sections = (section for section in proposal.sections if section.kind is kind)
        found = (part for section in sections for part in _tumour_parts(proposal, section))
        parts = list(islice(found, _MOST_PARTS))
        # Each part costs a pass of the transformer, which parts that agree are spared.
        if len({_traits(proposal, part) for part in parts}) > 1:
            return parts
    return []


def _tumour_parts(proposal: Proposal, section: Span) -> Iterator[Span]:
    text = proposal.words.text
    section = Span(section.start, min(section.end, section.start + _LONGEST_SECTION))
    starts = _starts(proposal, section)
    for part in map(Span, starts, [*starts[1:], section.end]):
        if tumours := _tumours_in(proposal, part):
            first = proposal.span_of(tumours[0])
            if not _SPREAD.search(text, max(part.start, first.start - 40), first.end):
                yield part


def _starts(proposal: Proposal, section: Span) -> list[int]:
    text = proposal.words.text
    if not _tumours_in(proposal, section):
        return []
    labelled = {
        found.start()
        for pattern in (_PART, _ORDINAL)
        for found in pattern.finditer(text, section.start, section.end)
    }
    headed = {
        found.start()
        for found in _HEADING.finditer(text, section.start, section.end)
        if not _NOT_A_SPECIMEN.search(found[0])
        and (_organs(proposal, Span(*found.span())) or _OPERATION.search(found[0]))
    }
    items = {
        found.start(): Span(*found.span())
        for found in _ITEM.finditer(text, section.start, section.end)
    }
    starts: list[int] = []
    for start in sorted(labelled | headed | items.keys()):
        previous = Span(starts[-1] if starts else section.start, start)
        if start in labelled:
            begins = True
        elif start in headed:
            # "A. Left kidney:" then "Upper pole:" are one heading, and the first has the side.
            begins = not starts or not _is_only_a_heading(previous.quote(text))
        else:
            # An item of a list stands alone only when it moves on to another organ.
            own = _tumours_in(proposal, items[start])
            begins = bool(own and _organs(proposal, items[start]))
            if begins and (earlier := _tumours_in(proposal, previous)):
                named = _organs(proposal, Span(proposal.span_of(earlier[0]).start, start))
                begins = named.isdisjoint(_organs(proposal, items[start]))
            elif begins:
                begins = not starts
        if begins:
            starts.append(start)
    return starts


def _is_only_a_heading(words: str) -> bool:
    return len(words) < 6 or (
        len(words) < 120 and words.rstrip().endswith(":") and words.count(":") == 1
    )


def _within(proposal: Proposal, field: Field, span: Span) -> list[Mention]:
    positions = proposal.words.within(span)
    return [mention for mention in proposal.mentions[field] if mention.first in positions]


def _tumours_in(proposal: Proposal, span: Span) -> list[Mention]:
    return [m for m in _within(proposal, Field.HISTOLOGY, span) if _is_own_tumour(m)]


def _organs(proposal: Proposal, span: Span) -> set[str]:
    sites = _within(proposal, Field.SITE, span)
    return {organ_of(m.codes[0]) for m in sites if "dependent" not in m.cues}


def _traits(proposal: Proposal, part: Span) -> tuple[frozenset[str], ...]:
    """Whatever could make this part's tumour a primary of its own."""
    kinds = {code for mention in _tumours_in(proposal, part) for code in mention.codes}
    sites = {m.codes[0] for m in _within(proposal, Field.SITE, part)}
    subsites = {site for site in sites if organ_of(site) in _ONE_A_SUBSITE}
    paired = any(organ_of(site) in _ONE_A_SIDE for site in sites)
    sides = {m.codes[0] for m in _within(proposal, Field.LATERALITY, part)[:1] if paired}
    return frozenset(kinds), frozenset(subsites), frozenset(sides)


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
            return histologies != [_WILMS, _WILMS]
        return (
            organ in _ONE_A_SUBSITE and sites[0] != sites[1] and not {"C18.9", "C44.9"} & set(sites)
        )
    if (
        all("C65" <= site[:3] <= "C68" for site in sites)
        and histologies[0][:4] == histologies[1][:4]
    ):
        return False  # One kind of tumour along the urinary tract, invasive or not.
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
