"""Plays the recording.

QtMultimedia is imported only when a recording is loaded, because it needs system libraries that may be
missing.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLoggingCategory, QObject, QTimer, QUrl, Signal, Slot

from engine.transcript.checks import TimeSpan

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QMediaPlayer

SPEEDS = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0)
SKIP_SECONDS = 3.0
REWIND_SECONDS = 1.0
"""Seconds to rewind when playback resumes after a pause."""
_TICK_MS = 30


class Player(QObject):
    """A wrapper around QMediaPlayer. Times are in seconds. The methods do nothing until a file is loaded."""

    moved = Signal(float)
    seeked = Signal()
    """Emitted when the user seeks or starts playback."""
    ended = Signal()
    """An excerpt or the whole recording has ended."""
    playing_changed = Signal(bool)
    speed_changed = Signal(float)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.media: QMediaPlayer | None = None
        """The player that shows any video. It also plays the sound, unless there are several tracks."""
        self.track_players: dict[int, QMediaPlayer] = {}
        """A player for each audio track, by the track's index.

        A call may have each side on its own track, and a QMediaPlayer plays only one track.
        """
        self.position = self.duration = 0.0
        self.speed = 1.0
        self.rewinds_on_resume = True
        self._is_at_pause_position = False
        self._stop_at: float | None = None
        self._loop_from: float | None = None
        self._next_excerpt: TimeSpan | None = None
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._poll_position)

    @property
    def is_loaded(self) -> bool:
        return self.media is not None

    @property
    def lacks_output_device(self) -> bool:
        """Whether there is no audio output device. Qt then plays silently and reports no error."""
        return any(media.audioOutput().device().isNull() for media in self.track_players.values())

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def is_playing_excerpt(self) -> bool:
        """Whether the player is playing an excerpt, at the end of which it will pause or loop."""
        return self._stop_at is not None

    @property
    def is_looping(self) -> bool:
        return self.is_playing_excerpt and self._loop_from is not None

    def load(self, path: Path, duration: float, tracks: Sequence[int] = (0,)) -> None:
        """Load a recording. All the audio tracks whose indices are in `tracks` will play together."""
        self.unload()
        self.duration = duration
        try:
            self.track_players = {track: self._make_media_player() for track in tracks}
        except ImportError as error:
            self.failed.emit(f"Sound can't be played, as a system library is missing ({error}).")
            return
        # Video can delay its player's sound by seconds, which would put that track out of step with the rest.
        first = self.track_players[tracks[0]]
        self.media = self._make_media_player(has_sound=False) if len(tracks) > 1 else first
        self.media.errorOccurred.connect(self._on_media_error)
        for media in self._all_players:
            media.mediaStatusChanged.connect(self._on_media_status_changed)
            media.setSource(QUrl.fromLocalFile(path.absolute()))

    def _make_media_player(self, *, has_sound: bool = True) -> "QMediaPlayer":
        from PySide6.QtMultimedia import QAudioOutput, QMediaDevices, QMediaPlayer

        QLoggingCategory.setFilterRules("qt.multimedia.*.info=false")
        media = QMediaPlayer(self)
        output = QAudioOutput(media)
        if has_sound:
            media.setAudioOutput(output)
        # Follow the system's default output, so that headphones plugged in later are used.
        QMediaDevices(output).audioOutputsChanged.connect(
            lambda: output.setDevice(QMediaDevices.defaultAudioOutput())
        )
        media.setPitchCompensation(True)
        media.setPlaybackRate(self.speed)
        return media

    def unload(self) -> None:
        self.pause()
        players, self.track_players, self.media = self._all_players, {}, None
        for media in players:
            media.blockSignals(True)
            media.stop()
            media.setSource(QUrl())
            media.deleteLater()
        self.duration = 0.0
        self._is_at_pause_position = False
        self._update_position(0.0)
        self.ended.emit()

    def play_or_pause(self) -> None:
        if self.playing:
            self.pause()
        elif self.position >= self.duration:
            self.play(0.0)
        else:
            self.play(
                self.position - REWIND_SECONDS * (self._is_at_pause_position and self.rewinds_on_resume)
            )

    def play(
        self, begins: float, ends: float | None = None, *, loop: bool = False, then: TimeSpan | None = None
    ) -> None:
        """Play an excerpt, or to the end. `then` is a second excerpt to play straight after the first."""
        if self.media is None:
            return
        self._jump_to(begins)
        self._stop_at, self._loop_from = ends, begins if loop else None
        self._next_excerpt = then
        if not self.playing:
            self._timer.start()
            self.playing_changed.emit(True)
        self._start_when_ready()
        self.seeked.emit()

    def pause(self) -> None:
        if self.media and self.playing:
            self._timer.stop()
            for media in self._all_players:
                if media.isPlaying():
                    media.pause()
            self._is_at_pause_position, self._stop_at = True, None
            self.playing_changed.emit(False)

    def seek(self, seconds: float) -> None:
        self._jump_to(seconds)
        self._stop_at = None
        self.seeked.emit()

    def skip(self, direction: int) -> None:
        self.seek(self.position + direction * SKIP_SECONDS)

    def set_speed(self, speed: float) -> None:
        self.speed = min(SPEEDS, key=lambda offered: abs(offered - speed))
        for media in self._all_players:
            media.setPlaybackRate(self.speed)
        self.speed_changed.emit(self.speed)

    def step_speed(self, direction: int) -> None:
        self.set_speed(SPEEDS[min(max(SPEEDS.index(self.speed) + direction, 0), len(SPEEDS) - 1)])

    @property
    def _all_players(self) -> "set[QMediaPlayer]":
        return {self.media, *self.track_players.values()} if self.media else set()

    @property
    def _furthest_playing_track(self) -> "QMediaPlayer | None":
        """The track player that has played furthest, or None if paused. One track may end before another."""
        running = (media for media in self.track_players.values() if media.isPlaying())
        return max(running, key=lambda media: media.position(), default=None)

    def _jump_to(self, seconds: float) -> None:
        self._is_at_pause_position = False
        self._update_position(min(max(seconds, 0.0), self.duration))
        if self._furthest_playing_track:
            self._play_all_tracks()

    def _update_position(self, seconds: float) -> None:
        self.position = seconds
        self.moved.emit(seconds)

    def _start_when_ready(self) -> None:
        """Start playing if the file has loaded. Qt ignores a position that is set during loading."""
        is_loading = any(media.mediaStatus() == media.MediaStatus.LoadingMedia for media in self._all_players)
        if not (is_loading or self._furthest_playing_track):
            self._play_all_tracks()

    def _play_all_tracks(self) -> None:
        for track, media in self.track_players.items():
            if track < len(media.audioTracks()):
                media.setActiveAudioTrack(track)
        for media in self._all_players:
            media.setPosition(round(self.position * 1000))
        # Start the players only after all have seeked, so that they begin as nearly together as possible.
        for media in self._all_players:
            media.play()

    @Slot()
    def _poll_position(self) -> None:
        if self.media is None:
            return
        if media := self._furthest_playing_track:
            self._update_position(min(media.position() / 1000, self.duration))
        else:
            self._start_when_ready()
        if self._stop_at is not None and self.position >= self._stop_at:
            self._loop_or_pause_at_end()

    @Slot()
    def _on_media_status_changed(self) -> None:
        players = self.track_players.values()
        if players and all(media.mediaStatus() == media.MediaStatus.EndOfMedia for media in players):
            self._update_position(self.duration)
            self._loop_or_pause_at_end()

    def _loop_or_pause_at_end(self) -> None:
        """Handle the end of an excerpt or the recording: loop, play the next excerpt, or pause."""
        if self.is_playing_excerpt and self._loop_from is not None:
            self._jump_to(self._loop_from)
        elif self.is_playing_excerpt and self._next_excerpt:
            self.play(*self._next_excerpt)
        else:
            self.pause()
            self.ended.emit()

    @Slot()
    def _on_media_error(self) -> None:
        if self.media:
            self.pause()
            self.failed.emit(f"The recording can't be played ({self.media.errorString()}).")
