"""The edits that a reviewer can make to a report's labels. Nothing here saves anything."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from annotator.domain.fields import Field
from annotator.domain.labels import Labels, TumourLabels
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.review import Part, ReportView, labels_of
from annotator.domain.sizes import Size
from annotator.domain.suggestion import Suggestion, TumourSuggestion
from annotator.domain.text import Section, Span
from annotator.reading.dates import dates_in as dates_in
from annotator.suggesting.measurements import find_measurements, size_of
from annotator.vocabulary.catalogue import default_catalogue
from annotator.vocabulary.checks import warnings_for
from annotator.vocabulary.grades import registry_grade
from annotator.vocabulary.reportability import reportable

_TOKEN = re.compile(r"\d+(?:[.,]\d+)?|[^\W\d]+|\S")
_EDGE_REACH = 200
UNPAIRED, UNKNOWN_SIDE = "0", "9"


def paired_suggestions(
    labels: Labels, suggestion: Suggestion | None
) -> list[TumourSuggestion | None]:
    """What was suggested for each tumour. Positions alone mislead once one has been removed."""
    tumours, offered = labels.tumours or (), suggestion.tumours if suggestion else ()
    pairs = [
        (-sum(t.values.get(f) == s.code(f) for f in s.fields if s.code(f)), at != to, at, to)
        for at, t in enumerate(tumours)
        for to, s in enumerate(offered)
        if t.values
    ]
    paired: dict[int, int] = {}
    for *_, at, to in sorted(pairs):
        if at not in paired and to not in paired.values():
            paired[at] = to
    return [offered[paired[at]] if at in paired else None for at in range(len(tumours))]


def with_value(
    labels: Labels,
    position: int,
    field: Field,
    value: str | None,
    evidence: Sequence[Span] = (),
    suggestion: Suggestion | None = None,
) -> Labels:
    """The side and the registry grade follow. Evidence for an old value goes with it."""
    before = _tumour(labels, position)
    suggested = dict(enumerate(paired_suggestions(labels, suggestion))).get(position)
    values = before.values | {field: value}
    if field is Field.SITE and value and Field.LATERALITY in values:
        values[Field.LATERALITY] = _side_at(value, before, suggested)
    graded = _derived_grade(values)
    if Field.REGISTRY_GRADE in before.values:
        follows = before.values[Field.REGISTRY_GRADE] == _derived_grade(before.values)
    else:
        follows = field is Field.GRADE and graded is not None
    if follows and field is not Field.REGISTRY_GRADE:
        values[Field.REGISTRY_GRADE] = graded
    spans = {
        f: kept for f, kept in before.evidence.items() if values.get(f) == before.values.get(f)
    }
    for name, offered in suggested.fields.items() if suggested else ():
        if offered.evidence and before.values.get(name) != offered.code == values.get(name):
            spans[name] = offered.evidence
    if evidence:
        spans[field] = tuple(evidence)
    return _with_tumour(labels, position, replace(before, values=values, evidence=spans))


def with_evidence(labels: Labels, position: int, field: Field, span: Span) -> Labels:
    tumour = _tumour(labels, position)
    evidence = tumour.evidence | {field: (span,)}
    return _with_tumour(labels, position, replace(tumour, evidence=evidence))


def with_source_toggled(labels: Labels, position: int, field: Field) -> Labels:
    tumour = _tumour(labels, position)
    marked = tumour.from_other_source ^ {field}
    return _with_tumour(labels, position, replace(tumour, from_other_source=marked))


def with_tumour_added(labels: Labels) -> Labels:
    return replace(labels, tumours=(*(labels.tumours or ()), TumourLabels()))


def without_tumour(labels: Labels, position: int) -> Labels:
    tumours = labels.tumours or ()
    return replace(labels, tumours=tumours[:position] + tumours[position + 1 :])


def as_reportable(labels: Labels, suggestion: Suggestion | None) -> Labels:
    suggested = labels_of(suggestion).tumours if suggestion else None
    return replace(
        labels, reportable=True, tumours=labels.tumours or suggested or (TumourLabels(),)
    )


def as_not_reportable(labels: Labels, year: int | None, local: LocalVocabulary) -> Labels:
    """Keeps the codes of a tumour that is real but not collected, as most skin cancers are."""
    kept = (t for t in labels.tumours or () if _by_table(t, year, local)[0] is False)
    return replace(labels, reportable=False, tumours=tuple(kept))


def with_reportability_filled(labels: Labels, year: int | None, local: LocalVocabulary) -> Labels:
    """Where nothing was suggested, the table answers once there are codes to look up."""
    answers = {_by_table(tumour, year, local)[0] for tumour in labels.tumours or ()} - {None}
    if labels.reportable is None and answers:
        return replace(labels, reportable=any(answers))
    return labels


def for_signing(labels: Labels) -> Labels:
    """A tumour that was added and never filled in is no finding."""
    return replace(labels, tumours=tuple(t for t in labels.tumours or () if t.values))


def diagnosis_year(view: ReportView, labels: Labels) -> int | None:
    given = [tumour.values.get(Field.DIAGNOSIS_DATE) for tumour in labels.tumours or ()]
    for date in (*given, view.identity.date):
        if date and date[:4].isdigit():
            return int(date[:4])
    return None


def checks(
    labels: Labels, year: int | None, local: LocalVocabulary
) -> list[tuple[int, Field | None, str]]:
    """Warnings by tumour and field. One with no field is about reportability."""
    tumours = labels.tumours or ()
    found: list[tuple[int, Field | None, str]] = [
        (position, field, text)
        for position, tumour in enumerate(tumours)
        for field, text in warnings_for(tumour.values, year, local)
    ]
    answers = dict(_by_table(tumour, year, local) for tumour in tumours)
    expected = True if True in answers else False if False in answers else None
    if expected is not None and labels.reportable is (not expected):
        verdict = "reportable" if expected else "not reportable"
        found.append((0, None, f"The table has these codes as {verdict}. {answers[expected]}"))
    elif labels.reportable and not tumours:
        found.append((0, None, "Marked reportable, but there is no tumour."))
    return found


def read_size(text: str, span: Span) -> Size | None:
    """A rough selection that touches one measurement snaps to it."""
    touched = [found for found in find_measurements(text) if found.overlaps(span)]
    span = touched[0] if len(touched) == 1 else span
    mm = size_of(text, span)
    return None if mm is None else Size(span.start, span.end, mm)


def with_size(labels: Labels, size: Size, instead_of: Span | None = None) -> Labels:
    """A person's size replaces any that it overlaps, and is in no doubt."""
    others = without_size(without_size(labels, instead_of or size), size).sizes or ()
    sizes = sorted((*others, replace(size, confidence=1.0, doubt="")), key=lambda s: s.start)
    return replace(labels, sizes=tuple(sizes))


def without_size(labels: Labels, span: Span) -> Labels:
    return replace(labels, sizes=tuple(s for s in labels.sizes or () if not s.overlaps(span)))


def with_edge_moved(text: str, size: Size, end: bool, step: int) -> Size:
    """Moves the start or the end by one word or number, and reads the value again."""
    low, high = max(0, size.start - _EDGE_REACH), size.end + _EDGE_REACH
    tokens = [match.span() for match in _TOKEN.finditer(text, low, high)]
    edge = size.end if end else size.start
    stops = [t[1] for t in tokens if t[1] > size.start] if end else [t[0] for t in tokens]
    stops = [s for s in stops if (s - edge) * step > 0 and (end or s < size.end)]
    if not stops:
        return size
    stop = stops[0] if step > 0 else stops[-1]
    moved = replace(size, end=stop) if end else replace(size, start=stop)
    mm = size_of(text, moved)
    # A value that was corrected by hand stays, unless the new edges say something new.
    return moved if mm in (None, size_of(text, size)) else replace(moved, mm=mm)


def with_section(sections: Sequence[Section], section: Section) -> tuple[Section, ...]:
    """The others are cut back to make room."""
    pieces = [section]
    for other in sections:
        before = replace(other, end=min(other.end, section.start))
        after = replace(other, start=max(other.start, section.end))
        pieces += [piece for piece in (before, after) if piece.start < piece.end]
    return tuple(sorted(pieces, key=lambda piece: piece.start))


def corrected_sections(view: ReportView) -> tuple[Section, ...]:
    """Only the stretches that a person marked, so that no suggested one is signed with them."""
    decision = view.decisions.get(Part.SECTIONS)
    return (decision.labels.sections or ()) if decision else ()


def sections_to_show(view: ReportView) -> tuple[Section, ...]:
    sections = view.suggestion.sections if view.suggestion else view.shown.sections or ()
    for section in corrected_sections(view):
        sections = with_section(sections, section)
    return sections


def _tumour(labels: Labels, position: int) -> TumourLabels:
    return labels.tumours[position] if labels.tumours else TumourLabels()


def _with_tumour(labels: Labels, position: int, tumour: TumourLabels) -> Labels:
    tumours = labels.tumours or ()
    return replace(labels, tumours=(*tumours[:position], tumour, *tumours[position + 1 :]))


def _side_at(site: str, before: TumourLabels, suggested: TumourSuggestion | None) -> str | None:
    """An organ with no side takes none, and going back to a paired one brings its side back."""
    side, old_site = before.values[Field.LATERALITY], before.values.get(Field.SITE)
    pairing = default_catalogue().pairing
    if not old_site or pairing(site) == pairing(old_site):
        return side
    if pairing(site) == "no":
        return UNPAIRED
    if pairing(site) == "yes" and side == UNPAIRED:
        offered = suggested.code(Field.LATERALITY) if suggested else None
        return UNKNOWN_SIDE if offered in (None, UNPAIRED) else offered
    return side


def _derived_grade(values: dict[Field, str | None]) -> str | None:
    site, histology = values.get(Field.SITE), values.get(Field.HISTOLOGY)
    return registry_grade(values.get(Field.GRADE), site, histology) if site and histology else None


def _by_table(
    tumour: TumourLabels, year: int | None, local: LocalVocabulary
) -> tuple[bool | None, str]:
    site, histology = tumour.values.get(Field.SITE), tumour.values.get(Field.HISTOLOGY)
    return reportable(site, histology, year, local) if site and histology else (None, "")
