"""The commands that change the text and its turns."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication, QMenu

from editor.page.editable import EditablePage
from editor.shell.commands import Command, Commands
from engine.errors import counted
from engine.transcript.editing import turns
from engine.transcript.editing.sentences import punctuate
from engine.transcript.model import ViewPosition

_CONTEXT_MENU = (
    ("edit.cut", "edit.copy", "quote.copy", "edit.paste"),
    ("review.accept_here", "review.reject_here", "restore.selection"),
    ("speaker.change", "turn.split", "turn.join"),
    ("edit.quote", "comment.add", "glossary.add"),
)


def fill_context_menu(commands: Commands, menu: QMenu) -> None:
    for group in _CONTEXT_MENU:
        menu.addSeparator()
        menu.addActions([commands[id] for id in group])


def editing_commands(
    text: EditablePage, paste_as_new: Callable[[QMimeData], None], say: Callable[[str], None]
) -> Iterator[Command]:
    session = text.session

    def undo() -> None:
        if change := session.document.next_undo:
            session.document.undo()
            say(f"Undid {change.label.lower()}.")

    def redo() -> None:
        if change := session.document.next_redo:
            session.document.redo()
            say(f"Redid {change.label.lower()}.")

    def cut() -> None:
        text.copy()
        text.insert("")

    def paste() -> None:
        # On some systems an empty clipboard gives None.
        if data := QApplication.clipboard().mimeData():
            (text.insertFromMimeData if session.is_open else paste_as_new)(data)

    def end_or_join_sentence() -> None:
        text.apply_edits("Punctuate", punctuate(session.document, text.shown_selection[1]))

    def merge_turns() -> None:
        before = len(session.document.turns)
        session.apply(turns.auto_merge(session.document))
        after = len(session.document.turns)
        say(
            f"Merged {before:,} turns into {counted(after, 'turn')}."
            if after < before
            else "No turns need merging."
        )

    def move_to_adjacent_turn(by: int) -> None:
        turn, block, offset = text.caret
        inside = by < 0 and (block, offset) != (0, 0)
        text.select(ViewPosition(min(max(turn + by + inside, 0), len(session.document.turns) - 1), 0, 0))
        text.moved.emit()

    history = partial(Command, menu="Edit")
    yield history(
        "edit.undo", "&Undo", undo, "Ctrl+Z", icon="undo-2", enabled=lambda: bool(session.document.next_undo)
    )
    keys = "Ctrl+Shift+Z", "Ctrl+Y"
    yield history(
        "edit.redo", "&Redo", redo, keys, icon="redo-2", enabled=lambda: bool(session.document.next_redo)
    )

    clipboard = partial(Command, menu="Edit", group=1)
    selecting = partial(clipboard, enabled=text.has_selection)
    yield selecting("edit.cut", "Cu&t", cut, "Ctrl+X")
    yield selecting("edit.copy", "&Copy", text.copy, "Ctrl+C")
    yield clipboard("edit.paste", "&Paste", paste, "Ctrl+V", needs_transcript=False)
    yield clipboard("edit.select_all", "Select &All", text.selectAll, "Ctrl+A")

    yield Command("edit.sentence", "En&d or Join Sentence", end_or_join_sentence, "Ctrl+T", "Edit", 3)

    turn = partial(Command, menu="Speakers", group=2)
    yield turn(
        "turn.split",
        "&Split Turn",
        lambda: session.apply(turns.split_turn(session.document, text.caret)),
        "Ctrl+Return",
    )
    yield turn(
        "turn.join",
        "&Join with Turn Before",
        lambda: session.apply(turns.join_turns(session.document, text.caret[0] - 1)),
        "Ctrl+J",
    )
    yield turn("turn.merge", "Auto-&merge Turns", merge_turns, "Ctrl+Shift+J")
    yield turn("turn.next", "&Next Turn", partial(move_to_adjacent_turn, 1), "Ctrl+Down", group=3)
    yield turn("turn.previous", "&Previous Turn", partial(move_to_adjacent_turn, -1), "Ctrl+Up", group=3)
