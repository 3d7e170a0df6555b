"""The diagnosis date, which is taken to be the specimen's."""

from annotator.domain.reading import Reading
from annotator.domain.suggestion import Suggested
from annotator.reading.dates import dates_in

_FOUND, _NOT_FOUND = 0.9, 0.85  # Not measured: public reports have their dates removed.


def diagnosis_date(reading: Reading, trust: float) -> Suggested:
    if not (date := reading.identity.date):
        return Suggested(None, round(_NOT_FOUND * trust, 3), reason="no specimen date was found")
    evidence = tuple(span for printed, span in dates_in(reading.text) if printed == date)
    reason = "the specimen's date; an earlier diagnosis would come first"
    return Suggested(date, round(_FOUND * trust, 3), evidence, reason=reason)
