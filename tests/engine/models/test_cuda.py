"""An NVIDIA card against the CPU. The downloaded models are built small and untrained, so none is needed."""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from engine.models.device import choose_device, describe_device
from engine.models.encoder import EncoderConfig, EncoderTagger
from engine.models.predictor import Predictor, Windows
from engine.models.tagger import Tagger, TaggerConfig
from engine.models.transducer import Encoder
from engine.restore.request import Request
from engine.training.loop import Schedule, train
from engine.transcript.features import ALL_FEATURES
from engine.workflow.loading import load_engine
from tests.engine.models.small import KilledError, draw, small_parakeet, small_roberta
from tests.engine.restore.restoring import TALK, as_transcript, bare, suggestions_of, warnings_for
from tests.engine.training.material import german

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="It needs an NVIDIA card")
CPU, CUDA = torch.device("cpu"), torch.device("cuda")


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def test_auto_takes_the_card_and_names_it():
    assert describe_device(choose_device()) == f"GPU ({torch.cuda.get_device_name()})"


@pytest.mark.parametrize("name", ["gru", "attention"])
@pytest.mark.parametrize(
    "text",
    [bare(TALK), bare(TALK).replace(" ", ""), f"Um, we we went. To {TALK}", bare(german(9)), "yes"],
    ids=["bare", "no spaces", "punctuated", "German", "one word"],
)
def test_restore_suggests_the_same(name, text):
    engines, request = [load_engine(name, device) for device in ("cpu", "cuda")], Request(ALL_FEATURES)
    expected, found = (suggestions_of(engine.restore(as_transcript(text), request)) for engine in engines)
    assert expected
    assert [replace(item, confidence=0) for item in found] == [
        replace(item, confidence=0) for item in expected
    ]
    assert [item.confidence for item in found] == pytest.approx([it.confidence for it in expected], abs=0.011)
    assert (warnings_for(text, engines[1]), engines[1].engine.predictor.device) == ([], CUDA)


def test_an_adapter_gives_the_same_logits(tmp_path):
    tagger = EncoderTagger(EncoderConfig({"mark": 4}, 0), small_roberta(tmp_path)).eval()
    torch.nn.init.normal_(tagger.heads["mark"].weight, std=0.1)
    inputs = np.random.default_rng(0).integers(3, 200, (5, 30, 2))
    inputs[::2, ::3, 1] = 1
    on_cpu, on_card = (Predictor({"adapter": tagger}, device) for device in (CPU, CUDA))
    expected, found = (predictor.predict("adapter", inputs)["mark"] for predictor in (on_cpu, on_card))
    np.testing.assert_allclose(found, expected, atol=1e-4)
    assert on_card.device == CUDA


def test_a_card_with_little_memory_left_takes_smaller_batches():
    tagger = Tagger(TaggerConfig(9, 256, 160, 4, {"mark": 4})).eval()
    tagger.embeddings.weight.data.normal_()

    def logits(predictor):
        sweep = predictor.predict_in_windows(
            "words", 90_000, Windows(300, 20), lambda places: places[..., None] % 9
        )
        return np.concatenate([scores["mark"] for _, scores in sweep])

    expected, predictor = logits(Predictor({"words": tagger}, CUDA)), Predictor({"words": tagger}, CUDA)
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + 400e6
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.get_device_properties(CUDA).total_memory)
    try:
        np.testing.assert_allclose(logits(predictor), expected, atol=1e-4)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert (predictor.device, predictor.take_warnings()) == (CUDA, ())


def test_parakeet_encodes_as_it_does_on_the_cpu(tmp_path):
    model, features, warn = small_parakeet(tmp_path), torch.randn(400, 128), Mock()
    expected = model.encoder_projector(model.encoder(features[None]).last_hidden_state)[0].detach()
    found = Encoder(tmp_path, features.numpy, "cuda", warn)(features.numpy())
    np.testing.assert_allclose(found, expected, atol=1e-3)
    warn.assert_not_called()


@pytest.mark.parametrize("kind", ["gru", "attention", "paper", "adapter"])
def test_a_run_that_changes_device_ends_as_one_on_the_cpu_does(tmp_path, monkeypatch, kind):
    roberta = small_roberta(tmp_path)
    for rounding in ("int8.quantise", "device.torch.cpu._is_avx512_bf16_supported"):
        monkeypatch.setattr(f"engine.models.{rounding}", lambda *_: False)

    def losses(name, device, until=None):
        torch.manual_seed(0)
        tagger = Tagger(TaggerConfig(9, 16, 16, 2, {"same": 2}, kind == "paper", kind == "attention"))
        tagger.embeddings.weight.data[1:].normal_()
        if kind == "adapter":
            tagger = EncoderTagger(EncoderConfig({"same": 2}, 0), roberta)
        schedule, found = Schedule(None if kind == "paper" else 1e-2, 1e-2, 1e-2 * (kind != "adapter")), {}

        def report(progress):
            found[progress.steps] = progress.loss
            if progress.steps == until:
                raise KilledError

        with suppress(KilledError):
            train(tagger, draw, schedule, 60, tmp_path / name, device, report, count().__next__)
        return found

    mixed = losses("mixed", CUDA, 20) | losses("mixed", CPU, 40) | losses("mixed", CUDA)
    assert mixed == pytest.approx(losses("whole", CPU), rel=0.01)
