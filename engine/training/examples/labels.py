"""Stores a teacher model's predictions for windows of the corpora, so that distillation can reuse them.

The teacher gives a probability for each mark, which tells a student more than a transcriber's single choice.
Each file holds its own words, so it works with any student and any corpora, and folders from two computers
can be merged.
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
"""The version of the label files. Version 1 had no partly filled windows."""
WINDOW = 126
_PATTERN = "labels-*.npz"
_WINDOWS_PER_FILE = 400


@dataclass(frozen=True)
class TeacherLabels:
    """A teacher's labels. Each array has a row for each window and a column for each word."""

    spellings: list[str]
    spelling: Ints
    """Each word's index in `spellings`."""
    mark: Ints
    """The transcriber's mark, or IGNORED past the point where the teacher stopped reading the window."""
    case: Ints
    probabilities: Floats
    """The teacher's probability of each mark."""

    @cached_property
    def lengths(self) -> Ints:
        lengths: Ints = (self.mark != IGNORED).sum(axis=1)
        return lengths


class LabelWriter:
    """Collects labelled windows and writes them to files of a fixed size. Call `flush` at the end."""

    def __init__(self, folder: Path) -> None:
        make_folder(folder)
        self._folder = folder
        self._words: list[str] = []
        self._parts: list[tuple[Ints, Ints, Floats]] = []

    def add(self, words: Sequence[str], mark: Ints, case: Ints, probabilities: Floats) -> None:
        """Adds a batch of windows. `words` holds the words of all its windows, concatenated."""
        self._words += words
        self._parts.append((mark, case, probabilities))
        if len(self._words) >= _WINDOWS_PER_FILE * WINDOW:
            self.flush()

    def flush(self) -> None:
        if not self._words:
            return
        text = "\n".join(self._words).encode()
        mark, case, probabilities = map(np.concatenate, zip(*self._parts, strict=True))
        with atomic_save(self._folder / _PATTERN.replace("*", f"{zlib.crc32(text):08x}")) as file:
            np.savez_compressed(
                file,
                version=VERSION,
                words=np.frombuffer(text, np.uint8),
                mark=mark.astype(np.int8),
                case=case.astype(np.int8),
                chances=probabilities.astype(np.float16),
            )
        self._words, self._parts = [], []


def label_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(_PATTERN))


def read_labels(folder: Path) -> TeacherLabels:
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
    return TeacherLabels(list(spellings), *map(np.concatenate, zip(*parts, strict=True)))
