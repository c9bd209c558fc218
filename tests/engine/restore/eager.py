"""The real decoder on made-up scores: a tagger that would take out every word, or the chosen ones."""

from types import SimpleNamespace

import numpy as np

from engine.restore.decode.decoder import Decoder
from engine.restore.inputs.terms import Terms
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
from engine.transcript.features import Preset
from engine.transcript.model import MarksBy, Transcript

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
    """It agrees with the text's marks, knows no name, and reads a few words at a time."""

    weights = dict.fromkeys(_CLASSES, 1.0)

    def __init__(self, unwanted):
        self._unwanted = unwanted

    def sweep(self, words):
        classes = dict.fromkeys(_CLASSES, np.zeros(len(words), np.int64))
        classes[Head.MARK] = words.evidence.mark
        classes[Head.CASE] = np.array([Case.TITLE if word == "I" else 0 for word in words.forms])
        classes[Head.DISFLUENCY] = np.array(
            [Disfluency.ABANDONED if self._unwanted(*item) else 0 for item in enumerate(words.forms)]
        )
        for start in range(0, len(words), 70):
            at = slice(start, min(start + 70, len(words)))
            yield at, {head: _sure(head, chosen[at]) for head, chosen in classes.items()}


def _reread(windows):
    return {Head.MARK: _sure(Head.MARK, np.zeros_like(windows))}


def cleaned(given, unwanted=lambda index, word: True, language="en", features=Preset.CLEAN.features):
    """`given` is a transcript, or turns with `|` between them. Every word counts as a common one."""
    if isinstance(given, str):
        turns = (make_turn(text, "AB"[number % 2]) for number, text in enumerate(given.split("|")))
        given = Transcript(tuple(turns), marks_by=MarksBy.PERSON, language=language)

    def propose(speech, request):
        record = conventions_of(speech.language)
        spans = record.parted(speech.text, find_words(speech.text))
        lexicon = Lexicon({key_of(speech.text[start:end]): 60 for start, end in spans}, {})
        words = WordTable(speech, spans, lexicon, record, ())
        chances = Probabilities(words, [_Scorer(unwanted)])
        decoder = Decoder(words, {}, Terms((), record), request, chances, None, _reread, None)
        while decoder.done < len(words):
            suggestions, checks = decoder.advance()
            yield Proposal(0, suggestions, checks=checks)

    languages = SimpleNamespace(include=lambda code, text: True)
    engine = SimpleNamespace(propose=propose, languages=languages, is_one_word=lambda form: True)
    return Pipeline(lambda: engine).restore(given, Request(features))
