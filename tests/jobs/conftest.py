import pytest

from annotator.jobs.workers import Workers


@pytest.fixture(scope="package")
def workers():
    with Workers() as started:
        yield started
