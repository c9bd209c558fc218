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
from engine.transcript.editing.comments import (
    CommentPiece,
    add_comment,
    change_comment,
    span_of_comment,
    whole_comments,
)
from engine.transcript.model import Comment
from engine.transcript.timing import time_span

_MAX_QUOTE_LENGTH = 60
_MIN_MARGIN_EMS = 3.5
"""The narrowest margin that shows a comment's text. A narrower one shows only a bar."""

WholeComment = list[CommentPiece]


class CommentsPanel(ListPanel):
    def __init__(self, text: EditablePage, commands: Commands) -> None:
        super().__init__(text.session)
        self._text, self._commands = text, commands
        self._listed: list[WholeComment] = []
        self.list = with_accessible_name("Comments", QListWidget())
        self.list.setWordWrap(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        in_list = partial(Command, enabled=lambda: bool(self._listed), scope=self.list)
        commands.add(
            Command("comment.add", "C&omment…", self.add_or_edit_comment, "Ctrl+M", "Edit", 5),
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

    def add_or_edit_comment(self) -> None:
        """Comment on the selection or the caret's word, or edit the comment that the caret is in."""
        document, caret, selection = self.session.document, self._text.caret, self._text.selection
        spans = ((item, *span_of_comment(item)) for item in self._all_comments())
        here = next((item for item, start, end in spans if start <= caret <= end), None)
        if selection is None and here:
            self._edit_comment(here)
        elif words := ask_text(self, "Add Comment", "Comment:"):
            # Read the selection again, since Restore may have changed the blocks while the dialog was open.
            start, end = self._text.selection or (self._text.caret, self._text.caret)
            self.session.apply(add_comment(document, start, end, words))
        self._refresh_if_shown()

    def refresh(self) -> None:
        self._listed = self._all_comments()
        current = min(max(self.list.currentRow(), 0), len(self._listed) - 1)
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems([self._list_entry_text(item) for item in self._listed])
        self.list.setCurrentRow(current)
        self.list.blockSignals(False)
        self.summary.setText(counted(len(self._listed), "comment") if self._listed else "No comments")
        key = self._commands.key_text("comment.add")
        self.hint.setText(
            f"Select a passage and press {key}. Comments go into Word, or into a table of quotes."
        )
        self._commands.refresh()

    def _all_comments(self) -> list[WholeComment]:
        return whole_comments(self.session.document.blocks())

    def _selected_comment(self) -> WholeComment | None:
        """Return the selected comment, read from the document because the list lags behind typing."""
        comments, number = self._all_comments(), self.list.currentRow()
        return comments[number] if 0 <= number < len(comments) else None

    def _list_entry_text(self, pieces: WholeComment) -> str:
        """Return a list entry: the comment's text, and below it the passage's time, speaker and words."""
        turns, first = self.session.document.turns, pieces[0]
        span = time_span(turns, *span_of_comment(pieces))
        source = filter(None, (span and clock(span[0]), turns[first.turn].speaker))
        words = " ".join(" ".join(map(self._commented_words, pieces)).split())
        if len(words) > _MAX_QUOTE_LENGTH:
            words = words[:_MAX_QUOTE_LENGTH] + "…"
        return f"{_comment_with_author(first.comment)}\n" + "  ".join((*source, f"“{words}”"))

    def _commented_words(self, piece: CommentPiece) -> str:
        view = self.session.document.view(piece.turn, piece.block)
        return view.text[view.view_offset(piece.comment.start) : view.view_offset(piece.comment.end)]

    def _select_commented_passage(self) -> None:
        if self.list.hasFocus() and (pieces := self._selected_comment()):
            self._text.select(*map(self._text.mirror.to_view, span_of_comment(pieces)))

    def _edit_or_delete_selected(self, *, edit: bool) -> None:
        if pieces := self._selected_comment():
            if edit:
                self._edit_comment(pieces)
            else:
                self.session.apply(change_comment(self.session.document, pieces, ""))
        self.refresh()

    def _edit_comment(self, pieces: WholeComment) -> None:
        number, old = self._all_comments().index(pieces), pieces[0].comment.text
        words = ask_text(self, "Edit Comment", "Comment (leave it empty to delete it):", old)
        if words is not None and words != old:
            self.session.apply(change_comment(self.session.document, self._all_comments()[number], words))

    def _continues_earlier_comment(self, piece: CommentPiece) -> bool:
        """Return whether `piece` continues a comment that begins in an earlier block."""
        document, (turn, block, _) = self.session.document, piece
        if turn == block == 0:
            return False
        above = (turn, block - 1) if block else (turn - 1, len(document.turns[turn - 1].blocks) - 1)
        pair = ((*place, document.block(*place)) for place in (above, (turn, block)))
        return any(piece in pieces[1:] for pieces in whole_comments(pair))

    def _paint_comments(self, painter: QPainter, row: Row) -> None:
        colours, em = self._text.theme.colours, row.page.em
        free = row.rect.top()
        for comment in self.session.document.block(row.turn, row.block).comments:
            boxes = row.boxes(row.view.view_offset(comment.start), row.view.view_offset(comment.end))
            for box in boxes:
                painter.fillRect(box, tint(colours.marker, SURE_TINT * 1.5))
            if not boxes:
                continue
            x, room = row.rect.right() + em * 0.8, row.page.left - em * 1.6
            painter.setPen(QPen(QColor(colours.marker), 3, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(QLineF(x, boxes[0].top() + 2, x, boxes[-1].bottom() - 2))
            if self._continues_earlier_comment(CommentPiece(row.turn, row.block, comment)):
                continue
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
