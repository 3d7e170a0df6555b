"""Builds the speller's word lists: `python -m annotator.training.word_lists CORPUS`."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import typer
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from transformers import AutoTokenizer

from annotator.bundled import bundled
from annotator.suggesting.words import TOKEN
from annotator.training.corpus import read_rows
from annotator.training.encoders import BUNDLED_ENCODER

_MIN_SOURCES = 4  # Keeps out names and one hospital's misreadings.


def _words(text: str) -> list[str]:
    return [word for word in map(str.lower, TOKEN.findall(text)) if word.isalpha()]


def is_slip(word: str, common: set[str]) -> bool:
    """Two letters swapped or misread, as some written reports have on purpose."""
    swaps = {f"{word[:n]}{word[n + 1]}{word[n]}{word[n + 2 :]}" for n in range(1, len(word) - 2)}
    readings = swaps | {word.replace("rn", "m"), word.replace("oi", "ol")}
    return len(word) > 4 and word not in common and not common.isdisjoint(readings)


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
    clinical -= {word for word in clinical - general if is_slip(word, short)}
    ordered = sorted(clinical, key=lambda word: (-counts[word], word))
    for name, note, words in (
        ("clinical.txt", "Words of pathology reports and code names, commonest first.", ordered),
        ("general.txt", "Other English words, which are never mended.", sorted(general - clinical)),
    ):
        (folder / name).write_text("\n".join([f"# {note}", *words]) + "\n", "utf-8")


def main(corpus: Path) -> None:
    rows, resources = read_rows(corpus / "train.jsonl.gz"), bundled("resources")
    files = [*(resources / "codes").glob("*.tsv"), *(resources / "training").rglob("*.t[xo]*")]
    write_word_lists(
        ((row["tss"], text) for row in rows for text in row["texts"].values()),
        (file.read_text("utf-8") for file in files),
        AutoTokenizer.from_pretrained(BUNDLED_ENCODER).get_vocab(),
        resources / "words",
    )


if __name__ == "__main__":
    typer.run(main)
