"""Where sentences and list items start, telling a wrapped line from a finished one."""

import re
from collections.abc import Iterable

_LONGEST = 1200  # Keeps the work on each sentence bounded.
_NAMED = r"(?i:part|specimen|jar|pot|bottle|container|vial|sample|cassette)s?"
_ONE = r"(?:[A-L]|[12]?\d(?!\d)|[IVX]{1,4})"
_SEVERAL = rf"{_ONE}(?: ?(?:[-–,&+]|(?i:and|to|through)) ?{_ONE}(?![\w.]\w)){{0,6}}"
LABEL = re.compile(
    rf"[-•*>\s]{{0,6}}(?:{_NAMED} ?(?i:no\.? ?)?#? ?(?P<named>{_SEVERAL})\b"
    rf"|(?i:polyp|lesion)s? ?#? ?(?P<numbered>{_SEVERAL})(?=:| ?[-–(] ?[A-Za-z]|\s*$)"
    rf"|[(\[#]?(?P<marked>{_SEVERAL}|[a-h](?=[.)] ))(?:[.:;,](?!\d)|[)\]/]| ?[|=]| [-–—] |\t|  )"
    r"|(?P<bare>1?\d|[B-H]|A(?= [A-Z][a-z])) (?=[A-Z][A-Za-z]{2}))"
    r"(?! ?(?i:[cm]m\b|pylori))"
)
LABEL_MENTION = re.compile(
    rf"\b{_NAMED}:? ?(?i:no\.? ?)?#? ?(?P<named>{_SEVERAL})\b(?![.,]\d| ?(?i:[cm]m|x)\b)"
    r"|[(\[](?P<marked>[A-L])[)\]]"
)
_INLINE_LABEL = re.compile(
    rf"(?:(?<=[.,;:] )|(?<=  ))(?:\(?{_ONE}[.)]|[A-L]:|{_NAMED} {_ONE}[:.]) +(?=[A-Za-z\"])"
    r"|(?<=[a-z] )(?:\d\)|[A-H][.)]|[B-H] -) (?=[A-Za-z]{3})"
)
_FULL_STOP = re.compile(r"[.!]+[\"')]?[ \t]+(?=\S)")
_UNFINISHED = re.compile(
    r"\b(?:of|for|or|nor|and|with|without|the|an|(?-i:a)|in|at|to|is|are|was|were|by|from|not|high"
    r"|low|measuring|measured|invasive|sessile|tubular|traditional|serrated|intramucosal|negative"
    r"(?=\s+for)|approximately|about|hepatic|splenic|well|moderately|poorly|as|any|than|neither"
    r"|into|showing|mid)$",
    re.I,
)
_BROKEN_PHRASE = re.compile(  # With a bar where a line or a sentence seems to end.
    r"grade\|dysplasia(?! ?:)|(?<!: )\bno\|(?:evidence|high|definite|residual)"
    r"|(?:^|[.,;] |\b(?:is|are|was|with|and|shows?) )no\|[a-z]"
    r"|(?:right|left)\|colon|negative\|for\b|carcinoma\|in.situ",
    re.I,
)
_ABBREVIATION = re.compile(
    r"\b(?:approx|appr|est|max|vs|dr|mr|mrs|ms|e\.g|i\.e|ca|asc|desc|prox|dist|neg|incl|h)$", re.I
)
_ANSWER = re.compile(r"(?:no|not \w+|none|absent|negative|present|yes)[. ]*$|[<\d]\S* ?[cm]m", re.I)
_AFTER_NUMBER_SIGN = re.compile(r"\.(?:\s{2}|\t| ?[|\d]| (?:Size|Site|Location))")
_ROMAN = {"I": 1, "II": 2, "III": 3, "IV": 4, "V": 5, "VI": 6, "VII": 7, "VIII": 8}
_CELLS = re.compile(r"\t|\S {3,}\S|\|")
_NEW_ITEM = re.compile(r"[-•*>#]|[A-Za-z][\w /()-]{1,28}:")


def sentence_starts(text: str, forced: Iterable[int]) -> list[int]:
    forced = (start for start in forced if not _is_within_a_sentence(text, start))
    inline = (m.start() for m in _INLINE_LABEL.finditer(text) if not _closes_a_bracket(text, m))
    starts = {0, *forced, *_line_starts(text), *inline}
    stops = list(_FULL_STOP.finditer(text))
    lower_case_style = 2 * sum(text[stop.end()].islower() for stop in stops) > len(stops)
    for stop in stops:
        before = text[max(0, stop.start() - 16) : stop.start()]
        stray = text[stop.end()].islower() and not lower_case_style
        stray |= before.endswith("No") and bool(_AFTER_NUMBER_SIGN.match(text, stop.start()))
        stray |= _is_broken(before, text[stop.end() : stop.end() + 16])
        if not (stray or _UNFINISHED.search(before) or _ABBREVIATION.search(before)):
            starts.add(stop.end())
    kept = [0]
    for start in sorted(starts | {len(text)})[1:]:
        label = LABEL.match(text, kept[-1], start + 2)
        is_marked = label and not (label["named"] or label["numbered"])
        is_bare = label and is_marked and not text[label.end() : start].strip(" .:)\n\t")
        if text[start : start + 1] == "(" and not LABEL.match(text, start):
            continue  # A bracket belongs to the sentence before it.
        if is_bare and start < len(text):
            continue  # A label belongs to the sentence after it.
        kept += [*range(kept[-1] + _LONGEST, start, _LONGEST), start]
    return kept[:-1]


def _closes_a_bracket(text: str, label: re.Match[str]) -> bool:
    """The "1)" of "(jar 1) and" starts no list item."""
    before = text[max(0, label.start() - 60) : label.start()]
    return ")" in label[0] and "(" not in label[0] and before.rfind("(") > before.rfind(")")


def _is_within_a_sentence(text: str, start: int) -> bool:
    """The model sometimes starts a section there."""
    after = text[start : start + 400].lstrip()
    follows_a_word = text[max(0, start - 12) : start].rstrip(" ")[-1:].isalpha()
    return after[:1].islower() or (follows_a_word and after.split("\n")[0].isalpha())


def _is_broken(before: str, after: str) -> bool:
    return bool(_BROKEN_PHRASE.search(f"{before[-16:]}|{after[:16]}"))


def _line_starts(text: str) -> list[int]:
    lines = list(re.finditer(r"\S(?:[^\n]*\S)?", text))
    lengths = sorted(len(line[0]) for line in lines)
    width = lengths[-1 - len(lengths) // 12] if lengths else 0
    starts, ran_on = [], False
    for before, line in zip(lines, lines[1:]):
        ran_on = _runs_on(before[0], line[0], width, ran_on)
        starts += [] if ran_on else [line.start()]
    return starts


def _runs_on(before: str, line: str, width: int, ran_on: bool) -> bool:
    if before.endswith(":"):
        return bool(_ANSWER.match(line))
    if (
        _UNFINISHED.search(before[-16:])
        or re.search(r"\w-$", before[-2:])
        or _is_broken(before, line)
    ):
        return not re.match(r"[-•*] |[A-H\d][.)] ", line)
    if before.endswith(".") or LABEL.match(line) or _CELLS.search(f"{before}\n{line}"):
        return False
    if before.endswith(","):
        return not _NEW_ITEM.match(line)
    is_full = width >= 40 and len(before) + len(line.split(maxsplit=1)[0]) >= 0.8 * width
    if line[0].islower():
        in_lower_case_list = before[0].islower() and not ran_on
        return is_full or not (in_lower_case_list or _NEW_ITEM.match(line))
    return is_full and not _NEW_ITEM.match(line) and not line[1:2].islower()


def labels_in(match: re.Match[str]) -> tuple[str, ...]:
    """ "A-C" is A, B and C. Roman numerals become digits."""
    written = next(group for group in match.groups() if group).upper()
    labels: list[str] = []
    for joint, label in re.findall(r"(-|–|TO|THROUGH)? ?\b([A-L]|\d+|[IVX]+)\b", written):
        label = str(_ROMAN.get(label, label))
        if joint and labels and len(labels[-1]) == len(label) == 1:
            labels += map(chr, range(ord(labels[-1]) + 1, min(ord(label), ord(labels[-1]) + 12)))
        labels.append(label)
    return tuple(labels)
