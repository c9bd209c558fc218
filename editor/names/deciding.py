"""What the user can decide about a name: for all its uses, which the list keeps, or for one."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from editor.files.saving import may_replace
from editor.names.listing import Listing
from editor.page.page import Page
from editor.shell.dialogs import ask_text, errors_shown
from engine.storage.atomic import refuse_input
from engine.transcript.editing.names import Stretch, decide_name, undecide_name

if TYPE_CHECKING:
    from engine.names.finding.survey import Candidate

_LONGEST_NAME = 200


class Deciding:
    def __init__(self, text: Page, listing: Listing, say: Callable[[str], None]) -> None:
        self._text, self._session, self._listing, self._say = text, text.session, listing, say

    def offer(self, candidate: "Candidate | None") -> str:
        """The stand-in that a name has, or that of the name that it is like, or else a new one."""
        from engine.names.finding.kinds import Kind
        from engine.names.matching import unused_stand_ins

        if candidate:
            entries = [
                entry.stand_in for entry in (candidate.entry, candidate.like) if entry and not entry.is_kept
            ]
            if known := [*entries, *filter(None, (use.stand_in for use in candidate.occurrences))]:
                return known[0]
        decided = (
            item.stand_in or "" for _, _, block in self._session.document.blocks() for item in block.names
        )
        taken = (
            *(entry.stand_in for entry in self._listing.entries()),
            *decided,
            *self._text.headers.speakers,
        )
        return next(unused_stand_ins((candidate.kind if candidate else Kind.PERSON).stand_in, taken))

    def set_name(self, name: str, stand_in: str | None) -> None:
        """A name that is its own stand-in is kept, and one with none is undecided again."""
        self._listing.set(name, stand_in)
        if stand_in is None:
            self._say(f"“{name}” is off the list of pseudonyms.")
        elif stand_in == name:
            self._say(f"“{name}” is kept, in every transcript.")
        else:
            self._listing.use_in_exports()
            self._say(f"“{name}” becomes “{stand_in}” in the exports of every transcript.")

    def set_uses(self, stretches: Iterable[Stretch], stand_in: str | None) -> None:
        self._session.apply(decide_name(self._session.document, stretches, stand_in))
        if stand_in:
            self._listing.use_in_exports()

    def clear_uses(self, stretches: Iterable[Stretch]) -> None:
        self._session.apply(undecide_name(self._session.document, stretches))

    def replace_selection(self) -> None:
        """For a name that Stet has not found."""
        name = " ".join(self._text.selected_text.split()).strip(",.?")
        if len(name) > _LONGEST_NAME or not any(map(str.isalnum, name)):
            self._say("Select a name first.")
            return
        with errors_shown(self._text):
            if stand_in := ask_text(
                self._text, "Pseudonym", f"Exports replace “{name}” with:", self.offer(None)
            ):
                self.set_name(name, stand_in)

    def save_key(self) -> None:
        """The dialog starts at home, so that the key does not land among the files to hand over."""
        from engine.names.lists import replaced_once, write_key
        from engine.study.study import refuse_among_exports

        start, title = Path.home() / "Key to the pseudonyms.csv", "Save the Key, Apart From the Exports"
        name, _ = QFileDialog.getSaveFileName(self._text, title, str(start), "CSV (*.csv)")
        path = Path(name if name.lower().endswith(".csv") else f"{name}.csv")
        if name and (path == Path(name) or may_replace(self._text, path)):
            with errors_shown(self._text):
                refuse_input(path, self._session.work.protected)
                refuse_among_exports(path)
                write_key(path, (*self._listing.entries(), *replaced_once(self._session.document.transcript)))
                self._say(f"Saved the key as {path}. It has the real names, so keep it to yourself.")
