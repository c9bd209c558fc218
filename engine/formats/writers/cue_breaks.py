"""Chooses where a subtitle's lines and cues end.

Words that belong together, such as an article and its noun, are first joined into phrases. Lines and cues
then end only between phrases.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from engine.text.language import lower_nfc
from engine.text.marks import ends_sentence
from engine.text.records import BUNDLED_LANGUAGE_CODES, conventions_of
from engine.text.words import TOKEN
from engine.transcript.model import TimedWord

LINE_LENGTH = 42
"""The most characters on a line, unless the user chooses another number."""
MAX_CUE_SECONDS = 7.0

_WORD_AND_MARKS = regex.compile(r"(?s)[^\w']*+(.*\w)?(.*)")
_OPENING_SIGNS, _CLOSING_SIGNS = set("«„“¿¡(["), set("»”?!:;,.)]")
_CLAUSE_ENDS = tuple(",;:–—，、；།")
_SMALL_WORD = regex.compile(r"\W*(?:[\p{Latin}\d]\W*){1,3}")

_PAUSE_SECONDS, _BRIEF_SECONDS = 1.0, 0.8
# The penalties for a cue's flaws. A turn is split into the cues with the lowest total.
_COST_PER_CUE = 8
_UNUSED_SPACE_COST = 10
"""This is multiplied by the square of a cue's unused share of space, to make cues similar in size."""
_BREAK_AT_CLAUSE, _BREAK_BEFORE_CONNECTIVE, _BREAK_BEFORE_SMALL_WORD = 4, 8, 11
_BREAK_IN_CLAUSE, _BREAK_AFTER_SMALL_WORD, _BREAK_IN_NAME = 17, 22, 28
_LINE_BREAK_SHARE = 0.5
"""A line break inside a cue costs this fraction of the same break between two cues."""
_SENTENCE_BEGUN_IN_CUE = 10
_BRIEF_CUE, _ONE_WORD = 10, 20
_COST_OVER_ORIGINAL_BREAK, _COST_PER_PAUSE_SECOND, _MAX_PAUSE_COST = 40, 20, 80
_SMALL_SENTENCE_ALONE, _TOO_LONG, _SMALL_WORD_ALONE = 200, 400, 10_000
"""Penalties for a cue that is one short sentence ("No."), lasts too long, or is one short word ("to").

They are ordered so that "No." may get its own cue to avoid an overlong one, but "to" never does.
"""


class CueBreaker:
    """Breaks text into cues with lines of at most `length` characters, for the languages in `codes`."""

    def __init__(self, length: int, codes: Collection[str], *, spans_pauses: bool = True) -> None:
        """With `spans_pauses`, a cue may run on over a pause to keep a small word with its phrase."""
        self.length, self._spans_pauses = length, spans_pauses
        # A language without word lists may be a related language that was misdetected, so use all the lists.
        known = codes if all(code in BUNDLED_LANGUAGE_CODES for code in codes) else BUNDLED_LANGUAGE_CODES
        languages = list(map(conventions_of, known))
        self._articles = {word for language in languages for word in language.articles}
        self._titles_in_full = {word for language in languages for word in language.titles_in_full}
        self._titles = {word for language in languages for word in language.titles}
        self._connectives = {word for language in languages for word in language.connectives}

    def wrap_into_lines(self, text: str, indent: int = 0) -> list[str]:
        """Wraps a cue into two lines at most. `indent` is the width of a name at the start of the first.

        The first line is empty if the speech fits only below the name.
        """
        if indent + len(text) <= self.length:
            return [text]
        phrases = self._join_into_phrases(
            text, (TimedWord(*word.span(), 0, 0) for word in TOKEN.finditer(text))
        )
        options = [
            (text[: one.end], text[other.start :], self._break_cost(text, one, other))
            for one, other in pairwise(phrases)
        ]
        if indent and len(text) <= self.length:
            options.append(("", text, math.inf))

        def overflow_and_cost(option: tuple[str, str, float]) -> tuple[int, float]:
            first, second, cost = option
            widths = indent + len(first), len(second)
            overflow = max(widths if first else widths[1:]) - self.length
            return max(overflow, 0), cost + abs(widths[0] - widths[1]) / 2

        return list(min(options, key=overflow_and_cost)[:2]) if options else [text]

    def split_into_cues(
        self, text: str, words: Iterable[TimedWord], indent: int, given_breaks: Collection[int]
    ) -> Iterator[TimedWord]:
        """Groups a turn's words into cues that each fit on two lines, by dynamic programming.

        `indent` is the width of a name in the first cue. `given_breaks` are the offsets of words that start a
        cue in the original transcript, and should do so again.
        """
        phrases = self._join_into_phrases(text, words)
        gaps = [self._gap_cost(text, one, other, given_breaks) for one, other in pairwise(phrases)] + [0]
        breaks = [self._break_cost(text, one, other) for one, other in pairwise(phrases)] + [0]
        starts = [phrase.start for phrase in phrases]
        costs, firsts = [0.0] + [math.inf] * len(phrases), [0] * (len(phrases) + 1)
        for first, head in enumerate(phrases):
            spanned, has_sentence_end = 0.0, False
            second, stop = self._line_ends(text, phrases, first, 0 if first else indent)
            for last in range(first, stop):
                tail = phrases[last]
                room = max(1 - (tail.end - head.start) / (2 * self.length), 0)
                cost = costs[first] + spanned + _COST_PER_CUE + _UNUSED_SPACE_COST * room**2
                if breaks[last] and not gaps[last]:
                    cost += breaks[last] + (_SENTENCE_BEGUN_IN_CUE if has_sentence_end else 0)
                if first < second <= last:
                    earliest = bisect_left(starts, tail.end - self.length, first + 1, second)
                    cost += min(breaks[earliest - 1 : second]) * _LINE_BREAK_SHARE
                if last == first:
                    cost += self._cost_of_standing_alone(text[head.start : head.end], not breaks[first - 1])
                elif tail.ends - head.begins > MAX_CUE_SECONDS:
                    cost += _TOO_LONG * (last - first)
                if tail.ends - head.begins < _BRIEF_SECONDS:
                    cost += _BRIEF_CUE
                if cost < costs[last + 1]:
                    costs[last + 1], firsts[last + 1] = cost, first
                spanned, has_sentence_end = spanned + gaps[last], has_sentence_end or not breaks[last]
        edges = [len(phrases)]
        while edges[-1]:
            edges.append(firsts[edges[-1]])
        return (_join_timed_words(phrases[first:stop]) for first, stop in pairwise(reversed(edges)))

    def _join_into_phrases(self, text: str, words: Iterable[TimedWord]) -> list[TimedWord]:
        """Joins each word to the next if they belong together, as long as they fit on a line."""
        phrases: list[TimedWord] = []
        run: list[TimedWord] = []
        for word in words:
            if run and not self._belong_together(text, run[-1], word):
                phrases += self._join_up_to_line_length(run)
                run = []
            run.append(word)
        return phrases + self._join_up_to_line_length(run)

    def _join_up_to_line_length(self, run: Sequence[TimedWord]) -> list[TimedWord]:
        parts: list[list[TimedWord]] = []
        for word in run:
            if parts and word.end - parts[-1][0].start <= self.length:
                parts[-1].append(word)
            else:
                parts.append([word])
        return list(map(_join_timed_words, parts))

    def _belong_together(self, text: str, one: TimedWord, other: TimedWord) -> bool:
        """Whether two adjacent words must stay on one line, like an article and its noun."""
        first, second = text[one.start : one.end], text[other.start : other.end]
        if text[one.end : other.start] in ("\xa0", "\u202f"):
            return True
        if _OPENING_SIGNS.issuperset(first) or _CLOSING_SIGNS.issuperset(second):
            return True
        word, marks = _word_and_marks(first)
        if word in self._articles and not ends_sentence(marks):
            return True
        if word in self._titles:
            return marks in ("", ".")
        is_title = word in self._titles_in_full and marks == ("." if len(word) == 1 else "")
        return is_title and second[0].isupper()

    def _break_cost(self, text: str, one: TimedWord, other: TimedWord) -> float:
        """The penalty for ending a line or cue between two phrases. It is 0 only at a sentence's end."""
        before, after = text[one.start : one.end], text[other.start : other.end]
        if _ends_sentence(before):
            return 0
        if before.endswith(_CLAUSE_ENDS):
            return _BREAK_AT_CLAUSE
        if _SMALL_WORD.fullmatch(before):
            return _BREAK_AFTER_SMALL_WORD
        following = after.split()[0]
        if before.split()[-1].istitle() and following.istitle():
            return _BREAK_IN_NAME
        if _word_and_marks(following)[0] in self._connectives:
            return _BREAK_BEFORE_CONNECTIVE
        opens_phrase = following.isalpha() and _SMALL_WORD.fullmatch(following)
        return _BREAK_BEFORE_SMALL_WORD if opens_phrase else _BREAK_IN_CLAUSE

    def _gap_cost(self, text: str, one: TimedWord, other: TimedWord, given_breaks: Collection[int]) -> float:
        """The penalty for keeping two phrases in one cue despite a pause, paragraph or original cue break."""
        is_given = other.start in given_breaks or "\n" in text[one.end : other.start]
        cost = _COST_OVER_ORIGINAL_BREAK if is_given else 0
        if (pause := other.begins - one.ends) < _PAUSE_SECONDS:
            return cost
        if not self._spans_pauses:
            return math.inf
        return max(cost, min(pause * _COST_PER_PAUSE_SECOND, _MAX_PAUSE_COST))

    def _line_ends(self, text: str, phrases: Sequence[TimedWord], first: int, indent: int) -> tuple[int, int]:
        """Returns the index after the last phrase of each of the two lines of a cue that starts at `first`.

        The cue always includes phrase `first`, even if that is too long.
        """

        def line_end(start: int, room: int) -> int:
            stop = start
            while stop < len(phrases) and phrases[stop].end - phrases[start].start <= room:
                stop += 1
            return stop

        second = line_end(first, self.length - indent)
        # In a script without spaces, use only one line: reopening the file would turn the break into a space.
        if first < second < len(phrases) and not text[phrases[second - 1].end : phrases[second].start]:
            return second, second
        return second, max(line_end(second, self.length), first + 1)

    @staticmethod
    def _cost_of_standing_alone(phrase: str, opens_sentence: bool) -> float:
        if not _SMALL_WORD.fullmatch(phrase):
            return _ONE_WORD
        return _SMALL_SENTENCE_ALONE if opens_sentence and _ends_sentence(phrase) else _SMALL_WORD_ALONE


def _word_and_marks(token: str) -> tuple[str, str]:
    """Splits a token into its word, in lower case, and the marks after it."""
    match = _WORD_AND_MARKS.fullmatch(lower_nfc(token).replace("’", "'"))
    assert match
    return match[1] or "", match[2]


def _ends_sentence(text: str) -> bool:
    return ends_sentence(text.replace("…", "."))


def _join_timed_words(words: Sequence[TimedWord]) -> TimedWord:
    """Joins words into one span.

    If that would last longer than a cue may, it is cut at its longest pauses and takes the times of the part
    with the most text.
    """
    timed = words
    while len(timed) > 1 and timed[-1].ends - timed[0].begins > MAX_CUE_SECONDS:
        cut = max(range(1, len(timed)), key=lambda at: timed[at].begins - timed[at - 1].ends)
        timed = max(timed[cut:], timed[:cut], key=lambda part: part[-1].end - part[0].start)
    return replace(words[0], end=words[-1].end, begins=timed[0].begins, ends=timed[-1].ends)
