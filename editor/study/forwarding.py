"""Bring All Forward, on a thread of its own, so that the user can edit and restore meanwhile."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from editor.restore.engines import Engines
from editor.session import Session
from editor.shell.commands import Command
from editor.shell.dialogs import run_dialog
from editor.shell.downloads import ask_to_download
from editor.shell.jobs import Job, Jobs, Worker
from editor.shell.notices import Notices
from editor.shell.settings import Settings
from editor.shell.widgets import Pace, counted
from editor.study.opened import OpenStudy
from editor.study.watching import Watching, some
from engine.audio.catalogue import RECOGNISERS, SEGMENTATION, model_for
from engine.errors import StetError
from engine.models.hub import HubModel, NotDownloaded, download, model_folder
from engine.storage.settings import Setting
from engine.study.settings import EXPORTS_ALL, FINDS_SPEAKERS, LISTENS

if TYPE_CHECKING:
    from engine.restore.pipeline import Pipeline
    from engine.study.entries import Entry
    from engine.study.forward import Ending, Forwarding, Hold, Outcome
    from engine.study.study import Study

UNFINISHED = Setting("forward.unfinished", "")
"""Among the user's own settings: the folder of a study whose run was cut short."""
_TOPIC = "study.forward"
_HEARD_IN_A_TEXT = 20
"""For progress: bringing a text forward takes about as long as hearing so many seconds."""


class Forward(QObject):
    changed = Signal()
    progressed = Signal(str, float)
    names_wanted = Signal(object)
    """The user wants to decide the names of this entry."""

    def __init__(
        self,
        parent: QWidget,
        opened: OpenStudy,
        watching: Watching,
        session: Session,
        settings: Settings,
        engines: Engines,
        notices: Notices,
    ) -> None:
        super().__init__(parent)
        self._parent, self._opened, self._watching, self._session = parent, opened, watching, session
        self._settings, self._engines, self._notices = settings, engines, notices
        self.jobs = Jobs(self)
        self.outcomes: dict[str, Outcome] = {}
        """Each row's latest, by project."""
        self._hold: Hold | None = None
        self._after_reading: Callable[[], object] | None = None
        self.jobs.changed.connect(self.changed)
        self.jobs.failed.connect(lambda text: notices.post(f"{text}.", topic=_TOPIC))
        opened.leaving.connect(self.jobs.cancel)
        opened.switched.connect(self._take_up)
        opened.looked.connect(self._go_on)
        opened.taking.connect(lambda project: self._hold and self._hold.take(project))

    @property
    def is_running(self) -> bool:
        return not self.jobs.idle

    @property
    def unfinished(self) -> Path | None:
        folder = self._settings[UNFINISHED]
        return Path(folder) if folder and Path(folder).is_dir() else None

    def commands(self, ask_study: Callable[[], bool]) -> Iterator[Command]:
        def ask() -> None:
            if self._opened.study or ask_study():
                self._once_read(self._ask)

        command = partial(Command, menu="Study", group=2, needs_transcript=False)
        # It has the id of the command whose place it took, so that a key given to that one still works.
        yield command(
            "file.batch", "Bring All &Forward…", ask, "Ctrl+Shift+E", enabled=lambda: not self.is_running
        )
        yield command("study.stop", "St&op", self._stop, enabled=lambda: self.is_running)

    def export_anyway(self, entries: "Sequence[Entry]") -> None:
        """In spite of their undecided names."""
        self._once_read(partial(self._start, anyway={entry.project for entry in entries}))

    def _take_up(self) -> None:
        self.outcomes, self._after_reading = {}, None
        if self._opened.study and self._opened.study.opened == self.unfinished:
            self._after_reading = self._start

    def _once_read(self, then: Callable[[], object]) -> None:
        """Go on when the list has the latest of every file."""
        if self._opened.save():
            self._after_reading = then
            self._opened.refresh()

    def _go_on(self) -> None:
        if self._after_reading and self._opened.jobs.waiting < 2:
            then, self._after_reading = self._after_reading, None
            then()

    def _ask(self) -> None:
        from editor.study.forward_dialog import ForwardDialog

        if (study := self._opened.study) and study.settings.fault:
            self._watching.tell_fault(study.settings.fault)
        elif study:
            dialog = ForwardDialog(self._parent, study, self._opened.entries, self._settings)
            if run_dialog(dialog) and dialog.starts:
                self._start()

    def _stop(self) -> None:
        self.jobs.cancel()
        self._settings.remember(UNFINISHED, "")

    def _start(self, *wanted: HubModel, anyway: set[str] | None = None) -> None:
        """With `anyway`, only the rows with those projects are brought forward."""
        if (study := self._opened.study) is None or self.is_running:
            return
        self._notices.dismiss(_TOPIC)
        entries = [
            entry
            for entry in self._opened.entries
            if not entry.summary.fault and (anyway is None or entry.project in anyway)
        ]
        due = [entry for entry in entries if entry.summary.stage.is_due]
        try:
            run = self._run_for(study)
        except StetError as error:
            self._settings.remember(UNFINISHED, "")
            self._watching.tell_fault(error)
            return
        models = dict.fromkeys((*wanted, *self._models(study, due)))
        missing = [model for model in models if not self._engines.folder_of(model)]
        if not all(ask_to_download(self._parent, model.name, model) for model in missing):
            self._settings.remember(UNFINISHED, "")
            return
        current, is_touched = self._opened.current, self._session.is_open and self._is_touched()
        # There is no work to lose in one that has not been begun, and it is better done than left open.
        if current and current.project in {entry.project for entry in due} and not is_touched:
            self._session.close()
        run.hold.take(current.project if current and self._session.is_open else "")
        self._hold = run.hold
        if anyway is None:
            self.outcomes = {}
            self._settings.remember(UNFINISHED, str(study.opened))
        weights = {entry: _HEARD_IN_A_TEXT + _seconds_to_hear(study, entry) for entry in entries}
        work, outcomes = partial(_bring_all, run, missing, weights, anyway is not None), list["Outcome"]()
        take, finish = partial(self._take, Pace(), outcomes), partial(self._finish, outcomes)
        self.jobs.run(Job("Bringing forward", work, take, finish, on_end=self._opened.refresh))

    def _is_touched(self) -> bool:
        return bool(self._session.work.is_modified or self._session.document.next_undo)

    def _models(self, study: "Study", due: "list[Entry]") -> Iterator[HubModel]:
        name = model_for(self._settings.recogniser, study.language)
        if name in RECOGNISERS and any(_is_heard(study, entry) for entry in due):
            yield RECOGNISERS[name]
        if study.settings[FINDS_SPEAKERS] and any(it.recording and not it.summary.speakers for it in due):
            yield SEGMENTATION

    def _run_for(self, study: "Study") -> "Forwarding":
        from engine.audio.asr.transcriber import Transcriber
        from engine.study.forward import Forwarding

        name, device, glossary = self._engines.chosen, self._settings.device, study.request().glossary

        def find(model: HubModel) -> Path:
            return self._engines.folder_of(model) or model_folder(model)

        def load(language: str) -> "Pipeline":
            from engine.workflow.loading import load_engine

            return load_engine(name, device, None, language, find)

        transcriber = Transcriber(
            self._settings.recogniser, device, glossary, find, self._notices.warned.emit
        )
        return Forwarding(study, self._opened.all_entries, transcriber, load)

    def _take(self, pace: Pace, outcomes: "list[Outcome]", item: "Outcome | tuple[str, float]") -> None:
        if isinstance(item, tuple):
            self.progressed.emit(pace.with_time_left(*item), item[1])
        else:
            outcomes.append(item)
            self.outcomes[item.entry.project] = item
            self._opened.refresh()
            self.changed.emit()

    def _finish(self, outcomes: "list[Outcome]", ending: "Ending") -> None:
        self._settings.remember(UNFINISHED, "")
        self._watching.tell_withdrawal(ending.withdrawal)
        faults = [item.fault for item in outcomes if item.fault]
        held = [item.entry for item in outcomes if item.is_held_back]
        brought = counted(len(outcomes) - len(faults) - len(held), "transcript is", "transcripts are")
        is_exported = self._opened.study and self._opened.study.settings[EXPORTS_ALL]
        sentences = [f"{brought} {'in Exports' if is_exported else 'restored'}."]
        choices: dict[str, Callable[[], object]] = {}
        if held:
            sentences.append(f"{counted(len(held), 'is', 'are')} held back until you decide on the names.")
            choices["Decide Names"] = partial(self.names_wanted.emit, held[0])
        if failed := len(faults) + sum(bool(entry.summary.fault) for entry in self._opened.entries):
            sentences.append(f"{failed:,} failed; the list says why.")
        if ending.left_open:
            sentences.append(f"{ending.left_open[0].name} is open, so it was left to you.")
        if ending.others:
            sentences.append(f"Look for real names in what else is there: {some(ending.others)}.")
        if lacking := [fault.model for fault in faults if isinstance(fault, NotDownloaded)]:
            choices["Download and Go On"] = partial(self._once_read, partial(self._start, *lacking))
        self._notices.post(" ".join(sentences), choices, _TOPIC)


def _is_heard(study: "Study", entry: "Entry") -> bool:
    """Whether all of its recording will go through a recogniser."""
    summary = entry.summary
    needs_times = study.settings[FINDS_SPEAKERS] and not (summary.has_times or summary.speakers)
    return bool(entry.recording) and (not summary.words or needs_times or study.settings[LISTENS])


def _seconds_to_hear(study: "Study", entry: "Entry") -> float:
    return entry.summary.seconds if entry.summary.stage.is_due and _is_heard(study, entry) else 0


def _bring_all(
    run: "Forwarding", missing: list[HubModel], weights: "dict[Entry, float]", anyway: bool, worker: Worker
) -> "Ending":
    """Sends each outcome, and between them what is being done and how far the whole has got."""
    from engine.study.steps import Step

    for model in missing:
        download(model, lambda share, model=model: worker.send((f"Downloading {model.size_text}", share)))  # type: ignore[misc]
    done, heard, total = 0.0, 0.0, sum(weights.values())

    def tell(entry: "Entry", step: Step, share: float) -> None:
        nonlocal heard
        if step in (Step.TRANSCRIBING, Step.LISTENING):
            heard = max(heard, 0.9 * share * weights[entry])
        worker.send((f"{step} {entry.name}", (done + heard) / total))

    def take(outcome: "Outcome") -> None:
        nonlocal done, heard
        done, heard = done + weights[outcome.entry], 0
        worker.send(outcome)

    return run.bring_all(list(weights), tell, take, anyway=anyway)
