"""One question for every method: a report and its code, or an episode and its status."""

import re
from collections.abc import Callable, Iterable

from msgspec import Struct

from annotator.domain.evaluation import Task
from annotator.domain.fields import Field
from annotator.domain.labels import LabelledCase, LabelledReport

OnShare = Callable[[float], None]
"""Told the share of one step that is done. May raise `Cancelled`."""

_WORD = re.compile(r"[^\W_]+")


class Item(Struct, frozen=True):
    id: str  # Of its first report.
    patient: str
    texts: tuple[str, ...]
    label: str


def words_of(text: str) -> list[str]:
    """As both papers have them: in lower case, and with no marks, not even a decimal point."""
    return _WORD.findall(text.lower())


def items_of(cases: Iterable[LabelledCase], task: Task) -> list[Item]:
    if task is Task.STATUS:
        return [
            Item(c.reports[0].id, c.patient, tuple(r.text for r in c.reports), c.status.value)
            for c in cases
            if c.status and c.reports
        ]
    return [
        Item(report.id, case.patient, (report.text,), code)
        for case in cases
        for report in case.reports
        if (code := _single_code(report, Field(task)))
    ]


def _single_code(report: LabelledReport, field: Field) -> str | None:
    """A classifier gives one code, and can give only what is on the page."""
    tumours = report.labels.tumours or ()
    codes = {tumour.values.get(field) for tumour in tumours}
    elsewhere = any(field in tumour.from_other_source for tumour in tumours)
    if len(codes) != 1 or elsewhere or report.labels.reportable is False:
        return None
    return codes.pop()
