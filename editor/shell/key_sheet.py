"""The Help menu, and the Keyboard Shortcuts dialog, in which the user can look up and change keys."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QKeySequenceEdit, QLineEdit, QMessageBox, QTreeWidgetItem, QWidget

from editor.shell.commands import MENUS, Command, Commands
from editor.shell.keyboard import COMMAND_MODIFIERS
from editor.shell.widgets import column, dialog_button, label, row, table, with_accessible_name

_NATIVE = QKeySequence.SequenceFormat.NativeText
_NO_MENU = "Panels and Settings"


class KeySheet(QDialog):
    def __init__(self, parent: QWidget, commands: Commands) -> None:
        super().__init__(parent)
        self._commands = commands
        self._listed_commands: list[Command] = []
        self.setWindowTitle("Keyboard Shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.filter = with_accessible_name(
            "Find a command or key", QLineEdit(placeholderText="Find a command or key")
        )
        self.list = table("Commands and their keys", "Command", "Menu", "Keys")
        self.key = with_accessible_name("New key", QKeySequenceEdit(maximumSequenceLength=1))
        for line in self.key.findChildren(QLineEdit):
            line.setAccessibleName("New key")
            line.setPlaceholderText("Press the new key")
        self.note = label("Choose a command and press Enter, then its new key.", "muted", wrap=True)
        buttons = (
            dialog_button("Re&move key", lambda: self._remap_selected_command([])),
            dialog_button("&Reset all", self._reset_all_keys),
            16,
            dialog_button("Close", self.accept),
        )
        foot = row(self.key, *buttons)
        self.setLayout(column(self.filter, self.list, self.note, foot, spacing=8, margins=(18, 16)))
        self.resize(660, 620)
        self.filter.textChanged.connect(self._list_matching_commands)
        self.filter.returnPressed.connect(self.list.setFocus)
        self.list.activated.connect(lambda: self.key.setFocus())
        self.key.editingFinished.connect(self._assign_pressed_key)
        self._list_matching_commands()

    def _list_matching_commands(self) -> None:
        wanted = self.filter.text().casefold().split()
        by_menu = in_menu_order(self._commands)
        self._listed_commands = [
            item
            for item in by_menu
            if all(word in " ".join(self._row_texts(item)).casefold() for word in wanted)
        ]
        self.list.clear()
        self.list.addTopLevelItems(
            [QTreeWidgetItem(self._row_texts(command)) for command in self._listed_commands]
        )
        self.list.setCurrentIndex(self.list.model().index(0, 0))

    def _row_texts(self, command: Command) -> list[str]:
        keys = self._commands[command.id].shortcuts()
        return [command.name, top_menu_name(command), "  or  ".join(key.toString(_NATIVE) for key in keys)]

    def _assign_pressed_key(self) -> None:
        key = self.key.keySequence()
        self.key.clear()
        if key.isEmpty() or not self._listed_commands:
            return
        command, name = self._listed_commands[self.list.currentIndex().row()], key.toString(_NATIVE)
        if reason := _why_key_is_refused(command, key):
            self.note.setText(f"{name} {reason}")
            return
        rivals = self._commands.conflicting_commands(command.id, key)
        self._remap_selected_command([key])
        taken = "".join(f" “{rival.name}” no longer has it." for rival in rivals)
        self.note.setText(f"“{command.name}” is now {name}.{taken}")
        self.list.setFocus()

    def _remap_selected_command(self, keys: list[QKeySequence]) -> None:
        if self._listed_commands:
            self._commands.remap(self._listed_commands[self.list.currentIndex().row()].id, keys)
            self._update_keys_column()

    def _reset_all_keys(self) -> None:
        self._commands.reset_keys()
        self._update_keys_column()
        self.note.setText("Every command has its usual keys again.")

    def _update_keys_column(self) -> None:
        for number, command in enumerate(self._listed_commands):
            if item := self.list.topLevelItem(number):
                item.setText(2, self._row_texts(command)[2])


def in_menu_order(commands: Commands) -> list[Command]:
    order = [*(title.replace("&", "") for title in MENUS), _NO_MENU]
    return sorted(commands, key=lambda command: (order.index(top_menu_name(command)), command.group))


def top_menu_name(command: Command) -> str:
    return command.menu.partition("/")[0] or _NO_MENU


def _why_key_is_refused(command: Command, key: QKeySequence) -> str | None:
    """Return why `command` can't have `key`, such as "is needed for typing…", or None if it can."""
    if command.scope is None and _is_needed_for_typing(key):
        return "is needed for typing. Add Ctrl or Alt, or use a function key."
    # Refuse a key that opens a menu, such as Alt+F. Qt ignores a shortcut that has two meanings.
    if menu := next((title for title in MENUS if QKeySequence.mnemonic(title) == key), None):
        return f"opens the {menu.replace('&', '')} menu. Choose another key."
    return None


def _is_needed_for_typing(key: QKeySequence) -> bool:
    pressed = key[0]  # type: ignore[index]
    is_function_key = Qt.Key.Key_F1 <= pressed.key() <= Qt.Key.Key_F35
    is_media_key = Qt.Key.Key_Back <= pressed.key() <= Qt.Key.Key_MediaTogglePlayPause
    return not (pressed.keyboardModifiers() & COMMAND_MODIFIERS or is_function_key or is_media_key)


def help_commands(parent: QWidget, commands: Commands) -> Iterator[Command]:
    command = partial(Command, menu="Help", needs_transcript=False)
    yield command("help.keys", "&Keyboard Shortcuts…", lambda: KeySheet(parent, commands).open(), "F1")
    yield command("help.about", "&About Stet", partial(_show_about_dialog, parent))


def _show_about_dialog(parent: QWidget) -> None:
    from importlib.metadata import PackageNotFoundError, version

    try:
        name = f"Stet {version('stet-editor')}"
    except PackageNotFoundError:
        name = "Stet, run from its source"
    purpose = "Restores the spaces, punctuation and capitals of transcripts, on your own computer."
    QMessageBox.about(
        parent, "About Stet", f"{name}\n\n{purpose}\n\nStet is the proofreader's “let it stand”."
    )
