"""Cuts each printed line out at one letter height, reads it, and boxes its words."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from PIL import Image

from annotator.bundled import bundled
from annotator.reading.ocr.decoding import Decoded, decode
from annotator.reading.ocr.language_data import LanguageData, WordList
from annotator.reading.ocr.lines import PrintedLine
from annotator.reading.ocr.network import HEIGHT, STEP, Network
from annotator.reading.page_text import Line, Token, mean_confidence

_MARGIN = 4  # Paper at each end of a strip. With more, the network sees quotes that are not there.
_SURE, _DOUBTED, _HOPELESS = 90, 50, 30  # Confidences.
_SPLIT_NUMBER = re.compile(r"\W?\d\d?\.? \.?\d(?!\d)")
_MAY_BE_NUMBER = re.compile(r"^\W?\w?\w?[.,:]\d|^\W?\d\d?(?:[.,:]|[cm]m|x|$)")
_NO_POINT = re.compile(r"\W?\d\d+(?:,\d)? ?(?:cm|x)|\W?\d,\d\b")
_SECOND_LOOKS = 24  # On one page.
_SHORT = 150  # Pixels of a strip: about ten letters.
_GAP = 9
_STEPS_AT_ONCE = 30_000  # Bounds memory on a page dense with print or noise.


class Framing(Struct, frozen=True):
    """How a line sits in the network's strip, in the strip's pixels."""

    capital: float
    baseline: float


_FIRST_LOOK = Framing(17, 24)  # Smaller is quicker, and below this decimal points get lost.
_LINE_LOOK = Framing(19, 26)
_SECOND_LOOK = Framing(21, 27)


class LineReader:
    def __init__(self, data: LanguageData) -> None:
        self._network = Network(data)
        self._known = _KnownWords(data.words)

    def read(self, image: Image.Image, lines: Sequence[PrintedLine]) -> list[Line]:
        """The words of each line, with boxes in the image's pixels."""
        read = self._read(image, lines, _FIRST_LOOK)
        unclear = [
            at
            for at, words in enumerate(read)
            if _HOPELESS < mean_confidence(words) < _SURE
            and len(words) <= 4
            and lines[at].letters > 1
        ][:_SECOND_LOOKS]
        for at, words in zip(unclear, self._read(image, [lines[at] for at in unclear], _LINE_LOOK)):
            read[at] = max(read[at], words, key=_merit)
        doubts = [
            (words, at, _around(line, words, at))
            for line, words in zip(lines, read)
            if mean_confidence(words) >= 60 or len(words) <= 2
            for at in _doubtful_numbers(words)
        ][:_SECOND_LOOKS]
        again = self._read(image, [window for _, _, window in doubts], _SECOND_LOOK)
        for (words, at, _), others in reversed(list(zip(doubts, again))):
            words[at] = _reconciled(words[at], others)
        return read

    def _read(
        self, image: Image.Image, lines: Sequence[PrintedLine], framing: Framing
    ) -> list[Line]:
        read: list[Line] = []
        strips: list[np.ndarray] = []
        steps = 0
        for number, line in enumerate(lines, 1):
            strips.append(_cut_out(image, line, framing))
            steps += strips[-1].shape[1] // STEP
            if steps > _STEPS_AT_ONCE or number == len(lines):
                led = [_with_lead_in(strip) for strip in strips]
                for strip, letters in zip(strips, self._network.probabilities(led)):
                    letters = letters[len(letters) - strip.shape[1] // STEP :]
                    words = decode(letters, self._network.alphabet, self._known)
                    read.append(_boxed(words, strip, lines[len(read)], framing))
                strips, steps = [], 0
        return read


class _KnownWords:
    def __init__(self, general: WordList) -> None:
        listing = (bundled("resources") / "ocr_words.txt").read_text(encoding="utf-8")
        self._medical = frozenset(line for line in listing.split("\n") if line.isalpha())
        self._general = general

    def __contains__(self, word: object) -> bool:
        return word in self._medical or str(word) in self._general


def _doubtful_numbers(words: Line) -> Iterator[slice]:
    """Those read unsurely, and such as "4 5" or "45 cm", which may have lost a point."""
    at = 0
    while at < len(words):
        pair = " ".join(word.text for word in words[at : at + 2])
        split = _SPLIT_NUMBER.match(pair)
        unsure = words[at].confidence < _SURE and _MAY_BE_NUMBER.search(words[at].text)
        if split or unsure or _NO_POINT.match(pair):
            yield slice(at, at + (2 if split else 1))
        at += 2 if split else 1


def _merit(words: Line) -> tuple[int, float]:
    """Points and spaces are more often missed than imagined, so a look that saw one is favoured."""
    points = sum(len(re.findall(r"\d\.\d", word.text)) for word in words)
    return points, mean_confidence(words) + 8 * len(words)


def _around(line: PrintedLine, words: Line, at: slice) -> PrintedLine:
    """Some words with their neighbours, which the network needs as context."""
    window = words[max(0, at.start - 2) : at.stop + 2]
    left = window[0].left
    return replace(line, left=left, right=window[-1].right, baseline=line.baseline_at(left))


def _reconciled(first: Line, others: Line) -> Line:
    """Where two looks differ the surer is kept, but at a confidence that shows the doubt."""
    for second in others:
        apart = abs(second.left - first[0].left) + abs(second.right - first[-1].right)
        if apart > 0.6 * second.height:
            continue
        if len(first) == 2:
            return [replace(second, confidence=_DOUBTED)] if "." in second.text[:-1] else first
        surer = max(first[0], second, key=lambda token: _merit([token]))
        agreed = second.text == first[0].text
        return [surer if agreed else replace(surer, confidence=min(surer.confidence, _DOUBTED))]
    return first


def _cut_out(image: Image.Image, line: PrintedLine, framing: Framing) -> np.ndarray:
    across = down = line.height / framing.capital
    width = round((line.right - line.left) / across) + 2 * _MARGIN
    left = line.left - _MARGIN * across
    top = line.baseline_at(left) - framing.baseline * down
    shear = (across, 0, left, line.slope * across, down, top)
    strip = image.transform(
        (width, HEIGHT), Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR, fillcolor=255
    )
    values = np.asarray(strip, np.float32) * (2 / 255) - 1
    values[:, : _MARGIN - 2] = values[:, -1:] = 1
    return values


def _with_lead_in(strip: np.ndarray) -> np.ndarray:
    """The network misreads a short line until it has seen the font, so it sees the line twice."""
    if strip.shape[1] > _SHORT:
        return strip
    space = np.ones((HEIGHT, _GAP + -strip.shape[1] % STEP), np.float32)
    return np.hstack([strip, space, strip])


def _boxed(words: list[Decoded], strip: np.ndarray, line: PrintedLine, framing: Framing) -> Line:
    band = strip[round(framing.baseline - framing.capital) : round(framing.baseline) + 1]
    edges = _edges(
        np.flatnonzero(band.min(0) < 0.25), [(STEP * w.first, STEP * w.last) for w in words]
    )
    across = line.height / framing.capital
    tokens = []
    for word, (start, end) in zip(words, edges):
        left, right = (line.left + (edge - _MARGIN) * across for edge in (start, end))
        base = line.baseline_at((left + right) / 2)
        top, bottom = base - 1.05 * line.height, base + 0.25 * line.height
        tokens.append(Token(word.text, left, top, right, bottom, round(100 * word.sureness)))
    return tokens


def _edges(inked: np.ndarray, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The network places letters only roughly, so words part at the widest gap between them."""
    if len(inked) < 2 or not spans:
        return [(start, end + STEP) for start, end in spans]
    gaps = np.diff(inked)
    reaches = np.searchsorted(inked, np.array(spans) + (STEP, -STEP)).tolist()
    edges = [int(inked[0])]
    for number in range(1, len(spans)):
        first = min(reaches[number - 1][1], len(gaps) - 1)
        at = first + int(gaps[first : max(reaches[number][0], first + 1)].argmax())
        edges += [int(inked[at]) + 1, int(inked[at + 1])]
    edges.append(int(inked[-1]) + 1)
    return [(start, max(end, start + STEP)) for start, end in zip(edges[::2], edges[1::2])]
