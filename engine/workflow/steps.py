"""Defines a workflow step, the plan that steps share, and the loop that runs them.

A front end builds a `Plan`, picks its steps from the other modules in this package, and stores each `Update`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from engine.audio.asr.transcriber import Transcriber
from engine.audio.asr.turns import Phrase
from engine.errors import StetError
from engine.formats.projects.project import Project
from engine.models.hub import HubModel
from engine.progress import Report, ignore
from engine.transcript.asr_result import AsrResult

if TYPE_CHECKING:
    from engine.audio.decoding import Recording


class Activity(StrEnum):
    """What the user is told while a step runs."""

    IDENTIFYING_LANGUAGE = "Finding the language"
    TRANSCRIBING = "Transcribing"
    VERIFYING = "Checking the recording"
    RECOGNISING = "Listening"
    ALIGNING = "Aligning"
    DIARIZING = "Finding speakers"
    RESTORING = "Restoring"
    EXPORTING = "Exporting"


class WrongRecording(StetError):
    """The recording does not contain the words of the project's text."""

    def __init__(self, recording: "Recording") -> None:
        super().__init__(f"{recording.path}: the transcript's words are not in this recording")


@dataclass
class Plan:
    """The models and choices that all steps of a run share. It also caches the current recording."""

    transcriber: Transcriber
    language: str | None = None
    """The language to transcribe in, unless a project sets its own. None means that it is detected."""
    identified: dict[Path | None, str] = field(default_factory=dict, init=False)
    """The language that was identified in each recording."""
    _recording: "Recording | None" = field(default=None, init=False)

    def recording(self, project: Project) -> "Recording":
        """Returns the project's recording. It is cached, so that consecutive steps decode it only once."""
        from engine.audio.decoding import probe

        if project.audio is None:
            raise StetError("it has no recording")
        if self._recording is None or self._recording.path != project.audio:
            return self.use_recording(probe(project.audio))
        return self._recording

    def use_recording(self, recording: "Recording") -> "Recording":
        """Caches a recording that the caller has already probed."""
        from engine.audio.decoding import with_cache

        self._recording = with_cache(recording)
        return self._recording

    def release_recording(self) -> None:
        """Frees the recording's decoded samples. A later step will decode the file again."""
        self._recording = None

    def asr_result(self, project: Project) -> AsrResult | None:
        """The project's ASR result, if it was made from the project's current recording."""
        result = project.asr_result
        return result if result and result.recording == self.recording(project).fingerprint else None

    def spoken_language(self, project: Project) -> str | None:
        return project.transcript.language or self.language or self.identified.get(project.audio)


@dataclass(frozen=True)
class Update:
    project: Project
    """The project with the step's work so far."""
    is_partial: bool = False
    """True if more updates of this step follow. Storing a partial update lets a stopped run resume."""
    phrase: Phrase | None = None
    """The phrase that was just transcribed. The window appends it to the text that the user is editing."""
    summary: str = ""
    """The step's result, in sentences for the user."""
    warnings: tuple[str, ...] = ()


@dataclass(eq=False)
class Step(ABC):
    activity: ClassVar[Activity]
    when: Callable[[Project], bool] | None = field(default=None, kw_only=True)
    """An optional extra condition. The step is skipped if this returns false."""

    def is_due(self, project: Project) -> bool:
        """Whether the step should run on this project."""
        return (self.when is None or self.when(project)) and self.has_work(project)

    def has_work(self, project: Project) -> bool:
        """Whether the project still lacks what this step adds. Subclasses override it."""
        return True

    def models(self, project: Project) -> list[HubModel]:
        """Returns the models that `run` needs. If `run` is bound to fail, raises now, before any download."""
        return []

    @abstractmethod
    def run(self, project: Project, report: Report) -> Iterator[Update]:
        """Does the work and yields the changed project. Text that already exists is never altered."""


def run_steps(
    steps: Iterable[Step], project: Project, begin: Callable[[Activity], Report] = lambda _: ignore
) -> Iterator[Update]:
    """Runs each step that is due, on the result of those before it. Calls `begin` as each one starts."""
    for step in steps:
        if step.is_due(project):
            for update in step.run(project, begin(step.activity)):
                project = update.project
                yield update


def models_for(steps: Iterable[Step], project: Project) -> list[HubModel]:
    """Returns the models needed by the steps that will run on this project, without duplicates."""
    return list(
        dict.fromkeys(model for step in steps if step.is_due(project) for model in step.models(project))
    )
