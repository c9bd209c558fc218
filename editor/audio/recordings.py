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

from editor.audio.aligning import AlignTask
from editor.audio.finding_speakers import FindSpeakersTask
from editor.audio.listening import ListenTask
from editor.audio.player import Player
from editor.audio.task import OFFER_TOPIC
from editor.audio.transcribing import TranscribeTask
from editor.page.editable import EditablePage
from editor.shell.commands import Command, Commands
from editor.shell.dialogs import ask, show_error
from editor.shell.jobs import Job, Scheduler
from editor.shell.notices import Notices, Urgency
from editor.shell.settings import Settings
from engine.audio.files import EXTENSIONS, recording_beside
from engine.storage.settings import Setting
from resources import resource

if TYPE_CHECKING:
    from editor.audio.bar import PlayerBar
    from engine.audio.decoding import Recording

_SHOWS_VIDEO = Setting("view.video", True)


class Recordings(QObject):
    bar_created = Signal(QWidget)
    """Emitted with the player bar when it is created, which happens when the first recording is opened."""
    new_transcript_requested = Signal(Path)
    """The user wants to close the open transcript, and start one for this recording."""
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
        settings: Settings,
    ) -> None:
        super().__init__(text)
        self._text, self._session, self._player, self._commands = text, text.session, player, commands
        self._notices, self._say, self._folder, self._settings = notices, say, folder, settings
        self.bar: PlayerBar | None = None
        self.opening, self._waveform_lane = scheduler.recording, scheduler.waveform
        self._waveform_lane.failed.connect(notices.post)
        self.opening.failed.connect(partial(show_error, text))
        player.failed.connect(notices.post)
        self._session.replaced.connect(self._open_or_offer_recording)

    def commands(
        self,
        aligning: AlignTask,
        transcribing: TranscribeTask,
        finding: FindSpeakersTask,
        listening: ListenTask,
    ) -> Iterator[Command]:
        session = self._session

        def can_start_task() -> bool:
            is_busy = any(task.is_running for task in (aligning, transcribing, finding, listening))
            return session.recording is not None and not is_busy

        def start_task(task: AlignTask | TranscribeTask | FindSpeakersTask | ListenTask) -> None:
            assert session.recording is not None
            task.start(session.recording)

        def transcribe(begin: Callable[["Recording"], None]) -> None:
            if session.recording is not None:
                begin(session.recording)
            elif path := self._choose_recording("Transcribe a Recording"):
                self.open_chosen_recording(path, True, partial(transcribe, begin))

        command = partial(Command, menu="Audio")
        yield command(
            "audio.open", "&Open Recording…", self._ask_for_recording, "Ctrl+Shift+O", needs_transcript=False
        )
        yield command(
            "audio.close", "&Close Recording", self._close_recording, enabled=lambda: bool(session.recording)
        )
        zoom = partial(command, group=2, enabled=lambda: self._player.is_loaded)
        closer, farther = partial(self._zoom_waveform, 2), partial(self._zoom_waveform, 0.5)
        yield zoom("audio.zoom_in", "&Zoom In on the Waveform", closer, "Alt+Up", icon="zoom-in")
        yield zoom("audio.zoom_out", "Zoom O&ut of the Waveform", farther, "Alt+Down", icon="zoom-out")
        yield Command(
            "view.video",
            "&Video",
            self._toggle_video,
            "Alt+Shift+V",
            "View",
            enabled=lambda: self.bar is not None and self.bar.picture.is_available,
            checked=lambda: self._settings[_SHOWS_VIDEO],
        )
        task = partial(command, group=5, enabled=can_start_task)
        yield task(
            "audio.align", "&Match the Text to the Recording", partial(start_task, aligning), "Ctrl+Shift+L"
        )
        any_time = partial(
            task, enabled=lambda: session.recording is None or can_start_task(), needs_transcript=False
        )
        yield any_time(
            "audio.transcribe_now", "&Transcribe", partial(transcribe, transcribing.start_with_defaults)
        )
        with_options = partial(transcribe, transcribing.start)
        yield any_time("audio.transcribe", "Transcribe with Options…", with_options, "Ctrl+Shift+T")
        yield task(
            "audio.listen",
            "Listen and Restore",
            partial(start_task, listening),
            "Ctrl+Shift+H",
            menu="Review",
            group=0,
        )
        by_voice = partial(Command, menu="Speakers", group=-1)
        yield by_voice(
            "speaker.find",
            "&Find Speakers…",
            partial(start_task, finding),
            "Ctrl+Shift+F",
            enabled=can_start_task,
        )
        yield by_voice(
            "speaker.relabel", "Relabel the R&est", finding.relabel, enabled=lambda: finding.can_relabel
        )

    def open(self, path: Path, then: Callable[[], object] | None = None) -> None:
        """Attach the recording at `path` to the transcript, and then call `then`.

        If the file can't be read, an error is shown and nothing changes.
        """

        def probe_recording(_: object) -> "Recording":
            from engine.audio import decoding

            return decoding.probe(path.absolute())

        def attach_and_continue(recording: "Recording") -> None:
            self._attach_recording(recording)
            if then:
                QTimer.singleShot(0, self, then)

        self.opening.cancel()
        self.opening.run(Job("Opening", probe_recording, on_done=attach_and_continue))

    def open_chosen_recording(
        self, path: Path, came_without_transcript: bool, then: Callable[[], object] | None = None
    ) -> None:
        """Open a recording that the user chose or dropped, and then call `then`.

        If it came without a transcript, first ask whether it belongs to the one that is open.
        """
        session, work = self._session, self._session.work
        is_known = path.absolute() in (work.audio, work.path and recording_beside(work.path))
        if not came_without_transcript or session.is_blank or is_known:
            self.open(path, then)
            return
        anew, attach = "No, Start a New Transcript", "Yes, Play It with This Text"
        choice = ask(self._text, f"Is {path.name} the recording of {work.name}?", [anew, attach])
        if choice == attach:
            self.open(path, then)
        elif choice == anew:
            self.new_transcript_requested.emit(path)
            if then and not session.is_open:  # The user has agreed to close the transcript.
                self.open(path, then)

    def release_recording(self) -> None:
        """Release the recording as the window closes."""
        self._detach_recording()

    def _open_or_offer_recording(self) -> None:
        """Open the newly opened project's linked recording, or offer a recording found in the same folder."""
        work, recording = self._session.work, self._session.recording
        self._detach_recording()
        if recording and recording.path == work.audio:
            self._attach_recording(recording)
        elif work.audio and os.path.isfile(work.audio):  # noqa: PTH113
            self.open(work.audio)
        elif work.audio:
            missing = f"The recording {work.audio.name} is no longer in {work.audio.parent}."
            self._post_offer(missing, "Find It…", partial(self._ask_for_recording, f"Find {work.audio.name}"))
        elif work.path and (beside := recording_beside(work.path)):
            if beside.parent == resource("sample"):
                self.open(beside)
            else:
                found = f"The recording {beside.name} is in the same folder."
                self._post_offer(found, "Open It", partial(self.open, beside))

    def _attach_recording(self, recording: "Recording") -> None:
        session, commands = self._session, self._commands
        self._detach_recording()
        session.set_recording(recording)
        if not session.is_open:
            # `open_blank` triggers `_open_or_offer_recording`, which attaches the recording again.
            session.open_blank(recording.path)
            return
        session.link_audio(recording.path)
        if session.work.voices and session.work.voices.recording != recording.fingerprint:
            session.work.voices = None
        self._player.load(recording.path, recording.duration, recording.tracks)
        self._get_or_make_bar().show_recording(recording)
        commands.refresh()
        if session.is_blank:
            blank = "Click Transcribe and Stet writes the text, or type it yourself as you listen."
            self._post_offer(blank, "Transcribe with Options…", commands["audio.transcribe"].trigger)
        elif all(turn.begins is None for turn in session.document.turns):
            untimed = "This text has no times, so it can't follow the recording yet."
            self._post_offer(untimed, "Match It to the Recording", commands["audio.align"].trigger)
        elif not any(turn.speaker for turn in session.document.turns):
            self._post_offer(
                "This text does not say who speaks.", "Find Speakers…", commands["speaker.find"].trigger
            )
        self._say(f"{commands.key_text('audio.play')} plays and pauses, even while you type.")
        self.attached.emit()

    def _detach_recording(self) -> None:
        self.opening.cancel()
        self._notices.dismiss(OFFER_TOPIC)
        self._session.set_recording(None)
        self._player.unload()
        if self.bar is not None:
            self.bar.envelope.clear()
            self.bar.hide()

    def _get_or_make_bar(self) -> "PlayerBar":
        if self.bar is None:
            from editor.audio.bar import PlayerBar

            self.bar = PlayerBar(self._player, self._text, self._commands, self._waveform_lane)
            self.bar.picture.set_video_enabled(self._settings[_SHOWS_VIDEO])
            self.bar_created.emit(self.bar)
        return self.bar

    def _post_offer(self, text: str, choice: str, run: Callable[[], object]) -> None:
        self._notices.post(text, {choice: run}, OFFER_TOPIC, Urgency.OFFER)

    def _ask_for_recording(self, title: str = "Open Recording") -> None:
        if path := self._choose_recording(title):
            self.open(path)

    def _choose_recording(self, title: str) -> Path | None:
        kinds = f"Recordings ({' '.join('*' + extension for extension in EXTENSIONS)});;All files (*)"
        name, _ = QFileDialog.getOpenFileName(self._text, title, str(self._folder()), kinds)
        return Path(name) if name else None

    def _close_recording(self) -> None:
        self._detach_recording()
        self._session.link_audio(None)

    def _toggle_video(self) -> None:
        self._settings.remember(_SHOWS_VIDEO, not self._settings[_SHOWS_VIDEO])
        self._get_or_make_bar().picture.set_video_enabled(self._settings[_SHOWS_VIDEO])

    def _zoom_waveform(self, factor: float) -> None:
        self._get_or_make_bar().waveform.zoom(factor)
