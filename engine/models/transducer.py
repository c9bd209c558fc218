"""Parakeet's network: a token-and-duration transducer (Xu et al. 2023), decoded greedily."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import safe_open
from torch import Tensor, nn

from engine.models.conformer import Block, Subsampling, linear_of
from engine.models.int8 import quantise

Bonuses = Callable[[Sequence[int]], Mapping[int, float]]
"""Given the tokens so far, what to add to the logits of some that may come next."""
_Memory = list[tuple[Tensor, Tensor] | None]
"""The hidden and cell state of each LSTM layer."""


class Token(NamedTuple):
    id: int
    start: int
    end: int
    """The token's start and end are counted in encoder steps."""
    probability: float


class Transducer(nn.Module):
    @torch.no_grad()
    def __init__(self, folder: Path, sample: Tensor | None) -> None:
        """Loads the model. Given a `sample` spectrogram to calibrate on, the encoder runs in int8."""
        super().__init__()
        config = json.loads((folder / "config.json").read_bytes())
        self._blank, self._durations = config["blank_token_id"], config["durations"]
        self._max_symbols_per_step = config["max_symbols_per_step"]

        def weights(prefix: str, keep: bool = True) -> dict[str, Tensor]:
            # The file is reopened for each part, since mapped pages that were read count as used memory.
            with safe_open(folder / "model.safetensors", "pt") as file:
                names = (name for name in file.keys() if name.startswith(prefix))  # noqa: SIM118
                found = {name.removeprefix(prefix): file.get_tensor(name) for name in names}
            return {name: value.clone() for name, value in found.items()} if keep else found

        self.encoder = nn.Sequential(Subsampling(weights("encoder.subsampling.")))
        states = None if sample is None else self.encoder(sample)
        for depth in range(config["encoder_config"]["num_hidden_layers"]):
            self.encoder.append(block := Block(weights(f"encoder.layers.{depth}.", keep=states is None)))
            states = None if states is None else quantise(block, states)
        self.encoder.append(linear_of(**weights("encoder_projector.")))

        # The decoder stays in float32. It handles one row at a time, where int8 is no faster.
        decoder = weights("decoder.")
        self.embeddings = nn.Parameter(decoder["embedding.weight"])
        self.cells = nn.ModuleList()
        for depth in range(config["num_decoder_layers"]):
            cell = nn.LSTMCell(self.embeddings.shape[1], self.embeddings.shape[1])
            cell.load_state_dict({name: decoder[f"lstm.{name}_l{depth}"] for name in cell.state_dict()})
            self.cells.append(cell)
        self.project = linear_of(decoder["decoder_projector.weight"], decoder["decoder_projector.bias"])
        self.joint = linear_of(**weights("joint.head."))
        self.requires_grad_(False)

    @torch.no_grad()
    def forward(self, features: Tensor, bonuses: Bonuses) -> list[Token]:
        """Decodes a spectrogram of shape (frame, band) into tokens."""
        return list(self._decoded(self.encoder(features.to(self.embeddings.device)), bonuses))

    def _decoded(self, encoded: Tensor, bonuses: Bonuses) -> Iterator[Token]:
        memory: _Memory = [None] * len(self.cells)
        prediction, emitted, step, tokens_at_step = self._predict(self._blank, memory), list[int](), 0, 0
        while step < len(encoded):
            logits = self.joint((encoded[step] + prediction).relu_()).cpu()
            tokens, duration = (
                logits[: self._blank + 1],
                self._durations[int(logits[self._blank + 1 :].argmax())],
            )
            if (token := int(tokens.argmax())) != self._blank:
                probabilities = tokens[: self._blank].softmax(dim=0)
                # A bonus can change which token is emitted, but never whether one is emitted.
                if extra := bonuses(emitted):
                    tokens[list(extra)] += torch.tensor(list(extra.values()))
                    token = int(tokens[: self._blank].argmax())
                yield Token(token, step, step + duration, float(probabilities[token]))
                emitted.append(token)
                prediction = self._predict(token, memory)
            tokens_at_step = 0 if duration else tokens_at_step + 1
            if not duration and (token == self._blank or tokens_at_step >= self._max_symbols_per_step):
                duration, tokens_at_step = 1, 0
            step += duration

    def _predict(self, token: int, memory: _Memory) -> Tensor:
        """Feeds a token to the prediction network, updates `memory`, and returns the network's output."""
        state = self.embeddings[token]
        for depth, cell in enumerate(self.cells):
            state, _ = memory[depth] = cell(state, memory[depth])
        prediction: Tensor = self.project(state)
        return prediction
