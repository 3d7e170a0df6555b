"""A model's answers to labelled cases, marked right or wrong."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from annotator.domain.fields import size_text
from annotator.domain.reading import Reading
from annotator.domain.sizes import Size
from annotator.domain.suggestion import Suggestion
from annotator.domain.text import Section, SectionKind
from annotator.suggesting.decide.reportability import NO, YES
from annotator.suggesting.judge.network import ABSENT, REPORTABLE
from annotator.suggesting.model import SECTIONS, SIZES
from annotator.suggesting.suggester import Suggester
from annotator.training.examples import Case, Example, same_value

STATUS_FIELD = "crc_status"


class Answer(Struct, frozen=True):
    patient: str
    report_id: str
    field: str
    label: str
    given: str
    right: bool
    confidence: float = 0.0
    organ: str = ""  # By the report's labels.


def answers_of(
    suggester: Suggester, cases: list[Case], done: Callable[[], None] = lambda: None
) -> list[Answer]:
    """In an order that depends on the cases alone, so two models' answers pair up."""
    answers = []
    for case in cases:
        suggestions = suggester.suggest([Reading(example.text) for example in case.examples])
        answers += marked(suggester, case, suggestions)
        done()
    return answers


def decided_answers(suggester: Suggester, case: Case) -> list[Answer]:
    """From the judges' scores that the case already holds, so nothing is read again."""
    found = [suggester.decide(Reading(e.text), e.proposal) for e in case.examples]
    return marked(suggester, case, found)


def marked(suggester: Suggester, case: Case, suggestions: list[Suggestion]) -> list[Answer]:
    answers = [
        Answer(case.patient, example.id, *mark, example.organ)
        for example, suggestion in zip(case.examples, suggestions)
        for mark in _marks(example, suggestion)
    ]
    if case.status and case.examples:
        texts = [example.text for example in case.examples]
        status = suggester.suggest_status(list(zip(texts, suggestions)))
        given, confidence = (status.code.value, status.confidence) if status else (ABSENT, 0)
        mark = (case.status.value, given, given == case.status, confidence)
        first = case.examples[0]
        answers.append(Answer(case.patient, first.id, STATUS_FIELD, *mark, first.organ))
    return answers


def _marks(example: Example, found: Suggestion) -> Iterator[tuple[str, str, str, bool, float]]:
    if example.reportable is not None:
        label, given = (YES if said else NO for said in (example.reportable, found.reportable))
        yield REPORTABLE, label, given, label == given, found.reportable_confidence
    for field, labels in example.codes.items() if example.reportable is not False else ():
        suggested = found.tumours[0].fields[field] if found.tumours else None
        given = (suggested and suggested.code) or ABSENT
        accepted = labels + example.further.get(field, ())
        right = any(same_value(field, given, label) for label in accepted)
        yield field.value, labels[0], given, right, suggested.confidence if suggested else 0
    if example.sizes is not None:
        right = len(example.sizes) == len(found.sizes) and all(
            any(size.overlaps(other) for other in found.sizes) for size in example.sizes
        )
        yield SIZES, _listed(example.sizes), _listed(found.sizes), right, 0
    for section in example.sections or ():
        if section.kind is not SectionKind.OTHER:
            given = _kind_amid(section, found)
            yield SECTIONS, section.kind.value, given, given == section.kind, 0


def _listed(sizes: tuple[Size, ...]) -> str:
    return ", ".join(f"{size_text(size.mm)} mm" for size in sizes) or ABSENT


def _kind_amid(section: Section, found: Suggestion) -> str:
    middle = (section.start + section.end) // 2
    return next((s.kind.value for s in found.sections if s.start <= middle < s.end), ABSENT)
