"""Where sentences and list items start, telling a wrapped line from a finished one."""

import re
from collections.abc import Iterable

_LONGEST = 1200  # Keeps the work on each sentence bounded.
_NAMED = r"(?i:part|specimen|jar|pot|bottle|container|vial|sample|cassette)s?"
_ONE = r"(?:[A-L]|[12]?\d(?!\d)|[IVX]{1,4})"
_SEVERAL = rf"{_ONE}(?: ?(?:[-–,&+]|(?i:and|to|through)) ?{_ONE}(?![\w.]\w)){{0,6}}"
LABEL = re.compile(
    rf"[-•*>\s]{{0,6}}(?:{_NAMED} ?(?i:no\.? ?)?#? ?(?P<named>{_SEVERAL})\b"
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
    r"|(?<=[a-z] )(?:\d\)|[A-H][.)]) (?=[A-Za-z]{3})"
)
_FULL_STOP = re.compile(r"[.!]+[\"')]?[ \t]+(?=\S)")
_UNFINISHED = re.compile(
    r"\b(?:of|for|or|nor|and|with|without|the|an|(?-i:a)|in|at|to|is|are|was|were|by|from|not|high"
    r"|low|measuring|measured|invasive|sessile|tubular|traditional|serrated|intramucosal|negative"
    r"(?=\s+for)|approximately|about)$",
    re.I,
)
_ABBREVIATION = re.compile(
    r"\b(?:approx|appr|est|max|vs|dr|mr|mrs|ms|e\.g|i\.e|ca|asc|desc|prox|dist|neg|incl|h)$", re.I
)
_ANSWER = re.compile(r"(?:no|not \w+|none|absent|negative|present|yes)[. ]*$|[<\d]\S* ?[cm]m", re.I)
_AFTER_NUMBER_SIGN = re.compile(r"\.(?:\s{2}|\t| ?[|\d]| (?:Size|Site|Location))")
_CELLS = re.compile(r"\t|\S {3,}\S|\|")
_NEW_ITEM = re.compile(r"[-•*>#]|[A-Za-z][\w /()-]{1,28}:")


def sentence_starts(text: str, forced: Iterable[int]) -> list[int]:
    starts = {0, *forced, *_line_starts(text), *(m.start() for m in _INLINE_LABEL.finditer(text))}
    stops = list(_FULL_STOP.finditer(text))
    lower_case_style = 2 * sum(text[stop.end()].islower() for stop in stops) > len(stops)
    for stop in stops:
        before = text[max(0, stop.start() - 16) : stop.start()]
        stray = text[stop.end()].islower() and not lower_case_style
        stray |= before.endswith("No") and bool(_AFTER_NUMBER_SIGN.match(text, stop.start()))
        if not (stray or _UNFINISHED.search(before) or _ABBREVIATION.search(before)):
            starts.add(stop.end())
    kept = [0]
    for start in sorted(starts | {len(text)})[1:]:
        label = LABEL.match(text, kept[-1], start + 2)
        is_bare = label and not label["named"] and not text[label.end() : start].strip(" .:)\n\t")
        if is_bare and start < len(text):
            continue  # A label belongs to the sentence after it.
        kept += [*range(kept[-1] + _LONGEST, start, _LONGEST), start]
    return kept[:-1]


def _line_starts(text: str) -> list[int]:
    lines = list(re.finditer(r"\S(?:[^\n]*\S)?", text))
    lengths = sorted(len(line[0]) for line in lines)
    width = lengths[-1 - len(lengths) // 12] if lengths else 0
    return [
        line.start()
        for before, line in zip(lines, lines[1:])
        if not _runs_on(before[0], line[0], width)
    ]


def _runs_on(before: str, line: str, width: int) -> bool:
    if before.endswith(":"):
        return bool(_ANSWER.match(line))
    if _UNFINISHED.search(before[-16:]) or re.search(r"\w-$", before[-2:]):
        return not re.match(r"[-•*] |[A-H\d][.)] ", line)
    if before.endswith(".") or LABEL.match(line) or _CELLS.search(f"{before}\n{line}"):
        return False
    if before.endswith(","):
        return not _NEW_ITEM.match(line)
    is_full = width >= 40 and len(before) + len(line.split(maxsplit=1)[0]) >= 0.8 * width
    if line[0].islower():
        return is_full or not (before[0].islower() or _NEW_ITEM.match(line))
    return is_full and not _NEW_ITEM.match(line) and not line[1:2].islower()
