"""The export dialog's warning about names that the user has not yet chosen to replace or keep."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from editor.files.pseudonym_switch import has_name_decisions
from editor.shell.status import StatusBar
from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.names.finding.survey import Candidate, find_candidates_in_heading, undecided_note
from engine.names.gate import Gate
from engine.names.matching import Pseudonym
from engine.names.undecided import find_names_in_transcript
from engine.transcript.document import Document


class UndecidedNamesLabel(QLabel):
    def __init__(self, document: Document, status: StatusBar) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self._status, self._transcript, self._features = status, document.transcript, document.features
        self._candidates_by_pseudonyms: dict[tuple[Pseudonym, ...], list[Candidate]] = {}
        self.has_name_decisions = has_name_decisions(document)
        self.has_undecided_names = False
        """Whether the last search found undecided names."""

    def show_undecided_names(self, gate: Gate, options: ExportOptions, file_stem: str) -> None:
        """Show which names an export would leave undecided.

        The search is cached for each list of pseudonyms.
        """
        transcript, listed = self._transcript, gate.pseudonyms
        self.has_undecided_names = False
        if listed is None:
            if self.has_name_decisions:
                self._show_message("This export has the real names, even those that you replaced.", True)
            return
        if listed not in self._candidates_by_pseudonyms:
            search = partial(
                find_names_in_transcript, transcript, listed, self._features, only_quotes=options.quotes
            )
            self._candidates_by_pseudonyms[listed] = self._status.wait_for("Looking for names", search)
        if note := undecided_note(
            (
                *self._candidates_by_pseudonyms[listed],
                *find_candidates_in_heading(transcript, listed, options, file_stem),
            )
        ):
            self.has_undecided_names = True
            self._show_message(f"{note}.", True)
        else:
            self._show_message(
                "Every name that Stet found is decided. It can miss some, so read the export.", False
            )

    def show_error_text(self, error: StetError) -> None:
        self.has_undecided_names = False
        self._show_message(f"{error}.", True)

    def _show_message(self, text: str, is_warning: bool) -> None:
        self.setText(text)
        self.setProperty("role", "error" if is_warning else "muted")
        self.style().polish(self)
