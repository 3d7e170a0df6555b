"""Runs propose, judge and decide on a report."""

from collections.abc import Sequence
from datetime import date

import torch
from msgspec.structs import replace

from annotator.domain.colorectal import Status
from annotator.domain.fields import Field
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import ModelFiles
from annotator.domain.reading import Reading
from annotator.domain.suggestion import (
    StatusSuggestion,
    Suggested,
    Suggestion,
    TumourSuggestion,
)
from annotator.domain.text import Section, SectionKind, Span
from annotator.suggesting.colorectal import is_colorectal
from annotator.suggesting.decide.explaining import best_of, explain
from annotator.suggesting.decide.primaries import are_separate, parts_with_a_tumour, specimen_site
from annotator.suggesting.decide.ranking import Rankings, rank_fields
from annotator.suggesting.decide.sections import Lines, decide_sections
from annotator.suggesting.decide.sizes import accepted_sizes
from annotator.suggesting.decide.status import decide_status
from annotator.suggesting.decide.trust import trust_in
from annotator.suggesting.judge.network import STATUS
from annotator.suggesting.judge.passages import choose_passages
from annotator.suggesting.judge.reader import read
from annotator.suggesting.judge.recurrent import read_through
from annotator.suggesting.judge.skim import skim
from annotator.suggesting.model import SECTIONS, Model
from annotator.suggesting.model_files import bundled_files, checked_manifest
from annotator.suggesting.propose.proposal import Proposal, Proposer
from annotator.suggesting.stated import stated_fields
from annotator.suggesting.words import Words
from annotator.vocabulary.catalogue import Catalogue
from annotator.vocabulary.grades import registry_grade
from annotator.vocabulary.reportability import reportable

_REPORTABLE_FROM = 0.3  # Below a half, as a missed cancer costs more than a needless look.
_FURTHER_TUMOUR_FROM = 0.6


class Suggester:
    def __init__(
        self, files: ModelFiles | None = None, vocabulary: LocalVocabulary | None = None
    ) -> None:
        files = files or bundled_files()
        self.model, self.version = Model.from_files(files), checked_manifest(files).version
        self.model.network.for_reading()
        self._vocabulary = vocabulary
        self._proposer = Proposer(Catalogue(vocabulary))

    def use_threads(self, count: int) -> None:
        torch.set_num_threads(count)

    def suggest(self, readings: Sequence[Reading]) -> list[Suggestion]:
        return [self._suggest(reading) for reading in readings]

    def suggest_status(self, reports: Sequence[tuple[str, Suggestion]]) -> StatusSuggestion | None:
        """Of one episode; None when none of its reports is colorectal."""
        return decide_status(reports, self.model.forest)

    def attribute(self, text: str, target: str) -> list[tuple[Span, float]]:
        """Integrated gradients for a target such as "status:AA" or "site:C50.4"."""
        from annotator.suggesting.judge.attribution import attribute

        proposal = self._judged(words := Words(text), self._sections(words, Reading(text)))
        windows = self.model.cutter.cut(choose_passages(proposal))
        return attribute(self.model.network, proposal, windows, target)

    def _sections(self, words: Words, reading: Reading) -> tuple[Section, ...]:
        if reading.stated_sections:
            return _filled(reading.stated_sections, len(reading.text))
        votes, combiner = self.model.section_votes, self.model.combiner(SECTIONS)
        return decide_sections(Lines(words, reading.furniture), votes, combiner)

    def _judged(self, words: Words, sections: Sequence[Section]) -> Proposal:
        proposal = self._proposer.propose(words, sections)
        read_through(proposal, self.model.recurrent)
        skim(proposal, self.model.skim_votes)
        read(proposal, self.model.cutter.cut(choose_passages(proposal)), self.model.network)
        return proposal

    def _suggest(self, reading: Reading) -> Suggestion:
        words = Words(reading.text)
        return self.decide(reading, self._judged(words, self._sections(words, reading)))

    def decide(self, reading: Reading, proposal: Proposal) -> Suggestion:
        """The last step alone, for a report whose mentions are already judged."""
        rankings = rank_fields(proposal, self.model, self._proposer)
        year = int(reading.identity.date[:4] or date.today().year)
        chance, reason = self._reportability(rankings, year)
        is_reportable = chance >= _REPORTABLE_FROM
        trust, warnings = trust_in(reading, proposal, is_reportable)
        tumours = (
            self._tumours(reading, proposal, rankings, chance * trust) if is_reportable else []
        )
        for tumour in tumours:
            if reading.identity.date:
                _recode_for_year(tumour, year, self._proposer.catalogue)
            _add_registry_grade(tumour, year)
        scores = proposal.heads[STATUS]
        suggestion = Suggestion(
            self.version,
            tuple(proposal.sections),
            is_reportable,
            round((chance if is_reportable else 1 - chance) * trust, 3),
            reason,
            tuple(tumours),
            accepted_sizes(proposal, rankings.sizes, _size_evidence(tumours)),
            status_scores=tuple(scores[s] for s in Status) if is_colorectal(reading.text) else (),
            warnings=warnings,
            read_whole=trust == 1,
            assumed_year=None if reading.identity.date else year,
            learning_value=round(rankings.doubt * trust, 3),
        )
        return replace(suggestion, crc_status=self.suggest_status([(reading.text, suggestion)]))

    def _reportability(self, rankings: Rankings, year: int) -> tuple[float, str]:
        """The model knows the bundled table. Where the registry's or the year's differs, that wins
        for a tumour that the report affirms."""
        site, histology = (best_of(rankings.fields[f]) for f in (Field.SITE, Field.HISTOLOGY))
        listed, reason = reportable(site, histology, year, self._vocabulary)
        if listed != reportable(site, histology)[0] and rankings.affirmed:
            sureness = rankings.fields[Field.HISTOLOGY][histology]
            return sureness * listed + (1 - sureness) * rankings.reportable, reason
        if rankings.reportable >= _REPORTABLE_FROM:
            return (
                rankings.reportable,
                reason if listed else "The wording suggests a reportable tumour",
            )
        if rankings.affirmed and not listed:
            return rankings.reportable, reason
        return rankings.reportable, "No reportable tumour is diagnosed"

    def _tumours(
        self, reading: Reading, proposal: Proposal, rankings: Rankings, trust: float
    ) -> list[TumourSuggestion]:
        main = self._tumour(reading, proposal, rankings, trust)
        primaries: list[TumourSuggestion] = []
        for part in parts_with_a_tumour(proposal):
            words = Words(proposal.words.text, part)
            alone = self._judged(words, [Section(part.start, part.end, SectionKind.DIAGNOSIS)])
            ranked = rank_fields(alone, self.model, self._proposer)
            tumour = self._tumour(reading, alone, ranked, trust * ranked.reportable)
            sure = min(tumour.fields[f].confidence for f in (Field.SITE, Field.HISTOLOGY))
            if sure >= _FURTHER_TUMOUR_FROM and all(self._separate(tumour, t) for t in primaries):
                primaries.append(tumour)
        if len(primaries) < 2:
            return [main]
        # Each part's own words are surer than a reading of all of them together.
        primaries.sort(key=lambda tumour: self._separate(tumour, main))
        first = primaries[0].fields
        for field in (Field.GRADE, Field.TUMOR_SIZE):
            taken = any(other.code(field) == main.code(field) for other in primaries[1:])
            if first[field].code is None and not taken:
                first[field] = main.fields[field]
        return primaries

    def _separate(self, one: TumourSuggestion, other: TumourSuggestion) -> bool:
        return are_separate(one, other, self._proposer.catalogue)

    def _tumour(
        self, reading: Reading, proposal: Proposal, rankings: Rankings, trust: float
    ) -> TumourSuggestion:
        site, catalogue = best_of(rankings.fields[Field.SITE]), self._proposer.catalogue
        fields = {
            field: explain(field, ranking, proposal, site, catalogue, trust)
            for field, ranking in rankings.fields.items()
        }
        fields |= stated_fields(reading, proposal.sections, trust)
        return TumourSuggestion(fields, specimen_site(proposal, site))


def _size_evidence(tumours: list[TumourSuggestion]) -> list[Span]:
    return [span for tumour in tumours for span in tumour.fields[Field.TUMOR_SIZE].evidence[:1]]


def _recode_for_year(tumour: TumourSuggestion, year: int, catalogue: Catalogue) -> None:
    found = tumour.fields[Field.HISTOLOGY]
    if found.code and (code := catalogue.code_for_year(found.code, year)) != found.code:
        twins = [other for other in found.alternatives if other.code == code]
        tumour.fields[Field.HISTOLOGY] = replace(
            found,
            code=code,
            confidence=round(found.confidence + sum(twin.confidence for twin in twins), 3),
            alternatives=tuple(other for other in found.alternatives if other not in twins),
            reason=f"{found.code} is coded {code} for a diagnosis in {year}",
        )


def _add_registry_grade(tumour: TumourSuggestion, year: int) -> None:
    grade = tumour.fields[Field.GRADE]
    code = registry_grade(grade.code, tumour.code(Field.SITE), tumour.code(Field.HISTOLOGY), year)
    tumour.fields[Field.REGISTRY_GRADE] = Suggested(code, grade.confidence, grade.evidence)


def _filled(sections: Sequence[Section], length: int) -> tuple[Section, ...]:
    """With the gaps between them as "other"."""
    filled, reached = [], 0
    for section in (*sections, Section(length, length, SectionKind.OTHER)):
        filled += [Section(reached, section.start, SectionKind.OTHER), section]
        reached = section.end
    return tuple(section for section in filled if section.start < section.end)
