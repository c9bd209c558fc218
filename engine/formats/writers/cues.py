"""Splits a transcript into subtitles: its original cues, or else new ones of a readable length."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, pairwise

import regex

from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.formats.readers.parts.passages import words_between
from engine.formats.writers.cue_breaks import LINE_LENGTH, CueBreaker
from engine.formats.writers.cue_times import MIN_CUE_SECONDS, make_times_playable, shift_past_clock_restarts
from engine.formats.writers.turns import RenderedTurn, rendered_turns, strip_control_characters
from engine.text.words import TOKEN, UNSPACED_SCRIPTS
from engine.transcript.languages import languages_of
from engine.transcript.model import TimedWord, Transcript
from engine.transcript.timing import PACE

NO_TIMES = "ELAN and subtitles need times, and this transcript has none; align it with its recording first"

_MAX_OVERLONG_SHARE = 0.1
"""If more than this share of the original cues won't fit in two lines, all cues are cut afresh."""
# Unicode's line breaking: after a Tibetan syllable or an ideograph, but never before a closing mark.
_MAY_BREAK = (
    r"(?<=[[\p{lb=BA}\p{lb=ID}\p{lb=CJ}\p{lb=EX}\p{lb=CL}\p{lb=NS}\p{lb=ZW}]--\p{ASCII}])"
    r"(?![\p{lb=BA}\p{lb=CJ}\p{lb=EX}\p{lb=CL}\p{lb=NS}\p{lb=IS}])"
)
_UNSPACED_SCRIPT = regex.compile(rf"[{UNSPACED_SCRIPTS}\p{{Ethiopic}}]")
_SPACED_LETTER = rf"[\w--{_UNSPACED_SCRIPT.pattern}]"
_GAP = re.compile(r"[ \t\n\x85\u2028\u2029]+")


@dataclass(frozen=True, slots=True)
class Voice:
    """One speaker's text within a subtitle cue."""

    speaker: str
    text: str
    """The speaker's words. They have no line break and are never empty."""
    is_new: bool
    """Whether the speaker differs from that of the previous `Voice`, in this cue or the one before."""


@dataclass(frozen=True, slots=True)
class Subtitle:
    begins: float
    ends: float
    voices: list[Voice]
    """The cue's speech. There are several voices if the speaker changes within the cue."""


@dataclass(frozen=True, slots=True)
class _Segment:
    """A part of a turn's exported text. A time that is None is estimated from the neighbouring parts."""

    turn: RenderedTurn
    start: int
    end: int
    begins: float | None
    ends: float | None
    is_cue: bool = False


def has_times(transcript: Transcript) -> bool:
    return any(
        turn.begins is not None or any(block.words or block.cues for block in turn.blocks)
        for turn in transcript.turns
    )


def breaker_for(transcript: Transcript, options: ExportOptions) -> CueBreaker:
    return CueBreaker(options.line_length or LINE_LENGTH, languages_of(transcript).used)


def make_subtitles(
    transcript: Transcript,
    options: ExportOptions,
    breaker: CueBreaker,
    *,
    shows_names: bool = False,
    keep_all_cues: bool = False,
) -> list[Subtitle]:
    """Returns the whole transcript as cues in time order. `shows_names` leaves room for speakers' names.

    The original cues are kept if they are short enough and the user chose no line length. With
    `keep_all_cues` they are always kept, and one speaker's cues may overlap.
    """
    if not has_times(transcript):
        raise StetError(NO_TIMES)
    turns = shift_past_clock_restarts(rendered_turns(transcript, options.features))
    segments = [part for turn in turns for part in _split_turn_at_cues(turn)]
    keep_flags = (
        [it.is_cue for it in segments]
        if keep_all_cues
        else _which_cues_to_keep(segments, options, shows_names)
    )
    cues = _cut_into_cues(segments, breaker, shows_names, keep_flags)
    speakers = [set() if keep_all_cues else {voice.speaker for voice in cue.voices} for cue in cues]
    times = make_times_playable([(cue.begins, cue.ends) for cue in cues], speakers)
    return [Subtitle(*time, cue.voices) for cue, time in zip(cues, times, strict=True)]


def _which_cues_to_keep(
    segments: Sequence[_Segment], options: ExportOptions, shows_names: bool
) -> list[bool]:
    """Returns, for each segment, whether it is an original cue that can be written unchanged."""
    room = 2 * (LINE_LENGTH + 1)
    overlong = [part.end - part.start > room for part in segments if part.is_cue]
    if options.line_length is not None or sum(overlong) > _MAX_OVERLONG_SHARE * len(overlong):
        return [False] * len(segments)
    stays, speaker = [], ""
    for part in segments:
        name = speaker_prefix(part.turn.speaker) if shows_names and part.turn.speaker != speaker else ""
        stays.append(part.is_cue and len(name) + part.end - part.start <= room)
        speaker = part.turn.speaker
    return stays


def _cut_into_cues(
    segments: Sequence[_Segment], breaker: CueBreaker, shows_names: bool, keep_flags: Sequence[bool]
) -> list[Subtitle]:
    """Builds the cues with the transcript's times, which may still be out of order."""
    times = list(_fill_in_segment_times(segments))
    result: list[Subtitle] = []

    def is_new_speaker(speaker: str) -> bool:
        return not result or result[-1].voices[-1].speaker != speaker

    def add_to_cues(turn: RenderedTurn, part: TimedWord, *, shares_cue: bool = False) -> None:
        if text := _GAP.sub(" ", strip_control_characters(turn.view.text[part.start : part.end])).strip():
            voice = Voice(turn.speaker, text, is_new_speaker(turn.speaker))
            if not shares_cue:
                result.append(Subtitle(part.begins, part.ends, []))
            result[-1].voices.append(voice)

    def grouping_key(index: int) -> tuple[int, bool]:
        return segments[index].turn.number, keep_flags[index]

    words: dict[int, list[TimedWord]] = {}
    for (number, is_kept), group in groupby(range(len(segments)), key=grouping_key):
        indexes = list(group)
        turn = segments[indexes[0]].turn
        if is_kept:
            for at in indexes:
                part = TimedWord(segments[at].start, segments[at].end, *times[at])
                add_to_cues(
                    turn, part, shares_cue=bool(result) and _belongs_in_previous_cue(segments[at], result[-1])
                )
            continue
        if number not in words:
            words[number] = list(turn.words())
        runs = [
            list(_timed_tokens(segments[at], words[number], *times[at], breaker.length)) for at in indexes
        ]
        indent = len(speaker_prefix(turn.speaker)) if shows_names and is_new_speaker(turn.speaker) else 0
        parts = breaker.split_into_cues(
            turn.view.text, chain(*runs), indent, {run[0].start for run in runs if run}
        )
        following = times[indexes[-1] + 1][0] if indexes[-1] + 1 < len(times) else math.inf
        for part in _lengthen_brief_cues(list(parts), following):
            add_to_cues(turn, part)
    return result


def speaker_prefix(speaker: str) -> str:
    """Returns the "Name: " that starts a cue, or "" if there is no speaker."""
    return speaker and f"{speaker}: "


def _belongs_in_previous_cue(segment: _Segment, before: Subtitle) -> bool:
    """Whether the segment starts a turn within the original cue `before`, and can be written in it.

    It can't if it has no speaker and the previous turn has one, as it would seem to be that speaker's.
    """
    same = segment.is_cue and (segment.begins, segment.ends) == (before.begins, before.ends)
    return same and segment.start == 0 and bool(segment.turn.speaker or not before.voices[-1].speaker)


def _split_turn_at_cues(turn: RenderedTurn) -> Iterator[_Segment]:
    cues, length = turn.block.cues, len(turn.view.text)
    if not cues:
        yield _Segment(turn, 0, length, turn.begins, turn.ends)
        return
    # Any text before the first cue becomes part of that cue.
    edges = [
        0,
        *_move_to_word_ends(turn.view.text, [turn.view.view_offset(cue.start) for cue in cues[1:]]),
        length,
    ]
    for cue, (start, end) in zip(cues, pairwise(edges), strict=True):
        # A line with only a timestamp has no end time and may run for minutes, so it is not kept as one cue.
        yield _Segment(turn, start, end, cue.begins, cue.ends, is_cue=cue.ends is not None)


def _move_to_word_ends(text: str, offsets: Iterable[int]) -> Iterator[int]:
    """Moves each offset that lies inside a word to its end, since an edit can join words across two cues."""
    words = _unbreakable_spans(text, 0, len(text), LINE_LENGTH)
    start = end = 0
    for offset in offsets:
        while end < offset:
            start, end = next(words, (offset, offset))
        yield end if start < offset else offset


def _fill_in_segment_times(segments: Sequence[_Segment]) -> Iterator[tuple[float, float]]:
    """Yields each segment's start and end. A missing end is estimated from the text and the next start."""
    # For each segment, find the next known start time and the number of characters before that time.
    ahead: list[tuple[float | None, int]] = []
    following, waiting = None, 0
    for segment in reversed(segments):
        waiting += segment.end - segment.start + 1
        ahead.append((following, waiting))
        if segment.begins is not None:
            following, waiting = segment.begins, 0

    ends = 0.0
    for segment, (following, waiting) in zip(segments, reversed(ahead), strict=True):
        begins = ends if segment.begins is None else segment.begins
        size = segment.end - segment.start + 1
        likely = max(size / PACE, 2.0)
        if segment.ends is not None:
            exact = segment.is_cue or segment.turn.block.words
            # Without exact times, cap the duration. Otherwise a long turn with few words gets a cue per word.
            ends = segment.ends if exact else min(segment.ends, begins + 3 * likely)
        elif following is not None and following > begins:
            ends = begins + min((following - begins) * size / waiting, 2 * likely)
        else:
            ends = begins + likely
        yield begins, ends


def _timed_tokens(
    segment: _Segment, words: Sequence[TimedWord], begins: float, ends: float, length: int
) -> Iterator[TimedWord]:
    """Yields each token with its times, which are interpolated for tokens that have none."""
    known = [(segment.start, begins)]
    for word in words_between(words, segment.start, segment.end):
        if known[-1][0] <= word.start:
            known += ((word.start, word.begins), (min(word.end, segment.end), word.ends))
    known.append((segment.end, max(ends, known[-1][1])))
    offsets = [offset for offset, _ in known]

    def interpolate_time(offset: int, index: int) -> float:
        (low, earlier), (high, later) = known[index - 1], known[index]
        return earlier + (later - earlier) * (offset - low) / (high - low)

    for start, end in _unbreakable_spans(segment.turn.view.text, segment.start, segment.end, length):
        yield TimedWord(
            start,
            end,
            interpolate_time(start, bisect_right(offsets, start)),
            interpolate_time(end, bisect_left(offsets, end)),
        )


def _unbreakable_spans(text: str, start: int, end: int, length: int) -> Iterator[tuple[int, int]]:
    """Yields the spans that a cue must not split: words, or pieces of a script without spaces."""
    # If no break is allowed, cut after a line's length, but not inside a word of a script with spaces.
    pieces = (
        rf"(?V1)\X{{1,{2 * length}}}?(?:{_MAY_BREAK}|\Z)"
        rf"|\X{{1,{length}}}(?:(?<={_SPACED_LETTER}){_SPACED_LETTER}+)?"
    )
    for run in TOKEN.finditer(text, start, end):
        if len(run[0]) <= length or not _UNSPACED_SCRIPT.search(run[0]):
            yield run.span()
        else:
            yield from (piece.span() for piece in regex.compile(pieces).finditer(text, *run.span()))


def _lengthen_brief_cues(cues: list[TimedWord], following: float) -> Iterator[TimedWord]:
    """Extends cues that are too brief to read, but not into the next cue."""
    for cue, limit in zip(cues, [*(cue.begins for cue in cues[1:]), following], strict=False):
        yield replace(cue, ends=max(cue.ends, min(cue.begins + MIN_CUE_SECONDS, limit)))
