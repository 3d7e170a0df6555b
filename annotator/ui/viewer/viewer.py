"""The scan or the text of one report, with what they share: marks, the selection and Find."""

import re
from collections.abc import Sequence
from itertools import islice

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QStackedWidget,
    QTabBar,
)

from annotator.domain.fields import LEARNED_FIELDS, Field
from annotator.domain.review import ReportView
from annotator.domain.text import Section, SectionKind, Span
from annotator.ui.viewer.marks import YELLOW, Mark, Style
from annotator.ui.viewer.pictures import Pictures
from annotator.ui.viewer.scan_view import ScanView
from annotator.ui.viewer.text_view import TextView
from annotator.ui.viewer.thumbnails import Thumbnails
from annotator.ui.widgets import STRETCH, Label, column, frame, icon_button, line_edit, named, row
from annotator.workflows.editing import sections_to_show

MOST_FOUND = 500
LEAD_IN = 150
SITE_ABOVE = 300
TELLING = (SectionKind.DIAGNOSIS, SectionKind.SYNOPTIC, SectionKind.COMMENT)


def opening_span(view: ReportView) -> Span | None:
    """The diagnosis. Many a heading says so, and the true one is where the evidence is."""
    tumours = view.shown.tumours or ()
    by_field = tumours[0].evidence if tumours else {}
    evidence = by_field.get(Field.HISTOLOGY, ())
    others = [s for f in LEARNED_FIELDS if f is not Field.HISTOLOGY for s in by_field.get(f, ())]
    sections = [section for section in sections_to_show(view) if not section.addendum]
    diagnoses, synoptics = (
        [section for section in sections if section.kind is kind]
        for kind in (SectionKind.DIAGNOSIS, SectionKind.SYNOPTIC)
    )
    # One that gives nothing but the histology is a passing mention.
    for section in sorted((*diagnoses, *synoptics), key=lambda s: not any(map(s.overlaps, others))):
        if inside := [span for span in evidence if span.overlaps(section)]:
            # A checklist's headings can cut it into sections, with the site in the one above.
            sites = [span.start for span in by_field.get(Field.SITE, ())]
            reach = _lead_in(view, section.start, SITE_ABOVE)
            nearest = max((at for at in sites if reach <= at < section.end), default=section.start)
            return Span(min(section.start, nearest), min(span.end for span in inside))
    if evidence:
        return Span(_lead_in(view, evidence[0].start), evidence[0].end)
    headings = [Span(section.start, section.start + 1) for section in (*diagnoses, *synoptics)]
    return headings[0] if headings else None


def _lead_in(view: ReportView, offset: int, reach: int = LEAD_IN) -> int:
    """A few lines earlier, but on the same page: the foot of the one before is mostly margin."""
    return max(0, offset - reach, *(p.start for p in view.reading.pages if p.start <= offset))


class Viewer(QFrame):
    """Give it `window.desk.pictures`. Buttons can be added to `tools`."""

    mark_clicked = Signal(object)
    selection_changed = Signal()

    def __init__(self, pictures: Pictures) -> None:
        super().__init__()
        self.view: ReportView | None = None
        self.selection: Span | None = None
        self._marks: Sequence[Mark] = ()
        self._overlay: Sequence[Mark] = ()
        self._found: list[Span] = []
        self._revealed: tuple[Span, bool] | None = None

        self.scan, self.text = ScanView(pictures), TextView()
        self.thumbnails = Thumbnails(pictures)
        self.thumbnails.hide()
        self.tabs = named(QTabBar(expanding=False), "Scan or text")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._stack = QStackedWidget()
        for name, face in (("Scan", self.scan), ("Text", self.text)):
            self.tabs.addTab(name)
            self._stack.addWidget(face)
            face.mark_clicked.connect(self.mark_clicked)
            face.selected.connect(self.select)
        self.page_label = Label(kind="caption")
        self.tools = row(gap=2)
        header = frame(row(self.tabs, STRETCH, self.page_label, self.tools), "header", (6, 0))

        self.find_box = line_edit("Find in the report", "Find in the report")
        self.found_label = Label(kind="caption")
        find_tools = (
            icon_button("chevron-up", "Previous match", lambda: self.find_next(-1)),
            icon_button("chevron-down", "Next match", self.find_next),
            icon_button("close", "Close Find", self.close_find),
        )
        self.find_bar = frame(row(self.find_box, self.found_label, *find_tools), "header", (8, 4))
        self.find_bar.hide()
        self.body = column(header, self.find_bar, gap=0)
        self.body.addLayout(row(self.thumbnails, self._stack, gap=0), 1)
        self.setLayout(self.body)

        self.tabs.currentChanged.connect(self._switch)
        self.scan.moved.connect(self._show_page_number)
        self.thumbnails.clicked.connect(lambda index: self.go_to_page(index.row()))
        self.thumbnails.activated.connect(lambda index: self.go_to_page(index.row()))
        self.find_box.textChanged.connect(self._find)
        self.find_box.returnPressed.connect(self.find_next)
        self.set_zoom(1.0)

    @property
    def shows_text(self) -> bool:
        return self.tabs.currentIndex() == 1

    @property
    def face(self) -> ScanView | TextView:
        return self.text if self.shows_text else self.scan

    @property
    def selected_text(self) -> str:
        return self.selection.quote(self.view.reading.text) if self.selection and self.view else ""

    def show_report(self, view: ReportView | None) -> None:
        self.view, self._marks, self._overlay, self._revealed = view, (), (), None
        self.scan.show_report(view)
        self.thumbnails.show_report(view)
        # Laid out only when it is looked at: most reports are confirmed from the scan.
        self.text.show_text(view.reading.text if view and self.shows_text else "")
        self.close_find()
        self.select(None)
        self._show_page_number()

    def set_sections(self, sections: Sequence[Section]) -> None:
        self.text.set_sections(sections)

    def set_marks(self, marks: Sequence[Mark]) -> None:
        self._marks = marks
        self._paint_marks()

    def set_overlay(self, marks: Sequence[Mark]) -> None:
        """Shading that takes the place of the unfocused marks, until it is cleared."""
        self._overlay = marks
        self._paint_marks()

    @property
    def has_overlay(self) -> bool:
        return bool(self._overlay)

    @property
    def marks(self) -> list[Mark]:
        # The present match has the selection's colour, and the two would mix to mud.
        others = (span for span in self._found if span != self.selection)
        found = [Mark(span, YELLOW, style=Style.SHADE, strength=0.7) for span in others]
        return [*(self._overlay or self._marks), *found]

    def reveal(self, span: Span, at_top: bool = False) -> None:
        self._revealed = span, at_top
        self.scan.reveal(span, at_top)
        if self.shows_text:
            self.text.reveal(span, at_top)

    def open_at_diagnosis(self) -> None:
        """At its heading, unless a long list of specimens would push the tumour out of view."""
        if self.view and (span := opening_span(self.view)):
            self.reveal(span, at_top=True)
            if not self.is_in_view(Span(span.end - 1, span.end), self.height() // 3):
                start = max(span.start, _lead_in(self.view, span.end - 1))
                self.reveal(Span(start, span.end), at_top=True)

    def next_section(self, addenda_only: bool = False) -> None:
        """Goes round the sections that codes come from."""
        stops = [
            section
            for section in (sections_to_show(self.view) if self.view else ())
            if section.addendum or (section.kind in TELLING and not addenda_only)
        ]
        here = self._revealed[0].start if self._revealed else -1
        if stops:
            self.reveal(next((s for s in stops if s.start > here), stops[0]), at_top=True)

    def is_in_view(self, span: Span, clear_below: int = 24) -> bool:
        return self.face.is_in_view(span, clear_below)

    def select(self, span: Span | None) -> None:
        self.selection = span
        if self._found:
            self._paint_marks()
        self.scan.set_selection(span)
        if self.shows_text:
            self.text.set_selection(span)
        self.selection_changed.emit()

    def copy(self) -> None:
        """The selection, or with none the whole text."""
        if self.view:
            QApplication.clipboard().setText(self.selected_text or self.view.reading.text)

    def toggle_text(self) -> None:
        self.tabs.setCurrentIndex(1 - self.tabs.currentIndex())

    def set_zoom(self, zoom: float) -> None:
        self.scan.set_zoom(zoom)
        self.text.set_zoom(self.scan.zoom)

    def go_to_page(self, page: int) -> None:
        if self.view and 0 <= page < len(self.view.reading.pages):
            self.scan.go_to_page(page)
            if self.shows_text:
                self.text.reveal(self.view.reading.pages[page], at_top=True)

    def open_find(self) -> None:
        self.find_bar.show()
        self.find_box.setFocus()
        self.find_box.selectAll()

    def close_find(self) -> None:
        self.find_box.blockSignals(True)
        self.find_box.clear()
        self.find_box.blockSignals(False)
        self.find_bar.hide()
        self.mark_words(())

    def mark_words(self, phrases: Sequence[str]) -> None:
        """A space matches any run of space, since a phrase may break across lines."""
        pattern = "|".join(r"\s+".join(map(re.escape, p.split())) for p in phrases if p.strip())
        text = self.view.reading.text if self.view and pattern else ""
        matches = re.finditer(pattern, text, re.IGNORECASE) if text else iter(())
        self._found = [Span(*match.span()) for match in islice(matches, MOST_FOUND)]
        self._paint_marks()

    def find_next(self, step: int = 1) -> None:
        if not self._found:
            return
        here = self._found.index(self.selection) if self.selection in self._found else None
        at = (0 if here is None else here + step) % len(self._found)
        self.found_label.setText(f"{at + 1} of {len(self._found)}")
        self.select(self._found[at])
        self.reveal(self._found[at])

    def _find(self, phrase: str) -> None:
        self.mark_words([phrase])
        self.select(None)
        self.found_label.setText("Not found" if phrase.strip() else "")
        self.find_next()

    def _paint_marks(self) -> None:
        marks = self.marks
        self.scan.set_marks(marks)
        self.text.set_marks(marks if self.shows_text else ())

    def _switch(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        if self.view and self.shows_text:
            self.text.show_text(self.view.reading.text)
            self.text.set_selection(self.selection)
        self._paint_marks()
        if self._revealed:
            self.reveal(*self._revealed)
        self._show_page_number()

    def _show_page_number(self) -> None:
        pages = len(self.view.reading.pages) if self.view and not self.shows_text else 0
        self.page_label.setText(f"Page {self.scan.page + 1} of {pages}" if pages else "")
        self.thumbnails.go_to(self.scan.page)
