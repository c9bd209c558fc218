"""The command and click handling that add, edit and delete section headings."""

from PySide6.QtCore import QObject, QPointF

from editor.page.editable import EditablePage
from editor.shell.commands import Command
from editor.shell.dialogs import ask_text
from engine.transcript.editing.headings import add_heading, change_heading
from engine.transcript.model import Heading, ViewPosition


class HeadingEditor(QObject):
    def __init__(self, text: EditablePage) -> None:
        super().__init__(text)
        self._text, self._session = text, text.session
        self.command = Command("edit.heading", "Heading…", self._add_or_edit_heading_at_caret, (), "Edit", 5)
        text.clicked.connect(self._edit_clicked_heading)

    def _add_or_edit_heading_at_caret(self) -> None:
        """Add a heading above the caret's paragraph, or change the one that is there."""
        document, (turn, block, offset) = self._session.document, self._text.shown_selection[0]
        start = self._text.mirror.view(turn, block).text.rfind("\n", 0, offset) + 1
        if block == start == 0 and (existing := document.turns[turn].headings):
            self._edit_heading(turn, len(existing) - 1)
        elif words := ask_text(self._text, "Add Heading", "Heading:"):
            # The new heading gets the same level as the previous one.
            levels = [heading.level for item in document.turns[: turn + 1] for heading in item.headings]
            position = self._text.mirror.to_source(ViewPosition(turn, block, start))
            self._session.apply(add_heading(document, position, Heading(words, levels[-1] if levels else 1)))

    def _edit_heading(self, turn: int, index: int) -> None:
        document = self._session.document
        old = document.turns[turn].headings[index]
        words = ask_text(self._text, "Edit Heading", "Heading (leave it empty to delete it):", old.text)
        if words is not None:
            self._session.apply(change_heading(document, turn, index, Heading(words, old.level)))

    def _edit_clicked_heading(self, point: QPointF) -> None:
        row, point = self._text.row_under(point)
        for index, area in enumerate(self._text.headers.heading_rects(row)):
            if area.contains(point):
                self._edit_heading(row.turn, index)
