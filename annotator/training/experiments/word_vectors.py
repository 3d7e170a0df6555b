"""Word vectors for the CNN to start from: read from a file, or learned from unlabelled reports."""

import gzip
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import coo_matrix, csr_matrix
from sklearn.utils.extmath import randomized_svd

from annotator.domain.errors import AnnotatorError
from annotator.training.experiments.items import words_of

WordVectors = dict[str, np.ndarray]

WIDTH = 300
_MOST_WORDS, _CONTEXT, _NEGATIVE_SAMPLES = 20_000, 5, 2
_WIDEST, _LONGEST_LINE, _LONGEST_WORD = 2048, 100_000, 1000
_NOT_VECTORS = "give word2vec's text or binary format, or GloVe's, gzipped or not"


def learned_vectors(texts: Sequence[str]) -> WordVectors:
    """Skip-gram factorises the shifted mutual information of words and their neighbours. This
    does the same directly, which takes seconds and always gives the same result."""
    spread = Counter(word for text in texts for word in dict.fromkeys(words_of(text)))
    words = [word for word, count in spread.most_common(_MOST_WORDS) if count >= 2]
    if not words:
        return {}
    pairs = _neighbours(texts, {word: row for row, word in enumerate(words)}).tocoo()
    totals = np.asarray(pairs.sum(axis=1)).ravel()
    smoothed = totals**0.75 / max(1, (totals**0.75).sum())
    information = np.log(pairs.data / (totals[pairs.row] * smoothed[pairs.col] * _NEGATIVE_SAMPLES))
    pairs.data = information.clip(min=0).astype(np.float32)
    pairs.eliminate_zeros()
    left, values, _ = randomized_svd(pairs.tocsr(), WIDTH, n_iter=2, random_state=0)
    vectors = np.pad(left * np.sqrt(values), ((0, 0), (0, WIDTH - len(values))))
    lengths = np.linalg.norm(vectors, axis=1)
    return {word: v / length for word, v, length in zip(words, vectors, lengths) if length > 1e-6}


def _neighbours(texts: Sequence[str], rows: dict[str, int]) -> csr_matrix:
    pairs = csr_matrix((len(rows), len(rows)))
    for start in range(0, len(texts), 1000):
        reports = (
            [rows[word] for word in words_of(text) if word in rows] + [-1] * _CONTEXT
            for text in texts[start : start + 1000]
        )
        stream = np.fromiter(chain.from_iterable(reports), np.int32)
        for distance in range(1, _CONTEXT + 1):
            first, second = stream[:-distance], stream[distance:]
            real = (first >= 0) & (second >= 0)
            weights = np.full(real.sum(), (_CONTEXT + 1 - distance) / _CONTEXT)
            pairs += coo_matrix((weights, (first[real], second[real])), pairs.shape).tocsr()
    return pairs + pairs.T


def read_vectors(path: Path, wanted: Collection[str]) -> WordVectors:
    """Keeps only the wanted words, as a published file can hold millions."""
    vectors: WordVectors = {}
    try:
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            stream = BufferedReader(gzip.GzipFile(fileobj=file)) if zipped else file
            for word, vector in _entries(stream, wanted):
                if not np.isfinite(vector).all():
                    raise ValueError
                # A word in lower case wins over the same with capitals.
                if word.islower() or word.lower() not in vectors:
                    vectors[word.lower()] = vector
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile):
        raise AnnotatorError(
            f"The word vectors are damaged, or not vectors: {_NOT_VECTORS}."
        ) from None
    except OSError as error:
        raise AnnotatorError(f"The word vectors cannot be read: {error.strerror}.") from None
    if not vectors:
        raise AnnotatorError("The file of word vectors has none of the words in these reports.")
    return vectors


def _entries(
    stream: "BufferedReader[Any]", wanted: Collection[str]
) -> Iterator[tuple[str, np.ndarray]]:
    lines = filter(bytes.strip, iter(lambda: stream.readline(_LONGEST_LINE), b""))
    first = next(lines, b"").removeprefix(b"\xef\xbb\xbf")
    fields = first.split()
    has_header = len(fields) == 2 and all(field.isdigit() for field in fields)
    width = int(fields[1]) if has_header else len([float(field) for field in fields[1:]])
    if not 2 <= width <= _WIDEST:
        raise ValueError
    if has_header and not _is_text(stream.peek(_LONGEST_WORD)):
        yield from _binary_entries(stream, int(fields[0]), width, wanted)
        return
    count = 0
    for line in chain([] if has_header else [first], lines):
        count += 1
        word = line.split(None, 1)[0].decode(errors="replace")
        if word.lower() in wanted:
            values = line.split()[1:]
            if len(values) < width:
                raise ValueError
            if len(values) == width:  # A longer line is that of a phrase.
                yield word, np.array([float(value) for value in values], np.float32)
    if has_header and count < int(fields[0]):
        raise ValueError


def _is_text(entries: bytes) -> bool:
    values = entries.partition(b" ")[2].partition(b"\n")[0]
    return len(values) > 2 and not values.strip(b"0123456789.eE+- \t\r")


def _binary_entries(
    stream: "BufferedReader[Any]", count: int, width: int, wanted: Collection[str]
) -> Iterator[tuple[str, np.ndarray]]:
    for _ in range(count):
        letters = bytearray()
        while (letter := stream.read(1)) != b" ":
            letters += letter
            if not letter or len(letters) > _LONGEST_WORD:
                raise ValueError
        word, values = letters.strip().decode(errors="replace"), stream.read(4 * width)
        if len(values) < 4 * width:
            raise ValueError
        if word.lower() in wanted:
            yield word, np.frombuffer(values, "<f4")
