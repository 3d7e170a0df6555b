"""RTF inside a laboratory's message, where it may stand between lines of plain text."""

import re

from striprtf.striprtf import rtf_to_text

from annotator.reading.plain_text import tidy

RTF_START = "{\\rtf"
_BRACE = re.compile(r"\\[\\{}]|([{}])")


def without_rtf(text: str) -> str:
    """Each document is converted alone, as the library drops whatever follows the first."""
    parts, reached = [], 0
    while (start := text.find(RTF_START, reached)) >= 0:
        end = _end_of_document(text, start)
        parts += [text[reached:start], _plain(text[start:end])]
        reached = end
    return "".join([*parts, text[reached:]])


def _end_of_document(text: str, start: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(text, start):
        depth += (brace[1] == "{") - (brace[1] == "}")
        if not depth:
            return brace.end()
    return len(text)


def _plain(document: str) -> str:
    try:
        text = rtf_to_text(document, errors="replace")
    except (LookupError, ValueError):
        return document  # Its words can still be read among the control words.
    # RTF gives a rare character as two halves.
    return tidy(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
