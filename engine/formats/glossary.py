"""The user's names and terms: a text file with one on each line."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from engine.errors import StetError
from engine.formats.readers.parts.decoding import LIST_ENCODINGS, decode, load, split_lines
from engine.storage.atomic import atomic_save, blaming

VERSION = 1
LONGEST_TERM = 200
MOST_TERMS = 100_000
_HEADING = re.compile(r"# Stet glossary, version (\d{1,9})")


def parse_glossary(text: str) -> tuple[str, ...]:
    """The terms. A line that starts with "# " is a comment; quotes, bullets and end commas are dropped."""
    terms = []
    for line in split_lines(unicodedata.normalize("NFC", text)):
        term = " ".join(line.split())
        if not term.startswith("# "):
            terms.append(re.sub(r"^[-*•] ", "", term).strip(',;"“” '))
    return tuple(dict.fromkeys(term for term in terms if any(map(str.isalnum, term))))


def read_glossary(path: Path) -> tuple[str, ...]:
    with blaming(path):
        text = decode(load(path), LIST_ENCODINGS)
    if (heading := _HEADING.match(text)) and int(heading[1]) > VERSION:
        raise StetError(
            f"{path}: a newer Stet wrote this glossary (version {heading[1]}); update Stet to read it"
        )
    if text.count("\n") > 2 * MOST_TERMS or len(terms := parse_glossary(text)) > MOST_TERMS:
        raise StetError(f"{path}: a glossary may hold {MOST_TERMS:,} terms at most")
    if any(len(term) > LONGEST_TERM for term in terms):
        raise StetError(f"{path}: a line is over {LONGEST_TERM} characters long; put one term on each line")
    return terms


def write_glossary(path: Path, terms: Iterable[str]) -> None:
    with atomic_save(path) as file:
        file.write("".join(f"{line}\n" for line in (f"# Stet glossary, version {VERSION}", *terms)).encode())
