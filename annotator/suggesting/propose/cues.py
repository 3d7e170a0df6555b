"""Marks a mention that is negated, doubted, historic and so on. Evidence, never a verdict."""

import re
from functools import cache

from annotator.domain.fields import Field
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.words import Words
from annotator.vocabulary.reportability import ambiguous_terms

_BREAK = re.compile(r"^.* (?:[.;]|but|however|with|shows?|showing) ")
_BEFORE = {
    "negated": r"\b(?:no|not|without|negative for|free (?:of|from)|absence of|uninvolved by"
    r"|clear of|nor|against|exclude[sd]?|rather than|insufficient for|short of)\b"
    r"(?! special| specific| otherwise)",
    "historic": r"\b(?:history|hx|h / o|previous(?:ly)?|prior|status post|s / p|known|mother"
    r"|father|sister|brother|family)\b",
    "metastatic": r"\b(?:metasta\w+|secondary|involve\w+ by)\b",
    "invasive": r"(?<!non )(?<!non - )\b(?:invasive|infiltrat\w+|microinvasive)(?: \S+){0,3} $",
    "origin": r"\b(?:primary|origin|arising|originating|from|consistent with|favou?r\w*)\b",
    "predominant": r"\bpredominant\w*(?: \S+)? $",
    "labelled": r"\b(?:site|location|locali[sz]ation|quadrant|position|type|diagnosis)"
    r"(?: \( s \))? [:-](?: [^:]+)? $",
    "tumour site": r"\b(?:tumou?r|lesion(?:al)?|primary|anatomic|carcinoma) (?:site|locat\w+)"
    r"(?: \( s \))? [:.-](?: [^:]+)? $"
    r"|\b(?:site|location) of (?:the )?(?:tumou?r|lesion|carcinoma)",
    "specimen name": r"\b(?:specimen(?: type)?|procedure|operation) [:-](?: [^:]+)? $",
    "margin": r"\bmargins?(?: \S+){0,4} (?:at|toward\w*) $",
    "landmark": r"\b(?:from|distal to|proximal to|along|extend\w+ (?:in)?to"
    r"|infiltration of|invades)(?: the)? $",
    "minor": r"\b(?:focal(?:ly)?|partly|partially|partim|minor|areas?|foci)(?: \S+){0,2} $",
}
_AFTER = {
    "negated": r"^(?: \S+){0,3}? (?:(?:is|are|was) )?(?:not (?:identified|seen|present|found)"
    r"|absent|(?:: )(?:no|none|negative)\b|excluded)",
    "doubtful": r"^(?: \S+){0,3}? (?:cannot be|can not be|is not|not) (?:\w+ )?(?:ruled|excluded)"
    r"|^ \?",
    "origin": r"^(?: \S+)? (?:primary|origin)",
    "predominant": r"^(?: \S+){0,2} predomina",
    "minor": r"^(?: \S+)? (?:features?|differentiation|component|areas?|change)",
    "margin": r"^(?: \S+){0,2} margins?",
    "describes": r"^ (?:necrosis|scar\w*|ulcer\w*|cavit\w+|hemorrhag\w+|area|fibros\w+|invasion"
    r"|nuclei|cores?|arter\w+|vein|vessels?|cyst\w*|[\d.]+ x)\b",
    "node": r"^(?: \S+){0,2} (?:lymph|nodes?)",
}
# Within a few words on either side, across stray full stops.
_NEAR = {
    "near tumour": "tumor mass lesion carcinoma adenocarcinoma cancer neoplasm nodule idc located "
    "centered arising situated involving",
    "near sampling": "representative random section submitted cassette block sampled uninvolved",
    "near orientation": "suture stitch inked ink oriented orientation designating marking tagged",
    "near distance": "from closest nearest away",
}
_NEAR_CUES = {word: cue for cue, words in _NEAR.items() for word in words.split()}
_NEAR_WORDS = 6
_AXES = (
    r"length|long|width|wide|thick\w*|height|high|base|diameter|circumferen\w+|dimensions?"
    r"|(?:medial|lateral|superior|inferior|anterior|posterior|superficial|deep)(?:ly)?|ap|ml|si"
)
_AXIS = re.compile(rf"\b(?:{_AXES})\b")
_ONLY_AXES = re.compile(
    rf"(?:(?:{_AXES}|in|is|and|x|by|up|to|from|a|of|with|maxim\w+|greatest|additional|[.,:;()-]) )*"
)


@cache
def _patterns() -> tuple[list[tuple[str, re.Pattern[str]]], ...]:
    doubts = [re.escape(term) for term, counts in ambiguous_terms().items() if not counts]
    before = _BEFORE | {"doubtful": rf"\b(?:{'|'.join(doubts)}|r / o|versus|vs|differential)\b|\?"}
    return tuple([(cue, re.compile(p)) for cue, p in side.items()] for side in (before, _AFTER))


def add_cues(mention: Mention, words: Words) -> None:
    patterns_before, patterns_after = _patterns()
    # Each side is taken with one of the mention's own words, so that a break beside it shows.
    preceding = words.punctuated(mention.first - 9, mention.first + 1)[:-1]
    following = words.punctuated(mention.stop - 1, mention.stop + 7)[1:]
    before = f" {' '.join(form for _, form in preceding)} "
    clause = _BREAK.sub(" ", before.replace("consistent with", "favor"))
    after = " " + " ".join(form for _, form in following).partition(" . ")[0]
    mention.cues.update(cue for cue, pattern in patterns_before if pattern.search(clause))
    mention.cues.update(cue for cue, pattern in patterns_after if pattern.match(after))
    if mention.field is Field.SITE:
        near = words.stems[max(0, mention.first - _NEAR_WORDS) : mention.stop + _NEAR_WORDS]
        mention.cues.update(_NEAR_CUES[word] for word in near if word in _NEAR_CUES)


def continues_dimensions(previous: Mention, mention: Mention, words: Words) -> bool:
    """The width in "5 cm in length and 4 cm in width" belongs to whatever has that length."""
    if mention.first - previous.stop > 9:
        return False
    between = " ".join(words.forms[previous.stop : mention.first])
    after = " ".join(words.forms[mention.stop : mention.stop + 4])
    return bool(_ONLY_AXES.fullmatch(f"{between} ") and _AXIS.search(f"{between} | {after}"))
