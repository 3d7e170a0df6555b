"""Reads the TCGA training files of a corpus folder, with this project's further labels for them."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotator.bundled import bundled
from annotator.domain.colorectal import Status
from annotator.domain.fields import Field, size_text
from annotator.domain.sizes import Size
from annotator.domain.text import Section, SectionKind, Span
from annotator.suggesting.judge.network import ABSENT
from annotator.suggesting.propose.sites import organ_of
from annotator.training.examples import Case, Example

Row = dict[str, Any]

_CASE_LABEL_WEIGHT = 0.7
_SIDES = {"Right": "1", "Left": "2"}


def read_rows(path: Path) -> Iterator[Row]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def training_cases(folder: Path) -> tuple[list[Case], list[Case]]:
    """Reports labelled from their own text, and those with only the patient's labels.

    A hospital stands for the patient, so that the halves of a fit share no template."""
    own = bundled("resources") / "training" / "tcga_model_labelled.jsonl"
    coded = {
        row["id"]: row for path in (own, folder / "train_coded.jsonl") for row in read_rows(path)
    }
    for name in ("tcga_located.jsonl", "tcga_sections.jsonl"):
        for row in read_rows(own.with_name(name)):
            coded[row["id"]] |= row
    exact, coarse = [], []
    for row in read_rows(folder / "train.jsonl.gz"):
        if row["id"] in coded:
            exact.append(coded_case(row, coded[row["id"]]))
        else:
            coarse.append(_coarse_case(row))
    return exact, coarse


def coded_case(report: Row, labels: Row) -> Case:
    mm = labels["tumor_size_mm"]
    codes = {
        Field.SITE: (labels["site"], *labels["site_alt"]),
        Field.HISTOLOGY: (labels["histology"], *labels["histology_alt"]),
        Field.LATERALITY: (labels["laterality"],),
        Field.GRADE: (labels["grade"] or ABSENT,),
        Field.TUMOR_SIZE: (size_text(mm) if mm else ABSENT,),
    }
    example = Example(
        report["id"],
        report["texts"][labels["ocr"]],
        codes,
        reportable=True,
        sizes=tuple(Size(size["start"], size["end"], size["mm"]) for size in labels["sizes"]),
        sections=_sections(labels),
        located=tuple(Span(*span) for span in labels["located"]) if "located" in labels else None,
    )
    is_cancer = organ_of(labels["site"]) == "C18" and labels["histology"].endswith("/3")
    return Case(report["tss"], [example], Status.CRC if is_cancer else None)


def _sections(labels: Row) -> tuple[Section, ...]:
    """Whole, or as one point inside each kind."""
    points = [(kind, offset, offset + 1) for kind, offset in labels.get("points", {}).items()]
    labelled = labels.get("sections", points)
    return tuple(Section(start, end, SectionKind(kind)) for kind, start, end in labelled)


def _coarse_case(report: Row) -> Case:
    labels = {
        Field.SITE: report["site"],
        Field.HISTOLOGY: report["histology"],
        Field.LATERALITY: _SIDES.get(report["laterality"]),
    }
    codes: dict[Field, tuple[str, ...]] = {field: (code,) for field, code in labels.items() if code}
    text = report["texts"].get("tcga-reports") or next(iter(report["texts"].values()))
    example = Example(
        report["id"], text, codes, reportable=True, weight=_CASE_LABEL_WEIGHT, coarse=True
    )
    return Case(report["tss"], [example])
