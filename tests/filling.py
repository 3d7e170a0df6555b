"""Fills a workspace quickly, with neither OCR nor a model."""

import random
import re
from itertools import count

from annotator.domain.colorectal import Lesion
from annotator.domain.colorectal_rules import status_of
from annotator.domain.fields import Field, size_text
from annotator.domain.labels import Labels, TumourLabels
from annotator.domain.reading import Identity, Reading
from annotator.domain.sizes import Size
from annotator.domain.suggestion import Alternative, Suggested, Suggestion, TumourSuggestion
from annotator.domain.text import Section, SectionKind, Span
from annotator.reading.typesetting import typeset
from annotator.store import intake
from annotator.store.codec import sha256
from annotator.store.patients import GivenPatient
from annotator.suggesting.model_files import bundled_manifest

BREAST = (
    "FINAL DIAGNOSIS:\nLeft breast, 2 o'clock, lumpectomy:\n"
    "Invasive ductal carcinoma, grade 2, 1.8 cm.\nMargins are clear.\n"
)
CASES = [
    ("Left breast, 2 o'clock, lumpectomy", "Invasive ductal carcinoma", "C50.4", "8500/3", "2"),
    ("Right breast, subareolar, mastectomy", "Invasive lobular carcinoma", "C50.1", "8520/3", "1"),
    ("Right upper lobe of lung, lobectomy", "Squamous cell carcinoma", "C34.1", "8070/3", "1"),
    ("Sigmoid colon, resection", "Adenocarcinoma", "C18.7", "8140/3", "0"),
    ("Left kidney, nephrectomy", "Clear cell renal cell carcinoma", "C64.9", "8310/3", "2"),
]
_serial = count(1)
# A workspace with upkeep would replace suggestions of any other version.
VERSION = bundled_manifest().version


def span_of(text, words):
    return Span(text.index(words), text.index(words) + len(words))


def codes(site="C50.4", histology="8500/3", **others):
    values = {Field.SITE: site, Field.HISTOLOGY: histology}
    return Labels(True, (TumourLabels(values | {Field(f): v for f, v in others.items()}),))


def suggestion_for(
    text,
    site="C50.4",
    histology="8500/3",
    laterality="2",
    confidence=0.9,
    reportable=True,
    lesions: list[Lesion] | None = None,
    **others,
):
    """Line two is the site's evidence, and three the histology's. Each "1.8 cm" is a size."""
    lines = [Span(*match.span()) for match in re.finditer(r".+", text)]
    sizes = tuple(
        Size(*match.span(), float(match[1]) * (10 if match[2] == "cm" else 1))
        for match in re.finditer(r"(\d+(?:\.\d+)?) (cm|mm)", text)
    )
    other_site = (Alternative(site[:4] + "9", (1 - confidence) / 2),)
    fields = {
        Field.SITE: Suggested(site, confidence, tuple(lines[1:2]), alternatives=other_site),
        Field.HISTOLOGY: Suggested(histology, confidence, tuple(lines[2:3])),
        Field.LATERALITY: Suggested(laterality, confidence),
    }
    if sizes:
        evidence = (Span(sizes[0].start, sizes[0].end),)
        fields[Field.TUMOR_SIZE] = Suggested(size_text(sizes[0].mm), confidence, evidence)
    defaults = {
        "model_version": VERSION,
        "sections": (Section(0, len(text), SectionKind.DIAGNOSIS),),
        "reportable": reportable,
        "reportable_confidence": confidence,
        "tumours": (TumourSuggestion(fields),) if reportable else (),
        "sizes": sizes,
        "crc_status": None if lesions is None else status_of(lesions),
    }
    return Suggestion(**defaults | others)


def new_file(text=BREAST, suggestion=None, file=None, identity=None, patient=None, layout=True):
    """`suggestion=False` gives a report without one. `patient` acts as a folder's name."""
    number = next(_serial)
    pages, words = typeset(text) if layout else ((), ())
    suggestions = () if suggestion is False else (suggestion or suggestion_for(text),)
    return intake.NewFile(
        file or f"report-{number}.txt",
        sha256(f"{number} {random.random()}".encode()),
        text.encode(),
        (Reading(text, pages, words, identity or Identity()),),
        suggestions,
        GivenPatient(patient) if patient else None,
    )


def add_files(workspace, files, compare=False):
    """Near-duplicates are looked for only if `compare` is set, since test reports are all alike."""
    batch_id = workspace.run(intake.start_batch, "test")
    return [ids[0] for ids in workspace.run(intake.add_files, batch_id, files, compare)]


def add_report(workspace, *args, compare=False, **options):
    return add_files(workspace, [new_file(*args, **options)], compare)[0]


def varied_file(rng, padding="", layout=True):
    specimen, finding, site, histology, side = rng.choice(CASES)
    size = f"{rng.randint(3, 60) / 10} cm"
    text = f"FINAL DIAGNOSIS:\n{specimen}:\n{finding}, {size}.\n{padding}"
    confidence = round(rng.uniform(0.5, 1), 3)
    suggestion = suggestion_for(
        text, site, histology, side, confidence, learning_value=rng.random()
    )
    number = rng.randrange(10**9)
    day = f"2024-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
    identity = Identity(record_number=str(number), accession=f"S24-{number}", date=day)
    return new_file(text, suggestion, identity=identity, layout=layout)


def add_reports(workspace, number, seed=0):
    rng = random.Random(seed)
    return add_files(workspace, [varied_file(rng) for _ in range(number)])
