"""Offering to merge the Word files that have come back into a study's folder."""

from functools import partial
from pathlib import PurePosixPath

from PySide6.QtCore import QObject

from editor.files.merging import Merging
from editor.shell.notices import Notices
from editor.study.opened import OpenStudy

_TOPIC = "study.returned"


class ReturnOffers(QObject):
    def __init__(self, opened: OpenStudy, merging: Merging, notices: Notices) -> None:
        super().__init__(opened)
        self._opened, self._merging, self._notices = opened, merging, notices
        self._offered: set[str] = set()
        opened.switched.connect(self._offered.clear)
        opened.looked.connect(self._offer_next)

    def offer(self, name: str) -> None:
        """Post a notice with a button that merges this file of the study, if it is a returned one."""
        if self._opened.index and (found := self._opened.index.returned.get(name)):
            self._offered.add(name)
            text = f"{PurePosixPath(name).name}: {found.reason}."
            self._notices.post(
                text, {"Take Changes Back": partial(self._take_back_returned_file, name, found.row)}, _TOPIC
            )

    def _offer_next(self) -> None:
        """Offer a file that is new to the user. The others wait in the study's list."""
        from engine.study.returns import ReturnState

        returned = self._opened.index.returned if self._opened.index else {}
        waiting = [name for name, found in returned.items() if found.state is ReturnState.WAITING]
        new = [name for name in waiting if name not in self._offered]
        if new:
            self.offer(new[0])
        self._offered.clear()
        self._offered.update(waiting)

    def _take_back_returned_file(self, name: str, row: str) -> None:
        study = self._opened.study
        entry = next((it for it in self._opened.all_entries if row in it.files), None)
        if study and entry and self._opened.show(entry) and self._merging.take_back(study.folder / name):
            self._opened.save()
