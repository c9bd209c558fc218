"""Runs workflow steps in a terminal. Models download without a prompt, and progress goes to stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from engine.audio.asr.transcriber import Transcriber
from engine.audio.catalogue import PARAKEET, RECOGNISERS
from engine.cli.exporting import say
from engine.errors import StetError
from engine.formats.projects.project import Project
from engine.models.hub import HubModel, download, find_cached_model
from engine.progress import Report
from engine.restore.catalogue import DEFAULT, ENGINES
from engine.workflow.steps import Step, Update, run_steps

if TYPE_CHECKING:
    from engine.restore.pipeline import Pipeline

MODELS = f"{', '.join(RECOGNISERS)}, or a folder with a Whisper model"
Device = Annotated[Literal["auto", "cpu", "cuda", "mps"], typer.Option(help="Where the models run.")]
EngineName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help=f"{', '.join(ENGINES)}, or a folder made by `stet train`. Default: {DEFAULT}."
    ),
]
Base = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A folder with the engine's RoBERTa model, so that none is downloaded."),
]


@contextmanager
def progress_bar(label: str) -> Iterator[Report]:
    """Shows a progress bar on standard error, if that is a terminal, and yields its update callback."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(label, total=1.0)
        yield lambda share: bar.update(task, completed=share)


def find_or_download_model(model: HubModel) -> Path:
    """Returns the model's folder, downloading the model first, with a notice of its size, if needed."""
    if folder := find_cached_model(model):
        return folder
    notice = f"Downloading {model.repository} ({model.size_text}) from Hugging Face, once."
    print(notice, "With no network, see `stet models --help`.", file=sys.stderr)
    with progress_bar("Downloading") as report:
        return download(model, report)


def open_engine(name: str, device: str, base: Path | None = None, language: str = "") -> "Pipeline":
    """Loads an engine, and prepares it for `language`, the language of the first text to be restored."""
    from engine.models.device import require_device
    from engine.workflow.loading import load_engine

    require_device(device)
    return load_engine(name, device, base, language, find_or_download_model)


def transcriber_for(
    device: str, model: str = PARAKEET, glossary: tuple[str, ...] = (), option: str = "--model"
) -> Transcriber:
    """Returns a `Transcriber` for the model. `option` names the flag to blame if the model is unknown."""
    if model not in RECOGNISERS and not Path(model).is_dir():
        raise StetError(f"{option} {model}: neither a folder nor one of {', '.join(RECOGNISERS)}")
    return Transcriber(model, device, glossary, find_or_download_model, say)


def run_steps_with_progress(
    steps: Iterable[Step],
    project: Project,
    warn: Callable[[str], object] = say,
    store: Callable[[Update], object] = lambda _: None,
) -> Project:
    """Runs each step that the project needs, with a progress bar, and returns the updated project."""
    for step in steps:
        with progress_bar(step.activity) as report:
            for update in run_steps([step], project, lambda _: report):
                project = update.project
                store(update)
                for warning in update.warnings:
                    warn(warning)
                if update.summary:
                    say(update.summary)
    return project
