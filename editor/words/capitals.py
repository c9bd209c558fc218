"""Switch Capital: a word's first letter up or down, or words in ALL CAPS into ordinary case."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from editor.page.editable import EditablePage
from editor.shell.commands import Command
from editor.shell.jobs import Job, Lane, Worker
from engine.restore.request import Request
from engine.transcript.blocks import make_turn
from engine.transcript.editing.sentences import Mend, Shouting, switch_capitals
from engine.transcript.features import Feature
from engine.transcript.model import Transcript
from engine.transcript.view import render

if TYPE_CHECKING:
    from engine.restore.pipeline import Pipeline


@dataclass
class Capitals:
    text: EditablePage
    jobs: Lane
    engine: Callable[[], "Pipeline"]
    """Called on the engine thread."""
    say: Callable[[str], None]

    def command(self) -> Command:
        return Command("edit.capital", "S&witch Capital", self._switch, "Ctrl+U", "Edit", 3)

    def _switch(self) -> None:
        document, (start, end) = self.text.session.document, self.text.shown_selection
        if start.turn != end.turn or end.block > start.block + 1:
            self.say("Select fewer words, within one turn.")
        elif shouting := Shouting.find(document, start, end):
            self._lower(shouting)
        else:
            self._mend(switch_capitals(document, start, end))

    def _lower(self, shouting: Shouting) -> None:
        """Lower the words at once. The engine then finds the names among them, in the same step of undo."""
        session, step = self.text.session, object()
        self._mend(shouting.lowered(), step)
        state = session.work, session.work.version, self.text.shown_selection

        def find_names(_: Worker) -> str:
            context = Transcript((make_turn(shouting.context),))
            (turn,) = self.engine().restore(context, Request(frozenset([Feature.CAPITALS]))).turns
            return "".join(render(block).text for block in turn.blocks)

        def raise_names(cased: str) -> None:
            if state == (session.work, session.work.version, self.text.shown_selection):
                self._mend(shouting.raised(cased), step)

        # Without an engine the words are still in lower case, which is no reason to interrupt.
        self.jobs.run(Job("", find_names, on_done=raise_names, on_error=lambda _: None))

    def _mend(self, mends: list[Mend], step: object = None) -> None:
        selection = self.text.shown_selection
        self.text.mend("Switch Capital", mends, step)
        self.text.select(*selection)
