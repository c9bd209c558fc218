import json
from unittest.mock import Mock

import pytest
import torch
from transformers import RobertaModel

from engine.models.encoder import EncoderConfig, EncoderTagger
from engine.models.hub import download
from engine.models.predictor import Predictor
from engine.models.pretrained import load_pretrained
from engine.models.roberta import PAD, RobertaNetwork
from engine.restore.catalogue import ROBERTA_BASE
from tests.engine.cli.terminal import ROOT
from tests.engine.models.small import small_roberta


def test_no_native_code_is_fetched_for_a_model_even_in_training_or_if_its_folder_asks(tmp_path, monkeypatch):
    config = small_roberta(tmp_path) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"attn_implementation": "stet/test"}))
    fetch = Mock()
    monkeypatch.setattr("transformers.modeling_utils.kernelize", fetch, raising=False)
    monkeypatch.setattr("transformers.integrations.hub_kernels.get_kernel", fetch)
    model = load_pretrained(RobertaModel, tmp_path).train().eval()
    assert (fetch.call_count, model.use_kernels) == (0, False)


@pytest.mark.model
def test_stets_roberta_gives_what_the_librarys_does():
    base, pieces = download(ROBERTA_BASE), torch.tensor([[0, 713, 16, 10, 1296, 2], [0, 9904, 2, 1, 1, 1]])
    with torch.inference_mode():
        theirs = load_pretrained(RobertaModel, base)(pieces, pieces != PAD).last_hidden_state
        assert (RobertaNetwork(base)(pieces) - theirs)[pieces != PAD].abs().max() < 1e-4


def test_every_model_is_loaded_in_that_one_way():
    paths = [path for package in ("engine", "editor") for path in (ROOT / package).rglob("*.py")]
    assert [path.name for path in paths if b".from_pretrained(" in path.read_bytes()] == ["pretrained.py"]


def test_roberta_goes_on_on_the_cpu_after_its_gpu_has_failed(tmp_path):
    tagger = EncoderTagger(EncoderConfig({"mark": 3}, 0), small_roberta(tmp_path)).eval()
    predictor = Predictor({"words": tagger}, torch.device("meta"))
    assert predictor.predict("words", torch.full((1, 4, 1), 5).numpy())["mark"].shape == (1, 4, 3)
    assert len(predictor.take_warnings()) == 1
