"""The open transcript's recording: finding it, opening it, and showing its player.

Decoders are imported on first use, so that the window shows sooner.
"""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from editor.audio.aligning import Aligning
from editor.audio.finding_speakers import FindingSpeakers
from editor.audio.listening import Listening
from editor.audio.player import Player
from editor.audio.task import OFFER
from editor.audio.transcribing import Transcribing
from editor.page.editable import EditablePage
from editor.shell.commands import Command, Commands
from editor.shell.dialogs import show_error
from editor.shell.jobs import Job, Scheduler
from editor.shell.notices import Notices
from engine.audio.files import EXTENSIONS, recording_beside
from resources import resource

if TYPE_CHECKING:
    from editor.audio.bar import PlayerBar
    from engine.audio.decoding import Recording


class Recordings(QObject):
    bar_made = Signal(QWidget)
    """The player's bar, which is made when a recording is first opened."""
    attached = Signal()
    """A recording is ready to play."""

    def __init__(
        self,
        text: EditablePage,
        player: Player,
        commands: Commands,
        notices: Notices,
        say: Callable[[str], None],
        folder: Callable[[], Path],
        scheduler: Scheduler,
    ) -> None:
        super().__init__(text)
        self._text, self._session, self._player, self._commands = text, text.session, player, commands
        self._notices, self._say, self._folder = notices, say, folder
        self.bar: PlayerBar | None = None
        self.opening, self._waveform_lane = scheduler.recording, scheduler.waveform
        self._waveform_lane.failed.connect(notices.post)
        self.opening.failed.connect(partial(show_error, text))
        player.failed.connect(notices.post)
        self._session.replaced.connect(self._find_recording)

    def commands(
        self, aligning: Aligning, transcribing: Transcribing, finding: FindingSpeakers, listening: Listening
    ) -> Iterator[Command]:
        session = self._session

        def is_free() -> bool:
            is_busy = any(task.is_running for task in (aligning, transcribing, finding, listening))
            return session.recording is not None and not is_busy

        def start(task: Aligning | Transcribing | FindingSpeakers | Listening) -> None:
            assert session.recording is not None
            task.start(session.recording)

        def transcribe() -> None:
            if session.recording is None:
                self._ask_open("Transcribe a Recording", transcribe)
            else:
                start(transcribing)

        command = partial(Command, menu="Audio")
        yield command(
            "audio.open", "&Open Recording…", self._ask_open, "Ctrl+Shift+O", needs_transcript=False
        )
        yield command("audio.close", "&Close Recording", self._close, enabled=lambda: bool(session.recording))
        zoom = partial(command, group=2, enabled=lambda: self._player.is_loaded)
        closer, farther = partial(self._zoom, 2), partial(self._zoom, 0.5)
        yield zoom("audio.zoom_in", "&Zoom In on the Waveform", closer, "Alt+Up", icon="zoom-in")
        yield zoom("audio.zoom_out", "Zoom O&ut of the Waveform", farther, "Alt+Down", icon="zoom-out")
        task = partial(command, group=5, enabled=is_free)
        yield task("audio.align", "&Align Words", partial(start, aligning), "Ctrl+Shift+L")
        yield task(
            "audio.transcribe",
            "&Transcribe…",
            transcribe,
            "Ctrl+Shift+T",
            enabled=lambda: session.recording is None or is_free(),
            needs_transcript=False,
        )
        yield task(
            "audio.listen",
            "Listen and Restore",
            partial(start, listening),
            "Ctrl+Shift+H",
            menu="Review",
            group=0,
        )
        by_voice = partial(Command, menu="Speakers", group=-1)
        yield by_voice(
            "speaker.find", "&Find Speakers…", partial(start, finding), "Ctrl+Shift+F", enabled=is_free
        )
        yield by_voice(
            "speaker.relabel", "Relabel the R&est", finding.relabel, enabled=lambda: finding.can_relabel
        )

    def open(self, path: Path, then: Callable[[], object] | None = None) -> None:
        """Give the transcript this recording. If it is faulty, everything stays as it was."""

        def probe(_: object) -> "Recording":
            from engine.audio import decoding

            return decoding.probe(path.absolute())

        def attach(recording: "Recording") -> None:
            self._attach(recording)
            if then:
                QTimer.singleShot(0, self, then)

        self.opening.cancel()
        self.opening.run(Job("Opening", probe, on_done=attach))

    def stop(self) -> None:
        """Release the recording as the window closes."""
        self._detach()

    def _find_recording(self) -> None:
        """Open the recording that the new work links to, or offer one that lies beside its file."""
        work, recording = self._session.work, self._session.recording
        self._detach()
        if recording and recording.path == work.audio:
            self._attach(recording)
        elif work.audio and os.path.isfile(work.audio):  # noqa: PTH113
            self.open(work.audio)
        elif work.audio:
            missing = f"The recording {work.audio.name} is no longer in {work.audio.parent}."
            self._offer(missing, "Find It…", partial(self._ask_open, f"Find {work.audio.name}"))
        elif work.path and (beside := recording_beside(work.path)):
            if beside.parent == resource("sample"):
                self.open(beside)
            else:
                found = f"The recording {beside.name} is in the same folder."
                self._offer(found, "Open It", partial(self.open, beside))

    def _attach(self, recording: "Recording") -> None:
        session, commands = self._session, self._commands
        self._detach()
        session.set_recording(recording)
        if not session.is_open:
            # This comes back here by way of `_find_recording`.
            session.open_blank(recording.path)
            return
        session.link_audio(recording.path)
        if session.work.voices and session.work.voices.recording != recording.fingerprint:
            session.work.voices = None
        self._player.load(recording.path, recording.duration)
        self._made_bar().show_recording(recording)
        commands.refresh()
        if session.is_blank:
            blank = "Type as you listen, or let Stet write a draft."
            self._offer(blank, "Transcribe…", commands["audio.transcribe"].trigger)
        elif all(turn.begins is None for turn in session.document.turns):
            untimed = "This text has no times, so it can't follow the recording yet."
            self._offer(untimed, "Align", commands["audio.align"].trigger)
        elif not any(turn.speaker for turn in session.document.turns):
            self._offer(
                "This text does not say who speaks.", "Find Speakers…", commands["speaker.find"].trigger
            )
        self._say(f"{commands.key_text('audio.play')} plays and pauses, even while you type.")
        self.attached.emit()

    def _detach(self) -> None:
        self.opening.cancel()
        self._notices.dismiss(OFFER)
        self._session.set_recording(None)
        self._player.unload()
        if self.bar is not None:
            self.bar.envelope.clear()
            self.bar.hide()

    def _made_bar(self) -> "PlayerBar":
        if self.bar is None:
            from editor.audio.bar import PlayerBar

            self.bar = PlayerBar(self._player, self._text, self._commands, self._waveform_lane)
            self.bar_made.emit(self.bar)
        return self.bar

    def _offer(self, text: str, choice: str, run: Callable[[], object]) -> None:
        self._notices.post(text, {choice: run}, OFFER)

    def _ask_open(self, title: str = "Open Recording", then: Callable[[], object] | None = None) -> None:
        kinds = f"Recordings ({' '.join('*' + extension for extension in EXTENSIONS)});;All files (*)"
        name, _ = QFileDialog.getOpenFileName(self._text, title, str(self._folder()), kinds)
        if name:
            self.open(Path(name), then)

    def _close(self) -> None:
        self._detach()
        self._session.link_audio(None)

    def _zoom(self, factor: float) -> None:
        self._made_bar().waveform.zoom(factor)
