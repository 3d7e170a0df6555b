"""Small sets of labels whose right answers are plain from the text."""

from annotator.domain.labels import LabelledCase, LabelledReport
from tests.filling import codes

PLACES = {
    "C50.4": "Left breast, upper outer quadrant, excision",
    "C50.2": "Right breast, upper inner quadrant, excision",
    "C34.1": "Lung, right upper lobe, lobectomy",
    "C34.3": "Lung, left lower lobe, lobectomy",
}
FINDINGS = {"C50": ("Invasive ductal carcinoma", "8500/3"), "C34": ("Adenocarcinoma", "8140/3")}


def case(patient, site="C50.4", facility="", report=""):
    finding, histology = FINDINGS[site[:3]]
    text = f"FINAL DIAGNOSIS:\n{PLACES[site]}:\n{finding}.\n"
    labelled = LabelledReport(f"{patient}{report}", text, codes(site, histology), facility)
    return LabelledCase(str(patient), (labelled,))


def cases_with(counts):
    return [case(f"{site}-{n}", site) for site, count in counts.items() for n in range(count)]
