"""Reads Praat's TextGrid files, in both the long and the short text format.

Like Praat, this reads only the free-standing numbers and quoted strings. pympi is not used, because it relies
on line positions and misreads a time such as 1e-05 as 5 seconds.
"""

import re
from collections.abc import Collection, Iterator

from engine.formats.readers.corpora.tiers import Tier, read_tiers
from engine.formats.readers.parts.clock import number_to_seconds
from engine.formats.readers.parts.outcome import Reading
from engine.formats.readers.parts.timed_words import RawWord
from engine.storage.decoding import UnreadableError

_START = re.compile(r'\s*+File type = "ooTextFile[ a-z]*"\s++(?:Object class = )?"TextGrid"')
_VALUE = re.compile(r'"((?:[^"]++|"")*+)"|(?<![^\s=])([-+]?\d[\d.eE+-]*+)(?!\S)|![^\r\n]*')


def parse(text: str, chosen: Collection[str]) -> Reading | None:
    if not (start := _START.match(text)):
        return None
    values = (match[match.lastindex] for match in _VALUE.finditer(text, start.end()) if match.lastindex)
    try:
        _, _, count = next(values), next(values), int(next(values))
        tiers = [_parse_tier(values) for _ in range(count)]
    except (StopIteration, ValueError) as error:
        raise UnreadableError("its TextGrid is cut off or damaged") from error
    return read_tiers("a Praat TextGrid", tiers, chosen)


def _parse_tier(values: Iterator[str]) -> Tier:
    kind, name, _, _, count = [next(values) for _ in range(5)]
    has_intervals = kind == "IntervalTier"
    items = []
    for _ in range(int(count)):
        begins = number_to_seconds(float(next(values)))
        ends = number_to_seconds(float(next(values))) if has_intervals else begins
        items.append(RawWord(next(values).replace('""', '"'), begins, ends))
    return Tier(name.replace('""', '"'), items, is_coded=not has_intervals)
