import pytest

from tests.editor.audio.listener import notices, take_offer

TALK = (
    "Ana: We read about Mettenik in the book.",
    "Ben: Was Mettenik's rule in the book too? I liked mettenik.",
)


def retype(user, old, new):
    user.open(*TALK)
    user.select(old)
    user.type(new)
    user.press("End")


def test_correcting_a_name_offers_to_correct_its_other_uses_and_to_list_it(user, window):
    retype(user, "Mettenik", "Metternich")
    assert notices(user) == "You wrote “Metternich” for “Mettenik”. “Mettenik” stands in 2 more places."
    take_offer(user, "Correct All and Add to the Glossary")
    assert (user.sees.count("Metternich"), window.glossary.terms) == (3, ("Metternich",))
    user.press("Ctrl+Z")
    assert user.sees.count("Metternich") == 1


@pytest.mark.parametrize(
    ("old", "new"), [("book", "books"), ("the", "a"), ("We", "we"), ("read", "read a lot")]
)
def test_other_typing_brings_no_offer(user, old, new):
    retype(user, old, new)
    assert notices(user) == ""
