"""Runs Parakeet, a token-and-duration transducer (Xu et al. 2023), and decodes it greedily.

On the CPU this needs no torch, whose import would take longer than transcribing half a minute.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.arrays import Floats, softmax
from engine.models.converted import load_converted
from engine.models.fallback import CpuFallback, Warn

if TYPE_CHECKING:
    from engine.models.graph import Graph

Bonuses = Callable[[Sequence[int]], Mapping[int, float]]
"""Given the tokens so far, returns what to add to the logits of some tokens that may come next."""
Confidence = Callable[[int, Floats], float]
"""A function that returns a token's confidence, given its id and the probabilities of all tokens."""


class Token(NamedTuple):
    id: int
    start: int
    end: int
    """The token's start and end are counted in encoder steps."""
    probability: float
    """The token's probability among the non-blank tokens, before any bias is added."""
    confidence: float = 1.0


class Decoding(NamedTuple):
    """A chunk's encoder states, and the settings to decode them with."""

    encoded: Floats
    blank_penalty: float = 0.0
    """The penalty is subtracted from the blank's logit, so that more tokens are emitted."""
    bias: Floats | None = None
    """A bias for each token's logit. It affects which token is emitted, but not the choice of a blank."""


class Encoder:
    """Turns a spectrogram (frame, band) into states (step, width). Several threads may call it at once."""

    def __init__(self, folder: Path, sample: Callable[[], Floats], device: str, warn: Warn) -> None:
        """`sample` returns a spectrogram of speech, which is needed only to calibrate new int8 layers."""
        self._folder, self._sample = folder, sample
        self._fallback, self._lock = CpuFallback(device, warn), Lock()
        self._networks: dict[str, Callable[[Floats], Floats]] = {}
        self._fallback.run(self._network_for_device)

    def __call__(self, features: Floats) -> Floats:
        with self._lock:
            if self._fallback.device != "cpu":
                return self._fallback.run(lambda device: self._network_for_device(device)(features))
            network = self._network_for_device("cpu")
        return network(features)

    def _network_for_device(self, device: str) -> Callable[[Floats], Floats]:
        if device not in self._networks:
            self._networks.clear()
            self._networks[device] = self._load_on_cpu() if device == "cpu" else self._load_on_gpu(device)
        return self._networks[device]

    def _load_on_cpu(self) -> Callable[[Floats], Floats]:
        def build(graph: "Graph") -> bytes:
            from engine.models.conformer import build_encoder

            return build_encoder(graph, self._folder, self._sample())

        session = load_converted("parakeet-encoder", [self._folder / "model.safetensors"], build)
        return lambda features: np.array(session.run(None, {"features": features})[0])

    def _load_on_gpu(self, device: str) -> Callable[[Floats], Floats]:
        import torch
        import transformers

        from engine.models.device import exact_float32
        from engine.models.pretrained import load_pretrained

        model = load_pretrained(transformers.ParakeetForTDT, self._folder, dtype="float32")
        encoder, projector = model.encoder.to(device), model.encoder_projector.to(device)

        def encode(features: Floats) -> Floats:
            with torch.inference_mode(), exact_float32():
                states = encoder(torch.from_numpy(features)[None].to(device)).last_hidden_state
                return np.asarray(projector(states)[0].cpu())

        return encode


class Decoder:
    """The prediction and joint networks. They are small and take many short steps, so they run on the CPU."""

    def __init__(self, folder: Path) -> None:
        def build(graph: "Graph") -> bytes:
            from engine.models.conformer import build_decoder

            return build_decoder(graph, folder)

        config = json.loads((folder / "config.json").read_bytes())
        self._blank, self._durations = config["blank_token_id"], config["durations"]
        self._max_symbols_per_step = config["max_symbols_per_step"]
        self._memory_width = 2 * config["num_decoder_layers"] * config["decoder_hidden_size"]
        self._session = load_converted("parakeet-decoder", [folder / "model.safetensors"], build)

    def decode(
        self, decodings: Sequence[Decoding], bonuses: Bonuses, confidence: Confidence
    ) -> list[list[Token]]:
        """Returns the tokens of each decoding. Decoding them as one batch is several times faster."""
        blank, count = self._blank, len(decodings)
        last_tokens, memory = np.full(count, blank), np.zeros((count, self._memory_width), np.float32)
        found: list[list[Token]] = [[] for _ in decodings]
        steps, tokens_at_step = [0] * count, [0] * count
        while rows := [row for row in range(count) if steps[row] < len(decodings[row].encoded)]:
            encoded = np.array([decodings[row].encoded[steps[row]] for row in rows])
            inputs = {"tokens": last_tokens[rows], "encoded": encoded, "memory": memory[rows]}
            logits, new_memory = self._session.run(None, inputs)
            margins = (logits[:, :blank].max(axis=1) - logits[:, blank]).tolist()
            durations = [self._durations[it] for it in logits[:, blank + 1 :].argmax(axis=1).tolist()]
            for index, (row, duration) in enumerate(zip(rows, durations, strict=True)):
                if emits := margins[index] + decodings[row].blank_penalty > 0:
                    scores = logits[index, :blank]
                    token = _choose_token(scores, decodings[row].bias, bonuses, found[row])
                    probabilities, span = softmax(scores), (steps[row], steps[row] + duration)
                    found[row].append(
                        Token(token, *span, float(probabilities[token]), confidence(token, probabilities))
                    )
                    last_tokens[row], memory[row] = token, new_memory[index]
                tokens_at_step[row] = 0 if duration else tokens_at_step[row] + 1
                if not duration and (not emits or tokens_at_step[row] >= self._max_symbols_per_step):
                    duration, tokens_at_step[row] = 1, 0
                steps[row] += duration
        return found


def _choose_token(scores: Floats, bias: Floats | None, bonuses: Bonuses, before: list[Token]) -> int:
    biased = scores.copy() if bias is None else scores + bias
    if extra := bonuses([token.id for token in before]):
        biased[list(extra)] += list(extra.values())
    return int(biased.argmax())
