"""Each field's name, colour and place on the card."""

from annotator.domain.fields import Field
from annotator.ui.viewer.marks import BLUE, GREEN, GREY, ORANGE, PURPLE, TEAL

# Below this a suggestion draws the eye.
SURE = 0.9
# Values that are only copied from the report are never very sure, and stay quiet above this.
FAIRLY_SURE = 0.8

NAMES = {
    Field.SITE: "Site",
    Field.HISTOLOGY: "Histology",
    Field.LATERALITY: "Side",
    Field.GRADE: "Grade",
    Field.TUMOR_SIZE: "Size",
    Field.PROCEDURE: "Procedure",
    Field.DIAGNOSIS_DATE: "Diagnosed",
    Field.REGISTRY_GRADE: "Registry grade",
    Field.PT: "pT",
    Field.PN: "pN",
    Field.PM: "pM",
    Field.NODES_POSITIVE: "Nodes +",
    Field.NODES_EXAMINED: "Examined",
}

# For cells of one line.
SHORT_NAMES: dict[Field | None, str] = {
    Field.PROCEDURE: "Proc.",
    Field.DIAGNOSIS_DATE: "Date",
    Field.REGISTRY_GRADE: "Reg. grade",
    Field.NODES_POSITIVE: "N+",
    Field.NODES_EXAMINED: "of",
}

COLOURS = dict.fromkeys(Field, GREY) | {
    Field.SITE: BLUE,
    Field.HISTOLOGY: PURPLE,
    Field.LATERALITY: TEAL,
    Field.GRADE: ORANGE,
    Field.TUMOR_SIZE: GREEN,
}

ROWS = (
    (Field.SITE,),
    (Field.HISTOLOGY,),
    (Field.LATERALITY, Field.GRADE, Field.TUMOR_SIZE),
    (Field.PROCEDURE, Field.DIAGNOSIS_DATE, Field.REGISTRY_GRADE),
    (Field.PT, Field.PN, Field.PM, Field.NODES_POSITIVE, Field.NODES_EXAMINED),
)

EXAMPLES = {
    Field.SITE: "A code or words: C50.4, upper outer",
    Field.HISTOLOGY: "A code or words: 8500/3, ductal",
    Field.TUMOR_SIZE: "In mm, or with its unit: 18, 1.8 cm",
    Field.DIAGNOSIS_DATE: "Year first: 2024-03-18",
    Field.PT: "As stated: pT1c",
    Field.PN: "As stated: pN0",
    Field.PM: "As stated: pM1",
    Field.NODES_POSITIVE: "The number of positive nodes",
    Field.NODES_EXAMINED: "The number of nodes examined",
}


def value_text(field: Field, value: str | None) -> str:
    if value is None:
        return "None"
    return f"{value} mm" if field is Field.TUMOR_SIZE else value
