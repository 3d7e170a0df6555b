"""Kills the program at random moments, and checks after each that nothing was lost.

python -m benchmarks.kill_soak --kills 200
"""

import argparse
import random
import tempfile
from collections import Counter
from pathlib import Path

from tests.workflows.killing import SECONDS, Trial

# Retraining and importing take far longer a kill than the rest.
_WEIGHTS = {"review": 6, "import": 3, "retrain": 1, "export": 3, "backup": 3, "migration": 4}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--during", nargs="+", choices=SECONDS, default=list(SECONDS))
    options = parser.parse_args()
    weights = [_WEIGHTS[work] for work in options.during]
    plan = random.Random(options.seed).choices(options.during, weights, k=options.kills)
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(Path(folder), options.seed)
        for number, work in enumerate(plan, 1):
            trial.kill_during(work)
            print(f"{number} {work}: sound, nothing lost", flush=True)
    print(f"Survived {len(plan)} kills: {dict(Counter(plan))}")


if __name__ == "__main__":
    main()
