"""The transformer and its heads, which all share one pass."""

from typing import Self

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from annotator.domain.fields import LEARNED_FIELDS

ABSENT = "none"
REPORTABLE, STATUS = "reportable", "status"
QUANTITY_TAG = 2 * len(LEARNED_FIELDS)  # After `about` and `exact` for each field.


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32, so this asks for the instructions."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())


class Network(nn.Module):
    def __init__(self, encoder: PreTrainedModel, classes: dict[str, list[str]]) -> None:
        """`classes` names the outputs of each head that describes a whole report."""
        super().__init__()
        self.encoder, self.classes = encoder, classes
        width = encoder.config.hidden_size
        self.tagger = nn.Linear(width, QUANTITY_TAG + 1)
        self.heads = nn.ModuleDict({n: nn.Linear(2 * width, len(c)) for n, c in classes.items()})
        encoder.get_input_embeddings().requires_grad_(False)

    def for_reading(self) -> Self:
        """Made as quick as this machine allows, and no longer fit for training."""
        device = best_device()
        if device.type == "cpu":
            # On windows this short, the fused kernel is the slower one.
            self.encoder.set_attn_implementation("eager")
        return self.to(device, torch.bfloat16 if has_bfloat16(device) else torch.float32).eval()

    def forward(self, pieces: Tensor, mask: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """Tags for each piece, and each head's logits for each window."""
        states = self.encoder(input_ids=pieces, attention_mask=mask).last_hidden_state
        real = mask[..., None]
        mean = (states * real).sum(1) / real.sum(1)
        summary = torch.cat([mean, states.masked_fill(~real, -1e4).amax(1) - 1], dim=1)
        heads = {name: head(summary).float() for name, head in self.heads.items()}
        return self.tagger(states).float(), heads
