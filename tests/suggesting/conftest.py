import pytest

from annotator.domain.reading import Reading


@pytest.fixture(scope="session")
def suggester():
    from annotator.suggesting.suggester import Suggester

    return Suggester()


@pytest.fixture
def suggest(suggester):
    return lambda text, **reading: suggester.suggest([Reading(text, **reading)])[0]
