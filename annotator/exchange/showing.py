"""What an export may show of each report. Every format takes its values from here.

The rule: whatever is marked confirmed holds nothing that a person has not signed.
"""

from collections import Counter
from collections.abc import Collection, Iterable

from msgspec import Struct, field

from annotator.domain.colorectal import Lesion, Status
from annotator.domain.colorectal_rules import status_of
from annotator.domain.labels import Labels
from annotator.domain.results import PatientResult, ReportResult
from annotator.domain.review import Decision, EpisodeView, Part, labels_of
from annotator.domain.worklist import State

_NAMED = 10


class Signature(Struct, frozen=True):
    """How one part stands. Who and when are given only for confirmed work."""

    state: State = State.TO_REVIEW
    confirmed_by: str | None = None
    confirmed_at: str | None = None
    origin: str | None = None
    model_version: str | None = None

    @property
    def confirmed(self) -> bool:
        return self.state is State.CONFIRMED


class ShownEpisode(Struct, frozen=True):
    view: EpisodeView
    signature: Signature
    status: Status | None
    lesions: tuple[Lesion, ...] | None
    index_lesion: int | None
    index_lesion_mm: float | None


class ShownReport(Struct, frozen=True):
    result: ReportResult
    patient_id: int
    asked_for: bool  # Others are here only because their patient is.
    state: State
    best: Labels  # Decided, or else suggested. `labels` is the part of it that may be shown.
    signatures: dict[Part, Signature]
    episode: ShownEpisode | None

    def shows(self, part: Part) -> bool:
        return self.state is not State.CONFIRMED or self.signatures[part].confirmed

    @property
    def labels(self) -> Labels:
        codes = self.best if self.shows(Part.CODES) else Labels()
        return Labels(
            codes.reportable,
            codes.tumours,
            self.best.sizes if self.shows(Part.SIZES) else None,
            self.best.sections if self.shows(Part.SECTIONS) else None,
        )

    @property
    def shown_episode(self) -> ShownEpisode | None:
        return self.episode if self.shows(Part.STATUS) else None

    def confirms(self, *parts: Part) -> bool:
        return any(self.signatures[part].confirmed for part in parts)


class ShownPatient(Struct, frozen=True):
    result: PatientResult
    reports: dict[int, ShownReport]  # In date order.
    episodes: tuple[ShownEpisode, ...]

    def primary_numbers(self) -> dict[tuple[int, int], int]:
        """By report and position."""
        return {
            (mention.report_id, mention.position): primary.number
            for primary in self.result.primaries
            for mention in primary.mentions
        }


class Tally(Struct):
    """What a writer has written, and what it has to say about that."""

    rows: int = 0
    revisions: dict[int, str] = {}
    _counts: Counter[str] = field(default_factory=Counter)
    _examples: dict[str, list[int]] = {}

    def wrote(self, reports: Iterable[ShownReport]) -> None:
        self.revisions.update((report.result.id, report.result.revision) for report in reports)

    def note(self, message: str, report_id: int) -> None:
        self._counts[message] += 1
        if self._counts[message] <= _NAMED:
            self._examples.setdefault(message, []).append(report_id)

    def notes(self) -> tuple[str, ...]:
        return tuple(
            f"{message}: {listed('report', ids, self._counts[message])}."
            for message, ids in self._examples.items()
        )


def listed(noun: str, numbers: Collection[object], count: int | None = None) -> str:
    """As in "rows 2, 5 and 40 more"."""
    count = len(numbers) if count is None else count
    first = list(numbers)[:_NAMED]
    more = f" and {count - len(first):,} more" if count > len(first) else ""
    return f"{noun}{'s' * (count > 1)} {', '.join(map(str, first))}{more}"


def shown_patient(
    patient: PatientResult, asked_for: Collection[int], unreviewed: bool
) -> ShownPatient:
    flagged = {report.id for report in patient.reports if report.state is State.FLAGGED}
    episodes = tuple(_episode(view, flagged, patient) for view in patient.episodes)
    episode_of = {id_: episode for episode in episodes for id_ in episode.view.report_ids}
    reports = {
        report.id: _report(
            report, patient.id, report.id in asked_for, episode_of.get(report.id), unreviewed
        )
        for report in patient.reports
    }
    return ShownPatient(patient, reports, episodes)


def _report(
    result: ReportResult,
    patient_id: int,
    asked_for: bool,
    episode: ShownEpisode | None,
    unreviewed: bool,
) -> ShownReport:
    suggestion, decisions = result.suggestion, result.decisions
    version = suggestion.model_version if suggestion else None
    flagged = result.state is State.FLAGGED
    signatures = {
        Part.CODES: _signature(decisions.get(Part.CODES), result.state, version),
        Part.STATUS: episode.signature if episode else Signature(),
    }
    for part in (Part.SIZES, Part.SECTIONS):
        decision = decisions.get(part)
        signatures[part] = _signature(decision, _state_of(decision, flagged), version)
    codes, decided = result.labels, result.labels
    if Part.CODES not in decisions and suggestion:
        codes = labels_of(suggestion)
    best = Labels(
        codes.reportable,
        codes.tumours,
        suggestion.sizes if suggestion and decided.sizes is None else decided.sizes,
        suggestion.sections if suggestion and decided.sections is None else decided.sections,
    )
    state = result.state if unreviewed else State.CONFIRMED
    return ShownReport(result, patient_id, asked_for, state, best, signatures, episode)


def _episode(view: EpisodeView, flagged: set[int], patient: PatientResult) -> ShownEpisode:
    state = _state_of(view.decision, not flagged.isdisjoint(view.report_ids))
    suggestions = (r.suggestion for r in patient.reports if r.id == view.id and r.suggestion)
    version = next((suggestion.model_version for suggestion in suggestions), None)
    table = view.suggestion
    status, lesions = (table.code, table.lesions) if table else (None, None)
    if view.decision:
        status, lesions = view.decision.status, view.decision.lesions
        table = None if lesions is None else status_of(lesions)
    return ShownEpisode(
        view,
        _signature(view.decision, state, version),
        status,
        lesions,
        table.index_lesion if table else None,
        table.index_lesion_mm if table else None,
    )


def _state_of(decision: Decision | None, flagged: bool) -> State:
    if flagged:
        return State.FLAGGED
    if decision is None:
        return State.TO_REVIEW
    if decision.recheck:
        return State.RECHECK
    return State.CONFIRMED if decision.confirmed else State.MACHINE_ACCEPTED


def _signature(decision: Decision | None, state: State, suggested_by: str | None) -> Signature:
    if decision is None:
        return Signature(state, model_version=suggested_by)
    version = decision.model_version or None
    if state is not State.CONFIRMED:
        return Signature(state, model_version=version)
    return Signature(state, decision.coder, f"{decision.at[:19]}Z", decision.origin.value, version)
