"""Draws patients and writes all the reports of their episode."""

from random import Random

from annotator.domain.colorectal_rules import status_of
from annotator.domain.labels import LabelledCase
from annotator.training.fictional.colorectal.colonoscopy import colonoscopy_report, distractors
from annotator.training.fictional.colorectal.facts import Finding, Patient, draw_patient
from annotator.training.fictional.colorectal.house import House, marked
from annotator.training.fictional.colorectal.pathology import (
    biopsy_report,
    diagnosis_of,
    operation,
    resection_report,
)
from annotator.training.fictional.colorectal.written import UNCODED, LabelledEpisode, labelled_case
from annotator.training.fictional.markup import NOT_REPORTABLE


def colorectal_cases(count: int, seed: int, held_out: bool = False) -> list[LabelledCase]:
    """Clean text; `ocr_damage` is the caller's. Held-out cases use phrases that others never do."""
    return [episode.case for episode in colorectal_episodes(count, seed, held_out)]


def colorectal_episodes(count: int, seed: int, held_out: bool = False) -> list[LabelledEpisode]:
    name = f"colorectal-{'held-out' if held_out else 'drawn'}-{seed}"
    return [_episode(f"{name}-{number}", held_out) for number in range(count)]


def _episode(name: str, held_out: bool) -> LabelledEpisode:
    rng = Random(name)
    patient = draw_patient(rng)

    def house() -> House:
        return House(rng, held_out, patient.british)

    patient.identity = _identity(house())
    reports = []
    if patient.has_colonoscopy:
        reports.append(colonoscopy_report(patient, house()))
    if patient.has_pathology:
        reports.append(biopsy_report(patient, house()))
    if len(reports) == 2 and rng.random() < 0.06:
        reports = [(reports[1][0], f"{reports[0][1]}\n\n{reports[1][1]}")]
    cancer = patient.cancer if patient.has_pathology else None
    if cancer and cancer.mass:
        reports += _work_up(patient, cancer, house())
    elif patient.has_pathology and rng.random() < 0.15:
        reports += _letter(patient, house())
    if rng.random() < 0.07:
        reports.append(_unrelated(patient, house()))
    if rng.random() < 0.25:
        rng.shuffle(reports)
    status = status_of(patient.lesions())
    return LabelledEpisode(labelled_case(name, reports, status.code), status.index_lesion_mm)


def _identity(house: House) -> dict[str, str]:
    rng = house.rng

    def day(first: int, last: int) -> str:
        year, month, day = rng.randint(first, last), rng.randint(1, 12), rng.randint(1, 28)
        return f"{day:02}/{month:02}/{year}" if house.british else f"{month}/{day}/{year}"

    return {
        "person": house.say("some_person"),
        "hospital": house.say("some_hospital"),
        "record": str(rng.randint(100_000, 9_999_999)),
        "accession": f"{house.pick(('S', 'SP', 'H'))}{rng.randint(20, 26)}-{rng.randint(1, 29999)}",
        "born": day(1938, 1976),
        "date": day(2020, 2026),
    }


def _work_up(patient: Patient, cancer: Finding, house: House) -> list[tuple[str, str]]:
    """Staging and surgery. They give a size only where the endoscopist did, so one size stands."""
    if not cancer.seen_size:
        return []
    reports = []
    for bank, chance in (("staging_scan", 0.35), ("operative_note", 0.25)):
        if house.chance(chance):
            text = house.say(
                bank,
                site=cancer.site(house),
                operation=operation(cancer, house),
                size=marked(house.measure(cancer.mm, dimensions=house.pick((1, 2))), cancer.mm, 0),
                **distractors(house),
                **patient.identity,
            )
            reports.append((UNCODED, house.finish(text)))
    if house.chance(0.45):
        reports.append(resection_report(patient, cancer, house))
    return reports


def _letter(patient: Patient, house: House) -> list[tuple[str, str]]:
    told = [
        f for f in patient.findings if f.seen_size and f.count == 1 and not (f.lost or f.lipoma)
    ]
    if not told:
        return []
    results = " ".join(
        house.say(
            "letter_result", size=f.size(house), site=f.site(house), name=diagnosis_of(f, house)
        )
        for f in told
    )
    text = house.say("letter", results=results, **distractors(house), **patient.identity)
    return [(UNCODED if "carcinoma" in results else NOT_REPORTABLE, house.finish(text))]


def _unrelated(patient: Patient, house: House) -> tuple[str, str]:
    """Another organ's report. Its phrase starts with its header."""
    mm = house.rng.randint(6, 30)
    size = marked(house.measure(mm), mm, 0)
    phrase = house.say(
        "unrelated_report", size=size, mm=str(mm), **distractors(house), **patient.identity
    )
    header, text = phrase.split("\n", 1)
    return header, house.finish(text)
