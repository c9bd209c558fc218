"""`OpenStudy`: keeps the open study's entries up to date with its folder, and opens its transcripts."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from editor.audio.task import OFFER_TOPIC
from editor.files.files import Files
from editor.session import Session, Work
from editor.shell.dialogs import showing_errors
from editor.shell.jobs import Job, Lane, Worker
from editor.shell.notices import Notices
from editor.shell.settings import Settings
from editor.shell.widgets import debounced
from engine.errors import StetError
from engine.storage.settings import Setting
from engine.study.settings import FORMAT, LEFT_OUT, PRESET

if TYPE_CHECKING:
    from engine.study.entries import Entry
    from engine.study.index import Index
    from engine.study.study import Study

_POLL_MS = 3000
"""The interval for rescanning the study's folder. Synced and shared folders send no change notifications."""


class OpenStudy(QObject):
    switched = Signal()
    """Emitted after another study was opened, or the open study was closed."""
    about_to_switch = Signal()
    entries_changed = Signal()
    """Emitted when the study's entries have changed, or a different entry was opened."""
    scan_progressed = Signal(int, int)
    """Emitted during a scan with the number of files read so far and the total."""
    files_changed = Signal()
    scan_finished = Signal()
    """Emitted after each scan of the study's folder, whether or not anything changed."""
    about_to_open_project = Signal(str)
    """Emitted with a project's name just before the editor opens it, or with "" if none is open."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        files: Files,
        settings: Settings,
        notices: Notices,
        lane: Lane,
    ) -> None:
        super().__init__(parent)
        self._parent, self._session, self._files = parent, session, files
        self._settings, self._notices = settings, notices
        self.index: Index | None = None
        self.jobs = lane
        self._edited_entry: Entry | None = None
        self._left_out: dict[str, str] = {}
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(lambda: self.refresh() if self.jobs.is_idle else None)
        self._update_open_entry_soon = debounced(self, 700, self._update_open_entry)
        files.saving.study_project_path = self.project_path_of
        session.is_study_entry = lambda: self.current_entry is not None
        files.folder_chosen.connect(self.open)
        files.about_to_open.connect(self._switch_to_study_containing)
        session.replaced.connect(self._update_open_entry)
        session.files_changed.connect(self._update_open_entry_soon)
        files.saving.on_saved.append(self.refresh)
        session.updated.connect(self._update_open_entry_soon)

    @property
    def study(self) -> "Study | None":
        return self._settings.study

    @property
    def all_entries(self) -> "list[Entry]":
        """All the study's entries. The open transcript's entry reflects its unsaved changes."""
        live = self._edited_entry
        return [
            live if live and it.project == live.project else it
            for it in (self.index.entries if self.index else ())
        ]

    @property
    def included_entries(self) -> "list[Entry]":
        """The study's entries, without those that the user has left out."""
        from engine.study.left_out import included_entries

        return included_entries(self.study, self.all_entries) if self.study else []

    @property
    def current_entry(self) -> "Entry | None":
        return self._entry_of(self._session.work) if self._session.is_open else None

    def open(self, folder: Path) -> bool:
        from engine.study.files import scan_study
        from engine.study.study import DATA_FOLDER, Study, refuse_path_in_exports_folder

        if self.study and self.study.opened_folder == folder.absolute():
            return True
        with showing_errors(self._parent):
            refuse_path_in_exports_folder(folder / DATA_FOLDER)
            scan_study(study := Study(folder, may_be_faulty=True))
            if self._files.confirm_close():
                self._session.close()
                self._switch_to(study)
                return True
        return False

    def close(self) -> None:
        if self._files.confirm_close():
            self._session.close()
            self._switch_to(None)

    def stop_polling(self) -> None:
        self._timer.stop()

    def refresh(self) -> None:
        """Rescan the study's folder in the background."""
        if (index := self.index) is None:
            return

        def refresh_index(worker: Worker) -> bool:
            index.study.settings.reload()
            return index.refresh(lambda *progress: worker.send(progress))

        def on_refreshed(changed: bool) -> None:
            self._notices.dismiss("study.fault")
            if changed:
                self._update_left_out_list()
                self.files_changed.emit()
            if changed or self._left_out != index.study.settings[LEFT_OUT]:
                self._left_out = index.study.settings[LEFT_OUT]
                self._update_open_entry()
            self.scan_finished.emit()

        def show_error_text(error: StetError) -> None:
            if f"{error}." not in self._notices.texts:
                self._notices.post(f"{error}.", topic="study.fault")

        self.jobs.run(
            Job(
                "",
                refresh_index,
                lambda progress: self.scan_progressed.emit(*progress),
                on_refreshed,
                show_error_text,
            )
        )

    def _update_left_out_list(self) -> None:
        """Update the stored list of left-out entries, whose files may have been renamed or edited."""
        from engine.study.left_out import update_left_out_after_renames

        if self.study:
            # Ignore a failure to save. The entries stay left out, and Process All reports the error before it
            # exports anything.
            with suppress(StetError):
                update_left_out_after_renames(self.study, self.all_entries)

    def refresh_and_wait(self, wait_for: Callable[[str, Callable[[], bool]], bool]) -> None:
        """Rescan the study's folder and block until that is done.

        Use it before work that reads every file.
        """
        if self.index and wait_for("Reading", self.index.refresh):
            self._update_open_entry()

    def save_open_transcript(self) -> bool:
        """Save the open transcript if it has changes, since study-wide commands read the files on disk.

        Returns False if saving failed.
        """
        work = self._session.work
        return not (work.is_modified and self.project_path_of(work)) or self._files.saving.save()

    def open_entry(self, entry: "Entry") -> bool:
        """Make `entry` the open transcript, saving the current one first. Return whether it is now open."""
        if self.study is None:
            return False
        if (current := self.current_entry) is None or current.project != entry.project:
            self.about_to_open_project.emit(entry.project)
            self.load_entry(entry)
            self._update_open_entry()
        return (current := self.current_entry) is not None and current.project == entry.project

    def load_entry(self, entry: "Entry") -> None:
        """Open an entry's project or, if it has none yet, its source files."""
        assert self.study
        folder = self.study.folder
        sources = [folder / name for name in entry.file.split("\n") if name != entry.recording]
        project, audio = folder / entry.project, folder / entry.recording if entry.recording else None
        self._files.open_study_entry([project] if project.exists() else sources, audio)
        if self._session.work.audio is None:
            # Don't offer a nearby recording: the study has already found that none matches this transcript.
            self._notices.dismiss(OFFER_TOPIC)

    def _switch_to(self, study: "Study | None") -> None:
        from engine.formats.options import SETTINGS
        from engine.study.index import Index

        self.about_to_switch.emit()
        self.jobs.cancel_all()
        if earlier := self.index:
            self.jobs.run(Job("", lambda _: earlier.close()))
        self._settings.study = None
        if study:
            try:
                # A new study starts with the user's own preset and export options.
                inherited: list[Setting[Any]] = [PRESET, FORMAT, *SETTINGS.values()]
                study.initialise_if_new({it: self._settings[it] for it in inherited})
            except StetError as error:
                self._notices.post(f"{error}.")
            self._files.recent.add([study.opened_folder])
        self._settings.study, self.index, self._edited_entry = study, Index(study) if study else None, None
        (self._timer.start if study else self._timer.stop)()
        self.switched.emit()
        self.refresh()

    def _switch_to_study_containing(self, path: Path) -> None:
        """Switch to the study that contains `path`, or to no study, so that the right pseudonyms apply."""
        from engine.study.study import Study

        study, folder = self.study, Study.folder_of(path)
        # A read-only study has no "Stet study" folder for `folder_of` to find, so also compare the paths.
        is_inside = (
            study and path.is_relative_to(study.opened_folder) and not path.is_relative_to(study.exports)
        )
        if not (study and is_inside and folder in (None, study.folder)) and (study or folder):
            self._switch_to(Study(folder, may_be_faulty=True) if folder else None)

    def _entry_of(self, work: Work) -> "Entry | None":
        path = work.path or work.audio
        if not (self.index and path and path.is_relative_to(self.index.study.folder)):
            return None
        name = path.relative_to(self.index.study.folder).as_posix()
        for entry in self.index.entries:
            if name in (entry.project, *entry.file.split("\n")):
                return entry
        return None

    def project_path_of(self, work: Work) -> Path | None:
        entry = self._entry_of(work)
        return self.study.folder / entry.project if self.study and entry else None

    def _update_open_entry(self) -> None:
        """Recompute the open transcript's entry so that it reflects unsaved edits, and emit the signals."""
        if self.study is None:
            return
        from msgspec import structs

        from engine.study.summary import summary_of

        entry, work = self.current_entry, self._session.work
        self._edited_entry = None
        if entry and work.is_modified:
            self._edited_entry = replace(
                entry, summary=structs.replace(summary_of(work.project), seconds=entry.summary.seconds)
            )
        self.about_to_open_project.emit(entry.project if entry else "")
        self.entries_changed.emit()
