import re
from pathlib import Path

import pytest
from lxml import etree
from msgspec.structs import replace

from annotator.domain.labels import Labels
from annotator.domain.reading import Identity
from annotator.domain.worklist import Query
from annotator.exchange.naaccr_codes import size_code
from annotator.store import patients, review
from tests.exchange.cases import JANE, accept, pick
from tests.filling import BREAST, add_reports, codes, suggestion_for

STANDARD = Path(__file__).resolve().parents[3] / "shared" / "data" / "standards" / "naaccr"
FORMS = {"digits": r"\d+", "date": r"\d{4}(\d\d){0,2}", "dateTime": r"\d{4}(-\d\d){0,2}"}


def items_of(element):
    return {item.get("naaccrId"): item.text for item in element.iterfind("{*}Item")}


@pytest.fixture
def tumors(export):
    def found(**options):
        return list(map(items_of, etree.parse(export("out.xml", **options)).iter("{*}Tumor")))

    return found


@pytest.fixture
def coded(workspace, add_report):
    def add(*values, identity=JANE, text=BREAST, **others):
        report_id = add_report(text, identity=identity, patient="p")
        workspace.run(review.confirm_codes, report_id, codes(*values, **others))
        return report_id

    return add


@pytest.mark.skipif(not STANDARD.is_dir(), reason="needs NAACCR's XSD and dictionary in ../shared")
@pytest.mark.parametrize("without_identifiers", [False, True])
def test_it_passes_the_schema_and_the_dictionary(workspace, coded, export, without_identifiers):
    for report_id in add_reports(workspace, 10):
        accept(workspace, report_id)
    long = Identity(
        "N" * 90 + ", <A&B> \x07C, Jr.", "1950-01-02", "F", "9" * 30, "S" * 40, "2024-03-01"
    )
    text = BREAST + "\x00\x0c\ufffe]]> wörd 😀 " * 2000
    stages = {"pt": "pT1c(m)", "pn": "pN0(i+)(sn)", "pm": "pM1", "nodes_examined": "120"}
    for procedure in ("biopsy", "resection", "resection after treatment") * 2:
        values = {"procedure": procedure, "grade": "2", "tumor_size_mm": "989"} | stages
        coded(identity=long, text=text, nodes_positive="3", **values)
    coded("C18.7", "8140/6", pt="ypT3", pn="ypN1a", pm="ypM1b", identity=replace(JANE, name="X"))
    coded("C34.1", "8070/3", grade="3", diagnosis_date="2012-05-06")
    tree = etree.parse(export("out.xml", without_identifiers=without_identifiers))
    etree.XMLSchema(etree.parse(STANDARD / "naaccr_data_1.8.xsd")).assertValid(tree)
    dictionary, root = etree.parse(STANDARD / "naaccr-dictionary-260.xml").getroot(), tree.getroot()
    assert root.get("baseDictionaryUri") == dictionary.get("dictionaryUri")
    assert root.get("specificationVersion") == dictionary.get("specificationVersion")
    definitions = {item.get("naaccrId"): item for item in dictionary.iter("{*}ItemDef")}
    assert len(list(root.iter("{*}Tumor"))) == 13
    for item in root.iter("{*}Item"):
        definition, parent = definitions[item.get("naaccrId")], item.getparent()
        length, kind = int(definition.get("length")), definition.get("dataType")
        assert etree.QName(parent).localname == definition.get("parentXmlElement")
        assert root.get("recordType") in definition.get("recordTypes")
        assert len(items_of(parent)) == len(parent.findall("{*}Item"))
        assert 0 < len(item.text) <= length and (kind != "digits" or len(item.text) == length)
        assert re.fullmatch(FORMS.get(kind, "(?s).*"), item.text)


def test_a_biopsy_and_its_resection_are_one_tumor(coded, tumors):
    later = replace(JANE, accession="S24-99", date="2024-04-01")
    coded("C50.9", "8010/3", procedure="biopsy", grade="1", tumor_size_mm="7", laterality="2")
    resection = coded(procedure="resection", grade="2", tumor_size_mm="18.5", identity=later)
    (tumor,) = tumors(query=Query(report_ids=(resection,)))
    names = "primarySite histologicTypeIcdO3 behaviorCodeIcdO3 laterality dateOfDiagnosis"
    assert pick(tumor, names) == ("C504", "8500", "3", "2", "20240301")
    assert pick(tumor, "gradeClinical gradePathological") == ("1", "2")
    names = "tumorSizeClinical tumorSizePathologic tumorSizeSummary"
    assert pick(tumor, names) == ("007", "019", "019")
    names = "pathReportNumber1 pathReportNumber2 pathDateSpecCollect2 medicalRecordNumber"
    assert pick(tumor, names) == ("S24-77", "S24-99", "2024-04-01", "00123")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"procedure": "biopsy"}, ("3", "9", None, None, "999", "012")),
        ({"procedure": "resection"}, ("9", "3", None, None, "012", "012")),
        ({"procedure": "resection after treatment"}, ("9", "9", "3", None, "012", "999")),
        ({"diagnosis_date": "2015-01-01"}, (None, None, None, "3", "012", "012")),
    ],
)
def test_the_procedure_decides_where_grade_and_size_go(coded, tumors, values, expected):
    coded("C18.7", "8140/3", grade="3", tumor_size_mm="12", **values)
    names = "gradeClinical gradePathological gradePostTherapy grade"
    assert pick(tumors()[0], f"{names} tumorSizePathologic tumorSizeSummary") == expected


def test_an_assumed_procedure_is_said(coded, tumors, export):
    coded(grade="2")
    assert tumors()[0]["gradePathological"] == "2"
    assert "No procedure is confirmed" in export.done.notes[0]


def test_invasion_in_the_biopsy_outranks_in_situ_in_the_resection(coded, tumors):
    coded(procedure="biopsy")
    coded(histology="8500/2", procedure="resection")
    assert [tumor["behaviorCodeIcdO3"] for tumor in tumors()] == ["3"]


def test_each_primary_is_a_tumor_as_the_coder_linked_them(workspace, coded, tumors):
    left, _ = coded(laterality="2"), coded(laterality="1")
    coded(laterality="2")
    assert [pick(t, "tumorRecordNumber laterality") for t in tumors()] == [("01", "2"), ("02", "1")]
    workspace.run(patients.unlink_tumour, left, 0)
    assert len(tumors()) == 3


def test_what_is_not_reportable_or_not_confirmed_stays_out(workspace, add_report, coded, tumors):
    coded("C50.9", procedure="biopsy")
    add_report(identity=replace(JANE, accession="UNREVIEWED"), patient="p")
    skin, lung = codes("C44.3", "8090/3").tumours, codes("C34.1", "8070/3").tumours
    workspace.run(review.confirm_codes, add_report(), Labels(False, skin))
    workspace.run(review.confirm_codes, add_report(), Labels(True, skin + lung))
    assert [pick(tumor, "primarySite pathReportNumber2") for tumor in tumors()] == [
        ("C509", None),
        ("C341", None),
    ]


def test_the_text_is_the_reports_own(workspace, add_report, tumors):
    text = "FINAL DIAGNOSIS:\nLt. breast UOQ\nInfiltrating duct ca\n"
    accept(workspace, add_report(text, suggestion_for(text)))
    assert pick(tumors()[0], "textPrimarySiteTitle textHistologyTitle textDxProcPath") == (
        "Lt. breast UOQ",
        "Infiltrating duct ca",
        "FINAL DIAGNOSIS: Lt. breast UOQ Infiltrating duct ca",
    )


def test_a_number_too_long_is_never_cut(coded, tumors, export):
    coded(identity=replace(JANE, record_number="1234567890123456"))
    expected = ("UNK", "Record number 1234567890123456")
    assert pick(tumors()[0], "medicalRecordNumber textRemarks") == expected
    assert "record number does not fit" in export.done.notes[0]


@pytest.mark.parametrize("name", ["Doe Jr., Jane Q", "Jane Q Doe, Jr", "Doe, Jane Q Jr."])
def test_names(coded, export, name):
    coded(identity=replace(JANE, name=name))
    patient = items_of(etree.parse(export("out.xml")).find("{*}Patient"))
    assert pick(patient, "nameLast nameFirst nameMiddle nameSuffix") == ("Doe", "Jane", "Q", "Jr")


def test_stage_and_nodes(coded, tumors):
    coded(pt="pT1c(m)", pn="pN0(i+)", pm="pMX", nodes_positive="0", nodes_examined="4")
    names = "ajccTnmPathT ajccTnmPathN ajccTnmPathM regionalNodesPositive regionalNodesExamined"
    assert pick(tumors()[0], names) == ("pT1c", "pN0(i+)", None, "00", "04")


@pytest.mark.parametrize(
    ("mm", "site", "code"),
    [
        ("0", "C18.7", "000"),
        ("0.2", "C18.7", "001"),
        ("1.2", "C18.7", "001"),
        ("1.2", "C50.4", "002"),
        ("1", "C50.4", "001"),
        ("2.5", "C50.4", "003"),
        ("12.5", "C18.7", "013"),
        ("1200", "C49.2", "989"),
    ],
)
def test_size_codes(mm, site, code):
    assert size_code(mm, site) == code


def test_an_unreviewed_suggestion_does_not_split_a_confirmed_cancer(add_report, coded, tumors):
    coded("C50.9", laterality="9")
    wrong_side = suggestion_for(BREAST, laterality="1")
    add_report(BREAST, wrong_side, identity=JANE, patient="p")
    coded(laterality="2")
    assert [pick(tumor, "primarySite laterality") for tumor in tumors()] == [("C504", "2")]
