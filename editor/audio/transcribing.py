"""The Transcribe command. Recognised phrases are appended as they arrive, and the user can edit meanwhile."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from editor.audio.task import OFFER_TOPIC, Task
from editor.session import Session
from editor.shell.dialogs import run_dialog
from editor.shell.jobs import Job, Worker
from engine.audio.asr.turns import Phrase, TurnBuilder
from engine.audio.catalogue import OPTIONAL_MODELS, RECOGNISERS
from engine.clock import clock
from engine.formats.projects.project import Project
from engine.models.hub import find_cached_model
from engine.transcript.change import Change, TurnSplice
from engine.transcript.editing.turns import append_turns
from engine.transcript.model import MarksBy
from engine.workflow.diarization import Diarize, turns_to_label
from engine.workflow.recognition import transcription_steps
from engine.workflow.steps import Plan, Step, Update, models_for

if TYPE_CHECKING:
    from editor.audio.transcribe_dialog import TranscribeChoices
    from engine.audio.decoding import Recording


_MIN_UNTRANSCRIBED_SECONDS = 5.0
"""If a transcript ends at least this many seconds before its recording, Transcribe offers to continue it."""


@dataclass(eq=False)
class TranscribeTask(Task):
    say: Callable[[str], None]
    confirm_close: Callable[[], bool]
    find_speakers: Callable[[Plan, int | None, Callable[[], object]], None]
    """Runs diarization, given the plan, the number of speakers if known, and a callback for afterwards."""
    restore: Callable[[], object]

    def start_with_defaults(self, recording: "Recording") -> None:
        """Transcribe with the default options, but show the dialog if there is text or a model is missing."""
        from editor.audio.transcribe_dialog import TranscribeChoices

        model = self.settings.recogniser
        if not self.session.is_blank or (model in RECOGNISERS and not find_cached_model(RECOGNISERS[model])):
            self.start(recording)
        else:
            self._fetch_models_and_start(
                recording, TranscribeChoices(model, None, 0.0, finds_speakers=True, speakers=None)
            )

    def start(self, recording: "Recording") -> None:
        """Show the Transcribe dialog, and transcribe with the chosen options.

        Any existing text is either continued, or closed after an offer to save it.
        """
        from editor.audio.transcribe_dialog import TranscribeDialog

        session = self.session
        ends = None if session.is_blank else max(turn.ends or 0 for turn in session.document.turns)
        reached = ends if ends and ends < recording.duration - _MIN_UNTRANSCRIBED_SECONDS else None
        if run_dialog(dialog := TranscribeDialog(self.parent, self.settings, reached)):
            self._fetch_models_and_start(recording, dialog.choices)

    def _fetch_models_and_start(self, recording: "Recording", choices: "TranscribeChoices") -> None:
        plan = self._make_plan(recording, choices.model)
        plan.language = choices.language
        project = self._project_to_transcribe(recording, choices)
        models = models_for(transcription_steps(plan, choices.start_seconds), project)
        if choices.finds_speakers:  # Ask now, since the user may be away when the transcription ends.
            models += [model for model in Diarize(plan).models(project) if model in OPTIONAL_MODELS]
        self._fetch_models_then(models, partial(self._begin_transcription, plan, recording, choices))

    def _project_to_transcribe(self, recording: "Recording", choices: "TranscribeChoices") -> Project:
        project = self.session.work.project if choices.start_seconds else Project.of_recording(recording.path)
        return replace(project, transcript=replace(project.transcript, language=choices.language))

    def _begin_transcription(self, plan: Plan, recording: "Recording", choices: "TranscribeChoices") -> None:
        if not (choices.start_seconds or self.session.is_blank):
            if not self.confirm_close():
                return
            self.session.open_blank(recording.path)
        self.notices.dismiss(OFFER_TOPIC)
        project = self._project_to_transcribe(recording, choices)
        self._run_steps(plan, transcription_steps(plan, choices.start_seconds), project, choices)

    def _run_steps(
        self, plan: Plan, steps: list[Step], project: Project, choices: "TranscribeChoices"
    ) -> None:
        """Run `steps` in order, asking for downloads before each. The last step is the transcription.

        Earlier steps detect the language, which decides the model that the last step needs.
        """
        step, *later = steps
        run_later_steps = partial(self._run_steps, plan, later, project, choices)
        if not later:
            self._fetch_models_then(
                step.models(project), partial(self._run_transcription_job, plan, step, project, choices)
            )
        elif step.is_due(project):
            job = Job(
                step.activity,
                lambda it: list(step.run(project, it.report)),
                on_done=lambda _: run_later_steps(),
            )
            self._fetch_models_then(step.models(project), partial(self._job.run, job))
        else:
            run_later_steps()

    def _run_transcription_job(
        self, plan: Plan, step: Step, project: Project, choices: "TranscribeChoices"
    ) -> None:
        appender, document = _PhraseAppender(self.session), self.session.document

        def send_updates(worker: Worker) -> None:
            for update in step.run(project, worker.report):
                worker.send(update)
            plan.transcriber.unload()

        def append_update(update: Update) -> None:
            if update.phrase:
                appender.add(update.phrase)
            if appender.last_word_end is not None:
                self.session.store_asr_result(update.project.asr_result)

        def finish_transcription(_: None) -> None:
            if appender.last_word_end is None:
                speech = "more speech" if choices.start_seconds else "speech"
                self.notices.post(f"No {speech} was heard in the recording.")
                return
            self.say("Transcribed.")
            if choices.finds_speakers and any(turns_to_label(document.transcript)):
                self.find_speakers(plan, choices.speakers, self.restore)
            else:
                self.restore()

        def report_if_cancelled() -> None:
            if job.cancelled.is_set() and appender.last_word_end and document is self.session.document:
                reached = clock(appender.last_word_end)
                self.notices.post(f"The text up to {reached} is kept. Transcribe can go on from there.")

        job = Job(
            step.activity, send_updates, append_update, finish_transcription, on_end=report_if_cancelled
        )
        self._job.run(job)


class _PhraseAppender:
    """Adds phrases to the last turn, or starts a new turn if the user has edited that one meanwhile."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._builder: TurnBuilder | None = None
        self.last_word_end: float | None = None

    def add(self, phrase: Phrase) -> None:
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
        self.last_word_end = phrase.words[-1].ends
