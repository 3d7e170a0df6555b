"""How long a retrain should take. No torch, so the window can ask."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from annotator.domain.models import HELD_BACK_ONE_IN, Manifest, RetrainSettings

_FIXED_SECONDS, _SECONDS_A_REPORT = 25, 0.42  # On two cores.


def expected_seconds(reports: int, earlier: Iterable[Manifest] = ()) -> float:
    """Computers and reports differ, so the pace is that of the latest usual retrain among the
    `earlier` ones, which are newest first."""
    for last in earlier:
        if last.seconds and replace(last.settings, seed=0) == RetrainSettings():
            confirmed = last.labelled_reports * HELD_BACK_ONE_IN / (HELD_BACK_ONE_IN - 1)
            return last.seconds * _on_two_cores(reports) / _on_two_cores(confirmed)
    return _on_two_cores(reports) / (min(os.cpu_count() or 2, 8) / 2) ** 0.5


def _on_two_cores(reports: float) -> float:
    return _FIXED_SECONDS + _SECONDS_A_REPORT * reports
