"""Transcribe with a mock of a GPU that fails. The CPU that takes over runs the real models."""

from unittest.mock import Mock

import ctranslate2
import pytest

from engine.audio.asr.whisper import Whisper
from engine.audio.catalogue import WHISPERS
from engine.models.hub import download
from tests.engine.audio.sounds import bare, line, said


@pytest.fixture
def card(monkeypatch):
    """What CTranslate2 calls to load Whisper on the GPU."""
    load, real = Mock(), ctranslate2.models.Whisper
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(
        ctranslate2.models,
        "Whisper",
        lambda folder, device, **options: load() if device == "cuda" else real(folder, device, **options),
    )
    return load


@pytest.mark.parametrize("device", ["auto", "cuda"])
def test_whisper_loads_on_the_cpu_if_the_gpu_has_no_room(card, device):
    card.side_effect, warnings = RuntimeError("CUDA failed with error out of memory"), []
    Whisper(download(WHISPERS["tiny"]), device, warnings.append).require_language("en")
    assert warnings == ["The GPU ran out of memory, so Stet is using the CPU instead."]


def test_whisper_goes_on_on_the_cpu_if_cublas_is_missed_at_first_use(card):
    card.return_value.n_mels, warnings = 80, []
    card.return_value.encode.side_effect = RuntimeError("Library libcublas.so.12 is not found")
    (asr_result,) = Whisper(download(WHISPERS["tiny"]), "auto", warnings.append).recognise([line(4)], "en")
    assert set(bare("".join(word.text for word in asr_result.words))) & set(bare(said(4)))
    assert len(warnings) == 1 and "libcublas.so.12" in warnings[0]


@pytest.mark.parametrize(
    "files",
    [
        ["nvidia/cublas/lib/libcublasLt.so.12", "nvidia/cublas/lib/libcublas.so.12"],
        ["nvidia/cublas/bin/cublasLt64_12.dll", "nvidia/cublas/bin/cublas64_12.dll"],
        ["torch/lib/cublasLt64_12.dll", "torch/lib/cublas64_12.dll"],
    ],
)
def test_the_cublas_that_pip_installed_is_loaded_for_whisper(card, tmp_path, monkeypatch, files):
    folder, loaded = download(WHISPERS["tiny"]), []
    Whisper(folder, "cpu")
    for name in (*files, "torch/lib/cublas64_13.dll"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("ctypes.CDLL", loaded.append)
    Whisper(folder, "auto")
    assert loaded == [str(tmp_path / name) for name in files]
