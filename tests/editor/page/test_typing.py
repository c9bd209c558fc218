"""Typing in the page, and the law that the page always shows the document."""

import random

import pytest
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QInputMethodEvent, QTextCursor
from PySide6.QtWidgets import QApplication

from editor.page.layout import RowSpacing
from engine.transcript.blocks import make_turn
from engine.transcript.model import TimedWord, Transcript
from tests.engine.transcript.marked import exported, shown

LONG = "some seven words make up this sentence{>.} " * 90


def page_text(window):
    """Qt's own text, with what each row's end stands for: a turn's end, a paragraph's or nothing."""
    block, parts = window.text.document().begin(), []
    while block.isValid():
        edge = RowSpacing(block.userState())
        parts += (
            block.text(),
            "|" if RowSpacing.TURN_END in edge else "\n" if RowSpacing.PARAGRAPH_END in edge else "",
        )
        block = block.next()
    return "".join(parts).removesuffix("|")


def test_one_history_covers_typing_and_decisions(user):
    user.open("it rained{>.} {w>W^}e left")
    user.press("F8", "Del", "End")
    user.type(" early")
    assert user.sees == "it rained we left early"
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.sees == "it rained. We left"
    user.press("Ctrl+Shift+Z", "Ctrl+Y")
    assert user.sees == "it rained we left early"


def test_enter_starts_a_paragraph_and_backspace_at_a_turns_start_joins_it(user, window):
    user.open("Ana: one two", "Bo: three")
    user.go_before("two")
    user.press("Return")
    user.go_before("three")
    user.press("Backspace")
    assert exported(window.session.document) == "one \ntwo three"


def test_a_break_made_for_display_is_neither_copied_nor_in_the_way(user, window):
    user.open(LONG)
    whole = exported(window.session.document)
    assert window.text.document().blockCount() > 1
    user.press("Ctrl+A", "Ctrl+C")
    assert QApplication.clipboard().text() == whole
    edge = len(window.session.document.view(0, 0).text)
    window.text.select((0, 1, 0))
    user.press("Backspace")
    assert exported(window.session.document) == whole[: edge - 1] + whole[edge:]


def test_emoji_and_right_to_left_text_edit_correctly(user, window):
    user.open("🙂 a 👩‍👩‍👧 b{>.}", "שלום עולם")
    user.go_before("b.")
    user.type("é")
    user.press("Left", "Left", "Backspace")
    user.go_before("עולם")
    user.type("כל ")
    assert exported(window.session.document) == "🙂 a  éb.|שלום כל עולם"
    letters = window.text.row(1).boxes(0, 4)[0]
    assert letters.right() == pytest.approx(window.text.row(1).rect.right(), abs=2)


def test_an_input_method_changes_the_document_only_when_it_commits(user, window):
    user.open("to {>,}go")
    user.press("End")

    def compose(unfinished, committed="", *replaced):
        event = QInputMethodEvent(unfinished, [])
        event.setCommitString(committed, *replaced)
        QApplication.sendEvent(window.text, event)
        window.text.repaint()

    compose("とうきょう")
    assert window.text.textCursor().block().layout().preeditAreaText() == "とうきょう"
    assert window.session.document.revision == 0
    compose("へ", "東京")
    compose("", "e")
    compose("", "é", -1, 1)
    assert user.sees == exported(window.session.document) == "to ,go東京é"
    assert window.text.textCursor().block().layout().preeditAreaText() == ""


def test_pasted_text_is_plain_whatever_its_line_ends(user, window):
    user.open("a\xa0z")
    data = QMimeData()
    data.setHtml("<b>bold</b>")
    data.setText("one\r\ntwo\u2029three\n")
    window.text.insertFromMimeData(data)
    assert exported(window.session.document) == "one\ntwo\nthree\na\xa0z"


def test_pasting_from_an_empty_clipboard_does_nothing(user):
    QApplication.clipboard().clear()
    user.press("Ctrl+V")
    user.open("one two")
    user.press("Ctrl+A", "Ctrl+V")
    assert user.sees == "one two"


def test_what_qt_edits_by_itself_reaches_the_document(user, window, qtbot):
    user.open("one two{>.}", "three")
    cursor = QTextCursor(window.text.document())
    cursor.movePosition(QTextCursor.MoveOperation.NextWord)
    cursor.insertText("and\nso ")
    qtbot.waitUntil(lambda: exported(window.session.document) == "one and\nso two.|three")
    user.press("Ctrl+Z")
    assert page_text(window) == "one two.|three"


def test_emptying_the_text_and_undoing_brings_back_words_and_times(user, window):
    turns = make_turn("one", "Ana", 1, 2, [TimedWord(0, 3, 1, 2)]), make_turn("two", "Bo", 3, 4)
    user.open_transcript(Transcript(turns))
    user.press("Ctrl+A", "Del", "Backspace", "Del")
    user.type("x")
    assert user.sees == "x"
    user.press("Ctrl+Z", "Ctrl+Z")
    assert (user.sees, window.session.document.transcript.turns) == ("one|two", turns)


def test_the_page_holds_still_when_the_text_above_it_changes(user, window):
    user.open(*["Ana: " + "one{>.}{ >\n}two{>,} " * 6] * 80)
    window.text.select((50, 0, 5))
    caret = window.text.caret
    y = window.text.y_of(caret)
    for key in ("Alt+7", "Ctrl+=", "Alt+3"):
        user.press(key)
        assert (window.text.y_of(caret), window.text.caret) == (y, caret)


def test_only_what_is_in_sight_is_laid_out_however_long_the_transcript(user, window):
    user.open(*["Ana: one{>,} two", "Bo: three{>.}"] * 1000)
    user.press("Ctrl+End", "Shift+F8", "Return", "Alt+3")
    user.type("so")
    QApplication.processEvents()
    page = window.text.document()
    shaped = [row for row in range(page.blockCount()) if page.findBlockByNumber(row).layout().lineCount()]
    assert 0 < len(shaped) < 100


def test_ctrl_end_and_page_up_move_through_a_long_transcript(user, window):
    user.open(*[LONG] * 20, "the end")
    user.press("Ctrl+End")
    assert window.text.is_caret_visible() and window.text.caret == (20, 0, 7)
    user.press("PgUp", "PgUp", "Up")
    assert window.text.is_caret_visible() and 17 <= window.text.caret[0] <= 19


KEYS = [
    "F8", "F8", "Shift+F8", "Return", "Return", "Backspace", "Del", "Ctrl+Backspace", "Ctrl+Del", "Ctrl+Z",
    "Ctrl+Z", "Ctrl+Y", "Left", "Down", "Up", "End", "Home", "Shift+Right", "Shift+Down", "Ctrl+Down",
    "Ctrl+X", "Ctrl+V", "Ctrl+Return", "Ctrl+J", "Ctrl+Shift+J", "Ctrl+1", "Ctrl+2", "Ctrl+Shift+K", "F9",
    "Shift+F9", "Alt+1", "Alt+2", "Alt+5", "Alt+7", "Alt+8", "Ctrl+D", "Ctrl+U", "Ctrl+End",
    "Ctrl+Shift+Return", "Ctrl+T",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(4))
def test_after_any_keys_the_page_shows_the_document_and_undo_restores_it(user, window, seed):
    chance = random.Random(seed)
    speech = "{um >}so{>,~} a{> }b 🙂{>.}{ >\n}{w>W^}e don{>'}t in{.>} {T>t^}own{>?} "
    user.open(f"Ana: {speech}", "Bo: yeah", f"Ana: {speech * 45}", speech, "Bo: שלום{>.}")
    opened, document = window.session.document.transcript, window.session.document
    QApplication.clipboard().setText("pasted\n")
    for _ in range(150):
        if chance.random() < 0.2:
            user.type(chance.choice(["a", " ", ".", ",", "🙂", "é"]))
        else:
            user.press(chance.choice(KEYS))
        assert page_text(window) == shown(document)
        if chance.random() < 0.2:
            QApplication.processEvents()
    while document.next_undo:
        user.press("Ctrl+Z")
        assert page_text(window) == shown(document)
    assert document.transcript == opened
