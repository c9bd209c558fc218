"""Creates the study's panel, search, processing and commands, and connects them."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from editor.files.files import Files
from editor.page.editable import EditablePage
from editor.restore.engines import Engines
from editor.shell.commands import Command, Commands
from editor.shell.dialogs import run_dialog
from editor.shell.jobs import Scheduler
from editor.shell.notices import Notices
from editor.shell.settings import Settings
from editor.shell.status import StatusBar
from editor.study.learning import StyleLearner
from editor.study.opened import OpenStudy
from editor.study.outside_changes import OutsideChanges
from editor.study.panel import StudyPanel
from editor.study.processing import StudyProcessor
from editor.study.replacing import StudyReplacer
from editor.study.returns import ReturnOffers
from editor.study.searching import Search
from editor.study.voices import KnownVoices
from editor.study.watching import ExportWatcher
from engine.transcript.model import Position
from engine.transcript.review import decide_all
from engine.transcript.suggestion import State


class Studies:
    def __init__(
        self,
        parent: QWidget,
        text: EditablePage,
        files: Files,
        commands: Commands,
        settings: Settings,
        engines: Engines,
        scheduler: Scheduler,
        status: StatusBar,
        notices: Notices,
        play: Callable[[Position], object],
    ) -> None:
        self._parent, self._session, self._files = parent, text.session, files
        self._settings, self._status, self._notices = settings, status, notices
        self.opened = opened = OpenStudy(
            parent, text.session, files, settings, notices, scheduler.study_index
        )
        changes = OutsideChanges(opened, text.session, notices)
        self.search = Search(opened, text, play)
        self.watching = ExportWatcher(parent, opened, settings, notices, scheduler.study_exports)
        self.processing = StudyProcessor(
            parent, opened, self.watching, text.session, settings, engines, notices, scheduler.study_run
        )
        learning = StyleLearner(parent, opened, settings, engines, scheduler.models, notices)
        replacing = StudyReplacer(parent, opened, changes, self.search, status, notices)
        commands.add(*KnownVoices(parent, opened, changes, text.session, status, notices).commands())
        commands.add(*self.search.commands(), *replacing.commands(), *self._make_commands())
        commands.add(*self.processing.commands(self._ask_for_study_folder), *learning.commands())
        self.search.lay_out(commands)
        self.panel = StudyPanel(opened, self.search, self.processing, self.watching, commands, text.theme)
        self.panel.file_chosen.connect(ReturnOffers(opened, files.merging, notices).offer_to_merge)
        opened.switched.connect(engines.changed)
        opened.entries_changed.connect(learning.offer_learning)
        # Qt's signals don't keep a bound method's object alive, so hold references to these two.
        self._parts = learning, replacing

    def reopen_unfinished_study(self) -> None:
        if folder := self.processing.unfinished_study_folder:
            self.opened.open(folder)

    def _make_commands(self) -> Iterator[Command]:
        yield Command(
            "study.open",
            "Open Stud&y…",
            self._ask_for_study_folder,
            "Ctrl+Shift+Y",
            "File",
            needs_transcript=False,
        )
        command = partial(
            Command, menu="Study", needs_transcript=False, enabled=lambda: self.opened.study is not None
        )
        yield command(
            "study.export_hits", "Export the &Hits…", partial(self._export_quotes, hits=True), group=1
        )
        yield command(
            "study.export_comments",
            "Export All Co&mments…",
            partial(self._export_quotes, hits=False),
            group=1,
        )
        yield command("study.done", "Mark as &Done", self._mark_done, needs_transcript=True)
        yield command("study.close", "&Close Study", self.opened.close, group=9)

    def _ask_for_study_folder(self) -> bool:
        name = QFileDialog.getExistingDirectory(
            self._parent, "Open a Folder as a Study", str(self._files.dialog_folder())
        )
        return bool(name) and self.opened.open(Path(name))

    def _mark_done(self) -> None:
        """Accept the pending suggestions, and mark the transcript as restored even if Restore never ran."""
        self._session.apply(decide_all(self._session.document, State.ACCEPTED))
        self._session.mark_restored()
        if self.opened.current_entry:
            # Force a save even if nothing changed, because saving records that the transcript was read.
            self._session.work.saved_version = None
        self.opened.save_open_transcript()

    def _export_quotes(self, *, hits: bool) -> None:
        from editor.study.quotes import StudyQuotesDialog
        from engine.study.quotes import quotes_of_comments, quotes_of_hits

        study, index = self.opened.study, self.opened.index
        if not (study and index and self.opened.save_open_transcript()):
            return
        self.opened.refresh_and_wait(self._status.wait_for)
        if hits and (found := self.search.all_hits()):
            title, gather = "Hits", partial(quotes_of_hits, study, found)
        elif not hits and any(entry.summary.comments for entry in self.opened.included_entries):
            title, gather = "Comments", partial(quotes_of_comments, study, self.opened.included_entries)
        else:
            self._status.say("Search for a phrase first." if hits else "No transcript has a comment yet.")
            return
        run_dialog(StudyQuotesDialog(self._parent, study, self._settings, self._status, title, gather))
