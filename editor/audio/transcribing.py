"""Transcribe: a recogniser's phrases join the end of the transcript as they come, while the user may edit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from editor.audio.task import OFFER, Task
from editor.session import Session
from editor.shell.dialogs import run_dialog
from editor.shell.jobs import Job, Worker
from engine.audio.catalogue import RECOGNISERS, model_for
from engine.audio.diarization.needs import open_turns
from engine.clock import clock
from engine.transcript.change import Change, TurnSplice
from engine.transcript.editing.turns import append_turns
from engine.transcript.model import MarksBy

if TYPE_CHECKING:
    from editor.audio.transcribe_dialog import Choices
    from engine.audio.asr.turns import Phrase, TurnBuilder
    from engine.audio.decoding import Recording
    from engine.transcript.asr_result import AsrResult


_UNFINISHED = 5.0
"""A transcript that ends this many seconds before its recording may have more to come."""


@dataclass(eq=False)
class Transcribing(Task):
    say: Callable[[str], None]
    may_close: Callable[[], bool]
    find_speakers: Callable[["Recording", int | None], None]

    def start(self, recording: "Recording") -> None:
        """Ask how to transcribe. Any text that is here is either continued, or closed first as on Open."""
        from editor.audio.transcribe_dialog import TranscribeDialog

        session = self.session
        ends = None if session.is_blank else max(turn.ends or 0 for turn in session.document.turns)
        reached = ends if ends and ends < recording.duration - _UNFINISHED else None
        if run_dialog(dialog := TranscribeDialog(self.parent, self.settings, reached)):
            choices = dialog.choices
            model = RECOGNISERS.get(model_for(choices.model, choices.language))
            self._with_model(model, partial(self._transcribe, recording, choices))

    def _transcribe(self, recording: "Recording", choices: "Choices") -> None:
        if not (choices.after or self.session.is_blank):
            if not self.may_close():
                return
            self.session.open_blank(recording.path)
        self.notices.dismiss(OFFER)
        appender, document = _PhraseAppender(self.session), self.session.document
        transcriber, earlier = self._transcriber(choices.model), self.session.asr_result
        # A hearing has no holes, so it is kept up only if it has got as far as the text.
        is_heard = not choices.after or (earlier is not None and abs(earlier.reached - choices.after) < 1)

        def work(worker: Worker) -> None:
            heard = earlier if choices.after else None
            for phrase in transcriber.phrases(
                recording, choices.language, worker.report, heard, choices.after
            ):
                worker.send((phrase, transcriber.asr_result))

        def take(item: "tuple[Phrase, AsrResult]") -> None:
            appender.add(item[0])
            if is_heard:
                self.session.keep_hearing(item[1])

        def finish(_: None) -> None:
            if appender.reached is None:
                self.notices.post(f"No {'more ' * bool(choices.after)}speech was heard in the recording.")
                return
            if is_heard:
                self.session.keep_hearing(transcriber.asr_result)
            self.say("Transcribed.")
            if choices.finds_speakers and any(open_turns(document.transcript)):
                self.find_speakers(recording, choices.speakers)

        def again() -> None:
            self._transcribe(recording, replace(choices, after=appender.reached or choices.after))

        def end() -> None:
            if job.cancelled.is_set() and appender.reached and document is self.session.document:
                reached = clock(appender.reached)
                self.notices.post(f"The text up to {reached} is kept. Transcribe can go on from there.")

        job = Job("Transcribing", work, take, finish, on_end=end)
        self._hear(transcriber, choices.language, job, again)


class _PhraseAppender:
    """Adds phrases to the last turn, or starts a new turn if the user has edited that one meanwhile."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._builder: TurnBuilder | None = None
        self.reached: float | None = None

    def add(self, phrase: "Phrase") -> None:
        from engine.audio.asr.turns import TurnBuilder

        document, last = self._session.document, self._session.document.turns[-1]
        if self._session.is_blank:
            document.marks_by = MarksBy.RECOGNISER
        if self._builder is None or self._builder.turns[-1:] != [last]:
            self._builder = TurnBuilder()
        count = len(self._builder.turns)
        self._builder.add(phrase)
        turns = self._builder.turns
        if len(turns) > count:
            document.apply(append_turns(document, turns[-1:], self))
        else:
            splice = TurnSplice(len(document.turns) - 1, (last,), (turns[-1],))
            document.apply(Change("Transcribe", (splice,), group=self))
        self.reached = phrase.words[-1].ends
