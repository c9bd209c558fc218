"""Splits a corpus's documents into a training part and a held-out part."""

import math
from collections.abc import Iterator
from pathlib import Path

from engine.formats.corpora import CorpusTurn, read_documents

HELD_OUT_EVERY = 40
"""One document in this many is held out of training, and used for choosing thresholds."""


def is_held_out(number: int) -> bool:
    return number % HELD_OUT_EVERY == 3


def corpus_file(corpora: Path, source: str) -> Path:
    """Returns a source's path. A non-English source is named with its language, as in "de/bundestag"."""
    folder = corpora / "languages" if "/" in source else corpora
    return folder / "train" / f"{source.replace('/', '-')}.jsonl.xz"


def training_documents(
    corpora: Path, source: str, held_out: bool = False, most_words: float = math.inf
) -> Iterator[list[CorpusTurn]]:
    """Yields a source's training or held-out documents, and stops once they total `most_words`."""
    documents = enumerate(read_documents(corpus_file(corpora, source)))
    return limit_total_words(
        most_words, (item for number, item in documents if is_held_out(number) == held_out)
    )


def limit_total_words(most_words: float, documents: Iterator[list[CorpusTurn]]) -> Iterator[list[CorpusTurn]]:
    words = 0
    for document in documents:
        yield document
        words += sum(passage.text.count(" ") + 1 for passage in document)
        if words >= most_words:
            return
