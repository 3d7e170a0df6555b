"""Commands on the open report that ask for something first, or take a while."""

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QComboBox, QListWidget

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.domain.progress import OnProgress, Progress
from annotator.domain.reading import Identity, PageSource
from annotator.domain.review import ReportView
from annotator.domain.sizes import Size
from annotator.domain.text import Section, SectionKind, Span
from annotator.store import patients, reports, views
from annotator.store import review as decisions
from annotator.ui.background import Lane
from annotator.ui.command import key_text
from annotator.ui.review import title_of
from annotator.ui.sizes.panel import typed_mm
from annotator.ui.viewer.marks import GREEN, RED, Mark, Style
from annotator.ui.widgets import line_edit
from annotator.ui.wording import counted, one_line
from annotator.vocabulary.values import parse_value
from annotator.workflows import editing
from annotator.workflows.workspace import Workspace

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

IDENTITY_FIELDS = {
    "name": "Patient",
    "birth_date": "Born",
    "record_number": "Record number",
    "facility": "Facility",
    "accession": "Accession",
    "date": "Specimen date",
}
FAINTEST_SHADE = 0.08


def _open(window: "MainWindow") -> tuple[Workspace, ReportView]:
    assert window.workspace and window.review.view
    return window.workspace, window.review.view


def flag(window: "MainWindow") -> None:
    _, view = _open(window)
    note = line_edit("Note", "What should be looked at?")
    note.setText(view.flag or "")

    def save() -> None:
        text = note.text().strip()
        said = f"Flagged {title_of(view)}"
        window.review.sign(lambda ws: ws.run(decisions.flag, view.id, text), said, move_on=True)

    text = "It waits under Flagged, with your edits, until someone confirms or unflags it."
    window.ask("Flag this report", text, {"": note}, "Flag and next", save)


def edit_identity(window: "MainWindow") -> None:
    _, view = _open(window)
    boxes = {name: line_edit(title) for name, title in IDENTITY_FIELDS.items()}
    for name, box in boxes.items():
        box.setText(getattr(view.identity, name))
        box.setPlaceholderText("Year first: 2024-03-18" if name.endswith("date") else "")

    def save() -> None:
        values = {name: box.text().strip() for name, box in boxes.items()}
        for name in ("birth_date", "date"):
            values[name] = parse_value(Field.DIAGNOSIS_DATE, values[name]) or ""
        identity = Identity(**values)
        window.review.perform(patients.edit_identity, view.id, identity, said="Identity saved")

    fields = {IDENTITY_FIELDS[name]: box for name, box in boxes.items()}
    window.ask("Patient and specimen", "", fields, "Save", save)


def add_size(window: "MainWindow") -> None:
    _, view = _open(window)
    desk, span = window.desk, window.desk.viewer.selection
    assert span is not None

    def add(size: Size) -> None:
        desk.viewer.select(None)
        desk.sizes.add(size)

    if size := editing.read_size(view.reading.text, span):
        add(size)
        return
    value = line_edit("Size", "18, or 1.8 cm")
    window.ask(
        "Add a lesion size",
        f"No measurement could be read in “{one_line(desk.viewer.selected_text, 60)}”.",
        {"Size in mm": value},
        "Add",
        lambda: add(Size(span.start, span.end, typed_mm(value.text()))),
    )


def correct_section(window: "MainWindow") -> None:
    _, view = _open(window)
    viewer, span = window.desk.viewer, window.desk.viewer.selection
    assert span is not None
    kinds, addendum = QComboBox(), QCheckBox("It is an addendum")
    kinds.addItems([kind.capitalize() for kind in SectionKind])

    def save() -> None:
        kind = list(SectionKind)[kinds.currentIndex()]
        section = Section(span.start, span.end, kind, addendum.isChecked())
        sections = editing.with_section(editing.corrected_sections(view), section)
        viewer.select(None)
        window.review.perform(
            decisions.correct_sections, view.id, sections, seen=view.seen, said="Section corrected"
        )

    text = f"“{one_line(viewer.selected_text, 120)}”"
    window.ask("Correct a section", text, {"These words are": kinds, "": addendum}, "Save", save)


def split(window: "MainWindow") -> None:
    from annotator.workflows import reshaping

    _, view = _open(window)
    viewer, count = window.desk.viewer, len(view.reading.pages)

    def start(work: Callable[[Workspace], list[int]], parts: int) -> None:
        window.review.saved.emit("Splitting…")
        window.review.go(lambda ws: work(ws)[0], f"Split into {counted(parts, 'report')}")

    if span := viewer.selection:
        text = f"A new report starts at the line with “{one_line(viewer.selected_text, 80)}”."
        at_line = partial(reshaping.split_at, report_id=view.id, offset=span.start)
        window.ask("Split this report", text, {}, "Split", lambda: start(at_line, 2))
        return
    if count < 2:
        window.notices.hint("Select or find the first words of the next report, and then split.")
        return
    pages = line_edit("First pages", "3, 5")
    pages.setText(str(max(viewer.scan.page + 1, 2)))

    def save() -> None:
        typed = re.split(r"[\s,;]+", pages.text().strip(" ,;"))
        if not all(n.isdecimal() and len(n) < 7 and 2 <= int(n) <= count for n in typed):
            raise AnnotatorError(f"Give page numbers from 2 to {count}, with commas between.")
        firsts = sorted({int(number) - 1 for number in typed})
        start(lambda ws: reshaping.split(ws, view.id, firsts), len(firsts) + 1)

    text = "To split inside a page instead, first select the words that start the next report."
    window.ask("Split this report", text, {"New report at page": pages}, "Split", save)


def merge(window: "MainWindow") -> None:
    from annotator.workflows import reshaping

    chosen = window.desk.worklist.selected_ids()
    if len(chosen) < 2:
        window.notices.hint("Select the parts in the worklist first, with Shift or Ctrl held.")
    else:
        window.review.saved.emit("Merging…")
        window.desk.worklist.select_open_report()  # The other parts are about to go.
        window.review.go(lambda ws: reshaping.merge(ws, chosen), f"Merged {len(chosen)} reports")


def _open_or_selected(window: "MainWindow") -> tuple[list[int], str]:
    _, view = _open(window)
    chosen = window.desk.worklist.selected_ids()
    ids = chosen if view.id in chosen else [view.id]
    return ids, title_of(view) if len(ids) == 1 else counted(len(ids), "report")


def restore(window: "MainWindow") -> None:
    ids, what = _open_or_selected(window)
    window.review.perform(reports.restore, ids, said=f"Restored {what}")


def dismiss_duplicate(window: "MainWindow") -> None:
    _, view = _open(window)
    window.review.perform(reports.dismiss_duplicate, view.id, view.near_duplicates[0].report_id)


def delete(window: "MainWindow") -> None:
    ids, what = _open_or_selected(window)
    said = f"Deleted {what}. {key_text('Ctrl+Z')} undoes that."
    window.review.saved.emit("Deleting…")
    window.review.sign(lambda ws: ws.run(reports.delete, ids), said, move_on=True)


def rotate(window: "MainWindow") -> None:
    scan = window.desk.viewer.scan
    scan.turn_page()
    window.notices.dismiss("turned")
    page = _open(window)[1].reading.pages[scan.page]
    if scan.turns[scan.page] and page.source is not PageSource.TYPESET:
        offer = ("Read it this way up", window.action["read_again"].trigger)
        window.notices.tell("Only the view is turned.", [offer], key="turned")


def read_page_again(window: "MainWindow") -> None:
    from annotator.workflows.reshaping import read_page_again

    workspace, view = _open(window)
    scan = window.desk.viewer.scan
    page = scan.page
    rotation = (view.reading.pages[page].rotation + scan.turns.get(page, 0)) % 360
    window.notices.dismiss("turned")

    def done(_result: object) -> None:
        window.notices.tell(f"Page {page + 1} of {title_of(view)} has been read again.")
        window.review.reload()

    window.jobs.start(
        f"Reading page {page + 1} again",
        lambda _progress: read_page_again(workspace, view.id, page, rotation),
        done,
    )


def move_to_patient(window: "MainWindow") -> None:
    workspace, view = _open(window)
    search, found = line_edit("Find a patient", "Name or record number"), QListWidget()
    found.setFixedHeight(150)
    ids: list[int | None] = []

    def show(text: str, matches: list[tuple[int, str]]) -> None:
        if window.prompt is prompt and text == search.text():
            others = [match for match in matches if match[0] != view.patient_id]
            ids[:] = [*(patient_id for patient_id, _ in others), None]
            found.clear()
            found.addItems([*(label for _, label in others), "A new patient"])
            found.setCurrentRow(0)

    def look(text: str) -> None:
        ids.clear()
        work = partial(workspace.run, patients.find, text)
        window.background.run(work, partial(show, text), lane=Lane.LISTS)

    def save() -> None:
        if not ids:
            raise AnnotatorError("Still searching. Choose when the list is shown.")
        target = ids[found.currentRow()]
        window.review.perform(patients.move_reports, [view.id], target, said="Report moved")

    text = "Decisions that this affects are marked for a recheck."
    window.ask("Move to another patient", text, {"Find": search, "Patient": found}, "Move", save)
    prompt = window.prompt
    search.textChanged.connect(look)
    show("", [])


def move_to_episode(window: "MainWindow") -> None:
    workspace, view = _open(window)

    def ask(episodes: dict[str, int | None]) -> None:
        choice = QComboBox()
        choice.addItems(list(episodes))

        def save() -> None:
            target = episodes[choice.currentText()]
            window.review.perform(patients.move_to_episode, view.id, target, said="Report moved")

        text = "An episode is one colonoscopy with its pathology. It has one status."
        if window.review.view and window.review.view.id == view.id:
            window.ask("Move to another episode", text, {"Episode": choice}, "Move", save)

    def listed() -> dict[str, int | None]:
        episodes = enumerate(workspace.run(views.patient, view.patient_id).episodes, 1)
        others: dict[str, int | None] = {
            f"Episode {number}, {episode.date or 'undated'}": episode.report_ids[0]
            for number, episode in episodes
            if view.id not in episode.report_ids
        }
        return others | {"An episode of its own": None}

    window.background.run(listed, ask)


def shading_target(window: "MainWindow") -> str | None:
    desk, slot = window.desk, window.desk.codes.slot
    if window.review.view is None or window.review.view.blind:
        return None
    if desk.panel is desk.patient and desk.patient.episode.episode and desk.patient.episode.chosen:
        return f"status:{desk.patient.episode.chosen}"
    coded = slot and slot.value and slot.place.field in (Field.SITE, Field.HISTOLOGY)
    return (
        f"{slot.place.field}:{slot.value}" if slot and coded and desk.panel is desk.codes else None
    )


def shade(window: "MainWindow") -> None:
    from annotator.workflows.explaining import attribute

    workspace, view = _open(window)
    target = shading_target(window)
    if target is None:
        window.notices.hint("Go to a site, a histology or the patient's status first.")
        return
    name = target.replace(":", " ")

    def show(weights: list[tuple[Span, float]]) -> None:
        if not (window.review.view and window.review.view.seen.reading_id == view.seen.reading_id):
            return
        most = max((abs(weight) for _, weight in weights), default=0) or 1
        window.desk.viewer.set_overlay(
            [
                Mark(
                    span,
                    GREEN if weight > 0 else RED,
                    style=Style.SHADE if weight > 0 else Style.DASHED,
                    strength=(abs(weight) / most) ** 0.5,
                )
                for span, weight in weights
                if abs(weight) / most >= FAINTEST_SHADE * (1 if weight > 0 else 3)
            ]
        )
        if weights:
            window.desk.viewer.reveal(max(weights, key=lambda pair: pair[1])[0])
        text = f"Shaded words moved the model towards {name}, and dashed ones away from it."
        window.notices.tell(
            text, [("Clear", lambda: window.desk.viewer.set_overlay(()))], "shading"
        )

    def work(progress: OnProgress) -> list[tuple[Span, float]]:
        weights = attribute(workspace, view.id, target)
        progress(Progress("Shading", 1, 1))
        return weights

    window.jobs.start(f"Weighing the words for {name}", work, show)
