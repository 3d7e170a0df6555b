"""Advice and teaching, which name lesions that nobody has."""

from annotator.domain.text import SectionKind
from annotator.suggesting.colorectal.lengths import Length, Role
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.terms import Cue, Kind

_BEFORE_A_KIND = frozenset({"most", "some", "many", "colon", "colorectal", "note", "comment", ":"})
_AFTER_A_KIND = frozenset({"are", "that", "have", "carry"})
_OBSERVED = frozenset(
    {"seen", "present", "identified", "noted", "found", "removed", "resected", "been", "also"}
)


def is_general(statement: Statement) -> bool:
    """As in "polyps are small growths" and "adenomas that are large": said of the kind."""
    subject = next(iter(statement.all(Kind.LESION, Kind.HISTOLOGY)), None)
    if not subject or not statement.is_plural(subject) or statement.all(Kind.SITE):
        return False
    is_bare = set(statement.stems[: subject.first]) <= _BEFORE_A_KIND
    after = statement.stems[subject.stop : subject.stop + 3]
    return is_bare and bool(_AFTER_A_KIND & set(after[:1])) and not _OBSERVED & set(after)


def reports_a_finding(statement: Statement) -> bool:
    """Of a statement in a history or a comment."""
    if statement.section is SectionKind.HISTORY or statement.all(Kind.ADVICE):
        return False
    if is_general(statement):
        return False
    named = statement.all(Kind.HISTOLOGY, Kind.DYSPLASIA)
    is_quoted = any(cue.first < named[0].first for cue in named and statement.all(Kind.LABORATORY))
    return is_quoted or bool(statement.all(Kind.AFFIRMS, Kind.AMENDMENT, Kind.UNSURE))


def is_teaching(statement: Statement) -> bool:
    """As in "adenomas with villous features are considered advanced"."""
    advice, named = statement.all(Kind.ADVICE), statement.all(Kind.HISTOLOGY, Kind.DYSPLASIA)
    if not (advice and named) or statement.labels or statement.all(Kind.AMENDMENT):
        return False
    if advice[0].first < named[0].first:
        return True
    between = set(statement.stems[named[0].stop : advice[0].first])
    is_afterthought = between & {";", ",", "(", "which"} and not between & {"or", "are"}
    return not (is_afterthought or statement.all(Kind.SITE, Kind.AFFIRMS))


def names_no_sighting(statement: Statement, nouns: list[Cue], sizes: list[Length]) -> bool:
    if is_general(statement) and not any(size.role is Role.SIZE for size in sizes):
        return True
    is_found = any(size.role is Role.SIZE for size in sizes) or (sizes and statement.all(Kind.SITE))
    advice = statement.all(Kind.ADVICE)
    if advice and nouns and advice[0].first < nouns[0].first:
        return not (is_found and statement.all(Kind.SITE))
    if advice and sizes and nouns and not statement.is_plural(nouns[0]):
        return statement.section is SectionKind.COMMENT and not is_found
    if statement.section is SectionKind.COMMENT or advice or "detect" in statement.stems:
        return not is_found
    return False


def is_only_advice(statement: Statement) -> bool:
    """Not a diagnosis that is merely followed by advice."""
    advice, named = statement.all(Kind.ADVICE), statement.present(Kind.HISTOLOGY)
    is_titled = named and ":" in statement.stems[: named[0].first] and statement.all(Kind.SITE)
    return bool(advice) and not (is_titled and named[0].first < advice[0].first)
