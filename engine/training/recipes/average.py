"""The recipe that averages the weights of two GRU engines, of which one was trained on from the other.

Once a tagger has had several passes over its corpora, a further run mostly trades old mistakes for new ones.
A mean of the weights before and after makes fewer than either (Wortsman et al. 2022).
"""

from dataclasses import replace
from pathlib import Path

import torch

from engine.errors import StetError
from engine.models.weights import save_tagger
from engine.restore.folders import EngineFolder
from engine.restore.manifest import DISFLUENCY_SCORER
from engine.training.recipes.gru import Start, refit_disfluencies
from engine.training.run import Run

_SHARE = 1 / 3
"""Of the other engine in the mean. The one that the run starts from has learnt more, and has the rest."""


def train_average(corpora: Path, other: EngineFolder, run: Run) -> None:
    """The tagger of disfluencies shares the embeddings, so the run's time goes on fitting it to the mean."""
    start, theirs = Start.of(run), Start.of(replace(run, start=other))
    if (start.words.config, start.vocabulary.pieces) != (theirs.words.config, theirs.vocabulary.pieces):
        raise StetError(f"{other.path}: its tagger has other sizes or words, so the two can't be averaged")
    run.begin()
    torch.manual_seed(0)
    for own, weight in zip(start.words.parameters(), theirs.words.parameters(), strict=True):
        own.data.lerp_(weight.data, _SHARE)
    save_tagger(start.words, run.engine, "words")
    run.carry("pieces", "lexicon", "spaces", "disfluencies", "language")
    if DISFLUENCY_SCORER in start.manifest.scorers:
        refit_disfluencies(corpora, start, run)
    run.finish(start.manifest.tagged_by("words"))
