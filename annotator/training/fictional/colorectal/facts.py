"""What is true of a fictional patient. Every label follows from these facts."""

from dataclasses import dataclass, field
from random import Random

from annotator.domain.colorectal import Dysplasia, Lesion, Status
from annotator.domain.colorectal import LesionHistology as Histology
from annotator.training.fictional.colorectal.house import House, jar_label, marked

# The phrase bank's name, the ICD-O-3 site, and centimetres from the anal verge.
SEGMENTS = {
    "cecum": ("C18.0", 148, 152),
    "ascending": ("C18.2", 133, 146),
    "hepatic": ("C18.3", 128, 132),
    "transverse": ("C18.4", 85, 125),
    "splenic": ("C18.5", 80, 84),
    "descending": ("C18.6", 58, 78),
    "sigmoid": ("C18.7", 18, 55),
    "rectosigmoid": ("C19.9", 16, 17),
    "rectum": ("C20.9", 4, 14),
}
_SEGMENT_WEIGHTS = (12, 18, 5, 16, 3, 11, 20, 4, 13)
_SMALL_MM = (2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 8, 8, 9, 9)
_LARGE_MM = (10, 10, 10, 11, 12, 12, 13, 14, 15, 15, 16, 18, 20, 22, 25, 30, 35)
_ADENOMAS = (Histology.TUBULAR,) * 5 + (Histology.ADENOMA,)
_SERRATED = (Histology.HYPERPLASTIC, Histology.SESSILE_SERRATED)


@dataclass
class Finding:
    """One polyp or mass, or several alike that share a jar."""

    histology: Histology
    mm: float
    high_grade: bool = False
    count: int = 1
    mass: bool = False
    lipoma: bool = False
    seen_size: bool = True  # The endoscopist gave the size.
    intact: bool = False  # It reached the pathologist in one piece.
    lost: bool = False  # Left in place, or not retrieved.
    segment: str = ""
    distance: int | None = None  # Set where the endoscopist places it by distance.
    jar: str = ""
    number: int = 0
    grade: int = 2
    morphology: str = "8140/3"

    def site(self, house: House) -> str:
        return house.say(f"site_{self.segment}")

    def place(self, house: House) -> str:
        if self.distance is None:
            return house.say("place", site=self.site(house))
        return house.say("place_by_distance", site=self.site(house), cm=str(self.distance))

    def size(self, house: House) -> str:
        """The endoscopist's size, marked."""
        low: float | None = None
        if self.count > 1:
            low = house.rng.randint(1, max(1, min(8, int(self.mm) - 1)))
        elif self.mm > 3 and house.chance(0.1):
            low = self.mm - house.pick((1, 2, 2, 3))
        elif self.mm == 9 and house.chance(0.25):
            return marked(house.say("under_a_centimetre"), 9, self.number)
        dimensions = 2 if not low and house.chance(0.3 if self.mm > 14 else 0.05) else 1
        return marked(house.measure(self.mm, low, dimensions), self.mm, self.number)


@dataclass
class Patient:
    findings: list[Finding]
    jar_scheme: str
    british: bool
    has_colonoscopy: bool = True
    has_pathology: bool = True
    upper_finding: str = ""  # The phrase bank of something in the stomach or duodenum.
    random_biopsies: bool = False
    identity: dict[str, str] = field(default_factory=dict)

    @property
    def cancer(self) -> Finding | None:
        return next((f for f in self.findings if f.histology is Histology.CARCINOMA), None)

    def lesions(self) -> list[Lesion]:
        """The table that a careful reader of the reports would fill in."""
        rows = []
        for f in self.findings:
            examined = self.has_pathology and not f.lost
            mm = f.mm if f.seen_size or (f.intact and examined) else None
            histology = f.histology if examined or f.lipoma else Histology.UNKNOWN
            dysplasia = Dysplasia.HIGH if f.high_grade and examined else Dysplasia.NONE
            rows.append(Lesion(f.segment, mm, histology, dysplasia, f.count, f.jar))
        return rows


def draw_patient(rng: Random) -> Patient:
    aim = rng.choices(list(Status), (25, 25, 30, 13, 7))[0]
    findings = _findings_for(aim, rng)
    patient = Patient(findings, rng.choices("A1I", (12, 7, 1))[0], british=rng.random() < 0.3)
    patient.random_biopsies = rng.random() < (0.12 if findings else 0.5)
    if rng.random() < 0.12:
        patient.upper_finding = rng.choice(("benign", "benign", "adenoma", "dysplasia"))
    sampled = any(not f.lost for f in findings) or patient.random_biopsies or patient.upper_finding
    patient.has_pathology = bool(sampled) and aim is not Status.UNDETERMINED
    can_stand_alone = patient.has_pathology and findings and not any(f.lost for f in findings)
    alone = can_stand_alone and rng.random() < 0.14
    patient.has_colonoscopy = not alone
    _place(patient, rng)
    return patient


def _findings_for(aim: Status, rng: Random) -> list[Finding]:
    def some(most: int, *histologies: Histology) -> list[Finding]:
        count = min(rng.randint(0, most), rng.randint(0, most + 1))
        return [_small(rng, rng.choice(histologies)) for _ in range(count)]

    benign = some(2, *_SERRATED, Histology.HYPERPLASTIC, Histology.OTHER)
    if rng.random() < 0.14:
        lipoma = rng.random() < 0.5
        left = lipoma and rng.random() < 0.6
        benign.append(Finding(Histology.OTHER, rng.choice(_LARGE_MM), lipoma=lipoma, lost=left))
    if aim is Status.NEG:
        return benign
    if aim is Status.NAA:
        lost = [Finding(Histology.UNKNOWN, rng.randint(2, 4), lost=True)] * (rng.random() < 0.05)
        return [_small(rng, rng.choice(_ADENOMAS)), *some(2, *_ADENOMAS), *benign[-2:], *lost]
    others = some(2, *_ADENOMAS, *_SERRATED) + benign[-1:] * (rng.random() < 0.4)
    if aim is Status.AA:
        return [_advanced(rng), *others, *([_advanced(rng)] if rng.random() < 0.12 else [])]
    if aim is Status.CRC:
        return [_cancer(rng), *others[:2], *([_advanced(rng)] if rng.random() < 0.15 else [])]
    first = rng.choice((_cancer(rng), _advanced(rng), _small(rng, Histology.TUBULAR)))
    return [first, *others[:1]]


def _small(rng: Random, histology: Histology) -> Finding:
    finding = Finding(histology, rng.choice(_SMALL_MM))
    finding.count = rng.choices((1, 2, 3, 5), (75, 15, 7, 3))[0]
    finding.seen_size = rng.random() < 0.88
    finding.intact = finding.count == 1 and rng.random() < (0.2 if finding.seen_size else 0.6)
    return finding


def _advanced(rng: Random) -> Finding:
    any_mm = rng.choice(_SMALL_MM[3:] + _LARGE_MM)
    large = rng.choice(_LARGE_MM[:13])
    finding = rng.choices(
        (
            Finding(rng.choice(_ADENOMAS), large),
            Finding(rng.choice(_SERRATED), large),
            Finding(Histology.TUBULOVILLOUS, any_mm, high_grade=rng.random() < 0.25),
            Finding(Histology.VILLOUS, any_mm, high_grade=rng.random() < 0.3),
            Finding(Histology.TUBULAR, any_mm, high_grade=True),
            Finding(Histology.TRADITIONAL_SERRATED, any_mm),
            Finding(Histology.IN_SITU, any_mm, morphology=rng.choice(("8140/2", "8140/3"))),
            Finding(Histology.TUBULOVILLOUS, rng.randrange(30, 60, 5), True, mass=True),
        ),
        (36, 16, 16, 4, 10, 7, 8, 3),
    )[0]
    finding.seen_size = rng.random() < 0.88
    finding.intact = not finding.mass and rng.random() < (0.3 if finding.seen_size else 1)
    if finding.seen_size and not finding.intact and not finding.mass and rng.random() < 0.12:
        finding.count = rng.randint(2, 3)
    return finding


def _cancer(rng: Random) -> Finding:
    mass = rng.random() < 0.7
    finding = Finding(Histology.CARCINOMA, rng.choice(_LARGE_MM), mass=mass, intact=not mass)
    finding.grade = rng.choices((1, 2, 3), (2, 6, 2))[0]
    if mass:
        finding.mm, finding.seen_size = rng.randrange(20, 85, 5), rng.random() < 0.8
        finding.morphology = rng.choices(("8140/3", "8480/3", "8490/3", "8510/3"), (20, 3, 1, 1))[0]
    return finding


def _place(patient: Patient, rng: Random) -> None:
    names = list(SEGMENTS)
    free = dict(zip(names, _SEGMENT_WEIGHTS))
    by_distance = rng.random() < 0.2
    for finding in patient.findings:
        finding.segment = rng.choices(list(free), list(free.values()))[0]
        del free[finding.segment]
        _, nearest, farthest = SEGMENTS[finding.segment]
        if by_distance and farthest < 80:
            finding.distance = rng.randint(nearest, farthest)
    patient.findings.sort(key=lambda f: names.index(f.segment), reverse=rng.random() < 0.15)
    sent = 0
    for number, finding in enumerate(patient.findings):
        finding.number = number
        if not finding.lost:
            finding.jar, sent = jar_label(patient.jar_scheme, sent), sent + 1
