"""Fictional reports as training cases, some of them damaged as OCR would."""

import random

from msgspec.structs import replace

from annotator.domain.labels import LabelledCase, LabelledReport
from annotator.training.examples import Case, case_from
from annotator.training.fictional.colorectal import colorectal_cases, written_colorectal_cases
from annotator.training.fictional.everyday import everyday_reports
from annotator.training.fictional.ocr_damage import damage
from annotator.training.fictional.written import written_reports, written_resections


def generated_cases(
    everyday: int, colorectal: int, seed: int, weight: float, held_out: bool = False
) -> list[Case]:
    """`held_out` phrasings are never trained on: they make the regression set."""
    cases = _alone(everyday_reports(everyday, seed, held_out))
    return _damaged(cases + colorectal_cases(colorectal, seed, held_out), 0.4, seed, weight)


def written_cases(weight: float = 1.0) -> list[Case]:
    reports = written_reports() + written_resections()
    return _damaged(_alone(reports) + written_colorectal_cases(), 0.15, 0, weight)


def _alone(reports: list[LabelledReport]) -> list[LabelledCase]:
    return [LabelledCase(report.id, (report,)) for report in reports]


def _damaged(cases: list[LabelledCase], share: float, seed: int, weight: float) -> list[Case]:
    damaged = []
    for case in cases:
        rng = random.Random(f"{seed} {case.patient}")
        if rng.random() < share:
            case = replace(case, reports=tuple(damage(report, rng) for report in case.reports))
        damaged.append(case_from(case, weight))
    return damaged
