"""A blind readability survey: writes a Word sheet of passages and its answer key, and counts the votes."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import msgspec
import numpy as np
from docx.shared import Mm

from engine.errors import StetError
from engine.evaluation.results import ReferenceResults
from engine.evaluation.word_files import build_docx
from engine.formats.readers.documents.body import Paragraph
from engine.formats.readers.documents.word_body import parse_contents
from engine.formats.readers.parts.office import SIGNATURE, OfficePackage
from engine.formats.writers.word_speech import paragraph_xml, run_xml
from engine.storage.atomic import errors_prefixed_with
from engine.storage.decoding import read_file_bytes
from engine.text.marks import Mark

VERSION = 1
REFERENCE = "reference"
"""The name under which the reference's punctuation competes with the engines in a survey."""
CODE_LABEL = "Survey code:"
VOTE_LABEL = "Easiest to read in passage {}:"

_FEWEST_WORDS, _MOST_WORDS = 50, 90
_INSTRUCTIONS = (
    "Each passage is shown in several versions, which have the same words in lower case and differ in their "
    "punctuation. Type the letter of the version that you find easiest to read in the box below them. For a "
    "tie, type each of the best letters, as in A, C. Leave the box empty to skip a passage. Then save this "
    "file and send it back."
)
_BORDER = 'w:val="single" w:sz="8" w:space="0" w:color="1F3A5F"'
_BOX = "".join(f"<w:{side} {_BORDER}/>" for side in ("top", "left", "bottom", "right"))
_VERSION_SHAPE = '<w:keepNext/><w:keepLines/><w:ind w:left="420" w:hanging="420"/>'

_CODE = re.compile(rf"{CODE_LABEL}\s*(\w+)")
_VOTE = re.compile(VOTE_LABEL.format(r"(\d+)") + "(.*)", re.DOTALL)
_ANSWER_SEPARATORS = re.compile(r"\b(?:AND|OR|VERSIONS?)\b|[,;/&+=.!?()'\"“”‘’]")


@dataclass(frozen=True)
class Version:
    text: str
    candidates: tuple[str, ...]
    """The engines, or the reference, that produced exactly this text."""


@dataclass(frozen=True)
class SurveyItem:
    reference: str
    versions: dict[str, Version]
    """The versions of the passage, keyed by their letter on the sheet."""


def choose_passages(evaluations: Sequence[ReferenceResults], count: int, seed: int) -> list[SurveyItem]:
    """Picks up to `count` random passages that the engines and the reference don't all punctuate alike."""
    random = Random(seed)
    ranges = [(evaluation, span) for evaluation in evaluations for span in _passage_ranges(evaluation)]
    random.shuffle(ranges)
    passages = []
    for evaluation, (start, end) in ranges:
        labels = {result.engine: result.comparisons[0].output for result in evaluation.results}
        labels[REFERENCE] = evaluation.results[0].comparisons[0].expected
        candidates_by_text: dict[str, list[str]] = {}
        for name, version_labels in labels.items():
            # Strip the final mark. Passages end at the reference's sentence ends, so that mark would reveal
            # which version is the reference.
            text = " ".join(version_labels.between(start, end).lower().split()).rstrip(",.?")
            candidates_by_text.setdefault(text, []).append(name)
        versions = [Version(text, tuple(names)) for text, names in candidates_by_text.items()]
        random.shuffle(versions)
        if len(versions) > 1:
            passages.append(
                SurveyItem(evaluation.reference, {chr(ord("A") + n): v for n, v in enumerate(versions)})
            )
        if len(passages) == count:
            break
    return passages


def survey_code(passages: Sequence[SurveyItem]) -> str:
    """Returns a short hash of the passages, which links a survey sheet to its answer key."""
    return hashlib.sha256(repr(passages).encode()).hexdigest()[:6]


def answer_key_json(passages: Sequence[SurveyItem]) -> str:
    listed = [
        {
            "number": number,
            "reference": passage.reference,
            "versions": {letter: version.candidates for letter, version in passage.versions.items()},
        }
        for number, passage in enumerate(passages, 1)
    ]
    return (
        json.dumps({"version": VERSION, "code": survey_code(passages), "passages": listed}, indent=2) + "\n"
    )


def sheet_docx(passages: Sequence[SurveyItem]) -> bytes:
    parts = [paragraph_xml("Speech", run_xml(_INSTRUCTIONS))]
    parts.append(paragraph_xml("TableText", run_xml(f"{CODE_LABEL} {survey_code(passages)}", "Time")))
    for number, passage in enumerate(passages, 1):
        parts.append(paragraph_xml("Speaker", run_xml(f"Passage {number}")))
        for letter, version in passage.versions.items():
            parts.append(paragraph_xml("Speech", run_xml(f"{letter}\t{version.text}"), _VERSION_SHAPE))
        parts += [_answer_box_xml(number), paragraph_xml("TableText", "")]
    return build_docx("Which is easiest to read?", parts)


def _answer_box_xml(number: int) -> str:
    label, box = Mm(64).twips, Mm(32).twips
    return (
        '<w:tbl><w:tblPr><w:tblLayout w:type="fixed"/></w:tblPr>'
        f'<w:tblGrid><w:gridCol w:w="{label}"/><w:gridCol w:w="{box}"/></w:tblGrid><w:tr>'
        f'<w:tc><w:tcPr><w:tcW w:w="{label}" w:type="dxa"/></w:tcPr>'
        f"{paragraph_xml('TableHeading', run_xml(VOTE_LABEL.format(number)))}</w:tc>"
        f'<w:tc><w:tcPr><w:tcW w:w="{box}" w:type="dxa"/><w:tcBorders>{_BOX}</w:tcBorders></w:tcPr>'
        f"{paragraph_xml('TableText', '')}</w:tc></w:tr></w:tbl>"
    )


def _passage_ranges(evaluation: ReferenceResults) -> Iterator[tuple[int, int]]:
    """Yields (start, end) letter indices for passages of whole sentences. A short text is one passage."""
    comparison = evaluation.results[0].comparisons[0]
    starts = np.append(comparison.word_starts, len(comparison.expected.positions)).tolist()
    first = 0
    for word, letter in enumerate(starts):
        closes = Mark(comparison.expected.marks[letter - 1]).ends_sentence
        whole = first == 0 and letter == starts[-1]
        if word - first >= (_FEWEST_WORDS if closes else _MOST_WORDS) or whole:
            yield starts[first], letter
            first = word


@dataclass(frozen=True)
class _KeyEntry:
    number: int
    versions: dict[str, list[str]]
    """Maps each version's letter on the sheet to the engines, or the reference, that produced it."""


@dataclass(frozen=True)
class AnswerKey:
    code: str
    passages: list[_KeyEntry]


@dataclass(frozen=True)
class VoteCount:
    votes: dict[str, float]
    """The votes for each engine and the reference, highest first. A tie splits one vote equally."""
    answers: int
    skipped: int


def count_votes(key_path: Path, sheets: Sequence[Path]) -> VoteCount:
    with errors_prefixed_with(key_path):
        key = _read_key(key_path)
    everyone = (name for entry in key.passages for names in entry.versions.values() for name in names)
    votes, answers = dict.fromkeys(sorted(everyone), 0.0), 0
    for path in sheets:
        with errors_prefixed_with(path):
            for chosen in _read_chosen_candidates(path, key):
                answers += 1
                for name in chosen:
                    votes[name] += 1 / len(chosen)
    ranked = dict(sorted(votes.items(), key=lambda item: -item[1]))
    return VoteCount(ranked, answers, len(sheets) * len(key.passages) - answers)


def _read_key(path: Path) -> AnswerKey:
    try:
        stored = json.loads(read_file_bytes(path))
        if stored["version"] > VERSION:
            raise StetError("this key is from a later version of Stet")
        return msgspec.convert(stored, AnswerKey)
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise StetError("not a survey's key; give the key first, then the sheets") from error


def _read_chosen_candidates(path: Path, key: AnswerKey) -> Iterator[list[str]]:
    lines = _read_docx_lines(path)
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
        if not (letters := _letters_in_answer(answer)) or not letters <= set(versions):
            raise StetError(f"passage {number}: “{answer}” should be one or more of {', '.join(versions)}")
        yield [name for letter in sorted(letters) for name in versions[letter]]


def _letters_in_answer(answer: str) -> set[str]:
    """Returns the version letters in a typed answer: "A, C" or "AC" gives both, but "bad" gives none."""
    parts = _ANSWER_SEPARATORS.sub(" ", answer.upper()).split()
    return set("".join(parts)) if all(list(part) == sorted(set(part)) for part in parts) else set()


def _read_docx_lines(path: Path) -> list[str]:
    """Returns the text of each paragraph and each table row in a Word file."""
    data = read_file_bytes(path)
    if not data.startswith(SIGNATURE):
        raise StetError("it is not a Word file; save the sheet as .docx")
    items = parse_contents(OfficePackage(data))
    return [
        line
        for item in items
        for line in ([item.text] if isinstance(item, Paragraph) else map(" ".join, item.rows))
    ]
