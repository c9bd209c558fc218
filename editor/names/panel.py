"""The Names panel: it lists words that could identify someone, for the user to replace or keep."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QSizePolicy, QTreeWidget, QWidget

from editor.names.deciding import NameDecider, UserPseudonyms
from editor.names.preview import NameHighlights
from editor.names.rows import PassageDelegate, name_row, use_row
from editor.page.list_panel import ListPanel
from editor.page.page import Page
from editor.shell.commands import Command, Commands
from editor.shell.dialogs import showing_errors
from editor.shell.jobs import Job, Lane, LatestJob, Worker
from editor.shell.widgets import button, label, replace_table_rows, row, table, with_accessible_name
from editor.words.language import LanguageTracker
from engine.errors import StetError
from engine.text.language_codes import language_names
from engine.text.records import ENGLISH
from engine.transcript.editing.names import TurnSpan
from engine.transcript.model import Turn
from engine.transcript.places import position_at_offset

if TYPE_CHECKING:
    from engine.names.finding.survey import Candidate, Occurrence

_HINT = "Only exports change. Stet can miss a name, so read each before you share it."
_ENGLISH_ONLY = " Stet finds names best in English, so in {} more are missed, or listed wrongly."
_MIN_LIST_HEIGHT = 110


class _Decision(StrEnum):
    REPLACE = "Replace"
    KEEP = "Keep"
    UNDECIDE = "Undo choice"


_KEYS = {_Decision.REPLACE: "Return", _Decision.KEEP: "Del", _Decision.UNDECIDE: "Shift+Del"}


class NamesPanel(ListPanel):
    def __init__(
        self,
        text: Page,
        pseudonym_list: UserPseudonyms,
        languages: LanguageTracker,
        commands: Commands,
        lane: Lane,
        say: Callable[[str], None],
    ) -> None:
        super().__init__(text.session)
        self._text, self._pseudonym_list, self._commands = text, pseudonym_list, commands
        self._languages = languages
        self._decider, self._highlights = NameDecider(text, pseudonym_list, say), NameHighlights(text)
        self._candidates: list[Candidate] = []
        self._turns: Sequence[Turn] = ()
        """The transcript's turns as they were when `_candidates` was computed."""
        self._job = LatestJob(lane)
        self._has_failed = False
        self._is_opening = True
        """Whether the panel was just opened, so that the next result selects the first undecided name."""
        self.names = table("Names", "Name", "Becomes", "Uses")
        self.uses = table("Passages", "Passage", "Becomes")
        self.uses.setItemDelegateForColumn(0, PassageDelegate(self.uses))
        self.uses.setHeaderHidden(True)
        for rows in (self.names, self.uses):
            rows.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
            rows.setMinimumHeight(_MIN_LIST_HEIGHT)
        self.pseudonym = with_accessible_name("Pseudonym", QLineEdit(placeholderText="Pseudonym"))
        commands.add(*self._make_commands())
        self.lay_out(
            button("Edit list…", commands["names.list"]),
            self.names,
            row(label("Pseudonym", "muted"), self.pseudonym),
            row(label("All uses", "muted"), None, *self._make_decision_buttons("names")),
            4,
            self.uses,
            row(label("This use", "muted"), None, *self._make_decision_buttons("use")),
            4,
            row(
                button("Preview export", commands["view.exported"]),
                button("Save key…", commands["names.key"]),
            ),
        )
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.setStretchFactor(self.names, 5)
        layout.setStretchFactor(self.uses, 4)
        self.pseudonym.returnPressed.connect(commands["names.replace"].trigger)
        self.pseudonym.returnPressed.connect(self.names.setFocus)
        self.names.currentItemChanged.connect(lambda: self._show_uses_of_name(is_new_name=True))
        self.uses.currentItemChanged.connect(self._select_use_on_page)
        self.names.clicked.connect(self._select_use_on_page)
        self.uses.clicked.connect(self._select_use_on_page)
        pseudonym_list.changed.connect(self._refresh_if_shown)
        self.session.files_changed.connect(self._refresh_if_shown)
        languages.changed.connect(self._show_hint)
        self.session.about_to_replace.connect(lambda: self._show_candidates((), []))

    def refresh(self) -> None:
        document = self.session.document
        transcript, features = document.transcript, document.features
        path, stem, details = self.session.work.path, self.session.work.stem, self.session.work.details
        template = self._pseudonym_list.template

        def search_for_names(worker: Worker) -> "list[Candidate]":
            from engine.names.finding.survey import find_name_candidates
            from engine.study.study import with_study_folders

            listed, file_stem = self._pseudonym_list.entries(), with_study_folders(stem, path)
            return find_name_candidates(
                transcript,
                listed,
                features,
                worker.report,
                file_stem=file_stem,
                details=details,
                template=template,
            )

        if not self._turns:
            self.summary.setText("Looking…")
        self._job.run(
            Job(
                "",
                search_for_names,
                on_done=partial(self._show_candidates, transcript.turns),
                on_error=self._show_error,
            )
        )

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._is_opening = True
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._job.cancel()
        self._highlights.set_occurrences((), ())

    def _make_commands(self) -> Iterator[Command]:
        in_menu = partial(Command, menu="Edit", group=5)
        yield in_menu("names.list", "Pseudon&yms…", self._edit_pseudonym_list, needs_transcript=False)
        yield in_menu(
            "names.selection",
            "G&ive Selection a Pseudonym…",
            self._decider.ask_pseudonym_for_selection,
            "Ctrl+Shift+P",
            enabled=self._text.has_selection,
        )
        yield Command(
            "names.key", "Save the &Key to the Pseudonyms…", self._decider.save_pseudonym_key, (), "File", 2
        )
        for decision, key in _KEYS.items():
            for id, noun, scope, act, enabled in (
                ("names", "Name", self.names, self._decide_name, self._can_decide_name),
                ("use", "This Use of Name", self.uses, self._decide_use, self._can_decide_use),
            ):
                run, can = partial(act, decision), partial(enabled, decision)
                yield Command(
                    f"{id}.{decision.lower()}", f"{decision} {noun}", run, key, enabled=can, scope=scope
                )

    def _edit_pseudonym_list(self) -> None:
        self._pseudonym_list.edit(self._text.headers.speakers)

    def _make_decision_buttons(self, id: str) -> Iterator[QWidget]:
        return (
            button(decision, self._commands[f"{id}.{decision.lower()}"], "compact") for decision in _Decision
        )

    @property
    def _selected_name(self) -> "Candidate | None":
        return self._candidates[self.names.currentIndex().row()] if self._candidates else None

    @property
    def _selected_use(self) -> "Occurrence | None":
        index, uses = (
            self.uses.currentIndex().row(),
            self._selected_name.occurrences if self._selected_name else (),
        )
        return uses[index] if 0 <= index < len(uses) else None

    def _current_spans_of(self, use: "Occurrence | None") -> Sequence[TurnSpan]:
        """Return the spans of one occurrence of a name, or () if its turn was edited since the search."""
        now, spans = self.session.document.turns, use.spans if use else ()
        same = (turn < len(now) and now[turn].text == self._turns[turn].text for turn, _, _ in spans)
        return spans if all(same) else ()

    def _can_decide_name(self, decision: _Decision) -> bool:
        return self._selected_name is not None and (
            decision is not _Decision.UNDECIDE or self._selected_name.entry is not None
        )

    def _can_decide_use(self, decision: _Decision) -> bool:
        return (use := self._selected_use) is not None and (
            use.is_decided_individually if decision is _Decision.UNDECIDE else bool(use.spans)
        )

    def _decide_name(self, decision: _Decision) -> None:
        name = self._selected_name
        assert name is not None
        with showing_errors(self):
            pseudonym = {
                _Decision.REPLACE: self._typed_or_suggested_pseudonym(),
                _Decision.KEEP: name.name,
            }.get(decision)
            undecided_uses = [use for use in name.occurrences if use.is_undecided]
            spans = [item for use in undecided_uses for item in self._current_spans_of(use)]
            # Listing "Stone" as kept would also reveal a listed "Mr Stone". For such a part of a listed name,
            # keep only the undecided occurrences and leave the list unchanged.
            keeps_part = (
                decision is _Decision.KEEP and name.owners and all(use.spans for use in undecided_uses)
            )
            if (
                decision is not _Decision.REPLACE
                and not keeps_part
                and not self._decider.confirm_unlisting(name.name)
            ):
                return
            if keeps_part or (decision is _Decision.REPLACE and name.entry):
                self._decider.replace_or_keep_uses(spans, None if keeps_part else pseudonym)
            if not keeps_part:
                self._decider.set_pseudonym_for_name(name.name, pseudonym)
            if pseudonym:
                _select_next_undecided(self.names, [bool(item.undecided_count) for item in self._candidates])

    def _decide_use(self, decision: _Decision) -> None:
        name, use, spans = (
            self._selected_name,
            self._selected_use,
            self._current_spans_of(self._selected_use),
        )
        assert name is not None and use is not None
        if decision is _Decision.KEEP and not self._decider.confirm_keeping_use(use):
            return
        with showing_errors(self):
            if decision is _Decision.UNDECIDE:
                self._decider.clear_decisions_on_uses(spans)
            elif spans:
                self._decider.replace_or_keep_uses(
                    spans, self._typed_or_suggested_pseudonym() if decision is _Decision.REPLACE else None
                )
                _select_next_undecided(self.uses, [use.is_undecided for use in name.occurrences])
        self._refresh_if_shown()

    def _typed_or_suggested_pseudonym(self) -> str:
        return " ".join(self.pseudonym.text().split()) or self._decider.suggest_pseudonym(self._selected_name)

    def _show_error(self, error: StetError) -> None:
        self._show_candidates((), [])
        self._has_failed = True
        self.summary.setText("Can't check")
        self.hint.setText(f"{error}.")

    def _show_candidates(self, turns: Sequence[Turn], found: "list[Candidate]") -> None:
        current, self._turns, self._candidates = self._selected_name, turns, found
        self._has_failed = False
        self.names.blockSignals(True)
        replace_table_rows(self.names, [name_row(item, self._text.theme) for item in found])
        same = [index for index, item in enumerate(found) if current and item.name == current.name]
        undecided_rows = [index for index, item in enumerate(found) if item.undecided_count]
        if rows := undecided_rows + same if self._is_opening else same:
            self.names.setCurrentIndex(self.names.model().index(rows[0], 0))
        self._is_opening = not found
        self.names.blockSignals(False)
        self.summary.setText(f"{len(undecided_rows):,} undecided" if undecided_rows else "None undecided")
        self._show_hint()
        self._highlights.set_occurrences(turns, (use for item in found for use in item.occurrences))
        self._show_uses_of_name(
            is_new_name=not (current and self._selected_name and current.name == self._selected_name.name)
        )

    def _show_hint(self) -> None:
        others = [code for code in self._languages.used if code != ENGLISH.code]
        if not self._has_failed:
            self.hint.setText(_HINT + (_ENGLISH_ONLY.format(language_names(others)) if others else ""))

    def _show_uses_of_name(self, *, is_new_name: bool) -> None:
        name = self._selected_name
        self.uses.blockSignals(True)
        if is_new_name:
            self.uses.clear()
        replace_table_rows(
            self.uses, [use_row(use, self._text.theme) for use in (name.occurrences if name else ())]
        )
        self.uses.blockSignals(False)
        # Don't overwrite a pseudonym that the user is typing, unless they selected another name.
        if is_new_name or not self.pseudonym.isModified():
            with suppress(StetError):
                self.pseudonym.setText(self._decider.suggest_pseudonym(name) if name else "")
        if is_new_name and self.names.hasFocus():
            self._select_use_on_page()
        self._commands.refresh()

    def _select_use_on_page(self) -> None:
        if spans := self._current_spans_of(self._selected_use):
            turns, (turn, start, _), (last, _, end) = self.session.document.turns, spans[0], spans[-1]
            first = self._text.mirror.to_view(position_at_offset((turn, 0), turns[turn].blocks, start))
            final = self._text.mirror.to_view(position_at_offset((last, 0), turns[last].blocks, end - 1))
            length = len(self._text.mirror.view(*final[:2]).text)
            self._text.select(first, final._replace(offset=min(final.offset + 1, length)))
        self._commands.refresh()


def _select_next_undecided(rows: QTreeWidget, is_undecided: Sequence[bool]) -> None:
    """Go to the next row that is undecided, if there is one."""
    current = rows.currentIndex().row()
    if later := [index for index in range(current + 1, len(is_undecided)) if is_undecided[index]]:
        rows.setCurrentIndex(rows.model().index(later[0], 0))
