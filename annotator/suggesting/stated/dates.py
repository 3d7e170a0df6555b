"""The diagnosis date, which is taken to be the specimen's."""

from annotator.domain.reading import Reading
from annotator.domain.suggestion import Suggested
from annotator.reading.dates import dates_in

_FOUND, _NOT_FOUND = 0.9, 0.85  # Not measured: public reports have their dates removed.


def diagnosis_date(reading: Reading) -> Suggested:
    if not (date := reading.identity.date):
        return Suggested(None, _NOT_FOUND, reason="no specimen date was found")
    evidence = tuple(span for printed, span in dates_in(reading.text) if printed == date)
    return Suggested(
        date, _FOUND, evidence, reason="the specimen's date; an earlier diagnosis would come first"
    )
