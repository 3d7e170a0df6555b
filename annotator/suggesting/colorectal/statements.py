"""A report as statements, each with its cues and lengths, and who makes it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from annotator.domain.colorectal import Quote
from annotator.domain.sizes import Size
from annotator.domain.text import Section, SectionKind
from annotator.suggesting.colorectal.assertions import latest_year, mark_assertions
from annotator.suggesting.colorectal.lengths import Length, Role, read_lengths
from annotator.suggesting.colorectal.sentences import LABEL, LABEL_MENTION, sentence_starts
from annotator.suggesting.colorectal.terms import Assertion, Cue, Kind, Tokens, find_cues
from annotator.suggesting.measurements import find_measurements

_NAMING_A_SPECIMEN = (Kind.SITE, Kind.COLON, Kind.ORGAN, Kind.LESION, Kind.HISTOLOGY)
_ROMAN = {"I": 1, "II": 2, "III": 3, "IV": 4, "V": 5, "VI": 6, "VII": 7, "VIII": 8}


@dataclass
class Statement:
    report: int
    start: int
    text: str
    stems: list[str]  # Cues and lengths count their tokens in this list.
    cues: list[Cue]
    lengths: list[Length]
    section: SectionKind
    addendum: bool
    opens_section: bool
    by_pathologist: bool = False
    labels: tuple[str, ...] = field(default=())  # Of the list item or jar that it opens.

    def all(self, *kinds: Kind) -> list[Cue]:
        return [cue for cue in self.cues if cue.kind in kinds]

    def present(self, *kinds: Kind) -> list[Cue]:
        return [cue for cue in self.all(*kinds) if cue.assertion is Assertion.PRESENT]

    def measured(self, role: Role) -> list[Length]:
        return [length for length in self.lengths if length.role is role]

    def is_plural(self, cue: Cue) -> bool:
        return self.text[cue.end - self.start - 1 : cue.end - self.start] in ("s", "S")

    def quote(self, part: Cue | Length) -> Quote:
        return Quote(part.start, part.end, self.report)

    def mentioned_labels(self) -> list[tuple[int, tuple[str, ...]]]:
        """Each "jar B" or "(B)", with its offset in the report."""
        found = LABEL_MENTION.finditer(self.text)
        return [(self.start + match.start(), _labels(match)) for match in found]


def read_statements(
    report: int, text: str, sections: Sequence[Section], sizes: Sequence[Size]
) -> list[Statement]:
    tokens, measurements = Tokens(text), find_measurements(text)
    sections = sorted(sections, key=lambda section: section.start)
    sizes = sorted(sizes, key=lambda size: size.start)
    section_starts = [section.start for section in sections]
    starts = sentence_starts(text, (start for start in section_starts if start < len(text)))
    statements: list[Statement] = []
    previous, this_year = None, latest_year(tokens.stems)
    for start, end in zip(starts, [*starts[1:], len(text)]):
        first, stop = bisect_left(tokens.starts, start), bisect_left(tokens.starts, end)
        if first == stop:
            continue
        stems, cues = tokens.stems[first:stop], find_cues(tokens, first, stop)
        for cue in cues:
            cue.first, cue.stop = cue.first - first, cue.stop - first
        lengths = read_lengths(
            _starting_in(measurements, start, end),
            _starting_in(sizes, start, end),
            tokens.starts[first:stop],
            stems,
            cues,
        )
        mark_assertions(stems, cues, lengths, this_year)
        at = bisect_right(section_starts, tokens.starts[first]) - 1
        section = sections[at] if at >= 0 and start < sections[at].end else None
        kind, addendum = (section.kind, section.addendum) if section else (SectionKind.OTHER, False)
        words, opens = text[start:end], section is not previous
        statement = Statement(report, start, words, stems, cues, lengths, kind, addendum, opens)
        label = LABEL.match(words)
        # With no punctuation, "12 Mill Road" looks like "12 Sigmoid polyp".
        if label and (not label["bare"] or statement.all(*_NAMING_A_SPECIMEN)):
            statement.labels = _labels(label)
        statements.append(statement)
        previous = section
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


def _labels(match: re.Match[str]) -> tuple[str, ...]:
    """ "A-C" is A, B and C. Roman numerals become digits."""
    written = next(group for group in match.groups() if group).upper()
    labels: list[str] = []
    for joint, label in re.findall(r"(-|–|TO|THROUGH)? ?\b([A-L]|\d+|[IVX]+)\b", written):
        label = str(_ROMAN.get(label, label))
        if joint and labels and len(labels[-1]) == len(label) == 1:
            labels += map(chr, range(ord(labels[-1]) + 1, min(ord(label), ord(labels[-1]) + 12)))
        labels.append(label)
    return tuple(labels)
