"""The find and replace bar."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QWidget

from editor.page.editable import EditablePage
from editor.page.row import Row
from editor.shell.colours import MARKER_TINT, tint
from editor.shell.commands import Command, Commands
from editor.shell.widgets import button, column, debounced, label, row, tool_button, with_accessible_name
from engine.errors import counted
from engine.transcript.editing.search import Match, Query, find_matches, replace_matches

_MAX_PREFILL_LENGTH = 80
_FIELD_WIDTH = 280


class FindBar(QFrame):
    def __init__(self, text: EditablePage, commands: Commands, say: Callable[[str], None]) -> None:
        super().__init__()
        self.setObjectName("bar")
        self._text, self._session, self._say = text, text.session, say
        self._options: set[str] = set()
        self._found: list[Match] | None = None
        self.wanted, self.replacement = _make_line_edit("Find"), _make_line_edit("Replace with")
        self.count = label(role="muted")
        commands.add(*self._make_commands())
        finding = (tool_button(commands[f"find.{id}"]) for id in ("case", "word", "previous", "next"))
        self._replacing = QWidget()
        replacing = (
            button("Replace", commands["find.replace_one"]),
            button("Replace all", commands["find.replace_all"]),
        )
        self._replacing.setLayout(row(self.replacement, *replacing, None))
        top = row(
            self.wanted, 3, *finding, 6, self.count, None, tool_button(commands["find.close"]), spacing=3
        )
        self.setLayout(column(top, self._replacing, margins=(14, 8)))
        self.setTabOrder(self.wanted, self.replacement)
        self.hide()
        self._count_soon = debounced(self, 120, self._show_count)
        self._go_to_match_soon = debounced(self, 60, self._go_to_nearest_match)
        self.wanted.textChanged.connect(self._restart_search)
        self.wanted.returnPressed.connect(self._step_on_return_key)
        self.replacement.returnPressed.connect(self.replace_one)
        self._session.updated.connect(self._invalidate_matches)
        self._session.replaced.connect(self.hide)
        text.layers.append(self._paint_matches)

    @property
    def query(self) -> Query:
        options = self._options
        return Query(self.wanted.text(), "find.case" in options, "find.word" in options, over_marks=True)

    def open(self, *, replacing: bool = False) -> None:
        selected_words = self._text.selected_text
        if (
            selected_words
            and len(selected_words) <= _MAX_PREFILL_LENGTH
            and "\n" not in selected_words
            and self._selected_match_index() is None
        ):
            self.wanted.setText(selected_words)
        self._replacing.setVisible(replacing)
        self.show()
        self.wanted.setFocus()
        self.wanted.selectAll()
        self._show_count()
        self._text.viewport().update()

    def close_bar(self) -> None:
        self.hide()
        self._text.setFocus()
        self._text.viewport().update()

    def go_to_next_match(self, *, back: bool = False) -> None:
        if not self.wanted.text():
            self.open()
        elif matches := self._all_matches():
            index = self._next_match_index()
            if back:
                index -= 1
            elif self._selected_match_index() is not None:
                index += 1
            self._select_match(matches[index % len(matches)])
            self._say(f"Match {self.count.text()}.")
        else:
            self._say("No matches.")

    def replace_one(self) -> None:
        if (index := self._selected_match_index()) is not None:
            self._text.insert(self.replacement.text())
            self._found = None
        if index is None or self._all_matches():
            self.go_to_next_match()

    def replace_all(self) -> None:
        """Replace every exact match.

        Find also matches across punctuation ("no one" finds "No, one"), but those matches are not replaced.
        """
        matches = find_matches(self._session.document, replace(self.query, over_marks=False))
        left = len(self._all_matches()) - len(matches)
        self._session.apply(replace_matches(self._session.document, matches, self.replacement.text()))
        rest = f" Left {left:,} with marks inside, to replace one by one." if left > 0 else ""
        self._say(f"Replaced {counted(len(matches), 'match', 'matches')}.{rest}")

    def _make_commands(self) -> Iterator[Command]:
        in_menu, back = partial(Command, menu="Edit", group=2), partial(self.go_to_next_match, back=True)
        yield in_menu("find.open", "&Find…", self.open, "Ctrl+F", icon="search")
        yield in_menu("find.replace", "Find and R&eplace…", partial(self.open, replacing=True), "Ctrl+H")
        yield in_menu("find.next", "Find &Next", self.go_to_next_match, ("F3", "Ctrl+G"), icon="chevron-down")
        yield in_menu("find.previous", "Find Pre&vious", back, "Shift+F3", icon="chevron-up")
        yield self._make_option_command("find.case", "Match Case", "Alt+C", "case-sensitive")
        yield self._make_option_command("find.word", "Whole Word", "Alt+W", "whole-word")
        yield Command("find.close", "Close Find", self.close_bar, icon="x", enabled=self.isVisible)
        replacing = partial(Command, enabled=self._is_replacing)
        yield replacing("find.replace_one", "Replace This Match", self.replace_one)
        yield replacing("find.replace_all", "Replace All Matches", self.replace_all, "Alt+Return")

    def _make_option_command(self, id: str, name: str, key: str, icon: str) -> Command:
        def toggle_option() -> None:
            self._options ^= {id}
            self._restart_search()

        return Command(
            id,
            name,
            toggle_option,
            key,
            icon=icon,
            enabled=self.isVisible,
            checked=lambda: id in self._options,
        )

    def _is_replacing(self) -> bool:
        return self.isVisible() and self._replacing.isVisible()

    def _step_on_return_key(self) -> None:
        self.go_to_next_match(back=bool(QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier))

    def _restart_search(self) -> None:
        self._found = None
        self._go_to_match_soon()

    def _invalidate_matches(self) -> None:
        self._found = None
        if self.isVisible():
            self._count_soon()

    def _go_to_nearest_match(self) -> None:
        """Select the first match that starts at or after the selection."""
        if self.isVisible() and not self._text.hasFocus() and (matches := self._all_matches()):
            self._select_match(matches[self._next_match_index() % len(matches)])
        self._show_count()
        self._text.viewport().update()

    def _all_matches(self) -> list[Match]:
        if self._found is None:
            self._found = find_matches(self._session.document, self.query)
        return self._found

    def _next_match_index(self) -> int:
        return bisect_left(self._all_matches(), self._text.shown_selection[0], key=lambda match: match.start)

    def _selected_match_index(self) -> int | None:
        """The index of the match that is selected, or None if the selection is no match."""
        matches, index = self._all_matches(), self._next_match_index()
        mirror, cursor = self._text.mirror, self._text.textCursor()
        if index == len(matches):
            return None
        ends = mirror.to_qt(matches[index].start), mirror.to_qt(matches[index].end)
        return index if ends == (cursor.selectionStart(), cursor.selectionEnd()) else None

    def _select_match(self, match: Match) -> None:
        self._text.select(match.start, match.end)
        self._show_count()

    def _show_count(self) -> None:
        total, index = len(self._all_matches()), self._selected_match_index()
        found = counted(total, "match", "matches") if index is None else f"{index + 1:,} of {total:,}"
        self.count.setText(found if total else "No matches" if self.wanted.text() else "")

    def _paint_matches(self, painter: QPainter, row: Row) -> None:
        if self.isVisible() and self.wanted.text():
            marker, (start, end) = self._text.theme.colours.marker, self._text.shown_selection
            document = self._session.document
            for span in self.query.spans([document.block(row.turn, row.block)], document.features):
                # Outline the selected match instead of tinting it, since the selection is already tinted.
                selected = start <= (row.turn, row.block, span[0]) < end
                painter.setPen(QPen(QColor(marker), 2) if selected else Qt.PenStyle.NoPen)
                painter.setBrush(tint(marker, 0 if selected else MARKER_TINT))
                for box in row.boxes(*span):
                    painter.drawRoundedRect(box, 3, 3)


def _make_line_edit(name: str) -> QLineEdit:
    field = with_accessible_name(name, QLineEdit(placeholderText=name))
    field.setFixedWidth(_FIELD_WIDTH)
    return field
