"""The structure of a project file's JSON, and its conversion to a transcript.

Invalid text or speakers make the whole file fail to load. An invalid suggestion, time or comment is only
dropped. The file is parsed with `json` and then validated with msgspec, because msgspec's own parser rejects
a whole file for one NaN or lone surrogate.
"""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, TypeVar

from msgspec import Meta, Struct, convert

from engine.errors import counted
from engine.text.language_codes import language_code
from engine.transcript.asr_result import AsrResult
from engine.transcript.checks import Check, is_valid_span
from engine.transcript.features import Feature
from engine.transcript.fitting import drop_what_does_not_fit
from engine.transcript.model import (
    Block,
    Comment,
    Cue,
    Heading,
    MarksBy,
    NameDecision,
    TimedWord,
    Transcript,
    Turn,
)
from engine.transcript.speaker_embeddings import (
    FRAMES_PER_SECOND,
    MOST_SPEAKERS,
    WINDOW,
    SpeakerEmbeddings,
)
from engine.transcript.suggestion import Suggestion

LeftOut = Counter[str]
"""Counts the entries that were dropped as invalid, by kind, such as "suggestion" or "comment"."""

_MAX_RECORDING_SECONDS = 24 * 3600
"""The seconds of the longest recording that Stet opens."""
_Entry = TypeVar("_Entry")


class StoredBlock(Struct):
    text: str
    suggestions: list[object] | None = None
    words: list[object] | None = None
    cues: list[object] | None = None
    comments: list[object] | None = None
    checks: list[object] | None = None
    names: list[object] | None = None

    def to_block(self, left_out: LeftOut) -> Block:
        """Converts this to a `Block`. Invalid entries are dropped, and counted in `left_out`."""
        words, cues = _valid_entries(self.words, TimedWord), _valid_entries(self.cues, Cue)
        block = drop_what_does_not_fit(
            Block(
                self.text,
                tuple(_valid_entries(self.suggestions, Suggestion)),
                tuple(word for word in words if _is_valid_time(word.begins) and _is_valid_time(word.ends)),
                tuple(cue for cue in cues if _is_valid_time(cue.begins) and _is_valid_time(cue.ends or 0)),
                tuple(_valid_entries(self.comments, Comment)),
                tuple(_valid_entries(self.checks, Check)),
                tuple(_valid_entries(self.names, NameDecision)),
            )
        )
        left_out["suggestion"] += len(self.suggestions or ()) - len(block.suggestions)
        left_out["time"] += len(self.words or ()) + len(self.cues or ()) - len(block.words) - len(block.cues)
        left_out["comment"] += len(self.comments or ()) - len(block.comments)
        left_out["check"] += len(self.checks or ()) - len(block.checks)
        left_out["name decision"] += len(self.names or ()) - len(block.names)
        return block


class StoredTurn(Struct):
    blocks: Annotated[list[StoredBlock], Meta(min_length=1)]
    speaker: str | None = None
    begins: object = None
    ends: object = None
    is_guess: object = False
    headings: tuple[Heading, ...] = ()
    confirmed: list[object] | None = None

    def to_turn(self, left_out: LeftOut) -> Turn:
        blocks = tuple(stored.to_block(left_out) for stored in self.blocks)
        begins, ends = valid_time(self.begins, left_out), valid_time(self.ends, left_out)
        headings = tuple(Heading.of(it.text, it.level) for it in self.headings)
        confirmed = tuple(filter(is_valid_span, _valid_entries(self.confirmed, tuple[float, float])))
        return Turn(self.speaker, blocks, begins, ends, self.is_guess is True, headings, confirmed)


class StoredTranscript(Struct):
    turns: list[StoredTurn]
    title: str | None = None
    speakers: tuple[str, ...] | None = None
    marks_by: MarksBy = MarksBy.AUTO
    language: str | None = None

    def to_transcript(self, left_out: LeftOut) -> Transcript:
        turns = tuple(item.to_turn(left_out) for item in self.turns)
        return Transcript(turns, self.title, self.speakers or (), self.marks_by, language_code(self.language))


class ProjectVersion(Struct):
    """Only a project's version number. It is validated first, as a newer version may have other fields."""

    stet_project: Annotated[int, Meta(ge=1)]


class StoredProject(ProjectVersion):
    transcript: StoredTranscript
    source: StoredTranscript
    audio: str | None = None
    features: frozenset[Feature] | None = None
    voices: object = None
    hearing: object = None
    is_restored: object = False
    is_unread: object = False


def valid_asr_result(stored: object, transcript: Transcript, source: Transcript) -> AsrResult | None:
    """Returns the stored ASR result, or None if it is damaged. That is no error, as ASR can be rerun."""
    result = next(_valid_entries([stored], AsrResult), None)
    if result is None or not all(
        0 <= it.begins <= it.ends <= _MAX_RECORDING_SECONDS and 0 <= it.confidence <= 1 and it.text
        for it in result.words
    ):
        return None
    if not all(0 <= region.begins <= region.ends <= _MAX_RECORDING_SECONDS for region in result.speech):
        return None
    if isinstance(stored, dict) and "is_source" in stored:
        return result
    # Older projects don't store `is_source` (whether Stet transcribed the text), so infer it.
    if result.is_finished:
        is_source = source.marks_by is MarksBy.RECOGNISER or not any(turn.text for turn in source.turns)
    else:
        is_source = (
            abs(max((turn.ends or 0 for turn in transcript.turns), default=0) - result.last_word_end) < 1
        )
    return replace(result, is_source=is_source)


def valid_embeddings(stored: object) -> SpeakerEmbeddings | None:
    """Returns the stored speaker embeddings, or None if they are damaged. Diarization can recreate them."""
    voices = next(_valid_entries([stored], SpeakerEmbeddings), None)
    if voices is None or not 0 <= voices.channels <= MOST_SPEAKERS:
        return None
    reached = 0
    for item in voices.heard:
        fits = (
            item.window <= item.start <= item.window + WINDOW - len(item.activity)
            and 0 <= item.voice < MOST_SPEAKERS
        )
        has_embedding = len(item.voice_print) == voices.encoder.dimensions and 0 <= item.seconds < 60
        if not (
            fits and has_embedding and reached <= item.window <= _MAX_RECORDING_SECONDS * FRAMES_PER_SECOND
        ):
            return None
        reached = item.window
    return voices


def left_out_notice(left_out: LeftOut) -> str | None:
    """Returns a warning that says how many entries were dropped, to follow the file's name, or None."""
    counts = ((noun, left_out[noun]) for noun in ("suggestion", "time", "comment", "check", "name decision"))
    kinds = " and ".join(counted(count, noun) for noun, count in counts if count)
    return f"all the text is kept, but Stet left out {kinds} that didn't fit it" if kinds else None


def is_valid_path(text: str) -> bool:
    """Whether the text is a possible path on this system: it can be encoded, and has no NUL."""
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeEncodeError:
        return False


def _is_valid_time(seconds: float) -> bool:
    """Whether the time is usable: it is not NaN, and not so large that arithmetic on it could overflow."""
    return abs(seconds) < 1e12


def valid_time(value: object, left_out: LeftOut) -> float | None:
    """Returns the value as seconds, or None. An invalid value other than None is counted in `left_out`."""
    if isinstance(value, int | float) and not isinstance(value, bool) and _is_valid_time(value):
        return float(value)
    left_out["time"] += value is not None
    return None


def _valid_entries(entries: list[object] | None, kind: type[_Entry]) -> Iterator[_Entry]:
    """Converts each entry to the type `kind`, skipping those that fail.

    The field names of `kind` are therefore part of the file format.
    """
    for entry in entries or ():
        try:
            yield convert(entry, kind)
        except ValueError:
            continue
