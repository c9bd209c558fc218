"""The recipes for the engines that are based on RoBERTa."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch

from engine.models.encoder import EncoderConfig, EncoderTagger
from engine.models.hub import HubModel
from engine.models.weights import load_trainable_adapter, save_adapter
from engine.restore.catalogue import MULTILINGUAL_TRANSFORMER, ROBERTA_BASE, ROBERTA_LARGE, XLM_ROBERTA
from engine.restore.folders import explain_engine_file_errors
from engine.restore.inputs.roberta_pieces import RobertaPieces
from engine.restore.manifest import ADAPTER, Head, Weights, roberta_manifest
from engine.training.examples.labels import LabelWriter
from engine.training.examples.languages import languages_in, source_sampling_weights
from engine.training.examples.pieces import HEADS, PieceExamples
from engine.training.examples.recognised import RECOGNISED
from engine.training.held_out import corpus_file
from engine.training.loop import Schedule
from engine.training.run import TrainingRun
from engine.training.sources import english_source_weights, load_or_build_stream

MIX = {
    "whitehouse": 24,
    "wikipedia": 14,
    "rev16": 12,
    "icsi": 12,
    "changelog": 11,
    "crd3": 8,
    "earnings22": 6,
    "uk-inquiry": 4,
    "ami": 3,
    "senedd": 2,
    "earnings21": 1,
    RECOGNISED: 3,
}
"""The sampling weight of each source. RoBERTa trains on little text, so size matters less than for GRUs.

Rev16 is small, but is the only casual speech that was transcribed verbatim, as interviews are.
"""
_ENGLISH_SPEECH_WEIGHTS = {"changelog": 13, "rev16": 8, "crd3": 6, "icsi": 3}
"""The weights of English sources that add casual speech to the other languages, whose weights total 100."""
_FURTHER_WINDOWS = 6
_LOSS_WEIGHTS = {"case": 0.4}


@dataclass(frozen=True)
class Recipe:
    base: HubModel
    first_adapted: int
    windows: int
    rate: float
    further_rate: float
    """The learning rate for an adapter that has been trained before."""
    roberta_weights: Weights
    gru_weights: Weights
    """The scorers' weights in the manifest. They were fitted on `ted-dev` and the held-out corpora."""


RECIPES = {
    "transformer": Recipe(
        ROBERTA_BASE,
        3,
        6,
        2.5e-3,
        1.3e-3,
        {Head.MARK: 0.7, Head.CASE: 0.6},
        {Head.MARK: 0.25, Head.CASE: 0.45},
    ),
    "best": Recipe(
        ROBERTA_LARGE, 8, 4, 2e-3, 9e-4, {Head.MARK: 0.75, Head.CASE: 0.6}, {Head.MARK: 0.2, Head.CASE: 0.45}
    ),
    MULTILINGUAL_TRANSFORMER: Recipe(
        XLM_ROBERTA,
        3,
        6,
        2.5e-3,
        1.3e-3,
        {Head.MARK: 0.8, Head.CASE: 0.6},
        {Head.MARK: 0.25, Head.CASE: 0.45},
    ),
}


def encoder_source_weights(corpora: Path) -> dict[str, float]:
    return {name: MIX.get(name, share) for name, share in english_source_weights(corpora).items()}


def train_roberta(
    recipe: Recipe, corpora: Path, fetch: Callable[[HubModel], Path], labels: Path | None, run: TrainingRun
) -> None:
    """Trains a RoBERTa adapter. With `labels`, it also saves its predictions there for distillation."""
    if recipe.base is XLM_ROBERTA:
        main_sources = source_sampling_weights(corpora)
        talk = {
            name: share
            for name, share in _ENGLISH_SPEECH_WEIGHTS.items()
            if corpus_file(corpora, name).exists()
        }
        mix, languages = main_sources | talk, languages_in(main_sources)
    else:
        mix = main_sources = encoder_source_weights(corpora)
        languages = []
    base, writer = fetch(recipe.base), LabelWriter(labels) if labels else None
    run.begin()
    torch.manual_seed(0)
    if run.start is None:
        tagger, windows = EncoderTagger(EncoderConfig(HEADS, recipe.first_adapted), base), recipe.windows
        schedule = Schedule(recipe.rate, 0.4 * recipe.rate, 0, loss_weights=_LOSS_WEIGHTS)
    else:
        with explain_engine_file_errors(run.start.path):
            tagger, windows = load_trainable_adapter(run.start.path, ADAPTER, base), _FURTHER_WINDOWS
        schedule = Schedule(recipe.further_rate, 0.25 * recipe.further_rate, 0, loss_weights=_LOSS_WEIGHTS)
    examples = PieceExamples(
        load_or_build_stream(corpora, mix, run), RobertaPieces(base), mix, run.batch_factor * windows
    )
    if writer:
        examples.save_predictions_to(writer, main_sources)
    run.train(ADAPTER, tagger, examples, schedule, run.seconds_left())
    if writer:
        writer.flush()
    save_adapter(tagger, run.engine, ADAPTER)
    run.finish(
        roberta_manifest(recipe.base.repository, recipe.roberta_weights, recipe.gru_weights, languages)
    )
