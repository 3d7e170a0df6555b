"""Biopsy, resection, or resection after treatment."""

import re
from collections.abc import Sequence

from annotator.domain.fields import Procedure
from annotator.domain.text import Section, SectionKind, Span
from annotator.suggesting.stated.finding import Finding, Kind, before, lowered, matches

_RESECTION = re.compile(
    r"ectom(?:y|ies)|resect(?:ion|ate|\b)|excision(?!al)|whipple|exenteration|amputation"
    r"|enucleation|debulking"
)
_REMOVED = re.compile(r"\b(?:resected|excised|excisional)\b")
# Registries count these with the biopsies.
_PIECEMEAL = re.compile(r"(?:polyp|myom|(?:trans-?urethral|mucosal|loop)\W{1,3}(?:\w+\W){0,2})$")
_BIOPSY = re.compile(
    r"biops(?:y|ies)(?! (?:site|cavit|change|tract|prove))|polypectomy|curett\w+"
    r"|aspirat\w+|transurethral|cytology|trephine"
    r"|\b(?:fna|bx|emr|cores?|turb?[tp]|smear|shave|punch|brushings?)\b"
)
_PAST = re.compile(
    r"\b(?:prior|previous\w*|post|s/p|history of|(?<!otomy )for|recommend\w*|await\w*|advise\w*"
    r"|pending|deferred|(?:will|should) be)\b[^.:\n]{0,25}$"
)
_ANOTHER_TIME = re.compile(
    r"(?: [a-z]+){0,4}? (?:(?:is|are) (?:\w+ly )?)?(?:recommended|advised|suggested|planned)\b"
    r"| (?:should|may|will) | scar\b| in (?:19|20)\d\d\b"
)
# What is snared or shaved off has a "resection margin" too.
_TAKEN_WHOLE = re.compile(r"polypectomy|trans-?urethral|\b(?:emr|turb?[tp]|shave|punch)\b")
_MARGIN = re.compile(r"(?:resection|excision) margin|margins? of (?:resection|excision)")
_AFTER = (
    r"\b(?<!not )(?<!never )(?<!not been )"
    r"(?:post|after|following|s/p|received|underwent|completed|(?<!carcinomas )treated with)"
    r"\W{1,3}"
)
# Not a form's question.
_DENIED = r"(?![\w -]{0,24}(?:status|\) ?[:.(]|: ?(?:absent|no|n/a|unknown)))"
_NEOADJUVANT = re.compile(
    rf"{_AFTER}(?:neo-?adjuvant|pre-?operative (?:chemo|radi)){_DENIED}"
    r"|treatment effect\W{1,4}(?:present|(?:near )?complete|partial|marked|moderate|minimal)"
)
_TREATED = re.compile(rf"{_AFTER}(?:(?:radio)?chemo\w+|radiotherapy|radiation)\b{_DENIED}")
_REPORTING = (SectionKind.DIAGNOSIS, SectionKind.SYNOPTIC)
_SHORT_REPORT = 1500  # Characters. A longer one may mention a biopsy anywhere without being one.


def find_procedure(text: str, sections: Sequence[Section], stage: Finding) -> Finding:
    """The diagnosis names the procedure best, and the history worst."""
    text = lowered(text)
    reporting = [section for section in sections if section.kind in _REPORTING]
    current = [section for section in sections if section.kind is not SectionKind.HISTORY]
    if _first(_TAKEN_WHOLE, text, reporting):
        text = _MARGIN.sub(lambda margin: " " * len(margin[0]), text)
    for spans in (reporting, current, sections):
        if resected := _first(_RESECTION, text, spans):
            kind = Kind.RESECTION if spans is reporting else Kind.RESECTION_ELSEWHERE
            return _resection(text, sections, reporting, stage, kind, (resected,))
        if sampled := _first(_BIOPSY, text, spans):
            # A staged tumour is most often a resected one, with biopsies beside it.
            if stage.value and (resected := _first(_RESECTION, text, current)):
                return _resection(
                    text, sections, reporting, stage, Kind.RESECTION_ELSEWHERE, (resected,)
                )
            direct = spans is reporting or len(text) < _SHORT_REPORT
            kind = Kind.BIOPSY if direct else Kind.BIOPSY_IN_PASSING
            return Finding(kind, Procedure.BIOPSY.value, (sampled,))
    removed = _first(_REMOVED, text, current)
    staged = () if stage.value in ("pTa", "pTis", "pTX") else stage.evidence
    if evidence := (removed,) if removed else staged:
        return _resection(text, sections, reporting, stage, Kind.RESECTION_IMPLIED, evidence)
    return Finding(Kind.PROCEDURE_ABSENT)


def _first(pattern: re.Pattern[str], text: str, spans: Sequence[Span]) -> Span | None:
    for found in matches(pattern, text, spans):
        words = before(text, found.start(), 50)
        if pattern is _RESECTION and (
            _PIECEMEAL.search(words) or _ANOTHER_TIME.match(text, found.end())
        ):
            continue
        stem = len(words) - len(words.rstrip("abcdefghijklmnopqrstuvwxyz"))
        if not _PAST.search(words[: len(words) - stem]):
            return Span(found.start() - stem, found.end())
    return None


def _resection(
    text: str,
    sections: Sequence[Section],
    reporting: Sequence[Section],
    stage: Finding,
    kind: Kind,
    evidence: tuple[Span, ...],
) -> Finding:
    """Chemotherapy in the history may have been for another cancer, unless called neoadjuvant."""
    said = next(matches(_NEOADJUVANT, text, sections), None)
    said = said or next(matches(_TREATED, text, reporting), None)
    treated: tuple[Span, ...] = (Span(*said.span()),) if said else ()
    if (stage.value or "").startswith("y"):
        treated += stage.evidence[:1]  # The y prefix means just this, so it adds no doubt.
    elif treated:
        kind = Kind.AFTER_TREATMENT
    procedure = Procedure.RESECTION_AFTER_TREATMENT if treated else Procedure.RESECTION
    return Finding(kind, procedure.value, tuple(dict.fromkeys(treated + evidence)))
