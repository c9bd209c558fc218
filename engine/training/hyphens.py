"""Counts how often the corpora hyphenate each compound: python -m engine.training.hyphens CORPORA"""

import lzma
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from engine.text.hyphens import FILE, MOST_PARTS, NUMBER, Shares, may_be_noun, part_key
from engine.text.words import spelling_of
from engine.training.held_out import training_documents

_SOURCES = (
    "changelog",
    "whitehouse",
    "wikipedia",
    "uk-inquiry",
    "senedd",
    "earnings21",
    "earnings22",
    "crd3",
)
"""The sources whose writers set hyphens with care. Meetings were transcribed with hardly any."""
_WORD_AND_GAP = re.compile(r"(\w+(?:['’]\w+)?)(\W*)")
_MIN_HYPHENATED, _MIN_SHARE = 2, 0.5
_DOUBT = 0.7
"""This many uses without a hyphen are added to each count, so that a rare compound gets a lower share."""

_Run = tuple[list[str], list[str]]
"""A turn's words, and the gap after each."""


def count_hyphens(corpora: Path) -> dict[str, Shares]:
    hyphenated = Counter(use for run in _runs(corpora) for use in _hyphenated_uses(*run))
    compounds = {
        compound
        for compound, _ in hyphenated
        if hyphenated[compound, True] + hyphenated[compound, False] >= _MIN_HYPHENATED
    }
    beginnings = {" ".join(compound.split()[:2]) for compound in compounds}
    spaced = Counter(use for run in _runs(corpora) for use in _spaced_uses(*run, beginnings))
    table = {}
    for compound in sorted(compounds):
        counts = [(hyphenated[compound, noun], spaced[compound, noun]) for noun in (True, False)]
        (joined, apart), (other_joined, other_apart) = counts
        # A compound that has hyphens elsewhere has them before a noun too, but not the other way round.
        before_noun = max(_share(joined, apart), _share(joined + other_joined, apart + other_apart))
        if max(shares := Shares(before_noun, _share(other_joined, other_apart))) >= _MIN_SHARE:
            table[compound] = shares
    return table


def _share(joined: int, apart: int) -> float:
    return round(joined / (joined + apart + _DOUBT), 2)


def _runs(corpora: Path) -> Iterator[_Run]:
    for source in _SOURCES:
        for document in training_documents(corpora, source):
            for turn in document:
                found = _WORD_AND_GAP.findall(spelling_of(turn.text))
                yield [part_key(word) for word, _ in found], [gap for _, gap in found]


def _hyphenated_uses(words: list[str], gaps: list[str]) -> Iterator[tuple[str, bool]]:
    first = 0
    for last, gap in enumerate(gaps):
        if gap == "-":
            continue
        parts, first = words[first : last + 1], last + 1
        # Ranges ("2-3"), spelt words ("c-a-t") and stutters ("the-the") are no compounds.
        is_compound = len(set(parts)) > 1 and any(len(part) > 1 for part in parts if part != NUMBER)
        if is_compound and len(parts) <= MOST_PARTS:
            yield " ".join(parts), _precedes_noun(words, gaps, last)


def _spaced_uses(words: list[str], gaps: list[str], beginnings: set[str]) -> Iterator[tuple[str, bool]]:
    for first in range(len(words) - 1):
        if gaps[first] == " " and f"{words[first]} {words[first + 1]}" in beginnings:
            for last in range(first + 1, min(first + MOST_PARTS, len(words))):
                yield " ".join(words[first : last + 1]), _precedes_noun(words, gaps, last)
                if gaps[last] != " ":
                    break


def _precedes_noun(words: list[str], gaps: list[str], last: int) -> bool:
    return gaps[last] == " " and last + 1 < len(words) and may_be_noun(words[last + 1])


if __name__ == "__main__":
    counted = count_hyphens(Path(sys.argv[1]))
    lines = (f"{compound}\t{noun}\t{elsewhere}\n" for compound, (noun, elsewhere) in counted.items())
    FILE.write_bytes(lzma.compress("".join(lines).encode()))
