"""The commands for quotation marks: putting them round a selection, and converting typed ones."""

from collections.abc import Callable, Iterator

from editor.page.editable import EditablePage
from editor.shell.commands import Command
from editor.shell.settings import Settings
from engine.storage.settings import Setting
from engine.transcript.editing.quotation import quote

_CONVERTS_SIGNS = Setting("edit.typography", True)


def quotation_commands(
    text: EditablePage, settings: Settings, say: Callable[[str], None]
) -> Iterator[Command]:
    def quote_selection() -> None:
        start, end = text.shown_selection
        if start.turn == end.turn and (view_edits := quote(text.session.document, start, end)):
            text.apply_edits("Quotation Marks", view_edits)
        else:
            say("Select some words within one turn.")

    def switch_conversion() -> None:
        settings.choose({_CONVERTS_SIGNS: not text.converts_signs})
        text.converts_signs = settings[_CONVERTS_SIGNS]

    text.converts_signs = settings[_CONVERTS_SIGNS]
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
        switch_conversion,
        checked=lambda: text.converts_signs,
        needs_transcript=False,
    )
