"""Choosing and loading the engine for Restore. Nothing is downloaded before the user has agreed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from editor.shell.commands import Command
from editor.shell.downloads import ModelFetch, ask_to_fetch, error_as_sentence, retry_choices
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
_AGREEMENT_ENGINE = "agreement"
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
    load_succeeded = Signal(str)
    """The chosen engine has loaded and the choice is saved. It carries the engine's label."""
    load_failed = Signal()
    """The chosen engine, or the model that Grammar needs, failed to download or load."""
    device_found = Signal(str)
    description_changed = Signal(str, str)
    """Emitted with the engine's description and its device's name, for the Settings dialog."""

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
        self.device_found.connect(self._set_device_name)
        self.changed.connect(self.emit_description)

    @property
    def effective_name(self) -> str:
        """The engine that Restore runs: `selected_name`, unless a study replaces Fast with its own engine."""
        return (
            self._settings.study.engine_for(self.selected_name)
            if self._settings.study
            else self.selected_name
        )

    @property
    def selected_name(self) -> str:
        """The engine that the user selected, even if it is still loading."""
        return self._loading[0] if self._loading else self._settings[ENGINE]

    @property
    def listed_engines(self) -> dict[str, EngineDescription]:
        """The engines in the toolbar's list: the usual ones, plus the current one if it isn't among them."""
        usual = (name for name, item in ENGINES.items() if item.in_window and name != _AGREEMENT_ENGINE)
        return {name: ENGINES[name] for name in (*usual, self.selected_name) if name in ENGINES}

    def emit_description(self) -> None:
        about = (
            ENGINES[self.selected_name].about
            if self.selected_name in ENGINES
            else f"The engine in {self.selected_name}."
        )
        self.description_changed.emit(about, self.device)

    def commands(self, open_list: Callable[[], None]) -> Iterator[Command]:
        choice = partial(Command, enabled=lambda: self._jobs.visible_job is None, needs_transcript=False)
        for name, item in ENGINES.items():
            if item.in_window or name == self.selected_name:
                is_chosen = partial(self._is_selected_engine, name)
                yield choice(f"engine.{name}", item.label, partial(self.choose, name), checked=is_chosen)
        yield choice(
            "engine.folder",
            "Trained engine…",
            self.ask_for_trained_engine,
            checked=lambda: self.selected_name not in ENGINES,
        )
        for name, label in DEVICES.items():
            use, is_used = partial(self._use_device, name), partial(self._is_chosen_device, name)
            yield choice(f"device.{name}", label, use, checked=is_used)
        yield choice("engine.choose", "Choose &Engine…", open_list, "Alt+Shift+E", "Review", 5)

    def folder_of(self, model: HubModel) -> Path | None:
        """Return the model's folder in the cache, or the one that the user picked in an older release."""
        picked = self._settings[Setting(f"engine.folder.{model.repository}", "")]
        return find_cached_model(model) or (Path(picked) if picked and Path(picked).is_dir() else None)

    def missing_models(self, name: str) -> list[HubModel]:
        """Return the models to download before the engine can restore the open transcript."""
        return [model for model in self._pretrained_models(name) if not self.folder_of(model)]

    def unsupported_features(self, languages: Sequence[str]) -> dict[Feature, str]:
        """Map each feature that the engine lacks in all these languages to a message that says so."""
        with suppress(StetError):
            reason = f"This engine does not suggest these in {language_names(languages)}"
            return dict.fromkeys(EngineFolder.of(self.effective_name).unsupported_features(languages), reason)
        return {}

    def pipeline(self, name: str, language: str = "") -> "Pipeline":
        """Return the engine's pipeline, loading it unless it is cached.

        Call this only on the model thread.
        """
        device = self._settings.device
        if name not in self._loaded or device != self._loaded_device:
            from engine.workflow.loading import load_engine

            loaded = load_engine(name, device, None, language, partial(self._required_folder, name))
            self._loaded, self._loaded_device = {name: loaded}, device
        self.device_found.emit(self._loaded[name].device_name)
        return self._loaded[name]

    def warm_up(self) -> None:
        """Load the engine in the background. Any error is shown only when the user clicks Restore."""
        name = self.effective_name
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

    def ensure_engine_ready(self) -> bool:
        """Return whether Restore can start. If the engine's model is missing, ask the user for it first."""
        is_ready = self.selected_name == DEFAULT or (
            self.effective_name in self._loaded and not self.missing_models(self.effective_name)
        )
        if self._loading is None and not is_ready:
            self.choose(self.effective_name)
            return self._loading is not None
        return True

    def ensure_grammar_model(self) -> bool:
        """Whether a Restore with Grammar may be queued. If RoBERTa is missing, the user is asked first."""
        if ENGLISH.code not in self._languages() or self.folder_of(ROBERTA_BASE):
            return True
        if not (fetch := ask_to_fetch(self._parent, Feature.GRAMMAR.label, ROBERTA_BASE)):
            return False

        def report_failure(text: str) -> None:
            self._notices.post(text, topic=_FAILURE_TOPIC)
            self.load_failed.emit()

        self._notices.dismiss(_FAILURE_TOPIC)
        self._jobs.run(fetch.make_job(report_failure))
        return True

    def choose(self, name: str) -> None:
        """Switch to this engine, asking the user first about any model that it needs and lacks."""
        bases, missing = self._pretrained_models(name), self.missing_models(name)
        if not missing:
            self._load_engine(name, next(iter(bases), None))
        for model in missing:
            language = f"For {language_name(bases[model])}, the" if model is XLM_ROBERTA else "The"
            if not (fetch := ask_to_fetch(self._parent, f"{language} {engine_label(name)} engine", model)):
                break
            self._fetch_and_load(name, fetch)

    def ask_for_trained_engine(self) -> None:
        title, start = (
            "Choose a Folder Made by stet train",
            "" if self.selected_name in ENGINES else self.effective_name,
        )
        if folder := QFileDialog.getExistingDirectory(self._parent, title, start):
            self.choose(folder)

    def _pretrained_models(self, name: str) -> dict[HubModel, str]:
        # Detecting languages takes time, and the Fast engine needs no pretrained model for any of them.
        return pretrained_models_for(name, self._languages()) if name != DEFAULT else {}

    def _required_folder(self, name: str, model: HubModel) -> Path:
        if folder := self.folder_of(model):
            return folder
        raise StetError(f"{engine_label(name)} needs {model.name}: choose that engine again")

    def _is_selected_engine(self, name: str) -> bool:
        return self.selected_name == name

    def _set_device_name(self, name: str) -> None:
        self.device = name
        self.emit_description()

    def _is_chosen_device(self, name: str) -> bool:
        return self._settings.device == name

    def _use_device(self, name: str) -> None:
        self._settings.store_choice({DEVICE: name})
        self.reload()

    def _fetch_and_load(self, name: str, fetch: ModelFetch) -> None:
        retry_buttons = retry_choices(self._parent, fetch.model, partial(self._fetch_and_load, name), fetch)
        language = self._pretrained_models(name).get(fetch.model, "")
        job = fetch.make_job(
            partial(self._report_failure, retry_buttons), lambda _: self.pipeline(name, language)
        )
        self._run_load_job(name, job)

    def _load_engine(self, name: str, model: HubModel | None) -> None:
        retry_buttons = dict[str, Callable[[], object]]()
        language = self._pretrained_models(name).get(model, "") if model else ""
        if model and not find_cached_model(model):
            retry_buttons = retry_choices(self._parent, model, partial(self._fetch_and_load, name))
        job = Job(
            "Loading the engine",
            lambda _: self.pipeline(name, language),
            on_error=lambda error: self._report_failure(retry_buttons, error_as_sentence(error)),
        )
        self._run_load_job(name, job)

    def _run_load_job(self, name: str, job: Job) -> None:
        """Run the job that loads an engine. If it succeeds, save the choice."""
        loading, on_end = (name, job), job.on_end

        def store_choice(_: object) -> None:
            self._settings.store_choice({ENGINE: name})
            if self._loading is loading and self._settings[ENGINE] == name:
                self._loading = None
                self.load_succeeded.emit(engine_label(name))

        def revert_if_not_loaded() -> None:
            on_end()
            if self._loading is loading:
                self._loading = None
                self.load_failed.emit()
                self.changed.emit()

        job.on_done, job.on_end, self._loading = store_choice, revert_if_not_loaded, loading
        self._notices.dismiss(_FAILURE_TOPIC)
        self._jobs.run(job)
        self.changed.emit()

    def _report_failure(self, retry_buttons: Mapping[str, Callable[[], object]], text: str) -> None:
        self._notices.post(
            text,
            {f"Use {engine_label(DEFAULT)}": partial(self.choose, DEFAULT), **retry_buttons},
            _FAILURE_TOPIC,
        )
