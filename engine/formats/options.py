"""The choices that shape an export. Each format follows those that mean something for it.

An option is declared once, as a field. Its flag, its stored setting and its control in a dialog derive from
that: `turn_numbers` is `--turn-numbers` and `export.turn_numbers`.
"""

from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field, fields
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

from engine.transcript.features import ALL_FEATURES, Feature

if TYPE_CHECKING:
    from docx.document import Document

_FEWEST_MINUTES, _MOST_MINUTES = 0.1, 1440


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
class Option:
    """How the user sets a field. It is a switch unless it has `parse`."""

    help: str = ""
    """For its flag. With none, it has no flag."""
    label: str = ""
    """In a dialog, with & before its key."""
    first: bool | str | None = None
    """What the window and a study start with, as it is stored. With None, it is not stored."""
    parse: Callable[[str], object] | None = None
    """From what was typed or stored. It raises ValueError for text that is no value."""
    metavar: str = "TEXT"
    expects: str = ""
    """For the message about a wrong value. By default, the choices are listed."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """What a dialog offers, with the text for each."""
    word_only: bool = False


def _stamps(text: str) -> Stamps | float:
    with suppress(ValueError):
        return Stamps(text)
    if not _FEWEST_MINUTES <= float(text) <= _MOST_MINUTES:
        raise ValueError(text)
    return float(text)


@dataclass(frozen=True)
class Details:
    """The block under a Word file's title. A line with no text is left out."""

    date: Annotated[
        str, Option("In Word, for a block under the title.", "D&ate", parse=str, word_only=True)
    ] = ""
    place: Annotated[str, Option("For that block.", "Pla&ce", parse=str, word_only=True)] = ""
    participants: Annotated[
        str, Option("For that block. Default: the speakers.", "Pa&rticipants", parse=str, word_only=True)
    ] = ""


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
    track_changes: Annotated[
        bool,
        Option(
            "In Word, write pending suggestions as tracked changes.",
            "Pending suggestions as tracked &changes",
            first=False,
            word_only=True,
        ),
    ] = False
    layout: Annotated[
        Layout,
        Option(
            "In Word, running text or a table that NVivo imports. Default: text.",
            "&Layout",
            first=Layout.TEXT.value,
            parse=Layout,
            choices={Layout.TEXT: "Running text", Layout.TABLE: "Table, for NVivo"},
            word_only=True,
        ),
    ] = Layout.TEXT
    times: Annotated[bool, Option("Show when each turn begins. Default: on.", "T&imes", first=True)] = True
    stamps: Annotated[
        Stamps | float,
        Option(
            "Show the time at each paragraph too, or every N minutes. Default: turn.",
            "Stamps",
            first=Stamps.PARAGRAPH.value,
            parse=_stamps,
            metavar="turn|paragraph|N",
            expects=f"turn, paragraph, or a number of minutes from {_FEWEST_MINUTES} to {_MOST_MINUTES}",
            choices={
                Stamps.PARAGRAPH: "at each paragraph",
                Stamps.TURN: "at each turn only",
                "0.5": "every 30 seconds",
                "1": "every minute",
                **{str(minutes): f"every {minutes} minutes" for minutes in (2, 3, 5, 10, 15)},
            },
        ),
    ] = Stamps.TURN
    turn_numbers: Annotated[bool, Option("Number the turns.", "Turn &numbers", first=False)] = False
    title: Annotated[
        str | None, Option("Takes the place of the transcript's title.", "&Title", parse=str)
    ] = None
    quotes: Annotated[bool, Option("In Word or Excel, only a table of the commented passages.")] = False
    template: Annotated[
        Path | None,
        Option(
            "A Word file whose styles, header and footer to use.",
            "&Template",
            first="",
            parse=Path,
            metavar="FILE",
            word_only=True,
        ),
    ] = None
    paper: Annotated[
        Paper | None,
        Option(
            "In Word. Default: the template's, or a4.",
            "&Paper",
            first="",
            parse=lambda text: Paper(text.lower()),
            choices={Paper.A4: "A4", Paper.LETTER: "US Letter"},
            word_only=True,
        ),
    ] = None
    line_numbers: Annotated[
        bool, Option("In Word, number the lines.", "&Line numbers", first=False, word_only=True)
    ] = False
    details: Annotated[Details | None, Option(label="&Details under the title", first=False)] = None
    """Their text belongs to one transcript, so only whether there are any is stored."""

    gathered: tuple[Quote, ...] = ()
    """For a table of quotes from several transcripts."""
    adapt_template: "Callable[[Document], None] | None" = None
    """Is given the template once its text is taken out, and before its placeholders are filled."""
    name: str | None = None
    """The opened file's name without its extension. It heads a Word file that has no other title."""


DEFAULT_OPTIONS = ExportOptions()


def _declared(kind: type) -> dict[str, Option]:
    notes = ((item.name, note) for item in fields(kind) for note in get_args(item.type))
    return {name: note for name, note in notes if isinstance(note, Option)}


OPTIONS, DETAILS = _declared(ExportOptions), _declared(Details)
"""By their fields' names."""
