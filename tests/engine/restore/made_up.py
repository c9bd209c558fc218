"""The real decoder on made-up scores, so that new weights change no test of its logic.

`steered` and `cleaned` give it a tagger that is sure of chosen answers. `use_random_scores` is for laws,
which hold whatever a tagger says.
"""

from types import SimpleNamespace

import numpy as np

from engine.restore.decode.decoder import Decoder
from engine.restore.decode.misheard import Misheard
from engine.restore.inputs.terms import GlossaryTerms
from engine.restore.inputs.word_risk import shipped_model
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Disfluency, Head
from engine.restore.pipeline import Pipeline, Proposal
from engine.restore.request import Request
from engine.restore.scorers.probabilities import Probabilities
from engine.text.lexicon import Lexicon
from engine.text.marks import Mark
from engine.text.records import conventions_of
from engine.text.words import APOSTROPHE_PLACES, Case, find_words, key_of
from engine.transcript.blocks import make_turn
from engine.transcript.features import DEFAULT_FEATURES, Preset
from engine.transcript.model import MarksBy, Transcript
from tests.engine.restore.restoring import engine

_CLASSES = {
    Head.MARK: len(Mark),
    Head.CASE: len(Case),
    Head.APOSTROPHE: APOSTROPHE_PLACES,
    Head.PARAGRAPH: 2,
    Head.DISFLUENCY: len(Disfluency),
}


def _sure(head, classes):
    return 9 * np.eye(_CLASSES[head], dtype=np.float32)[classes]


class _Scorer:
    """It is sure of the classes that `choose` gives for some heads, and reads a few words at a time.

    For the other heads it agrees with the text's marks, knows no name, and finds nothing.
    """

    weights = dict.fromkeys(_CLASSES, 1.0)

    def __init__(self, choose):
        self._choose = choose

    def score_words(self, words):
        classes = dict.fromkeys(_CLASSES, np.zeros(len(words), np.int64))
        classes[Head.MARK] = words.evidence.mark
        classes[Head.CASE] = [Case.TITLE if word == "I" else Case.LOWER for word in words.forms]
        classes |= self._choose(words.forms)
        for start in range(0, len(words), 70):
            at = slice(start, min(start + 70, len(words)))
            yield at, {head: _sure(head, np.array(chosen[at])) for head, chosen in classes.items()}


def _reread(windows):
    return {Head.MARK: _sure(Head.MARK, np.zeros_like(windows))}


def _restored(given, choose, request, language="en"):
    """`given` is a transcript, or turns with `|` between them. Every word counts as a common one."""
    if isinstance(given, str):
        turns = (make_turn(text, "AB"[number % 2]) for number, text in enumerate(given.split("|")))
        given = Transcript(tuple(turns), marks_by=MarksBy.PERSON, language=language)

    def propose(speech, request):
        record = conventions_of(speech.language)
        spans = record.split_elisions(speech.text, find_words(speech.text))
        lexicon = Lexicon({key_of(speech.text[start:end]): 60 for start, end in spans}, {})
        words = WordTable(speech, spans, lexicon, record, ())
        chances = Probabilities(words, [_Scorer(choose)])
        terms, misheard = (
            GlossaryTerms(request.glossary, record),
            Misheard(words, request, None, shipped_model()),
        )
        decoder = Decoder(words, {}, terms, request, chances, None, _reread, None, misheard)
        while decoder.done < len(words):
            suggestions, checks = decoder.advance()
            yield Proposal(0, suggestions, checks=checks)

    languages = SimpleNamespace(can_restore=lambda code, text: True)
    engine = SimpleNamespace(propose=propose, languages=languages, is_one_word=lambda form: True)
    return Pipeline(lambda: engine).restore(given, request)


def cleaned(given, unwanted=lambda index, word: True, language="en", features=Preset.CLEAN.features):
    """Restores with a tagger that would take out every word, or the unwanted ones."""

    def choose(forms):
        return {Head.DISFLUENCY: [Disfluency.ABANDONED if unwanted(*it) else 0 for it in enumerate(forms)]}

    return _restored(given, choose, Request(features), language)


def steered(given, wanted=None, features=DEFAULT_FEATURES, language="en", **request):
    """Restores with a tagger that wants the marks and capitals of `wanted`, which has the same words.

    Without `wanted`, the tagger is content with the text's own marks.
    """

    def choose(forms):
        if wanted is None:
            return {}
        words = wanted.split()
        assert len(words) == len(forms)
        return {
            Head.MARK: [Mark.of(word[-1]) for word in words],
            Head.CASE: [Case.TITLE if word[0].isupper() else Case.LOWER for word in words],
        }

    return _restored(given, choose, Request(features, **request), language)


def use_random_scores(monkeypatch, seed):
    """Until the test ends, the default engine's taggers give random scores, most of them sure."""
    predictor, scores = engine("gru").engine.predictor, np.random.default_rng(seed)

    def predict(name, inputs):
        heads = predictor.taggers[name].config.heads.items()
        return {
            head: scores.normal(0, 6, (*inputs.shape[:2], size)).astype(np.float32) for head, size in heads
        }

    monkeypatch.setattr(predictor, "predict", predict)
