from dataclasses import replace

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from engine.audio.asr import transcription
from engine.audio.asr.turns import AsrWord, TurnBuilder, group_into_phrases
from engine.audio.asr.whisper import Whisper
from engine.audio.catalogue import SEGMENTATION, WHISPERS
from engine.audio.decoding import RATE, probe
from engine.audio.spectrogram import log_mel
from engine.audio.vad import SpeechDetector
from engine.errors import StetError
from engine.models.hub import download
from tests.engine.audio.sounds import bare, line, said, silence, speech, tone, wav


@pytest.fixture(scope="module")
def whisper():
    return Whisper(download(WHISPERS["tiny"]), "cpu")


def transcribed(recording, recogniser, language=None):
    found = transcription.find_speech(recording, SpeechDetector(download(SEGMENTATION)))
    return transcription.transcribe(recording, found, recogniser, language)


@pytest.fixture
def turns_of(whisper, tmp_path):
    def run(*channels):
        recording, builder = probe(wav(tmp_path / "a.wav", *channels)), TurnBuilder()
        for phrase in transcribed(recording, whisper):
            builder.add(phrase)
        return builder.turns

    return run


def wrong_words(text, *numbers):
    return Levenshtein.distance(bare(text), bare(said(*numbers)))


def test_turns_break_at_long_pauses_and_keep_the_times_of_the_recording(turns_of):
    sound, starts = speech(4, 8, pause=40)
    first, second = turns_of(sound, sound)
    assert wrong_words(first.text, 4) + wrong_words(second.text, 8) <= 2
    assert [first.begins, second.begins] == pytest.approx(starts, abs=0.4)
    assert (first.speaker, second.speaker) == (None, None)


@pytest.mark.parametrize(
    ("last", "pause", "first", "count"),
    [
        ("rained.", 1, "We", 1),
        ("rained.", 2, "We", 2),
        ("rained", 2, "We", 2),
        ("and", 2, "we", 1),
        ("the", 2, "Secret", 1),
        ("and", 2, "I'd", 1),
        ("and", 4, "we", 2),
    ],
)
def test_it_takes_a_longer_pause_to_end_a_turn_in_the_middle_of_a_sentence(last, pause, first, count):
    builder = TurnBuilder()
    for phrase in group_into_phrases([AsrWord(f" {last}", 0, 1), AsrWord(f" {first}", 1 + pause, 9)], None):
        builder.add(phrase)
    assert len(builder.turns) == count


def test_words_keep_their_times_in_a_file_that_understates_its_length_or_is_out_of_phase(whisper, tmp_path):
    sound, starts = speech(4, pause=3)
    recording = replace(probe(wav(tmp_path / "a.wav", sound, -sound)), duration=1)
    (phrase,) = transcribed(recording, whisper, "en")
    assert phrase.words[0].begins == pytest.approx(starts[0], abs=0.4)
    assert phrase.words[-1].ends == pytest.approx(len(sound) / RATE - 0.5, abs=0.4)


def test_speakers_with_a_channel_each_are_told_apart_though_each_spills_over(turns_of):
    question, answer, again = (np.concatenate((line(number), silence(0.3))) for number in (8, 9, 13))
    left = np.concatenate((question, 0 * answer, again))
    right = np.concatenate((0 * question, answer, 0 * again))
    turns = turns_of(left + 0.1 * right, right + 0.1 * left)
    assert [turn.speaker for turn in turns] == ["Speaker 1", "Speaker 2", "Speaker 1"]
    assert sum(wrong_words(turn.text, number) for turn, number in zip(turns, (8, 9, 13), strict=True)) <= 3


def noise(seconds):
    return np.random.default_rng(1).normal(0, 0.05, seconds * RATE).astype(np.float32)


@pytest.mark.parametrize(
    "sound",
    [silence(40), noise(40), tone(40, 50), np.concatenate((silence(3), noise(2), silence(3)))],
    ids=["silence", "hiss", "hum", "a burst of noise"],
)
def test_no_words_are_invented_where_nobody_speaks(turns_of, sound):
    assert turns_of(sound) == []


def test_music_around_speech_gets_no_words_and_shifts_none(turns_of):
    notes = [(tone(0.3, pitch) + tone(0.3, pitch * 1.5)) / 4 for pitch in (262, 330, 392, 330) * 7]
    tune = np.concatenate([part for note in notes for part in (note, silence(0.1))])
    (turn,) = turns_of(np.concatenate((tune, line(4), tune)))
    assert wrong_words(turn.text, 4) <= 1
    assert turn.begins == pytest.approx(len(tune) / RATE, abs=0.6)


def test_no_word_is_lost_or_doubled_where_chunks_meet_even_with_no_pause_between_lines(turns_of):
    numbers = (3, 4, 6, 8, 9, 11, 12, 13, 17, 18, 19, 20)
    sound, _ = speech(*numbers, pause=0)
    assert len(sound) > 30 * RATE
    turns = turns_of(sound)
    text = " ".join(turn.text for turn in turns)
    assert abs(len(bare(text)) - len(bare(said(*numbers)))) <= 1
    assert wrong_words(text, *numbers) <= 8
    times = [word.begins for turn in turns for block in turn.blocks for word in block.words]
    assert times == sorted(times)


def test_the_spectrogram_is_the_one_that_whisper_was_trained_on():
    from transformers import WhisperFeatureExtractor

    wanted = WhisperFeatureExtractor()(line(1), sampling_rate=RATE).input_features[0]
    assert abs(log_mel(line(1), 80) - wanted).max() < 1e-3


@pytest.mark.parametrize("terms", [["Metternich", "Olin", "Liberty Vittert"], said(1).split()[:8]])
def test_a_glossary_takes_no_speech_away(whisper, turns_of, terms):
    whisper.bias_towards(terms)
    try:
        turns = turns_of(speech(1, 2, 3)[0])
    finally:
        whisper.bias_towards(())
    # Losing the glossary's words would cost eight. How many are misheard depends on the build of CTranslate2.
    assert wrong_words(" ".join(turn.text for turn in turns), 1, 2, 3) <= 5


def test_an_unknown_language_is_refused(whisper):
    with pytest.raises(StetError, match="english: not a language"):
        whisper.require_language("english")


def test_a_folder_with_only_pickled_weights_is_refused(tmp_path):
    for name in ("config.json", "generation_config.json", "tokenizer.json", "pytorch_model.bin"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(StetError, match=r"has no model\.safetensors"):
        Whisper(tmp_path, "cpu")
