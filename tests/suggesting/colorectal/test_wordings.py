"""Kinds of wording and layout that have misled the lesion table."""

from pathlib import Path

import pytest

from annotator.domain import colorectal_rules as rules
from annotator.domain.colorectal import Status
from annotator.domain.sizes import Size
from annotator.domain.text import Section, SectionKind
from annotator.suggesting.colorectal import lesion_table
from annotator.suggesting.measurements import find_measurements
from annotator.suggesting.sections import find_sections

POLYP = "Colonoscopy\nFindings: A 6 mm polyp in the sigmoid colon was removed with a snare."
TITLE = "FINAL DIAGNOSIS:\nSigmoid colon, polyp, biopsy: "


def status(*texts):
    return rules.status_of(lesion_table([(text, find_sections(text), ()) for text in texts]))


def lines_of(name):
    lines = (Path(__file__).parent / name).read_text("utf-8").splitlines()[1:]
    return [line.replace("\\n", "\n").split("\t") for line in lines]


def test_lines_of_diagnosis():
    lines = lines_of("diagnosis_lines.tsv")
    assert [line for code, line in lines if status(POLYP, TITLE + line).code != code] == []


def test_lines_of_findings():
    adenoma = "FINAL DIAGNOSIS:\nColon, polyp: Tubular adenoma."
    wrong = [
        line
        for mm, line in lines_of("finding_lines.tsv")
        if status(f"Colonoscopy\nFindings: {line}", adenoma).index_lesion_mm != int(mm)
    ]
    assert wrong == []


@pytest.mark.parametrize(
    "form",
    [
        "\n[x] Tubular adenoma\n[ ] Villous adenoma\n[ ] Carcinoma",
        "\nCarcinoma ☐\nTubular adenoma ☒\nVillous adenoma ☐",
        "( ) Carcinoma (x) Tubular adenoma ( ) Villous adenoma",
        "\n_X_ Tubular adenoma\n___ Invasive carcinoma",
        "Tubular adenoma\nInvasive carcinoma ......... absent",
        "Tubular adenoma\nCarcinoma (into the submucosa): No",
    ],
)
def test_a_form_counts_only_what_is_ticked(form):
    assert status(POLYP, TITLE + form).code is Status.NAA


@pytest.mark.parametrize(("answers", "code"), [("No No", "NAA"), ("Yes No", "AA"), ("No Y", "CRC")])
def test_a_column_heading_is_a_question(answers, code):
    table = f"FINAL DIAGNOSIS:\nJar Site Type HGD Carcinoma\nA Sigmoid Tubular adenoma {answers}"
    assert status(POLYP, table).code == code


def test_a_denial_runs_over_a_page_break():
    pages = "Tubular adenoma. No evidence of\nPage 1 of 2\nPatient: Rowe  MRN: 447\ncarcinoma."
    assert status(POLYP, TITLE + pages).code is Status.NAA


@pytest.mark.parametrize(
    "damaged",
    ["Tubular adenorna", "Aclenomato us po1yp", "Tubluar adenmoa", "adenornatouspolyp", "adenoina"],
)
def test_a_damaged_diagnosis_is_mended(damaged):
    assert status(POLYP, TITLE + damaged).code is Status.NAA


@pytest.mark.parametrize(
    "text",
    [
        "DIAGNOSIS:\nLower rectum, biopsy: Adenocarcinoma.",
        "DIAGNOSIS:\nRectum, biopsy of 4 May: Adenocarcinoma.",
        "DIAGNOSIS:\nColon, resection:\nAdenocarcinoma, adherent to the stomach.",
        "MICROSCOPY:\nThere is a cecal tumor. The ileum is normal. Sections show adenocarcinoma.",
        "DIAGNOSIS:\nLiver: Metastatic adenocarcinoma, consistent with the known colonic primary.",
    ],
)
def test_a_cancer_is_not_lost_to_the_words_around_it(text):
    assert status(text).code is Status.CRC


@pytest.mark.parametrize("kind", [SectionKind.HISTORY, SectionKind.COMMENT, SectionKind.GROSS])
def test_a_colonoscopy_mistaken_for_another_section_is_still_read(kind):
    note, result = "Colonoscopy\nCecal polyp, 12 mm.", "DIAGNOSIS:\nCecum: Tubular adenoma."
    reports = [(note, [Section(0, len(note), kind)], ()), (result, find_sections(result), ())]
    assert [row.mm for row in lesion_table(reports)] == [12]


@pytest.mark.parametrize(
    ("diagnosis", "doubt"),
    [
        ("Atypical glands, suspicious for adenocarcinoma.", rules.NOT_EXCLUDED),
        ("Tubular adenoma; high-grade dysplasia or carcinoma.", rules.NOT_EXCLUDED),
        ("Tubular adenoma.\nNot for us, carcinoma being outside our remit.", rules.IN_PASSING),
        ("Adenoma with no glands that we regard as truly being carcinoma.", rules.DENIED_FROM_AFAR),
        ("Submucosal elastofibromatous change.", rules.UNRECOGNISED),
        ("Normal.\nLiver, biopsy: Metastatic adenocarcinoma.", rules.ELSEWHERE),
    ],
)
def test_an_unsure_reading_says_so(diagnosis, doubt):
    found = status(POLYP, TITLE + diagnosis)
    assert any(doubt in said for said in found.doubts)
    assert found.confidence < status(POLYP, TITLE + "Tubular adenoma.").confidence


@pytest.mark.parametrize("heading", ["Colonoscopy\nFindings:", "SYNOPTIC REPORT\nAdenocarcinoma"])
def test_additional_dimensions_are_no_second_lesion(heading):
    text = f"{heading}\nTumor site: Cecum\nTumor size: 4.5 cm\nAdditional dimensions: 3 x 1.2 cm"
    tagged = [Size(m.start, m.end, m.mm) for m in find_measurements(text)]
    assert [row.mm for row in lesion_table([(text, find_sections(text), tagged)])] == [45]


def test_waiting_is_in_doubt_only_when_a_result_is_on_record():
    assert status(POLYP).doubts == ()
    found = status(POLYP, "FINAL DIAGNOSIS:\nStomach, biopsy: Chronic inflammation.")
    assert found.code is Status.UNDETERMINED
    assert rules.UNMATCHED in found.doubts[0]
