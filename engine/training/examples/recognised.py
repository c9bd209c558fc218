"""Training pairs of real ASR output and a transcriber's punctuation of the same recording."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from engine.formats.corpora import CorpusTurn, read_named_documents
from engine.text.alignment import align
from engine.text.gaps import gap_after
from engine.text.language import Language
from engine.text.marks import Mark
from engine.text.records import ENGLISH
from engine.text.words import find_words, key_of
from engine.training.examples.stream import token_indices
from engine.training.held_out import is_held_out

RECOGNISED = "recognised"
"""The name of the corpora subfolder that holds ASR output, which is also the source's name."""
_TRANSCRIBED = "earnings21"


class MarkedWord(NamedTuple):
    form: str
    mark: Mark
    end: int
    """The offset in the text at which the word ends."""


def marked_words(text: str, language: Language) -> list[MarkedWord]:
    """Returns the words of one turn, each with the class of the punctuation mark after it."""
    words = []
    for (start, end), (following, next_end) in pairwise([*find_words(text), (len(text), len(text))]):
        gap = gap_after(text[start:end], text[end:following], language)
        words.append(MarkedWord(text[start:end], gap.mark_before(text[following:next_end]), end))
    return words


def recognised_files(corpora: Path) -> list[Path]:
    has_transcripts = (corpora / "train" / f"{_TRANSCRIBED}.jsonl.xz").exists()
    return sorted((corpora / RECOGNISED).glob("*.jsonl.xz")) if has_transcripts else []


def recognised_documents(corpora: Path) -> Iterator[list[CorpusTurn]]:
    """Yields documents with the ASR's words, turns and times, and the transcriber's marks and case."""
    transcripts = enumerate(read_named_documents(corpora / "train" / f"{_TRANSCRIBED}.jsonl.xz"))
    written = {name: turns for number, (name, turns) in transcripts if not is_held_out(number)}
    for path in recognised_files(corpora):
        for name, heard in read_named_documents(path):
            if name in written:
                yield list(with_transcribers_marks(heard, written[name]))


def with_transcribers_marks(heard: list[CorpusTurn], written: list[CorpusTurn]) -> Iterator[CorpusTurn]:
    """Copies the transcriber's marks onto each ASR turn. The field `recognised` keeps the ASR's own."""
    turns = [marked_words(turn.text, ENGLISH) for turn in heard]
    reference = [word for turn in written for word in marked_words(turn.text, ENGLISH)]
    corrected, done = _with_reference_marks([word for words in turns for word in words], reference), 0
    for turn, words in zip(heard, turns, strict=True):
        times = turn.times and [
            turn.times[chunk] for chunk in token_indices(turn.text, find_words(turn.text))
        ]
        yield replace(
            turn,
            text=_join_marked_words(corrected[done : done + len(words)]),
            times=times,
            recognised=_join_marked_words(words),
        )
        done += len(words)


def _with_reference_marks(heard: list[MarkedWord], reference: list[MarkedWord]) -> list[MarkedWord]:
    """Returns the heard words with the marks of the aligned reference words, and their case if equal."""
    corrected: list[MarkedWord] = []
    keys = ([key_of(word.form) for word in words] for words in (heard, reference))
    for heard_range, reference_range, is_same in align(*keys):
        words, reference_words = (
            heard[heard_range.start : heard_range.stop],
            reference[reference_range.start : reference_range.stop],
        )
        if is_same:
            corrected += reference_words
            continue
        marks = [word.mark for word in reference_words] + [Mark.NONE] * len(words)
        corrected += [word._replace(mark=mark) for word, mark in zip(words, marks, strict=False)]
        if corrected and (
            ends := [word.mark for word in reference_words[len(words) :] if word.mark.ends_sentence]
        ):
            # The ASR missed these words, but a sentence still ends where they were.
            corrected[-1] = corrected[-1]._replace(mark=ends[-1])
    return corrected


def _join_marked_words(words: list[MarkedWord]) -> str:
    return " ".join(word.form + word.mark.sign for word in words)
