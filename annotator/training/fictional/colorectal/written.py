"""Colorectal patients written one by one, each in its own voice.

A patient starts with `@ STATUS MM`: the index lesion's size, 0 with no lesion, `-` when not given.
Reports follow in the format of `markup`. The header `= uncoded` leaves the codes unlabelled.
"""

import re

from msgspec import Struct
from msgspec.structs import replace

from annotator.bundled import bundled
from annotator.domain.colorectal import Status
from annotator.domain.labels import LabelledCase, LabelledReport
from annotator.training.fictional.markup import NOT_REPORTABLE, parse_report

UNCODED = "uncoded"

_PATIENT = re.compile(r"^@ (\w+) (\S+)\n", re.MULTILINE)
_REPORT = re.compile(r"^= (.*)\n", re.MULTILINE)


class LabelledEpisode(Struct, frozen=True):
    case: LabelledCase
    index_lesion_mm: float | None


def written_colorectal_cases() -> list[LabelledCase]:
    return [episode.case for episode in written_colorectal_episodes()]


def written_colorectal_episodes(names: str = "*") -> list[LabelledEpisode]:
    """`names` is a pattern that picks files by their name."""
    files = sorted((bundled("resources") / "training" / "colorectal_written").glob(f"{names}.txt"))
    return [
        episode
        for file in files
        for episode in parse_episodes(file.read_text(encoding="utf-8"), f"colorectal-{file.stem}")
    ]


def parse_episodes(source: str, name: str) -> list[LabelledEpisode]:
    parts = _PATIENT.split(source)[1:]
    episodes = []
    for number, (status, mm, body) in enumerate(zip(parts[::3], parts[1::3], parts[2::3]), 1):
        pieces = _REPORT.split(body)[1:]
        reports = list(zip(pieces[::2], pieces[1::2]))
        case = labelled_case(f"{name}-{number}", reports, Status(status))
        episodes.append(LabelledEpisode(case, None if mm == "-" else float(mm)))
    return episodes


def labelled_case(patient: str, reports: list[tuple[str, str]], status: Status) -> LabelledCase:
    """Each report is its header and its marked text."""
    parsed = (_report(f"{patient}-{at}", *report) for at, report in enumerate(reports, 1))
    return LabelledCase(patient, tuple(parsed), status)


def _report(report_id: str, header: str, body: str) -> LabelledReport:
    if header != UNCODED:
        return parse_report(report_id, header, body)
    report = parse_report(report_id, NOT_REPORTABLE, body)
    return replace(report, labels=replace(report.labels, reportable=None, tumours=None))
