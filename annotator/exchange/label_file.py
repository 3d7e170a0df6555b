"""Reads a spreadsheet of labels into what it says about each report."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from annotator.domain.exchange import Column, ImportOptions, LabelPreview, PreviewRow, ProblemKind
from annotator.domain.fields import Field
from annotator.domain.labels import Labels, TumourLabels
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.exchange.label_cells import (
    Dialect,
    RowValues,
    day_first_in,
    is_confirmed,
    row_values,
)
from annotator.exchange.label_columns import ALIASES, LOCATING, columns_of, refusal_of
from annotator.exchange.matching import NoMatch, ReportIndex
from annotator.exchange.planning import LEFT_ALONE, Given, Plan
from annotator.exchange.showing import listed
from annotator.vocabulary.reportability import reportable
from annotator.vocabulary.table_files import plain_heading, read_table

SAMPLE_ROWS = 200
MAX_TUMOURS = 50
_US_STATE = re.compile("(?!NO)[A-Z]{2}$")  # A "state" column of these is part of an address.
_TOTAL = re.compile(r"(grand )?(totals?|sum|count):?", re.IGNORECASE)
_UNITS = {"mm": Column.SIZE_MM, "cm": Column.SIZE_CM}
_SAYS_NOTHING = {Field.LATERALITY: ("0", "9"), Field.REGISTRY_GRADE: ("8", "9")}


class LabelFile:
    def __init__(self, data: bytes, name: str, options: ImportOptions) -> None:
        table = read_table(data, name, ALIASES, any_header=True)
        self._rows, self._headings = table.rows, table.headings
        self._columns, doubled = columns_of(table.headings)
        if options.columns is not None:
            self._columns, doubled = dict(options.columns), []
        elif (states := set(self._cells(Column.STATE)) - {""}) and all(
            map(_US_STATE.match, states)
        ):
            del self._columns[Column.STATE]
        self.refusal = refusal_of(self._columns, table.headings)
        if doubled:
            self.refusal = f"Two columns could be “{doubled[0]}”. Keep one, or choose which to use."
        if not self.refusal:
            self._take_units_row()
        self._day_first = options.day_first
        self._matched: dict[int, int] = {}
        self._set_aside: dict[int, str] = {}

    def read(
        self,
        index: ReportIndex,
        vocabulary: LocalVocabulary,
        plan: Plan,
        tick: Callable[[int, int], object],
    ) -> list[Given]:
        """Rows that cannot be used are noted in the plan."""
        plan.rows, dialect = len(self._rows), self._dialect()
        by_report: dict[int, dict[int, RowValues]] = {}
        for done, row in enumerate(self._rows):
            tick(done, plan.rows)
            cells = {column: row.all_cells[at] for column, at in self._columns.items()}
            key = {column: cells.pop(column) for column in LOCATING if column in cells}
            confirmed = Column.STATE not in cells or is_confirmed(cells.pop(Column.STATE))
            is_total = _TOTAL.fullmatch(row.all_cells[0])
            values = row_values(cells, dialect) if confirmed and not is_total else RowValues()
            for note in values.notes if confirmed else ["Skipped, as its state is not confirmed"]:
                plan.note(note, row.number)
            if values.empty:
                self._set_aside[row.number] = "no labels" if confirmed else "not confirmed"
                plan.skipped += 1
                continue
            for error in values.errors:
                plan.problem(row.number, ProblemKind.INVALID, error)
            try:
                report = index.find(key)
            except NoMatch as failure:
                plan.problem(row.number, failure.kind, str(failure))
            else:
                self._matched[row.number] = report.id
                by_report.setdefault(report.id, {})[row.number] = values
                if index.has_other_name(report, key):
                    plan.note("Matched, though the report's file has another name", row.number)
        derive = None if Column.REPORTABLE in self._columns else vocabulary
        givens = (_given(id_, rows, derive, plan) for id_, rows in by_report.items())
        return [given for given in givens if given]

    def described(self, preview: LabelPreview, index: ReportIndex, plan: Plan) -> LabelPreview:
        problems = {problem.row: problem.kind.value for problem in reversed(plan.problems)}
        sample = []
        for row in self._rows[:SAMPLE_ROWS]:
            report = index.by_id.get(self._matched.get(row.number, 0))
            outcome = problems.get(row.number) or self._set_aside.get(row.number, "")
            outcome = outcome or (plan.outcomes.get(report.id, "") if report else "")
            sample.append(
                PreviewRow(row.number, row.all_cells, report.file if report else "", outcome)
            )
        used = set(self._columns.values())
        unused = [f"“{h[:40]}”" for at, h in enumerate(self._headings) if h and at not in used]
        ours = Column.CHECKSUM in self._columns or self.refusal
        notes = [f"Not imported: {listed('column', unused)}."] if unused and not ours else []
        return replace(
            preview,
            headings=self._headings,
            columns=self._columns,
            sample=tuple(sample),
            notes=(*preview.notes, *notes),
            refusal=self.refusal,
        )

    def _take_units_row(self) -> None:
        """A second line of the header, which names no report and says "mm" or "cm"."""
        first = self._rows[0].all_cells if self._rows else ()
        if not first or any(
            first[at] for column, at in self._columns.items() if column in LOCATING
        ):
            return
        for column in (Column.SIZE, *_UNITS.values()):
            at = self._columns.get(column)
            if at is not None and (unit := _UNITS.get(plain_heading(first[at]))):
                if column in (Column.SIZE, unit):
                    self._columns[unit], self._rows = self._columns.pop(column), self._rows[1:]
                else:
                    self.refusal = f"“{self._headings[at]}” has the unit “{first[at]}” below it."
                return

    def _cells(self, column: Column) -> list[str]:
        at = self._columns.get(column)
        return [] if at is None else [row.all_cells[at] for row in self._rows]

    def _dialect(self) -> Dialect:
        nodes = (self._columns.get(c) for c in (Column.NODES_POSITIVE, Column.NODES_EXAMINED))
        naaccr = any(
            "regional" in plain_heading(self._headings[at]) for at in nodes if at is not None
        )
        if self._day_first is None:
            return Dialect(day_first_in(self._cells(Column.DIAGNOSIS_DATE)), naaccr)
        return Dialect(self._day_first, naaccr)


def _given(
    report_id: int, rows: dict[int, RowValues], derive: LocalVocabulary | None, plan: Plan
) -> Given | None:
    """`derive` gives the rules of reportability, for a file that has no such column."""
    plan.outcomes[report_id] = LEFT_ALONE
    if any(row.errors for row in rows.values()):
        return None
    tumours, none = _tumour_rows(rows, plan)
    answers = {row.reportable for row in rows.values()} - {None}
    statuses = {row.status for row in rows.values()} - {None}
    numbers = [row.tumour for row in tumours.values() if row.tumour]
    disagreements = {
        "give different colorectal statuses": len(statuses) > 1,
        "give one tumour different values": len(set(numbers)) < len(numbers),
        "give it both a tumour and none": tumours and none,
        f"give it over {MAX_TUMOURS} tumours": len(tumours) > MAX_TUMOURS,
    }
    if disagreement := next((words for words, found in disagreements.items() if found), None):
        message = f"{listed('row', rows).capitalize()} are of one report, yet {disagreement}."
        for number in rows:
            plan.problem(number, ProblemKind.AMBIGUOUS, message)
        return None
    coded = tuple(
        TumourLabels(row.values, {}, row.from_other_source or frozenset())
        for row in tumours.values()
    )
    answer = any(answers) if answers else None
    if derive is not None:
        answer = False if none else _reportable(coded, derive)
    return Given(
        report_id,
        list(tumours or rows),
        Labels(answer, coded if coded or none else None),
        next(iter(statuses), None),
        no_status=not statuses and any(row.no_status for row in rows.values()),
        reportable_derived=derive is not None,
    )


def _tumour_rows(rows: dict[int, RowValues], plan: Plan) -> tuple[dict[int, RowValues], bool]:
    """The rows that each give a tumour, in order, and whether any says that there is none."""
    tumours: dict[int, RowValues] = {}
    seen, none = set(), False
    for number, row in sorted(rows.items(), key=lambda item: item[1].tumour or MAX_TUMOURS):
        content = (row.tumour, frozenset(row.values.items()))
        if _says_no_tumour(row):
            none = True
        elif row.values and content in seen:
            plan.note(
                "A repeat of an earlier row is ignored; number tumours that are alike", number
            )
        elif row.values or (row.tumour and row.reportable):
            tumours[number] = row
            seen.add(content)
    return tumours, none


def _says_no_tumour(row: RowValues) -> bool:
    absent = any(row.values.get(field, "") is None for field in (Field.SITE, Field.HISTOLOGY))
    given = any(v and v not in _SAYS_NOTHING.get(field, ()) for field, v in row.values.items())
    return absent and not given and not (row.tumour and row.reportable)


def _reportable(tumours: tuple[TumourLabels, ...], vocabulary: LocalVocabulary) -> bool | None:
    answers = []
    for tumour in tumours:
        site, histology = tumour.values.get(Field.SITE), tumour.values.get(Field.HISTOLOGY)
        date = tumour.values.get(Field.DIAGNOSIS_DATE)
        if Field.HISTOLOGY in tumour.values:
            year = int(date[:4]) if date else None
            answers.append(reportable(site, histology, year, vocabulary)[0])
    return True if any(answers) else False if answers and len(answers) == len(tumours) else None
