"""What a step is, what the steps of a run share, and the loop that runs them. It imports no model.

A front end builds a `Plan`, takes its steps from the modules beside this one, and stores each `Update`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from copy import copy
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
    """The recording is not that of the project's text."""

    def __init__(self, recording: "Recording") -> None:
        super().__init__(f"{recording.path}: the transcript's words are not in this recording")


@dataclass
class Plan:
    """The models and choices that all steps of a run share, and the one recording that is in use."""

    transcriber: Transcriber
    language: str | None = None
    """The language to transcribe in, unless a project has its own. With None it is identified."""
    identified: dict[Path | None, str] = field(default_factory=dict, init=False)
    """The language that was identified in each recording."""
    _recording: "Recording | None" = field(default=None, init=False)

    def recording(self, project: Project) -> "Recording":
        """The project's recording. Steps that ask for it in a row share its decoded samples."""
        from engine.audio.decoding import probe

        if project.audio is None:
            raise StetError("it has no recording")
        if self._recording is None or self._recording.path != project.audio:
            return self.use_recording(probe(project.audio))
        return self._recording

    def use_recording(self, recording: "Recording") -> "Recording":
        """Use a recording that has been probed already."""
        from engine.audio.decoding import with_cache

        self._recording = with_cache(recording)
        return self._recording

    def with_transcriber(self, transcriber: Transcriber) -> "Plan":
        """A copy that shares the recording's decoded samples."""
        plan = copy(self)
        plan.transcriber = transcriber
        return plan

    def release_recording(self) -> None:
        """Free the decoded samples. The next step reads the file anew."""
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
    """The words that were just appended, for a front end whose user edits the text meanwhile."""
    summary: str = ""
    """The step's result, in sentences for the user."""
    warnings: tuple[str, ...] = ()


@dataclass(eq=False)
class Step(ABC):
    activity: ClassVar[Activity]
    when: Callable[[Project], bool] | None = field(default=None, kw_only=True)
    """A further condition for the step to be due."""

    def is_due(self, project: Project) -> bool:
        return (self.when is None or self.when(project)) and self.has_work(project)

    def has_work(self, project: Project) -> bool:
        return True

    def models(self, project: Project) -> list[HubModel]:
        """The downloads that `run` needs. Raises if the step is bound to fail, to spare the download."""
        return []

    @abstractmethod
    def run(self, project: Project, report: Report) -> Iterator[Update]:
        """Do the work, telling `report` of its progress. Existing text is never altered."""


def run_steps(
    steps: Iterable[Step], project: Project, begin: Callable[[Activity], Report] = lambda _: ignore
) -> Iterator[Update]:
    """Run each step that is due, on the result of those before it. `begin` is called as each starts."""
    for step in steps:
        if step.is_due(project):
            for update in step.run(project, begin(step.activity)):
                project = update.project
                yield update


def models_for(steps: Iterable[Step], project: Project) -> list[HubModel]:
    """The downloads that the steps which are due need, each once."""
    return list(
        dict.fromkeys(model for step in steps if step.is_due(project) for model in step.models(project))
    )


def run_to_completion(steps: Iterable[Step], project: Project) -> Project:
    """The project after all the steps, for a caller that shows no progress."""
    for update in run_steps(steps, project):
        project = update.project
    return project
