"""Chooses the pending suggestions that a Word export tracks, and groups them into changes of whole words."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

import regex

from engine.formats.options import ExportOptions
from engine.formats.writers.turns import RenderedTurn
from engine.text.alignment import unchanged_ends
from engine.text.words import end_of_match, next_word_start, start_of_match
from engine.transcript.checking import open_checks
from engine.transcript.checks import LIKELY_RISK, CheckKind
from engine.transcript.features import Feature, Slot
from engine.transcript.model import Block
from engine.transcript.suggestion import State
from engine.transcript.view import Span, text_if_rejected

_IN_WORD = regex.compile(r"[\w'’-]")
_LETTERS_AFTER = regex.compile(rf"{_IN_WORD.pattern}*")
_LETTERS_BEFORE = regex.compile(rf"(?r){_IN_WORD.pattern}*")


class TrackedChange(NamedTuple):
    """A Word tracked change: `old` is deleted, and the exported text from `start` to `end` is inserted."""

    start: int
    end: int
    old: str
    author: str | None
    """The change's author, if it was merged from a Word file."""
    is_consequence: bool
    """Whether the change is a consequence of the previous one, like the capital after a new period."""


def tracked_changes(turn: RenderedTurn, options: ExportOptions) -> list[TrackedChange]:
    """Returns the turn's changes in order. None of them begins or ends inside a word."""
    if not options.track_changes:
        return []
    spans = [span for span in turn.view.spans if span.suggestion.state is State.PENDING]
    applied: Set[Feature] = frozenset()
    if options.track_checks:
        spans = list(_spans_worth_review(spans, turn, options.features))
        applied = {feature for feature in options.features if feature.slot is not Slot.WORDS}
    changes = (_change_for_span(span, turn.block, applied) for span in spans)
    return _join_adjacent_changes(
        _widen_to_whole_words(_join_adjacent_changes(changes, turn), turn.view.text), turn
    )


def _change_for_span(span: Span, block: Block, applied: Set[Feature]) -> TrackedChange:
    item = span.suggestion
    is_consequence = item.cause is not None and not item.is_opener
    old = text_if_rejected(block, span.index, applied)
    head, tail = unchanged_ends(old, item.proposed) if item.feature is Feature.EDITS else (0, 0)
    return TrackedChange(
        span.start + head, span.end - tail, old[head : len(old) - tail], item.author, is_consequence
    )


def _spans_worth_review(spans: Sequence[Span], turn: RenderedTurn, features: Set[Feature]) -> Iterator[Span]:
    """Yields the suggestions that change words or are flagged for review, and the capitals they cause."""
    text, checked_offsets, next_words = turn.block.text, set[int](), set[int]()
    for check in open_checks(turn.block, features, LIKELY_RISK):
        if check.kind is CheckKind.SENTENCE:
            following = next_word_start(text, check.end) or len(text)
            checked_offsets.update(range(check.end, following))
            next_words.add(following)
        elif check.kind is CheckKind.WORD:
            checked_offsets.update(range(check.start, check.end))
    for span in spans:
        item = span.suggestion
        is_consequence = item.cause is not None and (
            item.cause.slot is Slot.WORDS or item.start in next_words
        )
        # Include a mark inserted at the text's end or between unspaced words, where the gap is empty.
        has_check = item.start in checked_offsets or (item.start in next_words and not item.original)
        if item.replaces_words or is_consequence or has_check:
            yield span


def _widen_to_whole_words(changes: Sequence[TrackedChange], text: str) -> Iterator[TrackedChange]:
    """Widens each change that starts or ends inside a word to the whole word, but not into another change."""
    done = 0
    limits = [*(change.start for change in changes[1:]), len(text)]
    for (start, end, old, author, is_consequence), limit in zip(changes, limits, strict=False):
        low, high, sides = start, end, (old, text[start:end])
        if any(_IN_WORD.match(side + text[end : end + 1]) for side in sides):
            low = start_of_match(_LETTERS_BEFORE, text, start, done)
        if any(_IN_WORD.match((text[start - 1 : start] + side)[-1:]) for side in sides):
            high = end_of_match(_LETTERS_AFTER, text, end, limit)
        yield TrackedChange(low, high, text[low:start] + old + text[end:high], author, is_consequence)
        done = high


def _join_adjacent_changes(changes: Iterable[TrackedChange], turn: RenderedTurn) -> list[TrackedChange]:
    """Joins changes that touch, and those separated by one space if the second results from the first.

    Changes are never joined across a paragraph break or a timestamp.
    """
    stamps = [stamp.offset for stamp in turn.stamps]
    joined: list[TrackedChange] = []
    for change in changes:
        if joined:
            last = joined[-1]
            gap = turn.view.text[last.end : change.start]
            has_break_between = bisect_right(stamps, last.start) < bisect_right(stamps, change.start)
            has_break_between |= "\n" in last.old + change.old + turn.view.text[last.start : change.end]
            if (
                not has_break_between
                and last.author == change.author
                and (not gap or (change.is_consequence and gap == " "))
            ):
                joined[-1] = last._replace(end=change.end, old=last.old + gap + change.old)
                continue
        joined.append(change)
    return joined
