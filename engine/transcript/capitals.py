"""Updates a sentence's first capital when the mark or removal before it is accepted or rejected.

These functions change only suggestions that come after the mark or removal. So a caller that works backwards
from the end of a block can keep using the suggestion indices that it has.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from operator import attrgetter

from engine.text.marks import SENTENCE_ENDS
from engine.text.words import next_word_start
from engine.transcript.draft import Draft
from engine.transcript.features import Feature, Slot
from engine.transcript.model import Place
from engine.transcript.suggestion import State, Suggestion

_start = attrgetter("start")


@dataclass(slots=True)
class _WordStart:
    """The place of a word's first character, with the case change and the removals suggested there.

    `text` is the whole block's text, and `index` is the index of `capital` among the block's suggestions.
    """

    place: Place
    offset: int
    text: str
    index: int | None = None
    capital: Suggestion | None = None
    removals: list[Suggestion] = field(default_factory=list)


def update_next_capital(draft: Draft, place: Place, old: Suggestion, new: Suggestion) -> None:
    """Update the next word's capital after a mark or removal has changed from `old` to `new`."""
    if new.is_removal:
        _update_capital_after_removal(draft, place, new)
    elif new.is_mark and not SENTENCE_ENDS.isdisjoint((old.proposed, new.proposed, new.original)):
        word = _next_word_start(draft, place, new.end)
        if word is None:
            return
        if _ends_sentence(old) == _ends_sentence(new):
            _decide_capital_with_its_cause(draft, word, new)
        else:
            _set_initial_case(draft, word, new, upper=_ends_sentence(new))
            _recase_after_removals(draft, word, upper=_ends_sentence(new))


def update_capital_after_kept_mark(draft: Draft, place: Place, rejected: Suggestion) -> None:
    """Updates the next word's capital after the user rejected a suggested mark.

    The word's case is made to fit the original mark, or the lack of one. Simply restoring the original case
    is not enough, because ASR output often has capitals that contradict its marks.
    """
    if rejected.before_name or (word := _next_word_start(draft, place, rejected.end)) is None:
        return
    upper = rejected.original in SENTENCE_ENDS
    _set_initial_case(draft, word, rejected.with_start_and_state(rejected.start, State.ACCEPTED), upper=upper)
    word = _word_start_at(draft, word.place, word.offset)
    if word.capital and word.capital.state is State.ACCEPTED:
        _store_case_suggestion(draft, word, replace(word.capital, cause=None))


def capitalise_word_after_removal(draft: Draft, place: Place, removal: Suggestion) -> None:
    """Capitalises the word after a removal, when the removed words were the start of a sentence."""
    word = _next_word_start(draft, place, removal.end)
    if word is None or Feature.CAPITALS not in draft.document.features:
        return
    letter = draft.document.conventions(word.place[0]).initial_letters(
        word.text[word.offset : word.offset + 2]
    )
    has_capital = word.capital is not None and word.capital.state is not State.REJECTED
    if letter.islower() and len(letter.upper()) == len(letter) and not has_capital:
        raised = Suggestion(Feature.CAPITALS, word.offset, letter, letter.upper(), removal.confidence)
        _store_case_suggestion(draft, word, replace(raised, state=State.ACCEPTED, cause=removal.feature))


def _ends_sentence(mark: Suggestion) -> bool:
    return mark.result in SENTENCE_ENDS


def _update_capital_after_removal(draft: Draft, place: Place, removal: Suggestion) -> None:
    word = _next_word_start(draft, place, removal.end)
    if word is None:
        return
    if removal.state is State.ACCEPTED:
        _decide_capital_with_its_cause(draft, word, removal)
    else:
        _withdraw_capital_caused_by_removal(draft, word, removal)
        _recase_after_removals(draft, word, upper=False)


def _decide_capital_with_its_cause(draft: Draft, word: _WordStart, cause: Suggestion) -> None:
    """Accepts the word's pending capital along with the mark or removal that caused it.

    If that is not possible, the capital becomes an independent suggestion.
    """
    capital = word.capital
    if capital is None or capital.cause is None or capital.state is not State.PENDING:
        return
    if (capital.cause.slot is Slot.WORDS or cause.is_removal) and capital.cause is not cause.feature:
        return
    if cause.state is State.ACCEPTED and Feature.CAPITALS in draft.document.features:
        _store_case_suggestion(draft, word, capital.with_start_and_state(capital.start, State.ACCEPTED))
    else:
        # Capitals are switched off, or the cause was not accepted. The user decides the capital separately.
        _store_case_suggestion(draft, word, replace(capital, cause=None))


def _set_initial_case(draft: Draft, word: _WordStart, mark: Suggestion, *, upper: bool) -> None:
    """Makes the word's first letter upper or lower case to fit `mark`. A name keeps its capital."""
    language, capital = draft.document.conventions(word.place[0]), word.capital
    letter = language.initial_letters(word.text[word.offset : word.offset + 2])
    has_cause = capital is not None and capital.cause is not None
    is_name = mark.before_name and not (capital is not None and capital.state is State.REJECTED)
    if not has_cause and (is_name or (not upper and language.always_capital.match(word.text, word.offset))):
        return
    wanted = letter.upper() if upper else letter.lower()
    if len(wanted) != len(letter):
        return
    if capital is not None and len(capital.original) > len(letter):
        if wanted == letter:
            size = len(letter)
            rest = replace(
                capital, original=capital.original[size:], proposed=capital.proposed[size:], cause=None
            )
            _store_case_suggestion(draft, word, rest.with_start_and_state(rest.start + size, rest.state))
        return
    if wanted == letter or (has_cause and mark.state is State.REJECTED):
        _reject_capital(draft, word)
        return
    if not upper and len(letter) == 1 and word.text[word.offset + 1 : word.offset + 2].isupper():
        # The word is in ALL CAPS, so lower its first letter only if the rest is being lowered too.
        tail = _word_start_at(draft, word.place, word.offset + 1).capital
        if tail is not None and tail.state is not State.REJECTED:
            _store_case_suggestion(
                draft, word, replace(tail, start=word.offset, original=letter, proposed=wanted)
            )
    elif mark.state is not State.REJECTED:
        capitals_are_on = Feature.CAPITALS in draft.document.features
        state, cause = (mark.state, mark.feature) if capitals_are_on else (State.PENDING, None)
        _store_case_suggestion(
            draft,
            word,
            Suggestion(Feature.CAPITALS, word.offset, letter, wanted, mark.confidence, state, cause),
        )


def _recase_after_removals(draft: Draft, first: _WordStart, *, upper: bool) -> None:
    """Update the capital of the word after a removal, which may now start the sentence."""
    removals = [(first.place, removal) for removal in first.removals]
    while removals:
        place, removal = removals.pop()
        word = _next_word_start(draft, place, removal.end)
        if word is None:
            continue
        removals += ((word.place, later) for later in word.removals)
        letter, capital = word.text[word.offset], word.capital
        if not upper:
            _withdraw_capital_caused_by_removal(draft, word, removal)
        elif (
            (capital is None or capital.cause is not None)
            and not removal.before_name
            and letter.islower()
            and len(letter.upper()) == 1
        ):
            raised = Suggestion(Feature.CAPITALS, word.offset, letter, letter.upper(), removal.confidence)
            _store_case_suggestion(draft, word, replace(raised, state=removal.state, cause=removal.feature))


def _withdraw_capital_caused_by_removal(draft: Draft, word: _WordStart, removal: Suggestion) -> None:
    if word.capital and word.capital.cause is removal.feature:
        _reject_capital(draft, word)


def _reject_capital(draft: Draft, word: _WordStart) -> None:
    if word.capital is not None:
        _store_case_suggestion(
            draft, word, word.capital.with_start_and_state(word.capital.start, State.REJECTED)
        )


def _store_case_suggestion(draft: Draft, word: _WordStart, capital: Suggestion) -> None:
    if word.index is None:
        draft.add(word.place, capital)
    else:
        draft.put(word.place, word.index, capital)


def _next_word_start(draft: Draft, start: Place, offset: int) -> _WordStart | None:
    for place in _same_speaker_blocks(draft, start):
        text = draft.document.block(*place).text
        if (found := next_word_start(text, offset)) is not None:
            # Skip a one-letter word such as the Dutch "'s", which takes no capital. Looking up the language
            # is slow after an edit, so first test whether the word could be one.
            if text[found + 1 : found + 2] == " " and text[found - 1 : found].strip():
                found = draft.document.conventions(place[0]).sentence_capital_offset(text, found)
            return _word_start_at(draft, place, found)
        offset = 0
    return None


def _same_speaker_blocks(draft: Draft, start: Place) -> Iterator[Place]:
    turns = draft.document.turns
    first, block = start
    for turn in range(first, len(turns)):
        if turns[turn].speaker == turns[first].speaker:
            for index in range(block if turn == first else 0, len(turns[turn].blocks)):
                yield turn, index


def _word_start_at(draft: Draft, place: Place, offset: int) -> _WordStart:
    word = _WordStart(place, offset, draft.document.block(*place).text)
    suggestions = draft.suggestions(place)
    for index in range(bisect_right(suggestions, offset, key=_start) - 1, -1, -1):
        item = suggestions[index]
        if item.end > offset:
            if item.feature.slot is Slot.LETTERS:
                word.index, word.capital = index, item
            elif item.is_removal and item.state is not State.REJECTED and _is_first_word_of(word, item):
                word.removals.append(item)
        elif item.start < offset - 2:
            # Stop searching: a removal of this word starts at most two characters before the word.
            break
    return word


def _is_first_word_of(word: _WordStart, removal: Suggestion) -> bool:
    return next_word_start(word.text, removal.start) == word.offset
