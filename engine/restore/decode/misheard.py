"""Finds words that may be misheard. Each gets a check and, if another reading is likelier, a suggestion.

There are three signs: an ASR result that differs from the text, low confidence from the ASR system that wrote
the text, and a glossary term that sounds alike.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from engine.arrays import Floats
from engine.restore.inputs.asr_comparison import AsrComparison, ComparedWord, Difference
from engine.restore.inputs.word_table import WordTable
from engine.restore.request import Request
from engine.text.marks import ends_sentence
from engine.text.variants import plain_forms
from engine.text.words import Case, Kind, case_of, key_of, with_initial
from engine.transcript.checks import LEAST_RISK, Check, CheckKind
from engine.transcript.features import Feature
from engine.transcript.model import TYPED, MarksBy
from engine.transcript.suggestion import Suggestion

_MAX_REPLACED_WORDS = 4
_REPLACE_THRESHOLD = 0.5
_EVERYDAY_ZIPF = 35
"""The Zipf frequency, times ten, from which a capitalised word at a sentence's start is not a name."""
_LOW_CONFIDENCE, _CONFIRMING_CONFIDENCE = 0.5, 0.9
"""A word gets a check if its confidence is under the first value, and any second ASR's under the second."""
_RISK_AT_ZERO_CONFIDENCE = 0.6
"""The probability that a word is wrong if its ASR confidence is zero."""
_DIFFERENCE_RATES, _ERROR_ODDS = (0.008, 0.02), (0.25, 2.0)
"""Interpolates from the rate of differing words to the odds that the text is wrong at a difference.

Good ASR differs from a correct text at about one word in a hundred. Any more are errors in the text.
"""
_MIN_ODDS_FOR_ASR_TEXT = 1.0
"""The lowest value of those odds for a text that is known to come from ASR."""
_GOOD_ASR_UNCERTAINTY = 0.03
"""One minus the mean word confidence of a good ASR model. The odds are lowered for a less sure model."""
_USUAL_CONFIDENCE = 0.7
"""The typical ASR confidence in a disputed word. It is used where a file gives no confidence."""
_SOUND_ALIKE_RISK = 0.8
"""The probability that a phrase is wrong if it sounds exactly like a glossary term."""


@dataclass(frozen=True, slots=True)
class _Suspect:
    first: int
    last: int
    risk: float
    other: str = ""
    is_name: bool = False
    possessive: int = 0
    """The length of a final 's, which is not replaced."""


class Misheard:
    def __init__(self, words: WordTable, request: Request, heard: AsrComparison | None) -> None:
        """`heard` compares the text with an ASR result that it was not transcribed from."""
        self._words, self._confidence = words, _confidences(words)
        self._is_free = self._confidence != TYPED
        for item in words.speech.standing:
            if item.feature.rewords:
                self._is_free[
                    np.searchsorted(words.ends, item.start, "right") : np.searchsorted(words.starts, item.end)
                ] = False
        self._suspects: dict[int, _Suspect] = {}
        self._odds = _odds_of_error(words, heard) if heard else 1.0
        differing = filter(None, map(self._of_difference, heard.differences if heard else ()))
        for suspect in (*self._sound_alikes(request), *differing, *self._low_confidence(heard)):
            covered = slice(suspect.first, suspect.last + 1)
            reached = words.speech.reaches(words.starts[suspect.first], words.ends[suspect.last])
            if reached and suspect.risk >= LEAST_RISK and self._is_free[covered].all():
                self._suspects[suspect.first], self._is_free[covered] = suspect, False

    def suggestions(self, at: slice) -> Iterator[Suggestion]:
        for suspect, start, end in self._within(at):
            if suspect.other and suspect.risk >= _REPLACE_THRESHOLD:
                original = self._words.speech.text[start:end]
                yield Suggestion(
                    Feature.WORDS, start, original, suspect.other, suspect.risk, before_name=suspect.is_name
                )

    def checks(self, at: slice) -> Iterator[Check]:
        for suspect, start, end in self._within(at):
            yield Check(
                start, end, CheckKind.WORD, suspect.risk, before_name=suspect.is_name, heard=suspect.other
            )

    def _within(self, at: slice) -> Iterator[tuple[_Suspect, int, int]]:
        words = self._words
        for index in range(at.start, at.stop) if self._suspects else ():
            if suspect := self._suspects.get(index):
                yield suspect, words.starts[suspect.first], words.ends[suspect.last] - suspect.possessive

    def _sound_alikes(self, request: Request) -> list[_Suspect]:
        if not request.glossary:
            return []
        from engine.text.sound_alikes import MOST_WORDS, sound_alikes

        words, places = self._words, dict[tuple[int, int], tuple[str, ...]]()
        endings = [2 * form.lower().endswith(("'s", "’s")) for form in words.forms]
        keys = [key_of(form[: len(form) - ending]) for form, ending in zip(words.forms, endings, strict=True)]
        for first in range(len(words)):
            for last in range(first, min(first + MOST_WORDS, len(words))):
                if words.kinds[last] != Kind.WORD:
                    break
                places[first, last] = tuple(keys[first : last + 1])
                if words.between[last] != " " or endings[last]:
                    break
        alike = sound_alikes(
            set(places.values()), request.glossary, lambda key: words.lexicon.zipf.get(key, 0)
        )
        found = [
            _Suspect(first, last, round(_SOUND_ALIKE_RISK * likeness, 3), term, True, endings[last])
            for (first, last), phrase in places.items()
            for term, likeness in filter(None, [alike.get(phrase)])
        ]
        # The words of a glossary term that is already in the text are never replaced by another term.
        listed = {key_of(term) for term in request.glossary}
        for (first, last), phrase in places.items():
            if " ".join(phrase) in listed and last > first:
                self._is_free[first : last + 1] = False
        return sorted(found, key=lambda suspect: -suspect.risk)

    def _of_difference(self, difference: Difference) -> _Suspect | None:
        """A word that only one side has is replaced together with its neighbour, so that no side is empty."""
        words, first, last = self._words, difference.start, difference.stop - 1
        forms, own = self._written(difference.heard, goes_on=first > last), self._confidence[first : last + 1]
        if not (forms and first <= last):
            if last + 1 < len(words) and (first > last or words.between[last] == " "):
                last += 1
                forms.append(words.forms[last])
                # The capital of a sentence's first word moves to the word that now opens it.
                if first == last and ends_sentence(forms[-2]):
                    forms[-1] = with_initial(forms[-1], True, words.language)
                elif first == last and self._opens(last):
                    forms[-1] = self._inside_sentence(forms[-1])
            elif first and words.between[first - 1] in (" ", ", ") and not forms:
                first -= 1
                forms.insert(0, words.forms[first])
            else:
                return None
        if words.turns[first] != words.turns[last] or (words.kinds[first : last + 1] == Kind.FOREIGN).any():
            return None
        theirs = fmean([word.confidence for word in difference.heard] or [_USUAL_CONFIDENCE])
        mine = np.nan_to_num(own, nan=_USUAL_CONFIDENCE).min() if len(own) else _USUAL_CONFIDENCE
        odds = self._odds * (_odds(theirs) / _odds(mine)) ** 0.5
        is_plain = all(gap in (" ", ", ") for gap in words.between[first:last])
        can_replace = is_plain and max(len(forms), last + 1 - first) <= _MAX_REPLACED_WORDS
        other = " ".join(forms) if can_replace else ""
        is_name = other[:1].isupper()
        if other and self._opens(first) and words.forms[first][0].isupper():
            other = with_initial(other, True, words.language)
        return _Suspect(first, last, round(float(odds / (1 + odds)), 3), other, is_name)

    def _low_confidence(self, heard: AsrComparison | None) -> Iterator[_Suspect]:
        """Yields the words of low confidence, except those that a second ASR result confirms confidently."""
        words, risks = self._words, _RISK_AT_ZERO_CONFIDENCE * (1 - self._confidence)
        unsure = self._confidence < _LOW_CONFIDENCE
        if heard:
            unsure &= np.where(heard.same, heard.confidence < _CONFIRMING_CONFIDENCE, ~heard.has_gap)
        for index in np.flatnonzero(unsure).tolist():
            if plain_forms(words.forms[index], words.language):
                yield _Suspect(index, index, round(float(risks[index]), 3))

    def _written(self, heard: Sequence[ComparedWord], *, goes_on: bool) -> list[str]:
        """Returns the ASR words, each with its mark. The last keeps its mark only if the text `goes_on`."""
        forms = [
            word.form + word.mark.sign if goes_on or word is not heard[-1] else word.form for word in heard
        ]
        return [self._inside_sentence(forms[0]), *forms[1:]] if heard and heard[0].opens else forms

    def _inside_sentence(self, form: str) -> str:
        language, zipf = self._words.language, self._words.lexicon.zipf.get(key_of(form.rstrip(",.?")), 0)
        is_plain = (
            case_of(form) is Case.TITLE and zipf >= _EVERYDAY_ZIPF and not language.always_capital.match(form)
        )
        return with_initial(form, False, language) if is_plain else form

    def _opens(self, index: int) -> bool:
        return (
            not index or bool(self._words.ends_turn[index - 1]) or self._words.gaps[index - 1].needs_capital
        )


def _odds_of_error(words: WordTable, heard: AsrComparison) -> float:
    swapped = sum(item.start < item.stop and bool(item.heard) for item in heard.differences)
    odds = float(np.interp(swapped / max(heard.same.sum(), 200), _DIFFERENCE_RATES, _ERROR_ODDS))
    least = _MIN_ODDS_FOR_ASR_TEXT if words.speech.marks_by is MarksBy.RECOGNISER else 0.0
    return max(odds, least) * _GOOD_ASR_UNCERTAINTY / max(1 - heard.usual_confidence, _GOOD_ASR_UNCERTAINTY)


def _confidences(words: WordTable) -> Floats:
    """Returns each word's confidence from the ASR system that wrote it, or NaN if it has none."""
    confidences = np.full(len(words), np.nan, np.float32)
    timed = [
        (placed.start + word.start, word.confidence)
        for placed in words.speech.blocks
        for word in placed.block.words
        if word.confidence is not None
    ]
    if timed and len(words):
        starts, values = zip(*timed, strict=True)
        confidences[np.searchsorted(words.ends, starts, "right").clip(max=len(words) - 1)] = values
    return confidences


def _odds(probability: float) -> float:
    probability = min(max(probability, 0.05), 0.98)
    return probability / (1 - probability)
