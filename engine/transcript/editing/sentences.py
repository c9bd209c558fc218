"""Corrections made with one shortcut: setting a mark and the next word's case, or switching case."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise, takewhile

import regex

from engine.text.annotations import ANNOTATION, blank_annotations
from engine.text.language import Language
from engine.text.marks import CLOSERS, SENTENCE_ENDS, ends_sentence
from engine.text.words import has_lower_case
from engine.transcript.document import Document
from engine.transcript.model import ViewPosition
from engine.transcript.question_signs import SPACED_MARKS, opening_question_mark_offsets
from engine.transcript.stops import blocks_from

ViewEdit = tuple[ViewPosition, ViewPosition, str]
"""The start, end and text to pass to `edit`.

A list of these is ordered from the end of the text backwards, so that applying one edit does not shift the
next.
"""

_SPACED_TOKEN = regex.compile(r"\S+(?:\p{Zs}[?!;:]\S*)?")
"""Matches a word and its punctuation, including a mark after a space as in the French "quoi ?"."""
_MARKS = regex.compile(rf"((?:\p{{Zs}}(?=[?!;:]))?[.,?!;:]+)[{regex.escape(CLOSERS)}]*$")
_NEXT_LETTER = regex.compile(rf"\s+(?:(?:{ANNOTATION.pattern})\s+)*[\"“‘„«¿¡'’-]*(\p{{L}})")
_WORD = regex.compile(r"(?<![\w'’])\p{L}[\w'’]*")
"""Matches a word up to any hyphen, so that each half of "Anne-Marie" can change case separately."""
_ANY_TEXT = regex.compile(r".+")


@dataclass(frozen=True)
class SurroundingText:
    """The shown text of a block and of its two neighbours in the turn, as one string.

    `first` is the index of the first of those blocks, and `starts` has each block's offset in `text`.
    """

    turn: int
    first: int
    starts: list[int]
    text: str
    language: Language

    @classmethod
    def of(cls, document: Document, turn: int, block: int) -> "SurroundingText":
        blocks = range(max(block - 1, 0), min(block + 2, len(document.turns[turn].blocks)))
        texts = [document.view(turn, index).text for index in blocks]
        starts = [0, *accumulate(map(len, texts[:-1]))]
        return cls(turn, blocks.start, starts, "".join(texts), document.conventions(turn))

    def offset(self, position: ViewPosition) -> int:
        """Converts a position in one of the blocks to an offset in `text`."""
        return self.starts[position.block - self.first] + position.offset

    def words(self, start: ViewPosition, end: ViewPosition) -> list[regex.Match[str]]:
        """Returns the words that begin between two positions or, if none does, the last word before them."""
        first, last = self.offset(start), self.offset(end)
        spans = self.language.split_elisions(self.text, (word.span() for word in _WORD.finditer(self.text)))
        words = [word for span in spans for word in _ANY_TEXT.finditer(self.text, *span)]
        chosen = [word for word in words if first <= word.start() < last]
        return chosen or [word for word in words if word.start() <= first][-1:]

    def edit_at(self, start: int, end: int, text: str) -> ViewEdit:
        """Returns the edit that replaces `self.text[start:end]` with `text`."""
        # At a boundary between two blocks, put an insertion in the earlier block, with the preceding word.
        index = bisect_right(self.starts, start - (start == end)) - 1
        place, base = (self.turn, self.first + index), self.starts[index]
        return ViewPosition(*place, start - base), ViewPosition(*place, end - base), text


def punctuate(document: Document, position: ViewPosition, mark: str | None = None) -> list[ViewEdit]:
    """Returns the edits that put `mark` after the word at or before `position`.

    If `mark` is None, they toggle the sentence end there: an end mark is removed, or else one is added.
    """
    around = SurroundingText.of(document, *position[:2])
    text, at, language = around.text, around.offset(position), around.language
    tokens = [token for token in _SPACED_TOKEN.finditer(text) if token.start() < at]
    if not tokens:
        return []
    marks = _MARKS.search(text, *tokens[-1].span())
    start, end = marks.span(1) if marks else (tokens[-1].end(),) * 2
    if mark is None and text[start:end] == "." and language.is_title(text[tokens[-1].start() : start]):
        return []
    had_end_mark, had_question_mark = not SENTENCE_ENDS.isdisjoint(text[start:end]), "?" in text[start:end]
    opener = language.question_opener
    existing_opener_at, missing_opener_at = opening_question_mark_offsets(text[:start], language)
    # Ending a sentence in the middle of a Spanish ¿…? question makes two questions.
    splits_question = mark is None and existing_opener_at is not None and not had_end_mark
    if mark is None:
        mark = "" if had_end_mark else "?" if splits_question else "."
    space = language.space_for_question_mark(text) if mark in SPACED_MARKS else ""
    marking = around.edit_at(start, end, space + mark)
    is_name = partial(_is_always_capitalised, document, marking[0])
    next_opener = opener if splits_question else ""
    view_edits = [
        *_edits_after_mark(around, tokens[-1].end(), mark, had_end_mark, next_opener, is_name),
        marking,
    ]
    if mark == "?" and missing_opener_at is not None:
        view_edits.append(around.edit_at(missing_opener_at, missing_opener_at, opener))
    elif existing_opener_at is not None and had_question_mark and mark != "?":
        removal = around.edit_at(existing_opener_at, existing_opener_at + 1, "")
        if not _deletes_suggested_opener(document, removal):
            view_edits.append(removal)
    return view_edits


def _edits_after_mark(
    around: SurroundingText,
    offset: int,
    mark: str,
    had_end_mark: bool,
    opener: str,
    is_name: Callable[[str], bool],
) -> Iterator[ViewEdit]:
    """Yields the edits that a new mark requires in the text after it.

    They set the next word's case, put `opener` (a Spanish ¿) before that word, and replace a paragraph break
    with a space if the sentence now continues.
    """
    text, language, ends = around.text, around.language, mark in SENTENCE_ENDS
    if (ends or had_end_mark) and (following := _NEXT_LETTER.match(text, offset)):
        first = language.sentence_capital_offset(text, following.start(1))
        initial = language.initial_letters(text[first : first + 2])
        after, wanted = first + len(initial), opener + initial.upper() if ends else initial.lower()
        word = "".join(takewhile(str.isalpha, text[first:]))
        keeps_capital = text[after : after + 1].isupper() or language.always_capital.match(text, first)
        if wanted != initial and (ends or not (keeps_capital or is_name(word))):
            yield around.edit_at(first, after, wanted)
        if not ends and following[0].startswith("\n"):
            yield around.edit_at(following.start(), following.start() + 1, " ")


def _is_always_capitalised(document: Document, gap: ViewPosition, word: str) -> bool:
    """Whether `word`, which follows `gap`, is always capitalised, as a name or a German noun is.

    It is if Restore flagged it so. Otherwise the transcript must never have it in lower case, and must have
    it capitalised in mid-sentence unless the language capitalises nouns.
    """
    block, offset = document.block(*gap[:2]), document.source_position(gap).offset
    if any(item.before_name and item.start == offset for item in block.suggestions):
        return True
    language = document.conventions(gap.turn)
    text = "\n".join(document.view(*place).text for place in blocks_from(document, 0, 0, 1))
    if word.lower() in language.openers or regex.search(rf"\b{word.lower()}\b", text):
        return False
    return language.capital_nouns or regex.search(rf"\p{{Ll}}{{2}},? {word}\b", text) is not None


def _deletes_suggested_opener(document: Document, view_edit: ViewEdit) -> bool:
    """Whether the ¿ that the edit would delete is only a suggestion.

    Such a ¿ needs no edit, because it is rejected along with its question mark.
    """
    start, end, _ = view_edit
    return any(
        (span.start, span.end) == (start.offset, end.offset) for span in document.view(*start[:2]).spans
    )


def switch_capitals(document: Document, start: ViewPosition, end: ViewPosition) -> list[ViewEdit]:
    """Returns edits that capitalise the selected words, or lower them if all are capitalised already.

    With no selection, they apply to the word at the caret. A single word in ALL CAPS becomes "Capitalised";
    among several words it is left alone. The selection may extend at most into the turn's next block.
    """
    around = SurroundingText.of(document, *start[:2])
    words = around.words(start, end)
    if len(words) == 1 and _is_all_caps(words[0][0]):
        return [around.edit_at(*words[0].span(), words[0][0].capitalize())]
    initial_of = around.language.initial_letters
    letters = [(word.start(), initial_of(word[0])) for word in reversed(words) if not _is_all_caps(word[0])]
    case = str.upper if any(letter.islower() for _, letter in letters) else str.lower
    return [
        around.edit_at(at, at + len(letter), case(letter)) for at, letter in letters if case(letter) != letter
    ]


@dataclass(frozen=True)
class AllCapsWords:
    """The ALL CAPS words in a selection. `find` returns None unless at least two are adjacent."""

    around: SurroundingText
    words: list[regex.Match[str]]

    @classmethod
    def find(cls, document: Document, start: ViewPosition, end: ViewPosition) -> "AllCapsWords | None":
        around = SurroundingText.of(document, *start[:2])
        spoken = blank_annotations(around.text)
        words = [word for word in around.words(start, end) if spoken[word.start()] != " "]
        if not any(
            _is_all_caps(one[0] + other[0]) and len(one[0] + other[0]) > 2 for one, other in pairwise(words)
        ):
            return None
        return cls(around, [word for word in words if not has_lower_case(word[0])])

    @property
    def context(self) -> str:
        """The surrounding text in lower case, with offsets unchanged, for an engine to find names in."""
        return _lower_keeping_length(self.around.text)

    def lowering_edits(self) -> list[ViewEdit]:
        """Returns edits that lower the words, except the capital of "I" and of a sentence's first word."""
        return [self.around.edit_at(*word.span(), self._ordinary_case(word)) for word in reversed(self.words)]

    def name_capital_edits(self, cased: str) -> list[ViewEdit]:
        """Returns edits, to apply after those of `lowering_edits`, that give names their capitals back.

        `cased` is `context` with the capitals that an engine restored.
        """
        if _lower_keeping_length(cased) != self.context:
            return []
        found = ((word, cased[word.start() : word.end()]) for word in reversed(self.words))
        return [
            self.around.edit_at(*word.span(), new)
            for word, new in found
            if not new.islower() and new != self._ordinary_case(word)
        ]

    def _ordinary_case(self, word: regex.Match[str]) -> str:
        before = blank_annotations(self.around.text[: word.start()]).rstrip(' "“‘(')
        opens = not before or before.endswith("\n") or ends_sentence(before)
        kept = int(opens or bool(self.around.language.always_capital.match(word[0])))
        return word[0][:kept] + _lower_keeping_length(word[0])[kept:]


def _is_all_caps(word: str) -> bool:
    return not has_lower_case(word) and len(word) > 1 and word != word.lower()


def _lower_keeping_length(text: str) -> str:
    """Lowers the text and keeps its length. Plain `str.lower` turns the Turkish İ into two characters."""
    return text.replace("İ", "i").lower()
