"""Downloads and other long work, as the terminal shows them on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.models.hub import HubModel, download, locate
from engine.progress import Report


@contextmanager
def progress_bar(label: str) -> Iterator[Report]:
    """Shows nothing where standard error is not a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    # Its usual columns end with the time left.
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(label, total=1.0)
        yield lambda share: bar.update(task, completed=share)


def fetch(model: HubModel) -> Path:
    """The model's folder. If it has to be downloaded, the size is given first."""
    if folder := locate(model):
        return folder
    print(f"Downloading {model.repository} ({model.size_text}) from Hugging Face, once.", file=sys.stderr)
    with progress_bar("Downloading") as report:
        return download(model, report)
