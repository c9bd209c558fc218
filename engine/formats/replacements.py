"""The user's own replacements: a text file with one on each line, such as `gonna = going to`."""

import re
import unicodedata
from pathlib import Path

from engine.errors import StetError
from engine.formats.readers.parts.decoding import LIST_ENCODINGS, decode, load, split_lines
from engine.storage.atomic import atomic_save, blaming
from engine.text.words import find_words

VERSION = 1
LONGEST_LINE = 200
MOST_LINES = 20_000
_HEADING = re.compile(r"# Stet replacements, version (\d{1,9})")
_SIGN = re.compile(r"=>|=|->|→|\t")
"""People also write an arrow, and two columns of a spreadsheet are pasted with a tab between."""

Replacement = tuple[str, str]
"""What is said, and what is to be written for it."""


def parse_replacements(text: str) -> tuple[Replacement, ...]:
    """A line that starts with "#" and a space is a comment. A faulty line is an error with its number."""
    _check_length(text)
    found: dict[str, Replacement] = {}
    for number, line in enumerate(split_lines(unicodedata.normalize("NFC", text)), 1):
        if not line.strip() or line.split()[0] == "#":
            continue
        if len(line) > LONGEST_LINE:
            raise StetError(f"line {number} is over {LONGEST_LINE} characters long")
        sides = (" ".join(side.split()).strip('"“”') for side in _SIGN.split(re.sub(r"^\s*[-*•] ", "", line)))
        match [side.strip() for side in sides if side.strip()]:
            case [said, written] if find_words(said):
                if found.setdefault(said.casefold().replace("’", "'"), (said, written))[1] != written:
                    raise StetError(f"line {number} gives “{said}” a second replacement")
            case _:
                raise StetError(
                    f"line {number} should have words on both sides of one =, as in gonna = going to"
                )
    return tuple(found.values())


def read_replacements(path: Path) -> tuple[Replacement, ...]:
    text = _read(path)
    with blaming(path):
        return parse_replacements(text)


def replacement_lines(path: Path) -> str:
    """The file's text without its heading, for editing. Faulty lines are kept, so that they can be mended."""
    return "\n".join(line for line in split_lines(_read(path)) if not _HEADING.match(line)).strip()


def write_replacements(path: Path, text: str) -> None:
    """The lines are kept as they were typed, comments too."""
    with atomic_save(path) as file:
        file.write(f"# Stet replacements, version {VERSION}\n{text.strip()}\n".encode(errors="replace"))


def _read(path: Path) -> str:
    with blaming(path):
        text = decode(load(path), LIST_ENCODINGS)
        if (heading := _HEADING.match(text)) and int(heading[1]) > VERSION:
            raise StetError(f"a newer Stet wrote these replacements (version {heading[1]}); update Stet")
        _check_length(text)
    return text


def _check_length(text: str) -> None:
    if max(text.count("\n"), text.count("\r")) > MOST_LINES or len(text) > MOST_LINES * LONGEST_LINE:
        raise StetError(
            f"a list of replacements may have {MOST_LINES:,} lines of {LONGEST_LINE} characters at most"
        )
