"""Process All: runs the remaining steps on each row of a study, saves its project and exports it.

The remaining steps are worked out from the files alone, and the project is saved after each step. So a
stopped run resumes where it left off, and repeating a finished run does nothing.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from engine.audio.asr.transcriber import Transcriber
from engine.errors import StetError
from engine.formats.projects.project import Fingerprint, Project, save_project
from engine.models.hub import HubModel
from engine.names.gate import HeldBack
from engine.progress import Report
from engine.storage.atomic import read_error
from engine.study.entries import Entry
from engine.study.export_watch import Withdrawal
from engine.study.exports import AwaitsMerging, Exports
from engine.study.left_out import left_out_of, update_left_out_after_renames
from engine.study.pairing import OTHER_WORDS, obvious_mismatch_reason, pair_key
from engine.study.settings import EXPORTS_ALL, FINDS_SPEAKERS, LEFT_OUT, LISTENS, MISMATCHES, SPEAKER_COUNT
from engine.study.study import Study
from engine.study.summary import Summary, summary_of
from engine.study.voices import StudyVoices
from engine.transcript.features import ENGINE_FEATURES
from engine.workflow.diarization import Diarize, needs_aligning
from engine.workflow.recognition import Recognise, VerifyRecording, transcription_steps
from engine.workflow.restoring import Restore
from engine.workflow.steps import Activity, Plan, Step, WrongRecording, run_steps

if TYPE_CHECKING:
    from engine.restore.pipeline import Pipeline

_SAVE_SECONDS = 20
"""Seconds between saves of a step's partial result. Stopping a run loses at most this much work."""
_WEIGHT_OF_TEXT = 20
"""In the progress bar, restoring and exporting a text counts as much as this many seconds of ASR audio."""
_SLOW_ACTIVITIES = (Activity.TRANSCRIBING, Activity.RECOGNISING)


class ProjectIsOpen(Exception):
    """The run must skip a project for now, because the user has it open in the editor."""


class OpenProjectLock:
    """Keeps a run from saving the project that is open in the editor.

    After `mark_open` returns, the run will not save that project again.
    """

    def __init__(self) -> None:
        self._lock, self.project = Lock(), ""

    def mark_open(self, project: str) -> None:
        """Records that the editor has opened `project`, after waiting for any save in progress."""
        with self._lock:
            self.project = project

    @contextmanager
    def unless_open(self, project: str) -> Iterator[None]:
        """Holds the lock for a `with` block. Raises `ProjectIsOpen` if the editor has `project` open."""
        with self._lock:
            if project == self.project:
                raise ProjectIsOpen
            yield


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    fault: StetError | None = None
    notes: tuple[str, ...] = ()
    is_held_back: bool = False
    """Whether the row was not exported, because it has names that the user has not decided on."""


@dataclass
class RunSummary:
    """The results of a whole run, apart from each row's `Outcome`."""

    left_open: list[Entry] = field(default_factory=list)
    """The rows that were skipped because they were open in the editor, both at first and when retried."""
    others: list[str] = field(default_factory=list)
    """The files in Exports that this run did not write, and that may therefore contain real names."""
    withdrawal: Withdrawal = field(default_factory=Withdrawal)


class Progress(NamedTuple):
    entry: Entry
    activity: Activity
    share: float
    """The progress of the whole run, from 0 to 1."""


@dataclass
class _ProjectRun:
    """Runs steps on one row's project, saving after each. Raises `ProjectIsOpen` if the user opens it."""

    entry: Entry
    path: Path
    project: Project
    fingerprint: Fingerprint
    open_project_lock: OpenProjectLock
    on_progress: Callable[[Activity, float], object]
    notes: list[str] = field(default_factory=list)

    def run(self, steps: Sequence[Step]) -> None:
        saved_at = time.monotonic()
        for update in run_steps(steps, self.project, self._start_reporting):
            self.project = update.project
            self.notes += update.warnings
            if not update.is_partial or time.monotonic() - saved_at > _SAVE_SECONDS:
                self.save()
                saved_at = time.monotonic()

    def save(self) -> None:
        with self.open_project_lock.unless_open(self.entry.project):
            self.fingerprint = save_project(self.project, self.path, self.fingerprint).fingerprint

    def _start_reporting(self, activity: Activity) -> Report:
        def report(share: float) -> None:
            with self.open_project_lock.unless_open(self.entry.project):
                self.on_progress(activity, share)

        report(0.0)
        return report


class StudyRun:
    """One run of Process All. Creating it raises StetError if the study's settings or lists are damaged."""

    def __init__(
        self,
        study: Study,
        entries: Sequence[Entry],
        transcriber: Transcriber,
        load_engine: Callable[[str], "Pipeline"],
    ) -> None:
        """`entries` must hold all the study's rows, including those that the user has left out."""
        study.reload()
        update_left_out_after_renames(study, entries)
        settings = study.settings
        self._study, self._entries, self.open_project_lock = study, entries, OpenProjectLock()
        self._left_out: tuple[dict[str, str], set[Entry]] = {}, set()
        """A cache: the last seen value of the `LEFT_OUT` setting, and the rows that it leaves out."""
        self._finds_speakers, self._recognises_all = settings[FINDS_SPEAKERS], settings[LISTENS]
        self._plan = plan = Plan(transcriber, study.language)
        self._transcription = transcription_steps(plan)
        self._audio_steps = [
            VerifyRecording(plan, when=self._uses_recording),
            Recognise(plan, accepts_any_model=True, when=self._needs_asr),
            Diarize(plan, settings[SPEAKER_COUNT] or None, when=self._needs_speakers),
        ]
        # As in the window, features that are off are requested too, so switching one on needs no new Restore.
        self._restore = Restore(load_engine, replace(study.request(), features=ENGINE_FEATURES))
        self._exports = Exports(study, entries) if settings[EXPORTS_ALL] else None
        self._voices = StudyVoices(study)
        self._due_steps_cache: dict[Entry, dict[Activity, list[HubModel]]] = {}

    def models(self, entry: Entry) -> list[HubModel]:
        """Returns the speech models that the row needs. Identifying its language may add more later."""
        return [model for models in self._due_steps_and_models(entry).values() for model in models]

    def process_all(
        self,
        entries: Sequence[Entry],
        on_progress: Callable[[Progress], object],
        on_outcome: Callable[[Outcome], object],
        *,
        anyway: bool = False,
    ) -> RunSummary:
        """Processes the rows, passing progress to `on_progress` and each row's outcome to `on_outcome`.

        `on_progress` may raise an exception to stop the run. With `anyway`, rows are exported even if they
        have undecided names.
        """
        weights = {entry: self._progress_weight(entry) for entry in entries}
        total, done, within_row = sum(weights.values()), 0.0, 0.0

        def report_row_progress(activity: Activity, share: float) -> None:
            nonlocal within_row
            if activity in _SLOW_ACTIVITIES:
                within_row = max(within_row, 0.9 * share * weights[entry])
            on_progress(Progress(entry, activity, (done + within_row) / total))

        with suppress(StetError):  # Each row that has voices reports this error in a note.
            self._voices.sync_with_entries(self._entries)
        if self._exports:
            self._exports.begin()
        for _ in range(2):  # Make two passes, so that a project that was open in the first gets another try.
            left_open = []
            for entry in entries:
                if self._is_left_out(entry):
                    continue
                within_row = 0.0
                try:
                    on_outcome(self._process_entry(entry, report_row_progress, anyway))
                    done += weights[entry]
                except ProjectIsOpen:
                    left_open.append(entry)
            entries = left_open
        if self._exports is None:
            return RunSummary(left_open)
        others = self._exports.finish(left_out_of(self._study, self._entries))
        return RunSummary(left_open, others, self._exports.withdrawal)

    def _needs_speakers(self, project: Project) -> bool:
        return self._finds_speakers and not any(turn.speaker for turn in project.transcript.turns)

    def _uses_recording(self, project: Project) -> bool:
        return self._recognises_all or self._needs_speakers(project)

    def _needs_asr(self, project: Project) -> bool:
        return self._recognises_all or (self._needs_speakers(project) and needs_aligning(project.transcript))

    def _due_steps_and_models(self, entry: Entry) -> dict[Activity, list[HubModel]]:
        """Maps each audio step that the row still needs to the models that the step uses."""
        if entry not in self._due_steps_cache:
            self._due_steps_cache[entry] = {}
            if entry.recording and entry.summary.stage.is_due:
                # Ignore the error here. It occurs again, and is reported, when the row is processed.
                with suppress(StetError, OSError):
                    project, _ = entry.load(self._study)
                    due = (it for it in (*self._transcription, *self._audio_steps) if it.is_due(project))
                    self._due_steps_cache[entry] = {step.activity: step.models(project) for step in due}
        return self._due_steps_cache[entry]

    def _progress_weight(self, entry: Entry) -> float:
        is_slow = any(activity in _SLOW_ACTIVITIES for activity in self._due_steps_and_models(entry))
        return _WEIGHT_OF_TEXT + (entry.summary.seconds if is_slow else 0)

    def _is_left_out(self, entry: Entry) -> bool:
        """Whether the row is left out now. The user may change that during the run."""
        if (listed := self._study.settings[LEFT_OUT]) != self._left_out[0]:
            self._left_out = listed, set(left_out_of(self._study, self._entries))
        return entry in self._left_out[1]

    def _process_entry(
        self, entry: Entry, on_progress: Callable[[Activity, float], object], anyway: bool
    ) -> Outcome:
        """Runs a row's remaining steps and exports it. Raises `ProjectIsOpen` if it needs work while open."""
        notes, path = list[str](), self._study.folder / entry.project
        self._plan.release_recording()
        try:
            row = _ProjectRun(
                entry, path, *entry.load(self._study), self.open_project_lock, on_progress, notes
            )
            if row.project.notice:
                notes.append(f"{row.project.notice}.")
            if summary_of(row.project).stage.is_due:
                self._run_steps(row)
            self._propose_names(row)
            if self._exports:
                on_progress(Activity.EXPORTING, 1.0)
                self._exports.write(entry, row.project, row.fingerprint, anyway=anyway)
        except HeldBack:
            return Outcome(entry, None, tuple(notes), is_held_back=True)
        except AwaitsMerging as waiting:
            notes.append(f"{waiting}.")
        except StetError as error:
            return Outcome(entry, error)
        except OSError as error:
            return Outcome(entry, read_error(Path(error.filename or path), error))
        return Outcome(entry, None, tuple(notes))

    def _propose_names(self, row: _ProjectRun) -> None:
        """Suggests names for the row's speakers, by matching their voices with those named in the study."""
        try:
            proposed = self._voices.transcript_with_name_proposals(row.project)
        except StetError as error:
            row.notes.append(f"No names are proposed for its voices. {error}.")
            return
        if proposed is not row.project.transcript:
            row.project = replace(row.project, transcript=proposed)
            # The window proposes the names itself in the project that it has open.
            with suppress(ProjectIsOpen):
                row.save()

    def _run_steps(self, row: _ProjectRun) -> None:
        has_sound = row.project.audio is not None and row.project.audio.is_file()
        row.run(self._transcription)
        if not row.project.has_text:
            raise StetError("no speech was heard in the recording" if has_sound else "it has no text")
        if has_sound and self._uses_recording(row.project):
            self._run_audio_steps(row)
        row.run([self._restore])

    def _run_audio_steps(self, row: _ProjectRun) -> None:
        """Runs the steps that use the recording, or adds a note to the row if it doesn't match the text."""
        recording, text = self._plan.recording(row.project), summary_of(row.project)
        sound = Summary(seconds=recording.duration, fingerprint=recording.fingerprint)
        if reason := obvious_mismatch_reason(text, sound):
            # Unlink the recording only from a new project. In a saved one, the user may have chosen it.
            if row.entry.file != row.entry.project:
                row.project = replace(row.project, audio=None)
        else:
            try:
                row.run(self._audio_steps)
            except WrongRecording:
                reason, settings = OTHER_WORDS, self._study.settings
                settings[MISMATCHES] = [*settings[MISMATCHES], pair_key(text, sound)]
                row.project = replace(row.project, audio=None, asr_result=None)
        if reason:
            row.notes.append(f"{recording.path.name} is not used with it, since {reason}.")
