"""Comments on passages: their highlights on the page, and the panel that lists them."""

from functools import partial

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QApplication, QListWidget

from editor.page.editable import EditablePage
from editor.page.list_panel import ListPanel
from editor.page.row import Row
from editor.shell.colours import SURE_TINT, tint
from editor.shell.commands import Command, Commands
from editor.shell.dialogs import ask_text
from editor.shell.widgets import button, row, with_accessible_name
from engine.clock import clock
from engine.errors import counted
from engine.transcript.editing.comments import add_comment, change_comment, comments_at
from engine.transcript.model import Comment, Position
from engine.transcript.timing import time_span

_MAX_QUOTE_LENGTH = 60
_MIN_MARGIN_EMS = 3.5
"""A narrower margin shows only a bar beside the passage, without the comment's text."""

PlacedComment = tuple[int, int, Comment]


class CommentsPanel(ListPanel):
    def __init__(self, text: EditablePage, commands: Commands) -> None:
        super().__init__(text.session)
        self._text, self._commands = text, commands
        self._listed: list[PlacedComment] = []
        self.list = with_accessible_name("Comments", QListWidget())
        self.list.setWordWrap(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        in_list = partial(Command, enabled=lambda: bool(self._listed), scope=self.list)
        commands.add(
            Command("comment.add", "C&omment…", self.comment, "Ctrl+M", "Edit", 5),
            in_list(
                "comment.edit", "Edit Comment", lambda: self._edit_or_delete_selected(edit=True), "Return"
            ),
            in_list(
                "comment.delete", "Delete Comment", lambda: self._edit_or_delete_selected(edit=False), "Del"
            ),
        )
        named_ids = ("Edit…", "comment.edit"), ("Delete", "comment.delete"), ("Export…", "quote.table")
        buttons = row(*(button(name, commands[id]) for name, id in named_ids))
        self.lay_out(button("Add…", commands["comment.add"]), self.list, buttons)
        self.list.currentRowChanged.connect(self._select_commented_passage)
        self.list.clicked.connect(self._select_commented_passage)
        self.list.doubleClicked.connect(commands["comment.edit"].trigger)
        text.layers.insert(0, self._paint_comments)

    def comment(self) -> None:
        """Comment on the selection or the caret's word, or edit the comment that the caret is in."""
        document, caret, selection = self.session.document, self._text.caret, self._text.selection
        if selection is None and (here := comments_at(document, caret)):
            self._edit_comment((*caret[:2], here[0]))
        elif words := ask_text(self, "Add Comment", "Comment:"):
            # Read the selection again: Restore may have split the blocks anew while the dialog was up.
            start, end = self._text.selection or (self._text.caret, self._text.caret)
            self.session.apply(add_comment(document, start, end, words))
        self._refresh_if_shown()

    def refresh(self) -> None:
        self._listed = self._all_comments()
        current = min(max(self.list.currentRow(), 0), len(self._listed) - 1)
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems(
            [
                f"{_comment_with_author(item[2])}\n{self._speaker_and_time_of(item)}“{self._commented_words(item)}”"
                for item in self._listed
            ]
        )
        self.list.setCurrentRow(current)
        self.list.blockSignals(False)
        self.summary.setText(counted(len(self._listed), "comment") if self._listed else "No comments")
        key = self._commands.key_text("comment.add")
        self.hint.setText(
            f"Select a passage and press {key}. Comments go into Word, or into a table of quotes."
        )
        self._commands.refresh()

    def _all_comments(self) -> list[PlacedComment]:
        return [
            (turn, index, item)
            for turn, index, block in self.session.document.blocks()
            for item in block.comments
        ]

    def _selected_comment(self) -> PlacedComment | None:
        """The list's current comment, looked up afresh since the list lags a moment behind typing."""
        comments, number = self._all_comments(), self.list.currentRow()
        return comments[number] if 0 <= number < len(comments) else None

    def _speaker_and_time_of(self, placed: PlacedComment) -> str:
        (turn, block, comment), turns = placed, self.session.document.turns
        span = time_span(turns, Position(turn, block, comment.start), Position(turn, block, comment.end))
        return "".join(f"{part}  " for part in (span and clock(span[0]), turns[turn].speaker) if part)

    def _commented_words(self, placed: PlacedComment) -> str:
        turn, block, comment = placed
        view = self.session.document.view(turn, block)
        words = " ".join(view.text[view.place(comment.start) : view.place(comment.end)].split())
        return words if len(words) <= _MAX_QUOTE_LENGTH else words[:_MAX_QUOTE_LENGTH] + "…"

    def _select_commented_passage(self) -> None:
        if self.list.hasFocus() and (placed := self._selected_comment()):
            turn, block, comment = placed
            self._text.select(
                *(self._text.mirror.place(Position(turn, block, end)) for end in (comment.start, comment.end))
            )

    def _edit_or_delete_selected(self, *, edit: bool) -> None:
        if placed := self._selected_comment():
            if edit:
                self._edit_comment(placed)
            else:
                self.session.apply(change_comment(self.session.document, *placed, ""))
        self.refresh()

    def _edit_comment(self, placed: PlacedComment) -> None:
        number = self._all_comments().index(placed)
        words = ask_text(self, "Edit Comment", "Comment (leave it empty to delete it):", placed[2].text)
        if words is not None and words != placed[2].text:
            self.session.apply(change_comment(self.session.document, *self._all_comments()[number], words))

    def _paint_comments(self, painter: QPainter, row: Row) -> None:
        colours, em = self._text.theme.colours, row.page.em
        free = row.rect.top()
        for comment in self.session.document.block(row.turn, row.block).comments:
            boxes = row.boxes(row.view.place(comment.start), row.view.place(comment.end))
            for box in boxes:
                painter.fillRect(box, tint(colours.marker, SURE_TINT * 1.5))
            if not boxes:
                continue
            x, room = row.rect.right() + em * 0.8, row.page.left - em * 1.6
            painter.setPen(QPen(QColor(colours.marker), 3, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(QLineF(x, boxes[0].top() + 2, x, boxes[-1].bottom() - 2))
            note = QRectF(x + em * 0.5, max(boxes[0].top(), free), room, em * 1.22)
            if room >= em * _MIN_MARGIN_EMS and note.bottom() <= row.rect.bottom():
                font = QApplication.font()
                font.setPixelSize(round(em * 0.75))
                painter.setFont(font)
                painter.setPen(QColor(colours.muted))
                words = painter.fontMetrics().elidedText(comment.text, Qt.TextElideMode.ElideRight, int(room))
                painter.drawText(note, Qt.AlignmentFlag.AlignVCenter, words)
                free = note.bottom()


def _comment_with_author(comment: Comment) -> str:
    return f"{comment.author}: {comment.text}" if comment.author else comment.text
