"""Builds the speller's word lists in resources/words."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from annotator.suggesting.words import TOKEN

_MIN_SOURCES = 4  # Keeps out names and one hospital's misreadings.


def _words(text: str) -> list[str]:
    return [word for word in map(str.lower, TOKEN.findall(text)) if word.isalpha()]


def write_word_lists(
    scanned: Iterable[tuple[str, str]], clean: Iterable[str], english: Iterable[str], folder: Path
) -> None:
    """`scanned` is (hospital, OCR text); `clean` is text with no damage, such as code names."""
    sources: dict[str, set[str]] = defaultdict(set)
    counts: Counter[str] = Counter()
    for hospital, text in scanned:
        for word in set(_words(text)):
            sources[word].add(hospital)
            counts[word] += 1
    trusted = {word for text in clean for word in _words(text)}
    general = {word for word in english if word.isascii() and word.isalpha() and len(word) > 4}
    common = [word for word, count in counts.most_common() if count >= 100]
    short = set(common) | {"a"}

    def is_damage(word: str) -> bool:
        floor = max(20, counts[word]) * counts[word]
        near = process.extract(word, common, scorer=Levenshtein.distance, score_cutoff=2)
        if any(counts[other] > floor and edits <= 1 + (len(word) > 11) for other, edits, _ in near):
            return True
        halves = ((word[:cut], word[cut:]) for cut in range(1, len(word)))
        if any({a, b} <= short and min(counts[a], counts[b]) > floor for a, b in halves):
            return True
        return any(counts[other] > floor and other.endswith(word) for other in common)

    seen = {word for word, where in sources.items() if len(where) >= _MIN_SOURCES}
    clinical = trusted | {word for word in seen if word in general or not is_damage(word)}
    ordered = sorted(clinical, key=lambda word: (-counts[word], word))
    for name, note, words in (
        ("clinical.txt", "Words of pathology reports and code names, commonest first.", ordered),
        ("general.txt", "Other English words, which are never mended.", sorted(general - clinical)),
    ):
        (folder / name).write_text("\n".join([f"# {note}", *words]) + "\n", "utf-8")
