"""When two reports are of one patient. A wrong match is worse than a missed one."""

import re
from collections.abc import Iterable

from rapidfuzz import fuzz

from annotator.domain.reading import Identity

_ALIKE = 85  # Allows for a letter or two of OCR damage.


def record_key(identity: Identity) -> str:
    """Blank for a placeholder, such as "000000" or "N/A"."""
    key = re.sub(r"[\W_]", "", identity.record_number).upper()
    return key if re.search("[1-9]", key) else ""


def contradict(one: Identity, other: Identity) -> bool:
    if one.birth_date and other.birth_date and one.birth_date != other.birth_date:
        return True
    return bool(one.name and other.name) and not _same_name(one.name, other.name)


def same_patient(one: Identity, other: Identity) -> bool:
    if not record_key(one) or record_key(one) != record_key(other) or kept_apart(one, other):
        return False
    # Hospitals number their records alike, so without the facility something else must agree.
    return any(getattr(one, d) and getattr(other, d) for d in ("facility", "name", "birth_date"))


def kept_apart(one: Identity, other: Identity) -> bool:
    """Whether what both give rules out grouping them by record number."""
    numbers = {record_key(one), record_key(other)} - {""}
    places = [_words(identity.facility) for identity in (one, other) if identity.facility]
    elsewhere = len(places) == 2 and fuzz.ratio(*places) < 95
    return len(numbers) > 1 or elsewhere or contradict(one, other)


def combined(identities: Iterable[Identity]) -> Identity:
    """A patient's identity: each detail from the first report that gives it."""
    given = list(identities)
    details = ("name", "birth_date", "facility", "record_number")
    return Identity(*(next(filter(None, (getattr(i, d) for i in given)), "") for d in details))


def _same_name(one: str, other: str) -> bool:
    """Each word of the shorter name is in the longer, whole or as an initial, in any order."""
    fewer, more = sorted((_words(one).split(), _words(other).split()), key=len)
    return all(any(_same_word(word, candidate) for candidate in more) for word in fewer)


def _same_word(one: str, other: str) -> bool:
    if min(len(one), len(other)) == 1:
        return one[0] == other[0]
    return fuzz.ratio(one, other) >= _ALIKE - 10 * (len(one) == len(other))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold().replace("'", "").replace("’", "")))
