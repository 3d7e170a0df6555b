import csv
from pathlib import Path

import pytest

STANDARDS = Path(__file__).resolve().parents[3] / "shared" / "data" / "standards"


@pytest.fixture(scope="session")
def standards():
    if not STANDARDS.is_dir():
        pytest.skip("the published code tables are not beside the repository")
    return STANDARDS


@pytest.fixture(scope="session")
def standard_rows(standards):
    def rows(name):
        with (standards / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return rows
