"""Stet's int8 Parakeet against transformers' in float32. Both are small and untrained."""

import numpy as np
import pytest
import torch

from engine.models.conformer import MAX_STEPS
from engine.models.transducer import Decoder, Decoding, Encoder
from tests.engine.models.small import small_parakeet


def spectrogram(frames=300):
    return np.random.default_rng(frames).standard_normal((frames, 128), np.float32)


@pytest.fixture(scope="module")
def parakeet(tmp_path_factory):
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("parakeet")
    return folder, small_parakeet(folder).requires_grad_(False)


def error_of(encoder, model, features):
    exact = model.encoder_projector(model.encoder(torch.from_numpy(features)[None]).last_hidden_state)[0]
    return np.linalg.norm(encoder(features) - exact.numpy()) / np.linalg.norm(exact)


@pytest.mark.parametrize("frames", [8, 50, 333, 8 * MAX_STEPS])
def test_the_encoder_gives_what_the_librarys_does(parakeet, frames):
    folder, model = parakeet
    assert error_of(Encoder(folder, spectrogram, "cpu", pytest.fail), model, spectrogram(frames)) < 0.05


def test_the_encoder_goes_on_on_the_cpu_after_its_gpu_has_failed(parakeet):
    (folder, model), warnings = parakeet, []
    encoder = Encoder(folder, spectrogram, "meta", warnings.append)
    assert not warnings
    assert max(error_of(encoder, model, spectrogram(frames)) for frames in (50, 90)) < 0.05
    assert len(warnings) == 1


def test_a_chunks_tokens_do_not_depend_on_what_is_decoded_in_step_with_it(parakeet):
    decoder, random = Decoder(parakeet[0]), np.random.default_rng(0)
    chunks = [random.standard_normal((steps, 48), np.float32) for steps in (1, 30, 17)]
    decodings = [Decoding(chunk, penalty) for chunk in chunks for penalty in (-8, 0, 3)]

    def decode(some):
        found = decoder.decode(some, lambda before: {5: 2.0} if len(before) == 3 else {}, lambda *_: 1.0)
        return [[(token.id, token.start, token.end) for token in tokens] for tokens in found]

    together = decode(decodings)
    assert together == [decode([it])[0] for it in decodings]
    assert len(together[3]) < len(together[5])
