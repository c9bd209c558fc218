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
        owners = [*(index for _, index in parts), len(forms)]
        self.wrong: Ints = np.zeros(len(forms), np.int64)
        """The number of errors in each written word. "21" can have two, since it is spoken as two words."""
        self.missing: Ints = np.zeros(len(forms) + 1, np.int64)
        """The number of words missing before each word, and then at the end of the text."""
        self._said = np.array(owners)
        due = normalised_words(" ".join(reference), language)
        self.due = len(due)
        """The number of spoken words in the reference."""
        for step in Levenshtein.editops([part for part, _ in parts], due):
            owner = owners[step.src_pos]
            is_between = step.tag == "insert" and (not step.src_pos or owners[step.src_pos - 1] != owner)
            (self.missing if is_between else self.wrong)[owner] += 1

    def gaps_of(self, start: int, stop: int) -> slice:
        """Returns the slice of `missing` for the gaps in and around these words, skipping fillers."""
        return slice(start, int(self._said[np.searchsorted(self._said, stop)]) + 1)

    def has_any(self, start: int, stop: int) -> bool:
        return bool(self.wrong[start:stop].any() or self.missing[self.gaps_of(start, stop)].any())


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

    def __init__(self, heard: RecordingTranscripts) -> None:
        assert heard.parakeet.asr_result
        self._heard, self._result = heard, heard.parakeet.asr_result
        self.by_place: dict[Place, list[_Examples]] = defaultdict(list)
        words, self._faults = self._judged(heard.parakeet.transcript)
        self._readings = OtherReadings(words, AsrComparison(words, self._result))
        self._add_slots()
        self._add_confidences(words, self._faults, None)
        if heard.whisper:
            for transcript in _other_texts(heard.whisper.transcript, heard.reference):
                self._add_other_text(transcript)

    def passages(self, model: RiskModel) -> _Examples:
        found = self._readings.passages(model)
        return passage_risk_inputs(found), [self._faults.has_any(it.start, it.stop) for it in found]

    def _judged(self, transcript: Transcript) -> tuple[WordTable, WordErrors]:
        speech, language = Speech(transcript), self._heard.language
        spans = language.split_elisions(speech.text, find_words(speech.text))
        words = WordTable(speech, spans, Lexicon({}, {}), language, ())
        return words, WordErrors(words.forms, self._heard.reference, language)

    def _add_slots(self) -> None:
        readings, faults = self._readings, self._faults
        if not readings.places:
            return
        starts = [*(place.start for place in readings.places), len(faults.wrong)]
        outcomes = {
            Place.GAP: faults.missing[starts] > 0,
            Place.WORD: np.array([faults.wrong[place].any() for place in readings.places]),
        }
        for (place, wrong), first in zip(outcomes.items(), (0, 1), strict=True):
            intact = readings.is_intact[first::2]
            inputs = {
                name: np.asarray(values)[intact] for name, values in readings.risk_inputs()[place].items()
            }
            self.by_place[place].append((inputs, wrong[intact].tolist()))

    def _add_confidences(self, words: WordTable, faults: WordErrors, heard: AsrComparison | None) -> None:
        indices, inputs = confidence_risk_inputs(words, confidences_of(words), heard)
        self.by_place[Place.CONFIDENCE].append((inputs, [faults.has_any(at, at + 1) for at in indices]))

    def _add_other_text(self, transcript: Transcript) -> None:
        words, faults = self._judged(transcript)
        comparison = AsrComparison(words, self._result)
        self._add_confidences(words, faults, None)
        self._add_confidences(words, faults, comparison)
        wrong = [faults.has_any(it.start, it.stop) for it in comparison.differences]
        inputs = difference_risk_inputs(words, confidences_of(words), comparison)
        self.by_place[Place.DIFFERENCE].append((inputs, wrong))


def _other_texts(recognised: Transcript, reference: Sequence[str]) -> Iterator[Transcript]:
    """Yields ASR text with confidences, as subtitles and as plain text, and then the reference."""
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
