"""The choices of primary site."""

from collections import defaultdict

from annotator.domain.fields import Field
from annotator.suggesting.decide.combiner import Choice
from annotator.suggesting.decide.support import (
    UNLISTED,
    by_code,
    details,
    head,
    presence,
    strength,
    summary,
    with_leads,
)
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal, Proposer
from annotator.suggesting.propose.sites import organ_of

UNKNOWN_PRIMARY = "C80.9"
_MOST_MENTIONED = 12


def site_choices(
    proposal: Proposal, proposer: Proposer, learned: dict[str, list[str]]
) -> tuple[list[Choice], str]:
    """Also gives the setting under which `learned` remembers codes that labels have used."""
    support = by_code(proposal.mentions[Field.SITE])
    in_organ: dict[str, list[Mention]] = defaultdict(list)
    for mention in proposal.mentions[Field.SITE]:
        for organ in {organ_of(code) for code in mention.codes}:
            in_organ[organ].append(mention)
    strengths = {code: strength(mentions) for code, mentions in support.items()}
    mentioned = sorted(strengths, key=lambda code: -strengths[code])[:_MOST_MENTIONED]
    organs = sorted(in_organ, key=lambda organ: -sum(m.about**2 for m in in_organ[organ]))
    histologies = sorted(proposal.mentions[Field.HISTOLOGY], key=lambda m: -m.exact)[:3]
    homes = [(m, _homes(m, proposer)) for m in histologies]
    guessed = list(proposal.heads.get(Field.SITE, {}))
    setting = f"site {mentioned[0] if mentioned else ''}"

    codes = [*mentioned, *guessed[:3], UNKNOWN_PRIMARY, *learned.get(setting, [])]
    codes += [f"{organ}.{digit}" for organ in organs[:2] for digit in "98"]
    for _, sites in homes[:2]:
        codes += sorted(sites) if len(sites) <= 2 else []
    metastatic = presence(m for m in proposal.mentions[Field.HISTOLOGY] if "metastatic" in m.cues)
    local = presence(m for m in proposal.mentions[Field.HISTOLOGY] if "metastatic" not in m.cues)
    family = histologies[0].codes[0][:3] if histologies else ""

    choices = []
    for code in dict.fromkeys(code for code in codes if code in proposer.catalogue.sites):
        organ = organ_of(code)
        siblings = sorted(
            (c for c in support if organ_of(c) == organ and c != code and not _is_general(c)),
            key=lambda sibling: -strengths[sibling],
        )
        rivals = [strengths[sibling] for sibling in siblings] + [0, 0]
        shape = "general" if _is_general(code) else "overlap" if code[-1] == "8" else "subsite"
        features = (
            details(support.get(code, []))
            | summary(in_organ.get(organ, []), "organ")
            | summary([m for m in in_organ.get(organ, []) if "origin" in m.cues], "origin")
            | head(proposal, Field.SITE, [code])
            | head(proposal, Field.SITE, [c for c in guessed if organ_of(c) == organ], "organ head")
            | {
                shape: 1.0,
                f"{shape} rival": rivals[0],
                f"{shape} second rival": rivals[1],
                "first organ": float(organs[:1] == [organ]),
                "suits histology": strength(m for m, sites in homes if code in sites),
                "only home of histology": strength(
                    m for m, sites in homes if code in sites and len(sites) <= 2
                ),
                "foreign to histology": strength(
                    m for m, sites in homes if sites and code not in sites
                ),
                "unknown primary": float(code == UNKNOWN_PRIMARY),
                "metastatic": metastatic,
                "not metastatic": local,
            }
        )
        tags = (code, f"{code} {setting}", f"{organ} {family}", f"{code} beside {siblings[:1]}")
        choices.append(Choice(code, features, tags))
    return [*with_leads(choices), Choice(UNLISTED, {"unlisted": 1.0})], setting


def _is_general(site: str) -> bool:
    """The rectum and rectosigmoid end in 9, yet are parts of the large bowel."""
    return site[-1] == "9" and site not in ("C19.9", "C20.9", "C01.9", "C12.9")


def _homes(mention: Mention, proposer: Proposer) -> set[str]:
    """Where the mentioned histology usually arises; empty when that is anywhere."""
    homes = [proposer.usual_sites(code) for code in mention.codes]
    return set().union(*homes) if all(homes) else set()
