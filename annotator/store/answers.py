"""Labels as one short text for each field: what history, figures and agreement compare."""

from annotator.domain.fields import LEARNED_FIELDS, Field, size_text
from annotator.domain.labels import Labels

NONE = "none"
REPORTABLE, TUMOURS, SIZES, STATUS = "reportable", "tumours", "sizes", "crc_status"
MEASURED = (REPORTABLE, *(field.value for field in LEARNED_FIELDS), SIZES, STATUS)


def answers(labels: Labels) -> dict[str, str]:
    """Fields of later tumours are numbered, as in "site 2"."""
    found = {}
    if labels.reportable is not None:
        found[REPORTABLE] = "yes" if labels.reportable else "no"
    if labels.tumours is not None:
        found[TUMOURS] = str(len(labels.tumours))
    for number, tumour in enumerate(labels.tumours or (), 1):
        for field in filter(tumour.values.__contains__, Field):
            name = field.value if number == 1 else f"{field.value} {number}"
            found[name] = tumour.values[field] or NONE
    if labels.sizes is not None:
        sizes = sorted((size.start, size.end, size.mm) for size in labels.sizes)
        found[SIZES] = ", ".join(f"{size_text(mm)} mm at {a}-{b}" for a, b, mm in sizes) or NONE
    if labels.sections is not None:
        sections = (f"{part.kind.value} at {part.start}-{part.end}" for part in labels.sections)
        found["sections"] = ", ".join(sections) or NONE
    return found
