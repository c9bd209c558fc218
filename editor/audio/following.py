"""Highlights the word being played, and scrolls to it unless the user is typing or scrolling."""

from time import monotonic

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QPainter

from editor.audio.player import Player
from editor.page.editable import EditablePage
from editor.page.row import Row
from editor.shell.colours import MARKER_TINT, tint
from engine.transcript.model import Position
from engine.transcript.timing import word_spoken_at

PATIENCE = 4.0
"""The seconds to wait after the user types or scrolls before automatic scrolling resumes."""
_LINGER = 2.0
"""The seconds for which a word stays highlighted when silence follows it."""


class PlaybackFollower(QObject):
    def __init__(self, player: Player, text: EditablePage) -> None:
        super().__init__(text)
        self._player, self._text = player, text
        self.spoken: tuple[int, int, int, int] | None = None
        """The turn, block, start and end of the highlighted word."""
        self.scrolls = True
        self._started = False
        self._held_since: float | None = None
        self._timed: bool | None = None
        text.layers.insert(text.layers.index(text.headers.paint) + 1, self._paint_spoken_word)
        player.sought.connect(self._start_following)
        player.moved.connect(self._follow_playhead)
        player.ended.connect(self._stop_following)
        text.session.replaced.connect(self._stop_following)
        text.session.updated.connect(self._refresh_after_edit)
        for signal in (text.typed, text.moved, text.verticalScrollBar().actionTriggered):
            signal.connect(self.hold)

    def hold(self) -> None:
        """Suspend automatic scrolling until the user has been idle for a while and the spoken word is
        visible.
        """
        self._held_since = monotonic()

    def _start_following(self) -> None:
        self._started = True
        if self._player.in_excerpt:
            self.hold()
        else:
            self._held_since = None
        self._highlight_spoken_word()
        self._scroll_to_spoken_word()

    def _stop_following(self) -> None:
        self._started = False
        self._highlight_spoken_word()

    def _refresh_after_edit(self) -> None:
        self._timed = None
        self._highlight_spoken_word()

    def _follow_playhead(self) -> None:
        before = self.spoken
        self._highlight_spoken_word()
        if self.spoken != before:
            self._scroll_to_spoken_word()

    def _highlight_spoken_word(self) -> None:
        before, self.spoken = self.spoken, self._word_at_playhead() if self._started else None
        if self.spoken != before:
            for turn, block, _, _ in filter(None, (before, self.spoken)):
                self._text.repaint_block(turn, block)

    def _word_at_playhead(self) -> tuple[int, int, int, int] | None:
        turns, seconds = self._text.session.document.turns, self._player.position
        if self._timed is None:
            self._timed = any(turn.begins is not None for turn in turns)
        found = word_spoken_at(turns, seconds + 0.001) if self._timed else None
        if found is None or seconds > found[2].ends + _LINGER:
            return None
        turn, block, word = found
        return turn, block, word.start, word.end

    def _scroll_to_spoken_word(self) -> None:
        if self.spoken is None or not self.scrolls:
            return
        position, height = Position(*self.spoken[:3]), self._text.viewport().height()
        y = self._text.y_of(position)
        if self._held_since is not None and (
            monotonic() - self._held_since < PATIENCE or not 0 <= y < height
        ):
            return
        self._held_since = None
        if not 0 <= y < (height - self._text.page_layout.covered) * 0.8:
            self._text.scroll_line_to(position, height // 4)

    def _paint_spoken_word(self, painter: QPainter, row: Row) -> None:
        if self.spoken is not None and self.spoken[:2] == (row.turn, row.block):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint(self._text.theme.colours.accent, MARKER_TINT * 0.75))
            for box in row.boxes(*map(row.view.place, self.spoken[2:])):
                painter.drawRoundedRect(box.adjusted(-2, -1, 2, 1), 4, 4)
