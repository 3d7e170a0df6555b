"""Reads the bundled tables of resources/codes/."""

import csv

from annotator.bundled import bundled


def table_rows(name: str) -> list[dict[str, str]]:
    text = (bundled("resources") / "codes" / f"{name}.tsv").read_text(encoding="utf-8")
    lines = (line for line in text.splitlines() if not line.startswith("#"))
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))
