"""A block's text with its suggestions applied, as the window shows it and exports write it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Final

from engine.text.alignment import has_same_words, unchanged_ends
from engine.text.words import change_initial_case, is_web_or_email_address
from engine.transcript.features import ALL_FEATURES, Feature, Slot
from engine.transcript.model import Block
from engine.transcript.suggestion import State, Suggestion

# Looking up an enum's member inside the loops below would double their time.
_PENDING, _ACCEPTED, _WORDS = State.PENDING, State.ACCEPTED, Slot.WORDS
_EDITS, _DASHES = Feature.EDITS, Feature.DASHES
_SPACES_AND_MARKS = " \n.,?"


@dataclass(slots=True, unsafe_hash=True)
class Span:
    """Where a suggestion lies in a view. A pending replacement has two spans: old words, then new."""

    start: Final[int]
    end: Final[int]
    index: Final[int]
    """The suggestion's index in the block."""
    suggestion: Final[Suggestion]
    """The suggestion as it is shown. With `questions` off, a question mark has become a period."""
    struck: Final[bool] = False
    """Whether the span shows the original text struck out, because the suggestion would remove it."""
    spaces: Final[tuple[int, ...]] = ()
    """The source offsets within struck-out words at which a suggested space is shown."""
    margins: Final[tuple[int, int]] = (0, 0)
    """On an edit that deletes no word: how many characters at each end of the span are unchanged."""

    @property
    def highlighted(self) -> tuple[int, int]:
        """The start and end offset of the part of the span to highlight."""
        return self.start + self.margins[0], self.end - self.margins[1]


@dataclass(frozen=True, slots=True)
class View:
    text: str
    spans: tuple[Span, ...]

    def view_offset(self, offset: int) -> int:
        """Converts an offset in the block's source text to an offset in this view.

        If a suggestion inserts text at that offset, the result is just after the inserted text. An offset
        inside replaced words maps to the end of the new words.
        """
        index = bisect_left(self.spans, offset + 1, key=lambda span: span.suggestion.start) - 1
        if index < 0:
            return offset
        span = self.spans[index]
        if offset >= span.suggestion.end:
            return span.end + offset - span.suggestion.end
        if span.suggestion.replaces_words and span.suggestion.proposed:
            if index and self.spans[index - 1].index == span.index:
                span = self.spans[index - 1]
            elif offset > span.suggestion.start:
                return span.end
        return min(span.start + offset - span.suggestion.start + bisect_right(span.spaces, offset), span.end)

    def view_range(self, start: int, end: int) -> tuple[int, int]:
        """Maps a range of the block's source text to this view, including any words that replace it."""
        first, last = (self._rewording_over(offset) for offset in (start, end - 1))
        low = first.start if first else self.view_offset(start)
        return low, max(last.end if last else self.view_offset(end - 1) + 1, low)

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Map a range of this view to the source text, the reverse of `view_range`.

        Removed words at either edge are left out, and replaced words are included whole.
        """
        index = bisect_right(self.spans, start, key=lambda span: span.start) - 1
        first = self.spans[index] if index >= 0 else None
        if first and first.suggestion.feature.rewords and start < first.end:
            return first.suggestion.start, self.source_offset(end)
        return self.source_offset(start + 1) - 1, self.source_offset(end)

    def _rewording_over(self, offset: int) -> Span | None:
        index = bisect_right(self.spans, offset, key=lambda span: span.suggestion.start) - 1
        span = self.spans[index] if index >= 0 else None
        return span if span and span.suggestion.feature.rewords and offset < span.suggestion.end else None

    def source_offset(self, offset: int) -> int:
        """Maps an offset in this view to the block's source text."""
        index = bisect_left(self.spans, offset, key=lambda span: span.start) - 1
        if index < 0:
            return offset
        span = self.spans[index]
        if offset >= span.end:
            return span.suggestion.end + offset - span.end
        if span.suggestion.replaces_words and not span.struck:
            return span.suggestion.end
        source_offset = span.suggestion.start + offset - span.start
        for space in span.spaces:
            if space < source_offset:
                source_offset -= 1
        return min(source_offset, span.suggestion.end)


def render(block: Block, features: Set[Feature] = ALL_FEATURES, *, keep_struck: bool = False) -> View:
    """Apply the accepted suggestions, and the pending ones of `features`.

    With `keep_struck`, what a pending suggestion would take out stays in the text, in a struck span.
    """
    parts: list[str] = []
    spans: list[Span] = []
    done = length = 0
    for index, suggestion in suggestions_in_effect(block, features):
        start = length + suggestion.start - done
        parts.append(block.text[done : suggestion.start])
        done, shown = suggestion.end, suggestion.proposed
        if keep_struck and suggestion.state is _PENDING and (not shown or suggestion.feature.slot is _WORDS):
            if margins := _margins_of_edit_without_deletion(block, index, features):
                parts.append(shown)
                spans.append(Span(start, length := start + len(shown), index, suggestion, margins=margins))
                continue
            struck, spaces = _struck_text(block, index, features)
            parts.append(struck)
            spans.append(Span(start, length := start + len(struck), index, suggestion, True, spaces))
            if not shown:
                continue
            start = length
        parts.append(shown)
        spans.append(Span(start, length := start + len(shown), index, suggestion))
    return View("".join(parts) + block.text[done:], tuple(spans))


def shown_text(block: Block, features: Set[Feature]) -> str:
    """Returns `render(block, features, keep_struck=True).text`, but faster, since it builds no spans."""
    text, parts, done = block.text, [], 0
    for index, suggestion in suggestions_in_effect(block, features):
        shown = suggestion.proposed
        is_struck = suggestion.state is _PENDING and (not shown or suggestion.feature.slot is _WORDS)
        if is_struck and not _margins_of_edit_without_deletion(block, index, features):
            shown = _struck_text(block, index, features)[0] + shown
        parts.append(text[done : suggestion.start] + shown)
        done = suggestion.start + len(suggestion.original)
    return "".join(parts) + text[done:]


def is_emptied(block: Block, features: Set[Feature]) -> bool:
    """Whether removals leave the block with no words, as when its whole text is "Um."."""
    # A turn that someone added in Word has no text of its own, and is gone once that edit is rejected.
    done, removes = 0, not block.text and any(item.feature is _EDITS for item in block.suggestions)
    for _, item in suggestions_in_effect(block, features):
        if (block.text[done : item.start] + item.proposed).strip(_SPACES_AND_MARKS):
            return False
        done, removes = item.end, removes or item.is_removal or item.feature is _EDITS
    return removes and not block.text[done:].strip(_SPACES_AND_MARKS)


def text_if_rejected(block: Block, index: int, features: Set[Feature]) -> str:
    """The text that rejecting a suggestion restores, with the suggestions that it masks applied."""
    change = block.suggestions[index]
    if not change.replaces_words:
        return change.original
    last = bisect_left(block.suggestions, change.end + 1, key=lambda item: item.start)
    masked = (item for item in block.suggestions[index + 1 : last] if change.masks(item))
    moved = (item.with_start_and_state(item.start - change.start, item.state) for item in masked)
    return render(Block(change.original, tuple(moved)), features).text


def _margins_of_edit_without_deletion(
    block: Block, index: int, features: Set[Feature]
) -> tuple[int, int] | None:
    """Returns the lengths of an edit's unchanged start and end, or None unless it keeps all its words.

    Such an edit is not struck out. It is stored with a neighbouring word, as "boat" to "old boat", and only
    "old" is highlighted. If the edit only deletes a mark, its whole word is highlighted.
    """
    edit = block.suggestions[index]
    if edit.feature is not _EDITS:
        return None
    old = text_if_rejected(block, index, features)
    head, tail = unchanged_ends(old, edit.proposed)
    adds = head + tail < len(edit.proposed)
    if edit.proposed and has_same_words(old, edit.proposed):
        return (head, tail) if adds else (0, 0)
    return (head, tail) if adds and not old[head : len(old) - tail].strip() else None


def _struck_text(block: Block, index: int, features: Set[Feature]) -> tuple[str, tuple[int, ...]]:
    """Returns the text to strike out for a pending suggestion, and the source offsets of spaces added to it.

    Suggested spaces between the struck words are shown, to keep those words readable. A replacement also gets
    a space between its old words and its new ones.
    """
    removal, spaces = block.suggestions[index], []
    if removal.feature.slot is not _WORDS:
        return removal.original, ()
    for later in range(index + 1, len(block.suggestions)):
        item = block.suggestions[later]
        is_next = item.feature.slot is _WORDS and item.start >= removal.end and as_shown_with(item, features)
        if item.start > removal.end or is_next:
            break
        if (
            item.proposed.isspace()
            and not item.original
            and removal.masks(item)
            and as_shown_with(item, features)
        ):
            spaces.append(item.start)
    edges = pairwise((removal.start, *spaces, removal.end))
    struck = " ".join(block.text[start:end] for start, end in edges)
    if removal.feature.rewords and removal.proposed and struck:
        struck += " "
    return struck, tuple(spaces)


def suggestions_in_effect(block: Block, features: Set[Feature]) -> Iterator[tuple[int, Suggestion]]:
    """Yields each suggestion that affects the shown text, with its index. These suggestions never overlap."""
    removal: Suggestion | None = None
    dash: Suggestion | None = None
    for index, stored in enumerate(block.suggestions):
        state = stored.state
        plain = state is _ACCEPTED or (state is _PENDING and stored.feature in features and not stored.cause)
        suggestion = stored if plain else as_shown_with(stored, features)
        if suggestion is None or (removal is not None and removal.masks(suggestion)):
            continue
        if suggestion.feature.slot is _WORDS:
            removal = suggestion
            if suggestion.feature.rewords and suggestion.proposed and suggestion.feature is not _EDITS:
                suggestion = _replacement_with_case(block, index, features)
        elif suggestion.feature is _DASHES:
            dash = suggestion
        elif dash is not None and dash.masks(suggestion):
            continue
        yield index, suggestion


def _replacement_with_case(block: Block, index: int, features: Set[Feature]) -> Suggestion:
    """Copy a replacement, giving it the capital that is suggested for the first letter that it replaces."""
    item = block.suggestions[index]
    if is_web_or_email_address(item.proposed):
        return item
    for under in block.suggestions[index + 1 : index + 4]:
        is_first = under.start < item.end and not any(map(str.isalnum, block.text[item.start : under.start]))
        if is_first and under.feature.slot is Slot.LETTERS and as_shown_with(under, features):
            upper = under.proposed[:1].isupper()
            if upper or not item.before_name:
                return replace(item, proposed=change_initial_case(item.proposed, upper))
    return item


def as_shown_with(suggestion: Suggestion, features: Set[Feature]) -> Suggestion | None:
    """The suggestion as it is shown with these features on, or None if it is rejected or switched off."""
    if suggestion.state is not _PENDING:
        return suggestion if suggestion.state is _ACCEPTED else None
    if suggestion.feature in features or suggestion.feature is _EDITS:
        cause = suggestion.cause
        return suggestion if cause is None or cause in features or cause.fallback in features else None
    fallback = suggestion.fallback
    return suggestion.as_feature(fallback) if fallback and fallback in features else None
