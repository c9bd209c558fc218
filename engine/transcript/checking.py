"""Reviewing checks: stepping through them, settling one, and finding similar ones.

The review shows a check as a `Stop`. If the check's place has no suggestion, the stop holds the alternative
text as a new suggestion, and settling the check stores it as accepted or rejected. The next Restore then
respects it like any other decision.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator, Set
from enum import StrEnum
from itertools import compress, count, zip_longest
from operator import is_not, itemgetter

import regex

from engine.text.alignment import has_same_words, unchanged_ends
from engine.text.gaps import read_gap
from engine.text.marks import SENTENCE_ENDS
from engine.text.words import change_letter_case, letters_of, next_word_start
from engine.transcript.change import Change
from engine.transcript.checks import Check, CheckKind, in_reading_order
from engine.transcript.document import Document
from engine.transcript.editing.name_proposals import proposed_name, refuse_proposed_name, take_proposed_name
from engine.transcript.editing.speakers import is_speaker_check, settle_speaker_check
from engine.transcript.features import Feature, Slot
from engine.transcript.model import Block, Position, Turn
from engine.transcript.offers import (
    accept_removal_offer,
    is_removal_offer,
    offered_removal,
    reject_removal_offer,
)
from engine.transcript.review import choose, decide
from engine.transcript.revisions import MERGE_RISK, decide_revision, is_revision
from engine.transcript.speech_checks import (
    insertion_of_heard_words,
    is_missing_speech_check,
    settle_speech_check,
)
from engine.transcript.stops import Stop, stops_in
from engine.transcript.suggestion import CHOICES, State, Suggestion
from engine.transcript.view import Span, View, suggestions_in_effect, text_if_rejected

_REQUIRED_FEATURE = {
    CheckKind.SENTENCE: Feature.PERIODS,
    CheckKind.WORD: Feature.CAPITALS,
    CheckKind.REMOVAL: Feature.DISFLUENCIES,
}
"""The feature that must be switched on for each kind of check to be shown."""
_SPEAKER_WEIGHT = 2.5
"""A speaker check's risk is multiplied by this, because a wrong speaker is worse than a wrong mark."""
_WORD_BEFORE = regex.compile(r"(?r)(\w[\w'’-]*)\W*$")
_REST_OF_WORD = regex.compile(r"[\w'’-]*")


class Order(StrEnum):
    WORST_FIRST = "worst"
    READING = "reading"


def open_checks(block: Block, features: Set[Feature], least: float = 0.0) -> list[Check]:
    """Returns the block's checks that need review and whose risk is at least `least`.

    A check is left out if a suggestion makes it pointless, by removing its word or by making the word the
    start of a sentence.
    """
    if not (checks := _checks_to_review(block, features, least)):
        return []
    in_word_change, case_overridden, no_longer_shown, dash_offsets = (
        set[int](),
        set[int](),
        set[int](),
        set[int](),
    )
    for _, item in suggestions_in_effect(block, features):
        if item.replaces_words:
            in_word_change.update(range(item.start + 1, item.end + item.is_removal))
            case_overridden.update(range(item.start, item.end))
            if item.is_removal or item.state is State.ACCEPTED:
                no_longer_shown.update(range(item.start + 1, item.end + 1))
        elif item.feature is Feature.DASHES:
            dash_offsets.add(item.start)
        elif item.cause:
            case_overridden.add(item.start)

    def needs_review(check: Check) -> bool:
        if check.kind in (CheckKind.SPEAKER, CheckKind.SPEECH, CheckKind.EDIT) or check.author:
            return True
        if check.kind is CheckKind.REMOVAL:
            return check.end not in no_longer_shown
        if check.heard is not None and check.end not in no_longer_shown:
            return True
        if check.kind is CheckKind.SENTENCE and check.end in dash_offsets:
            return False
        return check.end not in in_word_change and (
            check.kind is CheckKind.SENTENCE or check.start not in case_overridden
        )

    return list(filter(needs_review, checks))


def _checks_to_review(block: Block, features: Set[Feature], least: float) -> list[Check]:
    checks = [check for check in block.checks if should_be_reviewed(check, features, least)]
    if least <= MERGE_RISK and any(item.author for item in block.suggestions):
        return list(in_reading_order((*checks, *_checks_for_colleague_edits(block, features))))
    return checks


def _checks_for_colleague_edits(block: Block, features: Set[Feature]) -> Iterator[Check]:
    """Yields a check for each pending change of words from a Word file, so that the user reviews it.

    An edit is skipped if it overlaps a conflict check, which already asks about those words.
    """
    conflicts = [check for check in block.checks if check.author and check.heard]
    for index, item in suggestions_in_effect(block, features):
        if (
            item.feature is Feature.EDITS
            and item.state is State.PENDING
            and not has_same_words(text_if_rejected(block, index, features), item.proposed)
            and not any(item.start < check.end and check.start < item.end for check in conflicts)
        ):
            yield Check(item.start, item.end, CheckKind.EDIT, MERGE_RISK)


def should_be_reviewed(check: Check, features: Set[Feature], least: float) -> bool:
    """Whether the check's risk is at least `least`, and any feature that it needs is switched on."""
    if check.kind is CheckKind.SPEAKER:
        return check.risk > 0 and check.risk * _SPEAKER_WEIGHT >= least
    if check.kind in (CheckKind.SPEECH, CheckKind.REVISION):
        return check.risk >= least
    needed = check.feature or _REQUIRED_FEATURE[check.kind]
    return check.risk >= least and (check.heard is not None or needed in features)


def check_span_in_view(check: Check, view: View) -> tuple[int, int]:
    """Returns the offsets of the checked words, or of their replacement, in the block's shown text."""
    if check.kind is CheckKind.SPEECH:
        return (view.view_offset(check.start),) * 2
    return view.view_range(check.start, check.end)


def highlighted_span_of_check(check: Check, view: View) -> tuple[int, int]:
    """Returns the offsets in the block's shown text to highlight for a check.

    An edit from Word may be stored with unchanged neighbouring words, which are not highlighted.
    """
    if check.kind is CheckKind.EDIT and (spans := _spans_of_edit(check, view)):
        return spans[0].highlighted[0], spans[-1].highlighted[1]
    start, end = check_span_in_view(check, view)
    head, tail = unchanged_ends(view.text[start:end], check.heard) if check.author and check.heard else (0, 0)
    return (start + head, end - tail) if view.text[start + head : end - tail].strip() else (start, end)


def _spans_of_edit(check: Check, view: View) -> list[Span]:
    return [
        span
        for span in view.spans
        if span.suggestion.feature is Feature.EDITS and span.suggestion.start == check.start
    ]


def stop_span_in_view(stop: Stop, view: View) -> tuple[int, int]:
    """Returns the offsets in the block's shown text of a stop's suggestions, or else of its check."""
    if spans := [span for span in view.spans if span.index in stop.indices]:
        return spans[0].highlighted[0], spans[-1].highlighted[1]
    assert stop.check
    start, end = highlighted_span_of_check(stop.check, view)
    if is_missing_speech_check(stop) or (stop.check.author and stop.check.heard):
        return start, end
    # The stop's last character may have been removed, and been the last of its block.
    return start, min(max(end, view.view_offset(stop.suggestion.end - 1) + 1), len(view.text))


def stop_for_check(document: Document, turn: int, index: int, check: Check) -> Stop:
    """Returns the review stop for a check in block `index` of `turn`."""
    if check.kind in (CheckKind.SPEAKER, CheckKind.REVISION):
        # A stop needs a suggestion, so a paragraph break represents the new turn. It is never stored.
        return Stop(turn, index, (), Suggestion(Feature.PARAGRAPHS, check.start, "", "\n", check.risk), check)
    if check.kind is CheckKind.EDIT:
        edit = _spans_of_edit(check, document.view(turn, index))[0]
        return Stop(turn, index, (edit.index,), edit.suggestion, check)
    block = document.block(turn, index)
    if check.kind is CheckKind.REMOVAL:
        return Stop(turn, index, (), offered_removal(block.text, check), check)
    if check.kind is CheckKind.SPEECH:
        return Stop(
            turn, index, (), insertion_of_heard_words(block, document.view(turn, index), check), check
        )
    other = _alternative_suggestion(block.text, check)
    if check.author:
        return Stop(turn, index, (), other, check)
    if check.kind is CheckKind.SENTENCE:
        slot, offsets = Slot.MARK, range(check.end, other.start + 1)
    elif check.heard is not None:
        slot, offsets = Slot.WORDS, range(check.start, check.start + 1)
    else:
        slot, offsets = Slot.LETTERS, range(check.start, check.end)
    spans = [
        span
        for span in document.view(turn, index).spans
        if span.suggestion.start in offsets
        and span.suggestion.feature.slot is slot
        and not span.suggestion.is_sign
    ]
    indices = tuple(dict.fromkeys(span.index for span in spans))
    return Stop(turn, index, indices, spans[0].suggestion if spans else other, check)


def next_check_stop(
    document: Document,
    start: Stop | Position | None,
    order: Order,
    least: float,
    *,
    back: bool = False,
    ranking: "CheckRanking | None" = None,
) -> Stop | None:
    """Returns the stop for the next open check, or with `back` the previous one, wrapping around.

    `start` may be a stop that was just settled. A `Position` as `start` is used only in reading order.
    Passing the same `ranking` to each call saves sorting all the checks again.
    """
    queue = (ranking or CheckRanking()).sorted_checks(document, order, least)
    after: tuple[float, ...] | None = None
    if isinstance(start, Stop) and start.check:
        after = _review_sort_key(start.turn, start.block, start.check, order)
    elif start is not None and order is Order.READING:
        after = (0, *(start.position if isinstance(start, Stop) else start), -1)
    at = 0 if after is None else (bisect_left if back else bisect_right)(queue, after, key=itemgetter(0))
    for distance in range(len(queue)):
        (_, turn, index, *_), check = queue[(at - 1 - distance if back else at + distance) % len(queue)]
        if check in open_checks(document.block(turn, index), document.features, check.risk):
            return stop_for_check(document, turn, index, check)
    return None


def shown_mark(stop: Stop) -> str:
    """Returns the mark that is shown at a sentence check: the suggested mark if any, else the original."""
    return stop.suggestion.proposed if stop.indices else stop.suggestion.original


def confirm_as_shown(document: Document, stop: Stop) -> Change:
    """Settle a check by confirming the text as it is shown."""
    if is_revision(stop):
        return decide_revision(document, stop, State.ACCEPTED)
    if proposed_name(stop):
        return refuse_proposed_name(document, stop)
    if is_speaker_check(stop):
        return settle_speaker_check(document, stop, document.turns[stop.turn].speaker)
    if is_removal_offer(stop):
        return reject_removal_offer(document, stop)
    if is_missing_speech_check(stop):
        return settle_speech_check(document, stop, State.REJECTED)
    return decide(document, stop, State.ACCEPTED if stop.indices else State.REJECTED)


def choose_alternative(document: Document, stop: Stop) -> Change:
    """Settle a check by choosing its alternative: the other case or words, a removal or an insertion."""
    if is_revision(stop):
        return decide_revision(document, stop, State.REJECTED)
    if proposed_name(stop):
        return take_proposed_name(document, stop)
    if is_missing_speech_check(stop):
        return settle_speech_check(document, stop, State.ACCEPTED)
    if is_removal_offer(stop):
        return accept_removal_offer(document, stop)
    return decide(document, stop, State.REJECTED if stop.indices else State.ACCEPTED)


def continue_sentence(document: Document, stop: Stop) -> Change:
    """Settle a check by continuing the sentence. Its end mark becomes a comma if the model prefers one."""
    if shown_mark(stop) not in SENTENCE_ENDS:
        return confirm_as_shown(document, stop)
    takes_comma = stop.check is not None and stop.check.comma and Feature.COMMAS in document.features
    return choose(document, stop, "," if takes_comma else "")


_SortKey = tuple[float, int, int, int, bool, int]


def _review_sort_key(turn: int, index: int, check: Check, order: Order) -> _SortKey:
    # Sort by the kind's priority, then by falling risk. A risk is at most 1, so it never outweighs priority.
    place = 2 * _priority_of_kind(check) - check.risk if order is Order.WORST_FIRST else 0
    return place, turn, index, check.end, check.kind is CheckKind.SENTENCE, check.start


def _priority_of_kind(check: Check) -> int:
    """Ranks a check, lowest number first: missing speech, words, speakers, capitals, sentence ends."""
    if check.is_about_whole_speaker:  # This comes first, since its answer bears on other speaker checks.
        return 0
    if check.kind is CheckKind.EDIT:
        return 1
    if check.kind is CheckKind.WORD:
        return 3 if check.heard is None else 1
    return {CheckKind.REMOVAL: 1, CheckKind.SPEAKER: 2, CheckKind.SENTENCE: 4}.get(check.kind, 0)


class CheckRanking:
    """Keeps a document's checks sorted in review order, updating only those of blocks that have changed."""

    def __init__(self) -> None:
        self._settings: object = None
        self._turns: list[Turn] = []
        self._sorted: list[tuple[_SortKey, Check]] = []

    def sorted_checks(self, document: Document, order: Order, least: float) -> list[tuple[_SortKey, Check]]:
        def checks_with_sort_keys(
            turn: int, index: int, block: Block | None
        ) -> Iterator[tuple[_SortKey, Check]]:
            for check in _checks_to_review(block, document.features, least) if block else ():
                yield _review_sort_key(turn, index, check, order), check

        turns, queue = list(document.turns), self._sorted
        if (settings := (order, least, document.features, len(turns))) != self._settings:
            entries = (entry for place in document.blocks() for entry in checks_with_sort_keys(*place))
            self._settings, self._sorted = settings, sorted(entries, key=itemgetter(0))
        else:
            # Turns and blocks are immutable, so one that has changed is a different object.
            for turn in compress(count(), map(is_not, self._turns, turns)):
                for index, (old, new) in enumerate(zip_longest(self._turns[turn].blocks, turns[turn].blocks)):
                    if old is not new:
                        for entry in checks_with_sort_keys(turn, index, old):
                            del queue[queue.index(entry, bisect_left(queue, entry[0], key=itemgetter(0)))]
                        for entry in checks_with_sort_keys(turn, index, new):
                            insort(queue, entry, key=itemgetter(0))
        self._turns = turns
        return self._sorted


def _alternative_suggestion(text: str, check: Check) -> Suggestion:
    """Returns a suggestion for the alternative that a check offers.

    It proposes other words, switches the first letter's case, or adds or removes a sentence end.
    """
    if check.heard and check.author:
        original = text[check.start : check.end]
        return Suggestion(Feature.EDITS, check.start, original, check.heard, 1.0, author=check.author)
    if check.heard is not None:
        original = text[check.start : check.end]
        return Suggestion(
            Feature.WORDS,
            check.start,
            original,
            check.heard or original,
            check.risk,
            before_name=check.before_name,
        )
    if check.kind is CheckKind.WORD:
        letter = text[check.start]
        return Suggestion(
            Feature.CAPITALS, check.start, letter, change_letter_case(letter, letter.islower()), check.risk
        )
    between = text[check.end : next_word_start(text, check.end)]
    gap = read_gap(between)
    original = between[gap.at] if gap.mark and between[gap.at] in CHOICES else ""
    other = "" if original in SENTENCE_ENDS else "."
    start = check.end + gap.at
    return Suggestion(
        CHOICES[other or original], start, original, other, check.risk, before_name=check.before_name
    )


def word_at_stop(document: Document, stop: Stop) -> str:
    """Returns the word that a stop changes. For a mark or a space, it returns the word before it."""
    item, view = stop.suggestion, document.view(stop.turn, stop.block)
    if item.replaces_words:
        return item.original.strip(" ,")
    spans = (span.start for span in view.spans if span.index in stop.indices)
    end = next(spans, view.view_offset(item.start))
    if item.feature.slot not in (Slot.MARK, Slot.SPACE) and (rest := _REST_OF_WORD.match(view.text, end)):
        end = rest.end()
    return found[1] if (found := _WORD_BEFORE.match(view.text, 0, end)) else ""


def similar_stops(document: Document, stop: Stop) -> list[Stop]:
    """Returns all undecided stops that suggest the same kind of change to the same word as `stop`.

    If `stop` is about a capital, the checks on that word's capital are included.
    """
    feature, question, found = stop.suggestion.feature, _similarity_key(document, stop), list[Stop]()
    for turn, index, block in document.blocks():
        if question[0] not in letters_of(block.text):
            continue
        stops = stops_in(block, document.features, turn, index)
        if feature.slot is Slot.LETTERS:
            checks = (item for item in open_checks(block, document.features) if item.kind is CheckKind.WORD)
            stops += (
                other for item in checks if not (other := stop_for_check(document, turn, index, item)).indices
            )
        stops = [item for item in stops if item.suggestion.feature is feature]
        found += (item for item in stops if _similarity_key(document, item) == question)
    return found


def _similarity_key(document: Document, stop: Stop) -> tuple[str, bool]:
    """Returns a value that is equal for similar stops: the word, and whether something is taken away."""
    proposed = stop.suggestion.proposed
    takes_away = proposed.islower() if stop.suggestion.feature.slot is Slot.LETTERS else not proposed
    return letters_of(word_at_stop(document, stop)), takes_away
