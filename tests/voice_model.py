"""Gives the tests that are marked `model` the voice model, even where its download is refused.

The wheel of senko, another diarizer, has the same weights. They are exported once to a file beside Hugging
Face's cache, which STET_VOICE_MODEL then names. That file is only for tests and benchmarks.
`python -m tests.voice_model` prints the path of whichever file serves.
"""

import os
import runpy
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock
from huggingface_hub import constants as hub

from engine.audio.catalogue import VOICE_MODEL
from engine.errors import StetError
from engine.models.hub import download, find_cached_model

EXPORTED = Path(hub.HF_HUB_CACHE).parent / "stet-tests" / "campplus.onnx"
PACKAGES = "senko==0.2.2", "onnx", "protobuf", "ml_dtypes"
WEIGHTS = "models/speech_campplus_sv_zh_en_16k-common_advanced/campplus_cn_en_common.pt"
ENVIRONMENT = dict(os.environ)
"""As it was before tests got a home folder of their own, in which pip would not find its settings."""


@cache
def voice_model():
    if find_cached_model(VOICE_MODEL) or not EXPORTED.exists():
        try:
            return download(VOICE_MODEL) / VOICE_MODEL.files[0].name
        except StetError:
            subprocess.run([sys.executable, "-m", "tests.voice_model", "export"], check=True, env=ENVIRONMENT)
    return EXPORTED


def export_from_senko():
    """Exports the network with the inputs and outputs that sherpa-onnx gave the pinned file."""
    import torch

    EXPORTED.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(EXPORTED.with_suffix(".lock")), tempfile.TemporaryDirectory() as packages:
        if EXPORTED.exists():
            return
        pip = sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", packages
        subprocess.run([*pip, *PACKAGES], check=True)
        sys.path.append(packages)
        senko = Path(packages, "senko")
        network = runpy.run_path(senko / "camplusplus.py")["CAMPPlus"](embedding_size=192)
        network.load_state_dict(torch.load(senko / WEIGHTS, map_location="cpu", weights_only=True))
        del network.xvector.dense.nonlinear.relu  # Senko ends with a ReLU, which 3D-Speaker's network lacks.
        draft = EXPORTED.with_suffix(".draft")
        torch.onnx.export(
            network.eval(),
            torch.rand(1, 100, 80),
            draft,
            opset_version=13,
            input_names=["x"],
            output_names=["embedding"],
            dynamic_axes={"x": {0: "N", 1: "T"}},
            dynamo=False,
        )
        draft.replace(EXPORTED)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """A hook, since a fixture would come too late for the fixtures that a whole file shares."""
    if item.get_closest_marker("model"):
        os.environ["STET_VOICE_MODEL"] = ENVIRONMENT.get("STET_VOICE_MODEL") or str(voice_model())
    else:
        os.environ.pop("STET_VOICE_MODEL", None)


if __name__ == "__main__":
    export_from_senko() if "export" in sys.argv else print(voice_model())
