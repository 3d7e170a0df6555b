"""A registry's changes to the vocabulary. Each is one step that can be undone."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError
from annotator.domain.local_vocabulary import LocalVocabulary, ReportabilityRule
from annotator.domain.review import Conflict
from annotator.jobs.inputs import load_file
from annotator.store import settings
from annotator.store.transaction import Transaction
from annotator.vocabulary import loaders
from annotator.vocabulary.loaders import Loaded
from annotator.vocabulary.reportability import bundled_rules, checked_rule
from annotator.workflows.workspace import Workspace

Rules = Sequence[ReportabilityRule]


def rules_of(local: LocalVocabulary) -> tuple[ReportabilityRule, ...]:
    return bundled_rules() if local.reportability is None else local.reportability


def add_synonym(workspace: Workspace, code: str, term: str) -> None:
    synonym = loaders.checked_synonym(code, term)

    def added(local: LocalVocabulary) -> LocalVocabulary:
        if synonym in local.synonyms:
            raise AnnotatorError("That synonym is already there.")
        return replace(local, synonyms=(*local.synonyms, synonym))

    _change(workspace, added)


def remove_synonyms(workspace: Workspace, synonyms: Collection[tuple[str, str]]) -> None:
    gone = set(synonyms)
    _change(
        workspace,
        lambda local: replace(local, synonyms=tuple(s for s in local.synonyms if s not in gone)),
    )


def load_synonyms(workspace: Workspace, path: Path) -> Loaded:
    """A table of codes and terms, such as SEER's list."""
    return _load(workspace, path, loaders.with_synonyms)


def load_pathchart(workspace: Workspace, path: Path) -> Loaded:
    return _load(workspace, path, loaders.with_pathchart)


def remove_pathchart(workspace: Workspace) -> None:
    _change(workspace, lambda local: replace(local, site_histologies={}))


def set_rules(workspace: Workspace, seen: Rules, rules: Rules | None) -> None:
    """Replaces the table that was `seen`. None goes back to the bundled one."""
    checked = None if rules is None else tuple(r if r in seen else checked_rule(r) for r in rules)

    def edited(local: LocalVocabulary) -> LocalVocabulary:
        if rules_of(local) != tuple(seen):
            raise Conflict("The reportability table has just been changed. Try again.")
        return replace(local, reportability=None if checked == bundled_rules() else checked)

    _change(workspace, edited)


def _load(
    workspace: Workspace, path: Path, loader: Callable[[LocalVocabulary, bytes, str], Loaded]
) -> Loaded:
    file = load_file(path)
    if file.error:
        raise AnnotatorError(f"{path.name}: {file.error}")
    # Read outside the transaction: a whole PathCHART table takes seconds.
    before = workspace.run(settings.vocabulary)
    loaded = loader(before, file.data, path.name)

    def take(local: LocalVocabulary) -> LocalVocabulary:
        if local != before:
            raise Conflict("The vocabulary was changed meanwhile. Load the file again.")
        return loaded.vocabulary

    _change(workspace, take)
    return loaded


def _change(workspace: Workspace, change: Callable[[LocalVocabulary], LocalVocabulary]) -> None:
    def operation(tx: Transaction) -> None:
        settings.set_vocabulary(tx, change(settings.vocabulary(tx)))

    workspace.run(operation)
