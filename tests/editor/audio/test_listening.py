"""Listen and Restore in the real window, with the smallest real model."""

import numpy as np
import pytest

from editor.shell.settings import RECOGNISER
from engine.audio.catalogue import WHISPERS
from engine.models.hub import download
from engine.transcript.features import DEFAULT_FEATURES
from tests.editor.audio.listener import notices, open_files, take_offer
from tests.editor.files.desk import choosing, error_shown, in_turn
from tests.engine.audio.sounds import interview, said, speech, wav


@pytest.fixture(autouse=True)
def tiny(window):
    download(WHISPERS["tiny"])
    window.settings[RECOGNISER] = "tiny"


def restore(user):
    user.press("Ctrl+R")
    user.wait_for_jobs()


def test_restore_offers_to_listen_and_a_misheard_word_is_played_and_changed_with_a_key_each(
    user, window, tmp_path
):
    user.open(f"Ana: {said(4, 8, 9).replace('ordinary', 'ornery')}", features=DEFAULT_FEATURES)
    open_files(user, wav(tmp_path / "a.wav", speech(4, 8, 9)[0]))
    restore(user)
    assert "It takes under a minute" in notices(user)
    take_offer(user, "Listen")
    user.wait_for_jobs()
    assert (notices(user), window.session.document.turns[0].begins) == ("", pytest.approx(0.5, abs=0.3))
    window.reviewer.queue.toggle_unlikely_checks()
    user.click("ornery")
    assert window.review_panel.card.what.text() == "“ornery” or “ordinary”?"
    user.press("F5")
    assert 1 < window.player.position < 4
    user.press("Backspace")
    assert "an ordinary week" in user.sees


def test_a_wrong_recording_is_noticed_and_costs_no_hearing(user, window, tmp_path):
    user.open(f"Ana: {said(4, 8, 9)}")
    open_files(user, wav(tmp_path / "a.wav", speech(4, 8, 9)[0]))
    user.press("Ctrl+Shift+H")
    user.wait_for_jobs()
    heard = window.session.asr_result
    open_files(user, wav(tmp_path / "b.wav", speech(0, 1, 2)[0]))
    user.press("Ctrl+Shift+H")
    user.wait_for_jobs()
    assert "not in this recording" in error_shown(window)
    open_files(user, tmp_path / "a.wav")
    assert heard and window.session.asr_result == heard


def test_a_hearing_that_was_cancelled_goes_on_where_it_stopped(user, window, tmp_path):
    user.open(f"Ana: {said(*range(9))}")
    open_files(user, wav(tmp_path / "a.wav", np.array(interview()[: 36 * 16_000])))

    def cancel():
        window.session.files_changed.disconnect(cancel)
        window.commands["job.cancel"].trigger()

    window.session.files_changed.connect(cancel)
    user.press("Ctrl+Shift+H")
    user.wait_for_jobs()
    begun = window.session.work.asr_result
    assert (begun.is_finished, window.isWindowModified()) == (False, True)
    take_offer(user, "Continue")
    user.wait_for_jobs()
    whole = window.session.work.asr_result
    assert whole.is_finished and whole.words[: len(begun.words)] == begun.words
    assert [sum(word in it.text for it in whole.words) for word in ("coming", "Dublin", "terrified")] == [
        1,
        1,
        1,
    ]


def test_the_welcome_page_starts_from_a_recording_and_restore_then_needs_no_second_pass(
    user, window, tmp_path
):
    path = wav(tmp_path / "a.wav", speech(4, 8)[0])
    in_turn(user, choosing(path))
    window.welcome.transcribe.click()
    user.qtbot.waitUntil(lambda: window.session.work.is_restored, timeout=120_000)
    assert window.session.work.asr_result.is_finished and "Stet can listen" not in notices(user)
