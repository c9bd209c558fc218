"""Finds words that may be misheard. Each gets a check, and a suggestion if other words are likelier.

The evidence is: alternative decodings by the model that wrote the text, differences from another ASR result,
low confidence, and similar-sounding glossary terms. `RiskModel` weighs the first three.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from engine.arrays import Floats
from engine.restore.inputs.asr_comparison import AsrComparison, ComparedWord, Difference
from engine.restore.inputs.other_readings import OtherReadings, Passage, passage_risk_inputs
from engine.restore.inputs.word_evidence import confidence_risk_inputs, confidences_of, difference_risk_inputs
from engine.restore.inputs.word_risk import Place, RiskModel
from engine.restore.inputs.word_table import WordTable
from engine.restore.request import Request
from engine.text.marks import ends_sentence
from engine.text.words import Case, WordKind, case_of, find_words, key_of, set_initial_case
from engine.transcript.checks import LEAST_RISK, LIKELY_RISK, Check, CheckKind
from engine.transcript.features import Feature
from engine.transcript.model import TYPED
from engine.transcript.suggestion import Suggestion

_MAX_REPLACED_WORDS = 4
_REPLACE_THRESHOLD = 0.5
_EVERYDAY_ZIPF = 35
"""The frequency (Zipf value times ten) from which a sentence's first word is assumed not to be a name."""
_SOUND_ALIKE_RISK = 0.8
"""The probability that a phrase is wrong if it sounds exactly like a glossary term."""


@dataclass(frozen=True, slots=True)
class _SuspectWords:
    """The words from `first` to `last` may be misheard. `other` is the alternative wording, if any."""

    first: int
    last: int
    risk: float
    other: str = ""
    is_name: bool = False
    possessive: int = 0
    """The length of a final "'s" (2 or 0), which is kept when the words are replaced."""
    may_suggest: bool = True
    """False if `other` is no more likely to be right than the text. The words then get only a check."""


class Misheard:
    def __init__(
        self, words: WordTable, request: Request, asr: AsrComparison | None, model: RiskModel
    ) -> None:
        self._words, self._model, self._confidence = words, model, confidences_of(words)
        self._may_be_suspected = self._confidence != TYPED
        for item in words.speech.kept_suggestions:
            if item.feature.rewords:
                self._may_be_suspected[
                    np.searchsorted(words.ends, item.start, "right") : np.searchsorted(words.starts, item.end)
                ] = False
        self._suspects: dict[int, _SuspectWords] = {}
        self._missing_speech_checks: dict[int, list[Check]] = {}
        """The checks for missing speech, keyed by the index of the word beside each check."""
        if not (asr and self._was_transcribed_from(asr)):
            from_audio = chain(
                self._suspects_from_differences(asr) if asr else (), self._suspects_from_confidence(asr)
            )
        elif any(word.readings or word.is_off_language for word in asr.result.words):
            from_audio = chain(self._suspects_from_readings(asr))
        else:
            from_audio = chain(self._suspects_from_confidence(None))
        for suspect in chain(self._glossary_sound_alikes(request), from_audio):
            covered = slice(suspect.first, suspect.last + 1)
            is_in_range = words.speech.is_in_restore_range(
                words.starts[suspect.first], words.ends[suspect.last]
            )
            if is_in_range and suspect.risk >= LEAST_RISK and self._may_be_suspected[covered].all():
                self._suspects[suspect.first], self._may_be_suspected[covered] = suspect, False

    def suggestions(self, at: slice) -> Iterator[Suggestion]:
        for suspect, start, end in self._suspects_within(at):
            if suspect.other and suspect.may_suggest and suspect.risk >= _REPLACE_THRESHOLD:
                original = self._words.speech.text[start:end]
                yield Suggestion(
                    Feature.WORDS, start, original, suspect.other, suspect.risk, before_name=suspect.is_name
                )

    def checks(self, at: slice) -> Iterator[Check]:
        for suspect, start, end in self._suspects_within(at):
            yield Check(
                start, end, CheckKind.WORD, suspect.risk, before_name=suspect.is_name, heard=suspect.other
            )
        for index in range(at.start, at.stop) if self._missing_speech_checks else ():
            yield from self._missing_speech_checks.get(index, ())

    def _suspects_within(self, at: slice) -> Iterator[tuple[_SuspectWords, int, int]]:
        words = self._words
        for index in range(at.start, at.stop) if self._suspects else ():
            if suspect := self._suspects.get(index):
                yield suspect, words.starts[suspect.first], words.ends[suspect.last] - suspect.possessive

    def _was_transcribed_from(self, asr: AsrComparison) -> bool:
        """Whether the text was transcribed from this ASR result, judging by words, marks and confidences."""
        has_its_confidence = np.abs(self._confidence - asr.confidence)[asr.same] < 0.002
        unsure = asr.confidence[asr.same] < 0.9
        return asr.is_source_of(self._words) or has_its_confidence[unsure].sum() > unsure.sum() / 2

    def _suspects_from_readings(self, asr: AsrComparison) -> Iterator[_SuspectWords]:
        """Yields the passages that alternative decodings put in doubt.

        A passage that is only a gap between two words is stored as a check for missing speech instead.
        """
        words, passages = self._words, OtherReadings(self._words, asr).passages(self._model)
        risks = _round_risks(self._model.risks(Place.PASSAGE, passage_risk_inputs(passages)))
        for passage, risk in zip(passages, risks, strict=True):
            first, last = passage.start, passage.stop - 1
            # Words in the wrong language always get a check, whatever their estimated risk.
            if passage.is_off_language:
                risk = max(risk, LIKELY_RISK)
            if risk < LIKELY_RISK:  # About three in four checks below this risk would be false alarms.
                continue
            if first > last:
                self._add_missing_speech_check(passage, risk)
                continue
            spans, other = find_words(passage.other), ""
            if spans and not any("\n" in gap or "[" in gap for gap in words.between[first:last]):
                other = passage.other[spans[0][0] : spans[-1][1]]
                other = self._capitalised_to_match(first, other)
            is_name = other[:1].isupper() and not self._opens_sentence(first)
            yield _SuspectWords(first, last, risk, other, is_name, may_suggest=False)

    def _add_missing_speech_check(self, gap: Passage, risk: float) -> None:
        words, before = self._words, gap.start - 1
        if gap.attaches_to_previous and words.ends_turn[before]:
            beside, offset = before, words.ends[before] + len(words.between[before].rstrip())
        else:
            beside, offset = gap.start, words.starts[gap.start]
        if words.speech.is_in_restore_range(words.starts[beside], words.ends[beside]):
            check = Check(offset, offset, CheckKind.SPEECH, risk, heard=gap.other)
            self._missing_speech_checks.setdefault(beside, []).append(check)

    def _suspects_from_differences(self, asr: AsrComparison) -> Iterator[_SuspectWords]:
        inputs = difference_risk_inputs(self._words, self._confidence, asr)
        risks = _round_risks(self._model.risks(Place.DIFFERENCE, inputs))
        return filter(None, map(self._suspect_from_difference, asr.differences, risks))

    def _suspects_from_confidence(self, asr: AsrComparison | None) -> Iterator[_SuspectWords]:
        indices, inputs = confidence_risk_inputs(self._words, self._confidence, asr)
        for index, risk in zip(
            indices.tolist(), _round_risks(self._model.risks(Place.CONFIDENCE, inputs)), strict=True
        ):
            # Lower risks are skipped, or a third of the words in some texts would get a check.
            if risk >= LIKELY_RISK:
                yield _SuspectWords(index, index, risk)

    def _glossary_sound_alikes(self, request: Request) -> list[_SuspectWords]:
        if not request.glossary:
            return []
        from engine.text.sound_alikes import MOST_WORDS, find_sound_alikes

        words, places = self._words, dict[tuple[int, int], tuple[str, ...]]()
        endings = [2 * form.lower().endswith(("'s", "’s")) for form in words.forms]
        keys = [key_of(form[: len(form) - ending]) for form, ending in zip(words.forms, endings, strict=True)]
        for first in range(len(words)):
            for last in range(first, min(first + MOST_WORDS, len(words))):
                if words.kinds[last] != WordKind.WORD:
                    break
                places[first, last] = tuple(keys[first : last + 1])
                if words.between[last] != " " or endings[last]:
                    break
        alike = find_sound_alikes(
            set(places.values()), request.glossary, lambda key: words.lexicon.zipf.get(key, 0)
        )
        found = [
            _SuspectWords(first, last, round(_SOUND_ALIKE_RISK * likeness, 3), term, True, endings[last])
            for (first, last), phrase in places.items()
            for term, likeness in filter(None, [alike.get(phrase)])
        ]
        # The words of a glossary term that is already in the text are never replaced by another term.
        listed = {key_of(term) for term in request.glossary}
        for (first, last), phrase in places.items():
            if " ".join(phrase) in listed and last > first:
                self._may_be_suspected[first : last + 1] = False
        return sorted(found, key=lambda suspect: -suspect.risk)

    def _suspect_from_difference(self, difference: Difference, risk: float) -> _SuspectWords | None:
        """Turns a difference from the ASR result into a suspect, or None if it can't be shown as a check.

        If only one side has words, a neighbouring word is added to both, so that neither side is empty.
        """
        words, first, last = self._words, difference.start, difference.stop - 1
        forms = self._asr_words_with_marks(difference.heard, include_last_mark=first > last)
        if not (forms and first <= last):
            if last + 1 < len(words) and (first > last or words.between[last] == " "):
                last += 1
                forms.append(words.forms[last])
                # The inserted words may move the start of a sentence, so fix the case of the word after them.
                if first == last and ends_sentence(forms[-2]):
                    forms[-1] = set_initial_case(forms[-1], True, words.language)
                elif first == last and self._opens_sentence(last):
                    forms[-1] = self._mid_sentence_form(forms[-1])
            elif first and words.between[first - 1] in (" ", ", ") and not forms:
                first -= 1
                forms.insert(0, words.forms[first])
            else:
                return None
        if (
            words.turns[first] != words.turns[last]
            or (words.kinds[first : last + 1] == WordKind.FOREIGN).any()
        ):
            return None
        is_plain = all(gap in (" ", ", ") for gap in words.between[first:last])
        can_replace = is_plain and max(len(forms), last + 1 - first) <= _MAX_REPLACED_WORDS
        other = " ".join(forms) if can_replace else ""
        return _SuspectWords(first, last, risk, self._capitalised_to_match(first, other), other[:1].isupper())

    def _capitalised_to_match(self, index: int, other: str) -> str:
        """Returns `other`, capitalised if the word that it replaces starts a sentence with a capital."""
        has_capital = self._opens_sentence(index) and self._words.forms[index][0].isupper()
        return set_initial_case(other, True, self._words.language) if other and has_capital else other

    def _asr_words_with_marks(
        self, asr_words: Sequence[ComparedWord], *, include_last_mark: bool
    ) -> list[str]:
        """Returns the recognised words, each with its mark. The last word's mark is optional."""
        forms = [
            word.form + word.mark.sign if include_last_mark or word is not asr_words[-1] else word.form
            for word in asr_words
        ]
        return [self._mid_sentence_form(forms[0]), *forms[1:]] if asr_words and asr_words[0].opens else forms

    def _mid_sentence_form(self, form: str) -> str:
        """Returns a sentence's first word in lower case, unless it may be a name."""
        language, zipf = self._words.language, self._words.lexicon.zipf.get(key_of(form.rstrip(",.?")), 0)
        is_plain = (
            case_of(form) is Case.TITLE and zipf >= _EVERYDAY_ZIPF and not language.always_capital.match(form)
        )
        return set_initial_case(form, False, language) if is_plain else form

    def _opens_sentence(self, index: int) -> bool:
        return (
            not index or bool(self._words.ends_turn[index - 1]) or self._words.gaps[index - 1].needs_capital
        )


def _round_risks(risks: Floats) -> list[float]:
    return [round(risk, 3) for risk in risks.tolist()]
