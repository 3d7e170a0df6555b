"""The rows of the CSV and XLSX exports: by tumour, by patient and by lesion."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath

from annotator.domain.colorectal_rules import lesion_status
from annotator.domain.exchange import ExportOptions, Rows
from annotator.domain.fields import Field
from annotator.domain.labels import TumourLabels
from annotator.domain.review import Part
from annotator.domain.worklist import State
from annotator.exchange.primaries import cancers_of
from annotator.exchange.sheets import Cell
from annotator.exchange.showing import ShownEpisode, ShownPatient, ShownReport, Signature, Tally
from annotator.vocabulary.catalogue import default_catalogue

NONE = "none"
Cells = dict[str, Cell]

_SIGNED = "confirmed_by confirmed_at origin model_version"
_PERSON = "patient birth_date facility record_number"
# The first column is one that no import needs, in case a script trips on the byte-order mark.
_COLUMNS = {
    Rows.TUMOUR: f"""patient_id report_id file folder tumour state reportable site site_name
        histology behavior histology_name laterality grade tumor_size_mm crc_status registry_grade
        procedure diagnosis_date pt pn pm nodes_positive nodes_examined from_other_source primary
        {_SIGNED} index_lesion_mm crc_status_state suggested_crc_status crc_status_confirmed_by
        crc_status_confirmed_at {_PERSON} accession report_date file_sha256""",
    Rows.PATIENT: f"""patient_id {_PERSON} state reports unconfirmed_reports primaries sites
        site_names histologies behaviors histology_names lateralities diagnosis_date crc_status
        index_lesion_mm episodes episode_date {_SIGNED} report_ids files""",
    Rows.LESION: f"""patient_id report_id file folder lesion state source lesion_mm size_kind
        location lesion_histology dysplasia count jar lesion_status index_lesion crc_status
        episode_id quote {_SIGNED} {_PERSON} accession report_date""",
}
_COMMON = "patient_id report_id state origin model_version crc_status index_lesion_mm"
# Named one by one, so that a column added later is left out until someone has thought about it.
_ANONYMOUS = frozenset(
    f"""{_COMMON} tumour reportable site site_name histology behavior histology_name laterality
    grade tumor_size_mm registry_grade procedure pt pn pm nodes_positive nodes_examined
    from_other_source primary crc_status_state suggested_crc_status reports unconfirmed_reports
    primaries sites site_names histologies behaviors histology_names lateralities episodes lesion
    source lesion_mm size_kind lesion_histology dysplasia count lesion_status index_lesion
    episode_id""".split()
)
_YEARS = {f"{name}_year": f"{name}_date" for name in ("diagnosis", "report", "episode")}


def header_of(options: ExportOptions) -> list[str]:
    names = _COLUMNS[options.rows].split()
    if not options.unreviewed:
        names = [name for name in names if not name.startswith("suggested_")]
    if not options.without_identifiers:
        return names
    years = {date: year for year, date in _YEARS.items()}
    return [years.get(name, name) for name in names if name in _ANONYMOUS or name in years]


def rows_of(
    patients: Iterable[ShownPatient], options: ExportOptions, tally: Tally
) -> Iterator[list[Cell]]:
    header, rows = header_of(options), _ROWS[options.rows]
    years = {year: date for year, date in _YEARS.items() if year in header}
    for patient in patients:
        for cells in rows(patient, options.unreviewed, tally):
            for year, date in years.items():
                given = str(cells.get(date) or "")[:4]
                cells[year] = int(given) if given.isdecimal() else None
            yield list(map(cells.get, header))


def _by_tumour(patient: ShownPatient, unreviewed: bool, tally: Tally) -> Iterator[Cells]:
    primaries = patient.primary_numbers()
    for report in patient.reports.values():
        if not (report.asked_for and (unreviewed or report.confirms(Part.CODES, Part.STATUS))):
            continue
        tally.wrote([report])
        labels, signed = report.labels, Part.CODES if report.shows(Part.CODES) else Part.STATUS
        shared = _report_cells(patient, report) | _signed(report.signatures[signed])
        shared["reportable"] = _yes_or_no(labels.reportable)
        if episode := report.episode:
            shared["crc_status_state"] = episode.signature.state.value
            if report.shown_episode:
                shared |= _status_cells(episode)
            elif unreviewed:
                shared["suggested_crc_status"] = episode.status
            else:
                tally.note("The colorectal status is blank, being unconfirmed", report.result.id)
        if not labels.tumours:
            absent = ("site", "histology", "behavior") if labels.tumours == () else ()
            yield shared | dict.fromkeys(absent, NONE)
        for position, tumour in enumerate(labels.tumours or ()):
            numbers = {
                "tumour": position + 1,
                "primary": primaries.get((report.result.id, position)),
            }
            yield shared | numbers | _tumour_cells(tumour)


def _tumour_cells(tumour: TumourLabels) -> Cells:
    values, catalogue = tumour.values, default_catalogue()
    cells: Cells = {field.value: value or NONE for field, value in values.items()}
    if Field.HISTOLOGY in values:
        # Apart, because a spreadsheet takes 8500/3 for a date.
        number, _, behaviour = (values[Field.HISTOLOGY] or NONE).partition("/")
        cells |= {"histology": number, "behavior": behaviour or NONE}
    if size := values.get(Field.TUMOR_SIZE):
        cells[Field.TUMOR_SIZE.value] = float(size)
    for field in (Field.NODES_POSITIVE, Field.NODES_EXAMINED):
        if (nodes := values.get(field)) and nodes.isdecimal():
            cells[field.value] = int(nodes)
    cells["site_name"] = catalogue.name_of(Field.SITE, values.get(Field.SITE))
    cells["histology_name"] = catalogue.name_of(Field.HISTOLOGY, values.get(Field.HISTOLOGY))
    cells["from_other_source"] = " ".join(sorted(tumour.from_other_source))
    return cells


def _by_patient(patient: ShownPatient, unreviewed: bool, tally: Tally) -> Iterator[Cells]:
    everything = list(patient.reports.values())
    reports = [r for r in everything if unreviewed or r.confirms(Part.CODES, Part.STATUS)]
    if not any(report.asked_for for report in reports):
        return
    tally.wrote(reports)
    episodes = [e for e in patient.episodes if e.status and (unreviewed or e.signature.confirmed)]
    signatures = [r.signatures[Part.CODES] for r in reports if r.shows(Part.CODES)]
    signatures += [episode.signature for episode in episodes]
    state = next((s.state for s in signatures if not s.confirmed), State.CONFIRMED)
    cancers, catalogue = list(cancers_of(patient)), default_catalogue()
    sites, histologies, sides = (
        [cancer.value(field) or "" for cancer in cancers]
        for field in (Field.SITE, Field.HISTOLOGY, Field.LATERALITY)
    )
    cells = _person_cells(patient) | {
        "state": state.value,
        "reports": len(everything),
        "unconfirmed_reports": sum(not report.confirms(Part.CODES) for report in everything),
        "primaries": len(cancers) if any(r.labels.tumours is not None for r in reports) else None,
        "sites": _joined(sites),
        "site_names": _joined(catalogue.name_of(Field.SITE, site) for site in sites),
        "histologies": _joined(code[:4] for code in histologies),
        "behaviors": _joined(code[5:] for code in histologies),
        "histology_names": _joined(catalogue.name_of(Field.HISTOLOGY, h) for h in histologies),
        "lateralities": _joined(sides),
        "diagnosis_date": min(filter(None, (cancer.date for cancer in cancers)), default=""),
        "episodes": len(episodes),
        "model_version": _distinct(signature.model_version for signature in signatures),
        "report_ids": _joined(str(report.result.id) for report in reports),
        "files": _joined(report.result.file for report in reports),
    }
    if episodes:
        cells |= _status_cells(episodes[-1]) | {"episode_date": episodes[-1].view.date}
    if state is State.CONFIRMED:
        cells["confirmed_by"] = _distinct(signature.confirmed_by for signature in signatures)
        cells["confirmed_at"] = max(signature.confirmed_at or "" for signature in signatures)
        cells["origin"] = _distinct(signature.origin for signature in signatures)
    yield cells


def _by_lesion(patient: ShownPatient, unreviewed: bool, tally: Tally) -> Iterator[Cells]:
    """From an episode's lesion table, or where there is none, from each report's sizes."""
    tabled: set[int] = set()
    for episode in patient.episodes:
        reports = [patient.reports[id_] for id_ in episode.view.report_ids]
        if episode.lesions is not None and (unreviewed or episode.signature.confirmed):
            tabled.update(episode.view.report_ids)
            if any(report.asked_for for report in reports):
                tally.wrote(reports)
                yield from _table_rows(patient, episode, reports)
    for report in patient.reports.values():
        wanted = report.asked_for and (unreviewed or report.confirms(Part.SIZES))
        if wanted and report.result.id not in tabled:
            tally.wrote([report])
            yield from _size_rows(patient, report)


def _table_rows(
    patient: ShownPatient, episode: ShownEpisode, reports: list[ShownReport]
) -> Iterator[Cells]:
    for position, lesion in enumerate(episode.lesions or ()):
        report = reports[lesion.evidence[0].report if lesion.evidence else 0]
        quotes = (quote.quote(reports[quote.report].result.text) for quote in lesion.evidence)
        yield (_report_cells(patient, report) | _signed(episode.signature)) | {
            "lesion": position + 1,
            "source": "lesion table",
            "lesion_mm": lesion.mm,
            "location": lesion.location,
            "lesion_histology": lesion.histology.value,
            "dysplasia": lesion.dysplasia.value,
            "count": lesion.count,
            "jar": lesion.jar,
            "lesion_status": lesion_status(lesion).value,
            "index_lesion": _yes_or_no(position == episode.index_lesion),
            "crc_status": episode.status,
            "episode_id": episode.view.id,
            "quote": _distinct(" ".join(quote.split()) for quote in quotes),
        }


def _size_rows(patient: ShownPatient, report: ShownReport) -> Iterator[Cells]:
    shared = _report_cells(patient, report) | _signed(report.signatures[Part.SIZES])
    quotes: dict[tuple[int, str, float], list[str]] = {}
    for size in report.best.sizes or ():
        quote = " ".join(size.quote(report.result.text).split())
        quotes.setdefault((size.lesion, size.kind.value, float(size.mm)), []).append(quote)
    numbers = {lesion: n for n, lesion in enumerate(dict.fromkeys(k[0] for k in quotes), 1)}
    for (lesion, kind, mm), its in quotes.items():
        yield shared | {
            "lesion": numbers[lesion],
            "source": "size in the report",
            "lesion_mm": mm,
            "size_kind": kind,
            "quote": _distinct(its),
        }


def _person_cells(patient: ShownPatient) -> Cells:
    identity = patient.result.identity
    return {
        "patient_id": patient.result.id,
        "patient": patient.result.label,
        "birth_date": identity.birth_date,
        "facility": identity.facility,
        "record_number": identity.record_number,
    }


def _report_cells(patient: ShownPatient, report: ShownReport) -> Cells:
    result, identity = report.result, report.result.identity
    path = PurePosixPath(result.file)
    cells = _person_cells(patient)
    if identity.record_number:  # A patient can have a number at each of several hospitals.
        cells |= {"facility": identity.facility, "record_number": identity.record_number}
    return cells | {
        "report_id": result.id,
        "file": path.name,
        "folder": "/".join(path.parts[:-1]),
        "accession": identity.accession,
        "report_date": identity.date,
        "file_sha256": result.sha256,
    }


def _signed(signature: Signature) -> Cells:
    return {
        "state": signature.state.value,
        "confirmed_by": signature.confirmed_by,
        "confirmed_at": signature.confirmed_at,
        "origin": signature.origin,
        "model_version": signature.model_version,
    }


def _status_cells(episode: ShownEpisode) -> Cells:
    return {
        "crc_status": episode.status,
        "index_lesion_mm": episode.index_lesion_mm,
        "crc_status_confirmed_by": episode.signature.confirmed_by,
        "crc_status_confirmed_at": episode.signature.confirmed_at,
    }


def _yes_or_no(answer: bool | None) -> str | None:
    return None if answer is None else "yes" if answer else "no"


def _joined(values: Iterable[str]) -> str:
    return "; ".join(values)


def _distinct(values: Iterable[str | None]) -> str:
    return _joined(dict.fromkeys(filter(None, values)))


_ROWS: dict[Rows, Callable[[ShownPatient, bool, Tally], Iterator[Cells]]] = {
    Rows.TUMOUR: _by_tumour,
    Rows.PATIENT: _by_patient,
    Rows.LESION: _by_lesion,
}
