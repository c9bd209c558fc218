"""How scores become suggestions. The scores are made up."""

import re

import pytest

from engine.transcript.features import DEFAULT_FEATURES, Feature
from engine.transcript.model import Position
from tests.engine.restore.made_up import steered, use_random_scores
from tests.engine.restore.restoring import (
    TALK,
    bare,
    restore,
    restored,
    suggestions_of,
    text_of,
    warnings_for,
)

MARKS_AND_CAPITALS = {Feature.COMMAS, Feature.PERIODS, Feature.QUESTIONS, Feature.CAPITALS}


@pytest.fixture(params=range(3))
def any_scores(request, monkeypatch):
    use_random_scores(monkeypatch, request.param)


@pytest.mark.parametrize("text", [TALK, " ".join([TALK] * 5)], ids=["one stretch", "several"])
def test_the_marks_and_capitals_that_a_tagger_is_sure_of_are_suggested(text):
    assert text_of(steered(bare(text), text, MARKS_AND_CAPITALS)) == text


def test_a_sentence_starts_with_a_capital_though_the_tagger_wants_none():
    assert text_of(steered("we left it rained", "we left. it rained.")) == "We left. It rained."


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        (DEFAULT_FEATURES, "Well, what do you want?"),
        (DEFAULT_FEATURES - {Feature.QUESTIONS}, "Well, what do you want."),
        ({Feature.QUESTIONS}, "well what do you want?"),
        ({Feature.COMMAS}, "well, what do you want"),
    ],
)
def test_only_the_chosen_features_are_suggested(features, expected):
    assert text_of(steered("well what do you want", "Well, what do you want?", features)) == expected


def test_a_least_confidence_only_filters_the_suggestions(monkeypatch):
    def found(least):
        use_random_scores(monkeypatch, seed=0)
        return suggestions_of(restore(bare(TALK), min_confidence=least))

    assert found(0.9) == [item for item in found(0) if item.confidence >= 0.9] != found(0)


def test_a_selection_changes_nothing_outside_it():
    wanted = "We met in Paris on Monday and then we went to London on Friday."
    result = steered(bare(wanted), wanted, within=(Position(0, 0, 10), Position(0, 0, 25)))
    assert text_of(result) == "we met in Paris on Monday and then we went to london on friday"


def test_the_glossary_outranks_the_taggers_case():
    wanted = "Devries met the blue harbour trust."
    result = steered(bare(wanted), wanted, glossary=("deVries", "Blue Harbour Trust"))
    assert text_of(result) == "deVries met the Blue Harbour Trust."


@pytest.mark.parametrize(
    "kept",
    [
        "£75",
        "7.25%",
        "09:45",
        "< .05",
        "$.50",
        ".NET",
        ".gitignore",
        "example.com/x_Y",
        "ann@example.org",
        "[inaudible 1:02]",
        "#keepitsimple",
        "`i use gofmt on monday`",
        "Привет",
    ],
)
def test_figures_addresses_tags_and_other_scripts_pass_through(any_scores, kept):
    assert kept in restored(f"and then we saw {kept} on the screen")


def test_no_mark_lands_inside_a_word(any_scores):
    text = restored("a well-known café in málaga 🙂 with full-time staff", features=MARKS_AND_CAPITALS)
    assert bare(text) == "a well-known café in málaga 🙂 with full-time staff"
    assert not re.search(r"\w[,.?]\w", text)


@pytest.mark.parametrize(
    "given", ["methylprednisolone oxcarbazepine " * 200, f"{bare(TALK)} " * 90 + "goodbye"]
)
def test_long_words_and_long_texts_keep_every_word(any_scores, given):
    assert bare(restored(given, features=MARKS_AND_CAPITALS)).split() == given.split()


def test_no_word_goes_unasked(any_scores):
    assert bare(restored("uh mm-hmm i i guess so", features=MARKS_AND_CAPITALS)) == "uh mm-hmm i i guess so"


@pytest.mark.parametrize(
    "given",
    [
        "vi pratade länge om den nya bron i går och ingen visste varför den var stängd",
        "བཀྲ་ཤིས་བདེ་ལེགས། " * 9,
    ],
)
def test_another_language_gets_a_warning(given):
    assert ["English" in warning for warning in warnings_for(given)] == [True]
    assert warnings_for(bare(TALK)) == []
