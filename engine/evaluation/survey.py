"""A blind readability survey: a Word sheet of passages in each engine's punctuation, and its separate key."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from docx.shared import Mm

from engine.evaluation.results import Contest
from engine.evaluation.word_file import word_file
from engine.formats.writers.word_speech import paragraph, run
from engine.text.marks import Mark

VERSION = 1
REFERENCE = "reference"
"""The name under which the reference's own punctuation competes in the survey."""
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


def choose_passages(contests: Sequence[Contest], count: int, seed: int) -> list[SurveyItem]:
    """Picks up to `count` passages at random from those in which the candidates' punctuation differs."""
    random = Random(seed)
    stretches = [(contest, stretch) for contest in contests for stretch in _stretches(contest)]
    random.shuffle(stretches)
    passages = []
    for contest, (start, end) in stretches:
        labels = {result.engine: result.comparisons[0].output for result in contest.results}
        labels[REFERENCE] = contest.results[0].comparisons[0].expected
        makers: dict[str, list[str]] = {}
        for name, own in labels.items():
            # Passages end where the reference's sentences do, so the final mark would reveal the reference.
            text = " ".join(own.between(start, end).lower().split()).rstrip(",.?")
            makers.setdefault(text, []).append(name)
        versions = [Version(text, tuple(names)) for text, names in makers.items()]
        random.shuffle(versions)
        if len(versions) > 1:
            passages.append(
                SurveyItem(contest.reference, {chr(ord("A") + n): v for n, v in enumerate(versions)})
            )
        if len(passages) == count:
            break
    return passages


def code_of(passages: Sequence[SurveyItem]) -> str:
    """Returns a short hash that matches a survey sheet with its key."""
    return hashlib.sha256(repr(passages).encode()).hexdigest()[:6]


def key(passages: Sequence[SurveyItem]) -> str:
    listed = [
        {
            "number": number,
            "reference": passage.reference,
            "versions": {letter: version.candidates for letter, version in passage.versions.items()},
        }
        for number, passage in enumerate(passages, 1)
    ]
    return json.dumps({"version": VERSION, "code": code_of(passages), "passages": listed}, indent=2) + "\n"


def sheet(passages: Sequence[SurveyItem]) -> bytes:
    parts = [paragraph("Speech", run(_INSTRUCTIONS))]
    parts.append(paragraph("TableText", run(f"{CODE_LABEL} {code_of(passages)}", "Time")))
    for number, passage in enumerate(passages, 1):
        parts.append(paragraph("Speaker", run(f"Passage {number}")))
        for letter, version in passage.versions.items():
            parts.append(paragraph("Speech", run(f"{letter}\t{version.text}"), _VERSION_SHAPE))
        parts += [_ballot(number), paragraph("TableText", "")]
    return word_file("Which is easiest to read?", parts)


def _ballot(number: int) -> str:
    label, box = Mm(64).twips, Mm(32).twips
    return (
        '<w:tbl><w:tblPr><w:tblLayout w:type="fixed"/></w:tblPr>'
        f'<w:tblGrid><w:gridCol w:w="{label}"/><w:gridCol w:w="{box}"/></w:tblGrid><w:tr>'
        f'<w:tc><w:tcPr><w:tcW w:w="{label}" w:type="dxa"/></w:tcPr>'
        f"{paragraph('TableHeading', run(VOTE_LABEL.format(number)))}</w:tc>"
        f'<w:tc><w:tcPr><w:tcW w:w="{box}" w:type="dxa"/><w:tcBorders>{_BOX}</w:tcBorders></w:tcPr>'
        f"{paragraph('TableText', '')}</w:tc></w:tr></w:tbl>"
    )


def _stretches(contest: Contest) -> Iterator[tuple[int, int]]:
    """Yields passages of whole sentences, as ranges of letters. A very short reference is one passage."""
    comparison = contest.results[0].comparisons[0]
    starts = np.append(comparison.word_starts, len(comparison.expected.positions)).tolist()
    first = 0
    for word, letter in enumerate(starts):
        closes = Mark(comparison.expected.marks[letter - 1]).ends_sentence
        whole = first == 0 and letter == starts[-1]
        if word - first >= (_FEWEST_WORDS if closes else _MOST_WORDS) or whole:
            yield starts[first], letter
            first = word
