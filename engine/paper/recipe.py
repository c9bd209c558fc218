"""The recipe for the model of Sivakumar et al. (2021): four stages on Brown, each trained alone."""

from functools import partial
from pathlib import Path

from engine.models.weights import load_tagger
from engine.paper.brown import FILE_NAME, read_brown
from engine.paper.letters import Letters
from engine.paper.orders import ORDERS
from engine.paper.stage import stages_of
from engine.paper.stage_training import Budget, Hyperparameters, train_stage
from engine.restore.folders import reading_engine
from engine.restore.manifest import PaperManifest
from engine.training.run import Run

BEST_ORDER = ORDERS[4]
"""Its distance is close to the least: see docs/measurements/paper.md."""


def train_paper(corpora: Path, run: Run) -> None:
    letters = Letters.of("\n".join(read_brown(corpora / FILE_NAME).train))
    run.begin()
    earlier = run.start.manifest if run.start else None
    order = earlier.order if isinstance(earlier, PaperManifest) else BEST_ORDER
    budget = Budget(run.seconds_left() / len(order), "seconds")
    for stage in stages_of(order):
        start, settings = None, Hyperparameters()
        if run.start:
            with reading_engine(run.start.path):
                start = load_tagger(run.start.path, stage.name)
            settings = Hyperparameters(rate=settings.rate / 2)
        on_step = partial(run.report, stage.feature, budget.amount)
        train_stage(stage, letters, settings, budget, run.engine, run.device, on_step, start, run.seed)
    run.finish(PaperManifest(order=order))
