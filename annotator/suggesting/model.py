"""All the learned parts, and their form as files: JSON and safetensors, never a pickle."""

import json
from typing import Any, Self

import msgspec
import safetensors.torch
import torch
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoConfig, AutoModel
from transformers.initialization import no_init_weights

from annotator.domain.errors import DamagedModel
from annotator.domain.models import Manifest, ModelFiles
from annotator.suggesting import model_files
from annotator.suggesting.decide.combiner import Combiner
from annotator.suggesting.decide.forest import Forest
from annotator.suggesting.decide.sections import KINDS, SECTION_BUCKETS
from annotator.suggesting.judge.network import Network
from annotator.suggesting.judge.recurrent import RecurrentReader
from annotator.suggesting.judge.skim import SKIM_BUCKETS
from annotator.suggesting.judge.windows import WindowCutter
from annotator.suggesting.judge.word_votes import WordVotes

SECTIONS, SIZES = "sections", "sizes"


class _Layout(msgspec.Struct):
    classes: dict[str, list[str]]
    features: dict[str, list[str]]
    learned_codes: dict[str, list[str]]
    forest: Forest


class Model(nn.Module):
    def __init__(self, network: Network, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.network, self.cutter = network, WindowCutter(tokenizer)
        self.section_votes = WordVotes(SECTION_BUCKETS, len(KINDS))
        self.skim_votes = WordVotes(SKIM_BUCKETS, 2)
        self.recurrent = RecurrentReader().eval()
        self.combiners = nn.ModuleDict()
        self.learned_codes: dict[str, list[str]] = {}
        """Codes that labels have used, by setting, so that one never mentioned can be chosen."""
        self.forest = Forest()

    def combiner(self, name: str) -> Combiner:
        combiner = self.combiners[name]
        assert isinstance(combiner, Combiner)
        return combiner

    @classmethod
    def from_files(cls, files: ModelFiles) -> Self:
        model_files.checked_manifest(files)
        try:
            layout = msgspec.json.decode(files[model_files.LAYOUT], type=_Layout)
            with no_init_weights():
                encoder = _encoder(json.loads(files[model_files.ENCODER]))
                network = Network(encoder, layout.classes)
            model = cls(network, Tokenizer.from_buffer(files[model_files.TOKENIZER]))
            model.combiners.update({n: Combiner(names) for n, names in layout.features.items()})
            model.learned_codes, model.forest = layout.learned_codes, layout.forest
            weights = safetensors.torch.load(files[model_files.WEIGHTS])
            model.load_state_dict(weights | safetensors.torch.load(files[model_files.EMBEDDINGS]))
        except Exception as error:  # Four libraries, each with errors of its own.
            raise DamagedModel("The model's files do not fit together.") from error
        return model.eval()

    def to_files(self, manifest: Manifest) -> ModelFiles:
        """The word embeddings never change, so a file of their own is shared by all versions."""
        frozen = self.network.encoder.get_input_embeddings().weight
        name = next(name for name, value in self.named_parameters() if value is frozen)
        weights = {
            key: value.to("cpu", torch.float16 if value.is_floating_point() else value.dtype)
            for key, value in self.state_dict().items()
        }
        features = {name: list(self.combiner(name).features) for name in self.combiners}
        layout = _Layout(self.network.classes, features, self.learned_codes, self.forest)
        files = {
            model_files.ENCODER: self.network.encoder.config.to_json_string().encode(),
            model_files.TOKENIZER: self.cutter.tokenizer.to_str().encode(),
            model_files.LAYOUT: msgspec.json.encode(layout),
            model_files.EMBEDDINGS: safetensors.torch.save({name: weights.pop(name)}),
            model_files.WEIGHTS: safetensors.torch.save(weights),
        }
        return model_files.with_manifest(files, manifest)


def _encoder(settings: dict[str, Any]) -> nn.Module:
    # These settings can name code to fetch and run, and a model may come from anyone.
    unsafe = ("_", "auto_map", "quantization", "attn_implementation", "experts_implementation")
    plain = {key: value for key, value in settings.items() if not key.startswith(unsafe)}
    config = AutoConfig.for_model(**plain)
    return AutoModel.from_config(config, trust_remote_code=False, dtype=torch.float32)
