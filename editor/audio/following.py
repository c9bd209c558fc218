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

SCROLL_PAUSE_SECONDS = 4.0
"""The seconds to wait after the user types or scrolls before automatic scrolling resumes."""
_HIGHLIGHT_LINGER_SECONDS = 2.0
"""The seconds for which a word stays highlighted when silence follows it."""


class PlaybackFollower(QObject):
    def __init__(self, player: Player, text: EditablePage) -> None:
        super().__init__(text)
        self._player, self._text = player, text
        self.highlighted_word: tuple[int, int, int, int] | None = None
        """The turn, block, start and end of the highlighted word."""
        self.auto_scrolls = True
        self._started = False
        self._scrolling_suspended_at: float | None = None
        self._text_has_times: bool | None = None
        text.layers.insert(text.layers.index(text.headers.paint) + 1, self._paint_spoken_word)
        player.seeked.connect(self._start_following)
        player.moved.connect(self._follow_playhead)
        player.ended.connect(self._stop_following)
        text.session.replaced.connect(self._stop_following)
        text.session.updated.connect(self._refresh_after_edit)
        for signal in (text.typed, text.moved, text.verticalScrollBar().actionTriggered):
            signal.connect(self.suspend_scrolling)

    def suspend_scrolling(self) -> None:
        """Suspend auto-scrolling until the user has been idle for a while and the spoken word is visible."""
        self._scrolling_suspended_at = monotonic()

    def _start_following(self) -> None:
        self._started = True
        if self._player.is_playing_excerpt:
            self.suspend_scrolling()
        else:
            self._scrolling_suspended_at = None
        self._highlight_spoken_word()
        self._scroll_to_spoken_word()

    def _stop_following(self) -> None:
        self._started = False
        self._highlight_spoken_word()

    def _refresh_after_edit(self) -> None:
        self._text_has_times = None
        self._highlight_spoken_word()

    def _follow_playhead(self) -> None:
        before = self.highlighted_word
        self._highlight_spoken_word()
        if self.highlighted_word != before:
            self._scroll_to_spoken_word()

    def _highlight_spoken_word(self) -> None:
        before, self.highlighted_word = (
            self.highlighted_word,
            self._word_at_playhead() if self._started else None,
        )
        if self.highlighted_word != before:
            for turn, block, _, _ in filter(None, (before, self.highlighted_word)):
                self._text.repaint_block(turn, block)

    def _word_at_playhead(self) -> tuple[int, int, int, int] | None:
        turns, seconds = self._text.session.document.turns, self._player.position
        if self._text_has_times is None:
            self._text_has_times = any(turn.begins is not None for turn in turns)
        found = word_spoken_at(turns, seconds + 0.001) if self._text_has_times else None
        if found is None or seconds > found[2].ends + _HIGHLIGHT_LINGER_SECONDS:
            return None
        turn, block, word = found
        return turn, block, word.start, word.end

    def _scroll_to_spoken_word(self) -> None:
        if self.highlighted_word is None or not self.auto_scrolls:
            return
        position, height = Position(*self.highlighted_word[:3]), self._text.viewport().height()
        y = self._text.y_of(position)
        if self._scrolling_suspended_at is not None and (
            monotonic() - self._scrolling_suspended_at < SCROLL_PAUSE_SECONDS or not 0 <= y < height
        ):
            return
        self._scrolling_suspended_at = None
        if not 0 <= y < (height - self._text.page_layout.covered_height) * 0.8:
            self._text.scroll_line_to(position, height // 4)

    def _paint_spoken_word(self, painter: QPainter, row: Row) -> None:
        if self.highlighted_word is not None and self.highlighted_word[:2] == (row.turn, row.block):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint(self._text.theme.colours.accent, MARKER_TINT * 0.75))
            for box in row.boxes(*map(row.view.view_offset, self.highlighted_word[2:])):
                painter.drawRoundedRect(box.adjusted(-2, -1, 2, 1), 4, 4)
