"""Sections: by headings alone, or with the words of each line voting too."""

from annotator.domain.text import Section, SectionKind
from annotator.reading.headings import find_headings


def find_sections(text: str) -> tuple[Section, ...]:
    """By headings alone, for use without a model."""
    headings = [h for h in find_headings(text) if h.strong or h.name == "findings"]
    ends = [heading.start for heading in headings] + [len(text)]
    opening = [Section(0, ends[0], SectionKind.OTHER)] if ends[0] else []
    found = (Section(h.start, end, h.kind, h.addendum) for h, end in zip(headings, ends[1:]))
    return (*opening, *found)
