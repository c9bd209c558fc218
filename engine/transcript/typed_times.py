"""Estimates times for words that the user typed into a timed transcript.

While editing, new words only get the time between their neighbours, which is often far too short.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from engine.text.words import letters_of
from engine.transcript.asr_alignment import AsrAlignment, Times, divide_time_among_words
from engine.transcript.asr_result import AsrResult
from engine.transcript.blocks import join, with_word_times
from engine.transcript.model import TYPED, TimedWord, Transcript
from engine.transcript.timing import PACE

_SLOWEST_RATE = PACE / 2
"""The slowest rate, in characters per second, at which typed words are spread over a pause."""
_FASTEST_RATE = PACE * 3
"""Typed words get new times if their present times imply more characters per second than this."""


def with_typed_times(transcript: Transcript, result: AsrResult | None) -> Transcript:
    """Returns the transcript with times for typed words, from the ASR result or the pause around them.

    A word that only corrects another keeps that word's time, and words that were not typed are unchanged.
    """
    if not any(it.confidence == TYPED for turn in transcript.turns for b in turn.blocks for it in b.words):
        return transcript
    words = [
        (number, word) for number, turn in enumerate(transcript.turns) for word in join(turn.blocks).words
    ]
    heard = _asr_word_times(transcript, result) if result else {}
    retimed: dict[int, Times] = {}
    for run in _typed_runs(words, [turn.text for turn in transcript.turns]):
        timed_words = [words[index][1] for index in run]
        times = [time for index in run if (time := heard.get((words[index][0], words[index][1].start)))]
        if len(run) == 1 or len(times) < len(run):
            if all(
                word.ends - word.begins >= (word.end - word.start) / _FASTEST_RATE for word in timed_words
            ):
                continue
            before = words[run[0] - 1][1].ends if run[0] else None
            after = words[run[-1] + 1][1].begins if run[-1] + 1 < len(words) else None
            ends_turn = after is not None and words[run[-1]][0] != words[run[-1] + 1][0]
            opens_turn = not run[0] or words[run[0] - 1][0] != words[run[0]][0]
            times = _spread_over_pause(timed_words, before, after, align_to_end=opens_turn and not ends_turn)
        retimed.update(zip(run, times, strict=True))
    turns = list(transcript.turns)
    for number, indices in groupby(range(len(words)), lambda index: words[index][0]):
        if retimed.keys().isdisjoint(in_turn := list(indices)):
            continue
        timed_words = [_with_times(words[index][1], retimed.get(index)) for index in in_turn]
        begins, ends = min(word.begins for word in timed_words), max(word.ends for word in timed_words)
        blocks = with_word_times(turns[number].blocks, timed_words)
        turns[number] = replace(turns[number], blocks=blocks, begins=begins, ends=ends)
    return replace(transcript, turns=tuple(turns))


def _typed_runs(words: list[tuple[int, TimedWord]], texts: list[str]) -> Iterator[range]:
    """Yields the index range of each run of consecutive typed words.

    If a run ends with the same words that precede it, either copy may be the typed one, so the range covers
    both.
    """
    keys = [letters_of(texts[turn][word.start : word.end]) for turn, word in words]
    for is_typed, indices in groupby(range(len(words)), lambda index: words[index][1].confidence == TYPED):
        if is_typed:
            run = list(indices)
            first = run[0]
            while first and len(run) > 1 and keys[first - 1] == keys[first - 1 + len(run)]:
                first -= 1
            yield range(first, run[-1] + 1)


def _asr_word_times(transcript: Transcript, result: AsrResult) -> dict[tuple[int, int], Times]:
    """Returns each word's times according to the ASR result, keyed by turn index and start offset."""
    alignment = AsrAlignment(transcript, result.words, result.speech)
    return {alignment.words[index][:2]: times for index, times in alignment.times.items()}


def _spread_over_pause(
    words: list[TimedWord], before: float | None, after: float | None, *, align_to_end: bool
) -> list[Times]:
    """Spreads words over the pause from `before` to `after`, and returns each word's times.

    If the pause is longer than they need, they take its start or, with `align_to_end`, its end.
    """
    sizes = [word.end - word.start + 1 for word in words]
    low = 0.0 if before is None else before
    high = low + sum(sizes) / PACE if after is None else max(after, low)
    length = min(high - low, sum(sizes) / _SLOWEST_RATE)
    return list(
        divide_time_among_words([(high - length, high) if align_to_end else (low, low + length)], sizes)
    )


def _with_times(word: TimedWord, times: Times | None) -> TimedWord:
    return replace(word, begins=round(times[0], 3), ends=round(times[1], 3)) if times else word
