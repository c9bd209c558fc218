"""Applies edits of the shown text to a block's source text and suggestions.

A suggestion that an edit touches is settled: the text that the user sees there becomes source text. A pending
replacement shows both its old and its new words, and an edit there keeps only one of the two.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from engine.text.marks import SENTENCE_ENDS
from engine.transcript.anchors import Edit
from engine.transcript.blocks import shifted
from engine.transcript.capitals import update_next_capital
from engine.transcript.checks import Check, CheckKind, in_reading_order
from engine.transcript.draft import Draft
from engine.transcript.features import Feature
from engine.transcript.model import Block, Place
from engine.transcript.question_signs import update_signs_for_edit
from engine.transcript.suggestion import CHOICES, State, Suggestion, sort_one_per_slot
from engine.transcript.view import Span, View

_REJECTABLE = CHOICES | {"'": Feature.APOSTROPHES, "’": Feature.APOSTROPHES}
_MAX_SPANS_AT_OFFSET = 6
"""The most suggestion spans that can meet at one offset of the shown text.

They are a removal, an apostrophe, a mark, the mark's two signs (a French space and a Spanish ¿) and a space.
"""


@dataclass(frozen=True, slots=True)
class RewrittenBlock:
    block: Block
    """The new text, suggestions and checks, with no times or comments."""
    edits: list[Edit]
    """The edits that were made to the block's source text, in order."""
    caret: int
    """The caret's offset in the new text, just after the last edit."""


@dataclass(slots=True)
class _Patch:
    """Neighbouring edits and the suggestion spans that they touch, which are rewritten as one piece."""

    edits: list[Edit]
    first: int
    last: int
    """The touched spans are `view.spans[first:last]`."""


def rewrite_block(
    draft: Draft, place: Place, edits: Sequence[Edit], *, partial: bool = False, is_replace_all: bool = False
) -> RewrittenBlock:
    """Applies `edits` to the block at `place`, and returns its new source text and suggestions.

    The edits' offsets refer to the shown text, and must be in order without overlaps. `partial` means that an
    edit continues in another block. Changes to capitals in later blocks are written to `draft`.
    """
    page, source_text = draft.document.view(*place), draft.document.block(*place).text
    view, new_wording_starts = _merge_replacement_spans(page)
    patches = _group_into_patches(view.spans, edits)
    for patch in reversed(patches):
        for span in reversed(view.spans[patch.first : patch.last]):
            _update_capital_after_edit(draft, place, view, span, patch.edits, partial)

    source_edits: list[Edit] = []
    parts: list[str] = []
    rejections: list[Suggestion] = []
    done = length = caret = 0
    for patch in patches:
        touched = view.spans[patch.first : patch.last]
        low, high = patch.edits[0].start, patch.edits[-1].end
        if touched:
            low, high = min(low, touched[0].start), max(high, touched[-1].end)
        start, end = low + _source_shift(view, patch.first), high + _source_shift(view, patch.last)
        length += start - done
        pairs = (span for span in touched if span.struck and span.start in new_wording_starts)
        new, discarded = (
            "",
            [_discarded_wording(span, new_wording_starts[span.start], patch.edits) for span in pairs],
        )
        for edit in patch.edits:
            # Replace All skips a match in the discarded half of a pending replacement.
            is_discarded = is_replace_all and any(
                it.start <= edit.start < edit.end <= it.stop for it in discarded
            )
            new += _text_excluding(view.text, low, edit.start, discarded) + (
                "" if is_discarded else edit.text
            )
            low, caret = edit.end, length + len(new)
            if not edit.text and not partial and _edit_covers_only_marks(view, edit):
                rejections += _rejections_for_deleted_text(view, touched, edit, caret)
        new += _text_excluding(view.text, low, high, discarded)
        source_edits.append(Edit(start, end, new))
        parts += (source_text[done:start], new)
        done, length = end, length + len(new)
    kept = _remaining_suggestions(draft.suggestions(place), view, patches, source_edits)
    checks = in_reading_order(_remaining_checks(draft.checks(place), source_edits, source_text))
    text = "".join(parts) + source_text[done:]
    checks = tuple(check for check in checks if check.fits(len(text)))
    block = Block(text, sort_one_per_slot([*kept, *rejections]), checks=checks)
    return RewrittenBlock(block, source_edits, caret)


def _merge_replacement_spans(view: View) -> tuple[View, dict[int, int]]:
    """Merge each pending replacement's old and new words into one span.

    Also return a map from each such span's start to the offset where its new words begin.
    """
    spans: list[Span] = []
    new_wording_starts: dict[int, int] = {}
    for span in view.spans:
        if spans and spans[-1].index == span.index:
            new_wording_starts[spans[-1].start] = span.start
            spans[-1] = replace(spans[-1], end=span.end)
        else:
            spans.append(span)
    return View(view.text, tuple(spans)), new_wording_starts


def _discarded_wording(span: Span, seam: int, edits: Sequence[Edit]) -> range:
    """Returns the offsets of the half of an edited replacement to discard: its old or its new words.

    The half that the user deleted is discarded, or else the half that the user did not type in. `seam` is the
    offset at which the new words begin.
    """
    old_end = seam - span.suggestion.feature.rewords
    in_old = [edit for edit in edits if edit.start < seam and span.start < edit.end]
    in_new = [edit for edit in edits if edit.start < span.end and seam <= max(edit.start, edit.end - 1)]
    deletes_old = any(not edit.text and edit.start <= span.start and old_end <= edit.end for edit in edits)
    deletes_new = any(not edit.text and edit.start <= seam and span.end <= edit.end for edit in edits)
    if deletes_old or (in_new and not (deletes_new and all(edit.start >= old_end for edit in in_old))):
        return range(span.start, seam)
    return range(old_end, span.end)


def _text_excluding(text: str, start: int, end: int, discarded: Sequence[range]) -> str:
    if not discarded:
        return text[start:end]
    return "".join(text[at] for at in range(start, end) if not any(at in part for part in discarded))


def _group_into_patches(spans: Sequence[Span], edits: Sequence[Edit]) -> list[_Patch]:
    """Groups edits with the suggestion spans that they overlap or touch.

    A struck-out span is included only if an edit overlaps it.
    """
    patches: list[_Patch] = []
    first = 0
    for edit in edits:
        while first < len(spans) and spans[first].end < edit.start + spans[first].struck:
            first += 1
        last = first
        while last < len(spans) and spans[last].start + spans[last].struck <= edit.end:
            last += 1
        if (
            not edit.text
            and 0 < first == last < len(spans)
            and _joins_suggested_spaces(edit, *spans[first - 1 : last + 1])
        ):
            last += 1
        if patches and first < patches[-1].last:
            patches[-1].edits.append(edit)
            patches[-1].last = last
        else:
            patches.append(_Patch([edit], first, last))
    return patches


def _joins_suggested_spaces(deletion: Edit, before: Span, after: Span) -> bool:
    """Whether a deletion brings together two struck-out removals that both have a suggested space there.

    One offset can hold only one suggested space. So the second removal must be settled, which turns its space
    into source text.
    """
    return (
        (before.end, after.start) == (deletion.start, deletion.end)
        and before.suggestion.end in before.spaces
        and after.suggestion.start in after.spaces
    )


def _source_shift(view: View, count: int) -> int:
    """Returns the source offset minus the view offset, for text just after the first `count` spans.

    `View.source_offset` would be ambiguous here: an accepted removal has no width in the view, so one view
    offset stands for both its ends.
    """
    if not count:
        return 0
    span = view.spans[count - 1]
    return span.suggestion.end - span.end


def _edit_covers_only_marks(view: View, edit: Edit) -> bool:
    return not any(map(str.isalnum, view.text[edit.start : edit.end]))


def _update_capital_after_edit(
    draft: Draft, place: Place, view: View, span: Span, edits: Sequence[Edit], partial: bool
) -> None:
    """Updates the next word's capital when an edit settles a suggested mark or removal.

    A suggested mark counts as accepted unless the user deleted just the mark, or replaced it with a mark that
    ends no sentence. A struck-out span counts as accepted only if the user deleted it.
    """
    old = span.suggestion
    if not old.is_mark and not old.is_removal:
        return
    over = next((edit for edit in edits if edit.start <= span.start and span.end <= edit.end), None)
    if span.struck:
        accepted = over is not None and not over.text
    elif over is None or partial or span.start == span.end:
        accepted = True
    else:
        accepted = not _edit_covers_only_marks(view, over) or over.text.strip() in SENTENCE_ENDS
    update_next_capital(
        draft,
        place,
        old,
        new := old.with_start_and_state(old.start, State.ACCEPTED if accepted else State.REJECTED),
    )
    if old.is_mark:
        update_signs_for_edit(draft, place, new)


def _remaining_suggestions(
    suggestions: Sequence[Suggestion], view: View, patches: Sequence[_Patch], source_edits: Sequence[Edit]
) -> Iterator[Suggestion]:
    """Yields the suggestions that the edits did not touch, shifted to their offsets in the new text."""
    number = growth = 0
    # Sort insertions first at each offset. The stored order differs, as it puts a removal that includes the
    # gap before its words ahead of the insertions in that gap.
    for item in sorted(suggestions, key=lambda item: (item.start, bool(item.original))):
        # An insertion exactly at an edit's end is left for `_move_insertion` to place.
        passed = item.start if item.original else item.start - 1
        while number < len(source_edits) and source_edits[number].end <= passed:
            start, end, text = source_edits[number]
            number, growth = number + 1, growth + len(text) - (end - start)
        if number == len(source_edits) or max(item.start + 1, item.end) <= source_edits[number].start:
            yield shifted(item, growth)
        elif not item.original:
            yield from _move_insertion(item, view, patches, source_edits, number, growth)


def _remaining_checks(
    checks: Sequence[Check], source_edits: Sequence[Edit], source_text: str
) -> Iterator[Check]:
    """Yields the checks at their new offsets, dropping any whose word or following gap was edited."""
    growths = [0, *accumulate(len(text) - (end - start) for start, end, text in source_edits)]
    for check in checks:
        if check.revision:
            # A revision is about the turn and not about its first word, so no typing settles it.
            length = len(source_text) + growths[-1]
            yield replace(check, start=min(check.start, length), end=min(check.end, length))
            continue
        if check.kind is CheckKind.SPEAKER:
            yield from _resize_speaker_check(check, source_edits)
            continue
        if check.kind is CheckKind.SPEECH:
            yield from _move_speech_check(check, source_edits, source_text)
            continue
        number = bisect_left(source_edits, check.start, key=lambda edit: edit.end)
        growth = growths[number]
        if number == len(source_edits) or source_edits[number].start > check.end + 1:
            yield check.shifted(growth)
        elif check.kind is CheckKind.SENTENCE:
            after_last_nearby = bisect_right(source_edits, check.end + 1, number, key=lambda edit: edit.start)
            yield from _keep_check_if_only_respelt(check, source_edits[number:after_last_nearby], growth)


def _move_speech_check(check: Check, source_edits: Sequence[Edit], source_text: str) -> Iterator[Check]:
    """Yields a missing-speech check at its new offset, or nothing if the user typed words in its gap."""
    place = check.start
    for low, high, text in source_edits:
        is_in_gap = not any(
            map(str.isalnum, source_text[low : check.start] + source_text[check.start : high])
        )
        if is_in_gap and any(map(str.isalnum, text)):
            return
        if low < check.start:
            place += len(text) - (min(high, check.start) - low)
    yield check.shifted(place - check.start)


def _keep_check_if_only_respelt(check: Check, edits: Sequence[Edit], growth: int) -> Iterator[Check]:
    """Keep a sentence check if the edits only changed the spelling of its word."""
    end = check.end + sum(len(text) - (high - low) for low, high, text in edits)
    if end > check.start and all(
        check.start <= low and high <= check.end and (text.isalpha() or not text) for low, high, text in edits
    ):
        yield replace(check, start=check.start + growth, end=end + growth)


def _resize_speaker_check(check: Check, source_edits: Sequence[Edit]) -> Iterator[Check]:
    """Yields a speaker check with its span adjusted for the edits, unless an edit crosses an end of it."""
    start, end = check.start, check.end
    for low, high, text in source_edits:
        if low < check.start < high or low < check.end < high:
            return
        growth = len(text) - (high - low)
        if high <= check.start:
            start += growth
        if low < check.end:
            end += growth
    if start < end:
        yield replace(check, start=start, end=end)


def _move_insertion(
    item: Suggestion,
    view: View,
    patches: Sequence[_Patch],
    source_edits: Sequence[Edit],
    number: int,
    growth: int,
) -> Iterator[Suggestion]:
    """Yields a suggested insertion that touches an edit, placed before or after the edited text.

    Nothing is yielded if the insertion lies inside the edit.
    """
    while number < len(source_edits) and source_edits[number].start <= item.start:
        patch, (start, end, text) = patches[number], source_edits[number]
        grown = growth + len(text) - (end - start)
        touched = view.spans[patch.first : patch.last]
        removals = [span.suggestion for span in touched if span.suggestion.replaces_words]
        if item.state is State.REJECTED:
            # Keep a rejected mark at the end of its word, even if the word's letters are being edited.
            if removals:
                return
            changed = "".join(view.text[edit.start : edit.end] + edit.text for edit in patch.edits)
            stays_after = item.start == end and not any(map(str.isspace, changed))
            stays_before = item.start == start and not stays_after
        else:
            earlier = view.spans[max(patch.first - _MAX_SPANS_AT_OFFSET, 0) : patch.first]
            later = view.spans[patch.last : patch.last + _MAX_SPANS_AT_OFFSET]
            stays_after = item.start == end and _insertion_belongs_to_spans(item, later)
            # An insertion between two removals that both hide it stays with the second removal.
            claimed = stays_after or any(removal.masks(item) for removal in removals)
            stays_before = item.start == start and not claimed and _insertion_belongs_to_spans(item, earlier)
        if stays_before:
            break
        if not stays_after:
            return
        number, growth = number + 1, grown
    yield shifted(item, growth)


def _insertion_belongs_to_spans(item: Suggestion, spans: Sequence[Span]) -> bool:
    """Whether one of `spans` shows the insertion `item`, or is a removal that hides it."""
    for span in spans:
        shown = span.suggestion
        if shown.masks(item) if shown.replaces_words else shown.order == item.order:
            return True
    return False


def _rejections_for_deleted_text(
    view: View, touched: Sequence[Span], edit: Edit, offset: int
) -> Iterator[Suggestion]:
    """Yields a rejected suggestion for each deleted mark, so that the next Restore does not put it back."""
    suggested = {span.start: span.suggestion for span in touched if span.start < span.end}
    for place, char in enumerate(view.text[edit.start : edit.end], edit.start):
        if (item := suggested.get(place)) and not item.original:
            yield item.with_start_and_state(offset, State.REJECTED)
        elif char in _REJECTABLE:
            yield Suggestion(_REJECTABLE[char], offset, "", char, 1.0, State.REJECTED)
