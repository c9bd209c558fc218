"""Finding speakers in the real window, with the real models."""

import json
from dataclasses import replace

from PySide6.QtWidgets import QApplication

from engine.audio.catalogue import SEGMENTATION, WHISPERS
from engine.formats.projects.project import Project, load_project, save_project
from engine.models.hub import download
from engine.transcript.blocks import make_turn
from engine.transcript.checks import Check, CheckKind
from engine.transcript.model import Transcript
from resources import resource
from tests.editor.audio.listener import notices, open_files, take_offer
from tests.engine.audio.sounds import (
    interview,
    interview_turns,
    interview_voices,
    nora_and_sam,
    share_alike,
    unlabelled,
    wav,
    word_speakers,
)

RECORDING = resource("sample", "interview.opus")


def script(user):
    return [(turn.speaker, turn.text) for turn in user.window.session.document.turns]


def speakers(user):
    return word_speakers(user.window.session.document.transcript)


def open_guesses(user, tmp_path, turns):
    transcript = Transcript(tuple(replace(turn, is_guess=True) for turn in turns))
    save_project(Project(transcript, transcript, RECORDING, voices=interview_voices()), tmp_path / "a.stet")
    open_files(user, tmp_path / "a.stet")


def in_doubt(speaker, text, passage):
    turn, start = make_turn(text, speaker), text.index(passage)
    check = Check(start, start + len(passage), CheckKind.SPEAKER, 0.3)
    return replace(turn, blocks=(replace(turn.blocks[0], checks=(check,)),), is_guess=True)


def test_transcribe_labels_the_speakers_by_default(user, tmp_path):
    download(WHISPERS["tiny"]), download(SEGMENTATION)
    open_files(user, wav(tmp_path / "a.wav", interview()[: 28 * 16_000]))
    user.on_dialog(lambda dialog: (dialog.sizes["tiny"].click(), dialog.accept()))
    user.press("Ctrl+Shift+T")
    user.wait_for_jobs()
    assert [speaker for speaker, _ in script(user)] == ["Speaker 1", "Speaker 2"] * 2
    assert "found 2 speakers" in notices(user)


def test_finding_keeps_what_is_typed_meanwhile_is_one_step_and_each_voice_plays_as_it_is_named(user):
    download(SEGMENTATION)
    user.open_transcript(unlabelled())
    open_files(user, RECORDING)
    user.answer("Find Speakers")
    take_offer(user, "Find Speakers…")
    user.go_before("thanks")
    user.window.text.setFocus()
    user.type("X")
    user.wait_for_jobs()
    assert user.sees.startswith("Xthanks")
    assert share_alike(speakers(user), nora_and_sam("Speaker 1", "Speaker 2")) > 0.97
    take_offer(user, "Name Them")
    player, heard = user.window.player, []
    for name in "Nora", "Sam":
        user.on_dialog(
            lambda it, name=name: (
                heard.append((player.playing, player.position)),
                it.setTextValue(name),
                it.accept(),
            )
        )
        user.press("Return")
    assert share_alike(speakers(user), nora_and_sam()) > 0.97
    for name, (playing, at) in zip(("Nora", "Sam"), heard, strict=True):
        assert playing and any(
            t.speaker == name and t.begins <= at + 0.01 < t.ends for t in interview_turns()
        )
    user.window.text.setFocus()
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert script(user) == [(None, "X" + unlabelled().turns[0].text)]


def test_a_correction_relabels_the_rest_of_a_reopened_project_with_no_listening(user, tmp_path, monkeypatch):
    open_guesses(user, tmp_path, [replace(turn, speaker="Sam") for turn in interview_turns()])
    monkeypatch.delattr("engine.audio.diarization.embedding.embed_speakers")
    user.go_before("thanks")
    user.press("Ctrl+2")
    take_offer(user, "Relabel the Rest")
    user.wait_for_jobs()
    assert share_alike(speakers(user), nora_and_sam("Speaker 2")) > 0.97
    assert "went to another speaker" in user.told


def test_closing_the_recording_takes_the_voice_prints_out_of_the_project(user, tmp_path):
    open_guesses(user, tmp_path, interview_turns())
    user.window.commands["audio.close"].trigger()
    user.press("Ctrl+S")
    assert "voices" not in json.loads((tmp_path / "a.stet").read_bytes())


def test_a_project_with_damaged_voices_opens_with_its_text(user, tmp_path):
    open_guesses(user, tmp_path, interview_turns())
    assert load_project(tmp_path / "a.stet")[0].voices == interview_voices()
    for field, value in ("voice_print", "AAAA"), ("start", -5), ("seconds", float("nan")), ("activity", 7):
        content = json.loads((tmp_path / "a.stet").read_bytes())
        content["voices"]["heard"][0][field] = value
        (tmp_path / "b.stet").write_text(json.dumps(content))
        project, _ = load_project(tmp_path / "b.stet")
        assert (project.voices, word_speakers(project.transcript)) == (None, nora_and_sam())


def test_one_key_settles_a_speaker_check_and_the_passage_joins_the_turn_beside_it(user):
    turns = in_doubt("Ana", "We left. Why?", "Why?"), in_doubt("Bo", "Was it late? Not very.", "Not very.")
    user.open_transcript(Transcript(turns))
    user.press("F8")
    assert user.window.review_panel.card.what.text() == "Is this Ana?"
    user.press("Backspace")
    assert script(user) == [("Ana", "We left."), ("Bo", "Why? Was it late? Not very.")]
    assert user.window.review_panel.card.what.text() == "Is this Bo?"
    user.press("Return")
    assert (user.window.reviewer.current, user.window.session.document.tally.checks) == (None, 0)
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.window.session.document.transcript.turns == turns
    assert user.window.review_panel.card.what.text() == "Is this Ana?"


def test_among_several_speakers_a_key_or_the_menu_chooses(user):
    turns = in_doubt("Ana", "We left. Why?", "Why?"), make_turn("No.", "Bo"), in_doubt("Cy", "So. Oh.", "So.")
    user.open_transcript(Transcript(turns))
    user.press("F8", "Ctrl+3", "Backspace")
    menu = QApplication.activePopupWidget()
    menu.hide()
    menu.actions()[0].trigger()
    assert script(user) == [("Ana", "We left."), ("Cy", "Why?"), ("Bo", "No."), ("Ana", "So."), ("Cy", "Oh.")]


def test_a_speaker_check_outlasts_restore_and_a_mended_word(user):
    user.open_transcript(
        Transcript((in_doubt("Ana", "we left at ten did it rein there", "did it rein there"),))
    )
    user.window.commands["restore.all"].trigger()
    user.wait_for_jobs()
    user.select("rein")
    user.type("pour down")
    block = user.window.session.document.block(0, 0)
    doubts = [
        block.text[check.start : check.end] for check in block.checks if check.kind is CheckKind.SPEAKER
    ]
    assert doubts == ["did it pour down there"]
