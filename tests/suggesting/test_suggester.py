"""The bundled model on fictional reports written for these tests."""

import json
import random

import pytest

from annotator.domain.errors import DamagedModel
from annotator.domain.fields import Field
from annotator.domain.local_vocabulary import LocalVocabulary, ReportabilityRule
from annotator.domain.reading import Identity, Legibility, Page, PageSource, Reading
from annotator.suggesting import model_files
from annotator.suggesting.model import Model
from annotator.suggesting.suggester import Suggester
from annotator.vocabulary.reportability import bundled_rules

BREAST = (
    "CLINICAL HISTORY: Screen-detected mass. Sister had ovarian carcinoma.\n"
    "FINAL DIAGNOSIS:\nLeft breast, 2 o'clock, lumpectomy:\n"
    "Invasive ductal carcinoma, Nottingham grade 2, 1.8 cm. Nearest margin 0.4 cm.\n"
    "GROSS DESCRIPTION: A 6.0 x 4.0 x 3.0 cm piece of fatty tissue, inked and sectioned.\n"
)


def codes(suggestion, *fields, tumour=0):
    return tuple(suggestion.tumours[tumour].code(field) for field in fields)


def test_codes_come_with_their_words_and_reason(suggest):
    found = suggest(BREAST)
    fields = found.tumours[0].fields
    assert codes(found, *list(Field)[:5]) == ("C50.4", "8500/3", "2", "2", "18")
    assert "2 o'clock" in [span.quote(BREAST) for span in fields[Field.SITE].evidence]
    assert fields[Field.SITE].reason.startswith("left breast, 2 o'clock: upper")
    assert "ductal carcinoma" in fields[Field.HISTOLOGY].evidence[0].quote(BREAST)
    assert [size.quote(BREAST) for size in found.sizes] == ["1.8 cm"]
    assert found.crc_status is None


@pytest.mark.parametrize(
    ("diagnosis", "site", "histology"),
    [
        ("Right breast, 2 o'clock, core biopsy: invasive lobular carcinoma.", "C50.2", "8520/3"),
        ("Left breast, 6:00, core biopsy: ductal carcinoma in situ.", "C50.8", "8500/2"),
        ("Colon, mass at 30 cm from the anal verge, biopsy: adenocarcinoma.", "C18.7", "8140/3"),
        (
            "Liver, biopsy: metastatic adenocarcinoma, consistent with lung primary.",
            "C34.9",
            "8140/3",
        ),
        ("Liver, biopsy: metastatic carcinoma. The primary site is unknown.", "C80.9", "8010/3"),
        ("Left breast, excision: ductal carcinoma in situ, central necrosis.", "C50.9", "8500/2"),
        ("Thyroid, lobectomy: papillary carcinoma.", "C73.9", "8260/3"),
        ("Pineal gland, excision: pineoblastoma.", "C75.3", "9362/3"),
        ("LUNG, R1GHT LOWER LOBE: SQUAMOLIS CELL CARCIN0MA.", "C34.3", "8070/3"),
    ],
)
def test_site_and_histology(suggest, diagnosis, site, histology):
    assert codes(suggest(f"DIAGNOSIS:\n{diagnosis}"), Field.SITE, Field.HISTOLOGY) == (
        site,
        histology,
    )


def test_a_lymph_node_is_never_a_carcinomas_primary_site(suggest):
    found = suggest("DIAGNOSIS:\nCervical lymph node, biopsy: squamous cell carcinoma.")
    site = found.tumours[0].fields[Field.SITE]
    assert "C77.0" not in [site.code, *(other.code for other in site.alternatives)]


def test_an_addendum_wins(suggest):
    found = suggest(
        "DIAGNOSIS:\nLung, left upper lobe, biopsy: non-small cell carcinoma, stains pending.\n"
        "ADDENDUM:\nThe cells are positive for TTF-1. The diagnosis is amended to adenocarcinoma."
    )
    assert codes(found, Field.HISTOLOGY) == ("8140/3",)


def test_each_primary_is_its_own_tumour(suggest):
    found = suggest(
        "DIAGNOSIS:\nA. Left breast, core biopsy: invasive ductal carcinoma, grade 3, pT2.\n"
        "B. Right breast, core biopsy: invasive lobular carcinoma, grade 1.\n"
    )
    tumours = {codes(found, Field.LATERALITY, Field.HISTOLOGY, Field.PT, tumour=n) for n in (0, 1)}
    assert tumours == {("2", "8500/3", "pT2"), ("1", "8520/3", None)}


@pytest.mark.parametrize(
    "text",
    [
        "HISTORY: Prostate cancer.\nDIAGNOSIS:\nLymph node, biopsy: reactive. No carcinoma seen.",
        "DIAGNOSIS:\nSkin, nose, shave: basal cell carcinoma.",
        "DIAGNOSIS:\nProstate, core: atypical glands; adenocarcinoma cannot be ruled out.",
    ],
)
def test_not_reportable(suggest, text):
    found = suggest(text)
    assert (found.reportable, found.tumours) == (False, ())


@pytest.mark.parametrize(
    "text",
    [
        "Redacted IIIII lll IIIIII lul IIII Criteria Diagnosis Discrepancy Primary Tumor Site",
        "",
        "".join(random.Random(0).choices("abcdefghij klmnop\n.,1", k=900)),
        "INVOICE 4471\nToner, 3 boxes 120.00\nCourier 18.50\nPayment is due in thirty days.",
        "Befund: Mäßig differenziertes Karzinom der linken Brustdrüse mit tumorfreien Rändern.",
    ],
    ids=["barcode", "empty", "noise", "bill", "German"],
)
def test_what_is_not_a_report_gets_no_confident_code(suggest, text):
    fields = [t.fields[f] for t in suggest(text).tumours for f in (Field.SITE, Field.HISTOLOGY)]
    assert max((field.confidence for field in fields), default=0) < 0.5


def test_an_unread_page_lowers_confidence(suggest):
    page = Page(0, len(BREAST), 612, 792, PageSource.OCR, legibility=Legibility.UNREAD_INK)
    assert suggest(BREAST, pages=(page,)).confidence < 0.8 < suggest(BREAST).confidence


def test_the_year_decides_a_code_that_changed(suggest):
    text = "DIAGNOSIS:\nLeft adrenal gland, adrenalectomy: pheochromocytoma, 4 cm."
    dated = suggest(text, identity=Identity(date="2023-05-01"))
    assert (codes(dated, Field.HISTOLOGY), dated.assumed_year) == (("8700/3",), None)
    assert suggest(text).assumed_year


def test_a_registrys_synonyms_and_reportability_table_apply():
    rules = (ReportabilityRule(True, "C44", "8090"), *bundled_rules())
    local = Suggester(vocabulary=LocalVocabulary((("C64.9", "renbed"),), rules))
    texts = [
        "DIAGNOSIS:\nSkin, nose, shave: basal cell carcinoma.",
        "DIAGNOSIS:\nRenbed, biopsy: carcinoma.",
    ]
    skin, kidney = local.suggest([Reading(text) for text in texts])
    assert codes(skin, Field.HISTOLOGY) == ("8090/3",)
    assert codes(kidney, Field.SITE) == ("C64.9",)


def test_status_takes_the_size_from_one_report_and_the_histology_from_another(suggester):
    texts = [
        "COLONOSCOPY\nFindings: A 12 mm polyp in the ascending colon, removed with a hot snare.",
        "DIAGNOSIS:\nColon, ascending, polypectomy: tubular adenoma.",
    ]
    reports = list(zip(texts, suggester.suggest([Reading(text) for text in texts])))
    status = suggester.suggest_status(reports)
    assert (status.code, status.index_lesion_mm) == ("AA", 12)
    assert suggester.suggest_status(reports[:1]).code == "UNDETERMINED"


def test_a_result_does_not_depend_on_the_batch(suggester, suggest):
    assert suggester.suggest([Reading(BREAST * 9), Reading(BREAST)])[1] == suggest(BREAST)


def test_integrated_gradients_point_at_the_diagnosis(suggester):
    scores = suggester.attribute(BREAST, "histology:8500/3")
    strongest = [span.quote(BREAST) for span, _ in sorted(scores, key=lambda s: -s[1])[:4]]
    assert "ductal" in strongest


@pytest.mark.parametrize(
    "text", ["1" * 200_000, "1 x " * 9_000, "left lung carcinoma 2 cm " * 2_000], ids=len
)
def test_endless_input_is_covered_whole(suggest, text):
    assert suggest(text).sections[-1].end == len(text)


def test_a_changed_file_is_refused():
    files = model_files.bundled_files()
    with pytest.raises(DamagedModel, match="weights"):
        Suggester(files | {model_files.WEIGHTS: files[model_files.WEIGHTS][:-1]})


def test_a_model_cannot_name_code_to_run():
    files = model_files.bundled_files()
    settings = json.loads(files[model_files.ENCODER])
    settings |= {
        "auto_map": {"AutoModel": "own.Code"},
        "_attn_implementation_internal": "own/kernel",
    }
    files[model_files.ENCODER] = json.dumps(settings).encode()
    loaded = Model.from_files(model_files.with_manifest(files, model_files.bundled_manifest()))
    config = loaded.network.encoder.config
    assert not hasattr(config, "auto_map")
    assert config._attn_implementation == "sdpa"


def test_a_size_takes_its_kind_from_the_heading_of_its_item(suggest):
    found = suggest(
        "FINAL DIAGNOSIS:\nLeft breast, excision.\n1. Ductal carcinoma in situ:\nA. Size: 3.1 cm\n"
        "B. Type: solid\n2. Invasive ductal carcinoma:\nA. Size: 8 mm\nB. Grade: 2"
    )
    assert [(size.mm, size.kind) for size in found.sizes] == [(31, "in situ"), (8, "invasive")]
    assert found.tumours[0].code(Field.TUMOR_SIZE) == "8"
