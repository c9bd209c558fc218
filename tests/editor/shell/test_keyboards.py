"""Keys that must type, and keys that must not, as each system is documented to send them."""

import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from editor.shell import keyboard
from engine.transcript.features import ENGINE_FEATURES
from tests.editor.user import User


@pytest.fixture
def user_on(new_window, qtbot, monkeypatch, home):
    def make(system, remapped=None):
        monkeypatch.setattr(keyboard, "SYSTEM", system)
        path = home / "config" / "Stet" / "settings.json"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps({"version": 1, "keys": remapped or {}}))
        return User(new_window(), qtbot)

    return make


def send(key, text=""):
    """Press a key that carries this text. With no key, the text comes alone, as an Alt code's does."""
    pressed = QKeySequence(key)[0] if key else None
    code, held = (pressed.key().value, pressed.keyboardModifiers()) if key else (0, Qt.NoModifier)
    QTest.simulateEvent(QApplication.focusWidget(), True, code, held, text, False)


@pytest.mark.parametrize("system", ["linux", "win32", "darwin"])
def test_the_key_of_a_disabled_command_does_nothing(user_on, system):
    user = user_on(system, {"review.accept_all": ["Alt+X"], "review.next": ["Ctrl+Backspace"]})
    user.open("Ana: every word stays")
    user.press("Ctrl+A")
    commands = user.window.commands
    disabled = [item for item in commands if item.scope is None and not commands[item.id].isEnabled()]
    keys = [key.toString() for item in disabled for key in commands[item.id].shortcuts()]
    assert {"Ctrl+Shift+Return", "Alt+X", "Ctrl+Backspace"} < set(keys)
    for key in keys:
        last = key.rpartition("+")[2]
        send(key, last.lower() if len(last) == 1 else "\r" * (last == "Return"))
        assert user.sees == user.window.text.selected_text == "every word stays", key


@pytest.mark.parametrize(("key", "text"), [("Alt+Q", "q"), ("Ctrl+Alt+7", "7"), ("Ctrl+Num+Enter", "\r")])
def test_a_shortcut_that_no_command_has_types_nothing(user_on, key, text):
    user = user_on("linux")  # On Windows, Ctrl+Alt is AltGr.
    user.open("every word stays")
    user.press("Ctrl+A")
    send(key, text)
    assert user.sees == "every word stays"


def test_the_key_of_a_disabled_command_replaces_nothing_from_the_find_bar(user, window):
    user.open("red and red")
    user.select("red")
    user.press("Ctrl+H", "Tab", "Ctrl+Shift+Return")
    assert user.sees == "red and red"


ALT_CODE = [*((f"Alt+Num+{digit}", "") for digit in "0233"), ("", "é")]


@pytest.mark.parametrize(
    ("system", "presses", "typed"),
    [
        ("darwin", [("Alt+3", "#"), ("Alt+2", "€"), ("Alt+C", "ç"), ("Alt+Shift+R", "‰")], "#€ç‰"),
        ("win32", ALT_CODE, "é"),
        ("win32", [("Ctrl+Alt+2", "²"), ("Ctrl+Alt+C", "ć"), ("Ctrl+Alt+Shift+S", "Ś")], "²ćŚ"),
        ("linux", [("@", "@"), ("Ł", "ł")], "@ł"),
    ],
    ids=["Option", "Alt code", "AltGr on Windows", "AltGr on Linux"],
)
def test_further_characters_are_typed_and_switch_nothing(user_on, system, presses, typed):
    user = user_on(system)
    user.open("")
    for reach in (user.window.text.setFocus, user.window.commands["find.open"].trigger):
        reach()
        for press in presses:
            send(*press)
    assert (user.sees, QApplication.focusWidget().text()) == (typed, typed)
    assert user.window.session.document.features == ENGINE_FEATURES


@pytest.mark.parametrize(("system", "key"), [("win32", "Alt+3"), ("darwin", "Ctrl+Alt+3")])
def test_a_feature_still_has_its_key(user_on, system, key):
    user = user_on(system)
    user.open("well{>,} yes")
    send(key, "3")
    assert user.sees == "well yes"


def test_a_mac_keeps_its_own_keys_and_no_two_commands_share_one(user_on):
    commands = user_on("darwin").window.commands
    keys = [(command.id, key) for command in commands for key in commands[command.id].shortcuts()]
    kept = {"Ctrl+H", "Ctrl+Alt+H", "Ctrl+M", "Ctrl+Alt+M", "Ctrl+Space", "Ctrl+Alt+Space", "Ctrl+Alt+D"}
    assert kept.isdisjoint(key.toString() for _, key in keys)
    assert [id for id, key in keys if commands.conflicting_commands(id, key)] == []
    assert commands["find.replace"].shortcut() == QKeySequence("Ctrl+Alt+F")


@pytest.mark.parametrize(
    ("system", "key", "text"),
    [
        ("darwin", "Alt+X", "≈"),
        ("darwin", "Ctrl+Alt+F", ""),
        ("darwin", "Ctrl+Alt+1", ""),
        ("win32", "Ctrl+Alt+E", "€"),
    ],
)
def test_a_remapped_key_outranks_typing_and_other_commands_defaults(user_on, system, key, text):
    user = user_on(system, {"review.accept_all": [key]})
    user.open("well{>,} yes")
    send(key, text)
    assert user.sees == "well, yes" and not user.window.session.document.tally.any_pending
