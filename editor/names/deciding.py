"""Editing the pseudonym list, and deciding to keep or replace a name everywhere or in one place."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from editor.files.pseudonym_switch import HIDES_NAMES
from editor.files.saving import confirm_overwrite
from editor.page.page import Page
from editor.shell.dialogs import ask, ask_text, run_dialog, showing_errors
from editor.shell.lists import UserList
from engine.errors import StetError
from engine.formats.options import SETTINGS, ExportOptions, from_stored
from engine.storage.atomic import refuse_to_overwrite_input
from engine.storage.lists import ListFile
from engine.transcript.editing.names import TurnSpan, decide_name, undecide_name

if TYPE_CHECKING:
    from engine.names.finding.survey import Candidate, Occurrence
    from engine.names.matching import Pseudonym

_MAX_NAME_LENGTH = 200
_HIDE, _REVEAL = "Leave It Replaced", "Stop Replacing It"


class UserPseudonyms(UserList["Pseudonym"]):
    """The active pseudonym list. Its methods import `engine.names` lazily, to keep start-up fast."""

    @property
    def file(self) -> "ListFile[Pseudonym]":
        from engine.names.lists import PSEUDONYMS

        return ListFile(PSEUDONYMS, self._settings.lists.pseudonyms)

    @property
    def scope(self) -> str:
        """Says where the list applies, for use in messages."""
        return "this study" if self._settings.study else "every transcript outside a study"

    @property
    def template(self) -> Path | None:
        """The path of the exports' Word template, if any. Its header and footer may contain names too."""
        stored = {"template": self._settings[SETTINGS["template"]]}
        return ExportOptions(**from_stored(stored, self._settings.base_folder)).template

    def set_pseudonym(self, name: str, pseudonym: str | None) -> None:
        """Set a name's pseudonym in the list or, with None, remove the name."""
        from engine.names.lists import set_pseudonym

        # Don't recreate a study's missing list here. With only this name in it, exports would reveal all the
        # names that the lost list held.
        if self._settings.study and self._settings[HIDES_NAMES] and not self.path.exists():
            raise StetError(f"{self.path}: this list is gone; put it back, or begin a new one with Edit List")
        set_pseudonym(self.file, name, pseudonym)
        self.changed.emit()

    def enable_in_exports(self) -> None:
        """Switch on pseudonyms in exports. A user who has replaced a name expects exports to hide it."""
        self._settings.store_choice({HIDES_NAMES: True})

    def edit(self, speakers: list[str]) -> None:
        from editor.files.options_form import PseudonymListDialog

        if run_dialog(PseudonymListDialog(self._parent, self.path, speakers)):
            self.changed.emit()


class NameDecider:
    def __init__(self, text: Page, pseudonym_list: UserPseudonyms, say: Callable[[str], None]) -> None:
        self._text, self._session, self._pseudonym_list, self._say = text, text.session, pseudonym_list, say

    def suggest_pseudonym(self, candidate: "Candidate | None") -> str:
        """Suggest a pseudonym: the name's current one, that of a similar name, or else an unused one."""
        from engine.names.finding.kinds import NameKind
        from engine.names.matching import unused_pseudonyms

        if candidate:
            entries = [
                entry.pseudonym
                for entry in (candidate.entry, candidate.related_entry)
                if entry and not entry.is_kept
            ]
            if known := [*entries, *filter(None, (use.pseudonym for use in candidate.occurrences))]:
                return known[0]
        decided = (
            item.stand_in or "" for _, _, block in self._session.document.blocks() for item in block.names
        )
        taken = (
            *(entry.pseudonym for entry in self._pseudonym_list.entries()),
            *decided,
            *self._text.headers.speakers,
        )
        return next(unused_pseudonyms((candidate.kind if candidate else NameKind.PERSON).pseudonym, taken))

    def confirm_unlisting(self, name: str) -> bool:
        """Ask the user before a name stops being replaced, and return whether to go on.

        A name that has no pseudonym needs no confirmation.
        """
        for entry in self._pseudonym_list.entries():
            if entry.name.casefold() == name.casefold() and not entry.is_kept:
                return self._confirm_revealing_name(name, entry.pseudonym, f"in {self._pseudonym_list.scope}")
        return True

    def confirm_keeping_use(self, use: "Occurrence") -> bool:
        """Ask the user before one occurrence of a replaced name is kept, and return whether to go on."""
        return (
            use.is_undecided
            or not use.pseudonym
            or self._confirm_revealing_name(use.text, use.pseudonym, "here")
        )

    def _confirm_revealing_name(self, name: str, pseudonym: str, where: str) -> bool:
        question = f"“{name}” becomes “{pseudonym}” {where}. Stop replacing it?"
        # The default button keeps the name hidden, because users press Del and Return in quick succession in
        # this panel.
        return (
            ask(self._text, question, (_HIDE, _REVEAL), "Exports could then have the real name.") == _REVEAL
        )

    def set_pseudonym_for_name(self, name: str, pseudonym: str | None) -> None:
        """Set a name's pseudonym in the list. Pass the name itself to keep it, or None to unlist it."""
        self._pseudonym_list.set_pseudonym(name, pseudonym)
        if pseudonym is None:
            self._say(f"“{name}” is off the list of pseudonyms.")
        elif pseudonym == name:
            self._say(f"“{name}” is kept, in {self._pseudonym_list.scope}.")
        else:
            self._pseudonym_list.enable_in_exports()
            self._say(f"“{name}” becomes “{pseudonym}” in the exports of {self._pseudonym_list.scope}.")

    def replace_or_keep_uses(self, spans: Iterable[TurnSpan], pseudonym: str | None) -> None:
        """Replace these occurrences of a name with `pseudonym` in exports or, with None, keep them."""
        self._session.apply(decide_name(self._session.document, spans, pseudonym))
        if pseudonym:
            self._pseudonym_list.enable_in_exports()

    def clear_decisions_on_uses(self, spans: Iterable[TurnSpan]) -> None:
        self._session.apply(undecide_name(self._session.document, spans))

    def ask_pseudonym_for_selection(self) -> None:
        """Ask for a pseudonym for the selected text, which is useful when Stet has missed a name."""
        name = " ".join(self._text.selected_text.split()).strip(",.?")
        if len(name) > _MAX_NAME_LENGTH or not any(map(str.isalnum, name)):
            self._say("Select a name first.")
            return
        with showing_errors(self._text):
            if pseudonym := ask_text(
                self._text, "Pseudonym", f"Exports replace “{name}” with:", self.suggest_pseudonym(None)
            ):
                self.set_pseudonym_for_name(name, pseudonym)

    def save_pseudonym_key(self) -> None:
        """Save a CSV table of the real names and their pseudonyms.

        The file dialog starts in the home folder, so that the table doesn't end up among the exports.
        """
        from engine.names.lists import names_replaced_individually, write_key_csv
        from engine.study.study import refuse_path_in_exports_folder

        start, title = Path.home() / "Key to the pseudonyms.csv", "Save the Key, Apart From the Exports"
        name, _ = QFileDialog.getSaveFileName(self._text, title, str(start), "CSV (*.csv)")
        path = Path(name if name.lower().endswith(".csv") else f"{name}.csv")
        if name and (path == Path(name) or confirm_overwrite(self._text, path)):
            with showing_errors(self._text):
                refuse_to_overwrite_input(path, self._session.work.protected_paths)
                refuse_path_in_exports_folder(path)
                write_key_csv(
                    path,
                    (
                        *self._pseudonym_list.entries(),
                        *names_replaced_individually(self._session.document.transcript),
                    ),
                )
                self._say(f"Saved the key as {path}. It has the real names, so keep it to yourself.")
