"""Prepares turns for the writers: their text with suggestions applied, and their times."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from engine.clock import clock
from engine.formats.options import ExportOptions
from engine.formats.writers.stamps import Stamp, stamps_within
from engine.text.words import TOKEN
from engine.transcript.anchors import spread_times_over_words
from engine.transcript.blocks import join
from engine.transcript.features import Feature
from engine.transcript.model import Block, TimedWord, Transcript, Turn
from engine.transcript.view import View, render

_SURROGATE = re.compile("[\ud800-\udfff]")
_LINE_BREAKING = re.compile("[\x0b\x0c\r\x1c-\x1f]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1b\ufffe\uffff]")


class Segment(NamedTuple):
    text: str
    begins: float | None
    ends: float | None


@dataclass(frozen=True, slots=True)
class RenderedTurn:
    """A turn as it is exported. `view` has its text with suggestions applied, and `number` counts from 1."""

    number: int
    original: Turn
    block: Block
    """The turn's blocks joined into one."""
    view: View
    stamps: tuple[Stamp, ...] = ()

    @classmethod
    def of(cls, turns: Sequence[Turn], index: int, features: Set[Feature]) -> "RenderedTurn":
        block = join(turns[index].blocks)
        return cls(index + 1, turns[index], block, render(block, features))

    @property
    def speaker(self) -> str:
        return one_line(self.original.speaker or "")

    @property
    def begins(self) -> float | None:
        """The turn's start time or, if it has none, that of its first word or cue."""
        anchors = self.block.words or self.block.cues
        return anchors[0].begins if self.original.begins is None and anchors else self.original.begins

    @property
    def ends(self) -> float | None:
        anchors = self.block.words or self.block.cues
        return anchors[-1].ends if self.original.ends is None and anchors else self.original.ends

    def stamp(self, options: ExportOptions) -> str:
        """Returns the turn's start time as text, or "" if it is unknown or times are switched off."""
        return clock(self.begins) if options.times and self.begins is not None else ""

    def segments(self) -> list[Segment]:
        """Splits the turn's text at its timestamps."""
        offsets = [0, *(stamp.offset for stamp in self.stamps), None]
        times = [self.begins, *(stamp.seconds for stamp in self.stamps), self.ends]
        edges = pairwise(zip(offsets, times, strict=True))
        return [Segment(self.view.text[start:end], begins, ends) for (start, begins), (end, ends) in edges]

    def words(self) -> Iterator[TimedWord]:
        """Yields the timed words of the exported text. Each span includes the word's trailing marks."""
        text, (words, reworded) = self.view.text, self._merge_replaced_words()
        starts = [*(self.view.view_offset(word.start) for word in words), len(text)]
        for word, start, limit in zip(words, starts, starts[1:], strict=False):
            shown = text[start : self.view.view_offset(word.end)]
            if not shown.strip(" \n.,?") and shown != self.block.text[word.start : word.end]:
                continue
            end = start + len(shown.rstrip())
            while end < limit and text[end] in ".,?!":
                end += 1
            if word.start in reworded:
                tokens = [token.span() for token in TOKEN.finditer(text, start, end)]
                yield from spread_times_over_words(tokens, word.begins, word.ends)
            elif start < end:
                yield TimedWord(
                    end - len(text[start:end].lstrip()), end, word.begins, word.ends, word.confidence
                )

    def _merge_replaced_words(self) -> tuple[list[TimedWord], set[int]]:
        """Merges the timed words that one suggestion replaces.

        Returns all words, and the merged ones' starts.
        """
        words, reworded = list(self.block.words), set[int]()
        for item in (span.suggestion for span in reversed(self.view.spans)):
            if item.feature.rewords:
                first = bisect_right(words, item.start, key=lambda word: word.end)
                stop = bisect_left(words, item.end, key=lambda word: word.start)
                if first < stop:
                    head, last = words[first], words[stop - 1]
                    words[first:stop] = [
                        TimedWord(min(head.start, item.start), last.end, head.begins, last.ends)
                    ]
                    reworded.add(words[first].start)
        return words, reworded


def rendered_turns(transcript: Transcript, features: Set[Feature]) -> list[RenderedTurn]:
    return [RenderedTurn.of(transcript.turns, index, features) for index in range(len(transcript.turns))]


def stamped_turns(transcript: Transcript, options: ExportOptions) -> list[RenderedTurn]:
    """Like `rendered_turns`, but each turn also has the timestamps to show within its text."""
    return [
        replace(turn, stamps=stamps_within(transcript.turns, index, turn.view, options))
        for index, turn in enumerate(rendered_turns(transcript, options.features))
    ]


def strip_control_characters(text: str) -> str:
    """Removes the characters that XML forbids. Those that separate words become a space."""
    return _SURROGATE.sub("\ufffd", _CONTROL.sub("", _LINE_BREAKING.sub(" ", text)))


def one_line(text: str) -> str:
    return " ".join(strip_control_characters(text).split())


def encode_utf8(text: str) -> bytes:
    """Encodes as UTF-8. A lone surrogate, which JSON input can hold, becomes the replacement character."""
    return _SURROGATE.sub("\ufffd", text).encode()
