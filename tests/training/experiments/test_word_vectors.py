import gzip
import random

import numpy as np
import pytest

from annotator.domain.errors import AnnotatorError
from annotator.training.experiments.word_vectors import learned_vectors, read_vectors

VECTORS = {"Lung": [9, 9, 9], "lung": [1, 0.5, -2], "Breast": [0, 3, 1], "other": [4, 4, 4]}
GLOVE = "".join(f"{word} {' '.join(map(str, own))}\n" for word, own in VECTORS.items()).encode()
BINARY = b"4 3\n" + b"".join(
    word.encode() + b" " + np.array(own, "<f4").tobytes() + b"\n" for word, own in VECTORS.items()
)


def read(tmp_path, data):
    (path := tmp_path / "vectors").write_bytes(data)
    return {word: own.tolist() for word, own in read_vectors(path, {"lung", "breast"}).items()}


@pytest.mark.parametrize(
    "data",
    [
        GLOVE,
        b"4 3\n" + GLOVE,
        b"\xef\xbb\xbf4 3\r\n" + GLOVE.replace(b"\n", b" \r\n") + b"\r\n",
        GLOVE.replace(b" ", b"\t"),
        BINARY,
        gzip.compress(BINARY, mtime=0),
    ],
    ids=["glove", "word2vec", "from Windows", "tabs", "binary", "gzipped"],
)
def test_every_format_gives_the_same_vectors(tmp_path, data):
    assert read(tmp_path, data) == {"lung": [1, 0.5, -2], "breast": [0, 3, 1]}


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"Left lung, biopsy: benign.",
        b"lung nan 1 2\n",
        b"lung 1 2 3\nbreast 1\n",
        b"9 3\n" + GLOVE,
        BINARY[:-6],
        gzip.compress(GLOVE, mtime=0)[:-12],
        b"other 1 2 3\n",
    ],
    ids=["empty", "prose", "nan", "ragged", "cut text", "cut binary", "cut gzip", "no word in use"],
)
def test_a_bad_file_gets_a_message(tmp_path, data):
    with pytest.raises(AnnotatorError, match="word vectors"):
        read(tmp_path, data)


def test_words_that_are_used_alike_get_like_vectors():
    rng = random.Random(0)
    texts = [f"{rng.choice(['left', 'right'])} upper lobe wedge resection" for _ in range(40)]
    texts += [f"invasive {rng.choice(['ductal', 'lobular'])} carcinoma grade 2" for _ in range(40)]
    vectors = learned_vectors(texts)
    assert vectors["left"] @ vectors["right"] > 0.9 > 0.2 > vectors["left"] @ vectors["ductal"]
    assert learned_vectors(["", "once"]) == learned_vectors(["alone", "alone"]) == {}
