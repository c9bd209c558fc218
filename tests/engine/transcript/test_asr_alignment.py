"""Timing a text's words from a made-up ASR result."""

import pytest

from engine.audio.alignment.from_asr import count_untimed_words, require_words, timed_from_asr
from engine.errors import StetError
from engine.text.spoken_forms import spell_out
from engine.transcript.asr_result import AsrWord, SpeechRegion
from engine.transcript.blocks import join, make_turn
from engine.transcript.model import Transcript
from engine.transcript.timing import word_spoken_at

FERRY, FARE, WEATHER = (
    "We took the ferry to Harris.",
    "It cost forty pounds each.",
    "It rained all the way there.",
)


def heard(*sentences):
    """Sentence n begins at second 10 n, with two words a second."""
    return [
        AsrWord(f" {word}", 10 * number + at / 2, 10 * number + at / 2 + 0.4)
        for number, sentence in enumerate(sentences)
        for at, word in enumerate(sentence.split())
    ]


def aligned(texts, words, speech=()):
    result = timed_from_asr(Transcript(tuple(map(make_turn, texts)), language="en"), words, speech)
    assert [turn.text for turn in result.turns] == list(texts)
    return result


def beginnings(transcript):
    return [turn.begins for turn in transcript.turns]


def starts(turn):
    return [word.begins for word in join(turn.blocks).words]


def test_a_numeral_is_timed_as_its_words_are():
    (turn,) = aligned(["We left in 1984 by boat."], heard("We left in nineteen eighty four by boat.")).turns
    assert starts(turn) == [0, 0.5, 1, 1.5, 3, 3.5]


def test_a_misheard_name_takes_the_time_of_what_sounds_like_it():
    words = heard("We went to um uh Lis more by the early boat.")
    assert starts(aligned(["We went to Lismore by the early boat."], words).turns[0])[3] == 2.5


def test_speech_that_the_text_lacks_is_passed_over_even_if_it_begins_alike():
    assert beginnings(aligned([FERRY, WEATHER], heard(FERRY, FARE, WEATHER))) == [0, 20]


def test_text_that_the_recording_lacks_gets_no_times_and_does_not_hide_the_spoken_word():
    extra = "this paragraph was added by the typist and nobody ever spoke a word of it"
    result = aligned([extra, FERRY, *[extra] * 6, FARE, extra], heard(FERRY, FARE))
    assert beginnings(result) == [None, 0, *[None] * 6, 10, None]
    assert count_untimed_words(result) == 8 * len(extra.split())
    assert word_spoken_at(result.turns, 0.1)[0] == 1


def test_a_sentence_that_the_recogniser_dropped_is_timed_by_the_detected_speech():
    result = aligned([FERRY, FARE, WEATHER], heard(FERRY, "", WEATHER), [SpeechRegion(12, 14)])
    assert (result.turns[1].begins, result.turns[1].ends) == (12, 14)


def test_a_word_heard_in_the_silence_before_it_begins_with_the_speech():
    words = [AsrWord(" So", 1.0, 1.2), AsrWord(" we", 1.8, 2.0), AsrWord(" waited", 2.0, 2.5)]
    assert starts(aligned(["So we waited"], words, [SpeechRegion(1.4, 2.5)]).turns[0]) == [1.4, 1.8, 2.0]


def test_a_turn_may_run_on_past_the_next_speakers_words():
    result = aligned([f"{FERRY} {WEATHER}", FARE], heard(FERRY, FARE, WEATHER))
    assert (starts(result.turns[0])[6], result.turns[1].begins) == (20, 10)


def test_notes_and_marks_do_not_disturb_the_words():
    texts = [f"[door slams] — {text.upper()} 🙂!" for text in (FERRY, FARE)]
    assert beginnings(aligned(texts, heard(FERRY, FARE))) == [0, 10]


def test_a_long_recording_keeps_in_step_to_its_end():
    texts = [FERRY, FARE, WEATHER] * 40
    assert beginnings(aligned(texts, heard(*texts))) == list(range(0, 1200, 10))


def test_the_transcript_of_another_recording_is_refused():
    other = make_turn("The revenue grew despite all the higher shipping costs across it.")
    assert timed_from_asr(Transcript((other,)), heard(FERRY, FARE, WEATHER)) is None


@pytest.mark.parametrize(("text", "cause"), [("[music]", "no words"), ("wetooktheferry" * 4, "spaces")])
def test_a_text_that_cannot_be_aligned_is_refused_with_the_cause(text, cause):
    with pytest.raises(StetError, match=cause):
        require_words(Transcript((make_turn(text),)))


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("1984,", "nineteen eighty four"),
        ("2005", "two thousand five"),
        ("£1,200", "one thousand two hundred pounds"),
        ("12.5%", "twelve point five percent"),
        ("2000000", "two million"),
        ("21st", "twenty first"),
        ("10:30", "ten thirty"),
        ("Café’s", "cafe's"),
        ("…", ""),
    ],
)
def test_written_forms_are_spelt_as_they_are_said(written, words):
    assert spell_out(written) == words.upper().split()
