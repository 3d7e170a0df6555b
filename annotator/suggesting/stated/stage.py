"""pT, pN and pM: with their prefix, in a run such as T2 N0 MX, or under a heading of their own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from annotator.domain.fields import Field
from annotator.domain.text import Section, SectionKind, Span
from annotator.suggesting.stated.finding import Finding, Kind, before, matches

_FIELDS = {"T": Field.PT, "N": Field.PN, "M": Field.PM}
# A space may stray in before the letter, but "pT3 a tumour that..." has none, nor has "N1 cM0".
_LETTER = (
    r"(?: ?mic?|(?<=1) ?\(mic?\)|(?:[a-eA-D]| (?!cM|cN.(?!M))[b-d]| a(?! [a-z]{3}))"
    r"(?:[12l]| [12](?![\d.,/]| ?[cm]m))?)?"
)
_ENDED = r"(?![A-Za-z0-9]|[.,]\d)|(?=[yp]{0,2}[NMG] {0,2}[0-4OoIlXx]|(?:[LVR]|PL|Pn)[0-3OX]|M\b)"
_CATEGORY = re.compile(rf"([TNM]|(?<=\bp)[tnm]) {{0,2}}(is|[0-4OoIil]{_LETTER}|a|[Xx])(?:{_ENDED})")
_VALID = {
    "T": re.compile(r"X|0|is|a|[1-4](?:mi|[a-e][12]?)?"),
    "N": re.compile(r"X|0|[1-3](?:mi|[a-c][12]?)?"),
    "M": re.compile(r"X|0|1[a-d]?"),
}
_PREFIX = re.compile(
    r"(?:(?<![A-Za-z])(y?r?|Y)[pP]m?[ `']?|(y?r?)p|(?<![A-Za-z])(y)|(?<![A-Za-z])(c|yc|u) ?)$"
)
_BETWEEN = re.compile(r"(?:[\s,;:./-]{0,3}\([^()]{1,9}\)){0,2}(?:,NOS)?[\s,;:./-]{0,5}(?:sn)?")
_HEADINGS = {
    "T": r"\(p?T\)|pathologic(?:al)? T|\bT[ -](?:stage|category)(?:, pathologic)?|primary tumou?r"
    r"|TNM(?: stag\w+)?\)?|stag(?:e|ing)|AJCC|exten(?:t|sion)|of invasion",
    "N": r"\(p?N\)|pathologic(?:al)? N|\bN[ -](?:stage|category)(?:, pathologic)?|nodes"
    r"|node status",
    "M": r"\(p?M\)|pathologic(?:al)? M|\bM[ -](?:stage|category)(?:, pathologic)?"
    r"|distant metastas[ie]s",
}
_HEADED = {
    k: re.compile(rf"(?:{v})(?: \([^()]{{1,16}}\))?[\s:.|'-]{{0,4}}$", re.I)
    for k, v in _HEADINGS.items()
}
_GLOSSED = re.compile(r"(?:metastas[ie]s|assessed|dimension|invades \w+) \($", re.I)
_FORM = re.compile(
    r"(?:\b|(?<=\bp))([TNM])(?:(?<=p.)| [Ss]tage ?): ?([0-4X][a-d]?)\b(?![.,]\d| ?[cm]m)"
)
_ABOUT_STAGE = re.compile(r"pathologic(?:al)? stag|TNM|\(p[TNM]\)", re.I)
_SET_ASIDE = re.compile(
    r"(?:instead of|rather than|history of(?: an?)?|changed from)\W{1,3}$", re.I
)
_CLINICAL = re.compile(r"clinical(?: (?:stag\w+|TNM|[TNM]\b)){1,2}\W{0,4}$", re.I)
_WORD_NO = re.compile(r" (?!FIGO|AJCC|(?i:stage)|M[Xx0O1])[A-Za-z]{3}")
_DEFINED = re.compile(r" ?[:=-] ?\W?[A-Za-z<>\d]")
_STAGED = re.compile(r"TNM|[Pp]athologic(?:al)? [Ss]tag|PATHOLOGIC(?:AL)? STAG")
# A checklist gives the prefix on a line of its own.
_Y_APART = re.compile(
    r"(?i:TNM descriptors?|modified classification):\s*(?:m \([^()]*\)\W{1,3})?y\b"
)
_LOOKALIKES = str.maketrans("olx", "01X")
_LEGEND_FROM = 3  # A template that defines this many categories is not choosing one.


class _Category(Struct):
    letter: str
    value: str
    span: Span
    prefix: str | None  # "", "y" or "r" before the p; None without one.
    set_aside: bool  # Clinical, past or corrected.
    placed: bool  # Under its heading, or in a run.


def find_stage(text: str, sections: Sequence[Section]) -> dict[Field, Finding]:
    found = [
        (category, section)
        for section in sections
        for category in _categories(text, section)
        if _belongs(text, category, section)
    ]
    found = [pair for pair in found if pair[1].kind is not SectionKind.HISTORY] or found
    if any(matches(_Y_APART, text, sections)):
        for category, _ in found:
            if category.letter != "M":
                category.prefix = category.prefix or "y"
    stage = {}
    for letter, field in _FIELDS.items():
        own = [pair for pair in found if pair[0].letter == letter]
        if own:
            stage[field] = _chosen(text, own)
        else:
            unread = not found and any(matches(_STAGED, text, sections))
            stage[field] = Finding(Kind.STAGE_UNREAD if unread else Kind.STAGE_ABSENT)
    return stage


def _belongs(text: str, category: _Category, section: Section) -> bool:
    """Blocks are often named T1 or N1, and a history tells of earlier tumours. But either section
    can run on into a summary whose heading was lost."""
    if section.kind is SectionKind.GROSS and category.prefix is not None:
        return True
    if section.kind in (SectionKind.GROSS, SectionKind.HISTORY):
        return bool(_ABOUT_STAGE.search(before(text, category.span.start, 45)))
    return True


def _categories(text: str, section: Section) -> Iterator[_Category]:
    categories: list[_Category] = []
    for found in _CATEGORY.finditer(text, section.start, section.end):
        if category := _category(text, found, categories[-1] if categories else None):
            categories.append(category)
    for category in categories:
        if (category.placed or category.prefix is not None) and not category.set_aside:
            yield category
    for found in _FORM.finditer(text, section.start, section.end):
        if _VALID[found[1]].fullmatch(found[2]):
            span = Span(found.start() - (before(text, found.start(), 1) == "p"), found.end())
            yield _Category(found[1], found[2], span, None, False, True)


def _category(text: str, found: re.Match[str], last: _Category | None) -> _Category | None:
    letter, value = found[1].upper(), _mended(found[2])
    if not _VALID[letter].fullmatch(value):
        return None
    prefix = _PREFIX.search(
        text, max(last.span.end if last else 0, found.start() - 5), found.start()
    )
    span = Span((prefix or found).start(), found.end())
    pathologic = bool(prefix and not prefix[4])
    follows = last is not None and last.letter + letter in ("TN", "NM")
    leader = (
        last if last and follows and _BETWEEN.fullmatch(text, last.span.end, span.start) else None
    )
    headed = _is_headed(text, span.start, letter) and (pathologic or not _is_a_word(text, found))
    if not (headed or _is_clear(text, found, span, leader)):
        return None
    words = before(text, span.start, 32)
    category = _Category(letter, value, span, None, bool(_SET_ASIDE.search(words)), headed)
    if prefix and pathologic:
        category.prefix = "".join(prefix.groups("")[:3]).lower()
    elif prefix or _CLINICAL.search(words):
        category.set_aside = True
    elif leader:
        category.set_aside = leader.set_aside
        # A run's y covers its T and N, and never its M.
        category.prefix = "" if letter == "M" and leader.prefix else leader.prefix
    if leader:
        leader.placed = category.placed = True
    category.placed |= text.startswith(",NOS", span.end)
    return category


def _is_clear(text: str, found: re.Match[str], span: Span, leader: _Category | None) -> bool:
    """Whether, with no heading, this is more than a word, a block's name or noise."""
    written, figured = span.quote(text), found[2][0] in "01234Xx"
    if found[0] in ("NO", "No") and before(text, found.start(), 1).isspace():
        return bool(leader) and not _WORD_NO.match(text, span.end)
    if leader:
        return figured or bool(re.search(r"[\dXxp]", text[leader.span.start : span.end]))
    if found[1].islower():  # Perineural invasion is also written pn1.
        return figured and (found[1] != "n" or bool(_DEFINED.match(text, span.end)))
    if span.start < found.start():
        return not re.fullmatch(r"P[NM] \w+|PT[AIO]", written)
    return not before(text, span.start, 1).isalnum() or (found[1] == "T" and figured)


def _mended(value: str) -> str:
    value = re.sub("^[Ii](?!s)", "1", re.sub("[ ()]", "", value)).lower().replace("mic", "mi")
    return value.translate(_LOOKALIKES)


def _is_headed(text: str, start: int, letter: str) -> bool:
    words = before(text, start, 32)
    return bool(_HEADED[letter].search(words) or _GLOSSED.search(words))


def _is_a_word(text: str, found: re.Match[str]) -> bool:
    """As in "Lymph nodes: No", or "Lymph nodes: N1 (hilar)", which names a group of them."""
    named = re.search(r"(?:nodes|metastas[ie]s)\W{0,4}$", before(text, found.start(), 14), re.I)
    grouped = found[1] == "N" and found[2] not in "Xx"
    return found[0] in ("No", "To", "TO", "NIA") or bool(named and grouped and named[0][-1] != "(")


def _chosen(text: str, found: list[tuple[_Category, Section]]) -> Finding:
    """An addendum's value, or else the commonest; between equals the first, the main tumour's."""
    defined = {c.value for c, _ in found if _DEFINED.match(text, c.span.end)}
    if len(defined) >= _LEGEND_FROM:
        found = [pair for pair in found if not _DEFINED.match(text, pair[0].span.end)]
        if not found:
            return Finding(Kind.STAGE_UNREAD, reason="the categories are only defined")
    values = {category.value for category, _ in found}
    said: dict[str, list[_Category]] = defaultdict(list)
    amended = None
    for category, section in found:
        said[_narrowed(category.value, values)].append(category)
        amended = category if section.addendum and category.value != "X" else amended
    best = max(said, key=lambda v: (amended in said[v], v != "X", _weight(said[v])))
    prefixes = [category.prefix for category in said[best] if category.prefix is not None]
    name = f"{max(prefixes, key=len, default='')}p{found[0][0].letter}"
    spans = {name + value: tuple(c.span for c in own[:3]) for value, own in said.items()}
    evidence = spans.pop(name + best)
    kind = Kind.STAGE_CONTESTED if spans else Kind.STAGE_PREFIXED if prefixes else Kind.STAGE_BARE
    reason = "an addendum's category wins" if spans and amended in said[best] else ""
    return Finding(kind, name + best, evidence, spans, reason)


def _weight(categories: list[_Category]) -> int:
    """One in a passing remark counts for less."""
    return sum(1 + 2 * category.placed for category in categories)


def _narrowed(value: str, values: set[str]) -> str:
    """pT1 agrees with pT1b, unless the report has pT1a too."""
    narrower = [other for other in values if other.startswith(value)]
    narrowest = max(narrower, key=len)
    return narrowest if all(map(narrowest.startswith, narrower)) else value
