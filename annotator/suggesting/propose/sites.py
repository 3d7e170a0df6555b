"""Mentions of a site: the catalogue's terms, clock positions and distances from the anal verge."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from annotator.domain.fields import Field
from annotator.domain.text import Span
from annotator.suggesting.measurements import NUMBER_WORDS
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.words import TOKEN, Words, stem
from annotator.vocabulary.catalogue import Catalogue, Term

_SKIPPED = frozenset(["of", "the", "-", ",", "/", "(", ")", "."])
_ONE_ORGAN = {"C01": "C02", "C19": "C18", "C20": "C18", "C55": "C54", "C12": "C13", "C41": "C40"}
_NOT_PLACES = frozenset(["necrosis", "cavitation", "ulceration"])  # As in "central necrosis".
_IDIOMS = frozenset(
    ["at hand", "other hand", "one hand", "heart rate", "oral contraceptive", "epiploic appendix"]
)
_PROCEDURE = re.compile(r"(?:tomy|scopy|plasty|resection|excision|whipple|billroth)$")
_SIDES = {"right": "1", "rt": "1", "dexter": "1", "left": "2", "lt": "2", "sinister": "2"}
_SIDED = {"rul": "1", "rml": "1", "rll": "1", "lul": "2", "lll": "2", "lingula": "2"}
_BOTH = {"bilateral": "4", "bilaterally": "4", "both": "4", "midline": "5"}

_HOURS = {word: value for word, value in NUMBER_WORDS.items() if value <= 12}
_HOUR = rf"(?:1[0-2]|0?[1-9]|\b(?:{'|'.join(_HOURS)}))"
_CLOCK = re.compile(
    rf"(?P<label>\b(?:clock position[.:]? |at (?:the )?hour |at (?=\d\d? ?h\b)))?"
    rf"(?<![\d.:/])(?P<hour>{_HOUR})(?:[:.](?P<minutes>00|30))?"
    rf"(?:\s?(?:-|to|/|and)\s?(?P<until>{_HOUR})(?::[03]0)?)?"
    r"(?:[\s.-]{0,3}[o0]\s?['’`´\"]?\s?c[l1I]ock| ['’]clock|\s?o['/]?c\b"
    r"|(?<=:[03]0)(?!\s?[ap]\.?m|:?\d)"
    r"|(?(label)(?: ?h)?\b(?![.:]\d)|(?!)))",
    re.I,
)
_QUADRANTS = {  # By quarter of the dial, clockwise from 12.
    "1": ("C50.2", "C50.3", "C50.5", "C50.4"),
    "2": ("C50.4", "C50.5", "C50.3", "C50.2"),
}
_VERGE = re.compile(
    r"(?<![\d.])(\d{1,3}(?:\.\d)?)\s?[ce]m\.?\s+(?:from|above|proximal to|ab)\s+(?:the\s+)?"
    r"(?:anal verge|anus|ano|verge)|\b(?:at|@)\s?(\d{1,3})\s?[ce]m\b(?! from)",
    re.I,
)
_SEGMENT_UP_TO_CM = (
    (3.9, "C21.0"), (15, "C20.9"), (17, "C19.9"), (57, "C18.7"),
    (82, "C18.6"), (132, "C18.4"), (147, "C18.2"), (200, "C18.0"),
)  # fmt: skip


def organ_of(site: str) -> str:
    return _ONE_ORGAN.get(site[:3], site[:3])


def is_general(site: str) -> bool:
    """Whether it is an organ with no subsite given. The rectum ends in 9, yet is a subsite."""
    return site[-1] == "9" and site not in ("C19.9", "C20.9", "C01.9", "C12.9")


class SiteFinder:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        # Keys have no spaces, so that "brain stem" and "brainstem" are one term.
        self._terms: dict[str, list[Term]] = defaultdict(list)
        for term in catalogue.terms(Field.SITE):
            parts = TOKEN.findall(term.text.lower())
            self._terms["".join(stem(p) for p in parts if p not in _SKIPPED)].append(term)
        self._openings = {key[:length] for key in self._terms for length in range(1, len(key) + 1)}

    def find(self, words: Words, implied_organs: set[str], sides: list[Mention]) -> list[Mention]:
        """A term such as "upper lobe" counts only in an organ that is named or implied."""
        matches = list(self._matches(words))
        named = {organ_of(t.code) for _, terms in matches for t in terms if not t.dependent}
        organs = named | implied_organs
        mentions: list[Mention] = []
        outer = None
        for positions, terms in matches:
            usable = [term for term in terms if organ_of(term.code) in organs]
            codes = tuple(dict.fromkeys(term.code for term in usable))
            inside = outer is not None and positions[-1] < outer.stop
            if not codes or (inside and outer and set(outer.codes) <= set(codes)):
                continue
            if not _NOT_PLACES.isdisjoint(words.stems[positions[-1] + 1 : positions[-1] + 3]):
                codes = tuple(term.code for term in usable if not term.dependent)
            if not codes or _is_idiom(words, positions):
                continue
            # "Inner quadrant" says nothing of its own in "upper inner quadrant".
            if inside and outer and codes[0][-1] == "8" and codes[0][:3] == outer.codes[0][:3]:
                continue
            around = set(map(organ_of, outer.codes if outer else ()))
            held = {
                "dependent": all(term.dependent for term in usable),
                "covered": inside,
                "in another organ's name": inside and around.isdisjoint(map(organ_of, codes)),
                "procedure": _PROCEDURE.search(words.stems[positions[-1]]),
            }
            cues = {cue for cue, holds in held.items() if holds}
            mentions.append(Mention(Field.SITE, positions, codes, cues))
            outer = outer if inside else mentions[-1]
        if "C50" in organs:
            mentions += self._clock_positions(words, sides)
        if organs & {"C18", "C21"}:
            mentions += self._distances(words)
        return mentions

    def _matches(self, words: Words) -> Iterator[tuple[tuple[int, ...], list[Term]]]:
        stems = words.stems
        for first, word in enumerate(stems):
            if word not in self._openings or word in _SKIPPED:
                continue
            key, found = "", []
            for position in range(first, min(len(stems), first + 10)):
                if stems[position] not in _SKIPPED:
                    key += stems[position]
                    if key not in self._openings:
                        break
                    if key in self._terms and (position == first or len(key) > 6):
                        found.append((tuple(range(first, position + 1)), self._terms[key]))
            yield from reversed(found)

    def _clock_positions(self, words: Words, sides: list[Mention]) -> Iterator[Mention]:
        side_at = {side.first: side.codes[0] for side in sides if side.codes[0] in _QUADRANTS}
        usual = Counter(side_at.values()).most_common(1)
        for found in _CLOCK.finditer(words.text, words.part.start, words.part.end):
            positions = words.within(Span(found.start("hour"), found.end()))
            around = sorted(range(-12, 7), key=lambda step: abs(step + 0.1))
            near = (side_at.get(positions[0] + step) for step in around)
            side = next(filter(None, near), usual[0][0] if usual else None)
            hour = _hour(found["hour"]) + (found["minutes"] == "30") / 2
            if found["until"]:
                hour += ((_hour(found["until"]) - hour + 6) % 12 - 6) / 2
            if hour % 3 == 0:
                code, breast = "C50.8", "breast"
            elif side:
                code = _QUADRANTS[side][int(hour % 12 // 3)]
                breast = "right breast" if side == "1" else "left breast"
            else:
                continue
            reason = f"{breast}, {hour % 12 or 12:g} o'clock: {self._part(code)}"
            yield Mention(Field.SITE, tuple(positions), (code,), {"rule"}, reason)

    def _distances(self, words: Words) -> Iterator[Mention]:
        for found in _VERGE.finditer(words.text, words.part.start, words.part.end):
            cm = float(found[1] or found[2])
            if code := next((code for limit, code in _SEGMENT_UP_TO_CM if cm <= limit), None):
                positions = tuple(words.within(Span(*found.span())))
                reason = f"{cm:g} cm from the anal verge: {self._part(code)}"
                yield Mention(Field.SITE, positions, (code,), {"rule"}, reason)

    def _part(self, code: str) -> str:
        name = self._catalogue.name_of(Field.SITE, code).removesuffix(", NOS")
        return name.rpartition(", ")[2].lower()


def _hour(written: str) -> int:
    return _HOURS.get(written.lower()) or int(written)


def _is_idiom(words: Words, positions: tuple[int, ...]) -> bool:
    at = positions[0]
    pairs = (words.stems[max(0, at - 1) : at + 1], words.stems[at : at + 2])
    return len(positions) == 1 and any(" ".join(pair) in _IDIOMS for pair in pairs)


def find_sides(words: Words) -> list[Mention]:
    codes = _SIDES | _SIDED | _BOTH
    mentions = []
    for position, form in enumerate(words.forms):
        code = codes.get(form)
        if form in ("r", "l") and words.text[words.starts[position]].isupper():
            following = [f for f in words.forms[position + 1 : position + 3] if f not in ").-"]
            if following and len(following[0]) > 2 and following[0].isalpha():
                code = "1" if form == "r" else "2"
        if code:
            cues = {"initial"} if len(form) == 1 else set()
            mentions.append(Mention(Field.LATERALITY, (position,), (code,), cues))
    return mentions
