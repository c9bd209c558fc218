"""The fields of a project file, and the transcript that they make.

A fault in the text or the speakers refuses the file. A faulty suggestion, time or comment is only left out.
msgspec checks what `json` has parsed, since its own parser refuses a whole file for one NaN or half a
surrogate pair.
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
"""How many of each kind of entry, such as "suggestion", were damaged or didn't fit their text."""

_LONGEST = 24 * 3600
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

    def block(self, left_out: LeftOut) -> Block:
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

    def turn(self, left_out: LeftOut) -> Turn:
        blocks = tuple(stored.block(left_out) for stored in self.blocks)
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

    def transcript(self, left_out: LeftOut) -> Transcript:
        turns = tuple(item.turn(left_out) for item in self.turns)
        return Transcript(turns, self.title, self.speakers or (), self.marks_by, language_code(self.language))


class ProjectVersion(Struct):
    """Read first, since a later version may have other fields."""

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
    """None if it is damaged, since recognising the recording again makes it anew."""
    result = next(_valid_entries([stored], AsrResult), None)
    if result is None or not all(
        0 <= it.begins <= it.ends <= _LONGEST and 0 <= it.confidence <= 1 and it.text for it in result.words
    ):
        return None
    if not all(0 <= region.begins <= region.ends <= _LONGEST for region in result.speech):
        return None
    if isinstance(stored, dict) and "is_source" in stored:
        return result
    # Older projects don't record this. In them, an empty source shows that Stet transcribed the text.
    if result.is_finished:
        is_source = source.marks_by is MarksBy.RECOGNISER or not any(turn.text for turn in source.turns)
    else:
        is_source = abs(max((turn.ends or 0 for turn in transcript.turns), default=0) - result.reached) < 1
    return replace(result, is_source=is_source)


def valid_embeddings(stored: object) -> SpeakerEmbeddings | None:
    """None if they are damaged, since diarizing the recording again makes them anew."""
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
        if not (fits and has_embedding and reached <= item.window <= _LONGEST * FRAMES_PER_SECOND):
            return None
        reached = item.window
    return voices


def left_out_notice(left_out: LeftOut) -> str | None:
    """What to tell the user, after a file's name."""
    counts = ((noun, left_out[noun]) for noun in ("suggestion", "time", "comment", "check", "name decision"))
    kinds = " and ".join(counted(count, noun) for noun, count in counts if count)
    return f"all the text is kept, but Stet left out {kinds} that didn't fit it" if kinds else None


def is_valid_path(text: str) -> bool:
    """Whether this system could have a file of that name."""
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeEncodeError:
        return False


def _is_valid_time(seconds: float) -> bool:
    """False for NaN, and for a number too large to do sums with."""
    return abs(seconds) < 1e12


def valid_time(value: object, left_out: LeftOut) -> float | None:
    if isinstance(value, int | float) and not isinstance(value, bool) and _is_valid_time(value):
        return float(value)
    left_out["time"] += value is not None
    return None


def _valid_entries(entries: list[object] | None, kind: type[_Entry]) -> Iterator[_Entry]:
    """The entries that have the fields of the dataclass `kind`, whose names are thus part of the format."""
    for entry in entries or ():
        try:
            yield convert(entry, kind)
        except ValueError:
            continue
