"""Watching the open study's settings, lists and exports, and saying what keeps it from exporting."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from editor.shell.dialogs import errors_shown
from editor.shell.jobs import Job, Lane, Worker
from editor.shell.notices import Notices
from editor.shell.settings import Settings
from editor.study.opened import OpenStudy
from engine.errors import StetError
from engine.storage.settings import MissingSettingsError

if TYPE_CHECKING:
    from engine.study.export_watch import ExportWatch, HeldRow, Withdrawal

_FAULT = "study.settings"
_MOST_NAMED = 5


class Watching(QObject):
    changed = Signal()
    """Other rows are held back than before."""

    def __init__(
        self, parent: QWidget, opened: OpenStudy, settings: Settings, notices: Notices, lane: Lane
    ) -> None:
        super().__init__(parent)
        self._parent, self._opened, self._notices = parent, opened, notices
        self._settings = settings
        self.jobs = lane
        self.held: dict[str, HeldRow] = {}
        """By project."""
        self._watch: ExportWatch | None = None
        self._fault = ""
        """The one that the user was last told of, so that a notice that they dismiss stays away."""
        opened.switched.connect(self._forget)
        opened.looked.connect(self._look)

    def tell_fault(self, error: StetError) -> None:
        """With a way to go on, if a file is lost."""
        from engine.study.study import MissingListError

        ways = {MissingSettingsError: "Start Anew", MissingListError: "Start a New List"}
        choices = {text: self._start_anew for kind, text in ways.items() if isinstance(error, kind)}
        self._notices.post(f"{error}.", choices, _FAULT)

    def tell_withdrawal(self, withdrawal: "Withdrawal") -> None:
        if (study := self._opened.study) and withdrawal.set_aside:
            place = study.set_aside.relative_to(study.folder)
            self._notices.post(
                f"Moved from Exports to “{place}” for a listed name: {some(withdrawal.set_aside)}."
            )
        if withdrawal.deleted:
            text = "An export with a name that is now listed was deleted. Process All writes it anew."
            self._notices.post(text)
        self._settings.tell(f"{fault}." for fault in withdrawal.faults)

    def _forget(self) -> None:
        self.jobs.cancel_all()
        self._notices.dismiss(_FAULT)
        self._watch, self.held, self._fault = None, {}, ""

    def _look(self) -> None:
        from engine.study.export_watch import ExportWatch

        if (study := self._opened.study) is None or self.jobs.waiting > 1:
            return
        self._watch = watch = self._watch or ExportWatch(study)
        entries = self._opened.all_entries

        def work(worker: Worker) -> "tuple[dict[str, HeldRow], list[str]]":
            worker.send(partial(self._show_held, watch.held_rows(entries)))
            worker.send(partial(self.tell_withdrawal, watch.withdraw_named(entries, worker.report)))
            return watch.survey_held(entries, worker.report), study.notices()

        self.jobs.run(Job("", work, lambda show: show(), self._finish, self._fail))

    def _finish(self, found: "tuple[dict[str, HeldRow], list[str]]") -> None:
        held, notices = found
        if self._fault:
            self._notices.dismiss(_FAULT)
        self._fault = ""
        self._show_held(held)
        self._settings.tell(notices)

    def _fail(self, error: StetError) -> None:
        if str(error) != self._fault:
            self._fault = str(error)
            self.tell_fault(error)

    def _show_held(self, held: "dict[str, HeldRow]") -> None:
        if held != self.held:
            self.held = held
            self.changed.emit()

    def _start_anew(self) -> None:
        if study := self._opened.study:
            with errors_shown(self._parent):
                study.start_anew()
                self._notices.post(
                    "Pseudonyms are on. Look over the study's options, its list and the rows to leave out."
                )
            self._opened.refresh()


def some(names: Sequence[str]) -> str:
    """The first few, and how many more there are."""
    more = f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
    return ", ".join(names[:_MOST_NAMED]) + more
