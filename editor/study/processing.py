"""Runs Process All in the background, so that the user can keep editing and restoring."""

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
from editor.shell.downloads import ModelFetch, ask_to_fetch_each
from editor.shell.jobs import Job, Lane, Worker
from editor.shell.notices import Notices
from editor.shell.settings import Settings
from editor.shell.widgets import TimeLeftEstimator
from editor.study.opened import OpenStudy
from editor.study.watching import ExportWatcher, join_first_few
from engine.audio.asr.transcriber import Transcriber
from engine.errors import StetError, counted
from engine.models.hub import HubModel, NotDownloaded, model_folder
from engine.storage.settings import Setting
from engine.study.settings import EXPORTS_ALL

if TYPE_CHECKING:
    from engine.restore.pipeline import Pipeline
    from engine.study.entries import Entry
    from engine.study.study import Study
    from engine.workflow.study_run import OpenProjectLock, Outcome, RunSummary, StudyRun

UNFINISHED_STUDY = Setting("forward.unfinished", "")
"""A user setting: the folder of the study whose Process All was interrupted, so that it can resume."""
_NOTICE_TOPIC = "study.process"


class StudyProcessor(QObject):
    changed = Signal()
    progressed = Signal(str, float)
    decide_names_requested = Signal(object)
    """Emitted with an entry when the user asks to decide on its names."""

    def __init__(
        self,
        parent: QWidget,
        opened: OpenStudy,
        watching: ExportWatcher,
        session: Session,
        settings: Settings,
        engines: Engines,
        notices: Notices,
        lane: Lane,
    ) -> None:
        super().__init__(parent)
        self._parent, self._opened, self._watching, self._session = parent, opened, watching, session
        self._settings, self._engines, self._notices = settings, engines, notices
        self.jobs = lane
        self.outcomes: dict[str, Outcome] = {}
        """The latest outcome of each of the study's rows, keyed by project name."""
        self._open_project_lock: OpenProjectLock | None = None
        self._after_scan: Callable[[], object] | None = None
        self.jobs.changed.connect(self.changed)
        self.jobs.failed.connect(lambda text: notices.post(f"{text}.", topic=_NOTICE_TOPIC))
        opened.about_to_switch.connect(self.jobs.cancel)
        opened.switched.connect(self._resume_interrupted_run)
        opened.scan_finished.connect(self._run_after_scan_callback)
        opened.about_to_open_project.connect(
            lambda project: self._open_project_lock and self._open_project_lock.mark_open(project)
        )

    @property
    def is_running(self) -> bool:
        return not self.jobs.is_idle

    @property
    def unfinished_study_folder(self) -> Path | None:
        folder = self._settings[UNFINISHED_STUDY]
        return Path(folder) if folder and Path(folder).is_dir() else None

    def commands(self, ask_study: Callable[[], bool]) -> Iterator[Command]:
        def ask_for_study_and_options() -> None:
            if self._opened.study or ask_study():
                self._run_after_index_refresh(self._ask_for_options)

        command = partial(Command, menu="Study", group=2, needs_transcript=False)
        # Don't rename this id: users' custom shortcuts are stored under it.
        yield command(
            "file.batch",
            "Process &All…",
            ask_for_study_and_options,
            "Ctrl+Shift+E",
            enabled=lambda: not self.is_running,
        )
        yield command("study.stop", "St&op", self._stop_processing, enabled=lambda: self.is_running)

    def export_anyway(self, entries: "Sequence[Entry]") -> None:
        """Export these entries in spite of their undecided names."""
        self._run_after_index_refresh(
            partial(self._start_processing, anyway={entry.project for entry in entries})
        )

    def _resume_interrupted_run(self) -> None:
        self.outcomes, self._after_scan = {}, None
        if self._opened.study and self._opened.study.opened_folder == self.unfinished_study_folder:
            self._after_scan = self._start_processing

    def _run_after_index_refresh(self, then: Callable[[], object]) -> None:
        """Call `then` once the study's index is up to date with every file."""
        if self._opened.save_open_transcript():
            self._after_scan = then
            self._opened.refresh()

    def _run_after_scan_callback(self) -> None:
        """Call the callback that is waiting for a scan of the folder, unless another scan is still queued."""
        if self._after_scan and self._opened.jobs.job_count < 2:
            then, self._after_scan = self._after_scan, None
            then()

    def _ask_for_options(self) -> None:
        from editor.study.process_dialog import ProcessDialog

        if (study := self._opened.study) and study.settings.fault:
            self._watching.post_settings_error(study.settings.fault)
        elif study:
            dialog = ProcessDialog(self._parent, study, self._opened.included_entries, self._settings)
            if run_dialog(dialog) and dialog.should_start_run:
                self._start_processing()

    def _stop_processing(self) -> None:
        self.jobs.cancel()
        self._settings.remember(UNFINISHED_STUDY, "")

    def _start_processing(self, *wanted: HubModel, anyway: set[str] | None = None) -> None:
        """Start a run, after asking about any missing models. `wanted` are further models to ask about.

        If `anyway` is given, only those projects are run, and they are exported despite undecided names.
        """
        if (study := self._opened.study) is None or self.is_running:
            return
        self._notices.dismiss(_NOTICE_TOPIC)
        entries = [
            entry
            for entry in self._opened.included_entries
            if not entry.summary.fault and (anyway is None or entry.project in anyway)
        ]
        try:
            run = self._make_study_run(study)
        except StetError as error:
            self._settings.remember(UNFINISHED_STUDY, "")
            self._watching.post_settings_error(error)
            return

        def list_models(worker: Worker) -> list[HubModel]:
            models = list(wanted)
            for entry in entries:
                worker.report(0.0)  # Reporting progress is what lets the Stop button cancel this job.
                models += run.models(entry)
            return list(dict.fromkeys(models))

        def confirm_downloads_and_process(models: list[HubModel]) -> None:
            missing = [model for model in models if not self._engines.folder_of(model)]
            if (agreed := ask_to_fetch_each(self._parent, missing)) is not None:
                self._run_processing_job(run, entries, agreed, anyway is not None)
            else:
                self._settings.remember(UNFINISHED_STUDY, "")

        if anyway is None:
            self._settings.remember(UNFINISHED_STUDY, str(study.opened_folder))
        self.jobs.run(Job("Processing", list_models, on_done=confirm_downloads_and_process))

    def _run_processing_job(
        self, run: "StudyRun", entries: "list[Entry]", fetches: list[ModelFetch], anyway: bool
    ) -> None:
        current, is_touched = (
            self._opened.current_entry,
            self._session.is_open and self._is_open_transcript_edited(),
        )
        due = {entry.project for entry in entries if entry.summary.stage.is_due}
        # Close the open transcript if it needs processing and is unedited, as the run skips open projects.
        if current and current.project in due and not is_touched:
            self._session.close()
        run.open_project_lock.mark_open(current.project if current and self._session.is_open else "")
        self._open_project_lock, outcomes, pace = (
            run.open_project_lock,
            list["Outcome"](),
            TimeLeftEstimator(),
        )
        if not anyway:
            self.outcomes = {}

        def download_and_process(worker: Worker) -> "RunSummary":
            def send_progress(text: str, share: float) -> None:
                worker.send((text, share))

            for fetch in fetches:
                fetch.run_ignoring_optional_failure(partial(send_progress, fetch.label))
            return run.process_all(
                entries,
                lambda it: send_progress(f"{it.activity}: {it.entry.name}", it.share),
                worker.send,
                anyway=anyway,
            )

        def show_progress_or_outcome(item: "Outcome | tuple[str, float]") -> None:
            if isinstance(item, tuple):
                self.progressed.emit(pace.with_time_left(*item), item[1])
            else:
                outcomes.append(item)
                self.outcomes[item.entry.project] = item
                self._opened.refresh()
                self.changed.emit()

        finish = partial(self._report_run_results, outcomes)
        self.jobs.run(
            Job(
                "Processing",
                download_and_process,
                show_progress_or_outcome,
                finish,
                on_end=self._opened.refresh,
            )
        )

    def _is_open_transcript_edited(self) -> bool:
        return bool(self._session.work.is_modified or self._session.document.next_undo)

    def _make_study_run(self, study: "Study") -> "StudyRun":
        from engine.workflow.study_run import StudyRun

        name, device, glossary = self._engines.effective_name, self._settings.device, study.request().glossary

        def find_model_folder(model: HubModel) -> Path:
            return self._engines.folder_of(model) or model_folder(model)

        def load_pipeline(language: str) -> "Pipeline":
            from engine.workflow.loading import load_engine

            return load_engine(name, device, None, language, find_model_folder)

        transcriber = Transcriber(
            self._settings.recogniser, device, glossary, find_model_folder, self._notices.post_requested.emit
        )
        return StudyRun(study, self._opened.all_entries, transcriber, load_pipeline)

    def _report_run_results(self, outcomes: "list[Outcome]", ending: "RunSummary") -> None:
        self._settings.remember(UNFINISHED_STUDY, "")
        self._watching.report_withdrawn_exports(ending.withdrawal)
        faults = [item.fault for item in outcomes if item.fault]
        held = [item.entry for item in outcomes if item.is_held_back]
        done = counted(len(outcomes) - len(faults) - len(held), "transcript is", "transcripts are")
        is_exported = self._opened.study and self._opened.study.settings[EXPORTS_ALL]
        sentences = [f"{done} {'in Exports' if is_exported else 'restored'}."]
        choices: dict[str, Callable[[], object]] = {}
        if held:
            sentences.append(f"{counted(len(held), 'is', 'are')} held back until you decide on the names.")
            choices["Decide Names"] = partial(self.decide_names_requested.emit, held[0])
        if failed := len(faults) + sum(bool(entry.summary.fault) for entry in self._opened.included_entries):
            sentences.append(f"{failed:,} failed; the list says why.")
        if ending.left_open:
            sentences.append(f"{ending.left_open[0].name} is open, so it was left to you.")
        if ending.others:
            sentences.append(f"Look for real names in what else is there: {join_first_few(ending.others)}.")
        if lacking := [fault.model for fault in faults if isinstance(fault, NotDownloaded)]:
            choices["Download and Continue"] = partial(
                self._run_after_index_refresh, partial(self._start_processing, *lacking)
            )
        self._notices.post(" ".join(sentences), choices, _NOTICE_TOPIC)
