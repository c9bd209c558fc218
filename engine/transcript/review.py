"""Accepts or rejects suggestions, or chooses another mark. A block's source text is never changed."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from engine.text.marks import SENTENCE_ENDS
from engine.transcript.capitals import update_capital_after_kept_mark, update_next_capital
from engine.transcript.change import Change
from engine.transcript.checks import Check, CheckKind
from engine.transcript.document import Document
from engine.transcript.draft import Draft
from engine.transcript.features import Feature, Slot
from engine.transcript.model import Place, Position
from engine.transcript.places import end_of_turn
from engine.transcript.question_signs import SPACED_MARKS, update_question_signs
from engine.transcript.revisions import with_revisions_decided
from engine.transcript.stops import Stop
from engine.transcript.suggestion import CHOICES, State, Suggestion
from engine.transcript.view import as_shown_with

DASH = "—"
"""The mark that ends an unfinished sentence. Inside a turn it is only ever chosen by the user."""
_VERBS = {State.ACCEPTED: "Accept", State.REJECTED: "Reject"}


def decide(document: Document, stop: Stop, state: State) -> Change:
    """Accepts or rejects a stop in the form shown. With questions off, a "?" is accepted as a period."""
    splices = decide_each(document, [stop], state).splices
    return stop.decision(_VERBS[state], splices)


def decide_each(document: Document, stops: Sequence[Stop], state: State) -> Change:
    draft = Draft(document)
    _decide_in_draft(draft, stops, state)
    return Change(f"{_VERBS[state]} All Like This", draft.splices())


def _decide_in_draft(draft: Draft, stops: Sequence[Stop], state: State) -> None:
    features = draft.document.features
    # Go backwards, since deciding a stop can insert a capital and so shift the indices of later suggestions.
    for stop in sorted(stops, key=lambda stop: (stop.turn, stop.block, stop.suggestion.order), reverse=True):
        place = stop.turn, stop.block
        for index in reversed(_find_or_add_suggestions(draft, stop)):
            stored = draft.suggestions(place)[index]
            _set_suggestion_state(
                draft, place, index, as_shown_with(stored, features) or stop.suggestion, state
            )
        _drop_answered_check(draft, place, stop.suggestion)
    for place in {(stop.turn, stop.block) for stop in stops}:
        update_question_signs(draft, place)


def choose(document: Document, stop: Stop, mark: str) -> Change:
    """Puts `mark` at a stop: one of `CHOICES`, `DASH`, or "" for no mark.

    Choosing the mark that the text originally had rejects the suggestion.
    """
    if not stop.suggestion.is_mark:
        return Change("Choose Mark", ())
    draft, place = Draft(document), (stop.turn, stop.block)
    if mark == stop.suggestion.original:
        _decide_in_draft(draft, [stop], State.REJECTED)
        was_end = stop.suggestion.proposed in SENTENCE_ENDS
        if stop.check and stop.indices and was_end != (mark in SENTENCE_ENDS):
            update_capital_after_kept_mark(draft, place, stop.suggestion)
        return stop.decision(_VERBS[State.REJECTED], draft.splices())
    feature = Feature.COMMAS if mark == DASH else CHOICES[mark or stop.suggestion.original]
    chosen = replace(stop.suggestion, feature=feature, proposed=mark)
    _set_suggestion_state(draft, place, _find_or_add_suggestions(draft, stop)[0], chosen, State.ACCEPTED)
    _drop_answered_check(draft, place, chosen)
    update_question_signs(draft, place, is_new_mark=not SPACED_MARKS.isdisjoint((mark, chosen.original)))
    return stop.decision("Choose Mark", draft.splices())


def decide_all(
    document: Document,
    state: State,
    *,
    feature: Feature | None = None,
    within: tuple[Position, Position] | None = None,
    at_least: float = 0.0,
) -> Change:
    """Decide the pending suggestions that are switched on and meet every condition given.

    The range `within` includes a mark at its end but not a mark at its start, as a selection of words does.
    Accepting by feature or confidence leaves the checks open, since the text is as likely to be wrong.
    """
    draft = Draft(document)
    features = document.features if feature is None else document.features | {feature}
    stored_as = {other for other in Feature if feature in (other, other.fallback)}
    pending, words, accepting = State.PENDING, Slot.WORDS, state is State.ACCEPTED
    # When everything is accepted, the loop accepts each sentence's first capital when it gets there. So a
    # mark need not update the capital after it.
    accepts_everything = accepting and feature is None and within is None and Feature.CAPITALS in features
    for place in reversed(places := _blocks_to_decide(document, within)):
        suggestions = draft.suggestions(place)
        if feature is None and not at_least:
            draft.drop_checks(place, partial(_is_check_to_drop, place, within))
        for index in range(len(suggestions) - 1, -1, -1):
            stored = suggestions[index]
            if stored.state is not pending or (feature is not None and stored.feature not in stored_as):
                continue
            shown = as_shown_with(stored, features)
            if shown is None or shown.confidence < at_least or (feature and shown.feature is not feature):
                continue
            if within is not None and not _lies_within(place, shown, *within):
                continue
            # A capital caused by a removal is accepted only with it, since the removal may be switched off.
            if accepting and shown.cause and shown.cause.slot is words:
                continue
            if accepts_everything and shown.feature.slot is not words:
                draft.put(place, index, shown.with_start_and_state(shown.start, state))
            else:
                _set_suggestion_state(draft, place, index, shown, state)
                if not accepting and feature is not Feature.COMMAS:
                    _drop_answered_check(draft, place, shown)
    for place in places:
        update_question_signs(draft, place)
    change = Change(f"{_VERBS[state]} {'the Sure Ones' if at_least else 'All'}", draft.splices())
    has_edits = feature in (None, Feature.EDITS) and not at_least
    return with_revisions_decided(document, change, state, within) if has_edits else change


def decide_turn(document: Document, turn: int, state: State) -> Change:
    within = Position(turn, 0, 0), end_of_turn(document.turns, turn)
    return replace(decide_all(document, state, within=within), label=f"{_VERBS[state]} Turn")


def revert(document: Document) -> Change:
    """Reject every suggestion, even those accepted or switched off, leaving what was opened or typed."""
    draft = Draft(document)
    for turn, index, block in document.blocks():
        draft.drop_checks((turn, index), lambda check: not check.revision)
        for number, item in enumerate(block.suggestions):
            if item.state is not State.REJECTED:
                draft.put((turn, index), number, item.with_start_and_state(item.start, State.REJECTED))
    return with_revisions_decided(document, Change("Reject Everything", draft.splices()), State.REJECTED)


def _set_suggestion_state(draft: Draft, place: Place, index: int, shown: Suggestion, state: State) -> None:
    old = draft.suggestions(place)[index]
    new = (shown if state is State.ACCEPTED else old).with_start_and_state(old.start, state)
    draft.put(place, index, new)
    if new.feature is Feature.BACKCHANNELS:
        _decide_interruption_marks(draft, place[0], state)
        return
    if new.is_mark and new.result:
        _reject_hyphen_after(draft, place, new)
    update_next_capital(draft, place, old, new)
    if new.is_mark and old.result in SENTENCE_ENDS and new.result not in SENTENCE_ENDS:
        _reject_paragraph_break_after(draft, place, index)


def _decide_interruption_marks(draft: Draft, murmur: int, state: State) -> None:
    """Accepts or rejects the removal of the interruption marks on both sides of the turn `murmur`.

    In "we went-", "Mm-hm", "... to the shop", those marks are the dash and the ellipsis.
    """
    turns = draft.document.turns
    places = [(murmur - 1, len(turns[murmur - 1].blocks) - 1), (murmur + 1, 0)]
    for place in places if 0 < murmur < len(turns) - 1 else ():
        for index, item in enumerate(draft.suggestions(place)):
            faces_murmur = (item.start == 0) == (place[0] > murmur)
            if item.feature is item.cause is Feature.BACKCHANNELS and faces_murmur:
                draft.put(place, index, item.with_start_and_state(item.start, state))


def _reject_hyphen_after(draft: Draft, place: Place, mark: Suggestion) -> None:
    """Rejects a hyphen in the gap where the user has put a mark, since the two words are now apart."""
    suggestions = draft.suggestions(place)
    first = bisect_left(suggestions, mark.end, key=lambda item: item.start)
    for index, item in enumerate(suggestions[first : first + 4], first):
        if item.feature is Feature.DASHES and (item.start, item.original) == (mark.end, " "):
            draft.put(place, index, item.with_start_and_state(item.start, State.REJECTED))


def _reject_paragraph_break_after(draft: Draft, place: Place, mark: int) -> None:
    """Reject the paragraph break after the mark with this index, since the sentence now continues."""
    text, suggestions = draft.document.block(*place).text, draft.suggestions(place)
    for index in range(mark + 1, len(suggestions)):
        item = suggestions[index]
        if any(map(str.isalnum, text[suggestions[mark].end : item.start])):
            return
        if item.feature is Feature.PARAGRAPHS and item.state is State.PENDING:
            draft.put(place, index, item.with_start_and_state(item.start, State.REJECTED))


def _find_or_add_suggestions(draft: Draft, stop: Stop) -> tuple[int, ...]:
    """Returns the indices of a stop's suggestions. If a check has none, its alternative is added as one."""
    alternative = stop.suggestion.with_start_and_state(stop.suggestion.start, State.REJECTED)
    return stop.indices or (draft.add_or_replace((stop.turn, stop.block), alternative),)


def _drop_answered_check(draft: Draft, place: Place, decided: Suggestion) -> None:
    """Drop the check that asks about this mark or capital."""
    text, start = draft.document.block(*place).text, decided.start

    def is_settled(check: Check) -> bool:
        if check.kind in (CheckKind.SPEAKER, CheckKind.REMOVAL, CheckKind.REVISION):
            return False
        if check.heard is not None:
            return decided.feature.rewords and check.start <= start < check.end
        if check.kind is CheckKind.WORD:
            return decided.feature.slot is Slot.LETTERS and check.start <= start < check.end
        return decided.is_mark and check.end <= start and not any(map(str.isalnum, text[check.end : start]))

    draft.drop_checks(place, is_settled)


def _is_check_to_drop(place: Place, within: tuple[Position, Position] | None, check: Check) -> bool:
    """Whether deciding everything in the range `within` drops this check. Revision checks are kept."""
    return not check.revision and (within is None or within[0] < (*place, check.end) <= within[1])


def _blocks_to_decide(document: Document, within: tuple[Position, Position] | None) -> list[Place]:
    if within is None:
        return [
            (turn, index) for turn, index, block in document.blocks() if block.suggestions or block.checks
        ]
    start, end = within
    return [
        (turn, index)
        for turn in range(start.turn, end.turn + 1)
        for index in range(len(document.turns[turn].blocks))
        if start[:2] <= (turn, index) <= end[:2]
    ]


def _lies_within(place: Place, suggestion: Suggestion, start: Position, end: Position) -> bool:
    if suggestion.is_opener:
        return start <= (*place, suggestion.start) < end
    if suggestion.original:
        return start < (*place, suggestion.end) and (*place, suggestion.start) < end
    position = (*place, suggestion.start)
    return start < position <= end or start == position == end or start == position == (*place, 0)
