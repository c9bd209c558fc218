from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

from editor.audio import following
from engine.clock import padded_clock
from engine.transcript.change import BlockSplice, Change
from engine.transcript.features import Feature
from engine.transcript.suggestion import Suggestion
from tests.editor.audio.listener import open_files, open_talk, spoken
from tests.engine.audio.test_decoding import two_tracks

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def player(user, tmp_path):
    return open_talk(user, tmp_path)


def until(user, condition):
    user.qtbot.waitUntil(condition, timeout=60_000)


def time_of(user, words):
    user.click(words, CTRL)
    player = user.window.player
    assert player.playing
    position = player.position
    player.pause()
    return position


def test_the_keys_play_pause_and_rewind_while_typing(user, player):
    player.seek(5)
    user.type("so")
    user.press("F4")
    until(user, lambda: player.position > 5.1)
    user.type(" ")
    user.press("Ctrl+Space")
    paused = player.position
    QTest.qWait(150)
    assert (player.media.isPlaying(), player.position) == (False, paused)
    user.press("F4")
    assert player.position == pytest.approx(paused - 1)
    assert user.sees.startswith("so we drove")


def test_both_tracks_of_a_call_play_and_pause_together(user, tmp_path):
    open_files(user, two_tracks(tmp_path / "call.mkv", ("eng", "und")).path)
    player = user.window.player
    tracks = player.track_players.values()
    user.press("Ctrl+]", "F4")
    until(user, lambda: any(media.isPlaying() for media in tracks))
    heard = [
        (media.activeAudioTrack(), media.isPlaying(), round(media.playbackRate(), 2)) for media in tracks
    ]
    assert heard == [(0, True, 1.1), (1, True, 1.1)]
    user.press("F4")
    assert not any(media.isPlaying() for media in tracks)
    # The first track ends after 1.5 seconds, and the second goes on for 2 more.
    player.play(1.3)
    until(user, lambda: not player.playing or player.position > 1.9)
    assert player.playing
    until(user, lambda: not player.playing)


def test_skipping_stays_within_the_recording_and_playing_stops_at_its_end(user, player):
    user.press("Alt+Right", "Alt+Right", "Alt+Left")
    assert player.position == 3
    user.press("Alt+Left", "Alt+Left")
    assert player.position == 0
    player.play(19.8)
    until(user, lambda: not player.playing)
    assert player.position == 20
    user.press("F4")
    until(user, lambda: 0 < player.position < 19)


def test_speed_runs_from_half_to_double_at_the_same_pitch_and_is_remembered(user, player, new_window):
    user.press(*["Ctrl+["] * 9)
    assert (player.media.playbackRate(), player.media.pitchCompensation()) == (0.5, True)
    user.press(*["Ctrl+]"] * 14)
    assert player.media.playbackRate() == 2
    user.window.recordings.bar.speed.menu().actions()[2].trigger()
    assert user.window.recordings.bar.speed.text() == "Speed 0.7×"
    assert new_window().player.speed == 0.7


@pytest.mark.parametrize("command", ["file.quit", "file.close", "audio.close"])
def test_the_sound_stops_with_the_window_the_transcript_or_the_recording(user, player, command):
    user.press("F4")
    until(user, player.media.isPlaying)
    media = player.media
    user.window.commands[command].trigger()
    assert not media.isPlaying()


def test_words_with_only_a_cue_are_spread_within_it_and_highlighted_in_turn(user, player):
    assert time_of(user, "it rained") == 10
    assert spoken(user) == "it"
    assert 13 < time_of(user, "long") < 14
    player.play(10)
    until(user, lambda: spoken(user) not in ("it", None))
    player.seek(9)
    assert spoken(user) is None


def test_a_retyped_sentence_still_plays_from_the_right_place(user, player):
    user.select("it rained all week long")
    user.type("It poured the whole week long")
    assert 13 < time_of(user, "long") < 14


def test_times_survive_restore_and_accepting_all_of_it(user, player):
    before = time_of(user, "week")
    user.press("Ctrl+R")
    user.wait_for_jobs()
    assert time_of(user, "week") == before
    user.window.commands["review.accept_all"].trigger()
    assert "It rained" in user.sees
    assert time_of(user, "week") == pytest.approx(before, abs=0.3)


def test_each_control_of_the_player_has_a_name_and_is_reached_by_tab(user, player):
    bar = user.window.recordings.bar
    for control in (*bar.findChildren(QAbstractButton), bar.waveform):
        assert QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name).strip()
        assert control.focusPolicy() & Qt.FocusPolicy.TabFocus


def test_times_survive_splitting_joining_emptying_and_undo(user, player):
    before = time_of(user, "week")
    user.go_before("all week")
    user.press("Ctrl+Return")
    assert time_of(user, "week") == pytest.approx(before, abs=0.3)
    user.press("Ctrl+J", "Ctrl+J")
    assert time_of(user, "week") == pytest.approx(before, abs=0.3)
    player.play(before)
    user.press("Ctrl+A", "Backspace")
    assert (user.sees, spoken(user)) == ("", None)
    user.press(*["Ctrl+Z"] * 4)
    assert time_of(user, "week") == before


def test_untimed_text_says_how_to_get_times(user, tmp_path):
    player = open_talk(user, tmp_path, "we drove to the coast")
    user.click("coast", CTRL)
    assert not player.playing
    assert "match it to the recording" in user.told


def suggest_a_period_after_coast(user):
    block = user.window.session.document.block(0, 0)
    period = Suggestion(Feature.PERIODS, len(block.text), "", ".", 0.9)
    splice = BlockSplice(0, 0, (block,), (replace(block, suggestions=(period,)),))
    user.window.session.apply(Change("Restore", (splice,)))


def test_one_key_plays_the_two_seconds_around_the_suggestion(user, player):
    suggest_a_period_after_coast(user)
    user.press("F8")
    assert not player.playing
    user.press("F5")
    assert player.position == pytest.approx(5)
    until(user, lambda: not player.playing)
    assert 7 <= player.position < 9
    assert user.window.reviewer.current is not None


def test_the_review_can_play_at_each_step(user, player):
    suggest_a_period_after_coast(user)
    user.press("Shift+F5", "F8")
    assert (player.is_playing_excerpt, player.position) == (True, pytest.approx(5))


def test_one_key_marks_the_playing_time_as_inaudible_with_hours_past_sixty_minutes(user, player):
    player.duration = 5000
    player.seek(4530.4)
    user.go_before("coast")
    user.press("Ctrl+I")
    assert "to the [inaudible 1:15:30] coast" in user.sees
    assert user.window.recordings.bar.time.text() == "1:15:30 / 1:23:20"


def test_the_waveform_shows_speakers_and_can_be_clicked_and_zoomed(user, player):
    waveform = user.window.recordings.bar.waveform
    picture = waveform.grab().toImage()
    assert [waveform.speaker_at(second) for second in (3, 8, 12)] == ["Ana", None, "Ben"]
    assert picture.copy(round(waveform.x_of(3)), 30, 6, 20) != picture.copy(
        round(waveform.x_of(12)), 30, 6, 20
    )
    QTest.mouseClick(waveform, Qt.MouseButton.LeftButton, pos=QPoint(round(waveform.x_of(12)), 40))
    assert (player.position, spoken(user)) == (pytest.approx(12, abs=0.05), "all")
    place = waveform.x_of(player.position)
    user.press("Alt+Up", "Alt+Up")
    assert (waveform.span, waveform.x_of(player.position)) == (5, pytest.approx(place))
    player.seek(1)
    assert waveform.begins <= 1
    user.press(*["Alt+Down"] * 3)
    assert (waveform.begins, waveform.span) == (0, 20)


@pytest.fixture
def long_talk(user, tmp_path, monkeypatch):
    """Sixty turns, a tenth of a second each."""
    monkeypatch.setattr(following, "SCROLL_PAUSE_SECONDS", 600)
    times = [padded_clock(number / 10, ".") for number in range(61)]
    cues = (f"{times[at]} --> {times[at + 1]}\n<v {('Ana', 'Ben')[at % 2]}>line{at}\n" for at in range(60))
    return open_talk(user, tmp_path, "WEBVTT\n\n" + "\n".join(cues))


def visible_offsets(user):
    text = user.window.text
    return 0 <= text.y_of(user.window.playback.following.highlighted_word[:3]) < text.viewport().height()


def test_the_page_keeps_the_spoken_word_in_sight(user, long_talk):
    user.press("F4")
    until(user, lambda: long_talk.position > 1.5)
    assert visible_offsets(user)
    assert user.window.text.first_visible_position[0] > 0


@pytest.mark.parametrize("busy", ["typing", "scrolling"])
def test_the_page_stays_put_while_the_user_is_busy_and_follows_again_when_asked(user, long_talk, busy):
    bar = user.window.text.verticalScrollBar()
    user.press("F4")
    user.type("a") if busy == "typing" else bar.triggerAction(bar.SliderAction.SliderSingleStepAdd)
    top = user.window.text.first_visible_position
    until(user, lambda: long_talk.position > 1.5)
    assert (user.window.text.first_visible_position, visible_offsets(user)) == (top, False)
    long_talk.seek(3)
    assert visible_offsets(user)
