from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import DamerauLevenshtein

from engine.evaluation.comparison import compare_texts, compare_transcripts
from engine.evaluation.counts import calibration_error
from engine.evaluation.results import EngineResult
from engine.evaluation.stripping import StripOptions, strip_reference
from engine.transcript.blocks import make_turn
from engine.transcript.features import Feature
from engine.transcript.model import Transcript
from engine.transcript.suggestion import Suggestion

WORDS, EVERYTHING = StripOptions(), StripOptions(everything=True)


def compared(reference, output, stripping=WORDS, **options):
    sample = strip_reference(Transcript((make_turn(reference),)), stripping)
    return compare_texts(sample.given.turns[0].text, sample.expected, output, stripping, **options)


def outcomes(comparison):
    return {name: (each.right, each.extra, each.missed) for name, each in comparison.counts.items()}


def test_each_class_is_counted_as_worked_out_by_hand():
    comparison = compared("Yes, we met Ann. Did you? No, never.", "Yes, we, met ann, did you. No never.")
    assert outcomes(comparison) == {
        "comma": (1, 2, 1),
        "period": (1, 1, 1),
        "question": (0, 0, 1),
        "all marks": (2, 3, 3),
        "capital": (2, 0, 2),
    }
    comma, marks = comparison.counts["comma"], comparison.counts["all marks"]
    assert (comma.accuracy, comma.precision, comma.recall, comma.f1) == pytest.approx((62.5, 100 / 3, 50, 40))
    assert (marks.accuracy, marks.support) == (50, 5)
    assert comparison.confusion.tolist() == [[2, 1, 0, 0], [1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 0]]
    assert comparison.distance == 6


def test_a_wrong_space_shifts_nothing():
    found = outcomes(compared("We're here, in York.", "W e're here,InYork.", EVERYTHING))
    assert found["space"] == (1, 1, 2)
    assert found["all marks"] == (2, 0, 0)
    assert found["apostrophe"] == (1, 0, 0)
    assert found["capital"] == (1, 1, 1)


def test_a_capital_is_a_words_first_upper_case_letter():
    assert outcomes(compared("The BBC iPhone.", "The Bbc Iphone."))["capital"] == (2, 1, 1)


def test_an_uncased_reference_has_no_capitals_to_get_wrong():
    comparison = compared("so, we left.", "So, we left.")
    assert "capital" not in comparison.counts
    assert comparison.distance == 0


def test_a_mark_that_was_never_taken_out_earns_nothing():
    assert outcomes(
        compared("Dr. Li has 1,000 in the U.S., I hear.", "dr. li has 1,000 in the u.s., i hear")
    )["all marks"] == (1, 0, 1)


def test_with_questions_off_a_period_is_right_for_a_question():
    assert outcomes(compared("Did it? Yes, it did.", "did it. yes it did.", features={Feature.PERIODS})) == {
        "period": (2, 0, 0),
        "all marks": (2, 0, 0),
    }


def test_each_suggested_mark_is_judged_at_its_own_place():
    sample = strip_reference(
        Transcript((make_turn("Oh, 5%."), make_turn("Go on?"))), StripOptions(keep_turns=True)
    )
    marks = [
        (Suggestion(Feature.COMMAS, 2, "", ",", 0.95), Suggestion(Feature.PERIODS, 5, "", ".", 0.91)),
        (Suggestion(Feature.PERIODS, 5, "", ".", 0.6),),
    ]
    turns = (
        replace(turn, blocks=(replace(turn.blocks[0], suggestions=own),))
        for turn, own in zip(sample.given.turns, marks, strict=True)
    )
    comparison = compare_transcripts([sample], [Transcript(tuple(turns))], StripOptions(keep_turns=True))
    assert comparison.proposals == ((0.95, True), (0.91, True), (0.6, False))
    assert comparison.calibration_error == pytest.approx(100 * (2 * 0.07 + 0.6) / 3)


def test_a_calibrated_engine_has_no_calibration_error():
    assert calibration_error([(0.75, True)] * 3 + [(0.75, False), (1.0, True)]) == pytest.approx(0)
    assert calibration_error([]) is None


def punctuated(words, random, rate):
    return " ".join(word + random.choice(",.?") * (random.random() < rate) for word in words)


@pytest.mark.parametrize("seed", range(10))
def test_the_distance_summed_over_stretches_is_that_of_the_whole(seed):
    random = Random(seed)
    words = random.choices(["we", "a", "Anna", "the", "restored", "see", "it"], k=400)
    reference = punctuated(words, random, 0.15)
    rest = "".join(letter + " " * (random.random() < 0.2) for letter in "".join(words[200:]).lower())
    output = punctuated(words[:200] + rest.split(), random, 0.15)
    assert compared(reference, output, EVERYTHING).distance == DamerauLevenshtein.distance(reference, output)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.text(st.sampled_from("aBİß5 .,?'-—…$%\"(\n\u0301中") | st.characters()), st.booleans(), st.booleans()
)
def test_a_perfect_restorer_makes_no_error_on_any_text(text, keep_turns, everything):
    stripping = StripOptions(keep_turns, everything)
    sample = strip_reference(Transcript((make_turn(text), make_turn("So, yes."))), stripping)
    bare = "\n".join(turn.text for turn in sample.given.turns)
    perfect = compare_texts(bare, sample.expected, sample.expected, stripping)
    assert perfect.distance == 0
    assert not any(counts.errors for counts in perfect.counts.values())
    idle = compare_transcripts([sample], [sample.given], stripping)
    assert idle.counts["all marks"].missed == perfect.counts["all marks"].right
    assert not any(counts.right or counts.extra for name, counts in idle.counts.items() if name != "capital")


def test_an_interval_holds_the_score_and_narrows_with_more_text():
    def result(size, rate=0.3):
        random = Random(0)
        pairs = [("word,", "word" if random.random() < rate else "word,") for _ in range(size)]
        return EngineResult("", [compared(*(" ".join(side) for side in zip(*pairs, strict=True)))])

    short, long = result(200), result(3200)
    low, high = short.interval("comma", "recall")
    assert low < short.counts["comma"].recall < high
    # A share of 0.7 among 200 has a standard error of 3.2 points.
    assert high - low == pytest.approx(2 * 1.96 * 3.2, rel=0.25)
    narrow = long.interval("comma", "recall")
    assert narrow[1] - narrow[0] == pytest.approx((high - low) / 4, rel=0.35)
    assert short.gain_interval(result(200), "comma") == (0, 0)
    assert short.gain_interval(result(200, rate=0.4), "comma")[0] > 0
