import pytest

from annotator.vocabulary.grades import allowed_grades, registry_grade


@pytest.mark.parametrize(
    ("stated", "site", "histology", "code"),
    [
        ("2", "C18.7", "8140/3", "2"),
        ("high", "C18.7", "8140/3", "9"),
        ("moderately to poorly differentiated", "C34.1", "8070/3", "3"),
        ("4", "C16.3", "8140/3", "3"),
        ("2", "C50.4", "8500/3", "2"),
        ("8/9", "C50.4", "8500/3", "3"),
        ("well differentiated", "C50.4", "8500/3", "A"),
        ("3", "C50.4", "8500/2", "H"),
        ("Gleason 4 + 3 = 7", "C61.9", "8140/3", "3"),
        ("Gleason score 7", "C61.9", "8140/3", "E"),
        ("grade group 5", "C61.9", "8140/3", "5"),
        ("high grade", "C67.9", "8130/2", "H"),
        ("2", "C67.9", "8070/3", "2"),
        (None, "C71.1", "9440/3", "4"),
        (None, "C56.9", "8461/3", "H"),
        ("2", "C77.0", "9690/3", "8"),
        ("1", "C73.9", "8260/3", "A"),
        (None, None, None, "9"),
    ],
)
def test_registry_grade(stated, site, histology, code):
    assert registry_grade(stated, site, histology, 2024) == code
    assert code in allowed_grades(site, histology, 2024)


def test_earlier_years_take_the_old_codes():
    assert registry_grade("high", "C67.9", "8120/3", 2015) == "4"
    assert registry_grade("high", "C50.9", "8500/3", 2015) == "3"


SCHEMAS = """
    colon_rectum C18.7 8140/3, appendix C18.1 8140/3, lung C34.1 8140/3, breast C50.9 8500/3,
    prostate C61.9 8140/3, kidney_parenchyma C64.9 8310/3, bladder C67.9 8120/3,
    stomach C16.9 8140/3, pancreas C25.0 8500/3, liver C22.0 8170/3, anus C21.1 8070/3,
    corpus_carcinoma C54.1 8380/3, corpus_adenosarcoma C54.1 8933/3, ovary C56.9 8441/3,
    cervix C53.9 8070/3, brain C71.1 9400/3, thyroid C73.9 8260/3, testis C62.9 9061/3,
    melanoma_skin C44.5 8720/3, gist C16.9 8936/3, net_jejunum_ileum C17.2 8240/3,
    bone_spine C41.2 9180/3, retroperitoneum C48.0 8858/3, adrenal_gland C74.0 8370/3,
    net_adrenal_gland C74.1 8700/3, lymphoma C77.9 9680/3, penis C60.9 8070/3,
    pleural_mesothelioma C38.4 9052/3, melanoma_iris C69.4 8720/3, retinoblastoma C69.2 9510/3,
    oropharynx_hpv_mediated_p16_pos C09.9 8085/3, oropharynx_p16_neg C09.9 8086/3,
    larynx_glottic C32.0 8070/3, major_salivary_glands C07.9 8430/3, thymus C37.9 8582/3,
    parathyroid C75.0 8140/3, lymphoma_ocular_adnexa C69.6 9699/3, merkel_cell_skin C44.3 8247/3
"""


def test_allowed_codes_agree_with_the_standard(standard_rows):
    rows = standard_rows("naaccr/grade_pathological_by_schema.csv")
    for schema, site, histology in map(str.split, SCHEMAS.split(",")):
        # One schema can hold two of our systems: in situ and invasive, urothelial and other.
        kinds = {"breast": ["8500/2"], "bladder": ["8070/3"]}.get(schema, [])
        ours = {code for kind in (histology, *kinds) for code in allowed_grades(site, kind, 2024)}
        assert ours == {row["code"] for row in rows if row["schema"] == schema}, schema
