"""Word documents: the text as Word shows it, with tracked changes accepted."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn
from lxml import etree

from annotator.domain.errors import UnreadableFile
from annotator.domain.reading import Reading
from annotator.reading.attachments import Attachments, ReadScan
from annotator.reading.limits import MAX_UNPACKED_BYTES, check_count
from annotator.reading.plain_text import reading_of, tidy

_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    etree.XMLSyntaxError,
    LookupError,
    ValueError,
    RuntimeError,
    EOFError,
)
_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_NOT_SHOWN = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), _FALLBACK}
_SYMBOLS = {"F0B4": "×", "F0B3": "≥", "F0A3": "≤", "F06D": "µ", "F0B1": "±", "F0B0": "°"}
_SYMBOLS |= {"F0A8": "☐", "F06F": "☐", "F0FD": "☒", "F0FE": "☒", "F078": "☒"}  # Wingdings.
_TRUE = ("true", "1", "on")
_BLIP, _OLD_PICTURE = qn("a:blip"), "{urn:schemas-microsoft-com:vml}imagedata"
_POINTS = {"pt": 1, "in": 72, "cm": 28.35, "mm": 2.835, "px": 0.75}
_EMU_A_POINT = 12_700
_SCAN_FROM = (250, 100)  # Points across and down. A logo, letterhead or signature is smaller.
_MOST_PICTURES = 20


def read_docx(data: bytes, read_picture: ReadScan) -> Reading:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = archive.infolist()
        if not any(entry.filename.startswith("word/") for entry in entries):
            raise UnreadableFile("it is a ZIP archive, not a DOCX; unpack it and import its files")
        check_count(sum(entry.file_size for entry in entries), MAX_UNPACKED_BYTES, "bytes unpacked")
        document = docx.Document(io.BytesIO(data))
    except _ERRORS:
        raise UnreadableFile("it is a damaged DOCX or ZIP file") from None
    pictures = Attachments(read_picture, "picture in this document")
    text = _Text(document, pictures)
    lines = [*text.margin("header"), *text.lines(document.element.body), *text.margin("footer")]
    if pictures.partly_read and not any(map(str.strip, lines)):
        raise UnreadableFile("its pictures gave no text; save it as PDF and import that")
    whole = tidy("\n".join(lines) + "\n")
    return reading_of(whole, warnings=pictures.warnings, partly_read=pictures.partly_read)


class _Text:
    """Walks the XML, since python-docx skips insertions, content controls and text boxes."""

    def __init__(self, document: Any, pictures: Attachments) -> None:
        self._document, self._pictures, self._pictures_seen = document, pictures, 0
        self._parts = {
            relation.reltype.rpartition("/")[2] + name: relation.target_part
            for name, relation in document.part.rels.items()
            if not relation.is_external
        }
        self._counts: Counter[tuple[str, str]] = Counter()

    def margin(self, kind: str) -> list[str]:
        lines = (line for root in self._roots(kind) for line in self.lines(root))
        return list(dict.fromkeys(line for line in lines if line.strip()))

    def lines(self, element: Any) -> Iterator[str]:
        for child in element:
            if child.tag == qn("w:p"):
                yield self._list_mark(child) + "".join(self._runs(child))
            elif child.tag == qn("w:tr"):
                yield from self._row(child)
            elif child.tag not in _NOT_SHOWN:
                yield from self.lines(child)

    def _roots(self, kind: str) -> list[Any]:
        return [part.element for name, part in self._parts.items() if name.startswith(kind)]

    def _row(self, row: Any) -> list[str]:
        cells = [[line for line in self.lines(cell) if line.strip()] for cell in row]
        cells = [cell for cell in cells if cell]
        if any(len(cell) > 1 for cell in cells[:-1]):  # A table used to set text in columns.
            return [line for cell in cells for line in cell]
        return ["\t".join("\n".join(cell) for cell in cells)]

    def _runs(self, element: Any) -> Iterator[str]:
        for child in element:
            if child.tag == qn("w:t"):
                yield child.text or ""
            elif child.tag == qn("w:sym"):
                yield _SYMBOLS.get(child.get(qn("w:char"), "").upper(), " ")
            elif child.tag in _CHARACTERS:
                yield _CHARACTERS[child.tag]
            elif child.tag == qn("w:txbxContent"):
                yield "\n".join(["", *self.lines(child), ""])
            elif child.tag == qn("w:ffData"):
                yield _form_answer(child)
            elif child.tag in (_BLIP, _OLD_PICTURE):
                yield self._picture(child)
            elif child.tag not in _NOT_SHOWN and not _hidden(child):
                yield from self._runs(child)

    def _picture(self, picture: Any) -> str:
        """The words of one that is large enough to be a pasted scan."""
        in_body = picture.getroottree().getroot() is self._document.element
        if not in_body or any(
            side < least for side, least in zip(_shown_size(picture), _SCAN_FROM)
        ):
            return ""
        self._pictures_seen += 1
        part = self._document.part.related_parts.get(
            picture.get(qn("r:embed"), picture.get(qn("r:id")))
        )
        if part is None:
            self._pictures.missed("it is only a link to another file")
        elif self._pictures_seen > _MOST_PICTURES:
            self._pictures.missed(f"there are over {_MOST_PICTURES}; save the document as PDF")
        elif text := self._pictures.text_of(part.blob):
            return f"\n{text}"
        return ""

    def _list_mark(self, paragraph: Any) -> str:
        """Word stores no "A." or "1.", though those tie a diagnosis to its specimen."""
        list_id = _value(paragraph, "w:pPr", "w:numPr", "w:numId")
        if not list_id.isdigit() or list_id == "0":
            return ""
        level = _value(paragraph, "w:pPr", "w:numPr", "w:ilvl")
        level = level if level.isdigit() else "0"
        for deeper in range(int(level) + 1, 9):
            del self._counts[list_id, str(deeper)]
        self._counts[list_id, level] += 1
        definition = self._level(list_id, level)
        if definition is None:
            return "- "
        start = _value(definition, "w:start")
        count = self._counts[list_id, level] + (int(start) if start.isdigit() else 1) - 1
        letter = chr(ord("A") + (count - 1) % 26)
        marks = {"upperLetter": f"{letter}. ", "lowerLetter": f"{letter.lower()}. ", "bullet": "- "}
        return marks.get(_value(definition, "w:numFmt"), f"{count}. ")

    def _level(self, list_id: str, level: str) -> Any:
        for numbering in self._roots("numbering"):
            abstract = f'../w:num[@w:numId="{list_id}"]/w:abstractNumId/@w:val'
            path = f'w:abstractNum[@w:abstractNumId={abstract}]/w:lvl[@w:ilvl="{level}"]'
            return next(iter(numbering.xpath(path)), None)
        return None


def _form_answer(field: Any) -> str:
    """An older form's tick box or list, whose answer is in no run of text."""
    if field.find(qn("w:checkBox")) is not None:
        ticked = _value(field, "w:checkBox", "w:checked") or _value(
            field, "w:checkBox", "w:default"
        )
        return "☒" if ticked in _TRUE else "☐"
    entries = field.iterfind(f"{qn('w:ddList')}/{qn('w:listEntry')}")
    choices = {str(number): entry.get(qn("w:val"), "") for number, entry in enumerate(entries)}
    chosen = _value(field, "w:ddList", "w:result") or _value(field, "w:ddList", "w:default")
    return choices.get(chosen or "0", "")


def _shown_size(picture: Any) -> list[float]:
    """In points, across and down; empty where the file does not say."""
    if picture.tag == _OLD_PICTURE:
        style = picture.getparent().get("style", "")
        sides = re.findall(r"(?<!-)(?:width|height):(\d+(?:\.\d+)?)(pt|in|cm|mm|px)", style)
        return [float(length) * _POINTS[unit] for length, unit in sides]
    extents = (frame.find(qn("wp:extent")) for frame in picture.iterancestors())
    extent: Any = next((extent for extent in extents if extent is not None), {})
    return [
        int(side) / _EMU_A_POINT
        for side in map(extent.get, ("cx", "cy"))
        if side and side.isdigit()
    ]


def _value(element: Any, *path: str) -> str:
    found = element.find("/".join(map(qn, path)))
    return "" if found is None else found.get(qn("w:val"), "true")


def _hidden(run: Any) -> bool:
    return _value(run, "w:rPr", "w:vanish") in _TRUE
