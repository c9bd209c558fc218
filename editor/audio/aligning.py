"""The "Match the Text to the Recording" command, which gives each word its time in one undoable change."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from editor.audio.task import Task
from engine.transcript.editing.turns import copy_word_times
from engine.workflow.alignment import Align
from engine.workflow.steps import Update

if TYPE_CHECKING:
    from engine.audio.decoding import Recording


@dataclass(eq=False)
class AlignTask(Task):
    restore: Callable[[], object]

    def start(self, recording: "Recording") -> None:
        self._run_steps_on_transcript(
            "Matching", [Align(self._make_plan(recording))], self._apply_word_times, self._has_same_turn_count
        )

    def _apply_word_times(self, update: Update) -> None:
        self.session.apply(copy_word_times(self.session.document, update.project.transcript))
        sentences = filter(
            None, ("The text now follows the recording.", update.summary, "Restore can now use the pauses.")
        )
        self.notices.post(" ".join(sentences), {"Restore": self.restore})
