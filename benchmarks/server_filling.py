"""Makes a very large workspace on a server, by copying a few fictional reports inside it."""

import sys

from annotator.store import tables
from annotator.workflows.workspace import Workspace
from benchmarks.large_workspace import fill
from tests.postgres import Server

STEP = 1000  # The seeds are this many confirmed reports, and then as many to review.
_WITH_BOXES = 20_000  # The first reports to review. Word boxes for all would take gigabytes.
_COPIED = "readings reading_words suggestions patients reports report_sources decisions worklist"
_IDS = ("id", "report_id", "reading_id", "patient_id")
_UNIQUE_TEXT = ("sha256", "record_key", "accession")
_INDEXES = """SELECT indexname, indexdef FROM pg_indexes
    WHERE schemaname = 'public' AND indexname LIKE 'ix_%'"""


def fill_server(server: Server, name: str, reports: int) -> None:
    """The earlier half is confirmed, with an event each. Every thousand reports are a batch."""
    with Workspace.open(database=server.url(name)) as workspace:
        fill(workspace, 2 * STEP, sentences=20)
    indexes, copied, steps = server.sql(_INDEXES, database=name), _COPIED.split(), reports // STEP
    print("Copying", file=sys.stderr)
    server.sql(
        "SET session_replication_role = replica",  # No triggers or key checks: the seeds had them.
        "SET maintenance_work_mem = '1GB'",
        *(f"DROP INDEX {index}" for index, _ in indexes),
        *(f"CREATE TEMPORARY TABLE seed_{table} AS TABLE {table}" for table in copied),
        f"TRUNCATE {', '.join(copied)}, batches, events, tally CASCADE",
        *(_copy(table, step, steps) for table in copied for step in range(steps)),
        f"""INSERT INTO batches SELECT number, 'Batch ' || number, '2025-01-01', 'owner'
        FROM generate_series(1, {steps}) AS number""",
        """INSERT INTO events (at, coder, action, session, report_id, stack)
        SELECT at, 'coder' || report_id % 20, 'Confirm codes', '', report_id, '' FROM decisions""",
        "INSERT INTO tally SELECT state, count(*) FROM worklist GROUP BY state",
        *(definition for _, definition in indexes),
        *(
            f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), {reports})"
            for table in ("batches", "readings", "suggestions", "patients", "reports")
        ),
        "VACUUM ANALYZE",
        "CHECKPOINT",
        database=name,
    )


def _copy(table: str, step: int, steps: int) -> str:
    known = tables.metadata.tables.get(table)
    columns = ["id", "words"] if known is None else known.columns.keys()
    first_seed = 1 if step < steps // 2 else STEP + 1
    values = {"batch_id": str(step + 1)}
    values |= {column: f"{column} + {step * STEP + 1 - first_seed}" for column in _IDS}
    values |= {column: f"{column} || '-{step}'" for column in _UNIQUE_TEXT}
    if not 0 <= step - steps // 2 < _WITH_BOXES // STEP:
        values["layout"] = "''"
    return (
        f"INSERT INTO {table} ({', '.join(columns)}) "
        f"SELECT {', '.join(values.get(column, column) for column in columns)} FROM seed_{table} "
        f"WHERE {columns[0]} BETWEEN {first_seed} AND {first_seed + STEP - 1}"
    )
