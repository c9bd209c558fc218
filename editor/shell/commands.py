"""The table of everything that a user can do: each command's name, menu, icon and keys."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from editor.shell.keyboard import COMMAND_MODIFIERS, is_alt_code, platform_key, typed_text
from editor.shell.settings import Settings
from editor.shell.theme import Theme
from engine.storage.settings import Setting

MENUS = ("&File", "&Edit", "&Review", "&Speakers", "&Audio", "S&tudy", "&View", "&Help")
_REMAPPED_KEYS = Setting("keys", dict[str, object]())
"""The keys that the user has remapped, by command id."""


@dataclass(frozen=True)
class Command:
    id: str
    """The command's identifier. Remapped keys are stored under it, so it must never change."""
    label: str
    run: Callable[[], object]
    keys: str | tuple[str, ...] = ()
    """The default keys on Linux and Windows. `editor.shell.keyboard` translates them for a Mac."""
    menu: str = ""
    """One of `MENUS` without its `&`, or a path such as `View/&Theme`."""
    group: int = 0
    """The command's section in its menu. Sections are sorted by this number and divided by separators."""
    icon: str | None = None
    enabled: Callable[[], bool] | None = None
    checked: Callable[[], bool] | None = None
    needs_transcript: bool = True
    scope: QWidget | None = None
    """If set, the command's keys work only while this widget has the focus."""

    @property
    def name(self) -> str:
        return self.label.replace("&", "").removesuffix("…")

    @property
    def key_names(self) -> tuple[str, ...]:
        return (self.keys,) if isinstance(self.keys, str) else self.keys

    @property
    def default_keys(self) -> list[QKeySequence]:
        return [QKeySequence(platform_key(key)) for key in self.key_names]


class Commands(QObject):
    """The registry of commands. It makes a QAction for each, and puts it in its menu."""

    remapped = Signal()
    about_to_run = Signal()
    """A command is about to run."""

    def __init__(
        self,
        parent: QWidget,
        bar: QMenuBar,
        settings: Settings,
        theme: Theme,
        has_transcript: Callable[[], bool],
    ) -> None:
        super().__init__(parent)
        self._parent, self._settings, self._theme = parent, settings, theme
        self._has_transcript = has_transcript
        self._table: dict[str, tuple[Command, QAction]] = {}
        self._keys: dict[str, list[QKeySequence]] = {}
        self._menus: dict[str, QMenu] = {}
        for title in MENUS:
            menu = self._menus[title.replace("&", "")] = bar.addMenu(title)
            menu.menuAction().setVisible(False)
        self._key_sink = QAction(self)
        """A no-op action that takes over a disabled command's shortcut, so that the key types no text."""
        parent.addAction(self._key_sink)
        parent.installEventFilter(self)

    def __iter__(self) -> Iterator[Command]:
        return (command for command, _ in self._table.values())

    def __getitem__(self, id: str) -> QAction:
        return self._table[id][1]

    def add(self, *commands: Command) -> None:
        remapped = self._settings[_REMAPPED_KEYS]
        for command in commands:
            action = QAction(command.label, self, checkable=command.checked is not None)
            action.setObjectName(command.id)
            action.setIconVisibleInMenu(False)
            action.triggered.connect(lambda _=False, command=command: self._run_command(command))
            self._table[command.id] = command, action
            stored = remapped.get(command.id)
            keys = [QKeySequence(str(key)) for key in stored] if isinstance(stored, list) else None
            self._set_keys(command.id, command.default_keys if keys is None else keys)
            if remapped:
                self._resolve_key_conflicts(command.id, remapped.keys())
            if command.icon:
                self._theme.set_themed_icon(action, command.icon)
            if command.scope:
                action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            (command.scope or self._parent).addAction(action)
            if command.menu:
                _insert_in_group(self.menu(command.menu, command.group), action, command.group)
            self._refresh_action(command, action)

    def menu(self, path: str, group: int = 0) -> QMenu:
        """Return the menu at `path`, such as "View/&Theme".

        If it doesn't exist yet, it is created in the section `group` of its parent menu.
        """
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            self._menus[path] = QMenu(title, self._parent)
            _insert_in_group(self.menu(parent), self._menus[path].menuAction(), group)
        self._menus[path].menuAction().setVisible(True)
        return self._menus[path]

    def refresh(self) -> None:
        """Update the enabled and checked state of every command."""
        for command, action in self._table.values():
            self._refresh_action(command, action)

    def key_text(self, id: str) -> str:
        return self[id].shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def conflicting_commands(self, id: str, key: QKeySequence) -> list[Command]:
        """Return the other commands that use `key`, except those whose `scope` is a different widget."""
        scope = self._table[id][0].scope
        return [
            command
            for command in self
            if command.id != id
            and key in self._keys[command.id]
            and (scope is None or command.scope is None or command.scope is scope)
        ]

    def remap(self, id: str, keys: Sequence[QKeySequence]) -> None:
        """Give a command these keys, and take them from any command that they would clash with."""
        for key in keys:
            for rival in self.conflicting_commands(id, key):
                self._remove_key_from(rival.id, key)
        self._set_keys(id, keys)
        self._store_keys()

    def reset_keys(self) -> None:
        for command in self:
            self._set_keys(command.id, command.default_keys)
        self._store_keys()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Decide whether a key press with a modifier is a shortcut or types a character, as AltGr+E does."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
            return False
        self._key_sink.setShortcuts([])
        focus = self._parent.focusWidget()
        takes_text = focus is not None and focus.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        if not (takes_text and event.modifiers() & COMMAND_MODIFIERS):
            return False
        key = QKeySequence(event.keyCombination())
        owners = [
            action
            for command, action in self._table.values()
            if command.scope in (None, focus) and key in self._keys[command.id]
        ]
        if not owners and (typed_text(event) or is_alt_code(event)):
            event.accept()
            return True
        if owners and not any(action.isEnabled() for action in owners):
            self._key_sink.setShortcut(key)
        return False

    def _resolve_key_conflicts(self, id: str, remapped: Container[str]) -> None:
        """If this command shares a key with another, leave the key with the command that the user gave it to.

        Such a clash arises when a new release makes the user's key the default of another command.
        """
        for key in self._keys[id]:
            for rival in self.conflicting_commands(id, key):
                self._remove_key_from(rival.id if id in remapped else id, key)

    def _remove_key_from(self, id: str, key: QKeySequence) -> None:
        self._set_keys(id, [other for other in self._keys[id] if other != key])

    def _store_keys(self) -> None:
        changed = {
            command.id: [key.toString() for key in action.shortcuts()]
            for command, action in self._table.values()
            if action.shortcuts() != command.default_keys
        }
        self._settings.store_choice({_REMAPPED_KEYS: changed})
        self.remapped.emit()

    def _set_keys(self, id: str, keys: Sequence[QKeySequence]) -> None:
        command, action = self._table[id]
        self._keys[id] = list(keys)
        action.setShortcuts(self._keys[id])
        action.setToolTip(f"{command.name} ({self.key_text(id)})" if keys else command.name)

    def _run_command(self, command: Command) -> None:
        self.about_to_run.emit()
        # Check again that the command is enabled: `about_to_run` commits any half-typed input-method text,
        # and that edit can disable the command.
        if self[command.id].isEnabled():
            command.run()
        self.refresh()

    def _refresh_action(self, command: Command, action: QAction) -> None:
        possible = self._has_transcript() or not command.needs_transcript
        action.setEnabled(possible and (command.enabled is None or command.enabled()))
        if command.checked is not None:
            action.setChecked(command.checked())


def _insert_in_group(menu: QMenu, action: QAction, group: int) -> None:
    groups = {other: other.property("group") for other in menu.actions()}
    later = next((other for other, number in groups.items() if (number or 0) > group), None)
    items = [action]
    if group not in groups.values():
        # Each group begins with a separator. Qt hides the one at the top of the menu.
        items.insert(0, QAction(menu))
        items[0].setSeparator(True)
    for item in items:
        item.setProperty("group", group)
        if later is None:
            menu.addAction(item)
        else:
            menu.insertAction(later, item)
