"""A view of a text as mended lower-case words, numbers and marks. The text itself never changes."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from sys import intern

from annotator.domain.text import Span
from annotator.suggesting.spelling import speller

TOKEN = re.compile(
    r"[A-Za-z]{4,20}[015][A-Za-z]+|[A-Za-z]{1,3}[015][A-Za-z]{3,}"  # carcin0ma
    r"|[A-Z]?[a-zà-ÿ]{3,}(?=[A-Z][a-z]{2}|[A-Z]{3})|[A-Z]{4,40}(?=[A-Z][a-z]{3})"  # lost line break
    r"|[^\W\d_]+|\d+(?:\.\d+)?|[.,:;()/%<>=+?#-]"
)
_BRITISH = re.compile(r"(?<=\w)ae(?=\w)|oe(?=\w\w)|(?<=\w{3})our(?=s?$)|(?<=\w{3})is(?=ed$|ing$)")
_AMERICAN = {"ae": "e", "oe": "e", "our": "or", "is": "iz"}


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """One form for British and American spellings, and for singular and plural."""
    word = _BRITISH.sub(lambda found: _AMERICAN[found[0]], word)
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        return word[:-1]
    return word


class Words:
    """Parallel lists: `forms[i]` is the mended form of `text[starts[i]:ends[i]]`."""

    def __init__(self, text: str, part: Span | None = None) -> None:
        part = part or Span(0, len(text))
        self.text, self.part = text, part
        self.forms: list[str] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        spelling = speller()
        tokens = TOKEN.finditer(text, part.start, part.end)
        raw = [(intern(t[0].lower()), *t.span()) for t in tokens]  # A long text repeats its words.
        position = 0
        while position < len(raw):
            form, start, end = raw[position]
            if form[0].isalpha() and (joined := _joined(raw, position)):
                form, position = joined
                end = raw[position][2]
            pieces = spelling.mend(form) if form[0].isalpha() else (form,)
            for piece in pieces[:-1]:
                self._add(piece, start, start + len(piece))
                start += len(piece)
            self._add(pieces[-1], start, end)
            position += 1
        self.stems = [stem(form) for form in self.forms]

    def _add(self, form: str, start: int, end: int) -> None:
        self.forms.append(form)
        self.starts.append(start)
        self.ends.append(end)

    def __len__(self) -> int:
        return len(self.forms)

    def span(self, first: int, stop: int) -> Span:
        return Span(self.starts[first], self.ends[stop - 1])

    def within(self, span: Span) -> range:
        """The positions of the words that the span touches."""
        return range(bisect_right(self.ends, span.start), bisect_left(self.starts, span.end))


def _joined(raw: list[tuple[str, int, int]], position: int) -> tuple[str, int] | None:
    """The word that a stray space or a hyphen broke here, and the position of its last part."""
    spelling, first = speller(), raw[position][0]
    last = position + 1
    if last + 1 < len(raw) and raw[last][0] == "-":
        last += 2 if raw[last + 1][0] == "." else 1
    if last >= len(raw) or raw[last][1] - raw[position][2] > 4:
        return None
    second = raw[last][0]
    whole = first + second
    if len(whole) < 5 or whole not in spelling.cost:
        return None
    parts = (spelling.cost.get(first, 99), spelling.cost.get(second, 99))
    return (whole, last) if spelling.cost[whole] < max(parts) else None
