"""The fields of a tumour. Every value is text, so one path reviews, stores and exports them all."""

from enum import StrEnum


class Field(StrEnum):
    SITE = "site"  # C50.4
    HISTOLOGY = "histology"  # 8500/3, behaviour included
    LATERALITY = "laterality"  # NAACCR: 0 1 2 3 4 5 9
    GRADE = "grade"  # 1 to 4, as the report states it
    TUMOR_SIZE = "tumor_size_mm"  # 18 or 2.5
    REGISTRY_GRADE = "registry_grade"  # The site's own NAACCR code
    PROCEDURE = "procedure"
    DIAGNOSIS_DATE = "diagnosis_date"  # ISO
    PT = "pt"  # pT1c, as stated
    PN = "pn"
    PM = "pm"
    NODES_POSITIVE = "nodes_positive"
    NODES_EXAMINED = "nodes_examined"


LEARNED_FIELDS = (Field.SITE, Field.HISTOLOGY, Field.LATERALITY, Field.GRADE, Field.TUMOR_SIZE)


class Procedure(StrEnum):
    BIOPSY = "biopsy"
    RESECTION = "resection"
    RESECTION_AFTER_TREATMENT = "resection after treatment"


def size_text(mm: float) -> str:
    """The one spelling of a size as a field's value."""
    return f"{round(mm, 2):g}"
