"""Counts how often the corpora hyphenate each compound: python -m engine.training.hyphens CORPORA"""

import lzma
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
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
"""The sources with careful hyphenation. Meeting transcripts are left out, as they have few hyphens."""
_WORD_AND_GAP = re.compile(r"(\w+(?:['’]\w+)?)(\W*)")
_MIN_SHARE = 0.7
_MOST_FROM_A_SOURCE = 10
"""One source contributes at most this many uses of a compound, so that no house style dominates."""
_PRIOR_COUNT = 1.5
"""This many uses without a hyphen are added to each count, so that a rare compound gets a lower share."""

_Use = tuple[str, bool]
"""A compound, and whether it stands before a noun."""


def count_hyphens(corpora: Path) -> dict[str, Shares]:
    by_source = {source: _count_documents(corpora, source, _hyphenated_uses) for source in _SOURCES}
    compounds = {compound for counts in by_source.values() for compound, _ in counts}
    find_spaced = partial(_spaced_uses, beginnings={" ".join(it.split()[:2]) for it in compounds})
    joined, apart = defaultdict[_Use, float](float), defaultdict[_Use, float](float)
    for source, hyphenated in by_source.items():
        spaced = _count_documents(corpora, source, find_spaced)
        for use, count in (hyphenated + spaced).items():
            weight = min(_MOST_FROM_A_SOURCE / count, 1)
            joined[use] += weight * hyphenated[use]
            apart[use] += weight * spaced[use]

    def share(*uses: _Use) -> float:
        total = sum(joined[use] + apart[use] for use in uses)
        return round(sum(joined[use] for use in uses) / (total + _PRIOR_COUNT), 2)

    table = {}
    for compound in sorted(compounds):
        before_noun, elsewhere = (compound, True), (compound, False)
        # Hyphenated uses elsewhere count as evidence for hyphens before a noun, but not the reverse.
        shares = Shares(max(share(before_noun), share(before_noun, elsewhere)), share(elsewhere))
        if max(shares) >= _MIN_SHARE:
            table[compound] = shares
    return table


def _count_documents(
    corpora: Path, source: str, find: Callable[[list[str], list[str]], Iterator[_Use]]
) -> Counter[_Use]:
    """Counts the documents that have each use. Repeats in one count once, as they are one writer's choice."""
    counts = Counter[_Use]()
    for document in training_documents(corpora, source):
        counts.update({use for turn in document for use in find(*_words_and_gaps(turn.text))})
    return counts


def _words_and_gaps(text: str) -> tuple[list[str], list[str]]:
    found = _WORD_AND_GAP.findall(spelling_of(text))
    return [part_key(word) for word, _ in found], [gap for _, gap in found]


def _hyphenated_uses(words: list[str], gaps: list[str]) -> Iterator[_Use]:
    first = 0
    for last, gap in enumerate(gaps):
        if gap == "-":
            continue
        parts, first = words[first : last + 1], last + 1
        # Ranges ("2-3"), spelt words ("c-a-t") and stutters ("the-the") are no compounds.
        is_compound = len(set(parts)) > 1 and any(len(part) > 1 for part in parts if part != NUMBER)
        if is_compound and len(parts) <= MOST_PARTS:
            yield " ".join(parts), _precedes_noun(words, gaps, last)


def _spaced_uses(words: list[str], gaps: list[str], beginnings: set[str]) -> Iterator[_Use]:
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
