"""Settings that belong to the workspace, and so to everyone who opens it."""

from pathlib import Path
from typing import Any

from sqlalchemy import select

from annotator.domain.errors import AnnotatorError
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.store import tables
from annotator.store.codec import from_json, to_json
from annotator.store.transaction import Transaction, read_only

VOCABULARY = "vocabulary"


@read_only
def get(tx: Transaction, name: str, default: Any = None, kind: Any = Any) -> Any:
    body = tx.scalar(select(tables.settings.c.body).where(tables.settings.c.name == name))
    return default if body is None else from_json(body, kind)


def put(
    tx: Transaction, name: str, value: Any, action: str = "Change a setting", undoable: bool = False
) -> None:
    """Audited, but by default not undone: Ctrl+Z at the desk must not lift a lock."""
    if get(tx, name) != from_json(to_json(value)):
        tx.begin_action(action, undoable=undoable)
        tx.write(tables.settings, [{"name": name, "body": to_json(value)}])


@read_only
def vocabulary(tx: Transaction) -> LocalVocabulary:
    return get(tx, VOCABULARY, LocalVocabulary(), LocalVocabulary)


def set_vocabulary(tx: Transaction, changed: LocalVocabulary) -> None:
    """Unreviewed reports are then due new suggestions."""
    tx.begin_action("Change the vocabulary")
    if changed != vocabulary(tx):
        tx.write(tables.settings, [{"name": VOCABULARY, "body": to_json(changed)}])


@read_only
def watching(tx: Transaction) -> tuple[str, bool]:
    """The folder, or a blank, and whether it is by patient. Each coder of a team has their own."""
    return get(tx, _watch_setting(tx), ("", False), tuple[str, bool])


@read_only
def watched_folder(tx: Transaction) -> str:
    return watching(tx)[0]


def set_watched_folder(tx: Transaction, folder: Path | str, by_patient: bool = False) -> None:
    if folder and not Path(folder).is_dir():
        raise AnnotatorError("There is no such folder to watch.")
    watched = (str(Path(folder).resolve()) if folder else "", by_patient)
    put(tx, _watch_setting(tx), watched, "Change the watched folder")


def _watch_setting(tx: Transaction) -> str:
    return f"watched folder of {tx.coder}" if tx.shared else "watched folder"
