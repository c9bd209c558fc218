"""The answers that a user can give to a check or a suggestion, each with a preview of its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import takewhile

import regex

from engine.text.marks import SENTENCE_ENDS
from engine.text.words import end_of_match, start_of_match
from engine.transcript import checking, review
from engine.transcript.change import Change
from engine.transcript.conflicts import keep_original_words, rival_edits
from engine.transcript.document import Document
from engine.transcript.model import Transcript, Turn
from engine.transcript.stops import Stop
from engine.transcript.suggestion import State
from engine.transcript.view import View, render

_WORD_WITH_MARK = regex.compile(r"\S*(?:\p{Zs}[?!;:])?")
_TWO_WORDS_AFTER = regex.compile(r"(?:\s+\S+){0,2}")
_TWO_WORDS_BEFORE = regex.compile(r"(?r)(?:\S+\s+){0,2}")
_REST_OF_WORD = regex.compile(r"\S*")
_START_OF_WORD = regex.compile(r"(?r)\S*")
_BLOCK_END_MARGIN = 200
"""A preview within this many characters of a block's end may need words from the next block."""


class Reply(Enum):
    """The user's reply to a check or suggestion. A reply that inserts a mark has that mark as its value."""

    KEEP = "keep"
    """Confirm the text as the page shows it."""
    CHANGE = "change"
    """Choose the alternative to the shown text. At a sentence check, this continues the sentence."""
    ORIGINAL = "original"
    """Where two colleagues changed the same words, take the wording of neither."""
    END = "."
    ASK = "?"
    BREAK_OFF = review.DASH


_SENTENCE_REPLIES = Reply.CHANGE, Reply.END, Reply.ASK, Reply.BREAK_OFF


@dataclass(frozen=True)
class Answer:
    reply: Reply
    is_shown: bool
    """Whether the editor already shows the text that this answer would give."""
    before: str
    words: str
    after: str
    """The text that follows `words`. The answer's preview is `before + words + after`."""

    @property
    def text(self) -> str:
        return " ".join((self.before + self.words + self.after).split())


def is_sentence_check(stop: Stop) -> bool:
    """Whether the stop is a sentence check, which asks if the sentence ends or continues there."""
    return stop.check is not None and stop.suggestion.is_mark


def settle(document: Document, stop: Stop, reply: Reply) -> Change:
    """Returns the change that applies the user's reply at a stop. It never changes a passage's speaker."""
    if reply is Reply.ORIGINAL:
        return keep_original_words(document, stop)
    if reply not in (Reply.KEEP, Reply.CHANGE):
        return review.choose(document, stop, reply.value)
    if stop.check is None:
        return review.decide(document, stop, State.ACCEPTED if reply is Reply.KEEP else State.REJECTED)
    if reply is Reply.KEEP:
        return checking.confirm_as_shown(document, stop)
    return (
        checking.continue_sentence(document, stop)
        if is_sentence_check(stop)
        else checking.choose_alternative(document, stop)
    )


def answers(document: Document, stop: Stop) -> list[Answer]:
    """Returns the possible answers at a stop, each with a preview of the resulting text.

    Each answer is applied to a copy of the document, so the preview is exact.
    """
    if is_sentence_check(stop):
        return [_sentence_answer(document, stop, reply) for reply in _SENTENCE_REPLIES]
    replies = [Reply.KEEP, Reply.CHANGE, *([Reply.ORIGINAL] if rival_edits(document, stop) else [])]
    texts = [_view_after_reply(document, stop, reply)[0].text for reply in replies]
    start, tail = _common_affix_lengths(texts)
    if texts[0] == texts[1]:
        first, last = _source_range_of_stop(stop)
        start, end = _view_after_reply(document, stop, Reply.KEEP)[0].view_range(first, last)
        tail = max(len(texts[0]) - end, 0)
    return [
        _answer_with_context(reply, text, start, len(text) - tail)
        for reply, text in zip(replies, texts, strict=True)
    ]


def shown_reply(stop: Stop) -> Reply:
    """Returns the reply to a sentence check that matches the mark now shown there."""
    sign = checking.shown_mark(stop)
    if sign == "?":
        return Reply.ASK
    return Reply.END if sign in SENTENCE_ENDS else Reply.CHANGE


def _sentence_answer(document: Document, stop: Stop, reply: Reply) -> Answer:
    is_shown = reply is shown_reply(stop)
    view, following = _view_after_reply(document, stop, Reply.KEEP if is_shown else reply)
    text, start = view.text + following, view.view_range(*_source_range_of_stop(stop))[0]
    end = end_of_match(_WORD_WITH_MARK, text, start)
    return Answer(reply, is_shown, "", text[start:end], text[end : end_of_match(_TWO_WORDS_AFTER, text, end)])


def _view_after_reply(document: Document, stop: Stop, reply: Reply) -> tuple[View, str]:
    """Applies the reply to a copy, and returns the view of the stop's block and the next block's text."""
    turn = document.turns[stop.turn]
    is_near_end = len(turn.blocks[stop.block].text) - _source_range_of_stop(stop)[1] < _BLOCK_END_MARGIN
    nearby = Turn(turn.speaker, turn.blocks[stop.block : stop.block + (2 if is_near_end else 1)])
    copy = Document(Transcript((nearby,), language=document.conventions(stop.turn).code), document.features)
    copy.apply(settle(copy, replace(stop, turn=0, block=0), reply))
    view, *later = (render(block, copy.features) for _, _, block in copy.blocks())
    return view, "".join(item.text for item in later)


def _source_range_of_stop(stop: Stop) -> tuple[int, int]:
    place = stop.check or stop.suggestion
    return place.start, place.end


def _common_affix_lengths(texts: Sequence[str]) -> tuple[int, int]:
    """Returns the lengths of the texts' common prefix and common suffix. The two never overlap."""
    start = _common_prefix_length(texts)
    return start, _common_prefix_length([text[start:][::-1] for text in texts])


def _common_prefix_length(texts: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False)))


def _answer_with_context(reply: Reply, text: str, start: int, end: int) -> Answer:
    """Makes an answer of `text[start:end]`, widened to whole words, with two words of context each side."""
    start = start_of_match(_START_OF_WORD, text, start)
    if start < end and not text[end - 1].isspace():
        end = end_of_match(_REST_OF_WORD, text, end)
    rest = end_of_match(_TWO_WORDS_AFTER, text, end_of_match(_REST_OF_WORD, text, end))
    before = text[start_of_match(_TWO_WORDS_BEFORE, text, start) : start]
    return Answer(reply, reply is Reply.KEEP, before, text[start:end], text[end:rest])
