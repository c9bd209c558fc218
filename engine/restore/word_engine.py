"""The engine that a `Manifest` declares: it finds the words, has them scored, and decodes the scores."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from engine.arrays import softmax
from engine.models.hub import model_folder
from engine.models.predictor import Predictor
from engine.models.tagger import Tagger
from engine.models.weights import load_tagger
from engine.restore.catalogue import BASES
from engine.restore.decode.decoder import Decoder
from engine.restore.decode.misheard import Misheard
from engine.restore.folders import EngineFolder
from engine.restore.inputs.asr_comparison import AsrComparison
from engine.restore.inputs.segmentation import Segmentation
from engine.restore.inputs.speech import Speech
from engine.restore.inputs.terms import GlossaryTerms
from engine.restore.inputs.trust import judge_existing_marks
from engine.restore.inputs.vocabulary import PIECES_FILE, Vocabulary
from engine.restore.inputs.word_risk import shipped_model
from engine.restore.inputs.word_table import WordTable
from engine.restore.known_languages import KnownLanguages, language_warnings
from engine.restore.manifest import Declared, Disfluency, Ends, Fillers, Gru, Head, Manifest
from engine.restore.pipeline import Proposal
from engine.restore.request import Request
from engine.restore.scorers.bonuses import (
    AsrScorer,
    ExistingMarksScorer,
    FillerScorer,
    SentenceEndScorer,
    asr_mark_weight,
)
from engine.restore.scorers.probabilities import Probabilities, Scorer
from engine.restore.scorers.taggers import GruScorer, RobertaScorer, load_encoder
from engine.text.records import ENGLISH
from engine.text.words import key_of
from engine.transcript.features import Feature
from engine.transcript.model import MarksBy

_JUDGING_SHARE = 0.15
"""The share of the progress bar that is spent on judging the text's existing punctuation."""
_MIN_WORDS_TO_WARN = 1500
"""Only a text with more words gets the wrong-recording warning. ASR may not have reached a short one."""
_WRONG_RECORDING = "None of this text was heard in the recording. Is it the right one?"


class WordEngine:
    def __init__(
        self, folder: EngineFolder, manifest: Manifest, device: torch.device, base: Path | None
    ) -> None:
        self.predictor = Predictor({}, device)
        self._folder, self._base, self._spaces = folder, base, manifest.spaces
        self._vocabulary = Vocabulary.load(folder.folder_with_file(PIECES_FILE))
        self.languages = KnownLanguages(folder.records, self._vocabulary.lexicon)
        self._scorers = [self._make_scorer(item) for item in manifest.scorers]
        self._existing_marks_scorer, self._asr_weights = ExistingMarksScorer(manifest.given), manifest.heard
        self._second_opinion = [self._make_scorer(item) for item in [manifest.second_opinion] if item]
        self._punctuation_scorer = GruScorer(manifest.punctuation_tagger, self.predictor, self._vocabulary)
        if self._spaces:
            self._load_gru(self._spaces)
        classes = [
            self._load_gru(item.tagger).config.heads[Head.DISFLUENCY]
            for item in manifest.scorers
            if isinstance(item, Gru) and Head.DISFLUENCY in item.weights
        ]
        knows_crutches = max(classes, default=0) > Disfluency.CRUTCH
        self.features = manifest.features - (set() if knows_crutches else {Feature.CRUTCHES})

    def is_one_word(self, form: str) -> bool:
        return key_of(form) in self._vocabulary.lexicon

    def propose(self, speech: Speech, request: Request) -> Iterator[Proposal]:
        request = replace(request, features=self.features & request.features)
        language = self.languages.rules_for_language(speech.language)
        lexicon, terms = self._vocabulary.lexicon, GlossaryTerms(request.glossary, language)
        segmentation = Segmentation(speech, request, lexicon, terms)
        # In text with few spaces, splitting it into words takes most of the time.
        share = 0.05 if speech.text.count(" ") > len(speech.text) / 20 else 0.8
        if self._spaces and Feature.SPACES in request.features:
            for done in segmentation.split(self.predictor, self._spaces):
                yield Proposal(share * done)
        spans = language.split_elisions(speech.text, segmentation.words())
        words = WordTable(speech, spans, lexicon, language, segmentation.cuts_in_hashtags())
        yield Proposal(share, warnings=language_warnings(words))
        if speech.marks_by is not MarksBy.PERSON and words.evidence.mark.any():
            parts = []
            for at, scores in self._punctuation_scorer.sweep_unpunctuated(words):
                parts.append(scores)
                yield Proposal(share + _JUDGING_SHARE * at.stop / len(words))
            share += _JUDGING_SHARE
            marks, cases = (
                softmax(np.concatenate([it[head] for it in parts])) for head in (Head.MARK, Head.CASE)
            )
            # Only the English tagger knows enough names to tell them from stray capitals.
            reliable_cases = cases if language.code == ENGLISH.code else None
            words.trust = judge_existing_marks(
                words.evidence, words.has_editable_gap, marks, reliable_cases, speech.marks_by
            )
            yield Proposal(share, judged=words.trust.verdict)

        bonuses: list[Scorer] = [self._existing_marks_scorer]
        asr = AsrComparison(words, request.asr_result) if request.asr_result else None
        misheard = Misheard(words, request, asr, shipped_model())
        if asr and asr.is_source_of(words):
            # The text was transcribed from this ASR result, so it already has the same marks, perhaps with
            # the user's corrections. Give the text's marks the ASR weight, and don't count the result twice.
            weight = self._asr_weights.get(Head.MARK, 0) * asr_mark_weight(asr)
            words.trust = replace(words.trust, weight=np.float32(weight) * (words.trust.weight > 0))
            asr = None
        elif asr:
            if len(words) > _MIN_WORDS_TO_WARN and not asr.same.any():
                yield Proposal(share, warnings=(_WRONG_RECORDING,))
            bonuses.append(AsrScorer(self._asr_weights, asr))
        if not asr:
            words.trust = words.trust.trusting_reliable_asr_marks()

        removes = not request.features.isdisjoint((Feature.DISFLUENCIES, Feature.CRUTCHES))
        heads = set(Head) if removes else set(Head) - {Head.DISFLUENCY}
        probabilities = Probabilities(
            words, [*bonuses, *(item for item in self._scorers if heads & item.weights.keys())]
        )
        second_opinion = (
            Probabilities(words, [*bonuses, *self._second_opinion]) if self._second_opinion else None
        )
        decoder = Decoder(
            words,
            segmentation.cuts,
            terms,
            request,
            probabilities,
            second_opinion,
            partial(self._punctuation_scorer.score_windows_unpunctuated, words),
            asr,
            misheard,
        )
        while decoder.done < len(words):
            suggestions, checks = decoder.advance()
            finished = words.ends[decoder.done - 1] if decoder.done else 0
            progress = share + (1 - share) * decoder.done / len(words)
            yield Proposal(progress, suggestions, finished, self.predictor.take_warnings(), checks)

    def _make_scorer(self, declared: Declared) -> Scorer:
        if isinstance(declared, Ends):
            return SentenceEndScorer(declared.weights)
        if isinstance(declared, Fillers):
            return FillerScorer(declared.weights)
        if isinstance(declared, Gru):
            self._load_gru(declared.tagger)
            return GruScorer(declared, self.predictor, self._vocabulary)
        base = model_folder(BASES[declared.base], self._base)
        folder = self._folder.folder_with_file(f"{declared.tagger}.json")
        self.predictor.taggers[declared.tagger] = load_encoder(
            folder, declared.tagger, base, self.predictor.device
        )
        return RobertaScorer(declared, self.predictor, base)

    def _load_gru(self, name: str) -> Tagger:
        tagger = self.predictor.taggers.get(name)
        if not isinstance(tagger, Tagger):
            tagger = self.predictor.taggers[name] = load_tagger(
                self._folder.folder_with_file(f"{name}.json"), name
            )
        return tagger
