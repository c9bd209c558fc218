"""Parakeet on up to 30 seconds of English."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer

from engine.audio.asr.recogniser import RecognisedWord, Recognition
from engine.audio.decoding import RATE, Samples, mono, probe
from engine.audio.spectrogram import normalised_mel
from engine.audio.vad import FRAME, FRAMES_PER_SECOND
from engine.errors import StetError
from engine.models.device import Placement, choose_device
from engine.models.fallback import Warn, cause, ignore_warning
from engine.models.int8 import has_int8
from engine.models.transducer import Token, Transducer
from engine.text.records import ENGLISH
from resources import resource

_FRAMES_A_STEP = 4
_LONGEST_GAP = 4 * FRAMES_PER_SECOND
"""Silence has been cut out, so a longer gap between two words has sound that was skipped."""
_TEMPO = 1.2
"""The speech is sped up by this factor, which saves time and costs no accuracy."""
_SPACE = "▁"
_SAMPLE_SECONDS = 4
_FIRST_BONUS, _LATER_BONUS = 1.5, 4.0
"""For a token that begins a term, and for one that goes on with it. Two tokens in, the term is likely."""


class Parakeet:
    margin = 0.16

    def __init__(self, folder: Path, device: str = "auto", warn: Warn = ignore_warning) -> None:
        """`device` is as on the command line. A GPU that fails gives way to the CPU, and `warn` is told."""
        self._placement = Placement(choose_device(device, recurrent=False), warn)
        self._terms = _Terms(())
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._network = Transducer(folder, _sample() if has_int8(self._placement.device) else None)
        except Exception as error:  # tokenizers raises a bare Exception.
            raise StetError(f"{folder}: Parakeet could not be loaded ({cause(error)})") from error

    def require_language(self, language: str) -> None:
        if language != ENGLISH.code:
            raise StetError(f"{language}: Parakeet is used only for English")

    def bias_towards(self, terms: Sequence[str]) -> None:
        encoded = self._tokenizer.encode_batch(list(terms), add_special_tokens=False)
        self._terms = _Terms(item.ids for item in encoded)

    def recognise(self, samples: Samples, language: str | None) -> Recognition:
        words = self._decode(samples, 0, len(samples) // FRAME)
        # Now and then it passes over a long stretch of speech, which it recognises when given that alone.
        edges = [0, *(edge for word in words for edge in (word.start, word.end)), len(samples) // FRAME]
        for start, end in zip(edges[::2], edges[1::2], strict=True) if words else ():
            if end - start > _LONGEST_GAP:
                words = tuple(sorted(words + self._decode(samples, start, end), key=lambda word: word.start))
        return Recognition(words, len(samples) // FRAME, language)

    def _decode(self, samples: Samples, start: int, end: int) -> tuple[RecognisedWord, ...]:
        features = torch.from_numpy(normalised_mel(samples[start * FRAME : end * FRAME], _TEMPO))
        tokens = self._placement.run(self._network, lambda network: network(features, self._terms.bonuses))
        return self._words(tokens, start)

    def _words(self, tokens: Sequence[Token], first: int) -> tuple[RecognisedWord, ...]:
        words: list[RecognisedWord] = []
        for token in tokens:
            piece = (self._tokenizer.id_to_token(token.id) or "").replace(_SPACE, " ")
            steps = token.start, max(token.end, token.start + 1)
            start, end = (first + round(step * _FRAMES_A_STEP * _TEMPO) for step in steps)
            if piece.startswith("<"):  # Such as <unk>.
                continue
            if not words or piece.startswith(" "):
                words.append(RecognisedWord(" " + piece.lstrip(), start, end, token.probability))
            elif any(map(str.isalnum, piece)):
                last = words.pop()
                words.append(
                    RecognisedWord(
                        last.text + piece, last.start, end, min(last.confidence, token.probability)
                    )
                )
            else:  # A mark's time is the pause after its word.
                last = words.pop()
                words.append(RecognisedWord(last.text + piece, last.start, last.end, last.confidence))
        return tuple(word for word in words if any(map(str.isalnum, word.text)))


class _Terms:
    """The tokens of the glossary's terms, by what comes before them in their term."""

    def __init__(self, terms: Iterable[Sequence[int]]) -> None:
        self._following: dict[tuple[int, ...], dict[int, float]] = {}
        for term in terms:
            for count, token in enumerate(term):
                bonus = _LATER_BONUS if count > 1 else _FIRST_BONUS * (1 + count / 2)
                self._following.setdefault(tuple(term[:count]), {})[token] = bonus
        self._longest = max(map(len, self._following), default=0)

    def bonuses(self, said: Sequence[int]) -> Mapping[int, float]:
        found: dict[int, float] = {}
        for count in range(min(self._longest, len(said)) + 1):
            found |= self._following.get(tuple(said[len(said) - count :]), {})
        return found


def _sample() -> torch.Tensor:
    sound = np.concatenate(list(islice(mono(probe(resource("sample", "interview.opus"))), 2)))
    return torch.from_numpy(normalised_mel(sound[: _SAMPLE_SECONDS * RATE]))
