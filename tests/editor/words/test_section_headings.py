"""Edit > Heading."""

from engine.transcript.model import Heading


def set_heading(user, text):
    user.reply(text)
    user.window.commands["edit.heading"].trigger()


def test_a_heading_goes_above_the_carets_paragraph_and_can_be_changed_and_deleted(user, window):
    user.open("Ann: We kept sheep.\nThen we left.")
    document, height = window.session.document, window.text.document().size().height()
    user.go_before("left")
    set_heading(user, "Leaving")
    assert [(turn.text, turn.headings) for turn in document.turns] == [
        ("We kept sheep.", ()),
        ("Then we left.", (Heading("Leaving"),)),
    ]
    headed = window.text.document().size().height()
    set_heading(user, "")
    assert not document.turns[1].headings
    assert height < window.text.document().size().height() < headed
    user.press("Ctrl+Z")
    assert document.turns[1].headings == (Heading("Leaving"),)


def test_a_heading_goes_above_the_carets_paragraph_when_suggestions_have_lengthened_the_text(user, window):
    user.open("Ann: Well{>,} we kept sheep{>,} goats{>,} and hens{>.}\nThen we left.")
    user.go_before("Then")
    set_heading(user, "Leaving")
    assert [turn.headings for turn in window.session.document.turns] == [(), (Heading("Leaving"),)]
