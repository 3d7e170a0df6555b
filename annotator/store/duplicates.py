"""Finds the earlier report that a new one re-scans or amends, without reading them all."""

import re
import zlib
from collections import Counter
from typing import Any

from rapidfuzz import fuzz
from sqlalchemy import bindparam, select, union_all

from annotator.domain.identity import contradict, record_key, same_patient
from annotator.domain.reading import Identity, Reading
from annotator.store import readings, tables
from annotator.store.codec import storable
from annotator.store.standing import identity_of
from annotator.store.transaction import Presence, Transaction

SIMILAR = 0.9
_BANDS, _BINS_A_BAND = 12, 2
_CANDIDATES = 5
_COMPARED_CHARACTERS = 20_000
_WORD = re.compile(r"[^\W_]+")
_DECIMAL, _DIGITS = re.compile(r"\d[.,]\d"), re.compile(r"\d+")
_SHARED_NUMBERS = 0.8
_AMENDMENT = re.compile(
    r"\b(?:addend|amend|(?:corrected|revised|supplement\w*) (?:report|diagnosis))", re.IGNORECASE
)

_prints = tables.fingerprints.c
# A band that thousands of reports share, through a template, must not bring back them all.
_SHARING_A_BAND = union_all(
    *(
        select(_prints.report_id)
        .where(_prints.band == bindparam(f"band_{number}"))
        .order_by(_prints.report_id.desc())
        .limit(_CANDIDATES)
        .subquery()
        .select()
        for number in range(_BANDS)
    )
)


def look_for(tx: Transaction, report_id: int, reading: Reading) -> None:
    text, identity, reports = storable(reading.text), reading.identity, tables.reports.c
    candidates: set[int] = set()
    if bands := _bands(text):
        padded = {f"band_{number}": bands[number % len(bands)] for number in range(_BANDS)}
        shared = Counter(row[0] for row in tx.all(_SHARING_A_BAND, padded))
        candidates.update(other for other, _ in shared.most_common(_CANDIDATES))
        tx.insert(tables.fingerprints, [{"band": b, "report_id": report_id} for b in set(bands)])
    if identity.accession:
        same = select(reports.id).where(reports.accession == storable(identity.accession))
        candidates.update(tx.column(same.order_by(reports.id.desc()).limit(_CANDIDATES + 1)))
    listed = select(tables.reports).where(reports.presence == Presence.LISTED.value)
    others = tx.among(listed, reports.id, candidates - {report_id})
    others = [row for row in others if _could_be_one_case(identity, identity_of(row))]
    texts = readings.texts(tx, (row.reading_id for row in others))
    for row in others:
        _compare(tx, report_id, text, identity, row, texts[row.reading_id])


def _compare(
    tx: Transaction, report_id: int, text: str, identity: Identity, other: Any, other_text: str
) -> None:
    shorter, longer = sorted(
        (" ".join(_WORD.findall(t.lower())) for t in (text, other_text)), key=len
    )
    one_accession = bool(identity.accession) and identity.accession == other.accession
    more_amended = len(_AMENDMENT.findall(text)) - len(_AMENDMENT.findall(other_text))
    similarity = fuzz.ratio(shorter[:_COMPARED_CHARACTERS], longer[:_COMPARED_CHARACTERS]) / 100
    if len(longer) > _COMPARED_CHARACTERS:
        similarity *= len(shorter) / len(longer)
    # Wording alone cannot tell an amendment from another patient's report on the same template.
    one_case = one_accession or same_patient(identity, identity_of(other))
    amends = bool(more_amended) and one_case and (one_accession or similarity >= 0.75)
    rescan = similarity >= SIMILAR and (one_case or _same_numbers(text, other_text))
    if rescan or amends:
        later, earlier = (other.id, report_id) if more_amended < 0 else (report_id, other.id)
        pair = {"report_id": later, "other_id": earlier, "similarity": round(similarity, 3)}
        tx.insert(tables.near_duplicates, [pair | {"amends": amends, "dismissed": False}])


def _same_numbers(one: str, other: str) -> bool:
    """Reports on one template differ in their measurements, where a re-scan differs anywhere."""
    ours, theirs = (
        Counter(_DECIMAL.findall(text)) or Counter(_DIGITS.findall(text)) for text in (one, other)
    )
    return 2 * (ours & theirs).total() >= _SHARED_NUMBERS * (ours + theirs).total()


def _could_be_one_case(one: Identity, other: Identity) -> bool:
    """One number may have been misread; a different date or two different numbers are not."""
    pairs = ((one.accession, other.accession), (record_key(one), record_key(other)))
    differing = sum(bool(a and b and a != b) for a, b in pairs)
    agreeing = sum(bool(a and a == b) for a, b in pairs)
    other_day = bool(one.date and other.date and one.date != other.date)
    if one.accession and one.accession == other.accession:
        return not contradict(one, other) and not (differing and other_day)
    return not contradict(one, other) and not other_day and differing <= agreeing


def _bands(text: str) -> list[int]:
    """MinHash over runs of three words, by one hash cut into bins."""
    words = _WORD.findall(text[:_COMPARED_CHARACTERS].lower())
    least: dict[int, int] = {}
    for run in zip(words, words[1:], words[2:]):
        value, place = divmod(zlib.crc32(" ".join(run).encode()), _BANDS * _BINS_A_BAND)
        least[place] = min(value, least.get(place, value))
    bands = (
        (band, [least.get(band * _BINS_A_BAND + place) for place in range(_BINS_A_BAND)])
        for band in range(_BANDS)
    )
    return [band << 32 | zlib.crc32(repr(bins).encode()) for band, bins in bands if any(bins)]
