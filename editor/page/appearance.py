"""The View menu's commands for text size and theme, and the status-bar label for the caret's position."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from editor.page.page import DEFAULT_SIZE, Page
from editor.shell.commands import Command
from editor.shell.settings import Settings
from editor.shell.theme import MODES, Theme
from editor.shell.widgets import debounced, label
from engine.clock import clock
from engine.storage.settings import Setting
from engine.transcript.timing import time_at

SIZES = (12, 14, 16, DEFAULT_SIZE, 20, 22, 25, 28, 32, 40)
TEXT_SIZE = Setting("view.text_size", DEFAULT_SIZE, SIZES)
_MAX_NAME_PIXELS = 220


def text_size_commands(text: Page, settings: Settings, *on_resize: Callable[[], None]) -> Iterator[Command]:
    """Apply the stored text size, and yield the commands that change it. Each change calls `on_resize`."""

    def set_size(pixels: int) -> None:
        settings.remember(TEXT_SIZE, pixels)
        text.set_text_size(pixels)
        for follow in on_resize:
            follow()

    def step_size(by: int) -> None:
        set_size(SIZES[min(max(SIZES.index(text.text_size) + by, 0), len(SIZES) - 1)])

    text.set_text_size(settings[TEXT_SIZE])
    command = partial(Command, menu="View", group=2)
    yield command("view.larger", "&Larger Text", partial(step_size, 1), ("Ctrl+=", "Ctrl++"))
    yield command("view.smaller", "S&maller Text", partial(step_size, -1), "Ctrl+-")
    yield command("view.usual_size", "&Usual Text Size", partial(set_size, DEFAULT_SIZE), "Ctrl+0")


def theme_commands(theme: Theme) -> Iterator[Command]:
    def is_current_mode(mode: str) -> bool:
        return theme.mode == mode

    command = partial(Command, menu="View/&Theme", group=3, needs_transcript=False)
    for mode, title in MODES.items():
        choose = partial(theme.set_mode, mode)
        yield command(f"view.theme.{mode}", title, choose, checked=partial(is_current_mode, mode))


def caret_label(text: Page) -> QLabel:
    """Create the status-bar label that shows the speaker and the time at the caret."""
    widget = label(role="muted")
    widget.setContentsMargins(8, 0, 8, 0)

    def update_label() -> None:
        turns, caret = text.session.document.turns, text.caret
        speaker, seconds = turns[caret[0]].speaker or "", time_at(turns, caret)
        name = widget.fontMetrics().elidedText(speaker, Qt.TextElideMode.ElideRight, _MAX_NAME_PIXELS)
        widget.setText("  ".join(filter(None, (name, "" if seconds is None else clock(seconds)))))

    show_soon = debounced(widget, 150, update_label)
    text.cursorPositionChanged.connect(show_soon)
    text.session.updated.connect(show_soon)
    return widget
