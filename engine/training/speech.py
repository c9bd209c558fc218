"""Fits the word risk model, and counts the frequencies of Parakeet's tokens in each language."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from engine.arrays import Floats, Ints
from engine.audio.asr.token_languages import FREQUENCIES_FILE
from engine.audio.catalogue import PARAKEET_LANGUAGES
from engine.formats.projects.project import Project
from engine.restore.inputs.asr_comparison import AsrComparison
from engine.restore.inputs.other_readings import OtherReadings, passage_risk_inputs
from engine.restore.inputs.speech import Speech
from engine.restore.inputs.word_evidence import confidence_risk_inputs, confidences_of, difference_risk_inputs
from engine.restore.inputs.word_risk import INTERCEPT, Place, RiskInputs, RiskModel
from engine.restore.inputs.word_table import WordTable
from engine.text.language import Language
from engine.text.lexicon import Lexicon
from engine.text.variants import normalised_forms, normalised_words
from engine.text.words import find_words
from engine.transcript.blocks import make_turn
from engine.transcript.model import MarksBy, Transcript

_RIDGE, _NEWTON_STEPS = 1.0, 30
_WORDS_PER_LANGUAGE, _CAPITALISED_SHARE, _LEAST_FREQUENCY = 30_000, 0.2, 1e-6

_Examples = tuple[RiskInputs, Sequence[bool]]
"""The risk model's inputs for some places in a text, and whether the text is wrong at each."""


class WordErrors:
    """The errors in a list of words, compared with a reference. Case, marks and fillers are ignored."""

    def __init__(self, forms: Sequence[str], reference: Sequence[str], language: Language) -> None:
        parts = [
            (part, index) for index, form in enumerate(forms) for part in normalised_forms(form, language)
        ]
        word_of_part = [*(index for _, index in parts), len(forms)]
        self.wrong: Ints = np.zeros(len(forms), np.int64)
        """The number of errors in each written word. "21" can have two, since it is spoken as two words."""
        self.missing: Ints = np.zeros(len(forms) + 1, np.int64)
        """The number of words missing before each word, and then at the end of the text."""
        self._word_of_part = np.array(word_of_part)
        """For each spoken word, the index of the written word that it is part of. Fillers have no entry."""
        reference_words = normalised_words(" ".join(reference), language)
        self.reference_length = len(reference_words)
        """The number of spoken words in the reference."""
        for step in Levenshtein.editops([part for part, _ in parts], reference_words):
            word = word_of_part[step.src_pos]
            is_in_gap = step.tag == "insert" and (not step.src_pos or word_of_part[step.src_pos - 1] != word)
            (self.missing if is_in_gap else self.wrong)[word] += 1

    def gap_slice_around(self, start: int, stop: int) -> slice:
        """Returns the slice of `missing` for the gaps before, between and after the words `start:stop`.

        If fillers follow those words, the slice extends over the gaps among the fillers too.
        """
        return slice(start, int(self._word_of_part[np.searchsorted(self._word_of_part, stop)]) + 1)

    def has_error_in(self, start: int, stop: int) -> bool:
        """Whether any of the words `start:stop` is wrong, or a word is missing in or next to them."""
        return bool(self.wrong[start:stop].any() or self.missing[self.gap_slice_around(start, stop)].any())


@dataclass(frozen=True)
class RecordingTranscripts:
    """One recording's reference transcript, and its transcripts by Parakeet and Whisper."""

    name: str
    language: Language
    reference: tuple[str, ...]
    """The turns of a person's transcript."""
    parakeet: Project
    whisper: Project | None
    """Whisper's transcript is an example of another recogniser's text. Only English recordings have one."""


class RiskExamples:
    """The risk model's training examples from one recording, grouped by kind of place."""

    def __init__(self, recording: RecordingTranscripts) -> None:
        assert recording.parakeet.asr_result
        self._recording, self._result = recording, recording.parakeet.asr_result
        self.by_place: dict[Place, list[_Examples]] = defaultdict(list)
        words, self._errors = self._words_and_errors(recording.parakeet.transcript)
        self._readings = OtherReadings(words, AsrComparison(words, self._result))
        self._add_word_and_gap_examples()
        self._add_confidence_examples(words, self._errors, None)
        if recording.whisper:
            for transcript in _imported_text_variants(recording.whisper.transcript, recording.reference):
                self._add_imported_text_examples(transcript)

    def passages(self, model: RiskModel) -> _Examples:
        """Returns an example for each passage of Parakeet's text that `model` finds risky."""
        found = self._readings.passages(model)
        return passage_risk_inputs(found), [self._errors.has_error_in(it.start, it.stop) for it in found]

    def _words_and_errors(self, transcript: Transcript) -> tuple[WordTable, WordErrors]:
        speech, language = Speech(transcript), self._recording.language
        spans = language.split_elisions(speech.text, find_words(speech.text))
        words = WordTable(speech, spans, Lexicon({}, {}), language, ())
        return words, WordErrors(words.forms, self._recording.reference, language)

    def _add_word_and_gap_examples(self) -> None:
        readings, errors = self._readings, self._errors
        if not readings.places:
            return
        starts = [*(place.start for place in readings.places), len(errors.wrong)]
        outcomes = {
            Place.GAP: errors.missing[starts] > 0,
            Place.WORD: np.array([errors.wrong[place].any() for place in readings.places]),
        }
        for (place, wrong), first in zip(outcomes.items(), (0, 1), strict=True):
            intact = readings.is_intact[first::2]
            inputs = {
                name: np.asarray(values)[intact] for name, values in readings.risk_inputs()[place].items()
            }
            self.by_place[place].append((inputs, wrong[intact].tolist()))

    def _add_confidence_examples(
        self, words: WordTable, errors: WordErrors, comparison: AsrComparison | None
    ) -> None:
        indices, inputs = confidence_risk_inputs(words, confidences_of(words), comparison)
        self.by_place[Place.CONFIDENCE].append((inputs, [errors.has_error_in(at, at + 1) for at in indices]))

    def _add_imported_text_examples(self, transcript: Transcript) -> None:
        words, errors = self._words_and_errors(transcript)
        comparison = AsrComparison(words, self._result)
        self._add_confidence_examples(words, errors, None)
        self._add_confidence_examples(words, errors, comparison)
        wrong = [errors.has_error_in(it.start, it.stop) for it in comparison.differences]
        inputs = difference_risk_inputs(words, confidences_of(words), comparison)
        self.by_place[Place.DIFFERENCE].append((inputs, wrong))


def _imported_text_variants(recognised: Transcript, reference: Sequence[str]) -> Iterator[Transcript]:
    """Yields the kinds of text that a user may import for this recording.

    They are ASR text with confidences, the same as subtitles and as plain text, and a person's transcript.
    """
    plain = Transcript(tuple(make_turn(turn.text) for turn in recognised.turns))
    yield from (recognised, replace(plain, marks_by=MarksBy.RECOGNISER), plain)
    yield Transcript(tuple(make_turn(text) for text in reference))


def fit_risk(recordings: Sequence[RiskExamples]) -> RiskModel:
    """Fits the risk model. Passages come last, since they are built from risky words and gaps."""
    places = (place for place in Place if place is not Place.PASSAGE)
    slots = RiskModel(
        {
            at: _fit_logistic_regression([it for each in recordings for it in each.by_place[at]])
            for at in places
        }
    )
    passages = _fit_logistic_regression([recording.passages(slots) for recording in recordings])
    return RiskModel({**slots.weights, Place.PASSAGE: passages})


def _fit_logistic_regression(examples: Sequence[_Examples]) -> dict[str, float]:
    """Fits a logistic regression with a ridge penalty, by Newton's method."""
    names = [INTERCEPT, *examples[0][0]]
    rows = np.vstack([_feature_matrix({INTERCEPT: 1, **inputs}, len(wrong)) for inputs, wrong in examples])
    outcomes = np.concatenate([wrong for _, wrong in examples])
    weights, ridge = np.zeros(len(names)), np.diag([_RIDGE / 100] + [_RIDGE] * (len(names) - 1))
    for _ in range(_NEWTON_STEPS):
        risks = (1 + np.tanh(rows @ weights / 2)) / 2
        curvature = (rows.T * risks * (1 - risks)) @ rows + ridge
        weights -= np.linalg.solve(curvature, rows.T @ (risks - outcomes) + ridge @ weights)
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def _feature_matrix(inputs: RiskInputs, count: int) -> Floats:
    return np.stack([np.broadcast_to(np.asarray(it, np.float32), count) for it in inputs.values()], axis=1)


def write_token_frequencies(parakeet: Path, folder: Path) -> None:
    """Counts the tokens of each language's common words, by wordfreq. `parakeet` is the model's folder."""
    import wordfreq

    tokenizer, logs = Tokenizer.from_file(str(parakeet / "tokenizer.json")), {}
    size = json.loads((parakeet / "config.json").read_bytes())["blank_token_id"]
    for code in PARAKEET_LANGUAGES:
        frequencies, words = wordfreq.get_frequency_dict(code), wordfreq.top_n_list(code, _WORDS_PER_LANGUAGE)
        counts, capitalised = np.zeros(size), [word.capitalize() for word in words]
        for forms, share in ((words, 1 - _CAPITALISED_SHARE), (capitalised, _CAPITALISED_SHARE)):
            for word, tokens in zip(
                words, tokenizer.encode_batch(forms, add_special_tokens=False), strict=True
            ):
                np.add.at(counts, tokens.ids, frequencies[word] * share)
        logs[code] = np.log(counts / counts.sum() + _LEAST_FREQUENCY).astype(np.float16)
    save_file(logs, folder / FREQUENCIES_FILE)
