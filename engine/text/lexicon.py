"""The lexicon: each known word's frequency, and the spelling of words with inner capitals ("iPhone")."""

import lzma
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from engine.text.words import key_of

FILE_NAME = "lexicon.tsv.xz"
LONGEST_WORD = 22
_MIN_ZIPF_BY_SHORT_LENGTH = {1: 65, 2: 52}


@dataclass(frozen=True)
class Lexicon:
    zipf: dict[str, int]
    """Each word's Zipf frequency times ten, that is 10 * log10(uses per billion words), commonest first."""
    spellings: dict[str, str]
    """The usual spelling of each word that has inner capitals, such as iPhone or McDonald's."""

    def __contains__(self, key: object) -> bool:
        return key in self.zipf

    def splits_into_words(self, letters: str, least: int, also: Container[str] = ()) -> bool:
        """Whether `letters` can be split into words that each have a frequency of at least `least`.

        Words in `also` are accepted whatever their frequency.
        """
        reached = [True, *[False] * len(letters)]
        for start in range(len(letters)):
            if reached[start]:
                for end in range(start + 1, min(start + LONGEST_WORD, len(letters)) + 1):
                    word = letters[start:end]
                    # One- and two-letter words need a higher frequency, because the lexicon lists nearly all
                    # such strings as abbreviations.
                    if (
                        self.zipf.get(word, -1)
                        >= (least if len(word) > 2 else _MIN_ZIPF_BY_SHORT_LENGTH[len(word)])
                        or word in also
                    ):
                        reached[end] = True
        return reached[-1]

    @cached_property
    def prefixes(self) -> Container[str]:
        """The set of all prefixes of the lexicon's words, including the whole words."""
        found = newest = set(self.zipf)
        while newest := {prefix[:-1] for prefix in newest if len(prefix) > 1} - found:
            found |= newest
        return found

    @cached_property
    def ranks(self) -> dict[str, int]:
        return {key: rank for rank, key in enumerate(self.zipf)}

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        cells = lzma.decompress((folder / FILE_NAME).read_bytes()).decode().split()
        zipf = {key: int(value) for key, value in zip(cells[::3], cells[1::3], strict=True) if value != "0"}
        return cls(zipf, {key_of(spelling): spelling for spelling in cells[2::3] if spelling != "-"})

    def save(self, folder: Path) -> None:
        keys = {**self.zipf, **self.spellings}
        rows = (f"{key}\t{self.zipf.get(key, 0)}\t{self.spellings.get(key, '-')}\n" for key in keys)
        (folder / FILE_NAME).write_bytes(lzma.compress("".join(rows).encode()))


def load_common_words(folder: Path, least: int) -> dict[str, int]:
    """Loads only the words with a frequency of at least `least`, which is much faster than `Lexicon.load`."""
    with lzma.open(folder / FILE_NAME, "rt", encoding="utf-8") as file:
        rows = ((key, int(zipf)) for key, zipf, _ in map(str.split, file))
        return dict(takewhile(lambda row: row[1] >= least, rows))
