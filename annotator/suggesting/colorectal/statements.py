"""Cuts a report into statements, and reads each one's cues, lengths and assertions."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from annotator.domain.sizes import Size
from annotator.domain.text import Section, SectionKind
from annotator.suggesting.colorectal.assertions import mark_assertions
from annotator.suggesting.colorectal.blanking import blanked
from annotator.suggesting.colorectal.columns import read_columns
from annotator.suggesting.colorectal.lengths import read_lengths
from annotator.suggesting.colorectal.past import latest_year
from annotator.suggesting.colorectal.sentences import LABEL, labels_in, sentence_starts
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.terms import Assertion, Kind, find_cues
from annotator.suggesting.colorectal.tokens import Tokens
from annotator.suggesting.measurements import find_measurements

_NAMING_A_SPECIMEN = (Kind.SITE, Kind.COLON, Kind.ORGAN, Kind.LESION, Kind.HISTOLOGY)


def read_statements(
    report: int, text: str, sections: Sequence[Section], sizes: Sequence[Size]
) -> list[Statement]:
    text = blanked(text)
    tokens, measurements = Tokens(text), find_measurements(text)
    sections = sorted(sections, key=lambda section: section.start)
    sizes = sorted(sizes, key=lambda size: size.start)
    section_starts = [section.start for section in sections]
    starts = sentence_starts(text, (start for start in section_starts if start < len(text)))
    statements: list[Statement] = []
    previous = None
    for start, end in zip(starts, [*starts[1:], len(text)]):
        first, stop = bisect_left(tokens.starts, start), bisect_left(tokens.starts, end)
        if first == stop:
            continue
        # A full stop that ends no sentence would break a phrase.
        ends = None if tokens.stems[first:stop][-2:] == [":", "."] else stop - 1
        kept = [at for at in range(first, stop) if tokens.stems[at] != "." or at == ends]
        stems = [tokens.stems[at] for at in kept]
        spans = [(tokens.starts[at], tokens.ends[at]) for at in kept]
        cues = find_cues(stems, spans)
        lengths = read_lengths(
            _starting_in(measurements, start, end),
            _starting_in(sizes, start, end),
            [begins for begins, _ in spans],
            stems,
            cues,
        )
        at = bisect_right(section_starts, tokens.starts[first]) - 1
        section = sections[at] if at >= 0 and start < sections[at].end else None
        kind, addendum = (section.kind, section.addendum) if section else (SectionKind.OTHER, False)
        words, opens = text[start:end], section is not previous
        statement = Statement(
            report, start, words, stems, spans, cues, lengths, kind, addendum, opens
        )
        label = LABEL.match(words)
        # With no punctuation, "12 Mill Road" looks like "12 Sigmoid polyp".
        if label and (not label["bare"] or statement.all(*_NAMING_A_SPECIMEN)):
            statement.labels = labels_in(label)
        statements.append(statement)
        previous = section
    read_columns(statements)
    this_year = latest_year(tokens.stems)
    for statement in statements:
        mark_assertions(statement.stems, statement.cues, statement.lengths, this_year)
    _deny_listed(statements)
    return statements


def _deny_listed(statements: list[Statement]) -> None:
    """The short lines under "Negative for:"."""
    denying = False
    for statement in statements:
        is_item = len(statement.stems) < 7 and not (statement.labels or statement.opens_section)
        denying = denying and is_item and not statement.all(Kind.SITE, Kind.COLON)
        for cue in statement.cues if denying else ():
            cue.assertion = Assertion.DENIED
        last = len(statement.stems) - 1
        if statement.stems[last] == ":":
            denying = any(last - cue.stop <= 2 for cue in statement.all(Kind.DENIAL, Kind.ABSENT))


def _starting_in(spans: Sequence, start: int, end: int) -> Sequence:
    first, stop = (bisect_left(spans, at, key=lambda span: span.start) for at in (start, end))
    return spans[first:stop]
