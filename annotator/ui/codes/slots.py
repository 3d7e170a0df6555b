"""What each cell of the panel shows and offers, worked out from the labels and the suggestion."""

from dataclasses import dataclass
from typing import NamedTuple

from annotator.domain.fields import LEARNED_FIELDS, Field, size_text
from annotator.domain.labels import TumourLabels
from annotator.domain.review import Part
from annotator.domain.suggestion import Suggested, TumourSuggestion
from annotator.domain.text import Span
from annotator.ui.codes.looks import FAIRLY_SURE, NAMES, ROWS, SURE, value_text
from annotator.ui.review import Review
from annotator.ui.wording import one_line, percent, sentence
from annotator.vocabulary.values import choices
from annotator.workflows import editing

MOST_ALTERNATIVES = 4

REPORTABLE, NOT_REPORTABLE, CODED_ONLY = "yes", "no", "no, with codes"


class Place(NamedTuple):
    tumour: int
    field: Field | None  # None is the report's reportability.


REPORTABILITY = Place(0, None)


@dataclass(frozen=True)
class Option:
    value: str | None
    code: str
    name: str = ""
    key: str = ""
    confidence: str = ""
    note: str = ""
    evidence: tuple[Span, ...] = ()
    examined: str | None = None  # Where both counts of nodes were typed at once.


@dataclass(frozen=True)
class Slot:
    place: Place
    caption: str
    value: str | None = None
    code: str = "—"
    name: str = ""
    quote: str = ""
    confidence: float | None = None  # Only while the value is the suggested one.
    doubtful: bool = False
    changed: bool = False
    other_source: bool = False
    reason: str = ""
    evidence: tuple[Span, ...] = ()
    against: tuple[Span, ...] = ()
    warnings: tuple[str, ...] = ()
    options: tuple[Option, ...] = ()

    @property
    def needs_a_look(self) -> bool:
        return self.doubtful or bool(self.warnings)

    @property
    def unsure(self) -> bool:
        """A copied value that may be wrong. It gets a sign, but does not take the keyboard."""
        copied = self.place.field not in (None, *LEARNED_FIELDS, Field.REGISTRY_GRADE)
        return bool(copied and self.value and (self.confidence or 1) < FAIRLY_SURE)

    @property
    def spoken(self) -> str:
        """For a screen reader."""
        parts = [self.code, self.name, *self.warnings]
        parts += [f"{percent(self.confidence)} sure"] if self.confidence is not None else []
        flags = {"doubtful": self.doubtful, "changed": self.changed}
        flags["from another source"] = self.other_source
        return ", ".join(filter(None, [*parts, *(word for word in flags if flags[word])]))


def slots_of(review: Review) -> dict[Place, Slot]:
    view, labels = review.view, review.labels
    if view is None:
        return {}
    warnings: dict[Place, tuple[str, ...]] = {}
    for position, field, text in editing.checks(labels, review.year, review.local):
        warnings[Place(position, field)] = (*warnings.get(Place(position, field), ()), text)
    decision = view.decisions.get(Part.CODES)
    signed = bool(decision and decision.confirmed)
    slots = [_reportability(review, signed, warnings.get(REPORTABILITY, ()))]
    tumours = list(zip(labels.tumours or (), editing.paired_suggestions(labels, view.suggestion)))
    if not tumours and labels.reportable is None:
        tumours = [(TumourLabels(), None)]
    for position, (tumour, suggestion) in enumerate(tumours):
        for place in (Place(position, field) for line in ROWS for field in line):
            slots.append(_field(review, place, tumour, suggestion, signed, warnings.get(place, ())))
    return {slot.place: slot for slot in slots}


def _reportability(review: Review, signed: bool, warnings: tuple[str, ...]) -> Slot:
    assert review.view is not None
    answer, suggestion = review.labels.reportable, review.view.suggestion
    agreed = suggestion if suggestion and suggestion.reportable == answer else None
    negative = CODED_ONLY if review.labels.tumours else NOT_REPORTABLE
    return Slot(
        REPORTABILITY,
        "Reportable",
        value={True: REPORTABLE, False: negative, None: None}[answer],
        code={True: "Yes", False: "No", None: "—"}[answer],
        name=sentence(agreed.reportable_reason) if agreed else "",
        confidence=agreed.reportable_confidence if agreed else None,
        doubtful=bool(agreed and agreed.reportable_confidence < SURE and not signed),
        changed=bool(suggestion and not agreed),
        warnings=warnings,
        options=(
            Option(REPORTABLE, "Yes", "Reportable", "1"),
            Option(NOT_REPORTABLE, "No", "Not reportable", "2"),
            Option(CODED_ONLY, "No", "Not reportable, but keep the codes", "3"),
        ),
    )


def _field(
    review: Review,
    place: Place,
    tumour: TumourLabels,
    suggestion: TumourSuggestion | None,
    signed: bool,
    warnings: tuple[str, ...],
) -> Slot:
    field = place.field
    assert field is not None and review.view is not None
    value, labelled = tumour.values.get(field), field in tumour.values
    suggested = suggestion.fields.get(field) if suggestion else None
    agreed = suggested if suggested and labelled and suggested.code == value else None
    evidence = tumour.evidence.get(field, agreed.evidence if agreed else ())
    reason = sentence(agreed.reason) if agreed else ""
    if suggestion and value is None and not (reason or suggested and suggested.code):
        reason = "None was found in the report."
    if suggested and labelled and not agreed:
        was = value_text(field, suggested.code)
        reason = f"Changed from the suggested {was} ({percent(suggested.confidence)})."
    if field is Field.SITE and suggestion and (sampled := suggestion.specimen_site):
        reason += f" The specimen is from {sampled} {review.name_of(field, sampled)}."
    quoted = (one_line(span.quote(review.view.reading.text), 80) for span in evidence)
    quotes = {quote.casefold(): quote for quote in quoted}
    return Slot(
        place,
        NAMES[field],
        value,
        code=value_text(field, value) if labelled else "—",
        name=_name(review, field, value, tumour),
        quote=" … ".join(list(quotes.values())[:2]),
        confidence=agreed.confidence if agreed else None,
        doubtful=bool(
            agreed and agreed.confidence < SURE and field in LEARNED_FIELDS and not signed
        ),
        changed=bool(suggestion and not agreed and (value is not None or suggested and labelled)),
        other_source=field in tumour.from_other_source,
        reason=reason.strip(),
        evidence=evidence,
        against=agreed.against if agreed else (),
        warnings=warnings,
        options=_options(review, field, tumour, suggested),
    )


def _leading_to(span: Span, review: Review) -> str:
    text = review.view.reading.text if review.view else ""
    words = text[max(0, span.start - 80) : span.start].split()[-4:]
    return one_line(" ".join(["…", *words, span.quote(text)]))


def _choices(field: Field, tumour: TumourLabels) -> dict[str, str]:
    site, histology = tumour.values.get(Field.SITE), tumour.values.get(Field.HISTOLOGY)
    return {choice.code: choice.name for choice in choices(field, site, histology)}


def _name(review: Review, field: Field, value: str | None, tumour: TumourLabels) -> str:
    name = _choices(field, tumour).get(value or "") or review.name_of(field, value)
    says_nothing = (f"{value}".lower(), f"{NAMES[field]} {value}".lower())
    return "" if name.lower() in says_nothing else name


def _others_stated(review: Review, field: Field) -> dict[str, tuple[Span, ...]]:
    if field is Field.TUMOR_SIZE:
        return {size_text(s.mm): (Span(s.start, s.end),) for s in review.labels.sizes or ()}
    assert review.view is not None
    dates, born = editing.dates_in(review.view.reading.text), review.view.identity.birth_date
    return {day: (span,) for day, span in dates if day != born}


def _options(
    review: Review, field: Field, tumour: TumourLabels, suggested: Suggested | None
) -> tuple[Option, ...]:
    """Keys stay where they are as the value changes, so that they can be learned."""
    likely = {other.code: other.confidence for other in suggested.alternatives} if suggested else {}
    first = {suggested.code: suggested.confidence} if suggested else {}

    listed = _choices(field, tumour)
    mentions = {other.code: other.evidence for other in suggested.alternatives} if suggested else {}

    def option(value: str | None, key: str, evidence: tuple[Span, ...] = ()) -> Option:
        chance, evidence = (likely | first).get(value), evidence or mentions.get(value, ())
        sure = "" if chance is None else percent(chance)
        note = _leading_to(evidence[0], review) if evidence else ""
        name = listed[key] if key == value else _name(review, field, value, tumour)
        return Option(value, value_text(field, value), name, key, sure, note, evidence)

    if listed:
        # Where the codes are single characters, pressing 3 must give code 3.
        own_keys = all(len(code) == 1 for code in listed)
        return tuple(option(c, c if own_keys else str(n)) for n, c in enumerate(listed, 1))
    if field in (Field.TUMOR_SIZE, Field.DIAGNOSIS_DATE):
        # Digits type a size or a date, so the report's other ones have letters.
        spans = _others_stated(review, field)
        values = [value for value in (*first, *likely, *spans) if value is not None]
        return tuple(option(v, k, spans.get(v, ())) for k, v in zip("ABCDE", dict.fromkeys(values)))
    if field not in (Field.SITE, Field.HISTOLOGY):
        return tuple(option(value, "") for value in first | likely if value is not None)
    others = [value for value in likely if value not in first][:MOST_ALTERNATIVES]
    back = [option(value, "0") for value in first if value != tumour.values.get(field)]
    return (*(option(value, str(number)) for number, value in enumerate(others, 1)), *back)
