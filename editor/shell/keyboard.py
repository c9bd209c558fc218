"""Keyboard differences between systems: which key presses type a character, and which keys macOS reserves."""

import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

SYSTEM: str = sys.platform

_Modifier = Qt.KeyboardModifier
_ALT, _CTRL = _Modifier.AltModifier, _Modifier.ControlModifier
COMMAND_MODIFIERS = _ALT | _CTRL | _Modifier.MetaModifier

# Qt calls a Mac's Cmd key Ctrl, and its Option key Alt.
_MAC_KEY_OVERRIDES = {
    "Ctrl+H": "Ctrl+Alt+F",  # Cmd+H hides the program.
    "Ctrl+M": "Ctrl+Alt+A",  # Cmd+M minimises the window.
    "Ctrl+Space": "Ctrl+Shift+Space",  # Cmd+Space opens Spotlight.
    "Ctrl+F5": "Ctrl+Shift+F5",  # Cmd+F5 starts VoiceOver.
    "Ctrl+Up": "Alt+Up",  # Cmd+Up and Cmd+Down go to the ends of the text.
    "Ctrl+Down": "Alt+Down",
}
"""Replacements for the default shortcuts that macOS reserves."""


def mac_key(key: str) -> str:
    """Return the Mac equivalent of a shortcut.

    An Alt shortcut also gets Cmd, because on a Mac, Option with a key types a character or moves the caret.
    """
    return _MAC_KEY_OVERRIDES.get(key, f"Ctrl+{key}" if key.startswith("Alt+") else key)


def platform_key(key: str) -> str:
    """Return this system's equivalent of `key`, a shortcut that is written for Linux and Windows."""
    return mac_key(key) if SYSTEM == "darwin" else key


def typed_text(event: QKeyEvent) -> str:
    """Return the text that a key press should insert, or "" if the key press is a shortcut.

    `event.text()` alone is not enough: on Linux, for example, it is "c" for Alt+C.
    """
    held = event.modifiers() & COMMAND_MODIFIERS
    if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
        return "" if held else "\n"
    text = event.text()
    if text < " " or text == "\x7f":
        return ""
    # These modifiers type extra characters, such as "€": Option on a Mac, and AltGr (Ctrl+Alt) on Windows. On
    # Linux, Qt reports no modifier for AltGr.
    character_modifiers = {"darwin": _ALT, "win32": _CTRL | _ALT}.get(SYSTEM)
    # A character that is entered as a Windows Alt code, such as Alt+0233, has a key code of 0.
    return text if not held or held == character_modifiers or not event.key() else ""


def is_alt_code(event: QKeyEvent) -> bool:
    """Whether this is a digit of a Windows Alt code, such as Alt+0233 on the number pad for é."""
    return (
        SYSTEM == "win32"
        and event.modifiers() == _ALT | _Modifier.KeypadModifier
        and Qt.Key.Key_0 <= event.key() <= Qt.Key.Key_9
    )
