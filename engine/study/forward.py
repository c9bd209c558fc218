"""Bringing each file of a study forward: transcribe, find the speakers, restore, export.

What is due is read from the files alone, and each step is saved. So a run that was stopped goes on where it
was, and a finished one has nothing to do.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from engine.audio.catalogue import SEGMENTATION
from engine.audio.hearings import Listener
from engine.audio.turns import TurnBuilder
from engine.audio.voices.needs import needs_aligning
from engine.errors import StetError
from engine.formats.projects.project import save_project
from engine.names.undecided import undecided_in
from engine.restore.request import Batch, Request
from engine.study.entries import Entry
from engine.study.exports import Exports
from engine.study.study import Study
from engine.study.summary import Stage, summary_of
from engine.transcript.features import ALL_FEATURES
from engine.transcript.languages import languages_of
from engine.transcript.model import MarksBy, Transcript

if TYPE_CHECKING:
    from engine.audio.decoding import Recording
    from engine.restore.pipeline import Pipeline

_SAVE_SECONDS = 20
"""The most listening that a stop can cost."""

Tell = Callable[[str, float], object]
"""Is given what is being done to the file, and how far that has got. It may raise, to stop the work."""


class Held(Exception):
    """The user has the file open."""


class Hold:
    """Keeps the run away from the project that is open. Once `take` returns, no save of it follows."""

    def __init__(self) -> None:
        self._lock, self.project = Lock(), ""

    def take(self, project: str) -> None:
        with self._lock:
            self.project = project

    @contextmanager
    def free(self, project: str) -> Iterator[None]:
        with self._lock:
            if project == self.project:
                raise Held
            yield


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    fault: StetError | None = None
    notes: tuple[str, ...] = ()
    has_undecided: bool = False
    """Its export may hold names that nobody has decided on."""


@dataclass
class Forwarding:
    study: Study
    listener: Listener
    load_engine: Callable[[str], "Pipeline"]
    """Is given the language of the first text."""
    request: Request
    exports: Exports | None
    hold: Hold = field(default_factory=Hold)
    _pipeline: "Pipeline | None" = None

    def bring(self, entry: Entry, tell: Tell) -> Outcome:
        """Raises `Held` if there is work on a project that is open."""
        try:
            work = _Work(self, entry, tell)
            if work.stage in (Stage.NOT_TRANSCRIBED, Stage.NOT_RESTORED):
                work.prepare()
            warning = None
            if self.exports:
                tell("Exporting", 1.0)
                self.exports.write(entry, work.project, work.fingerprint)
                options = replace(self.exports.options, features=work.project.features)
                if (listed := self.exports.gate.pseudonyms) is not None:
                    stem = self.exports.path_of(entry).stem
                    warning = undecided_in(work.project.transcript, listed, options, stem)
        except StetError as error:
            return Outcome(entry, error)
        return Outcome(entry, None, (*work.notes, *[f"{warning}."] * bool(warning)), bool(warning))

    def pipeline(self, language: str) -> "Pipeline":
        self._pipeline = self._pipeline or self.load_engine(language)
        return self._pipeline


class _Work:
    """One project on its way."""

    def __init__(self, run: Forwarding, entry: Entry, tell: Tell) -> None:
        self._run, self._entry, self._tell, self._settings = run, entry, tell, run.study.settings
        self.project, self.fingerprint = entry.load(run.study)
        self.notes = [f"{self.project.notice}."] if self.project.notice else []
        self.stage, self._saved = summary_of(self.project).stage, time.monotonic()

    def prepare(self) -> None:
        """Nothing here changes a word, and a speaker is given only where the text has none."""
        has_sound = self.project.audio is not None and self.project.audio.is_file()
        if self.stage is Stage.NOT_TRANSCRIBED:
            self._transcribe()
        if not any(turn.text.strip() for turn in self.project.transcript.turns):
            raise StetError("no speech was heard in the recording" if has_sound else "it has no text")
        unlabelled = not any(turn.speaker for turn in self.project.transcript.turns)
        labels = has_sound and unlabelled and self._settings.get("study.speakers", True)
        listens = has_sound and self._settings.get("study.listen", False)
        if listens or (labels and needs_aligning(self.project.transcript)):
            self._listen()
        if labels:
            self._label()
        self._restore()

    @cached_property
    def _recording(self) -> "Recording":
        from engine.audio.decoding import probe

        return probe(self.project.audio or Path())

    def _transcribe(self) -> None:
        report, listener, before, built = (
            self._reporter("Transcribing"),
            self._run.listener,
            self.project,
            TurnBuilder(),
        )

        def with_turns(transcript: Transcript) -> Transcript:
            kept = tuple(turn for turn in transcript.turns if turn.text.strip())
            return replace(transcript, turns=(*kept, *built.turns), marks_by=MarksBy.RECOGNISER)

        def save() -> None:
            self._save(
                transcript=with_turns(before.transcript),
                source=with_turns(before.source),
                hearing=listener.hearing,
            )

        language = before.transcript.language or self._run.study.language
        has_text = any(turn.text.strip() for turn in before.transcript.turns)
        for phrase in listener.phrases(
            self._recording, language, report, before.hearing if has_text else None
        ):
            built.add(phrase)
            if time.monotonic() - self._saved > _SAVE_SECONDS:
                save()
        save()

    def _listen(self) -> None:
        from engine.audio.heard_times import lacks_word_times, timed_by_hearing

        listener, transcript, hearing = self._run.listener, self.project.transcript, self.project.hearing
        if not (hearing and hearing.is_finished and hearing.recording == self._recording.fingerprint):
            language = languages_of(transcript).used[0]
            earlier = hearing if listener.made(hearing, self._recording, language) else None
            for _ in listener.phrases(self._recording, language, self._reporter("Listening"), earlier):
                if time.monotonic() - self._saved > _SAVE_SECONDS:
                    self._save(hearing=listener.hearing)
            self._save(hearing=listener.hearing)
        if self.project.hearing and lacks_word_times(transcript):
            self._save(transcript=timed_by_hearing(transcript, self.project.hearing.words))

    def _label(self) -> None:
        from engine.audio.voices.labelling import find_speakers
        from engine.audio.voices.listening import listen

        voices = self.project.voices
        if voices is None or voices.recording != self._recording.fingerprint:
            folder = self._run.listener.find(SEGMENTATION)
            voices = listen(self._recording, folder, self._reporter("Finding speakers"))
        count = self._settings.get("study.speaker_count", 0) or None
        self._save(transcript=find_speakers(self.project.transcript, voices, count), voices=voices)

    def _restore(self) -> None:
        report, transcript = self._reporter("Restoring"), self.project.transcript

        def take(batch: Batch) -> None:
            self.notes += batch.warnings
            report(batch.progress)

        # Every feature is asked for, as in the window, so that a switch only has to filter.
        request = replace(self._run.request, features=ALL_FEATURES, hearing=self.project.hearing)
        restored = self._run.pipeline(languages_of(transcript).used[0]).restore(transcript, request, take)
        self._save(transcript=restored, is_restored=True, is_unread=True)

    def _reporter(self, doing: str) -> Callable[[float], None]:
        def report(share: float) -> None:
            with self._run.hold.free(self._entry.project):
                self._tell(doing, share)

        report(0.0)
        return report

    def _save(self, **changes: object) -> None:
        self.project = replace(self.project, **changes)  # type: ignore[arg-type]
        with self._run.hold.free(self._entry.project):
            path = self._run.study.folder / self._entry.project
            self.fingerprint = save_project(self.project, path, self.fingerprint).fingerprint
        self._saved = time.monotonic()
