"""A small video view beside the player's controls."""

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from editor.audio.player import Player
from editor.page.editable import EditablePage
from editor.shell.widgets import debounced, with_accessible_name
from engine.transcript.timing import time_at

_SIZE = QSize(224, 126)
_MIN_WIDTH = 96
"""The width in pixels to which the video may shrink, so that it doesn't force the window to be wider."""
_SEEK_DELAY_MS = 80


class VideoView(QWidget):
    """Shows the video frame at the player's position or, while paused, at the word that the user clicks."""

    visibility_changed = Signal()
    """Emitted when the video's availability or visibility may have changed."""

    def __init__(self, player: Player, text: EditablePage) -> None:
        super().__init__()
        with_accessible_name("Video", self)
        self.setFixedHeight(_SIZE.height())
        self.setMinimumWidth(_MIN_WIDTH)
        self._player, self._text = player, text
        self._is_video_enabled = True
        self._seconds = 0.0
        self._seek_soon = debounced(self, _SEEK_DELAY_MS, self._seek)
        player.moved.connect(self._show_frame_at)
        text.moved.connect(self._show_frame_at_caret)
        self.hide()

    @property
    def is_available(self) -> bool:
        return self._player.media is not None and self._player.media.hasVideo()

    @property
    def image(self) -> QImage:
        """The current video frame, converted to an image on each access."""
        sink = self._player.media.videoSink() if self._player.media else None
        return sink.videoFrame().toImage() if sink else QImage()

    def attach_to_new_recording(self) -> None:
        """Call this once the player has loaded another recording."""
        self._seconds = 0.0
        if media := self._player.media:
            media.hasVideoChanged.connect(self._connect_video_sink)
        self._connect_video_sink()

    def set_video_enabled(self, is_enabled: bool) -> None:
        self._is_video_enabled = is_enabled
        self._connect_video_sink()

    def sizeHint(self) -> QSize:
        return _SIZE

    def paintEvent(self, event: QPaintEvent) -> None:
        outline, image = QPainterPath(), self.image
        outline.addRoundedRect(QRectF(self.rect()), 8, 8)
        area = QRectF(0, 0, *image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio).toTuple())
        area.moveCenter(QRectF(self.rect()).center())
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.fillPath(outline, Qt.GlobalColor.black)
            painter.setClipPath(outline)
            painter.drawImage(area, image)

    def _connect_video_sink(self) -> None:
        """Attach a video sink to the player while the video is shown. Without one, Qt decodes no frames."""
        media, is_shown = self._player.media, self._is_video_enabled and self.is_available
        self.setVisible(is_shown)
        if media and is_shown and not media.videoSink():
            from PySide6.QtMultimedia import QVideoSink

            sink = QVideoSink(media)
            sink.videoFrameChanged.connect(self._repaint)
            media.setVideoOutput(sink)
            self._seek_soon()
        elif media and not is_shown and (sink := media.videoSink()):
            media.setVideoOutput(None)  # type: ignore[arg-type]
            sink.deleteLater()
        self.visibility_changed.emit()

    def _repaint(self) -> None:
        self.update()

    def _show_frame_at_caret(self) -> None:
        if (
            self.isVisible()
            and (seconds := time_at(self._text.session.document.turns, self._text.caret)) is not None
        ):
            self._show_frame_at(seconds)

    def _show_frame_at(self, seconds: float) -> None:
        self._seconds = seconds
        if self.isVisible() and not self._player.playing:
            self._seek_soon()

    def _seek(self) -> None:
        """Seek the paused video to show the wanted frame. Playback still resumes at `Player.position`."""
        if (media := self._player.media) and not self._player.playing:
            media.pause()
            media.setPosition(round(self._seconds * 1000))
