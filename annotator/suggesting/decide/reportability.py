"""Whether the report diagnoses a reportable tumour."""

import re
from math import log

from annotator.domain.fields import Field
from annotator.suggesting.decide.combiner import Choice
from annotator.suggesting.decide.histology import outermost
from annotator.suggesting.decide.support import details, head, summary
from annotator.suggesting.judge.network import REPORTABLE
from annotator.suggesting.propose.proposal import Proposal
from annotator.suggesting.propose.sites import organ_of
from annotator.vocabulary.reportability import reportable

YES, NO = "yes", "no"
_CYTOLOGY = re.compile(
    r"cytolog|cytopath|\bfna\b|fine.needle|thinprep|\bpap\b|washing|brushing", re.I
)


def reportability_choice(proposal: Proposal, site: str, histology: str) -> Choice:
    """The evidence for "reportable", by the bundled table. The site and histology are the
    likeliest, supposing that there is a tumour."""
    mentions = outermost(proposal.mentions[Field.HISTOLOGY], site)
    listed = {
        code: reportable(site, code)[0] for code in {c for m in mentions for c in m.codes_at(site)}
    }
    counting = [m for m in mentions if any(listed[code] for code in m.codes_at(site))]
    others = [m for m in mentions if not any(listed[code] for code in m.codes_at(site))]
    affirmed = [m for m in counting if m.affirmed and m.section.value != "history"]
    forms = proposal.words.forms
    suspicious = [m for m in affirmed if "suspicious" in forms[max(0, m.first - 6) : m.first]]
    cytology = bool(_CYTOLOGY.search(proposal.words.text))
    features = (
        details(counting)
        | summary(affirmed, "affirmed")
        | summary([m for m in counting if not m.affirmed], "denied")
        | summary([m for m in others if m.affirmed], "not reportable")
        | summary(proposal.mentions[Field.SITE], "site")
        | summary(proposal.mentions[Field.GRADE], "grade")
        | head(proposal, REPORTABLE, [YES])
        | head(proposal, REPORTABLE, [NO], "head against")
        | {
            "report": 1.0,
            "listed": float(reportable(site, histology)[0]),
            "cytology": float(cytology),
            "suspicious cytology": float(cytology and bool(suspicious)),
            "length": log(len(forms) + 1) / 6,
        }
    )
    return Choice(YES, features, (histology, f"{histology} {organ_of(site)}"))
