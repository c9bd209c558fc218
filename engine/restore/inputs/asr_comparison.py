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
_ANCHORS, _MARGIN = 5, 30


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

        own, own_words = _spoken_parts(words.forms, language)
        theirs, their_words = _spoken_parts([word.form for word in heard], language)
        shift, end = _covered_range(own, theirs)
        places = [(index, shift + other) for index, other in matching_pairs(own, theirs[shift:end])]
        whole = _fully_matched_words(places, own_words, their_words)
        self.same[[index for index, _ in whole]] = True
        is_spoken = np.isin(range(len(words)), own_words)
        shared, counted = (count_flags_nearby(it, -_NEARBY, _NEARBY + 1) for it in (self.same, is_spoken))
        self.same &= shared >= _MIN_MATCHED_SHARE * counted
        whole = [(index, other) for index, other in whole if self.same[index]]
        for index, other in whole:
            word = heard[other]
            self.confidence[index] = word.confidence
            self.case[index] = -1 if word.opens else case_of(word.form)
            self.places[word.source] = range(self.places.get(word.source, [index])[0], index + 1)
        if whole and 0 < min(whole[0]) <= max(whole[0]) <= _LONGEST_OPENING:
            self._add_difference(words, range(whole[0][0]), heard[: whole[0][1]], whole[0][0])
        for (index, other), (after, other_after) in pairwise([*whole, (len(words), len(heard))]):
            if index < after <= index + _LONGEST_DIFFERENCE and other_after <= other + _LONGEST_DIFFERENCE:
                self._compare_between_matches(words, range(index, after), heard[other:other_after], language)
        self.differences = [item for item in self.differences if not _is_stumble(item, words, language)]

    def _compare_between_matches(
        self, words: WordTable, own: range, heard: Sequence[ComparedWord], language: Language
    ) -> None:
        """Records the ASR's marks, and any difference in wording, between two consecutive matching words."""
        if not heard:  # Two words of the text were recognised as a single word.
            return
        said = [index for index in own[1:] if normalised_forms(words.forms[index], language)]
        others = [
            number for number, word in enumerate(heard) if number and normalised_forms(word.form, language)
        ]
        # The text may lack a filler that ASR heard. The marks on both sides of that filler then fall in one
        # gap of the text, so take the stronger mark.
        ends = [*others, len(heard)]
        marks = [max(word.mark for word in heard[start:end]) for start, end in pairwise([0, *ends])]
        if len(own) - 1 == len(said) == len(others):
            self.mark[own], self.has_gap[own] = marks, True
        elif len(own) == len(heard):
            self.mark[own], self.has_gap[own] = [word.mark for word in heard], True
        elif len(own) == 1:
            self.mark[own[0]], self.has_gap[own[0]] = max(marks), True
        else:
            self.mark[own[0]], self.has_gap[own[0]] = marks[0], True
            if said and others:
                self.mark[said[-1]], self.has_gap[said[-1]] = marks[-1], True
        self._add_difference(words, own[1:], heard[1:], own.stop)

    def _add_difference(
        self, words: WordTable, own: range, heard: Sequence[ComparedWord], following: int
    ) -> None:
        """Records a `Difference`, unless the two sides differ only in fillers or in how words are written."""
        language = words.language
        said = [index for index in own if normalised_forms(words.forms[index], language)]
        mine = [words.forms[index] for index in said]
        theirs = [word for word in heard if normalised_forms(word.form, language)]
        if _normalised_letters(mine, language) != _normalised_letters(
            [word.form for word in theirs], language
        ):
            start, stop = (said[0], said[-1] + 1) if said else (following, following)
            self.differences.append(Difference(start, stop, theirs))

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
    places: list[tuple[int, int]], own: list[int], theirs: list[int]
) -> list[tuple[int, int]]:
    """Returns (text index, ASR index) for each written word whose spoken words all match."""
    sizes, their_sizes = Counter(own), Counter(theirs)
    pairs = Counter((own[place], theirs[other]) for place, other in places)
    return [pair for pair, count in pairs.items() if count == sizes[pair[0]] == their_sizes[pair[1]]]


def _covered_range(own: list[str], theirs: list[str]) -> tuple[int, int]:
    """Returns the range of ASR words that the text covers, so that words outside can't match by chance."""
    triples = list(zip(theirs, theirs[1:], theirs[2:], strict=False))
    counts = Counter(triples)
    once = {triple: place for place, triple in enumerate(triples) if counts[triple] == 1}
    mine = enumerate(zip(own, own[1:], own[2:], strict=False))
    shifts = [once[triple] - place for place, triple in mine if triple in once]
    if not shifts:
        return 0, len(theirs) if len(theirs) < 2 * len(own) + _MARGIN else 0
    first, last = median_low(shifts[:_ANCHORS]), median_low(shifts[-_ANCHORS:])
    return max(first - _MARGIN, 0), last + len(own) + _MARGIN


def _normalised_letters(forms: Sequence[str], language: Language) -> str:
    return "".join(part for form in forms for part in normalised_forms(form, language))


def _is_stumble(difference: Difference, words: WordTable, language: Language) -> bool:
    """Whether a difference is harmless: a repetition that one side omits, or "20" against "twenty"."""
    start, stop, heard = difference.start, difference.stop, [word.form for word in difference.heard]
    mine, theirs, before, after = (
        _spoken_parts(forms, language)[0]
        for forms in (
            words.forms[start:stop],
            heard,
            words.forms[max(start - 4, 0) : start],
            words.forms[stop : stop + 4],
        )
    )
    if not (mine and theirs):
        return is_stumble(mine or theirs, before, after)
    has_figures = [any(map(str.isdigit, "".join(forms))) for forms in (words.forms[start:stop], heard)]
    return has_figures[0] != has_figures[1] and (language is not ENGLISH or is_same_number(mine, theirs))
