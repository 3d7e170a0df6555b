"""Nodes positive and examined: a checklist's totals, or else the sum over the specimens."""

import re
from collections import defaultdict
from collections.abc import Sequence

from annotator.domain.fields import Field
from annotator.domain.text import Section, SectionKind, Span
from annotator.suggesting.stated.finding import Finding, Kind, before, lowered, matches
from annotator.suggesting.stated.node_counts import NUMBER, Count, counts_in, number
from annotator.vocabulary.values import MAX_NODES

_FIELDS = (Field.NODES_POSITIVE, Field.NODES_EXAMINED)
_VALUE = (
    r"(?:\s?\([^()]{0,45}\))?(?:\s{0,2}[:=][\s:.*|_]{0,12}|\sis\s|;?\s(?=\d))"
    r"(?:(?:specify|exact number(?: \(specify\))?): ?)?"
    rf"({NUMBER}|o\b)(?!\s?/|\s?[cm]m| of | out |\s?\)|\.\s?[a-z]{{3}}\w*,)"
)
_SUBJECT = r"(?:nodes?|number)\.?(?:\s(?!without)\w+){0,4}?\s?"
_TOTALS = {
    Field.NODES_POSITIVE: re.compile(
        rf"(?:{_SUBJECT}(?:invo[li]ved|positive|with m[ai]crometastas[ie]s"
        r"|(?:with|containing) (?:tumou?r|metasta\w+)(?: carcinoma)?)(?: for \w+)?"
        rf"|(?:positive|metastatic|involved) ?(?:lymph )?nodes){_VALUE}"
    ),
    Field.NODES_EXAMINED: re.compile(
        rf"(?:{_SUBJECT}(?:[ae]xamin[ae]d|identified|retrieved|found|sampled|received|harvested)"
        rf"|total (?:number of )?(?:lymph )?nodes){_VALUE}"
    ),
}
_AFTER_STAGE = re.compile(
    r"(?<![a-z])p ?n ?[0-3o][a-c]?(?:\(sn\))?\W{1,3}(\d{1,2}) ?/ ?(\d{1,3})\b(?!/)"
)
_TAKEN = "ectomy|biopsy|excision|section"
# A label for the nodes in general, with no specimen's heading after it.
_SUMMARY = re.compile(
    r"(?:total|summary|all parts|all lymph|involved\W{1,4}examined|\bpn\b|regional lymph|above"
    r"|status|sampling"
    r"|(?:(?<!\b[a-z])[\n.:|-]\s*|(?:[a-z]{3}ed|ent|none|no) )(?:lymph )?nodes\s?:)"
    rf"(?:(?!{_TAKEN}|\n\w[.)])[\s\S]){{0,70}}$"
)
_OVERALL = re.compile(r"(?:(?<!to the )\btotal|all parts|all lymph nodes)\b[^.]{0,45}$")
_COVERS = re.compile(r"[^.:]{0,110}\((?:includ\w+|based on)\b[^()]{0,30}(?:part|specimen)")
_GROUP = re.compile(r"\b(?:n[123]|pelvic|aortic|left|right|m[ai]cro\w+)\b")
_SUBSET = re.compile(r"(?<!non-)(?<!non )(?<!non)sentinel(?! (?:and|&|\+))|m[ai]crometa")
_ALL_NODES = re.compile(r"number of (?:regional )?(?:lymph )?nodes")
_ALL_CLEAR = re.compile(r"all (?:regional )?(?:lymph )?nodes (?:are )?negative")
_SPECIMEN = re.compile(rf"nodes?\b[^:]{{0,50}}(?:(?:{_TAKEN})\)?\s?-|:)[^:]{{0,60}}$")
_UNCOUNTED = re.compile(
    r"(?:multiple|fragments? of|profiles of|several|matted|benign|reactive)"
    r"\s(?:[a-z]+\s)?lymph\snode"
    r"|node(?: tissue| fragments)?s?\W{1,3}(?:are |is )?"
    r"(?:negative|no (?:tumou?r|carcinoma|evidence))"
    r"|(?:metasta\w+|carcinoma) (?:in|to) (?:[a-z]+ )?lymph node|node metastas[ie]s\b(?!\?|:)"
)
_REPORTING = (SectionKind.DIAGNOSIS, SectionKind.SYNOPTIC)
_FALLBACKS = (SectionKind.MICROSCOPIC, SectionKind.COMMENT, SectionKind.OTHER, SectionKind.GROSS)
_UNLIKELY_BY_CHANCE = 9  # So many nodes do not equal the sum of their neighbours by accident.
_MOST_COUNTS = 60

Pair = tuple[int, int]


def find_nodes(text: str, sections: Sequence[Section]) -> dict[Field, Finding]:
    lower = lowered(text)
    sections = [section for section in sections if section.kind is not SectionKind.HISTORY]
    counted = _after_stage(lower, sections) or _counted(text, lower, sections)
    totals = {field: _total(field, lower, sections) for field in _FIELDS}
    if totals[Field.NODES_EXAMINED] and not (totals[Field.NODES_POSITIVE] or counted):
        totals[Field.NODES_POSITIVE] = _all_clear(lower, sections)
    positive, examined = (totals[field] for field in _FIELDS)
    if positive and examined and int(positive.value or 0) > int(examined.value or 0):
        totals = dict.fromkeys(_FIELDS) if counted else totals
    missing = Kind.NODES_UNREAD if any(matches(_UNCOUNTED, lower, sections)) else Kind.NODES_ABSENT
    found = {
        field: _reconciled(totals[field], counted.get(field)) or Finding(missing)
        for field in _FIELDS
    }
    if any(int(finding.value or 0) > MAX_NODES for finding in found.values()):
        return dict.fromkeys(_FIELDS, Finding(Kind.NODES_UNREAD))
    return found


def _reconciled(total: Finding | None, counted: Finding | None) -> Finding | None:
    if not (total and counted and counted.value):
        return total or counted
    if total.value == counted.value:
        return Finding(Kind.NODES_CONFIRMED, total.value, total.evidence, reason=total.reason)
    # A checklist may cover the main specimen alone, and a sum may miss a part.
    short = int(counted.value) < int(total.value or 0)
    kind = Kind.NODES_TOTAL if short else Kind.NODES_CONTESTED
    rivals = {counted.value: counted.evidence}
    return Finding(kind, total.value, total.evidence, rivals, "the specimens' counts sum otherwise")


def _total(field: Field, lower: str, sections: Sequence[Section]) -> Finding | None:
    """Lines such as "Number examined: 14". Those for different groups of nodes add up."""
    lines: dict[str, re.Match[str]] = {}
    for found in matches(_TOTALS[field], lower, sections):
        if re.search(r"node|\bpn", before(lower, found.end(), 280)):
            lines.setdefault(found[0], found)
    found_lines = _without_subsets(list(lines.values()))
    labels = [before(lower, line.start(), 16) + line[0] for line in found_lines]
    overall = [
        line for line, label in zip(found_lines, labels) if "total" in label and number(line[1])
    ]
    if overall:
        found_lines = [max(overall, key=lambda line: number(line[1]))]
    elif len({(number(line[1]), *_GROUP.findall(line[0])) for line in found_lines}) == 1:
        found_lines = found_lines[:1]
    if not found_lines:
        return None
    value = str(sum(number(line[1]) for line in found_lines))
    reason = f"the sum of {len(found_lines)} totals" if len(found_lines) > 1 else ""
    evidence = tuple(Span(*line.span()) for line in found_lines)
    return Finding(Kind.NODES_TOTAL, value, evidence, reason=reason)


def _without_subsets(lines: list[re.Match[str]]) -> list[re.Match[str]]:
    """Sentinel nodes, and those with large or small deposits, are among a count of all nodes."""
    others = [line for line in lines if not _SUBSET.search(line[0])]
    within = sum(number(line[1]) for line in lines if line not in others)
    covered = any(_ALL_NODES.match(line[0]) and number(line[1]) >= within for line in others)
    return others if covered else lines


def _all_clear(lower: str, sections: Sequence[Section]) -> Finding | None:
    """A checklist has no line for the number positive when there are none."""
    said = next(matches(_ALL_CLEAR, lower, sections), None)
    return Finding(Kind.NODES_TOTAL, "0", (Span(*said.span()),)) if said else None


def _after_stage(lower: str, sections: Sequence[Section]) -> dict[Field, Finding]:
    """In "pN1 (2/25)" the count is of every specimen."""
    for found in reversed(list(matches(_AFTER_STAGE, lower, sections))):
        if int(found[1]) <= int(found[2]):
            count = Count(int(found[1]), int(found[2]), Span(*found.span()), True)
            return _summed([count], Kind.NODES_CONFIRMED)
    return {}


def _counted(text: str, lower: str, sections: Sequence[Section]) -> dict[Field, Finding]:
    by_kind: dict[SectionKind, list[Count]] = defaultdict(list)
    for section in sections:
        if section.kind is not SectionKind.GROSS or not any(by_kind.values()):
            for count in counts_in(text, lower, section):
                by_kind[_told_in(count, section, lower)].append(count)
    diagnosed, listed = (by_kind[kind] for kind in _REPORTING)
    if not (diagnosed or listed):
        counts = next((by_kind[kind] for kind in _FALLBACKS if by_kind[kind]), [])
        return _summed(_once(counts, lower), Kind.NODES_ELSEWHERE) if counts else {}
    counts = sorted(diagnosed + listed, key=lambda count: count.span.start)
    tellings = _once(diagnosed, lower), _once(listed, lower)
    if _sum(tellings[0]) == _sum(tellings[1]):
        return _summed(tellings[0], Kind.NODES_CONFIRMED)
    kept = _once(counts, lower)
    if len(kept) == 1 < len(counts):
        return _summed(kept, Kind.NODES_CONFIRMED)
    if all(tellings) and len(kept) == sum(map(len, tellings)):
        if {count.pair for count in listed} <= {count.pair for count in diagnosed}:
            kept = tellings[0]
        elif _is_summary(listed[0], lower):
            return _summed(max(tellings, key=lambda some: _sum(some)[1]), Kind.NODES_CONTESTED)
    reporting = [section for section in sections if section.kind in _REPORTING]
    whole = len(counts) <= _MOST_COUNTS and all(
        _is_counted(found, counts) for found in matches(_UNCOUNTED, lower, reporting)
    )
    return _summed(kept, Kind.NODES_COUNTED if whole else Kind.NODES_INCOMPLETE)


def _told_in(count: Count, section: Section, lower: str) -> SectionKind:
    """A note between two specimens does not end the diagnosis."""
    if section.kind in (SectionKind.COMMENT, SectionKind.OTHER) and not section.addendum:
        words = before(lower, count.span.start, 130)
        if _SPECIMEN.search(words) and not re.search(r"frozen|intraop|\wfs|fs\w?\b", words):
            return SectionKind.DIAGNOSIS
    return section.kind


def _once(counts: list[Count], lower: str) -> list[Count]:
    """Without the counts that a larger one sums up, or that are told twice."""
    if not 1 < len(counts) <= _MOST_COUNTS:
        return counts
    pairs, half = [count.pair for count in counts], len(counts) // 2
    if half > 2 and pairs[:half] == pairs[half:] and len(set(pairs)) > 2:
        return counts[:half]
    largest_first = sorted(counts, key=lambda count: (-count.examined, -count.span.start))
    largest = largest_first[0].span
    if _OVERALL.search(before(lower, largest.start, 60)) or _COVERS.match(lower, largest.end):
        return largest_first[:1]
    kept = list(counts)
    for count in largest_first:
        summary = _is_summary(count, lower)
        while count in kept and (parts := _parts(count, kept, summary)):
            kept = [other for other in kept if other not in parts]
    return kept


def _parts(whole: Count, counts: list[Count], summary: bool) -> list[Count]:
    """A run of other counts that add up to this one."""
    others = [count for count in counts if count is not whole]
    for first in range(len(others)):
        for stop in range(first + 1, len(others) + 1):
            run = others[first:stop]
            if _sum(run)[1] > whole.examined:
                break
            if _sum(run) != whole.pair:
                continue
            beside = first <= counts.index(whole) <= stop
            if summary and (beside or whole.examined > 2):
                return run
            all_others = len(run) == len(others) and (len(run) > 1 or whole.positive)
            if all_others and whole.examined >= _UNLIKELY_BY_CHANCE:
                return run
    return []


def _is_summary(count: Count, lower: str) -> bool:
    return bool(_SUMMARY.search(before(lower, count.span.start, 90)))


def _is_counted(found: re.Match[str], counts: list[Count]) -> bool:
    near = Span(found.start() - 25, found.end() + 40)
    return any(near.overlaps(count.span) for count in counts)


def _sum(counts: list[Count]) -> Pair:
    return sum(count.positive for count in counts), sum(count.examined for count in counts)


def _summed(counts: list[Count], kind: Kind) -> dict[Field, Finding]:
    reason = f"the sum of {len(counts)} counts" if len(counts) > 1 else ""
    if kind is Kind.NODES_INCOMPLETE:
        reason = f"{reason or 'one count'}; other nodes may have gone uncounted"
    evidence = tuple(count.span for count in counts[:_MOST_COUNTS])
    return {
        field: Finding(kind, str(value), evidence, reason=reason)
        for field, value in zip(_FIELDS, _sum(counts))
    }
