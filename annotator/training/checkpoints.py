"""Lets a long build resume at the stage where it stopped."""

from collections.abc import Callable
from pathlib import Path

import safetensors.torch
from torch import nn


def train_or_resume(
    module: nn.Module, stage: str, folder: Path | None, train: Callable[[], None]
) -> None:
    saved = folder / f"{stage}.safetensors" if folder else None
    if saved and saved.exists():
        safetensors.torch.load_model(module, saved)
        return
    train()
    if saved:
        safetensors.torch.save_model(module, str(saved))
