"""The step that gives each word its time: by forced alignment for English, and otherwise by Whisper's ASR."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from engine.audio.catalogue import ALIGNER, DEFAULT_WHISPER
from engine.errors import StetError, counted
from engine.formats.projects.project import Project
from engine.models.hub import HubModel
from engine.progress import Report
from engine.text.language_codes import names_of
from engine.text.records import ENGLISH
from engine.transcript.languages import languages_of
from engine.workflow.recognition import Recognise, timed_by_asr
from engine.workflow.steps import Activity, Plan, Step, Update, WrongRecording

if TYPE_CHECKING:
    from engine.arrays import Floats

_MODEL_SHARE = 0.97
"""The share of the work that running the model takes."""


@dataclass(eq=False)
class Align(Step):
    """For one project. Running it again on an edited text is quick, as the model's output is kept."""

    activity = Activity.ALIGNING
    plan: Plan
    _emissions: "Floats | None" = field(default=None, init=False)

    def models(self, project: Project) -> list[HubModel]:
        from engine.audio.alignment.forced import require_words

        if _has_english(project):
            require_words(project.transcript)
            return [ALIGNER]
        if not any(sign.isalnum() for turn in project.transcript.turns for sign in turn.text):
            raise StetError("the transcript has no words to align")
        return self._recognise().models(project)

    def run(self, project: Project, report: Report) -> Iterator[Update]:
        # A faulty recording or text is reported before any model loads.
        self.plan.recording(project)
        self.models(project)
        yield self._forced(project, report) if _has_english(project) else self._by_asr(project, report)

    def _forced(self, project: Project, report: Report) -> Update:
        from engine.audio.alignment.emissions import emissions
        from engine.audio.alignment.forced import timed, untimed_words

        recording, transcriber = self.plan.recording(project), self.plan.transcriber
        if self._emissions is None:
            from engine.models.device import require_device

            require_device(transcriber.device)
            self._emissions = emissions(
                recording,
                transcriber.find(ALIGNER),
                transcriber.device,
                lambda share: report(share * _MODEL_SHARE),
                transcriber.warn,
            )
        aligned = timed(
            project.transcript,
            self._emissions,
            lambda share: report(_MODEL_SHARE + share * (1 - _MODEL_SHARE)),
        )
        if aligned is None:
            raise WrongRecording(recording)
        summary = _missing(untimed_words(aligned))
        if others := [code for code in languages_of(aligned).used if code != ENGLISH.code]:
            summary += f" Align timed the English, and passed over the text in {names_of(others)}."
        # The ASR result of another recording would not fit the new times.
        project = replace(project, transcript=aligned, asr_result=self.plan.asr_result(project))
        return Update(project, summary=summary.strip())

    def _by_asr(self, project: Project, report: Report) -> Update:
        from engine.audio.alignment.from_asr import untimed_words

        for update in self._recognise().run(project, report):
            project = replace(project, asr_result=update.project.asr_result)
        aligned = timed_by_asr(self.plan, project)
        return Update(replace(project, transcript=aligned), summary=_missing(untimed_words(aligned)))

    def _recognise(self) -> Recognise:
        whisper = replace(self.plan.transcriber, model=DEFAULT_WHISPER, glossary=())
        return Recognise(self.plan.with_transcriber(whisper), accepts_any_model=True)


def _has_english(project: Project) -> bool:
    return ENGLISH.code in languages_of(project.transcript).used


def _missing(count: int) -> str:
    return f"{counted(count, 'word')} could not be found in the recording." if count else ""
