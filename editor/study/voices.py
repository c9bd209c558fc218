"""Remembers the speakers that the user names in a study, and proposes their names in other transcripts."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from editor.session import Session
from editor.shell.commands import Command
from editor.shell.dialogs import showing_errors
from editor.shell.jobs import Job, LatestJob, Worker
from editor.shell.notices import Notices
from editor.shell.status import StatusBar
from editor.shell.widgets import debounced
from editor.study.opened import OpenStudy
from editor.study.outside_changes import OutsideChanges
from engine.errors import StetError
from engine.transcript.change import Change, TurnSplice
from engine.transcript.editing.guesses import adopt_diarized_turns
from engine.transcript.model import Transcript

if TYPE_CHECKING:
    from engine.study.study import Study

_NOTICE_TOPIC = "study.voices"
_DELAY_MS = 300


class KnownVoices(QObject):
    def __init__(
        self,
        parent: QWidget,
        opened: OpenStudy,
        changes: OutsideChanges,
        session: Session,
        status: StatusBar,
        notices: Notices,
    ) -> None:
        super().__init__(parent)
        self._parent, self._opened, self._session, self._notices = parent, opened, session, notices
        self._changes, self._status = changes, status
        self._proposal_job = LatestJob(opened.jobs)
        self._propose_soon = debounced(self, _DELAY_MS, self._propose_names)
        session.replaced.connect(self._propose_soon)
        opened.files_changed.connect(self._propose_soon)
        session.changed.connect(self._remember_voices_after_change)

    def commands(self) -> Iterator[Command]:
        yield Command(
            "study.forget_voices",
            "Forget the &Voices",
            self._forget_all_voices,
            menu="Study",
            group=3,
            needs_transcript=False,
            enabled=lambda: self._opened.study is not None,
        )

    def _remember_voices_after_change(self, change: Change) -> None:
        # Only a change to whole turns can name a speaker or add one.
        if not (
            any(isinstance(it, TurnSplice) for it in change.splices)
            and (study := self._study_if_voices_available())
        ):
            return
        project = self._session.work.project

        def remember(_: Worker) -> None:
            from engine.study.voices import StudyVoices

            StudyVoices(study).remember(project)

        self._opened.jobs.run(Job("", remember, on_error=self._post_error))
        self._propose_soon()

    def _study_if_voices_available(self) -> "Study | None":
        """Return the open study, if the open transcript belongs to it and has speaker embeddings."""
        return self._opened.study if self._opened.current_entry and self._session.work.voices else None

    def _propose_names(self) -> None:
        if (study := self._study_if_voices_available()) is None:
            return
        project = self._session.work.project

        def find_proposals(transcript: Transcript, _: Worker) -> Transcript:
            from engine.study.voices import StudyVoices

            return StudyVoices(study).transcript_with_name_proposals(replace(project, transcript=transcript))

        def apply_proposals(proposed: Transcript) -> None:
            document = self._session.document
            # Apply nothing after an undo, because a new change would clear the redo history.
            if document.next_redo is None:
                self._session.apply(adopt_diarized_turns(document, proposed, "Propose Names"))

        self._proposal_job.run_on_current_text(
            "", lambda: self._session.document, find_proposals, apply_proposals, self._post_error
        )

    def _forget_all_voices(self) -> None:
        from engine.study.voices import StudyVoices

        if not ((study := self._opened.study) and self._opened.save_open_transcript()):
            return
        forget = partial(StudyVoices(study).forget_all_voices, self._opened.all_entries)
        wait_for = self._status.wait_for
        with showing_errors(self._parent):
            self._changes.run_and_reload(lambda: wait_for("Forgetting", forget), wait_for)
            text = "Stet has forgotten the voices, and taken their prints out of this study's projects."
            self._notices.post(text, topic=_NOTICE_TOPIC)

    def _post_error(self, error: StetError) -> None:
        self._notices.post(f"Voices are not recognised across this study. {error}.", topic=_NOTICE_TOPIC)
