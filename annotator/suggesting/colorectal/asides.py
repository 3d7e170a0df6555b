"""Corrects the extent of histories and comments, which often end with no heading to say so."""

from annotator.domain.text import SectionKind
from annotator.suggesting.colorectal.lengths import Role
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.terms import Kind

_HEADINGS = {
    **dict.fromkeys(
        ("note", "comment", "recommendation", "plan", "rec", "advice"), SectionKind.COMMENT
    ),
    **dict.fromkeys(
        ("ind", "indication", "history", "hx", "reason", "clinical", "requisition", "request"),
        SectionKind.HISTORY,
    ),
}
_NEXT_HEADINGS = frozenset(
    {"finding", "report", "result", "procedure", "current", "final", "today"}
)
_RESULTS = frozenset(
    {
        "pathology",
        "histology",
        "specimen",
        "case",
        "result",
        "diagnosis",
        "diagnose",
        "biopsy",
        "report",
        "accession",
        "material",
    }
)
_ANNOUNCING = frozenset(
    {*_HEADINGS, "pre", "preoperative", "preop", "referred", "referral", "background", "submitted"}
)
_ASIDES = (SectionKind.HISTORY, SectionKind.COMMENT)
_FINDINGS = (SectionKind.DIAGNOSIS, SectionKind.MICROSCOPIC, SectionKind.SYNOPTIC)
_REFERRALS = frozenset({"referred", "referral"})


def correct_asides(statements: list[Statement]) -> None:
    _doubt_unannounced(statements)
    corrected: SectionKind | None = None
    lines = 0  # Finished since the section began, not counting a bare heading.
    lists_old_results = after_request = False
    for statement in statements:
        if statement.opens_section:
            corrected, lines, lists_old_results = None, 0, False
        heading = _heading(statement.stems)
        heads_old_results = _heads_old_results(statement)
        lists_old_results |= heads_old_results
        is_request = statement.stems[0] in _REFERRALS or statement.stems[:2] == ["submitted", "as"]
        if is_request or heads_old_results:
            heading = SectionKind.HISTORY
        elif statement.stems[-1] == ":" and statement.all(Kind.ADVICE) and not statement.labels:
            heading = SectionKind.COMMENT
        given = statement.section
        kind = corrected or given
        if heading and heading is not kind and not statement.addendum:
            corrected, lines, statement.opens_section = heading, 0, True
        elif not statement.opens_section and (
            _ends(kind, statement, lines, lists_old_results)
            or (after_request and lines and given not in _ASIDES)
        ):
            is_own = given not in _ASIDES
            corrected, statement.opens_section = given if is_own else SectionKind.OTHER, True
            lists_old_results = False
        statement.section, after_request = corrected or given, is_request
        lines += statement.text.rstrip(" \t").endswith("\n") and len(statement.stems) > 3


def _heading(stems: list[str]) -> SectionKind | None:
    if ":" not in stems[1:5]:
        return None
    is_leaflet = stems[stems.index(":", 1) - 1] in ("instruction", "education")
    return SectionKind.COMMENT if is_leaflet else _HEADINGS.get(stems[0])


def _doubt_unannounced(statements: list[Statement]) -> None:
    """A report is seldom all aside, and seldom opens with one that nothing announces."""
    has_findings = any(statement.section in _FINDINGS for statement in statements)
    announced = False
    for at, statement in enumerate(statements):
        announced &= not statement.opens_section
        if statement.section not in _ASIDES or announced or statement.addendum:
            continue
        if _ANNOUNCING & set(statement.stems[:4]) or statement.all(Kind.PAST, Kind.ADVICE):
            announced = statement.opens_section = True
        elif not has_findings or (at == 0 and not statement.all(Kind.LESION, Kind.HISTOLOGY)):
            statement.section = SectionKind.OTHER


def _heads_old_results(statement: Statement) -> bool:
    """A line such as "Previous specimens:", with the results under it."""
    stems = statement.stems
    is_heading = len(stems) < 8 and (stems[-1] == ":" or ":" not in stems and stems[-1] != ".")
    is_past = any(cue.first < 2 for cue in statement.all(Kind.PAST))
    return is_heading and is_past and bool(_RESULTS & set(stems))


def _ends(kind: SectionKind, statement: Statement, lines: int, old_results: bool) -> bool:
    if kind not in _ASIDES or statement.addendum:
        return False
    if statement.all(Kind.PAST, Kind.ADVICE) or statement.stems[0] == "submitted":
        return False
    named = statement.present(Kind.HISTOLOGY)
    if old_results:
        return bool(statement.all(Kind.AMENDMENT)) or statement.stems[0] in _NEXT_HEADINGS
    if statement.labels and lines and statement.all(Kind.SITE, Kind.COLON):
        return kind is SectionKind.HISTORY or bool(named)
    if kind is SectionKind.COMMENT:
        return False
    if any(cue.value == "3" for cue in statement.all(Kind.SEEN)):
        return True
    if not lines:
        return False
    is_result = named and (statement.labels or ":" in statement.stems[: named[0].first])
    is_seen = statement.present(Kind.LESION) and (
        statement.measured(Role.SIZE) or statement.all(Kind.SEEN)
    )
    is_examined = any(cue.value == "2" for cue in statement.all(Kind.EXAMINED))
    is_heading = statement.stems[0] in _NEXT_HEADINGS or (
        len(statement.stems) < 3 and statement.all(Kind.EXAMINED)
    )
    return bool(is_result or is_seen or is_examined or is_heading)
