"""The options of a printed checklist that were not ticked, which say nothing about the tumour."""

import re

from annotator.domain.text import Span

_TICKED = r"[(\[] ?[xX✓✔] ?[)\]]|[☒☑]|_+[xX]_+"
_EMPTY = r"[(\[] {1,2}[)\]]|[☐□]|(?<![\w_])_{2,4}(?= ?[A-Z])"
_BOX = re.compile(rf"(?P<ticked>{_TICKED})|{_EMPTY}")
_OPTION = re.compile(r" {0,3}[A-Za-z][^\n:.]{0,80}")
_BEGINS_A_LIST = re.compile(r"(?:^|[\n:.])[ \t]*$")
_ONE_LIST = 120  # Characters from one box to the next.


def unticked_options(text: str) -> list[Span]:
    """Only in a list that has a tick, and whose boxes stand before their words."""
    lists: list[list[re.Match[str]]] = []
    for box in _BOX.finditer(text):
        if not lists or box.start() - lists[-1][-1].end() > _ONE_LIST:
            lists.append([])
        lists[-1].append(box)
    options = []
    for boxes in lists:
        opening = text[max(0, boxes[0].start() - 20) : boxes[0].start()]
        if not any(box["ticked"] for box in boxes) or not _BEGINS_A_LIST.search(opening):
            continue
        for box, end in zip(boxes, [*(box.start() for box in boxes[1:]), len(text)]):
            if not box["ticked"] and (option := _OPTION.match(text, box.end(), end)):
                options.append(Span(*option.span()))
    return options
