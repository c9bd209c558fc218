"""Which sources of a corpora folder the shipped engines learn from, and how much from each."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from engine.errors import StetError
from engine.formats.corpora import CorpusTurn
from engine.text.records import ENGLISH
from engine.training.examples.languages import language_documents, language_of
from engine.training.examples.recognised import RECOGNISED, recognised_documents, recognised_files
from engine.training.examples.stream import WordStream, build_stream
from engine.training.held_out import corpus_file, limit_total_words, training_documents
from engine.training.run import TrainingRun

MIX = {
    "changelog": 31,
    "whitehouse": 19,
    "wikipedia": 11,
    "crd3": 10,
    "uk-inquiry": 7,
    "icsi": 3.5,
    "ami": 5,
    "earnings22": 4.5,
    "rev16": 2,
    "earnings21": 1,
    "senedd": 1.5,
    RECOGNISED: 3,
}
"""The sampling weight of each source. A source that is not listed gets `_DEFAULT_WEIGHT`."""
UNSEEN = ("gum-open", "primock57")
"""Sources that are never trained on, so that the benchmark can measure unfamiliar kinds of speech."""
_DEFAULT_WEIGHT = 5
_WORDS_PER_MINUTE = 1_000_000
"""An upper bound on a CPU's training speed, used so that a short run loads only part of the corpora."""


def english_source_weights(corpora: Path) -> dict[str, float]:
    names = sorted(path.name.removesuffix(".jsonl.xz") for path in (corpora / "train").glob("*.jsonl.xz"))
    if not names:
        raise StetError(
            f"{corpora}: it has no train/NAME.jsonl.xz; for transcripts, use the recipe adapt or scratch"
        )
    names += [RECOGNISED] if recognised_files(corpora) else []
    used = [name for name in names if name not in UNSEEN] or names
    return {name: MIX.get(name, _DEFAULT_WEIGHT) for name in used}


def load_or_build_stream(corpora: Path, mix: Mapping[str, float], run: TrainingRun) -> WordStream:
    saved = run.checkpoints / "stream.npz"
    if not saved.exists():
        wanted = _WORDS_PER_MINUTE * run.minutes * (1 if run.device.type == "cpu" else 10) / sum(mix.values())
        sources = {
            name: limit_total_words(wanted * share, _read_source_documents(corpora, name, run.seed))
            for name, share in mix.items()
        }
        stream = build_stream(sources, language_of)
        if missing := mix.keys() - stream.sources.keys():
            raise StetError(f"{corpus_file(corpora, min(missing))}: it has no words")
        stream.save(saved)
    return WordStream.load(saved)


def _read_source_documents(corpora: Path, source: str, seed: int) -> Iterator[list[CorpusTurn]]:
    if language_of(source) is not ENGLISH:
        return language_documents(corpora, source, seed)
    return recognised_documents(corpora) if source == RECOGNISED else training_documents(corpora, source)
