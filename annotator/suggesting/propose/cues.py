"""Marks a mention that is negated, doubted, historic and so on. Evidence, never a verdict."""

import re
from functools import cache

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
    "minor": r"\b(?:focal(?:ly)?|minor|areas?|foci)(?: \S+){0,2} $",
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
    "node": r"^(?: \S+){0,2} (?:lymph|nodes?)",
}


@cache
def _patterns() -> tuple[list[tuple[str, re.Pattern[str]]], ...]:
    doubts = [re.escape(term) for term, counts in ambiguous_terms().items() if not counts]
    before = _BEFORE | {"doubtful": rf"\b(?:{'|'.join(doubts)}|r / o|versus|vs|differential)\b|\?"}
    return tuple([(cue, re.compile(p)) for cue, p in side.items()] for side in (before, _AFTER))


def add_cues(mention: Mention, words: Words) -> None:
    patterns_before, patterns_after = _patterns()
    before = f" {' '.join(words.forms[max(0, mention.first - 9) : mention.first])} "
    clause = _BREAK.sub(" ", before.replace("consistent with", "favor"))
    after = " " + " ".join(words.forms[mention.stop : mention.stop + 7]).partition(" . ")[0]
    mention.cues.update(cue for cue, pattern in patterns_before if pattern.search(clause))
    mention.cues.update(cue for cue, pattern in patterns_after if pattern.match(after))
