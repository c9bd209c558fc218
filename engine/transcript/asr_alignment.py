"""Aligns a transcript with a speech recognition (ASR) result, to find when each word was spoken."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from engine.text.annotations import blank_annotations
from engine.text.language import Language
from engine.text.marks import ends_sentence
from engine.text.records import conventions_of
from engine.text.variants import normalised_words
from engine.text.word_matching import Pairing, pair_words
from engine.text.words import UNSPACED_SCRIPTS, letters_of
from engine.transcript.anchors import spread_times_over_words
from engine.transcript.asr_result import AsrWord, SpeechRegion
from engine.transcript.blocks import join
from engine.transcript.features import Feature
from engine.transcript.languages import languages_of
from engine.transcript.model import Transcript
from engine.transcript.suggestion import State

_WORD_OR_CHARACTER = regex.compile(rf"[{UNSPACED_SCRIPTS}]\p{{P}}*|[^\s—{UNSPACED_SCRIPTS}]+—*")
"""Matches one word, or one character in a script that is written without spaces."""
_MAX_MUMBLED_WORDS = 3
"""Up to this many unrecognised words in a row are taken as mumbled, and are timed even in a silence."""
_FASTEST_RATE = 35
"""The fastest plausible speaking rate, in letters per second."""
_SLOWEST_RATE = 6
"""The slowest plausible speaking rate, in letters per second."""
_MIN_WORD_SECONDS = 0.2
"""The shortest duration of a word, in seconds. A shorter piece of speech is the edge of another word."""
_MAX_EARLY_SECONDS = 0.3
"""How many seconds before speech starts a recogniser may wrongly place the end of the first word."""

Times = tuple[float, float]


class TextWord(NamedTuple):
    turn: int
    start: int
    end: int
    """The word's end offset in the turn's text.

    Words from an accepted suggestion all have the offsets of the word that they replaced.
    """
    text: str


class AsrAlignment:
    """Matches a transcript's words with the recognised words, and gives each a start and an end time."""

    def __init__(
        self, transcript: Transcript, recognised: Sequence[AsrWord], speech: Sequence[SpeechRegion] = ()
    ) -> None:
        self.language = conventions_of(languages_of(transcript).used[0])
        self.words = list(text_words(transcript))
        self.heard = _move_words_out_of_silence(list(_split_like_text_words(recognised)), speech)
        self._keys = [_spoken_letters(word.text, self.language) for word in self.words]
        starts = set(filter(self._starts_sentence, range(1, len(self.words))))
        self.pairings = pair_words(
            self._keys, [_spoken_letters(it.text, self.language) for it in self.heard], starts
        )
        """The matches between transcript words and recognised words.

        It is empty if they have so few words in common that they must come from different recordings.
        """
        self.times: dict[int, Times] = {}
        """The start and end time of each word that could be timed, by its index in `self.words`."""
        for pairing in self.pairings:
            self._time_matched_words(pairing)
        self.speech = merge_intervals([*speech, *((word.begins, word.ends) for word in self.heard)])
        """The time intervals in which the speech detector found speech or the recogniser found words."""
        if self.pairings:
            self._time_unrecognised_words()

    def _time_matched_words(self, pairing: Pairing) -> None:
        first, last = self.heard[pairing.heard[0]], self.heard[pairing.heard[-1]]
        self._spread_times_over(pairing.text_range, [(first.begins, max(last.ends, first.begins))])

    def _time_unrecognised_words(self) -> None:
        """Times the words that the recogniser missed, using the unmatched speech between their neighbours."""
        unmatched_speech = subtract_intervals(self.speech, merge_intervals(self.times.values()))
        unheard = groupby(range(len(self.words)), key=lambda index: index not in self.times)
        for run in [list(indices) for is_unheard, indices in unheard if is_unheard]:
            before, after = self.times.get(run[0] - 1), self.times.get(run[-1] + 1)
            low = before[1] if before else 0.0
            high = max(after[0] if after else self.speech[-1][1], low)
            intervals, letters = (
                clip_intervals(unmatched_speech, low, high),
                sum(len(self._keys[index]) for index in run),
            )
            intervals = [
                interval for interval in intervals if seconds_in([interval]) >= _MIN_WORD_SECONDS
            ] or intervals
            if seconds_in(intervals) >= letters / _FASTEST_RATE:
                continues_earlier_words = before and not self._starts_sentence(run[0])
                leads_into_later_words = after and not (
                    continues_earlier_words or self._starts_sentence(run[-1] + 1)
                )
                self._spread_times_over(
                    run,
                    _limit_duration(
                        intervals,
                        letters / _SLOWEST_RATE,
                        from_end=bool(leads_into_later_words or not before),
                    ),
                )
            elif before and after and len(run) <= _MAX_MUMBLED_WORDS:
                self._spread_times_over(
                    run, _limit_duration([(low, high)], letters / _SLOWEST_RATE, from_end=False)
                )

    def _starts_sentence(self, index: int) -> bool:
        before = self.words[index - 1]
        return before.turn != self.words[index].turn or ends_sentence(before.text)

    def _spread_times_over(self, indices: Sequence[int], intervals: Sequence[Times]) -> None:
        times = divide_time_among_words(intervals, [len(self._keys[index]) for index in indices])
        self.times.update(zip(indices, times, strict=True))


def text_words(transcript: Transcript) -> Iterator[TextWord]:
    """Yields the transcript's words, without annotations such as "[laughs]".

    A suggested space splits a word in two, and accepted word replacements are applied.
    """
    for number, turn in enumerate(transcript.turns):
        whole = join(turn.blocks)
        text = blank_annotations(whole.text)
        live = [item for item in whole.suggestions if item.state is not State.REJECTED]
        breaks = {item.start for item in live if item.feature is Feature.SPACES}
        accepted = {
            item.start: item
            for item in live
            if item.feature is Feature.WORDS and item.state is State.ACCEPTED
        }
        for low, high in word_spans(text):
            inner = [offset for offset in range(low + 1, high) if offset in breaks] if breaks else []
            for start, end in pairwise([low, *inner, high]):
                shown = text[start:end]
                item = next(filter(None, map(accepted.get, range(start, end))), None) if accepted else None
                if item and item.end <= end:
                    shown = blank_annotations(text[start : item.start] + item.proposed + text[item.end : end])
                yield from (TextWord(number, start, end, shown[a:b]) for a, b in word_spans(shown))


def word_spans(text: str) -> list[tuple[int, int]]:
    """Returns each word's start and end offset. In a script without spaces, each character is a word."""
    return [match.span() for match in _WORD_OR_CHARACTER.finditer(text) if letters_of(match[0])]


def merge_intervals(intervals: Iterable[Times], pause: float = 0.0) -> list[Times]:
    """Sorts time intervals, and joins those that are at most `pause` seconds apart."""
    found: list[Times] = []
    for begins, ends in sorted(intervals):
        if found and begins <= found[-1][1] + pause:
            found[-1] = found[-1][0], max(found[-1][1], ends)
        else:
            found.append((begins, ends))
    return found


def clip_intervals(intervals: Sequence[Times], low: float, high: float) -> list[Times]:
    """Clips time intervals to the range from `low` to `high`. They must be sorted and not overlap."""
    first = bisect_right(intervals, low, key=lambda interval: interval[1])
    last = bisect_left(intervals, high, key=lambda interval: interval[0])
    return [(max(begins, low), min(ends, high)) for begins, ends in intervals[first:last]]


def subtract_intervals(intervals: Sequence[Times], others: Sequence[Times]) -> list[Times]:
    """Subtracts `others` from the time intervals. Each list must be sorted and have no overlaps."""
    edges = [(0.0, 0.0), *others, (float("inf"), 0.0)]
    between = ((low, high) for (_, low), (high, _) in pairwise(edges) if low < high)
    return [part for low, high in between for part in clip_intervals(intervals, low, high)]


def seconds_in(intervals: Iterable[Times]) -> float:
    """Returns the total duration of the time intervals."""
    return sum(ends - begins for begins, ends in intervals)


def divide_time_among_words(intervals: Sequence[Times], sizes: Sequence[int]) -> Iterator[Times]:
    """Divides the time `intervals` among words, in proportion to the words' `sizes`.

    Yields each word's start and end time. No word starts in the pause between two intervals.
    """
    pace, done = seconds_in(intervals) / max(sum(sizes), 1), 0

    def time_at(spent: float) -> float:
        for begins, ends in intervals:
            if spent < ends - begins:
                return begins + max(spent, 0)
            spent -= ends - begins
        return intervals[-1][1]

    for size in sizes:
        begins = time_at(done * pace + 1e-9)
        done += size
        yield begins, max(time_at(done * pace - 1e-9), begins)


def _limit_duration(intervals: Sequence[Times], seconds: float, *, from_end: bool) -> list[Times]:
    """Returns the first `seconds` seconds of the time intervals or, with `from_end`, the last."""
    kept = []
    for begins, ends in reversed(intervals) if from_end else intervals:
        length = min(ends - begins, seconds)
        kept.append((ends - length, ends) if from_end else (begins, begins + length))
        if (seconds := seconds - length) <= 0:
            break
    return sorted(kept)


def _spoken_letters(word: str, language: Language) -> str:
    """Returns the word's letters with any figures spelt out, so that "40" matches "forty"."""
    has_figures = any(map(str.isdigit, word))
    return (has_figures and "".join(normalised_words(word, language))) or letters_of(word)


def _split_like_text_words(recognised: Iterable[AsrWord]) -> Iterator[AsrWord]:
    """Splits recognised words in the same way as the transcript's, and divides their times to match.

    A part starts with a space only where the recognised text had one.
    """
    for word in recognised:
        for number, part in enumerate(spread_times_over_words(word_spans(word.text), word.begins, word.ends)):
            start = part.start - (word.text[part.start - 1 : part.start] == " ") if number else 0
            yield AsrWord(word.text[start : part.end], part.begins, part.ends, word.confidence)


def _move_words_out_of_silence(words: list[AsrWord], speech: Sequence[SpeechRegion]) -> list[AsrWord]:
    """Corrects the times of words that the recogniser placed mostly in a silence.

    Each such word is moved to the start of the next speech region.
    """
    for index, word in enumerate(words):
        following = bisect_right(speech, word.begins, key=lambda region: region.begins)
        if following == len(speech):
            break
        onset = speech[following].begins
        before = speech[following - 1].ends - word.begins if following else 0.0
        limit = words[index + 1].begins if index + 1 < len(words) else float("inf")
        if before < (word.ends - word.begins) / 2 and onset < min(word.ends + _MAX_EARLY_SECONDS, limit):
            ends = max(word.ends, min(onset + word.ends - word.begins, limit) if word.ends < onset else 0)
            words[index] = word._replace(begins=onset, ends=ends)
    return words
