"""Checks the open study's settings, lists and exports in the background, and reports problems."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from editor.shell.dialogs import showing_errors
from editor.shell.jobs import Job, Lane, Worker
from editor.shell.notices import Notices
from editor.shell.settings import Settings
from editor.study.opened import OpenStudy
from engine.errors import StetError
from engine.storage.settings import MissingSettingsError

if TYPE_CHECKING:
    from engine.study.export_watch import ExportWatch, HeldRow, Withdrawal

_FAULT_TOPIC = "study.settings"
_MAX_NAMES_LISTED = 5


class ExportWatcher(QObject):
    changed = Signal()
    """Emitted when the entries that are held back from export have changed."""

    def __init__(
        self, parent: QWidget, opened: OpenStudy, settings: Settings, notices: Notices, lane: Lane
    ) -> None:
        super().__init__(parent)
        self._parent, self._opened, self._notices = parent, opened, notices
        self._settings = settings
        self.jobs = lane
        self.held_rows: dict[str, HeldRow] = {}
        """The entries that are held back from export, by project name."""
        self._watch: ExportWatch | None = None
        self._fault = ""
        """The last error that was shown, so that a notice which the user dismissed is not posted again."""
        opened.switched.connect(self._reset_for_new_study)
        opened.scan_finished.connect(self._check_exports)

    def post_settings_error(self, error: StetError) -> None:
        """Post a notice about an error in the study's settings or lists. Offer to recreate a missing file."""
        from engine.study.study import MissingListError

        button_texts = {MissingSettingsError: "Start Again", MissingListError: "Start a New List"}
        choices = {
            text: self._recreate_lost_files for kind, text in button_texts.items() if isinstance(error, kind)
        }
        self._notices.post(f"{error}.", choices, _FAULT_TOPIC)

    def report_withdrawn_exports(self, withdrawal: "Withdrawal") -> None:
        """Tell the user which exports were moved or deleted because they contain a newly listed name."""
        if (study := self._opened.study) and withdrawal.set_aside:
            place = study.set_aside.relative_to(study.folder)
            self._notices.post(
                f"Moved from Exports to “{place}” for a listed name: {join_first_few(withdrawal.set_aside)}."
            )
        if withdrawal.deleted:
            text = "An export with a name that is now listed was deleted. Process All writes it again."
            self._notices.post(text)
        self._settings.show_warnings_once(f"{fault}." for fault in withdrawal.faults)

    def _reset_for_new_study(self) -> None:
        self.jobs.cancel_all()
        self._notices.dismiss(_FAULT_TOPIC)
        self._watch, self.held_rows, self._fault = None, {}, ""

    def _check_exports(self) -> None:
        from engine.study.export_watch import ExportWatch

        if (study := self._opened.study) is None or self.jobs.job_count > 1:
            return
        self._watch = watch = self._watch or ExportWatch(study)
        entries = self._opened.all_entries

        def check_exports(worker: Worker) -> "tuple[dict[str, HeldRow], list[str]]":
            worker.send(partial(self._update_held_rows, watch.held_rows(entries)))
            worker.send(
                partial(
                    self.report_withdrawn_exports, watch.withdraw_files_with_names(entries, worker.report)
                )
            )
            return watch.recheck_held_rows(entries, worker.report), study.notices()

        self.jobs.run(
            Job("", check_exports, lambda show: show(), self._show_check_results, self._report_new_fault)
        )

    def _show_check_results(self, found: "tuple[dict[str, HeldRow], list[str]]") -> None:
        held, notices = found
        if self._fault:
            self._notices.dismiss(_FAULT_TOPIC)
        self._fault = ""
        self._update_held_rows(held)
        self._settings.show_warnings_once(notices)

    def _report_new_fault(self, error: StetError) -> None:
        if str(error) != self._fault:
            self._fault = str(error)
            self.post_settings_error(error)

    def _update_held_rows(self, held: "dict[str, HeldRow]") -> None:
        if held != self.held_rows:
            self.held_rows = held
            self.changed.emit()

    def _recreate_lost_files(self) -> None:
        if study := self._opened.study:
            with showing_errors(self._parent):
                study.recreate_lost_files()
                self._notices.post(
                    "Pseudonyms are on. Look over the study's options, its list and the rows to leave out."
                )
            self._opened.refresh()


def join_first_few(names: Sequence[str]) -> str:
    """Join the first few names with commas, and count the rest: "a, b, c, d, e and 3 more"."""
    more = f" and {len(names) - _MAX_NAMES_LISTED:,} more" if names[_MAX_NAMES_LISTED:] else ""
    return ", ".join(names[:_MAX_NAMES_LISTED]) + more
