"""Reads training and test corpora: xz-compressed JSON Lines files with one document on each line."""

import json
import lzma
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec import convert

from engine.errors import StetError

FILLER = "hesit"
"""The label of a hesitation such as "um", as the AMI corpus names it."""
ABANDONED = "reparandum"
"""The label of a word that the speaker broke off or corrected, as the AMI corpus names it."""
CRUTCH = "crutch"
"""The label of a filler phrase such as "you know"."""
UNSURE = "unsure"
"""The label of a word for which the corpus doesn't say whether it is a disfluency."""


@dataclass(frozen=True)
class CorpusTurn:
    """One turn of a corpus document. `times` and `labels` have an entry for each token of `text`."""

    text: str
    speaker: str | None = None
    times: list[list[float | None]] | None = None
    labels: list[list[str]] | None = None
    fluent: str | None = None
    recognised: str | None = None
    """The same words as `text`, with the punctuation and case that a speech recogniser gave them."""


def read_documents(path: Path, field: str = "turns") -> Iterator[list[CorpusTurn]]:
    """Yields each document's turns, which are read from the JSON key `field`.

    Corpora that pair speech with an edited version have the edited turns under "clean".
    """
    return (turns for _, turns in read_named_documents(path, field))


def read_named_documents(path: Path, field: str = "turns") -> Iterator[tuple[str | None, list[CorpusTurn]]]:
    try:
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                document = json.loads(line)
                turns = convert(document[field], list[CorpusTurn])
                yield document.get("id"), turns
    except OSError as error:
        raise StetError(f"{path}: {error.strerror}") from error
    except (lzma.LZMAError, EOFError, ValueError, KeyError, TypeError) as error:
        raise StetError(f"{path}: not a corpus of xz-packed JSON lines ({error})") from error
