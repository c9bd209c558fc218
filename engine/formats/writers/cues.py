"""Splits a transcript into subtitles: its original cues, or else new ones of a readable length."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from engine.errors import StetError
from engine.formats.options import ExportOptions
from engine.formats.readers.parts.passages import words_between
from engine.formats.writers.cue_times import SHORTEST, end_to_end, playable
from engine.formats.writers.turns import RenderedTurn, printable, rendered_turns
from engine.text.marks import ends_sentence
from engine.text.words import TOKEN
from engine.transcript.model import TimedWord, Transcript
from engine.transcript.timing import PACE

LINE_LIMIT = 42
"""The most characters on a subtitle line. A new cue has two lines at most."""
SECONDS_LIMIT = 7.0
NO_TIMES = "ELAN and subtitles need times, and this transcript has none; align it with its recording first"

_PAUSE_SECONDS = 1.0
# Unicode's line breaking: after a Tibetan syllable or an ideograph, but never before a closing mark.
_MAY_BREAK = (
    r"(?<=[[\p{lb=BA}\p{lb=ID}\p{lb=CJ}\p{lb=EX}\p{lb=CL}\p{lb=NS}\p{lb=ZW}]--\p{ASCII}])"
    r"(?![\p{lb=BA}\p{lb=CJ}\p{lb=EX}\p{lb=CL}\p{lb=NS}\p{lb=IS}])"
)
_UNSPACED_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Yi}\p{Tibetan}\p{Ethiopic}\p{lb=SA}]")
# With no such break, a piece ends after a line's length, but never inside a word of a spaced script.
_SPACED_LETTER = rf"[\w--{_UNSPACED_SCRIPT.pattern}]"
_PIECE = regex.compile(
    rf"(?V1)\X{{1,{2 * LINE_LIMIT}}}?(?:{_MAY_BREAK}|\Z)"
    rf"|\X{{1,{LINE_LIMIT}}}(?:(?<={_SPACED_LETTER}){_SPACED_LETTER}+)?"
)
_CLAUSE_ENDS = ",;:.?!，、；。？！།"
_GAP = re.compile(r"[ \t\n\x85\u2028\u2029]+")


@dataclass(frozen=True, slots=True)
class Voice:
    speaker: str
    text: str
    """The speaker's words. They have no line break and are never empty."""


@dataclass(frozen=True, slots=True)
class Subtitle:
    begins: float
    ends: float
    voices: list[Voice]
    """The cue's speech. There are several voices if the speaker changes within the cue."""


@dataclass(frozen=True, slots=True)
class _Stretch:
    """Part of a turn's finished text. A time that is None is worked out from its neighbours."""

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


def subtitles(transcript: Transcript, options: ExportOptions, *, shows_names: bool = False) -> list[Subtitle]:
    """Returns the whole transcript as cues in time order. `shows_names` leaves room for speakers' names."""
    if not has_times(transcript):
        raise StetError(NO_TIMES)
    turns = end_to_end(rendered_turns(transcript, options.features))
    cues = _cut([part for turn in turns for part in _stretches(turn)], shows_names)
    times = playable([(cue.begins, cue.ends) for cue in cues])
    return [Subtitle(*time, cue.voices) for cue, time in zip(cues, times, strict=True)]


def _cut(stretches: Sequence[_Stretch], shows_names: bool) -> list[Subtitle]:
    """The cues with the times that the transcript gives them, which may be out of order."""
    words: dict[int, list[TimedWord]] = {}
    result: list[Subtitle] = []
    times = pairwise([*_times(stretches), (math.inf, math.inf)])
    for stretch, ((begins, ends), (following, _)) in zip(stretches, times, strict=True):
        turn = stretch.turn
        if stretch.is_cue:
            parts = [TimedWord(stretch.start, stretch.end, begins, ends)]
        else:
            if turn.number not in words:
                words[turn.number] = list(turn.words())
            indent = min(len(turn.speaker) + 2, LINE_LIMIT // 2) if shows_names and turn.speaker else 0
            tokens = _tokens(stretch, words[turn.number], begins, ends)
            parts = list(_lengthened(list(_readable_cues(turn.view.text, tokens, indent)), following))
        for part in parts:
            if text := _GAP.sub(" ", printable(turn.view.text[part.start : part.end])).strip():
                if not (result and _shares_cue(stretch, result[-1])):
                    result.append(Subtitle(part.begins, part.ends, []))
                result[-1].voices.append(Voice(turn.speaker, text))
    return result


def _shares_cue(stretch: _Stretch, before: Subtitle) -> bool:
    """Whether a turn continues the previous cue. One with no speaker can't follow a named speaker in it."""
    same = stretch.is_cue and (stretch.begins, stretch.ends) == (before.begins, before.ends)
    return same and stretch.start == 0 and bool(stretch.turn.speaker or not before.voices[-1].speaker)


def lines(text: str, indent: int = 0) -> list[str]:
    """Wraps long text into two lines of similar length. `indent` is the width of a name on the first line."""
    spaces = [index for index, character in enumerate(text) if character == " "]
    if indent + len(text) <= LINE_LIMIT or not spaces:
        return [text]
    middle = min(spaces, key=lambda index: max(indent + index, len(text) - index - 1))
    return [text[:middle], text[middle + 1 :]]


def _stretches(turn: RenderedTurn) -> Iterator[_Stretch]:
    cues, length = turn.block.cues, len(turn.view.text)
    if not cues:
        yield _Stretch(turn, 0, length, turn.begins, turn.ends)
        return
    # What was typed before the first cue joins it.
    edges = [0, *_between_words(turn.view.text, [turn.view.place(cue.start) for cue in cues[1:]]), length]
    for cue, (start, end) in zip(cues, pairwise(edges), strict=True):
        # A line with only a timestamp has no end time and may run for minutes, so it is not kept as one cue.
        yield _Stretch(turn, start, end, cue.begins, cue.ends, is_cue=cue.ends is not None)


def _between_words(text: str, offsets: Iterable[int]) -> Iterator[int]:
    """Moves each offset that lies inside a word to its end, since an edit can join words across two cues."""
    words = _unbreakable(text, 0, len(text))
    start = end = 0
    for offset in offsets:
        while end < offset:
            start, end = next(words, (offset, offset))
        yield end if start < offset else offset


def _times(stretches: Sequence[_Stretch]) -> Iterator[tuple[float, float]]:
    """Yields each stretch's start and end. A missing end is estimated from the text and the next start."""
    # For each stretch: the next known start, and the characters to be said from its own start until then.
    ahead: list[tuple[float | None, int]] = []
    following, waiting = None, 0
    for stretch in reversed(stretches):
        waiting += stretch.end - stretch.start + 1
        ahead.append((following, waiting))
        if stretch.begins is not None:
            following, waiting = stretch.begins, 0

    ends = 0.0
    for stretch, (following, waiting) in zip(stretches, reversed(ahead), strict=True):
        begins = ends if stretch.begins is None else stretch.begins
        size = stretch.end - stretch.start + 1
        likely = max(size / PACE, 2.0)
        if stretch.ends is not None:
            exact = stretch.is_cue or stretch.turn.block.words
            # The duration is capped, or the few words of a long turn would each get a cue of their own.
            ends = stretch.ends if exact else min(stretch.ends, begins + 3 * likely)
        elif following is not None and following > begins:
            ends = begins + min((following - begins) * size / waiting, 2 * likely)
        else:
            ends = begins + likely
        yield begins, ends


def _tokens(stretch: _Stretch, words: Sequence[TimedWord], begins: float, ends: float) -> Iterator[TimedWord]:
    """Yields each token with its times, which are interpolated for tokens that have none."""
    known = [(stretch.start, begins)]
    for word in words_between(words, stretch.start, stretch.end):
        if known[-1][0] <= word.start:
            known += ((word.start, word.begins), (min(word.end, stretch.end), word.ends))
    known.append((stretch.end, max(ends, known[-1][1])))
    offsets = [offset for offset, _ in known]

    def time(offset: int, index: int) -> float:
        (low, earlier), (high, later) = known[index - 1], known[index]
        return earlier + (later - earlier) * (offset - low) / (high - low)

    for start, end in _unbreakable(stretch.turn.view.text, stretch.start, stretch.end):
        yield TimedWord(
            start, end, time(start, bisect_right(offsets, start)), time(end, bisect_left(offsets, end))
        )


def _unbreakable(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yields the spans that a cue must not split: words, or line-sized pieces of a script without spaces."""
    for run in TOKEN.finditer(text, start, end):
        if len(run[0]) <= LINE_LIMIT or not _UNSPACED_SCRIPT.search(run[0]):
            yield run.span()
        else:
            yield from (piece.span() for piece in _PIECE.finditer(text, *run.span()))


def _lengthened(cues: list[TimedWord], following: float) -> Iterator[TimedWord]:
    """Extends cues that are too brief to read, but not into the next cue."""
    for cue, limit in zip(cues, [*(cue.begins for cue in cues[1:]), following], strict=False):
        yield replace(cue, ends=max(cue.ends, min(cue.begins + SHORTEST, limit)))


def _ends_cue(text: str) -> bool:
    return ends_sentence(text.replace("…", "."))


def _readable_cues(text: str, tokens: Iterator[TimedWord], indent: int) -> Iterator[TimedWord]:
    """Groups tokens into cues that end at a pause or a sentence, or at a comma or word if too long."""
    pending: list[TimedWord] = []

    def taken(count: int) -> TimedWord:
        cue = TimedWord(pending[0].start, pending[count - 1].end, pending[0].begins, pending[count - 1].ends)
        del pending[:count]
        return cue

    def overflows(token: TimedWord) -> bool:
        first, *second = lines(text[pending[0].start : token.end], indent)
        too_wide = max([indent + len(first), *map(len, second)]) > LINE_LIMIT
        return too_wide or token.ends - pending[0].begins > SECONDS_LIMIT

    for token in tokens:
        if pending:
            said = text[pending[0].start : pending[-1].end]
            finished = len(said) >= LINE_LIMIT // 2 and _ends_cue(said)
            has_pause = token.begins - pending[-1].ends >= _PAUSE_SECONDS
            if finished or has_pause or "\n" in text[pending[-1].end : token.start]:
                yield taken(len(pending))
        while pending and overflows(token):
            clauses = [count for count, word in enumerate(pending, 1) if text[word.end - 1] in _CLAUSE_ENDS]
            if clauses and clauses[-1] * 2 >= len(pending):
                yield taken(clauses[-1])
            else:
                # A sentence's last word is not left to stand alone.
                is_last = _ends_cue(text[token.start : token.end])
                yield taken(len(pending) // 2 + 1 if is_last else len(pending))
        pending.append(token)
    if pending:
        yield taken(len(pending))
