"""The models that users can keep on their computer, and what the window and the terminal do with them."""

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
    model: HubModel
    purpose: str
    companions: tuple[HubModel, ...] = ()
    """Small models that its work needs too. They go wherever it goes, so that nobody makes a second trip."""


def _recogniser(name: str, purpose: str) -> ListedModel:
    return ListedModel(RECOGNISERS[name], purpose, (SEGMENTATION, VOICE_MODEL))


MODELS = {
    PARAKEET: _recogniser(PARAKEET, "Transcribing English and six more languages. Recommended"),
    "tiny": _recogniser("tiny", "Transcribing a rough draft"),
    "base": _recogniser("base", "Transcribing clear speech"),
    "small": _recogniser("small", "Transcribing the languages that Parakeet lacks"),
    "turbo": _recogniser("turbo", "Transcribing with Whisper at its best, which is slow"),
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
    """What became of several models, in sentences for the user."""

    done: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def state_of(model: HubModel) -> str:
    return HERE if find_cached_model(model) else PARTLY_HERE if transfer.stored_bytes(model) else NOT_HERE


def with_companions(models: Sequence[HubModel]) -> list[HubModel]:
    companions = (
        small for listed in MODELS.values() if listed.model in models for small in listed.companions
    )
    return list(dict.fromkeys([*models, *companions]))


def still_to_download(models: Sequence[HubModel]) -> list[HubModel]:
    return [model for model in with_companions(models) if not find_cached_model(model)]


def names_of(models: Iterable[HubModel]) -> str:
    *others, last = (model.title for model in models)
    return f"{', '.join(others)} and {last}" if others else last


def download_models(models: Sequence[HubModel], report: Report) -> Outcome:
    """Stops at the first failure, since the rest would wait for the same network."""
    missing, faults = still_to_download(models), []
    try:
        for model, report_model in _with_shares(missing, report):
            download(model, report_model)
    except StetError as error:
        faults.append(f"{str(error).removesuffix('.')}.")
    arrived = [model for model in missing if find_cached_model(model)]
    return Outcome([f"Downloaded {names_of(arrived)}."] if arrived else [], faults)


def add_from_folder(folder: Path, report: Report, wanted: Sequence[HubModel] = ()) -> Outcome:
    """Copies into the cache each of the `wanted` models, or else of all, that the folder holds."""
    models = wanted or [listed.model for listed in MODELS.values()]
    search = transfer.FolderSearch(folder, models, report)
    if not (found := [model for model in models if search.has_part_of(model)]):
        what = f"has no {wanted[0].title}" if wanted else "holds none of Stet's models"
        return Outcome(
            faults=[f"{folder} {what}. Choose another folder, or first unpack any ZIP file in it."]
        )
    here = [model for model in found if find_cached_model(model)]
    new = [model for model in found if model not in here]
    outcome = _for_each(
        new, "added", lambda model, share: transfer.copy_into_cache(model, search, share), report
    )
    if here:
        outcome.done.append(f"This computer already had {names_of(here)}.")
    return outcome


def add_model_from_folder(folder: Path, model: HubModel, report: Report) -> Path:
    """Like `download`, but from a folder. It takes the model's companions too, if they are there."""
    if not find_cached_model(model):
        faults = add_from_folder(folder, report, with_companions([model])).faults
        if not find_cached_model(model):
            raise StetError(" ".join(faults) or f"{folder} has no {model.title}")
    return model_folder(model)


def copy_to_folder(models: Sequence[HubModel], folder: Path, report: Report) -> Outcome:
    """Fills a folder for `add_from_folder` on another computer."""
    target = folder if folder.name == COPIES_FOLDER else folder / COPIES_FOLDER

    def copy(model: HubModel, report_model: Report) -> None:
        if not find_cached_model(model):
            raise StetError("it has not been downloaded")
        transfer.copy_out_of_cache(model, target, report_model)

    outcome = _for_each(with_companions(models), "copied", copy, report)
    if outcome.done:
        outcome.done.append(f"Take {target} to the other computer, and add it there.")
    return outcome


def delete_models(models: Sequence[HubModel], report: Report) -> Outcome:
    """The caller must first have the user's consent for each model that `transfer.is_shared`."""
    if stored := [model for model in models if transfer.stored_paths(model)]:
        return _for_each(stored, "deleted", transfer.delete_from_cache, report)
    return Outcome(["There was nothing to delete."])


def _for_each(
    models: Sequence[HubModel], past_tense: str, act: Callable[[HubModel, Report], None], report: Report
) -> Outcome:
    done, faults = [], []
    for model, report_model in _with_shares(models, report):
        try:
            act(model, report_model)
            done.append(model)
        except StetError as error:
            faults.append(f"{model.name} was not {past_tense}: {error}.")
    return Outcome([f"{past_tense.capitalize()} {names_of(done)}."] if done else [], faults)


def _with_shares(models: Sequence[HubModel], report: Report) -> Iterable[tuple[HubModel, Report]]:
    """Pairs each model with a `Report` for its part of the whole work."""
    total, before = sum(model.size for model in models), 0

    def report_part(before: int, size: int, share: float) -> None:
        report((before + share * size) / total)

    for model in models:
        yield model, partial(report_part, before, model.size)
        before += model.size
