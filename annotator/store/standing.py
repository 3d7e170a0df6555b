"""How each report, episode and patient stands, worked out from their rows.

Nothing sets a "recheck" mark. A decision keeps its basis, and is "recheck" while the report's
basis differs, so undoing the cause also lifts the mark.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from annotator.domain.colorectal import Lesion, Status
from annotator.domain.colorectal_rules import group_episodes
from annotator.domain.identity import combined
from annotator.domain.labels import Labels, TumourLabels
from annotator.domain.models import DisputedLabel
from annotator.domain.primaries import days_apart, group_primaries
from annotator.domain.reading import Identity
from annotator.domain.review import (
    Decision,
    NearDuplicate,
    Origin,
    Part,
    Primary,
    TumourMention,
    labels_of,
    overlaid,
)
from annotator.domain.suggestion import StatusSuggestion, Suggestion
from annotator.domain.worklist import State
from annotator.store.codec import digest, from_json
from annotator.store.transaction import Presence

LABEL_PARTS = (Part.CODES, Part.SIZES, Part.SECTIONS)
STANDING = ""


class StatusBody(Struct, frozen=True):
    """An episode's decision or draft. Each of its reports holds a copy of the decision."""

    status: Status | None
    lesions: tuple[Lesion, ...] | None
    reading_ids: tuple[int, ...]  # What `Quote.report` counts in.


def identity_of(row: Any) -> Identity:
    return Identity(
        row.name, row.birth_date, row.facility, row.record_number, row.accession, row.date
    )


def _from_the_text(tumour: TumourLabels) -> TumourLabels:
    stated = {f: value for f, value in tumour.values.items() if f not in tumour.from_other_source}
    return replace(tumour, values=stated)


@dataclass
class ReportRecord:
    row: Any
    decision_rows: dict[tuple[str, str], Any] = field(default_factory=dict)  # By part and holder.
    draft_bodies: dict[tuple[str, str], str] = field(default_factory=dict)  # By part and coder.
    links: dict[int, str] = field(default_factory=dict)
    near_duplicates: list[NearDuplicate] = field(default_factory=list)
    amended_by: list[int] = field(default_factory=list)
    dispute_rows: list[Any] = field(default_factory=list)

    @cached_property
    def id(self) -> int:
        return self.row.id

    @cached_property
    def identity(self) -> Identity:
        return identity_of(self.row)

    @cached_property
    def suggestion(self) -> Suggestion | None:
        return self.row.suggestion and from_json(self.row.suggestion, Suggestion)

    @cached_property
    def suggested(self) -> Labels:
        return labels_of(self.suggestion) if self.suggestion else Labels()

    @property
    def visible_suggested(self) -> Labels:
        """Blind coders keep the sections, which lead to the diagnosis and give no code away."""
        return Labels(sections=self.suggested.sections) if self.blind else self.suggested

    @property
    def visible_suggestion(self) -> Suggestion | None:
        return None if self.blind else self.suggestion

    def basis(self, part: str) -> str:
        amendments = sorted(self.amended_by) if part == Part.CODES else []
        return " ".join(map(str, [self.row.reading_id, *amendments]))

    def decision(self, part: Part, holder: str = STANDING) -> Decision | None:
        if (row := self.decision_rows.get((part, holder))) is None:
            return None
        labels, recheck = from_json(row.body, Labels), row.basis != self.basis(part)
        origin = Origin(row.origin)
        return Decision(part, row.coder, row.at, origin, row.model_version, labels, recheck=recheck)

    @cached_property
    def decisions(self) -> dict[Part, Decision]:
        return {part: made for part in LABEL_PARTS if (made := self.decision(part))}

    @cached_property
    def decided(self) -> Labels:
        return overlaid(*(decision.labels for decision in self.decisions.values()))

    @cached_property
    def labels(self) -> Labels:
        """The best that is known, and may be shown."""
        return self.decided if self.blind else overlaid(self.decided, self.suggested)

    @property
    def trainable(self) -> Labels:
        if self.state in (State.FLAGGED, State.DELETED):
            return Labels()
        labels = overlaid(*(made.labels for made in self.decisions.values() if made.confirmed))
        return replace(
            labels, tumours=labels.tumours and tuple(map(_from_the_text, labels.tumours))
        )

    def blind_decisions(self, part: Part) -> list[Decision]:
        holders = sorted(holder for of, holder in self.decision_rows if of == part and holder)
        return [made for holder in holders if (made := self.decision(part, holder))]

    @cached_property
    def blind(self) -> bool:
        return self.row.blind and (Part.CODES, STANDING) not in self.decision_rows

    @cached_property
    def state(self) -> State:
        """That of its codes."""
        codes = self.decisions.get(Part.CODES)
        if self.row.presence != Presence.LISTED:
            return State.DELETED
        if self.row.flag is not None:
            return State.FLAGGED
        if self.blind:
            return State.ADJUDICATE if len(self.blind_decisions(Part.CODES)) > 1 else State.BLIND
        if codes is None:
            return State.TO_REVIEW
        if codes.recheck:
            return State.RECHECK
        return State.CONFIRMED if codes.confirmed else State.MACHINE_ACCEPTED

    @property
    def disputed(self) -> tuple[DisputedLabel, ...]:
        """Confirming again, or withdrawing, settles a dispute."""
        latest = max((row.at for row in self.decision_rows.values()), default=None)
        rows = (row for row in self.dispute_rows if latest and row.at > latest)
        return tuple(from_json(row.body, DisputedLabel) for row in rows)

    @property
    def colorectal(self) -> bool:
        if any(part == Part.STATUS for part, _ in [*self.decision_rows, *self.draft_bodies]):
            return True
        return bool(self.suggestion and self.suggestion.crc_status)


@dataclass
class EpisodeRecord:
    patient: "PatientRecord"
    reports: list[ReportRecord]

    @cached_property
    def report_ids(self) -> tuple[int, ...]:
        return tuple(report.id for report in self.reports)

    @cached_property
    def reading_ids(self) -> tuple[int, ...]:
        return tuple(report.row.reading_id for report in self.reports)

    @cached_property
    def basis(self) -> str:
        return digest(self.patient.id, sorted(self.reading_ids))

    @cached_property
    def inputs(self) -> str:
        """Names what the model is given, so a stored suggestion is never shown for other input."""
        return digest([report.row.suggestion_id for report in self.reports])

    @property
    def needs_suggestion(self) -> bool:
        return (
            len(self.reports) > 1
            and self.inputs not in self.patient.status_suggestions
            and all(report.row.suggestion for report in self.reports)
        )

    @cached_property
    def suggestion(self) -> StatusSuggestion | None:
        if any(report.blind for report in self.reports):
            return None
        if len(self.reports) == 1:
            only = self.reports[0].suggestion
            return only.crc_status if only else None
        body = self.patient.status_suggestions.get(self.inputs, "null")
        return from_json(body, StatusSuggestion | None)

    @cached_property
    def decision_row(self) -> Any:
        rows = (report.decision_rows.get((Part.STATUS, STANDING)) for report in self.reports)
        return max(filter(None, rows), key=lambda row: row.at, default=None)

    @cached_property
    def decision(self) -> Decision | None:
        if (row := self.decision_row) is None:
            return None
        body = from_json(row.body, StatusBody)
        return Decision(
            Part.STATUS,
            row.coder,
            row.at,
            Origin(row.origin),
            row.model_version,
            status=body.status,
            lesions=self.lesions_in(body),
            recheck=row.basis != self.basis,
        )

    @cached_property
    def flagged(self) -> bool:
        """A flag on any of its reports holds its status back."""
        return any(report.state is State.FLAGGED for report in self.reports)

    @property
    def state(self) -> State:
        if self.decision is None:
            return State.TO_REVIEW
        return State.RECHECK if self.decision.recheck else State.CONFIRMED

    def lesions_in(self, body: StatusBody) -> tuple[Lesion, ...] | None:
        """With evidence counted in today's reports, and dropped where its report has gone."""
        if body.lesions is None or body.reading_ids == self.reading_ids:
            return body.lesions
        now = {reading_id: at for at, reading_id in enumerate(self.reading_ids)}
        moved = {at: now[old] for at, old in enumerate(body.reading_ids) if old in now}

        def kept(lesion: Lesion) -> Lesion:
            quotes = (
                replace(q, report=moved[q.report]) for q in lesion.evidence if q.report in moved
            )
            return replace(lesion, evidence=tuple(quotes))

        return tuple(map(kept, body.lesions))


@dataclass
class PatientRecord:
    id: int
    given_label: str
    all_reports: list[ReportRecord] = field(default_factory=list)
    status_suggestions: dict[str, str] = field(default_factory=dict)

    @cached_property
    def _listed(self) -> list[ReportRecord]:
        return [report for report in self.all_reports if report.row.presence == Presence.LISTED]

    @cached_property
    def reports(self) -> list[ReportRecord]:
        """In date order, the undated last."""
        return sorted(self._listed, key=lambda report: report.row.date or "9")

    @cached_property
    def identity(self) -> Identity:
        return combined(report.identity for report in self._listed or self.all_reports)

    @property
    def label(self) -> str:
        return self.given_label or self.identity.name or self.identity.record_number

    @cached_property
    def episodes(self) -> list[EpisodeRecord]:
        if not any(report.colorectal for report in self._listed):
            return []
        return [group for group in self._groups if any(r.colorectal for r in group.reports)]

    def episode_with(self, report: ReportRecord) -> EpisodeRecord | None:
        """Also for a report that the model did not take for colorectal, but a person does."""
        return next((group for group in self._groups if report.id in group.report_ids), None)

    @cached_property
    def _groups(self) -> list[EpisodeRecord]:
        """By date, except where a person has moved a report."""
        by_key: dict[str, list[ReportRecord]] = {}
        free = sorted((r for r in self._listed if not r.row.episode_key), key=lambda r: r.row.file)
        for report in self.reports:
            if report.row.episode_key:
                by_key.setdefault(report.row.episode_key, []).append(report)
        groups = list(by_key.values())
        members = [*(report for group in groups for report in group), *free]
        for positions in group_episodes([report.row.date for report in members]):
            near = [members[at] for at in positions]
            fixed = [report for report in near if report.row.episode_key]
            rest = [report for report in near if not report.row.episode_key]
            if not fixed:
                groups.append(rest)
                continue
            for report in rest:  # An episode made by hand still takes in later arrivals.
                nearest = min(fixed, key=lambda other: days_apart(report.row.date, other.row.date))
                by_key[nearest.row.episode_key].append(report)
        order = {report.id: at for at, report in enumerate(self.reports)}
        groups = [sorted(group, key=lambda report: order[report.id]) for group in groups]
        groups.sort(key=lambda group: order[group[0].id])
        return [EpisodeRecord(self, group) for group in groups]

    @cached_property
    def episode_of(self) -> dict[int, EpisodeRecord]:
        return {report.id: episode for episode in self.episodes for report in episode.reports}

    @cached_property
    def primaries(self) -> tuple[Primary, ...]:
        mentions = [
            TumourMention(
                report.id, at, tumour, report.state is State.CONFIRMED, at in report.links
            )
            for report in self.reports
            for at, tumour in enumerate(report.labels.tumours or ())
        ]
        keys = {(report.id, at): key for report in self.reports for at, key in report.links.items()}
        return group_primaries(mentions, keys, {r.id: r.row.date for r in self.reports})

    def signed(self, report: ReportRecord) -> list[Decision]:
        """The report's standing decisions, and its episode's."""
        episode = self.episode_of.get(report.id)
        status = [episode.decision] if episode and episode.decision else []
        return [*report.decisions.values(), *status]

    def listed_state(self, report: ReportRecord) -> State:
        """A finished report comes back when any of its decisions needs rechecking."""
        finished = report.state in (State.CONFIRMED, State.MACHINE_ACCEPTED)
        if finished and any(made.recheck for made in self.signed(report)):
            return State.RECHECK
        return report.state

    @cached_property
    def _links(self) -> dict[int, list[str]]:
        """For each report, what its tumours are linked to."""
        links: dict[int, list[str]] = {}
        for primary in self.primaries if len(self.reports) > 1 else ():
            members = digest(
                [(mention.report_id, mention.position) for mention in primary.mentions]
            )
            for mention in primary.mentions if len(primary.mentions) > 1 else ():
                links.setdefault(mention.report_id, []).append(members)
        return links

    def revision(self, report: ReportRecord) -> str:
        episode = self.episode_of.get(report.id)
        status = None
        if episode and episode.decision_row:
            status = (episode.decision_row.at, State.FLAGGED if episode.flagged else episode.state)
        times = [(made.at, made.recheck) for made in report.decisions.values()]
        own = (report.state, report.identity, report.row.reading_id, times)
        return digest(self.id, self.given_label, own, status, self._links.get(report.id))
