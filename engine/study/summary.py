"""`Summary`: the facts about one file that a study caches, to list and pair files without reading them."""

import hashlib
import heapq
import zlib
from enum import StrEnum
from itertools import islice, pairwise
from pathlib import Path

from msgspec import Struct

from engine.formats.projects.project import Project
from engine.text.words import letters_of
from engine.transcript.checking import open_checks
from engine.transcript.checks import LIKELY_RISK, CheckKind
from engine.transcript.features import Feature
from engine.transcript.fitting import drop_what_does_not_fit
from engine.transcript.model import Block, Transcript
from engine.transcript.tally import Tally

_LEVELS_PER_SECOND = 4
_SKETCH_SIZE = 64


class Stage(StrEnum):
    NOT_TRANSCRIBED = "not transcribed"
    NOT_RESTORED = "not restored"
    CHECKS_LEFT = "checks left"
    DONE = "done"

    @property
    def is_due(self) -> bool:
        """Whether the file still needs to be transcribed or restored."""
        return self in (Stage.NOT_TRANSCRIBED, Stage.NOT_RESTORED)


class Summary(Struct, frozen=True, array_like=True):
    stage: Stage = Stage.NOT_TRANSCRIBED
    checks: int = 0
    """The number of likely errors in the transcript that the user has yet to review."""
    seconds: float = 0.0
    words: int = 0
    speakers: tuple[str, ...] = ()
    comments: int = 0
    source: str = ""
    """A hash of the text as it was first opened, before any edits."""
    content: str = ""
    """A hash of the text as first opened, with its speakers, times and comments.

    A project and the transcript file that it was made from have the same value.
    """
    audio: str = ""
    """The path of the recording that a project links to."""
    fingerprint: str = ""
    """The fingerprint of the recording or, for a project, of the recording that it was processed with."""
    has_times: bool = False
    """Whether there are times for words or cues, and not only for turns."""
    is_transcribed: bool = False
    """Whether the project's original text was transcribed by Stet from a recording."""
    loudness: bytes = b""
    """The levels in decibels of a recording's first minute, used to recognise it in another file format."""
    fault: str = ""
    """Why the file could not be read, or ""."""
    is_locked: bool = False
    """Whether `fault` is a system error that may be temporary, such as a lock. The file is then retried."""
    is_in_cloud: bool = False
    """Whether the file is a recording that is only in the cloud. The other fields are then unset."""
    sketch: tuple[int, ...] = ()
    """Hashes of a sample of the text's word pairs (see `sketch_of`), used to recognise edited versions."""


def summary_of(project: Project) -> Summary:
    turns, audio_analysis = project.transcript.turns, project.asr_result or project.voices
    blocks = [block for turn in turns for block in turn.blocks]
    checks = sum(len(open_checks(block, project.features, LIKELY_RISK)) for block in blocks)
    return Summary(
        _stage_of_project(project, checks),
        checks,
        max((turn.ends or turn.begins or 0.0 for turn in turns), default=0.0),
        sum(len(block.text.split()) for block in blocks),
        tuple(dict.fromkeys(turn.speaker for turn in turns if turn.speaker)),
        sum(len(block.comments) for block in blocks),
        text_digest(project.source),
        _content_digest(project.source),
        str(project.audio or ""),
        audio_analysis.recording if audio_analysis else "",
        any(block.words or block.cues for block in blocks),
        project.is_transcribed,
    )


def sketch_of(text: str) -> tuple[int, ...]:
    """Returns the smallest hashes of the text's adjacent word pairs, as a MinHash sketch.

    Two versions of one text share most of these hashes.
    """
    pairs = pairwise(filter(None, map(letters_of, text.split())))
    hashes = {zlib.crc32(" ".join(pair).encode(errors="replace")) for pair in pairs}
    return tuple(heapq.nsmallest(_SKETCH_SIZE, hashes))


def summary_of_recording(path: Path) -> Summary:
    import numpy as np

    from engine.audio.decoding import RATE, probe, regroup_into_multiples, stream_mono

    recording, size = probe(path), RATE // _LEVELS_PER_SECOND
    frames = (
        frame
        for block in regroup_into_multiples(stream_mono(recording), size)
        for frame in block.reshape(-1, size)
    )
    powers = np.array([np.square(frame).mean() for frame in islice(frames, 60 * _LEVELS_PER_SECOND)])
    decibels = (10 * np.log10(powers + 1e-6) + 60).clip(0, 255).astype(np.uint8)
    return Summary(seconds=recording.duration, fingerprint=recording.fingerprint, loudness=decibels.tobytes())


def short_hash(*parts: object) -> str:
    return hashlib.sha256("".join(map(str, parts)).encode(errors="replace")).hexdigest()[:20]


def text_digest(transcript: Transcript) -> str:
    """Returns a digest of the transcript's text alone, or "" if it has no words."""
    letters = "".join(turn.text for turn in transcript.turns)
    return short_hash(letters) if letters_of(letters[:1000]) else ""


def _content_digest(transcript: Transcript) -> str:
    turns = [
        (
            turn.speaker,
            turn.text,
            [float(time or 0) for time in (turn.begins, turn.ends)],
            # Saving a project drops invalid times. Drop them here too, so that a project gets the same hash
            # as the file that it was made from.
            [time for block in turn.blocks for time in _start_times_in(drop_what_does_not_fit(block))],
            [comment.text for block in turn.blocks for comment in block.comments],
        )
        for turn in transcript.turns
    ]
    return short_hash(turns) if any(turn.text.strip() for turn in transcript.turns) else ""


def _start_times_in(block: Block) -> list[float]:
    return [float(cue.begins) for cue in block.cues] + [float(word.begins) for word in block.words]


def _stage_of_project(project: Project, checks: int) -> Stage:
    blocks = [block for turn in project.transcript.turns for block in turn.blocks]
    if project.awaits_transcription:
        return Stage.NOT_TRANSCRIBED
    # Projects from older versions have no `is_restored` flag, so look for Restore's results too.
    has_results = any(
        any(item.feature is not Feature.EDITS for item in block.suggestions)
        or any(
            check.kind not in (CheckKind.SPEAKER, CheckKind.SPEECH) and not check.author
            for check in block.checks
        )
        for block in blocks
    )
    if not (project.is_restored or has_results):
        return Stage.NOT_RESTORED
    tally = Tally()
    tally.replace_blocks((), blocks)
    needs_review = project.is_unread or checks or tally.stops(project.features)
    return Stage.CHECKS_LEFT if needs_review else Stage.DONE
