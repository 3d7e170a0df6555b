"""Cuts each printed line out at one letter height, reads it, and boxes its words."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from PIL import Image

from annotator.bundled import bundled
from annotator.reading.ocr.decoding import Decoded, decode
from annotator.reading.ocr.digits import as_printed
from annotator.reading.ocr.language_data import LanguageData, WordList
from annotator.reading.ocr.lines import PrintedLine
from annotator.reading.ocr.network import HEIGHT, STEP, Network
from annotator.reading.page_text import Line, Token, mean_confidence

_MARGIN = 4  # Paper at each end of a strip. With more, the network sees quotes that are not there.
_SURE, _DOUBTED, _HOPELESS = 90, 50, 30  # Confidences.
_SPLIT_NUMBER = re.compile(r"\W?\d\d?\.? \.?\d(?!\d)")
_MAY_BE_NUMBER = re.compile(r"^\W{0,3}\w?\w?[.,:]\d|^\W?\d\d?(?:[.,:]|[cm]m|x|$)")
_NO_POINT = re.compile(r"\W?\d\d+(?:,\d)? ?(?:cm|x)|\W?\d,\d\b")
_OF_A_SIZE = re.compile(r"(?i)\d ?(?:[cm]m|x)\b|\bx \d|\d\.\d")
_ENDS_IN_A_SIZE = re.compile(r"(?<![^\s(:<>])\d+(?:\.\d+)? ?[cm]m[.)]?$")
_SECOND_LOOKS = 24  # On one page.
_SHORT = 150  # Pixels of a strip: about ten letters.
_GAP = 9
_ASTRAY_COST = 0.7  # Of each pixel by which a gap lies outside where the network put the space.
_STEPS_AT_ONCE = 30_000  # Bounds memory on a page dense with print or noise.


class Framing(Struct, frozen=True):
    """How a line sits in the network's strip, in the strip's pixels."""

    capital: float
    baseline: float
    stretch: float = 1  # From side to side.


_FIRST_LOOK = Framing(17, 24)  # Smaller is quicker, and below this decimal points get lost.
_LINE_LOOK = Framing(19, 26)
_SECOND_LOOK = Framing(21, 27)
_WIDE_LOOK = Framing(19, 26, 1.5)  # Narrow letters in a row, as in "1.1 cm", need more steps.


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
        self._mend_short_sizes(image, lines, read)
        return [_checked_sizes(image, line, words) for line, words in zip(lines, read)]

    def _mend_short_sizes(
        self, image: Image.Image, lines: Sequence[PrintedLine], read: list[Line]
    ) -> None:
        """A size alone in a table's cell has no context, and can come out as "4.1m" or "I.lcm"."""
        broken = [
            at
            for at, words in enumerate(read)
            if 0 < len(words) <= 4 and words[-1].text.rstrip(".)").endswith("m")
            if not _ends_in_a_size(words)
        ][:_SECOND_LOOKS]
        for at, words in zip(broken, self._read(image, [lines[at] for at in broken], _WIDE_LOOK)):
            if _ends_in_a_size(words) and mean_confidence(words) > _DOUBTED:
                read[at] = words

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


def _ends_in_a_size(words: Line) -> bool:
    return bool(_ENDS_IN_A_SIZE.search(" ".join(word.text for word in words)))


def _checked_sizes(image: Image.Image, line: PrintedLine, words: Line) -> Line:
    """A number that its ink corrects gets a confidence that shows the doubt."""
    for at, word in enumerate(words):
        beside = " ".join(other.text for other in words[max(0, at - 1) : at + 2])
        if word.text[0].isdigit() and _OF_A_SIZE.search(beside):
            text = as_printed(image, line, word)
            words[at] = word if text == word.text else replace(word, text=text, confidence=_DOUBTED)
    return words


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
    down = line.height / framing.capital
    across = down / framing.stretch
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
    across = line.height / framing.capital / framing.stretch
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
    middles = inked[:-1] + gaps / 2
    edges = [int(inked[0])]
    at = -1
    for (_, end), (start, _) in pairwise(spans):
        astray = np.maximum(np.maximum(end - middles, middles - start), 0)
        merit = gaps - _ASTRAY_COST * astray
        merit[: min(at + 1, len(gaps) - 1)] = -np.inf
        at = int(merit.argmax())
        edges += [int(inked[at]) + 1, int(inked[at + 1])]
    edges.append(int(inked[-1]) + 1)
    return [(start, max(end, start + STEP)) for start, end in zip(edges[::2], edges[1::2])]
