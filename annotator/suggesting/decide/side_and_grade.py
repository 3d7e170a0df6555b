"""The choices of laterality and of grade, given the site."""

from annotator.domain.fields import Field
from annotator.suggesting.decide.combiner import Choice
from annotator.suggesting.decide.support import (
    by_code,
    details,
    head,
    strength,
    summary,
    with_leads,
)
from annotator.suggesting.judge.network import ABSENT
from annotator.suggesting.propose.proposal import Proposal
from annotator.suggesting.propose.sites import organ_of
from annotator.vocabulary.catalogue import Catalogue

LATERALITIES = ("0", "1", "2", "3", "4", "5", "9")
GRADES = ("1", "2", "3", "4", ABSENT)


def laterality_choices(proposal: Proposal, site: str, catalogue: Catalogue) -> list[Choice]:
    mentions = proposal.mentions[Field.LATERALITY]
    support, pairing = by_code(mentions), catalogue.pairing(site)
    organ = organ_of(site)
    sites = [m for m in proposal.mentions[Field.SITE] if organ in map(organ_of, m.codes)]
    beside_organ = {p for mention in sites for p in range(mention.first - 3, mention.stop + 3)}
    right, left = (strength(support.get(code, [])) for code in "12")
    choices = []
    for code in LATERALITIES:
        kind = "side" if code in "12" else code
        own = support.get(code, [])
        features = (
            details(own)
            | summary([m for m in own if m.first in beside_organ], "beside organ")
            | head(proposal, Field.LATERALITY, [code])
            | {
                f"{kind} where paired is {pairing}": 1.0,
                f"{kind} and one side": max(right, left),
                f"{kind} and both sides": min(right, left),
                "share": len(own) / (len(mentions) + 1),
                "middle lobe": float(site == "C34.2" and code == "1"),
            }
        )
        choices.append(Choice(code, features, (f"{kind} {site}", f"{kind} {organ}")))
    return with_leads(choices)


def grade_choices(proposal: Proposal, site: str, histology: str) -> list[Choice]:
    mentions = proposal.mentions[Field.GRADE]
    support, organ = by_code(mentions), organ_of(site)
    choices = []
    for code in GRADES:
        features = head(proposal, Field.GRADE, [code])
        if code == ABSENT:
            features |= {"absent": 1.0} | summary(mentions, "others")
            tags = [f"absent {organ}", f"absent {histology}"]
        else:
            own = support.get(code, [])
            higher = [mention for mention in mentions if mention.codes[0] > code]
            features |= details(own) | summary(higher, "higher")
            cues = sorted(max(own, key=lambda m: m.exact).cues) if own else ["unsaid"]
            tags = [
                f"{code} {histology}",
                f"{code} {cues}",
                f"{cues} {organ}",
                f"{code} {cues} {organ}",
            ]
        choices.append(Choice(code, features, tuple(tags)))
    return with_leads(choices)
