"""How often writers hyphenate each English compound, as counted by `engine.training.hyphens`."""

import lzma
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from engine.text.records import ENGLISH
from resources import resource

FILE = resource("hyphens", "en.tsv.xz")
MOST_PARTS = 4
"""The most words in one compound, as in "state-of-the-art"."""
NUMBER = "#"
"""Stands for any number from two up, so that "12-year-old" and "six-year-old" are counted together."""
_NUMBER = regex.compile(
    r"\d[\d,.]*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)


class Shares(NamedTuple):
    """The share of a compound's uses that have hyphens: "a long-term plan", but "in the long term"."""

    before_noun: float
    elsewhere: float


@lru_cache(maxsize=1 << 16)
def part_key(spelling: str) -> str:
    """Returns the form under which the table lists one word of a compound: `NUMBER`, or the word itself."""
    return NUMBER if _NUMBER.fullmatch(spelling) else spelling


def may_be_noun(spelling: str) -> bool:
    """Roughly guesses whether the word is a noun: true for anything but a function word or a filler."""
    return spelling.partition("'")[0] not in ENGLISH.function_words and not ENGLISH.is_filler(spelling)


def compounds_at_start(spellings: Sequence[str]) -> Iterator[tuple[int, Shares]]:
    """Yields (word count, hyphenation shares) for each known compound at the start of `spellings`.

    The longest compound comes first.
    """
    keys, table = [part_key(word) for word in spellings[:MOST_PARTS]], _shares_by_compound()
    for count in range(len(keys), 1, -1):
        if shares := table.get(" ".join(keys[:count])):
            yield count, shares


@cache
def first_parts() -> frozenset[str]:
    """Returns every word with which a known compound starts."""
    return frozenset(compound.partition(" ")[0] for compound in _shares_by_compound())


@cache
def _shares_by_compound() -> dict[str, Shares]:
    rows = (line.split("\t") for line in lzma.decompress(FILE.read_bytes()).decode().splitlines())
    return {compound: Shares(*map(float, shares)) for compound, *shares in rows}
