"""Find Speakers, and labelling the rest again once the user has corrected a speaker."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from editor.audio.speaker_count import FindSpeakersDialog
from editor.audio.task import OFFER, Task
from editor.shell.dialogs import run_dialog, show_error
from editor.shell.jobs import Job, Worker
from editor.shell.widgets import counted
from engine.audio.catalogue import SEGMENTATION
from engine.audio.diarization.needs import needs_aligning, open_turns
from engine.audio.diarization.summary import summary
from engine.errors import StetError
from engine.models.hub import model_folder
from engine.transcript.change import Change
from engine.transcript.editing.guesses import take_speakers
from engine.transcript.editing.speakers import CORRECTIONS
from engine.transcript.model import Transcript
from engine.transcript.speaker_embeddings import SpeakerEmbeddings

if TYPE_CHECKING:
    from engine.audio.alignment.word_times import Fit
    from engine.audio.decoding import Recording

_TOPIC = "speakers"
"""The topic of its notices, so that each replaces the last."""


@dataclass(eq=False)
class FindingSpeakers(Task):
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
        has_named = any(turn.speaker is not None and not turn.is_guess for turn in transcript.turns)
        dialog = FindSpeakersDialog(self.parent, has_named=has_named, has_open=any(open_turns(transcript)))
        if run_dialog(dialog):
            self.find(recording, dialog.count.number, everywhere=dialog.everywhere.isChecked())

    def find(self, recording: "Recording", count: int | None, *, everywhere: bool = False) -> None:
        """Fetch the models that it takes, listen for what is not known yet, and then label."""
        from engine.audio.alignment.word_times import WordTimer

        transcript, label = self.session.document.transcript, partial(self._label, count, everywhere)
        self.notices.dismiss(OFFER)
        self.notices.dismiss(_TOPIC)
        asr_result = self.session.asr_result
        try:
            timer = (
                WordTimer(transcript, asr_result)
                if needs_aligning(transcript, everywhere=everywhere)
                else None
            )
        except StetError as error:
            show_error(self.parent, f"Find Speakers can't start: {error}.")
            return
        then = partial(self._time_words, recording, timer, label) if timer else label
        known = self.session.work.voices
        if known and known.recording == recording.fingerprint:
            then()
        else:
            self._with_model(SEGMENTATION, partial(self._listen, recording, then))

    def relabel(self) -> None:
        from engine.audio.diarization.labelling import relabel

        def tell(before: Transcript, after: Transcript) -> None:
            moved = _words_moved(before, after)
            self.say(f"{counted(moved, 'word')} went to another speaker." if moved else "No speaker changed.")

        if voices := self.session.work.voices:
            self.notices.dismiss(_TOPIC)
            self._rework("Relabel Speakers", lambda transcript, _: relabel(transcript, voices), tell)

    def _start_again(self) -> None:
        if self.session.recording and not self.is_running:
            self.start(self.session.recording)

    def _listen(self, recording: "Recording", then: Callable[[], object]) -> None:
        def work(worker: Worker) -> SpeakerEmbeddings:
            from engine.audio.diarization.embedding import embed_speakers

            return embed_speakers(recording, model_folder(SEGMENTATION), worker.report)

        def keep(voices: SpeakerEmbeddings) -> None:
            self.session.work.voices = voices
            then()

        self._run(Job("Listening for voices", work, on_done=keep))

    def _label(self, count: int | None, everywhere: bool, fit: "Fit | None" = None) -> None:
        voices = self.session.work.voices
        assert voices is not None

        def label(transcript: Transcript, worker: Worker) -> Transcript:
            from engine.audio.diarization.labelling import find_speakers

            timed = fit(transcript, worker.report) if fit else transcript
            return find_speakers(timed, voices, count, everywhere=everywhere)

        def tell(_: Transcript, labelled: Transcript) -> None:
            choices = {"Name Them": self.show_speakers, "Another Number…": self._start_again}
            self.notices.post(f"Stet {summary(labelled, voices, count)}.", choices, _TOPIC)

        self._rework("Find Speakers", label, tell)

    def _rework(
        self,
        name: str,
        work: Callable[[Transcript, Worker], Transcript],
        tell: Callable[[Transcript, Transcript], None],
    ) -> None:
        """Apply `work` as one step. It is quick, so it is done again if the text was edited meanwhile."""
        document = self.session.document
        snapshot, revision = document.transcript, document.revision

        def take(result: Transcript) -> None:
            if document is not self.session.document:
                return
            if document.revision != revision:
                self._rework(name, work, tell)
                return
            self.session.apply(take_speakers(document, result, name))
            tell(snapshot, result)

        def fail(error: StetError) -> None:
            show_error(self.parent, f"{name} changed nothing: {error}.")

        self._run(Job("Labelling speakers", partial(work, snapshot), on_done=take, on_error=fail))

    def _offer_relabelling(self, change: Change) -> None:
        document = self.session.document
        if document.next_redo is not None:  # Something was undone, perhaps what the notice is about.
            self.notices.dismiss(_TOPIC)
        elif change.label in CORRECTIONS and self.can_relabel and any(it.is_guess for it in document.turns):
            offer = "Stet can learn from your corrections, and label the other turns again."
            self.notices.post(offer, {"Relabel the Rest": self.relabel}, _TOPIC)


def _words_moved(before: Transcript, after: Transcript) -> int:
    old, new = ([turn.speaker for turn in each.turns for _ in turn.text.split()] for each in (before, after))
    return sum(first != second for first, second in zip(old, new, strict=False))
