"""The export dialog's warning about names that the user has not yet chosen to replace or keep."""

from collections.abc import Iterable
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

_MAX_NAMES_SHOWN = 6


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
        in_heading = find_candidates_in_heading(transcript, listed, options, file_stem)
        candidates = [*self._candidates_by_pseudonyms[listed], *in_heading]
        note = undecided_note(candidates)
        self.has_undecided_names = note is not None
        note = note or "Every name that Stet found is decided. It can miss some, so read the export"
        self._show_message(f"{note}.{_replaced_names_note(candidates)}", self.has_undecided_names)

    def show_error_text(self, error: StetError) -> None:
        self.has_undecided_names = False
        self._show_message(f"{error}.", True)

    def _show_message(self, text: str, is_warning: bool) -> None:
        self.setText(text)
        self.setProperty("role", "error" if is_warning else "muted")
        self.style().polish(self)


def _replaced_names_note(candidates: Iterable[Candidate]) -> str:
    """Says which names the export replaces, since the list may have been made for another transcript."""
    names = list(dict.fromkeys(it.name for it in candidates if any(use.pseudonym for use in it.occurrences)))
    more = f" and {len(names) - _MAX_NAMES_SHOWN:,} more" if names[_MAX_NAMES_SHOWN:] else ""
    return f"\nReplaced here: {', '.join(names[:_MAX_NAMES_SHOWN])}{more}." if names else ""
