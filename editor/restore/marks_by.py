"""The choice beside Restore of who set the marks that a transcript came with."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt

from editor.session import Session
from editor.shell.commands import Command, Commands
from editor.shell.theme import Theme
from editor.shell.widgets import button
from engine.restore.request import Verdict
from engine.transcript.model import MarksBy

_MENU = "Review/Mar&ks Were Set By"
_NAMES = {
    MarksBy.AUTO: ("Let Stet &Judge", "Marks: auto"),
    MarksBy.PERSON: ("A &Person: Keep Them", "Marks: a person's"),
    MarksBy.RECOGNISER: ("A &Recogniser: Repair Them if Needed", "Marks: a recogniser's"),
}
"""In the menu, and on the button."""
_VERDICTS = {Verdict.PERSON: "a person's", Verdict.RECOGNISER: "a recogniser's", Verdict.MIXED: "mixed"}


class MarksByChooser:
    def __init__(
        self, session: Session, commands: Commands, theme: Theme, say: Callable[[str], None]
    ) -> None:
        self._session, self._say = session, say
        self._verdict: Verdict | None = None
        for choice, (label, _) in _NAMES.items():
            choose, is_chosen = partial(self._choose, choice), partial(self._is_chosen, choice)
            commands.add(Command(f"restore.marks_by.{choice}", label, choose, menu=_MENU, checked=is_chosen))
        self._menu = commands.menu(_MENU)
        commands.add(Command("restore.marks_by", "Say Who Set the Marks", self._open))
        self.button = button("", commands["restore.marks_by"], "tool")
        # This puts the arrow after the name.
        self.button.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        theme.give_icon(self.button, "chevron-down", "muted")
        session.updated.connect(self._show)
        session.replaced.connect(lambda: self.show_verdict(None))
        self._show()

    def show_verdict(self, verdict: Verdict | None) -> None:
        """Say what Restore judged, so that the user can tell when to overrule it."""
        self._verdict = verdict if self._is_chosen(MarksBy.AUTO) else None
        self._show()

    def _is_chosen(self, choice: MarksBy) -> bool:
        return self._session.document.marks_by is choice

    def _choose(self, choice: MarksBy) -> None:
        self._session.set_marks_by(choice)
        if self._session.document.tally.any_pending:
            self._say("Restore again for this to take effect; your decisions stay.")

    def _open(self) -> None:
        self._menu.popup(self.button.mapToGlobal(QPoint(0, self.button.height() + 2)))

    def _show(self) -> None:
        name = _NAMES[self._session.document.marks_by][1]
        if self._verdict and self._is_chosen(MarksBy.AUTO):
            name += f" ({_VERDICTS[self._verdict]})"
        self.button.setText(name)
        self.button.setAccessibleName(self.button.text())
