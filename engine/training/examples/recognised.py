"""Real pairs: what recognisers made of a recording, beside what its transcriber wrote."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from engine.formats.corpora import CorpusTurn, read_named_documents
from engine.text.alignment import align
from engine.text.marks import Mark
from engine.text.pairing import MarkedWord, marked_words
from engine.text.records import ENGLISH
from engine.text.words import find_words, key_of
from engine.training.examples.stream import chunk_numbers
from engine.training.held_out import is_held_out

RECOGNISED = "recognised"
"""The folder of the corpora that has them, and their name as a source."""
_TRANSCRIBED = "earnings21"


def recognised_files(corpora: Path) -> list[Path]:
    has_transcripts = (corpora / "train" / f"{_TRANSCRIBED}.jsonl.xz").exists()
    return sorted((corpora / RECOGNISED).glob("*.jsonl.xz")) if has_transcripts else []


def recognised_documents(corpora: Path) -> Iterator[list[CorpusTurn]]:
    """The recognisers' words, turns and times, with the transcriber's marks and case."""
    transcripts = enumerate(read_named_documents(corpora / "train" / f"{_TRANSCRIBED}.jsonl.xz"))
    written = {name: turns for number, (name, turns) in transcripts if not is_held_out(number)}
    for path in recognised_files(corpora):
        for name, heard in read_named_documents(path):
            if name in written:
                yield list(corrected(heard, written[name]))


def corrected(heard: list[CorpusTurn], written: list[CorpusTurn]) -> Iterator[CorpusTurn]:
    """Each turn of `heard` as its writer would have marked it. `recognised` keeps the recogniser's marks."""
    turns = [marked_words(turn.text, ENGLISH) for turn in heard]
    due = [word for turn in written for word in marked_words(turn.text, ENGLISH)]
    mended, done = _mended([word for words in turns for word in words], due), 0
    for turn, words in zip(heard, turns, strict=True):
        times = turn.times and [
            turn.times[chunk] for chunk in chunk_numbers(turn.text, find_words(turn.text))
        ]
        yield replace(
            turn, text=_text(mended[done : done + len(words)]), times=times, recognised=_text(words)
        )
        done += len(words)


def _mended(heard: list[MarkedWord], due: list[MarkedWord]) -> list[MarkedWord]:
    mended: list[MarkedWord] = []
    keys = ([key_of(word.form) for word in words] for words in (heard, due))
    for own, other, is_same in align(*keys):
        words, theirs = heard[own.start : own.stop], due[other.start : other.stop]
        if is_same:
            mended += theirs
            continue
        marks = [word.mark for word in theirs] + [Mark.NONE] * len(words)
        mended += [word._replace(mark=mark) for word, mark in zip(words, marks, strict=False)]
        if mended and (ends := [word.mark for word in theirs[len(words) :] if word.mark.ends_sentence]):
            # The recogniser missed these words, but a sentence still ends where they stood.
            mended[-1] = mended[-1]._replace(mark=ends[-1])
    return mended


def _text(words: list[MarkedWord]) -> str:
    return " ".join(word.form + word.mark.sign for word in words)
