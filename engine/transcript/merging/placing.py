"""Converts changes in a turn's exported text into suggestions and checks on its source text.

An edit covers whole words with their marks, and fully contains any suggestion that it overlaps. The edit
hides those suggestions, and rejecting it brings them back unchanged.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from engine.text.words import TOKEN
from engine.transcript.blocks import join, split_block
from engine.transcript.checks import Check, CheckKind, in_reading_order
from engine.transcript.features import Feature
from engine.transcript.model import Comment, Turn
from engine.transcript.revisions import MERGE_RISK
from engine.transcript.suggestion import State, Suggestion, sort_one_per_slot
from engine.transcript.view import render


class Rewording(NamedTuple):
    """Someone replaced the shown text from `start` to `end` with `text`."""

    start: int
    end: int
    text: str
    author: str
    is_conflict: bool = False


@dataclass
class _RewordingGroup:
    """The rewordings that become one edit, and the range of source text that the edit replaces."""

    start: int
    end: int
    rewordings: list[Rewording]


class ShownTurn:
    """A turn with its exported text. It maps changes in that text back to the source text."""

    def __init__(self, turn: Turn, features: Set[Feature]) -> None:
        self._turn, self._block = turn, join(turn.blocks)
        self._view = render(self._block, features)
        self.text = self._view.text
        words = [self.source_range(*token.span()) for token in TOKEN.finditer(self.text)]
        self._starts = sorted([0, *(start for start, _ in words)])
        self._ends = sorted([*(end for _, end in words), len(self._block.text)])
        live = (item for item in self._block.suggestions if item.state is not State.REJECTED)
        self._word_suggestions = [item for item in live if item.replaces_words]

    def source_range(self, start: int, end: int) -> tuple[int, int]:
        """Converts a range of the exported text to a range of the source text."""
        low, high = self._view.source_span(start, end)
        return max(min(low, high), 0), high

    def with_changes(self, rewordings: Iterable[Rewording], comments: Iterable[Comment]) -> Turn:
        """Returns the turn with an edit for each rewording, a check for each conflict, and the comments."""
        block, edits, checks = self._block, list[Suggestion](), list[Check]()
        for group in self._group_rewordings(rewordings):
            edit = self._make_edit(group)
            if edit.with_start_and_state(edit.start, State.REJECTED) in block.suggestions:
                continue  # The user already rejected this edit after an earlier merge.
            if any(item.is_conflict for item in group.rewordings) and edit.original and edit.proposed:
                about = edit.start, edit.end, CheckKind.WORD, MERGE_RISK
                checks.append(Check(*about, heard=edit.proposed, author=edit.author))
            else:
                edits.append(edit)
        whole = replace(
            block,
            suggestions=sort_one_per_slot((*block.suggestions, *edits)),
            checks=in_reading_order(dict.fromkeys((*block.checks, *checks))) if checks else block.checks,
            comments=tuple(sorted((*block.comments, *comments), key=lambda item: (item.start, item.end))),
        )
        if whole == block:
            return self._turn
        passages: list[Suggestion | Check | Comment] = [*edits, *checks, *whole.comments]
        unsplittable_ranges = [(item.start, item.end) for item in passages]
        edges = accumulate(len(item.text) for item in self._turn.blocks[:-1])
        kept = [edge for edge in edges if not any(start < edge < end for start, end in unsplittable_ranges)]
        return replace(self._turn, blocks=split_block(whole, kept))

    def _group_rewordings(self, rewordings: Iterable[Rewording]) -> list[_RewordingGroup]:
        groups: list[_RewordingGroup] = []
        for item in map(self._trim_unchanged_ends, sorted(rewordings)):
            if self.text[item.start : item.end] == item.text:
                continue
            group = self._widen_to_cover_rewordings(
                _RewordingGroup(*self._initial_source_range(item), [item])
            )
            while groups and groups[-1].end > group.start:
                last = groups.pop()
                start, end = min(last.start, group.start), max(last.end, group.end)
                group = self._widen_to_cover_rewordings(
                    _RewordingGroup(start, end, last.rewordings + group.rewordings)
                )
            groups.append(group)
        return groups

    def _trim_unchanged_ends(self, item: Rewording) -> Rewording:
        """Trims the unchanged words from both ends of a rewording."""
        old, new = self.text[item.start : item.end], item.text
        head = Prefix.similarity(old, new)
        while head and not old[head - 1].isspace():
            head -= 1
        is_deletion = old[head:].endswith(new[head:]) and head < len(old)
        tail = Postfix.similarity(old[head:], new[head:])
        while tail and not (old[-tail].isspace() or (is_deletion and old[-tail - 1].isspace())):
            tail -= 1
        return item._replace(start=item.start + head, end=item.end - tail, text=new[head : len(new) - tail])

    def _initial_source_range(self, item: Rewording) -> tuple[int, int]:
        """Returns the source range of the changed words or, for a pure insertion, of a neighbouring word."""
        text, start, end = self.text, item.start, item.end
        has_words = bool(text[start:end].strip())
        opens_word = start < len(text) and not text[start].isspace() and not text[start - 1 : start].strip()
        takes_gap = has_words and end < len(text) and text[end - 1].isspace()
        if opens_word and takes_gap and not (item.text or item.is_conflict):
            return self.source_range(start, end)[0], self.source_range(end, end + 1)[0]
        closes_paragraph = text[end : end + 1] in ("", "\n")
        if has_words and closes_paragraph and text[start] == " " and not (item.text or item.is_conflict):
            return self._view.source_offset(start), self.source_range(start, end)[1]
        if not opens_word:
            start = len(text[:start].rstrip())
            while start and not text[start - 1].isspace():
                start -= 1
        if (end == start or text[end - 1].isspace()) and (word := TOKEN.search(text, end)):
            end = word.end()
        return self.source_range(start, end) if start < end else (0, len(self._block.text))

    def _widen_to_cover_rewordings(self, group: _RewordingGroup) -> _RewordingGroup:
        """Widens the range word by word until it covers the rewordings and splits no other suggestion."""
        start, end, length = group.start, group.end, len(self._block.text)
        while (start, end) != (0, length):
            edit = self._make_edit(_RewordingGroup(start, end, group.rewordings))
            low, high = self._shown_range(edit)
            near = [item for item in self._word_suggestions if item.start <= end and start <= item.end]
            needs_left = low > group.rewordings[0].start or any(
                _straddles_edit_start(it, edit) for it in near
            )
            needs_right = high < group.rewordings[-1].end or any(_straddles_edit_end(it, edit) for it in near)
            # Widen the range if it is empty. Also widen it if an earlier edit has exactly the same range,
            # since this edit would then overwrite that one.
            needs_either = start == end or any(item.order == edit.order for item in near)
            if start and (needs_left or (needs_either and end == length)):
                start = self._starts[bisect_left(self._starts, start) - 1]
            elif end < length and (needs_right or needs_either):
                end = self._ends[bisect_right(self._ends, end)]
            else:
                break
        return _RewordingGroup(start, end, group.rewordings)

    def _make_edit(self, group: _RewordingGroup) -> Suggestion:
        first, last = group.rewordings[0], group.rewordings[-1]
        author = ", ".join(dict.fromkeys(item.author for item in group.rewordings))
        original = self._block.text[group.start : group.end]
        edit = Suggestion(Feature.EDITS, group.start, original, "", 1.0, author=author)
        # Try a pure deletion first. Unlike other edits, it also hides the space after the words.
        if first is last and not first.text and self._shown_range(edit) == (first.start, first.end):
            return edit
        low, high = self._shown_range(replace(edit, proposed=" "))
        return replace(edit, proposed="".join(self._reworded_pieces(low, high, group.rewordings)))

    def _reworded_pieces(self, start: int, end: int, rewordings: Sequence[Rewording]) -> Iterator[str]:
        for item in rewordings:
            yield self.text[start : item.start] + item.text
            start = item.end
        yield self.text[start:end]

    def _shown_range(self, edit: Suggestion) -> tuple[int, int]:
        """Returns the range of the exported text that this edit would replace."""
        spans = self._view.spans
        first = last = bisect_left(spans, edit.order, key=lambda span: span.suggestion.order)
        while last < len(spans) and edit.masks(spans[last].suggestion):
            last += 1

        def shift(count: int) -> int:
            return spans[count - 1].end - spans[count - 1].suggestion.end if count else 0

        return edit.start + shift(first), edit.end + shift(last)


def _straddles_edit_start(other: Suggestion, edit: Suggestion) -> bool:
    return other.order < edit.order and other.start <= edit.start < other.end


def _straddles_edit_end(other: Suggestion, edit: Suggestion) -> bool:
    """Whether `other` extends past the edit's end, or hides a space there that the edit would reveal."""
    hides_space = (
        other.end == edit.end and bool(edit.proposed) and not (other.proposed or other.takes_gap_before)
    )
    return other.start < edit.end and (edit.end < other.end or hides_space)
