"""Seeded OCR damage and re-layout of a labelled report. Every span follows its words."""

import re
from itertools import accumulate
from random import Random
from typing import TypeVar

from msgspec.structs import replace

from annotator.domain.labels import LabelledReport
from annotator.domain.text import Span

# No digit turns into another digit, so a size's label stays true.
_CONFUSIONS = {
    "a": "oe", "b": "h", "c": "eo", "d": ("cl",), "e": "co", "f": "t", "g": "q", "h": ("b", "li"),
    "i": "l1", "l": "I1i", "m": ("rn", "in", "n"), "n": "rm", "o": "a0c", "r": "tn", "s": "a5",
    "t": "fl", "u": "vn", "v": "y", "y": "v", "B": "8", "C": "G", "D": "O", "E": "F", "G": "C",
    "I": "l1", "M": "N", "N": "M", "O": "0Q", "S": "5$", "0": "O", "1": "lI", ".": ",:", ",": ".",
    ":": ";.",
}  # fmt: skip
_SPECKS = "|~_'`*.;"

AnySpan = TypeVar("AnySpan", bound=Span)


def damage(report: LabelledReport, rng: Random, strength: float = 1.0) -> LabelledReport:
    """The report as some scanner might read it. `strength` scales the errors; 0 only re-lays."""
    # Each character of the original has one piece, which may become empty or grow.
    pieces = list(report.text)
    if rng.random() < 0.12:
        pieces = [piece.upper() for piece in pieces]
    _lay_out(report.text, pieces, rng)
    _misread(report.text, pieces, rng, strength * rng.choice((0.002, 0.005, 0.01, 0.025)))
    return _rebuilt(report, pieces)


def _lay_out(text: str, pieces: list[str], rng: Random) -> None:
    if rng.random() < 0.5:
        _wrap(text, pieces, rng.randint(45, 100))
    line_break = rng.choices(("\n", ". ", " ", "\n\n"), (12, 4, 2, 1))[0]
    if line_break == "\n":
        return
    for at, piece in enumerate(pieces):
        if piece == "\n":
            before = text[at - 1 : at]
            stopped = line_break == ". " and before == "."
            pieces[at] = "" if before == "\n" else " " if stopped else line_break


def _wrap(text: str, pieces: list[str], width: int) -> None:
    line_start = 0
    for word in re.finditer(r"\n| \S+", text):
        if word[0] == "\n" or word.end() - line_start > width:
            pieces[word.start()] = "\n"
            line_start = word.start() + 1


def _misread(text: str, pieces: list[str], rng: Random, rate: float) -> None:
    for unit in re.finditer(r"(?<=\d)( ?)cm\b", text):
        if rng.random() < rate * 15:
            pieces[unit.end() - 2] = rng.choice("eeeo")
        if unit[1] and rng.random() < rate * 8:
            pieces[unit.start()] = ""
    for at in rng.sample(range(len(pieces)), min(len(pieces), round(rate * len(pieces)))):
        piece = pieces[at]
        if piece == " ":
            between_digits = text[at - 1 : at].isdigit() and text[at + 1 : at + 2].isdigit()
            pieces[at] = rng.choice(("  " if between_digits else "", f" {rng.choice(_SPECKS)} "))
        elif piece.isalpha() and rng.random() < 0.2:
            pieces[at] = piece + " "
        elif piece in _CONFUSIONS:
            pieces[at] = rng.choice(_CONFUSIONS[piece])


def _rebuilt(report: LabelledReport, pieces: list[str]) -> LabelledReport:
    offsets = [0, *accumulate(map(len, pieces))]
    text = "".join(pieces)

    def moved(span: AnySpan) -> AnySpan:
        return replace(span, start=offsets[span.start], end=offsets[span.end])

    def trimmed(span: AnySpan) -> AnySpan:
        span = moved(span)
        return replace(span, end=span.start + len(span.quote(text).rstrip()))

    labels = report.labels
    tumours = labels.tumours and tuple(
        replace(
            tumour,
            evidence={field: tuple(map(trimmed, at)) for field, at in tumour.evidence.items()},
        )
        for tumour in labels.tumours
    )
    sizes = labels.sizes and tuple(map(trimmed, labels.sizes))
    sections = labels.sections and tuple(map(moved, labels.sections))
    labels = replace(labels, tumours=tumours, sizes=sizes, sections=sections)
    return replace(report, text=text, labels=labels)
