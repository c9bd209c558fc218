"""Downloads a missing model, after showing its size and asking the user."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from editor.shell.dialogs import ask
from editor.shell.jobs import Job, Lane
from editor.shell.notices import Notices
from engine.errors import StetError
from engine.models.hub import HubModel, download, find_cached_model

DOWNLOAD = "Download"


def ask_to_download(parent: QWidget, wanted_by: str, model: HubModel, *other_ways: str) -> str | None:
    """Ask whether to download a model. Returns `DOWNLOAD`, one of `other_ways`, or None for Cancel."""
    detail = (
        f"It comes from Hugging Face ({model.repository}) and works offline from then on. "
        "Your text and recordings stay on this computer."
    )
    return ask(parent, f"{wanted_by} needs a download of {model.size_text}.", [DOWNLOAD, *other_ways], detail)


def download_job(
    model: HubModel, on_failure: Callable[[str], object], prepare: Callable[[Path], object]
) -> Job:
    """Return a job that downloads `model` and then calls `prepare` with the model's folder.

    If the download fails or is cancelled, `on_failure` receives a message for the user.
    """
    job = Job(
        f"Downloading {model.size_text}",
        lambda worker: prepare(download(model, worker.report)),
        on_error=lambda error: on_failure(error_as_sentence(error)),
    )
    job.on_end = lambda: job.cancelled.is_set() and on_failure(f"The download of {model.name} was cancelled.")
    return job


def error_as_sentence(error: StetError) -> str:
    return f"{str(error).removesuffix('.')}."


def with_model(
    parent: QWidget, jobs: Lane, notices: Notices, model: HubModel, use: Callable[[Path], object]
) -> None:
    """Call `use` with the model's folder, first downloading it if it is missing and the user agrees."""

    def start_download() -> None:
        job = download_job(model, partial(notices.post, choices={"Try Again": start_download}), Path)
        job.on_done = use
        jobs.run(job)

    if folder := find_cached_model(model):
        use(folder)
    elif ask_to_download(parent, model.name, model):
        start_download()
