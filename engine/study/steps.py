"""The steps from a recording or a bare text to a restored project: transcribe, align, find speakers, restore.

They know nothing of a study's files. No step changes a word, and a speaker is given only where there is none.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from engine.audio.asr.transcriber import Transcriber
from engine.audio.asr.turns import TurnBuilder
from engine.audio.catalogue import SEGMENTATION
from engine.audio.diarization.needs import needs_aligning
from engine.errors import StetError
from engine.formats.projects.project import Project
from engine.models.hub import NotDownloaded
from engine.progress import Report
from engine.restore.request import Batch, Request
from engine.study.pairing import OTHER_WORDS, misfit
from engine.study.sentences import keys_of
from engine.study.summary import Summary, awaits_transcribing, summary_of
from engine.transcript.features import ALL_FEATURES
from engine.transcript.languages import languages_of
from engine.transcript.model import MarksBy, Transcript

if TYPE_CHECKING:
    from engine.audio.decoding import Recording
    from engine.restore.pipeline import Pipeline

_SAVE_SECONDS = 20
"""The most listening that a stop can cost."""
_FEWEST_SAMPLED, _MOST_SAMPLED = 20, 120
"""How many words are heard to tell whether a recording is that of a timed text."""
_LEAST_SHARED = 0.15
"""It is another's if the text has under this share of the runs of three words that are heard."""


class Step(StrEnum):
    TRANSCRIBING = "Transcribing"
    CHECKING = "Checking the recording of"
    LISTENING = "Listening"
    FINDING_SPEAKERS = "Finding speakers"
    RESTORING = "Restoring"
    EXPORTING = "Exporting"


Tell = Callable[[Step, float], object]
"""Is given the step, and how far that has got. It may raise, to stop the work."""


@dataclass
class Plan:
    """The models and the choices that all projects of a run share."""

    transcriber: Transcriber
    load_engine: Callable[[str], "Pipeline"]
    """Is given the language of the first text."""
    request: Request
    language: str | None = None
    finds_speakers: bool = True
    speaker_count: int | None = None
    listens: bool = False
    """Also to a recording that has a transcript."""
    _pipeline: "Pipeline | None" = None

    def pipeline(self, language: str) -> "Pipeline":
        self._pipeline = self._pipeline or self.load_engine(language)
        return self._pipeline


class WrongRecording(StetError):
    """The recording is not that of the text. The message is a reason, such as "it has other words"."""

    def __init__(self, reason: str, fingerprint: str) -> None:
        super().__init__(reason)
        self.reason, self.fingerprint = reason, fingerprint


@dataclass
class Steps:
    """Runs a project's remaining steps, saving after each."""

    plan: Plan
    project: Project
    save: Callable[[Project], object]
    tell: Tell
    warnings: list[str] = field(default_factory=list)
    _saved_at: float = field(default_factory=time.monotonic)

    def use_recording(self) -> None:
        """Transcribe, align and find the speakers, as far as each is due. Raises `WrongRecording`."""
        has_sound = self.project.audio is not None and self.project.audio.is_file()
        if self.project.audio and awaits_transcribing(self.project):
            self._transcribe()
        transcript = self.project.transcript
        if not any(turn.text.strip() for turn in transcript.turns):
            raise StetError("no speech was heard in the recording" if has_sound else "it has no text")
        labels = self.plan.finds_speakers and not any(turn.speaker for turn in transcript.turns)
        if has_sound and (labels or self.plan.listens):
            self._check_recording()
            if self.plan.listens or needs_aligning(transcript):
                self._listen()
            if labels:
                self._label()

    def restore(self) -> None:
        report, transcript = self._reporter(Step.RESTORING), self.project.transcript

        def take(batch: Batch) -> None:
            self.warnings += batch.warnings
            report(batch.progress)

        # Every feature is asked for, as in the window, so that a switch only has to filter.
        request = replace(self.plan.request, features=ALL_FEATURES, asr_result=self.project.asr_result)
        restored = self.plan.pipeline(languages_of(transcript).used[0]).restore(transcript, request, take)
        self._save(transcript=restored, is_restored=True, is_unread=True)

    @cached_property
    def _recording(self) -> "Recording":
        from engine.audio.decoding import probe

        return probe(self.project.audio or Path())

    def _transcribe(self) -> None:
        report, transcriber, before = self._reporter(Step.TRANSCRIBING), self.plan.transcriber, self.project
        built = TurnBuilder()

        def with_turns(transcript: Transcript) -> Transcript:
            kept = tuple(turn for turn in transcript.turns if turn.text.strip())
            return replace(transcript, turns=(*kept, *built.turns), marks_by=MarksBy.RECOGNISER)

        def save() -> None:
            self._save(
                transcript=with_turns(before.transcript),
                source=with_turns(before.source),
                asr_result=transcriber.asr_result,
            )

        language = before.transcript.language or self.plan.language
        earlier = before.asr_result if any(turn.text.strip() for turn in before.transcript.turns) else None
        if earlier and earlier.recording != self._recording.fingerprint:
            raise StetError("its recording was replaced before all of it was transcribed")
        for phrase in transcriber.phrases(self._recording, language, report, earlier):
            built.add(phrase)
            if time.monotonic() - self._saved_at > _SAVE_SECONDS:
                save()
        save()

    def _check_recording(self) -> None:
        recording, text = self._recording, summary_of(self.project)
        reason = misfit(text, Summary(seconds=recording.duration, fingerprint=recording.fingerprint))
        # An untimed text is compared with the whole hearing, when it is aligned.
        if not reason and text.seconds and not text.fingerprint and self._has_other_words():
            reason = OTHER_WORDS
        if reason:
            raise WrongRecording(reason, recording.fingerprint)

    def _has_other_words(self) -> bool:
        """Listens in the middle, since all interviews of a study may begin with the same words."""
        transcript, heard = self.project.transcript, list[str]()
        times = [time for turn in transcript.turns for time in (turn.begins, turn.ends) if time is not None]
        start, end = max((min(times) + max(times)) / 2 - 20, min(times)), max(times)
        language, report = languages_of(transcript).used[0], self._reporter(Step.CHECKING)
        try:
            for phrase in self.plan.transcriber.phrases(self._recording, language, report, after=start):
                heard += keys_of(" ".join(word.text for word in phrase.words if word.begins <= end)).split()
                if len(heard) >= _MOST_SAMPLED or any(word.begins > end for word in phrase.words):
                    break
        except NotDownloaded:
            self.warnings.append("With no speech model, Stet compared it with its recording only by length.")
        said, written = _triples(heard), _triples(keys_of(" ".join(t.text for t in transcript.turns)).split())
        return len(heard) >= _FEWEST_SAMPLED and len(said & written) < _LEAST_SHARED * len(said)

    def _listen(self) -> None:
        from engine.audio.alignment.from_asr import lacks_word_times, timed_from_asr

        transcriber, transcript, asr_result = (
            self.plan.transcriber,
            self.project.transcript,
            self.project.asr_result,
        )
        if not (
            asr_result and asr_result.is_finished and asr_result.recording == self._recording.fingerprint
        ):
            language = languages_of(transcript).used[0]
            earlier = asr_result if transcriber.made(asr_result, self._recording, language) else None
            for _ in transcriber.phrases(self._recording, language, self._reporter(Step.LISTENING), earlier):
                if time.monotonic() - self._saved_at > _SAVE_SECONDS:
                    self._save(asr_result=transcriber.asr_result)
            self._save(asr_result=transcriber.asr_result)
        if self.project.asr_result and lacks_word_times(transcript):
            try:
                timed = timed_from_asr(transcript, self.project.asr_result.words)
            except StetError as error:
                self.project = replace(self.project, asr_result=None)
                raise WrongRecording(OTHER_WORDS, self._recording.fingerprint) from error
            self._save(transcript=timed)

    def _label(self) -> None:
        from engine.audio.diarization.embedding import embed_speakers
        from engine.audio.diarization.labelling import find_speakers

        voices = self.project.voices
        if voices is None or voices.recording != self._recording.fingerprint:
            folder = self.plan.transcriber.find(SEGMENTATION)
            voices = embed_speakers(self._recording, folder, self._reporter(Step.FINDING_SPEAKERS))
        labelled = find_speakers(self.project.transcript, voices, self.plan.speaker_count)
        self._save(transcript=labelled, voices=voices)

    def _reporter(self, step: Step) -> Report:
        def report(share: float) -> None:
            self.tell(step, share)

        report(0.0)
        return report

    def _save(self, **changes: object) -> None:
        self.project = replace(self.project, **changes)  # type: ignore[arg-type]
        self.save(self.project)
        self._saved_at = time.monotonic()


def _triples(words: list[str]) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + 3]) for start in range(len(words) - 2)}
