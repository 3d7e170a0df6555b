"""OCR of one page. A clear page takes one pass; a doubtful one is tried in other ways."""

from collections.abc import Iterator

from msgspec import Struct

from annotator.domain.reading import Legibility
from annotator.reading.ocr.engines import DPI, line_engine
from annotator.reading.ocr.legibility import believable, clear_share, clear_words, judge
from annotator.reading.ocr.lines import letters_among, lies_sideways
from annotator.reading.ocr.scan import Scan
from annotator.reading.page_text import Line, letter_count
from annotator.reading.tesseract import Mode, recognise

_SAMPLE_LINES = 6
_CLEAR = 0.7
_MOST_LINES = 2_500  # Stretches of print on a page. Only noise makes more.


class PageWords(Struct, frozen=True):
    """In points, on the page turned by `rotation` and with its `skew` taken out."""

    lines: list[Line]
    rotation: int
    skew: float = 0.0
    legibility: Legibility = Legibility.GOOD


class _Attempt(Struct, frozen=True):
    scan: Scan
    rotation: int
    lines: list[Line]

    @property
    def worth(self) -> int:
        return letter_count(token for token in clear_words(self.lines) if len(token.text) > 2)


def read_scan(scan: Scan, rotation: int | None = None) -> PageWords:
    """With no `rotation`, finds which way is up."""
    best = _upright(scan) if rotation is None else _attempt(scan.turned(rotation), rotation)
    legibility = judge(best.scan, best.lines)
    if legibility is Legibility.POOR or (legibility is Legibility.UNREAD_INK and best.worth < 150):
        best = max([best, *_other_ways(best)], key=lambda attempt: attempt.worth)
        legibility = judge(best.scan, best.lines)
    lines = [best.scan.levelled(line) for line in best.lines if believable(line)]
    return PageWords(lines, best.rotation, best.scan.skew, legibility)


def _attempt(scan: Scan, rotation: int, most_lines: int = _MOST_LINES) -> _Attempt:
    longest = sorted(scan.lines(), key=lambda line: -line.letters)[:most_lines]
    return _Attempt(scan, rotation, line_engine()(scan.image, longest) if longest else [])


def _upright(scan: Scan) -> _Attempt:
    """Reads the likeliest way up, and samples the others only if that goes badly."""
    turns = (90, 270, 0, 180) if lies_sideways(letters_among(scan.all_marks)) else (0, 180, 90, 270)
    attempts: list[_Attempt] = []
    for turn in turns:
        candidate = scan.turned(turn)
        if turn and not _is_promising(_attempt(candidate, turn, _SAMPLE_LINES)):
            continue
        attempts.append(_attempt(candidate, turn))
        if not len(scan.letters) or (
            attempts[-1].worth and clear_share(attempts[-1].lines) > _CLEAR
        ):
            break
    return max(attempts, key=lambda attempt: attempt.worth)


def _is_promising(sample: _Attempt) -> bool:
    return sample.worth >= 5 and clear_share(sample.lines) >= _CLEAR / 2


def _other_ways(poor: _Attempt) -> Iterator[_Attempt]:
    """Tesseract's own page analysis copes with broken letters that form no line here."""
    if poor.scan.dark_share > 0.5:
        yield _attempt(poor.scan.negative(), poor.rotation)
    if len(poor.scan.all_marks) < 30_000:  # It takes minutes on a page of noise.
        yield _Attempt(poor.scan, poor.rotation, recognise(poor.scan.image, Mode.AUTOMATIC, DPI))
