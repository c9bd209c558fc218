"""The rows of `benchmarks.engine` that measure time and memory."""

import resource
import sys
import time
from collections.abc import Iterator
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

WORDS = 180_000
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    start_up: float
    seconds: float
    megabytes: float


def bare_words(corpora: Path, test: str) -> list[str]:
    lines = (corpora / "eval" / f"{test}.tsv").read_text(encoding="utf-8").lower().splitlines()
    return [line.split("\t")[0] for line in lines if line]


def rows(corpora: Path, name: str, device: str) -> Iterator[list[str]]:
    words = bare_words(corpora, "icsi")
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        tenth, whole = (
            pool.apply(restore, (" ".join(words[:size]), name, device)) for size in (WORDS // 10, WORDS)
        )
        baseline = pool.apply(baseline_speed, (device,))
    speed = WORDS / whole.seconds
    yield [
        "Words a second, over the baseline encoder's",
        f"{speed / baseline:.1f} ({speed:,.0f} / {baseline:,.0f})",
    ]
    yield [
        f"Time for {WORDS:,} words, over that for a tenth",
        f"{whole.seconds / tenth.seconds:.1f}",
    ]
    yield [f"Peak memory for {WORDS:,} words", f"{whole.megabytes:.0f} MB"]
    yield ["Start-up, with importing torch", f"{whole.start_up:.1f} s"]


def restore(text: str, name: str, device: str) -> Cost:
    began = time.perf_counter()
    from engine.restore.request import Request
    from engine.transcript.blocks import make_turn
    from engine.transcript.model import Transcript
    from engine.workflow.loading import load_engine

    engine = load_engine(name, device)
    loaded = time.perf_counter()
    engine.restore(Transcript((make_turn(text),)), Request())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT / 1e6
    return Cost(loaded - began, time.perf_counter() - loaded, peak)


def baseline_speed(device: str) -> float:
    """Tokens a second through a bare encoder of base size: the least that a transformer's restorer runs."""
    import torch

    from engine.models.device import choose_device

    layer = torch.nn.TransformerEncoderLayer(768, 12, 3072, batch_first=True)
    encoder = torch.nn.TransformerEncoder(layer, 12).to(choose_device(device)).eval()
    batch, batches = torch.randn(8, 128, 768).to(choose_device(device)), 5
    with torch.inference_mode():
        encoder(batch).cpu()
        began = time.perf_counter()
        for _ in range(batches):
            encoder(batch).cpu()
    return batches * 8 * 128 / (time.perf_counter() - began)
