"""Runs Restore on a background thread, and applies its suggestions while the user keeps working."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from threading import Semaphore

from PySide6.QtCore import QObject, Signal

from editor.page.editable import EditablePage
from editor.restore.engines import Engines
from editor.shell.commands import Command, Commands
from editor.shell.jobs import Job, Lane, Worker
from editor.shell.notices import Notices
from engine.errors import counted
from engine.restore.request import Batch, Request, Verdict
from engine.transcript.features import ENGINE_FEATURES, Feature
from engine.transcript.intake import RestoreIntake, recut_long_turns
from engine.transcript.model import Position
from engine.workflow.restoring import Restore

_CHARACTERS_AT_ONCE = 12_000
"""Results are applied in parts of about this many characters, to keep the window responsive."""
_POLL_SECONDS = 0.05
_MOST_ROUNDS = 3
"""Blocks edited during Restore are redone in another round. This limit stops that from going on forever."""


class Restoring(QObject):
    finished = Signal()
    """A Restore of the whole transcript has run to its end."""
    judged = Signal(Verdict)
    """Restore has judged whether a person or a recogniser set the transcript's marks."""

    def __init__(
        self,
        text: EditablePage,
        jobs: Lane,
        engines: Engines,
        commands: Commands,
        notices: Notices,
        say: Callable[[str], None],
        lists: Callable[[], Request],
        count_checks: Callable[[], int],
    ) -> None:
        """`lists` gives a request with the user's glossary and replacements."""
        super().__init__(text)
        self._text, self._session, self._jobs, self._engines = text, text.session, jobs, engines
        self._commands, self._notices, self._say, self._lists = commands, notices, say, lists
        self._count_checks = count_checks
        self._job: Job | None = None
        self._is_whole = False
        self._warnings: set[str] = set()
        """The warnings already shown in this Restore, so that later rounds don't repeat them."""
        self._grammar_was_on = False
        """Whether Grammar was on at the last change of a switch, or when the last Restore began."""
        self._session.toggled.connect(self._restore_if_grammar_came_on)
        self._session.replaced.connect(self._note_grammar_switch)
        self._session.replaced.connect(self.cancel)
        engines.dropped.connect(self.cancel)
        engines.adopted.connect(self._say_engine_is_ready)

    @property
    def is_running(self) -> bool:
        return self._job is not None

    def commands(self) -> Iterator[Command]:
        command = partial(Command, menu="Review")
        yield command("restore.all", "&Restore", self.restore, "Ctrl+R", enabled=lambda: not self.is_running)
        yield command(
            "restore.selection",
            "Rest&ore Selection",
            lambda: self.restore(self._text.selection),
            "Ctrl+Shift+R",
            enabled=lambda: not self.is_running and self._text.has_selection(),
        )

    def restore(
        self, within: tuple[Position, Position] | None = None, *, only_for_grammar: bool = False
    ) -> None:
        if self.is_running or not self._engines.prepare():
            return
        if self._is_grammar_on and not self._engines.prepare_grammar():
            self._session.toggle(Feature.GRAMMAR)
            if only_for_grammar:
                return
        while self._warnings:
            self._notices.dismiss(self._warnings.pop())
        self._note_grammar_switch()
        # The engine's features are requested even if they are off, so switching one on needs no new Restore.
        features = ENGINE_FEATURES | self._session.document.features
        request = replace(self._lists(), features=features, within=within, split_hashtags=bool(within))
        self._is_whole = within is None
        self._run_round(
            RestoreIntake(self._session.document),
            [replace(request, first=self._text.top[:2])],
            1,
        )

    def cancel(self) -> None:
        if self._job is not None:
            self._job.cancel()

    @property
    def _is_grammar_on(self) -> bool:
        return Feature.GRAMMAR in self._session.document.features

    def _note_grammar_switch(self) -> None:
        self._grammar_was_on = self._is_grammar_on

    def _restore_if_grammar_came_on(self) -> None:
        """Restore again when the user switches Grammar on in a restored text that has no repairs to show."""
        if self.is_running:
            return  # This method is called again when the running Restore ends.
        document, came_on = self._session.document, self._is_grammar_on and not self._grammar_was_on
        self._note_grammar_switch()
        has_repairs = document.tally.pending(Feature.GRAMMAR, document.features) > 0
        if came_on and self._session.has_been_restored and not has_repairs:
            self.restore(only_for_grammar=True)

    def _run_round(self, intake: RestoreIntake, requests: Sequence[Request], number: int) -> None:
        snapshot = replace(self._session.work.project, asr_result=self._session.asr_result)
        name = self._engines.chosen

        # Queue at most two parts, because Qt handles no user input until all queued parts are applied.
        free_places = Semaphore(2)

        def send_batches(worker: Worker) -> None:
            pipeline = self._engines.pipeline(name)
            for done, request in enumerate(requests):
                for batch in Restore(lambda _: pipeline, request).batches(snapshot):
                    progress = (done + batch.progress) / len(requests)
                    for part in _split_batch(batch):
                        while not free_places.acquire(timeout=_POLL_SECONDS):
                            worker.report(progress)  # This raises if the job has been cancelled.
                        worker.send(part)
                    worker.report(progress)
            # Report the device again, since a GPU may have run out of memory and fallen back to the CPU.
            self._engines.device_found.emit(pipeline.device_name)

        def apply_batch(batch: Batch) -> None:
            free_places.release()
            intake.take(batch.blocks)
            if batch.judged and requests[0].within is None:
                self.judged.emit(batch.judged)
            for warning in batch.warnings:
                if warning not in self._warnings:
                    self._warnings.add(warning)
                    self._notices.post(warning)

        def redo_missed_or_finish(_: None) -> None:
            # A selection is not redone after typing, since its bounds are no longer known.
            whole = number > 1 or requests[0].within is None
            if whole and number < _MOST_ROUNDS and (missed := intake.missed()):
                self._run_round(
                    intake, [replace(requests[0], within=item, first=None) for item in missed], number + 1
                )
            else:
                self._recut_long_turns(intake)

        self._queue_job(intake, Job("Restoring", send_batches, apply_batch, redo_missed_or_finish))

    def _recut_long_turns(self, intake: RestoreIntake) -> None:
        snapshot = self._session.document.transcript
        job = Job("Restoring", lambda _: list(recut_long_turns(snapshot)), on_done=intake.take_recut)
        self._queue_job(intake, job, last=True)

    def _queue_job(self, intake: RestoreIntake, job: Job, *, last: bool = False) -> None:
        job.on_end = partial(self._on_job_end, intake, job, last)
        self._job = job
        self._jobs.run(job)

    def _on_job_end(self, intake: RestoreIntake, job: Job, last: bool) -> None:
        if self._job is job:
            self._job = None
            intake.close()
            if last and not job.cancelled.is_set():
                self._say(self._outcome_message())
                if self._is_whole:
                    self._session.note_restored()
                    self.finished.emit()
                self._restore_if_grammar_came_on()

    def _outcome_message(self) -> str:
        document, key = self._session.document, self._commands.key_text("review.next")
        if checks := self._count_checks():
            return f"Restored, with {counted(checks, 'check')} for you. Click Review, or press {key}."
        if document.tally.stops(document.features):
            return "Restored. The changes are highlighted, and none needs a check."
        return "Restore found nothing to suggest."

    def _say_engine_is_ready(self, label: str) -> None:
        if not self.is_running:
            text = f"The {label} engine is ready."
            if self._session.document.tally.any_pending:
                text += " Restore again for its suggestions; your decisions stay."
            self._say(text)


def _split_batch(batch: Batch) -> Iterator[Batch]:
    """Yield the batch in parts that each have about `_CHARACTERS_AT_ONCE` of text."""
    start = size = 0
    for index, result in enumerate(batch.blocks):
        if size >= _CHARACTERS_AT_ONCE:
            yield replace(batch, blocks=batch.blocks[start:index])
            start, size = index, 0
        size += len(result.before.text)
    yield replace(batch, blocks=batch.blocks[start:])
