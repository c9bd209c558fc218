"""Parakeet's network: a token-and-duration transducer (Xu et al. 2023), decoded greedily."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import safe_open
from torch import Tensor, nn

from engine.arrays import Floats
from engine.models.conformer import ConformerBlock, Subsampling, linear_from_weights
from engine.models.int8 import quantise

Bonuses = Callable[[Sequence[int]], Mapping[int, float]]
"""Given the tokens so far, what to add to the logits of some that may come next."""
Confidence = Callable[[int, Floats], float]
"""Given a token and the probabilities of all, how sure it is."""


class Token(NamedTuple):
    id: int
    start: int
    end: int
    """The token's start and end are counted in encoder steps."""
    probability: float
    """Among the tokens, without the blank and before any bias."""
    confidence: float = 1.0


class Decoding(NamedTuple):
    """One way to decode one chunk."""

    encoded: Tensor
    blank_penalty: float = 0.0
    """Is taken from the blank's logit, so that more tokens are emitted."""
    bias: Tensor | None = None
    """Is added to the tokens' logits. It can change which token is emitted, but never whether one is."""


class Transducer(nn.Module):
    @torch.no_grad()
    def __init__(self, folder: Path, sample: Tensor | None) -> None:
        """Loads the model. Given a `sample` spectrogram to calibrate on, the encoder runs in int8."""
        super().__init__()
        config = json.loads((folder / "config.json").read_bytes())
        self._blank, self._durations = config["blank_token_id"], config["durations"]
        self._max_symbols_per_step = config["max_symbols_per_step"]

        def load_weights(prefix: str, keep: bool = True) -> dict[str, Tensor]:
            # The file is reopened for each part, since mapped pages that were read count as used memory.
            with safe_open(folder / "model.safetensors", "pt") as file:
                names = (name for name in file.keys() if name.startswith(prefix))  # noqa: SIM118
                found = {name.removeprefix(prefix): file.get_tensor(name) for name in names}
            return {name: value.clone() for name, value in found.items()} if keep else found

        self.encoder = nn.Sequential(Subsampling(load_weights("encoder.subsampling.")))
        states = None if sample is None else self.encoder(sample)
        for depth in range(config["encoder_config"]["num_hidden_layers"]):
            self.encoder.append(
                block := ConformerBlock(load_weights(f"encoder.layers.{depth}.", keep=states is None))
            )
            states = None if states is None else quantise(block, states)
        self.encoder.append(linear_from_weights(**load_weights("encoder_projector.")))

        # The decoder stays in float32, since its probabilities are evidence for checks.
        decoder = load_weights("decoder.")
        self.embeddings = nn.Parameter(decoder["embedding.weight"])
        self.cells = nn.ModuleList()
        for depth in range(config["num_decoder_layers"]):
            cell = nn.LSTMCell(self.embeddings.shape[1], self.embeddings.shape[1])
            cell.load_state_dict({name: decoder[f"lstm.{name}_l{depth}"] for name in cell.state_dict()})
            self.cells.append(cell)
        self.project = linear_from_weights(
            decoder["decoder_projector.weight"], decoder["decoder_projector.bias"]
        )
        self.joint = linear_from_weights(**load_weights("joint.head."))
        self.requires_grad_(False)

    @torch.no_grad()
    def forward(self, features: Tensor) -> Tensor:
        """Encodes a spectrogram of shape (frame, band). The result has a row for each step."""
        encoded: Tensor = self.encoder(features.to(self.embeddings.device))
        return encoded.cpu()

    @torch.no_grad()
    def decode(
        self, decodings: Sequence[Decoding], bonuses: Bonuses, confidence: Confidence
    ) -> list[list[Token]]:
        """The tokens of each decoding. They advance in step, which is several times faster than in turn."""
        device, blank, count = self.embeddings.device, self._blank, len(decodings)
        encoded = nn.utils.rnn.pad_sequence([it.encoded for it in decodings], batch_first=True).to(device)
        # The hidden and the cell state of each LSTM layer, for each decoding.
        memory = torch.zeros(len(self.cells), 2, count, self.embeddings.shape[1], device=device)
        predictions = self._run_prediction_network([blank] * count, list(range(count)), memory)
        found: list[list[Token]] = [[] for _ in decodings]
        steps, tokens_at_step = [0] * count, [0] * count
        while rows := [row for row in range(count) if steps[row] < len(decodings[row].encoded)]:
            states = encoded[rows, [steps[row] for row in rows]] + predictions[rows]
            logits = self.joint(states.relu_()).cpu()
            margins = (logits[:, :blank].amax(dim=1) - logits[:, blank]).tolist()
            durations = [self._durations[it] for it in logits[:, blank + 1 :].argmax(dim=1).tolist()]
            emitting = []
            for row, scores, margin, duration in zip(
                rows, logits[:, :blank], margins, durations, strict=True
            ):
                if emits := margin + decodings[row].blank_penalty > 0:
                    token = _choose_token(scores, decodings[row].bias, bonuses, found[row])
                    chances, span = scores.softmax(dim=0).numpy(), (steps[row], steps[row] + duration)
                    found[row].append(Token(token, *span, float(chances[token]), confidence(token, chances)))
                    emitting.append(row)
                tokens_at_step[row] = 0 if duration else tokens_at_step[row] + 1
                if not duration and (not emits or tokens_at_step[row] >= self._max_symbols_per_step):
                    duration, tokens_at_step[row] = 1, 0
                steps[row] += duration
            if emitting:
                predictions[emitting] = self._run_prediction_network(
                    [found[row][-1].id for row in emitting], emitting, memory
                )
        return found

    def _run_prediction_network(self, tokens: list[int], rows: list[int], memory: Tensor) -> Tensor:
        """Feeds a token to the prediction network for each of the rows, and updates their `memory`."""
        state = self.embeddings[tokens]
        for cell, (hidden, cell_state) in zip(self.cells, memory, strict=True):
            state, cell_state[rows] = cell(state, (hidden[rows], cell_state[rows]))
            hidden[rows] = state
        prediction: Tensor = self.project(state)
        return prediction


def _choose_token(scores: Tensor, bias: Tensor | None, bonuses: Bonuses, before: list[Token]) -> int:
    biased = scores.clone() if bias is None else scores + bias
    if extra := bonuses([token.id for token in before]):
        biased[list(extra)] += torch.tensor(list(extra.values()))
    return int(biased.numpy().argmax())
