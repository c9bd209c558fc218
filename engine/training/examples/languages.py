"""Training data for languages other than English, adjusted to resemble the interviews that users have.

The corpora are debates and written text, with few questions and no fillers. So each language gets an extra
source of its questions with their answers, and fillers and discourse markers are added to some turns.
"""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from engine.errors import StetError
from engine.formats.corpora import CorpusTurn
from engine.text.language import Language
from engine.text.records import ENGLISH, bundled_language, conventions_of
from engine.training.examples.talk import SENTENCE_BREAK, add_conversational_words
from engine.training.held_out import corpus_file, training_documents

_QUESTIONS = "questions"
_QUESTIONS_SHARE = 0.14
_LONGEST_QUESTION = 200
"""The longest question to use, in characters."""
_VERBATIM_SOURCES = ("es/mananeras", "nl/persconferenties", "pt/senado-cpi")
"""Sources that are close to verbatim speech. They get double weight in sampling."""
_NON_DEBATE_SOURCES = ("klexikon", "wiki", "vikidia", "noticias", "jornais", "romanzi", _QUESTIONS)
_CONVERSATIONAL_TURN_SHARE = 0.45


def language_of(source: str) -> Language:
    code, slash, _ = source.partition("/")
    return conventions_of(code) if slash else ENGLISH


def languages_in(mix: Mapping[str, float]) -> list[str]:
    return sorted({language_of(source).code for source in mix})


def is_debate(source: str) -> bool:
    """Whether a source is a debate. It has no paragraphs, so each speech's end is trained on as one."""
    return "/" in source and not any(name in source for name in _NON_DEBATE_SOURCES)


def source_sampling_weights(corpora: Path) -> dict[str, float]:
    """Returns sampling weights that sum to 100, equal for each language and larger for larger sources."""
    sizes = {
        source: corpus_file(corpora, source).stat().st_size ** 0.7 * (2 if source in _VERBATIM_SOURCES else 1)
        for source in _list_sources(corpora)
    }
    codes, mix = languages_in(sizes), dict[str, float]()
    for code in codes:
        language_sizes = {source: size for source, size in sizes.items() if language_of(source).code == code}
        share = 100 / len(codes)
        mix |= {
            name: share * (1 - _QUESTIONS_SHARE) * size / sum(language_sizes.values())
            for name, size in language_sizes.items()
        }
        mix[f"{code}/{_QUESTIONS}"] = share * _QUESTIONS_SHARE
    return mix


def language_documents(corpora: Path, source: str, seed: int) -> Iterator[list[CorpusTurn]]:
    """Yields a source's documents with conversational words added, at places that depend on `seed`."""
    language, rng = language_of(source), random.Random(f"{source} {seed}")
    if source.endswith(f"/{_QUESTIONS}"):
        sources = (name for name in _list_sources(corpora) if language_of(name) is language)
        pairs = [
            pair
            for name in sources
            for turns in training_documents(corpora, name)
            for pair in _questions_in_context(turns)
        ]
        if not pairs:
            raise StetError(f"{corpora / 'languages'}: the text in {language.name} has no questions")
        documents: Iterable[list[CorpusTurn]] = rng.sample(pairs, len(pairs))
    else:
        documents = training_documents(corpora, source)

    def maybe_make_conversational(turn: CorpusTurn) -> CorpusTurn:
        is_talkative = rng.random() < _CONVERSATIONAL_TURN_SHARE
        return (
            replace(turn, text=add_conversational_words(turn.text, language, rng)) if is_talkative else turn
        )

    return (list(map(maybe_make_conversational, turns)) for turns in documents)


def _list_sources(corpora: Path) -> list[str]:
    paths = sorted((corpora / "languages" / "train").glob("*-*.jsonl.xz"))
    if not paths:
        raise StetError(f"{corpora}: it has no languages/train/CODE-NAME.jsonl.xz")
    for path in paths:
        if not bundled_language(code := path.name.partition("-")[0]):
            raise StetError(f"{path}: there is no record of this language in resources/languages/{code}.toml")
    return [path.name.removesuffix(".jsonl.xz").replace("-", "/", 1) for path in paths]


def _questions_in_context(turns: list[CorpusTurn]) -> Iterator[list[CorpusTurn]]:
    """Yields each short question with the sentence before it and the one after."""
    sentences = [replace(turn, text=text) for turn in turns for text in SENTENCE_BREAK.split(turn.text)]
    for (before, question), (_, after) in pairwise(pairwise(sentences)):
        if question.text.endswith("?") and len(question.text) <= _LONGEST_QUESTION:
            opening = f"{before.text} " if len(before.text) <= _LONGEST_QUESTION / 2 else ""
            yield [CorpusTurn(opening + question.text, "asking"), CorpusTurn(after.text, "answering")]
