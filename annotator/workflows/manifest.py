"""A spreadsheet that says which patient each file belongs to."""

import unicodedata
from pathlib import Path, PureWindowsPath

from annotator.domain.errors import AnnotatorError
from annotator.jobs.inputs import load_file, shown_name
from annotator.store.patients import GivenPatient

_COLUMNS = {
    "file": ("file", "file name", "filename", "path", "report", "document"),
    "patient": ("patient", "patient id", "patient number", "mrn", "record number", "subject"),
}


class PatientManifest:
    """A row may give a file with or without its folders and its ending."""

    def __init__(self, path: Path) -> None:
        from annotator.vocabulary.table_files import read_table

        file = load_file(path)
        if file.error:
            raise AnnotatorError(f"{file.name}: {file.error}")
        table = read_table(file.data, path.name, _COLUMNS)
        if set(table.columns) != set(_COLUMNS):
            raise AnnotatorError(f"{file.name}: it needs a “file” column and a “patient” column.")
        self._patients: dict[tuple[str, ...], str] = {}
        for row in table.rows:
            name, patient = (row.cells.get(column, "").strip() for column in _COLUMNS)
            if name and patient and self._patients.setdefault(_parts(name), patient) != patient:
                raise AnnotatorError(
                    f"{file.name}: row {row.number} gives its file a second patient."
                )

    def patient_of(self, path: Path) -> GivenPatient | None:
        for parts in (_parts(shown_name(path)), _parts(shown_name(path.with_suffix("")))):
            for start in range(len(parts)):
                if patient := self._patients.get(parts[start:]):
                    return GivenPatient(patient, "manifest")
        return None


def _parts(name: str) -> tuple[str, ...]:
    return PureWindowsPath(unicodedata.normalize("NFC", name).casefold()).parts
