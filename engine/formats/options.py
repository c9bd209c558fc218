"""The options of an export. Each format uses those that apply to it.

An option is declared once, as a field of `ExportOptions`. Its command-line flag, its stored setting and its
control in a dialog are generated from the field: `turn_numbers` gives `--turn-numbers` and
`export.turn_numbers`.
"""

from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field, fields
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from engine.storage.settings import Setting, SettingsFile
from engine.transcript.features import ALL_FEATURES, Feature

if TYPE_CHECKING:
    from docx.document import Document

_FEWEST_MINUTES, _MOST_MINUTES = 0.1, 1440
_SHORTEST_LINE, _LONGEST_LINE = 16, 200
SUBTITLE_EXTENSIONS = (".srt", ".vtt")


class Layout(StrEnum):
    TEXT = "text"
    COMPACT = "compact"
    TABLE = "table"


class Stamps(StrEnum):
    TURN = "turn"
    PARAGRAPH = "paragraph"


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


@dataclass(frozen=True)
class Option:
    """Describes how the user sets an export option. An option without `parse` is an on/off switch."""

    help: str = ""
    """The help text of its command-line flag. If this is empty, the option has no flag."""
    label: str = ""
    """Its label in a dialog, with & before the shortcut letter."""
    first: bool | str | None = None
    """The default of the option's stored setting, for the user and for a study. None if it isn't stored."""
    parse: Callable[[str], object] | None = None
    """Converts typed or stored text to a value, and raises ValueError if the text is invalid."""
    metavar: str = "TEXT"
    expects: str = ""
    """Describes the valid values in an error message. By default, the choices are listed."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The values that a dialog offers, each with its label."""
    word_only: bool = False
    subtitles_only: bool = False


def _parse_stamps_option(text: str) -> Stamps | float:
    with suppress(ValueError):
        return Stamps(text)
    if not _FEWEST_MINUTES <= float(text) <= _MOST_MINUTES:
        raise ValueError(text)
    return float(text)


def _parse_line_length(text: str) -> int:
    if not _SHORTEST_LINE <= int(text) <= _LONGEST_LINE:
        raise ValueError(text)
    return int(text)


@dataclass(frozen=True)
class Details:
    """The date, place and participants shown under a Word file's title. An empty field is left out."""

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
    """The quote's source file. It is set only when the quotes come from several transcripts."""


@dataclass(frozen=True)
class ExportOptions:
    features: Set[Feature] = ALL_FEATURES
    """The features whose pending suggestions are applied. Accepted suggestions are always applied."""
    track_changes: Annotated[
        bool,
        Option(
            "In Word, write pending suggestions as tracked changes.",
            "Tracked &changes, to accept or reject in Word",
            first=False,
            word_only=True,
        ),
    ] = False
    track_checks: Annotated[
        bool,
        Option(
            "In Word, track only changes of words and the places with a check, and apply the rest.",
            "Trac&k only changed words and open checks",
            first=True,
            word_only=True,
        ),
    ] = False
    """Limits `track_changes` to changed words and places that need review.

    It does nothing unless `track_changes` is set. Its command-line flag sets both.
    """
    layout: Annotated[
        Layout,
        Option(
            "In Word: speech under each name, speech beside it, or a table for NVivo. Default: text.",
            "&Layout",
            first=Layout.TEXT.value,
            parse=Layout,
            choices={
                Layout.TEXT: "Running text",
                Layout.COMPACT: "Compact, names beside the speech",
                Layout.TABLE: "Table, for NVivo",
            },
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
            parse=_parse_stamps_option,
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
    no_speakers: Annotated[
        bool,
        Option(
            "In subtitles, leave out the speakers' names.",
            "No &speakers' names",
            first=False,
            subtitles_only=True,
        ),
    ] = False
    line_length: Annotated[
        int | None,
        Option(
            "In subtitles, cut all cues anew, with lines of N characters at most."
            " Default: 42, and cues that were opened stay.",
            "Line len&gth",
            first="",
            parse=_parse_line_length,
            metavar="N",
            expects=f"a whole number from {_SHORTEST_LINE} to {_LONGEST_LINE}",
            choices={
                "": "42 characters, or the cues as opened",
                **{str(length): f"{length} characters, cut anew" for length in (32, 37, 42, 50, 60)},
            },
            subtitles_only=True,
        ),
    ] = None
    details: Annotated[Details | None, Option(label="&Details under the title", first=False)] = None
    """The date, place and participants. They differ by transcript, so settings store only on or off."""

    gathered: tuple[Quote, ...] = ()
    """Quotes collected from several transcripts, to be written as one table."""
    adapt_template: "Callable[[Document], None] | None" = None
    """A hook that gets the Word template after its body is cleared and before its placeholders are filled."""
    name: str | None = None
    """The opened file's name without its extension. A Word export uses it if there is no title."""


DEFAULT_OPTIONS = ExportOptions()


def _options_declared_in(kind: type) -> dict[str, Option]:
    notes = ((item.name, note) for item in fields(kind) for note in get_args(item.type))
    return {name: note for name, note in notes if isinstance(note, Option)}


OPTIONS, DETAILS = _options_declared_in(ExportOptions), _options_declared_in(Details)
"""The declared options of `ExportOptions` and of `Details`, keyed by field name."""


def _setting_for_option(name: str, option: Option) -> Setting[Any]:
    choices = [option.first, *option.choices] if option.choices else None
    return Setting(f"export.{name}", option.first, choices)


SETTINGS = {
    name: _setting_for_option(name, option) for name, option in OPTIONS.items() if option.first is not None
}
"""The setting that stores each export option, keyed by field name."""


def stored_options(settings: SettingsFile, folder: Path) -> ExportOptions:
    """Returns the export options in `settings`. A relative template path is resolved against `folder`."""
    return ExportOptions(**from_stored({name: settings[it] for name, it in SETTINGS.items()}, folder))


def from_stored(stored: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """Converts stored values to the values of `ExportOptions` fields, keyed by field name."""
    values = dict(stored)
    for name, value in stored.items():
        if parse := OPTIONS[name].parse:
            parsed = parse(value) if value else None
            values[name] = folder / parsed if isinstance(parsed, Path) else parsed
    if "details" in values:
        values["details"] = Details() if values["details"] else None
    return values


def to_stored(options: ExportOptions, folder: Path | None = None) -> dict[str, bool | str]:
    """Converts options to stored values. Paths in `folder` become relative, so that a study can be moved."""
    stored: dict[str, bool | str] = {}
    for name in SETTINGS:
        value = getattr(options, name)
        if OPTIONS[name].parse is None:
            stored[name] = bool(value)
        elif isinstance(value, Path):
            path = value.relative_to(folder) if folder and value.is_relative_to(folder) else value
            stored[name] = path.as_posix()
        else:
            stored[name] = f"{value:g}" if isinstance(value, float) else str(value or "")
    return stored
