"""Replace the Hits: replaces the search phrase throughout the study, after showing each occurrence."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QTreeWidgetItem, QWidget

from editor.files.form_dialog import Form, FormDialog
from editor.shell.commands import Command
from editor.shell.dialogs import run_dialog, showing_errors
from editor.shell.notices import Notices
from editor.shell.status import StatusBar
from editor.shell.widgets import column, label, table, with_accessible_name
from editor.study.opened import OpenStudy
from editor.study.outside_changes import OutsideChanges
from editor.study.searching import Search
from engine.errors import StetError, counted

if TYPE_CHECKING:
    from engine.study.replacing import PhraseUse, Replacement, TranscriptUses

_NOTICE_TOPIC = "study.replace"
_MAX_USES = 5000
"""The most occurrences that can be replaced at once, since the user has to look through them all."""


@dataclass
class StudyReplacer:
    parent: QWidget
    opened: OpenStudy
    changes: OutsideChanges
    search: Search
    status: StatusBar
    notices: Notices
    _last_replacement: "Replacement | None" = None

    def commands(self) -> Iterator[Command]:
        def can_undo() -> bool:
            return (
                self._last_replacement is not None
                and self._last_replacement.study is self.opened.study
                and self._last_replacement.files > 0
            )

        command = partial(Command, menu="Study", group=1, needs_transcript=False)
        yield command(
            "study.replace",
            "&Replace the Hits…",
            self._ask_for_replacement,
            enabled=lambda: self.opened.study is not None,
        )
        yield command("study.undo_replace", "&Undo Replacing", self._undo_last_replacement, enabled=can_undo)

    def _ask_for_replacement(self) -> None:
        from engine.study.replacing import Replacement, find_phrase_uses

        study, index = self.opened.study, self.opened.index
        phrase, speaker = self.search.phrase, self.search.speaker
        if not (study and index and self.opened.save_open_transcript()):
            return

        self.opened.refresh_and_wait(self.status.wait_for)

        def find_uses() -> "list[TranscriptUses]":
            entries = self.opened.included_entries
            counts = index.count(f"{phrase} ", entries, speaker)
            if sum(counts) > _MAX_USES:
                raise StetError(
                    f"Up to {_MAX_USES:,} uses can be replaced at once, and these are {sum(counts):,}."
                )
            found = (
                find_phrase_uses(study, entry, phrase, speaker)
                for entry, count in zip(entries, counts, strict=True)
                if count
            )
            return [each for each in found if each.uses]

        with showing_errors(self.parent):
            if not (found := self.status.wait_for("Looking", find_uses)):
                self.status.say("Search for the whole words that are to be replaced.")
            elif run_dialog(dialog := ReplaceDialog(self.parent, phrase.strip(), found)):
                self._last_replacement = last = Replacement(study)
                self._apply_and_report(
                    partial(last.make, found, dialog.ticked_uses, dialog.text), last, undone=False
                )

    def _undo_last_replacement(self) -> None:
        if self._last_replacement and self.opened.save_open_transcript():
            self._apply_and_report(self._last_replacement.undo, self._last_replacement, undone=True)

    def _apply_and_report(
        self, work: Callable[[], None], replacement: "Replacement", *, undone: bool
    ) -> None:
        self.changes.run_and_reload(lambda: self.status.wait_for("Replacing", work), self.status.wait_for)
        made = f"Replaced {counted(replacement.count, 'use')} in {counted(replacement.files, 'transcript')}."
        text = " ".join(
            ["The replacing is undone." if undone else made, *(f"{it}." for it in replacement.faults)]
        )
        self.notices.post(
            text, {"Undo": self._undo_last_replacement} if replacement.files else {}, _NOTICE_TOPIC
        )


class ReplaceDialog(FormDialog):
    def __init__(self, parent: QWidget, phrase: str, found: "Sequence[TranscriptUses]") -> None:
        super().__init__(parent, "Replace in the Study", "&Replace")
        self.field, self.list = (
            with_accessible_name("Replace with", QLineEdit()),
            table("Uses", "In the text", "Transcript"),
        )
        self._rows: dict[PhraseUse, QTreeWidgetItem] = {}
        for each in found:
            for use in each.uses:
                passage = " ".join(f"…{use.before}[{use.found}]{use.after}…".split())
                self._rows[use] = QTreeWidgetItem(self.list, [passage, each.entry.name])
                self._rows[use].setCheckState(0, Qt.CheckState.Checked)
        form = Form()
        form.addRow("Replace &with", self.field)
        uses = f"“{phrase}” stands in {counted(len(self._rows), 'place')}. Untick any that is to stay."
        self.lay_out(column(label(uses, wrap=True), form, self.list, spacing=10))
        self.resize(820, 520)

    @property
    def text(self) -> str:
        return " ".join(self.field.text().split())

    @property
    def ticked_uses(self) -> "set[PhraseUse]":
        return {use for use, item in self._rows.items() if item.checkState(0) == Qt.CheckState.Checked}

    def on_confirm(self) -> None:
        if not self.text:
            raise StetError("Type the words that are to take its place")
        self.accept()
