"""How a pathologist's statement names its specimens."""

from annotator.domain.text import SectionKind
from annotator.suggesting.colorectal.places import Place, PlaceMention, places_in
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.terms import Kind

_REACHING = ("invad", "extend", "extension", "adher", "penetrat", "abut", "attached", "into")


def specimen_parts(
    statement: Statement, mentions: list[PlaceMention]
) -> list[tuple[int, int, list[Place]]]:
    """Stretches of tokens, each about one specimen, with the places that name it."""
    results = statement.present(Kind.HISTOLOGY)
    end = len(statement.stems)
    inside = [m for m in mentions if not m.place.elsewhere]
    is_staging = any(cue.value == "deep" for cue in statement.all(Kind.DEPTH))
    if len(inside) > 1 and len(results) > 1 and not is_staging:
        place_first = inside[0].first < results[0].first
        leads, follows = (inside, results) if place_first else (results, inside)
        cuts = [0]
        for lead in leads[1:]:
            if any(cuts[-1] <= other.first < lead.first for other in follows):
                cuts.append(lead.first)
        if len(cuts) > 1:
            stretches = zip(cuts, [*cuts[1:], end])
            return [(a, b, [m.place for m in inside if a <= m.first < b]) for a, b in stretches]
    title_end = next((c.first for c in statement.all(Kind.HISTOLOGY, Kind.DEPTH, Kind.SPREAD)), end)
    titled = [m for m in mentions if m.first < title_end]
    if any(not m.place.elsewhere for m in titled) or any(
        c.first < title_end for c in statement.all(Kind.COLON)
    ):
        return [(0, end, [m.place for m in titled if not m.place.elsewhere])]
    if titled and (statement.labels or titled[0].first < 6 or results):
        return [(0, end, [titled[0].place])]
    if mentions and not titled and not statement.all(Kind.DEPTH, Kind.SPREAD):
        return [(0, end, [m.place for m in inside] or [mentions[0].place])]
    return [(0, end, [m.place for m in inside[:1]] if results else [])]


def specimen_places(statement: Statement) -> list[PlaceMention]:
    return [m for m in places_in(statement) if not _is_reached(m, statement)]


def _is_reached(mention: PlaceMention, statement: Statement) -> bool:
    """An organ that a tumour grows into is not the specimen."""
    before = statement.stems[: mention.first]
    return mention.place.elsewhere and any(stem.startswith(_REACHING) for stem in before)


def opens_with_colon(statement: Statement) -> bool:
    return any(cue.first < 4 for cue in statement.all(Kind.COLON))


def gives_an_answer(statement: Statement) -> bool:
    if statement.section is not SectionKind.DIAGNOSIS or statement.all(Kind.PENDING):
        return False
    title = statement.all(Kind.SITE, Kind.COLON)
    answer = statement.stems[title[0].stop :] if title else []
    answer = answer[answer.index(":") + 1 :] if ":" in answer else []
    return len(answer) > 1 and not (statement.lengths or {"see", "received"} & set(answer))
