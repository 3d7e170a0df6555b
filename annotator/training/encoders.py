"""Puts new heads on a pretrained encoder."""

from pathlib import Path

import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from annotator.domain.colorectal import Status
from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.suggesting.decide.reportability import NO, YES
from annotator.suggesting.decide.side_and_grade import GRADES, LATERALITIES
from annotator.suggesting.judge.network import REPORTABLE, STATUS, Network
from annotator.suggesting.judge.windows import WindowCutter
from annotator.training.fit_network import layers_of
from annotator.vocabulary.catalogue import Catalogue

BUNDLED_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def new_network(name: str, catalogue: Catalogue) -> tuple[Network, Tokenizer]:
    """`name` is a folder, or a hub name, which is the one case that uses the network."""
    options = {"trust_remote_code": False, "local_files_only": Path(name).is_dir()}
    classes = {
        Field.SITE.value: list(catalogue.sites),
        Field.HISTOLOGY.value: [code for code in catalogue.histologies if code[-1] in "0123"],
        Field.LATERALITY.value: list(LATERALITIES),
        Field.GRADE.value: list(GRADES),
        REPORTABLE: [NO, YES],
        STATUS: [status.value for status in Status],
    }
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, **options).backend_tokenizer
        WindowCutter(tokenizer)  # Refuses one that does not open and close a text as BERT does.
        encoder = AutoModel.from_pretrained(name, dtype=torch.float32, **options)
        network = Network(encoder, classes)
        layers_of(network)
    except (OSError, ValueError, AttributeError, StopIteration) as error:
        raise AnnotatorError(
            f"{name} cannot be loaded as an encoder. "
            "Give the folder or hub name of a BERT-like model."
        ) from error
    return network, tokenizer
