"""Which part of one organ: a subsite if one is named, .8 if a tumour spans two, else .9."""

from itertools import pairwise
from math import prod

from annotator.suggesting.decide.support import Support, is_plain, is_reported, scaled_logit
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.sites import is_general
from annotator.suggesting.words import Words

# Ways of naming a subsite, from the loosest to the most telling.
_NAMINGS = {
    "anyhow": lambda m: "procedure" not in m.cues,
    "by the procedure": lambda m: "procedure" in m.cues,
    "by a rule": lambda m: "rule" in m.cues,
    "in the diagnosis": lambda m: is_reported(m) and "procedure" not in m.cues,
    "as the tumour's site": lambda m: is_plain(m) and "tumour site" in m.cues,
}
_SPANNING = frozenset(
    ["junction", "between", "border", "boundary", "spanning", "span", "crossing", "straddling"]
)
_SEVERAL = frozenset(["multifocal", "multicentric", "bifocal", "foci", "masses", "masse"])
_ONE_PHRASE = 5  # Words between two subsites.


class Subsites:
    """The mentions of one organ's subsites. `exact` is the chance that one locates the tumour."""

    def __init__(self, support: Support, words: Words) -> None:
        self.support = {code: found for code, found in support.items() if not is_general(code)}
        self.located = {
            naming: {
                code: max((m.exact for m in found if holds(m)), default=0.0)
                for code, found in self.support.items()
            }
            for naming, holds in _NAMINGS.items()
        }
        mentions = sorted({m for found in self.support.values() for m in found}, key=_order)
        pairs = [
            (one, other)
            for one, other in pairwise(mentions)
            if 0 <= other.first - one.stop <= _ONE_PHRASE and one.codes != other.codes
        ]
        spanned = [
            (one, other)
            for one, other in pairs
            if not _SPANNING.isdisjoint(words.stems[max(0, one.first - 4) : other.stop])
        ]
        self._shared = {
            "two in a phrase": _likeliest(pairs),
            "two spanned": _likeliest(spanned),
            "two that touch": _likeliest([p for p in pairs if not p[1].cues & {"rule"}]),
            "several tumours": float(not _SEVERAL.isdisjoint(words.stems)),
        }

    def rival_of(self, code: str) -> str:
        located = self.located["anyhow"]
        return max(located.keys() - {code}, key=lambda other: (located[other], other), default="")

    def features(self, code: str) -> dict[str, float]:
        shape = "general" if is_general(code) else "overlap" if code[-1] == "8" else "subsite"
        features = {shape: 1.0} | {f"{shape} {name}": v for name, v in self._shared.items()}
        for naming, located in self.located.items():
            own = located.get(code, 0.0)
            others = sorted((v for other, v in located.items() if other != code), reverse=True)
            first, second, *_ = [*others, 0.0, 0.0]
            # A named .8 competes as any subsite does.
            features[f"named {naming}"] = own
            features[f"alone named {naming}"] = own * prod(1 - other for other in others)
            features[f"{shape} with a rival named {naming}"] = first
            features[f"{shape} with two rivals named {naming}"] = second
            if naming == "anyhow":
                features["named logit"] = scaled_logit(own) + 1.5 if own else 0.0
                features[f"{shape} rival logit"] = scaled_logit(first) + 1.5
        totals = {c: sum(m.exact**2 for m in found) for c, found in self.support.items()}
        features["share of the naming"] = totals.get(code, 0) / (0.3 + sum(totals.values()))
        return features


def _order(mention: Mention) -> tuple[int, int, tuple[str, ...]]:
    return mention.first, mention.stop, mention.codes


def _likeliest(pairs: list[tuple[Mention, Mention]]) -> float:
    return max(((one.exact * other.exact) ** 0.5 for one, other in pairs), default=0.0)
