"""Aligns a speech recogniser's timed words with its text, and groups the words into utterances."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import heapify, heappop, heappush
from itertools import accumulate, groupby

from engine.formats.readers.parts.passages import (
    TURN_PAUSE,
    Joint,
    Passage,
    ends_full_sentence,
    slice_passage,
)
from engine.text.alignment import align
from engine.transcript.model import TimedWord, capped_asr_confidence

_UNSPACED = "\u3001-\u30ff\u3400-\u9fff\uff01-\uff60"
"""The ranges of Chinese and Japanese characters, with their punctuation."""
_TIMED_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_SPACE_BETWEEN_UNSPACED = re.compile(rf"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])")
_LETTER = re.compile(r"[^\W_]")
_NOT_LETTER = re.compile(r"[\W_]+")
_UTTERANCE_PAUSE = 1.0
"""In unpunctuated speech, a pause of this many seconds ends an utterance."""
_LONGEST_OVERLAP = 1.0
"""An utterance is split if it continues for more than this many seconds after another speaker begins."""


@dataclass(slots=True)
class RawWord:
    """A word, or a piece of a word, exactly as a speech recogniser's file gives it."""

    text: str
    begins: float | None = None
    ends: float | None = None
    speaker: str | None = None
    confidence: float | None = None


def speaker_name(label: str, kind: str = "Speaker") -> str | None:
    """Turns a bare number or letter into a name such as "Speaker 2". Any other label is unchanged."""
    label = " ".join(label.split())
    return f"{kind} {label}" if label.isdecimal() or len(label) == 1 else label or None


def passage_from_segment(
    text: str,
    words: Sequence[RawWord] = (),
    speaker: str | None = None,
    begins: float | None = None,
    ends: float | None = None,
) -> Passage:
    """Builds a passage from a recogniser's segment.

    `words` need not match `text` exactly: they may be word pieces, or spoken forms such as "six" for "6". The
    segment is kept as a subtitle cue only if it has no word times, because word times give better subtitles.
    """
    text = " ".join(
        (text.strip() or _SPACE_BETWEEN_UNSPACED.sub("", " ".join(word.text for word in words))).split()
    )
    timed = match_times_to_text(text, _interpolate_missing_times(words, begins, ends))
    if timed:
        begins = timed[0].begins if begins is None else begins
        ends = timed[-1].ends if ends is None else ends
    return Passage(text, speaker, begins, ends, timed, is_cue=not timed)


def group_into_utterances(words: Sequence[RawWord]) -> list[Passage]:
    """Groups words into passages, starting a new one at each change of speaker, sentence end or pause."""
    longest_pause = (
        2 * TURN_PAUSE if any(ends_full_sentence(word.text) for word in words) else _UTTERANCE_PAUSE
    )
    runs: list[list[RawWord]] = []
    for word in _interpolate_missing_times(words, None, None) or words:
        if not runs or _starts_utterance(runs[-1][-1], word, longest_pause):
            runs.append([])
        runs[-1].append(word)
    return [passage_from_segment("", run, run[0].speaker) for run in runs]


def join_word_pieces(pieces: Sequence[RawWord]) -> list[RawWord]:
    """Joins word pieces into words. A leading space starts a new word: " o" and "'clock" give "o'clock"."""
    spaced = any(piece.text.startswith(" ") and piece.text.strip() for piece in pieces)
    if not spaced and all(piece.text == piece.text.strip() for piece in pieces):
        return [piece for piece in pieces if piece.text]
    runs: list[list[RawWord]] = []
    for piece in pieces:
        if not (runs and spaced) or piece.text[:1].isspace() or runs[-1][-1].text[-1:].isspace():
            runs.append([])
        runs[-1].append(piece)
    words = []
    for run in runs:
        if voiced := [piece for piece in run if _casefolded_letters(piece.text)] or [
            p for p in run if p.text.strip()
        ]:
            text = "".join(piece.text for piece in run).strip()
            confidence = _lowest_confidence(voiced)
            words.append(replace(voiced[0], text=text, ends=voiced[-1].ends, confidence=confidence))
    return words


def merge_by_time(passages: Iterable[Passage]) -> list[Passage]:
    """Sorts the passages of several audio channels by start time. An untimed passage follows its predecessor.

    If a passage continues long after another speaker has started, it is split, and its second part goes after
    that speaker's passage. The text then stays in time order, which subtitles need.
    """
    queue, time = [], 0.0  # A heap of (start time, tie-breaker, passage, index of the passage's next word).
    for order, passage in enumerate(passages):
        time = time if passage.begins is None else passage.begins
        queue.append((time, order, passage, 0))
    heapify(queue)
    merged = []
    while queue:
        time, order, passage, first = heappop(queue)
        words, is_interrupted = passage.words, bool(queue) and queue[0][2].speaker != passage.speaker
        cut = _split_index_at_interruption(queue[0][0], words, first) if is_interrupted else None
        start, end = words[first].start if first else 0, words[cut].start if cut else len(passage.text)
        part = slice_passage(passage, start, end) if first or cut else passage
        if first:
            part = replace(part, begins=time, joint=Joint.SPACE)
        if cut:
            part = replace(part, ends=words[cut - 1].ends)
            heappush(queue, (words[cut].begins, order, passage, cut))
        merged.append(part)
    return merged


def merge_channels(channels: Mapping[str, Sequence[Passage]]) -> list[Passage]:
    """Merges the passages of several audio channels by time, and names each speaker after the channel.

    Recognisers number the speakers separately in each channel, so a channel with several voices gets names
    like "Channel 1 Speaker 0". The passages of a single channel are returned unchanged.
    """
    if len(channels) < 2:
        return [passage for passages in channels.values() for passage in passages]
    named = []
    for label, passages in channels.items():
        channel = speaker_name(label, "Channel")
        has_voices = len({passage.speaker for passage in passages} - {None}) > 1
        for passage in passages:
            names = (channel, passage.speaker) if has_voices or not channel else (channel,)
            named.append(replace(passage, speaker=" ".join(filter(None, names)) or None))
    return merge_by_time(named)


def _split_index_at_interruption(other_begins: float, words: Sequence[TimedWord], first: int) -> int | None:
    """Returns the index of the word at which to split an utterance that another speaker interrupts.

    The split is at the longest pause soon after the other speaker begins. None means that no split is needed.
    """
    late = bisect_right(words, other_begins + _LONGEST_OVERLAP, first + 1, key=lambda word: word.begins)
    if late >= len(words):
        return None
    choices = [at for at in range(late, max(first, late - 10), -1) if words[at].begins > other_begins]
    return max(choices, key=lambda at: words[at].begins - words[at - 1].ends, default=late)


def _starts_utterance(before: RawWord, word: RawWord, longest_pause: float) -> bool:
    if before.speaker != word.speaker or ends_full_sentence(before.text):
        return True
    return before.ends is not None and word.begins is not None and word.begins - before.ends >= longest_pause


def _interpolate_missing_times(
    words: Sequence[RawWord], begins: float | None, ends: float | None
) -> Sequence[RawWord]:
    """Fills in missing word times, evenly spaced between the known ones. Returns () if no word has a time."""
    times = [time for word in words for time in (word.begins, word.ends)]
    if None not in times:
        return words
    known = [time for time in times if time is not None]
    if not known:
        return ()
    filled: list[float] = []
    for missing, group in groupby(times, key=lambda time: time is None):
        run = list(group)
        if not missing:
            filled += (time for time in run if time is not None)
            continue
        first, after = len(filled), len(filled) + len(run)
        low = filled[-1] if filled else min(known[0], known[0] if begins is None else begins)
        high = times[after] if after < len(times) else ends
        # `times` alternates starts and ends. A word's end and the next word's start are the same boundary, so
        # index `at` belongs to boundary (at + 1) // 2.
        origin = first // 2
        step = max((high or 0) - low, 0) / max((after + 1) // 2 - origin, 1)
        filled += (round(low + step * ((at + 1) // 2 - origin), 6) for at in range(first, after))
    return [replace(word, begins=filled[2 * at], ends=filled[2 * at + 1]) for at, word in enumerate(words)]


def _lowest_confidence(pieces: Sequence[RawWord]) -> float | None:
    return min((piece.confidence for piece in pieces if piece.confidence is not None), default=None)


def _casefolded_letters(text: str) -> str:
    return _NOT_LETTER.sub("", text.casefold())


def match_times_to_text(text: str, words: Sequence[RawWord]) -> tuple[TimedWord, ...]:
    """Gives each word of `text` a start and an end, by aligning it with the timed `words`."""
    if not words:
        return ()
    if (exact := _match_times_one_to_one(text, words)) is not None:
        return exact
    tokens = [
        (match.span(), key) for match in _TIMED_TOKEN.finditer(text) if (key := _casefolded_letters(match[0]))
    ]
    spoken = [(word, key) for word in words if (key := _casefolded_letters(word.text))]
    text_keys, spoken_keys = [key for _, key in tokens], [key for _, key in spoken]
    timed_words: list[TimedWord] = []
    for text_slice, spoken_slice in _corresponding_slices(text_keys, spoken_keys):
        times = _distribute_times_by_letter(text_keys[text_slice], spoken[spoken_slice])
        is_same = text_keys[text_slice] == spoken_keys[spoken_slice]
        confidences = (
            [word.confidence for word, _ in spoken[spoken_slice]]
            if is_same
            else [None] * len(tokens[text_slice])
        )
        parts = zip(tokens[text_slice], times, confidences, strict=True)
        timed_words += (TimedWord(*span, *time, confidence) for (span, _), time, confidence in parts)
    return tuple(timed_words)


def _match_times_one_to_one(text: str, words: Sequence[RawWord]) -> tuple[TimedWord, ...] | None:
    """The fast path of `match_times_to_text`. Returns None unless `text` is just `words` joined by spaces."""
    tokens = text.split(" ")
    if tokens != [word.text for word in words] or len(text.split()) != len(tokens):
        return None
    timed_words, start = [], 0
    for word in words:
        if _LETTER.search(word.text):
            begins = word.begins or 0.0
            ends = max(begins, word.ends or 0.0)
            timed_words.append(
                TimedWord(start, start + len(word.text), begins, ends, capped_asr_confidence(word.confidence))
            )
        start += len(word.text) + 1
    return tuple(timed_words)


def _corresponding_slices(written: list[str], spoken: list[str]) -> Iterator[tuple[slice, slice]]:
    """Yields pairs of slices of `written` and `spoken` that correspond, such as "669" and "six six nine"."""
    if "".join(written) == "".join(spoken):
        yield slice(None), slice(None)
        return
    for first, second, _ in align(written, spoken):
        if first and second:
            yield slice(first.start, first.stop), slice(second.start, second.stop)


def _distribute_times_by_letter(
    written: list[str], spoken: list[tuple[RawWord, str]]
) -> Iterator[tuple[float, float]]:
    """Yields a start and an end for each `written` word, dividing the time of `spoken` letter by letter."""
    edges = [0, *accumulate(len(key) for _, key in spoken)]
    total = sum(map(len, written))

    def time_at_letter(letter: float, index: int) -> float:
        word, key = spoken[index]
        begins = word.begins or 0.0
        return round(begins + max((word.ends or 0.0) - begins, 0) * (letter - edges[index]) / len(key), 6)

    done = 0
    for key in written:
        low, high = done * edges[-1] / total, (done + len(key)) * edges[-1] / total
        begins = time_at_letter(low, bisect_right(edges, low) - 1)
        yield begins, max(begins, time_at_letter(high, bisect_left(edges, high) - 1))
        done += len(key)
