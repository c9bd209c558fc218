"""Bringing each row of a study forward: running its steps, saving its project, and exporting it.

What is due is read from the files alone, and each step is saved. So a run that was stopped goes on where it
was, and a finished one has nothing to do.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from engine.audio.asr.transcriber import Transcriber
from engine.errors import StetError
from engine.formats.projects.project import ABSENT, Project, save_project
from engine.names.gate import HeldBack
from engine.storage.atomic import cannot_read
from engine.study.entries import Entry
from engine.study.export_watch import Withdrawal
from engine.study.exports import Exports
from engine.study.left_out import follow_left_out, left_out_of
from engine.study.pairing import OTHER_WORDS, pair_key
from engine.study.settings import EXPORTS_ALL, FINDS_SPEAKERS, LEFT_OUT, LISTENS, MISMATCHES, SPEAKER_COUNT
from engine.study.steps import Plan, Step, Steps, Tell, WrongRecording
from engine.study.study import Study
from engine.study.summary import Summary, summary_of

if TYPE_CHECKING:
    from engine.restore.pipeline import Pipeline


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
    is_held_back: bool = False
    """It has names that nobody has decided on, so it was not exported."""


@dataclass
class Ending:
    """What there is to say of a run besides its outcomes."""

    left_open: list[Entry] = field(default_factory=list)
    """Those that the user had open whenever their turn came."""
    others: list[str] = field(default_factory=list)
    """The files among the exports that the run can't vouch for."""
    withdrawal: Withdrawal = field(default_factory=Withdrawal)


class Forwarding:
    """One run. It raises StetError at once if the study's settings or lists are not to be trusted."""

    def __init__(
        self,
        study: Study,
        entries: Sequence[Entry],
        transcriber: Transcriber,
        load_engine: Callable[[str], "Pipeline"],
    ) -> None:
        """`entries` are all of the study's, with those that are left out."""
        study.reload()
        follow_left_out(study, entries)
        settings = study.settings
        self._study, self._entries, self.hold = study, entries, Hold()
        self._left_out: tuple[dict[str, str], set[Entry]] = {}, set()
        """The setting as it was last seen, and the rows that it leaves out."""
        self._plan = Plan(
            transcriber,
            load_engine,
            study.request(),
            study.language,
            settings[FINDS_SPEAKERS],
            settings[SPEAKER_COUNT] or None,
            settings[LISTENS],
        )
        self._exports = Exports(study, entries) if settings[EXPORTS_ALL] else None

    def bring_all(
        self,
        entries: Sequence[Entry],
        tell: Callable[[Entry, Step, float], object],
        take: Callable[[Outcome], object],
        *,
        anyway: bool = False,
    ) -> Ending:
        """With `anyway`, the names that are undecided now hold back none of these exports, now or later."""
        if self._exports:
            self._exports.begin()
        for _ in range(2):  # One that is open gets a second turn at the end.
            left_open = []
            for entry in entries:
                if not self._is_left_out(entry):
                    try:
                        take(self._bring(entry, partial(tell, entry), anyway))
                    except Held:
                        left_open.append(entry)
            entries = left_open
        if self._exports is None:
            return Ending(left_open)
        others = self._exports.finish(left_out_of(self._study, self._entries))
        return Ending(left_open, others, self._exports.withdrawal)

    def _is_left_out(self, entry: Entry) -> bool:
        """The user may leave a row out while the run goes on."""
        if (listed := self._study.settings[LEFT_OUT]) != self._left_out[0]:
            self._left_out = listed, set(left_out_of(self._study, self._entries))
        return entry in self._left_out[1]

    def _bring(self, entry: Entry, tell: Tell, anyway: bool) -> Outcome:
        """Raises `Held` if there is work on a project that is open."""
        notes, path = list[str](), self._study.folder / entry.project
        fingerprint = ABSENT

        def save(project: Project) -> None:
            nonlocal fingerprint
            with self.hold.free(entry.project):
                fingerprint = save_project(project, path, fingerprint).fingerprint

        def tell_if_free(step: Step, share: float) -> None:
            with self.hold.free(entry.project):
                tell(step, share)

        try:
            project, fingerprint = entry.load(self._study)
            if project.notice:
                notes.append(f"{project.notice}.")
            if summary_of(project).stage.is_due:
                project = self._run_steps(entry, Steps(self._plan, project, save, tell_if_free, notes))
            if self._exports:
                tell(Step.EXPORTING, 1.0)
                self._exports.write(entry, project, fingerprint, anyway=anyway)
        except HeldBack:
            return Outcome(entry, None, tuple(notes), is_held_back=True)
        except StetError as error:
            return Outcome(entry, error)
        except OSError as error:
            return Outcome(entry, cannot_read(Path(error.filename or path), error))
        return Outcome(entry, None, tuple(notes))

    def _run_steps(self, entry: Entry, steps: Steps) -> Project:
        try:
            steps.use_recording()
        except WrongRecording as wrong:
            project = steps.project
            steps.warnings.append(f"{Path(project.audio or '').name} is not used with it, since {wrong}.")
            if wrong.reason == OTHER_WORDS:
                key = pair_key(summary_of(project), Summary(fingerprint=wrong.fingerprint))
                self._study.settings[MISMATCHES] = [*self._study.settings[MISMATCHES], key]
            # A link that the user may have made stays, unless it is plainly wrong.
            if wrong.reason == OTHER_WORDS or entry.file != entry.project:
                steps.project = replace(project, audio=None)
        steps.restore()
        return steps.project
