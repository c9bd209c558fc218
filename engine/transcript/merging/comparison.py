"""Aligns the words of three versions: the one sent, the one returned, and the current transcript."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from engine.text.alignment import AlignedRun
from engine.transcript.features import Feature
from engine.transcript.merging.pseudonyms import PseudonymMap, Swaps
from engine.transcript.merging.versions import (
    Version,
    align_versions,
    corresponding_index,
    text_of,
    words_in_range,
    words_of,
)
from engine.transcript.model import Turn


class ChangedRegion(NamedTuple):
    """A passage that the colleague changed, as word ranges in the transcript and the returned version."""

    ours: range
    theirs: range
    is_conflict: bool
    swaps: Swaps


class KeptWord(NamedTuple):
    """The index in each version of a word that nobody changed."""

    theirs: int
    sent: int
    ours: int


class _Difference(NamedTuple):
    sent: range
    growth: int
    is_theirs: bool
    swaps: Swaps
    """If this is not empty, the only difference is that the export had pseudonyms for these names."""


class Comparison:
    """The three-way alignment. Its word indices stay valid when turns are split or relabelled."""

    def __init__(
        self,
        turns: Sequence[Turn],
        features: Set[Feature],
        sent: Version,
        returned: Version,
        pseudonym_map: PseudonymMap,
        untracked_author: str,
    ) -> None:
        """`features` are the features that were switched on for the export."""
        self.features, self.sent, self.returned = features, sent, returned
        self.pseudonym_map, self.untracked_author = pseudonym_map, untracked_author
        ours = words_of(turns, features)
        self._sent_to_ours = align_versions(sent.words, ours)
        self.sent_to_returned = align_versions(sent.words, returned.words)
        self._returned_to_sent = [AlignedRun(it.second, it.first, it.is_same) for it in self.sent_to_returned]
        in_ours, in_theirs = map(_matching_word_indices, (self._sent_to_ours, self.sent_to_returned))
        differences = [_difference(it, True, []) for it in self.sent_to_returned if not it.is_same]
        for it in (run for run in self._sent_to_ours if not run.is_same):
            texts = text_of(words_in_range(sent.words, it.first)), text_of(words_in_range(ours, it.second))
            differences.append(_difference(it, False, swaps := pseudonym_map.learn(*texts)))
            if swaps:
                in_ours[it.first.start] = it.second.start
        self.regions = list(_changed_regions(differences))
        reworded = {index for region in self.regions for index in region.theirs}
        self.kept = [
            KeptWord(index, at, in_ours[at])
            for at, index in in_theirs.items()
            if at in in_ours and index not in reworded
        ]
        self._own_speakers: defaultdict[str | None, Counter[str | None]] = defaultdict(Counter)
        """For each speaker of the export, the speakers that the same words have in the transcript."""
        for at, own in in_ours.items():
            self._own_speakers[sent.words[at].speaker][ours[own].speaker] += 1

    def real_speaker(self, name: str | None) -> str | None:
        """The transcript's name for a speaker of the Word file, who may have a pseudonym there."""
        if name and name in self.pseudonym_map and (names := self._own_speakers.get(name)):
            return names.most_common(1)[0][0]
        return name and self.pseudonym_map.with_real_names(name)

    def own_index(self, returned_index: int) -> int:
        """Maps a word's index in the returned version to its index in the transcript."""
        sent_index = corresponding_index(self._returned_to_sent, returned_index)
        return corresponding_index(self._sent_to_ours, sent_index)

    def author_above(self, returned_index: int) -> str:
        """Returns who changed the speaker label, heading or break before a returned word's paragraph."""
        words, at = self.returned.words, min(returned_index, len(self.returned.words) - 1)
        while at > 0 and words[at].gap != "\n":
            at -= 1
        return (words and words[at].author_above) or self.untracked_author


def _difference(run: AlignedRun, is_theirs: bool, swaps: Swaps) -> _Difference:
    return _Difference(run.first, len(run.second) - len(run.first), is_theirs, swaps)


def _changed_regions(differences: Sequence[_Difference]) -> Iterator[ChangedRegion]:
    own_shift = their_shift = 0
    for cluster in _group_overlapping(differences):
        start, stop = cluster[0].sent.start, max(item.sent.stop for item in cluster)
        own = [item for item in cluster if not item.is_theirs]
        own_start, their_start = start + own_shift, start + their_shift
        own_shift += sum(item.growth for item in own)
        their_shift += sum(item.growth for item in cluster if item.is_theirs)
        if len(own) < len(cluster):
            yield ChangedRegion(
                range(own_start, stop + own_shift),
                range(their_start, stop + their_shift),
                any(not item.swaps for item in own),
                [swap for item in own for swap in item.swaps],
            )


def _group_overlapping(differences: Sequence[_Difference]) -> list[list[_Difference]]:
    """Groups the differences that share a word, or that add words at the same place."""
    clusters: list[list[_Difference]] = []
    reached = -1
    for item in sorted(differences, key=lambda item: (item.sent.start, item.sent.stop)):
        adds_there = clusters and not item.sent and clusters[-1][-1].sent.start == item.sent.start
        if item.sent.start < reached or adds_there:
            clusters[-1].append(item)
        else:
            clusters.append([item])
        reached = max(reached, item.sent.stop)
    return clusters


def _matching_word_indices(runs: Sequence[AlignedRun]) -> dict[int, int]:
    return {at: other for it in runs if it.is_same for at, other in zip(it.first, it.second, strict=True)}
