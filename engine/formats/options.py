"""The choices that shape an export. Each format follows those that mean something for it."""

from collections.abc import Set
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from engine.transcript.features import ALL_FEATURES, Feature


class Layout(StrEnum):
    TEXT = "text"
    TABLE = "table"


class Stamps(StrEnum):
    TURN = "turn"
    PARAGRAPH = "paragraph"


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


@dataclass(frozen=True)
class Details:
    """The block under a Word file's title. A line with no text is left out."""

    date: str = ""
    place: str = ""
    participants: str = ""
    """If empty, the speakers are listed."""


@dataclass(frozen=True)
class Quote:
    words: str
    speaker: str
    begins: float | None
    ends: float | None
    comment: str
    file: str = ""
    """Set where the quotes are from several."""


@dataclass(frozen=True)
class ExportOptions:
    features: Set[Feature] = ALL_FEATURES
    """The pending suggestions that apply. Accepted ones always do."""
    track_changes: bool = False
    """In Word, pending suggestions become tracked changes."""
    layout: Layout = Layout.TEXT
    """In Word, running text or a table that NVivo imports."""
    times: bool = True
    stamps: Stamps | float = Stamps.TURN
    """Where times stand besides each turn's start. A number is the minutes between two."""
    turn_numbers: bool = False
    quotes: bool = False
    """In Word and Excel, a table of the commented passages takes the place of the transcript."""
    gathered: tuple[Quote, ...] = ()
    """From several transcripts, for that table. Any pseudonyms are in them already."""
    template: Path | None = None
    """A Word file whose styles, page, header and footer are used."""
    paper: Paper | None = None
    """None is the template's, or else A4."""
    line_numbers: bool = False
    details: Details | None = None
    pseudonyms: tuple[Any, ...] = ()
    """Only for `survey_heading` and `undecided_in_export`. No writer takes it: the gate has the list."""
    decided_names: bool = False
    title: str | None = None
    """Takes the place of the transcript's own."""
    name: str | None = None
    """The opened file's name without its extension. It heads a Word file that has no other title."""

    @property
    def hides_names(self) -> bool:
        return bool(self.pseudonyms) or self.decided_names


DEFAULT_OPTIONS = ExportOptions()
