"""How well the shipped weights tell fillers, repeats and crutches from words that are meant."""

import pytest

from engine.transcript.blocks import make_turn
from engine.transcript.features import ENGINE_FEATURES, Preset
from engine.transcript.model import Transcript
from tests.engine.restore.restoring import TALK, bare, restored


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("um i think we we should go", "I think we should go."),
        ("Um, we should go.", "We should go."),
        ("I think, uh, that it works.", "I think that it works."),
        ("We left early, um. It was raining.", "We left early. It was raining."),
        ("It was in the, in the kitchen.", "It was in the kitchen."),
        ("I wa- I wanted to see Paris.", "I wanted to see Paris."),
        ("If it rains, uh, we stay at home.", "If it rains, we stay at home."),
        ("It was my great, great uncle's farm.", "It was my great, great uncle's farm."),
        ("He didn't want to do that. That was it.", "He didn't want to do that. That was it."),
        ("We had had a very, very long day.", "We had had a very, very long day."),
        ("So where were we? I think we were in Leeds.", "So where were we? I think we were in Leeds."),
        (TALK, TALK),
    ],
)
def test_words_go_and_the_marks_around_them_come_out_right(given, expected):
    assert restored(given, features=ENGINE_FEATURES) == expected


@pytest.mark.parametrize("answer", ["Só um.", "Um neun.", "Er schläft noch."])
def test_a_foreign_word_that_is_spelt_like_a_filler_stays(answer):
    asked = make_turn("And what did she say to you when you came in?", "Ana")
    given = Transcript((asked, make_turn(answer, "Ben")))
    assert restored(given, features=Preset.CLEAN.features).endswith(f"|{answer}")


def test_a_term_of_the_glossary_is_no_filler():
    given = "he studied at um for three years"
    assert "UM" in restored(given, features=Preset.CLEAN.features, glossary=("UM",))


CRUTCHES = {
    "It was, you know, a hard year.": "you know",
    "You know, we never went back.": "you know",
    "We had no money, you know, and the rent was due.": "you know",
    "and then you know the boat came in": "you know",
    "I mean, it was the only shop in town.": "i mean",
    "She was, I mean, she was furious.": "i mean",
    "It took, like, three hours to get there.": "like",
    "And he was, like, really tired.": "like",
    "We were sort of waiting for a sign.": "sort of",
    "I just kind of gave up on it.": "kind of",
    "It's kind of hard to explain.": "kind of",
    "so we were you know trying to keep it open": "you know",
}
MEANT = {
    "Do you know him?": "you know",
    "do you know where the station is": "you know",
    "You know that I can't swim.": "you know",
    "How did you know my name?": "you know",
    "As you know, the mill closed in May.": "you know",
    "The mill, as you know, closed in May.": "you know",
    "so what will you do now and do you know ana": "you know",
    "I said it, and I mean it.": "i mean",
    "That is not what I mean.": "i mean",
    "I like the new harbour.": "like",
    "It looks like a good plan.": "like",
    "What kind of boat was it?": "kind of",
    "That was very kind of you.": "kind of",
    "We don't sell that sort of thing.": "sort of",
}


def share_kept(cases, features=Preset.CLEAN.features):
    return sum(phrase in bare(restored(text, features=features)) for text, phrase in cases.items()) / len(
        cases
    )


def test_most_crutches_go_and_nearly_all_phrases_that_are_meant_stay():
    assert share_kept(CRUTCHES) <= 0.25
    assert share_kept(MEANT) >= 0.9
    assert share_kept(CRUTCHES, Preset.VERBATIM.features) == 1


def test_you_know_is_only_offered_where_no_comma_of_the_text_parts_it_from_a_clause():
    assert (
        bare(restored("you know it was illegal", features=Preset.CLEAN.features)) == "you know it was illegal"
    )


def test_words_said_again_at_a_captions_false_stop_stay_in_their_sentence():
    given = "I can start letting people in if that's. That's useful."
    assert restored(given, features=Preset.CLEAN.features).endswith(" if that's useful.")
