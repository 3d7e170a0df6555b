"""Reports written one by one, each in its own voice."""

from annotator.bundled import bundled
from annotator.domain.labels import LabelledReport
from annotator.training.fictional.markup import parse_reports


def written_reports() -> list[LabelledReport]:
    """Of everyday work: biopsies, benign findings, and cancers that the real reports lack."""
    return _reports_in("everyday_written")


def written_resections() -> list[LabelledReport]:
    """In house styles that the real reports lack, with many misleading places and measurements."""
    return _reports_in("resections_written")


def _reports_in(folder: str) -> list[LabelledReport]:
    files = sorted((bundled("resources") / "training" / folder).glob("*.txt"))
    return [
        report
        for file in files
        for report in parse_reports(file.read_text(encoding="utf-8"), f"written-{file.stem}")
    ]
