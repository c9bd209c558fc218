"""Exporting a search's hits, or the comments of the whole study, as a table of quotes."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from editor.files.form_dialog import FormDialog
from editor.files.options_form import OptionsForm, TargetField
from editor.files.saving import confirm_overwrite
from editor.shell.dialogs import ask
from editor.shell.settings import Settings
from editor.shell.status import StatusBar
from engine.errors import counted
from engine.formats.batch import make_folder
from engine.names.gate import Gate, HeldBack, Source
from engine.study.exports import note_quotes
from engine.study.study import Study


class StudyQuotesDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        study: Study,
        settings: Settings,
        status: StatusBar,
        title: str,
        gather: Callable[[], Iterable[Source]],
    ) -> None:
        super().__init__(parent, f"Export {title}", "&Export")
        self._study, self._status, self._title, self._gather = study, status, title, gather
        self.form = OptionsForm(self, settings)
        self.form.has_name_decisions = True
        self.target = TargetField(str(study.exports / f"{title}.docx"))
        self.form.add_path_row("Save &as", self.target, self.target.browse)
        self.lay_out(self.form)
        self.form.changed.connect(lambda: self.target.change_extension(self.form.extension))
        self.form.limit_to_quotes()

    def on_confirm(self) -> None:
        path = self.target.path(self._study.exports, self.form.extension)
        self.form.store_pseudonym_setting()
        gate = self._study.gate()
        if not confirm_overwrite(self, path):
            return
        try:
            self._export_quotes(gate, path)
        except HeldBack as held:
            if ask(
                self,
                f"In these quotes, {held.note}.",
                ["Export Anyway"],
                "They would be exported as they are.",
            ):
                self._export_quotes(gate.allowing_undecided(), path)

    def _export_quotes(self, gate: Gate, path: Path) -> None:
        options = replace(self.form.options, title=self._title)
        if path.parent == self._study.exports:
            make_folder(path.parent)
        done = self._status.wait_for("Exporting", lambda: gate.export_quotes(self._gather(), path, options))
        note_quotes(self._study, path, gate)
        self._status.say(f"Exported {counted(done.quotes, 'quote')} to {path}.")
        self.accept()
