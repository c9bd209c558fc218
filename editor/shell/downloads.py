"""Gets a missing model by download or from a folder, after showing its size and asking the user."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from weakref import WeakSet

from PySide6.QtWidgets import QFileDialog, QWidget

from editor.shell.dialogs import ask
from editor.shell.jobs import Job, Lane
from editor.shell.notices import Notices
from engine.audio.catalogue import OPTIONAL_MODELS
from engine.errors import StetError
from engine.models.hub import HubModel, download, find_cached_model
from engine.progress import Report
from engine.workflow.model_store import add_model_from_folder

DOWNLOAD, USE_FOLDER, _DO_WITHOUT = "Download", "Use a Folder…", "Do Without"
_windows_asked_about_optional_model = WeakSet[QWidget]()
"""The windows that have offered the optional voice model. A window offers it only once."""


@dataclass(frozen=True)
class ModelFetch:
    """A model that the user has agreed to get."""

    model: HubModel
    folder: Path | None = None
    """The folder to copy it from, or None to download it."""

    @property
    def label(self) -> str:
        return f"{'Copying' if self.folder else 'Downloading'} {self.model.size_text}"

    def run(self, report: Report) -> Path:
        if self.folder:
            return add_model_from_folder(self.folder, self.model, report)
        return download(self.model, report)

    def run_ignoring_optional_failure(self, report: Report) -> Path | None:
        """Like `run`, but if an optional model can't be fetched, only log the error and return None."""
        try:
            return self.run(report)
        except StetError as error:
            if self.model not in OPTIONAL_MODELS:
                raise
            logging.getLogger(__name__).warning("%s", error)
            return None

    def make_job(self, on_failure: Callable[[str], object], prepare: Callable[[Path], object] = Path) -> Job:
        """Return a job that gets the model and then calls `prepare` with the model's folder.

        If that fails or is cancelled, `on_failure` receives a message for the user.
        """
        job = Job(
            self.label,
            lambda worker: prepare(self.run(worker.report)),
            on_error=lambda error: on_failure(error_as_sentence(error)),
        )
        cancelled = f"The {'copying' if self.folder else 'download'} of {self.model.title} was cancelled."
        job.on_end = lambda: job.cancelled.is_set() and on_failure(cancelled)
        return job


def ask_to_fetch(parent: QWidget, needed_by: str, model: HubModel) -> ModelFetch | None:
    """Ask whether to download a model or take it from a folder. Returns None for Cancel."""
    return _fetch_for_answer(parent, model, _ask_how_to_fetch(parent, needed_by, model))


def _ask_how_to_fetch(parent: QWidget, needed_by: str, model: HubModel, *other_choices: str) -> str | None:
    detail = (
        f"It comes from Hugging Face ({model.repository}) and works offline from then on. "
        "Your text and recordings stay on this computer.\n\n"
        "No internet here? Bring it in a folder from another computer: see Settings > Models."
    )
    question = f"{needed_by} needs a download of {model.size_text}."
    return ask(parent, question, [DOWNLOAD, USE_FOLDER, *other_choices], detail)


def _fetch_for_answer(parent: QWidget, model: HubModel, answer: str | None) -> ModelFetch | None:
    if answer == USE_FOLDER:
        folder = QFileDialog.getExistingDirectory(parent, f"Choose a Folder with {model.title}")
        return ModelFetch(model, Path(folder)) if folder else None
    return ModelFetch(model) if answer == DOWNLOAD else None


def retry_choices(
    parent: QWidget, model: HubModel, start: Callable[[ModelFetch], object], failed: ModelFetch | None = None
) -> dict[str, Callable[[], object]]:
    """Return the buttons for a notice about a missing model: download it, or copy it from a folder.

    Each button calls `start` with the new fetch. `failed` is the attempt that has just failed, if any.
    """

    def start_for(answer: str) -> None:
        if fetch := _fetch_for_answer(parent, model, answer):
            start(fetch)

    again = "Try Again" if failed == ModelFetch(model) else f"{DOWNLOAD} {model.size_text}"
    return {again: partial(start_for, DOWNLOAD), USE_FOLDER: partial(start_for, USE_FOLDER)}


def ask_to_fetch_each(parent: QWidget, missing: Iterable[HubModel]) -> list[ModelFetch] | None:
    """Ask how to get each missing model, and return the fetches, or None if the user cancels.

    Once the user picks a folder, the remaining models are taken from it without further questions.
    """
    agreed = list[ModelFetch]()
    for model in missing:
        is_optional = model in OPTIONAL_MODELS
        if agreed and agreed[-1].folder:
            agreed.append(ModelFetch(model, agreed[-1].folder))
        elif not (is_optional and parent.window() in _windows_asked_about_optional_model):
            answer = _ask_how_to_fetch(parent, model.name, model, *([_DO_WITHOUT] if is_optional else []))
            if fetch := _fetch_for_answer(parent, model, answer):
                agreed.append(fetch)
            elif answer != _DO_WITHOUT:
                return None
            if is_optional:
                _windows_asked_about_optional_model.add(parent.window())
    return agreed


def error_as_sentence(error: StetError) -> str:
    return f"{str(error).removesuffix('.')}."


def fetch_model_then(
    parent: QWidget, jobs: Lane, notices: Notices, model: HubModel, use: Callable[[Path], object]
) -> None:
    """Call `use` with the model's folder, first getting it if it is missing and the user agrees."""

    def start(fetch: ModelFetch) -> None:
        job = fetch.make_job(partial(notices.post, choices=retry_choices(parent, model, start, fetch)))
        job.on_done = use
        jobs.run(job)

    if folder := find_cached_model(model):
        use(folder)
    elif fetch := ask_to_fetch(parent, model.name, model):
        start(fetch)


def offer_optional_model_then(
    parent: QWidget, jobs: Lane, model: HubModel, then: Callable[[], object]
) -> None:
    """Offer to get a missing model, and then call `then` whether or not the model arrived."""
    agreed = [] if find_cached_model(model) else ask_to_fetch_each(parent, [model])
    if agreed:
        (fetch,) = agreed
        jobs.run(
            Job(
                fetch.label,
                lambda it: fetch.run_ignoring_optional_failure(it.report),
                on_done=lambda _: then(),
            )
        )
    elif agreed is not None:
        then()
