from itertools import pairwise

import pytest
import soundfile
from PySide6.QtWidgets import QScrollArea

from engine.clock import parse_clock
from tests.editor.audio.listener import open_files, open_talk
from tests.editor.files.desk import choosing, error_shown, in_turn
from tests.engine.audio.sounds import tone, wav


@pytest.fixture
def player(user, tmp_path):
    return open_talk(user, tmp_path)


def test_a_selection_plays_from_its_start(user, player):
    user.select("it rained all")
    user.press("Shift+F4")
    assert (player.position, player.is_playing_excerpt) == (10, False)


def test_a_selection_plays_to_its_end_and_stops(user, player):
    user.select("it")
    user.press("Alt+P")
    assert player.position == pytest.approx(9.9)
    user.qtbot.waitUntil(lambda: not player.playing, timeout=60_000)
    assert player.position > 10.3


@pytest.mark.parametrize(("words", "seconds"), [("it", 20), ("long", 13.6)], ids=["within", "at the end"])
def test_a_loop_goes_round_while_typing_until_its_key_stops_it(user, tmp_path, words, seconds):
    player, heard = open_talk(user, tmp_path, seconds=seconds), []
    user.select(words)
    user.press("Alt+L")
    start = player.position
    user.type("x")
    player.moved.connect(heard.append)
    user.qtbot.waitUntil(lambda: any(a > b == start for a, b in pairwise(heard)), timeout=60_000)
    assert player.playing
    user.press("Alt+L")
    assert not player.playing


def test_a_selection_is_saved_as_a_clip_but_never_over_its_recording(user, player, tmp_path):
    user.select("it rained all week long")
    in_turn(user, choosing(tmp_path / "rain"))
    user.window.commands["audio.clip"].trigger()
    assert soundfile.info(tmp_path / "rain.wav").duration == pytest.approx(4.2, abs=0.01)
    in_turn(user, choosing(tmp_path / "talk.wav"))
    user.window.commands["audio.clip"].trigger()
    assert "never overwrites" in error_shown(user.window)


def test_a_clips_name_has_the_exports_pseudonyms(user, player):
    user.window.pseudonym_list.set_pseudonym("talk", "P1")
    user.window.pseudonym_list.enable_in_exports()
    user.select("it rained")
    in_turn(user, lambda dialog: dialog.accept())
    user.window.commands["audio.clip"].trigger()
    assert user.told.startswith("Saved P1 0.09-")


def test_untimed_text_says_why_it_cant_be_played(user, tmp_path):
    player = open_talk(user, tmp_path, "no times here")
    user.select("times")
    user.press("Alt+L")
    assert not player.playing and "match it to the recording" in user.told


def test_going_to_a_time_moves_the_caret_and_the_player(user, player):
    for typed, told in (("0:10", ""), ("soon", "not a time"), ("1:00", "ends before 1:00")):
        user.reply(typed)
        user.press("Alt+G")
        assert (user.window.text.caret, player.position) == ((1, 0, 0), 10) and told in user.told
    user.window.commands["audio.close"].trigger()
    user.reply("5")
    user.press("Alt+G")
    user.type("|")
    assert user.sees.startswith("we drove to the |coast")


def test_times_are_read_as_people_type_them():
    typed = "12:03", " [1:15:30]", "75:30", "00:00:04,5", "90", "12.03", "1:2:3:4", "-5", ""
    assert list(map(parse_clock, typed)) == [723, 4530, 4530, 4.5, 90, None, None, None, None]


def test_work_on_a_recording_alone_is_saved_beside_it(user, tmp_path):
    open_files(user, wav(tmp_path / "talk.wav", tone(2)))
    user.type("hello")
    in_turn(user, lambda dialog: dialog.confirm.click())
    user.press("Ctrl+E")
    assert (tmp_path / "talk.docx").exists()


@pytest.mark.parametrize("order", ["worst", "every"])
def test_with_the_player_open_every_side_panel_shows_whole(user, player, order):
    def shows_whole():
        area = user.window.workspace.side.currentWidget()
        assert isinstance(area, QScrollArea) and area.widget().size() == area.viewport().size()

    user.window.commands[f"review.order.{order}"].trigger()
    user.window.notices.clear()
    for index in range(user.window.workspace.side.count()):
        user.window.workspace.side.setCurrentIndex(index)
        user.qtbot.wait(1)
        user.qtbot.waitUntil(shows_whole)
