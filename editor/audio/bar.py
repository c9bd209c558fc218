"""The player bar under the page: the video, the playback buttons and the waveform."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QActionGroup, QFont
from PySide6.QtWidgets import QFrame, QMenu, QToolButton

from editor.audio.envelope import Envelope
from editor.audio.picture import VideoView
from editor.audio.player import SPEEDS, Player
from editor.audio.waveform import Waveform
from editor.page.editable import EditablePage
from editor.shell.commands import Commands
from editor.shell.jobs import Lane
from editor.shell.widgets import button, column, label, row, tool_button, with_accessible_name
from engine.audio.decoding import Recording
from engine.clock import clock
from resources import resource

_NAME_WIDTH = 214


class PlayerBar(QFrame):
    def __init__(self, player: Player, text: EditablePage, commands: Commands, lane: Lane) -> None:
        super().__init__()
        self.setObjectName("player")
        self._player, self._theme = player, text.theme
        self.envelope = Envelope(self, lane)
        self.waveform = Waveform(player, self.envelope, text)
        self.picture = VideoView(player, text)
        self.picture.visibility_changed.connect(commands.refresh)
        self.play = button("", commands["audio.play"], "play")
        self.play.setFixedSize(40, 40)
        self.play.setIconSize(QSize(18, 18))
        self.time, self.name = label(role="muted"), label(role="muted")
        font = self.time.font()
        font.setFeature(QFont.Tag("tnum"), 1)
        self.time.setFont(font)
        self.time.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.name.setContentsMargins(8, 0, 0, 0)
        self.name.setMinimumWidth(1)
        self.speed = self._make_speed_button()
        back, forward, closer, farther = (
            tool_button(commands[f"audio.{id}"]) for id in ("back", "forward", "zoom_in", "zoom_out")
        )
        self.video = button("", commands["view.video"], "quiet")
        self.picture.visibility_changed.connect(self._update_video_button)
        transport = column(None, row(None, back, self.play, forward, None), self.time, None, spacing=5)
        tools = column(
            None,
            self.name,
            row(self.speed, farther, closer, None, spacing=2),
            row(self.video, None),
            None,
            spacing=1,
        )
        layout = row(self.picture, transport, self.waveform, tools, spacing=14, margins=(16, 9))
        layout.setStretchFactor(self.waveform, 1)
        self.setLayout(layout)
        player.moved.connect(self._show_time)
        player.playing_changed.connect(self._update_play_button)
        player.speed_changed.connect(self._show_speed)
        self.envelope.duration_measured.connect(self._adopt_measured_duration)
        self._update_play_button(False)
        self._show_speed(player.speed)

    def show_recording(self, recording: Recording) -> None:
        path = recording.path
        name = "Sample (synthesised speech)" if path.parent == resource("sample") else path.name
        self.name.setText(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH))
        self.envelope.read(recording)
        self.picture.attach_to_new_recording()
        self._show_duration()
        self.show()

    def _make_speed_button(self) -> QToolButton:
        speed = with_accessible_name(
            "Speed", QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        )
        speed.setObjectName("speed")
        speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        speed.setToolTip("Speed")
        speed.setMenu(QMenu(speed))
        choices = QActionGroup(speed)
        for offered in SPEEDS:
            action = choices.addAction(speed.menu().addAction(f"{offered:g}×"))
            action.setCheckable(True)
            action.triggered.connect(partial(self._player.set_speed, offered))
        return speed

    def _update_video_button(self) -> None:
        self.video.setVisible(self.picture.is_available)
        self.video.setText("Show video" if self.picture.isHidden() else "Hide video")

    def _adopt_measured_duration(self, seconds: float) -> None:
        if abs(seconds - self._player.duration) > 0.5:
            self._player.duration = seconds
            self._show_duration()

    def _show_duration(self) -> None:
        length = clock(self._player.duration)
        self.time.setMinimumWidth(self.time.fontMetrics().horizontalAdvance(f" {length} / {length} "))
        self._show_time(self._player.position)
        self.waveform.show_whole_recording()

    def _show_time(self, seconds: float) -> None:
        self.time.setText(f"{clock(seconds)} / {clock(self._player.duration)}")

    def _update_play_button(self, playing: bool) -> None:
        self._theme.set_themed_icon(self.play, "pause" if playing else "play", "on_accent")
        self.play.setAccessibleName("Pause" if playing else "Play")

    def _show_speed(self, speed: float) -> None:
        self.speed.setText(f"Speed {speed:g}×")
        self.speed.menu().actions()[SPEEDS.index(speed)].setChecked(True)
