"""Finds likely errors in a Parakeet transcript, from its confidences and its alternative decodings.

An alternative decoding is called a *reading*. Words and the gaps between them are numbered together as
*slots*: slot `2 * n` is the gap before word `n`, and slot `2 * n + 1` is that word. Fillers don't count as
words.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.arrays import Flags, Floats
from engine.restore.inputs.asr_comparison import AsrComparison
from engine.restore.inputs.word_risk import Place, RiskInputs, RiskModel, log_odds, mean_nearby
from engine.restore.inputs.word_table import WordTable
from engine.text.language import Language
from engine.text.marks import ends_sentence
from engine.text.variants import normalised_forms, normalised_words
from engine.transcript.asr_alignment import clip_intervals, merge_intervals, seconds_in, subtract_intervals
from engine.transcript.asr_result import AsrResult, AsrWord

_RELUCTANT, _WILLING, _EAGER = _READINGS = range(3)
"""The indices in `AsrWord.readings` of the decodings that tend to emit the fewest, more and most words."""
_NEARBY, _AROUND = 4, 25
_MIN_SLOT_RISK = 0.1
"""The probability of error from which a word or gap is included in a passage to check."""
_MAX_SLOTS_APART = 4
"""Two risky slots (words or gaps) are joined into one passage if they are at most this far apart."""
_LONGEST_PASSAGE = 12
"""The greatest length of a passage to check, in slots (words and gaps)."""


class _Reading(NamedTuple):
    """The text that an alternative decoding has before a word, in place of it, and after it."""

    before: str
    word: str
    after: str


@dataclass(frozen=True, slots=True)
class Passage:
    """A passage that may be misrecognised: the text's words from `start` to `stop`.

    If the two are equal, the passage is only the gap before that word.
    """

    start: int
    stop: int
    other: str
    """The text of an alternative decoding for the passage, or "" if none differs."""
    probability: float
    """The probability that any word or gap in the passage is wrong, assuming independent errors."""
    is_off_language: bool = False
    attaches_to_previous: bool = False
    """For a passage that is only a gap: whether the missing words attach to the word before the gap."""


class OtherReadings:
    def __init__(self, words: WordTable, comparison: AsrComparison) -> None:
        """`comparison` must compare the text with the ASR result that the text was transcribed from."""
        self._table, result = words, comparison.result
        self._asr_words: list[AsrWord] = []
        self._alternative_words: list[list[str]] = []
        """For each recognised word, the text that each alternative decoding has in its place."""
        self._alternative_insertions: list[list[str]] = [["" for _ in _READINGS]]
        """For each gap between words, the text that each alternative decoding inserts there."""
        self._gaps_attached_to_previous: set[int] = set()
        self.places: list[range] = []
        """For each recognised word, its index range in the text. It is empty if the user changed the word."""
        for number, word in enumerate(result.words):
            self._add_word_readings(word, comparison.places.get(number, range(0)))
        self.is_intact = self._intact_slots()
        """For each word and gap (slot), whether the user has left it as it was recognised."""
        self._seconds_unrecognised = _seconds_without_words(self._asr_words, result)

    def _add_word_readings(self, word: AsrWord, place: range) -> None:
        language = self._table.language
        texts = word.readings if len(word.readings) == len(_READINGS) else [word.text] * len(_READINGS)
        readings = [_split_reading_at_word(word.text, text, language) for text in texts]
        self._alternative_insertions[-1] = [
            _join_non_empty(*pair)
            for pair in zip(self._alternative_insertions[-1], (it.before for it in readings), strict=True)
        ]
        if normalised_words(word.text, language):
            self._asr_words.append(word)
            self.places.append(place)
            self._alternative_words.append([reading.word for reading in readings])
            self._alternative_insertions.append([reading.after for reading in readings])
            if any(self._alternative_insertions[-1]):
                self._gaps_attached_to_previous.add(len(self._asr_words))

    def _intact_slots(self) -> Flags:
        table, intact = self._table, np.zeros(2 * len(self._asr_words) + 1, np.bool_)
        intact[1::2] = [bool(place) for place in self.places]
        if self.places:
            edges = [range(-1, 0), *self.places, range(len(table), len(table) + 1)]
            intact[::2] = [
                bool(before and after)
                and not any(
                    normalised_forms(form, table.language) for form in table.forms[before.stop : after.start]
                )
                for before, after in pairwise(edges)
            ]
        return intact

    def risk_inputs(self) -> dict[Place, RiskInputs]:
        """Returns the risk model's input features for every word and for every gap."""
        asr_words, language = self._asr_words, self._table.language
        keys = ["".join(normalised_words(word.text, language)) for word in asr_words]
        changed = np.array(
            [
                [it != word.text for it in row]
                for word, row in zip(asr_words, self._alternative_words, strict=True)
            ]
        )
        inserted = np.array([list(map(bool, row)) for row in self._alternative_insertions])
        confidence = np.array([word.confidence for word in asr_words])
        around = mean_nearby(changed.any(axis=1) | inserted[:-1].any(axis=1), _AROUND)
        neighbours = (keys[max(at - 2, 0) : at] + keys[at + 1 : at + 3] for at in range(len(keys)))
        padded = np.pad(confidence, 1, mode="edge")
        words: RiskInputs = {
            "confidence": log_odds(confidence),
            "confidence nearby": mean_nearby(log_odds(confidence), _NEARBY),
            "reluctant reading differs": changed[:, _RELUCTANT],
            "willing reading differs": changed[:, _WILLING],
            "eager reading differs": changed[:, _EAGER],
            "differences around": around,
            "repeated": [key in others for key, others in zip(keys, neighbours, strict=True)],
            "letters": np.log([len(key) for key in keys]),
        }
        gaps: RiskInputs = {
            "willing reading inserts": inserted[:, _WILLING],
            "eager reading inserts": inserted[:, _EAGER],
            "speech without words": np.sqrt(self._seconds_unrecognised),
            "confidence": log_odds(np.minimum(padded[:-1], padded[1:])),
            "differences around": np.append(around, around[-1]),
            "after a comma": [False, *(word.text.endswith(",") for word in asr_words)],
        }
        return {Place.WORD: words, Place.GAP: gaps}

    def passages(self, model: RiskModel) -> list[Passage]:
        """Groups the words and gaps that are likely to be wrong into passages.

        A word that was recognised in the wrong language is always included.
        """
        if not self._asr_words:
            return []
        inputs, risks = self.risk_inputs(), np.zeros(len(self.is_intact), np.float32)
        risks[::2], risks[1::2] = (model.risks(place, inputs[place]) for place in (Place.GAP, Place.WORD))
        risks *= self.is_intact
        is_risky = risks >= _MIN_SLOT_RISK
        is_risky[1::2] |= self.is_intact[1::2] & [word.is_off_language for word in self._asr_words]
        return [self._make_passage(first, last, risks) for first, last in self._risky_slot_ranges(is_risky)]

    def _risky_slot_ranges(self, is_risky: Flags) -> Iterator[tuple[int, int]]:
        """Yields the first and last slot of each passage.

        No passage crosses a user's edit or a turn's end.
        """
        is_break = ~self.is_intact
        is_break[2::2] |= [bool(place) and bool(self._table.ends_turn[place[-1]]) for place in self.places]
        run: list[int] = []
        for slot in np.flatnonzero(is_risky).tolist():
            is_near = run and slot - run[-1] <= _MAX_SLOTS_APART and slot - run[0] <= _LONGEST_PASSAGE
            if run and (not is_near or is_break[run[0] + 1 : slot].any()):
                yield run[0], run[-1]
                run = []
            run.append(slot)
        if run:
            yield run[0], run[-1]

    def _make_passage(self, first: int, last: int, risks: Floats) -> Passage:
        start, stop = first // 2, (last + 1) // 2
        probability = float(1 - np.prod(1 - risks[2 * start : 2 * stop + 1]))
        if start == stop:
            attaches_to_previous = start in self._gaps_attached_to_previous or start == len(self._asr_words)
            index = self.places[start - 1].stop if attaches_to_previous else self.places[start].start
            heard = (
                self._alternative_insertions[start][_WILLING] or self._alternative_insertions[start][_EAGER]
            )
            return Passage(index, index, heard, probability, attaches_to_previous=attaches_to_previous)
        recognised_text = _join_non_empty(*(word.text for word in self._asr_words[start:stop]))
        others = (self._alternative_text(start, stop, reading) for reading in (_WILLING, _EAGER))
        other = next((text for text in others if text != recognised_text), "")
        is_off_language = any(word.is_off_language for word in self._asr_words[start:stop])
        return Passage(
            self.places[start].start, self.places[stop - 1].stop, other, probability, is_off_language
        )

    def _alternative_text(self, start: int, stop: int, reading: int) -> str:
        """Returns an alternative decoding's text for the words from `start` to `stop`.

        Words that it inserts just before or after them are included, unless a sentence ends there.
        """
        parts = []
        for index in range(start, stop + 1):
            is_edge = index in (start, stop)
            if not (is_edge and index and ends_sentence(self._asr_words[index - 1].text)):
                parts.append(self._alternative_insertions[index][reading])
            if index < stop:
                parts.append(self._alternative_words[index][reading])
        return _join_non_empty(*parts)


def passage_risk_inputs(passages: list[Passage]) -> RiskInputs:
    return {
        "chance": log_odds([passage.probability for passage in passages]),
        "length": np.log1p([passage.stop - passage.start for passage in passages]),
    }


def _split_reading_at_word(word: str, reading: str, language: Language) -> _Reading:
    """Splits `reading`, an alternative decoding of `word`, into the parts before, at and after the word.

    If `reading` contains the same word, the middle part is exactly `word`.
    """
    if reading == word or (normalised := normalised_words(word, language)) == normalised_words(
        reading, language
    ):
        return _Reading("", word, "")
    non_fillers = [part for part in reading.split() if normalised_words(part, language)]
    if not normalised:
        return _Reading(_join_non_empty(*non_fillers), word, "")
    for at, part in enumerate(non_fillers):
        if normalised_words(part, language) == normalised:
            return _Reading(_join_non_empty(*non_fillers[:at]), word, _join_non_empty(*non_fillers[at + 1 :]))
    return _Reading("", _join_non_empty(*non_fillers), "")


def _join_non_empty(*texts: str) -> str:
    return " ".join(filter(None, map(str.strip, texts)))


def _seconds_without_words(asr_words: list[AsrWord], result: AsrResult) -> Floats:
    """Returns, for each gap between words, the seconds of detected speech that no word or filler covers."""
    edges = np.array([0, *(time for word in asr_words for time in (word.begins, word.ends)), np.inf])
    spoken = [(word.begins, word.ends) for word in result.words]
    unheard = subtract_intervals(result.speech, merge_intervals(spoken))
    return np.array(
        [seconds_in(clip_intervals(unheard, low, high)) for low, high in edges.reshape(-1, 2)], np.float32
    )
