"""Turns the phrase banks into sentences, and words measurements."""

import re
import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from random import Random

from annotator.bundled import bundled

Facts = Mapping[str, str | Callable[[], str]]

_CHOICE = re.compile(r"\[([^\[\]]*\|[^\[\]]*)\]")
_SLOT = re.compile(r"\$([a-z_]+)")


@cache
def phrase_tables() -> dict[str, dict[str, str]]:
    file = bundled("resources") / "training" / "everyday_phrases.toml"
    return tomllib.loads(file.read_text(encoding="utf-8"))


@cache
def bank(name: str, held_out: bool) -> tuple[str, ...]:
    """A bank with no held-out lines, such as a list of organs, serves both sets."""
    lines = phrase_tables()["banks"][name].splitlines()
    kept_back = tuple(line[1:] for line in lines if line.startswith("!"))
    usual = tuple(line for line in lines if not line.startswith("!"))
    return kept_back if held_out and kept_back else usual


class Voice:
    """One report's writer, who keeps to one unit and one spelling."""

    def __init__(self, rng: Random, held_out: bool) -> None:
        self.rng = rng
        self.held_out = held_out
        self.british = self.chance(0.3)
        self._in_mm = self.chance(0.85 if self.british else 0.15)
        self._before_unit = "" if self.chance(0.2) else " "
        self._times = rng.choice((" x ", " x ", " x ", "x", " X ", " by "))
        self._fillers: Facts = {
            "n": lambda: str(rng.randint(1, 9)),
            "year": lambda: str(rng.randint(2003, 2020)),
            "date": lambda: f"{rng.randint(1, 12)}/{rng.randint(1, 12)}/{rng.randint(2021, 2025)}",
            "gap": lambda: self.measure(rng.randint(1, 9)),
            "core": lambda: self.measure(rng.randint(7, 22)),
            "length": lambda: self.measure(rng.randint(10, 70)),
            "small_dimensions": lambda: self.measure(rng.randint(5, 25), 3),
        }

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def say(self, template: str, facts: Facts | None = None) -> str:
        """Makes every choice and fills every slot. A fact's own text is taken as it is."""
        known = facts or {}

        def fill(slot: re.Match[str]) -> str:
            value = known.get(slot[1], self._fillers.get(slot[1]))
            if value is None:
                return self.say(self.rng.choice(bank(slot[1], self.held_out)), known)
            return value if isinstance(value, str) else value()

        made = 1
        while made:
            template, made = _CHOICE.subn(lambda at: self.rng.choice(at[1].split("|")), template)
        return _SLOT.sub(fill, template).replace("¶", "\n")

    def measure(self, mm: int, dimensions: int = 1) -> str:
        """A measurement whose greatest dimension is `mm`."""
        smaller = [max(1, round(mm * self.rng.uniform(0.3, 1))) for _ in range(dimensions - 1)]
        lengths = [mm, *sorted(smaller, reverse=True)]
        if self.chance(0.15):
            self.rng.shuffle(lengths)
        numbers = (str(length) if self._in_mm else f"{length / 10:.1f}" for length in lengths)
        return self._times.join(numbers) + self._before_unit + ("mm" if self._in_mm else "cm")

    def spell(self, text: str) -> str:
        if self.british:
            for american, british in phrase_tables()["spellings"].items():
                text = re.sub(f"(?<![Oo]){american}", british, text)
        return text
