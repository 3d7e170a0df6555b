"""What a coder or a pathologist does to one report. Each part is signed on its own."""

from collections.abc import Sequence

from msgspec.structs import replace
from sqlalchemy import select

from annotator.domain.colorectal import Lesion, Status
from annotator.domain.colorectal_rules import status_of
from annotator.domain.errors import AnnotatorError
from annotator.domain.labels import Labels
from annotator.domain.review import Conflict, EpisodeView, Origin, Part, Seen, overlaid, part_of
from annotator.domain.sizes import Size
from annotator.domain.suggestion import Suggestion
from annotator.domain.text import Section
from annotator.domain.worklist import State
from annotator.store import blind, readings, signing, tables, views
from annotator.store.codec import from_json
from annotator.store.records import load_report
from annotator.store.standing import (
    LABEL_PARTS,
    STANDING,
    EpisodeRecord,
    PatientRecord,
    ReportRecord,
    StatusBody,
)
from annotator.store.transaction import Transaction, Values

MAX_NOTE = 10_000


def save_draft(tx: Transaction, report_id: int, labels: Labels, seen: Seen | None = None) -> None:
    """Keeps the parts of `labels` that differ from the decision or the suggestion."""
    tx.begin_action("Edit", [report_id])
    _, report = load_report(tx, report_id)
    signing.check_labels(labels, _text_as_seen(tx, report, seen))
    saved = views.decisions_for(report, tx.coder).values()
    base = overlaid(*(made.labels for made in saved), report.visible_suggested)
    for part in LABEL_PARTS:
        edited, key = part_of(labels, part), _draft_key(tx, report_id, part)
        if edited == part_of(base, part):
            tx.remove(tables.drafts, [key])
        elif edited != Labels():
            tx.write(tables.drafts, [key | {"body": signing.checked_json(edited, Labels)}])


def discard_draft(tx: Transaction, report_id: int) -> None:
    tx.begin_action("Discard edits", [report_id])
    tx.remove(tables.drafts, [_draft_key(tx, report_id, part) for part in LABEL_PARTS])


def confirm_codes(
    tx: Transaction,
    report_id: int,
    labels: Labels,
    seen: Seen | None = None,
    seconds: float | None = None,
) -> None:
    """Signs reportability and the tumours, and nothing else in `labels`."""
    if part_of(labels, Part.CODES) == Labels():
        raise AnnotatorError("Nothing to confirm yet: add a tumour, or mark it not reportable.")
    _sign(tx, "Confirm codes", report_id, Part.CODES, labels, seen, seconds)
    tx.write(tables.reports, [{"id": report_id, "flag": None}])


def confirm_sizes(
    tx: Transaction,
    report_id: int,
    sizes: Sequence[Size],
    seen: Seen | None = None,
    seconds: float | None = None,
) -> None:
    """No sizes at all is a label too."""
    _sign(tx, "Confirm sizes", report_id, Part.SIZES, Labels(sizes=tuple(sizes)), seen, seconds)


def correct_sections(
    tx: Transaction, report_id: int, sections: Sequence[Section], seen: Seen | None = None
) -> None:
    ordered = tuple(sorted(sections, key=lambda section: section.start))
    if any(one.overlaps(following) for one, following in zip(ordered, ordered[1:])):
        raise AnnotatorError("Sections cannot overlap.")
    _sign(tx, "Correct sections", report_id, Part.SECTIONS, Labels(sections=ordered), seen)


def withdraw(tx: Transaction, report_id: int, part: Part) -> None:
    """Takes a decision back, whoever made it. The history keeps it."""
    tx.begin_action(f"Withdraw {part.value}", [report_id])
    patient, report = load_report(tx, report_id)
    holders = _episode(patient, report).reports if part is Part.STATUS else [report]
    holder = blind.holder(report, part, tx.coder)
    tx.remove(
        tables.decisions, [{"report_id": r.id, "part": part, "holder": holder} for r in holders]
    )


def flag(tx: Transaction, report_id: int, note: str = "") -> None:
    tx.begin_action("Flag", [report_id])
    if len(note) > MAX_NOTE:
        raise AnnotatorError(f"A note can have up to {MAX_NOTE:,} characters.")
    tx.write(tables.reports, [{"id": report_id, "flag": note}])


def unflag(tx: Transaction, report_id: int) -> None:
    tx.begin_action("Remove flag", [report_id])
    tx.write(tables.reports, [{"id": report_id, "flag": None}])


def edit_lesions(tx: Transaction, report_id: int, lesions: Sequence[Lesion] | None) -> EpisodeView:
    """Keeps the table of the report's episode as a draft. None drops the draft.

    A status that was chosen stays, unless the edit changes what the table gives.
    """
    tx.begin_action("Edit lesions", [report_id])
    episode = _episode(*load_report(tx, report_id))
    before, table = views.episode_view(episode, tx.coder), None if lesions is None else (*lesions,)
    stays = table is not None and status_of(table).code is status_of(before.lesions).code
    _keep_status_draft(tx, report_id, episode, before.chosen if stays else None, table)
    return views.episode_view(_episode(*load_report(tx, report_id)), tx.coder)


def choose_status(tx: Transaction, report_id: int, status: Status) -> None:
    """Keeps it as a draft, unless it is what the episode would show anyway."""
    tx.begin_action("Edit status", [report_id])
    episode = _episode(*load_report(tx, report_id))
    shown = views.episode_view(episode, tx.coder)
    chosen = None if status is replace(shown, chosen=None).status else status
    _keep_status_draft(tx, report_id, episode, chosen, shown.lesions if shown.edited else None)


def confirm_status(
    tx: Transaction, episode: EpisodeView, status: Status, lesions: Sequence[Lesion] | None = None
) -> None:
    """Signs the episode as it was shown. Without `lesions`, the table shown is signed with it."""
    tx.begin_action("Confirm status", [episode.id])
    current = _episode(*load_report(tx, episode.id))
    by_another = current.decision and current.decision.coder != tx.coder
    if episode.basis.split()[0] != current.basis or (
        by_another and episode.basis != views.episode_basis(current)
    ):
        raise Conflict("This episode has changed since it was shown. Look at it again.")
    if lesions is None and (episode.lesions or episode.edited or episode.suggestion):
        lesions = episode.lesions
    tx.write(tables.decisions, signing.status_rows(tx, current, status, lesions, Origin.PERSON))
    _keep_status_draft(tx, episode.id, current, None, None)


def _sign(
    tx: Transaction,
    action: str,
    report_id: int,
    part: Part,
    labels: Labels,
    seen: Seen | None,
    seconds: float | None = None,
) -> None:
    tx.begin_action(action, [report_id])
    _, report = load_report(tx, report_id)
    if report.state is State.DELETED:
        raise Conflict("This report has been deleted. Restore it first.")
    text, holder = _text_as_seen(tx, report, seen), blind.holder(report, part, tx.coder)
    standing = report.decision_rows.get((part, holder))
    if standing and standing.at != (seen and seen.decided_at.get(part)):
        # One's own name also signs a label file, which was not seen in this window.
        imported = standing.origin == Origin.IMPORTED
        if standing.coder != tx.coder or (seen and imported):
            raise Conflict(
                f"{standing.coder} {'imported' if imported else 'confirmed'} the {part.value} of "
                "this report while you had it open. Look at their decision, and confirm again to "
                "replace it."
            )
    suggestion = None if holder != STANDING else _suggestion_as_seen(tx, report, seen)
    row = signing.decision_row(
        tx, report, text, part, labels, Origin.PERSON, suggestion, holder, seconds
    )
    tx.write(tables.decisions, [row])
    tx.remove(tables.drafts, [_draft_key(tx, report_id, part)])
    if holder != STANDING:
        blind.settle_if_agreed(tx, report_id, part, text)
    elif part is Part.CODES:
        signing.keep_tumour_links(tx, report, labels)


def _text_as_seen(tx: Transaction, report: ReportRecord, seen: Seen | None) -> str:
    reading_id = report.row.reading_id
    if seen and seen.reading_id != reading_id:
        raise Conflict("This report's pages have changed since it was shown. Look at it again.")
    return readings.texts(tx, [reading_id])[reading_id]


def _suggestion_as_seen(
    tx: Transaction, report: ReportRecord, seen: Seen | None
) -> Suggestion | None:
    if seen is None or seen.suggestion_id == report.row.suggestion_id:
        return report.suggestion
    suggestions = tables.suggestions.c
    body = tx.scalar(select(suggestions.body).where(suggestions.id == seen.suggestion_id))
    return body and from_json(body, Suggestion)


def _episode(patient: PatientRecord, report: ReportRecord) -> EpisodeRecord:
    if episode := patient.episode_with(report):
        return episode
    raise Conflict("This report has been deleted. Restore it first.")


def _keep_status_draft(
    tx: Transaction,
    report_id: int,
    episode: EpisodeRecord,
    status: Status | None,
    lesions: tuple[Lesion, ...] | None,
) -> None:
    """A coder has one for the whole episode, or none if there is nothing to keep."""
    holder = report_id if status or lesions is not None else None
    others = (report.id for report in episode.reports if report.id != holder)
    tx.remove(tables.drafts, [_draft_key(tx, other, Part.STATUS) for other in others])
    if holder:
        body = signing.checked_json(StatusBody(status, lesions, episode.reading_ids), StatusBody)
        tx.write(tables.drafts, [_draft_key(tx, holder, Part.STATUS) | {"body": body}])


def _draft_key(tx: Transaction, report_id: int, part: Part) -> Values:
    return {"report_id": report_id, "part": part, "coder": tx.coder}
