"""The glossary and the list of replacements, which belong to the user or to the open study."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from editor.session import Session
from editor.shell.commands import Command
from editor.shell.dialogs import run_dialog, showing_errors
from editor.shell.lists import ListDialog, ListDialogTexts, UserList
from editor.shell.settings import Settings
from engine.errors import counted
from engine.formats.word_lists import GLOSSARY, REPLACEMENTS, Replacement
from engine.storage.lists import ListFile
from engine.transcript.features import Feature

_GLOSSARY_WORDING = ListDialogTexts(
    "Glossary",
    "Names and terms, one on each line",
    "Restore never splits them and writes them as you do here. Spelling counts them as known.",
    "Qualtrics",
)
_REPLACEMENTS_WORDING = ListDialogTexts(
    "Replacements",
    "Your own replacements, one on each line",
    "Such as: gonna = going to. Restore suggests them, and the Words switch in the Review panel shows them.",
    "gonna = going to",
)


class Glossary(UserList[str]):
    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent, settings)
        self._terms: tuple[str, ...] | None = None
        self.changed.connect(self._clear_cached_terms)

    @property
    def file(self) -> ListFile[str]:
        return ListFile(GLOSSARY, self._settings.lists.glossary)

    @property
    def terms(self) -> tuple[str, ...]:
        """The glossary's terms. They are cached until the list changes, since the spell check asks often."""
        if self._terms is None:
            self._terms = ()
            with showing_errors(self._parent, "The glossary is not being used."):
                self._terms = self.entries()
        return self._terms

    def add(self, *terms: str) -> None:
        with showing_errors(self._parent):
            self.file.change(GLOSSARY.parse("\n".join(terms)))
            self.changed.emit()

    def edit(self) -> None:
        if run_dialog(ListDialog(self._parent, self.file, _GLOSSARY_WORDING)):
            self.changed.emit()

    def _clear_cached_terms(self) -> None:
        self._terms = None


class Replacements(UserList[Replacement]):
    def __init__(
        self, parent: QWidget, session: Session, settings: Settings, say: Callable[[str], None]
    ) -> None:
        super().__init__(parent, settings)
        self._session, self._say = session, say

    @property
    def file(self) -> ListFile[Replacement]:
        return ListFile(REPLACEMENTS, self._settings.lists.replacements)

    def command(self) -> Command:
        return Command(
            "replacements.edit",
            "Replacements…",
            self._edit_replacements,
            (),
            "Edit",
            4,
            needs_transcript=False,
        )

    def read(self) -> tuple[Replacement, ...]:
        with showing_errors(self._parent, "The replacements are not being used."):
            return self.entries()
        return ()

    def _edit_replacements(self) -> None:
        if run_dialog(ListDialog(self._parent, self.file, _REPLACEMENTS_WORDING)):
            count = len(self.read())
            if count and self._session.is_open:
                self._session.set_features(self._session.document.features | {Feature.WORDS})
            self._say(f"Saved {counted(count, 'replacement')}. The next Restore uses the list.")
