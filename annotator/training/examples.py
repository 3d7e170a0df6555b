"""Labelled reports in the form that fitting needs, and what their labels say of each mention."""

from math import isnan, nan
from zlib import crc32

from msgspec import Struct

from annotator.domain.colorectal import Status
from annotator.domain.fields import LEARNED_FIELDS, Field
from annotator.domain.labels import LabelledCase, LabelledReport
from annotator.domain.sizes import Size
from annotator.domain.text import Section, Span
from annotator.suggesting.judge.network import ABSENT
from annotator.suggesting.model import SIZES
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal
from annotator.suggesting.propose.sites import is_general, organ_of
from annotator.vocabulary.catalogue import Catalogue
from annotator.vocabulary.reportability import reportable

SAME_SIZE_MM = 0.5
# A subsite named in these ways may be the right one only by chance.
_IN_PASSING = ("margin", "near sampling", "near orientation")

Scores = list[tuple[float, float]]
"""(about, exact) for each mention."""


class Example(Struct, eq=False):
    """A missing field, or None, is not labelled and teaches nothing."""

    id: str
    text: str
    codes: dict[Field, tuple[str, ...]] = {}  # The main tumour's, then any as defensible.
    further: dict[Field, tuple[str, ...]] = {}  # Of other tumours.
    reportable: bool | None = None
    sizes: tuple[Size, ...] | None = None
    sections: tuple[Section, ...] | None = None
    located: tuple[Span, ...] | None = None  # Every subsite that is named as the tumour's place.
    weight: float = 1.0
    coarse: bool = False  # The labels describe the patient, so only the organ is sure.
    prepared: Proposal | None = None
    # In a retrain: what the starting model has right, and its judges' scores for each mention.
    agreed: set[str] = set()
    anchors: Scores = []
    skim_anchors: Scores = []

    @property
    def proposal(self) -> Proposal:
        assert self.prepared is not None
        return self.prepared

    @property
    def organ(self) -> str:
        """Blank where the site is not labelled."""
        return organ_of(self.code(Field.SITE) or "")

    def code(self, field: Field) -> str | None:
        return self.codes[field][0] if field in self.codes else None


class Case(Struct, eq=False):
    patient: str
    examples: list[Example]
    status: Status | None = None

    @property
    def fold(self) -> int:
        return crc32(f"fold {self.patient}".encode()) // 7 % 2


def examples_of(cases: list[Case]) -> list[Example]:
    return [example for case in cases for example in case.examples]


def case_from(labelled: LabelledCase, weight: float = 1.0) -> Case:
    examples = [_example_from(report, weight) for report in labelled.reports]
    return Case(labelled.patient, examples, labelled.status)


def _example_from(report: LabelledReport, weight: float) -> Example:
    labels = report.labels
    tumours = [
        {
            field: value or ABSENT
            for field, value in tumour.values.items()
            if field in LEARNED_FIELDS and field not in tumour.from_other_source
            if value or field in (Field.GRADE, Field.TUMOR_SIZE)
        }
        for tumour in labels.tumours or ()
    ]
    main, others = tumours[0] if tumours else {}, tumours[1:]
    return Example(
        report.id,
        report.text,
        {field: (value,) for field, value in main.items()},
        {field: tuple(other[field] for other in others if field in other) for field in main},
        labels.reportable,
        labels.sizes,
        labels.sections,
        weight=weight,
    )


def same_value(field: Field, one: str, other: str) -> bool:
    if field is Field.TUMOR_SIZE and one[0].isdigit() and other[0].isdigit():
        return abs(float(one) - float(other)) <= SAME_SIZE_MM
    return one == other


def mention_targets(example: Example, catalogue: Catalogue, anchors: Scores) -> Scores:
    """From the report's labels, and NaN where they do not say. In an agreed field, the anchors."""
    mentions = example.proposal.all_mentions()
    targets = [_target(mention, example, catalogue) for mention in mentions]
    for row, (mention, labelled, kept) in enumerate(zip(mentions, targets, anchors)):
        fields = (SIZES if mention.measurement else mention.field, mention.field)
        about, exact = (
            anchor if field in example.agreed and not isnan(label) else label
            for field, label, anchor in zip(fields, labelled, kept)
        )
        targets[row] = (about, exact)
    return targets


def is_lesion_size(mention: Mention, example: Example) -> float:
    if example.sizes is None or mention.measurement is None:
        return nan
    return float(any(size.overlaps(mention.measurement) for size in example.sizes))


def _target(mention: Mention, example: Example, catalogue: Catalogue) -> tuple[float, float]:
    field = mention.field
    labelled = example.codes.get(field, ()) + example.further.get(field, ())
    if field is Field.TUMOR_SIZE:
        about = is_lesion_size(mention, example)
        matches = any(same_value(field, mention.codes[0], label) for label in labelled)
        return about, float(matches and about != 0) if labelled else nan
    if not labelled:
        if field is Field.HISTOLOGY and example.reportable is False:
            # A benign finding may well be present. A cancer is not, or is of a kind left out.
            malignant = all(reportable("C80.9", code)[0] for code in mention.codes)
            return (0.0, 0.0) if malignant else (nan, nan)
        return nan, nan
    codes = set(mention.codes_at(example.code(Field.SITE)))
    exact = about = not codes.isdisjoint(labelled)
    if field is Field.SITE:
        about = not set(map(organ_of, codes)).isdisjoint(map(organ_of, labelled))
        if all(map(is_general, codes)):
            # Whether a subsite is given elsewhere is not for these words to tell: asked to, a
            # judge learns which hospitals' templates give one.
            return float(about), float(about)
        if about and example.located is not None and "procedure" not in mention.cues:
            return 1.0, float(any(map(example.proposal.span_of(mention).overlaps, example.located)))
        if exact and not mention.cues.isdisjoint(_IN_PASSING):
            return 1.0, nan
    elif field is Field.HISTOLOGY:
        about = exact or any(not codes.isdisjoint(catalogue.broader(code)) for code in labelled)
        if (
            example.coarse
            and not about
            and any(set(labelled) & set(catalogue.broader(c)) for c in codes)
        ):
            return nan, nan
    elif field is Field.LATERALITY:
        if labelled == ("0",):
            return 0.0, 0.0
        about = exact or "4" in labelled
    unsure = example.coarse and about and field in (Field.SITE, Field.HISTOLOGY)
    return float(about), nan if unsure else float(exact)
