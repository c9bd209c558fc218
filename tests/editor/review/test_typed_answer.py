"""Answering a check on misheard words by typing, in the real window."""

import pytest

from engine.transcript.checks import Check, CheckKind
from engine.transcript.model import Block, Transcript, Turn


@pytest.fixture(autouse=True)
def typing_over_the_first_check(user):
    def turn(speaker, text, risk):
        return Turn(speaker, (Block(text, checks=(Check(0, 4, CheckKind.WORD, risk, heard=""),)),))

    user.open_transcript(Transcript((turn("Ana", "Nine days to go.", 0.9), turn("Bo", "Tree more.", 0.6))))
    user.press("F8", "Backspace")
    user.type("Five")


def test_enter_ends_the_typing_and_goes_to_the_next_check(user, window):
    assert window.review_panel.card.what.text() == "Type the right words"
    user.press("Return")
    assert [turn.text for turn in window.session.document.turns] == ["Five days to go.", "Tree more."]
    assert window.review_panel.card.what.text() == "Is “Tree” right?"


def test_after_a_click_enter_makes_a_paragraph_again(user, window):
    user.click("to go")
    user.press("Return")
    assert "\n" in window.session.document.turns[0].text


def test_typing_at_a_check_replaces_its_words(user, window):
    user.press("Return")
    user.type("Two")
    user.press("Return")
    assert [turn.text for turn in window.session.document.turns] == ["Five days to go.", "Two more."]


def test_typing_in_a_check_that_was_clicked_replaces_nothing(user, window):
    user.click("ree more")
    user.type("s")
    assert len(window.session.document.turns[1].text) == len("Tree more.") + 1
