import numpy as np
import pytest

from engine.audio.alignment import forced
from engine.audio.alignment.emissions import emissions
from engine.audio.asr.transcriber import Transcriber
from engine.audio.catalogue import ALIGNER, WHISPERS
from engine.audio.decoding import probe
from engine.formats.projects.project import Project
from engine.models.hub import download
from engine.progress import ignore
from engine.text.spoken_forms import spoken
from engine.transcript.blocks import join, make_turn
from engine.transcript.model import Transcript
from engine.transcript.timing import word_at
from engine.workflow.alignment import Align
from engine.workflow.steps import Plan
from tests.engine.audio.sounds import said, speech, wav

LINES = (1, 3, 10, 11, 12, 9)


@pytest.fixture(scope="module")
def heard(tmp_path_factory):
    """What the real model makes of six lines, which fill more than one of its windows."""
    sound, starts = speech(*LINES)
    recording = probe(wav(tmp_path_factory.mktemp("sound") / "a.wav", sound))
    assert recording.duration > 18
    return emissions(recording, download(ALIGNER), "cpu", ignore), starts


def aligned(texts, letters):
    result = forced.timed(Transcript(tuple(map(make_turn, texts))), letters)
    assert [turn.text for turn in result.turns] == list(texts)
    return result


def beginnings(transcript):
    return [turn.begins for turn in transcript.turns]


def test_every_word_is_timed_in_order_and_each_line_begins_with_its_sound(heard):
    letters, starts = heard
    result = aligned([said(number) for number in LINES], letters)
    assert beginnings(result) == pytest.approx(starts, abs=0.2)
    assert forced.untimed_words(result) == 0
    words = [word for turn in result.turns for word in join(turn.blocks).words]
    times = [time for word in words for time in (word.begins, word.ends)]
    assert times == sorted(times)


def test_a_turn_in_another_language_is_passed_over_and_a_transcript_in_one_goes_to_whisper(heard):
    letters, starts = heard
    german = "Wir haben gestern lange über die neue Brücke gesprochen."
    result = aligned([said(3), german, said(12)], letters)
    assert beginnings(result) == [pytest.approx(starts[1], abs=0.2), None, pytest.approx(starts[4], abs=0.2)]
    assert forced.untimed_words(result) == 0
    text = Transcript((make_turn(german),))
    assert Align(Plan(Transcriber("tiny"))).models(Project(text, text)) == [WHISPERS["base"]]


def test_a_numeral_is_timed_as_its_word_is(heard):
    spelt, written = (aligned([said(*LINES).replace("forty", form)], heard[0]) for form in ("forty", "40"))
    times = [[word.begins for word in each.turns[0].blocks[0].words] for each in (spelt, written)]
    assert times[0] == times[1]


def test_speech_that_the_text_lacks_is_passed_over(heard):
    letters, starts = heard
    result = aligned([said(3), said(12)], letters)
    assert beginnings(result) == pytest.approx([starts[1], starts[4]], abs=0.2)


def test_text_that_the_recording_lacks_gets_no_times(heard):
    letters, starts = heard
    extra = "this paragraph was added by the typist afterwards and nobody ever spoke a word of it"
    texts = [said(number) for number in LINES]
    result = aligned([extra, *texts[:3], extra, *texts[3:], extra], letters)
    assert beginnings(result) == pytest.approx([None, *starts[:3], None, *starts[3:], None], abs=0.2)


def test_the_spoken_word_is_found_however_many_unspoken_turns_follow_it(heard):
    letters, starts = heard
    result = aligned([said(1), *["a remark that the typist added afterwards"] * 6, said(*LINES[1:])], letters)
    turn, _, word = word_at(result.turns, starts[0] + 0.1)
    assert (turn, word.start) == (0, 0)


def test_a_turn_may_run_on_past_the_next_speakers_words(heard):
    letters, starts = heard
    first, second = aligned([said(1, 3, 11), said(10), said(12, 9)], letters).turns[:2]
    resumed = first.blocks[0].words[len(said(1, 3).split())]
    assert [second.begins, resumed.begins] == pytest.approx(starts[2:4], abs=0.2)


def test_notes_marks_and_other_scripts_do_not_disturb_the_words(heard):
    letters, starts = heard
    texts = [f"[door slams] — {said(number).upper()} 東京 🙂!" for number in LINES]
    assert beginnings(aligned(texts, letters)) == pytest.approx(starts, abs=0.2)


def test_a_long_recording_keeps_in_step_to_its_end(heard):
    letters, starts = heard
    result = aligned([said(number) for number in LINES] * 12, np.tile(letters, (12, 1)))
    wanted = [start + copy * len(letters) / 50 for copy in range(12) for start in starts]
    assert beginnings(result) == pytest.approx(wanted, abs=0.2)


def test_the_transcript_of_another_recording_is_refused(heard):
    other = make_turn("quarterly revenue grew despite higher shipping costs across european markets")
    assert forced.timed(Transcript((other,)), heard[0]) is None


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
    assert spoken(written) == words.upper().split()
