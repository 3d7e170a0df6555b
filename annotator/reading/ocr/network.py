"""Tesseract's line recogniser, run on all the lines of a page at once.

Tesseract steps through one line at a time, mostly in scalar code. Stepping through many lines
together turns the same arithmetic into matrix products, which are several times as fast.
"""

from collections.abc import Sequence

import numpy as np

from annotator.reading.ocr.language_data import LanguageData

HEIGHT = 36  # Of a line's image, in pixels.
STEP = 3  # Pixels that each output covers.
_ROWS = HEIGHT // STEP
_CHUNK = 384  # Columns taken at once, so that the work stays in the processor's cache.


class Network:
    def __init__(self, data: LanguageData) -> None:
        self.alphabet = data.alphabet
        self._convolution, self._bias = _pooled_kernel(data.convolution), data.convolution[:, -1:]
        self._down, *self._along = (_for_tanh(gates) for gates in data.lstms)
        self._output = data.output

    def probabilities(self, strips: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each strip, with ink at -1 and paper at 1, a row of letter probabilities a step."""
        lengths = np.array([strip.shape[1] // STEP for strip in strips])
        starts = np.cumsum(lengths) - lengths
        joined = np.hstack([strip[:, : STEP * length] for strip, length in zip(strips, lengths)])
        values = self._summarise(np.pad(joined, 1, mode="edge"))
        lanes = _lanes(starts, lengths)
        first = np.isin(lanes, starts)
        last = np.isin(lanes, starts + lengths - 1)
        stacked = values[lanes].transpose(0, 2, 1)
        stacked = _scan(self._along[0], stacked, first)
        stacked = _scan(self._along[1], stacked[::-1], last[::-1])[::-1]
        stacked = _scan(self._along[2], stacked, first)
        values = np.empty((len(values), stacked.shape[1]), np.float32)
        values[lanes[lanes >= 0]] = stacked.transpose(0, 2, 1)[lanes >= 0]
        scores = values @ self._output[:, :-1].T + self._output[:, -1]
        scores = np.exp(np.maximum(scores - scores.max(1, keepdims=True), -30))
        return np.split(scores / scores.sum(1, keepdims=True), starts[1:])

    def _summarise(self, image: np.ndarray) -> np.ndarray:
        """Convolves, pools, and runs the first LSTM down each column."""
        windows = np.lib.stride_tricks.sliding_window_view(image, (5, 5))[::STEP, ::STEP]
        features, size = len(self._bias), len(self._down) // 4
        summary = np.empty((windows.shape[1], size), np.float32)
        for start in range(0, len(summary), _CHUNK):
            patches = np.ascontiguousarray(windows[:, start : start + _CHUNK].transpose(0, 2, 3, 1))
            count = patches.shape[-1]
            inputs = np.zeros((features + size + 1, count), np.float32)
            inputs[-1] = 1
            state = np.zeros((size, count), np.float32)
            for row in patches.reshape(_ROWS, 25, count):
                pooled = (self._convolution @ row).reshape(STEP * STEP, features, count).max(0)
                np.tanh(pooled + self._bias, out=inputs[:features])
                _step(self._down @ inputs, state, inputs[features:-1])
            summary[start : start + count] = inputs[features:-1].T
        return summary


def _pooled_kernel(convolution: np.ndarray) -> np.ndarray:
    """The 3x3 kernel at each of the nine places in a pooled cell, over that cell's 5x5 pixels."""
    kernel = convolution[:, :-1].reshape(-1, 3, 3).transpose(0, 2, 1)
    placed = [np.pad(kernel, ((0, 0), (y, 2 - y), (x, 2 - x))) for y in range(3) for x in range(3)]
    return np.concatenate(placed).reshape(-1, 25)


def _for_tanh(gates: np.ndarray) -> np.ndarray:
    """sigmoid(x) is (tanh(x / 2) + 1) / 2, so one tanh can serve all four gates."""
    return np.vstack([gates[: len(gates) // 4], gates[len(gates) // 4 :] / 2])


def _step(gates: np.ndarray, state: np.ndarray, output: np.ndarray) -> None:
    """One LSTM step, in place, with a column for each sequence."""
    np.tanh(gates, out=gates)
    sigmoids = gates[len(state) :]
    sigmoids *= 0.5
    sigmoids += 0.5
    candidate, take, keep, show = gates.reshape(4, *state.shape)
    state *= keep
    candidate *= take
    state += candidate
    np.multiply(np.tanh(state, out=candidate), show, out=output)


def _lanes(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Lines laid end to end in lanes of about one length: a row of positions for each step."""
    count = max(1, int(lengths.sum() // lengths.max()))
    count = count if count < 5 else min(64, (count + 3) // 8 * 8)  # Whole vector registers.
    filled = np.zeros(count, int)
    places = []
    for line in np.argsort(-lengths, kind="stable"):
        lane = filled.argmin()
        places.append((line, lane, filled[lane]))
        filled[lane] += lengths[line]
    lanes = np.full((filled.max(), count), -1)
    for line, lane, step in places:
        lanes[step : step + lengths[line], lane] = starts[line] + np.arange(lengths[line])
    return lanes


def _scan(weights: np.ndarray, steps: np.ndarray, begins: np.ndarray) -> np.ndarray:
    """An LSTM along every lane, which forgets all that came before where a line begins."""
    size, (length, given, lanes) = len(weights) // 4, steps.shape
    results = np.empty((length, size, lanes), np.float32)
    inputs = np.zeros((given + size + 1, lanes), np.float32)
    inputs[-1] = 1
    state, output = np.zeros((size, lanes), np.float32), inputs[given:-1]
    for step, any_begins in enumerate(np.count_nonzero(begins, axis=1).tolist()):
        if any_begins:
            state[:, begins[step]] = output[:, begins[step]] = 0
        inputs[:given] = steps[step]
        _step(weights @ inputs, state, output)
        results[step] = output
    return results
