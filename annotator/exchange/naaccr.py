"""Writes NAACCR XML, version 26: a Patient for each patient and a Tumor for each primary."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from lxml import etree

from annotator.domain.exchange import ExportOptions
from annotator.domain.fields import Field
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.reading import Identity
from annotator.domain.text import SectionKind
from annotator.exchange.naaccr_codes import coded_items, year_of
from annotator.exchange.primaries import Cancer, Specimen, cancers_of, reports_of
from annotator.exchange.showing import ShownPatient, ShownReport, Tally
from annotator.vocabulary.reportability import reportable

NAMESPACE = "http://naaccr.org/naaccrxml"
VERSION = "260"
REPORT_SLOTS = 5
# The dictionary's lengths.
_TEXT, _TITLE, _NAME, _RECORD_NUMBER, _REPORT_NUMBER = 4000, 100, 40, 15, 20
_DIAGNOSTIC = (SectionKind.DIAGNOSIS, SectionKind.SYNOPTIC, SectionKind.COMMENT)
_NOT_XML = re.compile("[\0-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SUFFIX = re.compile(r"[ ,]+(jr|sr|ii|iii|iv)\.?(?=,|$)", re.IGNORECASE)

Items = dict[str, str | None]


def write_naaccr(
    path: Path,
    patients: Iterable[ShownPatient],
    options: ExportOptions,
    vocabulary: LocalVocabulary,
    tally: Tally,
) -> None:
    named = not options.without_identifiers
    record_type = "A" if named else "I"  # An abstract, or incidence only.
    attributes = {
        "baseDictionaryUri": f"{NAMESPACE}/naaccr-dictionary-{VERSION}.xml",
        "recordType": record_type,
        "timeGenerated": datetime.now(UTC).isoformat(timespec="seconds"),
        "specificationVersion": "1.8",
    }
    with path.open("wb") as file, etree.xmlfile(file, encoding="UTF-8") as xml:
        xml.write_declaration()
        # The elements inside take the root's namespace, without each declaring it again.
        with xml.element(f"{{{NAMESPACE}}}NaaccrData", attributes, nsmap={None: NAMESPACE}):
            xml.write("\n")
            head = {"recordType": record_type, "naaccrRecordVersion": VERSION}
            for item in _element("NaaccrData", dict(head)):
                xml.write(item, pretty_print=True)
            for patient in patients:
                cancers = list(_reportable_cancers(patient, vocabulary, tally))
                if cancers:
                    xml.write(_patient(patient, cancers, named, tally), pretty_print=True)


def _reportable_cancers(
    patient: ShownPatient, vocabulary: LocalVocabulary, tally: Tally
) -> Iterator[Cancer]:
    for cancer in cancers_of(patient):
        specimens = tuple(s for s in cancer.specimens if _is_reportable(s, cancer, vocabulary))
        if not any(specimen.report.asked_for for specimen in specimens):
            continue
        cancer, report_id = Cancer(cancer.number, specimens), specimens[0].report.result.id
        coded = [cancer.value(Field.SITE), cancer.value(Field.HISTOLOGY)]
        if not any(coded):
            tally.note("Left out, with neither a site nor a histology", report_id)
            continue
        if not all(coded):
            tally.note("A tumour lacks its site or its histology", report_id)
        yield cancer


def _is_reportable(specimen: Specimen, cancer: Cancer, vocabulary: LocalVocabulary) -> bool:
    """The coder's word is on the whole report. Among several tumours, the table picks."""
    labels = specimen.report.best
    if labels.reportable is not None and (not labels.reportable or len(labels.tumours or ()) == 1):
        return labels.reportable

    def by_table(values: dict[Field, str | None]) -> bool:
        site, histology = values.get(Field.SITE), values.get(Field.HISTOLOGY)
        return not histology or reportable(site, histology, year_of(cancer), vocabulary)[0]

    overruled = labels.reportable and not any(by_table(t.values) for t in labels.tumours or ())
    return bool(overruled) or by_table(specimen.labels.values)


def _patient(
    patient: ShownPatient, cancers: list[Cancer], named: bool, tally: Tally
) -> etree._Element:
    element = _element("Patient", _person(patient.result.identity) if named else {})
    for cancer in cancers:
        reports = reports_of(cancer.specimens)
        items = coded_items(cancer, tally)
        if named:
            items |= _identifiers(reports, patient.result.identity, tally) | _words(cancer, tally)
        else:
            items["dateOfDiagnosis"] = cancer.date[:4]
        element.append(_element("Tumor", items))
        tally.wrote(reports)
        tally.rows += 1
    return element


def _element(tag: str, items: Items) -> etree._Element:
    element = etree.Element(tag)
    for name, value in items.items():
        if value:
            etree.SubElement(element, "Item", naaccrId=name).text = value
    return element


def _person(identity: Identity) -> Items:
    name = _clean(identity.name)
    suffix = _SUFFIX.search(name)
    name = _SUFFIX.sub("", name)
    if "," in name:
        last, _, given = name.partition(",")
    else:
        given, _, last = name.rpartition(" ")
    first, _, middle = given.replace(",", " ").strip().partition(" ")
    return {
        "nameLast": last.strip()[:_NAME],
        "nameFirst": first[:_NAME],
        "nameMiddle": middle.strip()[:_NAME],
        "nameSuffix": suffix[1] if suffix else None,
        "dateOfBirth": identity.birth_date.replace("-", ""),
    }


def _identifiers(reports: list[ShownReport], patient: Identity, tally: Tally) -> Items:
    """A shortened number could name someone else, so one that does not fit goes in the remarks."""
    items: Items = {}
    remarks = []

    def put(name: str, title: str, number: str, length: int, report: ShownReport) -> None:
        if len(number := _clean(number)) <= length:
            items[name] = number
        else:
            remarks.append(f"{title} {number}")
            tally.note(f"The {title.lower()} does not fit, and is in textRemarks", report.result.id)

    identities = [report.result.identity for report in reports]
    record_number = next(filter(None, (one.record_number for one in (*identities, patient))), "")
    put("medicalRecordNumber", "Record number", record_number, _RECORD_NUMBER, reports[0])
    items["medicalRecordNumber"] = items.get("medicalRecordNumber") or "UNK"
    for slot, (report, identity) in enumerate(zip(reports, identities), 1):
        room = _REPORT_NUMBER if slot <= REPORT_SLOTS else 0
        put(f"pathReportNumber{slot}", "Report number", identity.accession, room, report)
        if room:
            items[f"pathDateSpecCollect{slot}"] = identity.date
    return items | {"textRemarks": "; ".join(remarks)[:_TEXT]}


def _words(cancer: Cancer, tally: Tally) -> Items:
    """The standard forbids text made from the codes, so all of this is the reports' own."""
    reports = reports_of(cancer.specimens)
    texts = [_diagnostic_text(report) for report in reports]
    room = _TEXT - (len(texts) - 1)
    for done, at in enumerate(sorted(range(len(texts)), key=lambda at: len(texts[at]))):
        share = max(room // (len(texts) - done), 0)
        if len(texts[at]) > share:
            texts[at] = texts[at][:share].rsplit(" ", 1)[0]
            tally.note(f"The text is cut to NAACCR's {_TEXT:,} characters", reports[at].result.id)
        room -= len(texts[at])
    stages = [_quoted(s, Field.PT, Field.PN, Field.PM) for s in cancer.specimens]
    return {
        "textDxProcPath": "\n".join(filter(None, texts)),
        "textPrimarySiteTitle": _quoted(cancer.best(Field.SITE), Field.SITE)[:_TITLE],
        "textHistologyTitle": _quoted(cancer.best(Field.HISTOLOGY), Field.HISTOLOGY)[:_TITLE],
        "textStaging": "\n".join(filter(None, stages))[:_TEXT],
    }


def _diagnostic_text(report: ShownReport) -> str:
    sections, text = report.best.sections or (), report.result.text
    passages = [s.quote(text) for kind in _DIAGNOSTIC for s in sections if s.kind is kind]
    return _clean(" ".join(passages)[: 4 * _TEXT]) or _clean(text[: 4 * _TEXT])


def _quoted(specimen: Specimen | None, *fields: Field) -> str:
    if specimen is None:
        return ""
    spans = (span for field in fields for span in specimen.labels.evidence.get(field, ()))
    quotes = (_clean(span.quote(specimen.report.result.text)) for span in spans)
    return "; ".join(dict.fromkeys(filter(None, quotes)))


def _clean(text: str) -> str:
    return " ".join((text if text.isprintable() else _NOT_XML.sub(" ", text)).split())
