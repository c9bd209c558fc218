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
from tests.engine.restore.restoring import bare, suggestions_of, text_of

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
        *((said, said) for said in ("one of three", "the second", "ten thirty", "twenty four seven")),
        *((said, said) for said in ("twenty thirty people", "a twenty second clip", "two thirds", "a tenth")),
        *((said, said) for said in ("a hundred times", "a few hundred thousand", "Ocean's Eleven")),
    ],
)
def test_a_number_is_written_in_figures_unless_it_is_small_or_could_mean_two_things(said, written):
    assert restored(f"We said {said} again.", features={Feature.NUMBERS}) == f"We said {written} again."


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("by march third twenty twenty we had left", "by March 3, 2020 we had left"),
        ("on June twenty-first, two thousand and five", "on June 21, 2005"),
        ("on may second", "on May 2nd"),
        ("the fourth of July nineteen seventy six", "the 4th of July 1976"),
        ("on April first twenty five people came", "on April 1st 25 people came"),
        ("it was April first", "it was April 1st"),
        ("on March fourth two thousand workers left", "on March 4th 2000 workers left"),
        ("I made a dollar twenty five an hour", "I made $1.25 an hour"),
        ("it was a dollar five cents", "it was $1.05"),
        ("nine million in two thousand ten dollars", "9 million in 2010 dollars"),
        ("it cost me thirty pounds of muscle", "it cost me 30 pounds of muscle"),
        ("my twenty five year old son", "my 25 year old son"),
        ("the meeting is at ten thirty", "the meeting is at 10:30"),
        ("up at seven fifteen a m and in bed at eleven p m", "up at 7:15 AM and in bed at 11 PM"),
        ("it cost a dollar fifty and then more", "it cost $1.50 and then more"),
        ("the meeting is at ten, thirty", "the meeting is at 10:30"),
        ("from nine fifteen to ten twenty", "from 9:15 to 10:20"),
        ("it was six oh five in the morning", "it was 6:05 in the morning"),
        ("from two to three p.m. on Monday", "from 2 to 3 p.m. on Monday"),
        ("it cost two point five million dollars", "it cost $2.5 million"),
        ("twelve dollars and five cents each", "$12.05 each"),
        ("five euros to fifteen euros", "€5 to €15"),
        ("up ten percent to fifty dollars", "up 10% to $50"),
        ("twenty to thirty dollars", "20 to 30 dollars"),
        ("a twenty dollar bill", "a $20 bill"),
        ("forty five pounds in the bank", "£45 in the bank"),
        ("it cost us forty pounds", "it cost us £40"),
        ("fifteen hundred dollars", "$1,500"),
        ("twelve pounds fifty each", "£12.50 each"),
        ("I lost forty pounds", "I lost 40 pounds"),
        ("I paid for forty pounds", "I paid for 40 pounds"),
        ("my email is Jo at example dot com", "my email is jo@example.com"),
        ("write to jo dot lee at example dot co dot uk", "write to jo.lee@example.co.uk"),
        ("it's jo at gmail.com", "it's jo@gmail.com"),
    ],
)
def test_dates_times_money_and_addresses_get_their_written_form(said, written):
    assert restored(f"Well, {said}.", features={Feature.NUMBERS}) == f"Well, {written}."


@pytest.mark.parametrize(
    "said",
    [
        *("we may first ask", "in June first we packed", "a third of March", "our April second quarter"),
        *("we sold at ten thirty", "at one thirty over eighty", "at five ten he was tall"),
        *("at ten fifteen people left", "we lost two in the morning", "which one am I"),
        *("two or three dollars", "two fifty dollars", "a million dollar question", "five pounds of rice"),
        *("five dollar bills", "several million dollars", "a few hundred dollars", "one dollar oh five"),
        *("two and a half million dollars", "two point, uh, five dollars", "I for one am glad"),
        *("I work at example dot com", "email us at example dot com", "my email is hosted at gmail dot com"),
        *("I asked April first", "every September first graders come", "by November third parties had left"),
        *(
            "I take one twenty in the morning",
            "my sugar was at one forty this morning",
            "at twenty past four",
        ),
        *("there was one dollar store", "I taught twenty five year olds"),
        *("I sent an email to someone at example dot com", "I got an email, job at example dot com"),
        *("my email is jo lee at example dot com", "my email is jo at example dot com dot br"),
    ],
)
def test_words_with_another_reading_get_no_written_form(said):
    assert restored(f"Well, {said}.", features={Feature.NUMBERS}) == f"Well, {said}."


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("Come at ten, thirty.", "Come at 10:30."),
        ("Come at six. Oh, five am.", "Come at 6:05 am."),
        ("Come on March, third, twenty twenty.", "Come on March 3, 2020."),
        ("My email is Jo, at Example. Dot com.", "My email is jo@example.com."),
    ],
)
def test_the_taggers_marks_and_capitals_stay_out_of_a_written_form(wanted, expected):
    assert restored(bare(wanted), wanted, features=DEFAULT_FEATURES | {Feature.NUMBERS}) == expected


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
