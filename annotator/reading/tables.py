"""Keeps a table's label with its value where either wraps onto further lines."""

from bisect import bisect_left, bisect_right
from itertools import chain, pairwise

from annotator.reading.page_text import Line

_CELL_GAP = 1.2  # In letter heights, as are the next two.
_ALIGNED = 0.5
_LINE_PITCH = 1.9
_LEAST_ROWS = 3  # That begin a cell at one place, for it to be a table's column.
_MOST_LINES = 6

_Cell = list[Line]


def with_whole_cells(rows: list[Line], height: float) -> list[Line]:
    """A record whose printed lines would mix its cells becomes one line, a cell at a time."""
    cut = [_segments(row, height) for row in rows]
    columns = sorted(segment[0].left for segments in cut for segment in segments)
    lines: list[Line] = []
    for first, stop, cells in _records(cut, height):
        cells.sort(key=_left)
        printed = rows[first:stop]
        by_cell = [token for cell in cells for line in cell for token in line]
        mixed = by_cell != list(chain(*printed))
        lines += [by_cell] if mixed and _is_record(cells, columns, height) else printed
    return lines


def _segments(row: Line, height: float) -> list[Line]:
    gaps = [
        at for at in range(1, len(row)) if row[at].left - row[at - 1].right > _CELL_GAP * height
    ]
    return [row[start:stop] for start, stop in pairwise([0, *gaps, len(row)])]


def _records(rows: list[list[Line]], height: float) -> list[tuple[int, int, list[_Cell]]]:
    """The shortest runs of rows that part no cell: the first row, the stop and the cells."""
    records: list[tuple[int, int, list[_Cell]]] = []
    for number, segments in enumerate(rows):
        records.append((number, number + 1, []))
        for segment in segments:
            # A cell that is centred on its neighbour puts a row between that neighbour's lines.
            near = [cell for _, _, cells in records[-3:] for cell in cells[-20:]]
            cell = next((cell for cell in near if _runs_on(cell[-1], segment, height)), None)
            if cell is None:
                records[-1][2].append([segment])
                continue
            cell.append(segment)
            while not any(cell is other for other in records[-1][2]):
                (first, _, earlier), (_, stop, later) = records[-2:]
                records[-2:] = [(first, stop, earlier + later)]
    return records


def _runs_on(above: Line, below: Line, height: float) -> bool:
    return (
        abs(below[0].left - above[0].left) < _ALIGNED * height
        and 0.5 * height < below[0].bottom - above[0].bottom < _LINE_PITCH * height
        and not above[-1].text.endswith((":", "."))
        and (below[0].text[0].islower() or below[0].text[0] == "(")
    )


def _is_record(cells: list[_Cell], columns: list[float], height: float) -> bool:
    """Side by side, led by a label, and lined up with other rows."""
    reach = _ALIGNED * height
    return (
        cells[0][0][0].text[0].isupper()
        and all(len(cell) <= _MOST_LINES for cell in cells)
        and all(_right(one) < _left(other) for one, other in pairwise(cells))
        and all(
            bisect_right(columns, left + reach) - bisect_left(columns, left - reach) >= _LEAST_ROWS
            for left in map(_left, cells[1:])
        )
    )


def _left(cell: _Cell) -> float:
    return min(line[0].left for line in cell)


def _right(cell: _Cell) -> float:
    return max(line[-1].right for line in cell)
