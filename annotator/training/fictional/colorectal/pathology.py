"""The pathologist's reports: the jars from a colonoscopy, and a resection."""

from dataclasses import dataclass

from annotator.domain.colorectal import LesionHistology as Histology
from annotator.training.fictional.colorectal.colonoscopy import distractors
from annotator.training.fictional.colorectal.facts import SEGMENTS, Finding, Patient
from annotator.training.fictional.colorectal.house import House, jar_label, marked
from annotator.training.fictional.markup import NOT_REPORTABLE

_DIFFERENTIATION = {1: "well", 2: "moderately", 3: "poorly"}


@dataclass
class _Jar:
    label: str
    name: str
    diagnosis: str
    gross: str
    microscopic: str
    addendum: str = ""


def biopsy_report(patient: Patient, house: House) -> tuple[str, str]:
    sent = [finding for finding in patient.findings if not finding.lost]
    jars = [_polyp_jar(finding, patient, house) for finding in sent]
    extras = ["random"] * patient.random_biopsies
    extras += [f"upper_{patient.upper_finding}"] * bool(patient.upper_finding)
    for bank in extras:
        name, diagnosis = house.say(f"jar_{bank}").split(" = ")
        label = jar_label(patient.jar_scheme, len(jars))
        jars.append(_Jar(label, name, diagnosis, _fragments(house), diagnosis))

    def listed(bank: str, joint: str = "\n") -> str:
        return joint.join(house.always(bank, **vars(jar)) for jar in jars)

    text = house.say(
        "pathology_report",
        specimens=listed("specimen_line"),
        diagnoses=listed("diagnosis_line", house.pick(("\n", "\n\n"))),
        grosses=listed("gross_line", house.pick(("\n", "\n\n", " "))),
        microscopies=listed("microscopic_line"),
        blocks=listed("jar_block", "\n\n"),
        clinical=_clinical(patient, house),
        note=house.maybe(
            0.6, "cancer_note" if patient.cancer else "benign_note", **distractors(house)
        ),
        addenda="\n".join(jar.addendum for jar in jars),
        **patient.identity,
    )
    coded = [f for f in sent if f.histology in (Histology.CARCINOMA, Histology.IN_SITU)]
    coded.sort(key=lambda f: f.histology is Histology.IN_SITU)
    return " + ".join(_codes(f) for f in coded) or NOT_REPORTABLE, house.finish(text)


def resection_report(patient: Patient, cancer: Finding, house: House) -> tuple[str, str]:
    rng = house.rng
    text = house.say(
        "resection_report",
        site=cancer.site(house),
        operation=operation(cancer, house),
        carcinoma=_carcinoma(cancer, house),
        size=marked(house.measure(cancer.mm), cancer.mm, 0, "i"),
        dimensions=marked(
            house.measure(cancer.mm, dimensions=rng.randint(2, 3)), cancer.mm, 0, "i"
        ),
        length=house.measure(rng.randrange(120, 380, 5)),
        margin=house.measure(rng.randrange(15, 120, 5)),
        nodes=str(rng.randint(12, 34)),
        **distractors(house),
        **patient.identity,
    )
    return f"{_codes(cancer)} {cancer.mm:g}", house.finish(text)


def operation(cancer: Finding, house: House) -> str:
    site = SEGMENTS[cancer.segment][0]
    side = "right" if site <= "C18.4" else "left" if site <= "C18.7" else "rectal"
    return house.say(f"operation_{side}")


def diagnosis_of(finding: Finding, house: House) -> str:
    """What the pathologist calls it, without remarks."""
    if finding.histology is Histology.CARCINOMA:
        carcinoma = _carcinoma(finding, house)
        return carcinoma if finding.mass else house.say("malignant_polyp", carcinoma=carcinoma)
    if finding.histology is Histology.IN_SITU:
        return house.say("in_situ" if finding.morphology.endswith("2") else "intramucosal")
    if finding.lipoma:
        return house.say("lipoma")
    name = house.say(f"named_{finding.histology.name.lower()}")
    return house.say("with_high_grade", name=name) if finding.high_grade else name


def _codes(finding: Finding) -> str:
    graded = finding.histology is Histology.CARCINOMA and finding.morphology == "8140/3"
    return (
        f"{SEGMENTS[finding.segment][0]} {finding.morphology} 0 {finding.grade if graded else '-'}"
    )


def _carcinoma(finding: Finding, house: House) -> str:
    if finding.morphology != "8140/3":
        kind = {"8480/3": "mucinous", "8490/3": "signet", "8510/3": "medullary"}[finding.morphology]
        return house.say(f"carcinoma_{kind}")
    degree = _DIFFERENTIATION[finding.grade]
    return house.say("carcinoma_usual", degree=degree, grade=str(finding.grade))


def _polyp_jar(finding: Finding, patient: Patient, house: House) -> _Jar:
    site = finding.site(house)
    if finding.distance and finding.histology is not Histology.CARCINOMA and house.chance(0.6):
        site = house.say("site_by_distance", cm=str(finding.distance))
    noun = "mass" if finding.mass else "polyps" if finding.count > 1 else "polyp"
    name = house.habit(f"jar_name_{noun}", site=site, digits=str(finding.count))
    if finding.lipoma:
        name = house.say("jar_name_nodule", site=site)
    elif finding.seen_size and not patient.has_colonoscopy:
        name = house.habit("jar_name_sized", name=name, size=finding.size(house))
    diagnosis, addendum = diagnosis_of(finding, house), ""
    microscopic = house.say(f"seen_{finding.histology.name.lower()}", name=diagnosis)
    if finding.high_grade and house.chance(0.15):
        addendum = house.say("addendum_high_grade", label=finding.jar, site=site)
        diagnosis = house.say(
            "pending_levels", name=house.say(f"named_{finding.histology.name.lower()}")
        )
        microscopic = diagnosis
    elif finding.histology is Histology.CARCINOMA and house.chance(0.15):
        addendum = house.say("addendum_cancer", label=finding.jar, site=site, name=diagnosis)
        diagnosis = microscopic = house.say("pending_cancer")
    else:
        diagnosis = house.habit("sentence", name=diagnosis, remark=_remark(finding, house))
    return _Jar(finding.jar, name, diagnosis, _gross(finding, house), microscopic, addendum)


def _remark(finding: Finding, house: House) -> str:
    if finding.histology is Histology.CARCINOMA:
        bank = "remark_cancer" if finding.mass else "remark_malignant_polyp"
    elif finding.high_grade or finding.histology is Histology.IN_SITU:
        bank = "remark_high_grade"
    elif finding.histology in (Histology.OTHER, Histology.HYPERPLASTIC):
        bank = "remark_benign"
    else:
        bank = "remark_low_grade"
    return house.maybe(0.6, bank, small=house.measure(house.rng.randint(1, 4)))


def _gross(finding: Finding, house: House) -> str:
    if not finding.intact:
        return _fragments(house)
    # Fixation shrinks a polyp and endoscopists round, so the two sizes often straddle 10 mm.
    mm = max(2, finding.mm + house.rng.randint(-3, 3)) if finding.seen_size else finding.mm
    size = marked(house.measure(mm, dimensions=house.pick((1, 3, 3, 2))), mm, finding.number)
    return house.say("gross_intact", size=size, stalk=house.measure(house.rng.randint(2, 12)))


def _fragments(house: House) -> str:
    rng = house.rng
    return house.habit(
        "gross_fragments",
        count=house.number(rng.randint(2, 7)),
        aggregate=house.measure(rng.randint(5, 24), dimensions=house.pick((1, 2, 3, 3))),
        spread=house.measure(rng.randint(4, 12), low=rng.randint(1, 3)),
        piece=house.measure(rng.randint(2, 11)),
    )


def _clinical(patient: Patient, house: House) -> str:
    sized = [
        f for f in patient.findings if f.seen_size and f.count == 1 and not (f.lipoma or f.mass)
    ]
    if sized and house.chance(0.2):
        finding = house.pick(sized)
        return house.say("clinical_polyp", size=finding.size(house), site=finding.site(house))
    return house.say("indication", **distractors(house))
