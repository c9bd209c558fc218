"""The engine chooser. Downloads come from a server on this computer."""

import shutil
from threading import Event
from unittest.mock import Mock

import pytest
import torch
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from editor.restore.engines import ENGINE
from editor.shell.jobs import Job
from engine.models.hub import download, find_cached_model
from engine.restore.catalogue import ENGINES, ROBERTA_BASE, EngineDescription
from engine.restore.folders import EngineFolder
from resources import resource
from tests.editor.audio.listener import notices, take_offer
from tests.editor.user import User
from tests.engine.models.hub_server import MODEL, WEIGHTS, serving


@pytest.fixture
def server(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path / "cache") as server:
        yield server


@pytest.fixture
def small(monkeypatch, tmp_path):
    """The name of an engine that runs the bundled weights, but is listed with the server's small model."""
    folder = shutil.copytree(resource("engines", "gru"), tmp_path / "small")
    name, base = str(folder), EngineFolder.base.fget
    monkeypatch.setitem(ENGINES, name, EngineDescription("Small", "For tests."))
    monkeypatch.setattr(EngineFolder, "base", property(lambda it: MODEL if it.path == folder else base(it)))
    return name


def pick_folder(monkeypatch, folder):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))


def entries(user):
    user.press("Alt+Shift+E")
    shown = QApplication.activePopupWidget().list
    return shown, [shown.item(n).data(Qt.ItemDataRole.AccessibleTextRole) for n in range(shown.count())]


def choose(user, label):
    """By keyboard alone."""
    shown, texts = entries(user)
    number = next(n for n, text in enumerate(texts) if text.startswith((f"{label}.", f"{label}, chosen")))
    for key in (Qt.Key.Key_Home, *[Qt.Key.Key_Down] * number, Qt.Key.Key_Return):
        QTest.keyClick(shown, key)


def named(user):
    return user.window.engine_chooser.button.text().removeprefix("Engine: ")


def test_the_list_says_what_each_engine_costs(user, server):
    shown, texts = entries(user)
    said = {text.partition(".")[0]: text for text in texts}
    assert said["Fast, chosen"].endswith("Built in")
    assert said["Accurate"] == f"Accurate. {ENGINES['transformer'].about} 500 MB download"
    assert said["Most accurate"].endswith("1.4 GB download")
    assert list(said) == ["Fast, chosen", "Accurate", "Most accurate"]
    QTest.keyClick(shown, Qt.Key.Key_Escape)
    assert (QApplication.activePopupWidget(), server.requests) == (None, 0)


def test_the_size_comes_first_and_cancel_changes_nothing(user, server):
    asked = []
    user.on_dialog(lambda dialog: (asked.append(dialog.text()), dialog.reject()))
    choose(user, "Accurate")
    user.wait_for_jobs()
    assert asked[0].startswith("The Accurate engine needs a download of 500 MB.")
    assert (named(user), server.requests) == ("Fast", 0)


def test_a_restore_waits_for_the_download_and_the_next_start_needs_no_network(
    user, server, small, new_window
):
    user.open("we went to london")
    user.answer("Download")
    choose(user, "Small")
    assert user.window.status.task.text() == "Downloading 2 MB…"
    user.press("Ctrl+R")
    user.wait_for_jobs()
    assert "London" in user.sees
    server.requests, later = 0, User(new_window(), user.qtbot)
    later.open("we went to london")
    later.press("Ctrl+R")
    later.wait_for_jobs()
    assert ("London" in later.sees, named(later), server.requests) == (True, "Small", 0)


@pytest.mark.parametrize("fault", ["no network", "refused", "damaged", "cancelled"])
def test_a_download_that_fails_says_why_and_offers_the_bundled_engine(
    user, server, small, monkeypatch, fault
):
    if fault == "no network":
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    server.status = 403 if fault == "refused" else 200
    server.content = WEIGHTS[::-1]
    user.open("we went to london")
    gate = Event()
    user.window.jobs.run(Job("", lambda _: gate.wait(60)))
    user.answer("Download")
    choose(user, "Small")
    user.press("Ctrl+R", *["Ctrl+."] * (fault == "cancelled"))
    gate.set()
    user.wait_for_jobs()
    assert {"no network": "OFFLINE", "refused": "403"}.get(fault, fault) in notices(user)
    assert (named(user), user.sees, QApplication.activeModalWidget()) == ("Fast", "we went to london", None)
    user.press("Alt+Shift+N")
    assert QApplication.focusWidget().text() == "Use Fast"
    user.press("Return", "Ctrl+R")
    user.wait_for_jobs()
    assert ("London" in user.sees, notices(user), user.window.text.hasFocus()) == (True, "", True)


def test_cancel_acts_at_once_on_a_stalled_download(user, server, small, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT", 3600)
    server.stalls_at = 1000
    user.answer("Download")
    choose(user, "Small")
    user.qtbot.waitUntil(server.stalled.is_set, timeout=60_000)
    user.press("Ctrl+.")
    user.wait_for_jobs()
    assert "cancelled" in notices(user) and named(user) == "Fast"


def test_a_gpu_that_fails_gives_way_to_the_cpu_which_can_be_chosen_for_good(user, new_window, monkeypatch):
    error = torch.AcceleratorError("CUDA error: no kernel image is available for execution on the device")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "_lazy_init", Mock(side_effect=error))

    def restored(user):
        user.open("we went to london")
        user.press("Ctrl+R")
        user.wait_for_jobs()
        return "London" in user.sees and user.window.engines.device == "CPU"

    assert restored(user) and "no kernel image" in notices(user)
    user.window.commands["device.cpu"].trigger()
    user.wait_for_jobs()
    later = User(new_window(), user.qtbot)
    assert restored(later) and notices(later) == ""
    assert [later.window.commands[f"device.{name}"].isChecked() for name in ("auto", "cpu")] == [False, True]


def test_a_broken_download_can_be_tried_again(user, server, small):
    server.content = WEIGHTS[::-1]
    user.answer("Download")
    choose(user, "Small")
    user.wait_for_jobs()
    server.content = WEIGHTS
    take_offer(user, "Try Again")
    user.wait_for_jobs()
    assert (named(user), user.told, notices(user)) == ("Small", "The Small engine is ready.", "")
    assert find_cached_model(MODEL)


def test_a_remembered_engine_whose_model_has_gone_is_not_fetched_unasked(user, server, small):
    user.window.settings[ENGINE] = small
    user.window.start()
    user.open("we went to london")
    user.wait_for_jobs()
    user.answer("Cancel")
    user.press("Ctrl+R")
    user.wait_for_jobs()
    assert (user.sees, server.requests) == ("we went to london", 0)
    user.answer("Download")
    user.press("Ctrl+R")
    user.wait_for_jobs()
    assert "London" in user.sees


def test_a_trained_engine_is_used_and_remembered_only_if_it_loads(user, new_window, tmp_path, monkeypatch):
    pick_folder(monkeypatch, tmp_path / "R&D")
    user.window.commands["engine.folder"].trigger()
    user.wait_for_jobs()
    assert "no such engine" in notices(user) and user.window.commands["engine.gru"].isChecked()
    shutil.copytree(resource("engines", "gru"), tmp_path / "R&D")
    user.window.commands["engine.folder"].trigger()
    user.open("we went to london")
    user.press("Ctrl+R")
    user.wait_for_jobs()
    assert ("London" in user.sees, named(user), notices(user)) == (True, "R&&D", "")
    assert new_window().commands["engine.folder"].isChecked()


def test_a_trained_engine_asks_for_the_model_that_it_was_trained_on(user, server, tmp_path, monkeypatch):
    (tmp_path / "engine.json").write_bytes(resource("engines", "best", "engine.json").read_bytes())
    pick_folder(monkeypatch, tmp_path)
    asked = []
    user.on_dialog(lambda dialog: (asked.append(dialog.text()), dialog.reject()))
    user.window.commands["engine.folder"].trigger()
    assert "1.4 GB" in asked[0] and (named(user), server.requests) == ("Fast", 0)


def test_accurate_runs_from_a_picked_folder_and_keeps_decisions(user, new_window, tmp_path, monkeypatch):
    folder = download(ROBERTA_BASE)
    user.open("we went to london on monday and then we flew to paris")
    user.press("Ctrl+R")
    user.wait_for_jobs()
    user.click("London")
    user.press("Del")
    before = user.window.session.document.block(0, 0).suggestions
    with serving(monkeypatch, tmp_path / "cache") as server:
        pick_folder(monkeypatch, tmp_path)
        user.answer("Use a Folder…")
        choose(user, "Accurate")
        user.wait_for_jobs()
        assert "has no RoBERTa base" in notices(user) and named(user) == "Fast"
        pick_folder(monkeypatch, folder)
        take_offer(user, "Use a Folder…")
        user.press("Ctrl+R")
        user.wait_for_jobs()
        assert "london" in user.sees and "Paris" in user.sees
        assert user.window.session.document.block(0, 0).suggestions != before
        later = User(new_window(), user.qtbot)
        shown, texts = entries(later)
        shown.window().close()
        assert f"Accurate, chosen. {ENGINES['transformer'].about} On this computer" in texts
        assert server.requests == 0
