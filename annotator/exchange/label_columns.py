"""What the headings of a label file mean."""

import re
from collections.abc import Sequence

from annotator.domain.exchange import Column
from annotator.vocabulary.table_files import plain_heading

# The name shown to users, then other headings, the best first. NAACCR's names and ids are there.
_HEADINGS = {
    Column.FILE: "File|file name|report file|report file name|file path|path|pdf|pdf file|scan"
    "|document|document name|source file|report name|report",
    Column.FOLDER: "Folder|directory",
    Column.PATIENT: "Patient's folder|patient folder",
    Column.REPORT_ID: "Report id",
    Column.ACCESSION: "Accession number|accession no|path report number|path report number 1"
    "|pathology report number|path number|path no|specimen number|report number",
    Column.RECORD_NUMBER: "Record number|medical record number|mrn|record no|hospital number",
    Column.TUMOUR: "Tumour number|tumour no|tumour record number",
    Column.STATE: "Review state",
    Column.REPORTABLE: "Reportable|reportability|is reportable",
    Column.SITE: "Site|primary site|topography|topo|tumour site",
    Column.HISTOLOGY: "Histology|histology behavior|morphology|morph|histologic type|hist"
    "|histological type|morph type behav|histology type",
    Column.BEHAVIOR: "Behavior|behav|beh",
    Column.LATERALITY: "Laterality|side|lat",
    Column.GRADE: "Grade|histologic grade|histological grade|tumour grade|differentiation",
    Column.SIZE_MM: "Size in mm|tumour size in mm|size mm|mm",
    Column.SIZE_CM: "Size in cm|tumour size in cm|size cm|cm",
    Column.SIZE_CODE: "Size as a NAACCR code|tumour size summary|tumour size pathologic"
    "|cs tumour size|tumour size clinical",
    Column.SIZE: "Size with its unit|size",
    Column.STATUS: "Colorectal status|crc",
    Column.REGISTRY_GRADE: "Registry grade|grade pathological|pathological grade|grade clinical",
    Column.PROCEDURE: "Procedure",
    Column.DIAGNOSIS_DATE: "Date of diagnosis|dx date|date of dx",
    Column.PT: "pT|ajcc tnm path t|path t|pt stage",
    Column.PN: "pN|ajcc tnm path n|path n|pn stage",
    Column.PM: "pM|ajcc tnm path m|path m|pm stage",
    Column.NODES_POSITIVE: "Nodes positive|regional nodes positive|positive nodes",
    Column.NODES_EXAMINED: "Nodes examined|regional nodes examined",
    Column.OTHER_SOURCE: "Fields from another source",
    Column.CHECKSUM: "File checksum",
}
COLUMN_NAMES = {column: headings.partition("|")[0] for column, headings in _HEADINGS.items()}
KEYS = (Column.REPORT_ID, Column.FILE, Column.ACCESSION, Column.RECORD_NUMBER)
LOCATING = (*KEYS, Column.FOLDER, Column.PATIENT, Column.CHECKSUM)
_DESCRIBING = (*LOCATING, Column.TUMOUR, Column.STATE)

# For finding the header row.
ALIASES = {
    column.value: [*headings.split("|"), *headings.lower().replace("tumour", "tumor").split("|")]
    for column, headings in _HEADINGS.items()
}


def _reduced(heading: str) -> str:
    """Without what people add: "ICD-O-3", an item number, "code", British spelling."""
    text = re.sub(r"^\W*\d{2,4}\b|[(\[#]\s*(?:naaccr)?\W*(?:item)?\W*\d+\W*$", "", heading.lower())
    text = re.sub(r"icdo(?:32?)?|naaccr(?!code)", "", plain_heading(text))
    text = re.sub("millimet(?:er|re)s?", "mm", re.sub("centimet(?:er|re)s?", "cm", text))
    text = text.replace("tumour", "tumor").replace("behaviour", "behavior")
    return text if "size" in text else text.replace("code", "")


_SPELLINGS = {
    column: list(dict.fromkeys(map(_reduced, [column.value, *headings.split("|")])))
    for column, headings in _HEADINGS.items()
}


def columns_of(headings: Sequence[str]) -> tuple[dict[Column, int], list[str]]:
    """Where each column is, and the headings that could equally be one of them."""
    reduced = list(map(_reduced, headings))
    columns, doubled = {}, []
    for column, spellings in _SPELLINGS.items():
        best = next((spelling for spelling in spellings if spelling in reduced), None)
        places = [place for place, heading in enumerate(reduced) if heading == best]
        # Of "Site" and "Site code", the first is likely the name.
        coded = [place for place in places if re.search("code|icd", headings[place].lower())]
        if places := coded or places:
            columns[column] = places[0]
            doubled += [headings[place] for place in places[1:]]
    return columns, doubled


def refusal_of(columns: dict[Column, int], headings: Sequence[str]) -> str:
    found = ", ".join(f"“{heading[:40]}”" for heading in headings[:20] if heading)
    if any(not 0 <= place < len(headings) for place in columns.values()):
        return f"The file has no such column. It has {found}."
    if not any(key in columns for key in KEYS):
        return (
            "No column says which report a row is about. Head one “file”, “report_id”, "
            f"“accession” or “record_number”. The file has {found}."
        )
    if all(column in _DESCRIBING for column in columns):
        return (
            "No column holds labels. Head one “site”, “histology”, “laterality”, “grade”, "
            f"“tumor_size_mm” or “crc_status”. The file has {found}."
        )
    return ""
