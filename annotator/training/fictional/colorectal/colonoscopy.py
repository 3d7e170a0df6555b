"""The endoscopist's report."""

from annotator.domain.colorectal import LesionHistology as Histology
from annotator.training.fictional.colorectal.facts import Finding, Patient
from annotator.training.fictional.colorectal.house import House, marked
from annotator.training.fictional.colorectal.written import UNCODED
from annotator.training.fictional.markup import NOT_REPORTABLE

_VOICES = {"prose": 40, "dictated": 18, "terse": 14, "segments": 10, "table": 9, "fields": 9}


def colonoscopy_report(patient: Patient, house: House) -> tuple[str, str]:
    voice = house.rng.choices(list(_VOICES), list(_VOICES.values()))[0]
    names_jars = house.chance(0.5)
    lines = [_described(finding, voice, names_jars, house) for finding in patient.findings]
    if voice == "table":
        lines = _tabulated(lines)
    if not lines:
        lines.append(house.say("normal_colon"))
    lines += [house.say("incidental", **distractors(house)) for _ in range(house.rng.randint(0, 2))]
    if patient.random_biopsies:
        lines.append(house.say("random_biopsies"))
    if patient.upper_finding:
        size = house.measure(house.rng.randint(4, 22))
        upper = house.say(f"upper_seen_{patient.upper_finding}", size=size)
        lines.insert(house.pick((0, len(lines))), upper)
    joint = " " if voice == "dictated" else house.pick(("\n", "\n", "\n\n", "\n- ", " "))
    text = house.say(
        f"colonoscopy_{voice if voice in ('dictated', 'terse') else 'report'}",
        findings=(joint if voice in ("prose", "dictated") else "\n").join(lines),
        impression=_impression(patient, house),
        **patient.identity,
        **distractors(house),
    )
    suspected = any(f.mass or f.histology is Histology.CARCINOMA for f in patient.findings)
    return UNCODED if suspected else NOT_REPORTABLE, house.finish(text)


def distractors(house: House) -> dict[str, str]:
    """Numbers that are no current lesion's size."""
    rng = house.rng
    return {
        "prior": house.measure(rng.choice((4, 6, 8, 10, 12, 15, 20, 25))),
        "other": house.measure(rng.randint(2, 25)),
        "year": str(rng.randint(2004, 2019)),
        "depth": str(rng.randint(12, 70)),
        "age": str(rng.randint(45, 84)),
        "minutes": str(rng.randint(6, 24)),
    }


def _described(finding: Finding, voice: str, names_jars: bool, house: House) -> str:
    facts = {
        "site": finding.site(house),
        "place": finding.place(house),
        "count": house.number(finding.count),
        "digits": str(finding.count),
        "ordinal": str(finding.number + 1),
        "label": finding.jar if names_jars and finding.jar else "-",
        "jar": house.habit("jar_named", label=finding.jar) if names_jars and finding.jar else "",
        "size": finding.size(house) if finding.seen_size else "",
        **distractors(house),
    }
    facts["largest"] = marked(house.measure(finding.mm), finding.mm, finding.number)
    facts["each"] = _each_size(finding, house)
    if finding.lipoma:
        return house.say("lipoma_left" if finding.lost else "lipoma_sampled", **facts)
    if finding.lost:
        return house.say("polyp_lost", **facts)
    if finding.mass:
        return house.say("mass" if finding.seen_size else "mass_unsized", **facts)
    several = finding.count > 1
    if not finding.seen_size:
        small = "small" if finding.mm < 10 else "large"
        return house.say("polyps_unsized" if several else "polyp_unsized", small=small, **facts)
    if voice == "table":
        bare = marked(f"{finding.mm:g}", finding.mm, finding.number)
        return house.always("table", bare=bare, **facts)
    bank = f"polyps_{voice}" if several else f"polyp_{voice}"
    guess = house.maybe(0.25 * (voice in ("prose", "dictated")), "visual_guess")
    return f"{house.habit(bank, **facts)} {guess}"


def _tabulated(lines: list[str]) -> list[str]:
    """A table's phrase is its heading and one row. Findings told in words follow the table."""
    rows = [line.split("\n") for line in lines if "\n" in line]
    headings = [heading for heading, _ in rows[:1]]
    return headings + [row for _, row in rows] + [line for line in lines if "\n" not in line]


def _each_size(finding: Finding, house: House) -> str:
    """As in "3, 4 and 7 mm"."""
    sizes = [
        house.rng.randint(2, max(2, min(9, int(finding.mm)))) for _ in range(finding.count - 1)
    ]
    unit = house.pick(("", " mm", "mm"))
    firsts = ", ".join(marked(f"{mm}{unit}", mm, finding.number) for mm in sizes)
    last = marked(f"{finding.mm:g}{unit or ' mm'}", finding.mm, finding.number)
    return f"{firsts}{house.pick((' and ', ' and ', ', ', ' & '))}{last}"


def _impression(patient: Patient, house: House) -> str:
    findings = [f for f in patient.findings if not f.lipoma]
    if not findings:
        return house.say("impression_normal")
    if house.chance(0.35) and not any(f.mass for f in findings):
        total = sum(f.count for f in findings)
        return house.say(
            "impression_total" if total > 1 else "impression_one", count=house.number(total)
        )
    lines = []
    for finding in findings:
        bank = "mass" if finding.mass else "polyps" if finding.count > 1 else "polyp"
        sized = finding.seen_size and house.chance(0.85)
        lines.append(
            house.habit(
                f"impression_{bank}" + ("" if sized else "_unsized"),
                size=finding.size(house),
                site=finding.site(house),
                place=finding.place(house),
                count=house.number(finding.count),
                digits=str(finding.count),
            )
        )
    lines += [house.say("impression_other")] * house.chance(0.5)
    bullet = house.pick(("- ", "", "• ", "{}. ", "{}) "))
    return "\n".join(bullet.format(at) + line for at, line in enumerate(lines, 1))
