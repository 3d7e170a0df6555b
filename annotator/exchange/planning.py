"""Checks imported labels against the decisions already made, and keeps count of the outcome."""

from collections.abc import Iterator, Sequence
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from annotator.domain.colorectal import Lesion, Status
from annotator.domain.exchange import ArrivingReport, ProblemKind, RowProblem, Standing
from annotator.domain.fields import Field
from annotator.domain.labels import Labels, TumourLabels
from annotator.domain.results import ImportedLabels
from annotator.domain.review import Decision, Origin, Part, overlaid, part_of
from annotator.domain.worklist import State
from annotator.exchange.showing import listed

LABELLED, UNCHANGED, LEFT_ALONE = "labelled", "already so labelled", "left alone"


class Given(Struct):
    """What a file says about one report. A lesion's `Quote.report` is a report's id."""

    report_id: int
    rows: list[int]  # One for each tumour, if it has any.
    labels: Labels = Labels()
    status: Status | None = None
    lesions: tuple[Lesion, ...] | None = None
    no_status: bool = False
    reportable_derived: bool = False  # From the codes, so it yields to a coder's answer.
    whole: bool = False  # It is a whole decision, not some columns of one.


class Plan(Struct):
    overwrite: bool
    imported: list[ImportedLabels] = []
    revisions: dict[int, str] = {}
    arriving: list[ArrivingReport] = []
    outcomes: dict[int, str] = {}  # By report.
    problems: list[RowProblem] = []
    rows: int = 0
    skipped: int = 0
    _noted: dict[str, list[int]] = {}
    _statuses: dict[tuple[int, ...], list[tuple[Given, Status]]] = {}

    def note(self, message: str, row: int) -> None:
        self._noted.setdefault(message, []).append(row)

    def notes(self) -> tuple[str, ...]:
        noted = self._noted.items()
        return tuple(f"{message}: {listed('row', sorted(set(rows)))}." for message, rows in noted)

    def problem(self, row: int, kind: ProblemKind, message: str) -> None:
        self.problems.append(RowProblem(row, kind, message))

    def add(self, given: Given, standing: Standing) -> None:
        report, row = standing.report, given.rows[0]
        if given.status:
            self._statuses.setdefault(standing.episode, []).append((given, given.status))
        merger = _Merger(given, standing, self.overwrite)
        imported = merger.imported()
        if imported == ImportedLabels(report.id) and (self.overwrite or not merger.conflicts):
            self.outcomes[report.id] = UNCHANGED
            return
        if report.state in (State.BLIND, State.ADJUDICATE):
            merger.conflicts.append((row, "The report is being double coded."))
        if merger.conflicts and not self.overwrite:
            self.outcomes[report.id] = LEFT_ALONE
            for at, message in merger.conflicts:
                self.problem(at, ProblemKind.CONTRADICTION, f"{report.file}: {message}")
            return
        for at, _ in merger.conflicts:
            self.note("The file replaces an earlier decision", at)
        if report.state is State.MACHINE_ACCEPTED and imported.labels != Labels():
            self.note("The file replaces machine-accepted codes", row)
        if report.state is State.FLAGGED:
            self.note("The report stays flagged, so it does not yet count as confirmed", row)
        self.outcomes[report.id], self.revisions[report.id] = LABELLED, report.revision
        self.imported.append(imported)

    def finish(self) -> None:
        """An episode has one status, so rows that give it two are left alone."""
        for givens in self._statuses.values():
            if len(statuses := sorted({status for _, status in givens})) > 1:
                rows = listed("row", [given.rows[0] for given, _ in givens]).capitalize()
                message = (
                    f"{rows} are of one colorectal episode, yet give {' and '.join(statuses)}."
                )
                for given, _ in givens:
                    self.problem(given.rows[0], ProblemKind.AMBIGUOUS, message)
                    self.outcomes[given.report_id] = LEFT_ALONE
                    self.revisions.pop(given.report_id, None)
        outcomes = self.outcomes
        self.imported = [one for one in self.imported if outcomes[one.report_id] == LABELLED]
        self.problems.sort(key=lambda problem: problem.row)


class _Merger:
    """Adds the file's labels to a person's. What a machine accepted is simply replaced."""

    def __init__(self, given: Given, standing: Standing, overwrite: bool) -> None:
        self._given, self._standing, self._overwrite = given, standing, overwrite
        self.conflicts: list[tuple[int, str]] = []

    def imported(self) -> ImportedLabels:
        """Holds only the parts that would change."""
        parts = [self._part(part) for part in (Part.CODES, Part.SIZES, Part.SECTIONS)]
        imported = ImportedLabels(self._given.report_id, overlaid(*parts))
        if self._takes_status():
            return replace(imported, status=self._given.status, lesions=self._given.lesions)
        return imported

    def _part(self, part: Part) -> Labels | None:
        new, old = part_of(self._given.labels, part), self._standing.report.decisions.get(part)
        if new == Labels():
            return None
        if old is None or old.origin is Origin.MACHINE:
            return new
        if old.recheck:
            self._conflict(f"{old.coder}'s decision on the {part} is waiting for a recheck.")
            return new
        if part is Part.CODES:
            new = self._codes(old, new)
        elif _places(new) != _places(old.labels):
            self._conflict(f"The {part} differ from those that {old.coder} confirmed.")
        elif not self._overwrite:
            return None
        return None if new == old.labels else new

    def _codes(self, old: Decision, new: Labels) -> Labels:
        before = len(self.conflicts)
        tumours = old.labels.tumours
        if new.tumours is not None:
            tumours = self._tumours(old, new.tumours)
        was, now = old.labels.reportable, new.reportable
        if now is None or (self._given.reportable_derived and len(self.conflicts) == before):
            now = now if was is None else was
        elif was not in (None, now) and not self._given.reportable_derived:
            self._differs(old, "reportable", "yes" if now else "no", "yes" if was else "no")
        return new if self._given.whole and self._overwrite else Labels(now, tumours)

    def _tumours(self, old: Decision, new: tuple[TumourLabels, ...]) -> tuple[TumourLabels, ...]:
        """Each row goes with the tumour that it agrees with best. One without a row is kept."""
        if old.labels.tumours is None:
            return new
        merged = list(old.labels.tumours)
        if len(new) > len(merged) or (merged and not new):
            self._differs(old, "the number of tumours", str(len(new)), str(len(merged)))
        pairs = dict(_paired(new, merged))
        for at, tumour in enumerate(new):
            if at not in pairs:
                merged.append(tumour)
                continue
            kept = merged[pairs[at]]
            changed = _differing(tumour, kept)
            for field in changed:
                now, was = (one.values[field] or "none" for one in (tumour, kept))
                self._differs(old, field.value, now, was, at)
            merged[pairs[at]] = TumourLabels(
                kept.values | tumour.values,
                tumour.evidence | {f: s for f, s in kept.evidence.items() if f not in changed},
                tumour.from_other_source | kept.from_other_source.difference(changed),
            )
        return tuple(merged) if new else ()

    def _takes_status(self) -> bool:
        given, old = self._given, self._standing.status
        if old is None or not (given.status or given.no_status):
            return bool(given.status)
        if old.recheck:
            self._conflict(f"{old.coder}'s colorectal status is waiting for a recheck.")
        elif given.status != old.status:
            self._differs(old, "crc_status", given.status or "none", str(old.status))
        elif given.lesions is None or _findings(given.lesions) == _findings(old.lesions):
            return False
        elif old.lesions is not None:
            self._conflict(f"The lesions differ from those that {old.coder} confirmed.")
        return bool(given.status)

    def _differs(self, old: Decision, what: str, now: str, was: str, row: int = 0) -> None:
        did = "imported" if old.origin is Origin.IMPORTED else "confirmed"
        self._conflict(f"{what} is {now} here, but {old.coder} {did} {was} on {old.at[:10]}.", row)

    def _conflict(self, message: str, row: int = 0) -> None:
        rows = self._given.rows
        self.conflicts.append((rows[min(row, len(rows) - 1)], message))


def _differing(one: TumourLabels, other: TumourLabels) -> list[Field]:
    return [field for field, value in one.values.items() if other.values.get(field, value) != value]


def _paired(new: Sequence[TumourLabels], old: Sequence[TumourLabels]) -> Iterator[tuple[int, int]]:
    def distance(pair: tuple[int, int]) -> tuple[int, int, int]:
        ours, theirs = new[pair[0]], old[pair[1]]
        agreeing = len(ours.values.items() & theirs.values.items())
        return len(_differing(ours, theirs)), -agreeing, abs(pair[0] - pair[1])

    free_new, free_old = set(range(len(new))), set(range(len(old)))
    for ours, theirs in sorted(product(free_new, free_old), key=distance):
        if ours in free_new and theirs in free_old:
            free_new.remove(ours)
            free_old.remove(theirs)
            yield ours, theirs


def _places(labels: Labels) -> set[tuple[int, int, object]]:
    sizes = {(size.start, size.end, size.mm) for size in labels.sizes or ()}
    return {*sizes, *((part.start, part.end, part.kind) for part in labels.sections or ())}


def _findings(lesions: Sequence[Lesion] | None) -> list[Lesion] | None:
    return None if lesions is None else [replace(lesion, evidence=()) for lesion in lesions]
