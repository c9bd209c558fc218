"""The guards that leave good text alone. They are laws, so the taggers here give any scores at all."""

import random
import re
from dataclasses import replace

import pytest

from engine.formats.readers.registry import parse_text
from engine.restore.pipeline import NOTATION
from engine.transcript.blocks import join
from engine.transcript.checks import LIKELY_RISK, CheckKind
from engine.transcript.features import ENGINE_FEATURES, Feature
from engine.transcript.model import MarksBy
from tests.engine.restore.made_up import use_random_scores
from tests.engine.restore.restoring import (
    TALK,
    bare,
    restore,
    said,
    suggestions_of,
    text_of,
    warnings_for,
)

SENTENCES = re.findall(r"\S.*?[.?]", TALK)
NOT_SPEECH = [
    "1. Feed the hens.\n2. Lock the gate.\n3. Tell nobody",
    "a) two or three um spare keys\nb) the the deeds",
    "• twenty five chairs\n• a ladder",
    "Step 1: rinse the jar\nStep 2: dry it",
    "[1] Lund, A. (1987). Tides. Oslo.\n[2] Moe, B. (1990). Ice",
    "- flour\n- six eggs",
    "(i) the buyer pays;\n(ii) the seller leaves.",
    "CHAPTER FOUR: LEAVING HOME",
    "3.2 Methods and limits",
    "B\nbarge 4:11 9:2\nberth [2] 5:1 5:19\nC\ncargo 7:3,8 12:20\ncrew 2:14",
    "anchors, 14\nbuoys, 3, 27–29\nlighthouse keepers, 40",
]
MURMURS = ["uh huh", "uh uh", "mm hmm", "mm mm", "uh-huh", "mhm", "um hum", "nuh uh"]


@pytest.fixture(params=range(12))
def chance(request, monkeypatch):
    """A seeded source of inputs. The taggers' scores are made up from the same seed, and are mostly sure."""
    use_random_scores(monkeypatch, request.param)
    return random.Random(request.param)


def talk(chance, form=str):
    return form(" ".join(chance.choices(SENTENCES, k=chance.randint(2, 4))))


@pytest.mark.parametrize("form", [str, bare])
def test_lists_headings_and_indexes_pass_through_every_feature(chance, form):
    parts = chance.sample(NOT_SPEECH, 3)
    text = talk(chance, form) + "".join(f"\n{part}\n{talk(chance, form)}" for part in parts)
    block = join(restore(said(text), features=ENGINE_FEATURES).turns[0].blocks)
    assert block.suggestions
    for part in parts:
        start = text.index(part)
        inside = range(start, start + len(part) + 1)
        assert not [item for item in (*block.suggestions, *block.checks) if item.start in inside]


def test_a_real_word_in_a_persons_text_stays_that_word(chance):
    words = ["wed", "wont", "id", "cant", "ill", "shell", "were", "its", "lets", "dogs", "us", "who"]
    text = " ".join(f"{talk(chance)} They saw {word} there." for word in chance.sample(words, 4))
    result = text_of(restore(said(text, marks_by=MarksBy.PERSON)))
    assert result.count("'") == text.count("'")
    assert not re.search(r"\b(ID|US|WHO)\b", result)


@pytest.mark.parametrize("marks_by", MarksBy)
def test_a_question_mark_that_the_text_came_with_changes_only_with_a_check(chance, marks_by):
    text = " ".join(f"{talk(chance)} Did they stay?" for _ in range(12))
    block = join(restore(said(text, marks_by=marks_by)).turns[0].blocks)
    checked = {it.end for it in block.checks if it.kind is CheckKind.SENTENCE and it.risk >= LIKELY_RISK}
    assert {item.start for item in block.suggestions if item.original == "?"} <= checked
    unchecked = restore(said(text, marks_by=marks_by), features={Feature.COMMAS, Feature.QUESTIONS})
    assert not [item for item in suggestions_of(unchecked) if item.original == "?"]


def test_a_murmur_is_one_word_and_never_a_question(chance):
    alone, inside, last = chance.sample(MURMURS, 3)
    given = said(talk(chance, bare), alone, f"{talk(chance, bare)} {inside} {talk(chance, bare)} {last}")
    _, answer, rest = text_of(restore(given)).split("|")
    assert answer == f"{alone.capitalize()}."
    for murmur in (inside, last):
        assert re.search(rf"(?i:{murmur[0]}){murmur[1:]}\b(?!\?)", rest)


def test_i_gets_its_capital_with_no_check(chance):
    text = f"{talk(chance, bare)} and i stayed and i'm glad"
    result = restore(said(text))
    assert not re.search(r"\bi\b", text_of(result))
    checks = join(result.turns[0].blocks).checks
    assert not [it for it in checks if it.kind is CheckKind.WORD and text[it.start : it.end] in ("i", "i'm")]


@pytest.mark.parametrize(
    "turns",
    [
        ("we:ll (0.6) i DIDn't kno::w,", "yeah", "an' .hh >she just< left=", "=°oh°"),
        ("das war ganz WUNderbar; (-) °hh ja", "hm_hm", "<<lachend> naTÜRlich> (1.3) ((hustet))"),
    ],
    ids=["Jefferson", "GAT"],
)
def test_a_notation_of_conversation_analysis_is_left_alone_with_one_notice(turns):
    given = replace(said(*turns), language=None)
    assert suggestions_of(restore(given, features=ENGINE_FEATURES)) == []
    assert warnings_for(given) == [NOTATION]
    assert NOTATION not in warnings_for(replace(given, marks_by=MarksBy.RECOGNISER))


@pytest.mark.parametrize("form", [bare, str.upper])
@pytest.mark.parametrize(
    "said_as_meant",
    [
        "her parents wed at the registry office",
        "they were wed by the captain",
        "it was his wont to whistle",
        "the cant of the deck",
        "she kept bees in the shed behind it",
        "the cat fell ill on the ferry",
        "they were late and she lets them in",
        "a town with its own harbour",
    ],
)
def test_an_apostrophe_that_grammar_rules_out_is_never_added(chance, form, said_as_meant):
    """After a mark, a contraction may open a clause of its own."""
    given = form(said_as_meant)
    assert not re.search(r"(?i)\w (we'd|won't|can't|she'd|i'll|we're|let's|it's)", text_of(restore(given)))


@pytest.mark.parametrize(
    "part",
    [
        "Packing\n- rope\n- a spare pair of boots\n- maps of the north coast",
        "Q1 Describe the harbour\nQ2 What changed after the war",
        "anchors, 14, 20-22\nBerg, Ola, 3\nbuoys, 7; see also lights\ncranes at the quay, 31",
        "The harbour ........ 1\nThe fishing years ........ 9\nWar and after ........ 17",
        "barge 4:11 9:2\nberth (2) 5:1 5:19\ncargo 7:3 12:20\ncrew 2:14",
        "[ ] test the microphone\n[x] book the back room\n[ ] buy spare batteries",
        "00:00 Opening remarks\n03:20 School in Whitby\n14:05 Going to sea",
        "The tide comes up the empty sand\nAnd covers all we made\nThe gulls go wheeling over land\nAnd fade",
        "1 Aims\n1.1 Questions and their scope\n1.2 Limits of the study\n2 Sources",
        "1 Aims\n2 Sources\n3 What the letters show",
        "Ola Berg\nPete van Dam\nSamira el-Amin",
        "4 Quay Road\nWhitby YO21 3PU",
        "aft - towards the stern\nbilge - the lowest part\nneap tide - the weakest tide of a month",
        "1.- abrir la puerta\n2.- cerrar la ventana",
        "1º ring the bell\n2º wait at the door",
        "second week on the boat",
        "Extract 2\n1 Ana: you could sell it\n2      (1.2)\n3 Ben: we:ll maybe\n4 Ana: it would pay",
    ],
)
def test_what_is_set_apart_in_prose_keeps_its_lines_and_letters(chance, part):
    opened = parse_text(f"{TALK}\n\n{part}\n\n{TALK}").transcript
    opened = replace(opened, marks_by=MarksBy.PERSON, language="en")
    assert text_of(restore(opened)).split("|")[1] == part
