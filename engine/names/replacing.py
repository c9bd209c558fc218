"""Putting stand-ins in the place of real names, all through a transcript.

The names go from each block's own text, before any format sees it. No format can then let one slip, be it in
a tracked deletion, a timed word or a suggestion's original.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from engine.names.matching import Names, joined
from engine.names.mentions import Run, runs_of
from engine.transcript.blocks import cut
from engine.transcript.features import ALL_FEATURES, Feature
from engine.transcript.model import Block, Comment, NameDecision, TimedWord, Transcript, Turn
from engine.transcript.suggestion import Suggestion

_TRAILING = re.compile(r"(?:['’][sS])?[^\w\s]*\s*")


class _Swap(NamedTuple):
    start: int
    end: int
    stand_in: str


def pseudonymise(transcript: Transcript, names: Names, features: Set[Feature] = ALL_FEATURES) -> Transcript:
    """The transcript with stand-ins in its speech, speakers, comments and title.

    In the result each stand-in is marked as kept, so that it can be shown, and is not replaced in its turn.
    """
    turns: list[Turn] = []
    for run in runs_of(transcript):
        speaker = run.turns[0].speaker and names.in_speaker(run.turns[0].speaker)
        for turn, block, swaps in zip(run.turns, run.blocks, _swaps(run, names, features), strict=True):
            turns.append(replace(turn, speaker=speaker, blocks=cut(_Rewrite(block, swaps).block(names))))
    title = transcript.title and names.in_title(transcript.title)
    speakers = tuple(map(names.in_speaker, transcript.speakers))
    return replace(transcript, turns=tuple(turns), title=title, speakers=speakers)


def _swaps(run: Run, names: Names, features: Set[Feature]) -> list[list[_Swap]]:
    """Each turn's, with no overlap. A name across turns has its stand-in in the first."""
    by_turn: list[list[_Swap]] = [[] for _ in run.turns]
    done = 0
    for mention in joined(run.whole.text, run.mentions(names, features)):
        if (stand_in := mention.stand_in) is not None:
            for index, start, end in run.parts(max(mention.start, done), mention.end):
                by_turn[index].append(_Swap(start, end, stand_in))
                stand_in = ""
            done = mention.end
    return by_turn


class _Rewrite:
    """A block's text with its mentions replaced, and where each old offset now lies."""

    def __init__(self, block: Block, mentions: Sequence[_Swap]) -> None:
        self._old, self._mentions = block, mentions
        self._shifts = [0, *accumulate(len(item.stand_in) - (item.end - item.start) for item in mentions)]
        parts: list[str] = []
        done = 0
        for mention in mentions:
            parts += (block.text[done : mention.start], mention.stand_in)
            done = mention.end
        self._text = "".join(parts) + block.text[done:]

    def block(self, names: Names) -> Block:
        old = self._old
        comments = tuple(
            Comment(self._new_start(item.start), self._new_end(item.end), names.replace(item.text))
            for item in old.comments
        )
        suggestions = tuple(self._suggestions(names))
        if not self._mentions:
            # The other reading of a misheard word may be the very name.
            checks = tuple(replace(item, heard="") if item.heard else item for item in old.checks)
            return replace(old, suggestions=suggestions, comments=comments, checks=checks, names=())
        cues = tuple(replace(cue, start=self._cue_start(cue.start)) for cue in old.cues)
        stand_ins = tuple(
            NameDecision(start := item.start + shift, start + len(item.stand_in), item.stand_in, None)
            for item, shift in zip(self._mentions, self._shifts, strict=False)
            if item.stand_in
        )
        return Block(self._text, suggestions, self._words(), cues, comments, names=stand_ins)

    def _around(self, offset: int) -> tuple[int, _Swap | None]:
        """How many mentions end by this offset, and the one that it lies strictly inside."""
        index = bisect_right(self._mentions, offset, key=lambda mention: mention.end)
        inside = index < len(self._mentions) and self._mentions[index].start < offset
        return index, self._mentions[index] if inside else None

    def _new_start(self, offset: int) -> int:
        index, mention = self._around(offset)
        return (mention.start if mention else offset) + self._shifts[index]

    def _new_end(self, offset: int) -> int:
        _, mention = self._around(offset)
        return self._new_start(offset) + (len(mention.stand_in) if mention else 0)

    def _cue_start(self, offset: int) -> int:
        """A cue that began in mid-name now begins after the stand-in and any 's or mark on it."""
        start = self._new_end(offset)
        trailing = self._around(offset)[1] and _TRAILING.match(self._text, start)
        return trailing.end() if trailing else start

    def _suggestions(self, names: Names) -> Iterator[Suggestion]:
        for item in self._old.suggestions:
            (first, cut_start), (last, cut_end) = self._around(item.start), self._around(item.end)
            if cut_start or cut_end:
                continue
            start, end = self._new_start(item.start), self._new_start(item.end)
            if first == last and item.feature.rewords:
                # Even one that is rejected is written to a project.
                yield replace(item, start=start, proposed=names.in_title(item.proposed))
            elif first == last:
                yield item.at(start, item.state)
            elif item.is_removal and start < end:
                yield replace(item, start=start, original=self._text[start:end])

    def _words(self) -> tuple[TimedWord, ...]:
        """The words of a name become one, which lasts as long as they did together."""
        words: list[TimedWord] = []
        for word in self._old.words:
            start, end = self._new_start(word.start), self._new_end(word.end)
            if words and start < words[-1].end:
                words[-1] = replace(words[-1], end=end, ends=word.ends)
            elif start < end:
                words.append(replace(word, start=start, end=end))
        return tuple(words)
