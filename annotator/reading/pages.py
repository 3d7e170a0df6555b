"""Reads one page, from its text layer where that can be trusted and otherwise by OCR."""

from annotator.domain.reading import PageSource, Word
from annotator.reading.document import Document
from annotator.reading.layout import arrange
from annotator.reading.page_text import PageText, Token
from annotator.reading.tesseract import Mode, recognise
from annotator.reading.turning import render_turned, turned_size


def read_page(document: Document, number: int, rotation: int | None = None) -> PageText:
    layer = document.text_layer(number) if rotation is None else None
    turn = layer.rotation if layer else rotation or 0
    width, height = turned_size(document.size(number), turn)
    if layer:
        lines = layer.lines
    else:
        k = 1650 / max(width, height)
        image = render_turned(document, number, turn, (round(width * k), round(height * k)))
        lines = [
            [
                Token(t.text, t.left / k, t.top / k, t.right / k, t.bottom / k, t.confidence)
                for t in line
            ]
            for line in recognise(image, Mode.BLOCK)
        ]
    text, words = "", []
    for line in arrange(lines):
        for t in line:
            words.append(
                Word(
                    len(text),
                    len(text) + len(t.text),
                    0,
                    t.left / width,
                    t.top / height,
                    t.right / width,
                    t.bottom / height,
                    t.confidence,
                )
            )
            text += t.text + ("\n" if t is line[-1] else " ")
    source = PageSource.TEXT_LAYER if layer else PageSource.OCR
    return PageText(text, tuple(words), width, height, source, turn)
