"""Offers to merge the edited Word files that colleagues have put back in a study's folder."""

from functools import partial
from pathlib import PurePosixPath

from PySide6.QtCore import QObject

from editor.files.merging import WordFileMerger
from editor.shell.notices import Notices
from editor.study.opened import OpenStudy

_NOTICE_TOPIC = "study.returned"


class ReturnOffers(QObject):
    def __init__(self, opened: OpenStudy, merging: WordFileMerger, notices: Notices) -> None:
        super().__init__(opened)
        self._opened, self._merging, self._notices = opened, merging, notices
        self._offered: set[str] = set()
        opened.switched.connect(self._offered.clear)
        opened.scan_finished.connect(self._offer_newly_returned_file)

    def offer_to_merge(self, name: str) -> None:
        """If the study's file `name` is a returned Word file, post a notice with a button that merges it."""
        if self._opened.index and (found := self._opened.index.returned.get(name)):
            self._offered.add(name)
            text = f"{PurePosixPath(name).name}: {found.reason}."
            self._notices.post(
                text,
                {"Take Changes Back": partial(self._take_back_returned_file, name, found.row)},
                _NOTICE_TOPIC,
            )

    def _offer_newly_returned_file(self) -> None:
        """Offer to merge the first returned file not seen before.

        Any others appear only in the study's list.
        """
        from engine.study.returns import ReturnState

        returned = self._opened.index.returned if self._opened.index else {}
        waiting = [name for name, found in returned.items() if found.state is ReturnState.WAITING]
        new = [name for name in waiting if name not in self._offered]
        if new:
            self.offer_to_merge(new[0])
        self._offered.clear()
        self._offered.update(waiting)

    def _take_back_returned_file(self, name: str, row: str) -> None:
        study = self._opened.study
        entry = next((it for it in self._opened.all_entries if row in it.files), None)
        if (
            study
            and entry
            and self._opened.open_entry(entry)
            and self._merging.merge_returned_file(study.folder / name)
        ):
            self._opened.save_open_transcript()
