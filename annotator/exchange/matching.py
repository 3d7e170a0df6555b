"""Finds the report that a row of a label file is about. A wrong match is worse than none."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from itertools import islice

from annotator.domain.exchange import Column, ProblemKind
from annotator.domain.results import ReportKey
from annotator.exchange.sheets import unguarded

_NAMED = 3
_NAMING = (Column.FILE, Column.ACCESSION, Column.RECORD_NUMBER, Column.REPORT_ID)

# Undoes what a word processor or a spreadsheet makes of typed punctuation.
_TYPED = str.maketrans("‘’“”‐‑–—", "''\"\"----", "\u200b\ufeff\xad")

_Found = dict[int, ReportKey]
_Index = dict[Hashable, _Found]


class NoMatch(Exception):
    def __init__(self, kind: ProblemKind, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class ReportIndex:
    def __init__(self, keys: Iterable[ReportKey]) -> None:
        self.by_id = {key.id: key for key in keys}

    def find(self, cells: Mapping[Column, str]) -> ReportKey:
        """By id, else by file, accession or record number. The other columns settle a tie."""
        given = {column: unguarded(cell) for column, cell in cells.items() if cell}
        number = re.fullmatch(r"(\d{1,18})(?:[.,]0+)?", given.get(Column.REPORT_ID, ""))
        by_id = self.by_id.get(int(number[1])) if number else None
        checksum = given.get(Column.CHECKSUM, "").lower()
        same_file = self._checksums.get(checksum, {}) if checksum else {}
        found = self._by_other_columns(cells.get(Column.FILE, ""), given, same_file)
        # With another checksum, the id is one of another workspace.
        if by_id and (by_id.id in found or (not checksum and not found)):
            return by_id
        if by_id and not checksum:
            raise NoMatch(
                ProblemKind.AMBIGUOUS,
                f"Report {by_id.id} is “{by_id.file}” here, but the row's other columns point to "
                f"{_some(found)}. If the ids are another workspace's, delete that column.",
            )
        named = next((given[column] for column in _NAMING if column in given), "")[:200]
        if not found:
            cause = f"No report matches “{named}”." if named else "The row names no report."
            raise NoMatch(ProblemKind.UNKNOWN_REPORT, cause)
        if len(found) > 1:
            raise NoMatch(
                ProblemKind.AMBIGUOUS,
                f"“{named}” could be {len(found):,} reports: {_some(found)}. Give the folder and "
                "the ending, or a report_id column.",
            )
        return next(iter(found.values()))

    def has_other_name(self, report: ReportKey, cells: Mapping[Column, str]) -> bool:
        """Whether only an id, which may be another system's, ties the row to the report."""
        file = cells.get(Column.FILE, "")
        if not (file and cells.get(Column.REPORT_ID)) or cells.get(Column.CHECKSUM):
            return False
        names = {path[-1:] for path in _spellings(report.file)}
        return names.isdisjoint(path_parts(name)[-1:] for name in (file, unguarded(file)))

    def _by_other_columns(
        self, file: str, given: Mapping[Column, str], same_file: _Found
    ) -> _Found:
        if len(same_file) == 1:
            return same_file
        folder, ways = given.get(Column.FOLDER, ""), [same_file]
        ways.append(self._by_file(unguarded(file), folder) or self._by_file(file, folder))
        if accession := _number(given.get(Column.ACCESSION, "")):
            ways.append(self._accessions.get(accession, {}))
        if file and not any(ways):
            return {}  # The patient's one report here need not be the file that the row names.
        if record_number := _number(given.get(Column.RECORD_NUMBER, "")):
            ways.append(self._record_numbers.get(record_number, {}))
        if any(ways) and Column.PATIENT in given:
            ways.append(self._folders.get(path_parts(given[Column.PATIENT]), {}))
        fewest, *others = sorted(filter(None, ways), key=len) or [{}]
        if not others:
            return fewest
        found = {id_: key for id_, key in fewest.items() if all(id_ in way for way in others)}
        if not (found or same_file):
            other = next((way for way in others if fewest.keys().isdisjoint(way)), others[0])
            raise NoMatch(
                ProblemKind.AMBIGUOUS,
                f"One column points to {_some(fewest)}, and another to {_some(other)}.",
            )
        return found or same_file

    def _by_file(self, file: str, folder: str) -> _Found:
        """What is given may have more folders than is kept, or fewer, but not different ones."""
        if not (path := path_parts(file)):
            return {}
        path = path if len(path) > 1 else path_parts(folder) + path
        shorter = (self._paths.get(path[start:]) for start in range(1, len(path)))
        found = self._endings.get(path) or next(filter(None, shorter), {})
        if 1 < len(found) <= _NAMED and len({path_parts(key.file) for key in found.values()}) == 1:
            return {id_: key for id_, key in found.items() if key.file == file} or found
        return found

    @cached_property
    def _paths(self) -> _Index:
        return self._index(lambda key: _spellings(key.file))

    @cached_property
    def _endings(self) -> _Index:
        return self._index(
            lambda key: (path[at:] for path in _spellings(key.file) for at in range(len(path)))
        )

    @cached_property
    def _folders(self) -> _Index:
        return self._index(lambda key: ((folder,) for folder in path_parts(key.file)[:-1]))

    @cached_property
    def _checksums(self) -> _Index:
        return self._index(lambda key: [key.sha256])

    @cached_property
    def _accessions(self) -> _Index:
        return self._index(lambda key: [_number(key.accession)])

    @cached_property
    def _record_numbers(self) -> _Index:
        return self._index(lambda key: [_number(key.record_number)])

    def _index(self, names_of: Callable[[ReportKey], Iterable[Hashable]]) -> _Index:
        index: _Index = defaultdict(dict)
        for key in self.by_id.values():
            for name in names_of(key):
                index[name][key.id] = key
        return index


def _some(found: _Found) -> str:
    first = (f"{key.file} (report {key.id})" for key in islice(found.values(), _NAMED))
    return ", ".join(first) + " and others" * (len(found) > _NAMED)


def path_parts(path: str) -> tuple[str, ...]:
    """Alike however a person or a spreadsheet typed the path."""
    plain = " ".join(unicodedata.normalize("NFKC", path).casefold().split())
    plain = plain.translate(_TYPED).strip('"')
    return tuple(part.strip() for part in re.split(r"[/\\]", plain) if part not in ("", "."))


def _spellings(file: str) -> set[tuple[str, ...]]:
    """With and without the ending, and without the zeros that a spreadsheet drops from 007."""
    *folders, name = path_parts(file) or ("",)
    stem = name.rpartition(".")[0] or name
    names = {name, stem, stem.lstrip("0") if stem.isdecimal() else stem}
    return {(*folders, one) for one in names}


def _number(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold().lstrip("0")
