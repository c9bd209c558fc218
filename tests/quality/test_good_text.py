"""How well the shipped weights leave good text alone, and restore speech that only looks like it."""

import re
from dataclasses import replace

import pytest

from engine.formats.readers.registry import parse_text
from engine.transcript.model import MarksBy, Position
from tests.engine.restore.restoring import (
    TALK,
    bare,
    restore,
    said,
    suggestions_of,
    text_of,
)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("WE LOCKED THE GATE\nTHEN WE LEFT", r"We locked the gate\.?,?\n[Tt]hen we left\."),
        ("we locked the gate\n\nthen we left", r"We locked the gate\.?,?\|[Tt]hen we left\."),
        ("- did you lock the gate\n- yes i did that", r"- Did you lock the gate\?\n- Yes, I did that\."),
        ("we drove (.) to the coast", r"We drove \(\.\) to the coast\."),
        ("I dont know. It cant be true.", r"I don't know\. It can't be true\."),
        ("They met in june. Then we flew to paris.", r"They met in June\. Then we flew to Paris\."),
        ("why is that customer id not showing up", r"(?i)why is that customer\W+id\b.*"),
        ("the couple wed secretly in may", r"The couple wed secretly .*"),
        ("they wed in may and she didn't mind", r"They wed in .*"),
    ],
)
def test_speech_that_only_looks_like_good_text_is_still_restored(given, expected):
    assert re.fullmatch(expected, text_of(restore(parse_text(given).transcript)))


@pytest.mark.parametrize(
    "given",
    [
        "We had two choices.\n\na) mend the roof\nb) sell the barn\n\nThe last winter\n\nWe sold it.",
        "It was a REALLY BIG HOUSE for two people, and we were glad to leave it.",
        'She liked to say "wer rastet, der rostet" whenever we sat down in the kitchen for a cup of tea.',
        "They were wed in spring. It was his wont to wear a hat.",
        "On a mis du mastic sur la feuillure. Après, la feuillure sèche pendant deux jours.",
    ],
)
def test_good_text_gets_no_suggestion(given):
    opened = parse_text(given).transcript
    assert text_of(restore(opened)) == given.replace("\n\n", "|")


def test_a_transcriber_who_leaves_murmurs_small_is_not_corrected():
    assert suggestions_of(restore(said(*["We moved to the coast in May.", "mm-hmm."] * 3))) == []


@pytest.mark.parametrize("between", ["Did you sign it?", "Tell me if you signed it."])
def test_an_answer_opens_a_sentence_though_the_speakers_last_trailed_off(between):
    assert text_of(restore(said("I thought that perhaps—", between, "no"))).endswith("|No.")


def test_a_sentence_goes_on_across_a_listeners_yeah():
    assert text_of(restore(said("we went to the", "yeah", "shop for some milk"))).endswith(
        "|shop for some milk."
    )


def test_a_recognisers_murmur_is_put_together():
    assert text_of(restore(said("Did you go?", "Mm. Hmm.", marks_by=MarksBy.RECOGNISER))).endswith("|Mm hmm.")


def test_an_index_has_no_say_in_whose_marks_the_speech_has():
    index = "\n".join(
        f"{word} {page}:{page % 25} {page + 7}:3" for page, word in enumerate(bare(TALK).split() * 9)
    )
    given = said(f"{TALK}\n{index}")
    assert suggestions_of(restore(given)) == []


def test_a_list_passes_through_in_a_selection_far_into_a_turn():
    text = f"{' '.join([TALK] * 20)}\n1. feed the hens\n2. lock the gate\nthen we flew to paris"
    blocks = said(text).turns[0].blocks
    within = (Position(0, len(blocks) - 1, 0), Position(0, len(blocks) - 1, len(blocks[-1].text)))
    result = text_of(restore(said(text), within=within))
    assert result.endswith("\n1. feed the hens\n2. lock the gate\nThen we flew to Paris.")


def test_a_contraction_that_fits_gets_its_apostrophe():
    result = text_of(restore("i said wed better go but she wont come so ill stay and no i cant")).lower()
    assert re.findall(r"\w+'\w+", result) == ["we'd", "won't", "i'll", "can't"]


@pytest.mark.parametrize(
    "lines",
    [
        "she left school in 1948\nwe met in 1953\nthe shop closed in 1980",
        "HE RETIRED AT 60\nI RETIRED AT 62\nSHE RETIRED AT 65",
        "- have you seen my keys\n- no\n- they were on the table\n- look again",
        "so - um - right\nwell - no\nokay - fine",
        "1 where did you grow up\n2 in a village\n3 did you like it",
    ],
)
def test_every_line_of_speech_that_looks_like_a_list_is_restored(lines):
    for line in text_of(restore(parse_text(lines).transcript)).split("\n"):
        assert re.fullmatch(r"(- |\d )?[A-Z].*", line)
        assert not line.isupper()


def test_numbers_that_are_said_are_not_taken_for_those_of_items():
    assert text_of(restore("2 of us stayed behind\n3 days later we left")).endswith(" we left.")
    assert text_of(restore(said("30 or was it more", "31 i think"))).endswith("I think.")


@pytest.mark.parametrize(
    "given",
    [
        "We lived in Goole. My uncle was a docker, and he never missed a shift.",
        "The roof fell in. [neighbour's name] called the fire brigade.",
        "The reading was one oh two point six.",
        "Her number is five five nine nine oh oh three.",
        "I mean no offence.",
    ],
)
def test_a_persons_sentence_keeps_its_sense(given):
    assert text_of(restore(given)) == given


def test_a_turn_that_takes_up_a_broken_sentence_stays_small():
    assert suggestions_of(restore(said("No. I never sold it.", "But you had--", "--meant to, yes."))) == []


def test_a_german_murmur_has_no_comma_inside():
    given = replace(said("warst du schon einmal dort", "mh mh"), language="de")
    assert text_of(restore(given)).endswith("|Mh mh.")
