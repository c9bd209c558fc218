"""Reads references, the correctly punctuated texts that restoration is scored against."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.formats.corpora import CorpusTurn, read_documents
from engine.formats.reading import meeting_name, read_transcript_from_files
from engine.text.words import TOKEN
from engine.transcript.blocks import make_turn
from engine.transcript.model import TimedWord, Transcript, Turn


@dataclass(frozen=True)
class Reference:
    name: str
    documents: tuple[Transcript, ...]


def read_reference(*paths: Path, warn: Callable[[str], None] | None = None) -> Reference:
    """Reads a reference from one file, or from the AMI or ICSI files of one meeting."""
    path = paths[0]
    name = meeting_name(path) or Path(path.name.removesuffix(".xz")).stem
    if path.name.endswith(".jsonl.xz"):
        return corpus_reference(name, read_documents(path))
    return Reference(name, (read_transcript_from_files(paths, warn),))


def corpus_reference(name: str, documents: Iterable[Sequence[CorpusTurn]]) -> Reference:
    return Reference(
        name, tuple(Transcript(tuple(map(_to_transcript_turn, document))) for document in documents)
    )


def _to_transcript_turn(turn: CorpusTurn) -> Turn:
    timed = zip(TOKEN.finditer(turn.text), turn.times or (), strict=False)
    words = [
        TimedWord(*word.span(), begins, ends)
        for word, (begins, ends) in timed
        if begins is not None and ends is not None
    ]
    begins, ends = (words[0].begins, words[-1].ends) if words else (None, None)
    return make_turn(turn.text, turn.speaker, begins, ends, words)
