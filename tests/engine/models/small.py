"""Networks and lessons that are small enough for a test."""

from transformers import RobertaConfig, RobertaModel

from engine.training.loop import Examples


class KilledError(Exception):
    """Stands for the end of a process in the midst of training."""


def draw(rng):
    """The label says whether the next step has the same input. 0 to 2 are RoBERTa's special pieces."""
    inputs = rng.integers(3, 5, (16, 9))
    return Examples(inputs[:, :-1, None], {"same": (inputs[:, :-1] == inputs[:, 1:]).astype(int)})


def small_roberta(folder):
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 128}
    RobertaModel(RobertaConfig(vocab_size=200, **sizes)).save_pretrained(folder)
    return folder
