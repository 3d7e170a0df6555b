"""Turns a synonyms file, SEER's term list or its PathCHART table into a registry's vocabulary."""

import re
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError, UnreadableFile
from annotator.domain.fields import Field
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.vocabulary.catalogue import Catalogue, parse_term
from annotator.vocabulary.spelling import words_of
from annotator.vocabulary.table_files import Row, Table, read_table
from annotator.vocabulary.values import MAX_TYPED, parse_value

_HISTOLOGY = (
    "morphology",
    "histology/behavior",
    "histology/behaviour",
    "hist/behv",
    "strHistologyBehaviour",
    "histology code",
    "morphology code",
    "histologic type",
    "hist",
)
_BEHAVIOUR = ("behaviour", "behavior code", "behaviour code", "beh")
_SITE = (
    "C_Site",
    "site code",
    "primary site",
    "topography",
    "topography code",
    "ICD-O-3 site code",
)

_SYNONYM_COLUMNS = {
    "code": ("ICD-O code", "ICD-O-3", "ICD-O-3.2", "histology", *_HISTOLOGY, "site", *_SITE),
    "behavior": _BEHAVIOUR,
    "term": ("synonym", "phrase", "label", "preferred term", "name", "description"),
}
_PATHCHART_COLUMNS = {
    "site": _SITE,
    "histology": _HISTOLOGY,
    "behavior": _BEHAVIOUR,
    "status": ("CPC validity status", "CPC status", "validity status", "validity"),
}
_STATUSES = {"1": "valid", "2": "unlikely", "3": "impossible"}

# Published lists annotate terms: "Oat cell carcinoma (C34._) [obs]".
_ANNOTATION = re.compile(r"\[.*?(\]|$)|\((C\d\d|see |except |includes ).*?(\)|$)", re.IGNORECASE)


class Loaded(Struct, frozen=True):
    vocabulary: LocalVocabulary
    added: int
    skipped: tuple[str, ...]  # "Row 7: ...", for each row that could not be used.


def checked_synonym(code: str, term: str) -> tuple[str, str]:
    """A typed synonym as `LocalVocabulary` keeps it, or an error that names the cause."""
    is_site = re.match(r"\s*(c|\d\d\.?\d\s*$)", code, re.IGNORECASE)
    parsed = parse_value(Field.SITE if is_site else Field.HISTOLOGY, code)
    if parsed is None:
        raise AnnotatorError("The code is missing.")
    term = " ".join(term.split())
    if len(term) > MAX_TYPED:
        raise AnnotatorError(f"The term is longer than {MAX_TYPED} characters.")
    text = parse_term(term, parsed).text
    if "@" in text:
        raise AnnotatorError(f'"{term}" needs sites after its @, such as @C73 or @C18-C20,C16.')
    if len("".join(words_of(text))) < 2:
        raise AnnotatorError("The term needs at least two letters.")
    return parsed, term


def with_synonyms(local: LocalVocabulary | None, data: bytes, name: str) -> Loaded:
    """Adds a file's terms to those already there, leaving out any that are known."""
    local = local or LocalVocabulary()
    table = _required(read_table(data, name, _SYNONYM_COLUMNS), name, "code", "term")
    catalogue = Catalogue(local)
    known = {*catalogue.terms(Field.SITE), *catalogue.terms(Field.HISTOLOGY)}
    added, skipped = [], []
    for row in table.rows:
        wording = _ANNOTATION.sub("", row.cells["term"]).strip(" ,")
        try:
            code, term = checked_synonym(_with_behaviour(row, "code"), wording)
        except AnnotatorError as error:
            skipped.append(f"Row {row.number}: {error}")
            continue
        if (parsed := parse_term(term, code)) not in known:
            known.add(parsed)
            added.append((code, term))
    _refuse_if_unusable(table, skipped, name)
    return Loaded(replace(local, synonyms=(*local.synonyms, *added)), len(added), tuple(skipped))


def with_pathchart(local: LocalVocabulary | None, data: bytes, name: str) -> Loaded:
    """Replaces the site and histology table, since each edition is complete."""
    table = read_table(data, name, _PATHCHART_COLUMNS)
    _required(table, name, "site", "histology", "status")
    parse = cache(parse_value)  # Over 100,000 rows repeat a thousand codes.
    statuses: dict[str, dict[str, str]] = {}
    skipped = []
    for row in table.rows:
        try:
            site = parse(Field.SITE, row.cells["site"])
            written = _with_behaviour(row, "histology")
            # PathCHART also rates codes that are retired, or newer than the bundled table.
            plain = re.fullmatch(r"[89]\d{3}/[0-3]", written)
            histology = written if plain else parse(Field.HISTOLOGY, written)
            if not site or not histology:
                raise AnnotatorError("The site or the histology is missing.")
            status = _status(row.cells["status"])
            statuses.setdefault(site, {})[histology] = status
        except AnnotatorError as error:
            skipped.append(f"Row {row.number}: {error}")
    _refuse_if_unusable(table, skipped, name)
    vocabulary = replace(local or LocalVocabulary(), site_histologies=statuses)
    return Loaded(vocabulary, sum(map(len, statuses.values())), tuple(skipped))


def _status(text: str) -> str:
    for number, status in _STATUSES.items():
        if re.fullmatch(rf"{number}(\.0)?|({number}\W+)?{status}", text.lower()):
            return status
    raise AnnotatorError(f'"{text}" is not a status: valid (1), unlikely (2) or impossible (3).')


def _with_behaviour(row: Row, column: str) -> str:
    code, behaviour = row.cells[column], row.cells.get("behavior", "").lstrip("/")
    apart = behaviour and re.fullmatch(r"\d{4}(\.0)?", code)
    return f"{code[:4]}/{behaviour.removesuffix('.0')}" if apart else code


def _required(table: Table, name: str, *columns: str) -> Table:
    if missing := [column for column in columns if column not in table.columns]:
        raise UnreadableFile(f"{name}: it has no column headed {' or '.join(missing)}.")
    return table


def _refuse_if_unusable(table: Table, skipped: list[str], name: str) -> None:
    if len(skipped) == len(table.rows):
        cause = f"no row could be used. {skipped[0]}" if skipped else "it has a header but no rows."
        raise UnreadableFile(f"{name}: {cause}")
