"""A study's own settings, and the paths of its lists. Its file also holds a preset and export options."""

from dataclasses import dataclass
from pathlib import Path

from engine.storage.settings import Setting
from engine.transcript.features import Preset

LANGUAGE = Setting("study.language", "")
"""The language's code, or "" to detect it in each file."""
FINDS_SPEAKERS = Setting("study.speakers", True)
SPEAKER_COUNT = Setting("study.speaker_count", 0)
"""The number of speakers in each recording, or 0 if it is not known."""
LISTENS = Setting("study.listen", False)
"""Whether to run ASR on the recordings that already have a transcript too."""
EXPORTS_ALL = Setting("study.export", True)
OFFERED_LEARNING = Setting("study.offered_learning", False)
LEFT_OUT = Setting("study.left_out", dict[str, str]())
MISMATCHES = Setting("study.mismatches", list[str]())
"""The pairs of a text and a recording that ASR found to have different words."""
MERGED = Setting("study.merged", list[str]())
"""The checksums of the returned Word files whose changes have been taken."""

PRESET = Setting("review.preset", next(iter(Preset)))
FORMAT = Setting("export.format", ".docx")
HIDES_NAMES = Setting("export.pseudonyms", False)

DECLARED = (
    *(LANGUAGE, FINDS_SPEAKERS, SPEAKER_COUNT, LISTENS, EXPORTS_ALL, OFFERED_LEARNING, LEFT_OUT, MISMATCHES),
    *(MERGED, PRESET, FORMAT, HIDES_NAMES),
)
"""The settings that are validated on reading. A bad value for any of them makes the file an error."""


@dataclass(frozen=True)
class Lists:
    """The paths of the three lists that a user or a study keeps. None of the files need exist."""

    glossary: Path
    replacements: Path
    pseudonyms: Path
