"""The order in which labels teach the model most.

Taking the most doubted reports first does worse than chance: they are oddities, and a house rule
that the model confidently breaks never comes up. So the order is a weighted lottery.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from random import Random

from annotator.domain.fields import Field
from annotator.domain.suggestion import Suggestion

_SURE_YET_WRONG = 0.05
_PARTLY_READ = 0.05
_UNSEEN_REPORTS = 20  # Evens out the organs' shares while there are few reports.


def main_site(suggestion: Suggestion) -> str:
    return next((tumour.code(Field.SITE) or "" for tumour in suggestion.tumours), "")


def learning_ranks(suggestions: Mapping[int, Suggestion], sites: Iterable[str]) -> dict[int, float]:
    """Lowest first. `sites` are a sample of the registry's, since a lesson about a common organ
    pays off on many reports. Each key seeds its own draw."""
    organs = Counter(site[:3] for site in sites)
    ranks = {}
    for key, suggestion in suggestions.items():
        share = (organs[main_site(suggestion)[:3]] + 1) / (organs.total() + _UNSEEN_REPORTS)
        weight = share * (suggestion.learning_value + _SURE_YET_WRONG)
        ranks[key] = Random(key).expovariate(
            weight * (1 if suggestion.read_whole else _PARTLY_READ)
        )
    return ranks
