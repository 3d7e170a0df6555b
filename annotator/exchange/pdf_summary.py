"""What the PDF of a report says on its first page, and which passages it highlights."""

import html
import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from annotator.domain.colorectal_rules import describe, lesion_status
from annotator.domain.fields import Field, size_text
from annotator.domain.labels import TumourLabels
from annotator.domain.review import Part
from annotator.domain.text import Span
from annotator.exchange.showing import ShownEpisode, ShownPatient, ShownReport, Signature
from annotator.vocabulary.catalogue import default_catalogue

_TITLES = {
    Field.SITE: "Site",
    Field.HISTOLOGY: "Histology",
    Field.LATERALITY: "Laterality",
    Field.GRADE: "Grade",
    Field.TUMOR_SIZE: "Tumour size",
    Field.REGISTRY_GRADE: "Registry grade",
    Field.PROCEDURE: "Procedure",
    Field.DIAGNOSIS_DATE: "Diagnosis date",
    Field.PT: "pT",
    Field.PN: "pN",
    Field.PM: "pM",
    Field.NODES_POSITIVE: "Nodes positive",
    Field.NODES_EXAMINED: "Nodes examined",
}
_COLOURS = {Field.SITE: "#bcd6ff", Field.HISTOLOGY: "#e4ccff", Field.TUMOR_SIZE: "#ffd9a8"}
_OTHER, _SIZE, _LESION = "#bfeae6", "#ffd9a8", "#c9efc4"
_MAX_QUOTE = 160

STYLE = """
body { font-family: sans-serif; font-size: 9.5pt; color: #1c2430; margin: 0 }
h1 { font-size: 16pt; margin: 0 0 6pt 0 }
h2 { font-size: 11.5pt; margin: 14pt 0 2pt 0 }
p { margin: 2pt 0 4pt 0 }
table { width: 100%; border-collapse: collapse }
td { padding: 3pt 5pt; border-bottom: 0.5pt solid #d5dae1; vertical-align: top }
.name { width: 84pt }
.value { width: 190pt }
.quiet { color: #5a6575 }
.confirmed { color: #14692e }
.open { color: #b3261e; font-weight: bold }
"""


class Highlight(Struct, frozen=True):
    span: Span
    colour: str
    label: str


class Summary(Struct, frozen=True):
    html: str
    highlights: tuple[Highlight, ...]


def summary_of(patient: ShownPatient, report: ShownReport) -> Summary:
    page = _Page(patient, report)
    markup = "".join(page.parts())
    labels: dict[Span, list[Highlight]] = {}
    for highlight in page.highlights:  # Two on the same words would only darken them.
        labels.setdefault(highlight.span, []).append(highlight)
    merged = (replace(its[0], label="\n".join(h.label for h in its)) for its in labels.values())
    return Summary(markup, tuple(merged))


class _Page:
    def __init__(self, patient: ShownPatient, report: ShownReport) -> None:
        self._patient, self._report = patient, report
        self.highlights: list[Highlight] = []

    def parts(self) -> Iterator[str]:
        result, labels = self._report.result, self._report.best
        details = {
            "Patient": result.identity.name or self._patient.result.label,
            "Birth date": result.identity.birth_date,
            "Record number": result.identity.record_number,
            "Facility": result.identity.facility,
            "Accession": result.identity.accession,
            "Date": result.identity.date,
            "File": f"{result.file} (report {result.id})",
        }
        yield "<h1>Pathology report summary</h1><table>"
        for name, value in details.items():
            if value:
                yield f'<tr><td class="name quiet">{name}</td><td>{_markup(value)}</td></tr>'
        yield "</table>" + _heading("Codes", self._report.signatures[Part.CODES])
        if labels.reportable is not None:
            yield f"<p>{'Reportable' if labels.reportable else 'Not reportable'}.</p>"
        if not labels.tumours:
            yield "<p>No tumour is coded.</p>"
        for number, tumour in enumerate(labels.tumours or (), 1):
            yield f"<p><b>Tumour {number}</b></p><table>{''.join(self._tumour(tumour))}</table>"
        if labels.sizes:
            yield _heading("Lesion sizes", self._report.signatures[Part.SIZES]) + "<table>"
            for size in labels.sizes:
                value = f"{size_text(size.mm)} mm"
                yield self._row(Part.SIZES, f"Size, {size.kind}", value, _SIZE, [size])
            yield "</table>"
        if (episode := self._report.episode) and episode.status:
            yield from self._episode(episode)

    def _tumour(self, tumour: TumourLabels) -> Iterator[str]:
        for field, title in _TITLES.items():
            if value := tumour.values.get(field):
                name = default_catalogue().name_of(field, value)
                if field in (Field.SITE, Field.HISTOLOGY, Field.LATERALITY):
                    value = f"{value} {name}".strip()
                value += " mm" * (field is Field.TUMOR_SIZE)
                value += " (from another source)" * (field in tumour.from_other_source)
                spans = list(tumour.evidence.get(field, ()))
                yield self._row(Part.CODES, title, value, _COLOURS.get(field, _OTHER), spans)

    def _episode(self, episode: ShownEpisode) -> Iterator[str]:
        ids = episode.view.report_ids
        yield _heading("Colorectal status", episode.signature)
        covers = f", over the episode's {len(ids)} reports" * (len(ids) > 1)
        yield f"<p><b>{episode.status}</b>{covers}.</p><table>"
        for position, lesion in enumerate(episode.lesions or ()):
            title = "Index lesion" if position == episode.index_lesion else "Lesion"
            spans: list[Span] = [
                q for q in lesion.evidence if ids[q.report] == self._report.result.id
            ]
            count = f"{lesion.count} × " * (lesion.count > 1)
            value = f"{count}{describe(lesion)} ({lesion_status(lesion)})"
            yield self._row(Part.STATUS, title, value, _LESION, spans)
        yield "</table>"

    def _row(self, part: Part, title: str, value: str, colour: str, spans: list[Span]) -> str:
        label = f"{title}: {value}" + ("" if self._report.confirms(part) else " (not confirmed)")
        self.highlights += [Highlight(Span(s.start, s.end), colour, label) for s in spans]
        quotes = dict.fromkeys(" ".join(s.quote(self._report.result.text).split()) for s in spans)
        words = "; ".join(f"“{quote}”" for quote in quotes)
        words = words if len(words) <= _MAX_QUOTE else f"{words[:_MAX_QUOTE]}…"
        return (
            f'<tr><td class="name" style="background-color: {colour}">{title}</td>'
            f'<td class="value"><b>{_markup(value)}</b></td>'
            f'<td class="quiet">{_markup(words)}</td></tr>'
        )


def _heading(title: str, signature: Signature) -> str:
    model = f" Model {signature.model_version}." if signature.model_version else ""
    if signature.confirmed:
        at = (signature.confirmed_at or "")[:16].replace("T", " at ")
        words = f"Confirmed by {signature.confirmed_by} on {at} UTC ({signature.origin})."
    else:
        words = f"NOT CONFIRMED ({signature.state})."
    kind = "confirmed" if signature.confirmed else "open"
    return (
        f'<h2>{title}</h2><p><span class="{kind}">{_markup(words)}</span>'
        f'<span class="quiet">{_markup(model)}</span></p>'
    )


def _markup(text: str) -> str:
    """The empty elements keep "fi" from becoming a ligature, which a search would miss."""
    return re.sub("f(?=[fil])", "f<span></span>", html.escape(text))
