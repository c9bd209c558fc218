"""Opening an engine from the terminal, which fetches the model that it needs without asking."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli.downloading import fetch

if TYPE_CHECKING:
    from engine.restore.pipeline import Pipeline

Base = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A folder with the engine's RoBERTa model, so that none is downloaded."),
]


def open_engine(name: str, device: str, base: Path | None = None, language: str = "") -> "Pipeline":
    """`language` is that of the first text to come."""
    from engine.models.device import require_device
    from engine.workflow.loading import load_engine

    require_device(device)
    return load_engine(name, device, base, language, fetch)
