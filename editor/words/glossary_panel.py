"""The panel that lists possible misspellings of glossary terms, for the user to confirm."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTreeWidgetItem

from editor.page.editable import EditablePage
from editor.page.list_panel import ListPanel
from editor.shell.commands import Command, Commands
from editor.shell.jobs import Job, Lane, LatestJob, Worker
from editor.shell.widgets import button, replace_table_rows, row, table
from editor.words.glossary import Glossary
from engine.errors import counted
from engine.transcript.editing.search import Match, Query, find_matches, replace_matches
from engine.transcript.suggestion import CHOICES
from engine.transcript.view import shown_text

if TYPE_CHECKING:
    from engine.proofing.near_misses import NearMiss


class GlossaryPanel(ListPanel):
    def __init__(
        self,
        text: EditablePage,
        glossary: Glossary,
        commands: Commands,
        lane: Lane,
        say: Callable[[str], None],
    ) -> None:
        super().__init__(text.session)
        self._text, self._glossary, self._commands = text, glossary, commands
        self._say = say
        self._misses: list[NearMiss] = []
        self._dismissed_misses: set[tuple[str, str]] = set()
        self._job = LatestJob(lane)
        self.list = table("Possible misspellings of terms", "In the text", "Term", "Uses")
        in_menu = partial(Command, menu="Edit", group=4)
        selecting = partial(in_menu, enabled=text.has_selection)
        in_list = partial(Command, enabled=lambda: bool(self._misses), scope=self.list)
        commands.add(
            in_menu("glossary.edit", "&Glossary…", glossary.edit, "Ctrl+L", needs_transcript=False),
            selecting(
                "glossary.add",
                "Add &Selection to the Glossary",
                self._add_selection_to_glossary,
                "Ctrl+Shift+G",
            ),
            in_list("terms.replace", "Replace Misspelt Term Everywhere", self._replace_with_term, "Return"),
            in_list("terms.show", "Show Next Use of Misspelt Term", self._select_next_use, "Space"),
            in_list("terms.leave", "Leave Misspelt Term Alone", self._dismiss_near_miss, "Del"),
        )
        verbs = {"replace": "Replace all", "show": "Show", "leave": "Leave"}
        buttons = row(*(button(name, commands[f"terms.{verb}"]) for verb, name in verbs.items()))
        self.lay_out(button("Edit…", commands["glossary.edit"]), self.list, buttons)
        self.list.clicked.connect(self._select_next_use)
        glossary.changed.connect(self._refresh_if_shown)
        self.session.replaced.connect(self._dismissed_misses.clear)

    def refresh(self) -> None:
        document, terms = self.session.document, self._glossary.terms
        turns, features = document.transcript.turns, document.features

        def search_for_near_misses(worker: Worker) -> "list[NearMiss]":
            from engine.proofing.near_misses import find_near_misses

            texts = ("".join(shown_text(block, features) for block in turn.blocks) for turn in turns)
            return find_near_misses(texts, terms, worker.report)

        self.summary.setText(counted(len(terms), "term") if terms else "No terms yet")
        self._job.run(Job("", search_for_near_misses, on_done=self._show_near_misses))

    def _show_near_misses(self, misses: "list[NearMiss]") -> None:
        self._misses = [miss for miss in misses if (miss.found, miss.term) not in self._dismissed_misses]
        replace_table_rows(
            self.list, [QTreeWidgetItem([miss.found, miss.term, f"{miss.count:,}"]) for miss in self._misses]
        )
        if self._misses:
            self.hint.setText("These look like terms of your glossary. Nothing changes until you confirm it.")
        elif self._glossary.terms:
            self.hint.setText("No word here looks like a misspelt term.")
        else:
            self.hint.setText(
                "List the names and terms of your field. Words that nearly match them appear here."
            )
        self._commands.refresh()

    def _add_selection_to_glossary(self) -> None:
        self._glossary.add(" ".join(self._text.selected_text.split()).strip("".join(CHOICES)))
        self._say(f"The glossary has {counted(len(self._glossary.terms), 'term')}.")

    @property
    def _selected_near_miss(self) -> "NearMiss":
        return self._misses[self.list.currentIndex().row()]

    def _uses_of_selected_near_miss(self) -> list[Match]:
        return find_matches(
            self.session.document, Query(self._selected_near_miss.found, match_case=True, whole_word=True)
        )

    def _select_next_use(self) -> None:
        if uses := self._uses_of_selected_near_miss():
            use = next((use for use in uses if use.start >= self._text.shown_selection[1]), uses[0])
            self._text.select(use.start, use.end)

    def _replace_with_term(self) -> None:
        miss, uses = self._selected_near_miss, self._uses_of_selected_near_miss()
        self.session.apply(replace_matches(self.session.document, uses, miss.term))
        self._say(f"Replaced {counted(len(uses), 'use')} of “{miss.found}” with “{miss.term}”.")
        self._show_near_misses([other for other in self._misses if other != miss])

    def _dismiss_near_miss(self) -> None:
        self._dismissed_misses.add((self._selected_near_miss.found, self._selected_near_miss.term))
        self._show_near_misses(self._misses)
