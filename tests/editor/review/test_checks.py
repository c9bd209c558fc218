"""Review by risk in the window."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from editor.review.highlights import check_boxes
from engine.transcript.checks import Check, CheckKind
from engine.transcript.features import Feature
from engine.transcript.model import Block, MarksBy, Transcript, Turn
from engine.transcript.suggestion import Suggestion
from tests.editor.files.desk import save_as
from tests.engine.restore.restoring import TALK, bare

SPEECH = (
    "Ana: {w>W}ell{>,~} it rained<45> we left<10>{>.}",
    "Bo: {d>D}id you<70>{>.~} {s>S^}ee bill<55w> there<60>{>.~}",
)


def offered(window):
    """Each answer on the card: its text, its meaning and its key."""
    buttons = window.review_panel.card.answers
    return [(item.answer.text, item.meaning, item.key) for item in buttons if item.isVisible()]


def asked(window):
    """The reading that the page shows at the current check."""
    return next(text for text, _, key in offered(window) if key == "Enter")


def test_the_checks_come_most_important_first_and_one_key_settles_each(user, window, qtbot):
    user.open(*SPEECH)
    panel = window.review_panel
    qtbot.waitUntil(lambda: panel.left.text() == "4 checks left")
    assert panel.beside.text() == "under a minute"
    QTest.mouseClick(panel.card.start, Qt.MouseButton.LeftButton)
    assert offered(window) == [
        ("you. See bill there.", "keep", "Enter"),
        ("you. See Bill there.", "change", "Backspace"),
    ]
    user.press("Backspace")
    assert panel.card.hint.text() == "70% likely to be wrong"
    assert offered(window) == [
        ("you see Bill", "goes on", "Backspace"),
        ("you. See Bill", "ends", "Enter"),
        ("you? See Bill", "asks", "?"),
        ("you— see Bill", "breaks off", "-"),
    ]
    user.press("Backspace")
    user.type("?.")
    assert user.sees == "Well, it rained. We left.|Did you see Bill there?"
    assert (window.reviewer.current, user.told) == (None, "No checks are left.")
    QTest.mouseClick(panel.card.accept_rest, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: panel.left.text() == "All decided")
    assert user.sees == "Well, it rained. We left.|Did you see Bill there?"


def test_goes_on_lowers_a_recognisers_capital_and_takes_the_paragraph_away(user, window, qtbot):
    user.open("Ana: People would feel<45>{>?}{ >\n}This question is odd.")
    qtbot.waitUntil(lambda: window.review_panel.left.text() == "1 check left")
    before = user.sees
    user.press("F8", "Backspace")
    assert user.sees == "People would feel this question is odd."
    user.press("Ctrl+Z")
    assert user.sees == before


def test_answers_after_the_last_check_change_nothing_until_the_user_lets_go(user, window, qtbot):
    user.open(*SPEECH)
    panel = window.review_panel
    qtbot.waitUntil(lambda: panel.left.text() == "4 checks left")
    user.press("F8", *["Return"] * 4)
    settled = user.sees
    user.press("Return", "Backspace", "Del")
    user.type(".?")
    assert (user.sees, user.told.startswith("That was the last one")) == (settled, True)
    qtbot.waitUntil(lambda: panel.left.text() == "No checks left")
    assert panel.progress.value() == panel.progress.maximum()
    user.press("Esc")
    user.type("!")
    assert "rained!" in user.sees


def test_the_progress_bar_starts_empty_for_each_transcript(user, window, qtbot):
    panel = window.review_panel
    for turns, heading in ((SPEECH, "4 checks left"), (SPEECH[:1], "1 check left")):
        user.open(*turns)
        qtbot.waitUntil(lambda heading=heading: panel.left.text() == heading)
        assert panel.progress.value() == 0


def test_reading_order_starts_at_the_caret_and_unlikely_checks_come_only_when_asked_for(user, window):
    user.open(*SPEECH)
    window.commands["review.order.reading"].trigger()
    user.press("F8")
    assert asked(window) == "rained we left."
    user.press("F8")
    assert asked(window) == "you. See bill"
    window.commands["review.unlikely"].trigger()
    user.press("Shift+F8")
    assert asked(window) == "left."


def test_undo_brings_a_settled_check_back_as_the_current_one(user, window):
    user.open(*SPEECH)
    user.press("F8", "F8", "F8", "F8")
    user.type("?")
    assert user.sees.startswith("Well, it rained? We left.")
    user.press("Ctrl+Z")
    assert (asked(window), user.sees[:24]) == ("rained we left.", "Well, it rained we left.")


def test_commas_are_no_stop_but_a_click_decides_one(user, window):
    user.open("{w>W}ell{>,} it rained{>.}")
    user.press("F8", "Return", "Return")
    assert (window.reviewer.current, user.told) == (None, "Only commas are left.")
    user.click(", it")
    user.press("Backspace")
    assert user.sees == "Well it rained."


def test_a_click_picks_a_check_with_no_mark_and_the_page_stays_there(user, window):
    user.open(*SPEECH)
    check, page = window.session.document.block(0, 0).checks[0], window.text
    box = check_boxes(page.row(0), check)[0]
    point = box.center().toPoint() - QPoint(0, page.verticalScrollBar().value())
    QTest.mouseClick(page.viewport(), Qt.MouseButton.LeftButton, pos=point)
    assert asked(window) == "rained we left."
    user.type(".")
    assert (window.reviewer.current, user.sees[:19]) == (None, "Well, it rained. We")


def test_all_like_this_says_how_many_and_is_one_step_of_undo(user, window):
    user.open("ask {b>B}ill<50w> and bill<20w>", "then {b>B}ill or {b>B}en")
    user.press("F8")
    said = []

    def reject(box):
        said.append(box.text())
        next(item for item in box.buttons() if item.text() == "Reject All 3").click()

    user.on_dialog(reject)
    user.press("Shift+Return")
    assert (said, user.sees) == (["Write “Bill”: 3 places."], "ask bill and bill|then bill or Ben")
    user.press("Ctrl+Z")
    assert user.sees == "ask Bill and bill|then Bill or Ben"


def test_all_like_this_can_start_at_a_word_check_that_has_no_suggestion(user):
    user.open("ask bill<55w> and bill<45w> too")
    user.press("F8")
    user.answer("Accept All 2")
    user.press("Shift+Return")
    assert user.sees == "ask Bill and Bill too"


def test_restore_gives_checks_and_a_second_one_asks_nothing_that_was_settled(user, window):
    user.open(
        "so we went down to the station yeah it was closed i think so we walked home you know how it is okay "
        "right and then the next day we tried again no luck though did you ever get there well not really"
    )
    window.commands["review.unlikely"].trigger()
    user.press("Ctrl+R")
    user.wait_for_jobs()
    document, settled = window.session.document, 0
    user.press("F8")
    while window.reviewer.current:
        user.press("Return")
        settled += 1
    before = user.sees
    user.press("Ctrl+R")
    user.wait_for_jobs()
    assert settled >= 5
    assert (document.tally.checks, user.sees) == (0, before)


def test_the_user_can_say_who_set_the_marks(user, window):
    text = (
        "I would like to. Thank all of you for coming. To this meeting today. We have a lot. Of things to do."
    )

    def removed(choice):
        user.open(text)
        window.commands[f"restore.marks_by.{choice}"].trigger()
        user.press("Ctrl+R")
        user.wait_for_jobs()
        return sum(item.original == "." for item in window.session.document.block(0, 0).suggestions)

    assert removed(MarksBy.PERSON) == 0
    assert removed(MarksBy.RECOGNISER) >= 2
    assert window.session.work.project.transcript.marks_by is MarksBy.RECOGNISER


def test_settings_say_what_was_judged(user, window):
    words = bare(TALK).split() * 8
    chopped = " ".join(" ".join(words[at : at + 5]).capitalize() + "." for at in range(0, len(words), 5))
    for text, verdict in ((TALK, "a person"), (chopped, "speech recognition"), (bare(TALK), "")):
        user.open(text)
        assert window.marks_by.verdict == ""
        user.press("Ctrl+R")
        user.wait_for_jobs()
        assert window.marks_by.verdict == (verdict and f"Stet judged that {verdict} punctuated it.")


def test_who_set_the_marks_is_unsaved_work_in_a_project(user, window, tmp_path):
    user.open("It rained.")
    save_as(user, tmp_path / "talk.stet")
    window.commands["restore.marks_by.person"].trigger()
    assert window.isWindowModified() and window.session.work.has_changes_to_lose
    window.commands["restore.marks_by.auto"].trigger()
    assert not window.isWindowModified()


def test_missing_speech_comes_first_and_then_what_two_people_changed(user, window):
    checks = (
        Check(0, 2, CheckKind.SENTENCE, 0.9),
        Check(8, 13, CheckKind.WORD, 0.5, heard="late", author="Cy"),
        Check(14, 14, CheckKind.SPEECH, 0.5, heard="by train", begins=62.0, ends=63.0),
    )
    edit = Suggestion(Feature.EDITS, 17, "Monday", "Friday", 1.0, author="Cy")
    user.open_transcript(
        Transcript((Turn("Ana", (Block("We left early on Monday.", (edit,), checks=checks),)),))
    )
    card = window.review_panel.card
    user.press("F8")
    assert (card.what.text(), card.hint.text()) == (
        "Are words missing here?",
        "The recording has speech at 1:02",
    )
    assert offered(window)[1] == ("left early by train on Friday.", "insert", "Backspace")
    user.press("Backspace")
    assert [(text.split()[2], meaning) for text, meaning, _ in offered(window)] == [
        ("early", "yours"),
        ("late", "theirs"),
    ]
    user.press("Backspace")
    assert (card.what.text(), card.hint.text()) == ("Changed in Word", "Changed by Cy")
    assert window.review_panel.rows[Feature.EDITS].isVisible()
    user.press("Return")
    assert user.sees == "We left late by train on Friday."
