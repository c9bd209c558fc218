"""Corpus counts of how often each English word is used as a name and as an ordinary word.

They estimate whether a word in a text is a name without running a model, which is fast enough for every
export.
"""

import lzma
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex

from engine.text.gaps import gap_after
from engine.text.records import ENGLISH
from engine.text.words import key_of, unaccented
from resources import resource

FILE = resource("names", "usage.tsv.xz")
NAMES, WORDS = "<names>", "<words>"
"""The keys of two special rows, which total the neighbour counts of all names and of all uncommon words."""
_COMMON_NEIGHBOUR_COUNT = 800
"""How many of the commonest words are counted individually as neighbours. Others are grouped by class."""
SENTENCE_START = "."
"""The value of `WordUse.mark` for a word that may start a sentence."""
NO_NAMES = frozenset(
    "i im ive id ill ok monday tuesday wednesday thursday friday saturday sunday january february march "
    "april may june july august september october november december".split()
)
"""Words that are capitalised in English without being names."""

# Matches a word and its possessive "'s". Unlike `find_words`, it splits at hyphens and looks inside
# annotations, because both can hold names.
_WORD_AND_POSSESSIVE = regex.compile(
    r"(\p{L}[\p{L}\p{M}]*(?:['’‘ʼ](?![sS]\b)\p{L}[\p{L}\p{M}]*)*|\d+)(['’][sS]\b)?"
)
_ENDING = re.compile(r"(?:ed|ing|ly|s)$")
_SMOOTHING = 30
"""The weight, in uses, of the all-words prior when smoothing one word's neighbour counts."""


class WordUse(NamedTuple):
    """One occurrence of a word in a text, without its possessive ending."""

    start: int
    end: int
    form: str
    key: str
    mark: str
    """The punctuation before the word: "", "," or `SENTENCE_START` if a sentence may start here."""
    possessive: bool

    @property
    def is_capitalised(self) -> bool:
        return self.form != self.form.lower() and self.key not in NO_NAMES


class UseCounts(NamedTuple):
    """How often a word occurs in mid-sentence in the corpus, as an ordinary `word` and as a `name`.

    `person`, `place` and `thing` count capitalised uses only.
    """

    word: int = 0
    name: int = 0
    person: int = 0
    """The number of uses after a title such as "Dr", or beside a known first name or surname."""
    place: int = 0
    """The number of uses after "in", "from" or "near"."""
    thing: int = 0
    """The number of uses after "the"."""

    @property
    def is_often_a_person(self) -> bool:
        """Whether the word, when capitalised, is often a person's name."""
        return self.person > self.name / 8

    @property
    def is_place(self) -> bool:
        """Whether the word, when capitalised, is often a place name."""
        return self.place > self.name / 6

    @property
    def name_share(self) -> float:
        return self.name / max(self.name + self.word, 1)


def word_uses_in(text: str) -> list[WordUse]:
    found, reached, last = [], 0, ""
    for match in _WORD_AND_POSSESSIVE.finditer(text):
        (start, end), form = match.span(1), match[1]
        between = text[reached:start]
        mark = "" if last and between in (" ", "-") else _mark_before_word(last, between)
        found.append(WordUse(start, end, form, _usage_key(form), mark, match.lastindex == 2))
        reached, last = match.end(), form
    return found


def is_in_all_caps_run(uses: Sequence[WordUse], index: int) -> bool:
    """Whether the word and a neighbour are both in ALL CAPS, so that its capital is no sign of a name."""
    beside = (*uses[max(index - 1, 0) : index], *uses[index + 1 : index + 2])
    return uses[index].form.isupper() and any(use.form.isupper() and use.form[1:] for use in beside)


@lru_cache(maxsize=1 << 16)
def _usage_key(form: str) -> str:
    return "0" if form.isdigit() else key_of(unaccented(form).replace("‘", "").replace("ʼ", ""))


def _mark_before_word(last: str, between: str) -> str:
    if not last or "\n" in between:
        return SENTENCE_START
    if between in (".", ". ") and (
        ENGLISH.is_title(last) or (len(last) == 1 and ENGLISH.is_abbreviation(last))
    ):
        return ""
    gap = gap_after(last, between, ENGLISH)
    if gap.needs_capital or gap.allows_capital:
        return SENTENCE_START
    return "," if gap.mark else ""


@dataclass(frozen=True, eq=False)
class UsageTable:
    rows: Mapping[str, str]
    """Maps each word or word pair, commonest first, to its `UseCounts`, a tab, and its neighbours' counts.

    The rows are parsed only on demand, since few are ever needed.
    """
    common: frozenset[str]
    """The commonest words. As neighbours they are counted individually, and all other words by class."""

    @classmethod
    def of(cls, rows: Mapping[str, str]) -> "UsageTable":
        return cls(rows, frozenset(key for key, _ in zip(rows, range(_COMMON_NEIGHBOUR_COUNT), strict=False)))

    def save(self, path: Path) -> None:
        path.write_bytes(lzma.compress("\n".join(map("\t".join, self.rows.items())).encode()))

    def counts(self, key: str) -> UseCounts:
        return _parse_counts(self.rows.get(key, "").partition("\t")[0])

    def neighbours(self, uses: Sequence[WordUse], index: int, punctuated: bool) -> tuple[str, str]:
        """Returns the left and right context of `uses[index]`, such as ("<in", ">,").

        Each is the adjacent mark if there is one and the text is punctuated, or else the adjacent word or its
        class.
        """
        use, following = uses[index], uses[index + 1] if index + 1 < len(uses) else None
        before = use.mark if not index or (punctuated and use.mark) else self._word_class(uses[index - 1].key)
        if use.possessive:
            after = "'s"
        elif following is None or (punctuated and following.mark):
            after = following.mark if following else SENTENCE_START
        else:
            after = self._word_class(following.key)
        return "<" + before, ">" + after

    def name_likelihood_ratio(self, uses: Sequence[WordUse], index: int, punctuated: bool) -> float:
        """Returns how much likelier the context of `uses[index]` is for a name than for the ordinary word."""
        names, words = _parse_neighbour_counts(self.rows[NAMES]), _parse_neighbour_counts(self.rows[WORDS])
        word_neighbours, ratio = _parse_neighbour_counts(self.rows.get(uses[index].key, "")), 1.0
        for neighbour in self.neighbours(uses, index, punctuated):
            usual = (words.get(neighbour, 0) + 1) / words["all"]
            as_word = (word_neighbours.get(neighbour, 0) + _SMOOTHING * usual) / (
                word_neighbours.get("all", 0) + _SMOOTHING
            )
            ratio *= (names.get(neighbour, 0) + 1) / names["all"] / as_word
        return ratio

    def share_of_uses_after(self, key: str, words: Sequence[str]) -> float:
        """Returns the share of the uses of `key` that come directly after one of the common `words`."""
        neighbour_counts = _parse_neighbour_counts(self.rows.get(key, ""))
        return sum(neighbour_counts.get(f"<{word}", 0) for word in words) / max(
            neighbour_counts.get("all", 0), 1
        )

    def rate(self, key: str) -> float:
        """Returns the word's relative frequency as an ordinary word."""
        return self.counts(key).word / self.counts(WORDS).word

    def _word_class(self, key: str) -> str:
        """Returns the key for counting a neighbour: the word itself if common, else "NAME" or its suffix."""
        if key in self.common:
            return key
        if (counts := self.counts(key)).name >= counts.word:
            return "NAME"
        return "-" + "".join(_ENDING.findall(key))


@cache
def english_usage() -> UsageTable:
    lines = lzma.decompress(FILE.read_bytes()).decode().split("\n")
    return UsageTable.of(dict(line.split("\t", 1) for line in lines))


@lru_cache(maxsize=1 << 14)
def _parse_counts(cell: str) -> UseCounts:
    return UseCounts(*map(int, cell.split()))


@lru_cache(maxsize=1 << 12)
def _parse_neighbour_counts(row: str) -> dict[str, int]:
    cells = row.partition("\t")[2].split()
    return dict(zip(cells[::2], map(int, cells[1::2]), strict=True))
