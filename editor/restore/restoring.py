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

_MOST_QUEUED_PARTS = 2
"""Qt handles no user input until all queued parts are applied, so the engine waits when this many are."""
_CHARACTERS_PER_PART = 12_000
"""Results are applied in parts of about this many characters, to keep the window responsive."""
_POLL_SECONDS = 0.05
_MAX_ROUNDS = 3
"""The most passes in one Restore. Each further pass redoes the blocks that were edited during the last."""


class RestoreRunner(QObject):
    finished = Signal()
    """A Restore of the whole transcript has run to its end."""
    verdict_reached = Signal(Verdict)
    """Restore has judged whether a person or ASR punctuated the transcript."""

    def __init__(
        self,
        text: EditablePage,
        jobs: Lane,
        engines: Engines,
        commands: Commands,
        notices: Notices,
        say: Callable[[str], None],
        make_request: Callable[[], Request],
        count_checks: Callable[[], int],
    ) -> None:
        """`make_request` returns a request that holds the user's glossary and replacements."""
        super().__init__(text)
        self._text, self._session, self._jobs, self._engines = text, text.session, jobs, engines
        self._commands, self._notices, self._say, self._make_request = commands, notices, say, make_request
        self._count_checks = count_checks
        self._job: Job | None = None
        self._covers_whole_transcript = False
        self._warnings: set[str] = set()
        """The warnings already shown in this Restore, so that later rounds don't repeat them."""
        self._grammar_was_on = False
        """Whether Grammar was on when a feature was last switched, or when the last Restore began."""
        self._session.features_changed.connect(self._restore_if_grammar_switched_on)
        self._session.replaced.connect(self._remember_grammar_state)
        self._session.replaced.connect(self.cancel)
        engines.load_failed.connect(self.cancel)
        engines.load_succeeded.connect(self._say_engine_is_ready)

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
        """Restore the whole transcript, or the range `within`.

        With `only_for_grammar`, nothing is restored if the user declines to download Grammar's model.
        """
        if self.is_running or not self._engines.ensure_engine_ready():
            return
        if self._is_grammar_on and not self._engines.ensure_grammar_model():
            self._session.toggle_feature(Feature.GRAMMAR)
            if only_for_grammar:
                return
        while self._warnings:
            self._notices.dismiss(self._warnings.pop())
        self._remember_grammar_state()
        # The engine's features are requested even if they are off, so switching one on needs no new Restore.
        features = ENGINE_FEATURES | self._session.document.features
        request = replace(self._make_request(), features=features, within=within, split_hashtags=bool(within))
        self._covers_whole_transcript = within is None
        self._run_round(
            RestoreIntake(self._session.document),
            [replace(request, first=self._text.first_visible_position[:2])],
            1,
        )

    def cancel(self) -> None:
        if self._job is not None:
            self._job.cancel()

    @property
    def _is_grammar_on(self) -> bool:
        return Feature.GRAMMAR in self._session.document.features

    def _remember_grammar_state(self) -> None:
        self._grammar_was_on = self._is_grammar_on

    def _restore_if_grammar_switched_on(self) -> None:
        """Run Restore again if the user has just switched Grammar on and there are no grammar suggestions."""
        if self.is_running:
            return  # This method is called again when the running Restore ends.
        document, came_on = self._session.document, self._is_grammar_on and not self._grammar_was_on
        self._remember_grammar_state()
        has_repairs = document.tally.pending(Feature.GRAMMAR, document.features) > 0
        if came_on and self._session.has_been_restored and not has_repairs:
            self.restore(only_for_grammar=True)

    def _run_round(self, intake: RestoreIntake, requests: Sequence[Request], number: int) -> None:
        snapshot = replace(self._session.work.project, asr_result=self._session.asr_result)
        name = self._engines.effective_name
        free_queue_slots = Semaphore(_MOST_QUEUED_PARTS)

        def send_batches(worker: Worker) -> None:
            pipeline = self._engines.pipeline(name)
            for done, request in enumerate(requests):
                for batch in Restore(lambda _: pipeline, request).batches(snapshot):
                    progress = (done + batch.progress) / len(requests)
                    for part in _split_batch(batch):
                        while not free_queue_slots.acquire(timeout=_POLL_SECONDS):
                            worker.report(progress)  # This raises if the job has been cancelled.
                        worker.send(part)
                    worker.report(progress)
            # Report the device again, since a GPU may have run out of memory and fallen back to the CPU.
            self._engines.device_found.emit(pipeline.device_name)

        def apply_batch(batch: Batch) -> None:
            free_queue_slots.release()
            intake.apply_results(batch.blocks)
            if batch.judged and requests[0].within is None:
                self.verdict_reached.emit(batch.judged)
            for warning in batch.warnings:
                if warning not in self._warnings:
                    self._warnings.add(warning)
                    self._notices.post(warning)

        def redo_edited_blocks_or_finish(_: None) -> None:
            # A selection is not redone after typing, since its bounds are no longer known.
            whole = number > 1 or requests[0].within is None
            if whole and number < _MAX_ROUNDS and (missed := intake.pop_dropped_ranges()):
                self._run_round(
                    intake, [replace(requests[0], within=item, first=None) for item in missed], number + 1
                )
            else:
                self._recut_long_turns(intake)

        self._queue_job(intake, Job("Restoring", send_batches, apply_batch, redo_edited_blocks_or_finish))

    def _recut_long_turns(self, intake: RestoreIntake) -> None:
        """Restore's last step: divide the long turns into blocks again, now that they have sentences."""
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
                if self._covers_whole_transcript:
                    self._session.mark_restored()
                    self.finished.emit()
                self._restore_if_grammar_switched_on()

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
    """Yield the batch in parts that each have about `_CHARACTERS_PER_PART` of text."""
    start = size = 0
    for index, result in enumerate(batch.blocks):
        if size >= _CHARACTERS_PER_PART:
            yield replace(batch, blocks=batch.blocks[start:index])
            start, size = index, 0
        size += len(result.before.text)
    yield replace(batch, blocks=batch.blocks[start:])
