"""Reads the line recogniser's weights, alphabet and words out of Tesseract's eng.traineddata."""

import io
import struct
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec import Struct

_NETWORK, _WORDS, _ALPHABET, _RECODER = 17, 19, 21, 22  # Places in the file's table of contents.
_INTEGER_WEIGHTS, _OWN_LEARNING_RATES = 1, 64
# The layers of the "fast" English data, which Debian, Homebrew and the Windows installer ship.
_EXPECTED = [
    *("Series", "Input", 36, "Series", "Convolve", 1, 1, "Tanh", "Maxpool", 3, 3),
    *("XYTranspose", "SummLSTM", "LSTM", "RTLReversed", "LSTM", "LSTM", "Softmax"),
]


class OtherNetwork(Exception):
    """The data holds some other network, which only Tesseract itself can run."""


class WordList:
    """Tesseract's dictionary: a graph whose edges are letters, each node's edges side by side."""

    _LAST_EDGE, _ENDS_WORD = 1, 4

    def __init__(self, edges: np.ndarray, letters: list[str]) -> None:
        self._edges = edges
        self._letters = letters
        self._bits = len(letters).bit_length()
        self._node = lru_cache(maxsize=20_000)(self._read_node)

    def __contains__(self, word: str) -> bool:
        node, ends = 0, False
        for position, letter in enumerate(word):
            edge = self._node(node).get(letter) if node or not position else None
            if edge is None:
                return False
            node, ends = edge
        return ends

    def _read_node(self, first: int) -> dict[str, tuple[int, bool]]:
        found = {}
        for edge in self._edges[first : first + len(self._letters)].tolist():
            letter, flags = self._letters[edge % (1 << self._bits)], edge >> self._bits
            found[letter] = (flags >> 3, bool(flags & self._ENDS_WORD))
            if flags & self._LAST_EDGE:
                break
        return found


class LanguageData(Struct, frozen=True):
    """Each matrix has a row for each output, ending in its bias. An LSTM's holds its four gates."""

    convolution: np.ndarray
    lstms: list[np.ndarray]  # Down each column, then rightward, leftward and rightward again.
    output: np.ndarray
    alphabet: list[str]  # By output. The blank is "".
    words: WordList


def parse_language_data(data: bytes) -> LanguageData:
    try:
        offsets = struct.unpack_from(f"<{struct.unpack_from('<i', data)[0]}q", data, 4)
        network = _Stream(data, offsets[_NETWORK])
        network.layer()
        if network.layers != _EXPECTED:
            raise OtherNetwork
        convolution, *lstms, output = network.weights
        letters = _letters(_Stream(data, offsets[_ALPHABET]))
        alphabet = _alphabet(_Stream(data, offsets[_RECODER]), letters, len(output))
        graph = _Stream(data, offsets[_WORDS])
        graph.take("hi")
        words = WordList(graph.array("<u8"), letters)
        return LanguageData(convolution, lstms, output, alphabet, words)
    except (struct.error, ValueError, IndexError):
        raise OtherNetwork from None


def _letters(listing: "_Stream") -> list[str]:
    letters = [listing.readline().decode().split(" ")[0] for _ in range(int(listing.readline()))]
    return [" ", "", "", *letters[3:]]  # Space, and two markers that stand for no letter.


def _alphabet(recoder: "_Stream", letters: list[str], outputs: int) -> list[str]:
    alphabet: dict[int, str] = {}
    for letter in letters[: recoder.take("i")[0]]:
        _, length, code = recoder.take("bii")
        if length != 1:
            raise OtherNetwork
        alphabet.setdefault(code, letter)
    return [alphabet.get(code, "") for code in range(outputs)]


class _Stream(io.BytesIO):
    def __init__(self, data: bytes, offset: int) -> None:
        super().__init__(data)
        self.seek(offset)
        self.layers: list[str | int] = []
        self.weights: list[np.ndarray] = []

    def take(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self.read(struct.calcsize(f"<{layout}")))

    def array(self, kind: str) -> np.ndarray:
        return np.frombuffer(self.read(self.take("I")[0] * np.dtype(kind).itemsize), kind)

    def layer(self) -> None:
        self.take("b")
        kind = self.array("u1").tobytes().decode()
        flags = self.take("bbiiii")[2]
        self.array("u1")  # Its name.
        self.layers.append(kind)
        if kind in ("Series", "XYTranspose", "RTLReversed"):
            for _ in range(self.take("I")[0]):
                self.layer()
            if flags & _OWN_LEARNING_RATES:
                self.array("<f4")
        elif kind == "Input":
            self.layers.append(self.take("5i")[1])
        elif kind in ("Convolve", "Maxpool"):
            self.layers += self.take("2i")
        elif kind in ("Tanh", "Softmax"):
            self.weights.append(self._matrix())
        elif kind in ("LSTM", "SummLSTM"):
            self.take("i")
            self.weights.append(np.vstack([self._matrix() for _ in range(4)]))
        else:
            raise OtherNetwork

    def _matrix(self) -> np.ndarray:
        mode, rows, columns, _ = self.take("Biib")
        if not mode & _INTEGER_WEIGHTS:
            raise OtherNetwork
        weights = np.frombuffer(self.read(rows * columns), np.int8).reshape(rows, columns)
        return (weights * self.array("<f8")[:, None]).astype(np.float32)
