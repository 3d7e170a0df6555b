"""Whether a report is about the colon or rectum."""

import re

from annotator.domain.text import SectionKind
from annotator.suggesting.colorectal.asides import correct_asides
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.statements import read_statements
from annotator.suggesting.colorectal.terms import Kind
from annotator.suggesting.sections import find_sections

# Most reports have none of these, and are spared the full reading.
_ANY_HINT = re.compile(
    r"c[o0][l1i][o0](?:n|r[ec]ct)|[sr]igm[o0]|(?<!di)rect[uao]|c[ao]?ec[ua]|colect"
    r"|large (?:bowel|intest)|coli[c ]|sigma|flexure|p[o0][l1i]yp|(?<!fibro)aden[o0]ma",
    re.I,
)
_OPENING = 12_000  # A report says what it is about well within this many characters.
_EXAMINATIONS = frozenset(
    {"colonoscopy", "ileocolonoscopy", "sigmoidoscopy", "colonoscope", "colonography"}
)
_SAMPLING = frozenset({"biopsy", "polypectomy", "resection", "colectomy", "hemicolectomy"})
_BOWEL_POLYPS = frozenset({"TUBULAR", "TUBULOVILLOUS", "SESSILE_SERRATED", "TRADITIONAL_SERRATED"})


def is_colorectal(text: str) -> bool:
    """A colonoscopy, or pathology, surgery or imaging of the large bowel; no passing mention."""
    text = text[:_OPENING]
    if not _ANY_HINT.search(text):
        return False
    statements = read_statements(0, text, find_sections(text), ())
    correct_asides(statements)
    current = [s for s in statements if s.section is not SectionKind.HISTORY]
    if not any(s.all(Kind.SITE, Kind.COLON, Kind.ORGAN) for s in current):
        current = statements  # Only the request says where the specimen came from.
    if any(map(_names_the_examination, current)):
        return True
    bowel = sum(map(_bowel_weight, current))
    others = sum(any(not _is_neighbour(s, cue.first) for cue in s.all(Kind.ORGAN)) for s in current)
    return bowel > 0 and bowel >= others


def _names_the_examination(statement: Statement) -> bool:
    is_aside = (
        statement.all(Kind.PAST, Kind.ADVICE, Kind.DENIAL)
        or statement.section is SectionKind.COMMENT
    )
    return bool(_EXAMINATIONS & set(statement.stems)) and not is_aside


def _bowel_weight(statement: Statement) -> float:
    lesions = statement.present(Kind.LESION, Kind.HISTOLOGY)
    if not statement.all(Kind.SITE, Kind.COLON):
        named = any(cue.value in _BOWEL_POLYPS and cue.end - cue.start > 7 for cue in lesions)
        return float(named and not statement.all(Kind.ORGAN))
    if statement.all(Kind.PAST):
        return 0
    is_specimen = statement.labels or _SAMPLING & set(statement.stems)
    is_title = is_specimen and ":" in statement.stems
    if (lesions or is_title) and not statement.all(Kind.ORGAN):
        return 3
    return 2 if is_specimen or lesions else 0.9


def _is_neighbour(statement: Statement, at: int) -> bool:
    """These come out with the colon."""
    return statement.stems[at].startswith(
        ("ile", "append", "terminal", "anal", "anus", "small", "ti")
    )
