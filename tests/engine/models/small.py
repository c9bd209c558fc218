"""Networks and lessons that are small enough for a test."""

from transformers import ParakeetForTDT, ParakeetTDTConfig, RobertaConfig, RobertaModel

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


def small_parakeet(folder):
    """Saves an untrained Parakeet in the folder, and returns it."""
    encoder = {"hidden_size": 64, "num_hidden_layers": 2, "intermediate_size": 128, "num_mel_bins": 128}
    encoder |= {"attention_bias": False, "convolution_bias": False, "scale_input": False}
    encoder |= {"subsampling_conv_channels": 16, "initializer_range": 0.1}
    decoder = {"vocab_size": 33, "blank_token_id": 32, "decoder_hidden_size": 48, "initializer_range": 0.3}
    model = ParakeetForTDT(ParakeetTDTConfig(encoder_config=encoder, **decoder)).eval()
    model.save_pretrained(folder)
    return model
