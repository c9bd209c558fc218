"""Going through suggestions in the window."""

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from editor.review import reviewer
from engine.errors import counted
from engine.transcript.features import Feature
from tests.engine.transcript.marked import exported

SPEECH = "Ana: {w>W}ell{>,~} it rained{>.} {w>W^}e left{>.~}", "Bo: {w>W}hy{>?}"


@pytest.fixture(autouse=True)
def every_suggestion(window):
    window.commands["review.order.every"].trigger()


def current(window):
    return window.review_panel.card.what.text()


def test_f8_steps_and_one_key_decides(user, window):
    user.open(*SPEECH)
    user.press("F8")
    assert current(window) == "Write “Well”"
    user.press("Return")
    assert (current(window), window.review_panel.card.hint.text()) == ("Add a comma", "55% sure")
    user.press("Backspace")
    user.type(",")
    assert user.sees == "Well it rained, we left.|Why?"
    user.press("Shift+F8")
    assert current(window) == "Add a question mark"
    rows = sum(int(count.text()) for count in window.review_panel.counts.values())
    assert (window.review_panel.left.text(), rows) == ("3 suggestions left", 3)


def test_undoing_a_decision_brings_its_suggestion_back_as_the_current_one(user, window):
    user.open(*SPEECH)
    user.press("F8", "F8", "F8", "Del")
    assert user.sees == "Well, it rained we left.|Why?"
    user.press("Ctrl+Z")
    assert (user.sees, current(window)) == ("Well, it rained. We left.|Why?", "Add a period")


def test_once_the_caret_moves_the_same_keys_edit(user):
    user.open(*SPEECH)
    user.press("F8", "Right", "Backspace")
    user.type(",")
    assert user.sees.startswith("W,ll,")


def test_clicking_a_first_capital_picks_its_period(user, window):
    user.open(*SPEECH)
    user.click("We left")
    assert current(window) == "Add a period"
    user.click("rained")
    assert window.reviewer.current is None


def test_a_toggle_filters_at_once_and_decisions_outlast_it(user, window):
    user.open(*SPEECH)
    user.click(". We")
    user.press("Return")
    QTest.mouseClick(window.review_panel.switches[Feature.PERIODS], Qt.MouseButton.LeftButton)
    assert user.sees == "Well, it rained. We left|Why?"
    assert window.review_panel.counts[Feature.PERIODS].text() == "1"
    user.press("Alt+2")
    assert user.sees == "Well, it rained. We left.|Why?"
    assert window.review_panel.switches[Feature.PERIODS].isChecked()


def test_a_feature_a_turn_and_a_selection_are_decided_in_bulk(user, window):
    user.open(*SPEECH)
    window.commands["review.reject_all.commas"].trigger()
    user.select("rained. We")
    user.press("Shift+F9")
    assert user.sees == "Well it rained we left.|Why?"
    user.go_before("hy")
    user.press("F9")
    assert user.told == "Accepted 2 suggestions."


def test_accepting_the_sure_ones_leaves_only_the_doubtful(user, window, qtbot):
    user.open(*SPEECH)
    user.press("Ctrl+Shift+Return")
    assert (user.told, current(window)) == ("Accepted 5 suggestions.", "Add a comma")
    qtbot.waitUntil(lambda: not window.review_panel.card.accept_sure.isEnabled())
    assert not window.commands["review.accept_sure"].isEnabled()
    user.press("Ctrl+Z")
    assert window.commands["review.accept_sure"].isEnabled()
    window.reviewer.queue.make_threshold_box().setValue(50)
    assert window.review_panel.card.accept_sure.text() == "Accept 6 sure ones"
    assert window.review_panel.card.accept_sure.isEnabled()


def test_stepping_can_skip_what_is_sure(user, window):
    user.open(*SPEECH)
    user.press("Ctrl+Shift+D")
    seen = []
    for _ in range(3):
        user.press("F8")
        seen.append(current(window))
    assert seen == ["Add a comma", "Add a period", "Add a comma"]


def test_a_disfluency_stays_in_sight_until_it_is_accepted(user, window):
    user.open("so {um >}we left")
    user.press("F8")
    assert (user.sees, current(window)) == ("so um we left", "Remove “um”")
    assert exported(window.session.document) == "so we left"
    user.press("Return")
    assert (user.sees, user.told) == ("so we left", "No suggestions are left.")


def test_the_current_suggestion_is_announced(user, monkeypatch):
    said = []
    monkeypatch.setattr(reviewer, "announce", lambda _, text: said.append(text))
    user.open("it rained{>.} {w>W^}e left")
    user.press("F8")
    assert said == ["Add a period, 95% sure: it rained. We left"]


def test_each_pending_suggestion_has_a_mark_beside_the_scroll_bar(user, window, qtbot):
    user.open("one{>,} two", *["three"] * 60, "four{>?}")
    qtbot.waitUntil(lambda: len(window.scroll_ticks.ticks) == 2)
    (top, (_, first)), (bottom, (_, last)) = sorted(window.scroll_ticks.ticks.items())
    assert (first, last) == (Feature.COMMAS, Feature.QUESTIONS)
    assert top < window.scroll_ticks.height() * 0.1 and bottom > window.scroll_ticks.height() * 0.8


@pytest.mark.parametrize("line", ["one{> }two", "one{>,} two", "one{>.} two", "{o>O}ne two", "one{.>} two"])
def test_a_pending_suggestion_is_seen_even_without_colour(user, window, line):
    def darkest_change(first, second):
        return max(abs(a - b) for a, b in zip(first, second, strict=True))

    def grey():
        image = window.text.viewport().grab(QRect(0, 0, 300, 90)).toImage()
        image.convertTo(QImage.Format.Format_Grayscale8)
        return bytes(image.constBits())

    user.open(line)
    window.text.clearFocus()
    highlighted = grey()
    window.text.layers.clear()
    assert darkest_change(highlighted, grey()) > 60


@pytest.mark.parametrize(("mark", "wanted", "left"), [(".", "streaming. We", 1), (",", "streaming, we", 2)])
def test_a_mark_chosen_at_a_capital_goes_before_its_word(user, window, mark, wanted, left):
    user.open("streaming {W>w}e have it{>.}")
    user.press("F8", mark)
    assert user.sees == f"{wanted} have it."
    assert (
        window.review_panel.left.text() == f"{counted(left, 'suggestion')} left" and window.reviewer.current
    )
