"""Finding speakers in the real window, with the real models."""

import json
import shutil
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication

from engine.audio.catalogue import SEGMENTATION, WHISPERS
from engine.audio.diarization.labelling import find_speakers
from engine.formats.projects.project import Project, load_project, save_project
from engine.models.hub import download
from engine.transcript.blocks import make_turn
from engine.transcript.checks import Check, CheckKind
from engine.transcript.model import Transcript
from engine.transcript.speaker_embeddings import EncoderName
from resources import resource
from tests.editor.audio.listener import notices, open_files, take_offer
from tests.engine.audio.made_up_voices import JUST_ONE, JUST_TWO, alike_voices, talk
from tests.engine.audio.sounds import (
    interview,
    interview_turns,
    interview_voices,
    nora_and_sam,
    share_alike,
    tone,
    unlabelled,
    wav,
    word_speakers,
)
from tests.engine.models.hub_server import serving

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


@pytest.mark.parametrize(
    ("similarity", "answers", "before", "after"),
    [(JUST_ONE, ["One person", "Two people"], 1, 2), (JUST_TWO, ["Two people", "One person"], 2, 1)],
)
def test_one_person_or_two_plays_both_and_one_key_relabels_in_one_step(
    user, tmp_path, similarity, answers, before, after
):
    text, people = talk(6)
    labelled = find_speakers(text, alike_voices(people, similarity))
    user.open_transcript(labelled)
    open_files(user, wav(tmp_path / "a.wav", tone(31) / 50))
    card, player, heard = user.window.review_panel.card, user.window.player, []
    player.set_speed(2.0)
    player.seeked.connect(lambda: heard.append(people[int(player.position)]))
    user.press("F8")
    assert card.what.text() == "Is this one person or two?"
    assert [button.answer.text for button in card.answers if button.isVisible()] == answers
    user.qtbot.waitUntil(lambda: sorted(heard) == [0, 1], timeout=30_000)
    assert len(set(speakers(user))) == before
    user.press("Backspace")
    assert len(set(speakers(user))) == after
    assert len(script(user)) == (6 if after == 2 else 1)
    user.press("Ctrl+Z")
    assert user.window.session.document.transcript.turns == labelled.turns
    assert card.what.text() == "Is this one person or two?"
    user.press("Return")
    assert len(set(speakers(user))) == before
    assert card.what.text() != "Is this one person or two?"


@pytest.mark.parametrize("answer", ["Download", "Do Without"])
def test_with_no_voice_model_the_speakers_are_found_all_the_same_with_one_question_and_one_notice(
    user, tmp_path, monkeypatch, answer
):
    monkeypatch.delenv("STET_VOICE_MODEL")
    segmentation = download(SEGMENTATION)
    shutil.copytree(segmentation, tmp_path / "hub" / segmentation.relative_to(segmentation.parents[2]))
    user.open_transcript(unlabelled())
    open_files(user, RECORDING)
    with serving(monkeypatch, tmp_path / "hub") as server:
        server.status = 403
        monkeypatch.setattr("engine.workflow.recognition.VerifyRecording.is_due", lambda *_: False)
        user.on_dialog(lambda dialog: (dialog.accept(), user.answer(answer)))
        take_offer(user, "Find Speakers…")
        user.wait_for_jobs()
        user.answer("Find Speakers")
        monkeypatch.delattr("editor.shell.downloads.ask")  # The download is offered only once.
        take_offer(user, "Another Number…")
        user.wait_for_jobs()
    assert share_alike(speakers(user), nora_and_sam("Speaker 1", "Speaker 2")) > 0.97
    assert bool(server.requests) == (answer == "Download")
    assert notices(user).count("speakers will be less reliable") == 1
    assert user.window.session.work.voices.encoder is EncoderName.BUNDLED
