"""One transaction, and the record of what it changed.

An operation is a function whose first parameter is a `Transaction`. One that changes anything
calls `begin_action` first, and its event is saved with its changes or not at all.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from itertools import groupby, islice
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, CursorResult, Executable, Table, bindparam, select
from sqlalchemy.dialects import postgresql, sqlite

from annotator.domain.errors import AnnotatorError
from annotator.store import tables
from annotator.store.codec import storable, to_json

Values = dict[str, Any]
Item = TypeVar("Item")
Function = TypeVar("Function", bound=Callable[..., Any])

READ_ONLY: set[Callable[..., Any]] = set()


def read_only(operation: Function) -> Function:
    """Marks an operation that needs no write lock."""
    READ_ONLY.add(operation)
    return operation


def chunks(items: Iterable[Item], size: int = 2000) -> Iterator[list[Item]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


class Stack(StrEnum):
    """Where an event stands in its coder's undo history."""

    NONE = ""
    DONE = "done"
    UNDONE = "undone"
    ABANDONED = "abandoned"  # Undone, and then something else was done.


class Presence(StrEnum):
    LISTED = "listed"
    DELETED = "deleted"
    ABSORBED = "absorbed"  # Merged into another, or the result of a split that was undone.


class RowChange(NamedTuple):
    """None stands for no row. An update holds only the columns that it changed."""

    table: Table
    key: Values
    before: Values | None
    after: Values | None

    @property
    def report_id(self) -> int | None:
        return self.key["id"] if self.table is tables.reports else self.key.get("report_id")


class Transaction:
    def __init__(self, connection: Connection, coder: str, session: str) -> None:
        self.connection, self.coder, self.session = connection, coder, session
        self.shared = connection.dialect.name == "postgresql"
        self.now = datetime.now(UTC).isoformat(timespec="microseconds")
        self.action = ""
        self.reports: set[int] = set()
        self.patients: set[int] = set()
        self.settings_changed = False
        self.refusal: Exception | None = None
        self._undoable = False
        self._focus: int | None = None
        self._changes: list[RowChange] = []

    def execute(self, statement: Executable, values: Any = None) -> CursorResult[Any]:
        return self.connection.execute(statement, values)

    def all(self, statement: Executable, values: Any = None) -> Sequence[Any]:
        return self.execute(statement, values).all()

    def first(self, statement: Executable) -> Any:
        return self.execute(statement).first()

    def scalar(self, statement: Executable) -> Any:
        return self.execute(statement).scalar()

    def column(self, statement: Executable) -> list[Any]:
        return list(self.execute(statement).scalars())

    def among(self, statement: Any, column: Any, values: Iterable[Any]) -> list[Any]:
        """Runs the statement where `column` is one of `values`, however many they are."""
        rows: list[Any] = []
        for chunk in chunks(sorted(set(values))):
            result = self.execute(statement.where(column.in_(chunk)))
            rows += result.all() if result.returns_rows else []
        return rows

    def insert(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """Not recorded, so not undone."""
        if rows:
            self.execute(table.insert(), [_cleaned(row) for row in rows])

    def insert_one(self, table: Table, **values: Any) -> int:
        key: Any = self.execute(table.insert(), _cleaned(values)).inserted_primary_key
        return key[0]

    def upsert(self, table: Table) -> Any:
        """An insert that takes an ON CONFLICT clause, which both databases spell alike."""
        return (postgresql if self.shared else sqlite).insert(table)

    def begin_action(
        self, action: str, report_ids: Sequence[int] = (), undoable: bool = True
    ) -> None:
        """Names the event, and makes other coders' changes to these reports wait for it."""
        self.action, self._undoable = action, undoable
        self._focus = report_ids[0] if report_ids else None
        reports = tables.reports.c
        owners = select(reports.patient_id).order_by(reports.id).with_for_update(key_share=True)
        found = self.among(owners, reports.id, report_ids)
        if len(found) < len(set(report_ids)):
            raise AnnotatorError("That report is no longer in the workspace.")
        self.lock_patients(row.patient_id for row in found)

    def commit_then_raise(self, error: Exception) -> None:
        """For an action that is refused, but whose refusal has to be remembered."""
        self.action, self.refusal = "", error

    def lock_patients(self, patient_ids: Iterable[int]) -> None:
        if self.shared:
            key = tables.patients.c.id
            self.among(select(key).order_by(key).with_for_update(key_share=True), key, patient_ids)

    def mention(self, report_ids: Iterable[int]) -> None:
        """Puts the event in these reports' histories."""
        for report_id in report_ids:
            self._changes.append(RowChange(tables.reports, {"id": report_id}, {}, {}))
            self.reports.add(report_id)

    def write(self, table: Table, rows: Sequence[Mapping[str, Any]], always: bool = False) -> None:
        """Inserts whole rows, or updates the columns given. Each row includes its key.

        `always` records the columns even where they already have those values, as is done for
        every decision, so that history shows the whole of each signature.
        """
        always = always or table is tables.decisions
        changes = []
        for row, old in zip(map(_cleaned, rows), self.existing(table, rows)):
            key = {column.name: row.pop(column.name) for column in table.primary_key}
            if old is None:
                changes.append(RowChange(table, key, None, row))
            elif new := {name: v for name, v in row.items() if always or old[name] != v}:
                changes.append(RowChange(table, key, {name: old[name] for name in new}, new))
        self.apply(changes)

    def remove(self, table: Table, keys: Sequence[Mapping[str, Any]]) -> None:
        changes = []
        for old in filter(None, self.existing(table, keys)):
            key = {column.name: old.pop(column.name) for column in table.primary_key}
            changes.append(RowChange(table, key, old, None))
        self.apply(changes)

    def existing(self, table: Table, keys: Sequence[Mapping[str, Any]]) -> list[Values | None]:
        names = [column.name for column in table.primary_key]
        rows = self.among(select(table), table.c[names[0]], (key[names[0]] for key in keys))
        found = {tuple(row._mapping[name] for name in names): row for row in rows}
        matches = (found.get(tuple(key[name] for name in names)) for key in keys)
        return [None if row is None else row._asdict() for row in matches]

    def apply(self, changes: Sequence[RowChange]) -> None:
        for _, run in groupby(changes, lambda c: (c.table, c.before is None, *(c.after or ()))):
            self._apply_alike(list(run))
        self._changes += changes
        for change in changes:
            if change.report_id is not None:
                self.reports.add(change.report_id)
            if change.table is tables.patients:
                self.patients.add(change.key["id"])
            elif change.table is tables.near_duplicates:
                self.reports.add(change.key["other_id"])
            elif change.table is tables.settings:
                self.settings_changed = True

    def _apply_alike(self, changes: list[RowChange]) -> None:
        table, _, before, after = changes[0]
        if before is None:
            self.execute(table.insert(), [change.key | (change.after or {}) for change in changes])
            return
        match = [column == bindparam(f"key_{column.name}") for column in table.primary_key]
        statement = table.delete() if after is None else table.update()
        values = [
            {f"key_{name}": value for name, value in change.key.items()} | (change.after or {})
            for change in changes
        ]
        self.execute(statement.where(*match), values)

    def save_event(self) -> bool:
        """An undoable action that changed nothing leaves no event."""
        if not self.action or (self._undoable and not self._changes):
            return False
        events = tables.events
        if self._undoable:
            undone = (events.c.coder == self.coder) & (events.c.stack == Stack.UNDONE.value)
            self.execute(events.update().where(undone).values(stack=Stack.ABANDONED.value))
        event_id = self.insert_one(
            events,
            at=self.now,
            coder=self.coder,
            action=self.action,
            session=self.session,
            report_id=self._focus,
            stack=Stack.DONE if self._undoable else Stack.NONE,
        )
        rows = [
            {
                "event_id": event_id,
                "number": number,
                "report_id": change.report_id,
                "table_name": change.table.name,
                "row_key": to_json(change.key),
                "row_before": None if change.before is None else to_json(change.before),
                "row_after": None if change.after is None else to_json(change.after),
            }
            for number, change in enumerate(self._changes)
        ]
        self.insert(tables.changes, rows)
        return True


def _cleaned(row: Mapping[str, Any]) -> Values:
    return {
        name: storable(str(value)) if isinstance(value, str) else value
        for name, value in row.items()
    }
