"""The settings that a study stores in its own folder, and the paths of its word lists."""

from dataclasses import dataclass
from pathlib import Path

from engine.storage.settings import Setting
from engine.transcript.features import Preset

LANGUAGE = Setting("study.language", "")
"""The code of the study's language, or "" to detect the language of each file."""
FINDS_SPEAKERS = Setting("study.speakers", True)
SPEAKER_COUNT = Setting("study.speaker_count", 0)
"""The number of speakers in each recording, or 0 if it is not known."""
LISTENS = Setting("study.listen", False)
"""Whether to run speech recognition even on recordings that already have a transcript."""
EXPORTS_ALL = Setting("study.export", True)
"""Whether a batch run exports each transcript to the study's Exports folder."""
OFFERED_LEARNING = Setting("study.offered_learning", False)
"""Whether Stet has already offered to adapt its engine to this study."""
LEFT_OUT = Setting("study.left_out", dict[str, str]())
MISMATCHES = Setting("study.mismatches", list[str]())
"""The `pair_key` of each transcript and recording that speech recognition found not to match."""
MERGED = Setting("study.merged", list[str]())
"""The checksums of the Word files whose edits have already been merged into their projects."""

PRESET = Setting("review.preset", next(iter(Preset)))
FORMAT = Setting("export.format", ".docx")
HIDES_NAMES = Setting("export.pseudonyms", False)

DECLARED = (
    *(LANGUAGE, FINDS_SPEAKERS, SPEAKER_COUNT, LISTENS, EXPORTS_ALL, OFFERED_LEARNING, LEFT_OUT, MISMATCHES),
    *(MERGED, PRESET, FORMAT, HIDES_NAMES),
)
"""The settings that are validated when the file is read. An invalid value raises an error."""


@dataclass(frozen=True)
class Lists:
    """The paths of the three word lists of a user or a study. The files may not exist yet."""

    glossary: Path
    replacements: Path
    pseudonyms: Path
