"""Ranks every field of one judged report. The site comes first, as the others depend on it."""

from msgspec import Struct

from annotator.domain.fields import Field
from annotator.suggesting.decide.explaining import best_of
from annotator.suggesting.decide.histology import histology_choices, outermost
from annotator.suggesting.decide.reportability import reportability_choice
from annotator.suggesting.decide.side_and_grade import grade_choices, laterality_choices
from annotator.suggesting.decide.site import site_choices
from annotator.suggesting.decide.sizes import size_choices, tumour_size_choices
from annotator.suggesting.judge.network import REPORTABLE
from annotator.suggesting.model import SIZES, Model
from annotator.suggesting.propose.proposal import Proposal, Proposer


class Rankings(Struct):
    fields: dict[Field, dict[str, float]]
    sizes: list[float]  # For each measurement, the chance that it is a lesion's size.
    reportable: float
    affirmed: bool  # The likeliest histology is stated as a present finding.

    @property
    def doubt(self) -> float:
        """The chance that some field is wrong, which is what a label would teach."""
        right = 1.0
        for ranking in self.fields.values():
            right *= ranking[best_of(ranking)]
        return 1 - max(self.reportable * right, 1 - self.reportable)


def rank_fields(proposal: Proposal, model: Model, proposer: Proposer) -> Rankings:
    catalogue, learned = proposer.catalogue, model.learned_codes
    sites = model.combiner(Field.SITE).rank(site_choices(proposal, proposer, learned)[0])
    site = best_of(sites)
    choices, _ = histology_choices(proposal, site, catalogue, learned)
    histologies = model.combiner(Field.HISTOLOGY).rank(choices)
    histology = best_of(histologies)
    others = {
        Field.LATERALITY: laterality_choices(proposal, site, catalogue),
        Field.GRADE: grade_choices(proposal, site, histology),
        Field.TUMOR_SIZE: tumour_size_choices(proposal, site, histology),
    }
    fields = {Field.SITE: sites, Field.HISTOLOGY: histologies}
    fields |= {field: model.combiner(field).rank(choices) for field, choices in others.items()}
    affirmed = any(
        mention.affirmed
        and mention.section.value != "history"
        and histology in mention.codes_at(site)
        for mention in outermost(proposal.mentions[Field.HISTOLOGY], site)
    )
    return Rankings(
        fields,
        model.combiner(SIZES).accept(size_choices(proposal, site)),
        model.combiner(REPORTABLE).accept([reportability_choice(proposal, site, histology)])[0],
        affirmed,
    )
