"""The schema. Times are ISO text in UTC, and `body` columns are JSON.

original -> readings (frozen) -> suggestions
patient  -> reports (each shows one reading) -> drafts, decisions, tumour links

Changing anything here takes a new file in `migrations/versions`.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def _column(name: str, kind: Any = Text, **options: Any) -> Column[Any]:
    return Column(name, kind, **{"nullable": False, **options})


def _texts(names: str) -> list[Column[Any]]:
    return [_column(name) for name in names.split()]


def _link(name: str, target: str, **options: Any) -> Column[Any]:
    return Column(name, ForeignKey(target, ondelete="CASCADE"), nullable=False, **options)


def _report_key() -> Column[Any]:
    return _link("report_id", "reports.id", primary_key=True)


def _numbered(name: str, *items: Any) -> Table:
    """Ids are never used twice, because history and exports refer to them."""
    key = _column("id", Integer, primary_key=True)
    return Table(name, metadata, key, *items, sqlite_autoincrement=True)


# What came in. These rows never change.

batches = _numbered("batches", *_texts("name at coder"))

originals = Table(
    "originals", metadata, _column("sha256", primary_key=True), _column("data", LargeBinary)
)

readings = _numbered(
    "readings",
    _column("sha256"),
    _column("made_of", nullable=True),  # After a split or merge: [[sha256, page], ...].
    _column("text"),
    _column("layout", LargeBinary),
)

suggestions = _numbered(
    "suggestions",
    _link("reading_id", "readings.id", index=True),
    _column("is_current", Boolean),
    *_texts("model_version at body"),
    _column("learn_rank", Double),
)

# What people change, always through `Transaction.write` and `Transaction.remove`.

patients = _numbered(
    "patients",
    _column("label"),
    _column("given_id", index=True),  # A folder's name, or an id from a manifest.
    _column("given_by"),  # A digest of that folder's path.
)

reports = _numbered(
    "reports",
    Column("reading_id", ForeignKey("readings.id"), nullable=False, index=True),
    Column("patient_id", ForeignKey("patients.id"), nullable=False, index=True),
    Column("batch_id", ForeignKey("batches.id"), nullable=False),
    _column("sha256", index=True),
    *_texts("file imported_at name birth_date facility record_number date"),
    _column("accession", index=True),
    _column("record_key", index=True),
    _column("grouped_by_hand", Boolean),  # Or by folder or manifest: not by what the page says.
    _column("episode_key"),  # Reports that a person put in one episode share it.
    _column("reading_doubtful", Boolean),  # Its reading has a warning or an unread page.
    _column("presence"),
    _column("flag", nullable=True),
    _column("assigned_to"),
    _column("blind", Boolean, index=True),
    _column("audited", Boolean),  # Drawn from a bulk acceptance, for a person to review.
)

report_sources = Table(  # Every reading and original that a report has ever shown.
    "report_sources",
    metadata,
    _report_key(),
    _link("reading_id", "readings.id", primary_key=True, index=True),
    _column("sha256", primary_key=True, index=True),
)

decisions = Table(
    "decisions",
    metadata,
    _report_key(),
    _column("part", primary_key=True),
    _column("holder", primary_key=True),  # Blank for the one that stands; a coder when blind.
    *_texts("coder at origin model_version body"),
    _column("basis"),  # What it rested on. When that differs today, it is "recheck".
    _column("quotes"),  # The text of each span.
    _column("suggested"),
    _column("seconds", Double, nullable=True),
    Index(None, "part", "at"),
)

drafts = Table(
    "drafts",
    metadata,
    _report_key(),
    _column("part", primary_key=True),
    _column("coder", primary_key=True),
    _column("body"),
)

tumour_links = Table(
    "tumour_links",
    metadata,
    _report_key(),
    _column("position", Integer, primary_key=True),
    _column("tumour_key"),
)

near_duplicates = Table(
    "near_duplicates",
    metadata,
    _report_key(),
    _link("other_id", "reports.id", primary_key=True, index=True),
    _column("similarity", Double),
    _column("amends", Boolean),
    _column("dismissed", Boolean),
)

settings = Table("settings", metadata, _column("name", primary_key=True), _column("body"))

# The audit trail, which is also what undo reads.

events = _numbered(
    "events",
    *_texts("at coder action session"),
    _column("report_id", Integer, nullable=True),
    _column("stack"),
    Index(None, "coder", "stack", "id"),
)

changes = Table(
    "changes",
    metadata,
    _link("event_id", "events.id", primary_key=True),
    _column("number", Integer, primary_key=True),
    _column("report_id", Integer, nullable=True, index=True),
    *_texts("table_name row_key"),
    _column("row_before", nullable=True),
    _column("row_after", nullable=True),
)

# Models. Files are kept by content, so versions share their frozen embeddings.

model_files = Table(
    "model_files", metadata, _column("sha256", primary_key=True), _column("data", LargeBinary)
)

models = Table(
    "models",
    metadata,
    _column("version", primary_key=True),
    _column("imported", Boolean),
    *_texts("at labels_as_of coder manifest files changed_answers"),
)

learned_from = Table(
    "learned_from",
    metadata,
    _report_key(),
    _link("version", "models.version", primary_key=True),
)

disputes = _numbered("disputes", _link("report_id", "reports.id", index=True), *_texts("at body"))

# Exports and claims.

exports = _numbered("exports", *_texts("at coder kind name"), _column("reports", Integer))

exported = Table(
    "exported", metadata, _report_key(), _column("kind", primary_key=True), _column("revision")
)

claims = Table(
    "claims", metadata, _report_key(), _column("coder", index=True), _column("expires", Double)
)

# Worked out from the above, so that no list or figure has to decode JSON.

status_suggestions = Table(
    "status_suggestions",
    metadata,
    _link("patient_id", "patients.id", primary_key=True),
    _column("inputs", primary_key=True),
    _column("body"),
)

fingerprints = Table(
    "fingerprints",
    metadata,
    _column("band", BigInteger, primary_key=True),
    _link("report_id", "reports.id", primary_key=True, index=True),
)

worklist = Table(
    "worklist",
    metadata,
    _report_key(),
    _column("reading_id", Integer),
    _column("patient_id", Integer, index=True),
    _column("batch_id", Integer),
    *_texts("state file patient accession date site histology status coder assigned_to note"),
    _column("reportable", Boolean, nullable=True),
    _column("status_confirmed", Boolean, nullable=True),
    _column("confidence", Double),
    _column("learn_rank", Double),
    *(
        _column(name, Boolean)
        for name in ("sizes_confirmed", "has_draft", "disputed", "near_duplicate", "labelled")
    ),
    _column("plain", Boolean),  # Nothing rules out accepting it in bulk.
    _column("refreshable", Boolean),  # A new model may replace its suggestion.
    _column("status_pending", Boolean, index=True),
    *_texts("model_version imported_on decided_on revision"),
    _column("seconds", Double, nullable=True),
    _column("codes"),  # Of all its tumours, each after a space.
    _column("names"),  # File, patient and identity, in lower case.
    Index(None, "state", "report_id"),
    Index(None, "state", "learn_rank", "report_id"),
    Index(None, "state", "confidence", "report_id"),
    Index(None, "date", "report_id", "state"),
    Index(None, "refreshable", "model_version"),
)

outcomes = Table(
    "outcomes",
    metadata,
    _report_key(),
    _column("field", primary_key=True),
    *_texts("model_version suggested decided at"),
    _column("corrected", Boolean),
    Index(None, "field", "model_version", "corrected"),
    Index(None, "corrected", "at"),
)
