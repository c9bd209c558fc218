"""Writes docs/reference/keys.md from the window's commands: python docs/keys.py"""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtGui import QKeySequence

from editor.main import make_application
from editor.shell.commands import Commands
from editor.shell.key_sheet import in_menu_order, top_menu_name
from editor.shell.keyboard import mac_key
from editor.shell.settings import Settings
from editor.window import MainWindow

PAGE = Path(__file__).parent / "reference" / "keys.md"
_OPENING = """# Keys

**Help > Keyboard Shortcuts** (F1) lists every command and changes its key: choose one, press Enter,
then press the new key. Menus open with Alt and their underlined letter, and Tab reaches every control.

Option on a Mac, AltGr, and Alt codes on Windows' number pad type their characters, unless you give that very
key to a command. This and the Mac's keys are tested with simulated key events, and are untried on a real Mac
or Windows PC.

Accept, Reject and the marks act only while a suggestion is current; otherwise their keys type. The key of any
other command that is greyed out does nothing. The keys of a list act while that list has the focus.

On a Mac, Ctrl is Cmd and Alt is Cmd+Option, unless the table gives another key.
"""


def page(commands: Commands) -> str:
    sections: dict[str, str] = {}
    for command in in_menu_order(commands):
        if command.key_names:
            keys = _listed(QKeySequence(key).toString() for key in command.key_names)
            on_a_mac = _listed(_as_a_mac_says(mac_key(key)) for key in command.key_names)
            if on_a_mac == _as_a_mac_says(keys.replace("Alt", "Ctrl+Alt")):
                on_a_mac = ""
            heading = f"\n## {top_menu_name(command)}\n\n| Command | Key | On a Mac |\n| --- | --- | --- |\n"
            sections[heading] = sections.get(heading, "") + f"| {command.name} | {keys} | {on_a_mac} |\n"
    return _OPENING + "".join(heading + rows for heading, rows in sections.items())


def _listed(keys: Iterable[str]) -> str:
    return " or ".join(f"`{key}`" for key in keys)


def _as_a_mac_says(key: str) -> str:
    return key.replace("Ctrl", "Cmd").replace("Alt", "Option")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ |= {"QT_QPA_PLATFORM": "offscreen", "STET_RECOVERY_DIR": folder}
        app = make_application()
        window = MainWindow(Settings(Path(folder)))
        PAGE.write_text(page(window.commands), "utf-8")
        window.close()
