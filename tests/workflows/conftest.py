import pytest

from annotator.jobs import workers


@pytest.fixture(scope="session")
def _lasting_workers():
    class Lasting(workers.Workers):
        def close(self):
            pass

    yield (lasting := Lasting())
    super(Lasting, lasting).close()


@pytest.fixture(autouse=True)
def _one_set_of_workers(_lasting_workers, monkeypatch):
    """Every workspace here gets the same real workers, so that the model is loaded once."""
    monkeypatch.setattr(workers, "Workers", lambda cluster: _lasting_workers)
