"""A grid search over the layer sizes and learning rate of one stage of the paper's model."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from itertools import product
from random import Random
from typing import Any

from engine.evaluation.counts import Counts
from engine.evaluation.figures import counts_json
from engine.evaluation.tables import Rows, markdown_table
from engine.paper.experiment import Experiment
from engine.paper.letters import Letters
from engine.paper.stage import Stage
from engine.paper.stage_training import Hyperparameters
from engine.storage.atomic import save_files
from engine.transcript.features import Feature

VALIDATION_SHARE = 0.1
"""The share of training paragraphs held out for validation. The search never uses the test set."""

_HYPERPARAMETER_NAMES = ("batch", "hidden", "embedding", "layers", "rate")
_MEASURE_HEADINGS = {"precision": "Precision", "recall": "Recall", "f1": "F1"}


def sample_hyperparameters(values: Sequence[Sequence[Any]], most: int) -> list[Hyperparameters]:
    """Returns up to `most` combinations of the hyperparameter `values`, in a fixed random order."""
    every = [Hyperparameters(*chosen) for chosen in dict.fromkeys(product(*values))]
    Random(0).shuffle(every)
    return every[:most]


def run_grid(experiment: Experiment, feature: Feature, tried: Sequence[Hyperparameters]) -> Rows:
    """Trains and validates the stage with each of the `tried` settings, and writes a table, best first."""
    plan = experiment.record_plan({"experiment": "grid", "stage": feature})
    paragraphs = experiment.brown.train
    held = max(1, round(len(paragraphs) * VALIDATION_SHARE))
    validation, training = (Letters.of("\n".join(part)) for part in (paragraphs[:held], paragraphs[held:]))
    stage = Stage(feature, frozenset())

    def train_and_score(settings: Hyperparameters, name: str, label: str) -> dict[str, Any]:
        experiment.train(stage, training, settings, name, f"{label} training {name}")
        with experiment.task(f"{label} validating {name}") as report:
            predicted = experiment.run(stage, validation.stripped(), name, report).has[feature]
        wanted = validation.has[feature]
        right, extra, missed = (
            int(flags.sum()) for flags in (predicted & wanted, predicted & ~wanted, wanted & ~predicted)
        )
        return asdict(settings) | counts_json(Counts(right, extra, missed, extra + missed, len(wanted)))

    runs = []
    for done, settings in enumerate(tried, 1):
        name = "-".join(f"{key}{value}" for key, value in asdict(settings).items())
        runs.append(
            experiment.cached_result(
                f"{name}/score.json", partial(train_and_score, settings, name, f"[{done}/{len(tried)}]")
            )
        )
    runs.sort(key=lambda run: -run["f1"])
    rows = [[*map(str.title, _HYPERPARAMETER_NAMES), *_MEASURE_HEADINGS.values()]]
    rows += [
        [*(str(run[key]) for key in _HYPERPARAMETER_NAMES), *(f"{run[key]:.1f}" for key in _MEASURE_HEADINGS)]
        for run in runs
    ]
    stored = json.dumps({**plan, "validation_paragraphs": held, "runs": runs}, indent=2) + "\n"
    save_files(experiment.folder, [("grid.json", stored), ("grid.md", markdown_table(rows, labels=0) + "\n")])
    return rows
