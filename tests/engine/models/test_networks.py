import pytest
import torch

from engine.models.encoder import EncoderConfig, EncoderTagger
from engine.models.hub import download
from engine.models.int8 import Int8Linear
from engine.models.recurrence import predict_bidirectional, run_bidirectional
from engine.models.roberta import PAD
from engine.models.tagger import Tagger, TaggerConfig
from engine.models.weights import load_adapter, load_tagger, save_adapter, save_tagger
from engine.restore.catalogue import ROBERTA_BASE
from tests.engine.models.small import small_roberta


@pytest.mark.parametrize("steps", [1, 2, 9])
def test_the_training_pass_gives_the_values_and_gradients_of_torchs_gru(steps):
    torch.manual_seed(steps)
    gru, states = torch.nn.GRU(5, 4, bidirectional=True), torch.randn(steps, 3, 5, requires_grad=True)
    weights = torch.randn(steps, 3, 8)
    theirs, ours = (
        [read, *torch.autograd.grad((read * weights).sum(), [states, *gru.parameters()])]
        for read in (gru(states)[0], run_bidirectional(gru, states))
    )
    torch.testing.assert_close(ours, theirs)


@pytest.mark.parametrize(("steps", "batch"), [(1, 1), (9, 3), (7, 300), (8, 400), (3, 900)])
def test_the_predicting_pass_gives_the_values_of_torchs_gru(steps, batch):
    torch.manual_seed(steps)
    gru, states = torch.nn.GRU(5, 4, bidirectional=True), torch.randn(steps, batch, 5)
    torch.testing.assert_close(predict_bidirectional(gru, states), gru(states)[0])


@pytest.mark.parametrize(("before", "after"), [(1, 2), (3, 3), (3, 4), (2, 7)])
def test_a_deepened_tagger_answers_as_it_did_and_its_new_layers_can_learn(tmp_path, before, after):
    torch.manual_seed(0)
    tagger, inputs = Tagger(TaggerConfig(30, 8, 6, before, {"mark": 4})), torch.randint(30, (2, 7, 3))
    torch.nn.init.normal_(tagger.embeddings.weight)
    answers = tagger(inputs)
    tagger.add_gru_layers(after)
    torch.testing.assert_close(deeper := tagger(inputs), answers)
    deeper["mark"].square().sum().backward()
    assert [bool(gru.weight_ih_l0.grad.any()) for gru in tagger.grus] == [True] * after
    save_tagger(tagger, tmp_path, "words")
    assert load_tagger(tmp_path, "words").config.layers == after


@pytest.mark.parametrize("kind", [{}, {"plain": True}, {"attention": True}])
def test_a_stored_tagger_predicts_as_it_did(tmp_path, kind):
    torch.manual_seed(0)
    tagger = Tagger(TaggerConfig(30, 8, 6, 2, {"mark": 4}, **kind)).eval()
    for weight in tagger.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    inputs = torch.randint(30, (2, 7, 3))
    save_tagger(tagger, tmp_path, "words")
    torch.testing.assert_close(load_tagger(tmp_path, "words")(inputs), tagger(inputs), atol=0.02, rtol=0)


@pytest.mark.model
def test_a_stored_adapter_is_small_and_predicts_as_it_did_whatever_shares_its_batch(tmp_path):
    torch.manual_seed(0)
    base = download(ROBERTA_BASE)
    tagger = EncoderTagger(EncoderConfig({"mark": 4}, first_adapted=10), base).eval()
    for weight in tagger.parameters():
        if weight.requires_grad:
            torch.nn.init.normal_(weight, std=0.05)
    inputs = torch.randint(100, 5000, (2, 6, 4))
    inputs[0, :, 1:] = PAD
    save_adapter(tagger, tmp_path, "adapter")
    assert (tmp_path / "adapter.safetensors").stat().st_size < 3e6
    alone = load_adapter(tmp_path, "adapter", base)(inputs[:1])["mark"]
    torch.testing.assert_close(alone, tagger(inputs)["mark"][:1], atol=0.01, rtol=0)


def test_an_adapter_predicts_in_int8_as_in_float32_whatever_shares_its_batch_and_after_retraining(tmp_path):
    torch.manual_seed(0)
    base, inputs = small_roberta(tmp_path), torch.randint(3, 200, (3, 6, 2))
    inputs[0, :, 1:] = PAD
    tagger = EncoderTagger(EncoderConfig({"mark": 4}, first_adapted=0), base).eval()
    for _ in range(2):
        for weight in tagger.parameters():
            if weight.requires_grad:
                torch.nn.init.normal_(weight, std=0.1)
        save_adapter(tagger, tmp_path, "adapter")
        with torch.inference_mode():
            rough, exact = load_adapter(tmp_path, "adapter", base, int8=True), tagger(inputs)["mark"]
            assert (rough(inputs)["mark"] - exact).norm() < 0.03 * exact.norm()
            torch.testing.assert_close(rough(inputs[:1])["mark"], rough(inputs)["mark"][:1])


def test_eight_bits_keep_values_and_gradients_though_some_units_and_rows_are_huge():
    torch.manual_seed(0)
    linear, states = torch.nn.Linear(64, 48).requires_grad_(False), torch.randn(2, 9, 64)
    states[..., 5] *= 40
    sample = states.clone()
    states[0, 0] *= 1000
    states[1, 1] = 0
    slopes = torch.randn(2, 9, 48)
    exact, rough = (
        [output := layer(states.requires_grad_()), *torch.autograd.grad((output * slopes).sum(), states)]
        for layer in (linear, Int8Linear(linear, sample))
    )
    for right, near in zip(exact, rough, strict=True):
        assert ((near - right).norm(dim=-1) / right.norm(dim=-1)).max() < 0.05
