"""One sentence or list item, with its cues and lengths, and who makes it."""

from dataclasses import dataclass, field

from annotator.domain.colorectal import Quote
from annotator.domain.text import SectionKind
from annotator.suggesting.colorectal.lengths import Length, Role
from annotator.suggesting.colorectal.sentences import LABEL_MENTION, labels_in
from annotator.suggesting.colorectal.terms import Assertion, Cue, Kind


@dataclass
class Statement:
    report: int
    start: int
    text: str
    stems: list[str]  # Cues and lengths count their tokens in this list.
    spans: list[tuple[int, int]]  # Of each stem, in the report.
    cues: list[Cue]
    lengths: list[Length]
    section: SectionKind
    addendum: bool
    opens_section: bool
    by_pathologist: bool = False
    is_row: bool = False  # Of a table.
    labels: tuple[str, ...] = field(default=())  # Of the list item or jar that it opens.

    def all(self, *kinds: Kind) -> list[Cue]:
        return [cue for cue in self.cues if cue.kind in kinds]

    def present(self, *kinds: Kind) -> list[Cue]:
        return [cue for cue in self.all(*kinds) if cue.assertion is Assertion.PRESENT]

    def measured(self, role: Role) -> list[Length]:
        return [length for length in self.lengths if length.role is role]

    def is_plural(self, cue: Cue) -> bool:
        word = self.text[cue.start - self.start : cue.end - self.start].lower()
        return word.endswith("s") and not word.endswith(("us", "is"))

    def cue_at(self, token: int, kind: Kind) -> Cue:
        return Cue(kind, "", token, token + 1, *self.spans[token])

    def quote(self, part: Cue | Length) -> Quote:
        return Quote(part.start, part.end, self.report)

    def mentioned_labels(self) -> list[tuple[int, tuple[str, ...]]]:
        """Each "jar B" or "(B)", with its offset in the report."""
        found = LABEL_MENTION.finditer(self.text)
        return [(self.start + match.start(), labels_in(match)) for match in found]
