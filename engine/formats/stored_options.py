"""Export options as settings hold them, under keys that begin with `export.`."""

from pathlib import Path

from engine.formats.options import Details, ExportOptions, Layout, Paper, Stamps
from engine.storage.settings import SettingsFile

STAMPS = (Stamps.PARAGRAPH.value, Stamps.TURN.value, "0.5", "1", "2", "3", "5", "10", "15")
"""The choices, with the default first. A number is minutes."""


def stored_options(settings: SettingsFile, folder: Path) -> ExportOptions:
    """All but the pseudonyms themselves. A template's path may be from `folder`."""
    template, paper = settings.get("export.template", ""), settings.get_choice("export.paper", ("", *Paper))
    return ExportOptions(
        track_changes=settings.get("export.track_changes", False),
        layout=Layout(settings.get_choice("export.layout", list(Layout))),
        times=settings.get("export.times", True),
        stamps=stamps_of(settings.get_choice("export.stamps", STAMPS)),
        turn_numbers=settings.get("export.turn_numbers", False),
        template=folder / template if template else None,
        paper=Paper(paper) if paper else None,
        line_numbers=settings.get("export.line_numbers", False),
        details=Details() if settings.get("export.details", False) else None,
    )


def stamps_of(choice: str) -> Stamps | float:
    return Stamps(choice) if choice in set(Stamps) else float(choice)
