import pytest

from engine.transcript import review
from engine.transcript.features import ALL_FEATURES, Feature
from engine.transcript.model import Position
from engine.transcript.stops import next_suggestion_stop
from engine.transcript.suggestion import State
from tests.engine.transcript.marked import document, exported, shown

ACCEPT, REJECT = State.ACCEPTED, State.REJECTED


def act(doc, action, number=0):
    stop = next_suggestion_stop(doc, Position(0, 0, 0))
    for _ in range(number):
        stop = next_suggestion_stop(doc, stop)
    doc.apply(
        review.decide(doc, stop, action) if isinstance(action, State) else review.choose(doc, stop, action)
    )


@pytest.mark.parametrize(
    ("source", "action", "expected"),
    [
        ("it rained{>.} {w>W^}e left", REJECT, "it rained we left"),
        ("it rained{>.} {w>W^}e left", ",", "it rained, we left"),
        ("it rained{>.} {w>W^}e left", ";", "it rained; we left"),
        ("it rained{>.} {w>W^}e left", "!", "it rained! We left"),
        ("it rained{>.N} {p>P}aris flooded", REJECT, "it rained Paris flooded"),
        ("it rained{>.N} Paris flooded", ",", "it rained, Paris flooded"),
        ("it rained{>,} we left", "?", "it rained? We left"),
        ("it rained{>,} (laughs) we left", ".", "it rained. (laughs) We left"),
        ("it rained{>,} 3 of us left", ".", "it rained. 3 of us left"),
        ("to Cork{>.} She taught", ",", "to Cork, she taught"),
        ("to Cork{>.} She taught", REJECT, "to Cork She taught"),
        ("coastal{.>} {T>t^}owns", REJECT, "coastal. Towns"),
        ("coastal{.>} {T>t^}owns", ".", "coastal. Towns"),
        ("coastal{.>} {T>t^}owns", "?", "coastal? Towns"),
        ("coastal{.>} {T>t^}owns", ACCEPT, "coastal towns"),
        ("coastal{.>} {TOWNS>towns}", REJECT, "coastal. Towns"),
        ("go{>.} W{E>e} left", REJECT, "go we left"),
        ("go{>.} W{E>e} left", ",", "go, we left"),
        ("go{>.N} P{ARIS>aris}", ",", "go, Paris"),
        ("go{>.} {um >}{w>W^}e left", REJECT, "go we left"),
        ("go{>,} {um >}we left", ".", "go. We left"),
        ("{um >}{w>W^}e left", REJECT, "um we left"),
        ("{um >}{w>W^}e left", ACCEPT, "We left"),
    ],
)
def test_the_next_words_first_letter_follows_the_decision(source, action, expected):
    doc = document(source)
    act(doc, action)
    assert exported(doc) == expected


def test_a_capital_follows_its_own_speakers_period_across_turns():
    doc = document("Ann: it rained{>.}", "Bo: Yes", "Ann: {w>W^}e left")
    act(doc, REJECT)
    assert shown(doc) == "it rained|Yes|we left"


def test_accepting_a_question_shown_as_a_period_accepts_a_period():
    doc = document("is it{>?} {y>Y^}es", features=ALL_FEATURES - {Feature.QUESTIONS})
    assert doc.tally.pending(Feature.PERIODS, doc.features) == 1
    act(doc, ACCEPT)
    doc.features = ALL_FEATURES
    assert shown(doc) == "is it. Yes"


def test_one_words_capitals_are_one_stop():
    doc = document("{COULDN>couldn}{>'}{T>t} {GO>go}")
    assert doc.tally.stops(doc.features) == 3
    act(doc, REJECT)
    assert shown(doc) == "COULDN'T go"


def test_the_capitals_row_counts_and_decides_first_capitals_too():
    doc = document("in {p>P}aris{>.} {w>W^}e left")
    assert doc.tally.pending(Feature.CAPITALS, doc.features) == 2
    doc.apply(review.decide_all(doc, REJECT, feature=Feature.CAPITALS))
    act(doc, ACCEPT)
    assert shown(doc) == "in paris. we left"


def test_an_accepted_first_capital_still_goes_with_its_period():
    doc = document("in {p>P}aris{>.} {w>W^}e left")
    doc.apply(review.decide_all(doc, ACCEPT, feature=Feature.CAPITALS))
    assert doc.tally.pending(Feature.CAPITALS, doc.features) == 0
    act(doc, REJECT)
    assert shown(doc) == "in Paris we left"


def test_accepting_periods_brings_in_no_capitals_while_those_are_off():
    doc = document("go{>.} {w>W^}e left", features=ALL_FEATURES - {Feature.CAPITALS})
    doc.apply(review.decide_all(doc, ACCEPT))
    assert shown(doc) == "go. we left"
    doc.features = ALL_FEATURES
    assert next_suggestion_stop(doc, Position(0, 0, 0)).suggestion.proposed == "W"


def test_accepting_the_sure_ones_leaves_the_doubtful_to_step_through():
    doc = document("a{>,} b{>,~} c{>.}", "d{>.~}")
    assert next_suggestion_stop(doc, Position(0, 0, 0), below=0.8).position == (0, 0, 3)
    doc.apply(review.decide_all(doc, ACCEPT, at_least=0.8))
    first = next_suggestion_stop(doc, Position(0, 0, 0))
    assert [first.position, next_suggestion_stop(doc, first).position] == [(0, 0, 3), (1, 0, 1)]
    assert next_suggestion_stop(doc, first, back=True).position == (1, 0, 1)


def test_a_selection_or_a_turn_is_decided_alone():
    doc = document("a{>,} b{>,} c{>,} d", "e{>.}")
    doc.apply(review.decide_all(doc, REJECT, within=(Position(0, 0, 1), Position(0, 0, 3))))
    assert shown(doc) == "a, b c, d|e."
    doc.apply(review.decide_turn(doc, 1, REJECT))
    assert shown(doc) == "a, b c, d|e"
