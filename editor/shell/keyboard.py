"""How the systems' keyboards differ: which key presses type a character, and which keys a Mac keeps."""

import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

SYSTEM: str = sys.platform

_Modifier = Qt.KeyboardModifier
_ALT, _CTRL = _Modifier.AltModifier, _Modifier.ControlModifier
COMMAND_MODIFIERS = _ALT | _CTRL | _Modifier.MetaModifier

# Qt calls a Mac's Cmd key Ctrl, and its Option key Alt.
_ON_A_MAC = {
    "Ctrl+H": "Ctrl+Alt+F",  # Cmd+H hides the program.
    "Ctrl+M": "Ctrl+Alt+A",  # Cmd+M minimises the window.
    "Ctrl+Space": "Ctrl+Shift+Space",  # Cmd+Space opens Spotlight.
    "Ctrl+F5": "Ctrl+Shift+F5",  # Cmd+F5 starts VoiceOver.
    "Ctrl+Up": "Alt+Up",  # Cmd+Up and Cmd+Down go to the ends of the text.
    "Ctrl+Down": "Alt+Down",
}


def mac_key(key: str) -> str:
    """Translate a key for a Mac. Option alone types or moves the caret there, so Cmd is added to it."""
    return _ON_A_MAC.get(key, f"Ctrl+{key}" if key.startswith("Alt+") else key)


def platform_key(key: str) -> str:
    """This system's key for a command that has `key` on Linux and Windows."""
    return mac_key(key) if SYSTEM == "darwin" else key


def typed_text(event: QKeyEvent) -> str:
    """What a key press types. Qt gives many shortcuts a text too, such as "c" for Alt+C on Linux."""
    held = event.modifiers() & COMMAND_MODIFIERS
    if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
        return "" if held else "\n"
    text = event.text()
    if text < " " or text == "\x7f":
        return ""
    # Option on a Mac, and AltGr on Windows, reach a key's further characters. Linux reports no modifier.
    further = {"darwin": _ALT, "win32": _CTRL | _ALT}.get(SYSTEM)
    # The character of an Alt code comes with no key.
    return text if not held or held == further or not event.key() else ""


def is_alt_code(event: QKeyEvent) -> bool:
    """Whether this is a digit of a Windows Alt code, such as Alt+0233 on the number pad for é."""
    return (
        SYSTEM == "win32"
        and event.modifiers() == _ALT | _Modifier.KeypadModifier
        and Qt.Key.Key_0 <= event.key() <= Qt.Key.Key_9
    )
