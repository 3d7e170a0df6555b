"""The corpus's dev reports, which the bundled model never trained on."""

from annotator.training.corpus import coded_case, read_rows


def dev_rows(corpus):
    return {row["id"]: row for row in read_rows(corpus / "dev.jsonl.gz")}


def dev_coded_cases(corpus):
    rows = dev_rows(corpus)
    return [
        coded_case(rows[labels["id"]], labels) for labels in read_rows(corpus / "dev_coded.jsonl")
    ]
