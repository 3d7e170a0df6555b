"""A plain-text format for labelled reports.

A report starts with a header line: site, histology, laterality, grade and tumour size in mm, with
`-` or nothing for an absent value, and `+` before each further tumour.

    = C50.4 8500/3 2 2 18 + C50.9 8520/3 1
    = not reportable
    = not reportable C44.3 8090/3 1

In the text, `<D>` starts the diagnosis; likewise `<S>`ynoptic, `<G>`ross, `<M>`icroscopic,
`<H>`istory, `<C>`omment and `<O>`ther. `<D+>` is an addendum. Text before the first is unlabelled.
`{1.8 x 1 cm|18}` is a lesion's size with its mm: `18i` invasive, `18s` in situ, and `18#1` belongs
to the second lesion. `{left breast|site}` is evidence for a field, `site#1` of the second tumour.
"""

import re
from collections import defaultdict

from annotator.domain.fields import LEARNED_FIELDS, Field, size_text
from annotator.domain.labels import LabelledReport, Labels, TumourLabels
from annotator.domain.sizes import Size, SizeKind
from annotator.domain.text import Section, SectionKind, Span

NOT_REPORTABLE = "not reportable"

_SECTION_KINDS = {kind.value[0].upper(): kind for kind in SectionKind}
_SIZE_KINDS = {"": SizeKind.WHOLE, "i": SizeKind.INVASIVE, "s": SizeKind.IN_SITU}
_HEADER = re.compile(r"^= (.*)\n", re.MULTILINE)
_TUMOUR = re.compile(r"(C\d\d\.\d) (\d{4}/[0-3]) ([0-59])(?: (?:-|([1-4])))?(?: (?:-|([\d.]+)))?")
_MARK = re.compile(
    r"<(?P<section>[DSGMHCO])(?P<addendum>\+?)>"
    r"|\{(?P<words>[^{}|]+)\|(?:(?P<mm>[\d.]+)(?P<kind>[is]?)|(?P<field>[a-z_]+))"
    r"(?:#(?P<number>\d+))?\}"
)

Evidence = dict[int, dict[Field, tuple[Span, ...]]]


def parse_reports(source: str, name: str) -> list[LabelledReport]:
    """Every report in a file, with ids `name-1` onward."""
    parts = _HEADER.split(source)[1:]
    return [
        parse_report(f"{name}-{number}", header, body)
        for number, (header, body) in enumerate(zip(parts[::2], parts[1::2]), 1)
    ]


def parse_report(report_id: str, header: str, body: str) -> LabelledReport:
    """`header` is the header line without its `= `."""
    text, sizes, sections, evidence = parse_marks(body)
    codes = header.removeprefix(NOT_REPORTABLE).strip()
    tumours = tuple(
        TumourLabels(_tumour_values(report_id, part), evidence.get(number, {}))
        for number, part in enumerate(codes.split(" + ") if codes else ())
    )
    reportable = not header.startswith(NOT_REPORTABLE)
    return LabelledReport(report_id, text, Labels(reportable, tumours, sizes, sections))


def parse_marks(body: str) -> tuple[str, tuple[Size, ...], tuple[Section, ...], Evidence]:
    """The text without its marks, and what they label."""
    body = body.strip()
    sizes = []
    starts = []
    evidence: Evidence = defaultdict(dict)
    removed = 0
    for mark in _MARK.finditer(body):
        start = mark.start() - removed
        end = start + len(mark["words"] or "")
        removed = mark.end() - end
        number = int(mark["number"] or 0)
        if mark["section"]:
            starts.append((start, _SECTION_KINDS[mark["section"]], bool(mark["addendum"])))
        elif mark["mm"]:
            sizes.append(Size(start, end, float(mark["mm"]), _SIZE_KINDS[mark["kind"]], number))
        else:
            field = Field(mark["field"])
            evidence[number][field] = (*evidence[number].get(field, ()), Span(start, end))
    text = _MARK.sub(lambda mark: mark["words"] or "", body)
    if stray := re.search(r".{0,30}[{}].{0,30}", text):
        raise ValueError(f"A mark is malformed near {stray[0]!r}")
    ends = [start for start, _, _ in starts[1:]] + [len(text)]
    sections = tuple(
        Section(start, end, kind, addendum)
        for (start, kind, addendum), end in zip(starts, ends)
        if start < end
    )
    return text, tuple(sizes), sections, evidence


def _tumour_values(report_id: str, codes: str) -> dict[Field, str | None]:
    found = _TUMOUR.fullmatch(codes)
    if not found:
        raise ValueError(f"{report_id}: {codes!r} is not a tumour's codes")
    *values, mm = found.groups()
    return dict(zip(LEARNED_FIELDS, (*values, size_text(float(mm)) if mm else None)))
