"""Updates the "signs" that accompany a question mark: the Spanish ¿, and the French space before "?".

Each sign is a separate suggestion that is accepted or rejected together with its question mark.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import regex

from engine.text.language import Language
from engine.text.marks import CLOSERS, SENTENCE_ENDS
from engine.text.words import next_word_start
from engine.transcript.draft import Draft
from engine.transcript.features import Feature
from engine.transcript.model import Place
from engine.transcript.suggestion import State, Suggestion

SPACED_MARKS = frozenset("?!;:")
"""The marks that French puts a space before."""
_SOURCE_SENTENCE_END = regex.compile(rf"(\w*)(?:[?!\n]|(\.)[{regex.escape(CLOSERS)}]*(?!\S))")


@dataclass
class _Sentence:
    """A sentence's start, its question signs (¿ or a French space) and its end mark, each with its block."""

    start: tuple[Place, int]
    signs: list[tuple[Place, Suggestion]] = field(default_factory=list)
    end: tuple[Place, Suggestion] | None = None


def update_question_signs(draft: Draft, place: Place, *, is_new_mark: bool = False) -> None:
    """Updates the Spanish ¿ and the French space before "?" after the marks in a block were decided.

    `is_new_mark` means that the user picked a new mark, which may need signs that were never suggested.
    """
    if not (is_new_mark or draft.document.tally.signs):
        return
    turn, block = place
    near = range(max(block - 1, 0), min(block + 2, len(draft.document.turns[turn].blocks)))
    language = draft.document.conventions(turn)
    for sentence in list(_find_sentences(draft, [(turn, index) for index in near])):
        if sentence.start[0] <= place and (sentence.end is None or place <= sentence.end[0]):
            kept = _decide_signs_with_their_mark(draft, sentence)
            _add_missing_signs(draft, sentence, kept, language)


def update_signs_for_edit(draft: Draft, place: Place, decided: Suggestion) -> None:
    """Updates a block's question signs (¿ or a French space) when an edit settles the mark `decided`."""
    if draft.document.tally.signs:
        for sentence in list(_find_sentences(draft, [place], decided)):
            if sentence.end or any(item.end <= decided.start for _, item in sentence.signs):
                _decide_signs_with_their_mark(draft, sentence)


def question_sign_suggestion(
    start: int, original: str, proposed: str, confidence: float, state: State = State.PENDING
) -> Suggestion:
    return Suggestion(Feature.QUESTIONS, start, original, proposed, confidence, state, Feature.QUESTIONS)


def opening_question_mark_offsets(
    text: str, language: Language, start: int = 0
) -> tuple[int | None, int | None]:
    """Finds the Spanish ¿ of the last sentence in `text`.

    Returns `(offset, None)` if the sentence has one, or `(None, offset)` with the offset where one belongs.
    Returns `(None, None)` if the language has no such sign.
    """
    if not language.question_opener:
        return None, None
    for end in _SOURCE_SENTENCE_END.finditer(text, start):
        start = start if end[2] and language.is_abbreviation(end[1]) else end.end()
    existing_at = text.rfind(language.question_opener, start)
    return (existing_at, None) if existing_at >= 0 else (None, next_word_start(text, start))


def _find_sentences(
    draft: Draft, places: Sequence[Place], decided: Suggestion | None = None
) -> Iterator[_Sentence]:
    sentence, language = _Sentence((places[0], 0)), draft.document.conventions(places[0][0])
    ends = SENTENCE_ENDS | SPACED_MARKS if language.space_before_question else SENTENCE_ENDS
    for place in places:
        # A question mark that the text already had is treated as one that the user chose to keep.
        source_offsets = (match.start() for match in regex.finditer(r"\?", draft.document.block(*place).text))
        kept = (Suggestion(Feature.QUESTIONS, at, "?", "?", 1.0, State.ACCEPTED) for at in source_offsets)
        stored = (item for item in draft.suggestions(place) if item.is_mark or item.is_sign)
        items = {item.order: item for item in (*kept, *stored, *filter(None, [decided]))}
        for _, item in sorted(items.items()):
            if item.is_sign:
                sentence.signs.append((place, item))
            elif item.result in ends or item.original == "?":
                sentence.end = place, item
                yield sentence
                sentence = _Sentence((place, item.end))
    yield sentence


def _decide_signs_with_their_mark(draft: Draft, sentence: _Sentence) -> list[Suggestion]:
    """Accepts or rejects a sentence's ¿ and French space together with its end mark.

    Signs that the mark doesn't need are rejected. Returns the others.
    """
    end, mark = sentence.end or (None, None)
    kept = list[Suggestion]()
    for place, item in sentence.signs:
        if item.is_opener:
            is_in_right_place = not any(other.is_opener for other in kept)
        else:
            is_in_right_place = mark is not None and (place, item.end) == (end, mark.start)
        state = State.REJECTED
        if (
            mark
            and is_in_right_place
            and (mark.result in ({"?"} if item.is_opener else SPACED_MARKS)) == bool(item.proposed)
        ):
            state = State.PENDING if mark.state is State.PENDING else State.ACCEPTED
            kept.append(item)
        if state is not item.state:
            draft.add_or_replace(place, item.with_start_and_state(item.start, state))
    return kept


def _add_missing_signs(
    draft: Draft, sentence: _Sentence, kept: Sequence[Suggestion], language: Language
) -> None:
    if sentence.end is None:
        return
    place, mark = sentence.end
    marks_needing_signs = SPACED_MARKS if language.space_before_question else {"?"}
    if (needs_signs := mark.result in marks_needing_signs) == (mark.original in marks_needing_signs):
        return
    state = State.PENDING if mark.state is State.PENDING else State.ACCEPTED
    if language.space_before_question and all(item.is_opener for item in kept):
        before = draft.document.block(*place).text[mark.start - 1 : mark.start]
        if needs_signs and not before.isspace():
            if space := language.space_for_question_mark(
                "\n".join(turn.text for turn in draft.document.turns)
            ):
                draft.add_or_replace(
                    place, question_sign_suggestion(mark.start, "", space, mark.confidence, state)
                )
        elif not needs_signs and before.isspace():
            draft.add_or_replace(
                place, question_sign_suggestion(mark.start - 1, before, "", mark.confidence, state)
            )
    if (opener := language.question_opener) and not any(item.is_opener for item in kept):
        start = sentence.start[1] if sentence.start[0] == place else 0
        text = draft.document.block(*place).text[: mark.start]
        existing_at, missing_at = opening_question_mark_offsets(text, language, start)
        if needs_signs and missing_at is not None:
            draft.add_or_replace(
                place, question_sign_suggestion(missing_at, "", opener, mark.confidence, state)
            )
        elif not needs_signs and existing_at is not None:
            draft.add_or_replace(
                place, question_sign_suggestion(existing_at, opener, "", mark.confidence, state)
            )
