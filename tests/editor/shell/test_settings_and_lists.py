"""What the window says when settings can't be saved, and how it treats the files of its lists."""

import pytest
from PySide6.QtWidgets import QApplication

from editor.files.pseudonym_switch import HIDES_NAMES
from engine.errors import StetError
from engine.names.matching import Pseudonym
from engine.storage import settings


@pytest.fixture
def full_disk(monkeypatch):
    def refuse(path, text):
        raise StetError(f"{path}: can't be saved: the disk is full")

    monkeypatch.setattr(settings, "save_text", refuse)


@pytest.fixture
def names(window):
    window.pseudonym_list.path.parent.mkdir(parents=True, exist_ok=True)
    return window.pseudonym_list.path


def test_a_choice_that_cannot_be_saved_is_an_error_and_is_not_in_force(window, full_disk):
    window.commands["device.cpu"].trigger()
    QApplication.processEvents()
    assert "the disk is full" in QApplication.activeModalWidget().text()
    assert window.settings.device == "auto"


def test_a_look_that_cannot_be_saved_holds_for_this_run_with_one_notice(user, window, full_disk):
    user.open("well")
    window.commands["view.theme.dark"].trigger()
    window.commands["view.larger"].trigger()
    QApplication.processEvents()
    assert (window.theme.mode, window.text.text_size, QApplication.activeModalWidget()) == ("dark", 20, None)
    assert ["the disk is full" in text for text in window.notices.texts] == [True]


def test_a_list_from_western_excel_keeps_its_names_through_the_panel_and_the_dialog(user, window, names):
    names.write_bytes("Seudónimo;Nombre\r\nP1;Begoña\r\n".encode("cp1252"))
    user.on_dialog(lambda dialog: (dialog.text.appendPlainText("Zoë = P2"), dialog.confirm.click()))
    window.pseudonym_list.edit([])
    names.write_bytes(names.read_text("utf-8").encode("utf-16"))
    window.pseudonym_list.set_pseudonym("Tom", "P3")
    assert window.pseudonym_list.entries() == (
        Pseudonym("Begoña", "P1"),
        Pseudonym("Zoë", "P2"),
        Pseudonym("Tom", "P3"),
    )


def test_a_conflicted_copy_is_announced_and_can_be_merged_in_the_dialog(user, window, names):
    window.pseudonym_list.set_pseudonym("Tom", "P1")
    (copy := names.with_stem("pseudonyms (Kim's conflicted copy 2026-03-04)")).write_text("Ines = P2\n")
    assert len(window.pseudonym_list.entries()) == 2
    QApplication.processEvents()
    assert [copy.name in text for text in window.notices.texts] == [True]
    user.on_dialog(lambda dialog: (dialog.merge.click(), dialog.confirm.click()))
    window.pseudonym_list.edit([])
    assert not copy.exists() and names.read_text().endswith("Tom = P1\nInes = P2\n")


def test_the_dialog_names_a_list_that_it_cannot_read_and_leaves_it_alone(user, window, names):
    names.write_text(newer := "# Stet pseudonyms, version 9\nTom = P1\n")
    faults = []
    user.on_dialog(
        lambda dialog: (dialog.confirm.click(), faults.append(dialog.fault.text()), dialog.reject())
    )
    window.pseudonym_list.edit([])
    assert "a newer Stet" in faults[0] and names.read_text() == newer


def test_adding_a_name_does_not_begin_a_new_list_where_a_studys_is_lost(window, tmp_path):
    (tmp_path / "talk.txt").write_text("we met Tom and Ines")
    window.files.open_paths([tmp_path])
    window.pseudonym_list.set_pseudonym("Tom", "P1")
    window.pseudonym_list.enable_in_exports()
    window.pseudonym_list.path.unlink()
    with pytest.raises(StetError, match="this list is gone"):
        window.pseudonym_list.set_pseudonym("Ines", "P2")
    assert not window.pseudonym_list.path.exists()


def test_damaged_settings_are_named_and_do_not_switch_pseudonyms_off(new_window, names):
    names.write_text("Tom = P1\n")
    names.with_name("settings.json").write_text('{"export.pseudonyms": tr')
    new_window().start()
    assert "not valid JSON" in QApplication.activeModalWidget().text()
    assert settings.SettingsFile(names.with_name("settings.json"))[HIDES_NAMES]
