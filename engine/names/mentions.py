"""Finds the listed names in a transcript's speech, and applies the user's decisions on each occurrence."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import accumulate, groupby

from rapidfuzz import fuzz

from engine.names.matching import Mention, NameMatcher, outermost_mentions
from engine.names.spellings import folded
from engine.transcript.blocks import join
from engine.transcript.features import ALL_FEATURES, DEFAULT_FEATURES, Feature
from engine.transcript.model import Block, NameDecision, Transcript, Turn
from engine.transcript.view import View, render

_MIN_SIMILARITY = 50


class SpeakerRun:
    """One speaker's consecutive turns, joined into one block, since a name can be split across them."""

    def __init__(self, first: int, turns: Sequence[Turn]) -> None:
        self.first, self.turns = first, turns
        self.blocks = [join(turn.blocks) for turn in turns]
        self.whole = join(part for block in self.blocks for part in (block, Block("\n")))
        self.starts = [0, *accumulate(len(block.text) + 1 for block in self.blocks)]

    def mentions(self, names: NameMatcher, features: Set[Feature]) -> list[Mention]:
        """Returns the mentions, with offsets in `self.whole`.

        The text is searched both with and without its suggestions applied, since an export can contain
        either.
        """
        whole = self.whole
        feature_sets = {frozenset(), frozenset(features), DEFAULT_FEATURES, ALL_FEATURES}
        views = {view.text: view for view in (render(whole, on) for on in feature_sets if whole.suggestions)}
        views.pop(whole.text, None)
        found = names.mentions(whole.text)
        for view in views.values():
            for item in names.mentions(view.text):
                found.append(_map_to_stored_text(item, view, names))
        gaps = {item.start for item in whole.suggestions if not item.original and item.proposed.isspace()}
        return [
            replace(item, is_apart=True) if item.start in gaps or item.end in gaps else item
            for item in outermost_mentions((*found, *self.decided_mentions()))
        ]

    def split_span_by_turn(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """Splits a span of `self.whole` by turn, yielding (turn's index in the run, start, end)."""
        while start < end:
            index = bisect_right(self.starts, start) - 1
            if start < (stop := min(end, self.starts[index + 1] - 1)):
                yield index, start - self.starts[index], stop - self.starts[index]
            start = self.starts[index + 1]

    def decided_mentions(self) -> list[Mention]:
        """Returns the user's keep-or-replace decisions as mentions, rejoining any split across two blocks."""
        text, found = self.whole.text, list[Mention]()
        for item in self.whole.names:
            if not decision_still_applies(item, text):
                continue
            if (
                found
                and item.stand_in == found[-1].pseudonym
                and not text[found[-1].end : item.start].strip()
            ):
                found[-1] = replace(found[-1], end=item.end)
            else:
                found.append(Mention(item.start, item.end, item.stand_in, is_decided=True))
        return found


def speaker_runs(transcript: Transcript) -> Iterator[SpeakerRun]:
    first = 0
    for _, group in groupby(transcript.turns, key=lambda turn: turn.speaker):
        yield (run := SpeakerRun(first, list(group)))
        first += len(run.turns)


def _map_to_stored_text(mention: Mention, view: View, names: NameMatcher) -> Mention:
    """Maps a mention in the rendered text to offsets in the stored text.

    If the mention is part of a suggested replacement, it is widened to cover the whole replacement.
    """
    start, end = view.source_span(mention.start, mention.end)
    low, high = view.view_range(start, end)
    before, after = view.text[low : mention.start], view.text[mention.end : high]
    pseudonym = mention.pseudonym and names.replace_in_title(
        before
    ) + mention.pseudonym + names.replace_in_title(after)
    return replace(mention, start=start, end=end, pseudonym=pseudonym)


def decision_still_applies(decision: NameDecision, text: str) -> bool:
    """Whether the user's decision on a name still applies after the text has been edited.

    A decision to keep needs the same name at that place. A decision to replace needs only a similar spelling.
    """
    was, now = folded(decision.name), folded(text[decision.start : decision.end])
    if decision.stand_in is None or not now:
        return was == now
    return now in was or fuzz.ratio(was, now) >= _MIN_SIMILARITY
