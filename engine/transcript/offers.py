"""Settles a removal offer: a check that proposes removing words, which stay unless the user accepts.

Either answer is stored as an accepted or rejected removal. So undo, tracked changes and the next Restore
treat it like any other suggestion.
"""

from dataclasses import replace

import regex

from engine.text.marks import SENTENCE_ENDS
from engine.text.words import find_words, next_word_start
from engine.transcript.capitals import capitalise_word_after_removal
from engine.transcript.change import Change
from engine.transcript.checks import Check, CheckKind
from engine.transcript.document import Document
from engine.transcript.draft import Draft
from engine.transcript.features import Feature
from engine.transcript.model import Block
from engine.transcript.stops import Stop
from engine.transcript.suggestion import State, Suggestion
from engine.transcript.view import render, suggestions_in_effect

_GAP_AFTER = regex.compile(r"(?:[ ,\-–—…]|\.{2,})*")
_MARKS_AFTER = regex.compile(r"[,\-]*")
_GAP_BEFORE = regex.compile(r"(?r)(?:[ ,\-–—…]|\.{2,})*")
_SENTENCE_START = regex.compile(r"(?r)(?:^|\n|(?<!\.)[.?!])[^\p{L}\p{N}]*")
_NEXT_WORD_OR_END_MARK = regex.compile(r"[\p{L}\p{N}\n?!]|(?<!\.)\.(?!\.)|$")


def is_removal_offer(stop: Stop | None) -> bool:
    return stop is not None and stop.check is not None and stop.check.kind is CheckKind.REMOVAL


def offered_removal(text: str, check: Check) -> Suggestion:
    """The suggestion that removes just the offered words, without the spaces or marks around them."""
    feature = check.feature or Feature.DISFLUENCIES
    return Suggestion(feature, check.start, text[check.start : check.end], "", check.risk)


def accept_removal_offer(document: Document, stop: Stop) -> Change:
    """Remove the words and the gap on one side. If they began a sentence, capitalise the next word."""
    draft, place = _draft_without_check(document, stop), (stop.turn, stop.block)
    block, features = document.block(*place), document.features
    removals = [item for _, item in suggestions_in_effect(block, features) if item.is_removal]
    start, end = _extend_over_removals(block.text, stop.suggestion, removals)

    view = render(block, features)
    shown_start, shown_end = view.view_range(stop.suggestion.start, stop.suggestion.end)
    starts_sentence = _SENTENCE_START.match(view.text, 0, shown_start) is not None
    sign = _NEXT_WORD_OR_END_MARK.search(view.text, shown_end)
    ends_sentence = sign is not None and not sign[0].isalnum()
    # The removal of a filler just before these words may already include the comma before it.
    comma_already_removed = any(item.takes_gap_before and item.start < start < item.end for item in removals)
    takes_gap_before = (ends_sentence or comma_already_removed) and not starts_sentence
    if takes_gap_before:
        start -= _match_length(_GAP_BEFORE.match(block.text, 0, start))
        end += _match_length(_MARKS_AFTER.match(block.text, end))
    else:
        end += _match_length(_GAP_AFTER.match(block.text, end))
        if ends_sentence and block.text[end : end + 1] in SENTENCE_ENDS:
            end += 1 + _match_length(_GAP_AFTER.match(block.text, end + 1))
    removal = replace(
        stop.suggestion,
        start=start,
        original=block.text[start:end],
        state=State.ACCEPTED,
        takes_gap_before=takes_gap_before,
    )
    for index, item in enumerate(block.suggestions):
        # One removal or replacement may contain another, but they must never overlap partly.
        crosses = item.start < start < item.end or item.start < end < item.end
        if item.replaces_words and crosses:
            draft.put(place, index, item.with_start_and_state(item.start, State.REJECTED))
    draft.add_or_replace(place, removal)
    if starts_sentence and not ends_sentence:
        capitalise_word_after_removal(draft, place, removal)
    return stop.decision("Remove Words", draft.splices())


def reject_removal_offer(document: Document, stop: Stop) -> Change:
    """Reject the removal of each offered word. A filler among them is still removed."""
    draft, place, offered = _draft_without_check(document, stop), (stop.turn, stop.block), stop.suggestion
    block = document.block(*place)
    for start, end in find_words(offered.original):
        word = replace(offered, start=offered.start + start, original=offered.original[start:end])
        if not _is_already_removed(block, word):
            draft.add_or_replace(place, word.with_start_and_state(word.start, State.REJECTED))
    return stop.decision("Keep Words", draft.splices())


def _draft_without_check(document: Document, stop: Stop) -> Draft:
    draft = Draft(document)
    draft.drop_checks((stop.turn, stop.block), lambda check: check == stop.check)
    return draft


def _extend_over_removals(text: str, offered: Suggestion, removals: list[Suggestion]) -> tuple[int, int]:
    """The range of the offered words, extended over the removals that touch them."""
    start, end = offered.start, offered.end
    for item in removals:
        if item.end > end and _GAP_AFTER.fullmatch(text, end, max(item.start, end)):
            end = item.start + find_words(item.original)[-1][1] if find_words(item.original) else end
    for item in reversed(removals):
        if item.start < start and _GAP_AFTER.fullmatch(text, min(item.end, start), start):
            start = min(next_word_start(text, item.start) or 0, start)
    return start, end


def _is_already_removed(block: Block, word: Suggestion) -> bool:
    return any(
        item.is_removal and item.state is not State.REJECTED and item.start <= word.start < item.end
        for item in block.suggestions
    )


def _match_length(match: regex.Match[str] | None) -> int:
    return len(match[0]) if match else 0
