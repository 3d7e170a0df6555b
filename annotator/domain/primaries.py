"""Which of a patient's tumours are one cancer, as a biopsy and its resection are."""

from collections.abc import Mapping, Sequence
from datetime import date

from annotator.domain.fields import Field
from annotator.domain.review import Primary, TumourMention

# The shortest interval after which the multiple-primary rules count a new tumour.
SAME_TUMOUR_DAYS = 365
_MAX_MENTIONS = 100  # More are a folder taken for a patient by mistake, and slow to compare.
_UNSPECIFIED = ("800", "801")  # Neoplasm or carcinoma, not otherwise specified.
_ADENOCARCINOMAS = (range(8140, 8385), range(8440, 8577))


def group_primaries(
    mentions: Sequence[TumourMention],
    keys: Mapping[tuple[int, int], str],
    dates: Mapping[int, str],
) -> tuple[Primary, ...]:
    """`keys` are a person's links, by report and position. The rest join only a clear match."""
    by_key: dict[str, list[TumourMention]] = {}
    for mention in mentions:
        if mention.linked_by_person:
            by_key.setdefault(keys[mention.report_id, mention.position], []).append(mention)
    groups = list(by_key.values())
    # A tumour that a person set apart stays apart.
    open_groups = [group for group in groups if len(group) > 1]
    # Confirmed ones go first, so that no suggestion comes between two of them.
    for mention in sorted(mentions, key=lambda mention: not mention.confirmed):
        if mention.linked_by_person:
            continue
        candidates = open_groups if len(mentions) <= _MAX_MENTIONS else []
        fits = [g for g in candidates if all(_one_cancer(mention, m, dates) for m in g)]
        if len(fits) == 1:
            fits[0].append(mention)
        else:
            groups.append([mention])
            open_groups.append(groups[-1])
    order = {(mention.report_id, mention.position): at for at, mention in enumerate(mentions)}
    for group in groups:
        group.sort(key=lambda mention: order[mention.report_id, mention.position])
    groups.sort(key=lambda group: order[group[0].report_id, group[0].position])
    return tuple(Primary(number, tuple(group)) for number, group in enumerate(groups, 1))


def _one_cancer(one: TumourMention, other: TumourMention, dates: Mapping[int, str]) -> bool:
    def both(field: Field) -> list[str]:
        return [mention.labels.values.get(field) or "" for mention in (one, other)]

    sides = set(both(Field.LATERALITY))
    return (
        one.report_id != other.report_id
        and _same_site(*both(Field.SITE))
        and not {"1", "2"} <= sides
        and _related(*both(Field.HISTOLOGY))
        and days_apart(dates[one.report_id], dates[other.report_id]) <= SAME_TUMOUR_DAYS
    )


def _same_site(one: str, other: str) -> bool:
    if not one or one[:3] != other[:3]:
        return False
    # Each subsite of the colon, the skin, bone and soft tissue is a site of its own.
    if one[:3] in ("C18", "C40", "C41", "C44", "C47", "C49"):
        return one == other or "9" in (one[-1], other[-1])
    return True


def _related(one: str, other: str) -> bool:
    if not one or not other or one[:3] == other[:3]:
        return True
    general, specific = sorted((one, other))
    if general[:3] in _UNSPECIFIED:
        return general[:3] == "800" or specific < "8580"
    return general[:4] == "8140" and any(int(specific[:4]) in r for r in _ADENOCARCINOMAS)


def days_apart(one: str, other: str) -> int:
    """0 where either date is unknown."""
    try:
        return abs((date.fromisoformat(one[:10]) - date.fromisoformat(other[:10])).days)
    except ValueError:
        return 0
