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
    Field.NODES_POSITIVE: "Pos. nodes",
    Field.NODES_EXAMINED: "Examined",
}

LONG_NAMES = NAMES | {
    Field.DIAGNOSIS_DATE: "Date of diagnosis",
    Field.NODES_POSITIVE: "Positive nodes",
    Field.NODES_EXAMINED: "Nodes examined",
}

# The standard's own names do not fit a cell.
SHORT_SIDES = {"0": "Unpaired", "3": "One side", "5": "Midline", "9": "Unknown"}

# Each goes straight to its field, by a letter of its name that no menu has.
KEYS = {
    Field.SITE: "Alt+S",
    Field.HISTOLOGY: "Alt+I",
    Field.LATERALITY: "Alt+D",
    Field.GRADE: "Alt+G",
    Field.TUMOR_SIZE: "Alt+Z",
    Field.PROCEDURE: "Alt+C",
    Field.DIAGNOSIS_DATE: "Alt+A",
    Field.REGISTRY_GRADE: "Alt+Y",
    Field.PT: "Alt+T",
    Field.PN: "Alt+N",
    Field.PM: "Alt+M",
    Field.NODES_POSITIVE: "Alt+P",
    Field.NODES_EXAMINED: "Alt+X",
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
    Field.PT: "As stated, with or without pT: 1c",
    Field.PN: "As stated, with or without pN: 1a",
    Field.PM: "As stated, with or without pM: 1",
    Field.NODES_POSITIVE: "The positive nodes, or both counts: 3/12",
    Field.NODES_EXAMINED: "The number of nodes examined",
}


def value_text(field: Field, value: str | None) -> str:
    if value is None:
        return "None"
    return f"{value} mm" if field is Field.TUMOR_SIZE else value
