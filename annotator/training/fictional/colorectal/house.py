"""One author's habits of wording, drawn from the phrase banks.

In a bank's file, `== name` starts a bank and each line is a phrase; an indented line continues the
one above after a line break. `[a|b|]` is a choice, `$name` is a fact or else another bank (`$Name`
with a capital), and `~` joins two parts. A phrase after `* ` is held out: a held-out author uses
only those where a bank has any, and other authors never do.
"""

import re
from collections.abc import Sequence
from functools import cache
from random import Random
from typing import TypeVar

from annotator.bundled import bundled

T = TypeVar("T")

_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_SLOT = re.compile(r"\$([A-Za-z]+(?:_[a-z]+)*)")
_BRITISH = {
    "cecum": "caecum", "cecal": "caecal", "tumor": "tumour", "hemorrh": "haemorrh",
    "anemia": "anaemia", "meter": "metre", "esophag": "oesophag", "fecal": "faecal",
    "diarrhea": "diarrhoea", "favor": "favour", "labeled": "labelled",
}  # fmt: skip
_AMERICAN = re.compile("(?<!dia)(?:" + "|".join(_BRITISH) + ")")
_NUMBER_WORDS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
    "twenty",
)  # fmt: skip
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")


@cache
def phrase_banks(held_out: bool) -> dict[str, list[str]]:
    banks: dict[str, list[str]] = {}
    for file in sorted((bundled("resources") / "training" / "colorectal_phrases").glob("*.txt")):
        for block in re.split(r"^== ", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            name, *phrases = re.split(r"\n(?! )", block.strip())
            phrases = [re.sub(r"\n {1,2}", "\n", phrase) for phrase in phrases if phrase]
            starred = [phrase[2:] for phrase in phrases if phrase.startswith("* ")]
            common = [phrase for phrase in phrases if not phrase.startswith("* ")]
            banks[name] = starred if held_out and starred else common
    return banks


class House:
    """Writes one report, and tends to repeat its own choices as real templates do."""

    def __init__(self, rng: Random, held_out: bool, british: bool) -> None:
        self.rng, self.british = rng, british
        self._banks = phrase_banks(held_out)
        self._habits: dict[str, str] = {}
        self._consistency = rng.choice((0.2, 0.6, 0.9))
        self._unit = rng.choices(("mm", "cm", "mixed", "words"), (60, 12, 24, 4))[0]
        self._gap = rng.choices((" ", ""), (3, 1))[0]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, options: Sequence[T]) -> T:
        return self.rng.choice(options)

    def maybe(self, probability: float, bank: str, **facts: str) -> str:
        return self.say(bank, **facts) if self.chance(probability) else ""

    def say(self, bank: str, **facts: str) -> str:
        return self._filled(self.pick(self._banks[bank]), facts)

    def habit(self, bank: str, **facts: str) -> str:
        """Usually the phrase that this author used last time."""
        if bank in self._habits and not self.chance(self._consistency):
            del self._habits[bank]
        return self.always(bank, **facts)

    def always(self, bank: str, **facts: str) -> str:
        if bank not in self._habits:
            self._habits[bank] = self.pick(self._banks[bank])
        return self._filled(self._habits[bank], facts)

    def finish(self, text: str) -> str:
        """Tidy what empty slots left behind."""
        if self.british:
            text = _AMERICAN.sub(lambda word: _BRITISH[word[0]], text)
        text = re.sub(r"(?<=\S) {2}(?=\S)", " ", text.replace("¦", "|"))
        text = re.sub(r" +(?=[.,;)](?!\d))|(?<=\() | +$", "", text, flags=re.MULTILINE)
        text = re.sub(r"\(\)|,(?=[,.])|(?<=\.)\.|(?<=\n) (?=\S)", "", text)
        return re.sub(r"\n{3,}", "\n\n", text)

    def number(self, count: int) -> str:
        return _NUMBER_WORDS[count] if self.chance(0.7) else str(count)

    def measure(self, mm: float, low: float | None = None, dimensions: int = 1) -> str:
        """A measurement whose greatest dimension, or upper end, is `mm`."""
        in_words = self._unit == "words" and dimensions == 1 and not low
        if in_words and mm == int(mm) and mm <= 20:
            if mm in (10, 20) and self.chance(0.6):
                return f"{_NUMBER_WORDS[int(mm) // 10]} centimeter{'s' * (mm > 10)}"
            return f"{_NUMBER_WORDS[int(mm)]} millimeter{self.pick(('', 's'))}"
        in_cm = self._unit == "cm" or (self._unit == "mixed" and (mm >= 10 or dimensions > 1))
        values = [mm] + [
            max(1, round(mm * self.rng.uniform(0.3, 1))) for _ in range(dimensions - 1)
        ]
        if self.chance(0.15):
            self.rng.shuffle(values)
        spelled = self.pick(("{:.1f}", "{:.1f}", "{:g}")) if in_cm else "{:g}"
        numbers = [spelled.format(v / 10 if in_cm else v) for v in ([low, mm] if low else values)]
        joint = self.pick(("-", "-", " to ", "–", " - ") if low else (" x ", " x ", "x", " × "))
        text = joint.join(numbers)
        if in_cm and self.chance(0.04):
            text = text.replace(".", ",") if self.british else text.replace("0.", ".", mm < 10)
        return text + self._gap + ("cm" if in_cm else "mm")

    def _filled(self, phrase: str, facts: dict[str, str]) -> str:
        while _CHOICE.search(phrase):
            phrase = _CHOICE.sub(lambda choice: self.pick(choice[1].split("|")), phrase)

        def value(slot: re.Match[str]) -> str:
            name = slot[1].lower()
            text = facts[name] if name in facts else self._filled_bank(name, facts)
            return text[:1].upper() + text[1:] if slot[1][0].isupper() else text

        return _SLOT.sub(value, phrase).replace("~", "").replace("≈", "~")

    def _filled_bank(self, name: str, facts: dict[str, str]) -> str:
        return self._filled(self.pick(self._banks[name]), facts)


def jar_label(scheme: str, position: int) -> str:
    return {"A": chr(ord("A") + position), "1": str(position + 1), "I": _ROMAN[position]}[scheme]


def marked(words: str, mm: float, lesion: int, kind: str = "") -> str:
    """A lesion's size in the notation of `markup`."""
    return f"{{{words}|{mm:g}{kind}#{lesion}}}"
