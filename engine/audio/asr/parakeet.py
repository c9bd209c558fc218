"""Recognises chunks of speech with Parakeet, and decodes each in several ways to find likely errors.

Parakeet can't be told a language. In spontaneous speech it may switch to English, or skip some words. So
English tokens are penalised in a chunk of another language, which is called holding the chunk to that
language. Both faults are rarer in shorter chunks, so a chunk with signs of either is tried again in halves.
"""

import ctypes
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from math import log
from pathlib import Path
from statistics import fmean

import numpy as np
from tokenizers import Tokenizer

from engine.arrays import Floats
from engine.audio.asr.lookahead import Lookahead
from engine.audio.asr.parakeet_tokens import FRAMES_PER_STEP, GlossaryBonuses, TokenVocabulary
from engine.audio.asr.readings import with_readings
from engine.audio.asr.recogniser import RecognisedWord, Recognition, find_best_pause
from engine.audio.asr.token_languages import TokenLanguages
from engine.audio.catalogue import PARAKEET_LANGUAGES
from engine.audio.decoding import RATE, Samples, probe, stream_mono
from engine.audio.spectrogram import normalised_mel
from engine.audio.vad import FRAME, FRAMES_PER_SECOND
from engine.errors import StetError
from engine.models.fallback import Warn, first_line_of_error, ignore_warning
from engine.models.runtime import map_in_threads, thread_count
from engine.models.transducer import Decoder, Decoding, Encoder, Token
from engine.text.records import ENGLISH
from resources import resource

_BLANK_PENALTY = 1.0
"""Subtracted from the blank token's logit. In conversation it recovers more words than it adds wrong ones."""
_ALTERNATIVE_BLANK_PENALTIES = (-1.0, 2.0, 3.5)
"""Each chunk is also decoded with these penalties. The resulting texts become `AsrWord.readings`."""
_LONGEST_GAP = 2 * FRAMES_PER_SECOND
"""Silence has been cut out, so a longer gap between two tokens means that speech was skipped."""
_MIN_FRAMES_TO_HALVE = 4 * FRAMES_PER_SECOND
_HIGH_LOG_PROBABILITY = -0.1
"""A chunk decoded as English is trusted to be English if its tokens' mean log probability is above this."""
_LOW_LOG_PROBABILITY = -0.2
"""A chunk whose mean log probability is below this may have been wrongly decoded as English."""
_LANGUAGE_ODDS = 12.0
"""A chunk's language counts as certain if its log odds against the next likeliest language exceed this."""
_CALIBRATION_SECONDS = 15


@dataclass(frozen=True)
class _Piece:
    """A chunk of audio, or a part of one, with the tokens that were decoded from it."""

    samples: Samples
    decoding: Decoding
    tokens: list[Token]
    language: str
    """The language that the piece is expected to be in. Unless it is English, English tokens are penalised.
    """

    @property
    def frames(self) -> int:
        return len(self.samples) // FRAME

    @property
    def ids(self) -> list[int]:
        return [token.id for token in self.tokens]

    @property
    def log_probability(self) -> float:
        return fmean([log(max(token.probability, 1e-9)) for token in self.tokens] or [0])

    @property
    def longest_gap(self) -> int:
        """The most consecutive frames without any token."""
        ends = (0, *(token.end * FRAMES_PER_STEP for token in self.tokens))
        starts = (*(token.start * FRAMES_PER_STEP for token in self.tokens), self.frames)
        return max(start - end for end, start in zip(ends, starts, strict=True))

    @property
    def halves(self) -> list[Samples]:
        """The piece's audio, cut in two at the quietest pause near the middle."""
        level = np.log10(np.square(self.samples).reshape(-1, FRAME).mean(axis=1) + 1e-10)
        cut = find_best_pause(level, self.frames // 3, self.frames * 2 // 3) * FRAME
        return [self.samples[:cut], self.samples[cut:]]


class Parakeet:
    margin = 0.16
    chunk_seconds = 12
    batch_size = 8

    def __init__(self, folder: Path, device: str = "auto", warn: Warn = ignore_warning) -> None:
        """`device` is as on the command line. If a GPU fails, `warn` is called and the CPU takes over."""
        self._terms, self._languages = GlossaryBonuses(()), TokenLanguages(resource("speech"))
        self._encodings = Lookahead[Floats](thread_count())
        device = _choose_device(device)

        def load_encoder() -> Encoder:
            with _explain_loading_errors(folder):
                return Encoder(folder, _calibration_spectrogram, device, warn)

        # The encoder loads in the background, while the caller decodes the recording and finds its speech.
        self._encoder = self._encodings.pool.submit(load_encoder)
        with _explain_loading_errors(folder):
            self._decoder = Decoder(folder)
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._vocabulary = TokenVocabulary(
            [self._tokenizer.id_to_token(it) or "" for it in range(self._languages.size)]
        )

    def require_language(self, language: str) -> None:
        if language not in PARAKEET_LANGUAGES:
            raise StetError(f"{language}: Parakeet is used only for {', '.join(PARAKEET_LANGUAGES)}")

    def bias_towards(self, terms: Sequence[str]) -> None:
        encoded = self._tokenizer.encode_batch(list(terms), add_special_tokens=False)
        self._terms = GlossaryBonuses(item.ids for item in encoded)

    def prepare(self, chunks: Sequence[Samples], language: str | None) -> None:
        for chunk in chunks:
            self._encodings.start(self._run_encoder, chunk)

    def recognise(self, chunks: Sequence[Samples], language: str | None) -> list[Recognition]:
        """Recognises consecutive chunks, expecting `language` until a chunk is clearly in another."""
        encodings = [self._encodings.start(self._run_encoder, chunk) for chunk in chunks]
        encoded = [encoding.result() for encoding in encodings]
        divided = self._split_failed_pieces(
            self._decode_groups([(chunks, language or ENGLISH.code)], encoded)
        )
        decodings = [
            piece.decoding._replace(blank_penalty=penalty)
            for pieces in divided
            for piece in pieces
            for penalty in _ALTERNATIVE_BLANK_PENALTIES
        ]
        readings, found = iter(self._decode_to_tokens(decodings)), []
        for pieces in divided:
            words, first = list[RecognisedWord](), 0
            for piece in pieces:
                others = [self._vocabulary.words(next(readings), first) for _ in _ALTERNATIVE_BLANK_PENALTIES]
                is_off = self._is_off_language(piece)
                compared = with_readings(self._vocabulary.words(piece.tokens, first), others)
                words += (replace(word, is_off_language=is_off) for word in compared)
                first += piece.frames
            found.append(Recognition(tuple(words), first, pieces[-1].language))
        return found

    def _decode_groups(
        self, groups: Sequence[tuple[Sequence[Samples], str]], encoded: Iterable[Floats]
    ) -> list[_Piece]:
        """Decodes each sound to find its language. Non-English ones are redone with English penalised.

        A group is some consecutive sounds, and the language to expect in the first. `encoded` has the
        encoder's states for all the sounds, in order.
        """
        unbiased = [Decoding(states, _BLANK_PENALTY) for states in encoded]
        decoded, pieces = zip(unbiased, self._decode_to_tokens(unbiased), strict=True), []
        for sounds, language in groups:
            for sound in sounds:
                piece = _Piece(sound, *next(decoded), language)
                language = self._certain_language(piece) or language
                pieces.append(replace(piece, language=language))
        biased = {
            index: piece.decoding._replace(bias=self._languages.bias(piece.language))
            for index, piece in enumerate(pieces)
            if piece.language != ENGLISH.code
        }
        for index, tokens in zip(biased, self._decode_to_tokens(list(biased.values())), strict=True):
            pieces[index] = replace(pieces[index], decoding=biased[index], tokens=tokens)
        return pieces

    def _certain_language(self, piece: _Piece) -> str | None:
        """Returns the piece's language, or None if in doubt.

        English with a low probability counts as doubtful, because Parakeet may have translated the speech.
        """
        language, odds = self._languages.identify(piece.ids)
        is_sure = language != ENGLISH.code or piece.log_probability > _HIGH_LOG_PROBABILITY
        return language if is_sure and odds > _LANGUAGE_ODDS else None

    def _split_failed_pieces(self, pieces: list[_Piece]) -> list[list[_Piece]]:
        """Returns a list for each piece: the piece itself, or its parts if they were recognised better."""
        mended = [[piece] for piece in pieces]
        if failing := [index for index, piece in enumerate(pieces) if self._may_have_failed(piece)]:
            groups = [(pieces[at].halves, pieces[at].language) for at in failing]
            # The halves get threads of their own, since the pool is busy with the next batch.
            encoded = map_in_threads(self._run_encoder, (sound for sounds, _ in groups for sound in sounds))
            halves = self._split_failed_pieces(self._decode_groups(groups, encoded))
            for index, first, second in zip(failing, halves[::2], halves[1::2], strict=True):
                if self._are_parts_better_than_whole(first + second, pieces[index]):
                    mended[index] = first + second
        return mended

    def _may_have_failed(self, piece: _Piece) -> bool:
        """Whether the piece seems to have the wrong language or skipped speech, and can still be halved."""
        has_english = self._languages.count_english(piece.ids, piece.language) > 1
        has_signs = (
            has_english or piece.log_probability < _LOW_LOG_PROBABILITY or piece.longest_gap > _LONGEST_GAP
        )
        return has_signs and piece.frames >= _MIN_FRAMES_TO_HALVE

    def _are_parts_better_than_whole(self, parts: list[_Piece], whole: _Piece) -> bool:
        was_translated = whole.language == ENGLISH.code and any(it.language != ENGLISH.code for it in parts)
        return was_translated or sum(
            map(self._estimated_net_right_tokens, parts)
        ) > self._estimated_net_right_tokens(whole)

    def _estimated_net_right_tokens(self, piece: _Piece) -> float:
        """Estimates the number of the piece's right tokens minus the number of its wrong ones."""
        english = self._languages.count_english(piece.ids, piece.language)
        return sum(2 * token.probability - 1 for token in piece.tokens) - 2 * english

    def _is_off_language(self, piece: _Piece) -> bool:
        """Whether the piece was decoded as English although another language is expected."""
        has_english = self._languages.count_english(piece.ids, piece.language) > 1
        return has_english and self._languages.identify(piece.ids)[0] == ENGLISH.code

    def _run_encoder(self, samples: Samples) -> Floats:
        return self._encoder.result()(normalised_mel(samples))

    def _decode_to_tokens(self, decodings: Sequence[Decoding]) -> list[list[Token]]:
        return self._decoder.decode(decodings, self._terms.bonuses, self._vocabulary.confidence)


@contextmanager
def _explain_loading_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # tokenizers raises a bare Exception.
        raise StetError(f"{folder}: Parakeet could not be loaded ({first_line_of_error(error)})") from error


def _choose_device(name: str) -> str:
    """Resolves a device's name. Torch is imported only if a GPU is named, or NVIDIA's driver is installed.

    So on a Mac `auto` is the CPU, where the model takes a quarter of the memory that it takes on the GPU.
    """
    if name == "cpu" or (name == "auto" and not _has_nvidia_driver()):
        return "cpu"
    from engine.models.device import choose_device

    return choose_device(name, recurrent=False).type


def _has_nvidia_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def _calibration_spectrogram() -> Floats:
    """Returns a spectrogram of the bundled sample interview, to calibrate the int8 encoder."""
    sound = np.concatenate(list(islice(stream_mono(probe(resource("sample", "interview.opus"))), 4)))
    return normalised_mel(sound[: _CALIBRATION_SECONDS * RATE])
