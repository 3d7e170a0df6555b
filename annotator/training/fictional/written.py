"""Everyday reports written one by one, each in its own voice."""

from annotator.bundled import bundled
from annotator.domain.labels import LabelledReport
from annotator.training.fictional.markup import parse_reports


def written_reports() -> list[LabelledReport]:
    files = sorted((bundled("resources") / "training" / "everyday_written").glob("*.txt"))
    return [
        report
        for file in files
        for report in parse_reports(file.read_text(encoding="utf-8"), f"written-{file.stem}")
    ]
