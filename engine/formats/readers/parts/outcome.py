"""The result of reading a file, and the options with which a user asks for it to be read another way."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from engine.errors import counted, plural
from engine.transcript.model import Transcript

_MAX_NAMES_QUOTED = 4
_MAX_QUOTED_LENGTH = 40


class Role(StrEnum):
    """What a table's column holds."""

    SPEECH = "speech"
    SPEAKER = "speaker"
    START = "start"
    END = "end"
    DURATION = "duration"
    SKIP = "skip"


@dataclass(frozen=True)
class ReadAs:
    """The user's choice of how to read a file.

    At most one field is set. With none, the format is detected.
    """

    prose: bool = False
    speakers: tuple[str, ...] = ()
    """The labels to treat as speakers' names or, in an annotation file, the tiers to treat as speech."""
    columns: tuple[Role, ...] = ()
    """The role of each column from the left. Any further columns are skipped."""


AS_FOUND = ReadAs()
"""The default: the format and the speakers are detected automatically."""


@dataclass(frozen=True)
class Column:
    name: str
    """The column's heading or, if the table has no headings, its first cell."""
    role: Role


@dataclass(frozen=True)
class Reading:
    """The result of reading a file: its transcript, format and warnings, and the ways to reread it."""

    transcript: Transcript
    kind: str
    """The format's name as shown to the user, worded to complete "opened as ..."."""
    left_out: tuple[str, ...] = ()
    """Descriptions of the parts of the file that were not imported, such as "the page headers"."""
    doubts: tuple[str, ...] = ()
    """Warnings that the file may have been misread, such as "the speech looks like the rows of a table"."""
    labels: tuple[str, ...] | None = None
    """The labels that the user could choose as speakers. None if the format offers no such choice."""
    tiers: tuple[str, ...] = ()
    """The annotation tiers that were read as speech, for formats such as ELAN that have tiers."""
    columns: tuple[Column, ...] = ()
    """The columns of the file's table, if the file has or seems to have a table."""
    is_text: bool = False
    """Whether the user can choose to read the file as plain prose."""
    prose_lines: tuple[str, ...] = ()
    """If the file was read as prose, its first lines, in which to search for missed speaker labels."""

    @property
    def has_choices(self) -> bool:
        """Whether the user can ask for this file to be read in another way (see `ReadAs`)."""
        return self.is_text or bool(self.columns) or self.labels is not None

    @property
    def summary(self) -> str:
        """A short description, such as "Zoom captions, 3 speakers, 52 minutes"."""
        turns = self.transcript.turns
        speakers = len({turn.speaker for turn in turns} - {None})
        times = (time for turn in turns for time in (turn.begins, turn.ends) if time is not None)
        cues = (cue.begins for turn in turns[-1:] for block in turn.blocks for cue in block.cues)
        last = max((*times, *cues), default=None)
        parts = [self.kind, counted(speakers, "speaker") if speakers else "no speakers"]
        if last is None:
            return ", ".join([*parts, "no times"])
        length = counted(round(last / 60), "minute") if last >= 60 else counted(round(last), "second")
        return ", ".join([*parts, length])

    @property
    def remarks(self) -> list[str]:
        """Sentences for the user: one for each warning in `doubts`, and one that lists what was left out."""
        left_out = [f"Left out {'; '.join(self.left_out)}."] if self.left_out else []
        return [*(f"{doubt[0].upper()}{doubt[1:]}." for doubt in self.doubts), *left_out]


def describe_left_out(noun: str, names: Iterable[str]) -> tuple[str, ...]:
    """Returns a `Reading.left_out` entry, such as "the tiers “gaze”, “notes”", or () for no names."""
    unique = list(dict.fromkeys(names))
    return (f"the {plural(len(unique), noun)} {quote_names(unique)}",) if unique else ()


def quote_names(names: Iterable[str]) -> str:
    """Lists the first few names in quotation marks, shortened and on one line."""
    lines = [" ".join(name[:200].split()) for name in names]
    shortened = (
        line if len(line) <= _MAX_QUOTED_LENGTH else f"{line[:_MAX_QUOTED_LENGTH]}…" for line in lines
    )
    shown = [f"“{line}”" for line in shortened][:_MAX_NAMES_QUOTED]
    return ", ".join(shown) + (
        f" and {len(lines) - _MAX_NAMES_QUOTED:,} more" if lines[_MAX_NAMES_QUOTED:] else ""
    )
