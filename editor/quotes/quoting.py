"""The commands Copy with Source and Export Quotes. They import their writers and dialogs lazily."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from editor.files.pseudonym_switch import current_gate, has_name_decisions
from editor.page.page import Page
from editor.shell.commands import Command
from editor.shell.dialogs import ask, run_dialog, showing_errors
from editor.shell.settings import Settings
from editor.shell.status import StatusBar

if TYPE_CHECKING:
    from engine.names.gate import Gate


@dataclass
class QuoteCommands:
    text: Page
    settings: Settings
    status: StatusBar
    folder: Callable[[], Path]

    def commands(self) -> Iterator[Command]:
        command = partial(Command, menu="Edit", group=1)
        yield command(
            "quote.copy",
            "Copy wit&h Source",
            self._copy_with_source,
            "Ctrl+Shift+C",
            enabled=self.text.has_selection,
        )
        yield command("quote.form", "Format of &Quotes…", self._ask_for_citation_template)
        yield Command("quote.table", "Export Quo&tes…", self._ask_to_export_quotes, menu="File", group=2)

    def _copy_with_source(self) -> None:
        from engine.names.gate import HeldBack

        with showing_errors(self.text, "Nothing was copied."):
            gate = current_gate(self.settings, has_decisions=has_name_decisions(self.text.session.document))
            try:
                self._copy_through_gate(gate)
            except HeldBack as held:
                if ask(
                    self.text, f"In this quote, {held.note}.", ["Copy Anyway"], "The Names panel lists them."
                ):
                    self._copy_through_gate(gate.allowing_undecided())

    def _copy_through_gate(self, gate: "Gate") -> None:
        from editor.quotes.form import CITATION_TEMPLATE
        from engine.formats.writers.quotes import check_citation_template
        from engine.names.gate import Source

        work, selection, form = self.text.session.work, self.text.selection, self.settings[CITATION_TEMPLATE]
        check_citation_template(form)
        file = work.stem if gate.is_on else work.name
        source = Source(
            file if work.path or work.audio else "", work.document.transcript, work.document.features
        )
        quote = selection and self.status.wait_for("Copying", partial(gate.quote, source, *selection, form))
        if not (quote and quote.data):
            self.status.say("The selection has no words to quote.")
            return
        QApplication.clipboard().setText(quote.data.decode())
        done = "Copied with its source, and with pseudonyms." if gate.is_on else "Copied with its source."
        self.status.say(f"{done} In it, {quote.warning}." if quote.warning else done)

    def _ask_for_citation_template(self) -> None:
        from editor.quotes.form import QuoteFormDialog

        with showing_errors(self.text):
            run_dialog(QuoteFormDialog(self.text, self.settings))

    def _ask_to_export_quotes(self) -> None:
        from editor.quotes.form import QuotesDialog

        work = self.text.session.work
        if any(block.comments for _, _, block in work.document.blocks()):
            folder = self.settings.study.exports if self.settings.study else self.folder()
            with showing_errors(self.text, "Nothing was exported."):
                run_dialog(QuotesDialog(self.text, work, folder, self.settings, self.status))
        else:
            self.status.say("The table has a quote for each comment, and there is no comment yet.")
