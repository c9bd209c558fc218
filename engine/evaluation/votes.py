"""Reading the sheets of a survey that came back, and adding up their votes."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from engine.errors import StetError
from engine.evaluation.survey import CODE_LABEL, VERSION, VOTE_LABEL
from engine.formats.readers.documents.body import Paragraph
from engine.formats.readers.documents.word_body import contents
from engine.formats.readers.parts.office import SIGNATURE, Package
from engine.storage.atomic import blaming
from engine.storage.decoding import load

_CODE = re.compile(rf"{CODE_LABEL}\s*(\w+)")
_VOTE = re.compile(VOTE_LABEL.format(r"(\d+)") + "(.*)", re.DOTALL)
_FILLING = re.compile(r"\b(?:AND|OR|VERSIONS?)\b|[,;/&+=.!?()'\"“”‘’]")


@dataclass(frozen=True)
class _Entry:
    number: int
    versions: dict[str, list[str]]
    """The candidates behind each letter."""


@dataclass(frozen=True)
class Key:
    code: str
    passages: list[_Entry]


@dataclass(frozen=True)
class VoteCount:
    votes: dict[str, float]
    """The votes of each candidate, highest first. A tie splits one vote equally among its candidates."""
    answers: int
    skipped: int


def tally(key_path: Path, sheets: Sequence[Path]) -> VoteCount:
    with blaming(key_path):
        key = _read_key(key_path)
    everyone = (name for entry in key.passages for names in entry.versions.values() for name in names)
    votes, answers = dict.fromkeys(sorted(everyone), 0.0), 0
    for path in sheets:
        with blaming(path):
            for chosen in _choices(path, key):
                answers += 1
                for name in chosen:
                    votes[name] += 1 / len(chosen)
    ranked = dict(sorted(votes.items(), key=lambda item: -item[1]))
    return VoteCount(ranked, answers, len(sheets) * len(key.passages) - answers)


def _read_key(path: Path) -> Key:
    try:
        stored = json.loads(load(path))
        if stored["version"] > VERSION:
            raise StetError("this key is from a later version of Stet")
        return msgspec.convert(stored, Key)
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise StetError("not a survey's key; give the key first, then the sheets") from error


def _choices(path: Path, key: Key) -> Iterator[list[str]]:
    lines = _lines(path)
    codes = [match[1] for line in lines if (match := _CODE.match(line))]
    if not codes:
        raise StetError("not a survey sheet, or its survey code was deleted")
    if codes != [key.code]:
        raise StetError(f"this is a sheet of survey {' and '.join(codes)}, and the key is that of {key.code}")
    typed = [(int(match[1]), " ".join(match[2].split())) for line in lines if (match := _VOTE.match(line))]
    passages = {entry.number: entry.versions for entry in key.passages}
    if [number for number, _ in typed] != list(passages):
        raise StetError("an answer box was deleted, copied or relabelled")
    answers = [(number, answer) for number, answer in typed if answer.strip("-–— ")]
    if not answers:
        raise StetError("no answer box is filled in")
    for number, answer in answers:
        versions = passages[number]
        if not (letters := _letters(answer)) or not letters <= set(versions):
            raise StetError(f"passage {number}: “{answer}” should be one or more of {', '.join(versions)}")
        yield [name for letter in sorted(letters) for name in versions[letter]]


def _letters(answer: str) -> set[str]:
    """Returns the letters that an answer names. "AC" is a tie, but a word like "bad" gives none."""
    parts = _FILLING.sub(" ", answer.upper()).split()
    return set("".join(parts)) if all(list(part) == sorted(set(part)) for part in parts) else set()


def _lines(path: Path) -> list[str]:
    """Returns the text of each paragraph and each table row in a Word file."""
    data = load(path)
    if not data.startswith(SIGNATURE):
        raise StetError("it is not a Word file; save the sheet as .docx")
    items = contents(Package(data))
    return [
        line
        for item in items
        for line in ([item.text] if isinstance(item, Paragraph) else map(" ".join, item.rows))
    ]
