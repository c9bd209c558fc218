"""The recipes of the engines that read with RoBERTa."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import torch

from engine.models.encoder import EncoderConfig, EncoderTagger
from engine.models.hub import HubModel
from engine.models.weights import save_adapter, trainable_adapter
from engine.restore.catalogue import ROBERTA_BASE, ROBERTA_LARGE
from engine.restore.engines import reading_engine
from engine.restore.pieces import Pieces
from engine.restore.transformer import ADAPTER, Blend
from engine.training.loop import Schedule
from engine.training.piece_examples import HEADS, PieceExamples
from engine.training.run import Run
from engine.training.sources import corpora_stream, sources_of

MIX = {
    "whitehouse": 24,
    "wikipedia": 15,
    "icsi": 15,
    "changelog": 11,
    "crd3": 11,
    "uk-inquiry": 5,
    "earnings22": 5,
    "ami": 4,
    "rev16": 3.5,
    "senedd": 3,
    "earnings21": 1.5,
}
"""RoBERTa gets through little text, so a source's size counts for less than in the GRUs' mix."""
_FURTHER_WINDOWS = 6
_LOSS_WEIGHTS = {"case": 0.4}


@dataclass(frozen=True)
class Recipe:
    base: HubModel
    first_adapted: int
    windows: int
    rate: float
    further_rate: float
    """For an adapter that has been trained before."""
    blend: Blend
    """Fitted on `ted-dev` and the held-out part of the corpora."""


RECIPES = {
    "transformer": Recipe(
        ROBERTA_BASE,
        3,
        6,
        2.5e-3,
        1.3e-3,
        {"mark": {"roberta": 0.8, "gru": 0.25}, "case": {"roberta": 0.6, "gru": 0.45}},
    ),
    "best": Recipe(
        ROBERTA_LARGE,
        8,
        4,
        2e-3,
        9e-4,
        {"mark": {"roberta": 0.85, "gru": 0.2}, "case": {"roberta": 0.6, "gru": 0.45}},
    ),
}


def encoder_mix(corpora: Path) -> dict[str, float]:
    return {name: MIX.get(name, share) for name, share in sources_of(corpora).items()}


def train_transformer(
    recipe: Recipe, corpora: Path, base: Path, run: Run, earlier: Path | None = None
) -> None:
    """`earlier` is the folder of an engine on the same base, whose adapter is then trained further."""
    mix = encoder_mix(corpora)
    torch.manual_seed(0)
    if earlier is None:
        tagger, windows = EncoderTagger(EncoderConfig(HEADS, recipe.first_adapted), base), recipe.windows
        schedule = Schedule(recipe.rate, 0.4 * recipe.rate, 0, loss_weights=_LOSS_WEIGHTS)
    else:
        with reading_engine(earlier):
            tagger, windows = trainable_adapter(earlier, ADAPTER, base), _FURTHER_WINDOWS
        # Each run in a chain starts from other weights, and so reads other text.
        seed = zlib.crc32((earlier / f"{ADAPTER}.safetensors").read_bytes())
        rate = recipe.further_rate
        schedule = Schedule(rate, 0.25 * rate, 0, loss_weights=_LOSS_WEIGHTS, seed=seed)
    run.begin()
    examples = PieceExamples(corpora_stream(corpora, mix, run), Pieces(base), mix, windows)
    run.train(ADAPTER, tagger, examples, schedule, run.seconds_left())
    save_adapter(tagger, run.engine, ADAPTER)
    run.finish("transformer", [ADAPTER], base=recipe.base.repository, blend=recipe.blend)
