"""Decides whether a verbal crutch, such as "kind of", may be removed or is literal ("kind of you")."""

from itertools import islice

from engine.restore.decode.marks import Marks
from engine.restore.decode.protected import ProtectedWords, is_answer
from engine.restore.decode.removal_guard import LONGEST_REPEAT, Ruling
from engine.restore.decode.sentences import Sentences
from engine.restore.inputs.word_table import WordTable
from engine.text.marks import Mark

_SHORT_SENTENCE = 3
"""After "I mean", a sentence of at most this many words is more likely a correction than a new thought."""
_HEDGE_REACH = 2
"""A hedge may qualify any of this many following words, as in "sort of half remember"."""
_LEADS_IN = frozenset(["and", "but", "so", "or", "because", "well", "now", "then"])
"""Words such as "and", after which transcribers often leave out the comma before a crutch."""


class CrutchGuard:
    def __init__(
        self, words: WordTable, marks: Marks, sentences: Sentences, protected: ProtectedWords
    ) -> None:
        self._words, self._marks, self._language = words, marks, words.language
        self._sentences, self._spellings, self._protected = sentences, sentences.spellings, protected

    def rule_on_crutch(self, phrase: range) -> Ruling:
        """Decides whether to remove, offer or keep a phrase that the tagger has flagged as a crutch."""
        language, phrase_text = self._language, " ".join(self._spellings[phrase.start : phrase.stop])
        before, after = (
            self._sentences.previous_non_filler(phrase.start),
            self._sentences.next_non_filler(phrase[-1]),
        )
        around = f"{self._spelling_or_empty(before)} <{phrase_text}> {self._spelling_or_empty(after)}"
        if language.literal_crutches.search(around) or any(map(self._protected.is_name, phrase)):
            return Ruling.KEEP
        if (
            after is None
            and (before is None or self._sentences.previous_non_filler(before) is None)
            and self._is_in_first_sentence_of_turn(phrase.start)
        ):
            is_safe = False  # The phrase makes up all or most of the speaker's answer.
        elif (
            phrase_text in language.approximations and after is not None and self._protected.is_number(after)
        ):
            is_safe = False
        elif phrase_text in language.hedges:
            is_safe = (
                before is not None and after is not None and not self._hedge_carries_meaning(phrase, after)
            )
        elif phrase_text in language.corrections and self._may_introduce_correction(phrase, before, after):
            is_safe = False
        else:
            may_be_literal = language.crutches_before_clause.search(around) and self._runs_into_clause(
                phrase, before
            )
            is_safe = self._is_set_off_on_both_sides(phrase) and not may_be_literal
        return Ruling.REMOVE if is_safe else Ruling.OFFER

    def extend_over_corrected_words(self, phrase: range) -> range:
        """Extends the phrase over a number or name that it corrects, as in "fifteen, I mean, fifty"."""
        first, after = phrase.start, self._sentences.next_non_filler(phrase[-1])
        if after is None or " ".join(self._spellings[first : phrase.stop]) not in self._language.corrections:
            return phrase
        for is_same_kind in (self._protected.is_number, self._protected.is_name):
            while (
                is_same_kind(after)
                and (before := self._sentences.previous_non_filler(first)) is not None
                and is_same_kind(before)
            ):
                first = before
        return range(first, phrase.stop)

    def _may_introduce_correction(self, phrase: range, before: int | None, after: int | None) -> bool:
        """Whether the words after "I mean" may be a correction of those before it."""
        if after is None:
            return False
        rest = list(islice(self._sentences.rest_of_sentence(after), _SHORT_SENTENCE + 1))
        if len(rest) <= _SHORT_SENTENCE or after in self._protected:
            return True
        if before is None:
            # The period before "I mean" may be only a suggestion. A repeated word then shows a correction.
            last = phrase.start - 1
            is_guess = last >= 0 and not self._words.ends_turn[last] and self._marks.has_suggested_mark(last)
            return is_guess and self._spellings[after] in self._spellings[max(last - 2, 0) : last + 1]
        return not (self._is_lead_in(before) or self._words_repeat_from(before, after))

    def _words_repeat_from(self, before: int, after: int) -> bool:
        """Whether the words up to `before` are said again from `after`, as in "she was, I mean, she was"."""
        for count in range(1, min(LONGEST_REPEAT, before + 1) + 1):
            if self._spellings[before + 1 - count : before + 1] == self._spellings[after : after + count]:
                return True
        return False

    def _is_set_off_on_both_sides(self, phrase: range) -> bool:
        """Whether the phrase has a mark, a filler or the sentence's edge on each side."""
        before, last = phrase.start - 1, phrase[-1]
        opens = (
            not self._sentences.continues_after(before)
            or self._sentences.has_mark(before)
            or self._sentences.is_filler(before)
        )
        closes = (
            not self._sentences.continues_after(last)
            or self._sentences.has_mark(last)
            or self._sentences.is_filler(last + 1)
        )
        return (opens or self._is_lead_in(before)) and closes

    def _runs_into_clause(self, phrase: range, before: int | None) -> bool:
        """Whether the phrase opens a clause, and the text has no comma or filler after it."""
        runs_on = self._sentences.has_only_space_after(phrase[-1])
        has_no_separator = runs_on and not self._sentences.is_filler(phrase.stop)
        return has_no_separator and (before is None or self._is_lead_in(before))

    def _is_lead_in(self, index: int) -> bool:
        return self._spellings[index] in _LEADS_IN

    def _hedge_carries_meaning(self, hedge: range, after: int) -> bool:
        """Whether the hedge affects the meaning, so that removing it is unsafe.

        It does before a name, a yes or no, a claim or a sentence's last word, and in a reply to a question.
        """
        if self._protected.is_name(after) or is_answer(self._spellings[after], self._language):
            return True
        softened = islice(self._sentences.rest_of_sentence(after), _HEDGE_REACH)
        if any(self._language.claims.fullmatch(self._spellings[index]) for index in softened):
            return True
        start = self._sentence_start(hedge.start)
        replies = (
            start > 0 and self._words.ends_turn[start - 1] and self._marks.chosen[start - 1] == Mark.QUESTION
        )
        return bool(replies) or self._sentences.next_non_filler(after) is None

    def _is_in_first_sentence_of_turn(self, index: int) -> bool:
        start = self._sentence_start(index)
        return not start or bool(self._words.ends_turn[start - 1])

    def _sentence_start(self, index: int) -> int:
        while self._sentences.continues_after(index - 1):
            index -= 1
        return index

    def _spelling_or_empty(self, index: int | None) -> str:
        return "" if index is None else self._spellings[index]
