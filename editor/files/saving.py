"""Saving the open transcript as a project."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from editor.files.recent import RecentFiles
from editor.session import Session, Work
from editor.shell.dialogs import ask
from editor.shell.notices import Notices
from editor.shell.status import StatusBar
from engine.errors import StetError
from engine.formats.projects.project import (
    ABSENT,
    PROJECT_EXTENSION,
    ChangedOnDisk,
    Fingerprint,
    save_project,
)
from engine.storage.atomic import fit_file_name, refuse_to_overwrite_input, same_file

_OVERWRITE = "Overwrite It"


@dataclass
class ProjectSaver:
    """Saves the open transcript as a .stet project.

    The save methods return whether the project was saved. If writing fails, they offer to save elsewhere.
    """

    parent: QWidget
    session: Session
    status: StatusBar
    notices: Notices
    recent: RecentFiles
    folder: Callable[[], Path]
    study_project_path: Callable[[Work], Path | None] = lambda _: None
    """Returns the path at which the open study stores a transcript's project, or None outside a study."""
    on_saved: list[Callable[[], object]] = field(default_factory=list)
    """Callbacks that run after each save."""

    def save(self) -> bool:
        work = self.session.work
        if work.origin.project:
            return self._write_project(work.origin.project, work.origin.fingerprint)
        return (
            self._write_project(home, ABSENT) if (home := self.study_project_path(work)) else self.save_as()
        )

    def save_as(self) -> bool:
        work = self.session.work
        start = self.folder() / fit_file_name(work.stem, PROJECT_EXTENSION)
        name, _ = QFileDialog.getSaveFileName(
            self.parent, "Save Project", str(start), "Stet projects (*.stet)"
        )
        if not name:
            return False
        path = Path(name)
        if path.suffix.lower() != PROJECT_EXTENSION:
            path = Path(name + PROJECT_EXTENSION)
            if not confirm_overwrite(self.parent, path):
                return False
        is_current_project = work.origin.project is not None and same_file(path, work.origin.project)
        return self._write_project(path, work.origin.fingerprint if is_current_project else None)

    def _write_project(self, path: Path, expected: Fingerprint | None) -> bool:
        from engine.study.study import refuse_path_in_exports_folder

        work = self.session.work
        version, write = work.version, partial(save_project, work.project, path, expected, work.encoder)
        try:
            refuse_to_overwrite_input(path, work.origin.inputs)
            refuse_path_in_exports_folder(path)
            saved = self.status.wait_for("Saving", write)
        except StetError as error:
            choices = ["Save Elsewhere…"]
            if isinstance(error, ChangedOnDisk):
                choices.append(_OVERWRITE)
            choice = ask(
                self.parent, f"{error}.", choices, "That file is as it was, and your work is still open."
            )
            if choice == _OVERWRITE:
                return self._write_project(path, None)
            return choice is not None and self.save_as()
        work.origin, work.saved_version = (
            replace(work.origin, project=path, fingerprint=saved.fingerprint),
            version,
        )
        if not self.study_project_path(work):
            self.recent.add([path])
        self.session.files_changed.emit()
        for callback in self.on_saved:
            callback()
        self.status.say(f"Saved {path.name}.")
        if saved.notice:
            self.notices.post(f"{path.name}: {saved.notice}.")
        return True


def confirm_overwrite(parent: QWidget, path: Path) -> bool:
    """Return True if `path` does not exist, or if the user agrees to replace it."""
    return not os.path.lexists(path) or ask(parent, f"{path.name} already exists.", ["Replace"]) is not None
