"""The Switch Capital command. It toggles a word's first letter, or converts ALL CAPS to normal case."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from editor.page.editable import EditablePage
from editor.shell.commands import Command
from editor.shell.jobs import Job, Lane, Worker
from engine.restore.request import Request
from engine.transcript.blocks import make_turn
from engine.transcript.editing.sentences import AllCapsWords, ViewEdit, switch_capitals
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
    """Returns the loaded engine. It must be called on the background thread that runs the models."""
    say: Callable[[str], None]

    def command(self) -> Command:
        return Command("edit.capital", "S&witch Capital", self._switch_capitals, "Ctrl+U", "Edit", 3)

    def _switch_capitals(self) -> None:
        document, (start, end) = self.text.session.document, self.text.shown_selection
        if start.turn != end.turn or end.block > start.block + 1:
            self.say("Select fewer words, within one turn.")
        elif all_caps := AllCapsWords.find(document, start, end):
            self._lower_all_caps(all_caps)
        else:
            self._apply_keeping_selection(switch_capitals(document, start, end))

    def _lower_all_caps(self, all_caps: AllCapsWords) -> None:
        """Lower-case the words now, and let the engine capitalise any names later, in the same undo step."""
        session, step = self.text.session, object()
        self._apply_keeping_selection(all_caps.lowering_edits(), step)
        state = session.work, session.work.version, self.text.shown_selection

        def restore_capitals(_: Worker) -> str:
            context = Transcript((make_turn(all_caps.context),))
            (turn,) = self.engine().restore(context, Request(frozenset([Feature.CAPITALS]))).turns
            return "".join(render(block).text for block in turn.blocks)

        def capitalise_names(cased: str) -> None:
            if state == (session.work, session.work.version, self.text.shown_selection):
                self._apply_keeping_selection(all_caps.name_capital_edits(cased), step)

        # If the engine fails, the words simply stay in lower case, so no error is shown.
        self.jobs.run(Job("", restore_capitals, on_done=capitalise_names, on_error=lambda _: None))

    def _apply_keeping_selection(self, view_edits: list[ViewEdit], step: object = None) -> None:
        selection = self.text.shown_selection
        self.text.apply_edits("Switch Capital", view_edits, step)
        self.text.select(*selection)
