"""Settles a check for missing speech, where the recording has speech but the text has no words.

The answer is stored as an accepted or rejected suggestion that replaces a neighbouring word with that word
plus the heard words. So undo, tracked changes, Reject Everything and Restore need no special case.
"""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.text.marks import ends_sentence
from engine.text.words import find_words
from engine.transcript.change import Change
from engine.transcript.checks import Check, CheckKind
from engine.transcript.document import Document
from engine.transcript.draft import Draft
from engine.transcript.features import Feature, Slot
from engine.transcript.model import Block, TimedWord
from engine.transcript.stops import Stop
from engine.transcript.suggestion import State, Suggestion
from engine.transcript.view import View

OMISSION = "[…]"
"""The text that is inserted for speech in which no words were recognised."""
_LEADING_MARKS = regex.compile(r"[^\w\s]*")


def is_missing_speech_check(stop: Stop | None) -> bool:
    return stop is not None and stop.check is not None and stop.check.kind is CheckKind.SPEECH


def insertion_of_heard_words(block: Block, view: View, check: Check) -> Suggestion:
    """Returns a suggestion that replaces a word beside the check with that word plus the heard words."""
    heard = check.heard or OMISSION
    start, end = _neighbouring_word_span(block, check.start)
    low, high = view.view_range(start, end)
    # If the word has a suggested replacement, accepting the insertion rejects it, so use the source word.
    shown = block.text[start:end] if _indices_of_word_changes(block, start, end) else view.text[low:high]
    if start >= check.start:
        proposed = f"{heard} {shown}"
    else:
        # The heard words go after the neighbouring word and its punctuation, so replace that punctuation too.
        marks = _marks_at(view.text, high)
        end += len(_marks_at(block.text, end))
        closing = "." if ends_sentence(marks) and not ends_sentence(heard) else ""
        proposed = f"{shown}{marks} {heard}{closing}"
    return Suggestion(Feature.WORDS, start, block.text[start:end], proposed, check.risk)


def settle_speech_check(document: Document, stop: Stop, state: State) -> Change:
    """Insert the heard words if `state` is accepted, and otherwise record that nothing is missing."""
    draft, place, check = Draft(document), (stop.turn, stop.block), stop.check
    assert check
    block, insertion = (
        document.block(*place),
        stop.suggestion.with_start_and_state(stop.suggestion.start, state),
    )
    draft.drop_checks(place, lambda other: other == check)
    overlapping_changes = _indices_of_word_changes(block, insertion.start, insertion.end)
    if state is State.REJECTED:
        if all(block.suggestions[index].order != insertion.order for index in overlapping_changes):
            draft.add_or_replace(place, insertion)
        return stop.decision("Leave Speech Out", draft.splices())
    for index in (*overlapping_changes, *_suggestions_included_in(block, insertion, check)):
        draft.put(
            place,
            index,
            block.suggestions[index].with_start_and_state(block.suggestions[index].start, State.REJECTED),
        )
    draft.add_or_replace(place, insertion)
    (splice,) = draft.splices()
    words = tuple(_extend_time_over_inserted_speech(word, insertion, check) for word in block.words)
    return stop.decision(
        "Insert Words", (replace(splice, after=(replace(draft.block(place), words=words),)),)
    )


def has_decided_insertion_at(block: Block, offset: int) -> bool:
    """Whether the user has already accepted or rejected an insertion of words at `offset`."""
    return any(
        item.feature is Feature.WORDS
        and item.state is not State.PENDING
        and adds_words_at(block.text, item.start, item.end, item.proposed, offset)
        for item in block.suggestions
    )


def adds_words_at(text: str, start: int, end: int, proposed: str, offset: int) -> bool:
    """Whether replacing `text[start:end]` with `proposed` adds words directly beside `offset`."""
    is_beside = not any(map(str.isalnum, text[end:offset] + text[offset:start]))
    return is_beside and len(proposed.split()) > len(text[start:end].split())


def _marks_at(text: str, offset: int) -> str:
    return "".join(_LEADING_MARKS.findall(text, offset)[:1])


def _suggestions_included_in(block: Block, insertion: Suggestion, check: Check) -> Iterator[int]:
    """Yields the indices of the capital or mark suggestions that the insertion's text already includes.

    The caller rejects them, so that they are not applied twice.
    """
    for index, item in enumerate(block.suggestions):
        if insertion.start >= check.start:
            if item.start == insertion.start and item.feature.slot is Slot.LETTERS and not item.cause:
                yield index
        elif item.start == insertion.end and item.is_mark:
            yield index


def _neighbouring_word_span(block: Block, offset: int) -> tuple[int, int]:
    """Returns the span of the word after `offset`, or of the word before if that is the better anchor.

    The word before is used if no word follows, or if only the following word has a suggested removal or
    replacement.
    """
    words = find_words(block.text)
    after = [span for span in words if span[0] >= offset]
    before = [span for span in words if span[0] < offset]
    choices = [*after[:1], *before[-1:]] or [(0, len(block.text))]
    return min(choices, key=lambda span: bool(_indices_of_word_changes(block, *span)))


def _indices_of_word_changes(block: Block, start: int, end: int) -> list[int]:
    """Returns the indices of pending and accepted word removals and replacements that overlap a span."""
    return [
        index
        for index, item in enumerate(block.suggestions)
        if item.replaces_words and item.state is not State.REJECTED and item.start < end and start < item.end
    ]


def _extend_time_over_inserted_speech(word: TimedWord, insertion: Suggestion, check: Check) -> TimedWord:
    """If the insertion is attached to `word`, extends the word's time to cover the inserted speech."""
    if check.begins is None or check.ends is None or not word.start <= insertion.start < word.end:
        return word
    return replace(word, begins=min(word.begins, check.begins), ends=max(word.ends, check.ends))
