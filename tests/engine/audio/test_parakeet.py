"""These tests run Parakeet itself."""

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from engine.audio.asr.transcriber import Transcriber
from engine.audio.catalogue import PARAKEET
from engine.audio.decoding import probe
from engine.models.hub import download
from tests.engine.audio.sounds import bare, said, silence, speech, wav
from tests.engine.cli.terminal import stet


def test_parakeet_hears_words_marks_and_times_and_leans_towards_the_glossary(tmp_path):
    sound, starts = speech(1, 2, 4, 5, pause=1.5)
    recording = probe(wav(tmp_path / "a.wav", sound))
    transcriber = Transcriber(PARAKEET, "cpu", find_model_folder=download)
    words = [word for phrase in transcriber.phrases(recording, None) for word in phrase.words]
    text = "".join(word.text for word in words)
    assert Levenshtein.distance(bare(text), bare(said(1, 2, 4, 5))) <= 2
    assert "Dublin" in text and "first?" in text
    assert next(word.begins for word in words if word.text == " Were") == pytest.approx(starts[2], abs=0.25)
    assert 0.9 < np.mean([word.confidence for word in words]) <= 1

    parakeet = transcriber.recogniser(PARAKEET)
    assert not list(transcriber.phrases(probe(wav(tmp_path / "quiet.wav", silence(2))), "en"))
    parakeet.bias_towards(["hives", "Metternich"])
    steered = "".join(word.text for word in parakeet.recognise([speech(2)[0]], "en")[0].words)
    assert "three hives behind her house" in steered and "Metternich" not in steered

    # Told to expect German, it still writes plain English as it is, and expects more of it.
    (english,) = parakeet.recognise([speech(1, 2)[0]], "de")
    assert Levenshtein.distance(bare("".join(word.text for word in english.words)), bare(said(1, 2))) <= 2
    assert english.language == "en"


def test_the_terminal_transcribes_on_the_cpu_without_importing_torch(tmp_path):
    wav(tmp_path / "a.wav", speech(4)[0])
    done = stet(tmp_path, "transcribe", "a.wav", "--device", "cpu", PYTHONPROFILEIMPORTTIME="1")
    assert set(bare(said(4))) <= set(bare(done.stdout.decode()))
    assert not any(line.endswith(b" torch") for line in done.stderr.splitlines())
