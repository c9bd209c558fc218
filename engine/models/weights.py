"""Saves and loads a tagger as NAME.safetensors and NAME.json. Nothing is ever unpickled."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save

from engine.models.encoder import EncoderConfig, EncoderTagger
from engine.models.tagger import TABLE, Tagger, TaggerConfig

_SCALES = "embeddings.scales"
_QKV, _STORED_QKV = "attention.qkv.", "attention.asking."
"""The attention layer's prefix in the code, and its older prefix that weight files still use."""


def save_tagger(tagger: Tagger, folder: Path, name: str, embeddings_of: str | None = None) -> None:
    """Writes the weights in float16, and the embeddings in int8 with a scale for each row.

    If `embeddings_of` names another tagger with the same embeddings, they are not stored again.
    """
    tensors = {key: value.detach().cpu() for key, value in tagger.state_dict().items()}
    table = tensors.pop(TABLE)
    tensors = {key.replace(_QKV, _STORED_QKV): value.half() for key, value in tensors.items()}
    if embeddings_of is None:
        scales = table.abs().amax(dim=1, keepdim=True).clamp(min=0.01).div(127).half()
        tensors |= {TABLE: (table / scales).round().clamp(-127, 127).to(torch.int8), _SCALES: scales}
    write_tensors(folder, name, tensors, {**asdict(tagger.config), "embeddings_of": embeddings_of})


def load_tagger(folder: Path, name: str) -> Tagger:
    """Loads a tagger in float32 on the CPU, in evaluation mode."""
    tensors, config = read_tensors(folder, name)
    if owner := config.pop("embeddings_of"):
        shared = load_file(folder / f"{owner}.safetensors")
        tensors |= {key: shared[key] for key in (TABLE, _SCALES)}
    tensors[TABLE] = tensors[TABLE].float().mul_(tensors.pop(_SCALES))
    tagger = Tagger(TaggerConfig(**config))
    tagger.load_state_dict({key.replace(_STORED_QKV, _QKV): value for key, value in tensors.items()})
    return tagger.eval()


def save_adapter(tagger: EncoderTagger, folder: Path, name: str) -> None:
    """Saves only the weights that training added to RoBERTa."""
    added = {key: value.detach().half() for key, value in tagger.named_parameters() if value.requires_grad}
    write_tensors(folder, name, added, asdict(tagger.config))


def load_adapter(folder: Path, name: str, base: Path, *, int8: bool = False) -> EncoderTagger:
    """Loads RoBERTa from `base` with the adapter folded in, ready to predict. `int8` is for the CPU only."""
    tagger = load_trainable_adapter(folder, name, base)
    if int8:
        tagger.roberta.use_int8([base / "model.safetensors", folder / f"{name}.safetensors"], tagger.merge)
    else:
        tagger.merge()
    return tagger.eval()


def load_trainable_adapter(folder: Path, name: str, base: Path) -> EncoderTagger:
    tensors, config = read_tensors(folder, name)
    tagger = EncoderTagger(EncoderConfig(**config), base)
    added = {key: tensors[key] for key, value in tagger.named_parameters() if value.requires_grad}
    tagger.load_state_dict(added, strict=False)
    return tagger


def write_tensors(folder: Path, name: str, tensors: dict[str, torch.Tensor], config: dict[str, Any]) -> None:
    # safetensors' own save_file makes a file that only its owner can read.
    (folder / f"{name}.safetensors").write_bytes(save(tensors))
    (folder / f"{name}.json").write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")


def read_tensors(folder: Path, name: str) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    return load_file(folder / f"{name}.safetensors"), json.loads((folder / f"{name}.json").read_bytes())
