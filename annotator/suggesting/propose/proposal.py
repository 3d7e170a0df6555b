"""Gathers one report's mentions."""

from bisect import bisect_right
from collections.abc import Sequence

from msgspec import Struct

from annotator.domain.fields import Field, size_text
from annotator.domain.text import Section, Span
from annotator.suggesting.measurements import find_measurements
from annotator.suggesting.propose.checkboxes import unticked_options
from annotator.suggesting.propose.cues import add_cues, continues_dimensions
from annotator.suggesting.propose.grades import find_grades
from annotator.suggesting.propose.histologies import HistologyFinder
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.sites import SiteFinder, find_sides, organ_of
from annotator.suggesting.words import Words
from annotator.vocabulary.catalogue import Catalogue


class Proposal(Struct, eq=False):
    words: Words
    sections: Sequence[Section]
    mentions: dict[Field, list[Mention]]
    heads: dict[str, dict[str, float]] = {}  # The transformer's log-probabilities for the report.

    def all_mentions(self) -> list[Mention]:
        return [mention for mentions in self.mentions.values() for mention in mentions]

    def span_of(self, mention: Mention) -> Span:
        if mention.measurement:
            return Span(mention.measurement.start, mention.measurement.end)
        return self.words.span(mention.first, mention.stop)


class Proposer:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._sites = SiteFinder(catalogue)
        self._histologies = HistologyFinder(catalogue)
        self._usual_sites: dict[str, tuple[str, ...]] = {}

    def usual_sites(self, histology: str) -> tuple[str, ...]:
        """Empty for a histology that can arise anywhere."""
        if histology not in self._usual_sites:
            ranges = self.catalogue.usual_sites(histology)
            sites = tuple(site for site in self.catalogue.sites if ranges and site in ranges)
            self._usual_sites[histology] = sites
        return self._usual_sites[histology]

    def propose(self, words: Words, sections: Sequence[Section]) -> Proposal:
        histologies, sides = self._histologies.find(words), find_sides(words)
        named = {code for m in histologies if "dependent" not in m.cues for code in m.codes}
        implied = {organ_of(site) for code in named for site in self.usual_sites(code)}
        mentions = {
            Field.SITE: self._sites.find(words, implied, sides),
            Field.HISTOLOGY: histologies,
            Field.LATERALITY: sides,
            Field.GRADE: find_grades(words),
            Field.TUMOR_SIZE: _sizes(words),
        }
        unticked = {p for option in unticked_options(words.text) for p in words.within(option)}
        mentions = {f: [m for m in own if m.first not in unticked] for f, own in mentions.items()}
        proposal = Proposal(words, sections, mentions)
        starts = [section.start for section in sections]
        for mention in proposal.all_mentions():
            section = sections[bisect_right(starts, words.starts[mention.first]) - 1]
            mention.section = section.kind
            if section.addendum:
                mention.cues.add("addendum")
            if mention.field in (Field.SITE, Field.HISTOLOGY):
                add_cues(mention, words)
        self._compare_with_diagnosis(proposal)
        return proposal

    def _compare_with_diagnosis(self, proposal: Proposal) -> None:
        """Marks the organs where the tumours that are diagnosed do, or do not, arise."""
        diagnosed = [
            {organ_of(site) for code in mention.codes for site in self.usual_sites(code)}
            for mention in proposal.mentions[Field.HISTOLOGY]
            if mention.affirmed
            and mention.cues.isdisjoint(("dependent", "scattered"))
            and all(code[-1] == "3" and self.usual_sites(code) for code in mention.codes)
        ]
        homes = set().union(*diagnosed)
        only = set().union(*(organs for organs in diagnosed if len(organs) <= 2))
        for mention in proposal.mentions[Field.SITE] if homes else ():
            organs = set(map(organ_of, mention.codes))
            mention.cues.add(
                "only home" if organs & only else "home" if organs & homes else "no home"
            )


def _sizes(words: Words) -> list[Mention]:
    mentions = []
    for size in find_measurements(words.text):
        if not size.overlaps(words.part):
            continue
        cues = {f"{size.dimensions} dimensions"}
        held = {
            "unitless": not size.has_unit,
            "range": size.low_mm is not None,
            "bound": size.bound,
        }
        cues.update(cue for cue, holds in held.items() if holds)
        positions, codes = tuple(words.within(size)), (size_text(size.lesion_mm),)
        mentions.append(Mention(Field.TUMOR_SIZE, positions, codes, cues, measurement=size))
        if len(mentions) > 1 and continues_dimensions(mentions[-2], mentions[-1], words):
            cues.add("continues")
    return mentions
