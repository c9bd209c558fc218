import json

import numpy as np
import pytest

from engine.audio.asr.whisper import Whisper
from engine.audio.catalogue import WHISPERS
from engine.cli.transcribe import transcribe
from engine.formats.projects.project import load_project
from engine.models.hub import download
from tests.engine.audio.sounds import bare, interview, said, silence, speech, wav
from tests.engine.cli.terminal import refused_without_torch, stet


def test_align_gives_each_word_of_plain_text_its_time(tmp_path):
    sound, starts = speech(4, 5)
    wav(tmp_path / "a.wav", sound)
    done = stet(tmp_path, "align", "-", "a.wav", "--model", "tiny", "-o", "a.json", piped=said(4, 5).encode())
    assert done.returncode == 0, done.stderr
    (turn,) = json.loads((tmp_path / "a.json").read_bytes())["turns"]
    assert [word["text"] for word in turn["words"]] == said(4, 5).split()
    assert [turn["words"][at]["start"] for at in (0, 7)] == pytest.approx(starts, abs=0.2)


def test_a_sentence_that_the_text_lacks_is_a_check_and_a_note_without_any_restore(tmp_path):
    sound, starts = speech(3, 4, 5, pause=1.0)
    wav(tmp_path / "a.wav", sound)
    done = stet(tmp_path, "align", "-", "a.wav", "--model", "tiny", "-o", "a.json", piped=said(3, 5).encode())
    (turn,) = json.loads((tmp_path / "a.json").read_bytes())["turns"]
    (check,) = turn["checks"]
    assert (check["kind"], turn["text"][check["start"] :]) == ("speech", said(5))
    assert check["begins"] == pytest.approx(starts[1], abs=0.4)
    assert b"lacks speech that the recording has in 1 place: 0:0" in done.stderr


def test_restore_with_a_recording_makes_subtitles_of_untimed_text(tmp_path):
    wav(tmp_path / "a.wav", speech(4, 5, pause=2.2)[0])
    (tmp_path / "a.txt").write_text(said(4, 5))
    done = stet(tmp_path, "restore", "a.txt", "--audio", "a.wav", "--listen", "tiny", "-o", "a.srt")
    assert done.returncode == 0, done.stderr
    subtitles = (tmp_path / "a.srt").read_text()
    assert subtitles.startswith("1\n00:00:02,")
    assert "Were you afraid" in subtitles


def test_transcribe_works_offline_from_a_folder_and_a_project_links_the_recording(tmp_path):
    audio = wav(tmp_path / "a.wav", speech(4)[0])
    folder = str(download(WHISPERS["tiny"]))
    empty = {"HF_HUB_CACHE": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    done = stet(tmp_path, "transcribe", "a.wav", "-o", "a.stet", "--model", folder, **empty)
    assert (done.returncode, b"music may be taken for speech" in done.stderr) == (0, True)
    project, _ = load_project(tmp_path / "a.stet")
    assert bare(project.transcript.turns[0].text) == bare(said(4))
    assert project.audio == audio


def test_silence_gives_an_empty_transcript_and_says_so(tmp_path):
    wav(tmp_path / "a.wav", silence(5))
    done = stet(tmp_path, "transcribe", "a.wav", "--to", "json", "--model", "tiny")
    assert (done.returncode, json.loads(done.stdout)["turns"]) == (0, [])
    assert b"no speech was heard" in done.stderr


def test_the_size_is_given_before_a_download_and_a_failure_says_why(tmp_path):
    wav(tmp_path / "a.wav", silence(1))
    empty = {"HF_HUB_CACHE": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    done = stet(tmp_path, "transcribe", "a.wav", "-o", "a.txt", **empty)
    size, reason = done.stderr.decode().splitlines()
    assert done.returncode == 2
    assert "parakeet-tdt-0.6b-v3 (2.5 GB)" in size
    assert reason.endswith("could not be downloaded: HF_HUB_OFFLINE is set")


def test_an_interrupted_transcription_keeps_what_was_done_beside_the_output(tmp_path, monkeypatch):
    audio = wav(tmp_path / "a.wav", np.array(interview()))
    (tmp_path / "a.txt").write_text("an earlier result")
    hear = Whisper.recognise

    def interrupt(*_):
        raise KeyboardInterrupt

    def hear_once(*arguments):
        monkeypatch.setattr(Whisper, "recognise", interrupt)
        return hear(*arguments)

    monkeypatch.setattr(Whisper, "recognise", hear_once)
    with pytest.raises(KeyboardInterrupt):
        transcribe([audio], str(tmp_path / "a.txt"), model="tiny")
    assert "for coming in" in (tmp_path / "a.partial.txt").read_text()
    assert (tmp_path / "a.txt").read_text() == "an earlier result"


def test_a_batch_of_recordings_goes_on_past_a_bad_one_and_restore_takes_them_too(tmp_path):
    wav(tmp_path / "a.wav", speech(4)[0])
    (tmp_path / "bad.mp3").write_text("no sound")
    for command, option in (("transcribe", "--model"), ("restore", "--listen")):
        done = stet(tmp_path, command, "bad.mp3", "a.wav", "-o", command, option, "tiny")
        assert (done.returncode, b"bad.mp3: the file is damaged" in done.stderr) == (2, True)
        assert bare((tmp_path / command / "a.txt").read_text())[1:] == bare(said(4))


def test_restore_listens_once_times_the_text_and_suggests_what_it_heard(tmp_path):
    wav(tmp_path / "a.wav", speech(4, 8, 9)[0])
    (tmp_path / "a.txt").write_text(said(4, 8, 9).replace("ordinary", "ornery"))
    listen = "--audio", "a.wav", "--listen", "tiny"
    assert stet(tmp_path, "restore", "a.txt", *listen, "-o", "a.stet").returncode == 0
    no_model = {"HF_HUB_CACHE": str(tmp_path / "none"), "HF_HUB_OFFLINE": "1"}
    done = stet(tmp_path, "restore", "a.stet", *listen, "--to", "json", **no_model)
    (turn,) = json.loads(done.stdout)["turns"]
    assert len(turn["words"]) == len(turn["text"].split())
    doubts = {
        turn["text"][it["start"] : it["end"]]: it.get("heard") for it in turn["checks"] if "heard" in it
    }
    assert doubts["ornery"] == "ordinary"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("align a.txt bad.mp3 -o a.json", "bad.mp3: the file is damaged"),
        ("restore a.txt --listen tiny", "--listen needs the recording"),
        ("restore a.txt --audio a.wav --listen huge", "--listen huge: neither a folder nor one of parakeet"),
        ("align dashes.txt a.wav -o a.json", "dashes.txt: the transcript has no words"),
        ("speakers a.txt bad.mp3 -o a.json", "bad.mp3: the file is damaged"),
        ("speakers joined.txt a.wav -o a.json", "joined.txt: the transcript lacks the spaces"),
        ("transcribe a.wav -o a.json --speakers 0", "--speakers 0: give auto, or a number"),
        ("align joined.txt a.wav -o a.json", "joined.txt: the transcript lacks the spaces"),
        ("transcribe bad.mp3 -o a.json", "bad.mp3: the file is damaged"),
        ("transcribe a.wav -o a.json --model huge", "--model huge: neither a folder nor one of parakeet"),
        ("transcribe a.wav -o nowhere/a.json", "its folder does not exist"),
    ],
)
def test_faults_are_found_before_any_model_loads(tmp_path, arguments, message):
    wav(tmp_path / "a.wav", silence(1))
    (tmp_path / "a.txt").write_text("we drove to leeds")
    (tmp_path / "joined.txt").write_text("wedrovetoleedsanditrainedallweeklong")
    (tmp_path / "dashes.txt").write_text("... ?")
    (tmp_path / "bad.mp3").write_text("not a sound")
    assert message in refused_without_torch(tmp_path, *arguments.split())
