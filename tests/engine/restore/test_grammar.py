"""Grammar's logic on made-up probabilities, so that new weights change none of these tests."""

import random
import re
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from engine.restore.grammar.tags import CHANGES, INSERTIONS, KEEP, REMOVE
from engine.restore.pipeline import Pipeline
from engine.restore.request import Request
from engine.text.inflections import Form, Inflections
from engine.transcript import review
from engine.transcript.blocks import make_turn
from engine.transcript.document import Document
from engine.transcript.features import ALL_FEATURES, DEFAULT_FEATURES, Feature, Preset
from engine.transcript.model import Block, Position, Transcript, Turn
from engine.transcript.suggestion import State
from resources import resource
from tests.engine.restore.restoring import engine, said, suggestions_of, text_of

GRAMMAR = frozenset({Feature.GRAMMAR})


@cache
def inflections():
    return Inflections.load(resource("grammar"))


def pipeline(choose):
    """`choose` gives a token's change, and the word that is missing after it."""

    def probabilities(blocks):
        for block in blocks:
            changes, insertions = zip(*map(choose, block.tokens), strict=True)
            yield [
                (
                    np.eye(len(CHANGES))[[CHANGES.index(it) for it in changes]],
                    np.eye(len(INSERTIONS))[[INSERTIONS.index(it) for it in insertions]],
                )
            ]

    tagger = SimpleNamespace(
        probabilities=probabilities, inflections=inflections(), predictor=SimpleNamespace(take_warnings=tuple)
    )
    return Pipeline(lambda: engine().engine, open_grammar=lambda: tagger)


def repaired(given, changes={}, after={}, features=GRAMMAR, **request):  # noqa: B006
    tagger = pipeline(lambda token: (changes.get(token.lower(), KEEP), after.get(token.lower(), KEEP)))
    return tagger.restore(said(given) if isinstance(given, str) else given, Request(features, **request))


@pytest.mark.parametrize(
    ("given", "changes", "after", "expected"),
    [
        ("She go home.", {"go": Form.THIRD_PERSON}, {}, "She goes home."),
        ("The childs goed.", {"childs": Form.PLURAL, "goed": Form.PAST}, {}, "The children went."),
        ("Is they here?", {"is": "are"}, {}, "Are they here?"),
        ("Went home.", {}, {"\n": "I"}, "[I] went home."),
        ("Car is red.", {}, {"\n": "the"}, "[The] car is red."),
        ("We live in Netherlands.", {}, {"in": "the"}, "We live in [the] Netherlands."),
        ("He not here.", {}, {"he": "is"}, "He [is] not here."),
        ("The life is short.", {"the": REMOVE}, {}, "Life is short."),
        ("We left the Japan.", {"the": REMOVE}, {}, "We left Japan."),
    ],
)
def test_a_tag_becomes_a_small_repair(given, changes, after, expected):
    assert text_of(repaired(given, changes, after)) == expected


@pytest.mark.parametrize(
    ("given", "changes", "after"),
    [
        ("We drove home.", {"drove": REMOVE, "home": "the"}, {}),
        ("It rose by 5% then.", {"by": "from"}, {}),
        ("It fell from ten then.", {"from": "by"}, {}),
        ("At the Bank of England.", {"of": "in"}, {}),
        ("Mark came late.", {"mark": Form.PLURAL}, {}),
        ("we met walker in london", {"walker": Form.PLURAL}, {}),
        ("Only a few came.", {"a": REMOVE}, {}),
        ("So [inaudible] went home.", {}, {"[inaudible]": "I"}),
        ("We wait- we left.", {"wait": Form.PAST}, {}),
    ],
)
def test_a_tag_that_could_alter_the_meaning_is_dropped(given, changes, after):
    assert text_of(repaired(given, changes, after)) == given


def test_no_repair_touches_a_name_a_figure_or_a_negation_and_all_can_be_rejected():
    protected = (
        "Mark Rose Walker NASA iPhones 12 $5 twenty seven third hundreds not never don't nothing no".split()
    )
    plain = "the a of to in is was go walk houses left we it um , .".split()
    chance, changed = random.Random(0), 0
    tagger = pipeline(
        lambda _: (chance.choice(CHANGES[:9] * 3 + CHANGES), chance.choice((KEEP,) * 60 + INSERTIONS))
    )
    for _ in range(60):
        words = [chance.choice(chance.choice([protected, plain, plain])) for _ in range(30)]
        given = said(re.sub(r" (?=[,.])", "", "So " + " ".join(words)))
        restored = tagger.restore(given, Request(chance.choice([GRAMMAR, ALL_FEATURES])))
        for item in suggestions_of(restored):
            if item.feature is Feature.GRAMMAR:
                changed += 1
                assert set(protected).isdisjoint(f"{item.original} {item.proposed}".split())
        document = Document(restored, ALL_FEATURES)
        document.apply(review.decide_all(document, State.REJECTED))
        assert text_of(document.transcript) == text_of(given)
    assert changed > 200


def test_a_term_of_the_glossary_is_not_repaired():
    result = repaired(
        "We use the tool and the brush.", dict.fromkeys(["tool", "brush"], Form.PLURAL), glossary=("brush",)
    )
    assert text_of(result) == "We use the tools and the brush."


def test_an_added_word_takes_the_capital_that_the_engine_suggests():
    result = repaired("car is in the garage now", after={"\n": "the"}, features=DEFAULT_FEATURES | GRAMMAR)
    assert text_of(result) == "[The] car is in the garage now."


@pytest.mark.parametrize("state", [State.ACCEPTED, State.REJECTED])
def test_a_decided_repair_does_not_come_back_in_any_shape(state):
    tags = {"changes": {"the": REMOVE, "go": Form.PAST}, "after": {"want": "to"}}
    document = Document(repaired("We go and want see all the life.", **tags), GRAMMAR)
    document.apply(review.decide_all(document, state))
    assert [item.state for item in suggestions_of(repaired(document.transcript, **tags))] == [state] * 3


def test_a_word_in_brackets_is_not_added_again():
    assert text_of(repaired("[I] went home.", after={"\n": "I"})) == "[I] went home."


def test_only_english_turns_are_repaired():
    texts = (
        "She want a house, and she want it very soon.",
        "Ik ga naar huis, want het is al heel erg laat geworden.",
    )
    result = repaired(Transcript(tuple(map(make_turn, texts))), {"want": Form.THIRD_PERSON})
    assert text_of(result).split("|") == ["She wants a house, and she wants it very soon.", texts[1]]


def test_a_turn_is_not_taken_to_start_anew_in_its_second_block():
    given = Transcript((Turn(None, (Block("Went out and then we "), Block("came back."))),), language="en")
    assert text_of(repaired(given, after={"\n": "I"})) == "[I] went out and then we came back."


def test_only_the_selection_is_repaired():
    within = Position(0, 0, 8), Position(0, 0, 18)
    assert text_of(repaired("She go. He go too.", {"go": Form.PAST}, within=within)) == "She go. He went too."


@pytest.mark.parametrize("preset", Preset)
def test_no_preset_loads_the_tagger(preset):
    without_tagger = Pipeline(lambda: engine().engine, open_grammar=pytest.fail)
    assert text_of(without_tagger.restore(said("She go home."), Request(preset.features))) == "She go home."
