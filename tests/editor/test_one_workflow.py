"""The window, a study and the terminal, with stand-ins for the models."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from editor.shell.settings import RECOGNISER
from engine.audio import decoding
from engine.audio.asr.recogniser import RecognisedWord, Recognition
from engine.audio.asr.transcriber import Transcriber
from engine.cli.main import app
from engine.formats.projects.project import load_project
from engine.restore.request import Batch, RestoredBlock
from engine.transcript.blocks import join
from engine.transcript.checks import Check, CheckKind
from engine.transcript.speaker_embeddings import EncoderName, SpeakerEmbeddings, SpeakerSegment
from tests.editor.audio.listener import open_files
from tests.editor.files.desk import error_shown
from tests.engine.audio.sounds import silence, tone, wav

ENGLISH = (
    "where did you go after the mill closed and what did the others do then?"
    " We took the night boat to the island and stayed there until the spring."
)
GERMAN = "wir haben gestern lange über die neue Brücke gesprochen und dann sind wir alle nach Hause gegangen."
POLISH = "wczoraj długo rozmawialiśmy o nowym moście, a potem wszyscy poszliśmy do domu przez ciemny las."
JAPANESE = "昨日は新しい橋について長い間話してから、みんなで家に帰りました。"
OTHER = "the ferry ran twice a day until the bridge was built and after that nobody bought a ticket"


class Reciting:
    """Spreads its words evenly over whatever sound it is given."""

    margin, chunk_seconds, batch_size = 0.1, 29, 1

    def __init__(self, text, confidence=0.9):
        self.words, self.confidence = text.split(), confidence

    def require_language(self, language):
        pass

    def prepare(self, chunks, language):
        pass

    def recognise(self, chunks, language):
        frames = len(chunks[0]) // 320
        step = frames // len(self.words)
        words = [
            RecognisedWord(f" {it}", n * step, (n + 1) * step, self.confidence)
            for n, it in enumerate(self.words)
        ]
        return [Recognition(tuple(words), frames, language)]


def two_voices(recording, *_):
    """One person in the first five seconds, and another in the rest."""
    for _ in decoding.stream(recording):
        pass
    embeddings = np.eye(2, EncoderName.BUNDLED.dimensions, dtype=np.uint8) * 255
    segments = (SpeakerSegment(100 * n, b"\xff" * 100, embeddings[n].tobytes(), 5, 0, n) for n in range(2))
    return SpeakerEmbeddings(recording.fingerprint, tuple(segments), 2, EncoderName.BUNDLED)


def check_first_words(self, transcript, request):
    """An engine's run, whose result shows whether it was given the ASR result."""
    check = Check(0, 2, next(iter(CheckKind)), 0.5 if request.asr_result else 0.25)
    blocks = [(number, turn.blocks[0]) for number, turn in enumerate(transcript.turns)]
    yield Batch(
        tuple(RestoredBlock(n, 0, block, replace(block, checks=(check,))) for n, block in blocks), 1.0
    )


@pytest.fixture(autouse=True)
def made_up_models(monkeypatch, home):
    monkeypatch.setattr("engine.models.hub._has_complete_file", lambda *_: True)
    monkeypatch.setattr(Transcriber, "recogniser", lambda *_: Reciting(ENGLISH))
    monkeypatch.setattr(Transcriber, "_load_speech_detector", lambda _: None)
    monkeypatch.setattr("engine.audio.diarization.embedding.embed_speakers", two_voices)
    monkeypatch.setattr("engine.restore.pipeline.Pipeline.run", check_first_words)


@pytest.fixture
def recording(tmp_path):
    """A copy of it lies in the folder `study`."""
    path = wav(tmp_path / "a.wav", np.tile(np.concatenate((tone(0.4), silence(0.1))), 20))
    (tmp_path / "study").mkdir()
    shutil.copy(path, tmp_path / "study")
    return path


def stet(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def work_in(project):
    turns = [(turn.speaker, turn.begins, turn.ends, join(turn.blocks)) for turn in project.transcript.turns]
    return turns, project.asr_result, project.voices, project.is_restored, project.is_transcribed


def test_the_window_a_study_and_the_terminal_make_the_same_project(user, window, recording, tmp_path):
    stet("transcribe", recording, "-o", tmp_path / "b.stet", "--model", "parakeet", "--speakers", "auto")
    stet("restore", tmp_path / "b.stet", "-o", tmp_path / "c.stet")
    terminal = load_project(tmp_path / "c.stet")[0]
    assert [turn.speaker for turn in terminal.transcript.turns] == ["Speaker 1", "Speaker 2"]
    assert [turn.blocks[0].checks[0].risk for turn in terminal.transcript.turns] == [0.5, 0.5]
    assert terminal.is_transcribed

    assert stet("process", tmp_path / "study").exit_code == 0
    assert work_in(load_project(tmp_path / "study" / "a.stet")[0]) == work_in(terminal)
    assert (tmp_path / "study" / "Exports" / "a.docx").is_file()

    open_files(user, recording)
    user.on_dialog(lambda dialog: dialog.accept())
    user.press("Ctrl+Shift+T")
    user.wait_for_jobs()
    user.press("Ctrl+R")
    user.wait_for_jobs()
    assert work_in(window.session.work.project) == work_in(terminal)


def test_all_three_refuse_to_find_speakers_in_the_wrong_recording(user, window, recording, tmp_path):
    text = tmp_path / "a.vtt"
    text.write_text(f"WEBVTT\n\n00:00.000 --> 00:10.000\n{OTHER}\n")
    shutil.copy(text, tmp_path / "study")

    done = stet("speakers", text, recording, "-o", tmp_path / "a.json")
    assert (done.exit_code, "not in this recording" in done.output) == (2, True)
    assert not (tmp_path / "a.json").exists()

    assert "a.wav is not used with it, since it has other words" in stet("process", tmp_path / "study").output
    assert load_project(tmp_path / "study" / "a.stet")[0].transcript.turns[0].speaker is None

    window.settings[RECOGNISER] = "tiny"
    open_files(user, text, recording)
    user.answer("Find Speakers")
    user.press("Ctrl+Shift+F")
    user.wait_for_jobs()
    assert "not in this recording" in error_shown(window)
    assert (window.session.document.turns[0].speaker, window.session.work.voices) == (None, None)


@pytest.mark.parametrize(
    ("parakeet", "whisper", "model"),
    [
        (Reciting(GERMAN), None, "parakeet"),
        (Reciting(POLISH), Reciting(POLISH), "small"),
        (Reciting(ENGLISH, confidence=0.4), Reciting(JAPANESE), "small"),
        (Reciting("Yeah."), Reciting(JAPANESE), "small"),
        (Reciting(ENGLISH, confidence=0.4), Reciting(OTHER), "parakeet"),
    ],
)
def test_only_speech_outside_the_seven_languages_goes_to_whisper(
    recording, tmp_path, monkeypatch, parakeet, whisper, model
):
    models = {"parakeet": parakeet, "small": whisper}
    monkeypatch.setattr(Transcriber, "recogniser", lambda _, name: models[name])
    stet("transcribe", recording, "-o", tmp_path / "a.stet")
    result = load_project(tmp_path / "a.stet")[0].asr_result
    assert (result.model, [word.text.strip() for word in result.words]) == (model, models[model].words)
    assert result.speech


def test_a_recording_is_decoded_once_if_it_fits_in_memory(recording, tmp_path, monkeypatch):
    decode, passes = decoding._decode_in_blocks, []

    def counted(recording):
        yield from decode(recording)
        passes.append(recording)

    def transcribed(name):
        stet("transcribe", recording, "-o", tmp_path / name, "--model", "parakeet", "--speakers", "auto")
        return work_in(load_project(tmp_path / name)[0])

    monkeypatch.setattr(decoding, "_decode_in_blocks", counted)
    from_memory = transcribed("a.stet")
    assert len(passes) == 1
    monkeypatch.setattr(decoding, "_CACHE_BYTES", 300_000)
    assert transcribed("b.stet") == from_memory
    assert len(passes) > 2


def test_process_reports_a_file_that_fails_and_does_the_rest(tmp_path):
    (tmp_path / "bad.mp3").write_text("no sound")
    (tmp_path / "ben.txt").write_text(f"Ben: {OTHER}")
    done = stet("process", tmp_path)
    assert (done.exit_code, "damaged" in done.output, "ben: in Exports" in done.output) == (2, True, True)
