"""Stet's engines side by side, and what eight bits gain and cost.

    python -m benchmarks.engines CORPORA [--engine NAME]... [--test NAME]... [--words N] [--device NAME]
    python -m benchmarks.engines CORPORA --eight-bits

docs/measurements/engines.md gives the method. Measure speed only while nothing else runs.
"""

import argparse
import time
from collections.abc import Iterator
from multiprocessing import get_context
from pathlib import Path

from benchmarks.engine_speed import bare_words, restore
from engine.evaluation.tables import markdown_table

STRETCH = 2000
_HEADINGS = ["Test", "Engine", "Comma", "Period", "Question", "All marks", "Capitals"]
_HEADINGS += ["Precision of places", "Calibration error"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--engine", action="append")
    parser.add_argument("--test", action="append")
    parser.add_argument("--words", type=int, default=30_000, help="the most to take from one test")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--eight-bits", action="store_true")
    options = parser.parse_args()
    if options.eight_bits:
        print(markdown_table([["Measure", "Result"], *eight_bits(options.corpora)]))
        return
    names = options.engine or ["gru", "attention", "transformer", "agreement", "best"]
    tests = {
        name: it for name, it in samples(options.corpora, options.words) if name in (options.test or [name])
    }
    rows = [row for name in names for row in accuracy(tests, name, options.device)]
    rows.sort(key=lambda row: list(tests).index(row[0]))
    print(markdown_table([_HEADINGS, *rows], labels=2))


def samples(corpora: Path, most: int) -> Iterator[tuple[str, list]]:
    """The sources that training leaves out share the words of half a test."""
    from engine.training.sources import UNSEEN

    for test in ("ted-ref", "ted-asr", "icsi", "bbc"):
        yield test, spread(corpora / "eval" / f"{test}.tsv", most)
    for source in UNSEEN:
        yield source, spread(corpora / "train" / f"{source}.jsonl.xz", most // 2 // len(UNSEEN))


def spread(path: Path, most: int) -> list:
    """The whole reference or, if it is longer than `most` words, stretches at even intervals through it."""
    from engine.evaluation.references import read_reference
    from engine.evaluation.stripping import Sample, StripOptions
    from engine.evaluation.trial import make_samples
    from engine.transcript.blocks import make_turn
    from engine.transcript.model import Transcript

    whole = make_samples(read_reference(path), StripOptions())
    given = [word for sample in whole for word in sample.given.turns[0].text.split(" ")]
    expected = [word for sample in whole for word in sample.expected.split(" ")]
    if len(given) <= most:
        return whole
    count = max(most // STRETCH, 1)
    stretches = (slice(start := n * len(given) // count, start + STRETCH) for n in range(count))
    return [Sample(Transcript((make_turn(" ".join(given[at])),)), " ".join(expected[at])) for at in stretches]


def accuracy(tests: dict[str, list], name: str, device: str) -> Iterator[list[str]]:
    from engine.cli.running import open_engine

    engine = open_engine(name, device, None)
    for test, given in tests.items():
        result = _scored(engine, given)
        classes = (
            result.counts.get(kind) for kind in ("comma", "period", "question", "all marks", "capital")
        )
        placed = 100 * result.confusion[1:, 1:].sum() / result.confusion[:, 1:].sum()
        scores = (f"{counts.f1:.1f}" if counts else "" for counts in classes)
        yield [test, name, *scores, f"{placed:.1f}", f"{result.calibration_error:.1f}"]


def eight_bits(corpora: Path) -> Iterator[list[str]]:
    """Each timing has a fresh process, and this one loads no model until they are done."""
    words = bare_words(corpora, "ted-ref")
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        ours, large = (
            pool.apply(restore, (" ".join(words), name, "cpu")) for name in ("transformer", "best")
        )
        plain = pool.apply(plain_pipeline, (words,))
    speeds = f"{len(words) / ours.seconds:,.0f} / {len(words) / plain:,.0f}"
    yield ["Words a second, over a plain pipeline's", f"{plain / ours.seconds:.2f} ({speeds})"]
    yield ["Peak memory", f"{ours.megabytes:,.0f} MB"]
    yield ["Start-up, with importing torch", f"{ours.start_up:.1f} s"]
    yield ["`best`: words a second", f"{len(words) / large.seconds:,.0f}"]
    yield ["`best`: peak memory", f"{large.megabytes:,.0f} MB"]
    yield ["`best`: start-up", f"{large.start_up:.1f} s"]

    from engine.models.hub import download
    from engine.models.weights import load_adapter
    from engine.restore.catalogue import ROBERTA_BASE
    from engine.restore.folders import EngineFolder
    from engine.restore.manifest import ADAPTER
    from engine.workflow.loading import load_engine

    engine, given = load_engine("transformer", "cpu"), spread(corpora / "eval" / "ted-ref.tsv", len(words))
    rough = _scored(engine, given).counts["all marks"].f1
    exact = load_adapter(EngineFolder.of("transformer").path, ADAPTER, download(ROBERTA_BASE))
    engine.engine.predictor.taggers[ADAPTER] = exact
    full = _scored(engine, given).counts["all marks"].f1
    yield [
        "F1 lost on ted-ref, against float32",
        f"{full - rough:.2f} ({rough:.1f} / {full:.1f})",
    ]


def plain_pipeline(words: list[str]) -> float:
    """Seconds for transformers' own token classifier on roberta-base, over the engine's windows."""
    from transformers import pipeline

    from engine.models.hub import download
    from engine.restore.catalogue import ROBERTA_BASE
    from engine.restore.scorers.taggers import WINDOWS

    size, step = WINDOWS.size, WINDOWS.size - 2 * WINDOWS.margin
    starts = [*range(0, len(words) - size, step), len(words) - size]
    classify = pipeline("token-classification", str(download(ROBERTA_BASE)), device="cpu")
    began = time.perf_counter()
    classify([" ".join(words[start : start + size]) for start in starts])
    return time.perf_counter() - began


def _scored(engine, given: list):
    from engine.evaluation.stripping import StripOptions
    from engine.evaluation.trial import restore_and_score
    from engine.restore.request import Request

    return restore_and_score(engine, given, StripOptions(), Request())


if __name__ == "__main__":
    main()
