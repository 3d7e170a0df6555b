"""What a registrar would otherwise retype, as the report states it. Never derives a stage."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from annotator.domain.fields import Field, Procedure
from annotator.domain.reading import Reading
from annotator.domain.suggestion import Alternative, Suggested
from annotator.domain.text import Section, SectionKind, Span
from annotator.suggesting.measurements import NUMBER_WORDS

Found = list[tuple[str, Span]]

_T = r"(?:[0-4OIl](?:mic?|[a-d][12]?)?|is|a|[Xx])"
_N = r"(?:[0-3OoIl](?:mic?|[a-c])?|[Xx])"
_M = r"(?:[01OoIl][a-d]?|[Xx])"
_END = r"(?=[^A-Za-z0-9]|$|[yp]{0,2}[NMG]\s?[0-4OoIlXx]|[LVR][0-2OX])"
_STAGES = {
    Field.PT: re.compile(
        rf"(?<![A-Za-z])(y?r?[pP] ?)T ?({_T}){_END}|\b()T({_T})(?=\W{{0,3}}p?N{_N})"
    ),
    Field.PN: re.compile(
        rf"(y?r?[pP] ?)N ?({_N}){_END}|T ?{_T}(?:\(\w+\))?\W{{0,3}}()N ?({_N}){_END}"
    ),
    Field.PM: re.compile(
        rf"(y?r?[pP] ?)M ?({_M}){_END}|N ?{_N}(?:\([\w/+-]+\))?\W{{0,3}}()M ?({_M}){_END}"
    ),
}
_LOOKALIKES = str.maketrans("OoIlx", "0011X")

_RESECTION = re.compile(
    r"\b(?!polypect|myomect)[a-z]{2,24}ectomy|(?<!transurethral )(?<!mucosal )resect(?:ion|ate)"
    r"|\bexcision(?!al)|whipple|exenteration|amputation|enucleation|debulking",
    re.I,
)
_BIOPSY = re.compile(
    r"biops(?:y|ies)|polypectomy|curett\w+|aspirat\w+|\bfna\b|\bcores?\b|\bturb?[tp]\b|transurethral"
    r"|cytology|\bsmear\b|\bshave\b|\bpunch\b|trephine",
    re.I,
)
_TREATED = re.compile(
    r"\b(?:post|after|following|s/p)\W{1,3}(?:neo-?adjuvant|(?:radio)?chemo\w+|radiotherapy)"
    r"|\bypT[0-4i]",
    re.I,
)
_PAST = re.compile(
    r"\b(?:prior|previous|post|s/p|history of|for|recommend\w*)\b[^.:\n]{0,25}$", re.I
)

_NUMBERS = ["no", *(word for word, value in NUMBER_WORDS.items() if value <= 20)]
_COUNT = rf"(\d{{1,2}}|{'|'.join(_NUMBERS[::-1])})"
_TOTALS = {
    Field.NODES_EXAMINED: re.compile(
        r"(?:nodes?|number)(?: \w+){0,3}? (?:examined|identified|retrieved|found)"
        r"(?: \([^)]{0,30}\))?"
        r"\s{0,3}(?:[:=]|is)\s{0,3}(\d{1,2})\b(?![./]\d)",
        re.I,
    ),
    Field.NODES_POSITIVE: re.compile(
        r"(?:(?:nodes?|number)(?: \w+){0,3}? (?:involved|positive|with (?:tumou?r|metastas[ie]s))"
        r"|positive (?:lymph )?nodes)\s{0,3}[:=]\s{0,3}(\d{1,2})\b(?![./]\d)",
        re.I,
    ),
}
_RATIO = re.compile(
    rf"(?<![\w/.]){_COUNT}(?:\s?/\s?|(?: \(\d+\))? (?:out )?of ){_COUNT}(?![\w/]|\.\d)", re.I
)
_NODE = re.compile(r"\bnodes?\b|\bLNs?\b|pN ?\d", re.I)
_NOT_NODES = re.compile(r"(?:grade|score|page|tubul\w+|nucle\w+|mito\w+|cores?)\W{0,4}$", re.I)
_ASIDE = re.compile(r"(?:[^:()]|\(\w{1,3}\)){0,90}[(\[][a-z ]{0,12}")
_REPORTING = (SectionKind.DIAGNOSIS, SectionKind.SYNOPTIC)

# Not learned: a rule's usual reliability, lowered where the report disagrees with itself.
_STATED, _SUMMED, _NOT_FOUND = 0.95, 0.7, 0.85


def stated_fields(reading: Reading, sections: Sequence[Section]) -> dict[Field, Suggested]:
    text = reading.text
    current = [s for s in sections if s.kind not in (SectionKind.HISTORY, SectionKind.GROSS)]
    fields = {field: _agreed(list(_stages(field, text, current))) for field in _STAGES}
    fields[Field.PROCEDURE] = _procedure(text, sections, fields[Field.PT])
    fields[Field.DIAGNOSIS_DATE] = _date(reading)
    return fields | _nodes(text, current)


def _matches(pattern: re.Pattern[str], text: str, spans: Sequence[Span]) -> list[re.Match[str]]:
    return [found for span in spans for found in pattern.finditer(text, span.start, span.end)]


def _agreed(found: Found) -> Suggested:
    """The commonest value; between equals the last, which is an addendum's if there is one."""
    if not found:
        return Suggested(None, _NOT_FOUND)
    (value, count), *others = Counter(value for value, _ in reversed(found)).most_common()
    return Suggested(
        value,
        round(_STATED * count / len(found), 3),
        tuple(span for said, span in found if said == value)[:3],
        tuple(span for said, span in found if said != value)[:3],
        tuple(Alternative(said, round(times / len(found), 3)) for said, times in others[:3]),
    )


def _stages(field: Field, text: str, sections: Sequence[Section]) -> Iterator[tuple[str, Span]]:
    for found in _matches(_STAGES[field], text, sections):
        group = 1 if found[2] else 3
        prefix, value = found[group].strip().lower() or "p", found[group + 1]
        value = value if value in ("is", "a") else value[0].translate(_LOOKALIKES) + value[1:]
        start = found.start(group)
        yield f"{prefix}{field.value[1].upper()}{value}", Span(start, found.end(group + 1))


def _procedure(text: str, sections: Sequence[Section], stage: Suggested) -> Suggested:
    """The diagnosis names the procedure best; failing that, any section does."""
    for spans in ([s for s in sections if s.kind in _REPORTING], sections):
        resected, sampled = (
            [Span(*m.span()) for m in _matches(pattern, text, spans) if not _is_past(text, m)]
            for pattern in (_RESECTION, _BIOPSY)
        )
        if resected or sampled:
            break
    if not resected:
        if sampled:
            return Suggested(Procedure.BIOPSY.value, 0.6 if stage.code else 0.9, (sampled[0],))
        if not stage.code:
            return Suggested(None, 0.5)
    evidence = tuple(resected[:1]) or stage.evidence
    if treated := _TREATED.search(text):
        return Suggested(
            Procedure.RESECTION_AFTER_TREATMENT.value, 0.8, (Span(*treated.span()), *evidence)
        )
    return Suggested(Procedure.RESECTION.value, _STATED if resected else 0.8, evidence)


def _is_past(text: str, found: re.Match[str]) -> bool:
    return bool(_PAST.search(text[max(0, found.start() - 40) : found.start()]))


def _date(reading: Reading) -> Suggested:
    if not (date := reading.identity.date):
        return Suggested(None, _NOT_FOUND, reason="no specimen date was found")
    year, day = date[2:4], date[8:10].lstrip("0")
    printed = re.search(
        rf"\b(?:\w{{1,9}}\W{{1,2}}0?{day}\w{{0,2}}|0?{day}\w{{0,2}}\W\w{{1,9}})\W{{1,2}}(?:\d\d)?{year}\b|{date}",
        reading.text,
    )
    evidence = (Span(*printed.span()),) if printed else ()
    return Suggested(
        date, 0.9, evidence, reason="the specimen's date; an earlier diagnosis would come first"
    )


def _nodes(text: str, sections: Sequence[Section]) -> dict[Field, Suggested]:
    """A synoptic total if there is one, otherwise the sum of the diagnosis's counts."""
    totals = {
        field: _agreed(
            [(str(int(m[1])), Span(*m.span())) for m in _matches(pattern, text, sections)]
        )
        for field, pattern in _TOTALS.items()
    }
    if all(total.code for total in totals.values()):
        return totals
    for kind in (*_REPORTING, SectionKind.MICROSCOPIC):
        if ratios := _ratios(text, [section for section in sections if section.kind is kind]):
            positive, examined, spans = zip(*ratios)
            summed = len(ratios) > 1
            reason = f"the sum of {len(ratios)} counts" if summed else ""
            return {
                field: totals[field]
                if totals[field].code
                else Suggested(str(sum(counts)), _SUMMED if summed else 0.85, spans, reason=reason)
                for field, counts in (
                    (Field.NODES_POSITIVE, positive),
                    (Field.NODES_EXAMINED, examined),
                )
            }
    return totals


def _ratios(text: str, sections: Sequence[Section]) -> list[tuple[int, int, Span]]:
    ratios: list[tuple[int, int, Span]] = []
    for found in _matches(_RATIO, text, sections):
        start, end = found.span()
        positive, examined = (
            int(n) if n.isdigit() else _NUMBERS.index(n.lower()) for n in found.groups()
        )
        if not 0 <= positive <= examined > 0 or _NOT_NODES.search(text[max(0, start - 16) : start]):
            continue
        # "Two of ten nodes (2/10)" is one count, and "pN1 (2/10)" is the total of those before it.
        repeated = bool(ratios) and ratios[-1][:2] == (positive, examined)
        repeated = repeated and bool(_ASIDE.fullmatch(text, ratios[-1][2].end, start))
        if re.search(r"pN ?\d\w?\W{1,3}$", text[max(0, start - 9) : start]):
            return [(positive, examined, Span(start, end))]
        if repeated:
            ratios[-1] = (positive, examined, Span(start, end))
        elif _NODE.search(text, max(0, start - 90), end + 30):
            ratios.append((positive, examined, Span(start, end)))
    return ratios
