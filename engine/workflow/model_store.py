"""Lists, downloads, imports, copies and deletes models, for both Settings and `stet models`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from engine.audio.catalogue import PARAKEET, RECOGNISERS, SEGMENTATION, VOICE_MODEL
from engine.errors import StetError
from engine.models import transfer
from engine.models.hub import HubModel, download, find_cached_model, model_folder
from engine.progress import Report
from engine.restore.catalogue import ROBERTA_BASE, ROBERTA_LARGE, XLM_ROBERTA


@dataclass(frozen=True)
class ListedModel:
    """A model that the user can manage, with a description of what it is for."""

    model: HubModel
    purpose: str
    companions: tuple[HubModel, ...] = ()
    """Small models that are used with this one, and so are always downloaded and copied with it."""


def _listed_recogniser(name: str, purpose: str) -> ListedModel:
    return ListedModel(RECOGNISERS[name], purpose, (SEGMENTATION, VOICE_MODEL))


MODELS = {
    PARAKEET: _listed_recogniser(PARAKEET, "Transcribing seven languages. Recommended"),
    "tiny": _listed_recogniser("tiny", "Transcribing a rough draft"),
    "base": _listed_recogniser("base", "Transcribing clear speech"),
    "small": _listed_recogniser("small", "Transcribing the languages that Parakeet lacks"),
    "turbo": _listed_recogniser("turbo", "Transcribing with Whisper at its best, which is slow"),
    "speakers": ListedModel(SEGMENTATION, "Finding where someone speaks in a recording", (VOICE_MODEL,)),
    "voices": ListedModel(VOICE_MODEL, "Telling the speakers apart more reliably"),
    "roberta-base": ListedModel(ROBERTA_BASE, "The Accurate and Cautious engines, and Grammar"),
    "roberta-large": ListedModel(ROBERTA_LARGE, "The Most accurate engine"),
    "xlm-roberta-base": ListedModel(XLM_ROBERTA, "Those three engines in other languages than English"),
}
"""The models by their names in `stet models`."""
HERE, PARTLY_HERE, NOT_HERE = "On this computer", "Partly downloaded", "Not downloaded"
COPIES_FOLDER = "Stet models"


@dataclass
class Outcome:
    """The successes and failures of an operation on several models, as sentences for the user."""

    done: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def state_of(model: HubModel) -> str:
    """Returns `HERE`, `PARTLY_HERE` or `NOT_HERE`, by how much of the model is on this computer."""
    return HERE if find_cached_model(model) else PARTLY_HERE if transfer.stored_bytes(model) else NOT_HERE


def with_companions(models: Sequence[HubModel]) -> list[HubModel]:
    companions = (
        small for listed in MODELS.values() if listed.model in models for small in listed.companions
    )
    return list(dict.fromkeys([*models, *companions]))


def still_to_download(models: Sequence[HubModel]) -> list[HubModel]:
    return [model for model in with_companions(models) if not find_cached_model(model)]


def names_of(models: Iterable[HubModel]) -> str:
    """Returns the models' names as a phrase, such as "A, B and C"."""
    *others, last = (model.title for model in models)
    return f"{', '.join(others)} and {last}" if others else last


def download_models(models: Sequence[HubModel], report: Report) -> Outcome:
    """Downloads the missing models. It stops at the first failure, since the rest use the same network."""
    missing, faults = still_to_download(models), []
    try:
        for model, report_model in _with_progress_callbacks(missing, report):
            download(model, report_model)
    except StetError as error:
        faults.append(f"{str(error).removesuffix('.')}.")
    arrived = [model for model in missing if find_cached_model(model)]
    return Outcome([f"Downloaded {names_of(arrived)}."] if arrived else [], faults)


def add_from_folder(folder: Path, report: Report, wanted: Sequence[HubModel] = ()) -> Outcome:
    """Copies the models in `folder` into the cache. If `wanted` is given, only those are copied."""
    models = wanted or [listed.model for listed in MODELS.values()]
    search = transfer.FolderSearch(folder, models, report)
    if not (found := [model for model in models if search.has_part_of(model)]):
        what = f"has no {wanted[0].title}" if wanted else "holds none of Stet's models"
        return Outcome(
            faults=[f"{folder} {what}. Choose another folder, or first unpack any ZIP file in it."]
        )
    here = [model for model in found if find_cached_model(model)]
    new = [model for model in found if model not in here]
    outcome = _apply_to_each_model(
        new, "added", lambda model, share: transfer.copy_into_cache(model, search, share), report
    )
    if here:
        outcome.done.append(f"This computer already had {names_of(here)}.")
    return outcome


def add_model_from_folder(folder: Path, model: HubModel, report: Report) -> Path:
    """Copies one model and any of its companions from `folder` to the cache. Returns its cache folder."""
    if not find_cached_model(model):
        faults = add_from_folder(folder, report, with_companions([model])).faults
        if not find_cached_model(model):
            raise StetError(" ".join(faults) or f"{folder} has no {model.title}")
    return model_folder(model)


def copy_to_folder(models: Sequence[HubModel], folder: Path, report: Report) -> Outcome:
    """Copies the models from the cache to a folder, which `add_from_folder` can read on another computer."""
    target = folder if folder.name == COPIES_FOLDER else folder / COPIES_FOLDER

    def copy(model: HubModel, report_model: Report) -> None:
        if not find_cached_model(model):
            raise StetError("it has not been downloaded")
        transfer.copy_out_of_cache(model, target, report_model)

    outcome = _apply_to_each_model(with_companions(models), "copied", copy, report)
    if outcome.done:
        outcome.done.append(f"Take {target} to the other computer, and add it there.")
    return outcome


def delete_models(models: Sequence[HubModel], report: Report) -> Outcome:
    """Deletes the models from the cache.

    The caller must first get the user's consent for each model for which `transfer.is_shared` is true.
    """
    if stored := [model for model in models if transfer.stored_paths(model)]:
        return _apply_to_each_model(stored, "deleted", transfer.delete_from_cache, report)
    return Outcome(["There was nothing to delete."])


def _apply_to_each_model(
    models: Sequence[HubModel], past_tense: str, act: Callable[[HubModel, Report], None], report: Report
) -> Outcome:
    """Calls `act` on each model, even if some fail. `past_tense` is the verb for the messages: "copied"."""
    done, faults = [], []
    for model, report_model in _with_progress_callbacks(models, report):
        try:
            act(model, report_model)
            done.append(model)
        except StetError as error:
            faults.append(f"{model.name} was not {past_tense}: {error}.")
    return Outcome([f"{past_tense.capitalize()} {names_of(done)}."] if done else [], faults)


def _with_progress_callbacks(models: Sequence[HubModel], report: Report) -> Iterable[tuple[HubModel, Report]]:
    """Pairs each model with a callback that converts its progress to overall progress, weighted by size."""
    total, before = sum(model.size for model in models), 0

    def report_part(before: int, size: int, share: float) -> None:
        report((before + share * size) / total)

    for model in models:
        yield model, partial(report_part, before, model.size)
        before += model.size
