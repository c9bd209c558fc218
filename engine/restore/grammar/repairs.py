"""Turns the grammar tagger's probabilities for one block into suggestions.

The guard: whatever the probabilities are, no suggestion includes a name, a figure or a negation, and none
changes the small word that leads into a figure ("rose by 5%") or that joins two names ("Bank of England").
"""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.restore.decode.protected import is_negation, is_number_word
from engine.restore.grammar.tags import (
    ARTICLES,
    AUXILIARIES,
    CHANGES,
    COMMON_MISTAKES,
    INSERTIONS,
    NEW_TURN,
    SENTENCE_ENDS,
    apply_change,
    token_spans,
)
from engine.text.inflections import Inflections
from engine.text.records import ENGLISH
from engine.text.usage import english_usage
from engine.text.words import change_initial_case, key_of, spelling_of
from engine.transcript.checks import Check, CheckKind
from engine.transcript.features import Feature
from engine.transcript.model import Block
from engine.transcript.suggestion import State, Suggestion
from engine.transcript.view import render

LEAST_PROBABILITY = 0.7
"""The lowest probability at which a repair is suggested. See docs/measurements/engines.md."""
_SMALL_WORDS = {*COMMON_MISTAKES, *map(str.lower, INSERTIONS)}
_BLOCKING_CHECK_KINDS = (CheckKind.WORD, CheckKind.REMOVAL)
"""A word with such a check may be misheard, a name or a filler, so it gets no repair."""
_NEGATIVE_WITHOUT_ARTICLE = ("few", "little")
"""An article reverses these words: "few came" says nearly the opposite of "a few came"."""
_NAME_SHARE_AT_OPENING, _NAME_SHARE_WITHOUT_CAPITALS = 0.1, 0.5
"""The share of a word's uses that must be as a name, for it to count as one where case is no help.

The first applies at the start of a sentence, and the second in a text without capitals.
"""


@dataclass(frozen=True, slots=True)
class _Token:
    text: str
    """The token as it is shown, with the other features' suggestions applied."""
    start: int
    end: int
    """`start` and `end` are offsets in the block's source text."""


class Repairs:
    def __init__(
        self,
        block: Block,
        features: Set[Feature],
        glossary_words: Set[str] = frozenset(),
        *,
        opens_turn: bool = True,
    ) -> None:
        """Reads the block with the suggestions of `features` applied, since grammar depends on marks."""
        self._block, self._glossary_words = block, glossary_words
        self._lacks_capitals = block.text.islower()
        view = render(block, features)
        text = view.text.replace("’", "'")
        self._tokens = [_Token(NEW_TURN, 0, 0)] if opens_turn else []
        self._tokens += (_Token(text[at:end], *view.source_span(at, end)) for at, end in token_spans(text))

    @property
    def tokens(self) -> list[str]:
        """The tagger's input. A word that an earlier repair added, such as "[I]", is read as a word."""
        texts = (token.text for token in self._tokens)
        return [text[1:-1] if _is_added_word(text) else text for text in texts]

    def suggestions(self, changes: Floats, insertions: Floats, inflections: Inflections) -> list[Suggestion]:
        """Returns the repairs. `changes` and `insertions` have a row of probabilities for each token."""
        found: list[Suggestion] = []
        for at in np.flatnonzero(1 - changes[:, 0] >= LEAST_PROBABILITY).tolist():
            word, probability = _likeliest_change(self._tokens[at].text.lower(), changes[at], inflections)
            if probability >= LEAST_PROBABILITY:
                found += (
                    self._replacement_repair(at, word, probability)
                    if word
                    else self._removal_repair(at, probability)
                )
        for at, tag in np.argwhere(insertions[:, 1:] >= LEAST_PROBABILITY).tolist():
            found += self._insertion_repair(at + 1, INSERTIONS[tag + 1], float(insertions[at, tag + 1]))
        chosen: list[Suggestion] = []
        # Of two repairs that include the same word, only the likelier is kept.
        for item in sorted(found, key=lambda item: -item.confidence):
            if not any(_overlap(item, other) for other in chosen):
                chosen.append(item)
        return chosen

    def _replacement_repair(self, at: int, word: str, probability: float) -> Iterator[Suggestion]:
        if not self._may_be_in_repair(at) or is_negation(word, ENGLISH) or is_number_word(word, ENGLISH):
            return
        old = self._tokens[at].text.lower()
        if (
            old not in _SMALL_WORDS
            or old in AUXILIARIES
            or not self._change_could_alter_fact(at - 1, at + 1, old)
        ):
            yield self._make_repair(at, at, word, probability)

    def _removal_repair(self, at: int, probability: float) -> Iterator[Suggestion]:
        """Yields a repair that removes token `at`, if that is allowed.

        It includes the word after, or else the word before: "the life" becomes "life".
        """
        if not self._may_be_in_repair(at) or self._change_could_alter_fact(
            at - 1, at + 1, self._tokens[at].text
        ):
            return
        if self._may_be_in_repair(at + 1) and self._has_only_space_after(at):
            yield self._make_repair(at, at + 1, self._lower_case_text(at + 1), probability)
        elif (
            self._may_be_in_repair(at - 1)
            and self._has_only_space_after(at - 1)
            and not self._has_decided_repair(at + 1)
        ):
            yield self._make_repair(at - 1, at, self._lower_case_text(at - 1), probability)

    def _insertion_repair(self, at: int, word: str, probability: float) -> Iterator[Suggestion]:
        """Yields a repair that inserts `word` before token `at`, if that is allowed.

        It includes that token, or else the word before: "went" becomes "[I] went".
        """
        sides = self._tokens[at - 1 : at + 1]
        # A note such as [inaudible] may stand for the missing word.
        if (
            len(sides) < 2
            or any(token.text[0] in "[(<*" for token in sides)
            or not sides[1].text[0].isalnum()
        ):
            return
        if (
            self._change_could_alter_fact(at - 1, at, word)
            or self._has_decided_repair(at - 1)
            or self._has_decided_repair(at)
        ):
            return
        if self._may_be_in_repair(at):
            yield self._make_repair(at, at, f"[{word}] {self._lower_case_text(at)}", probability)
        elif self._may_be_in_repair(at - 1):
            yield self._make_repair(at - 1, at - 1, f"{self._lower_case_text(at - 1)} [{word}]", probability)

    def _make_repair(self, first: int, last: int, proposed: str, probability: float) -> Suggestion:
        start, end = self._tokens[first].start, self._tokens[last].end
        original = self._block.text[start:end]
        starts_with_i = proposed.startswith("[I]")
        if original[0].isupper():
            proposed = change_initial_case(proposed, upper=True)
        return Suggestion(Feature.GRAMMAR, start, original, proposed, probability, before_name=starts_with_i)

    def _lower_case_text(self, at: int) -> str:
        return self._block.text[self._tokens[at].start : self._tokens[at].end].lower()

    def _may_be_in_repair(self, at: int) -> bool:
        """Whether a suggestion may include this token: a plain word that no other suggestion rewrites.

        "I" is never included, so that the only capital in a suggestion is that of its sentence.
        """
        if not 0 < at < len(self._tokens):
            return False
        token, text = self._tokens[at], self._block.text
        word = spelling_of(token.text)
        is_plain = word.replace("'", "").isalpha() and spelling_of(text[token.start : token.end]) == word
        is_broken_off = text[token.end : token.end + 1] in ("-", "'", "’")
        return (
            is_plain
            and not (is_broken_off or ENGLISH.always_capital.match(word))
            and not (self._is_name(at) or self._is_figure(at) or is_negation(word, ENGLISH))
            and not any(_overlap(item, token) for item in self._block.suggestions if _blocks_repairs(item))
            and not any(_overlap(it, token) for it in self._block.checks if it.kind in _BLOCKING_CHECK_KINDS)
        )

    def _change_could_alter_fact(self, before: int, after: int, word: str) -> bool:
        """Whether a change to the small `word` between these two tokens could alter a fact."""
        if after == len(self._tokens):
            return True  # The turn's next block may start with a figure.
        is_reversed = (
            word.lower() in ARTICLES and self._tokens[after].text.lower() in _NEGATIVE_WITHOUT_ARTICLE
        )
        return is_reversed or self._is_figure(after) or (self._is_name(before) and self._is_name(after))

    def _has_decided_repair(self, at: int) -> bool:
        """Whether the user has accepted or rejected a repair of this token, so that it gets no other."""
        repairs = (item for item in self._block.suggestions if item.feature is Feature.GRAMMAR)
        return at < len(self._tokens) and any(_overlap(item, self._tokens[at]) for item in repairs)

    def _is_name(self, at: int) -> bool:
        text = self._tokens[at].text
        word = spelling_of(text)
        if ENGLISH.always_capital.match(text) or not text[0].isalpha():
            return False
        has_capital = text != text.lower()
        if has_capital and (text[1:] != text[1:].lower() or not self._opens_sentence(at)):
            return True
        if word in _SMALL_WORDS or word in ENGLISH.openers:
            return False
        if word in self._glossary_words:
            return True
        counts = english_usage().counts(key_of(word))
        if has_capital:
            return not counts.word or counts.name_share >= _NAME_SHARE_AT_OPENING
        return self._lacks_capitals and counts.name_share >= _NAME_SHARE_WITHOUT_CAPITALS

    def _is_figure(self, at: int) -> bool:
        return is_number_word(self._tokens[at].text.lower(), ENGLISH)

    def _opens_sentence(self, at: int) -> bool:
        before = self._tokens[at - 1].text if at else ""
        is_title = at > 1 and before == "." and ENGLISH.is_title(self._tokens[at - 2].text)
        return before.rstrip("\"”')").endswith(SENTENCE_ENDS) and not is_title

    def _has_only_space_after(self, at: int) -> bool:
        """Whether only a space lies between this word and the next, in the block's source text."""
        return self._block.text[self._tokens[at].end : self._tokens[at + 1].start] == " "


def _likeliest_change(word: str, probabilities: Floats, inflections: Inflections) -> tuple[str, float]:
    """Returns the likeliest new word ("" for none) and its probability.

    Tags with the same result count together, as the plural and the third person of "work" do. The tags that
    fit the word share all the probability that the word changes.
    """
    results = defaultdict[str, float](float)
    for change, probability in zip(CHANGES, probabilities.tolist(), strict=True):
        if (result := apply_change(word, change, inflections)) is not None and result != word:
            results[result] += probability
    best = max(results, key=results.__getitem__, default=word)
    fitting = sum(results.values())
    return best, float(1 - probabilities[0]) * results[best] / fitting if fitting else 0.0


def _is_added_word(token: str) -> bool:
    return token[0] == "[" and token[1:-1].lower() in _SMALL_WORDS


def _blocks_repairs(item: Suggestion) -> bool:
    """Whether the suggestion's words may get no repair. If rejected, it blocks only if it is a repair."""
    return item.replaces_words and (item.state is not State.REJECTED or item.feature is Feature.GRAMMAR)


def _overlap(first: Suggestion | Check, second: Suggestion | _Token) -> bool:
    return first.start < second.end and second.start < first.end
