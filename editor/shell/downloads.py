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
_asked_about_optional = WeakSet[QWidget]()
"""The windows that have offered the optional voice model. A window offers it only once."""


@dataclass(frozen=True)
class Fetch:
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

    def run_unless_optional_fails(self, report: Report) -> Path | None:
        """An optional model's failure is only logged, since the work goes on without it."""
        try:
            return self.run(report)
        except StetError as error:
            if self.model not in OPTIONAL_MODELS:
                raise
            logging.getLogger(__name__).warning("%s", error)
            return None

    def job(self, on_failure: Callable[[str], object], prepare: Callable[[Path], object] = Path) -> Job:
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


def ask_to_fetch(parent: QWidget, wanted_by: str, model: HubModel) -> Fetch | None:
    """Ask whether to download a model or take it from a folder. Returns None for Cancel."""
    return _fetch_for_answer(parent, model, _ask(parent, wanted_by, model))


def _ask(parent: QWidget, wanted_by: str, model: HubModel, *other_ways: str) -> str | None:
    detail = (
        f"It comes from Hugging Face ({model.repository}) and works offline from then on. "
        "Your text and recordings stay on this computer.\n\n"
        "No internet here? Bring it in a folder from another computer: see Settings > Models."
    )
    question = f"{wanted_by} needs a download of {model.size_text}."
    return ask(parent, question, [DOWNLOAD, USE_FOLDER, *other_ways], detail)


def _fetch_for_answer(parent: QWidget, model: HubModel, answer: str | None) -> Fetch | None:
    if answer == USE_FOLDER:
        folder = QFileDialog.getExistingDirectory(parent, f"Choose a Folder with {model.title}")
        return Fetch(model, Path(folder)) if folder else None
    return Fetch(model) if answer == DOWNLOAD else None


def ways_to_retry(
    parent: QWidget, model: HubModel, start: Callable[[Fetch], object], failed: Fetch | None = None
) -> dict[str, Callable[[], object]]:
    """The buttons of a notice that says why a model could not be had."""

    def start_for(answer: str) -> None:
        if fetch := _fetch_for_answer(parent, model, answer):
            start(fetch)

    again = "Try Again" if failed == Fetch(model) else f"{DOWNLOAD} {model.size_text}"
    return {again: partial(start_for, DOWNLOAD), USE_FOLDER: partial(start_for, USE_FOLDER)}


def agreed_fetches(parent: QWidget, missing: Iterable[HubModel]) -> list[Fetch] | None:
    """Ask about each model, until the user picks a folder for the rest. Returns None if the user cancels."""
    agreed = list[Fetch]()
    for model in missing:
        is_optional = model in OPTIONAL_MODELS
        if agreed and agreed[-1].folder:
            agreed.append(Fetch(model, agreed[-1].folder))
        elif not (is_optional and parent.window() in _asked_about_optional):
            answer = _ask(parent, model.name, model, *([_DO_WITHOUT] if is_optional else []))
            if fetch := _fetch_for_answer(parent, model, answer):
                agreed.append(fetch)
            elif answer != _DO_WITHOUT:
                return None
            if is_optional:
                _asked_about_optional.add(parent.window())
    return agreed


def error_as_sentence(error: StetError) -> str:
    return f"{str(error).removesuffix('.')}."


def with_model(
    parent: QWidget, jobs: Lane, notices: Notices, model: HubModel, use: Callable[[Path], object]
) -> None:
    """Call `use` with the model's folder, first getting it if it is missing and the user agrees."""

    def start(fetch: Fetch) -> None:
        job = fetch.job(partial(notices.post, choices=ways_to_retry(parent, model, start, fetch)))
        job.on_done = use
        jobs.run(job)

    if folder := find_cached_model(model):
        use(folder)
    elif fetch := ask_to_fetch(parent, model.name, model):
        start(fetch)


def with_optional_model(parent: QWidget, jobs: Lane, model: HubModel, go_on: Callable[[], object]) -> None:
    """Offer to get a missing model, and then call `go_on` whether or not the model arrived."""
    agreed = [] if find_cached_model(model) else agreed_fetches(parent, [model])
    if agreed:
        (fetch,) = agreed
        jobs.run(
            Job(fetch.label, lambda it: fetch.run_unless_optional_fails(it.report), on_done=lambda _: go_on())
        )
    elif agreed is not None:
        go_on()
