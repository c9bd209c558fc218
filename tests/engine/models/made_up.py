"""Small made-up models in the place of Stet's list, and folders that hold them."""

import hashlib
from pathlib import Path

from huggingface_hub import constants

from engine.models.hub import HubFile, HubModel, cache_folder
from engine.workflow import model_store
from engine.workflow.model_store import ListedModel
from tests.engine.models.hub_server import MODEL, WEIGHTS

CONTENTS = {MODEL: {"model.safetensors": WEIGHTS}}


def _model(name, files):
    listed = tuple(HubFile(key, len(it), hashlib.sha256(it).hexdigest()) for key, it in files.items())
    model = HubModel(name, f"made-up/{name.lower()}", hashlib.sha1(name.encode()).hexdigest(), listed)
    CONTENTS[model] = files
    return model


def _recogniser(name, weights):
    """As with the Whispers, the tokenizers are the same, and the configurations are of one size."""
    config = b'{"name": "%s"}' % name.encode()
    return _model(name, {"config.json": config, "tokenizer.json": b"[1, 2]", "model.safetensors": weights})


WREN, LARK = _recogniser("Wren", b"w" * 3_000_000), _recogniser("Lark", b"l" * 9_000_000)
DETECTOR = _model("Detector", {"onnx/model.onnx": b"d" * 5000})


def list_made_up_models(monkeypatch, folder):
    """Both caches are then empty, and in this folder."""
    listed = {
        "wren": ListedModel(WREN, "Transcribing", (DETECTOR,)),
        "lark": ListedModel(LARK, "Transcribing well", (DETECTOR,)),
        "detector": ListedModel(DETECTOR, "Finding speech"),
        "test": ListedModel(MODEL, "Downloading from the tests' server"),
    }
    monkeypatch.setattr(model_store, "MODELS", listed)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(folder / "hub"))
    monkeypatch.setattr("engine.models.converted.user_cache_path", lambda *_, **__: folder / "converted")


def put(model, folder):
    for name, content in CONTENTS[model].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def install(*models):
    for model in models:
        put(model, cache_folder(model))


def files_in(folder):
    """Leaves out the locks, which are empty."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def is_installed(model):
    return files_in(cache_folder(model)) == CONTENTS[model]
