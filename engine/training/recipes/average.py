"""The recipe that averages the weights of two engines, one of which was trained further from the other.

After some hours, further training mostly trades old mistakes for new ones. Averaging the weights from before
and after makes fewer mistakes than either (Wortsman et al. 2022).
"""

from dataclasses import replace
from pathlib import Path

import torch

from engine.errors import StetError
from engine.models.weights import read_tensors, save_tagger, write_tensors
from engine.restore.folders import EngineFolder, explain_engine_file_errors
from engine.restore.manifest import ADAPTER, DISFLUENCY_SCORER
from engine.training.recipes.gru import StartingEngine, refit_disfluencies
from engine.training.run import TrainingRun

_EARLIER_WEIGHT = 1 / 3
"""The earlier engine's weight in the average. The later engine has learnt more, so it gets the rest."""


def train_average(corpora: Path, other: EngineFolder, run: TrainingRun) -> None:
    assert run.start
    if run.start.base != other.base:
        raise _mismatch_error(other)
    if other.base:
        _average_adapters(run.start, other, run)
    else:
        _average_grus(corpora, other, run)


def _average_adapters(start: EngineFolder, other: EngineFolder, run: TrainingRun) -> None:
    """Averages each of the LoRA matrices separately, which is a good approximation for similar adapters."""
    with explain_engine_file_errors(start.path):
        later, config = read_tensors(start.path, ADAPTER)
    with explain_engine_file_errors(other.path):
        earlier, other_config = read_tensors(other.path, ADAPTER)
    if config != other_config:
        raise _mismatch_error(other)
    run.begin()
    mean = {key: later[key].lerp(earlier[key], _EARLIER_WEIGHT) for key in later}
    write_tensors(run.engine, ADAPTER, mean, config)
    run.finish(start.manifest)


def _average_grus(corpora: Path, other: EngineFolder, run: TrainingRun) -> None:
    """Averages two GRU taggers, then refits the disfluency tagger, which shares their embeddings."""
    start, earlier = StartingEngine.of(run), StartingEngine.of(replace(run, start=other))
    if (start.words.config, start.vocabulary.pieces) != (earlier.words.config, earlier.vocabulary.pieces):
        raise _mismatch_error(other)
    run.begin()
    torch.manual_seed(0)
    for parameter, weight in zip(start.words.parameters(), earlier.words.parameters(), strict=True):
        parameter.data.lerp_(weight.data, _EARLIER_WEIGHT)
    save_tagger(start.words, run.engine, "words")
    run.copy_from_start("pieces", "lexicon", "spaces", "disfluencies", "language")
    if DISFLUENCY_SCORER in start.manifest.scorers:
        refit_disfluencies(corpora, start, run)
    run.finish(start.manifest.with_punctuation_tagger("words"))


def _mismatch_error(other: EngineFolder) -> StetError:
    return StetError(f"{other.path}: its tagger has other sizes or words, so the two can't be averaged")
