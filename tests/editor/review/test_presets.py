from PySide6.QtWidgets import QPlainTextEdit

from editor.shell.settings import Settings
from engine.transcript.features import Feature, Preset

SAID = "Um, we're gonna need twenty five chairs."


def down(window):
    return [preset for preset, button in window.review_panel.presets.buttons.items() if button.isChecked()]


def test_a_preset_sets_the_switches_and_is_remembered_for_the_next_transcript(user, window, new_window):
    window.files.open_text("we left")
    assert down(window) == [Preset.VERBATIM]
    for _ in range(2):
        window.review_panel.presets.buttons[Preset.CLEAN].click()
        assert down(window) == [Preset.CLEAN]
    switches = window.review_panel.switches
    unchecked = [item for item in switches if not switches[item].isChecked()]
    assert unchecked == [Feature.BACKCHANNELS, Feature.NUMBERS, Feature.WORDS, Feature.GRAMMAR]
    user.press("Alt+9")
    assert down(window) == []
    later = new_window()
    later.files.open_text("they stayed")
    assert down(later) == [Preset.CLEAN]


def test_replacements_typed_in_the_window_are_suggested(user, window, tmp_path):
    def fill(dialog):
        dialog.findChild(QPlainTextEdit).setPlainText("# mine\ngonna = going to")
        dialog.accept()

    (path := tmp_path / "talk.txt").write_text(SAID)
    window.files.open_paths([path])
    user.on_dialog(fill)
    window.commands["replacements.edit"].trigger()
    assert (
        window.replacements.path.read_text() == "# Stet replacements, version 1\n# mine\ngonna = going to\n"
    )
    user.press("Ctrl+R")
    user.wait_for_jobs()
    assert user.sees == "Um, we're gonna going to need twenty five chairs."
    user.click("going")
    assert window.review_panel.card.what.text() == "Write “going to”"
    user.press("Return")
    assert user.sees == "Um, we're going to need twenty five chairs."

    window.commands["review.preset.readable"].trigger()
    assert Settings(window.settings.folder).preset is Preset.READABLE


def test_a_turn_whose_only_word_is_removed_leaves_the_page_until_that_is_undone(user, window):
    def last_row_top():
        return window.text.row(window.text.document().blockCount() - 1).rect.top()

    user.open("Ann: We left.", "Cy: So did we.")
    without = last_row_top()
    user.open("Ann: We left.", "Bo: {Um.>}", "Cy: So did we.")
    pending = last_row_top()
    window.commands["review.accept_all"].trigger()
    assert last_row_top() == without < pending
    user.press("Ctrl+Z")
    assert last_row_top() == pending


def test_the_speaker_of_a_first_turn_that_is_removed_is_not_pinned_above_the_page(user, window):
    user.open("Bo: {Um.>}", "Cy: So did we.")
    window.commands["review.accept_all"].trigger()
    assert window.text.pinned.heading() is None


def test_a_correction_is_offered_and_stays_until_the_user_removes_it(user, window, qtbot):
    said = "Take twelve, I mean, twenty drops. It was Monday, I mean, Friday."
    window.files.open_text(said)
    window.commands["review.preset.clean"].trigger()
    user.press("Ctrl+R")
    user.wait_for_jobs()
    card = window.review_panel.card
    qtbot.waitUntil(lambda: window.review_panel.left.text() == "2 checks left")
    user.click("twelve")
    assert (card.what.text(), card.answers[1].answer.text) == (
        "Remove “twelve, I mean”?",
        "Take twenty drops. It",
    )
    user.press("Backspace")
    assert user.sees == said.replace("twelve, I mean, ", "")
    user.press("Ctrl+Z")
    assert (user.sees, card.what.text()) == (said, "Remove “twelve, I mean”?")
    user.press("Backspace")
    window.commands["review.accept_all"].trigger()
    assert user.sees == "Take twenty drops. It was Monday, I mean, Friday."
