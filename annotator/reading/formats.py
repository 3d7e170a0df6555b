"""Tells a file's format from its contents, since names are often wrong."""

import re
from enum import Enum
from pathlib import PurePath

from annotator.domain.errors import UnreadableFile
from annotator.reading.limits import check_size


class Format(Enum):
    PDF = "PDF"
    IMAGE = "image"
    TEXT = "text"
    DOCX = "DOCX"
    HL7 = "HL7"


HEAD_BYTES = 2048  # Enough to tell any format.
_IMAGE_SUFFIXES = (".tif", ".tiff", ".png", ".jpg", ".jpeg")
SUFFIXES = (".pdf", *_IMAGE_SUFFIXES, ".txt", ".docx", ".hl7")

_IMAGE_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"\x89PNG\r\n", b"\xff\xd8\xff")
_HL7 = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\x0b]*(?:MSH|FHS|BHS)[^\w\s]{4}")
_NOT_TEXT = re.compile(rb"[\x01-\x08\x0e-\x19]")
_SAVE_AS = "save it as PDF, DOCX or plain text"
_REFUSED = {
    rb"\xd0\xcf\x11\xe0": f"it is an old or password-protected Office file; {_SAVE_AS}",
    rb"\{\\rtf": f"it is an RTF file; {_SAVE_AS}",
    rb"(?is)(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|\?xml)": f"it is an HTML or XML file; {_SAVE_AS}",
    rb"(?s).{4}ftyp(?:hei|mif)": "it is a HEIC photo; save it as JPEG",
}
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".json", ".jsonl")


def is_paged(kind: Format) -> bool:
    """Whether the format has pages of its own. The others are typeset."""
    return kind in (Format.PDF, Format.IMAGE)


def sniff(data: bytes, name: str = "") -> Format:
    check_size(len(data))
    head, suffix = data[:HEAD_BYTES], PurePath(name).suffix.lower()
    if head.startswith(_IMAGE_STARTS):
        return Format.IMAGE
    if _HL7.match(head.replace(b"\0", b"")):
        return Format.HL7
    if suffix in _TABLE_SUFFIXES:
        raise UnreadableFile("it is a table, not a report; codes are read by Import labels")
    if head.startswith(b"PK\x03\x04"):
        return Format.DOCX
    if re.search(rb"%PDF-\d", head):
        return Format.PDF
    for start, cause in _REFUSED.items():
        if re.match(start, head):
            raise UnreadableFile(cause)
    if suffix in SUFFIXES and suffix != ".txt":
        kind = "an image" if suffix in _IMAGE_SUFFIXES else f"a {suffix[1:].upper()} file"
        raise UnreadableFile(f"it is named as {kind.replace('a HL7', 'an HL7')} but is not one")
    wide = head.startswith((b"\xff\xfe", b"\xfe\xff")) or re.match(rb"\0?(?:[ -~\s]\0){4}", head)
    if not wide and (len(_NOT_TEXT.findall(head)) > len(head) / 100 or b"\0" * 8 in head[:64]):
        raise UnreadableFile("it is not a PDF, TIFF, PNG, JPEG, DOCX, HL7 or text file")
    return Format.TEXT
