"""Chooses the passages that matter, so that the transformer reads a fraction of a long report."""

import re
from collections import Counter

from annotator.domain.fields import Field
from annotator.domain.text import SectionKind
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal

_READ_WHOLE_UP_TO = 150  # Words, numbers and marks.
_DIAGNOSIS_OPENING = 36
_CONTEXT = {  # Words before and after.
    Field.SITE: (10, 6), Field.HISTOLOGY: (9, 7), Field.LATERALITY: (4, 4),
    Field.GRADE: (6, 3), Field.TUMOR_SIZE: (20, 9),
}  # fmt: skip
_MOST = {
    Field.SITE: 6, Field.HISTOLOGY: 5, Field.LATERALITY: 2, Field.GRADE: 2, Field.TUMOR_SIZE: 40,
}  # fmt: skip
_MOST_FOR_ONE_CODE = 2
_LEAST_SCORE = 0.012
_BRIDGED_GAP = 3
_STATUS_KEYWORDS = frozenset(
    ["polyp", "adenoma", "dysplasia", "villous", "tubulovillous", "serrated", "hyperplastic"]
)
_MOST_KEYWORDS = 16
_BARCODE = re.compile(r"[il1]{5,}|\d{5,}")

Passages = list[tuple[int | None, str]]
"""Words in reading order, each with its position; None is a marker that we put between them."""


def choose_passages(proposal: Proposal) -> Passages:
    words = proposal.words
    chosen = set(range(len(words)) if len(words) <= _READ_WHOLE_UP_TO else range(0))
    for field, mentions in proposal.mentions.items():
        before, after = _CONTEXT[field]
        for mention in _likeliest(field, mentions):
            chosen.update(range(mention.first - before, mention.stop + after))
    diagnoses = [words.within(s) for s in proposal.sections if s.kind is SectionKind.DIAGNOSIS]
    chosen.update(max(diagnoses, key=len, default=range(len(words)))[:_DIAGNOSIS_OPENING])
    keywords = [p for section in diagnoses for p in section if words.stems[p] in _STATUS_KEYWORDS]
    for position in keywords[:_MOST_KEYWORDS]:
        chosen.update(range(position - 8, position + 8))

    passages: Passages = []
    last, kind = -1, None
    for section in proposal.sections:
        for position in words.within(section):
            if position not in chosen or position <= last:
                continue
            first = last + 1 if position - last <= _BRIDGED_GAP + 1 else position
            if section.kind is not kind:
                passages += [(None, "["), (None, section.kind.value), (None, "]")]
            elif first > last + 1:
                passages.append((None, "|"))
            joined = words.punctuated(first - (first == last + 1), position + 1)
            passages += [(p, read) for p, form in joined if p != last and (read := _read_as(form))]
            last, kind = position, section.kind
    return passages


def _read_as(form: str) -> str:
    """Decimals, hyphens and barcodes would cost time for nothing."""
    if form == "-" or _BARCODE.search(form):
        return ""
    return form.partition(".")[0] or form


def _likeliest(field: Field, mentions: list[Mention]) -> list[Mention]:
    """The best few for each code, so that rivals are read too."""
    taken: Counter[tuple[str, ...]] = Counter()
    likeliest = []
    scores = {mention: mention.at_first_sight for mention in mentions}
    for mention in sorted(mentions, key=lambda m: -scores[m][0] - 2 * scores[m][1]):
        taken[mention.codes] += field is not Field.TUMOR_SIZE
        if scores[mention][0] >= _LEAST_SCORE and taken[mention.codes] <= _MOST_FOR_ONE_CODE:
            likeliest.append(mention)
    return likeliest[: _MOST[field]]
