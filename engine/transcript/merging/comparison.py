"""Aligns the words of three versions: the one sent, the one returned, and the current transcript.

The sent version is the export that a colleague got. The returned version is that export with their changes.
"""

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

    current: range
    returned: range
    is_conflict: bool
    swaps: Swaps


class UnchangedWord(NamedTuple):
    """The index in each version of a word that nobody changed."""

    returned: int
    sent: int
    current: int


class _Difference(NamedTuple):
    """A range of sent words that the user or the colleague changed. `growth` is the gain in word count."""

    sent: range
    growth: int
    is_by_colleague: bool
    swaps: Swaps
    """If this is not empty, the only difference is that the export had pseudonyms for these names."""


class Comparison:
    """The alignment of the three versions. Splitting or relabelling turns keeps its word indices valid."""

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
        current_words = words_of(turns, features)
        self._sent_to_current = align_versions(sent.words, current_words)
        self.sent_to_returned = align_versions(sent.words, returned.words)
        self._returned_to_sent = [AlignedRun(it.second, it.first, it.is_same) for it in self.sent_to_returned]
        current_index_of, returned_index_of = map(
            _matching_word_indices, (self._sent_to_current, self.sent_to_returned)
        )
        differences = [_difference(it, True, []) for it in self.sent_to_returned if not it.is_same]
        for it in (run for run in self._sent_to_current if not run.is_same):
            texts = (
                text_of(words_in_range(sent.words, it.first)),
                text_of(words_in_range(current_words, it.second)),
            )
            differences.append(_difference(it, False, swaps := pseudonym_map.learn(*texts)))
            if swaps:
                current_index_of[it.first.start] = it.second.start
        self.regions = list(_changed_regions(differences))
        reworded = {index for region in self.regions for index in region.returned}
        self.unchanged_words = [
            UnchangedWord(index, sent_index, current_index_of[sent_index])
            for sent_index, index in returned_index_of.items()
            if sent_index in current_index_of and index not in reworded
        ]
        self._current_speakers: defaultdict[str | None, Counter[str | None]] = defaultdict(Counter)
        """For each speaker of the export, the speakers that the same words have in the transcript."""
        for sent_index, current_index in current_index_of.items():
            self._current_speakers[sent.words[sent_index].speaker][current_words[current_index].speaker] += 1

    def real_speaker_name(self, name: str | None) -> str | None:
        """Converts a speaker's name in the Word file, which may be a pseudonym, to the transcript's name."""
        if name and name in self.pseudonym_map and (names := self._current_speakers.get(name)):
            return names.most_common(1)[0][0]
        return name and self.pseudonym_map.with_real_names(name)

    def transcript_index(self, returned_index: int) -> int:
        """Converts a word's index in the returned version to its index in the current transcript."""
        sent_index = corresponding_index(self._returned_to_sent, returned_index)
        return corresponding_index(self._sent_to_current, sent_index)

    def author_of_change_above(self, returned_index: int) -> str:
        """Returns who changed the speaker label, heading or turn break above a word's paragraph.

        `returned_index` is the word's index in the returned version.
        """
        words, at = self.returned.words, min(returned_index, len(self.returned.words) - 1)
        while at > 0 and words[at].gap != "\n":
            at -= 1
        return (words and words[at].author_above) or self.untracked_author


def _difference(run: AlignedRun, is_by_colleague: bool, swaps: Swaps) -> _Difference:
    return _Difference(run.first, len(run.second) - len(run.first), is_by_colleague, swaps)


def _changed_regions(differences: Sequence[_Difference]) -> Iterator[ChangedRegion]:
    """Yields a region for each group of overlapping differences that includes one by the colleague."""
    current_shift = returned_shift = 0
    for cluster in _group_overlapping(differences):
        start, stop = cluster[0].sent.start, max(item.sent.stop for item in cluster)
        by_user = [item for item in cluster if not item.is_by_colleague]
        current_start, returned_start = start + current_shift, start + returned_shift
        current_shift += sum(item.growth for item in by_user)
        returned_shift += sum(item.growth for item in cluster if item.is_by_colleague)
        if len(by_user) < len(cluster):
            yield ChangedRegion(
                range(current_start, stop + current_shift),
                range(returned_start, stop + returned_shift),
                any(not item.swaps for item in by_user),
                [swap for item in by_user for swap in item.swaps],
            )


def _group_overlapping(differences: Sequence[_Difference]) -> list[list[_Difference]]:
    """Groups the differences that share a word, or that add words at the same place."""
    clusters: list[list[_Difference]] = []
    reached = -1
    for item in sorted(differences, key=lambda item: (item.sent.start, item.sent.stop)):
        inserts_at_same_place = clusters and not item.sent and clusters[-1][-1].sent.start == item.sent.start
        if item.sent.start < reached or inserts_at_same_place:
            clusters[-1].append(item)
        else:
            clusters.append([item])
        reached = max(reached, item.sent.stop)
    return clusters


def _matching_word_indices(runs: Sequence[AlignedRun]) -> dict[int, int]:
    return {at: other for it in runs if it.is_same for at, other in zip(it.first, it.second, strict=True)}
