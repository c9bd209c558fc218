"""Quotation marks round a selection, and the typographic forms of what is typed."""

from dataclasses import replace

import pytest

from tests.engine.transcript.marked import transcript


def open_in(user, language, line):
    user.open_transcript(replace(transcript(line), language=language))


@pytest.mark.parametrize(
    ("language", "text", "selected", "expected"),
    [
        ("en", "She said no way and left.", "no way", "She said, “No way,” and left."),
        ("en", "I asked him why not?", "why not", "I asked him, “Why not?”"),
        ("en", "She was like, go home. So I did.", " go home. ", "She was like, “Go home.” So I did."),
        ("en", "Go home she said.", "Go home", "“Go home,” she said."),
        ("en", "He called it a disaster.", "a disas", "He called it “a disaster.”"),
        ("en", "Was it a disaster?", "a disaster", "Was it “a disaster”?"),
        ("en", "The word lazy hurt.", "lazy", "The word “lazy” hurt."),
        ("en", "I said, “She said no to me.”", "no", "I said, “She said, ‘No,’ to me.”"),
        ("en", "she said no{>.} {w>W^}e left", "no", "she said, “No.” We left"),
        (
            "de",
            "Sie sagte das geht nicht und ging.",
            "das geht nicht",
            "Sie sagte: „Das geht nicht“, und ging.",
        ),
        ("fr", "Elle a dit je pars.", "je pars", "Elle a dit\u202f: «\u202fJe pars.\u202f»"),
        ("es", "Me dijo no quiero.", "no quiero", "Me dijo: «No quiero»."),
    ],
)
def test_one_key_puts_the_selection_in_quotation_marks(user, language, text, selected, expected):
    open_in(user, language, text)
    before = user.sees
    user.select(selected)
    user.press("Ctrl+'")
    assert user.sees == expected
    user.press("Ctrl+Z")
    assert user.sees == before


def test_a_selection_without_words_is_not_quoted(user):
    user.open("Yes, we did.")
    user.select(", ")
    user.press("Ctrl+'")
    assert (user.sees, user.told) == ("Yes, we did.", "Select some words within one turn.")


@pytest.mark.parametrize(
    ("language", "typed", "expected"),
    [
        ("en", 'I said "wait--" and... "go"', "I said “wait—” and… “go”"),
        ("en", "\"It's 'odd'\" 'cause it's mid-May", "“It's ‘odd’” 'cause it's mid-May"),
        ("de", 'Er rief "halt" -- nein', "Er rief „halt“ – nein"),
        ("fr", 'Il dit "non " et "oui"', "Il dit «\u202fnon\u202f» et «\u202foui\u202f»"),
        ("nl", "'s morgens", "'s morgens"),
    ],
)
def test_typed_signs_take_the_form_of_the_language(user, language, typed, expected):
    open_in(user, language, "")
    user.type(typed)
    assert user.sees == expected


def test_a_typed_apostrophe_is_curly_in_a_text_that_has_curly_ones(user):
    user.open("I don’t know. We wont.")
    user.go_before("t.")
    user.type("'")
    assert user.sees == "I don’t know. We won’t."


def test_typed_signs_stay_as_they_are_once_that_is_switched_off(user, window, new_window):
    window.commands["edit.typography"].trigger()
    user.open("")
    user.type('"so--..."')
    assert user.sees == '"so--..."'
    assert not new_window().text.uses_smart_punctuation
