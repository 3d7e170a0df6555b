"""Lays a drafted report out in one of many house styles, as marked-up text."""

import re
from string import ascii_uppercase

from msgspec import Struct

from annotator.training.fictional.everyday_phrases import Voice

_MARKS = {
    "history": "H", "specimen": "O", "frozen": "O", "gross": "G", "microscopic": "M",
    "diagnosis": "D", "synoptic": "S", "comment": "C",
}  # fmt: skip
_ORDERS = (
    "history specimen frozen gross microscopic synoptic diagnosis comment",
    "specimen history gross frozen microscopic diagnosis synoptic comment",
    "diagnosis comment synoptic history specimen frozen gross microscopic",
    "history specimen diagnosis synoptic comment frozen gross microscopic",
    "specimen diagnosis synoptic microscopic comment gross frozen history",
)
_HEADINGS = ("{}:\n", "{}:\n", "{}: ", "{}: ", "{}\n", "{}\n", "{} - ", "{}  ", "")
_HELD_OUT_HEADINGS = ("== {} ==\n", "{} >> ", "[{}] ")
_PART_LABELS = ("{letter}. ", "{letter}) ", "{number}. ", "{number}) ", "Part {letter}: ", "")


class Part(Struct):
    """One container, and what is found in it."""

    specimen: str
    diagnosis: list[str]
    gross: list[str]


class Draft(Struct):
    """A report's sentences, with their size and evidence marks."""

    parts: list[Part] = []
    history: list[str] = []
    frozen: list[str] = []
    microscopic: list[str] = []
    synoptic: list[str] = []
    comment: list[str] = []
    addendum: str = ""
    addendum_mark: str = "D"


def lay_out(draft: Draft, voice: Voice) -> str:
    rng = voice.rng
    contents = _part_sections(draft.parts, voice) | {
        "history": _prose(draft.history),
        "frozen": _prose(draft.frozen),
        "microscopic": _prose(draft.microscopic),
        "synoptic": "\n".join(draft.synoptic),
        "comment": _prose(draft.comment),
    }
    style = rng.choice(_HELD_OUT_HEADINGS if voice.held_out else _HEADINGS)
    capitals = voice.chance(0.55)

    def section(name: str, mark: str, content: str) -> str:
        # Without its heading, nobody could tell a frozen section or an addendum from the diagnosis.
        pattern = style or ("{}: " if name in ("frozen", "addendum", "history") else "")
        heading = voice.say(f"${name}_heading")
        return f"<{mark}>{pattern.format(heading.upper() if capitals else heading)}{content}"

    order = rng.choice(_ORDERS).split()
    blocks = [section(name, _MARKS[name], contents[name]) for name in order if contents[name]]
    if voice.chance(0.3):
        blocks.append(voice.say("<O>$footer"))
    if draft.addendum:
        addendum = section("addendum", draft.addendum_mark + "+", _prose([draft.addendum]))
        blocks.insert(0 if voice.chance(0.2) else len(blocks), addendum)
    if voice.chance(0.3):
        blocks.insert(0, voice.say("<O>$letterhead"))
    text = voice.spell(rng.choice(("\n", "\n", "\n\n", "\n\n", " ")).join(blocks))
    text = re.sub(r"(?<=[a-z,.]) {2,}(?=[a-z])", " ", text)
    return _upper(text) if voice.chance(0.08) else text


def _part_sections(parts: list[Part], voice: Voice) -> dict[str, str]:
    label = voice.rng.choice(_PART_LABELS) if len(parts) > 1 or voice.chance(0.2) else ""
    lead, between = voice.rng.choice(
        ((":\n- ", "\n- "), (":\n", "\n"), (": ", ". "), (" - ", "; "), (":\n    ", ".\n    "))
    )
    listed = voice.chance(0.35)
    # A lone specimen that is listed above is often not named again.
    named = not listed or len(parts) > 1 or voice.chance(0.5)
    specimens, diagnoses, gross = [], [], []
    for at, part in enumerate(parts):
        start = label.format(letter=ascii_uppercase[at], number=at + 1)
        specimen = start + _sentence(part.specimen)
        lines = between.join(map(_sentence, part.diagnosis)) + voice.say("[.|.|]")
        specimens.append(specimen)
        diagnoses.append(specimen + lead + lines if named else lines)
        if part.gross:
            gross.append(start + _prose(part.gross))
    diagnosis = "\n".join(diagnoses)
    return {
        "specimen": "\n".join(specimens) if listed else "",
        "diagnosis": _upper(diagnosis) if voice.chance(0.25) else diagnosis,
        "gross": "\n".join(gross),
    }


def _prose(sentences: list[str]) -> str:
    return " ".join(map(_sentence, sentences))


def _sentence(words: str) -> str:
    return re.sub(r"^\{?[a-z](?![A-Z\d])", lambda first: first[0].upper(), words.strip())


def _upper(text: str) -> str:
    return re.sub(r"\|[^{}]*\}", lambda label: label[0].lower(), text.upper())
