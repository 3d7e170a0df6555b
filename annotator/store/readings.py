"""Originals, their frozen readings, and what the model suggested for each."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from sqlalchemy import select

from annotator.domain.errors import AnnotatorError
from annotator.domain.learning_order import learning_ranks, main_site
from annotator.domain.reading import Reading
from annotator.domain.suggestion import Suggestion
from annotator.store import tables
from annotator.store.codec import from_json, pack_layout, to_json, unpack_reading
from annotator.store.transaction import Transaction, read_only

_SAMPLED_SITES = 500

PageOrigin = tuple[str, int]
"""An original's SHA-256, and a page of it."""


class StoredReading(Struct, frozen=True):
    id: int
    reading: Reading
    origins: tuple[PageOrigin, ...]
    whole: bool  # It is the reading of one file, page for page.


def save(tx: Transaction, reading: Reading, sha256: str, origins: Sequence[PageOrigin] = ()) -> int:
    made_of = to_json(origins) if origins else None
    layout = pack_layout(reading)
    return tx.insert_one(
        tables.readings, sha256=sha256, made_of=made_of, text=reading.text, layout=layout
    )


@read_only
def by_id(tx: Transaction, reading_id: int) -> StoredReading:
    row = tx.first(select(tables.readings).where(tables.readings.c.id == reading_id))
    if row is None:
        raise AnnotatorError("That report is no longer in the workspace.")
    reading = unpack_reading(row.text, row.layout)
    if row.made_of:
        return StoredReading(row.id, reading, from_json(row.made_of, tuple[PageOrigin, ...]), False)
    pages = tuple((row.sha256, number) for number in range(len(reading.pages)))
    return StoredReading(row.id, reading, pages, True)


@read_only
def id_of_report(tx: Transaction, report_id: int) -> int:
    return tx.scalar(select(tables.reports.c.reading_id).where(tables.reports.c.id == report_id))


@read_only
def of_report(tx: Transaction, report_id: int) -> StoredReading:
    return by_id(tx, id_of_report(tx, report_id))


@read_only
def texts(tx: Transaction, reading_ids: Iterable[int]) -> dict[int, str]:
    readings = tables.readings.c
    return dict(map(tuple, tx.among(select(readings.id, readings.text), readings.id, reading_ids)))


@read_only
def original(tx: Transaction, sha256: str) -> bytes | None:
    """None once a purge has removed it, for holding another patient's pages too."""
    return tx.scalar(select(tables.originals.c.data).where(tables.originals.c.sha256 == sha256))


def add_suggestions(tx: Transaction, by_reading: dict[int, Suggestion]) -> None:
    """Earlier ones stay: a coder may be looking at one, and will sign against it."""
    table = tables.suggestions
    tx.among(table.update().values(is_current=False), table.c.reading_id, by_reading)
    listed = tables.worklist.c
    latest = tx.column(select(listed.site).order_by(listed.report_id.desc()).limit(_SAMPLED_SITES))
    ranks = learning_ranks(by_reading, [*latest, *map(main_site, by_reading.values())])
    rows = [
        {
            "reading_id": reading_id,
            "is_current": True,
            "model_version": suggestion.model_version,
            "at": tx.now,
            "body": to_json(suggestion),
            "learn_rank": ranks[reading_id],
        }
        for reading_id, suggestion in by_reading.items()
    ]
    tx.insert(table, rows)
