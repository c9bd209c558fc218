"""Identifies recordings by their file names. Importing this module loads no decoder."""

import re
from pathlib import Path

from engine.text.language_codes import LISTED

EXTENSIONS = (
    *(".wav", ".flac", ".m4a", ".mp3", ".ogg", ".oga", ".opus", ".aac", ".wma", ".aiff", ".aif", ".caf"),
    *(".au", ".w64", ".wv", ".ac3", ".mp2", ".mka", ".m4b", ".amr", ".dss", ".sph"),
    *(".mp4", ".mov", ".mkv", ".webm", ".m4v", ".avi", ".wmv", ".3gp", ".mpg", ".mts", ".ts", ".flv"),
)
"""The extensions of recordings, in order of preference. Audio comes first, as it is quicker to read."""
CLIP_FORMATS = {".wav": "WAV", ".mp3": "MP3", ".flac": "FLAC"}
"""Maps each extension that a clip can be saved with to soundfile's name for the format."""
NAME_TAG = re.compile(rf"\.(?:transcript|cc|(?:{'|'.join(LISTED)})(?:[-_](?:[a-z]{{2}}|orig))?)$")
"""Matches the suffix that Zoom and subtitling tools add to a recording's name: ".en" in `talk.en.vtt`."""


def is_recording(path: Path) -> bool:
    return path.suffix.lower() in EXTENSIONS


def recording_beside(transcript: Path) -> Path | None:
    """The recording of the same name in the transcript's folder.

    `talk.mp3` belongs to `talk.vtt`, and also to `talk.en.vtt` and `talk.mp3.json`, as tools name them.
    """
    try:
        recordings = [path for path in transcript.parent.iterdir() if is_recording(path) and path.is_file()]
    except OSError:
        return None
    recordings.sort(key=lambda path: EXTENSIONS.index(path.suffix.lower()))
    name = transcript.stem.casefold()
    # Any other ending is part of the name: `tape.ana.vtt` is not the transcript of `tape.mp3`.
    for wanted in (name, NAME_TAG.sub("", name)):
        for path in recordings:
            if wanted in (path.stem.casefold(), path.name.casefold()):
                return path
    return None
