"""One spelling for the words of a name, a term or a query."""

import re
import unicodedata

FILLERS = frozenset({"of", "the", "with", "and", "or", "in", "type", "variant", "nos", "also"})


def words_of(text: str) -> list[str]:
    """Lower-case words without accents, possessives or British spellings."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    plain = re.sub(r"['’]s\b", "", plain.lower())
    plain = re.sub(r"[ao]e(?=[a-z]{2})", "e", plain).replace("tumour", "tumor")
    return re.findall(r"[^\W_]+", re.sub(r"is(?=ing\b|ed\b)", "iz", plain))
