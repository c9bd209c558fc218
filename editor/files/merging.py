"""File > Take Changes Back: merging a returned Word file into the open transcript."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QWidget

from editor.session import Session
from editor.shell.commands import Command
from editor.shell.dialogs import showing_errors
from editor.shell.notices import Notices
from editor.shell.settings import Settings
from editor.shell.status import StatusBar
from engine.formats.projects.project import Project
from engine.storage.lists import ListFile
from engine.transcript.change import Change
from engine.transcript.revisions import splices_between

if TYPE_CHECKING:
    from engine.transcript.merging.merge import Merged


class WordFileMerger:
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        settings: Settings,
        status: StatusBar,
        notices: Notices,
        folder: Callable[[], Path],
    ) -> None:
        self._parent, self._session, self._settings = parent, session, settings
        self._status, self._notices, self._folder = status, notices, folder
        self.command = Command(
            "file.merge", "Take Changes &Back from Word…", self._ask_for_word_file, menu="File", group=2
        )

    def merge_returned_file(self, path: Path) -> bool:
        """Merge the file as one undo step. Returns False, after saying why, if that is not possible."""
        from engine.study.returns import note_merged

        work = self._session.work
        with showing_errors(self._parent):
            while True:
                project, revision = work.project, work.document.revision
                merged = self._status.wait_for(
                    "Comparing", partial(self._merge_word_file, path, project, work.name)
                )
                # A running job may have changed the text meanwhile.
                if revision == work.document.revision:
                    break
            work.document.apply(
                Change("Take Changes Back", splices_between(project.transcript, merged.transcript))
            )
            self._notices.post(f"{path.name}: {merged.summary}.", topic="merge")
            if study := self._settings.study:
                note_merged(study, path)
            return True
        return False

    def _merge_word_file(self, path: Path, project: Project, name: str) -> "Merged":
        from engine.formats.returned import ReturnedFile
        from engine.names.lists import PSEUDONYMS
        from engine.names.matching import real_names

        listed = ListFile(PSEUDONYMS, self._settings.lists.pseudonyms).read().entries
        return ReturnedFile(path).merged_into(project, name, real_names(listed))

    def _ask_for_word_file(self) -> None:
        title, folder = "Take Changes Back from Word", str(self._folder())
        name, _ = QFileDialog.getOpenFileName(self._parent, title, folder, "Word (*.docx)")
        if name:
            self.merge_returned_file(Path(name))
