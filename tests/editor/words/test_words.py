"""Finding, comments, spelling and near misses in the window."""

import docx
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.transcript.change import BlockSplice, Change
from engine.transcript.model import ViewPosition
from tests.engine.transcript import marked


def test_find_counts_by_case_and_whole_word(user, window, qtbot):
    user.open("{c>C}at cat", "a catalogue")
    user.press("Ctrl+F")
    user.type("cat")
    qtbot.waitUntil(lambda: window.find_bar.count.text() == "1 of 3")
    user.press("Return", "Return")
    assert window.text.shown_selection == ((1, 0, 2), (1, 0, 5))
    user.press("Alt+W", "Alt+C")
    qtbot.waitUntil(lambda: window.find_bar.count.text() == "1 of 1")
    user.press("Esc")
    user.type("dog")
    assert user.sees == "Cat dog|a catalogue"


def test_replacing_all_is_one_undo_step(user, window):
    user.open("cat{>,} cat", "cat cat{>.}")
    user.select("cat")
    user.press("Ctrl+H", "Tab")
    user.type("cats")
    user.press("Return")
    assert (user.sees, window.find_bar.count.text()) == ("cats, cat|cat cat.", "2 of 4")
    user.press("Alt+W", "Alt+Return")
    assert (user.sees, user.told) == ("cats, cats|cats cats.", "Replaced 3 matches.")
    user.press("Esc", "Ctrl+Z")
    assert user.sees == "cats, cat|cat cat."


def test_a_comment_is_added_edited_and_deleted(user, window):
    user.open("we left early{>.}")
    user.select("left early")
    user.reply("check <this>")
    user.press("Ctrl+M", "Alt+Shift+C")
    assert window.comments_panel.list.item(0).text() == "check <this>\n“left early.”"
    user.reply("fine")
    user.press("Return")
    assert [item.text for item in window.session.document.block(0, 0).comments] == ["fine"]
    user.press("Del")
    assert window.comments_panel.summary.text() == "No comments"


def test_a_comment_on_a_question_and_its_answer_is_one_comment(user, window, tmp_path):
    user.open("Ann: So, did you go?", "Bo: Yes, twice. It rained.")
    window.text.select(ViewPosition(0, 0, 4), ViewPosition(1, 0, 11))
    user.reply("Trips")
    user.press("Ctrl+M", "Alt+Shift+C")
    listed = window.comments_panel.list
    assert (listed.count(), listed.item(0).text()) == (1, "Trips\nAnn  “did you go? Yes, twice.”")
    user.reply("Travel")
    user.press("Return")
    user.export(tmp_path / "talk.docx")
    assert [comment.text for comment in docx.Document(tmp_path / "talk.docx").comments] == ["Travel"]

    user.press("Del")
    assert not any(block.comments for _, _, block in window.session.document.blocks())
    user.press("Ctrl+Z")
    window.session.close()
    window.files.open_paths([tmp_path / "talk.docx"])
    window.comments_panel.refresh()
    assert (listed.count(), listed.item(0).text()) == (1, "Travel\nAnn  “did you go? Yes, twice.”")


def test_spelling_offers_corrections_and_counts_the_glossary_and_speakers_as_known(user, window):
    user.open("Zorblat: we recieve it from Zorblat by flurbex")
    window.misspellings.load_dictionaries()
    user.wait_for_jobs()
    user.press("F7")
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Return)
    assert user.sees.startswith("we receive it")
    user.press("F7")
    assert window.text.selected_text == "flurbex"
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_A)
    user.press("F7")
    assert (user.told, window.glossary.terms) == ("No misspellings found.", ("flurbex",))


def test_a_correction_finds_its_word_when_suggestions_arrive_behind_the_menu(user, window):
    user.open("well yes we recieve it")
    window.misspellings.load_dictionaries()
    user.wait_for_jobs()
    user.press("F7")
    before = window.session.document.turns[0].blocks
    after = marked.transcript("well{>,} yes{>,} we recieve it").turns[0].blocks
    window.session.apply(Change("Restore", (BlockSplice(0, 0, before, after),)))
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Return)
    assert user.sees == "well, yes, we receive it"


def test_near_misses_wait_for_the_user_to_confirm_them(user, window):
    user.open("qualtrix or qualtrix and Marry Kate", "Qualtrics")
    window.glossary.add("Qualtrics", "Mary Kate")
    user.press("Alt+Shift+G")
    user.wait_for_jobs()
    assert window.glossary_panel.list.topLevelItemCount() == 2
    user.press("Space")
    assert (window.text.selected_text, window.session.document.revision) == ("qualtrix", 0)
    user.press("Return", "Del")
    assert user.sees == "Qualtrics or Qualtrics and Marry Kate|Qualtrics"
    assert window.glossary_panel.list.topLevelItemCount() == 0


def test_a_glossary_from_a_newer_release_is_never_overwritten(window):
    window.glossary.path.parent.mkdir(parents=True, exist_ok=True)
    window.glossary.path.write_text(newer := "# Stet glossary, version 99\nAna\n")
    window.glossary.add("Bo")
    assert "a newer Stet" in QApplication.activeModalWidget().text()
    assert window.glossary.path.read_text() == newer


@pytest.mark.parametrize(
    ("line", "before", "key", "wanted"),
    [
        ("that is what we are. Working on", "e. Work", "Ctrl+T", "that is what we are working on"),
        ("it rained, we left", "we", "Ctrl+T", "it rained. We left"),
        ("it rained [laughs] we left", "ned", "Ctrl+T", "it rained. [laughs] We left"),
        ("and so. I left", " I", "Ctrl+T", "and so I left"),
        ("with the. NHS", "NHS", "Ctrl+T", "with the NHS"),
        ("it was 3.5 metres", ".5", "Ctrl+T", "it was 3.5. Metres"),
        ("it rained{>.}{ >\n}{w>W^}e left", "ned", "Ctrl+T", "it rained we left"),
        ("🙂 é. Él", "Él", "Ctrl+T", "🙂 é él"),
        ("ask professor o'neil now", "neil", "Ctrl+U", "ask professor O'neil now"),
        ("on {m>M}onday", "day", "Ctrl+U", "on monday"),
    ],
)
def test_one_key_mends_a_sentence_end_or_a_capital_in_one_undo_step(user, line, before, key, wanted):
    user.open(line)
    opened = user.sees
    user.go_before(before)
    user.press(key)
    assert user.sees == wanted
    user.press("Ctrl+Z")
    assert user.sees == opened


def test_capitals_switch_across_a_selection_and_nothing_breaks_on_an_empty_page(user):
    user.open("")
    user.press("Ctrl+T", "Ctrl+U")
    user.type("in New york city today")
    user.select("New york city")
    user.press("Ctrl+U")
    assert user.sees == "in New York City today"
    user.press("Ctrl+U")
    assert user.sees == "in new york city today"
