from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.formats.writers.cues import breaker_for, make_subtitles
from engine.transcript.blocks import make_turn
from engine.transcript.model import Block, Cue, TimedWord, Transcript, Turn
from tests.engine.formats.examples import INTERVIEW, exported, said, timed, write
from tests.engine.formats.readers.opened import opened
from tests.engine.formats.writers.laws import assert_sound_subtitles


def cues(*turns, **options):
    transcript, chosen = Transcript(turns), ExportOptions(**options)
    cut = make_subtitles(transcript, chosen, breaker_for(transcript, chosen))
    return [(cue.begins, cue.ends, cue.voices[0].text) for cue in cut]


def test_subtitles_keep_the_cues_that_they_came_in():
    assert exported(INTERVIEW, "srt") == (
        "1\n00:00:04,000 --> 00:00:06,500\nInes Varga: When did you move?\n\n"
        "2\n01:15:30,250 --> 01:15:32,000\nTom: In spring.\n\n"
        "3\n01:15:32,000 --> 01:15:34,000\nIt rained.\n\n"
    )


@pytest.mark.parametrize(("speaker", "words"), [(None, 30), ("Professor Ines Varga", 16)])
def test_only_the_cue_that_is_too_long_for_two_lines_with_its_name_is_cut_and_within_its_time(speaker, words):
    texts = [" ".join(["word"] * words), *["Short and sweet."] * 11]
    starts = [len(" ".join(["", *texts[:at]])) for at in range(12)]
    own = [Cue(start, 10 * at, 10 * at + 6) for at, start in enumerate(starts)]
    written = exported(Transcript((make_turn(" ".join(texts), speaker, cues=own),)), "srt")
    assert max(map(len, written.splitlines())) <= 42
    times = [(cue.begins, cue.ends) for turn in opened(written).turns for cue in turn.blocks[0].cues]
    assert times[-11:] == [(cue.begins, cue.ends) for cue in own[1:]] and times[-12][1] <= 6


def test_a_cue_with_two_speakers_is_one_cue_again():
    turns = tuple(
        make_turn(text, name, cues=[Cue(0, 1, 2)]) for name, text in (("Ann", "Ready?"), ("Bo", "Yes."))
    )
    assert exported(Transcript(turns), "vtt") == (
        "WEBVTT\n\n00:00:01.000 --> 00:00:02.000\n<v Ann>Ready?</v>\n<v Bo>Yes.</v>\n\n"
    )


def test_speech_is_never_taken_for_markup_or_the_end_of_a_cue():
    transcript = said("<i>R&D\n\n--> 1 < 2", "A>B", cues=(Cue(0, 0, 1),))
    assert "\n<v A&gt;B>&lt;i&gt;R&amp;D --&gt; 1 &lt; 2</v>\n" in exported(transcript, "vtt")
    assert "\nA>B: &lt;i>R&D --&gt; 1 < 2\n" in exported(transcript, "srt")


def test_a_new_cue_starts_after_a_pause():
    words = [TimedWord(0, 3, 1, 1.5), TimedWord(4, 8, 1.5, 2), TimedWord(9, 13, 6, 7)]
    assert cues(make_turn("she went home", words=words)) == [(1, 2, "she went"), (6, 7, "home")]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["a", "word", "and,", "ends.", "extraordinarily"]), min_size=1, max_size=90),
    st.floats(0.1, 2),
)
def test_cues_cut_from_word_times_are_readable_in_order_and_complete(words, pace):
    cut = cues(Turn(None, (timed(Block(" ".join(words)), pace=pace),)))
    assert " ".join(text for _, _, text in cut).split() == words
    assert all(0 < ends - begins <= 7.001 for begins, ends, _ in cut)
    assert all(first[1] <= second[0] + 1e-9 for first, second in pairwise(cut))


def test_turns_with_only_a_start_or_no_time_fit_in_before_the_next():
    long = "We talked about it for quite a long while. " * 4
    cut = cues(make_turn(long, begins=10), make_turn("Typed in later."), make_turn("Yes.", begins=20))
    assert " ".join(text for _, _, text in cut) == long + "Typed in later. Yes."
    assert (cut[0][0], cut[-1][0]) == (10, 20)
    assert all(first[0] < first[1] <= second[0] + 1e-9 for first, second in pairwise(cut))


def test_subtitles_of_an_untimed_transcript_say_what_is_missing(tmp_path):
    with pytest.raises(StetError, match=r"out\.srt: ELAN and subtitles need times"):
        write(said("hello"), tmp_path / "out.srt")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "last"), [("བཀྲ་ཤིས་བདེ་ལེགས་ཡོང་།" * 9, "་།"), ("船は夜明けに出ます、急ぎましょう。" * 9, "、。")]
)
def test_a_script_without_spaces_is_cut_where_its_lines_may_break(text, last):
    cut = [text for _, _, text in cues(make_turn(text, begins=0, ends=12))]
    assert "".join(cut) == text and len(cut) > 3
    assert all(len(cue) <= 42 and cue[0].isalpha() and cue[-1] in last for cue in cut)


def test_a_long_address_stays_whole_and_no_letter_is_parted_from_its_marks():
    address = "https://example.org/harbour-office/tide-tables?month=may&year=next"
    assert address in [text for _, _, text in cues(make_turn(f"see {address} for more", begins=0))]
    assert all(text[0].isalpha() for _, _, text in cues(make_turn("ที่นี่ก" * 60, begins=0)))


@pytest.mark.parametrize("channels", ["AA", "AB"])
def test_the_recordings_of_one_ctm_follow_one_another(channels):
    ctm = "".join(
        f"{recording} {channel} {start} 0.5 {recording}{start:.0f}\n"
        for recording in ("first", "second")
        for channel, start in zip(channels, (1.0, 8.0), strict=True)
    )
    cut = [(begins, text) for begins, _, text in cues(*opened(ctm).turns)]
    assert cut == [(1, "first1"), (8, "first8"), (9.5, "second1"), (16.5, "second8")]


def test_speakers_who_overlap_stay_in_the_order_of_the_page():
    long = make_turn("they rowed", "Ann", words=[TimedWord(0, 4, 1, 1.5), TimedWord(5, 10, 20, 21)])
    late = make_turn("yes", "Bo", words=[TimedWord(0, 3, 20.5, 22)])
    assert cues(long, late) == [(1, 1.5, "they"), (20, 21, "rowed"), (20.5, 22, "yes")]
    early = make_turn("yes", "Bo", words=[TimedWord(0, 3, 2, 3)])
    assert [text for _, _, text in cues(long, early)] == ["they", "rowed", "yes"]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 120)), min_size=2, max_size=4))
def test_speakers_who_talk_over_one_another_keep_their_words_and_stay_in_sync(runs):
    """Each speaker says so many words without a pause, and each word is its own time in hundredths."""
    spoken = {
        f"Channel {channel}": [f"w{start * 100 + 40 * at + channel}" for at in range(count)]
        for channel, (start, count) in enumerate(runs)
    }
    rows = (f"call {name[-1]} {int(w[1:]) / 100} 0.35 {w}\n" for name in spoken for w in spoken[name])
    transcript = opened(";; a call\n" + "".join(rows))
    for name, words in spoken.items():
        assert " ".join(turn.text for turn in transcript.turns if turn.speaker == name).split() == words
    assert_sound_subtitles(transcript, "vtt")
    assert all(
        abs(begins - int(text.split()[0][1:]) / 100) < 2 for begins, _, text in cues(*transcript.turns)
    )


def test_a_sentence_is_cut_at_a_pause_only_if_it_runs_on_long_after_another_speaker_comes_in():
    def texts(yeah):
        words = {0: "we", 0.5: "rowed", 1.0: "out", 1.9: "past", 2.4: "the", 2.9: "light"}
        ctm = "".join(f"call A {start} 0.4 {word}\n" for start, word in words.items())
        return [turn.text for turn in opened(f"{ctm}call B {yeah} 0.2 yeah\n").turns]

    assert texts(1.1) == ["we rowed out", "yeah", "past the light"]
    assert texts(2.2) == ["we rowed out past the light", "yeah"]


@pytest.mark.parametrize("wrong", [(6.5, 5), (7000, 7000), (0, 0)])
def test_one_wrong_time_moves_only_its_own_cue_and_into_the_silence(wrong):
    times = [(1, 2), (3, 4.5), wrong, (5, 7), (7, 8)]
    turn = make_turn("a b c d e", cues=[Cue(2 * at, *pair) for at, pair in enumerate(times)])
    assert cues(turn) == [(1, 2, "a"), (3, 4.5, "b"), (4.5, 5, "c"), (5, 7, "d"), (7, 8, "e")]


def test_a_word_that_was_joined_across_two_cues_stays_whole():
    turn = make_turn("the lifeboat left", cues=[Cue(0, 1, 2), Cue(8, 2, 3)])
    assert cues(turn) == [(1, 2, "the lifeboat"), (2, 3, "left")]


@pytest.mark.parametrize("extension", ["srt", "vtt"])
@pytest.mark.parametrize("text", ["a" * 3000, "船" * 3000, "no " * 1000], ids=["Latin", "Chinese", "words"])
def test_a_flood_of_letters_in_half_a_second_keeps_its_letters_and_speaker(extension, text):
    (turn,) = opened(exported(Transcript((make_turn(text, "ann", 1, 1.5),)), extension)).turns
    assert (turn.speaker, "".join(turn.text.split())) == ("ann", "".join(text.split()))


def test_only_a_cue_that_would_be_misread_gets_an_empty_tag():
    given = [Cue(start, at, at + 1) for at, start in enumerate((0, 4, 9, 17))]
    turn = make_turn("now type >> then wait", "Ann", cues=given)
    said = exported(Transcript((turn,)), "srt").splitlines()[2::4]
    assert said == ["Ann: now", "type", "Ann: <i></i>>> then", "wait"]


def test_a_name_counts_towards_the_width_of_a_line():
    transcript = Transcript((Turn("Ines Varga", (timed(Block("row on " * 40), pace=0.1),)),))
    assert max(map(len, exported(transcript, "srt").splitlines())) <= 42


def test_the_last_word_of_a_sentence_gets_company_and_a_brief_word_gets_time():
    cut = cues(Turn(None, (timed(Block("then we rowed on " * 4 + "and on and on home."), pace=0.25),)))
    assert len(cut) == 2 and len(cut[1][2].split()) > 4
    words = [TimedWord(0, 2, 1, 1.125)]
    assert cues(make_turn("oh", words=words)) == [(1, 1.5, "oh")]
    assert cues(make_turn("oh", words=words), make_turn("yes", begins=1.25))[0] == (1, 1.25, "oh")


def test_an_english_word_in_a_long_run_with_chinese_is_not_cut():
    texts = [text for _, _, text in cues(make_turn("東京" + ".everywhere" * 30, None, 0, 60))]
    assert len(texts) > 1 and sum(text.count("everywhere") for text in texts) == 30
