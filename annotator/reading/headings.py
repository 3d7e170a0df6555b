"""Proposes section headings, including damaged ones and those run into the text."""

import csv
import re
from functools import cache, lru_cache

from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from annotator.bundled import bundled
from annotator.domain.text import SectionKind, Span

_LETTERS = re.compile(r"[A-Z]?[a-z]{3,}(?=[A-Z])|[A-Za-z][A-Za-z01]*")
_BETWEEN_WORDS = re.compile(r"[ \t/&()-]{0,4}")
_COLON = re.compile(r"(?:\s?\(\w{1,2}\)|\))?[ \t]{0,3}[:;]")
_LINE_END = re.compile(r"(?:\s?\(\w{1,2}\))?[ \t*=_-]{0,12}(?:\r?\n|\.\s|$)")
_LINE_START = re.compile(r"(?:\n|[.:]\s|\s\s)[\s*#=_>|-]{0,8}$")
_POINTER = re.compile(r"(?:see|per|in|the|and|of|by|for|to|on|no|with|this)\s+$", re.I)
_WRAPPED = re.compile(r"\b(?:see|per|in|an|the|this)[ \t]*\r?\n\s*$", re.I)
_MOST_WORDS = 5


class _Entry(Struct, frozen=True):
    name: str
    kind: SectionKind
    strong: bool
    addendum: bool


class Heading(Span, frozen=True):
    name: str
    kind: SectionKind
    strong: bool
    addendum: bool


@cache
def _entries() -> dict[str, _Entry]:
    lines = (bundled("resources") / "headings.tsv").read_text("utf-8").splitlines()
    entries = {}
    for row in csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"):
        addendum = row["kind"] == "addendum"
        kind = SectionKind.COMMENT if addendum else SectionKind(row["kind"])
        for name in row["headings"].split("|"):
            entries[name.replace(" ", "")] = _Entry(
                name, kind, row["strength"] == "strong", addendum
            )
    return entries


@cache
def _openings() -> frozenset[str]:
    return frozenset(key[:length] for key in _entries() for length in range(1, len(key) + 1))


@lru_cache(maxsize=20_000)
def _damaged(key: str) -> _Entry | None:
    found = process.extractOne(
        key, _entries().keys(), scorer=Levenshtein.distance, score_cutoff=len(key) // 7
    )
    return _entries()[found[0]] if found else None


def find_headings(text: str) -> list[Heading]:
    words = [(found[0].lower(), *found.span()) for found in _LETTERS.finditer(text)]
    headings: list[Heading] = []
    for position, (_, start, _) in enumerate(words):
        is_free = not headings or start >= headings[-1].end
        if is_free and (heading := _heading_at(text, words[position : position + _MOST_WORDS])):
            headings.append(heading)
    return headings


def _heading_at(text: str, words: list[tuple[str, int, int]]) -> Heading | None:
    start = words[0][1]
    capital = text[start].isupper()
    if not capital and words[0][0] not in _openings():
        return None
    before = text[max(0, start - 12) : start]
    opens_line = not before.strip() or bool(_LINE_START.search(before))
    if not opens_line and (
        not capital or words[0][0] not in _openings() or _POINTER.search(before)
    ):
        return None
    best, key, previous_end = None, "", start
    for word, word_start, end in words:
        if not _BETWEEN_WORDS.fullmatch(text, previous_end, word_start):
            break
        key, previous_end = key + word, end
        colon, closes_line = _COLON.match(text, end), _LINE_END.match(text, end)
        entry = _entries().get(key)
        if entry is None and opens_line and len(key) >= 7 and (colon or closes_line):
            entry = _damaged(key)
        if entry is None or not (colon or (capital and not _WRAPPED.search(before))):
            continue
        several_words = entry.strong and " " in entry.name
        shouted = text[start:end].isupper() and not text[end : end + 6].isupper()
        if colon or (closes_line and opens_line) or (entry.strong and shouted):
            strong = entry.strong and (opens_line or several_words or shouted or bool(colon))
        elif several_words or (closes_line and entry.strong):
            strong = several_words and (opens_line or text[start:end].isupper())
        else:
            continue
        best = Heading(
            start, colon.end() if colon else end, entry.name, entry.kind, strong, entry.addendum
        )
    return best
