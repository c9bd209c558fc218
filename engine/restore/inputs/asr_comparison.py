"""Aligns an ASR result with a text word by word, and finds where the two differ."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median_low

import numpy as np
import regex

from engine.arrays import Flags, Floats, Ints
from engine.restore.inputs.trust import count_flags_nearby
from engine.restore.inputs.word_table import WordTable
from engine.text.alignment import matching_pairs
from engine.text.gaps import gap_after
from engine.text.language import Language
from engine.text.marks import Mark
from engine.text.records import ENGLISH
from engine.text.variants import is_same_number, is_stumble, normalised_forms
from engine.text.words import case_of, find_words
from engine.transcript.asr_result import AsrResult

_LONGEST_DIFFERENCE = 8
"""The most consecutive words that may differ. A longer difference is treated as unaligned text."""
_LONGEST_OPENING = 2
"""At most this many words before the first match are compared. More may be a heading or small talk."""
_NEARBY = 10
"""How many words on each side of a matching word are examined to rule out a chance match."""
_MIN_MATCHED_SHARE = 0.5
"""A matching word is trusted only if at least this share of the nearby words match too."""
_CUT_OFF = regex.compile(r"(?![ai]$)[a-z]|[cstw]h|[bcfgps][lr]|s[cmnptw]")
"""Matches the fragment of a word that the speaker broke off, such as "sh" in "sh skin"."""
_ANCHOR_TRIPLES, _MARGIN_WORDS = 5, 30


@dataclass(frozen=True, slots=True)
class ComparedWord:
    form: str
    mark: Mark
    opens: bool
    """Whether the word begins a sentence, so that its capital is no evidence of a name."""
    confidence: float
    source: int
    """The index in `AsrResult.words` of the recognised word that this word comes from."""


@dataclass(frozen=True, slots=True)
class Difference:
    """A place where the text and the ASR result differ.

    The text's words are `start` to `stop`, and `heard` holds the recognised words. Either side may be empty.
    """

    start: int
    stop: int
    heard: Sequence[ComparedWord]


class AsrComparison:
    """A text compared with an ASR result. Each array has an entry for each word of the text."""

    def __init__(self, words: WordTable, asr_result: AsrResult) -> None:
        language, heard = words.language, list(_asr_words(asr_result, words.language))
        self.same: Flags = np.zeros(len(words), np.bool_)
        """Whether the ASR result has the same word at this place."""
        self.has_gap: Flags = np.zeros(len(words), np.bool_)
        """Whether the gap after the word was found in the ASR result. `mark` is valid only where it was."""
        self.mark: Ints = np.zeros(len(words), np.int64)
        self.case: Ints = np.full(len(words), -1)
        """The word's case in the ASR result, or -1 if that is unknown."""
        self.confidence: Floats = np.zeros(len(words), np.float32)
        self.differences: list[Difference] = []
        self.result = asr_result
        self.places: dict[int, range] = {}
        """Maps the index of each matched ASR word to the index range of the same words in the text."""
        self.usual_confidence = fmean([word.confidence for word in heard] or [0])

        text_parts, text_word_of_part = _spoken_parts(words.forms, language)
        asr_parts, asr_word_of_part = _spoken_parts([word.form for word in heard], language)
        shift, end = _covered_range(text_parts, asr_parts)
        places = [(index, shift + other) for index, other in matching_pairs(text_parts, asr_parts[shift:end])]
        matches = _fully_matched_words(places, text_word_of_part, asr_word_of_part)
        self.same[[index for index, _ in matches]] = True
        is_spoken = np.isin(range(len(words)), text_word_of_part)
        shared, counted = (count_flags_nearby(it, -_NEARBY, _NEARBY + 1) for it in (self.same, is_spoken))
        self.same &= shared >= _MIN_MATCHED_SHARE * counted
        matches = [(index, other) for index, other in matches if self.same[index]]
        for index, other in matches:
            word = heard[other]
            self.confidence[index] = word.confidence
            self.case[index] = -1 if word.opens else case_of(word.form)
            self.places[word.source] = range(self.places.get(word.source, [index])[0], index + 1)
        if matches and 0 < min(matches[0]) <= max(matches[0]) <= _LONGEST_OPENING:
            self._add_difference(words, range(matches[0][0]), heard[: matches[0][1]], matches[0][0])
        for (index, other), (after, other_after) in pairwise([*matches, (len(words), len(heard))]):
            if index < after <= index + _LONGEST_DIFFERENCE and other_after <= other + _LONGEST_DIFFERENCE:
                self._compare_between_matches(words, range(index, after), heard[other:other_after], language)
        self.differences = [
            item for item in self.differences if not _is_harmless_difference(item, words, language)
        ]

    def _compare_between_matches(
        self, words: WordTable, text_range: range, heard: Sequence[ComparedWord], language: Language
    ) -> None:
        """Records the ASR's marks, and any difference in wording, between two consecutive matching words."""
        if not heard:  # Two words of the text were recognised as a single word.
            return
        text_non_fillers = [
            index for index in text_range[1:] if normalised_forms(words.forms[index], language)
        ]
        asr_non_fillers = [
            number for number, word in enumerate(heard) if number and normalised_forms(word.form, language)
        ]
        # The text may lack a filler that ASR heard. The marks on both sides of that filler then fall in one
        # gap of the text, so take the stronger mark.
        ends = [*asr_non_fillers, len(heard)]
        marks = [max(word.mark for word in heard[start:end]) for start, end in pairwise([0, *ends])]
        if len(text_range) - 1 == len(text_non_fillers) == len(asr_non_fillers):
            self.mark[text_range], self.has_gap[text_range] = marks, True
        elif len(text_range) == len(heard):
            self.mark[text_range], self.has_gap[text_range] = [word.mark for word in heard], True
        elif len(text_range) == 1:
            self.mark[text_range[0]], self.has_gap[text_range[0]] = max(marks), True
        else:
            self.mark[text_range[0]], self.has_gap[text_range[0]] = marks[0], True
            if text_non_fillers and asr_non_fillers:
                self.mark[text_non_fillers[-1]], self.has_gap[text_non_fillers[-1]] = marks[-1], True
        self._add_difference(words, text_range[1:], heard[1:], text_range.stop)

    def _add_difference(
        self, words: WordTable, text_range: range, heard: Sequence[ComparedWord], following: int
    ) -> None:
        """Records a `Difference`, unless the two sides differ only in fillers or in how words are written."""
        language = words.language
        non_fillers = [index for index in text_range if normalised_forms(words.forms[index], language)]
        text_forms = [words.forms[index] for index in non_fillers]
        asr_words = [word for word in heard if normalised_forms(word.form, language)]
        if _normalised_letters(text_forms, language) != _normalised_letters(
            [word.form for word in asr_words], language
        ):
            start, stop = (non_fillers[0], non_fillers[-1] + 1) if non_fillers else (following, following)
            self.differences.append(Difference(start, stop, asr_words))

    def is_source_of(self, words: WordTable) -> bool:
        """Whether the text was transcribed from this ASR result, and has had at most a few corrections."""
        marked = self.has_gap & ((self.mark > 0) | (words.evidence.mark > 0))
        agrees = self.mark[marked] == words.evidence.mark[marked]
        return bool(marked.any() and agrees.mean() > 0.9 and len(self.differences) < 0.015 * len(words))


def _asr_words(asr_result: AsrResult, language: Language) -> Iterator[ComparedWord]:
    opens = True
    for source, (text, _, _, confidence, *_) in enumerate(asr_result.words):
        spans = language.split_elisions(text, find_words(text))
        for (start, end), (following, _) in pairwise([*spans, (len(text), 0)]):
            gap = gap_after(text[start:end], text[end:following], language)
            if not (language is ENGLISH and _CUT_OFF.fullmatch(text, start, end)):
                yield ComparedWord(text[start:end], gap.mark, opens, confidence, source)
            opens = gap.mark.ends_sentence or gap.trails_off


def _spoken_parts(forms: Sequence[str], language: Language) -> tuple[list[str], list[int]]:
    """Splits written words into spoken words, as "21" into "twenty" and "one".

    Returns the spoken words, and for each the index of the written word that it came from.
    """
    numbered = [
        (part, number) for number, form in enumerate(forms) for part in normalised_forms(form, language)
    ]
    return [part for part, _ in numbered], [number for _, number in numbered]


def _fully_matched_words(
    places: list[tuple[int, int]], text_word_of_part: list[int], asr_word_of_part: list[int]
) -> list[tuple[int, int]]:
    """Returns (text index, ASR index) for each written word whose spoken words all match."""
    sizes, asr_sizes = Counter(text_word_of_part), Counter(asr_word_of_part)
    pairs = Counter((text_word_of_part[place], asr_word_of_part[other]) for place, other in places)
    return [pair for pair, count in pairs.items() if count == sizes[pair[0]] == asr_sizes[pair[1]]]


def _covered_range(text_parts: list[str], asr_parts: list[str]) -> tuple[int, int]:
    """Returns the range of ASR words that the text covers, so that words outside can't match by chance."""
    triples = list(zip(asr_parts, asr_parts[1:], asr_parts[2:], strict=False))
    counts = Counter(triples)
    unique_triples = {triple: place for place, triple in enumerate(triples) if counts[triple] == 1}
    text_triples = enumerate(zip(text_parts, text_parts[1:], text_parts[2:], strict=False))
    shifts = [unique_triples[triple] - place for place, triple in text_triples if triple in unique_triples]
    if not shifts:
        return 0, len(asr_parts) if len(asr_parts) < 2 * len(text_parts) + _MARGIN_WORDS else 0
    first, last = median_low(shifts[:_ANCHOR_TRIPLES]), median_low(shifts[-_ANCHOR_TRIPLES:])
    return max(first - _MARGIN_WORDS, 0), last + len(text_parts) + _MARGIN_WORDS


def _normalised_letters(forms: Sequence[str], language: Language) -> str:
    return "".join(part for form in forms for part in normalised_forms(form, language))


def _is_harmless_difference(difference: Difference, words: WordTable, language: Language) -> bool:
    """Whether a difference is harmless: a repetition that one side omits, or "20" against "twenty"."""
    start, stop, heard = difference.start, difference.stop, [word.form for word in difference.heard]
    text_parts, asr_parts, before, after = (
        _spoken_parts(forms, language)[0]
        for forms in (
            words.forms[start:stop],
            heard,
            words.forms[max(start - 4, 0) : start],
            words.forms[stop : stop + 4],
        )
    )
    if not (text_parts and asr_parts):
        return is_stumble(text_parts or asr_parts, before, after)
    has_figures = [any(map(str.isdigit, "".join(forms))) for forms in (words.forms[start:stop], heard)]
    return has_figures[0] != has_figures[1] and (
        language is not ENGLISH or is_same_number(text_parts, asr_parts)
    )
