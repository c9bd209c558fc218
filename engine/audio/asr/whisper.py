"""Recognises chunks of up to 30 seconds with Whisper, run by CTranslate2 in int8."""

import ctypes
import platform
import sys
import unicodedata
import weakref
import zlib
from collections.abc import Sequence
from pathlib import Path
from threading import Lock

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from engine.audio.asr.lookahead import Lookahead
from engine.audio.asr.recogniser import RecognisedWord, Recognition
from engine.audio.asr.whisper_conversion import ctranslate2_folder
from engine.audio.decoding import Samples
from engine.audio.spectrogram import log_mel
from engine.audio.vad import FRAME, FRAMES_PER_SECOND
from engine.errors import StetError
from engine.models.fallback import CpuFallback, Warn, first_line_of_error, ignore_warning
from engine.models.runtime import thread_count

_UNSPACED = {"zh", "ja", "th", "lo", "my", "yue", "km", "bo"}
_BEAMS = 5
_MOST_LENGTH_CHANGE = 16
"""A glossary-prompted text is rejected if its length differs from the unprompted one by more characters."""
_MAX_PROMPT_TOKENS = 100
"""The prompt is limited, because a chunk's own text needs the rest of Whisper's context window."""
_CUBLAS = ("torch/lib/cublas*64_12.dll", "nvidia/cublas/*/*cublas*12*")
"""Where pip puts CUDA 12's cuBLAS: inside torch's CUDA 12 build for Windows, or else in NVIDIA's package."""
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8
"""Options of glibc's `mallopt`."""


def whisper_device(name: str) -> str:
    """Resolves a device's name to "cuda" or "cpu".

    It asks CTranslate2 about the GPU, because torch may have been built without CUDA.
    """
    if name not in ("auto", "cpu", "cuda", "mps"):
        raise StetError(f"{name}: not a device; choose auto, cpu, cuda or mps")
    has_gpu = name in ("auto", "cuda") and ctranslate2.get_cuda_device_count() > 0
    if name == "cuda" and not has_gpu:
        raise StetError("cuda: this computer has no usable NVIDIA GPU")
    return "cuda" if has_gpu else "cpu"


def _load_cublas() -> None:
    """Preloads the cuBLAS libraries that pip installed, which CTranslate2 would not find by itself."""
    found = (list(Path(folder).glob(pattern)) for pattern in _CUBLAS for folder in sys.path)
    # In reverse order cublasLt comes before cublas, which needs it.
    for library in sorted(next(filter(None, found), []), reverse=True):
        ctypes.CDLL(str(library))


def _reuse_freed_memory(owner: object) -> None:
    """Makes glibc keep freed memory for reuse, for as long as `owner` exists.

    CTranslate2 allocates and frees about 100 MB in each layer of the encoder. By default glibc maps such a
    block anew each time, and the page faults take almost as long as the layer does.
    """
    if _GLIBC is None:
        return
    _GLIBC.mallopt(_M_ARENA_MAX, 1)  # Only the main arena can hold a block of over 64 MB.
    _GLIBC.mallopt(_M_MMAP_MAX, 0)
    _GLIBC.mallopt(_M_TRIM_THRESHOLD, 512 << 20)
    weakref.finalize(owner, _GLIBC.mallopt, _M_MMAP_MAX, 65536)
    weakref.finalize(owner, _GLIBC.mallopt, _M_TRIM_THRESHOLD, 64 << 20)


class Whisper:
    margin = 0.3
    chunk_seconds = 29
    batch_size = 1

    def __init__(self, folder: Path, device: str = "auto", warn: Warn = ignore_warning) -> None:
        """`device` is as on the command line. If a GPU fails, `warn` is called and the CPU takes over."""
        self._fallback, self._loaded_on = CpuFallback(whisper_device(device), warn), ""
        self._folder, self._terms = ctranslate2_folder(folder), tuple[int, ...]()
        # Generating a token is too little work to share among cores, so two chunks are recognised at once.
        self._workers = min(2, thread_count()) if self._fallback.device == "cpu" else 1
        self._results, self._encoder_lock = Lookahead[Recognition](self._workers), Lock()
        _reuse_freed_memory(self)
        if device == "mps":
            warn("Whisper runs on the CPU rather than on Apple's GPU.")
        try:
            self._tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
            self._end_token = self._special_token_id("endoftext")
            self._first_timestamp_token = self._special_token_id("notimestamps") + 1
            self._fallback.run(self._load_model_on)
        except Exception as error:  # tokenizers raises a bare Exception.
            raise StetError(
                f"{folder}: the Whisper model could not be loaded ({first_line_of_error(error)})"
            ) from error

    def _load_model_on(self, device: str) -> None:
        if device == self._loaded_on:
            return
        if device == "cuda":
            _load_cublas()
        # `auto` is int8 wherever the processor has it, and some GPUs don't.
        self._model = ctranslate2.models.Whisper(
            str(self._folder),
            device,
            compute_type="auto",
            inter_threads=self._workers,
            intra_threads=thread_count() // self._workers,
        )
        self._loaded_on = device

    def require_language(self, language: str) -> None:
        known = self._tokenizer.token_to_id(f"<|{language}|>") is not None and len(language) <= 3
        if not (known if self._model.is_multilingual else language == "en"):
            raise StetError(f"{language}: not a language that this model knows; give a code such as en or de")

    def bias_towards(self, terms: Sequence[str]) -> None:
        """Makes the terms Whisper's prompt. If they don't all fit, the last ones are used."""
        listed = self._tokenizer.encode(
            f" {', '.join(terms[-_MAX_PROMPT_TOKENS:])}.", add_special_tokens=False
        ).ids
        self._terms = (self._special_token_id("startofprev"), *listed[-_MAX_PROMPT_TOKENS:]) if terms else ()

    def prepare(self, chunks: Sequence[Samples], language: str | None) -> None:
        # Without a language, the first chunk will identify it, so the chunks after that one must wait.
        for chunk in chunks[: self._workers if language else 1]:
            self._results.start(self._recognise_chunk, chunk, language, self._terms)

    def recognise(self, chunks: Sequence[Samples], language: str | None) -> list[Recognition]:
        try:
            return [
                self._results.start(self._recognise_chunk, it, language, self._terms).result()
                for it in chunks
            ]
        except RuntimeError as error:
            raise StetError(f"Whisper failed ({first_line_of_error(error)})") from error

    def _recognise_chunk(self, samples: Samples, language: str | None, terms: tuple[int, ...]) -> Recognition:
        def recognise_on(device: str) -> Recognition:
            self._load_model_on(device)
            return self._recognise_with_loaded_model(samples, language, terms)

        return self._fallback.run(recognise_on)

    def _recognise_with_loaded_model(
        self, samples: Samples, language: str | None, terms: tuple[int, ...]
    ) -> Recognition:
        frames = len(samples) // FRAME
        encoded = self._run_encoder(samples)
        prompt = [self._special_token_id("startoftranscript")]
        if self._model.is_multilingual:
            language = language or self._model.detect_language(encoded)[0][0][0].strip("<|>")
            prompt += [self._special_token_id(language), self._special_token_id("transcribe")]
        tokens = self._generate_tokens(encoded, prompt)
        if terms and tokens:
            # With glossary terms as its prompt, Whisper may skip whole sentences, or just repeat the terms.
            biased = self._generate_tokens(encoded, [*terms, *prompt])
            counts = [len(self._tokens_to_text(each)) for each in (tokens, biased)]
            tokens = biased if abs(counts[0] - counts[1]) <= _MOST_LENGTH_CHANGE else tokens
        times = [index for index, token in enumerate(tokens) if token >= self._first_timestamp_token]
        stop = frames
        if len(times) > 1 and tokens[times[-1]] - self._first_timestamp_token >= FRAMES_PER_SECOND:
            # Any text after the last timestamp was cut short. The next chunk starts there.
            stop = min(frames, tokens[times[-1]] - self._first_timestamp_token)
            tokens = tokens[: times[-1]] if stop < frames - FRAMES_PER_SECOND else tokens
        text = [token for token in tokens if token < self._end_token]
        if not any(map(str.isalnum, self._tokenizer.decode(text))):
            return Recognition((), frames, None)
        length = min(frames, stop + FRAMES_PER_SECOND // 2) if stop < frames - FRAMES_PER_SECOND else frames
        aligned = self._model.align(encoded, prompt, [text], 2 * length)[0]
        path = np.array(aligned.alignments).reshape(-1, 2)
        starts = np.append(path[:, 1], length)[np.searchsorted(path[:, 0], np.arange(len(text) + 1))]
        words = self._join_tokens_into_words(
            text, starts.tolist(), aligned.text_token_probs, language in _UNSPACED
        )
        return Recognition(words, stop, language)

    def _tokens_to_text(self, tokens: list[int]) -> str:
        return self._tokenizer.decode([token for token in tokens if token < self._end_token])

    def _special_token_id(self, name: str) -> int:
        if (token := self._tokenizer.token_to_id(f"<|{name}|>")) is None:
            raise StetError(f"this model's tokenizer is not Whisper's: it lacks <|{name}|>")
        return token

    def _run_encoder(self, samples: Samples) -> ctranslate2.StorageView:
        # Amplify faint audio, because Whisper recognises it better at an ordinary loudness.
        gain = min(30.0, max(1.0, 0.5 / (float(np.abs(samples).max()) + 1e-9)))
        features = log_mel(samples * np.float32(gain), self._model.n_mels)[None]
        # The encoder's attention takes more memory than anything else, so only one chunk is in it at a time.
        with self._encoder_lock:
            return self._model.encode(ctranslate2.StorageView.from_array(features))

    def _generate_tokens(self, encoded: ctranslate2.StorageView, prompt: list[int]) -> list[int]:
        # If the text compresses well, Whisper is stuck in a loop. A second try then forbids any repeated
        # 4-gram, even one that the speaker really repeated.
        for ngram in (0, 4):
            result = self._model.generate(
                encoded,
                [prompt],
                beam_size=_BEAMS,
                no_repeat_ngram_size=ngram,
                return_scores=True,
                return_no_speech_prob=True,
            )[0]
            tokens: list[int] = result.sequences_ids[0]
            text = self._tokens_to_text(tokens).encode()
            # Over noise Whisper is either unsure of its words, or sure of a stock phrase such as "Thank you."
            if result.no_speech_prob > 0.6 and (result.scores[0] < -1 or len(text) < 30):
                return []
            if len(text) < 2.4 * len(zlib.compress(text)):
                break
        return tokens

    def _join_tokens_into_words(
        self, tokens: list[int], starts: list[int], probabilities: list[float], unspaced: bool
    ) -> tuple[RecognisedWord, ...]:
        words: list[RecognisedWord] = []
        first = 0
        for last in range(1, len(tokens) + 1):
            piece = self._tokenizer.decode(tokens[first:last])
            if piece.endswith("\ufffd") and last < len(tokens):
                continue  # A character's bytes can lie in several tokens.
            is_mark = all(unicodedata.category(character)[0] in "PZ" for character in piece)
            probability = 1.0 if is_mark else min(probabilities[first:last])
            if words and (is_mark or not unspaced) and not piece.startswith(" "):
                # Punctuation doesn't extend the word's time, since it is aligned to the pause after it.
                before = words.pop()
                end = before.end if is_mark else starts[last]
                words.append(
                    RecognisedWord(
                        before.text + piece, before.start, end, min(before.confidence, probability)
                    )
                )
            else:
                words.append(RecognisedWord(piece, starts[first], starts[last], probability))
            first = last
        return tuple(word for word in words if word.text.strip())
