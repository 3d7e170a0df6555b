"""A small recurrent network that reads every word of a report and scores each mention.

It costs a thirtieth of the transformer for a word, so it can take in the context that passages
leave out. It is told which words are mentions, which lets all subsites share what is learned.
"""

from functools import lru_cache
from math import log2

import numpy as np
import torch
from msgspec import Struct
from torch import Tensor, nn

from annotator.domain.fields import LEARNED_FIELDS, Field
from annotator.suggesting.judge.word_votes import Hashes, hashed
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal
from annotator.suggesting.propose.sites import is_general

WIDTH, KNOWN_FEATURES = 96, 16_384
WINDOW, MARGIN = 256, 32  # Words. Those in a margin are only context for the others.
SPELLING = 3  # A word's first features tell which word it is; the others, how it stands.
_WORD_FEATURES = SPELLING + 3 + len(LEARNED_FIELDS)
_MENTION_FEATURES = 12
_WINDOWS_A_PASS = 32


class Page(Struct):
    """A report as hashed features."""

    words: Hashes
    mentions: Hashes
    places: Hashes  # Each mention's first word, last word and field.


def page_of(proposal: Proposal) -> Page:
    words, text = proposal.words, proposal.words.text
    features = np.zeros((len(words), _WORD_FEATURES), np.int64)
    features[:, : SPELLING + 2] = np.array(
        [
            (*_spelling(stem), _case(text[start:end]), _gap(text[previous:start]))
            for stem, start, end, previous in zip(
                words.stems, words.starts, words.ends, [0, *words.ends]
            )
        ]
    ).reshape(-1, SPELLING + 2)
    for section in proposal.sections:
        within = words.within(section)
        features[within.start : within.stop, SPELLING + 2] = hashed(f"in {section.kind}")
    mentions = proposal.all_mentions()
    own = np.zeros((len(mentions), _MENTION_FEATURES), np.int64)
    places = np.zeros((len(mentions), 3), np.int64)
    for row, mention in enumerate(mentions):
        field, kind = LEARNED_FIELDS.index(mention.field), _kind(mention)
        features[list(mention.positions), SPELLING + 3 + field] = hashed(f"part of {kind}")
        names = [kind, f"{mention.field} {mention.section}"]
        names += [f"{mention.field} {cue}" for cue in sorted(mention.cues)]
        own[row, : len(names)] = [hashed(name) for name in names[:_MENTION_FEATURES]]
        places[row] = mention.first, mention.stop - 1, field
    return Page(features, own, places)


@lru_cache(maxsize=100_000)
def _spelling(stem: str) -> tuple[int, int, int]:
    if stem[0].isdigit():
        shape = "decimal" if "." in stem else f"{min(len(stem), 5)} digits"
        return hashed(stem if len(stem) <= 2 else shape), hashed(f"number {shape}"), 0
    if len(stem) < 5:
        return hashed(stem), 0, 0
    return hashed(stem), hashed(f"{stem[:4]}-"), hashed(f"-{stem[-3:]}")


def _case(written: str) -> int:
    return hashed("in capitals") if written.isupper() else hashed("capital") * written[:1].isupper()


def _gap(before: str) -> int:
    return hashed("new line") if "\n" in before else hashed("no space") * (not before)


def _kind(mention: Mention) -> str:
    if mention.field is Field.SITE:
        return "an organ" if all(map(is_general, mention.codes)) else "a subsite"
    if mention.measurement:
        return f"a size near {2 ** round(log2(max(1, mention.measurement.mm)))}"
    return f"a {mention.field}"


class RecurrentReader(nn.Module):
    known: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("known", torch.zeros(KNOWN_FEATURES, dtype=torch.int64))
        self.vectors = nn.EmbeddingBag(KNOWN_FEATURES, WIDTH, mode="sum", padding_idx=0)
        self.layers = nn.ModuleList(
            nn.LSTM(inputs, WIDTH, batch_first=True, bidirectional=True)
            for inputs in (WIDTH, 2 * WIDTH)
        )
        self.dropout = nn.Dropout(0.25)
        self.hidden = nn.Linear(5 * WIDTH, 2 * WIDTH)
        self.output = nn.Linear(2 * WIDTH, 2 * len(LEARNED_FIELDS))

    def rows_of(self, features: Hashes) -> Tensor:
        """`known` is sorted and starts with 0, whose row stands for any unknown feature."""
        hashes = torch.from_numpy(features)
        rows = torch.searchsorted(self.known, hashes).clamp(max=KNOWN_FEATURES - 1)
        return rows * (self.known[rows] == hashes)

    def states(self, windows: Tensor) -> Tensor:
        """For each word of each window, given as rows."""
        words = self.vectors(windows.flatten(0, 1)).unflatten(0, windows.shape[:2])
        lower = self._dropped(self.layers[0](self._dropped(words))[0])
        return lower + self.layers[1](lower)[0]

    def _dropped(self, states: Tensor) -> Tensor:
        """One mask for a whole window, which costs far less than one for each word."""
        return states * self.dropout(torch.ones_like(states[:, :1])) if self.training else states

    def forward(self, states: Tensor, mentions: Tensor, places: Tensor) -> Tensor:
        """The logits of `about` and `exact`. `states` has one row a word."""
        first, last, field = places.T
        around = torch.cat([states[first], states[last], self.vectors(mentions)], dim=1)
        hidden = self.dropout(nn.functional.gelu(self.hidden(self.dropout(around))))
        return self.output(hidden).unflatten(1, (-1, 2))[torch.arange(len(field)), field].float()

    @torch.inference_mode()
    def score(self, page: Page) -> Tensor:
        if not len(page.places):
            return torch.zeros(0, 2)
        rows, stride = self.rows_of(page.words), WINDOW - 2 * MARGIN
        padded = nn.functional.pad(rows, (0, 0, MARGIN, MARGIN + -len(rows) % stride))
        windows = padded.unfold(0, WINDOW, stride).transpose(1, 2)
        states = [self.states(some)[:, MARGIN:-MARGIN] for some in windows.split(_WINDOWS_A_PASS)]
        places = torch.from_numpy(page.places)
        return self(torch.cat(states).flatten(0, 1), self.rows_of(page.mentions), places)


def read_through(proposal: Proposal, reader: RecurrentReader) -> None:
    """Before the skim, which settles each mention's scores."""
    scores = reader.score(page_of(proposal)).sigmoid().tolist()
    for mention, (about, exact) in zip(proposal.all_mentions(), scores):
        mention.recurrent = (about, exact)
