"""A teacher's labels: what a RoBERTa engine made of windows of the corpora, kept in a folder for reuse.

A transcriber's mark is one draw from what people might write. The teacher gives the chance of each mark, so
a word that it has read tells a GRU more. Each file holds its own words, so it fits any pupil and any corpora,
and the folders of two computers can be poured together.
"""

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import StetError
from engine.formats.batch import make_folder
from engine.storage.atomic import atomic_save
from engine.training.examples.stream import IGNORED

VERSION = 2
"""In version 1 every window is full."""
WINDOW = 126
_PATTERN = "labels-*.npz"
_WINDOWS_A_FILE = 400


@dataclass(frozen=True)
class Lessons:
    """The arrays have a row for each window and a column for each of `WINDOW` words."""

    spellings: list[str]
    spelling: Ints
    """An index of `spellings`."""
    mark: Ints
    """As the transcriber wrote it, or IGNORED from where the teacher stopped reading the window."""
    case: Ints
    chances: Floats
    """The teacher's, of each mark."""

    @cached_property
    def lengths(self) -> Ints:
        lengths: Ints = (self.mark != IGNORED).sum(axis=1)
        return lengths


class LabelWriter:
    """Gathers windows, and writes a file whenever it has enough. `flush` writes the rest."""

    def __init__(self, folder: Path) -> None:
        make_folder(folder)
        self._folder = folder
        self._words: list[str] = []
        self._parts: list[tuple[Ints, Ints, Floats]] = []

    def add(self, words: Sequence[str], mark: Ints, case: Ints, chances: Floats) -> None:
        """The `words` are those of all the windows, one after another."""
        self._words += words
        self._parts.append((mark, case, chances))
        if len(self._words) >= _WINDOWS_A_FILE * WINDOW:
            self.flush()

    def flush(self) -> None:
        if not self._words:
            return
        text = "\n".join(self._words).encode()
        mark, case, chances = map(np.concatenate, zip(*self._parts, strict=True))
        with atomic_save(self._folder / _PATTERN.replace("*", f"{zlib.crc32(text):08x}")) as file:
            np.savez_compressed(
                file,
                version=VERSION,
                words=np.frombuffer(text, np.uint8),
                mark=mark.astype(np.int8),
                case=case.astype(np.int8),
                chances=chances.astype(np.float16),
            )
        self._words, self._parts = [], []


def label_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(_PATTERN))


def read_labels(folder: Path) -> Lessons:
    spellings: dict[str, int] = {}
    parts = []
    for path in label_files(folder):
        try:
            with np.load(path) as saved:
                if saved["version"] > VERSION:
                    raise StetError(f"{path}: a newer Stet wrote these labels; update Stet")
                mark, words = saved["mark"], saved["words"].tobytes().decode().split("\n")
                spelling = np.reshape(
                    [spellings.setdefault(word, len(spellings)) for word in words], mark.shape
                )
                parts.append((spelling, mark, saved["case"], saved["chances"]))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise StetError(f"{path}: these labels are damaged; delete the file") from error
    return Lessons(list(spellings), *map(np.concatenate, zip(*parts, strict=True)))
