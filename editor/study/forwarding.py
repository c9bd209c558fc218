"""Bring All Forward, on a thread of its own, so that the user can edit and restore meanwhile."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from editor.restore.engines import Engines
from editor.session import Session
from editor.shell.commands import Command
from editor.shell.dialogs import errors_shown, run_dialog
from editor.shell.downloads import ask_to_download
from editor.shell.jobs import Job, Jobs, Worker
from editor.shell.notices import Notices
from editor.shell.settings import Settings
from editor.shell.widgets import Pace, counted
from editor.study.opened import OpenStudy
from engine.audio.catalogue import RECOGNISERS, SEGMENTATION, model_for
from engine.models.hub import HubModel, NotDownloaded, download, model_folder

if TYPE_CHECKING:
    from engine.restore.pipeline import Pipeline
    from engine.study.entries import Entry
    from engine.study.forward import Forwarding, Hold, Outcome
    from engine.study.study import Study

_TOPIC = "study.forward"
_UNFINISHED = "forward.unfinished"
"""Among the user's own settings: the folder of a study whose run was cut short."""
_MOST_NAMED = 5
_HEARD_IN_A_TEXT = 20
"""For progress: bringing a text forward takes about as long as hearing so many seconds."""


class Forward(QObject):
    changed = Signal()
    progressed = Signal(str, float)

    def __init__(
        self,
        parent: QWidget,
        opened: OpenStudy,
        session: Session,
        settings: Settings,
        engines: Engines,
        notices: Notices,
    ) -> None:
        super().__init__(parent)
        self._parent, self._opened, self._session = parent, opened, session
        self._settings, self._engines, self._notices = settings, engines, notices
        self.jobs = Jobs(self)
        self.outcomes: dict[str, Outcome] = {}
        """Of the latest run, by project."""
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
        folder = self._settings.get(_UNFINISHED, "")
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

        if study := self._opened.study:
            dialog = ForwardDialog(self._parent, study, self._opened.entries, self._settings)
            if run_dialog(dialog) and dialog.starts:
                self._start()

    def _stop(self) -> None:
        self._settings.set(_UNFINISHED, "")
        self.jobs.cancel()

    def _start(self, *wanted: HubModel) -> None:
        from engine.study.left_out import left_out_of
        from engine.study.summary import Stage

        if (study := self._opened.study) is None or self.is_running:
            return
        self._notices.dismiss(_TOPIC)
        entries = [entry for entry in self._opened.entries if not entry.summary.fault]
        due = [
            entry for entry in entries if entry.summary.stage in (Stage.NOT_TRANSCRIBED, Stage.NOT_RESTORED)
        ]
        missing = [
            model
            for model in dict.fromkeys((*wanted, *self._models(study, due)))
            if not self._engines.folder_of(model)
        ]
        if not all(ask_to_download(self._parent, model.name, model) for model in missing):
            self._settings.set(_UNFINISHED, "")
            return
        with errors_shown(self._parent):
            run, current = self._run_for(study), self._opened.current
            # There is no work to lose in one that has not been begun, and it is better done than left open.
            if (
                current
                and current.project in {entry.project for entry in due}
                and not (self._session.work.is_modified or self._session.document.next_undo)
            ):
                self._session.close()
            run.hold.take(current.project if current and self._session.is_open else "")
            self._hold, self.outcomes = run.hold, {}
            self._settings.set(_UNFINISHED, str(study.opened))
            weights = [
                _HEARD_IN_A_TEXT + entry.summary.seconds * self._is_heard(study, entry) * (entry in due)
                for entry in entries
            ]
            left_out = left_out_of(study, self._opened.all_entries)
            work = partial(_bring_all, run, missing, list(zip(entries, weights, strict=True)), left_out)
            self.jobs.run(
                Job(
                    "Bringing forward",
                    work,
                    partial(self._take, Pace()),
                    self._finish,
                    on_end=self._opened.refresh,
                )
            )

    def _is_heard(self, study: "Study", entry: "Entry") -> bool:
        has_times = (
            entry.summary.has_times
            or entry.summary.speakers
            or not study.settings.get("study.speakers", True)
        )
        return bool(entry.recording) and (
            not (entry.summary.words and has_times) or study.settings.get("study.listen", False)
        )

    def _models(self, study: "Study", due: "list[Entry]") -> Iterator[HubModel]:
        name = model_for(self._settings.recogniser, study.language)
        if name in RECOGNISERS and any(self._is_heard(study, entry) for entry in due):
            yield RECOGNISERS[name]
        if study.settings.get("study.speakers", True) and any(
            it.recording and not it.summary.speakers for it in due
        ):
            yield SEGMENTATION

    def _run_for(self, study: "Study") -> "Forwarding":
        from engine.audio.hearings import Listener
        from engine.study.exports import Exports
        from engine.study.forward import Forwarding

        name, device, request = self._engines.chosen, self._settings.device, study.request()

        def find(model: HubModel) -> Path:
            return self._engines.folder_of(model) or model_folder(model)

        def load(language: str) -> "Pipeline":
            from engine.loading import load_engine

            return load_engine(name, device, None, language, find)

        listener = Listener(
            self._settings.recogniser, device, request.glossary, find, self._notices.warned.emit
        )
        exports = (
            Exports(study, self._opened.all_entries) if study.settings.get("study.export", True) else None
        )
        return Forwarding(study, listener, load, request, exports)

    def _take(self, pace: Pace, item: "Outcome | tuple[str, float]") -> None:
        if isinstance(item, tuple):
            self.progressed.emit(pace.with_time_left(*item), item[1])
        else:
            self.outcomes[item.entry.project] = item
            self._opened.refresh()
            self.changed.emit()

    def _finish(self, left: "tuple[list[Entry], list[str]]") -> None:
        left_open, others = left
        self._settings.set(_UNFINISHED, "")
        outcomes = list(self.outcomes.values())
        faults = [item.fault for item in outcomes if item.fault]
        failed = len(faults) + sum(bool(entry.summary.fault) for entry in self._opened.entries)
        undecided = sum(item.has_undecided for item in outcomes)
        exported = self._opened.study and self._opened.study.settings.get("study.export", True)
        brought = counted(len(outcomes) - len(faults), "transcript is", "transcripts are")
        sentences = (
            f"{brought} {'in Exports' if exported else 'restored'}.",
            failed and f"{failed:,} failed; the list says why.",
            undecided
            and f"{counted(undecided, 'export has', 'exports have')} names that you have not decided on.",
            left_open and f"{left_open[0].name} is open, so it was left to you.",
            others
            and f"Look for real names in what else is there: {', '.join(others[:_MOST_NAMED])}"
            + (f" and {len(others) - _MOST_NAMED:,} more." if others[_MOST_NAMED:] else "."),
        )
        lacking = [fault.model for fault in faults if isinstance(fault, NotDownloaded)]
        choices = (
            {"Download and Go On": partial(self._once_read, partial(self._start, *lacking))}
            if lacking
            else {}
        )
        self._notices.post(" ".join(str(it) for it in sentences if it), choices, _TOPIC)


def _bring_all(
    run: "Forwarding",
    missing: list[HubModel],
    entries: "list[tuple[Entry, float]]",
    left_out: "list[Entry]",
    worker: Worker,
) -> "tuple[list[Entry], list[str]]":
    """Returns any entry that was open whenever its turn came, and the exports that may have real names."""
    from engine.study.forward import Held

    for model in missing:
        download(model, lambda share, model=model: worker.send((f"Downloading {model.size_text}", share)))  # type: ignore[misc]
    done, total = 0.0, sum(weight for _, weight in entries)

    def tell(name: str, weight: float, doing: str, share: float) -> None:
        is_long = doing in ("Transcribing", "Listening")
        reached[0] = max(reached[0], 0.9 * share * is_long)
        worker.send((f"{doing} {name}", (done + weight * reached[0]) / total))

    # One that is open gets a second turn at the end.
    for _ in range(2):
        held = []
        for entry, weight in entries:
            reached = [0.0]
            try:
                worker.send(run.bring(entry, partial(tell, entry.name, weight)))
                done += weight
            except Held:
                held.append((entry, weight))
        entries = held
    others = run.exports.tidy(left_out) if run.exports else []
    return [entry for entry, _ in entries], others if run.exports and run.exports.gate.is_on else []
