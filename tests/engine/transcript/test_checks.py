"""The queue of checks, and what settles one."""

import random
import re

import pytest

from engine.transcript import checking, review
from engine.transcript.checking import Order, similar_stops
from engine.transcript.checks import Check, CheckKind
from engine.transcript.document import Document
from engine.transcript.editing.edits import edit
from engine.transcript.editing.speakers import is_speaker_check, settle_speaker_check
from engine.transcript.editing.turns import join_turns, split_turn
from engine.transcript.features import Feature
from engine.transcript.model import Block, Position, Transcript, Turn, ViewPosition
from engine.transcript.suggestion import State
from tests.engine.transcript.generators import all_stops, check_stops, used_document
from tests.engine.transcript.marked import document, exported

ANSWERS = {
    "keep": checking.confirm_as_shown,
    "give": lambda doc, stop: settle_speaker_check(doc, stop, "Bo"),
    "goes on": checking.continue_sentence,
    "ends": lambda doc, stop: review.choose(doc, stop, "."),
    "asks": lambda doc, stop: review.choose(doc, stop, "?"),
    "overturn": checking.choose_alternative,
}


def checked_words(doc):
    return [doc.block(s.turn, s.block).text[s.check.start : s.check.end] for s in check_stops(doc)]


@pytest.mark.parametrize(
    ("text", "answer", "result"),
    [
        ("it rained<40> we left", "keep", "it rained we left"),
        ("it rained<40> we left", "goes on", "it rained we left"),
        ("it rained<40> we left", "ends", "it rained. We left"),
        ("it rained<40> we left", "asks", "it rained? We left"),
        ("it rained<40>{>,} we left", "goes on", "it rained, we left"),
        ("it rained<40>{>,} we left", "ends", "it rained. We left"),
        ("it rained<40>, we left", "ends", "it rained. We left"),
        ("it rained<40>{>.} {w>W^}e left", "keep", "it rained. We left"),
        ("it rained<40>{>.} {w>W^}e left", "goes on", "it rained we left"),
        ("it rained<40,>{>.} {w>W^}e left", "goes on", "it rained, we left"),
        ("it rained<40>{>.} {w>W^}e left", "asks", "it rained? We left"),
        ("It rained<40>. We left", "keep", "It rained. We left"),
        ("It rained<40>. We left", "goes on", "It rained we left"),
        ("It rained<40,>. We left", "goes on", "It rained, we left"),
        ("It rained<40>. We left", "asks", "It rained? We left"),
        ("It rained in<40N>. Paris", "goes on", "It rained in Paris"),
        ("It rained<40>. I left", "goes on", "It rained I left"),
        ("It rained<40>{.>} {W>w^}e left", "ends", "It rained. We left"),
        ("It rained<40>{.>} {W>w^}e left", "goes on", "It rained we left"),
        ("it rained<40>{>.} We left", "goes on", "it rained we left"),
        ("it rained<40>{>.N} Bo left", "goes on", "it rained Bo left"),
        ("it rained<40>{>.} I left", "goes on", "it rained I left"),
        ("it rained<40,>{,>.} We left", "goes on", "it rained, we left"),
        ("It rained<40>{.>} we left", "ends", "It rained. We left"),
        ("it rained<40>{>.}{ >\n}{w>W^}e left", "goes on", "it rained we left"),
        ("It rained<40,>.{ >\n}We left", "goes on", "It rained, we left"),
        ("itrained<40>{> }weleft", "ends", "itrained. Weleft"),
        ("up ten<40>% we left", "ends", "up ten%. We left"),
        ("ask bill<40w> now", "keep", "ask bill now"),
        ("ask bill<40w> now", "overturn", "ask Bill now"),
        ("ask {b>B}ill<40w> now", "keep", "ask Bill now"),
        ("ask {b>B}ill<40w> now", "overturn", "ask bill now"),
    ],
)
def test_one_answer_settles_a_check_and_the_capital_follows(text, answer, result):
    doc = document(text)
    (stop,) = check_stops(doc)
    doc.apply(ANSWERS[answer](doc, stop))
    assert (exported(doc), check_stops(doc), all_stops(doc)[1:]) == (result, [], [])
    doc.undo()
    assert check_stops(doc) == [stop]


def test_the_queue_runs_worst_first_or_in_reading_order_and_leaves_out_the_unlikely():
    doc = document("one<40> two<10> three<70>", "four<55w>")

    def queue(order, back=False):
        stops = [checking.next_check_stop(doc, None, order, 0.3, back=back)]
        stops += (checking.next_check_stop(doc, stops[-1], order, 0.3, back=back) for _ in range(3))
        return [round(100 * stop.check.risk) for stop in stops]

    assert queue(Order.WORST_FIRST) == [55, 70, 40, 55]
    assert queue(Order.WORST_FIRST, back=True) == [40, 70, 55, 40]
    assert queue(Order.READING) == [40, 70, 55, 40]


def test_a_check_is_closed_while_its_word_opens_a_sentence_or_is_switched_off():
    doc = document("so<40> bill<40w> went")
    doc.apply(ANSWERS["ends"](doc, check_stops(doc)[0]))
    assert checked_words(doc) == []
    doc = document("so<40> bill<40w>")
    doc.features -= {Feature.PERIODS}
    assert checked_words(doc) == ["bill"]


def test_an_edit_settles_the_check_that_it_touches_and_the_others_keep_their_words():
    doc = document("one<40> two<40> three<40> four<40> five")
    doc.apply(edit(doc, ViewPosition(0, 0, 5), ViewPosition(0, 0, 6), "a.a"))
    assert checked_words(doc) == ["one", "three", "four"]
    doc.apply(split_turn(doc, Position(0, 0, 16)))
    assert checked_words(doc) == ["one", "three", "four"]
    doc.apply(join_turns(doc, 0))
    assert checked_words(doc) == ["one", "three", "four"]


@pytest.mark.parametrize(("author", "offered"), [(None, ["", ""]), ("Dana", ["sold sheep", ""])])
def test_splitting_a_turn_inside_doubtful_words_leaves_a_check_on_both_parts(author, offered):
    check = Check(3, 17, CheckKind.WORD, 0.6, heard="sold sheep", author=author)
    doc = Document(Transcript((Turn("Ann", (Block("we sailed a sheet then", checks=(check,)),)),)))
    doc.apply(split_turn(doc, Position(0, 0, len("we sailed"))))
    assert checked_words(doc) == ["sailed", "a sheet"]
    assert [stop.check.heard for stop in check_stops(doc)] == offered


@pytest.mark.parametrize(
    ("start", "end", "typed", "left"),
    [
        (4, 5, "ea", ["so", "beall", "left"]),
        (3, 3, "a", ["so", "abill", "left"]),
        (7, 7, "y", ["so", "billy", "left"]),
        (5, 7, "", ["so", "bi", "left"]),
        (3, 7, "", ["so", "left"]),
        (7, 7, ".", ["so", "left"]),
        (5, 5, " ", ["so", "left"]),
    ],
)
def test_a_mended_spelling_leaves_the_question_of_the_sentence_open(start, end, typed, left):
    doc = document("so<40> bill<40> left<40> us")
    doc.apply(edit(doc, ViewPosition(0, 0, start), ViewPosition(0, 0, end), typed))
    assert [word for word in checked_words(doc) if word != "so"] == left[1:]


def test_accepting_the_commas_leaves_their_checks_and_accepting_all_leaves_none():
    doc = document("well<40>{>,} it rained<40> we left")
    doc.apply(review.decide_all(doc, State.ACCEPTED, feature=Feature.COMMAS))
    assert checked_words(doc) == ["well", "rained"]
    doc.apply(ANSWERS["ends"](doc, check_stops(doc)[0]))
    doc.apply(review.decide_all(doc, State.ACCEPTED))
    assert (exported(doc), doc.tally.checks) == ("well. It rained we left", 0)


def test_all_like_this_takes_the_same_feature_at_the_same_word():
    doc = document("So{>,} yes so{>.} and so{>,} no{>,} so{,>} ok", "ask {b>B}ill and bill<20w> or {b>B}en")
    commas = similar_stops(doc, all_stops(doc)[0])
    doc.apply(review.decide_each(doc, commas, State.REJECTED))
    capitals = similar_stops(doc, all_stops(doc)[-2])
    doc.apply(review.decide_each(doc, capitals, State.ACCEPTED))
    assert (len(commas), len(capitals)) == (2, 2)
    assert exported(doc) == "So yes so. and so no, so ok|ask Bill and Bill or Ben"


def test_settling_every_check_ends_the_queue_and_alters_no_letter():
    def checks_left(doc):
        """A pending edit from Word is a check too, though none is stored for it."""
        return doc.tally.checks + doc.tally.pending(Feature.EDITS, doc.features)

    settled = 0
    for seed in range(150):
        doc, chance = used_document(seed)
        texts = [turn.text for turn in doc.turns]
        while stop := checking.next_check_stop(doc, None, Order.WORST_FIRST, 0):
            left, answers = checks_left(doc), ["keep", "goes on", "ends", "asks"]
            answers = answers if stop.suggestion.is_mark else ["keep", "overturn"]
            answers = ["keep", "give"] if is_speaker_check(stop) else answers
            doc.apply(ANSWERS[chance.choice(answers)](doc, stop))
            assert checks_left(doc) < left, seed
            settled += 1
        doc.apply(review.revert(doc))
        assert re.sub(r"[\s|]", "", exported(doc)) == "".join("".join(texts).split()), seed
    assert settled > 100


def test_a_ranking_that_is_kept_through_answers_and_undos_equals_a_new_one():
    for seed in range(20):
        chance, kept = random.Random(seed), checking.CheckRanking()
        lines = [
            f"we left<{chance.randint(10, 99)}> it rained<{chance.randint(10, 99)}> a lot" for _ in range(4)
        ]
        doc, order = document(*lines), chance.choice(list(checking.Order))
        for _ in range(12):
            stop = checking.next_check_stop(doc, None, order, 0.3, back=chance.random() < 0.5, ranking=kept)
            if stop and chance.random() < 0.7:
                doc.apply(checking.confirm_as_shown(doc, stop))
            else:
                doc.undo()
            assert kept.sorted_checks(doc, order, 0.3) == checking.CheckRanking().sorted_checks(
                doc, order, 0.3
            )


def test_checks_of_different_kinds_that_end_at_one_word_are_all_stepped_through():
    checks = (
        Check(3, 7, CheckKind.WORD, 0.5),
        Check(0, 7, CheckKind.SPEAKER, 0.5),
        Check(3, 7, CheckKind.SENTENCE, 0.5),
    )
    doc = Document(Transcript((Turn("Ana", (Block("hi rose", checks=checks),)),)))
    for order in checking.Order:
        stop, seen = None, set()
        for _ in checks:
            stop = checking.next_check_stop(doc, stop, order, 0)
            seen.add(stop.check)
        assert seen == set(checks)
