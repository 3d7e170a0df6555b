"""A view of a text as mended lower-case words, numbers and marks. The text itself never changes."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from sys import intern

from annotator.domain.text import Span
from annotator.suggesting.spelling import speller
from annotator.vocabulary.spelling import americanised

TOKEN = re.compile(
    r"[A-Za-z]{4,20}[015][A-Za-z]+|[A-Za-z]{1,3}[015][A-Za-z]{3,}"  # carcin0ma
    r"|[a-w][a-z]{1,2}[01][a-wyz][a-z](?![a-z])(?<![cm]m)"  # po1yp
    r"|[A-Z]?[a-zà-ÿ]{3,}(?=[A-Z][a-z]{2}|[A-Z]{3})|[A-Z]{4,40}(?=[A-Z][a-z]{3})"  # lost line break
    r"|[^\W\d_]+|\d+(?:\.\d+)?|[.,:;()/%<>=+?#-]"
)
_UNFINISHED = frozenset("a an and by for from in is no not of or the to with x".split())  # noqa: SIM905


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """One form for British and American spellings, and for singular and plural."""
    word = americanised(word)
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

    def punctuated(self, first: int, stop: int) -> list[tuple[int | None, str]]:
        """These words, the same whether a reading keeps line breaks or turns them into full stops.

        A line break that ends a sentence gives a full stop, whose position is None."""
        punctuated: list[tuple[int | None, str]] = []
        for position in range(max(0, first), min(stop, len(self))):
            form, end = self.forms[position], self.ends[position]
            if form == "." and self.text[end : end + 2].strip().islower():
                continue
            if position > first and self._opens_sentence(position):
                punctuated.append((None, "."))
            punctuated.append((position, form))
        return punctuated

    def _opens_sentence(self, position: int) -> bool:
        if not position or not self.forms[position - 1][0].isalnum():
            return False
        start, before = self.starts[position], self.ends[position - 1]
        if "\n" not in self.text[before:start] or self.forms[position - 1] in _UNFINISHED:
            return False
        # Amid capitals, a capital says nothing: "NO RESIDUAL / CARCINOMA" is one sentence.
        in_capitals = self.text[self.starts[position - 1] : before].isupper()
        word = self.text[start : self.ends[position]]
        return word == "-" or (word[0].isupper() and not (in_capitals and word.isupper()))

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
