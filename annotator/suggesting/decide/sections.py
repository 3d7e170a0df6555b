"""Decides each line's section from the headings above it and from its own words."""

import re
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from annotator.domain.text import Section, SectionKind, Span
from annotator.reading.headings import Heading, find_headings
from annotator.suggesting.decide.combiner import Combiner
from annotator.suggesting.judge.word_votes import WordVotes, hash_words, hashed
from annotator.suggesting.words import Words

KINDS = tuple(SectionKind)
SECTION_BUCKETS = 65_521
_FEATURES_OF_LINE = (
    "since strong", "since any", "position", "unheaded", "length", "lines", "labels near",
    "labels far",
)  # fmt: skip
_FEATURES_OF_KIND = (
    "own words", "near words", "far words", "block words", "strong block words", "strong heading",
    "any heading", "next heading", "heading before last", "headed anywhere", "headed later",
    "words before", "words after",
)  # fmt: skip
SECTION_FEATURES = (
    *_FEATURES_OF_KIND,
    *_FEATURES_OF_LINE,
    *(f"{prefix} {kind}" for prefix in ("is", "under") for kind in KINDS),
)

_LINE_BREAK = re.compile(r"\n\s*|[.;]\s+|\s{4,}")
_LONGEST_LINE = 24
_ROWS_AT_ONCE = 8192  # Bounds memory on a report of hundreds of pages.
_SWITCH_COST = 1.5  # Of changing section where there is no heading.


class Lines:
    """A report's lines and sentences, with the headings in force at each."""

    def __init__(self, words: Words, furniture: Sequence[Span] = ()) -> None:
        """`furniture` is page headers and footers. They have no say, so they break no section."""
        self.words, self.furniture = words, furniture
        covered = {position for span in furniture for position in words.within(span)}
        self.headings = [
            heading
            for heading in find_headings(words.text)
            if heading.kind is not SectionKind.OTHER or covered.isdisjoint(words.within(heading))
        ]
        breaks = {found.end() for found in _LINE_BREAK.finditer(words.text)}
        breaks = {0} | breaks | {heading.start for heading in self.headings}
        firsts = sorted(
            {int(p) for p in np.searchsorted(words.starts, list(breaks))} - {len(words)}
        )
        self.ranges = [
            range(first, min(stop, first + _LONGEST_LINE))
            for start, stop in zip(firsts, [*firsts[1:], len(words)])
            for first in range(start, stop, _LONGEST_LINE)
        ]
        self.starts = [words.starts[line[0]] for line in self.ranges]

    def at(self, offset: int) -> int:
        return max(0, bisect_right(self.starts, offset) - 1)

    def last_of(self, headings: Sequence[Heading]) -> NDArray[np.intp]:
        """For each line, which of the headings is in force, from 1; 0 before the first."""
        return np.searchsorted([heading.start for heading in headings], self.starts, "right")

    def word_features(self) -> Tensor:
        hashes = hash_words(self.words.stems)
        pairs = hashes[:-1] * 31 + hashes[1:]
        features = np.zeros((len(self.ranges), 2 * _LONGEST_LINE), np.int64)
        for row, line in zip(features, self.ranges):
            row[: len(line)] = hashes[line.start : line.stop]
            row[len(line) : 2 * len(line) - 1] = pairs[line.start : line.stop - 1]
        return torch.from_numpy(features)

    def features(self, votes: WordVotes, combiner: Combiner) -> tuple[Tensor, Tensor]:
        """The combiner's input: a row for each line and kind, with the features that it knows."""
        with torch.no_grad():
            own = votes(self.word_features()).softmax(1).numpy()
        count, kinds = own.shape
        lengths = np.array([len(line) for line in self.ranges], np.float32)
        strong = [heading for heading in self.headings if heading.strong]
        last_strong, last_any = self.last_of(strong), self.last_of(self.headings)
        strong_kinds, any_kinds = _one_hot(strong), _one_hot(self.headings)
        headed_later = np.maximum.accumulate(strong_kinds[::-1])[::-1]
        of_kind = [
            own,
            _mean_nearby(own, lengths, last_strong, 2, 2),
            _mean_nearby(own, lengths, last_strong, 6, 6),
            _mean_nearby(own, lengths, last_any, count, count),
            _mean_nearby(own, lengths, last_strong, count, count),
            strong_kinds[last_strong],
            any_kinds[last_any],
            strong_kinds[last_strong + 1],
            strong_kinds[np.maximum(last_strong - 1, 0)],
            np.broadcast_to(headed_later[0], own.shape),
            headed_later[last_strong + 1],
            _mean_nearby(own, lengths, last_strong, 4, 0),
            _mean_nearby(own, lengths, last_strong, 0, 4),
        ]
        starts = np.array(self.starts)
        # A checklist is a run of "label: value" lines.
        labelled = [":" in self.words.forms[line.start : line.stop] for line in self.ranges]
        colons, evenly = np.eye(2, dtype=np.float32)[np.array(labelled, int)], np.ones_like(lengths)
        of_line = [
            np.log1p((starts - np.array([0, *(h.start for h in strong)])[last_strong]) / 100) / 3,
            np.log1p((starts - np.array([0, *(h.start for h in self.headings)])[last_any]) / 100)
            / 3,
            starts / len(self.words.text),
            last_strong == 0,
            lengths / _LONGEST_LINE,
            np.full(count, np.log(count) / 5),
            *(_mean_nearby(colons, evenly, last_strong, n, n)[:, 1] for n in (2, 6)),
        ]
        shape = (count, kinds, kinds)
        features = np.concatenate(
            [
                np.stack(of_kind, 2),
                np.broadcast_to(np.stack(of_line, 1)[:, None], (count, kinds, len(of_line))),
                np.broadcast_to(np.eye(kinds), shape),
                np.broadcast_to(strong_kinds[last_strong][:, None], shape),
            ],
            axis=2,
            dtype=np.float32,
        )
        names = np.array([hashed(name) for name in ("", *(h.name for h in self.headings))])
        tags = names[last_any][:, None] + 7919 * np.arange(kinds)
        known = features[:, :, [SECTION_FEATURES.index(name) for name in combiner.features]]
        return torch.from_numpy(known).flatten(0, 1), torch.from_numpy(tags).reshape(-1, 1)


def _one_hot(headings: Sequence[Heading]) -> NDArray[np.float32]:
    """With an empty row before the first heading and after the last."""
    rows = np.zeros((len(headings) + 2, len(KINDS)), np.float32)
    rows[np.arange(1, len(headings) + 1), [KINDS.index(h.kind) for h in headings]] = 1
    return rows


def _mean_nearby(
    values: NDArray[np.float32],
    weights: NDArray[np.float32],
    blocks: NDArray[np.intp],
    back: int,
    ahead: int,
) -> NDArray[np.float64]:
    """Over the lines within reach that are under the same heading."""
    lines = np.arange(len(values))
    firsts = np.maximum(lines - back, np.searchsorted(blocks, blocks, "left"))
    stops = np.minimum(lines + ahead + 1, np.searchsorted(blocks, blocks, "right"))
    weighted = np.vstack([np.zeros(values.shape[1]), values * weights[:, None]]).cumsum(0)
    sums = weighted[stops] - weighted[firsts]
    return sums / sums.sum(1, keepdims=True)


@torch.inference_mode()
def decide_sections(lines: Lines, votes: WordVotes, combiner: Combiner) -> tuple[Section, ...]:
    length = len(lines.words.text)
    if not lines.ranges:
        return (Section(0, length, SectionKind.OTHER),) if length else ()
    parts = zip(*(tensor.split(_ROWS_AT_ONCE) for tensor in lines.features(votes, combiner)))
    logits = torch.cat([combiner(*part) for part in parts])
    scores = logits.reshape(-1, len(KINDS)).log_softmax(1).numpy()
    scores *= np.array([min(1, len(line) / 6) for line in lines.ranges], np.float32)[:, None]
    for span in lines.furniture:
        scores[lines.at(span.start) : lines.at(span.end - 1) + 1] = 0
    headed = {lines.at(heading.start): heading for heading in lines.headings}
    path = _best_path(scores, [0.3 if n in headed else _SWITCH_COST for n in range(len(scores))])
    openings: list[tuple[int, SectionKind, bool]] = []
    for line, index in enumerate(path):
        heading = headed.get(line)
        addendum = bool(openings and openings[-1][2])
        if (
            heading
            and heading.strong
            and (heading.addendum or heading.kind is not SectionKind.COMMENT)
        ):
            addendum = heading.addendum or (addendum and heading.kind is SectionKind.DIAGNOSIS)
        if not openings or (KINDS[index], addendum) != openings[-1][1:]:
            openings.append((lines.starts[line] if line else 0, KINDS[index], addendum))
    ends = [*(start for start, _, _ in openings[1:]), length]
    return tuple(Section(start, end, *rest) for (start, *rest), end in zip(openings, ends))  # type: ignore[arg-type]


def _best_path(scores: NDArray[np.float32], switch_costs: list[float]) -> list[int]:
    totals = [0.0] * len(KINDS)
    steps = []
    for row, cost in zip(scores.tolist(), switch_costs):
        best = max(totals)
        leader = totals.index(best)
        steps.append(
            [kind if total >= best - cost else leader for kind, total in enumerate(totals)]
        )
        totals = [max(total, best - cost) + score for total, score in zip(totals, row)]
    path = [totals.index(max(totals))]
    for step in reversed(steps[1:]):
        path.append(step[path[-1]])
    return path[::-1]
