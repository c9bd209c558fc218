"""The View menu's commands for text size and theme."""

from collections.abc import Callable, Iterator
from functools import partial

from editor.page.page import DEFAULT_SIZE, Page
from editor.shell.commands import Command
from editor.shell.settings import Settings
from editor.shell.theme import MODES, Theme
from engine.storage.settings import Setting

SIZES = (12, 14, 16, DEFAULT_SIZE, 20, 22, 25, 28, 32, 40)
TEXT_SIZE = Setting("view.text_size", DEFAULT_SIZE, SIZES)


def size_commands(text: Page, settings: Settings, *resized: Callable[[], None]) -> Iterator[Command]:
    def set_size(pixels: int) -> None:
        settings.remember(TEXT_SIZE, pixels)
        text.set_text_size(pixels)
        for follow in resized:
            follow()

    def step(by: int) -> None:
        set_size(SIZES[min(max(SIZES.index(text.text_size) + by, 0), len(SIZES) - 1)])

    text.set_text_size(settings[TEXT_SIZE])
    command = partial(Command, menu="View", group=2)
    yield command("view.larger", "&Larger Text", partial(step, 1), ("Ctrl+=", "Ctrl++"))
    yield command("view.smaller", "S&maller Text", partial(step, -1), "Ctrl+-")
    yield command("view.usual_size", "&Usual Text Size", partial(set_size, DEFAULT_SIZE), "Ctrl+0")


def theme_commands(theme: Theme) -> Iterator[Command]:
    def is_chosen(mode: str) -> bool:
        return theme.mode == mode

    command = partial(Command, menu="View/&Theme", group=3, needs_transcript=False)
    for mode, label in MODES.items():
        choose = partial(theme.set_mode, mode)
        yield command(f"view.theme.{mode}", label, choose, checked=partial(is_chosen, mode))
