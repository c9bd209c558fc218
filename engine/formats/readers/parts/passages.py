"""Joins passages into turns. A passage is a piece of one speaker's speech, as produced by a reader."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from engine.text.marks import CLOSERS, ends_sentence
from engine.text.records import ENGLISH
from engine.transcript.blocks import make_turn, shifted
from engine.transcript.model import Cue, TimedWord, Transcript, Turn

TURN_PAUSE = 2.0
"""If no speaker is named, a pause of this many seconds after a sentence starts a new turn."""

LONG_SILENCE = 30.0
"""A silence of this many seconds starts a new turn, even if the same speaker continues."""

_ELLIPSIS_OR_INITIAL = re.compile(r"(?:[.\s]|\b[A-Z]|\.[a-z])\.$")


class Joint(Enum):
    """What separates a passage from the previous one, if both have the same speaker."""

    NOTHING = auto()
    SPACE = auto()
    PARAGRAPH = auto()
    TURN = auto()


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    speaker: str | None = None
    begins: float | None = None
    ends: float | None = None
    words: tuple[TimedWord, ...] = ()
    joint: Joint = Joint.SPACE
    is_cue: bool = False
    """Whether the passage is a subtitle cue, whose boundary and times are kept for export."""


Passages = Iterable[Passage]


def ends_full_sentence(text: str) -> bool:
    """Whether `text` ends a sentence. An ellipsis, or the dot of an initial or of "Dr.", doesn't count."""
    if text[-1:].isalnum() or not ends_sentence(text[-12:]):
        return False
    tail = text[-12:].rstrip(CLOSERS)
    return not _ELLIPSIS_OR_INITIAL.search(tail) and not ENGLISH.is_title(tail.split()[-1].removesuffix("."))


def words_between(words: Sequence[TimedWord], start: int, end: int) -> Sequence[TimedWord]:
    first, last = (bisect_left(words, offset, key=lambda word: word.start) for offset in (start, end))
    return words[first:last]


def slice_passage(passage: Passage, start: int, end: int) -> Passage:
    """Returns the passage cut down to `text[start:end]`, stripped, with the timed words of that part."""
    text = passage.text[start:end]
    start += len(text) - len(text.lstrip())
    words = tuple(shifted(word, -start) for word in words_between(passage.words, start, end))
    return replace(passage, text=text.strip(), words=words)


def assemble_transcript(passages: Iterable[Passage], title: str | None = None) -> Transcript:
    """Joins passages into the turns of a transcript. Passages without text are dropped."""
    turns: list[Turn] = []
    run: list[Passage] = []
    for passage in passages:
        if not passage.text.strip():
            continue
        if run and _starts_turn(run, passage):
            turns.append(_join_into_turn(run))
            run = []
        run.append(passage)
    if run:
        turns.append(_join_into_turn(run))
    return Transcript(tuple(turns), title or None)


def _starts_turn(run: list[Passage], passage: Passage) -> bool:
    before = run[-1]
    if passage.joint is Joint.TURN or passage.speaker != before.speaker:
        return True
    if passage.begins is None:
        return False
    if before.ends is None:
        # If the first timed paragraph joined an untimed turn, its time would be taken for the turn's start.
        return passage.joint is Joint.PARAGRAPH and run[0].begins is None and before.begins is None
    if passage.begins - before.ends >= LONG_SILENCE and passage.joint is not Joint.NOTHING:
        return True
    paused = passage.speaker is None and passage.begins - before.ends >= TURN_PAUSE
    return paused and ends_full_sentence(before.text) and not passage.text[0].islower()


def _join_into_turn(run: list[Passage]) -> Turn:
    parts: list[str] = []
    words: list[TimedWord] = []
    cues: list[Cue] = []
    length = 0
    has_cues = any(passage.is_cue for passage in run)
    for passage in run:
        if parts and passage.joint is not Joint.NOTHING:
            parts.append("\n" if passage.joint is Joint.PARAGRAPH else " ")
            length += 1
        if passage.begins is not None and (passage.is_cue or (has_cues and not parts)):
            ends = None if passage.ends is None else max(passage.begins, passage.ends)
            cues.append(Cue(length, passage.begins, ends))
        words += (
            TimedWord(w.start + length, w.end + length, w.begins, w.ends, w.confidence) for w in passage.words
        )
        parts.append(passage.text)
        length += len(passage.text)
    begins = next((passage.begins for passage in run if passage.begins is not None), None)
    ends = max((passage.ends for passage in run if passage.ends is not None), default=None)
    if begins is not None and ends is not None:
        ends = max(begins, ends)
    return make_turn("".join(parts), run[0].speaker, begins, ends, words, cues)
