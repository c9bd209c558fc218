"""A second pass of forced alignment, for untimed words that have unmatched speech near their place."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from engine.arrays import Floats
from engine.audio.alignment.ctc import Fit, fit, force, greedy_words
from engine.audio.vad import FRAMES_PER_SECOND

_MOST_WORDS = 30
_REACH = 15 * FRAMES_PER_SECOND
"""How far from its place in the text's order a turn's speech is looked for."""
_NEIGHBOURS = 100

Fits = list[Fit | None]


def force_unclear_words(words: Sequence[str], fits: Fits, emissions: Floats) -> Fits:
    """Force a few unclear words between two clear ones onto the speech there, if it is about as long."""
    result = list(fits)
    for first, after in _runs([not _is_clear(word, found) for word, found in zip(words, fits, strict=True)]):
        left, right = fits[first - 1] if first else None, fits[after] if after < len(fits) else None
        if left and right and after - first <= _MOST_WORDS and not all(fits[first:after]):
            between, length = emissions[left.last + 1 : right.first], sum(map(len, words[first:after]))
            if length / 3 <= sum(len(word) for word, _, _ in greedy_words(between)) <= length * 2:
                result[first:after] = force(words[first:after], between, left.last + 1)
    return result


def recover_overlapped_words(
    words: Sequence[str], turns: Sequence[int], fits: Fits, emissions: Floats
) -> Fits:
    """Seek a turn's missing first or last words out of order, as turns overlap. `turns` has each word's."""
    result = list(fits)
    for first, after in _runs([found is None and turn + 1 for turn, found in zip(turns, fits, strict=True)]):
        before = [found for found in result[max(first - _NEIGHBOURS, 0) : first] if found]
        later = [found for found in result[after : after + _NEIGHBOURS] if found]
        opens = first == 0 or turns[first - 1] != turns[first]
        closes = after == len(words) or turns[after] != turns[first]
        if not (opens or closes) or after - first > _MOST_WORDS or not before:
            continue
        start = max(before[-1].last + 1 - (_REACH if opens else 0), 0)
        end = min(later[0].first if later and not closes else len(emissions), before[-1].last + _REACH)
        run = words[first:after]
        found = fit(run, _without(emissions[start:end], start, before + later), offset=start)
        if sum(each.matched for each in found if each) >= max(0.7 * sum(map(len, run)), 8):
            result[first:after] = found
    return result


def _is_clear(word: str, found: Fit | None) -> bool:
    return found is not None and found.matched >= max(0.6 * len(word), 2)


def _runs(keys: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The start and end of each run of one key other than 0."""
    for key, group in groupby(range(len(keys)), keys.__getitem__):
        if key:
            run = list(group)
            yield run[0], run[-1] + 1


def _without(emissions: Floats, offset: int, taken: Sequence[Fit]) -> Floats:
    """A copy in which the frames of other words are silent."""
    spare = emissions.copy()
    for found in taken:
        frames = slice(max(found.first - offset, 0), max(found.last + 1 - offset, 0))
        spare[frames], spare[frames, 0] = -99, 0
    return spare
