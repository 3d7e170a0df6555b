import pytest

from annotator.domain.reading import Reading
from annotator.suggesting.propose.proposal import Proposer
from annotator.suggesting.sections import find_sections
from annotator.suggesting.words import Words
from annotator.vocabulary.catalogue import default_catalogue


@pytest.fixture(scope="session")
def suggester():
    from annotator.suggesting.suggester import Suggester

    return Suggester()


@pytest.fixture
def suggest(suggester):
    return lambda text, **reading: suggester.suggest([Reading(text, **reading)])[0]


@pytest.fixture(scope="session")
def propose():
    """Mentions by rule alone, with no model."""
    proposer = Proposer(default_catalogue())
    return lambda text: proposer.propose(Words(text), find_sections(text))
