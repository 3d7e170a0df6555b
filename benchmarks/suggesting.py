"""Times text to suggestions against one BERT-base pass over the same whole reports.

python -m benchmarks.suggesting CORPUS [--reports 60]

CORPUS holds dev.jsonl.gz. Loading is left out on both sides. BERT-base is timed as it is usually
run, in float32, and also in bfloat16 where the CPU has it, since our model uses that too.
"""

import argparse
import resource
import time
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from annotator.domain.reading import Reading
from annotator.suggesting.judge.network import has_bfloat16
from annotator.suggesting.suggester import Suggester
from annotator.training.corpus import read_rows

PEER = "google-bert/bert-base-uncased"


def seconds_for(work, texts):
    work(texts[0][::-1])  # Warms the kernels, and no cache of words.
    work("Colon: adenoma.")  # Loads the colorectal terms.
    started = time.perf_counter()
    for text in texts:
        work(text)
    return time.perf_counter() - started


def bert_pass(dtype):
    tokenizer, model = (
        AutoTokenizer.from_pretrained(PEER),
        AutoModel.from_pretrained(PEER, dtype=dtype),
    )

    @torch.inference_mode()
    def work(text):
        pieces = tokenizer(text, truncation=True, max_length=512, return_overflowing_tokens=True)
        for window in pieces["input_ids"]:
            model(torch.tensor([window]))

    return work


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--reports", type=int, default=60)
    options = parser.parse_args()
    texts = [
        next(iter(row["texts"].values())) for row in read_rows(options.corpus / "dev.jsonl.gz")
    ]
    texts = texts[:: len(texts) // options.reports][: options.reports]
    suggester = Suggester()
    ours = seconds_for(lambda text: suggester.suggest([Reading(text)]), texts)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"Suggestions: {1000 * ours / len(texts):.0f} ms a report, peak {peak:.0f} MB")
    for dtype in (torch.float32, torch.bfloat16)[: 1 + has_bfloat16(torch.device("cpu"))]:
        print(
            f"BERT-base in {dtype}: {seconds_for(bert_pass(dtype), texts) / ours:.1f} times as long"
        )


if __name__ == "__main__":
    main()
