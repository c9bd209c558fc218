"""Searches for the order of the paper's stages that restores text best."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from engine.evaluation.comparison import CLASSES, compare_texts
from engine.evaluation.figures import counts_json
from engine.evaluation.report import render_png
from engine.evaluation.stripping import StripOptions
from engine.evaluation.tables import Rows, markdown_table
from engine.paper.experiment import Experiment
from engine.paper.letters import FEATURES, Letters
from engine.paper.orders import ORDERS, Order
from engine.paper.stage import Stage, stages_of
from engine.paper.stage_training import Hyperparameters
from engine.storage.atomic import save_files

_STAGES = "stages"

# The Okabe-Ito palette, which is distinguishable with any common colour blindness.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7")


def stages_needed(numbers: Iterable[int]) -> list[Stage]:
    return list(dict.fromkeys(stage for number in numbers for stage in stages_of(ORDERS[number])))


def run_orders(experiment: Experiment, numbers: Sequence[int], settings: Hyperparameters) -> Rows:
    """Trains each stage once, scores each order on the test paragraphs, and writes a table and a chart."""
    plan = experiment.record_plan({"experiment": "orders", "model": asdict(settings)})
    training, stages = Letters.of("\n".join(experiment.brown.train)), stages_needed(numbers)
    for done, stage in enumerate(stages, 1):
        experiment.train(stage, training, settings, _STAGES, f"[{done}/{len(stages)}] training {stage.name}")
    restored = _cached_stage_runner(experiment)
    scores = [
        experiment.cached_result(f"order-{number}.json", partial(_score_order, experiment, number, restored))
        for number in numbers
    ]

    rows = [["Order", "Stages", *(f"F1 {feature}" for feature in FEATURES), "Distance"]]
    f1 = {str(feature): [score["features"][feature]["f1"] for score in scores] for feature in FEATURES}
    for score, *values in zip(scores, *f1.values(), strict=True):
        figures = (f"{value:.1f}" for value in (*values, score["distance"]))
        rows.append([str(score["order"]), ", ".join(score["stages"]), *figures])
    names = [f"{number}: {stages}" for number, stages, *_ in rows[1:]]
    title = f"Orders of stages, on {len(experiment.brown.test):,} test paragraphs"
    files: list[tuple[str, bytes | str]] = [
        ("orders.json", json.dumps({**plan, "orders": scores}, indent=2) + "\n"),
        ("orders.md", markdown_table(rows, labels=2) + "\n"),
        ("orders.png", scores_chart_png(names, f1, [score["distance"] for score in scores], title)),
    ]
    save_files(experiment.folder, files)
    return rows


def _cached_stage_runner(experiment: Experiment) -> Callable[[Order], Letters]:
    """Returns a function that runs stages in sequence on the test text. Shared first stages run once."""

    @cache
    def run_stages(order: Order) -> Letters:
        if not order:
            return Letters.of("\n".join(experiment.brown.test)).stripped()
        letters = run_stages(order[:-1])
        with experiment.task(f"testing {', '.join(order)}") as report:
            return experiment.run(stages_of(order)[-1], letters, _STAGES, report)

    return run_stages


def _score_order(experiment: Experiment, number: int, restored: Callable[[Order], Letters]) -> dict[str, Any]:
    expected, order = "\n".join(experiment.brown.test), ORDERS[number]
    given, output = restored(()).text(), restored(order).text()
    comparison = compare_texts(given, expected, output, StripOptions(True, True), set(order))
    counts = {CLASSES[name]: counts for name, counts in comparison.counts.items()}
    return {
        "order": number,
        "stages": order,
        "features": {feature: counts_json(counts[feature]) for feature in order},
        "distance": round(comparison.distance / comparison.turns, 2),
    }


def scores_chart_png(
    runs: Sequence[str], f1: Mapping[str, Sequence[float]], distances: Sequence[float], title: str
) -> bytes:
    """Draws bar charts of each run's F1 for each feature, and of its edit distance."""
    figure = Figure((11, 1.6 + 0.55 * len(runs)), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=(2, 1))
    rows, height = np.arange(len(runs)), 0.8 / len(f1)
    for index, ((feature, values), colour) in enumerate(zip(f1.items(), _COLOURS, strict=False)):
        bars = left.barh(rows - 0.4 + (index + 0.5) * height, values, height, color=colour, label=feature)
        left.bar_label(bars, fmt="%.0f", padding=2, fontsize=7)
    right.bar_label(right.barh(rows, distances, 0.6, color="#5F6670"), fmt="%.1f", padding=3)
    left.set_yticks(rows, runs)
    left.set(xlim=(0, 104), ylim=(len(runs) - 0.5, -0.5), xlabel="F1 (higher is better)")
    right.set(xlabel="Distance (lower is better)", xlim=(0, 1.2 * max(*distances, 1)))
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=len(f1), frameon=False)
    figure.suptitle(title)
    return render_png(figure)
