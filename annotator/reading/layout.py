"""Puts words in reading order, one line of text for each printed line.

Text set in two columns is read a column at a time. A table of labels and values is read a row at
a time, so that each label keeps its value.
"""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from statistics import median

from annotator.reading.page_text import Line, Token
from annotator.reading.tables import with_whole_cells

WIDE_GAP = 2.0  # In letter heights. More than justified text has between its words.
_GUTTER = 1.2
_LEAST_ROWS = 4
_FAR_APART = 6  # More than columns leave between their paragraphs.
_HEADING = re.compile(r"[A-Z][A-Z /&-]{3,}:?|(?:[A-Z][a-z]+ ?)+:?|[A-Z][a-z ]+:")
_ENDS_LABEL = re.compile(r"[:?]$|\.{3}$")


def letter_height(tokens: Iterable[Token]) -> float:
    return median([token.height for token in tokens] or [1.0]) or 1.0


def arrange(fragments: Iterable[Line]) -> list[Line]:
    """Fragments are runs of words on one line, in any order, on a page without skew."""
    pieces = [fragment for fragment in fragments if fragment]
    height = letter_height(token for piece in pieces for token in piece)
    level = [piece for piece in pieces if not _is_askew(piece, height)]
    askew = [piece for piece in pieces if _is_askew(piece, height)]
    return _in_order(_rows(level), height) + askew


def _is_askew(piece: Line, height: float) -> bool:
    """A watermark across the page or a note up its margin, which belongs to no row."""
    first, last = piece[0], piece[-1]
    rise = abs(last.top + last.bottom - first.top - first.bottom) / 2
    return first.height > 8 * height or rise > max(2 * height, 0.3 * (last.right - first.left))


def _in_order(rows: list[Line], height: float) -> list[Line]:
    lines: list[Line] = []
    while rows:
        block = _best_block(rows, height)
        if block is None:
            return lines + with_whole_cells(rows, height)
        first, last, gutter = block
        lines += with_whole_cells(rows[:first], height)
        for side in _sides(rows[first:last], gutter):
            lines += [part for part in side if part]
        rows = rows[last:]
    return lines


def _band(piece: Line) -> tuple[float, float]:
    """The middle and the height of a piece's words, unmoved by one tall mark among them."""
    return median((t.top + t.bottom) / 2 for t in piece), median(t.height for t in piece)


def _rows(pieces: list[Line]) -> list[Line]:
    rows: list[tuple[float, float, list[Line]]] = []
    for (middle, height), piece in sorted(((_band(p), p) for p in pieces), key=lambda b: b[0]):
        for row_middle, row_height, members in reversed(rows[-3:]):
            level = middle - row_middle < 0.55 * min(height, row_height)
            if level and len(members) < 200 and not any(_collide(piece, m) for m in members):
                members.append(piece)
                break
        else:
            rows.append((middle, height, [piece]))
    return [
        sorted((token for piece in members for token in piece), key=lambda token: token.left)
        if len(members) > 1
        else members[0]
        for _, _, members in rows
    ]


def _collide(first: Line, second: Line) -> bool:
    if first[-1].right <= second[0].left or second[-1].right <= first[0].left:
        return False
    # A form's answer is typed over its ruled blank, and still belongs to the label.
    one, other = ([t for t in piece[:80] if t.text.strip("_.:")] for piece in (first, second))
    return any(
        min(a.right, b.right) - max(a.left, b.left) > 0.5 * min(a.width, b.width)
        and "__" not in a.text + b.text
        for a in one
        for b in other
    )


def _best_block(rows: list[Line], height: float) -> tuple[int, int, float] | None:
    """The first run of rows that is set in two columns, and a position within its gutter."""
    if len(rows) < _LEAST_ROWS or len(rows) > 400:
        return None
    left = median(sorted(row[0].left for row in rows)[:5])
    right = median(sorted(row[-1].right for row in rows)[-5:])
    if right - left < 20 * height:
        return None
    blocks = []
    for gutter in _gutters(rows, height, left, right):
        first = 0
        for number, row in enumerate([*rows, None]):
            if row is None or _crosses(row, gutter, height):
                blocks += [(*run, gutter) for run in _column_runs(rows, first, number, gutter)]
                first = number + 1
    if not blocks:
        return None
    earliest = min(last for _, last, _ in blocks)
    return max((b for b in blocks if b[0] < earliest), key=lambda block: block[1] - block[0])


def _gutters(rows: list[Line], height: float, left: float, right: float) -> list[float]:
    """Just left of where several rows resume after a gap, near the middle of the page."""
    resumes = sorted(
        token.left
        for row in rows
        for before, token in zip([None, *row], row)
        if (before is None or token.left - before.right > _GUTTER * height)
        and 0.3 < (token.left - left) / (right - left) < 0.72
    )
    gutters: list[float] = []
    for start, later in zip(resumes, resumes[_LEAST_ROWS - 2 :]):
        if later - start < height and (not gutters or start - gutters[-1] > 2 * height):
            gutters.append(start - 0.6 * height)
    return gutters


def _crosses(row: Line, gutter: float, height: float) -> bool:
    return any(
        token.left < gutter + 0.3 * height and token.right > gutter - 0.3 * height
        for token in row
        if token.text != "|"
    )


def _sides(rows: list[Line], gutter: float) -> tuple[list[Line], list[Line]]:
    return (
        [[token for token in row if token.left < gutter] for row in rows],
        [[token for token in row if token.left >= gutter] for row in rows],
    )


def _column_runs(rows: list[Line], first: int, last: int, gutter: float) -> list[tuple[int, int]]:
    """Columns of prose run on past a blank line. A block of labelled values ends at one."""
    start, end = _side_by_side(rows, first, last, gutter)
    prose = _is_two_columns(rows[start:end], gutter, _is_running_text)
    if prose and not _wraps_in_step(rows[start:end], gutter):
        return [(start, end)]
    cuts = [at for at in range(first + 1, last) if _starts_afresh(rows[at - 1], rows[at], gutter)]
    blocks = [_side_by_side(rows, *block, gutter) for block in pairwise([first, *cuts, last])]
    return [(a, b) for a, b in blocks if _is_two_columns(rows[a:b], gutter, _is_labelled)]


def _side_by_side(rows: list[Line], first: int, last: int, gutter: float) -> tuple[int, int]:
    """Without what only stands above or below the columns: a letterhead, a footer, a section."""
    starts = {
        at: next(token for token in rows[at] if token.left >= gutter)
        for at in range(first, last)
        if rows[at][-1].left >= gutter
    }
    edge = median([token.left for token in starts.values()] or [0])
    while (
        (top := starts.get(first)) and top is rows[first][0] and abs(top.left - edge) > top.height
    ):
        first += 1
    if not (right := [at for at in starts if at >= first]):
        return first, last
    # The left column may be the longer, and run on into a right one that has no heading.
    headed = _is_heading([token for token in rows[right[0]] if token.left >= gutter])
    for above, below in pairwise([*right, last]):
        for at in range(above + 1, min(below + 1, last)):
            if _drop(rows[at - 1], rows[at]) > _FAR_APART and at - first >= _LEAST_ROWS:
                return first, at
            ended = below == last or _drop(rows[above], rows[below]) > _FAR_APART
            if headed and ended and at < below and _is_heading(rows[at]):
                return first, at
    return first, last


def _drop(above: Line, below: Line) -> float:
    (upper, height), (lower, _) = _band(above), _band(below)
    return (lower - upper) / (height or 1)


def _is_heading(line: Line) -> bool:
    text = " ".join(token.text for token in line)
    return len(line) <= 4 and bool(_HEADING.fullmatch(text))


def _starts_afresh(above: Line, row: Line, gutter: float) -> bool:
    heading = row[-1].right < gutter and row[-1].text.endswith(":") and row[-1].text.isupper()
    return heading or _drop(above, row) > 1.9


def _is_two_columns(
    rows: list[Line], gutter: float, is_column: Callable[[list[Line]], bool]
) -> bool:
    if len(rows) < _LEAST_ROWS:
        return False
    left, right = ([part for part in side if part] for side in _sides(rows, gutter))
    if min(len(left), len(right)) < _LEAST_ROWS - 1:
        return False
    beside = [(a, b) for a, b in zip(*_sides(rows, gutter)) if a and b]
    labels = sum(bool(_ENDS_LABEL.search(a[-1].text)) and not _has_label(b) for a, b in beside)
    return labels <= 0.3 * len(beside) and is_column(left) and is_column(right)


def _wraps_in_step(rows: list[Line], gutter: float) -> bool:
    """A table's long cells look like prose, but begin anew on the same rows on both sides."""
    left, right = (
        {
            at
            for (_, above), (at, line) in pairwise(
                (at, line) for at, line in enumerate(side) if line
            )
            if line[0].text[0].isupper() and above[0].text[0].islower()
        }
        for side in _sides(rows, gutter)
    )
    return len(left & right) >= max(2, 0.6 * len(left | right))


def _has_label(line: Line) -> bool:
    return any(token.text.endswith(":") for token in line[:6])


def _is_labelled(lines: list[Line]) -> bool:
    """Whether many of the lines hold a label with its value, or a heading in capitals."""
    whole = sum(
        _has_label(line[:-1]) or (_has_label(line) and all(t.text.isupper() for t in line))
        for line in lines
    )
    return whole >= 0.3 * len(lines)


def _is_running_text(lines: list[Line]) -> bool:
    """Sentences wrap at the column's edge and go on in lower case; table cells start afresh."""
    width = max(line[-1].right for line in lines) - min(line[0].left for line in lines)
    full = [len(line) >= 4 and line[-1].right - line[0].left > 0.7 * width for line in lines]
    wrapped = sum(was_full and line[0].text[0].islower() for was_full, line in zip(full, lines[1:]))
    return sum(full) >= 0.35 * len(lines) and wrapped >= max(1, 0.15 * len(lines))
