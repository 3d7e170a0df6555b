"""A spreadsheet that says which patient each file belongs to."""

from pathlib import Path

from annotator.domain.errors import AnnotatorError
from annotator.exchange.matching import path_parts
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
        self._name = file.name
        self._patients: dict[tuple[str, ...], str] = {}
        for row in table.rows:
            name, patient = (row.cells.get(column, "").strip() for column in _COLUMNS)
            if name and patient and self._patients.setdefault(path_parts(name), patient) != patient:
                raise AnnotatorError(
                    f"{file.name}: row {row.number} gives its file a second patient."
                )

    def check_names_one_of(self, paths: list[Path]) -> None:
        """Before the import, as importing again with the right manifest would regroup nothing."""
        if paths and not any(map(self.patient_of, paths)):
            raise AnnotatorError(f"{self._name}: it gives a patient for none of these files.")

    def patient_of(self, path: Path) -> GivenPatient | None:
        for parts in (path_parts(shown_name(path)), path_parts(shown_name(path.with_suffix("")))):
            for start in range(len(parts)):
                if patient := self._patients.get(parts[start:]):
                    return GivenPatient(patient, "manifest")
        return None
