"""These run the real models on the sample's interview, which has two voices."""

from dataclasses import replace

import numpy as np
import pytest

from engine.audio.alignment.from_asr import count_untimed_words, timed_from_asr
from engine.audio.asr.turns import AsrWord
from engine.audio.catalogue import SEGMENTATION
from engine.audio.decoding import RATE, probe
from engine.audio.diarization.embedding import embed_speakers, speakers_from_channels
from engine.audio.diarization.encoders import CamPlusPlus
from engine.audio.diarization.labelling import find_speakers, relabel_guessed_turns
from engine.audio.diarization.profiles import voice_profiles
from engine.errors import StetError
from engine.models.hub import download
from engine.transcript.blocks import make_turn
from engine.transcript.checks import CheckKind
from engine.transcript.document import Document
from engine.transcript.editing.speakers import assign_turn_to_speaker, rename_speaker
from engine.transcript.editing.turns import join_turns
from engine.transcript.model import Transcript
from engine.transcript.view import render
from engine.transcript.voice_sample import voice_sample
from engine.workflow.diarization import describe_labelling, needs_aligning
from tests.engine.audio import sounds
from tests.engine.audio.made_up_voices import a_word_a_second, seconds_by
from tests.engine.audio.sounds import (
    interview_turns,
    interview_voices,
    nora_and_sam,
    share_alike,
    unlabelled,
    word_speakers,
)
from tests.engine.transcript.generators import used_document
from tests.voice_model import voice_model


def heard_in(path, *channels):
    recording = probe(sounds.wav(path, *channels))
    return speakers_from_channels(recording) or embed_speakers(
        recording, download(SEGMENTATION), sounds.voice_encoder()
    )


def script(transcript):
    return [(turn.speaker, turn.text) for turn in transcript.turns]


@pytest.mark.parametrize("number", [None, 2])
def test_the_words_go_to_the_right_voices_told_their_number_or_not(number):
    found = word_speakers(find_speakers(unlabelled(), interview_voices(), number))
    assert set(found) == {"Speaker 1", "Speaker 2"}
    assert share_alike(found, nora_and_sam("Speaker 1", "Speaker 2")) > 0.97


def test_one_voice_alone_is_one_speaker_with_nothing_to_check(tmp_path):
    lines = 1, 2, 3, 5, 6, 7, 9, 10, 11, 12
    sound, starts = sounds.speech(*lines)
    turns = (make_turn(sounds.said(line), None, begins) for line, begins in zip(lines, starts, strict=True))
    found = find_speakers(Transcript(tuple(turns)), heard_in(tmp_path / "a.wav", sound))
    assert [turn.speaker for turn in found.turns] == ["Speaker 1"] * len(lines)
    assert not any(block.checks for turn in found.turns for block in turn.blocks)


def test_channels_win_even_where_the_voice_is_the_same_and_another_number_is_given(tmp_path):
    first, second = sounds.line(2), sounds.line(6)
    left, right = np.concatenate((first, 0 * second)), np.concatenate((0 * first, second))
    middle, end = len(first) / RATE, len(left) / RATE
    turns = make_turn(sounds.said(2), None, 0, middle), make_turn(sounds.said(6), None, middle, end)
    found = find_speakers(Transcript(turns), heard_in(tmp_path / "a.wav", left, right), 1)
    assert script(found) == [("Speaker 1", sounds.said(2)), ("Speaker 2", sounds.said(6))]


def test_names_that_are_there_stay_even_if_wrong_and_are_given_to_their_voices():
    true = interview_turns()
    given = [replace(turn, speaker=turn.speaker if at < 4 else None) for at, turn in enumerate(true)]
    given[-1] = replace(true[-1], speaker="Nora" if true[-1].speaker == "Sam" else "Sam")
    found = find_speakers(Transcript(tuple(given)), interview_voices())
    assert script(found) == script(Transcript((*true[:-1], given[-1])))
    anew = find_speakers(Transcript(tuple(given)), interview_voices(), everywhere=True)
    assert word_speakers(anew) == nora_and_sam()


def test_one_corrected_turn_splits_a_voice_that_was_taken_for_one():
    guesses = [replace(turn, speaker="Sam", is_guess=True) for turn in interview_turns()]
    guesses[0] = interview_turns()[0]
    found = relabel_guessed_turns(Transcript(tuple(guesses)), interview_voices())
    assert share_alike(word_speakers(found), nora_and_sam()) > 0.97


def test_a_change_of_speaker_prefers_the_end_of_a_sentence():
    given = a_word_a_second("We drove there on Sunday. And did it rain all day?")
    for people in [0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1], [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1]:
        found = find_speakers(given, seconds_by(people), 2)
        assert script(found) == [
            ("Speaker 1", "We drove there on Sunday."),
            ("Speaker 2", "And did it rain all day?"),
        ]
        risks = [c.risk for turn in found.turns for c in turn.blocks[0].checks if c.kind is CheckKind.SPEAKER]
        assert max(risks) > 0.15


@pytest.mark.parametrize(
    ("murmur", "language"), [("mm-hmm", None), ("Mm-hmm.", None), ("Yeah, yeah.", None), ("Ja, genau.", "de")]
)
def test_a_murmur_under_a_sentence_does_not_cut_it_in_three(murmur, language):
    sentence = f"We drove to the, {murmur} coast on Sunday."
    people = [0] * 4 + [1] * len(murmur.split()) + [0] * 3 + [1] * 4
    given = replace(a_word_a_second(f"{sentence} Did it rain much?"), language=language)
    found = find_speakers(given, seconds_by(people), 2)
    assert script(found) == [("Speaker 1", sentence), ("Speaker 2", "Did it rain much?")]


def test_labelling_keeps_every_word_comment_and_set_speaker_whatever_the_state_of_the_review():
    def kept(transcript):
        blocks = [block for turn in transcript.turns for block in turn.blocks]
        texts = (
            "".join("".join(text.split()) for text in each)
            for each in zip(*((b.text, render(b, frozenset()).text) for b in blocks), strict=True)
        )
        named = [turn for turn in transcript.turns if turn.speaker and not turn.is_guess]
        return *texts, sorted(note.text for block in blocks for note in block.comments), named

    cut = 0
    for seed in range(300):
        document, chance = used_document(seed)
        people = [person for _ in range(40) for person in [chance.randrange(3)] * chance.randint(2, 4)]
        try:
            found = find_speakers(document.transcript, seconds_by(people))
        except StetError as error:
            assert "no timed words" in str(error)
            continue
        assert (
            kept(found) == kept(relabel_guessed_turns(found, seconds_by(people))) == kept(document.transcript)
        ), seed
        cut += len(found.turns) > len(document.turns)
    assert cut > 20


def test_silence_or_another_recordings_times_are_refused(tmp_path):
    with pytest.raises(StetError, match="no speech was heard"):
        find_speakers(unlabelled(), heard_in(tmp_path / "a.wav", sounds.silence(3)))
    with pytest.raises(StetError, match="no speech at most of"):
        find_speakers(unlabelled(), heard_in(tmp_path / "b.wav", sounds.line(0)))


def test_a_sample_of_a_voice_lies_within_one_of_its_turns():
    for speaker in "Nora", "Sam":
        begins, ends = voice_sample(interview_turns(), speaker)
        assert ends - begins > 2
        assert any(t.speaker == speaker and t.begins <= begins < ends <= t.ends for t in interview_turns())


def test_only_text_with_no_times_or_rough_ones_needs_aligning():
    text = unlabelled().turns[0].text
    assert not needs_aligning(unlabelled())
    assert needs_aligning(Transcript((make_turn(text),)))
    assert needs_aligning(Transcript((make_turn(text, None, 0, 79),)))


@pytest.mark.parametrize(
    ("text", "heard", "starts"),
    [
        (
            "Wir fuhren nach Görlitz, und es regnete.",
            "wir fuhren nach Gör Litz und es regnete",
            [0, 1, 2, 3, 5, 6, 7],
        ),
        ("Il pleut [rires] depuis lundi.", "bonjour à tous il pleut depuis lundi", [3, 4, 5, 6]),
        ("今天下雨。", "今 天 下 雨", [0, 1, 2, 3]),
    ],
)
def test_words_in_other_languages_take_the_times_at_which_they_were_heard(text, heard, starts):
    words = [AsrWord(f" {word}", at, at + 1) for at, word in enumerate(heard.split())]
    timed = timed_from_asr(Transcript((make_turn(text),)), words)
    assert [word.begins for word in timed.turns[0].blocks[0].words] == starts
    assert count_untimed_words(timed) == 0
    assert timed_from_asr(Transcript((make_turn("etwas ganz anderes"),)), words) is None


def test_relabelling_leaves_a_join_and_a_turn_with_no_speaker():
    document = Document(find_speakers(unlabelled(), interview_voices()))
    document.apply(join_turns(document, 1))
    document.apply(assign_turn_to_speaker(document, 3, None))
    assert script(relabel_guessed_turns(document.transcript, interview_voices())) == script(
        document.transcript
    )


def test_another_number_starts_the_numbering_afresh_and_a_merge_closes_the_cuts():
    two = find_speakers(unlabelled(), interview_voices())
    assert script(find_speakers(two, interview_voices(), 1)) == [("Speaker 1", unlabelled().turns[0].text)]
    document = Document(two)
    document.apply(rename_speaker(document, "Speaker 2", "Speaker 1"))
    assert script(document.transcript) == [("Speaker 1", unlabelled().turns[0].text)]


def test_words_that_the_recording_lacks_are_reported_and_checked():
    (turn,) = a_word_a_second("We left at ten. Why so late?").turns
    untimed = replace(turn.blocks[0], text=f"{turn.text} The bus did not come at all.")
    voices = seconds_by([0, 0, 0, 0, 1, 1, 1])
    found = find_speakers(Transcript((replace(turn, blocks=(untimed,)),)), voices, 2)
    assert "about 7 words are not in the recording" in describe_labelling(found, voices, 2)
    assert found.turns[-1].blocks[0].checks[-1].risk == 0.5


def test_recordings_of_one_length_are_told_apart(tmp_path):
    first, same, other = (sounds.wav(tmp_path / f"{n}.wav", sounds.tone(1, n // 2)) for n in (800, 801, 900))
    assert probe(first).fingerprint == probe(same).fingerprint != probe(other).fingerprint


def test_a_speakers_profile_is_like_their_own_in_another_recording_and_unlike_the_others(tmp_path):
    known = voice_profiles(Transcript(interview_turns()), interview_voices())
    sound, (begins,) = sounds.speech(2)
    other = Transcript((make_turn(sounds.said(2), "Guest", begins, len(sound) / RATE),))
    guest = voice_profiles(other, heard_in(tmp_path / "a.wav", sound))["Guest"]
    assert 3 < guest.seconds < 5 < known["Nora"].seconds < known["Sam"].seconds
    assert guest.embedding @ known["Sam"].embedding > 0.7 > 0.4 > guest.embedding @ known["Nora"].embedding


def test_a_model_that_runs_but_does_not_tell_the_samples_voices_apart_is_refused(monkeypatch):
    noise = np.random.default_rng(0).normal(size=(150, 80)).astype(np.float32)
    monkeypatch.setattr("engine.audio.diarization.encoders.kaldi_log_mel", lambda _: noise)
    with pytest.raises(StetError, match="two voices apart"):
        CamPlusPlus(voice_model())
