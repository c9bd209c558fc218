"""The Find Speakers command (diarization), and relabelling the other turns after the user corrects one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from editor.audio.speaker_count import FindSpeakersDialog
from editor.audio.task import Task
from editor.shell.dialogs import run_dialog, show_error
from engine.errors import counted
from engine.transcript.change import Change
from engine.transcript.editing.guesses import adopt_diarized_turns
from engine.transcript.model import Transcript
from engine.workflow.diarization import Relabel, diarization_steps, turns_to_label
from engine.workflow.steps import Plan, Update

if TYPE_CHECKING:
    from engine.audio.decoding import Recording

_FIND, _RELABEL = "Find Speakers", "Relabel Speakers"
_NOTICE_TOPIC = "speakers"
"""This module's notices share one topic, so that each replaces the previous one."""


@dataclass(eq=False)
class FindSpeakersTask(Task):
    show_speakers: Callable[[], object]
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        super().__post_init__()
        self.session.changed.connect(self._offer_relabelling)

    @property
    def can_relabel(self) -> bool:
        return self.session.work.voices is not None and not self.is_running

    def start(self, recording: "Recording") -> None:
        transcript = self.session.document.transcript
        if self.session.is_blank:
            show_error(self.parent, "There is no text to label yet. Transcribe finds the speakers as well.")
            return
        has_confirmed_speakers = any(
            turn.speaker is not None and not turn.is_guess for turn in transcript.turns
        )
        dialog = FindSpeakersDialog(
            self.parent,
            has_confirmed_speakers=has_confirmed_speakers,
            has_turns_to_label=any(turns_to_label(transcript)),
        )
        if run_dialog(dialog):
            self.find(
                self._make_plan(recording), dialog.count.number, everywhere=dialog.everywhere.isChecked()
            )

    def find(
        self,
        plan: Plan,
        count: int | None,
        then: Callable[[], object] | None = None,
        *,
        everywhere: bool = False,
    ) -> None:
        """Run diarization for `count` speakers (None to estimate the number), and call `then` afterwards.

        With `everywhere`, turns that already have a speaker are labelled again too.
        """

        def apply_speakers(update: Update) -> None:
            self.session.apply(adopt_diarized_turns(self.session.document, update.project.transcript, _FIND))
            if update.summary:
                choices = {"Name Them": self.show_speakers, "Another Number…": self._reopen_dialog}
                self.notices.post(update.summary, choices, _NOTICE_TOPIC)
            if then:
                then()

        self.notices.dismiss(_NOTICE_TOPIC)
        self._run_steps_on_transcript(
            _FIND, diarization_steps(plan, count, everywhere=everywhere), apply_speakers
        )

    def relabel(self) -> None:
        """Reassign the turns whose speaker is a guess, using the user's corrections as examples."""

        def apply_speakers(update: Update) -> None:
            document, labelled = self.session.document, update.project.transcript
            moved = _count_reassigned_words(document.transcript, labelled)
            self.session.apply(adopt_diarized_turns(document, labelled, _RELABEL))
            self.say(f"{counted(moved, 'word')} went to another speaker." if moved else "No speaker changed.")

        self.notices.dismiss(_NOTICE_TOPIC)
        self._run_steps_on_transcript(_RELABEL, [Relabel()], apply_speakers)

    def _reopen_dialog(self) -> None:
        if self.session.recording and not self.is_running:
            self.start(self.session.recording)

    def _offer_relabelling(self, change: Change) -> None:
        document = self.session.document
        if document.next_redo is not None:  # Something was undone, perhaps what the notice is about.
            self.notices.dismiss(_NOTICE_TOPIC)
        elif change.corrects_speaker and self.can_relabel and any(it.is_guess for it in document.turns):
            offer = "Stet can learn from your corrections, and label the other turns again."
            self.notices.post(offer, {"Relabel the Rest": self.relabel}, _NOTICE_TOPIC)


def _count_reassigned_words(before: Transcript, after: Transcript) -> int:
    old, new = ([turn.speaker for turn in each.turns for _ in turn.text.split()] for each in (before, after))
    return sum(first != second for first, second in zip(old, new, strict=False))
