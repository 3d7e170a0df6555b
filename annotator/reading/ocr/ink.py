"""Separates ink from paper, clears away what is not writing, and finds the separate marks."""

import numpy as np
from msgspec import Struct
from PIL import Image, ImageFilter
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

INK_BELOW = 160
_RULE_LENGTH = 5  # In letter heights. No letter has a stroke as long.
_LEADER_DOTS = 6
_MOST_DOTS = 20_000  # More are a halftone.


class Marks(Struct, frozen=True):
    """Connected patches of ink, as parallel arrays of pixels."""

    left: np.ndarray
    top: np.ndarray
    right: np.ndarray
    bottom: np.ndarray
    area: np.ndarray

    def __len__(self) -> int:
        return len(self.area)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Marks":
        edges = self.left, self.top, self.right, self.bottom, self.area
        return Marks(*(values[chosen] for values in edges))

    @property
    def width(self) -> np.ndarray:
        return self.right - self.left

    @property
    def height(self) -> np.ndarray:
        return self.bottom - self.top

    def transposed(self) -> "Marks":
        return Marks(self.top, self.left, self.bottom, self.right, self.area)

    def letter_height(self) -> float:
        """That of the commonest size of print, or 0 if nothing is shaped like a letter."""
        width, height = self.width, self.height
        shaped = (height >= 5) & (width > 0.35 * height) & (width < 3 * height)
        shaped &= self.area < 0.85 * width * height
        if not shaped.any():
            return 0.0
        return float(np.median(np.repeat(height[shaped], np.minimum(height[shaped], 12) - 4)))


def groups(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each item, shared by those that the pairs connect."""
    graph = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def evenly_lit(image: Image.Image) -> Image.Image:
    """White paper and dark ink, from a photo with a shadow, tinted paper or a faint copy."""
    small = image.reduce(4) if min(image.size) >= 64 else image
    counts = np.array(small.histogram())
    if counts[250:].sum() > 0.4 * counts.sum() and counts[:100].sum() > 0.05 * counts[:200].sum():
        return image
    paper = small.reduce(2).filter(ImageFilter.MaxFilter(5)).filter(ImageFilter.BoxBlur(2))
    floor = max(1, 0.3 * np.percentile(np.asarray(paper), 90))  # Darker is ink, not shadow.
    light = np.asarray(paper.resize(image.size, Image.Resampling.BILINEAR), np.float32).clip(floor)
    share = np.asarray(image, np.float32) / light
    marked = share[::2, ::2][share[::2, ::2] < 0.85]
    darkest = min(float(np.percentile(marked, 10)), 0.7) if len(marked) else 0.0
    stretched = (share - darkest) * (255 / (0.95 - darkest))
    return Image.fromarray(np.clip(stretched, 0, 255).astype(np.uint8))


def without_rules(image: Image.Image, marks: Marks, letter_height: float) -> Image.Image:
    """Whitens rules, leaders and black borders, and turns white-on-black headings round."""
    original = np.asarray(image)
    rows, starts, ends = _runs(original)
    long = ends - starts > _RULE_LENGTH * letter_height
    streaks = _streaks(original, letter_height)
    leaders = _leaders(original, marks, letter_height)
    if not long.any() and not len(streaks[0]) and not len(leaders):
        return image
    rows, starts, ends = rows[long], starts[long], ends[long]
    grey = original.copy()
    for offset in range(-2, 3):
        grey[streaks[0], streaks[1] + offset] = 255
    for row, start, end in zip(rows.tolist(), starts.tolist(), ends.tolist()):
        grey[row, start:end] = 255
    for left, top, right, bottom in zip(leaders.left, leaders.top, leaders.right, leaders.bottom):
        grey[max(0, top - 1) : bottom + 1, left : right + 1] = 255
    # A bar is a mark of its own, or, where it touches a frame, a patch of long runs.
    for patches in (marks, _marks(rows, starts, ends, image.width)):
        shaped = (patches.height > letter_height) & (patches.height < 10 * letter_height)
        bars = patches[shaped & (patches.width > np.maximum(3 * patches.height, 5 * letter_height))]
        for left, top, right, bottom in zip(bars.left, bars.top, bars.right, bars.bottom):
            box = np.s_[top:bottom, left:right]
            _invert_bar(original[box], grey[box], letter_height)
    return Image.fromarray(grey)


def _leaders(grey: np.ndarray, marks: Marks, letter_height: float) -> Marks:
    """The dots that lead from a label to its value. The network takes them for tiny print."""
    dots = marks[np.maximum(marks.width, marks.height) <= 0.4 * letter_height]
    if not _LEADER_DOTS <= len(dots) <= _MOST_DOTS:
        return dots[:0]
    dots = dots[np.argsort(dots.left)]
    reach = 1.6 * letter_height
    places = np.column_stack([dots.left / reach, (dots.top + dots.bottom) / 4])
    labels = groups(len(dots), *KDTree(places).query_pairs(1, np.inf, output_type="ndarray").T)
    chosen = np.zeros(len(dots), bool)
    for label in np.flatnonzero(np.bincount(labels) >= _LEADER_DOTS):
        row = dots[labels == label]
        # The points of numbers, and the pieces of faint letters, have ink above them.
        tops = np.maximum(row.top[:, None] - np.arange(2, max(3, round(0.7 * letter_height))), 0)
        across = np.minimum(
            row.right[:, None] + np.arange(-1, reach // 4, dtype=int), grey.shape[1] - 1
        )
        covered = (grey[tops[:, :, None], across[:, None, :]] < INK_BELOW).any((1, 2))
        if covered.mean() < 0.2:
            steps = np.diff(row.left, prepend=-np.inf)
            in_step = steps < 1.3 * np.median(steps[1:])  # The last dot may stand under a letter.
            chosen[np.flatnonzero(labels == label)[~covered | in_step]] = True
    return dots[chosen]


def _streaks(grey: np.ndarray, letter_height: float) -> tuple[np.ndarray, np.ndarray]:
    """The pixels of thin upright lines, a table's or a dirty scanner's, that touch no letter."""
    band = max(4, round(letter_height))
    bands = len(grey) // band
    if bands <= _RULE_LENGTH or grey.shape[1] < 16:
        return np.empty(0, int), np.empty(0, int)
    banded = grey[: bands * band].reshape(bands, band, -1)
    solid = np.minimum(banded[:, :, 4:-4], banded[:, :, 5:-3]).max(1) < INK_BELOW
    long = np.lib.stride_tricks.sliding_window_view(solid, _RULE_LENGTH, axis=0).all(2)
    streaked = np.zeros((bands + 2, solid.shape[1]), bool)
    for shift in range(_RULE_LENGTH + 2):  # A line's ends lie in the bands beyond the solid ones.
        streaked[shift : shift + bands - _RULE_LENGTH + 1] |= long
    numbers, columns = np.nonzero(streaked[1:-1])
    rows = (band * numbers[:, None] + np.arange(band)).ravel()
    columns = np.repeat(columns + 4, band)
    alone = np.minimum(grey[rows, columns - 3], grey[rows, columns + 3]) >= INK_BELOW
    return rows[alone], columns[alone]


def _invert_bar(original: np.ndarray, result: np.ndarray, letter_height: float) -> None:
    ink = original < INK_BELOW
    inside = np.maximum.accumulate(ink) & np.maximum.accumulate(ink[::-1])[::-1]
    # An underlined word is also one long mark, but a thin one between its letters.
    if np.percentile(inside.sum(0), 8) > letter_height and ink.sum() > 0.6 * inside.sum():
        core = inside & np.roll(inside, 1, 0) & np.roll(inside, -1, 0)
        core[[0, -1]] = core[:, [0, -1]] = False
        result[:] = np.where(core, 255 - original, 255)


def find_marks(image: Image.Image) -> Marks:
    return _marks(*_runs(np.asarray(image)), image.width)


def _runs(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, start and end of each horizontal run of ink."""
    stride = grey.shape[1] + 2
    ink = np.zeros((grey.shape[0], stride), bool)
    np.less(grey, INK_BELOW, out=ink[:, 1:-1])
    flat = ink.ravel()
    changes = np.flatnonzero(flat[1:] != flat[:-1])
    rows = changes[::2] // stride
    return rows, changes[::2] - rows * stride, changes[1::2] - rows * stride


def _marks(rows: np.ndarray, starts: np.ndarray, ends: np.ndarray, width: int) -> Marks:
    if not len(rows):
        return Marks(rows, rows, rows, rows, rows)
    stride = width + 2
    begin, finish = rows * stride + starts, rows * stride + ends
    # Linking each run to the first that it touches above and below connects all that touch.
    pairs = []
    for offset in (stride, -stride):
        other = np.minimum(np.searchsorted(finish, begin + offset), len(rows) - 1)
        touches = (begin[other] <= finish + offset) & (finish[other] >= begin + offset)
        pairs.append(np.stack([np.flatnonzero(touches), other[touches]]))
    labels = groups(len(rows), *np.hstack(pairs))
    order = np.argsort(labels, kind="stable")
    firsts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    return Marks(
        np.minimum.reduceat(starts[order], firsts),
        rows[order][firsts],
        np.maximum.reduceat(ends[order], firsts),
        np.maximum.reduceat(rows[order], firsts) + 1,
        np.add.reduceat((ends - starts)[order], firsts),
    )
