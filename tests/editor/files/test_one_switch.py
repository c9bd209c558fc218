"""In the window, one switch governs all that leaves: a study's, or else the user's."""

import errno
import json

import pytest
from PySide6.QtWidgets import QApplication

from editor.files.export_dialog import ExportDialog
from tests.editor.files.desk import call_in, error_shown, in_turn, pressing
from tests.editor.quotes.test_quotes import copied, list_names
from tests.editor.study.test_study import settle
from tests.engine.formats.examples import everything_in
from tests.engine.study.folders import study_in


@pytest.fixture
def study(user, tmp_path):
    talk = "Ilse Brandt: It rained. We moved to Glasgow.\n\nInterviewer: When?\n"
    study = study_in(tmp_path / "study", Ilse_txt=talk)
    study.lists.pseudonyms.write_text("Ilse Brandt = P1\nIlse = P1\n")
    set_switch(study, True)
    user.window.files.open_paths([study.folder / "Ilse.txt"])
    settle(user)
    QApplication.clipboard().setText("before")
    return study


def set_switch(study, on):
    (study.data_folder / "settings.json").write_text(json.dumps({"version": 1, "export.pseudonyms": on}))


def export_dialog(window, study):
    dialog = ExportDialog(window, window.session.work, study.exports, window.settings, window.status)
    dialog.show()
    return dialog


def test_copy_with_source_follows_the_studys_switch_and_asks_about_undecided_names(user, study):
    user.select("It rained.")
    assert copied(user) == "“It rained.” (P1, P1)"
    user.select("to Glasgow")
    asked = []
    in_turn(user, pressing("Cancel", asked))
    assert copied(user) == "“It rained.” (P1, P1)" and "undecided: Glasgow" in asked[0]
    in_turn(user, pressing("Copy Anyway"))
    assert copied(user) == "“to Glasgow” (P1, P1)"


def test_undecided_names_hold_the_export_back_until_the_user_says_otherwise(user, study):
    dialog = export_dialog(user.window, study)
    dialog.confirm.click()
    assert "undecided: Glasgow" in dialog.undecided.text() and "Nothing was exported" in dialog.fault.text()
    assert dialog.anyway.isVisible() and not list(study.exports.iterdir())
    dialog.anyway.click()
    dialog.confirm.click()
    assert "Ilse" not in everything_in((study.exports / "P1.docx").read_bytes())


def test_nothing_leaves_once_the_studys_settings_cant_be_read(user, study):
    dialog = export_dialog(user.window, study)
    (study.data_folder / "settings.json").write_text("{")
    dialog.anyway.click()
    dialog.confirm.click()
    assert "settings.json" in dialog.fault.text() and not list(study.exports.glob("*"))
    dialog.reject()
    user.select("It rained.")
    assert copied(user) == "before" and "settings.json" in error_shown(user.window)


def test_a_tick_in_an_open_dialog_holds_though_someone_else_switches_pseudonyms_off(user, study):
    dialog = export_dialog(user.window, study)
    set_switch(study, False)
    dialog.anyway.click()
    dialog.confirm.click()
    assert "Ilse" not in everything_in((study.exports / "P1.docx").read_bytes())


def test_a_tick_that_cant_be_stored_exports_nothing(user, study, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "full")

    set_switch(study, False)
    dialog = export_dialog(user.window, study)
    dialog.form.pseudonyms.click()
    dialog.anyway.click()
    with monkeypatch.context() as disk:
        disk.setattr("os.fsync", full)
        dialog.confirm.click()
    assert "settings.json: can't be saved" in dialog.fault.text() and not list(study.exports.glob("*"))


def test_another_transcript_cant_be_exported_into_a_studys_exports(user, tmp_path):
    (study := study_in(tmp_path / "study")).exports.mkdir()
    user.window.files.open_paths([call_in(tmp_path)])
    dialog = export_dialog(user.window, study)
    dialog.confirm.click()
    assert "study's exports" in dialog.fault.text() and not list(study.exports.iterdir())


def test_the_switch_that_quotes_once_had_still_hides_names(user, tmp_path):
    list_names(user, "Ines = P1\nTom = P2")
    (user.window.settings.folder / "settings.json").write_text('{"version": 1, "quote.pseudonyms": true}')
    user.window.files.open_paths([call_in(tmp_path)])
    user.select("with Ines")
    assert copied(user) == "“with P1” (P2, call, 0:05)"
