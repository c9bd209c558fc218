"""`stet experiment`: compares model sizes and orders of restoring features, after Sivakumar et al. (2021)."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli.exporting import say
from engine.cli.extras import require_library
from engine.cli.running import Device, progress_bar
from engine.errors import StetError
from engine.evaluation.tables import plain_table
from engine.paper.brown import FILE_NAME, BrownCorpus, read_brown
from engine.paper.orders import parse_orders, parse_stage
from engine.progress import Report
from engine.transcript.features import Feature

if TYPE_CHECKING:
    from engine.paper.experiment import Experiment

experiment = typer.Typer(
    name="experiment",
    help="Repeat the experiments of Sivakumar et al. on the Brown Corpus. The same command resumes a run.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_DEFAULT_STEPS = 1000
_MAX_BY_OPTION = {"batch": 1024, "hidden": 2048, "embedding": 2048, "layers": 12, "rate": 1}

Corpora = Annotated[Path, typer.Option(metavar="DIR", help="The folder that holds brown.tar.xz.")]
Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="For the weights and the results.")
]
Steps = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help=f"Training steps for each GRU. Default: {_DEFAULT_STEPS}."),
]
Minutes = Annotated[
    float | None, typer.Option(metavar="N", help="Instead of steps: CPU minutes of training, shared equally.")
]
Window = Annotated[
    int,
    typer.Option(metavar="N", min=0, max=10_000, help="Train on cuts of N characters, not whole paragraphs."),
]


@experiment.command()
def orders(
    corpora: Corpora,
    output: Output,
    order: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="1 to 24, all, or like periods,commas,spaces,capitals. May be repeated. Default: 1 to 9.",
        ),
    ] = None,
    steps: Steps = None,
    minutes: Minutes = None,
    batch: Annotated[str, typer.Option(metavar="N", help="Examples in a step.")] = "32",
    hidden: Annotated[str, typer.Option(metavar="N", help="The size of a GRU's state.")] = "100",
    embedding: Annotated[str, typer.Option(metavar="N", help="The size of a bigram's embedding.")] = "150",
    layers: Annotated[str, typer.Option(metavar="N", help="Layers in a GRU.")] = "3",
    rate: Annotated[str, typer.Option(metavar="R", help="Adam's learning rate.")] = "0.005",
    window: Window = 0,
    comma_factor: Annotated[
        int, typer.Option(metavar="N", min=1, help="Give the GRUs for commas N times the budget.")
    ] = 1,
    capital_factor: Annotated[int, typer.Option(metavar="N", min=1, help="The same, for capitals.")] = 1,
    device: Device = "auto",
) -> None:
    """Train and test orders of the stages for spaces, periods, commas and capitals."""
    numbers, values = (
        parse_orders(order or []),
        _parse_hyperparameter_values(batch, hidden, embedding, layers, rate),
    )
    if any(len(listed) > 1 for listed in values):
        raise StetError("orders takes one value for each size; `stet experiment grid` compares several")
    require_library("matplotlib", "the chart of the orders")
    brown = _check_budget_and_read_corpus(corpora, steps, minutes)

    from engine.paper.grid import sample_hyperparameters
    from engine.paper.order_search import run_orders, stages_needed

    (settings,) = sample_hyperparameters([*values, [window]], 1)
    factors = {Feature.COMMAS: comma_factor, Feature.CAPITALS: capital_factor}
    shares = sum(factors.get(stage.feature, 1) for stage in stages_needed(numbers))
    prepared = replace(_make_experiment(brown, output, steps, minutes, shares, device), factors=factors)
    print(plain_table(run_orders(prepared, numbers, settings), labels=2))
    say(f"wrote orders.md, orders.json and orders.png to {output}")


@experiment.command()
def grid(
    corpora: Corpora,
    output: Output,
    stage: Annotated[
        str, typer.Option(metavar="NAME", help="spaces, periods, commas or capitals.")
    ] = "spaces",
    runs: Annotated[
        int, typer.Option(metavar="N", min=1, help="The most combinations to try, at random.")
    ] = 17,
    steps: Steps = None,
    minutes: Minutes = None,
    batch: Annotated[str, typer.Option(metavar="LIST", help="Examples in a step.")] = "32,64,128",
    hidden: Annotated[str, typer.Option(metavar="LIST", help="Sizes of a GRU's state.")] = "50,100,150,200",
    embedding: Annotated[
        str, typer.Option(metavar="LIST", help="Sizes of a bigram's embedding.")
    ] = "150,200,250",
    layers: Annotated[str, typer.Option(metavar="LIST", help="Layers in a GRU.")] = "1,2,3",
    rate: Annotated[str, typer.Option(metavar="LIST", help="Adam's learning rates.")] = "0.01,0.005,0.001",
    window: Window = 0,
    device: Device = "auto",
) -> None:
    """Search sizes and learning rates for one stage, on a validation split."""
    feature, values = parse_stage(stage), _parse_hyperparameter_values(batch, hidden, embedding, layers, rate)
    brown = _check_budget_and_read_corpus(corpora, steps, minutes)

    from engine.paper.grid import run_grid, sample_hyperparameters

    tried = sample_hyperparameters([*values, [window]], runs)
    prepared = _make_experiment(brown, output, steps, minutes, len(tried), device)
    print(plain_table(run_grid(prepared, feature, tried), labels=0))
    say(f"wrote grid.md and grid.json to {output}")


def _parse_hyperparameter_values(*lists: str) -> list[list[float]]:
    """Parses and checks the comma-separated values of each option in `_MAX_BY_OPTION`."""
    values = []
    for (name, limit), listed in zip(_MAX_BY_OPTION.items(), lists, strict=True):
        kind: Callable[[str], float] = float if name == "rate" else int
        try:
            numbers = [kind(item) for item in listed.replace(",", " ").split()]
        except ValueError:
            numbers = []
        if not (numbers and all(0 < number <= limit for number in numbers)):
            wanted = "whole numbers" if kind is int else "numbers"
            raise StetError(f"--{name} {listed}: takes {wanted} above 0, up to {limit}")
        values.append(numbers)
    return values


def _check_budget_and_read_corpus(corpora: Path, steps: int | None, minutes: float | None) -> BrownCorpus:
    """Checks the options for the training budget, and then reads the corpus."""
    if minutes is not None and (steps or not 0 < minutes < math.inf):
        raise StetError(f"--minutes {minutes:g}: should be above 0, and given without --steps")
    return read_brown(corpora / FILE_NAME)


def _make_experiment(
    brown: BrownCorpus, output: Path, steps: int | None, minutes: float | None, trainings: int, device: str
) -> "Experiment":
    from engine.models.device import training_device
    from engine.paper.experiment import Experiment
    from engine.paper.stage_training import TrainingBudget

    budget = (
        TrainingBudget(60 * minutes / trainings, "CPU seconds")
        if minutes
        else TrainingBudget(steps or _DEFAULT_STEPS, "steps")
    )
    return Experiment(output, brown, budget, training_device(device, say), _labelled_progress_bar)


@contextmanager
def _labelled_progress_bar(label: str) -> Iterator[Report]:
    say(label)
    with progress_bar("") as report:
        yield report
