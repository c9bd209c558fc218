"""Exporting the commented passages as a table of quotes."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from editor.files.export_dialog import ExportDialog
from editor.session import Work
from editor.shell.settings import Settings
from editor.shell.status import StatusBar
from editor.shell.widgets import counted
from engine.names.gate import Gate


class QuotesDialog(ExportDialog):
    def __init__(
        self, parent: QWidget, work: Work, folder: Path, settings: Settings, status: StatusBar
    ) -> None:
        super().__init__(parent, work, folder, settings, status)
        self.setWindowTitle("Export Quotes")
        self.form.keep_to_quotes()

    def _suggestion(self, gate: Gate) -> Path:
        path = super()._suggestion(gate)
        return path.with_stem(f"{path.stem.removesuffix(' (edited)')} quotes")

    def _note_on_contents(self, tracked: bool) -> str:
        count = sum(len(block.comments) for _, _, block in self._work.document.blocks())
        return f"{counted(count, 'quote')}: each comment with its passage, speaker and time."
