"""Tables, whose headings say what the bare numbers and answers in their rows mean."""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from annotator.suggesting.colorectal.lengths import Length, Role
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.terms import Cue, Kind

PLACE_KEYS = frozenset({"site", "location", "segment", "located", "position", "where"})
_SIZE_KEYS = frozenset({"size", "diameter"})
_COUNT_KEYS = frozenset({"no", "number", "#", "n", "count", "many", "qty"})
_DISTANCE_KEYS = frozenset({"distance", "from"})
_RESULT_KEYS = frozenset({"histology", "pathology", "histopathology", "path"})
_KEYS = PLACE_KEYS | _SIZE_KEYS | _RESULT_KEYS | {"jar", "pot", "specimen", "part", "diagnosis"}
_PROSE = frozenset({"the", "is", "are", "was", "were", "with", "a"})
_YES = frozenset({"yes", "ye", "y", "present", "positive"})
_ANSWERS = _YES | {"no", "n", "absent", "none", "negative"}
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_MOST_LINES_BETWEEN_ROWS = 2


def read_columns(statements: list[Statement]) -> None:
    """Gives each row the sizes and findings that it has by its heading."""
    heading, idle = None, 0
    for statement in statements:
        places = statement.all(Kind.SITE)
        if not places and (found := _Heading.of(statement)):
            heading, idle = found, 0
            statement.cues = [cue for cue in statement.cues if cue not in found.questions]
        elif heading and (places or statement.measured(Role.DISTANCE)):
            heading.read(statement, places)
            idle = 0
        elif (idle := idle + 1) > _MOST_LINES_BETWEEN_ROWS:
            heading = None


@dataclass
class _Heading:
    questions: list[Cue]  # Columns such as "High-grade dysplasia", answered by yes or no.
    has_results: bool
    scale: int | None  # Of the size column, to mm.
    size_follows_place: bool
    skipped: int  # Columns of numbers between the place and the size.

    @staticmethod
    def of(statement: Statement) -> "_Heading | None":
        stems = statement.stems
        if len(_KEYS & set(stems)) < 2 or statement.lengths or _PROSE & set(stems):
            return None
        size = next((at for at, stem in enumerate(stems) if stem in _SIZE_KEYS), None)
        place = next((at for at, stem in enumerate(stems) if stem in PLACE_KEYS), None)
        if place is None:
            return None
        questions = [] if ":" in stems else statement.all(Kind.HISTOLOGY, Kind.DYSPLASIA)
        has_results = bool(_RESULT_KEYS & set(stems))
        if size is None:
            return _Heading(questions, has_results, None, True, 0)
        between = stems[min(size, place) : max(size, place)]
        skipped = sum(stem in _COUNT_KEYS for stem in between) + bool(_DISTANCE_KEYS & set(between))
        scale = 10 if "cm" in stems[size : size + 3] else 1
        return _Heading(questions, has_results, scale, place < size, skipped)

    def read(self, row: Statement, places: list[Cue]) -> None:
        row.is_row = True
        has_units = any({"mm", "cm"} & set(row.stems[n.first : n.stop]) for n in row.lengths)
        if self.scale and len(places) == 1 and not has_units:
            self._read_size(row, places[0], self.scale)
        if self.has_results:
            row.cues.append(row.cue_at(len(row.stems) - 1, Kind.LABORATORY))
        answers = [at for at, stem in enumerate(row.stems) if stem in _ANSWERS]
        if self.questions and len(answers) == len(self.questions):
            row.cues = [cue for cue in row.cues if cue.first not in answers]
            for at, question in zip(answers, self.questions):
                if row.stems[at] in _YES:
                    row.cues.append(replace(row.cue_at(at, question.kind), value=question.value))
        row.cues.sort(key=lambda cue: cue.first)

    def _read_size(self, row: Statement, place: Cue, scale: int) -> None:
        side = range(place.stop, len(row.stems))
        if not self.size_follows_place:
            side = range(place.first - 1, -1, -1)
        numbers = [at for at in side if _NUMBER.fullmatch(row.stems[at]) and float(row.stems[at])]
        if len(numbers) <= self.skipped:
            return
        at = numbers[self.skipped]
        own = [length for length in row.lengths if length.first <= at < length.stop]
        if own and (self.skipped or len(row.lengths) == 1):
            row.lengths = own
        elif not row.lengths:
            mm = float(row.stems[at]) * scale
            row.lengths = [Length(mm, Role.UNTAGGED, at, at + 1, *row.spans[at])]
