"""Finds the report that a row of a label file is about. A wrong match is worse than none."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from annotator.domain.exchange import Column, ProblemKind
from annotator.domain.results import ReportKey
from annotator.exchange.sheets import unguarded

_NAMED = 3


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
        if by_id and checksum == by_id.sha256 and len(self._checksums[checksum]) == 1:
            return by_id
        found = self._by_other_columns(cells, given, checksum)
        if by_id and by_id in found:
            return by_id
        # With another checksum, the id is one of another workspace.
        if by_id and checksum in ("", by_id.sha256):
            if not found:
                return by_id
            raise NoMatch(
                ProblemKind.AMBIGUOUS,
                f"Report {by_id.id} is “{by_id.file}” here, but the row's other columns point to "
                f"“{found[0].file}”. If the ids are another workspace's, delete that column.",
            )
        named = next((given[column] for column in _NAMING if column in given), "")[:200]
        if not named:
            raise NoMatch(
                ProblemKind.UNKNOWN_REPORT, "The row does not say which report it is for."
            )
        if not found:
            raise NoMatch(ProblemKind.UNKNOWN_REPORT, f"No report matches “{named}”.")
        if len(found) > 1:
            some = ", ".join(f"{key.file} (report {key.id})" for key in found[:_NAMED])
            raise NoMatch(
                ProblemKind.AMBIGUOUS,
                f"“{named}” could be {len(found):,} reports, such as {some}. Give the folder and "
                "the ending, or a report_id column.",
            )
        return found[0]

    def _by_other_columns(
        self, cells: Mapping[Column, str], given: Mapping[Column, str], checksum: str
    ) -> list[ReportKey]:
        folder, file = given.get(Column.FOLDER, ""), cells.get(Column.FILE, "")
        ways = [
            self._checksums.get(checksum, []),
            self._by_file(file, folder) or self._by_file(unguarded(file), folder),
            _by_number(self._accessions, given.get(Column.ACCESSION, "")),
            _by_number(self._record_numbers, given.get(Column.RECORD_NUMBER, "")),
        ]
        if file and not any(ways[:3]):
            return []  # The patient's one report here need not be the file that the row names.
        found: list[ReportKey] = []
        for way in filter(None, ways):
            if len(found) != 1:
                ids = {key.id for key in way}
                found = [key for key in found if key.id in ids] or found or way
        return found

    def _by_file(self, file: str, folder: str) -> list[ReportKey]:
        """The longest path decides: what is given may have more folders than is kept, or fewer."""
        path = _parts(file)
        if not path:
            return []
        for wanted in (_parts(folder) + path, path):
            shorter = (self._paths.get(wanted[start:], []) for start in range(1, len(wanted)))
            if found := self._endings.get(wanted) or next(filter(None, shorter), None):
                alike = len(found) <= _NAMED and len({_parts(key.file) for key in found}) == 1
                return (alike and [key for key in found if key.file == file]) or found
        return []

    @cached_property
    def _paths(self) -> dict[tuple[str, ...], list[ReportKey]]:
        return self._index(lambda key: _spellings(key.file))

    @cached_property
    def _endings(self) -> dict[tuple[str, ...], list[ReportKey]]:
        return self._index(
            lambda key: {path[at:] for path in _spellings(key.file) for at in range(len(path))}
        )

    @cached_property
    def _checksums(self) -> dict[str, list[ReportKey]]:
        return self._index(lambda key: [key.sha256])

    @cached_property
    def _accessions(self) -> dict[str, list[ReportKey]]:
        return self._index(lambda key: [_number(key.accession)])

    @cached_property
    def _record_numbers(self) -> dict[str, list[ReportKey]]:
        return self._index(lambda key: [_number(key.record_number)])

    def _index(self, names_of: Callable[[ReportKey], Iterable]) -> dict:
        index = defaultdict(list)
        for key in self.by_id.values():
            for name in names_of(key):
                index[name].append(key)
        return dict(index)


_NAMING = (Column.FILE, Column.ACCESSION, Column.RECORD_NUMBER, Column.REPORT_ID)


def _parts(path: str) -> tuple[str, ...]:
    plain = " ".join(unicodedata.normalize("NFKC", path).casefold().split()).strip('"')
    return tuple(part.strip() for part in re.split(r"[/\\]", plain) if part not in ("", "."))


def _spellings(file: str) -> set[tuple[str, ...]]:
    """With and without the ending, and without the zeros that a spreadsheet drops from 007."""
    *folders, name = _parts(file) or ("",)
    stem = name.rpartition(".")[0] or name
    names = {name, stem, stem.lstrip("0") if stem.isdecimal() else stem}
    return {(*folders, one) for one in names}


def _number(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold().lstrip("0")


def _by_number(index: Mapping[str, list[ReportKey]], text: str) -> list[ReportKey]:
    return index.get(number, []) if (number := _number(text)) else []
