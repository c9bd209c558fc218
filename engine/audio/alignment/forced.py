"""Forced alignment of an English transcript with a CTC model's emissions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np

from engine.arrays import Floats
from engine.audio.alignment.ctc import fit, greedy_words
from engine.audio.alignment.second_pass import force_unclear_words, recover_overlapped_words
from engine.audio.vad import FRAMES_PER_SECOND, runs
from engine.errors import StetError
from engine.progress import Report, ignore
from engine.text.annotations import blank_annotations
from engine.text.records import ENGLISH
from engine.text.spoken_forms import spoken
from engine.transcript.blocks import join, with_word_times
from engine.transcript.features import Feature
from engine.transcript.languages import languages_of
from engine.transcript.model import TimedWord, Transcript
from engine.transcript.suggestion import State

_TOKEN = re.compile(r"[^\s—]+—*")
"""What gets a time of its own: a run between spaces, which also ends after a dash."""
_EARLIER, _LATER = 0.06, 0.08
"""A word sounds for this many seconds before the model marks its first letter, and after its last."""
_MAX_GUESSED = 3
"""Up to this many words in a row that the model missed were likely mumbled. More were never spoken."""
_LONGEST_WORD = 30

Times = tuple[float, float] | None


@dataclass(frozen=True, slots=True)
class _Word:
    turn: int
    start: int
    end: int
    parts: list[str]
    """The words that it is read aloud as."""


def require_words(transcript: Transcript) -> None:
    lengths = [sum(map(len, word.parts)) for word in _words(transcript)]
    if not any(lengths):
        raise StetError("the transcript has no words to align")
    if sum(length for length in lengths if length > _LONGEST_WORD) > sum(lengths) / 2:
        raise StetError("the transcript lacks the spaces between its words; restore it first, then align")


def timed(transcript: Transcript, emissions: Floats, report: Report = ignore) -> Transcript | None:
    """The same text, suggestions, cues and blocks, with new times.

    Words that the recording lacks get none, and a turn made only of such words is returned as it was.
    The result is None if the recording has too few of the words to be that of the text.
    """
    words = list(_words(transcript))
    parts = [part for word in words for part in word.parts]
    fits = fit(parts, emissions, report)
    shorter_side = min(sum(map(len, parts)), sum(len(word) for word, _, _ in greedy_words(emissions)))
    clear = sum(
        len(part)
        for part, found in zip(parts, fits, strict=True)
        if found and found.matched >= 0.8 * len(part)
    )
    if clear <= 0.15 * shorter_side:
        return None
    fits = recover_overlapped_words(parts, [word.turn for word in words for _ in word.parts], fits, emissions)
    fits = force_unclear_words(parts, fits, emissions)
    times: list[Times] = []
    remaining = iter(fits)
    for word in words:
        found = [each for each in islice(remaining, len(word.parts)) if each]
        times.append(
            (found[0].first / FRAMES_PER_SECOND, found[-1].last / FRAMES_PER_SECOND) if found else None
        )
    times = _interpolated(_widened(times, len(emissions) / FRAMES_PER_SECOND))
    anchors: dict[int, list[TimedWord]] = {}
    for word, span in zip(words, times, strict=True):
        if span:
            anchors.setdefault(word.turn, []).append(
                TimedWord(word.start, word.end, round(span[0], 3), round(span[1], 3))
            )
    turns = list(transcript.turns)
    for index, own in anchors.items():
        blocks = with_word_times(turns[index].blocks, own)
        turns[index] = replace(turns[index], blocks=blocks, begins=own[0].begins, ends=own[-1].ends)
    report(1.0)
    return replace(transcript, turns=tuple(turns))


def untimed_words(transcript: Transcript) -> int:
    starts = [{word.start for word in join(turn.blocks).words} for turn in transcript.turns]
    return sum(word.start not in starts[word.turn] for word in _words(transcript))


def _words(transcript: Transcript) -> Iterator[_Word]:
    """Those of the English turns. Offsets count from the turn's start, and a suggested space parts words."""
    codes = languages_of(transcript).turns
    for index, turn in enumerate(transcript.turns):
        if codes[index] != ENGLISH.code:
            continue
        whole = join(turn.blocks)
        text = blank_annotations(whole.text)
        live = (item for item in whole.suggestions if item.state is not State.REJECTED)
        breaks = {item.start for item in live if item.feature is Feature.SPACES}
        for match in _TOKEN.finditer(text):
            inner = [offset for offset in range(match.start() + 1, match.end()) if offset in breaks]
            for start, end in pairwise([match.start(), *inner, match.end()]):
                parts = spoken(text[start:end])
                if parts or any(map(str.isalnum, text[start:end])):
                    yield _Word(index, start, end, parts)


def _widened(times: list[Times], duration: float) -> list[Times]:
    """Widen each word, since the model marks a letter for only an instant. Short pauses are closed."""
    widened = list(times)
    known = sorted(((index, span) for index, span in enumerate(times) if span), key=lambda item: item[1])
    starts = [max(0.0, span[0] - _EARLIER) for _, span in known]
    for (index, (_, last)), begins, limit in zip(known, starts, [*starts[1:], duration], strict=True):
        runs_on = limit - last < 2 * _LATER
        widened[index] = (begins, limit if runs_on else last + _LATER)
    return widened


def _interpolated(times: list[Times]) -> list[Times]:
    """Give a few untimed words in a row the time between their neighbours."""
    filled = list(times)
    for first, end in runs(np.array([span is None for span in times], bool)):
        before, after = times[first - 1] if first else None, times[end] if end < len(times) else None
        if before and after and end - first <= _MAX_GUESSED:
            share = min(0.5, max(after[0] - before[1], 0) / (end - first))
            for step in range(end - first):
                filled[first + step] = (before[1] + step * share, before[1] + (step + 1) * share)
    return filled
