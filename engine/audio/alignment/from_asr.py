"""Word times from an ASR result, in any language: each word takes the time of the one that it matches."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from engine.text.alignment import matching_runs
from engine.text.annotations import blank_annotations
from engine.text.words import letters_of
from engine.transcript.anchors import spread
from engine.transcript.asr_result import AsrWord
from engine.transcript.blocks import join, with_word_times
from engine.transcript.model import TimedWord, Transcript

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_UNIT = regex.compile(rf"[{_UNSPACED}]\p{{P}}*|[^\s{_UNSPACED}]+")
"""A word or, in a script without spaces, a character."""
_LEAST_SHARED = 0.25
_SLACK = 3
"""Between two runs that match, the text may have this many words more than twice the recognised ones."""

Times = tuple[float, float]


def timed_from_asr(transcript: Transcript, recognised: Sequence[AsrWord]) -> Transcript | None:
    """None if the two have too few words in common to be of one recording.

    Misrecognised words share the time between their neighbours. Those that were never said get none.
    """
    theirs = [
        (letters_of(word.text[part.start : part.end]), (part.begins, part.ends))
        for word in recognised
        for part in spread(word_spans(word.text), word.begins, word.ends)
    ]
    texts = [blank_annotations(turn.text) for turn in transcript.turns]
    own = [(number, *span) for number, text in enumerate(texts) for span in word_spans(text)]
    keys = [letters_of(texts[number][start:end]) for number, start, end in own]
    times = _times(keys, [key for key, _ in theirs], [span for _, span in theirs])
    if not times:
        return None
    by_turn: dict[int, list[TimedWord]] = {}
    for index in sorted(times):
        number, start, end = own[index]
        begins, ends = (round(time, 3) for time in times[index])
        by_turn.setdefault(number, []).append(TimedWord(start, end, begins, ends))
    turns = list(transcript.turns)
    for number, words in by_turn.items():
        blocks = with_word_times(turns[number].blocks, words)
        turns[number] = replace(turns[number], blocks=blocks, begins=words[0].begins, ends=words[-1].ends)
    return replace(transcript, turns=tuple(turns))


def lacks_word_times(transcript: Transcript) -> bool:
    """Whether most of its text has no word times."""
    blocks = [block for turn in transcript.turns for block in turn.blocks]
    return sum(len(it.text) for it in blocks if not it.words) > sum(len(it.text) for it in blocks if it.words)


def untimed_words(transcript: Transcript) -> int:
    return sum(
        len(
            {start for start, _ in word_spans(blank_annotations(whole.text))} - {w.start for w in whole.words}
        )
        for whole in (join(turn.blocks) for turn in transcript.turns)
    )


def word_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _UNIT.finditer(text) if letters_of(match[0])]


def _times(own: list[str], recognised: list[str], spans: list[Times]) -> dict[int, Times]:
    # One word alone may match by chance.
    runs = [(run.first.start, run.second.start, len(run.first)) for run in matching_runs(own, recognised)]
    runs = [run for run in runs if run[2] > 1]
    if sum(size for _, _, size in runs) <= _LEAST_SHARED * min(len(own), len(recognised)):
        return {}
    times = {first + step: spans[theirs + step] for first, theirs, size in runs for step in range(size)}
    for (first, theirs, size), (end, their_end, _) in pairwise(
        [(0, 0, 0), *runs, (len(own), len(recognised), 0)]
    ):
        first, theirs = first + size, theirs + size
        count, their_count = end - first, their_end - theirs
        if count <= 2 * their_count + _SLACK and their_count <= 4 * count + _SLACK:
            for step in range(count):
                low, high = (theirs + (step + edge) * their_count / count for edge in (0, 1))
                begins = _time_at(spans, low, is_end=False)
                times[first + step] = begins, max(_time_at(spans, high, is_end=True), begins)
    return times


def _time_at(spans: list[Times], place: float, *, is_end: bool) -> float:
    """The time at a fractional word index. Between two words, an end time is the earlier word's."""
    index = min(max(int(place - 1e-6 if is_end else place), 0), len(spans) - 1)
    begins, ends = spans[index]
    return begins + min(place - index, 1) * (ends - begins)
