"""Reads a folder of a user's finished transcripts, as training data."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import regex

from engine.errors import StetError
from engine.formats.corpora import CorpusTurn
from engine.formats.reading import group_meetings, open_files
from engine.restore.inputs.evidence import ENDS
from engine.study.study import DATA_FOLDER
from engine.text.identification import excerpt_of
from engine.text.language import Language
from engine.text.records import ENGLISH, bundled_language
from engine.training.examples.stream import WordStream, build_stream
from engine.training.examples.words import OWN
from engine.transcript.blocks import join
from engine.transcript.features import Feature
from engine.transcript.model import Transcript, Turn
from engine.transcript.suggestion import State
from engine.transcript.view import render, suggestions_in_effect

FEWEST_WORDS = 2000
_MIN_MARKS_PER_WORD = 0.02
"""The minimum punctuation marks per word. Punctuated speech has five to ten times as many."""
_CHUNK_WORDS = 300
_MAX_HELD_OUT_WORDS = 30_000
_UNSPACED_SCRIPTS = ("Cjk", "Hiragana", "Katakana", "Khmer", "Lao", "Myanmar", "Thai", "Tibetan")


@dataclass(frozen=True)
class TrainingMaterial:
    stream: WordStream
    held_out: list[list[CorpusTurn]]
    script: str
    code: str
    """The code of the language that was detected in the text."""


def read_material(
    folder: Path, warn: Callable[[str], None], record: Language | None = None
) -> TrainingMaterial:
    """Reads the transcripts in a folder. Unreadable or unpunctuated files are skipped with a warning.

    If no language `record` is given, the bundled one for the detected language is used, or else English's.
    """
    if not folder.is_dir():
        raise StetError(f"{folder}: there is no such folder")
    paths = sorted(
        path for path in folder.rglob("[!.~]*") if path.is_file() and DATA_FOLDER not in path.parts
    )
    transcripts, unpunctuated_count = list[Transcript](), 0
    for group in group_meetings(paths):
        try:
            project = open_files(group)
        except StetError as error:
            warn(f"passed over {error}")
            continue
        if project.notice:
            warn(f"{group[0]}: {project.notice}")
        transcript = without_pending_turns(project.transcript, project.features)
        if len(transcript.turns) < len(project.transcript.turns):
            warn(f"{group[0]}: passed over the turns that have suggestions still to decide")
        if _is_punctuated(list(_paragraph_passages(transcript))):
            transcripts.append(transcript)
        elif transcript.turns:
            unpunctuated_count += 1
            warn(f"passed over {group[0]}: it has hardly any punctuation")
    if not transcripts:
        wanted = "punctuated transcripts" if unpunctuated_count else "transcripts"
        raise StetError(f"{folder}: it holds no {wanted} to learn from")
    return build_material(transcripts, folder, record)


def without_pending_turns(transcript: Transcript, features: Set[Feature]) -> Transcript:
    """Drops the turns that have pending suggestions of these features, since nobody has checked them."""

    def is_decided(turn: Turn) -> bool:
        shown = (item for block in turn.blocks for _, item in suggestions_in_effect(block, features))
        return all(item.state is not State.PENDING for item in shown)

    return replace(transcript, turns=tuple(filter(is_decided, transcript.turns)))


def build_material(
    transcripts: Iterable[Transcript], folder: Path, record: Language | None = None
) -> TrainingMaterial:
    """Builds training data, applying only accepted suggestions. `folder` is used in error messages."""
    texts = (list(_paragraph_passages(transcript)) for transcript in transcripts)
    pieces = [
        piece for passages in texts if _is_punctuated(passages) for piece in _split_into_chunks(passages)
    ]
    words = sum(len(passage.text.split()) for piece in pieces for passage in piece)
    script = _commonest_script(pieces)
    if script in _UNSPACED_SCRIPTS:
        raise StetError(f"{folder}: Stet can learn only languages that put spaces between their words")
    if words < FEWEST_WORDS:
        raise StetError(
            f"{folder}: it has {words:,} punctuated words, and training needs at least {FEWEST_WORDS:,}"
        )
    held_out_every = max(min(10, len(pieces)), words // _MAX_HELD_OUT_WORDS)
    excerpt = excerpt_of(
        " ".join(turn.text for piece in pieces[held_out_every - 1 :: held_out_every] for turn in piece)
    )
    code = excerpt.guess if excerpt.is_foreign else ENGLISH.code
    language = record or bundled_language(code) or ENGLISH
    trained_on = (piece for number, piece in enumerate(pieces, 1) if number % held_out_every)
    stream = build_stream({OWN: trained_on}, lambda _: language)
    if np.mean(ENDS[stream.words["mark"]]) < _MIN_MARKS_PER_WORD / 5:
        raise StetError(f"{folder}: its transcripts have too few periods to learn from")
    return TrainingMaterial(stream, pieces[held_out_every - 1 :: held_out_every], script, code)


def _paragraph_passages(transcript: Transcript) -> Iterator[CorpusTurn]:
    for turn in transcript.turns:
        for paragraph in render(join(turn.blocks), frozenset()).text.split("\n"):
            if words := paragraph.split():
                yield CorpusTurn(" ".join(words), turn.speaker)


def _is_punctuated(passages: list[CorpusTurn]) -> bool:
    marks = sum(len(regex.findall(r"[,.?!。，](?!\d)", passage.text)) for passage in passages)
    return marks > _MIN_MARKS_PER_WORD * sum(len(passage.text.split()) for passage in passages)


def _split_into_chunks(passages: list[CorpusTurn]) -> Iterator[list[CorpusTurn]]:
    """Splits passages at sentence ends into chunks of about `_CHUNK_WORDS` words.

    This lets part of a single file be held out.
    """
    piece, size = list[CorpusTurn](), 0
    for passage in passages:
        sentences, taken = regex.split(r"(?<=\w\w\w[.?!]) ", passage.text), 0
        for number, sentence in enumerate(sentences, 1):
            size += sentence.count(" ") + 1
            if size >= _CHUNK_WORDS or number == len(sentences):
                piece.append(replace(passage, text=" ".join(sentences[taken:number])))
                taken = number
            if size >= _CHUNK_WORDS:
                yield piece
                piece, size = [], 0
    if piece:
        yield piece


def _commonest_script(pieces: list[list[CorpusTurn]]) -> str:
    letters = filter(str.isalpha, "".join(piece[0].text[:200] for piece in pieces[:500]))
    scripts = Counter(unicodedata.name(letter, "LATIN").split()[0].title() for letter in letters)
    return max(scripts, key=scripts.__getitem__, default="Latin")
