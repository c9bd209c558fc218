"""The File menu: opening, saving and closing transcripts without losing unsaved work.

Readers, writers and their dialogs are imported on first use, so that the window shows sooner.
"""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEvent, QMimeData, QObject, QStandardPaths, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QFileOpenEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from editor.files.autosave import Autosave
from editor.files.merging import WordFileMerger
from editor.files.recent import RecentFiles
from editor.files.reopening import Reopener, Source
from editor.files.saving import ProjectSaver
from editor.session import Session
from editor.shell.commands import Command, Commands
from editor.shell.dialogs import ask, run_dialog, showing_errors
from editor.shell.jobs import Lane
from editor.shell.notices import Notices
from editor.shell.settings import Settings
from editor.shell.status import StatusBar
from editor.shell.widgets import dropped_files
from engine.audio.files import is_recording
from engine.formats.projects.project import Origin, Project, is_project_file, load_project
from engine.formats.readers.parts.outcome import AS_FOUND, ReadAs, Reading
from engine.transcript.features import DEFAULT_FEATURES
from engine.transcript.model import Transcript
from resources import resource

if TYPE_CHECKING:
    from engine.formats.projects.recovery import Abandoned

_SAMPLE = resource("sample", "interview.vtt")
_EXPORT_NOTICE_TOPIC = "export"
"""The topic of the notice that follows an export."""
_ReadResult = tuple[Project, Origin, Source | None]
"""The result of reading a file. The `Source` is kept for Reopen As, and is None for a .stet project."""


class Files(QObject):
    recording_chosen = Signal(Path, bool)
    """Emitted when the user opens a recording. The flag is true if no transcript was opened along with it."""
    folder_chosen = Signal(Path)
    """The user chose a folder, which is to be opened as a study."""
    names_panel_requested = Signal()
    """Emitted when the user presses "Decide the Names First" in the Export dialog."""
    about_to_open = Signal(Path)
    """Emitted with a file's path just before the file replaces the open transcript."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        commands: Commands,
        settings: Settings,
        status: StatusBar,
        notices: Notices,
        autosave_lane: Lane,
    ) -> None:
        super().__init__(parent)
        self._parent, self._session, self._settings = parent, session, settings
        self._status, self._notices = status, notices
        anytime = partial(Command, menu="File", needs_transcript=False)
        commands.add(anytime("file.open", "&Open…", self._ask_for_files, "Ctrl+O"))
        self.recent = RecentFiles(commands.menu("File/Open &Recent"), settings, self.open_paths)
        self.reopening = Reopener(parent, session, commands, status, notices, self._reopen_source)
        self.saving = ProjectSaver(parent, session, status, notices, self.recent, self.dialog_folder)
        self.autosave = Autosave(parent, session, notices, autosave_lane, self.saving.save)
        self.merging = WordFileMerger(parent, session, settings, status, notices, self.dialog_folder)
        commands.add(
            anytime("file.sample", "Open the Sa&mple", self.open_sample),
            anytime("file.recover", "Recover &Unsaved Work…", self._offer_recovery_or_say_none),
            Command("file.save", "&Save", self.saving.save, "Ctrl+S", "File", 1),
            Command("file.save_as", "Save &As…", self.saving.save_as, "Ctrl+Shift+S", "File", 1),
            Command("file.export", "&Export…", self.run_export_dialog, "Ctrl+E", "File", 2),
            self.merging.command,
            Command("file.close", "&Close", self._close_transcript, "Ctrl+W", "File", 9),
        )
        session.changed.connect(lambda: notices.dismiss(_EXPORT_NOTICE_TOPIC))
        if sys.platform == "darwin":
            MacFileOpenFilter(self, self.open_paths)

    def dialog_folder(self) -> Path:
        """Return the folder in which file dialogs start.

        It is the first writable folder of these: the transcript's, its recording's, the most recent file's.
        """
        work, study = self._session.work, self._settings.study
        if study and not self._session.is_open:
            return study.folder
        for path in (work.path, work.audio, *(entry[0] for entry in self.recent.entries[:1])):
            if path and path.parent != _SAMPLE.parent and os.access(path.parent, os.W_OK):
                return path.parent
        documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        return documents if documents.is_dir() else Path.home()

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open a transcript, a recording, or both. If the transcript fails, the recording is skipped."""
        before = self._session.work
        if folders := [path for path in paths if os.path.isdir(path)]:  # noqa: PTH112
            self.folder_chosen.emit(folders[0])
            return
        if transcripts := [path for path in paths if not is_recording(path)]:
            self._open_transcript(transcripts)
            if self._session.work is before:
                return
        if recordings := [path for path in paths if is_recording(path)]:
            if len(recordings) > 1 and transcripts:
                self._notices.post(f"A transcript has one recording, so only {recordings[0].name} is opened.")
            elif len(recordings) > 1 and not self._ask_to_open_first(
                recordings[0], len(recordings), "recordings"
            ):
                return
            if not self._session.is_open:
                self.about_to_open.emit(recordings[0].absolute())
            self.recording_chosen.emit(recordings[0], not transcripts)

    def start_transcript_for_recording(self, path: Path) -> None:
        """Close the open transcript, if the user agrees, and open a recording with no text."""
        if self.confirm_close():
            self._session.close()
            self.open_paths([path])

    def open_study_entry(self, texts: Sequence[Path], audio: Path | None) -> None:
        """Open one of a study's transcripts with its recording, or a recording that has no text yet."""

        def read_files() -> _ReadResult:
            project, origin, source = (
                _read_files(texts) if texts else (_new_project(Transcript(())), Origin(), None)
            )
            return replace(project, audio=audio or project.audio), origin, source

        self._read_and_open(read_files)

    def open_mime_data(self, data: QMimeData) -> None:
        """Open the files or the text that the user dropped or pasted."""
        if paths := dropped_files(data):
            self.open_paths(paths)
        elif data.hasText():
            self.open_text(data.text())

    def open_text(self, text: str) -> None:
        from engine.formats.reading import read_pasted

        self._read_and_open(lambda: _project_from_source(partial(read_pasted, text), Origin()))

    def open_sample(self) -> None:
        self.open_paths([_SAMPLE])

    def offer_recovery(self) -> bool:
        """Offer to recover unsaved work from a crashed session. Return False if there is none."""
        return self.autosave.offer_recovery(self._recover_copy)

    def confirm_close(self) -> bool:
        """Return whether the open transcript may be closed, asking the user first if that would lose work.

        A transcript of a study is saved without asking.
        """
        work = self._session.work
        if work.is_modified and self.saving.study_project_path(work):
            return self.saving.save()
        if not work.has_changes_to_lose:
            return True
        handlers: dict[str, Callable[[], bool]] = {
            "Save": self.saving.save,
            "Export…": lambda: self.run_export_dialog() and self.confirm_close(),
            "Discard": lambda: True,
        }
        question = f"Your work on {work.name} is not saved"
        if work.origin.project:
            del handlers["Export…"]
            question += "."
        elif work.exported_version == work.version:
            left_out = " and ".join(sorted(work.omitted_from_exports))
            question = f"{work.name} is exported, but not saved. If you close it now, you lose {left_out}."
        else:
            question += " or exported."
        choice = ask(
            self._parent, question, list(handlers), "Saving keeps it as a project, to go on with later."
        )
        return choice is not None and handlers[choice]()

    def run_export_dialog(self) -> bool:
        """Show the Export dialog, and return whether a file was exported."""
        from editor.files.export_dialog import ExportDialog

        folder = self._settings.study.exports if self._settings.study else self.dialog_folder()
        with showing_errors(self._parent, "Nothing was exported."):
            work = self._session.work
            dialog = ExportDialog(self._parent, work, folder, self._settings, self._status)
            if run_dialog(dialog) and dialog.exported:
                self._offer_to_open(dialog.exported)
                return True
            if dialog.wants_names:
                self.names_panel_requested.emit()
        return False

    def _offer_to_open(self, path: Path) -> None:
        handlers = {
            "Open It": partial(self._open_in_default_program, path),
            "Show Its Folder": partial(self._open_in_default_program, path.parent),
        }
        self._notices.dismiss_low_priority()
        self._notices.post(f"Exported {path.name}.", handlers, _EXPORT_NOTICE_TOPIC)

    def _open_in_default_program(self, path: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self._notices.post(f"No program on this computer opens {path}.", topic=_EXPORT_NOTICE_TOPIC)

    def _open_transcript(self, paths: Sequence[Path]) -> None:
        from engine.formats.reading import group_meetings

        groups = group_meetings(list(dict.fromkeys(path.absolute() for path in paths)))
        if len(groups) > 1 and not self._ask_to_open_first(groups[0][0], len(groups), "transcripts"):
            return
        if self._read_and_open(partial(_read_files, groups[0])) and groups[0] != [_SAMPLE]:
            self.recent.add(groups[0])
        elif not all(map(os.path.exists, groups[0])):
            self.recent.remove(groups[0])

    def _ask_to_open_first(self, first: Path, count: int, kind: str) -> bool:
        question = f"These are {count} separate {kind}. A study shows all those in a folder side by side."
        as_study, only_first = "Open Their Folder as a Study", "Open the First"
        choice = ask(self._parent, question, [as_study, only_first])
        if choice == as_study:
            self.folder_chosen.emit(first.absolute().parent)
        return choice == only_first

    def _read_and_open(self, read: Callable[[], _ReadResult]) -> bool:
        with showing_errors(self._parent):
            project, origin, source = self._status.wait_for("Opening", read)
            if self.confirm_close():
                # The user may just have saved to the same project file, so read it again.
                if origin.project and origin.project == self._session.work.origin.project:
                    project, origin, source = self._status.wait_for("Opening", read)
                if path := origin.path or project.audio:
                    self.about_to_open.emit(path)
                if not origin.project:
                    project = replace(project, features=project.features | self._settings.preset.features)
                if study := self._settings.study:
                    project = replace(project, transcript=study.with_default_language(project.transcript))
                self._show_project(project, origin)
                if source:
                    self.reopening.set_source(source)
                    # Post the "Opened as…" notice if the reader has remarks. Without remarks, skip the notice
                    # for pasted text, the sample and a study's files.
                    if source.reading.remarks or not (origin.path in (None, _SAMPLE) or self._settings.study):
                        self.reopening.post_opened_notice()
                return True
        return False

    def _reopen_source(self, source: Source) -> None:
        work = self._session.work
        project = replace(_new_project(source.reading.transcript), audio=work.audio)
        self._read_and_open(lambda: (project, Origin(work.origin.inputs), source))

    def _recover_copy(self, copy: "Abandoned") -> None:
        with showing_errors(self._parent):
            project = self._status.wait_for("Recovering", copy.load)
            if self.confirm_close():
                if path := copy.origin.path or project.audio:
                    self.about_to_open.emit(path)
                self._show_project(project, copy.origin, is_saved=False)
                self.autosave.replace_crash_copy(copy)

    def _show_project(self, project: Project, origin: Origin, *, is_saved: bool = True) -> None:
        self._session.open(project, origin, is_saved=is_saved)
        if project.notice:
            self._notices.post(f"{self._session.work.name}: {project.notice}.")

    def _close_transcript(self) -> None:
        if self.confirm_close():
            self._session.close()

    def _ask_for_files(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self._parent, "Open", str(self.dialog_folder()))
        self.open_paths([Path(name) for name in names])

    def _offer_recovery_or_say_none(self) -> None:
        if not self.offer_recovery():
            self._status.say("There is no unsaved work to recover.")


def _new_project(transcript: Transcript) -> Project:
    """Wrap `transcript` in a project. Any feature that already has suggestions in it is switched on."""
    return Project(transcript, transcript, None, DEFAULT_FEATURES | transcript.features)


def _project_from_source(read: Callable[[ReadAs], Reading], origin: Origin) -> _ReadResult:
    reading = read(AS_FOUND)
    return _new_project(reading.transcript), origin, Source(read, reading)


def _read_files(paths: Sequence[Path]) -> _ReadResult:
    from engine.formats.reading import read_files

    if len(paths) == 1 and is_project_file(paths[0]):
        project, fingerprint = load_project(paths[0])
        return project, Origin((), paths[0], fingerprint), None
    return _project_from_source(partial(read_files, paths), Origin(tuple(paths)))


class MacFileOpenFilter(QObject):
    """Opens the files that macOS hands over as events instead of on the command line."""

    def __init__(self, parent: QObject, open_paths: Callable[[list[Path]], object]) -> None:
        super().__init__(parent)
        self._open_paths = open_paths
        self._paths: list[Path] = []
        if app := QCoreApplication.instance():
            app.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent) or not event.file():
            return False
        # macOS sends one event per file. Collect the paths, so that files chosen together open together.
        if not self._paths:
            QTimer.singleShot(0, self, self._open_collected_paths)
        self._paths.append(Path(event.file()))
        return True

    def _open_collected_paths(self) -> None:
        paths, self._paths = self._paths, []
        self._open_paths(paths)
