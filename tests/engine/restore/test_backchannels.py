"""A listener's murmur goes from the midst of a story, and an answer never does."""

import random
from dataclasses import replace

import pytest

from engine.restore.request import Request
from engine.transcript import review
from engine.transcript.document import Document
from engine.transcript.features import Feature, Preset
from engine.transcript.model import MarksBy
from engine.transcript.stops import stops_in
from engine.transcript.stories import with_stories_joined
from engine.transcript.suggestion import State
from tests.engine.restore.made_up import steered, use_random_scores
from tests.engine.restore.restoring import engine, said, text_of

READABLE = Preset.READABLE.features
STORY = "My father worked at the mill all his life."


def read(transcript):
    return text_of(with_stories_joined(transcript, READABLE))


def restored(text, language="en"):
    return steered(text, features=READABLE, language=language)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (f"{STORY}|Mm-hmm.|Then it closed.", f"{STORY} Then it closed."),
        (f"{STORY}|Yeah.|It closed.|Oh, okay.|We left.", f"{STORY} It closed. We left."),
        ("We went down to the|Yes.|office at noon.", "We went down to the office at noon."),
        ("We went down to the-|Right.|... office at noon.", "We went down to the office at noon."),
    ],
)
def test_a_story_is_one_turn_again(given, expected):
    assert read(restored(given)) == expected


def test_a_stuttered_verb_is_not_taken_for_a_question():
    told = "My husband, he was, was out of work and"
    assert read(restored(f"{told}|Mm-hmm.|we had to move.")) == f"{told} we had to move."


def test_a_german_story_is_one_turn_again_and_a_german_answer_stays():
    assert read(restored("Ich war dort.|Mhm.|Es war kalt.", "de")) == "Ich war dort. Es war kalt."
    assert read(restored(asked := "Ich nehme an, Sie waren dort.|Mhm.|Es war kalt.", "de")) == asked


@pytest.mark.parametrize(
    "given",
    [
        f"{STORY}|Mm-mm.|Then it closed.",
        f"{STORY}|Yeah?|Then it closed.",
        f"{STORY}|Yes.|Then it closed.",
        f"{STORY}|Mm-hmm.|Thanks. It closed.",
        f"{STORY}|Mm-hmm. (laughs)|Then it closed.",
        f"{STORY}|Mm-hmm.",
        "So the mill closed.|Mm-hmm.|And the shop too.",
        "The pain is in the left leg or the|Right.|and it started at night.",
        "I came to the church and I turned|Right.|and then I saw the lorry.",
        "I heard the mill closed.|Yeah.|And when was that?",
    ],
)
def test_a_murmur_that_may_say_something_stays(given):
    assert read(restored(given)) == given


QUESTIONS = [
    "Did you sign it?",
    "Was it signed in May?",
    "It was in May?",
    "was it signed in may",
    "did the manager sign it",
    "so you signed it",
    "we met in may right",
    "i take it the money was paid",
    "is it okay if i switch this on",
    "i would like to record our talk",
    "i need your consent for that",
    "please say so if that is fine",
    "Did we sign it? The lease, I mean.",
]


@pytest.mark.parametrize("seed", range(4))
def test_an_answer_never_goes_whatever_the_taggers_say(monkeypatch, seed):
    """The law: a murmur after a question or a request stays, with or without the question mark."""
    use_random_scores(monkeypatch, seed)
    chance, texts = random.Random(seed), []
    for question in QUESTIONS * 4:
        lead = chance.choice(["", f"{STORY} ", f"{STORY} {STORY} {STORY} And "])
        texts += lead + question, chance.choice(["mm hmm", "Yeah.", "okay", "Uh-huh.", "sure", "mm"])
    given = said(*texts, STORY, marks_by=MarksBy.PERSON)
    result = engine().restore(given, Request(READABLE))
    assert Feature.BACKCHANNELS not in result.features


def test_rejecting_gives_back_the_turns_with_their_times_and_lasts():
    given = said("We went down to the-", "Right.", "... office at noon.", marks_by=MarksBy.PERSON)
    timed = (replace(turn, begins=at * 5.0, ends=at * 5.0 + 4) for at, turn in enumerate(given.turns))
    given = replace(given, turns=tuple(timed))
    document = Document(restored(given), READABLE)
    (joined,) = with_stories_joined(document.transcript, READABLE).turns
    assert (joined.begins, joined.ends) == (0, 14)
    assert document.tally.stops(READABLE) == 1

    (stop,) = stops_in(document.block(1, 0), READABLE, 1, 0)
    document.apply(review.decide(document, stop, State.REJECTED))
    again = with_stories_joined(restored(document.transcript), READABLE)
    assert text_of(again) == text_of(given)
    assert [(turn.speaker, turn.begins, turn.ends) for turn in again.turns] == [
        (turn.speaker, turn.begins, turn.ends) for turn in given.turns
    ]


def test_accepting_a_murmur_accepts_the_removal_of_the_signs_around_it():
    document = Document(restored("We went down to the-|Right.|... office at noon."), READABLE)
    document.apply(review.decide_all(document, State.ACCEPTED))
    assert not document.tally.any_pending
    assert read(document.transcript) == "We went down to the office at noon."
