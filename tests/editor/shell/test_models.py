"""The list of models in Settings, by keyboard, with made-up models and no network."""

import shutil
import weakref
from threading import Event

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from editor.shell.downloads import ModelFetch, ask_to_fetch_each, fetch_model_then
from editor.shell.jobs import Job
from editor.shell.models_dialog import ModelsDialog
from engine.models import transfer
from engine.models.hub import cache_folder, find_cached_model
from engine.storage.settings import Setting
from tests.editor.audio.listener import notices, take_offer
from tests.engine.models.hub_server import MODEL, serving
from tests.engine.models.made_up import (
    DETECTOR,
    LARK,
    WREN,
    files_in,
    install,
    is_installed,
    list_made_up_models,
    put,
)


@pytest.fixture(autouse=True)
def stick(tmp_path, monkeypatch):
    """The folder that the user picks whenever asked."""
    list_made_up_models(monkeypatch, tmp_path)
    (folder := tmp_path / "stick & é").mkdir()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    return folder


def in_the_list(user, act):
    """Opens Settings and then Models, calls `act` with that dialog, and closes both."""

    def in_models(dialog):
        assert isinstance(dialog, ModelsDialog)
        user.qtbot.waitUntil(dialog.table.hasFocus)
        act(dialog)
        QTest.keyClick(dialog, Qt.Key.Key_Escape)

    def in_settings(dialog):
        user.on_dialog(in_models)
        dialog.models.click()
        dialog.reject()

    user.on_dialog(in_settings)
    user.press("Ctrl+,")


def press(user, dialog, button):
    """Tabs to the button and presses Space."""
    dialog.activateWindow()
    user.qtbot.waitUntil(dialog.isActiveWindow)
    for _ in range(9):
        if not button.hasFocus():
            user.press("Tab")
    assert button.hasFocus()
    user.press("Space")


def finish(user, dialog, button):
    press(user, dialog, button)
    user.wait_for_jobs()
    return dialog.faults.text() + dialog.message.text()


def spoken(dialog, number):
    return dialog.table.topLevelItem(number).data(0, Qt.ItemDataRole.AccessibleTextRole)


def test_models_are_copied_to_a_stick_and_added_on_a_computer_with_no_network(user, tmp_path):
    def copy(dialog):
        user.press("Shift+Down")
        assert finish(user, dialog, dialog.copy).startswith("Copied Wren, Lark and Detector.")

    def add(dialog):
        assert spoken(dialog, 0) == "Wren. Transcribing. 3 MB. Not downloaded"
        assert not (dialog.copy.isEnabled() or dialog.delete.isEnabled())
        assert finish(user, dialog, dialog.add) == "Added Wren, Lark and Detector."
        assert spoken(dialog, 0).endswith("On this computer") and "12 MB" in dialog.disk_usage.text()

    install(WREN, LARK, DETECTOR)
    in_the_list(user, copy)
    shutil.rmtree(tmp_path / "hub")
    in_the_list(user, add)
    assert all(map(is_installed, (WREN, LARK, DETECTOR))) and notices(user) == ""


def test_the_size_and_the_links_cover_the_companion_and_no_network_is_said(user):
    def act(dialog):
        assert dialog.companions.text() == "The download includes Detector."
        assert finish(user, dialog, dialog.download).startswith("Wren could not be downloaded")
        press(user, dialog, dialog.links)
        assert len(QApplication.clipboard().text().splitlines()) == 4

    in_the_list(user, act)


def test_a_download_can_be_cancelled_and_goes_on_when_the_list_is_closed(user, tmp_path, monkeypatch):
    def act(dialog):
        user.press("End")
        assert dialog.download.text() == "&Download 2 MB"
        press(user, dialog, dialog.download)
        user.qtbot.waitUntil(lambda: dialog.progress.value() > 400, timeout=60_000)
        assert finish(user, dialog, dialog.cancel) == "Downloading 2 MB was stopped."
        assert spoken(dialog, 3).endswith("Partly downloaded") and dialog.table.hasFocus()
        press(user, dialog, dialog.download)

    with serving(monkeypatch, tmp_path / "hub") as server:
        server.stalls_at = 1_500_000
        in_the_list(user, act)
        assert user.window.status.task.text().startswith("Downloading 2 MB")
        server.released.set()
        user.wait_for_jobs()
    assert is_installed(MODEL) and notices(user) == "Downloaded the test model."


def test_cancelling_a_copy_leaves_nothing_behind(user, stick, tmp_path, monkeypatch):
    begun, cancelled = Event(), Event()

    def read_slowly(path):
        yield b"l" * 1000
        begun.set()
        cancelled.wait(60)
        yield path.read_bytes()[1000:]

    def act(dialog):
        press(user, dialog, dialog.add)
        assert begun.wait(60)
        press(user, dialog, dialog.cancel)
        cancelled.set()
        user.wait_for_jobs()
        assert dialog.message.text() == "Adding models was stopped."

    put(LARK, stick)
    monkeypatch.setattr(transfer, "_read_blocks", read_slowly)
    in_the_list(user, act)
    assert files_in(tmp_path / "hub") == {}


@pytest.mark.parametrize("is_shared", [False, True])
def test_deleting_asks_first_and_tells_of_another_program(user, is_shared):
    asked = []

    def act(dialog):
        def answer(label):
            def click():
                box = QApplication.activeModalWidget()
                asked.append(box.text())
                next(it for it in box.buttons() if it.text().replace("&", "") == label).click()

            QTimer.singleShot(0, click)
            dialog.delete.click()
            user.wait_for_jobs()

        answer("Cancel")
        assert is_installed(WREN)
        answer("Delete")
        assert dialog.message.text() == "Deleted Wren."

    install(WREN, DETECTOR)
    if is_shared:
        (cache_folder(WREN).parents[1] / "refs").mkdir()
    in_the_list(user, act)
    assert "This frees 3 MB" in asked[0] and ("Another program" in asked[0]) == is_shared
    assert (find_cached_model(WREN), is_installed(DETECTOR)) == (None, True)


@pytest.mark.parametrize("lane", ["models", "study_run"])
def test_nothing_is_deleted_from_under_work_in_progress(user, lane):
    def act(dialog):
        press(user, dialog, dialog.delete)
        assert "Stet is at work" in dialog.faults.text()

    install(WREN)
    finished = Event()
    getattr(user.window.scheduler, lane).run(Job("Transcribing", lambda _: finished.wait(60)))
    in_the_list(user, act)
    finished.set()
    assert is_installed(WREN)


def test_deleting_lets_go_of_the_engine_and_restore_still_works(user):
    user.open("we went to london")
    loaded = weakref.ref(user.window.engines.pipeline("gru").engine_for("en"))
    install(WREN)
    user.window.model_manager.delete([WREN])
    user.wait_for_jobs()
    assert loaded() is None
    user.press("Ctrl+R")
    user.wait_for_jobs()
    assert "London" in user.sees


def test_a_failed_download_offers_a_folder_which_brings_the_companion_too(user, stick):
    folders, window = [], user.window
    user.answer("Download")
    fetch_model_then(window, window.jobs, window.notices, WREN, folders.append)
    user.wait_for_jobs()
    take_offer(user, "Use a Folder…")
    user.wait_for_jobs()
    assert f"{stick} has no Wren" in notices(user)
    for model in (WREN, LARK, DETECTOR):
        put(model, stick / model.name)
    take_offer(user, "Use a Folder…")
    user.wait_for_jobs()
    assert (folders, is_installed(DETECTOR), find_cached_model(LARK)) == ([cache_folder(WREN)], True, None)


def test_a_study_asks_for_one_folder_for_all_its_models(user, stick):
    user.answer("Use a Folder…")
    assert ask_to_fetch_each(user.window, [WREN, LARK]) == [ModelFetch(WREN, stick), ModelFetch(LARK, stick)]


def test_a_folder_that_was_picked_in_the_first_release_is_still_used(user, stick):
    user.window.settings[Setting(f"engine.folder.{WREN.repository}", "")] = str(stick)
    assert user.window.engines.folder_of(WREN) == stick
