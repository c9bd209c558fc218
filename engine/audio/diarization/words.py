"""A transcript's timed words in one list, each with the cost of a change of speaker before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.arrays import Floats, Ints
from engine.text.marks import Mark, ends_sentence
from engine.text.records import conventions_of
from engine.transcript.languages import languages_of
from engine.transcript.model import Position, Transcript, Turn
from engine.transcript.timing import timed_words
from engine.transcript.view import render

_COST_AT_BREAK, _COST_AT_SENTENCE, _COST_AT_COMMA, _COST_ELSEWHERE = 0.5, 1.5, 6.0, 9.0
"""The log odds against a change of speaker. A break is the start of a turn or a paragraph."""
_DISCOUNT_PER_PAUSE_SECOND = 5.0
"""Each second of a pause lowers the log odds against a change of speaker by this much."""
_LONGEST_BACKCHANNEL = 2
"""The most words in a listener's "mm-hmm"."""


@dataclass(frozen=True, slots=True)
class SpeakerWord:
    start: Position
    """Where the turn would be cut if a new speaker began with this word."""
    end: int
    """The offset in the same block at which the word and its marks end."""
    begins: float
    ends: float
    shown: str
    """The text from this word up to the next timed word, with suggestions applied."""
    opens_cue: bool

    @property
    def untimed_word_count(self) -> int:
        """How many words with no time follow this one, and so are part of `shown`."""
        return len(self.shown.split()) - 1


@dataclass(frozen=True)
class SpeakerWords:
    items: list[SpeakerWord]
    turns: Ints
    """The index of each word's turn."""
    change_costs: Floats
    """The log odds against a change of speaker before each word."""
    weights: Floats
    """How much each word's sound counts: nothing for a "mm-hmm" within someone's sentence."""

    @property
    def is_plausible_change(self) -> list[bool]:
        """For each word, whether a change of speaker before it is plausible."""
        return list(self.change_costs <= (_COST_AT_SENTENCE + _COST_AT_COMMA) / 2)


def collect_speaker_words(transcript: Transcript) -> SpeakerWords:
    words = _timed_words(transcript.turns)
    change_costs = np.array(
        [0, *(_speaker_change_cost(*pair) for pair in pairwise(words))][: len(words)], np.float32
    )
    weights = np.ones(len(words), np.float32)
    for first, end in _find_backchannels(words, languages_of(transcript).turns):
        weights[first:end] = 0
        change_costs[first : end + 1] = np.minimum(change_costs[first], _COST_ELSEWHERE)
    return SpeakerWords(words, np.array([word.start.turn for word in words], np.int64), change_costs, weights)


def sentence_gaps(transcript: Transcript) -> list[tuple[float, float]]:
    """For each end of a sentence or turn, the times from its last word's end to the next word's start."""
    pairs = pairwise(_timed_words(transcript.turns))
    return [
        (before.ends, word.begins)
        for before, word in pairs
        if before.start.turn != word.start.turn or ends_sentence(before.shown)
    ]


def _timed_words(turns: Sequence[Turn]) -> list[SpeakerWord]:
    return [word for number in range(len(turns)) for word in _words_in_turn(turns, number)]


def _words_in_turn(turns: Sequence[Turn], number: int) -> Iterator[SpeakerWord]:
    for index, block in enumerate(turns[number].blocks):
        timed, view, cues = timed_words(turns, number, index), render(block), {c.start for c in block.cues}
        # An opening quote goes with the word after it, and a word that has no time with the one before.
        starts = [
            max(block.text.rfind(gap, earlier.end, word.start) for gap in " \n") + 1 or word.start
            for earlier, word in pairwise(timed)
        ]
        edges = [0, *map(view.view_offset, starts), len(view.text)]
        # No cut may fall at an offset whose space a suggestion replaces, as a hyphen does in "well known".
        joins = (it for it in block.suggestions if " " in it.original and it.proposed not in ("", "\n"))
        uncuttable = {at for it in joins for at in range(it.start + 1, it.end + 1) if at < len(block.text)}
        start = 0
        for word, after, (low, high) in zip(timed, [*starts, len(block.text)], pairwise(edges), strict=False):
            shown = view.text[low:high]
            # A word that is being removed goes with the next word, since it can't be a turn by itself.
            if shown.strip() and after not in uncuttable:
                end = start + len(block.text[start:after].rstrip())
                yield SpeakerWord(
                    Position(number, index, start), end, word.begins, word.ends, shown, start in cues
                )
                start = after


def _speaker_change_cost(before: SpeakerWord, word: SpeakerWord) -> float:
    if before.start.turn != word.start.turn or "\n" in before.shown:
        return _COST_AT_BREAK
    if ends_sentence(before.shown):
        return _COST_AT_SENTENCE
    has_mark_or_cue_break = word.opens_cue or Mark.of(before.shown.rstrip()[-1:] or " ")
    cost = _COST_AT_COMMA if has_mark_or_cue_break else _COST_ELSEWHERE
    return max(cost - _DISCOUNT_PER_PAUSE_SECOND * max(word.begins - before.ends, 0), _COST_AT_SENTENCE)


def _find_backchannels(words: Sequence[SpeakerWord], languages: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yields the (start, end) word indices of each backchannel, such as "mm-hmm", in mid-sentence.

    `languages` has the language code of each turn.
    """
    for first in range(1, len(words)):
        language = conventions_of(languages[words[first].start.turn])
        for end in range(first + 1, min(first + _LONGEST_BACKCHANNEL + 1, len(words))):
            before, after = words[first - 1], words[end]
            if (
                before.start.turn == after.start.turn
                and not ends_sentence(before.shown)
                and after.shown[:1].islower()
                and language.is_backchannel("".join(word.shown for word in words[first:end]))
            ):
                yield first, end
