"""The choices of primary site."""

from collections import defaultdict

from annotator.domain.fields import Field
from annotator.suggesting.decide.combiner import Choice
from annotator.suggesting.decide.subsite import Subsites
from annotator.suggesting.decide.support import (
    UNLISTED,
    Support,
    by_code,
    details,
    head,
    is_plain,
    is_reported,
    presence,
    scaled_logit,
    strength,
    summary,
    wording,
)
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal, Proposer
from annotator.suggesting.propose.sites import is_general, organ_of

UNKNOWN_PRIMARY = "C80.9"
_MOST_MENTIONED = 12
_FIRST_BLOOD_CANCER = "9590"
_ORGANS_WITH_OWN_WAYS = ("C18", "C34", "C50")  # Labelled often enough to learn those.
_NAMED_FROM = 0.3


def site_choices(
    proposal: Proposal, proposer: Proposer, learned: dict[str, list[str]]
) -> tuple[list[Choice], str]:
    """Also gives the setting under which `learned` remembers codes that labels have used."""
    support = by_code(proposal.mentions[Field.SITE])
    in_organ: dict[str, list[Mention]] = defaultdict(list)
    for mention in proposal.mentions[Field.SITE]:
        for organ in {organ_of(code) for code in mention.codes}:
            in_organ[organ].append(mention)
    mentioned = sorted(support, key=lambda code: -strength(support[code]))[:_MOST_MENTIONED]
    organs = sorted(in_organ, key=lambda organ: -sum(m.about**2 for m in in_organ[organ]))
    histologies = sorted(proposal.mentions[Field.HISTOLOGY], key=lambda m: -m.exact)[:3]
    homes = [(m, _homes(m, proposer)) for m in histologies]
    guessed = list(proposal.heads.get(Field.SITE, {}))
    setting = f"site {_likeliest_named(support, organs[0]) if organs else ''}"

    codes = [*mentioned, *guessed[:3], UNKNOWN_PRIMARY, *learned.get(setting, [])]
    codes += [f"{organ}.{digit}" for organ in organs[:2] for digit in "98"]
    codes += [code for code in support if organ_of(code) in organs[:1]]
    for _, sites in homes[:2]:
        codes += sorted(sites) if len(sites) <= 2 else []
    if not any(code >= _FIRST_BLOOD_CANCER for m in histologies for code in m.codes):
        # A solid tumour in a node or the marrow is a metastasis, never the primary.
        codes = [code for code in codes if not code.startswith(("C77", "C42.0", "C42.1"))]
    metastatic = presence(m for m in proposal.mentions[Field.HISTOLOGY] if "metastatic" in m.cues)
    local = presence(m for m in proposal.mentions[Field.HISTOLOGY] if "metastatic" not in m.cues)
    family = histologies[0].codes[0][:3] if histologies else ""

    codes = [code for code in dict.fromkeys(codes) if code in proposer.catalogue.sites]
    subsites = {
        organ: Subsites({c: m for c, m in support.items() if organ_of(c) == organ}, proposal.words)
        for organ in set(map(organ_of, codes))
    }
    of_organ = {organ: _organ(organ, in_organ.get(organ, []), proposal) for organ in subsites}

    choices = []
    for code in codes:
        organ, own = organ_of(code), support.get(code, [])
        features = (
            (summary(own, "general") if is_general(code) else details(own))
            | of_organ[organ]
            | head(proposal, Field.SITE, [code])
            | subsites[organ].features(code)
            | _with_histology(code, homes)
            | {
                "first organ": float(organs[:1] == [organ]),
                "unknown primary": float(code == UNKNOWN_PRIMARY),
                "metastatic": metastatic,
                "not metastatic": local,
            }
        )
        tags = (
            code,
            f"{code} {setting}",
            f"{organ} {family}",
            f"{code} {family}",
            f"{code} beside {subsites[organ].rival_of(code)}",
            f"{code} {wording(own, proposal)}",
        )
        choices.append(Choice(code, features, tags))
    return [*choices, Choice(UNLISTED, {"unlisted": 1.0})], setting


def _likeliest_named(support: Support, organ: str) -> str:
    """The organ's name alone stands behind any subsite that seems to be the tumour's."""
    named = {code: strength(found) for code, found in support.items() if organ_of(code) == organ}
    return max(named, key=lambda code: _NAMED_FROM if is_general(code) else named[code])


def _organ(organ: str, mentions: list[Mention], proposal: Proposal) -> dict[str, float]:
    guessed = [code for code in proposal.heads.get(Field.SITE, {}) if organ_of(code) == organ]
    features = summary(mentions, "organ") | head(proposal, Field.SITE, guessed, "organ head")
    for cue in ("origin", "tumour site"):
        features |= summary([m for m in mentions if cue in m.cues], cue)
    features |= summary([m for m in mentions if is_reported(m) and is_plain(m)], "organ reported")
    features["organ logit"] = scaled_logit(presence(mentions))
    return features | ({f"in {organ}": 1.0} if organ in _ORGANS_WITH_OWN_WAYS else {})


def _with_histology(code: str, homes: list[tuple[Mention, set[str]]]) -> dict[str, float]:
    return {
        "suits histology": strength(m for m, sites in homes if code in sites),
        "only home of histology": strength(
            m for m, sites in homes if code in sites and len(sites) <= 2
        ),
        "foreign to histology": strength(m for m, sites in homes if sites and code not in sites),
    }


def _homes(mention: Mention, proposer: Proposer) -> set[str]:
    """Where the mentioned histology usually arises; empty when that is anywhere."""
    homes = [proposer.usual_sites(code) for code in mention.codes]
    return set().union(*homes) if all(homes) else set()
