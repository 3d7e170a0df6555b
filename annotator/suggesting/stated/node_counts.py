"""Each statement of how many lymph nodes held tumour, in figures or in words."""

import re
from collections.abc import Iterator

from msgspec import Struct

from annotator.domain.text import Span
from annotator.suggesting.measurements import NUMBER_WORDS
from annotator.suggesting.stated.finding import before

NODE = re.compile(r"nodes?(?![a-z])|\blns?\b")

_WORDS = NUMBER_WORDS | {"eighty": 80, "ninety": 90, "single": 1, "zero": 0, "none": 0}
_TENS = "|".join(word for word, value in _WORDS.items() if value >= 20)
_UNITS = "|".join(word for word, value in NUMBER_WORDS.items() if value < 10)
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_SPELT = rf"(?:{_TENS})[\s.-]{{0,3}}(?:{_UNITS})|{_WORD}"
NUMBER = rf"(?:\d{{1,3}}(?![\d%]|[.,]\d)|(?:{_SPELT})(?=[^a-z]|lymph))"
_OTHER_THINGS = (
    r"of|in|and|to|x|cm|mm|em|is|are|for|with|out|possible|probable|candidate|blocks?|cassettes?"
    r"|fragments?|sections?|levels?|o'?clock|or|more|cores?|foci|focus|from"
)
_NODES = rf"(?:[\s.]{{1,3}}(?!(?:{_OTHER_THINGS}|{_UNITS})\b)[a-z][a-z12/-]{{1,20}},?){{0,5}}?"
_NODES += r"[\s.]{0,3}(?:lymph\s{0,2})?(?:nodes?(?![a-z])|lns?\b)"


def _number(name: str) -> str:
    """Also "(5)" and "five (5)"."""
    return rf"\(?(?<![\w/])(?P<{name}>{NUMBER}) ?\)?(?:\s?\(\s?[\dlo]{{1,3}}\s?\))?"


_OUT_OF = (
    r"(?:[\s.(]{1,3}(?:out\s)?(?:of|from)(?:\sthe|\sa total of)?[\s.]{1,3}|(?<=positive)\s?/\s?)"
)
_FIGURES = re.compile(
    r"(?<![\w/.])(?P<positive>[\do]{1,2})\s?/\s?(?P<examined>[\dl][\dlo]{0,2})(?![\w/]|[.,]\d)"
)
_PATTERNS = (
    _FIGURES,
    re.compile(
        rf"{_number('positive')}(?:{_NODES})?(?: metastases| positive| involved)?{_OUT_OF}"
        rf"(?:\(\d+\) )?{_number('examined')}(?:{_NODES})?"
    ),
    re.compile(
        rf"{_number('examined')}(?:{_NODES})? (?:found|examined|identified)[,;] "
        rf"{_number('positive')} (?:involved|positive)"
    ),
    re.compile(rf"{_number('examined')}{_NODES}(?! ?:)"),  # With a colon, it is a heading.
)
_START = re.compile(rf"\b(?:\d|o\s?/|{_WORD})")
_NOT_A_COUNT = re.compile(
    r"(?:grade|score|page|tubul\w+|nucle\w+|mito\w+|cores?|level|station|part|specimen|block"
    r"|slide|no|zone|group|\bon|dated|[a-z]\d*-|\d\.|fs)\W{0,2}$|#\s?$|\d\s?[-,&]\s?$"
)
_CLEAR = re.compile(
    r"\b(?:negative|no|not|benign|reactive|free|without|uninvolved|unremarkable|none)\b"
)
_INVOLVED = re.compile(r"positive|metasta|involv|(?<!for )\b(?:\w*carcinoma|melanoma|tumou?r)")
# A sentence, a specimen part or a list item ends. A full stop before lower case is a line break.
_BREAK = re.compile(r"[:;]|\.\s+(?=[A-Z(-])|\s-\s?(?=[A-Z])|\n\s*(?=[-•*]|\w{1,2}[.)]\s)")
_LIST_NUMBER = re.compile(r"[^(]\d+[.)]")
_LAST_ON_ITS_LINE = re.compile(r": \d+\n[A-Z][a-z]")  # A label's value, and the next label.
_LOOKALIKES = str.maketrans("ol", "01")
_REACH = 110


class Count(Struct, frozen=True):
    positive: int
    examined: int
    span: Span
    figures: bool  # 2/14

    @property
    def pair(self) -> tuple[int, int]:
        return self.positive, self.examined


def number(written: str) -> int:
    if (figures := written.translate(_LOOKALIKES)).isdigit():
        return int(figures)
    return sum(_WORDS[word] for word in re.findall(_WORD, written))


def counts_in(text: str, lower: str, section: Span) -> list[Count]:
    """In order. "Two of ten nodes (2/10)" is one count."""
    counts: list[Count] = []
    for count in _statements(text, lower, section):
        if counts and _restates(count, counts[-1], lower):
            first = counts.pop()
            agree = count.examined == first.examined or count.positive == first.positive > 0
            kept = count if agree else first
            count = Count(*kept.pair, Span(first.span.start, count.span.end), True)
        counts.append(count)
    return counts


def _restates(count: Count, last: Count, lower: str) -> bool:
    between = lower[last.span.end : count.span.start]
    if len(between) > _REACH:
        return False
    bracketed = re.search(r"[(\[][a-z ,]{0,45}$", between)
    if ":" in between and not (bracketed and count.pair == last.pair and ":" in between[:3]):
        return False
    if count.figures and not last.figures:
        return count.examined == last.examined or bool(bracketed and len(between) < 50)
    return count.pair == last.pair and count.figures and bool(bracketed) and "node" not in between


def _statements(text: str, lower: str, section: Span) -> Iterator[Count]:
    reached = section.start
    for node in NODE.finditer(lower, section.start, section.end):
        stop = min(section.end, node.end() + _REACH + 40)
        reached = max(reached, node.start() - _REACH // 2)
        while start := _START.search(lower, reached, stop):
            tried = (pattern.match(lower, start.start(), section.end) for pattern in _PATTERNS)
            found = next(filter(None, tried), None)
            reached = found.end() if found else start.end()
            if found and (count := _count(text, lower, found)):
                yield count
        reached = max(reached, stop - 12)


def _count(text: str, lower: str, found: re.Match[str]) -> Count | None:
    span, examined = Span(*found.span()), number(found["examined"])
    if not examined or (
        found[1][0].isdigit() and _NOT_A_COUNT.search(before(lower, span.start, 16))
    ):
        return None
    if "positive" not in found.groupdict():
        if _LAST_ON_ITS_LINE.match(text, max(0, span.start - 2)):
            return None
        involved = _is_involved(text, span)
        if involved is None or _LIST_NUMBER.match(lower, max(0, span.start - 1)):
            return None
        return Count(examined * involved, examined, span, False)
    positive, figures = number(found["positive"]), found.re is _FIGURES
    if positive > examined:
        return None
    if not figures:
        if not NODE.search(lower, max(0, span.start - 50), span.end + 12):
            return None
        if positive == examined and _is_involved(text, span) is False:
            positive = 0  # "20 of 20 nodes are free of tumour"
    return Count(positive, examined, span, figures)


def _is_involved(text: str, span: Span) -> bool | None:
    """None where the clause says neither."""
    lead = _BREAK.split(before(text, span.start, 70))[-1].lower()
    rest = re.sub(r"^\W{0,3}", "", text[span.end : span.end + 90])
    rest = _BREAK.split(rest)[0].lower()
    own = span.quote(text).lower()
    led = re.search(r"(?:\b(?:in|involving|to|within)(?: any of| all| a)?)\W{1,3}$", lead)
    for words in (own, lead[: led.start()] if led else "", rest):
        clear, involved = _CLEAR.search(words), _INVOLVED.search(words)
        if clear and (words is not rest or not involved or clear.start() <= involved.end() + 1):
            return False
        if involved:
            return True
    return False if _CLEAR.search(lead) else None
