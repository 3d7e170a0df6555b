"""One spelling for the words of a name, a term or a query."""

import re
import unicodedata

FILLERS = frozenset({"of", "the", "with", "and", "or", "in", "type", "variant", "nos", "also"})
_BRITISH = re.compile(
    r"(?<=\w)ae(?=\w)|oe(?=\w\w)|(?<=\w{3})our(?=s?\b)|(?<=\w{3})is(?=ed\b|ing\b)"
)
_AMERICAN = {"ae": "e", "oe": "e", "our": "or", "is": "iz"}


def americanised(lower_case: str) -> str:
    return _BRITISH.sub(lambda found: _AMERICAN[found[0]], lower_case)


def words_of(text: str) -> list[str]:
    """Lower-case words without accents, possessives or British spellings."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", americanised(re.sub(r"['’]s\b", "", plain.lower())))
