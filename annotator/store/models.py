"""Retrained and imported models, and which one is active. None stands for the bundled one."""

from collections.abc import Sequence

from sqlalchemy import func, literal, select

from annotator.domain.errors import AnnotatorError, DamagedModel
from annotator.domain.models import ChangedAnswer, Manifest, ModelFiles, Retrained
from annotator.domain.oversight import ModelVersion
from annotator.domain.review import Origin, Part
from annotator.store import settings, tables
from annotator.store.codec import from_json, sha256, to_json
from annotator.store.transaction import RowChange, Transaction, read_only

_ACTIVATED = "active models"  # Oldest first; the last is in use.
_models, _files = tables.models.c, tables.model_files.c


def add(tx: Transaction, model: Retrained, labels_as_of: str = "") -> None:
    """Without `labels_as_of`, when its labels were read, the model is an imported one."""
    tx.begin_action("Retrain" if labels_as_of else "Import a model", undoable=False)
    tx.settings_changed = True
    version = model.manifest.version
    digests = {name: sha256(data) for name, data in model.files.items()}
    if known := tx.scalar(select(_models.files).where(_models.version == version)):
        if from_json(known) != digests:
            raise AnnotatorError("This workspace has a different model with the same version name.")
        return
    held = {row.sha256 for row in tx.among(select(_files.sha256), _files.sha256, digests.values())}
    for name, digest in digests.items():
        if digest not in held:
            tx.insert(tables.model_files, [{"sha256": digest, "data": model.files[name]}])
            held.add(digest)
    row = {
        "version": version,
        "imported": not labels_as_of,
        "at": tx.now,
        "labels_as_of": labels_as_of,
        "coder": tx.coder,
        "manifest": to_json(model.manifest),
        "files": to_json(digests),
        "changed_answers": to_json(model.changes),
    }
    tx.insert(tables.models, [row])
    if labels_as_of:
        _note_what_it_learned(tx, model, labels_as_of)


def _note_what_it_learned(tx: Transaction, model: Retrained, labels_as_of: str) -> None:
    named = {*model.trained_on, *(dispute.report_id for dispute in model.disputed)}
    reports = tables.reports.c
    rows = tx.among(select(reports.id), reports.id, (int(i) for i in named if i.isdecimal()))
    present = {str(row.id) for row in rows}  # A purge may have removed some while it trained.
    version = model.manifest.version
    taught = [{"report_id": int(i), "version": version} for i in present & set(model.trained_on)]
    tx.insert(tables.learned_from, taught)
    tx.reports.update(tx.column(select(tables.disputes.c.report_id)))
    tx.execute(tables.disputes.delete())
    disputes = [
        {"report_id": int(dispute.report_id), "at": labels_as_of, "body": to_json(dispute)}
        for dispute in model.disputed
        if dispute.report_id in present
    ]
    tx.insert(tables.disputes, disputes)
    tx.reports.update(int(d.report_id) for d in model.disputed if d.report_id in present)


@read_only
def versions(tx: Transaction) -> list[ModelVersion]:
    """Newest first."""
    in_use = active(tx)
    return [
        ModelVersion(
            from_json(row.manifest, Manifest),
            active=row.version == in_use,
            imported=row.imported,
            coder=row.coder,
            changes=from_json(row.changed_answers, tuple[ChangedAnswer, ...]),
        )
        for row in tx.all(select(tables.models).order_by(_models.at.desc()))
    ]


@read_only
def files(tx: Transaction, version: str) -> ModelFiles:
    digests = from_json(_file_list(tx, version))
    rows = tx.among(select(tables.model_files), _files.sha256, digests.values())
    held = {row.sha256: row.data for row in rows}
    if not held.keys() >= set(digests.values()):
        raise DamagedModel("Some of this model's files are missing. Switch to another model.")
    return {name: held[digest] for name, digest in digests.items()}


def _file_list(tx: Transaction, version: str) -> str:
    if listed := tx.scalar(select(_models.files).where(_models.version == version)):
        return listed
    raise AnnotatorError(f"This workspace has no model called {version}.")


@read_only
def active(tx: Transaction) -> str | None:
    return _activated(tx)[-1]


def activate(tx: Transaction, version: str | None) -> None:
    if version is not None:
        _file_list(tx, version)
    if version != active(tx):
        settings.put(
            tx, _ACTIVATED, [*_activated(tx)[-50:], version], "Switch model", undoable=True
        )


def roll_back(tx: Transaction) -> None:
    if len(history := _activated(tx)) < 2:
        raise AnnotatorError("No other model was in use before this one.")
    settings.put(tx, _ACTIVATED, history[:-1], "Roll the model back", undoable=True)


def is_switch(change: RowChange) -> bool:
    return change.table is tables.settings and change.key["name"] == _ACTIVATED


def is_lost(tx: Transaction, change: RowChange) -> bool:
    """Whether the change would bring a model that has been deleted back into use."""
    if not (is_switch(change) and change.after):
        return False
    return not set(from_json(change.after["body"])) <= {None, *tx.column(select(_models.version))}


def remove(tx: Transaction, version: str) -> None:
    """Its files go too, unless another version shares them."""
    _file_list(tx, version)
    if version == active(tx):
        raise AnnotatorError("This model is in use. Switch to another before deleting it.")
    settings.put(tx, _ACTIVATED, [v for v in _activated(tx) if v != version])
    tx.begin_action("Delete a model", undoable=False)
    tx.settings_changed = True
    # Models trained from this one keep what it learned.
    learned = tables.learned_from.c
    for heir in (v.manifest for v in versions(tx) if v.manifest.parent == version):
        taught = select(learned.report_id, literal(heir.version)).where(learned.version == version)
        insert = tx.upsert(tables.learned_from).from_select(["report_id", "version"], taught)
        tx.execute(insert.on_conflict_do_nothing())
    tx.execute(tables.models.delete().where(_models.version == version))
    kept = {
        digest for row in tx.column(select(_models.files)) for digest in from_json(row).values()
    }
    tx.execute(tables.model_files.delete().where(_files.sha256.not_in(kept)))


def _activated(tx: Transaction) -> list[str | None]:
    return settings.get(tx, _ACTIVATED, [None])


@read_only
def known_to_active(tx: Transaction) -> set[str]:
    """The ids of the reports that the active model was trained on, as training names them."""
    learned = tables.learned_from.c
    return set(map(str, tx.column(select(learned.report_id).where(learned.version == active(tx)))))


def taught_by(tx: Transaction, report_ids: Sequence[int]) -> list[str]:
    """The versions trained on any of these reports, and those trained from them."""
    learned = tables.learned_from.c
    found = {
        row.version for row in tx.among(select(learned.version), learned.report_id, report_ids)
    }
    for model in reversed(versions(tx)):
        if model.manifest.parent in found:
            found.add(model.manifest.version)
    return sorted(found)


@read_only
def labels_since_retraining(tx: Transaction) -> dict[str, int]:
    """Counts of reports: by part signed, "any" part, "corrected", and "labelled" of all time."""
    since = _last_retraining(tx)
    decisions, worklist = tables.decisions.c, tables.worklist.c
    labelled = tx.scalar(select(func.count()).where(worklist.labelled))
    signed = select(func.count(decisions.report_id.distinct())).where(
        decisions.at > since,
        decisions.holder == "",
        decisions.origin != Origin.MACHINE.value,
        select(worklist.report_id)
        .where(worklist.report_id == decisions.report_id, worklist.labelled)
        .exists(),
    )
    any_part = signed.where(decisions.part.in_([part.value for part in Part]))
    counts = {
        part.value: tx.scalar(signed.where(decisions.part == part.value))
        for part in Part
        if part is not Part.CODES
    }
    return counts | {
        "any": tx.scalar(any_part) if since else labelled,
        "corrected": corrected_since_retraining(tx),
        "labelled": labelled,
    }


@read_only
def corrected_since_retraining(tx: Transaction, enough: int | None = None) -> int:
    """Counts reports, and stops at `enough`."""
    outcomes = tables.outcomes.c
    corrected = select(outcomes.report_id).where(
        outcomes.corrected, outcomes.at > _last_retraining(tx)
    )
    return tx.scalar(
        select(func.count()).select_from(corrected.distinct().limit(enough).subquery())
    )


def _last_retraining(tx: Transaction) -> str:
    return tx.scalar(select(func.max(_models.labels_as_of))) or ""


@read_only
def clock(tx: Transaction) -> str:
    return tx.now
