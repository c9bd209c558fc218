"""Reloads the open transcript when another program or a study-wide command changes its project file."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from editor.session import Session
from editor.shell.notices import Notices
from editor.study.opened import OpenStudy
from engine.formats.projects.project import fingerprint_of

if TYPE_CHECKING:
    from engine.study.entries import Entry

_NOTICE_TOPIC = "study.files"


class OutsideChanges(QObject):
    def __init__(self, opened: OpenStudy, session: Session, notices: Notices) -> None:
        super().__init__(opened)
        self._opened, self._session, self._notices = opened, session, notices
        self._was_offered = False
        opened.files_changed.connect(self._reload_if_changed)
        opened.scan_finished.connect(self._offer_project_instead_of_source)
        session.replaced.connect(lambda: setattr(self, "_was_offered", False))

    def run_and_reload(
        self, change: Callable[[], None], wait_for: Callable[[str, Callable[[], bool]], bool]
    ) -> None:
        """Run `change`, which rewrites the study's projects, and then reload the open transcript."""
        opened = self._opened
        current = opened.current_entry if self._session.work.origin.project else None
        change()
        if opened.study and current and not (opened.study.folder / current.project).exists():
            # Undoing a replacement deleted the open project's file, so reopen the transcript from its source.
            self._session.close()
            self._notices.dismiss(_NOTICE_TOPIC)
            opened.refresh_and_wait(wait_for)
            for entry in opened.all_entries:
                if entry.project == current.project:
                    opened.open_entry(entry)
        self._reload_if_changed()
        opened.refresh()

    def _offer_project_instead_of_source(self) -> None:
        """If the open file is the source of a project in the study, offer to open that project instead."""
        from engine.study.entries import NAME_SEPARATOR

        opened, path = self._opened, self._session.work.path
        if opened.study and path and not (self._was_offered or opened.current_entry):
            for entry in opened.all_entries:
                if entry.source and path in (
                    opened.study.folder / it for it in entry.source.split(NAME_SEPARATOR)
                ):
                    text = f"This is the text as it first came. The work on it is in {entry.project}."
                    self._notices.post(text, {"Open That": partial(opened.open_entry, entry)}, _NOTICE_TOPIC)
                    self._was_offered = True

    def _reload_if_changed(self) -> None:
        """Reload the open project if another program changed it, unless that would lose unsaved work."""
        study, work, entry = self._opened.study, self._session.work, self._opened.current_entry
        path = work.origin.project or self._opened.project_path_of(work)
        if study is None or path is None or not path.is_relative_to(study.folder):
            return
        try:
            is_same = fingerprint_of(path.read_bytes()) == work.origin.fingerprint
        except OSError:
            if work.origin.project and work.saved_version is not None:
                work.saved_version = None
                self._session.files_changed.emit()
                self._notices.post(
                    f"{path.name} was moved or deleted. Saving writes it again.", topic=_NOTICE_TOPIC
                )
            return
        if is_same or entry is None:
            return
        if work.is_modified or entry.summary.fault:
            work.saved_version = None
            text = f"{path.name} was changed by someone else. Saving will ask whether to overwrite that."
            choices = {"Drop My Changes": partial(self._reopen_entry, entry)}
            self._notices.post(text, {} if entry.summary.fault else choices, _NOTICE_TOPIC)
        else:
            self._opened.load_entry(entry)

    def _reopen_entry(self, entry: "Entry") -> None:
        self._session.close()
        self._opened.open_entry(entry)
