"""The first format."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_FILE_EXTRAS = (
    "CREATE VIRTUAL TABLE reading_words USING fts5(text, content=readings, content_rowid=id)",
    # Without this, a purged patient's words stay in the index, even after VACUUM.
    "INSERT INTO reading_words (reading_words, rank) VALUES ('secure-delete', 1)",
    """CREATE TRIGGER reading_added AFTER INSERT ON readings BEGIN
        INSERT INTO reading_words (rowid, text) VALUES (new.id, new.text);
    END""",
    """CREATE TRIGGER reading_removed AFTER DELETE ON readings BEGIN
        INSERT INTO reading_words (reading_words, rowid, text) VALUES ('delete', old.id, old.text);
    END""",
)

_SERVER_EXTRAS = (
    # Stored, because an index on an expression parses each report again to check a phrase.
    """CREATE TABLE reading_words
    (id integer PRIMARY KEY REFERENCES readings ON DELETE CASCADE, words tsvector NOT NULL)""",
    "CREATE INDEX ix_reading_words ON reading_words USING gin (words)",
    # Punctuation splits words, as in FTS5. A tsvector holds at most 1 MB.
    """CREATE FUNCTION index_words() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO reading_words VALUES
        (new.id, to_tsvector('simple', regexp_replace(left(new.text, 500000), '\\W+', ' ', 'g')));
        RETURN NULL;
    END $$""",
    """CREATE TRIGGER reading_added AFTER INSERT ON readings
    FOR EACH ROW EXECUTE FUNCTION index_words()""",
    # See store/tally.py. Rows of the worklist are replaced, never updated.
    "CREATE TABLE tally (state text NOT NULL, reports bigint NOT NULL)",
    """CREATE FUNCTION keep_tally() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO tally SELECT state, count(*) * TG_ARGV[0]::integer FROM changed GROUP BY state;
        RETURN NULL;
    END $$""",
    """CREATE TRIGGER listed AFTER INSERT ON worklist REFERENCING NEW TABLE AS changed
    EXECUTE FUNCTION keep_tally('1')""",
    """CREATE TRIGGER unlisted AFTER DELETE ON worklist REFERENCING OLD TABLE AS changed
    EXECUTE FUNCTION keep_tally('-1')""",
    # The server itself refuses an event under another's name, and lets only the owner delete one.
    "ALTER TABLE events ENABLE ROW LEVEL SECURITY",
    "CREATE POLICY read_all ON events FOR SELECT USING (true)",
    "CREATE POLICY add_own ON events FOR INSERT WITH CHECK (coder = session_user)",
    "CREATE POLICY undo_own ON events FOR UPDATE USING (coder = session_user)",
    "ALTER TABLE changes ENABLE ROW LEVEL SECURITY",
    "CREATE POLICY read_all ON changes FOR SELECT USING (true)",
    """CREATE POLICY add_own ON changes FOR INSERT WITH CHECK
    (EXISTS (SELECT FROM events WHERE id = event_id AND coder = session_user))""",
)


def _required(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _texts(names: str) -> list[sa.Column[Any]]:
    return [_required(name) for name in names.split()]


def _belongs(column: str, target: str, name: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [target], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "batches",
        _required("id", sa.Integer),
        *_texts("name at coder"),
        sa.PrimaryKeyConstraint("id", name="pk_batches"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "events",
        _required("id", sa.Integer),
        *_texts("at coder action session"),
        sa.Column("report_id", sa.Integer(), nullable=True),
        _required("stack"),
        sa.PrimaryKeyConstraint("id", name="pk_events"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_events_coder_stack_id", "events", ["coder", "stack", "id"])
    op.create_table(
        "exports",
        _required("id", sa.Integer),
        *_texts("at coder kind name"),
        _required("reports", sa.Integer),
        sa.PrimaryKeyConstraint("id", name="pk_exports"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "model_files",
        _required("sha256"),
        _required("data", sa.LargeBinary),
        sa.PrimaryKeyConstraint("sha256", name="pk_model_files"),
    )
    op.create_table(
        "models",
        _required("version"),
        _required("imported", sa.Boolean),
        *_texts("at labels_as_of coder manifest files changed_answers"),
        sa.PrimaryKeyConstraint("version", name="pk_models"),
    )
    op.create_table(
        "originals",
        _required("sha256"),
        _required("data", sa.LargeBinary),
        sa.PrimaryKeyConstraint("sha256", name="pk_originals"),
    )
    op.create_table(
        "patients",
        _required("id", sa.Integer),
        *_texts("label given_id given_by"),
        sa.PrimaryKeyConstraint("id", name="pk_patients"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_patients_given_id", "patients", ["given_id"])
    op.create_table(
        "readings",
        _required("id", sa.Integer),
        _required("sha256"),
        sa.Column("made_of", sa.Text(), nullable=True),
        _required("text"),
        _required("layout", sa.LargeBinary),
        sa.PrimaryKeyConstraint("id", name="pk_readings"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "settings", *_texts("name body"), sa.PrimaryKeyConstraint("name", name="pk_settings")
    )
    op.create_table(
        "changes",
        _required("event_id", sa.Integer),
        _required("number", sa.Integer),
        sa.Column("report_id", sa.Integer(), nullable=True),
        *_texts("table_name row_key"),
        sa.Column("row_before", sa.Text(), nullable=True),
        sa.Column("row_after", sa.Text(), nullable=True),
        _belongs("event_id", "events.id", "fk_changes_event_id"),
        sa.PrimaryKeyConstraint("event_id", "number", name="pk_changes"),
    )
    op.create_index("ix_changes_report_id", "changes", ["report_id"])
    op.create_table(
        "reports",
        _required("id", sa.Integer),
        _required("reading_id", sa.Integer),
        _required("patient_id", sa.Integer),
        _required("batch_id", sa.Integer),
        *_texts("sha256 file imported_at name birth_date facility record_number date"),
        *_texts("accession record_key"),
        _required("grouped_by_hand", sa.Boolean),
        _required("episode_key"),
        _required("reading_doubtful", sa.Boolean),
        _required("presence"),
        sa.Column("flag", sa.Text(), nullable=True),
        _required("assigned_to"),
        _required("blind", sa.Boolean),
        _required("audited", sa.Boolean),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="fk_reports_batch_id"),
        sa.ForeignKeyConstraint(["patient_id"], ["patients.id"], name="fk_reports_patient_id"),
        sa.ForeignKeyConstraint(["reading_id"], ["readings.id"], name="fk_reports_reading_id"),
        sa.PrimaryKeyConstraint("id", name="pk_reports"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_reports_accession", "reports", ["accession"])
    op.create_index("ix_reports_blind", "reports", ["blind"])
    op.create_index("ix_reports_patient_id", "reports", ["patient_id"])
    op.create_index("ix_reports_reading_id", "reports", ["reading_id"])
    op.create_index("ix_reports_record_key", "reports", ["record_key"])
    op.create_index("ix_reports_sha256", "reports", ["sha256"])
    op.create_table(
        "status_suggestions",
        _required("patient_id", sa.Integer),
        *_texts("inputs body"),
        _belongs("patient_id", "patients.id", "fk_status_suggestions_patient_id"),
        sa.PrimaryKeyConstraint("patient_id", "inputs", name="pk_status_suggestions"),
    )
    op.create_table(
        "suggestions",
        _required("id", sa.Integer),
        _required("reading_id", sa.Integer),
        _required("is_current", sa.Boolean),
        *_texts("model_version at body"),
        _required("learn_rank", sa.Double),
        _belongs("reading_id", "readings.id", "fk_suggestions_reading_id"),
        sa.PrimaryKeyConstraint("id", name="pk_suggestions"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_suggestions_reading_id", "suggestions", ["reading_id"])
    op.create_table(
        "claims",
        _required("report_id", sa.Integer),
        _required("coder"),
        _required("expires", sa.Double),
        _belongs("report_id", "reports.id", "fk_claims_report_id"),
        sa.PrimaryKeyConstraint("report_id", name="pk_claims"),
    )
    op.create_index("ix_claims_coder", "claims", ["coder"])
    op.create_table(
        "decisions",
        _required("report_id", sa.Integer),
        *_texts("part holder coder at origin model_version body basis quotes suggested"),
        sa.Column("seconds", sa.Double(), nullable=True),
        _belongs("report_id", "reports.id", "fk_decisions_report_id"),
        sa.PrimaryKeyConstraint("report_id", "part", "holder", name="pk_decisions"),
    )
    op.create_index("ix_decisions_part_at", "decisions", ["part", "at"])
    op.create_table(
        "disputes",
        _required("id", sa.Integer),
        _required("report_id", sa.Integer),
        *_texts("at body"),
        _belongs("report_id", "reports.id", "fk_disputes_report_id"),
        sa.PrimaryKeyConstraint("id", name="pk_disputes"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_disputes_report_id", "disputes", ["report_id"])
    op.create_table(
        "drafts",
        _required("report_id", sa.Integer),
        *_texts("part coder body"),
        _belongs("report_id", "reports.id", "fk_drafts_report_id"),
        sa.PrimaryKeyConstraint("report_id", "part", "coder", name="pk_drafts"),
    )
    op.create_table(
        "exported",
        _required("report_id", sa.Integer),
        *_texts("kind revision"),
        _belongs("report_id", "reports.id", "fk_exported_report_id"),
        sa.PrimaryKeyConstraint("report_id", "kind", name="pk_exported"),
    )
    op.create_table(
        "fingerprints",
        _required("band", sa.BigInteger),
        _required("report_id", sa.Integer),
        _belongs("report_id", "reports.id", "fk_fingerprints_report_id"),
        sa.PrimaryKeyConstraint("band", "report_id", name="pk_fingerprints"),
    )
    op.create_index("ix_fingerprints_report_id", "fingerprints", ["report_id"])
    op.create_table(
        "learned_from",
        _required("report_id", sa.Integer),
        _required("version"),
        _belongs("report_id", "reports.id", "fk_learned_from_report_id"),
        _belongs("version", "models.version", "fk_learned_from_version"),
        sa.PrimaryKeyConstraint("report_id", "version", name="pk_learned_from"),
    )
    op.create_table(
        "near_duplicates",
        _required("report_id", sa.Integer),
        _required("other_id", sa.Integer),
        _required("similarity", sa.Double),
        _required("amends", sa.Boolean),
        _required("dismissed", sa.Boolean),
        _belongs("other_id", "reports.id", "fk_near_duplicates_other_id"),
        _belongs("report_id", "reports.id", "fk_near_duplicates_report_id"),
        sa.PrimaryKeyConstraint("report_id", "other_id", name="pk_near_duplicates"),
    )
    op.create_index("ix_near_duplicates_other_id", "near_duplicates", ["other_id"])
    op.create_table(
        "outcomes",
        _required("report_id", sa.Integer),
        *_texts("field model_version suggested decided at"),
        _required("corrected", sa.Boolean),
        _belongs("report_id", "reports.id", "fk_outcomes_report_id"),
        sa.PrimaryKeyConstraint("report_id", "field", name="pk_outcomes"),
    )
    op.create_index("ix_outcomes_corrected_at", "outcomes", ["corrected", "at"])
    op.create_index(
        "ix_outcomes_field_model_version_corrected",
        "outcomes",
        ["field", "model_version", "corrected"],
    )
    op.create_table(
        "report_sources",
        _required("report_id", sa.Integer),
        _required("reading_id", sa.Integer),
        _required("sha256"),
        _belongs("reading_id", "readings.id", "fk_report_sources_reading_id"),
        _belongs("report_id", "reports.id", "fk_report_sources_report_id"),
        sa.PrimaryKeyConstraint("report_id", "reading_id", "sha256", name="pk_report_sources"),
    )
    op.create_index("ix_report_sources_reading_id", "report_sources", ["reading_id"])
    op.create_index("ix_report_sources_sha256", "report_sources", ["sha256"])
    op.create_table(
        "tumour_links",
        _required("report_id", sa.Integer),
        _required("position", sa.Integer),
        _required("tumour_key"),
        _belongs("report_id", "reports.id", "fk_tumour_links_report_id"),
        sa.PrimaryKeyConstraint("report_id", "position", name="pk_tumour_links"),
    )
    op.create_table(
        "worklist",
        _required("report_id", sa.Integer),
        _required("reading_id", sa.Integer),
        _required("patient_id", sa.Integer),
        _required("batch_id", sa.Integer),
        *_texts("state file patient accession date site histology status coder assigned_to"),
        *_texts("note"),
        sa.Column("reportable", sa.Boolean(), nullable=True),
        sa.Column("status_confirmed", sa.Boolean(), nullable=True),
        _required("confidence", sa.Double),
        _required("learn_rank", sa.Double),
        _required("sizes_confirmed", sa.Boolean),
        _required("has_draft", sa.Boolean),
        _required("disputed", sa.Boolean),
        _required("near_duplicate", sa.Boolean),
        _required("labelled", sa.Boolean),
        _required("plain", sa.Boolean),
        _required("refreshable", sa.Boolean),
        _required("status_pending", sa.Boolean),
        *_texts("model_version imported_on decided_on revision"),
        sa.Column("seconds", sa.Double(), nullable=True),
        *_texts("codes names"),
        _belongs("report_id", "reports.id", "fk_worklist_report_id"),
        sa.PrimaryKeyConstraint("report_id", name="pk_worklist"),
    )
    op.create_index("ix_worklist_date_report_id_state", "worklist", ["date", "report_id", "state"])
    op.create_index("ix_worklist_patient_id", "worklist", ["patient_id"])
    op.create_index(
        "ix_worklist_refreshable_model_version", "worklist", ["refreshable", "model_version"]
    )
    op.create_index(
        "ix_worklist_state_confidence_report_id", "worklist", ["state", "confidence", "report_id"]
    )
    op.create_index(
        "ix_worklist_state_learn_rank_report_id", "worklist", ["state", "learn_rank", "report_id"]
    )
    op.create_index("ix_worklist_state_report_id", "worklist", ["state", "report_id"])
    op.create_index("ix_worklist_status_pending", "worklist", ["status_pending"])
    for statement in _FILE_EXTRAS if op.get_bind().dialect.name == "sqlite" else _SERVER_EXTRAS:
        op.execute(statement)
