"""Trains the stages of the paper's model, each on text in which the earlier features are correct."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from engine.arrays import Flags
from engine.models.tagger import Tagger, TaggerConfig
from engine.models.weights import load_tagger, save_tagger
from engine.paper.brown import FILE_NAME, read_brown
from engine.paper.letters import ROWS, Letters
from engine.paper.orders import ORDERS
from engine.paper.stage import HEAD, Stage, pad_spans, stages_of
from engine.restore.folders import explain_engine_file_errors
from engine.restore.manifest import PaperManifest
from engine.training.examples.stream import IGNORED
from engine.training.loop import Examples, Progress, Schedule, train
from engine.training.run import TrainingRun

_EMBEDDING_SCALE = 0.3
"""Scales down the random initial embeddings, so that a short training run can outweigh them."""

BEST_ORDER = ORDERS[4]
"""The default order of stages. Its edit distance is close to the lowest: see docs/measurements/paper.md."""


@dataclass(frozen=True)
class Hyperparameters:
    batch: int = 32
    hidden: int = 100
    embedding: int = 150
    layers: int = 3
    rate: float = 0.005
    window: int = 0
    """The length of a training example in bigrams, cut at a random position.

    0 means whole paragraphs, batched by length as in the paper.
    """


@dataclass(frozen=True)
class TrainingBudget:
    """How long one stage may train."""

    amount: float
    unit: Literal["steps", "CPU seconds", "seconds"]

    def clock(self) -> Callable[[], float]:
        """Returns a function that reads the time in `unit`. For "steps", each call counts one step."""
        clocks = {"steps": count().__next__, "CPU seconds": time.process_time, "seconds": time.monotonic}
        return clocks[self.unit]


def train_stage(
    stage: Stage,
    letters: Letters,
    settings: Hyperparameters,
    budget: TrainingBudget,
    folder: Path,
    device: torch.device,
    report: Callable[[Progress], None],
    start: Tagger | None = None,
    seed: int = 0,
) -> None:
    """Trains the stage and saves its weights in `folder`.

    Training resumes from a checkpoint if there is one, and is skipped if the stage is already finished.
    """
    checkpoint = folder / f"{stage.name}.checkpoint"
    if (folder / f"{stage.name}.json").exists() and not checkpoint.exists():
        return
    tagger = start or _new_tagger(settings, letters.has[stage.feature])
    schedule = Schedule(matrix_rate=None, rate=settings.rate, embedding_rate=settings.rate, seed=seed)
    draw = _batch_sampler(stage, letters, settings)
    train(tagger, draw, schedule, budget.amount, checkpoint, device, report, budget.clock())
    save_tagger(tagger, folder, stage.name)
    checkpoint.unlink()


def _new_tagger(settings: Hyperparameters, wanted: Flags) -> Tagger:
    """Creates an untrained tagger whose output bias is the feature's frequency in the training text.

    Without that initial bias, the tagger never learns a rare mark.
    """
    torch.manual_seed(0)
    tagger = Tagger(
        TaggerConfig(ROWS, settings.embedding, settings.hidden, settings.layers, {HEAD: 2}, plain=True)
    )
    with torch.no_grad():
        tagger.embeddings.weight.mul_(_EMBEDDING_SCALE)
        counts = torch.from_numpy(np.bincount(wanted, minlength=2))
        tagger.get_parameter(f"heads.{HEAD}.bias").copy_(counts.log1p().log_softmax(0))
    return tagger


def _batch_sampler(
    stage: Stage, letters: Letters, settings: Hyperparameters
) -> Callable[[np.random.Generator], Examples]:
    bigrams = letters.bigrams(stage.feature, stage.earlier)
    labels = np.zeros_like(bigrams.rows)
    labels[bigrams.deciding] = letters.has[stage.feature]
    by_length = bigrams.paragraphs[np.diff(bigrams.paragraphs)[:, 0].argsort(kind="stable")].tolist()
    batches = [
        by_length[start : start + settings.batch] for start in range(0, len(by_length), settings.batch)
    ]
    window = min(settings.window, len(labels))

    def draw_batch(random: np.random.Generator) -> Examples:
        if window:
            starts = random.integers(len(labels) - window + 1, size=settings.batch)
            spans = np.stack([starts, starts + window], axis=1).tolist()
        else:
            spans = batches[random.integers(len(batches))]
        return Examples(
            pad_spans(bigrams.rows, spans, 0)[..., None], {HEAD: pad_spans(labels, spans, IGNORED)}
        )

    return draw_batch


def train_paper(corpora: Path, run: TrainingRun) -> None:
    """The training recipe `paper`: trains each of the four stages separately on the Brown Corpus."""
    letters = Letters.of("\n".join(read_brown(corpora / FILE_NAME).train))
    run.begin()
    earlier = run.start.manifest if run.start else None
    order = earlier.order if isinstance(earlier, PaperManifest) else BEST_ORDER
    budget = TrainingBudget(run.seconds_left() / len(order), "seconds")
    for stage in stages_of(order):
        start, settings = None, Hyperparameters()
        if run.start:
            with explain_engine_file_errors(run.start.path):
                start = load_tagger(run.start.path, stage.name)
            settings = Hyperparameters(rate=settings.rate / 2)
        on_step = partial(run.report, stage.feature, budget.amount)
        train_stage(stage, letters, settings, budget, run.engine, run.device, on_step, start, run.seed)
    run.finish(PaperManifest(order=order))
