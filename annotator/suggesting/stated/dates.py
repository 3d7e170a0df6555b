"""The diagnosis date, which is taken to be the specimen's."""

import re

from annotator.domain.reading import Reading
from annotator.domain.suggestion import Suggested
from annotator.domain.text import Span

_FOUND, _NOT_FOUND = 0.9, 0.85  # Not measured: public reports have their dates removed.


def diagnosis_date(reading: Reading) -> Suggested:
    if not (date := reading.identity.date):
        return Suggested(None, _NOT_FOUND, reason="no specimen date was found")
    year, day = date[2:4], date[8:10].lstrip("0")
    printed = re.search(
        rf"\b(?:\w{{1,9}}\W{{1,2}}0?{day}\w{{0,2}}|0?{day}\w{{0,2}}\W\w{{1,9}})\W{{1,2}}(?:\d\d)?{year}\b|{date}",
        reading.text,
    )
    evidence = (Span(*printed.span()),) if printed else ()
    return Suggested(
        date, _FOUND, evidence, reason="the specimen's date; an earlier diagnosis would come first"
    )
