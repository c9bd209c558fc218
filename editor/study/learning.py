"""The command Learn from This Study, which adapts the engine to the study's finished transcripts."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from editor.restore.engines import Engines
from editor.shell.commands import Command
from editor.shell.dialogs import showing_errors
from editor.shell.jobs import Job, Lane, Worker
from editor.shell.notices import Notices
from editor.shell.settings import Settings
from editor.study.opened import OpenStudy
from engine.errors import StetError, counted
from engine.study.settings import OFFERED_LEARNING

if TYPE_CHECKING:
    from engine.study.entries import Entry
    from engine.study.study import Study
    from engine.workflow.learning import LearningResult

_NOTICE_TOPIC = "study.learn"
_MIN_FINISHED_TRANSCRIPTS = 3
"""The fewest finished transcripts for which Stet offers to learn the study's style."""
_MIN_FINISHED_WORDS = 6000
"""The fewest words that the finished transcripts must have in total before learning is offered."""


@dataclass
class StyleLearner:
    parent: QWidget
    opened: OpenStudy
    settings: Settings
    engines: Engines
    jobs: Lane
    notices: Notices
    _job: Job | None = None
    _study_already_offered: "Study | None" = None

    def commands(self) -> Iterator[Command]:
        def can_learn() -> bool:
            return self.opened.study is not None and self._job not in self.jobs

        def uses_learnt_engine() -> bool:
            return self.opened.study is not None and self.engines.effective_name == str(
                self.opened.study.adapted_engine_folder
            )

        command = partial(Command, menu="Study", group=3, needs_transcript=False)
        yield command("study.learn", "L&earn from This Study", self._start_learning, enabled=can_learn)
        yield command(
            "study.forget", "Forget &What Was Learnt", self._forget_learnt_engine, enabled=uses_learnt_engine
        )

    def offer_learning(self) -> None:
        """Offer once to learn the study's style, when enough transcripts are done and others remain."""
        study = self.opened.study
        if study is None or study.settings[OFFERED_LEARNING] or self._study_already_offered is study:
            return
        done = self._finished_entries()
        if (
            _MIN_FINISHED_TRANSCRIPTS <= len(done) < len(self.opened.included_entries)
            and sum(it.summary.words for it in done) >= _MIN_FINISHED_WORDS
        ):
            self._study_already_offered = study
            # If saving fails, the offer is simply repeated when the study is next opened.
            with suppress(StetError):
                study.settings[OFFERED_LEARNING] = True
            text = (
                f"{len(done)} transcripts are done. In a minute or two, Stet can learn your style from them."
            )
            self.notices.post(text, {"Learn": self._start_learning}, _NOTICE_TOPIC)

    def _finished_entries(self) -> "list[Entry]":
        from engine.study.summary import Stage

        return [entry for entry in self.opened.included_entries if entry.summary.stage is Stage.DONE]

    def _start_learning(self) -> None:
        if (study := self.opened.study) is None or not self.opened.save_open_transcript():
            return
        if not (done := self._finished_entries()):
            how = "Accept the rest of its suggestions, or choose Study > Mark as Done."
            self.notices.post(
                f"Stet learns from the transcripts that are done, and none is yet. {how}", topic=_NOTICE_TOPIC
            )
            return
        device = self.settings.device

        def train_on_finished(worker: Worker) -> "LearningResult":
            from engine.training.material import without_pending_turns
            from engine.workflow.learning import learn_from_study

            projects = (entry.load(study)[0] for entry in done)
            return learn_from_study(
                study,
                [without_pending_turns(it.transcript, it.features) for it in projects],
                device,
                worker.report,
            )

        def report_result(lesson: "LearningResult") -> None:
            figures = (
                f"Stet learnt from {counted(len(done), 'transcript')}, and tested itself on "
                f"{lesson.held_out:,} of their words that it had set aside. It differed from you "
                f"{lesson.before:.1f} times in 100 words before, and {lesson.after:.1f} times after."
            )
            if lesson.is_better:
                self.engines.reload()
                self.notices.post(
                    f"{figures} Fast now follows this study's style.",
                    {"Forget It": self._forget_learnt_engine},
                    _NOTICE_TOPIC,
                )
            else:
                self.notices.post(f"{figures} That is no better, so nothing changes.", topic=_NOTICE_TOPIC)

        self.notices.dismiss(_NOTICE_TOPIC)
        self._job = self.jobs.run(Job("Learning", train_on_finished, on_done=report_result))

    def _forget_learnt_engine(self) -> None:
        if study := self.opened.study:
            with showing_errors(self.parent):
                study.delete_adapted_engine()
            self.notices.dismiss(_NOTICE_TOPIC)
            self.engines.reload()
