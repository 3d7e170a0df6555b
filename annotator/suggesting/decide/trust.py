"""How far anything suggested for a report can be trusted, given how much of it was legible."""

from annotator.domain.fields import Field
from annotator.domain.reading import Reading
from annotator.suggesting.propose.proposal import Proposal
from annotator.suggesting.spelling import speller

_PARTLY_READ, _NOT_UNDERSTOOD = 0.75, 0.45
_ENGLISH_FROM, _CLEAN_FROM = 0.55, 0.85  # Shares of the longer words that are known.


def trust_in(
    reading: Reading, proposal: Proposal, reportable: bool
) -> tuple[float, tuple[str, ...]]:
    """A factor for every confidence, and the warning that explains it."""
    words = [form for form in proposal.words.forms if len(form) > 3 and form.isalpha()]
    known = sum(word in speller().known for word in words if word.strip("il"))  # Not barcodes.
    share = known / max(1, sum(bool(word.strip("il")) for word in words))
    if share < _ENGLISH_FROM:
        return _NOT_UNDERSTOOD, ("Little of this could be read as a report in English.",)
    named = [m for m in proposal.mentions[Field.HISTOLOGY] if m.codes != ("8000/3",)]
    if reportable and not any(mention.affirmed for mention in named):
        return _NOT_UNDERSTOOD, ("No kind of tumour is named in the text that could be read.",)
    if not reportable and share < _CLEAN_FROM:
        return _PARTLY_READ, ("The text is damaged, so a diagnosis may have been missed.",)
    return _PARTLY_READ if reading.unread_pages else 1.0, ()
