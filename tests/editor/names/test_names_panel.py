from PySide6.QtWidgets import QFileDialog, QLabel

from engine.formats.options import SETTINGS
from engine.study.study import Study
from tests.editor.files.desk import in_turn, save_as
from tests.editor.files.test_export_dialog import export_dialog
from tests.engine.names.test_labels import template_with

TALK = """Interviewer: What will you do in Glasgow?
Will Turner: See Meera. Meera knows Glasgow, and Meera is kind.
"""


def rows(table):
    items = (table.topLevelItem(index) for index in range(table.topLevelItemCount()))
    return [tuple(item.text(column) for column in range(table.columnCount())) for item in items]


def opened(user, tmp_path):
    (tmp_path / "02 Will Turner.txt").write_text(TALK)
    user.window.files.open_paths([tmp_path / "02 Will Turner.txt"])
    press(user, "Alt+Shift+P")
    return user.window.names_panel


def press(user, *keys):
    for key in keys:
        user.press(key)
        user.wait_for_jobs()


def preview_text(user):
    user.wait_for_jobs()
    return user.window.preview.page.document().toRawText().replace("\u2029", "|")


def test_names_are_replaced_and_kept_from_the_keyboard_and_the_export_follows(user, tmp_path):
    panel = opened(user, tmp_path)
    assert rows(panel.names) == [
        ("Will Turner", "Speaker?", "2"),
        ("Meera", "Person?", "3"),
        ("Glasgow", "Place?", "2"),
    ]
    press(user, "Return")
    assert user.window.text.selected_text == "Meera"
    dialog = export_dialog(user.window, ".txt")
    assert dialog.undecided.text().startswith("2 possible names are undecided: Meera, Glasgow.")
    dialog.reject()
    press(user, "Return", "Del", "Ctrl+Shift+B")
    assert [row[1] for row in rows(panel.names)] == ["P1", "P2", "Kept"]
    assert panel.summary.text() == "None undecided"
    assert preview_text(user) == "What will you do in Glasgow?|See P2. P2 knows Glasgow, and P2 is kind."
    dialog = export_dialog(user.window, ".txt")
    assert dialog.undecided.text().startswith("Every name that Stet found is decided")
    dialog.confirm.click()
    assert "P1: See P2. P2 knows" in (tmp_path / "02 P1.txt").read_text()
    assert "Meera" in user.sees and len(list(tmp_path.iterdir())) == 2


def test_one_use_is_decided_alone_and_that_outlasts_typing_undo_and_reopening(user, tmp_path):
    panel = opened(user, tmp_path)
    press(user, "Down")
    panel.pseudonym.setText("a friend")
    panel.uses.setFocus()
    press(user, "Return", "Del")
    assert [row[1] for row in rows(panel.uses)] == ["a friend", "Kept", "?"]
    user.window.text.setFocus()
    user.go_before("See")
    user.type("Go. ")
    press(user, "Ctrl+Z", "Ctrl+Y")
    save_as(user, tmp_path / "a.stet")
    user.window.session.close()
    user.window.files.open_paths([tmp_path / "a.stet"])
    press(user, "Ctrl+Shift+B")
    assert preview_text(user).endswith("See a friend. Meera knows Glasgow, and Meera is kind.")
    dialog = export_dialog(user.window, ".md")
    dialog.target.setText("b.md")
    dialog.confirm.click()
    assert "See a friend. Meera knows" in (tmp_path / "b.md").read_text()
    dialog = export_dialog(user.window)
    dialog.form.pseudonyms.click()
    assert "has the real names" in dialog.undecided.text()


def test_a_selection_gets_a_pseudonym_and_the_key_is_saved_only_on_request(user, tmp_path, monkeypatch):
    opened(user, tmp_path)
    user.select("is kind")
    user.reply("[gone]")
    press(user, "Ctrl+Shift+P", "Ctrl+Shift+B")
    assert preview_text(user).endswith("and Meera [gone].")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "key"), ""))
    user.window.commands["names.key"].trigger()
    assert (tmp_path / "key.csv").read_text("utf-8-sig").splitlines()[1:] == ["[gone],is kind"]


def test_a_faulty_list_is_named_and_can_be_mended_from_the_panel(user, tmp_path):
    user.window.settings.folder.mkdir(parents=True, exist_ok=True)
    (user.window.settings.folder / "pseudonyms.txt").write_text("Meera\n")
    panel = opened(user, tmp_path)
    assert "line 1 should be" in panel.hint.text() and not rows(panel.names)
    in_turn(user, lambda dialog: (dialog.text.clear(), dialog.add_speakers.click(), dialog.confirm.click()))
    user.window.commands["names.list"].trigger()
    user.wait_for_jobs()
    assert ("Will Turner", "P1", "2") in rows(panel.names)


def test_a_name_only_in_the_files_name_and_a_shared_surname_are_decided_in_the_panel(user, tmp_path):
    user.window.settings.folder.mkdir(parents=True, exist_ok=True)
    (user.window.settings.folder / "pseudonyms.txt").write_text("Idris Okonjo = P1\nNoemi Okonjo = P2\n")
    (tmp_path / "Kwame 02.txt").write_text("I asked Dr Okonjo, and Dr Okonjo agreed.\n")
    user.window.files.open_paths([tmp_path / "Kwame 02.txt"])
    press(user, "Alt+Shift+P")
    panel = user.window.names_panel
    assert rows(panel.names) == [("Okonjo", "P1 or P2?", "2"), ("Kwame", "Person?", "1")]
    panel.pseudonym.setText("P2")
    press(user, "Return", "Return")
    assert panel.summary.text() == "None undecided"
    export_dialog(user.window, ".txt").confirm.click()
    assert (tmp_path / "P3 02.txt").read_text() == "I asked Dr P2, and Dr P2 agreed.\n"


def test_keeping_a_part_that_is_also_a_word_keeps_only_the_uses_in_doubt(user, qtbot, tmp_path):
    user.window.settings.folder.mkdir(parents=True, exist_ok=True)
    (user.window.settings.folder / "pseudonyms.txt").write_text("Idris Stone = P1\n")
    (tmp_path / "02.txt").write_text("We saw Mr Stone. He likes the Stones.\n")
    user.window.files.open_paths([tmp_path / "02.txt"])
    press(user, "Alt+Shift+P", "Del", "Ctrl+Shift+B")
    qtbot.waitUntil(lambda: user.window.names_panel.summary.text() == "None undecided")
    assert preview_text(user) == "We saw Mr P1. He likes the Stones."


def test_a_name_in_a_folder_of_a_study_is_listed_since_the_export_is_named_after_it(user, tmp_path):
    (folder := tmp_path / "study" / "Kwame").mkdir(parents=True)
    (folder / "02.txt").write_text("It rained.\n")
    Study(folder.parent).initialise_if_new()
    user.window.files.open_paths([folder / "02.txt"])
    press(user, "Alt+Shift+P")
    assert rows(user.window.names_panel.names) == [("Kwame", "Person?", "1")]


def test_the_panel_opens_on_an_undecided_name_and_asks_before_a_pseudonym_is_dropped(user, tmp_path):
    (study := Study(tmp_path)).initialise_if_new()
    study.lists.pseudonyms.write_text("Will Turner = P2\n")
    panel = opened(user, tmp_path)
    assert panel.names.currentItem().text(0) == "Meera"
    press(user, "Del")
    assert "“Meera” is kept, in this study." in [it.text() for it in user.window.findChildren(QLabel)]
    press(user, "Home")
    for key in ("Del", "Shift+Del"):
        user.on_dialog(lambda dialog: dialog.defaultButton().click())
        press(user, key)
        assert "Will Turner = P2" in study.lists.pseudonyms.read_text()
    user.answer("Stop Replacing It")
    press(user, "Del")
    assert "Will Turner = Will Turner" in study.lists.pseudonyms.read_text()


def test_stet_asks_before_it_keeps_one_use_of_a_replaced_name(user, tmp_path):
    panel = opened(user, tmp_path)
    press(user, "Down", "Return", "Up")
    panel.uses.setFocus()
    for answer, outcome in (("Cancel", "P1"), ("Stop Replacing It", "Kept")):
        user.answer(answer)
        press(user, "Del")
        assert rows(panel.uses)[0][1] == outcome


def test_a_name_in_the_studys_template_is_decided_in_the_panel(user, tmp_path):
    template_with(tmp_path / "house.dotx", "Typed by Kwame Osei", "")
    Study(tmp_path).initialise_if_new({SETTINGS["template"]: "house.dotx"})
    (tmp_path / "02.txt").write_text("It rained.\n")
    user.window.files.open_paths([tmp_path / "02.txt"])
    press(user, "Alt+Shift+P", "Return")
    assert rows(user.window.names_panel.names) == [("Kwame Osei", "P1", "1")]
