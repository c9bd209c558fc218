"""The commands that put quotation marks around a selection, and that switch smart punctuation on or off."""

from collections.abc import Callable, Iterator

from editor.page.editable import EditablePage
from editor.shell.commands import Command
from editor.shell.settings import Settings
from engine.storage.settings import Setting
from engine.transcript.editing.quotation import quote

_SMART_PUNCTUATION = Setting("edit.typography", True)


def quotation_commands(
    text: EditablePage, settings: Settings, say: Callable[[str], None]
) -> Iterator[Command]:
    def quote_selection() -> None:
        start, end = text.shown_selection
        if start.turn == end.turn and (view_edits := quote(text.session.document, start, end)):
            text.apply_edits("Quotation Marks", view_edits)
        else:
            say("Select some words within one turn.")

    def toggle_smart_punctuation() -> None:
        settings.store_choice({_SMART_PUNCTUATION: not text.uses_smart_punctuation})
        text.uses_smart_punctuation = settings[_SMART_PUNCTUATION]

    text.uses_smart_punctuation = settings[_SMART_PUNCTUATION]
    yield Command(
        "edit.quote",
        "Put in Quotation Mar&ks",
        quote_selection,
        "Ctrl+'",
        "Edit",
        3,
        enabled=text.has_selection,
    )
    yield Command(
        "edit.typography",
        "Curl Typed Quotes",
        toggle_smart_punctuation,
        checked=lambda: text.uses_smart_punctuation,
        needs_transcript=False,
    )
