"""Splits a transcript into sentences for search, each with its speaker, time and position."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Set
from itertools import accumulate
from typing import NamedTuple

import regex

from engine.formats.writers.turns import rendered_turns
from engine.text.language import Language
from engine.text.marks import SENTENCE_END
from engine.text.records import conventions_of
from engine.text.words import UNSPACED_SCRIPTS, unaccented
from engine.transcript.features import Feature
from engine.transcript.languages import languages_of
from engine.transcript.model import Transcript
from engine.transcript.places import position_at_offset
from engine.transcript.timing import time_at

_SENTENCE_BREAK = regex.compile(rf"({SENTENCE_END.pattern})\s+|(?<=[。？！])|\n+")
_PIECE_LENGTH = 300
"""An overlong sentence, as in unpunctuated text, is cut into pieces of about this many characters."""
_UNSPACED_CHARACTER = rf"[[{UNSPACED_SCRIPTS}]--\p{{Tibetan}}]"
"""Matches a character of a script without spaces, such as Chinese, which is searched as a word by itself.

Tibetan is excluded, because its syllables are separated by dots and are searched as words.
"""
_SEARCH_WORD = regex.compile(
    rf"(?V1)[{_UNSPACED_CHARACTER}]|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED_CHARACTER}]]+"
)


class Sentence(NamedTuple):
    turn: int
    start: int
    end: int
    """`start` and `end` are offsets in the turn's source text, before suggestions are applied."""
    speaker: str
    begins: float | None
    text: str
    """The sentence's text as it would be exported, with suggestions applied."""


def normalise_for_search(text: str) -> str:
    """Strips punctuation, case and accents, and puts a space before each word: "Café's!" gives " cafes"."""
    plain = text.casefold().replace("'", "").replace("’", "")
    return "".join(
        f" {word}" for word in _SEARCH_WORD.findall(plain if plain.isascii() else unaccented(plain))
    )


def span_of_phrase(phrase: str, text: str) -> tuple[int, int]:
    """Returns the offsets in `text` of the whole words that first match `phrase`, or (0, 0) if none do."""
    # Replace each apostrophe with a letter, so that it doesn't split its word and offsets stay the same.
    words = [found.span() for found in _SEARCH_WORD.finditer(regex.sub("['’]", "x", text))]
    keys, wanted = (
        [normalise_for_search(text[start:end]) for start, end in words],
        normalise_for_search(phrase),
    )
    if not wanted or (start := "".join(keys).find(wanted)) < 0:
        return 0, 0
    ends = list(accumulate(map(len, keys)))
    return words[bisect_right(ends, start)][0], words[bisect_left(ends, start + len(wanted))][1]


def sentences_of(transcript: Transcript, features: Set[Feature]) -> Iterator[Sentence]:
    turns = zip(rendered_turns(transcript, features), languages_of(transcript).turns, strict=True)
    for number, (turn, code) in enumerate(turns):
        for start, end in _sentence_spans(turn.view.text, conventions_of(code)):
            first, last = turn.view.source_span(start, end)
            begins = time_at(
                transcript.turns, position_at_offset((number, 0), turn.original.blocks, first + 1)
            )
            yield Sentence(
                number, first, last, turn.speaker, begins, " ".join(turn.view.text[start:end].split())
            )


def _sentence_spans(text: str, language: Language) -> Iterator[tuple[int, int]]:
    start = 0
    for found in (*_SENTENCE_BREAK.finditer(text), None):
        end = len(text) if found is None else found.end(1) if found[1] else found.start()
        last_word = text[max(text.rfind(" ", start, end) + 1, start) : end]
        if found and found[1] == "." and language.is_abbreviation(last_word[:-1]):
            continue
        while end - start > _PIECE_LENGTH * 3 // 2:
            space = text.rfind(" ", start + _PIECE_LENGTH // 2, start + _PIECE_LENGTH)
            yield start, (cut := space if space > 0 else start + _PIECE_LENGTH)
            start = cut + (space > 0)
        if text[start:end].strip():
            yield start, end
        start = found.end() if found else end
