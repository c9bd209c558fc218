"""These run the real models."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from editor.shell.downloads import fetch_model_then
from editor.shell.settings import RECOGNISER
from engine.audio.catalogue import WHISPERS
from engine.models.hub import download, find_cached_model
from tests.editor.audio.listener import notices, open_files, take_offer
from tests.engine.audio.sounds import bare, interview, said, silence, speech, wav
from tests.engine.models.hub_server import MODEL, serving


def transcribe(user):
    download(WHISPERS["tiny"])
    user.on_dialog(lambda it: (it.sizes["tiny"].click(), it.finds_speakers.setChecked(False), it.accept()))
    user.press("Ctrl+Shift+T")


def test_align_times_the_text_as_it_is_when_done_and_can_be_undone(user, tmp_path):
    download(WHISPERS["tiny"])
    user.window.settings[RECOGNISER] = "tiny"
    sound, starts = speech(4, 5)
    user.open(f"Ana: {said(4, 5)}")
    open_files(user, wav(tmp_path / "a.wav", sound))
    take_offer(user, "Match It to the Recording")
    user.go_before("oh yes")
    user.press("Ctrl+Return")
    user.wait_for_jobs()
    assert "Restore can now use the pauses" in notices(user)
    user.click("oh yes", Qt.KeyboardModifier.ControlModifier)
    assert user.window.player.position == pytest.approx(starts[1], abs=0.2)
    user.press("Ctrl+Z")
    assert [turn.begins for turn in user.window.session.document.turns] == [None, None]


def test_a_recording_is_transcribed_as_one_step_of_undo(user, tmp_path):
    open_files(user, wav(tmp_path / "a.wav", speech(4, 8)[0]))
    transcribe(user)
    user.wait_for_jobs()
    assert bare(user.sees) == bare(said(4, 8))
    assert user.window.isWindowModified() and user.window.session.work.is_restored
    while user.window.session.document.next_undo.label != "Transcribe":
        user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    assert user.sees == ""


def test_text_comes_as_it_is_heard_and_cancel_keeps_it_to_go_on_from(user, tmp_path):
    open_files(user, wav(tmp_path / "a.wav", np.array(interview()[: 33 * 16_000])))
    session = user.window.session

    def cancel_after_dublin():
        if "Dublin" in user.sees:
            session.changed.disconnect(cancel_after_dublin)
            user.window.commands["job.cancel"].trigger()

    session.changed.connect(cancel_after_dublin)
    transcribe(user)
    user.wait_for_jobs()
    assert "is kept" in notices(user)
    assert "terrified" not in user.sees
    transcribe(user)
    user.type("Note: ")
    user.wait_for_jobs()
    assert [user.sees.count(word) for word in ("Note: ", "Dublin", "summer", "terrified")] == [1, 1, 1, 1]


def test_text_that_is_there_is_not_replaced_without_asking(user, tmp_path):
    user.open("Ana: it rained")
    user.type("so ")
    open_files(user, wav(tmp_path / "a.wav", silence(1)))
    download(WHISPERS["tiny"])
    user.on_dialog(lambda dialog: (dialog.sizes["tiny"].click(), user.answer("Cancel"), dialog.accept()))
    user.press("Ctrl+Shift+T")
    assert (user.sees, user.window.jobs.visible_job) == ("so it rained", None)


def test_silence_gives_no_text_and_says_so(user, tmp_path):
    open_files(user, wav(tmp_path / "a.wav", silence(5)))
    transcribe(user)
    user.wait_for_jobs()
    assert (user.sees, notices(user)) == ("", "No speech was heard in the recording.")


def test_the_size_is_shown_before_a_download_and_nothing_is_fetched_on_cancel(user, tmp_path, monkeypatch):
    user.open("Ana: it rained")
    open_files(user, wav(tmp_path / "a.wav", silence(1)))
    asked = []
    with serving(monkeypatch, tmp_path / "cache") as server:
        user.on_dialog(lambda dialog: (asked.append(dialog.text()), dialog.reject()))
        user.press("Ctrl+Shift+L")
        user.wait_for_jobs()
    assert "2.5 GB" in asked[0]
    assert server.requests == 0


def test_a_failed_or_cancelled_download_says_why_and_can_be_retried(user, tmp_path, monkeypatch):
    folders = []
    with serving(monkeypatch, tmp_path) as server:
        server.status = 403
        user.answer("Download")
        fetch_model_then(user.window, user.window.jobs, user.window.notices, MODEL, folders.append)
        user.wait_for_jobs()
        assert "the server answered 403" in notices(user)
        server.status = 200
        take_offer(user, "Try Again")
        user.window.commands["job.cancel"].trigger()
        user.wait_for_jobs()
        assert ("cancelled" in notices(user), folders) == (True, [])
        take_offer(user, "Try Again")
        user.wait_for_jobs()
        assert folders == [find_cached_model(MODEL)]
