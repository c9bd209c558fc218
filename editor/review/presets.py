"""Verbatim, Clean and Readable: setting all the switches at once, for this transcript and the next ones."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from editor.session import Session
from editor.shell.commands import Command, Commands
from editor.shell.settings import Settings
from editor.shell.widgets import button, named, row
from engine.study.settings import PRESET
from engine.transcript.features import Preset


def preset_commands(session: Session, settings: Settings) -> Iterator[Command]:
    def choose(preset: Preset) -> None:
        settings.choose({PRESET: preset})
        session.switch_to(preset.features)

    def is_set(preset: Preset) -> bool:
        return session.document.features == preset.features

    for preset in Preset:
        name = f"&{preset.label}: {preset.summary}"
        run, checked = partial(choose, preset), partial(is_set, preset)
        yield Command(f"review.preset.{preset}", name, run, (), "Review/S&how", 3, checked=checked)


class PresetBar(QWidget):
    """A button for each preset. None is down while the switches are set some other way."""

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.buttons = {preset: _button(commands, preset) for preset in Preset}
        self.setLayout(row(*self.buttons.values(), spacing=4))
        named("Presets", self)


def _button(commands: Commands, preset: Preset) -> QPushButton:
    action = commands[f"review.preset.{preset}"]
    widget = button(preset.label, action, "preset")
    widget.setCheckable(True)

    def follow() -> None:
        widget.setChecked(action.isChecked())

    # A click on the button that is down would raise it, and leave the command as it was.
    widget.clicked.connect(follow)
    action.toggled.connect(follow)
    follow()
    return widget
