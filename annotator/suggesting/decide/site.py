"""The choices of primary site."""

from collections import defaultdict

from annotator.domain.fields import Field
from annotator.suggesting.decide.combiner import Choice
from annotator.suggesting.decide.support import (
    UNLISTED,
    Support,
    by_code,
    details,
    head,
    is_plain,
    is_reported,
    presence,
    strength,
    summary,
    with_leads,
    wording,
)
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal, Proposer
from annotator.suggesting.propose.sites import is_general, organ_of

UNKNOWN_PRIMARY = "C80.9"
_MOST_MENTIONED = 12
_FIRST_BLOOD_CANCER = "9590"
# Ways of naming a subsite, from the loosest to the most telling.
_NAMINGS = {
    "plainly": is_plain,
    "by the tumour": lambda m: (
        is_plain(m) and "near tumour" in m.cues and "near distance" not in m.cues
    ),
    "in the diagnosis": lambda m: is_plain(m) and is_reported(m),
    "after a label": lambda m: is_plain(m) and "labelled" in m.cues,
    "in full": lambda m: is_plain(m) and "dependent" not in m.cues,
}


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
    setting = f"site {mentioned[0] if mentioned else ''}"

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

    choices = []
    for code in dict.fromkeys(code for code in codes if code in proposer.catalogue.sites):
        organ = organ_of(code)
        subsites = {
            c: found for c, found in support.items() if organ_of(c) == organ and not is_general(c)
        }
        features = (
            details(support.get(code, []))
            | summary(in_organ.get(organ, []), "organ")
            | summary([m for m in in_organ.get(organ, []) if "origin" in m.cues], "origin")
            | head(proposal, Field.SITE, [code])
            | head(proposal, Field.SITE, [c for c in guessed if organ_of(c) == organ], "organ head")
            | _among_subsites(code, subsites)
            | _with_histology(code, homes)
            | {
                "first organ": float(organs[:1] == [organ]),
                "unknown primary": float(code == UNKNOWN_PRIMARY),
                "metastatic": metastatic,
                "not metastatic": local,
            }
        )
        rival = max(subsites.keys() - {code}, key=lambda c: (strength(subsites[c]), c), default="")
        tags = (
            code,
            f"{code} {setting}",
            f"{organ} {family}",
            f"{code} {family}",
            f"{code} beside {rival}",
            f"{code} {wording(support.get(code, []), proposal)}",
        )
        choices.append(Choice(code, features, tags))
    return [*with_leads(choices), Choice(UNLISTED, {"unlisted": 1.0})], setting


def _among_subsites(code: str, subsites: Support) -> dict[str, float]:
    """One subsite named means that subsite; none, or many, means .9; two may mean .8."""
    shape = "general" if is_general(code) else "overlap" if code[-1] == "8" else "subsite"
    others = [found for other, found in subsites.items() if other != code]
    first, second, *_ = [*sorted(map(strength, others), reverse=True), 0, 0]
    skimmed = max((m.skim_exact for found in others for m in found), default=0)
    features = {
        shape: 1.0,
        f"{shape} rival": first,
        f"{shape} second rival": second,
        f"{shape} skim rival": skimmed,
    }
    for naming, holds in _NAMINGS.items():
        own = any(map(holds, subsites.get(code, ())))
        rivals = min(2, sum(any(map(holds, found)) for found in others))
        if own:
            features[f"named {naming} with {rivals} rivals"] = 1.0
        elif rivals:
            features[f"{shape} with {rivals} named {naming}"] = 1.0
    return features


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
