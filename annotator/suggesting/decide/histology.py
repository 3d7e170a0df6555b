"""The choices of histology and behaviour, given the site."""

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
    wording,
)
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal
from annotator.suggesting.propose.sites import organ_of
from annotator.vocabulary.catalogue import Catalogue

_MOST_MENTIONED = 12


def outermost(mentions: list[Mention], site: str) -> list[Mention]:
    """Without those inside a longer term: "carcinoma" in "ductal carcinoma in situ"."""
    applying = [mention for mention in mentions if mention.codes_at(site)]
    tight_at: dict[int, list[set[int]]] = defaultdict(list)
    for mention in applying:
        if "scattered" not in mention.cues:
            for position in mention.positions:
                tight_at[position].append(set(mention.positions))
    return [m for m in applying if not any(set(m.positions) < other for other in tight_at[m.first])]


def histology_choices(
    proposal: Proposal, site: str, catalogue: Catalogue, learned: dict[str, list[str]]
) -> tuple[list[Choice], str]:
    """Also gives the setting under which `learned` remembers codes that labels have used."""
    mentions = proposal.mentions[Field.HISTOLOGY]
    support, whole = by_code(mentions, site), by_code(outermost(mentions, site), site)
    strengths = {
        code: strength(found) + strength(whole.get(code, [])) for code, found in support.items()
    }
    mentioned = sorted(strengths, key=lambda code: -strengths[code])[:_MOST_MENTIONED]
    organ = organ_of(site)
    setting = f"histology {organ} {mentioned[0] if mentioned else ''}"
    guessed = list(proposal.heads.get(Field.HISTOLOGY, {}))
    codes = [*mentioned, *guessed[:3], *learned.get(setting, []), "8000/3"]
    # The pathologist's word on invasion overrides the behaviour printed in the book.
    codes += [f"{code[:4]}/{behaviour}" for code in mentioned[:1] for behaviour in "23"]
    broader = {code: catalogue.broader(code) for code in mentioned}

    choices = []
    for code in dict.fromkeys(code for code in codes if code in catalogue.histologies):
        wider = catalogue.broader(code)
        narrower = [
            m for other in mentioned if code in broader[other] for m in whole.get(other, [])
        ]
        unrelated = [
            mention
            for other in mentioned
            if other != code
            and other not in wider
            and code not in broader[other]
            and other[-1] == "3"
            for mention in whole.get(other, [])
        ]
        own = support.get(code, [])
        features = (
            details(whole.get(code) or own)
            | summary(whole.get(code, []), "whole")
            | summary(narrower, "narrower")
            | summary(unrelated, "unrelated")
            | head(proposal, Field.HISTOLOGY, [code])
            | head(
                proposal, Field.HISTOLOGY, [c for c in guessed if c[:3] == code[:3]], "family head"
            )
            | {
                f"behaviour {code[-1]}": 1.0,
                "depth": min(len(wider), 4) / 3,
                "parent about": presence(support.get(wider[0], [])) if wider else 0,
                "other behaviour": strength(
                    m
                    for other in mentioned
                    if other != code and other[:4] == code[:4]
                    for m in support[other]
                ),
                "suits site": float(catalogue.suits(code, site)),
                "has usual sites": float(bool(catalogue.usual_sites(code))),
                "written for site": float(
                    any(
                        t.sites and t.code == code and t.applies_at(site)
                        for m in own
                        for t in m.terms
                    )
                ),
                "learned": float(code in learned.get(setting, [])),
            }
        )
        said = "said" if code in whole else "implied"
        choices.append(
            Choice(
                code,
                features,
                (
                    code,
                    f"{code} {organ} {said}",
                    f"{code} {setting}",
                    f"{code} {wording(whole.get(code, []), proposal)}",
                ),
            )
        )
    return [*with_leads(choices), Choice(UNLISTED, {"unlisted": 1.0})], setting
