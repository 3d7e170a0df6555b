"""What a registrar would otherwise retype, as the report states it. Never derives a stage."""

from collections.abc import Sequence

from annotator.domain.fields import Field
from annotator.domain.reading import Reading
from annotator.domain.suggestion import Suggested
from annotator.domain.text import Section
from annotator.suggesting.stated.dates import diagnosis_date
from annotator.suggesting.stated.finding import Finding
from annotator.suggesting.stated.nodes import find_nodes
from annotator.suggesting.stated.procedure import find_procedure
from annotator.suggesting.stated.stage import find_stage


def stated_fields(
    reading: Reading, sections: Sequence[Section], trust: float = 1.0
) -> dict[Field, Suggested]:
    """`trust` scales the confidences, for a report that was not read whole."""
    found = findings(reading.text, sections)
    fields = {field: finding.suggested(trust) for field, finding in found.items()}
    return fields | {Field.DIAGNOSIS_DATE: diagnosis_date(reading, trust)}


def findings(text: str, sections: Sequence[Section]) -> dict[Field, Finding]:
    stage = find_stage(text, sections)
    procedure = find_procedure(text, sections, stage[Field.PT])
    return stage | {Field.PROCEDURE: procedure} | find_nodes(text, sections)
