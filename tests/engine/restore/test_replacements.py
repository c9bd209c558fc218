import random
import re

import pytest
from num2words import num2words

from engine.restore.decode.numbers import SpokenNumber, in_figures
from engine.transcript import review
from engine.transcript.document import Document
from engine.transcript.features import ALL_FEATURES, DEFAULT_FEATURES, Feature
from engine.transcript.model import Block, Transcript, Turn
from engine.transcript.suggestion import State
from tests.engine.restore.made_up import steered
from tests.engine.restore.restoring import suggestions_of, text_of

LISTED = (
    ("gonna", "going to"),
    ("'cause", "because"),
    ("in grid", "Ingrid"),
    ("we'll", "we will"),
    ("in grid square", "in square"),
)


def restored(*texts, **request):
    return text_of(steered(*texts, **request))


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("in twenty nineteen", "in 2019"),
        ("in nineteen oh five", "in 1905"),
        ("by twenty thirty", "by 2030"),
        ("the nineteen eighties", "the 1980s"),
        ("two thousand and five", "2005"),
        ("a hundred and twenty thousand", "120,000"),
        ("between one hundred and two hundred", "between 100 and 200"),
        ("three point five percent", "3.5%"),
        ("two point oh five million", "2.05 million"),
        ("the twenty-first time", "the 21st time"),
        ("twenty, thirty", "20, 30"),
        ("point four percent", "0.4%"),
        ("twenty to thirty million", "20 to 30 million"),
        ("from nineteen ninety to nineteen ninety five", "from 1990 to 1995"),
        *((said, said) for said in ("four or five thousand", "thirty to forty thousand", "six to twelve")),
        *((said, said) for said in ("sixteen seventeen years old", "eighteen ninety nine a week")),
        *((said, said) for said in ("at one point six", "two thousand, six hundred", "forty, um, two")),
        *((said, said) for said in ("one of three", "the second", "at ten thirty", "twenty four seven")),
        *((said, said) for said in ("twenty thirty people", "a twenty second clip", "two thirds", "a tenth")),
        *((said, said) for said in ("a hundred times", "a few hundred thousand", "Ocean's Eleven")),
    ],
)
def test_a_number_is_written_in_figures_unless_it_is_small_or_could_mean_two_things(said, written):
    assert restored(f"We said {said} again.", features={Feature.NUMBERS}) == f"We said {written} again."


def test_any_whole_number_keeps_its_value():
    chance = random.Random(0)
    for _ in range(300):
        number = chance.randrange(10, 10 ** chance.randint(2, 10))
        figures, _, scale = in_figures(SpokenNumber(num2words(number).replace(",", "").split())).partition(
            " "
        )
        assert int(figures.replace(",", "")) * {"": 1, "million": 10**6, "billion": 10**9}[scale] == number


def test_a_range_changes_at_both_ends_or_neither():
    chance, changed = random.Random(0), 0
    for _ in range(300):
        low, scale = chance.randrange(1, 99), chance.choice(["", "hundred", "thousand", "million", "percent"])
        ends = [num2words(low), f"{num2words(chance.randrange(low + 1, 100))} {scale}".strip()]
        given = f"It was {chance.choice([' or ', ' to ', ' or, um, ', ', ']).join(ends)} then."
        result = text_of(steered(given, features={Feature.NUMBERS}))
        if result != given:
            changed += 1
            assert scale not in ("hundred", "thousand")
            assert int(re.findall(r"\d+", result)[0]) == low
            assert len(re.findall(r"\d+", result)) == 2
    assert changed > 100


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("Gonna call, ’cause it's gonna rain.", "Going to call, because it's going to rain."),
        ("The cause went well.", "The cause went well."),
        ("Ask in grid, in grid square six.", "Ask Ingrid, in square six."),
        ("Come in. Grid lines help.", "Come in. Grid lines help."),
        ("See gonna.com for more.", "See gonna.com for more."),
    ],
)
def test_the_users_replacements_take_whole_words_and_keep_a_capital(given, expected):
    assert restored(given, features={Feature.WORDS}, replacements=LISTED) == expected


def test_a_replacement_gets_the_capital_and_the_mark_that_its_words_would():
    assert (
        restored("gonna call in grid", "Gonna call in grid.", features=ALL_FEATURES, replacements=LISTED)
        == "Going to call Ingrid."
    )


def test_nothing_is_replaced_unasked():
    given = "We're gonna need twenty five."
    assert restored(given, features=DEFAULT_FEATURES | {Feature.DISFLUENCIES}, replacements=LISTED) == given


@pytest.mark.parametrize("state", [State.ACCEPTED, State.REJECTED])
def test_a_decided_replacement_is_not_suggested_again(state):
    request = {"features": {Feature.WORDS, Feature.NUMBERS}, "replacements": LISTED}
    doc = Document(steered("We're gonna need twenty five.", **request), ALL_FEATURES)
    doc.apply(review.decide_all(doc, state))
    assert [item.state for item in suggestions_of(steered(doc.transcript, **request))] == [state] * 2


def test_a_number_across_two_blocks_is_written_once():
    given = Transcript((Turn(None, (Block("We came in twenty "), Block("nineteen."))),))
    assert text_of(steered(given, features={Feature.NUMBERS})) == "We came in 2019."
