"""Finds the lines of print among a page's marks, each with its own size and slope."""

import numpy as np
from msgspec import Struct
from scipy.spatial import KDTree

from annotator.reading.ocr.ink import Marks, groups

_REACH = 1.7  # Between linked letters, in their heights: less than a gutter between columns.
_JOINED_WITHIN = 2.5  # Between stretches that share a baseline.
_SLOPED_FROM = 12  # A line shorter than this many heights takes the page's slope.


class PrintedLine(Struct, frozen=True):
    """A stretch of a line with no wide gap in it, in pixels."""

    left: float
    right: float
    baseline: float  # At its left end.
    slope: float
    height: float  # Of its capitals.
    letters: int

    def baseline_at(self, x: float) -> float:
        return self.baseline + self.slope * (x - self.left)


def letters_among(marks: Marks) -> Marks:
    """Leaves out specks, punctuation, pictures and the bars of barcodes."""
    usual, width, height = marks.letter_height(), marks.width, marks.height
    sized = (height >= max(5, 0.5 * usual)) & (height < 6 * usual) & (width < 12 * height)
    bar = (height > 2.2 * usual) & ((width < 0.3 * height) | (marks.area > 0.7 * width * height))
    return marks[sized & ~bar]


def lies_sideways(letters: Marks) -> bool:
    """Letters stand closer to their neighbours in a word than to those on the next line."""
    along, across = (len(_links(side, 0.4)[0]) for side in (letters, letters.transposed()))
    return across > 1.5 * along


def skew_of(letters: Marks) -> float:
    """The slope of the page's lines: how far they fall for each pixel to the right."""
    chains = sorted(_chains(letters), key=len)[-15:]
    slopes = [_slope(chain) for chain in chains if len(chain) >= 6]
    return float(np.median(slopes)) if slopes else 0.0


def find_lines(marks: Marks, letters: Marks, skew: float) -> list[PrintedLine]:
    if not len(letters):
        return []
    capital = float(np.percentile(letters.height, 70))
    lines = []
    waiting = _chains(letters)
    while waiting:
        chain = waiting.pop()
        line, on_it = _fitted(chain, skew, capital)
        lines.append(line)
        if not on_it.all():  # A stamp or a pen stroke joined two lines.
            waiting += _chains(chain[~on_it])
    return _extended(_without_repeats(lines), marks)


def _links(letters: Marks, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of letters that stand side by side."""
    if not len(letters):
        return np.empty(0, int), np.empty(0, int)
    middle, height = (letters.top + letters.bottom) / 2, letters.height
    tree = KDTree(np.column_stack([letters.left, 3 * middle]))
    ahead = np.column_stack([letters.right + 0.5 * reach * height, 3 * middle])
    count = min(5, len(letters))
    first = np.repeat(np.arange(len(letters)), count)
    second = tree.query(ahead, count)[1].ravel()
    smaller = np.minimum(height[first], height[second])
    larger = np.maximum(height[first], height[second])
    beside = (
        (letters.left[second] > letters.left[first])
        & (letters.left[second] - letters.right[first] < reach * larger)
        & (np.abs(middle[first] - middle[second]) < 0.4 * smaller)
        & (larger < 2.1 * smaller)
    )
    return first[beside], second[beside]


def _chains(letters: Marks) -> list[Marks]:
    if len(letters) < 2:
        return [letters] * len(letters)
    labels = groups(len(letters), *_links(letters, _REACH))
    order = np.lexsort((letters.left, labels))
    return [letters[part] for part in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)]


def _quantile(values: np.ndarray, share: float) -> float:
    """Many times quicker than NumPy's on a few values."""
    return float(np.sort(values)[round(share * (len(values) - 1))])


def _slope(chain: Marks) -> float:
    """The median slope between letters half a line apart, which descenders do not move."""
    x, half = (chain.left + chain.right) / 2, len(chain) // 2
    run = np.maximum(x[half:] - x[: len(x) - half], 1)
    return _quantile((chain.bottom[half:] - chain.bottom[: len(x) - half]) / run, 0.5)


def _standing(chain: Marks, slope: float, size: float) -> int:
    """The most letters that stand on one line of this slope."""
    feet = np.sort(chain.bottom - slope * (chain.left + chain.right) / 2)
    return int((np.searchsorted(feet, feet + 0.25 * size) - np.arange(len(feet))).max())


def _fitted(chain: Marks, skew: float, capital: float) -> tuple[PrintedLine, np.ndarray]:
    """The line that most of the chain stands on, and which of its letters do."""
    size = _quantile(chain.height, 0.5)
    long = len(chain) >= 8 and chain.right[-1] - chain.left[0] > _SLOPED_FROM * size
    slopes = [_slope(chain), skew] if long else [skew]
    slope = max(slopes, key=lambda slope: _standing(chain, slope, size))
    fall = slope * (chain.left + chain.right) / 2
    base = _quantile(chain.bottom - fall, 0.35)
    on_it = np.abs(chain.bottom - fall - base) < 0.75 * size
    rises = (base + fall - chain.top)[on_it]
    height = _quantile(rises, 0.85)
    even = _quantile(rises, 0.15) > 0.82 * height  # Otherwise it is smaller print, as in a table.
    if even and len(chain) < 20 and 0.6 * capital < height < 0.9 * capital:  # As in "cm".
        height = max(height, min(capital, 1.35 * size))
    left, right = float(chain.left[on_it].min()), float(chain.right[on_it].max())
    line = PrintedLine(left, right, base + slope * left, slope, max(height, 5), int(on_it.sum()))
    return line, on_it


def _without_repeats(lines: list[PrintedLine]) -> list[PrintedLine]:
    """Joins stretches of one line, and drops those that lie within a longer one."""
    kept: list[PrintedLine] = []
    table = np.zeros((len(lines), 5))
    for line in sorted(lines, key=lambda line: -line.letters):
        left, right, baseline, slope, height = table[: len(kept)].T
        x = (line.left + line.right) / 2
        drop = line.baseline_at(x) - (baseline + slope * (x - left))
        gap = np.maximum(left - line.right, line.left - right)
        alike = np.abs(drop) < np.where(gap < height, 0.35, 0.2) * height
        alike &= np.abs(line.height - height) < 0.45 * height
        within = (np.abs(drop - line.height / 2 + height / 2) < 0.7 * height) & (gap < 0)
        within &= (line.left > left - height) & (line.right < right + height)
        if within.any():
            continue
        hosts = np.flatnonzero(alike & (gap < _JOINED_WITHIN * height))
        at = len(kept)
        if len(hosts):
            at = int(hosts[0])
            line = kept[at] = _stretched(kept[at], line.left, line.right, line.letters)
        else:
            kept.append(line)
        table[at] = line.left, line.right, line.baseline, line.slope, line.height
    return kept if len(kept) == len(lines) else _without_repeats(kept)


def _stretched(line: PrintedLine, left: float, right: float, letters: int = 0) -> PrintedLine:
    left, right = min(left, line.left), max(right, line.right)
    return PrintedLine(
        left, right, line.baseline_at(left), line.slope, line.height, line.letters + letters
    )


def _extended(lines: list[PrintedLine], marks: Marks) -> list[PrintedLine]:
    """Takes in what lies just past each end: a point, a dash, a letter that touches another."""
    marks = marks[marks.area >= 3]
    marks = marks[np.argsort(marks.bottom, kind="stable")]
    extended = []
    for line in lines:
        ends = line.baseline, line.baseline_at(line.right)
        bounds = min(ends) - line.height, max(ends) + 2 * line.height
        near = marks[np.arange(*np.searchsorted(marks.bottom, bounds))]
        base = line.baseline + line.slope * (near.left - line.left)
        level = (near.bottom > base - 0.8 * line.height) & (near.top < base)
        level &= (near.height < 3 * line.height) & (near.width < 6 * line.height)
        level &= near.area > 0.012 * line.height**2
        outside = level & ((near.left < line.left) | (near.right > line.right))
        spans = sorted(zip(near.left[outside].tolist(), near.right[outside].tolist()))
        left, right = line.left, line.right
        for start, end in spans:
            right = max(right, end) if start < right + 1.2 * line.height else right
        for start, end in reversed(spans):
            left = min(left, start) if end > left - 1.2 * line.height else left
        extended.append(_stretched(line, left, right))
    return _without_repeats(extended)
