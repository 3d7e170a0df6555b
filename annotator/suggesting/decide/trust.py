"""How far anything suggested for a report can be trusted, given how much of it was legible.

Nothing here depends on the transformer: a model that has never met a kind of noise is sure of it.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from annotator.domain.fields import Field
from annotator.domain.reading import Reading
from annotator.domain.text import Section, SectionKind
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal
from annotator.suggesting.sections import find_sections
from annotator.suggesting.spelling import speller
from annotator.suggesting.words import Words

_PARTLY_READ, _NOT_UNDERSTOOD = 0.75, 0.45
_ENGLISH_FROM, _CLEAN_FROM = 0.55, 0.85  # Shares of the longer words that are known.

# A form prints every answer, and the pen's choice between them is lost.
_OPPOSITES = (
    ("yes", "no"),
    ("negative", "positive"),
    ("present", "absent"),
    ("benign", "malignant"),
    ("normal", "abnormal"),
    ("normal", "diseased"),
    ("male", "female"),
    ("left", "right"),
    ("well", "moderate"),
    ("mm", "dd"),
)
# A tick box is often read as a letter.
_ANSWERS = {
    box + word: word for pair in _OPPOSITES for word in pair for box in ("", "q", "o", "d", "x")
}
_CHOICES = frozenset(map(frozenset, _OPPOSITES))
_FORM_FROM, _FORM_KINDS_FROM = 4, 2

# What a pathologist or an endoscopist says of tissue that holds no cancer.
_FINDING = re.compile(
    r"\b(?:\w{2,}(?:itis|(?<!gn)osis|iasis|plasia|plastic|omas?|omata|trophy|trophic|cele|cysts?)"
    r"|benign|unremarkable|reactive|inflam\w+|polyps?|cysts?|cystic|nevus|naevus|nevi|scar"
    r"|ulcer\w*|abscess\w*|atypi\w+|goit\w+|keloid|warts?|verruca|tags?|infarct\w*|ischemi\w+"
    r"|h[ae]+morrhoids?|diverticul\w+|\w+opathy|disease|lesion|fibro\w+|villi|placenta|hernia"
    r"|mass|mucosa|pneumonia|changes?|suspicious|[cm]m (?:[a-z]+ ){0,3}tumou?r|no mutation"
    r"|snare|stricture|nodul\w+|polypoid|no diagnosis can"
    r"|nondiagnostic|non - diagnostic|unsatisfactory|insufficient|inadequate|nilm|negative for"
    r"|(?:proliferative|secretory) \w+|(?:within|is|are|was|were|appear\w*|otherwise) normal"
    r"|normal (?!blood|sample|tissue \W)[a-z]{4,}"
    r"|(?<!yes )(?:no|without|free of) (?!prior|previous|history)(?:[a-z]+ ){0,2}?"
    r"(?:evidence|abnormal\w+|patholog\w+|malignan\w+|tumou?r|neoplas\w+|cancer|blasts|residual))\b"
)
_NOT_FINDINGS = (SectionKind.HISTORY, SectionKind.GROSS)
_VAGUE = frozenset(["ca", "cancer", "malignancy"])


def trust_in(
    reading: Reading, proposal: Proposal, reportable: bool
) -> tuple[float, tuple[str, ...]]:
    """A factor for every confidence, and the warning that explains it."""
    words = [form for form in proposal.words.forms if len(form) > 3 and form.isalpha()]
    known = sum(word in speller().known for word in words if word.strip("il"))  # Not barcodes.
    share = known / max(1, sum(bool(word.strip("il")) for word in words))
    if share < _ENGLISH_FROM:
        return _NOT_UNDERSTOOD, ("Little of this could be read as a report in English.",)
    if _is_a_form(proposal):
        return _NOT_UNDERSTOOD, (
            "This looks like a form filled in by hand: ticks and handwriting were not read.",
        )
    if reportable:
        if not any(m.affirmed and _names_a_kind(m, proposal) for m in _tumours(proposal)):
            return _NOT_UNDERSTOOD, ("No kind of tumour is named in the text that could be read.",)
        return _PARTLY_READ if reading.unread_pages else 1.0, ()
    if not _states_a_finding(proposal):
        return _NOT_UNDERSTOOD, ("No diagnosis could be read, which does not mean a benign one.",)
    if reading.unread_pages:
        return _NOT_UNDERSTOOD, ("A page was not read, so a diagnosis may have been missed.",)
    if share < _CLEAN_FROM:
        return _PARTLY_READ, ("The text is damaged, so a diagnosis may have been missed.",)
    return 1.0, ()


def _tumours(proposal: Proposal) -> list[Mention]:
    return [m for m in proposal.mentions[Field.HISTOLOGY] if m.codes != ("8000/3",)]


def _is_a_form(proposal: Proposal) -> bool:
    # A full stop, comma or colon between two answers makes them separate statements.
    answers = [_ANSWERS.get(form) for form in proposal.words.forms if form[1:] or form in ".,:;"]
    pairs = (frozenset(pair) for pair in pairwise(answers) if all(pair))
    choices = [pair for pair in pairs if pair in _CHOICES]
    return len(choices) >= _FORM_FROM and len(set(choices)) >= _FORM_KINDS_FROM


def _names_a_kind(mention: Mention, proposal: Proposal) -> bool:
    """Noise often spells a short abbreviation, and "CA" is also a state and a blood test."""
    forms = [proposal.words.forms[position] for position in mention.positions]
    if _VAGUE.issuperset(forms):
        return False
    return (
        max(map(len, forms)) > 4 or proposal.span_of(mention).quote(proposal.words.text).isupper()
    )


def _states_a_finding(proposal: Proposal) -> bool:
    """Clearing a report takes words that say what was found, not the lack of any."""
    words, known = proposal.words, speller().known
    # A history or a gross description finds nothing, but either view of them can run on too far.
    asides = _asides(words, proposal.sections) & _asides(words, find_sections(words.text))
    if any(m.first not in asides and _names_a_kind(m, proposal) for m in _tumours(proposal)):
        return True
    legible = (
        form if position not in asides and (form in known or len(form) < 4) else "?"
        for position, form in enumerate(words.forms)
    )
    return bool(_FINDING.search(" ".join(legible)))


def _asides(words: Words, sections: Sequence[Section]) -> set[int]:
    asides = (section for section in sections if section.kind in _NOT_FINDINGS)
    return {position for section in asides for position in words.within(section)}
