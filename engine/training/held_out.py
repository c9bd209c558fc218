"""Parting a source's documents into those that are trained on and those that are held out."""

import math
from collections.abc import Iterator
from pathlib import Path

from engine.formats.corpora import CorpusTurn, read_documents

HELD_OUT_EVERY = 40
"""Every fortieth document of a training source, from the fourth on, is kept for choosing thresholds."""


def is_held_out(number: int) -> bool:
    return number % HELD_OUT_EVERY == 3


def corpus_file(corpora: Path, source: str) -> Path:
    """A source in another language than English has its code first, as in "de/bundestag"."""
    folder = corpora / "languages" if "/" in source else corpora
    return folder / "train" / f"{source.replace('/', '-')}.jsonl.xz"


def training_documents(
    corpora: Path, source: str, held_out: bool = False, most_words: float = math.inf
) -> Iterator[list[CorpusTurn]]:
    """A source's documents, up to the one that brings them to `most_words`."""
    documents = enumerate(read_documents(corpus_file(corpora, source)))
    return at_most(most_words, (item for number, item in documents if is_held_out(number) == held_out))


def at_most(most_words: float, documents: Iterator[list[CorpusTurn]]) -> Iterator[list[CorpusTurn]]:
    words = 0
    for document in documents:
        yield document
        words += sum(passage.text.count(" ") + 1 for passage in document)
        if words >= most_words:
            return
