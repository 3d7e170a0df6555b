"""HL7 v2 ORU messages, as NAACCR Volume V has laboratories send them. Each gives one reading."""

import base64
import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from annotator.domain.errors import UnreadableFile
from annotator.domain.reading import Identity, Reading
from annotator.domain.text import Section, SectionKind
from annotator.reading.attachments import Attachments, ReadScan
from annotator.reading.limits import MAX_HL7_CHARACTERS, MAX_MESSAGES, check_count
from annotator.reading.plain_text import decode, reading_of, tidy
from annotator.reading.rtf import RTF_START, without_rtf

_LOINC = {
    "22637-3": ("FINAL DIAGNOSIS", SectionKind.DIAGNOSIS),
    "22634-0": ("GROSS DESCRIPTION", SectionKind.GROSS),
    "22635-7": ("MICROSCOPIC DESCRIPTION", SectionKind.MICROSCOPIC),
    "22636-5": ("CLINICAL HISTORY", SectionKind.HISTORY),
    "22633-2": ("SPECIMEN", SectionKind.OTHER),
    "22638-1": ("COMMENT", SectionKind.COMMENT),
    "22639-9": ("ADDENDUM", SectionKind.COMMENT),
    "35265-8": ("ADDENDUM", SectionKind.COMMENT),
    "60568-3": ("SYNOPTIC REPORT", SectionKind.SYNOPTIC),
    "60569-1": ("ADDENDUM", SectionKind.SYNOPTIC),
}
_UNSECTIONED = {"33746-9", "11529-5", "11526-1"}
_NARRATIVE = {"TX", "FT", "ST", ""}
_WITHDRAWN = {"D", "W", "X"}
_STATUS_WARNINGS = {
    "P": "The laboratory marked this report as preliminary.",
    "C": "The laboratory marked this report as a correction of an earlier one.",
    "X": "The laboratory marked this report as cancelled.",
}
_FILE_STARTS = ("JVBERi", "SUkq", "TU0A", "iVBOR", "/9j/", "e1xydG")  # In Base64.
_SEGMENT_START = re.compile(r"[A-Z][A-Z0-9]{2}(?:[^\w\s]|$)")


class _Segment(Struct, frozen=True):
    fields: list[str]
    marks: str  # The field, component, repetition, escape and subcomponent separators.

    @property
    def name(self) -> str:
        return self.fields[0]

    def raw(self, field: int) -> str:
        return self.fields[field] if field < len(self.fields) else ""

    def repeats(self, field: int) -> list[list[str]]:
        """Each repetition's components, padded so that any usual position can be asked for."""
        return [
            [self.unescape(part.partition(self.marks[4])[0]).strip() for part in parts] + [""] * 9
            for repeat in self.raw(field).split(self.marks[2])
            for parts in [repeat.split(self.marks[1])]
        ]

    def get(self, field: int, component: int = 1) -> str:
        return self.repeats(field)[0][component - 1]

    def narrative(self, field: int) -> str:
        """Laboratories leave ^ and & unescaped in prose, so only repetitions are split."""
        return "\n".join(map(self.unescape, self.raw(field).split(self.marks[2])))

    def unescape(self, value: str) -> str:
        plain = dict(zip("FSRET", self.marks))

        def meaning(match: re.Match[str]) -> str:
            code = match[1]
            if code.startswith("X"):
                return bytes.fromhex(code[1:]).decode("cp1252", "replace")
            return plain.get(code, "\n" if code.startswith((".br", ".sp", ".ce")) else "")

        escape = re.escape(self.marks[3])
        codes = r"[FSRETHN]|X(?:[0-9A-Fa-f]{2}){1,64}|\.[a-z]{2} ?[+-]?\d{0,3}"
        return "" if value == '""' else tidy(re.sub(f"{escape}({codes}){escape}", meaning, value))


class _Block(NamedTuple):
    heading: str
    kind: SectionKind | None
    text: str


def read_hl7(data: bytes, read_attachment: ReadScan) -> list[Reading]:
    messages = _messages(tidy(decode(data)))
    segments = (s for message in messages for s in message if s.raw(2) != "ED")
    length = sum(len(field) for segment in segments for field in segment.fields)
    check_count(length, MAX_HL7_CHARACTERS, "characters")
    reports = [report for message in messages for report in _reports(message)]
    readings = [r for report in reports if (r := _reading(report, read_attachment))]
    if not readings:
        raise UnreadableFile("it holds no HL7 result message (ORU) with a report's text")
    if skipped := len(reports) - len(readings):
        note = f"{skipped} of this file's {len(reports)} HL7 messages held no report."
        readings[0] = replace(readings[0], warnings=(*readings[0].warnings, note))
    return readings


def _messages(text: str) -> list[list[_Segment]]:
    check_count(len(re.findall(r"(?m)^[\x0b\x1c]*MSH", text)), MAX_MESSAGES, "messages")
    grouped: list[list[list[str]]] = []
    for line in re.sub("[\x0b\x1c]", "\n", text).split("\n"):
        if re.match(r"\s*MSH[^\w\s]{4}", line):
            grouped.append([[line.lstrip()]])
        elif grouped and _SEGMENT_START.match(line) and line[3:4] in ("", grouped[-1][0][0][3]):
            grouped[-1].append([line])
        elif grouped and line.strip():  # A line break that the sender did not escape.
            grouped[-1][-1].append(line)
    messages = []
    for segments in grouped:
        header = segments[0][0]
        marks = header[3] + (encoding := header[4:].partition(header[3])[0][:4])
        marks += "^~\\&"[len(encoding) :]
        messages.append([_Segment("\n".join(s).split(marks[0]), marks) for s in segments])
    return messages


def _reports(message: list[_Segment]) -> list[list[_Segment]]:
    """One for each patient and accession: orders that share both are parts of one report."""
    reports: list[list[_Segment]] = [[]]
    context = {"MSH": message[0]}
    accession = ""
    for segment in message:
        order = _accession(segment) if segment.name == "OBR" else ""
        new_patient = segment.name == "PID" and "PID" in context
        if new_patient or (order and accession and order != accession):
            reports.append([s for s in context.values() if not new_patient or s.name == "MSH"])
            accession = ""
        accession = order or accession
        if segment.name in ("PID", "ORC"):
            context[segment.name] = segment
        reports[-1].append(segment)
    return reports


def _accession(order: _Segment) -> str:
    return order.get(3) or order.get(2)


def _reading(report: list[_Segment], read_attachment: ReadScan) -> Reading | None:
    warnings = [
        _STATUS_WARNINGS[s.get(25)]
        for s in report
        if s.name == "OBR" and s.get(25) in _STATUS_WARNINGS
    ]
    blocks = _joined(block for block in _blocks(report) if block.text.strip() or not block.heading)
    attached = Attachments(read_attachment, "document attached to this message")
    if sum(len(block.text.strip()) for block in blocks) < 200:  # Else the PDF only repeats it.
        blocks += _attachments(report, attached)
    if not any(block.text.strip() for block in blocks):
        return None
    identity = _identity(report)
    parts = [_heading(identity)]
    sections, length = [], len(parts[0])
    for heading, kind, body in blocks:
        parts.append(f"{heading}:\n{body}\n\n" if heading else f"{body}\n\n")
        if kind:
            sections.append(Section(length, length + len(parts[-1]), kind, heading == "ADDENDUM"))
        length += len(parts[-1])
    notes = (*dict.fromkeys(warnings), *attached.warnings)
    return reading_of("".join(parts), True, identity, tuple(sections), notes, attached.partly_read)


def _joined(blocks: Iterable[_Block]) -> list[_Block]:
    """One for each run under a heading. A word processor's RTF may be cut over its segments."""
    return [
        _Block(heading, kind, without_rtf("\n".join(block.text for block in run)))
        for (heading, kind), run in groupby(blocks, lambda block: (block.heading, block.kind))
    ]


def _blocks(report: list[_Segment]) -> Iterator[_Block]:
    of_order = None
    for segment in report:
        if segment.name == "OBR":
            of_order = _LOINC.get(segment.get(4)) or _LOINC.get(segment.get(4, 4))
        elif segment.name == "NTE":
            yield _Block(*_LOINC["22638-1"], segment.narrative(3))
        elif segment.name == "OBX" and _is_standing_text(segment):
            yield _observation(segment, of_order)


def _is_standing_text(observation: _Segment) -> bool:
    return observation.get(2) not in ("ED", "RP") and observation.get(11) not in _WITHDRAWN


def _observation(segment: _Segment, of_order: tuple[str, SectionKind] | None) -> _Block:
    code, label = segment.get(3), segment.get(3, 2) or segment.get(3, 5)
    value = _value(segment)
    stated = _LOINC.get(code) or _LOINC.get(segment.get(3, 4))
    if stated:
        return _Block(*(of_order if of_order and of_order[0] == "ADDENDUM" else stated), value)
    whole = code in _UNSECTIONED or not label
    if of_order:
        return _Block(*of_order, value if whole else f"{label.rstrip(':')}: {value}")
    if whole:
        return _Block("", None, value)
    if segment.get(2) in _NARRATIVE:  # The laboratory's own heading, left to be judged as text.
        return _Block(label.rstrip(":").upper(), None, value)
    return _Block("", None, f"{label.rstrip(':')}: {value}")


def _value(segment: _Segment) -> str:
    kind = segment.get(2)
    if kind in ("CE", "CWE", "CNE"):
        return "; ".join(
            parts[8] or parts[1] or parts[4] or parts[0] for parts in segment.repeats(5)
        )
    value = "".join(segment.repeats(5)[0]) if kind == "SN" else segment.narrative(5)
    return f"{value} {segment.get(6)}" if segment.get(6) else value


def _attachments(report: list[_Segment], attached: Attachments) -> Iterator[_Block]:
    encoded = (s.get(5, 5) for s in report if s.name == "OBX" and s.get(2) == "ED")
    # A long attachment is cut into several segments; each new file starts with its signature.
    files: list[list[str]] = []
    for piece in encoded:
        if not files or piece.startswith(_FILE_STARTS):
            files.append([])
        files[-1].append(piece)
    for pieces in files:
        try:
            data = base64.b64decode("".join(pieces))
        except ValueError:
            attached.missed("it is not in Base64")
        else:
            is_rtf = data.startswith(RTF_START.encode())
            yield _Block("", None, without_rtf(decode(data)) if is_rtf else attached.text_of(data))


def _identity(report: list[_Segment]) -> Identity:
    first = {segment.name: segment for segment in reversed(report)}
    blank = _Segment([""], report[0].marks)
    patient, order, common, specimen = (first.get(n, blank) for n in ("PID", "OBR", "ORC", "SPM"))
    given = " ".join(filter(None, [patient.get(5, 2), patient.get(5, 3)]))
    # A social security number is never taken for a record number.
    numbers = [
        n for f in (3, 2, 4) for n in patient.repeats(f) if n[0] and n[4] not in ("SS", "SSN")
    ]
    numbers.sort(key=lambda number: number[4] not in ("MR", "MRN"))
    return Identity(
        name=", ".join(filter(None, [patient.get(5), given])),
        birth_date=_date(patient.get(7)),
        facility=common.get(21) or report[0].get(3),  # MSH-4: the separator itself is MSH-1.
        record_number=numbers[0][0] if numbers else "",
        accession=_accession(order) or specimen.get(2),
        date=_date(specimen.get(17)) or _date(order.get(7)) or _date(order.get(14)),
    )


def _date(stamp: str) -> str:
    try:
        return date.fromisoformat(stamp.replace("-", "")[:8]).isoformat()
    except ValueError:
        return ""


def _heading(identity: Identity) -> str:
    labelled = {
        "Facility": identity.facility,
        "Patient": identity.name,
        "Date of birth": identity.birth_date,
        "MRN": identity.record_number,
        "Accession": identity.accession,
        "Collected": identity.date,
    }
    return "".join(f"{label}: {value}\n" for label, value in labelled.items() if value) + "\n"
