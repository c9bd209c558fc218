"""The settings that only a study has. Its file also holds a preset and the options of an export."""

from engine.storage.settings import Setting
from engine.transcript.features import Preset

LANGUAGE = Setting("study.language", "")
"""A code, or "" to tell it from each file."""
FINDS_SPEAKERS = Setting("study.speakers", True)
SPEAKER_COUNT = Setting("study.speaker_count", 0)
"""0 if it is not known."""
LISTENS = Setting("study.listen", False)
"""Also to the recordings that have a transcript."""
EXPORTS_ALL = Setting("study.export", True)
OFFERED_LEARNING = Setting("study.offered_learning", False)
LEFT_OUT = Setting("study.left_out", dict[str, str]())
MISMATCHES = Setting("study.mismatches", list[str]())
"""The pairs of a text and a recording that were heard to have different words."""

PRESET = Setting("review.preset", next(iter(Preset)))
FORMAT = Setting("export.format", ".docx")
HIDES_NAMES = Setting("export.pseudonyms", False)

DECLARED = (
    *(LANGUAGE, FINDS_SPEAKERS, SPEAKER_COUNT, LISTENS, EXPORTS_ALL, OFFERED_LEARNING, LEFT_OUT, MISMATCHES),
    *(PRESET, FORMAT, HIDES_NAMES),
)
"""A wrong value for any of these refuses the file."""
