"""The Audio menu's playback commands, such as playing from the caret or playing the selection."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QTextCursor

from editor.audio.following import PlaybackFollower
from editor.audio.player import Player
from editor.page.editable import EditablePage
from editor.shell.commands import Command, Commands
from editor.shell.dialogs import ask_text
from editor.shell.settings import Settings
from engine.clock import clock, parse_clock
from engine.storage.settings import Setting
from engine.transcript.editing.speakers import is_speaker_check, span_of_check
from engine.transcript.model import Position
from engine.transcript.stops import Stop
from engine.transcript.timing import time_at, time_span, timed_words, word_spoken_at
from engine.transcript.voice_sample import voice_sample

CONTEXT_SECONDS = 1.0
"""The seconds that are played before and after a suggestion or check."""
_PADDING_SECONDS = 0.1
"""The seconds that are played before and after a selection, so that its first and last words aren't cut."""
_CONTEXT_MENU = "audio.play_here", "audio.play_selection", "audio.loop", "audio.clip"
_SPEED = Setting("audio.speed", 1.0)
_REWINDS = Setting("audio.rewind", True)
_FOLLOWS = Setting("audio.follow", True)
_PLAYS_EACH_STEP = Setting("audio.each_step", False)
_PLAYS_EACH_CHECK = Setting("audio.each_check", True)


class Playback(QObject):
    def __init__(
        self,
        text: EditablePage,
        player: Player,
        commands: Commands,
        settings: Settings,
        say: Callable[[str], None],
        current_stop: Callable[[], Stop | None],
        save_clip: Callable[[Settings, float, float], None],
    ) -> None:
        """`current_stop` returns the suggestion or check that is being reviewed, if any."""
        super().__init__(text)
        self._text, self._player, self._commands = text, player, commands
        self._settings, self._say, self._current_stop, self._clip = settings, say, current_stop, save_clip
        self.following = PlaybackFollower(player, text)
        self._apply_options()
        player.set_speed(settings[_SPEED])
        player.speed_changed.connect(self._remember_speed)
        player.playing_changed.connect(self._warn_if_no_output_device)
        player.playing_changed.connect(commands.refresh)
        text.ctrl_clicked.connect(self.play_from)
        text.menu_opening.connect(lambda menu: menu.addActions([commands[id] for id in _CONTEXT_MENU]))

    def commands(self) -> Iterator[Command]:
        player = self._player
        command = partial(Command, menu="Audio", group=1, enabled=lambda: player.is_loaded)
        yield command(
            "audio.play", "&Play or Pause", player.play_or_pause, ("F4", "Ctrl+Space", "Media Play")
        )
        yield command(
            "audio.play_here",
            "Play from &Here",
            lambda: self._play_if_possible(self._time_at_caret()),
            "Shift+F4",
        )
        yield command(
            "audio.play_around", "Play Around Thi&s Place", self.play_around_current_place, "F5", icon="play"
        )
        selecting = partial(command, enabled=lambda: player.is_loaded and self._text.has_selection())
        yield selecting("audio.play_selection", "Pla&y Selection", self._play_selection, "Alt+P")
        yield command(
            "audio.loop",
            "&Loop Selection",
            self._toggle_loop,
            "Alt+L",
            enabled=lambda: player.is_looping or (player.is_loaded and self._text.has_selection()),
        )
        yield selecting("audio.clip", "E&xport Selection as Clip…", self._save_clip)
        yield Command("audio.go_to", "&Go to Time…", self._go_to_time, "Alt+G", "Audio", 1)
        yield command("audio.back", "Skip &Back", partial(player.skip, -1), "Alt+Left", icon="rewind")
        skip = partial(player.skip, 1)
        yield command("audio.forward", "Skip &Forward", skip, "Alt+Right", icon="fast-forward")

        command = partial(command, group=2)
        yield command("audio.slower", "Slo&wer", partial(player.step_speed, -1), "Ctrl+[")
        yield command("audio.faster", "Fast&er", partial(player.step_speed, 1), "Ctrl+]")

        yield Command("audio.inaudible", "Mark as &Inaudible", self.mark_inaudible, "Ctrl+I", "Audio", 3)
        for option, name, keys in (
            (_PLAYS_EACH_CHECK, "Play at Each Check", ()),
            (_PLAYS_EACH_STEP, "Play at E&very Suggestion Too", "Shift+F5"),
            (_FOLLOWS, "&Keep the Spoken Word in Sight", "Ctrl+F5"),
            (_REWINDS, "Rewi&nd on Resuming", ()),
        ):
            switch, is_on = partial(self._toggle_option, option), partial(self._is_option_on, option)
            yield Command(option.key, name, switch, keys, "Audio", 4, checked=is_on, needs_transcript=False)

    def play_from(self, position: Position) -> None:
        if self._player.is_loaded:
            self._play_if_possible(time_at(self._text.session.document.turns, position))

    def play_around_current_place(self) -> None:
        """Play a short excerpt around the suggestion or check under review, or else around the caret.

        If text is selected, the selection's start is used instead of the caret.
        """
        stop = self._current_stop()
        if stop and stop.check and (voices := stop.check.voices):
            if self._check_time_is_playable(max(voices.first_sample[0], voices.second_sample[0])):
                self._player.play(*voices.first_sample, then=voices.second_sample)
            return
        if stop and (span := self._time_span_of_check(stop)):
            self._play_if_possible(
                span[0] - CONTEXT_SECONDS,
                span[1] + (_PADDING_SECONDS if is_speaker_check(stop) else CONTEXT_SECONDS),
            )
            return
        middle = self._time_at(stop.position if stop else (self._text.selection or [self._text.caret])[0])
        if middle is None:
            self._play_if_possible(None)
        else:
            self._play_if_possible(middle - CONTEXT_SECONDS, middle + CONTEXT_SECONDS)

    def play_voice_sample(self, speaker: str) -> None:
        begins, ends = voice_sample(self._text.session.document.turns, speaker) or (None, None)
        if self._player.is_loaded:
            self._play_if_possible(begins, ends)

    def mark_inaudible(self) -> None:
        """Insert "[inaudible 1:23]" at the caret, with the player's time or, failing that, the text's."""
        text, player = self._text, self._player
        seconds = player.position if player.is_loaded else self._time_at_caret()
        annotation = "[inaudible]" if seconds is None else f"[inaudible {clock(seconds)}]"
        before, after = _characters_around_selection(text.textCursor())
        if before.strip():
            annotation = " " + annotation
        if after.isalnum():
            annotation += " "
        text.insert(annotation)

    def _time_span_of_check(self, stop: Stop) -> tuple[float, float] | None:
        """Return the start and end times of the audio that a check asks about, or None if unknown."""
        if stop.check is None:
            return None
        if stop.check.begins is not None and stop.check.ends is not None:
            return stop.check.begins, stop.check.ends
        return time_span(self._text.session.document.turns, *span_of_check(stop))

    def _time_at_caret(self) -> float | None:
        """The start time of the selection's first word, or else of the word at the caret."""
        turns, selection = self._text.session.document.turns, self._text.selection
        span = selection and time_span(turns, *selection)
        return span[0] if span else time_at(turns, selection[0] if selection else self._text.caret)

    def _selected_time_span(self) -> tuple[float, float] | None:
        """Return the selection's start and end times. If it has none, tell the user why and return None."""
        selection = self._text.selection
        span = selection and time_span(self._text.session.document.turns, *selection)
        if not self._check_time_is_playable(span[0] if span else None) or not span:
            return None
        return max(span[0] - _PADDING_SECONDS, 0.0), min(span[1] + _PADDING_SECONDS, self._player.duration)

    def _play_selection(self) -> None:
        if excerpt := self._selected_time_span():
            self._player.play(*excerpt)

    def _toggle_loop(self) -> None:
        if self._player.is_looping:
            self._player.pause()
        elif excerpt := self._selected_time_span():
            self._say(f"Looping, even while you type. {self._commands.key_text('audio.loop')} stops it.")
            self._player.play(*excerpt, loop=True)

    def _save_clip(self) -> None:
        if excerpt := self._selected_time_span():
            self._clip(self._settings, *excerpt)

    def _go_to_time(self) -> None:
        """Ask for a time, move the caret to the word spoken then, and seek the player to that time."""
        if not (typed := ask_text(self._text, "Go to Time", "Time, such as 12:03 or 1:15:30:")):
            return
        if (seconds := parse_clock(typed)) is None:
            self._say(f"“{typed}” is not a time. Type one such as 12:03 or 1:15:30.")
            return
        turns, player = self._text.session.document.turns, self._player
        # Times are shown rounded down, so 12:03 means the first word that begins in that second, if any.
        found = (
            word_spoken_at(turns, seconds + 0.999) if seconds.is_integer() else word_spoken_at(turns, seconds)
        )
        if player.is_loaded and not self._check_time_is_playable(seconds):
            return
        if found:
            turn, block, word = found
            begun = (
                other for other in timed_words(turns, turn, block) if seconds <= other.begins <= word.begins
            )
            self._text.move_caret(Position(turn, block, next(begun, word).start))
            self._text.moved.emit()
        elif any(turn.begins is not None for turn in turns):
            self._text.move_caret(Position(0, 0, 0))
        elif not player.is_loaded:
            self._say("This text has no times.")
        if player.is_loaded:
            player.seek(seconds)

    def _time_at(self, position: Position) -> float | None:
        """Return the time at a position, interpolated within its word.

        Punctuation gets the word's end time.
        """
        turn, block, offset = position
        turns = self._text.session.document.turns
        words = timed_words(turns, turn, block)
        number = bisect_right(words, offset, key=lambda word: word.start)
        if number and offset > words[number - 1].start:
            word = words[number - 1]
            share = min((offset - word.start) / max(word.end - word.start, 1), 1)
            return word.begins + share * (word.ends - word.begins)
        return time_at(turns, position)

    def _play_if_possible(self, begins: float | None, ends: float | None = None) -> None:
        if self._check_time_is_playable(begins) and begins is not None:
            self._player.play(begins, ends)

    def _check_time_is_playable(self, begins: float | None) -> bool:
        """Return whether the time `begins` is known and within the recording. If not, tell the user why."""
        if begins is None:
            key = self._commands.key_text("audio.align")
            self._say(f"This text has no times. Press {key} to match it to the recording.")
        elif begins >= self._player.duration:
            self._say(f"The recording ends before {clock(begins)}.")
        return begins is not None and begins < self._player.duration

    def on_review_step(self) -> None:
        """Handle the review's move to a new stop: suspend auto-scrolling, and play the stop if enabled."""
        self.following.suspend_scrolling()
        stop = self._current_stop()
        if stop is None or not self._player.is_loaded:
            return
        if self._is_option_on(_PLAYS_EACH_STEP) or (
            self._is_option_on(_PLAYS_EACH_CHECK) and self._time_span_of_check(stop)
        ):
            self.play_around_current_place()

    def _warn_if_no_output_device(self, playing: bool) -> None:
        if playing and self._player.lacks_output_device:
            self._say("No speakers or headphones were found, so nothing can be heard.")

    def _remember_speed(self, speed: float) -> None:
        self._settings.remember(_SPEED, speed)
        self._say(f"Speed {speed:g}×.")

    def _is_option_on(self, option: Setting[bool]) -> bool:
        return self._settings[option]

    def _toggle_option(self, option: Setting[bool]) -> None:
        self._settings.remember(option, not self._is_option_on(option))
        self._say(
            f"{self._commands[option.key].iconText()}: {'on' if self._is_option_on(option) else 'off'}."
        )
        self._apply_options()

    def _apply_options(self) -> None:
        self._player.rewinds_on_resume = self._is_option_on(_REWINDS)
        self.following.auto_scrolls = self._is_option_on(_FOLLOWS)


def _characters_around_selection(cursor: QTextCursor) -> tuple[str, str]:
    """The characters on each side of a selection."""
    page, start = cursor.document(), cursor.selectionStart()
    return page.characterAt(start - 1) if start else "", page.characterAt(cursor.selectionEnd())
