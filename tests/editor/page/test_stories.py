"""The page shows a story as one turn once the removal of a murmur in it is accepted."""

import pytest

from engine.transcript.features import Preset
from tests.engine.restore.made_up import steered

READABLE = Preset.READABLE.features


def speakers_shown(window):
    rows = map(window.text.row, range(window.text.document().blockCount()))
    return [window.session.document.turns[row.turn].speaker for row in rows if row.has_header]


@pytest.fixture(autouse=True)
def story(user):
    given = "We went to the|Mm-hmm.|office and then to the|Yeah.|bank.|Why then?"
    user.open_transcript(steered(given, features=READABLE), READABLE)


def test_each_accepted_murmur_takes_two_names_off_the_page_until_that_is_undone(user, window):
    assert speakers_shown(window) == list("ABABAB")
    user.click("Yeah")
    assert window.review_panel.card.what.text() == "Remove “Yeah.”"
    user.press("Return")
    assert speakers_shown(window) == list("ABAB")
    window.commands["review.accept_all.backchannels"].trigger()
    assert speakers_shown(window) == list("AB")
    user.press("Ctrl+Z", "Ctrl+Z")
    assert speakers_shown(window) == list("ABABAB")


def test_a_part_of_the_story_that_is_given_to_another_speaker_has_a_name_again(user, window):
    window.commands["review.accept_all"].trigger()
    user.go_before("bank")
    user.press("Ctrl+2")
    assert speakers_shown(window)[:2] == list("AB")
    user.press("Ctrl+Z")
    assert speakers_shown(window) == list("AB")


def test_a_copied_story_has_no_break_where_the_murmur_was(user, window):
    user.press("Ctrl+A")
    assert window.text.selected_text == "We went to the office and then to the bank.\nWhy then?"
