"""How Parakeet's chunks are held to a language, halved and compared, with a made-up network."""

from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import save_file

from engine.audio.asr import parakeet as module
from engine.audio.asr.parakeet_tokens import TokenVocabulary
from engine.audio.asr.readings import with_readings
from engine.audio.asr.recogniser import RecognisedWord
from engine.audio.asr.token_languages import FREQUENCIES_FILE
from engine.audio.catalogue import PARAKEET, model_for_language
from engine.audio.decoding import RATE
from engine.models.transducer import Token

WORDS = "▁the", "▁das"
ENGLISH, GERMAN, MUMBLED_GERMAN = 0.1, 0.2, 0.3
"""Each is the value of every sample in a sound of that kind."""


def decode(decodings):
    """Two tokens a second. German slides into unsure English in a long chunk, and mumbled German in any."""
    found = []
    for decoding in decodings:
        kind, seconds = decoding.encoded.tolist()
        slides = kind == pytest.approx(MUMBLED_GERMAN) or (kind == pytest.approx(GERMAN) and seconds > 9)
        token, probability = (0, 0.6) if slides else (int(kind == pytest.approx(GERMAN)), 0.99)
        found.append([Token(token, 6 * at, 6 * at + 6, probability) for at in range(int(seconds * 2))])
    return found


@pytest.fixture
def hear(tmp_path, monkeypatch):
    frequencies = {"en": np.array([-1, -9], np.float16), "de": np.array([-9, -1], np.float16)}
    save_file(frequencies, tmp_path / FREQUENCIES_FILE)
    tokenizer = SimpleNamespace(id_to_token=WORDS.__getitem__)
    monkeypatch.setattr(module, "resource", lambda _: tmp_path)
    monkeypatch.setattr(module, "Tokenizer", SimpleNamespace(from_file=lambda _: tokenizer))
    monkeypatch.setattr(module, "Encoder", lambda *_: None)
    monkeypatch.setattr(module, "Decoder", lambda _: None)
    parakeet = module.Parakeet(tmp_path, "cpu")
    parakeet._run_encoder = lambda samples: np.array([samples[0], len(samples) / RATE])
    parakeet._decode_to_tokens = decode

    def run(language, *kinds):
        found = parakeet.recognise([np.full(12 * RATE, kind, np.float32) for kind in kinds], language)
        return [{(word.text.strip(), word.is_off_language) for word in it.words} for it in found]

    return run


@pytest.mark.parametrize("named", ["en", "de", None])
def test_a_bilingual_recording_stays_in_both_languages(hear, named):
    english, german = {("the", False)}, {("das", False)}
    assert hear(named, ENGLISH, GERMAN, ENGLISH) == [english, german, english]


def test_a_chunk_that_stays_english_is_marked_for_a_check(hear):
    assert hear("de", MUMBLED_GERMAN) == [{("the", True)}]


def test_doubt_about_a_capital_or_a_mark_is_no_doubt_about_the_word():
    spelling = TokenVocabulary(["▁the", "▁The", ",", "▁a"])
    assert spelling.confidence(0, np.array([0.4, 0.2, 0.4, 0])) == pytest.approx(1)
    assert spelling.confidence(0, np.array([0.4, 0, 0, 0.6])) == pytest.approx(0.4)


def test_only_other_languages_than_the_seven_go_to_whisper():
    assert [model_for_language(PARAKEET, code) for code in (None, "en", "nl", "pl")] == [
        *[PARAKEET] * 3,
        "small",
    ]
    assert model_for_language("tiny", "de") == "tiny"


def timed(text):
    """Each word lasts as long as its place in the text."""
    starts = [at for at, letter in enumerate(text) if letter != " " and text[at - 1 : at] in ("", " ")]
    return [
        RecognisedWord(f" {it}", at, at + len(it), 0.9) for at, it in zip(starts, text.split(), strict=True)
    ]


def test_each_word_gets_what_other_readings_have_and_an_extra_word_goes_to_the_nearer_one():
    words = with_readings(timed("We sold.          Then left"), [timed("we sold it        then wept"), []])
    assert [word.readings for word in words] == [("we", ""), ("sold it", ""), ("then", ""), ("wept", "")]
    assert not any(word.readings for word in with_readings(timed("We sold."), [timed("we sold")]))
