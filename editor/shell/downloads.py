"""Downloads a missing model, after showing its size and asking the user."""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from weakref import WeakSet

from PySide6.QtWidgets import QWidget

from editor.shell.dialogs import ask
from editor.shell.jobs import Job, Lane
from editor.shell.notices import Notices
from engine.audio.catalogue import OPTIONAL_MODELS
from engine.errors import StetError
from engine.models.hub import HubModel, download, find_cached_model
from engine.progress import Report

DOWNLOAD, _DO_WITHOUT = "Download", "Do Without"
_asked_about_optional = WeakSet[QWidget]()
"""The windows that have offered the optional voice model. A window offers it only once."""


def ask_to_download(parent: QWidget, wanted_by: str, model: HubModel, *other_ways: str) -> str | None:
    """Ask whether to download a model. Returns `DOWNLOAD`, one of `other_ways`, or None for Cancel."""
    detail = (
        f"It comes from Hugging Face ({model.repository}) and works offline from then on. "
        "Your text and recordings stay on this computer."
    )
    return ask(parent, f"{wanted_by} needs a download of {model.size_text}.", [DOWNLOAD, *other_ways], detail)


def agreed_downloads(parent: QWidget, missing: Iterable[HubModel]) -> list[HubModel] | None:
    """Ask about each model. Returns the models to download, or None if the user cancels."""
    agreed = []
    for model in missing:
        if model not in OPTIONAL_MODELS:
            answer = ask_to_download(parent, model.name, model)
        elif parent.window() in _asked_about_optional:
            continue
        elif answer := ask_to_download(parent, model.name, model, _DO_WITHOUT):
            _asked_about_optional.add(parent.window())
        if answer is None:
            return None
        if answer == DOWNLOAD:
            agreed.append(model)
    return agreed


def download_unless_optional_fails(model: HubModel, report: Report) -> Path | None:
    """Download a model. An optional model's failure is only logged, since the work goes on without it."""
    try:
        return download(model, report)
    except StetError as error:
        if model not in OPTIONAL_MODELS:
            raise
        logging.getLogger(__name__).warning("%s", error)
        return None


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


def with_optional_model(parent: QWidget, jobs: Lane, model: HubModel, go_on: Callable[[], object]) -> None:
    """Offer to download a missing model, and then call `go_on` whether or not the model arrived."""
    agreed = [] if find_cached_model(model) else agreed_downloads(parent, [model])
    if agreed:
        label = f"Downloading {model.size_text}"
        jobs.run(
            Job(label, lambda it: download_unless_optional_fails(model, it.report), on_done=lambda _: go_on())
        )
    elif agreed is not None:
        go_on()
