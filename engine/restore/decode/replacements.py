"""Suggests replacing words: the user's own replacements, and figures for spelled-out numbers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from engine.restore.decode import numbers, written_forms
from engine.restore.decode.marks import SURE, Marks
from engine.restore.decode.written_forms import Phrase, WrittenForm
from engine.restore.inputs.word_table import WordTable
from engine.restore.request import Request
from engine.text.language import Language
from engine.text.words import WordKind, change_letter_case, find_words, spelling_of
from engine.transcript.features import Feature
from engine.transcript.suggestion import State, Suggestion

_MAX_CROSSED_PERIOD_PROBABILITY = 0.8
"""A replacement may run across a suggested period only if the period's probability is at most this."""
_LONGEST_NUMBER = 30
"""The most words in one number. A longer run of number words is probably someone counting."""
_LONGEST_LINK = 6
"""The most words from one number of a series to the next, as in "two or, um, maybe three"."""
_PHRASE_REACH = 10
"""The number of words that are read on each side of a date, a time, an amount or an e-mail address."""


@dataclass(frozen=True, slots=True)
class _UserReplacement:
    spellings: tuple[str, ...]
    gaps: tuple[str, ...]
    """The marks before, between and after the words, such as the apostrophe of "'cause"."""
    has_capital: bool
    written: str

    @classmethod
    def of(cls, said: str, written: str, language: Language) -> "_UserReplacement":
        spans = language.split_elisions(said, find_words(said))
        edges = [0, *(edge for span in spans for edge in span), len(said)]
        gaps = (_marks_in_gap(said[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True))
        spellings = (spelling_of(said[start:end]) for start, end in spans)
        return cls(tuple(spellings), tuple(gaps), _starts_with_capital(said), written)


class Replacements:
    def __init__(self, words: WordTable, marks: Marks, request: Request) -> None:
        self._words, self._marks = words, marks
        self._writes_figures = Feature.NUMBERS in request.features
        self._user_replacements: defaultdict[str, list[_UserReplacement]] = defaultdict(list)
        """The user's replacements, keyed by their first word, with the longest first."""
        pairs = request.replacements if Feature.WORDS in request.features else ()
        for item in sorted(
            (_UserReplacement.of(*pair, words.language) for pair in pairs), key=lambda item: -len(item.gaps)
        ):
            if item.spellings:
                self._user_replacements[item.spellings[0]].append(item)
        is_wanted = self._writes_figures or self._user_replacements
        self._spellings: list[str] = [
            words.spellings[row] for row in words.evidence.spelling.tolist() if is_wanted
        ]
        self._replaced_offsets = {
            offset
            for item in words.speech.kept_suggestions
            if item.feature.rewords and item.state is not State.REJECTED
            for offset in range(item.start, item.end)
        }
        crutch_words = map(str.split, words.language.crutches)
        self._linking_words = numbers.RANGE_WORDS.union(numbers.BESIDE_RANGE_WORDS, *crutch_words)
        """The words that may stand between two numbers of a series."""
        self._next_word = 0
        """The index of the first word after the last replacement or number."""

    def suggestions(self, at: slice) -> Iterator[Suggestion]:
        for first, spelling in enumerate(self._spellings[at], at.start):
            if first < self._next_word:
                continue
            candidates = self._user_replacements.get(spelling, ())
            listed = filter(None, (self._suggest_user_replacement(first, item) for item in candidates))
            if user_suggestion := next(listed, None):
                found = [user_suggestion]
            elif self._writes_figures and self._begins_number(first):
                found = self._suggest_figures_for_series(first)
            elif self._writes_figures and spelling == "at":
                found = self._suggest_email_address(first)
            else:
                continue
            for item in found:
                if item.original != item.proposed and self._replaced_offsets.isdisjoint(
                    range(item.start, item.end)
                ):
                    yield item

    def _suggest_user_replacement(self, first: int, listed: _UserReplacement) -> Suggestion | None:
        words, text, stop = self._words, self._words.speech.text, first + len(listed.spellings)
        if tuple(self._spellings[first:stop]) != listed.spellings:
            return None
        opening, *inner, closing = listed.gaps
        start, end = max(words.starts[first] - len(opening), 0), words.ends[stop - 1] + len(closing)
        if (
            _marks_in_gap(text[start : words.starts[first]]) != opening
            or _marks_in_gap(text[words.ends[stop - 1] : end]) != closing
            or not all(self._is_joined_to_next_word(index, gap) for index, gap in enumerate(inner, first))
        ):
            return None
        self._next_word, original, written = stop, text[start:end], listed.written
        if _starts_with_capital(original) and not listed.has_capital and written[1:] == written[1:].lower():
            written = change_letter_case(written[0], True) + written[1:]
        return Suggestion(
            Feature.WORDS, start, original, written, SURE, before_name=listed.written[0].isupper()
        )

    def _suggest_figures_for_series(self, first: int) -> list[Suggestion]:
        """Suggests figures for the range or list of numbers that starts here: for all of them, or none."""
        runs = self._split_at_and(self._number_words_starting_at(first))
        is_clear_series = True
        while len(runs) < _LONGEST_NUMBER and (
            following := self._start_of_next_number_in_series(runs[-1][-1])
        ):
            # Numbers separated only by a filler or "I mean" may be one number, or a correction.
            between = self._spellings[runs[-1].stop : following]
            is_clear_series &= not between or not numbers.RANGE_WORDS.isdisjoint(between)
            runs += self._split_at_and(self._number_words_starting_at(following))
        first_unreplaced, self._next_word = self._next_word, runs[-1].stop
        if not (is_clear_series and all(map(self._may_be_rewritten, runs))):
            return []
        if found := self._suggest_written_forms(runs, first_unreplaced):
            return found
        words, written = self._words, numbers.series_in_figures([self._spoken_number_of(run) for run in runs])
        spans = ((words.starts[run[0]], words.ends[run[-1]]) for run in runs)
        return [
            Suggestion(Feature.NUMBERS, start, words.speech.text[start:end], figures, SURE)
            for (start, end), figures in zip(spans, written, strict=False)
        ]

    def _suggest_written_forms(self, runs: list[range], first_unreplaced: int) -> list[Suggestion]:
        """Suggests dates, times or amounts, unless they include a word before `first_unreplaced`."""
        forms = written_forms.series_in_written_forms([self._phrase_of(run) for run in runs])
        if not forms and len(runs) == 2 and self._is_joined_to_next_word(runs[0].start, ","):
            # An ASR system may put a comma inside a time: "at ten, thirty".
            runs = [range(runs[0].start, runs[1].stop)]
            form = written_forms.clock_time_with_comma(self._phrase_of(runs[0]))
            forms = [form] if form else []
        if not forms or runs[0].start - forms[0].words_before < first_unreplaced:
            return []
        return [self._suggestion_of(form, run) for form, run in zip(forms, runs, strict=True)]

    def _suggest_email_address(self, at: int) -> list[Suggestion]:
        run = range(at, at + 1)
        if not self._may_start_domain(at + 1):
            return []
        form = written_forms.email_address(self._phrase_of(run, crosses_suggested_periods=True))
        return [self._suggestion_of(form, run)] if form and at - form.words_before >= self._next_word else []

    def _may_start_domain(self, index: int) -> bool:
        name, following, *_ = (*self._spellings[index : index + 2], "", "")
        return "." in name or following == "dot"

    def _suggestion_of(self, form: WrittenForm, run: range) -> Suggestion:
        words, self._next_word = self._words, run.stop + form.words_after
        start, end = words.starts[run.start - form.words_before], words.ends[self._next_word - 1]
        original = words.speech.text[start:end]
        return Suggestion(
            Feature.NUMBERS, start, original, form.text, SURE, before_name=form.text[0].isupper()
        )

    def _phrase_of(self, run: range, *, crosses_suggested_periods: bool = False) -> Phrase:
        """Returns the run's words with up to `_PHRASE_REACH` words of their sentence on each side."""

        def context_words(index: int, step: int) -> Iterator[str]:
            for at in range(index, index + step * _PHRASE_REACH, step):
                gap = min(at, at + step)
                is_bare = gap >= 0 and not self._words.ends_turn[gap] and self._words.between[gap] == " "
                if not (self._sentence_continues_after(gap) or (crosses_suggested_periods and is_bare)):
                    return
                if not is_bare:
                    yield ","
                yield self._spellings[at + step]

        before = list(context_words(run[0], -1))[::-1]
        return Phrase(before, self._spellings[run.start : run.stop], list(context_words(run[-1], 1)))

    def _begins_number(self, first: int) -> bool:
        words = self._spellings[first : first + 2]
        if not numbers.starts_number(words, self._spellings[first - 1] if first else ""):
            return False
        return numbers.is_number(words[0]) or self._is_joined_to_next_word(first)

    def _number_words_starting_at(self, first: int) -> range:
        said, last = self._spellings, first
        while (
            last - first < _LONGEST_NUMBER
            and self._is_joined_to_next_word(last)
            and numbers.number_continues(
                said[last], said[last + 1 : last + 2 + self._is_joined_to_next_word(last + 1)]
            )
        ):
            last += 1
        return range(first, last + 1)

    def _split_at_and(self, run: range) -> list[range]:
        """Splits a run at "and" if it is not one number but both halves are numbers."""
        if not numbers.in_figures(self._spoken_number_of(run)):
            for index in run:
                halves = [range(run.start, index), range(index + 1, run.stop)]
                if self._spellings[index] == "and" and all(
                    numbers.in_figures(self._spoken_number_of(half)) for half in halves
                ):
                    return halves
        return [run]

    def _start_of_next_number_in_series(self, last: int) -> int | None:
        """Returns the index of the next number, if only commas, fillers and words like "or" precede it."""
        for index in range(last + 1, last + 1 + _LONGEST_LINK):
            if not self._sentence_continues_after(index - 1):
                break
            if self._begins_number(index):
                between = self._spellings[last + 1 : index]
                is_date = not between and numbers.is_ordinal(self._spellings[last])
                # "The" or "about" starts a new phrase, unless a range word such as "or" comes with it.
                is_apart = numbers.RANGE_WORDS.isdisjoint(between) and numbers.BESIDE_RANGE_WORDS & {*between}
                return None if is_date or is_apart else index
            word = self._spellings[index]
            # The first number may have its unit: "five days to twelve days".
            is_unit = index == last + 1 and self._spellings[index + 1 : index + 2] in (["to"], ["or"])
            if not (is_unit or word in self._linking_words or self._words.language.is_filler(word)):
                break
        return None

    def _spoken_number_of(self, run: range) -> numbers.SpokenNumber:
        return numbers.SpokenNumber(
            self._spellings[run.start : run.stop],
            self._neighbouring_word(run[0], -1),
            self._neighbouring_word(run[-1], 1),
        )

    def _neighbouring_word(self, index: int, step: int) -> str:
        """Returns the previous (-1) or next (1) word in the sentence that is not a filler, or ""."""
        while self._sentence_continues_after(min(index, index + step)):
            index += step
            if not self._words.language.is_filler(self._spellings[index]):
                return self._spellings[index]
        return ""

    def _may_be_rewritten(self, run: range) -> bool:
        """Whether the run may become figures. It may not if a capital marks a name: "Ocean's Eleven"."""
        words = self._words
        inner = run if self._is_joined_to_next_word(run.start - 1) else run[1:]
        is_foreign = (words.kinds[run] == WordKind.FOREIGN).any()
        return not (is_foreign or any(words.forms[index].istitle() for index in inner))

    def _sentence_continues_after(self, index: int) -> bool:
        return any(
            self._is_joined_to_next_word(index, marks) for marks in ("", ",", "-", "--", "–", "—", "...", "…")
        )

    def _is_joined_to_next_word(self, index: int, marks: str = "") -> bool:
        """Whether the next word follows in the same sentence, with only these marks between."""
        words = self._words
        if index < 0 or words.ends_turn[index] or "\n" in words.between[index]:
            return False
        ends = (
            self._marks.ends_sentence(index)
            and self._marks.end_probability[index] > _MAX_CROSSED_PERIOD_PROBABILITY
        )
        ends = ends and not written_forms.opens_time_with_oh(self._spellings[index : index + 5])
        return _marks_in_gap(words.between[index]) == marks and (bool(marks) or not ends)


def _marks_in_gap(gap: str) -> str:
    return gap.strip().replace("’", "'").replace("‘", "'")


def _starts_with_capital(text: str) -> bool:
    return next(filter(str.isalpha, text), "").isupper()
