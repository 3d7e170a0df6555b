import pytest

from annotator.domain.models import Manifest, RetrainSettings
from annotator.training.estimate import expected_seconds


def retrain_of_200(seconds, **settings):
    return Manifest("v", "", "", None, 160, RetrainSettings(**settings), seconds=seconds)


def test_the_latest_retrain_sets_the_pace():
    earlier = [retrain_of_200(400, seed=3), retrain_of_200(50)]
    assert expected_seconds(200, earlier) == pytest.approx(400)
    assert 400 < expected_seconds(400, earlier) < 800


def test_a_search_or_another_encoder_says_nothing_of_the_usual_pace():
    unusual = [retrain_of_200(2000, search_minutes=30), retrain_of_200(900, base_encoder="other")]
    assert expected_seconds(200, unusual) == expected_seconds(200)
