"""How long a retrain should take. No torch, so the window can ask."""

import os

_FIXED_SECONDS, _SECONDS_A_CASE = 30, 0.3  # On two cores.


def expected_seconds(cases: int) -> float:
    speed = min(os.cpu_count() or 2, 8) / 2
    return (_FIXED_SECONDS + _SECONDS_A_CASE * cases) / speed**0.5
