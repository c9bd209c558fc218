"""Choosing and loading the engine for Restore. Nothing is downloaded before the user has agreed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from editor.shell.commands import Command
from editor.shell.downloads import Fetch, ask_to_fetch, error_as_sentence, ways_to_retry
from editor.shell.jobs import Job, Lane
from editor.shell.notices import Notices
from editor.shell.settings import DEVICE, DEVICES, Settings
from engine.errors import StetError
from engine.models.hub import HubModel, find_cached_model
from engine.restore.catalogue import DEFAULT, ENGINES, ROBERTA_BASE, XLM_ROBERTA, EngineDescription
from engine.restore.folders import EngineFolder
from engine.storage.settings import Setting
from engine.text.language_codes import language_name, language_names
from engine.text.records import ENGLISH
from engine.transcript.features import Feature

if TYPE_CHECKING:
    from engine.restore.pipeline import Pipeline

ENGINE = Setting("engine.name", DEFAULT)
_CAUTIOUS = "agreement"
_FAILURE_TOPIC = "engine.failure"
"""The notice topic for an engine that failed to download or load."""


def engine_label(name: str) -> str:
    """The catalogue's label, or the folder's name for an engine made by `stet train`."""
    return ENGINES[name].label if name in ENGINES else Path(name).name


def pretrained_models_for(name: str, languages: Iterable[str]) -> dict[HubModel, str]:
    """Map each pretrained model that the engine needs to a language that uses it. Errors are ignored."""
    with suppress(StetError):
        folder = EngineFolder.of(name)
        return {base: code for code in languages if (base := folder.for_language(code).base)}
    return {}


class Engines(QObject):
    """Chooses and loads engines. A choice applies at once, and is reverted if the engine fails to load."""

    changed = Signal()
    adopted = Signal(str)
    """The chosen engine has loaded and the choice is saved. It carries the engine's label."""
    dropped = Signal()
    """The chosen engine, or the model that Grammar needs, failed to download or load."""
    device_found = Signal(str)
    described = Signal(str, str)
    """Carries the engine's description and its device's name, for the status bar."""

    def __init__(
        self,
        parent: QWidget,
        settings: Settings,
        jobs: Lane,
        notices: Notices,
        languages: Callable[[], Sequence[str]],
    ) -> None:
        """`languages` returns the languages of the open transcript."""
        super().__init__(parent)
        self._languages = languages
        self._parent, self._settings, self._jobs, self._notices = parent, settings, jobs, notices
        self._loaded: dict[str, Pipeline] = {}
        self._loaded_device = ""
        self._loading: tuple[str, Job] | None = None
        self.device = ""
        """The name of the device that the engine last ran on."""
        self.device_found.connect(self._note_device)
        self.changed.connect(self.describe)

    @property
    def chosen(self) -> str:
        return self._settings.study.engine_for(self.picked) if self._settings.study else self.picked

    @property
    def picked(self) -> str:
        """The engine that the user picked.

        In a study, `chosen` may replace Fast with the study's own engine.
        """
        return self._loading[0] if self._loading else self._settings[ENGINE]

    @property
    def offered(self) -> dict[str, EngineDescription]:
        """The engines in the toolbar's list: the usual ones, plus the current one if it isn't among them."""
        usual = (name for name, item in ENGINES.items() if item.in_window and name != _CAUTIOUS)
        return {name: ENGINES[name] for name in (*usual, self.picked) if name in ENGINES}

    def describe(self) -> None:
        about = ENGINES[self.picked].about if self.picked in ENGINES else f"The engine in {self.picked}."
        self.described.emit(about, self.device)

    def commands(self, open_list: Callable[[], None]) -> Iterator[Command]:
        choice = partial(Command, enabled=lambda: self._jobs.shown is None, needs_transcript=False)
        for name, item in ENGINES.items():
            if item.in_window or name == self.picked:
                is_chosen = partial(self._is_chosen, name)
                yield choice(f"engine.{name}", item.label, partial(self.choose, name), checked=is_chosen)
        yield choice(
            "engine.folder", "Trained engine…", self.ask_trained, checked=lambda: self.picked not in ENGINES
        )
        for name, label in DEVICES.items():
            use, is_used = partial(self._use_device, name), partial(self._is_chosen_device, name)
            yield choice(f"device.{name}", label, use, checked=is_used)
        yield choice("engine.choose", "Choose &Engine…", open_list, "Alt+Shift+E", "Review", 5)

    def folder_of(self, model: HubModel) -> Path | None:
        """The model's folder in the cache, or else the one that the user picked in an earlier release."""
        picked = self._settings[Setting(f"engine.folder.{model.repository}", "")]
        return find_cached_model(model) or (Path(picked) if picked and Path(picked).is_dir() else None)

    def missing(self, name: str) -> list[HubModel]:
        """Return the models to download before the engine can restore the open transcript."""
        return [model for model in self._pretrained_models(name) if not self.folder_of(model)]

    def lacking(self, languages: Sequence[str]) -> dict[Feature, str]:
        """Map each feature that the engine lacks in all these languages to a message that says so."""
        with suppress(StetError):
            reason = f"This engine does not suggest these in {language_names(languages)}"
            return dict.fromkeys(EngineFolder.of(self.chosen).lacking(languages), reason)
        return {}

    def pipeline(self, name: str, language: str = "") -> "Pipeline":
        """Load an engine, or reuse the last one. It imports torch, so call it only on the model thread."""
        device = self._settings.device
        if name not in self._loaded or device != self._loaded_device:
            from engine.workflow.loading import load_engine

            loaded = load_engine(name, device, None, language, partial(self._required_folder, name))
            self._loaded, self._loaded_device = {name: loaded}, device
        self.device_found.emit(self._loaded[name].device_name)
        return self._loaded[name]

    def warm_up(self) -> None:
        """Load the engine in the background. Any error is shown only when the user clicks Restore."""
        name = self.chosen
        language = next(iter(self._pretrained_models(name).values()), "")
        self._jobs.run(Job("", lambda _: self.pipeline(name, language), on_error=lambda _: None))

    def reload(self) -> None:
        """Load the engine again, for example after its files changed. This also retries a GPU that failed."""
        self._loaded_device = ""
        self.warm_up()
        self.changed.emit()

    def unload(self) -> None:
        """Drop the loaded engine, so that its files are closed. Call it only on the model thread."""
        self._loaded.clear()

    def prepare(self) -> bool:
        """Return whether Restore can start. If the engine's model is missing, ask the user for it first."""
        is_ready = self.picked == DEFAULT or (self.chosen in self._loaded and not self.missing(self.chosen))
        if self._loading is None and not is_ready:
            self.choose(self.chosen)
            return self._loading is not None
        return True

    def prepare_grammar(self) -> bool:
        """Whether a Restore with Grammar may be queued. If RoBERTa is missing, the user is asked first."""
        if ENGLISH.code not in self._languages() or self.folder_of(ROBERTA_BASE):
            return True
        if not (fetch := ask_to_fetch(self._parent, Feature.GRAMMAR.label, ROBERTA_BASE)):
            return False

        def report_failure(text: str) -> None:
            self._notices.post(text, topic=_FAILURE_TOPIC)
            self.dropped.emit()

        self._notices.dismiss(_FAILURE_TOPIC)
        self._jobs.run(fetch.job(report_failure))
        return True

    def choose(self, name: str) -> None:
        bases, missing = self._pretrained_models(name), self.missing(name)
        if not missing:
            self._load_engine(name, next(iter(bases), None))
        for model in missing:
            language = f"For {language_name(bases[model])}, the" if model is XLM_ROBERTA else "The"
            if not (fetch := ask_to_fetch(self._parent, f"{language} {engine_label(name)} engine", model)):
                break
            self._fetch_and_load(name, fetch)

    def ask_trained(self) -> None:
        title, start = "Choose a Folder Made by stet train", "" if self.picked in ENGINES else self.chosen
        if folder := QFileDialog.getExistingDirectory(self._parent, title, start):
            self.choose(folder)

    def _pretrained_models(self, name: str) -> dict[HubModel, str]:
        # Detecting languages takes time, and the Fast engine needs no pretrained model for any of them.
        return pretrained_models_for(name, self._languages()) if name != DEFAULT else {}

    def _required_folder(self, name: str, model: HubModel) -> Path:
        if folder := self.folder_of(model):
            return folder
        raise StetError(f"{engine_label(name)} needs {model.name}: choose that engine again")

    def _is_chosen(self, name: str) -> bool:
        return self.picked == name

    def _note_device(self, name: str) -> None:
        self.device = name
        self.describe()

    def _is_chosen_device(self, name: str) -> bool:
        return self._settings.device == name

    def _use_device(self, name: str) -> None:
        self._settings.choose({DEVICE: name})
        self.reload()

    def _fetch_and_load(self, name: str, fetch: Fetch) -> None:
        ways = ways_to_retry(self._parent, fetch.model, partial(self._fetch_and_load, name), fetch)
        language = self._pretrained_models(name).get(fetch.model, "")
        job = fetch.job(partial(self._report_failure, ways), lambda _: self.pipeline(name, language))
        self._run_load_job(name, job)

    def _load_engine(self, name: str, model: HubModel | None) -> None:
        ways = dict[str, Callable[[], object]]()
        language = self._pretrained_models(name).get(model, "") if model else ""
        if model and not find_cached_model(model):
            ways = ways_to_retry(self._parent, model, partial(self._fetch_and_load, name))
        job = Job(
            "Loading the engine",
            lambda _: self.pipeline(name, language),
            on_error=lambda error: self._report_failure(ways, error_as_sentence(error)),
        )
        self._run_load_job(name, job)

    def _run_load_job(self, name: str, job: Job) -> None:
        """Run the job that loads an engine. If it succeeds, save the choice."""
        loading, on_end = (name, job), job.on_end

        def store_choice(_: object) -> None:
            self._settings.choose({ENGINE: name})
            if self._loading is loading and self._settings[ENGINE] == name:
                self._loading = None
                self.adopted.emit(engine_label(name))

        def revert_if_not_loaded() -> None:
            on_end()
            if self._loading is loading:
                self._loading = None
                self.dropped.emit()
                self.changed.emit()

        job.on_done, job.on_end, self._loading = store_choice, revert_if_not_loaded, loading
        self._notices.dismiss(_FAILURE_TOPIC)
        self._jobs.run(job)
        self.changed.emit()

    def _report_failure(self, ways: Mapping[str, Callable[[], object]], text: str) -> None:
        self._notices.post(
            text, {f"Use {engine_label(DEFAULT)}": partial(self.choose, DEFAULT), **ways}, _FAILURE_TOPIC
        )
