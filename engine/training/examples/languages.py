"""The corpora in other languages than English, made more like the interviews that users bring.

They are debates and written text, which have few questions and no fillers. So each language gains a source
of its questions with their answers, and some turns gain the small words of talk.
"""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from engine.errors import StetError
from engine.formats.corpora import CorpusTurn
from engine.text.language import Language
from engine.text.records import ENGLISH, conventions_of, record_of
from engine.training.examples.talk import SENTENCE_BREAK, as_talk
from engine.training.held_out import corpus_file, training_documents

_QUESTIONS = "questions"
_QUESTIONS_SHARE = 0.14
_LONGEST_QUESTION = 200
"""In characters."""
_SPOKEN = ("es/mananeras", "nl/persconferenties", "pt/senado-cpi")
"""These are near to what was said, and are drawn from twice as often as their size would have it."""
_NO_TURNS = ("klexikon", "wiki", "vikidia", "noticias", "jornais", "romanzi", _QUESTIONS)
_TALKATIVE_TURNS = 0.45


def language_of(source: str) -> Language:
    code, slash, _ = source.partition("/")
    return conventions_of(code) if slash else ENGLISH


def languages_in(mix: Mapping[str, float]) -> list[str]:
    return sorted({language_of(source).code for source in mix})


def is_debate(source: str) -> bool:
    """These corpora have no paragraphs, so the end of a speech stands in for the end of one."""
    return "/" in source and not any(name in source for name in _NO_TURNS)


def language_mix(corpora: Path) -> dict[str, float]:
    """Shares that add up to 100, and are equal for each language. Within one, a larger source has more."""
    sizes = {
        source: corpus_file(corpora, source).stat().st_size ** 0.7 * (2 if source in _SPOKEN else 1)
        for source in _sources(corpora)
    }
    codes, mix = languages_in(sizes), dict[str, float]()
    for code in codes:
        own = {source: size for source, size in sizes.items() if language_of(source).code == code}
        share = 100 / len(codes)
        mix |= {name: share * (1 - _QUESTIONS_SHARE) * size / sum(own.values()) for name, size in own.items()}
        mix[f"{code}/{_QUESTIONS}"] = share * _QUESTIONS_SHARE
    return mix


def language_documents(corpora: Path, source: str, seed: int) -> Iterator[list[CorpusTurn]]:
    """Another `seed` puts the words of talk in other places."""
    language, rng = language_of(source), random.Random(f"{source} {seed}")
    if source.endswith(f"/{_QUESTIONS}"):
        own = (name for name in _sources(corpora) if language_of(name) is language)
        pairs = [
            pair for name in own for turns in training_documents(corpora, name) for pair in _asked(turns)
        ]
        if not pairs:
            raise StetError(f"{corpora / 'languages'}: the text in {language.name} has no questions")
        documents: Iterable[list[CorpusTurn]] = rng.sample(pairs, len(pairs))
    else:
        documents = training_documents(corpora, source)

    def spoken(turn: CorpusTurn) -> CorpusTurn:
        return (
            replace(turn, text=as_talk(turn.text, language, rng)) if rng.random() < _TALKATIVE_TURNS else turn
        )

    return (list(map(spoken, turns)) for turns in documents)


def _sources(corpora: Path) -> list[str]:
    paths = sorted((corpora / "languages" / "train").glob("*-*.jsonl.xz"))
    if not paths:
        raise StetError(f"{corpora}: it has no languages/train/CODE-NAME.jsonl.xz")
    for path in paths:
        if not record_of(code := path.name.partition("-")[0]):
            raise StetError(f"{path}: there is no record of this language in resources/languages/{code}.toml")
    return [path.name.removesuffix(".jsonl.xz").replace("-", "/", 1) for path in paths]


def _asked(turns: list[CorpusTurn]) -> Iterator[list[CorpusTurn]]:
    """Each short question with the sentence before it and the one after."""
    sentences = [replace(turn, text=text) for turn in turns for text in SENTENCE_BREAK.split(turn.text)]
    for (before, question), (_, after) in pairwise(pairwise(sentences)):
        if question.text.endswith("?") and len(question.text) <= _LONGEST_QUESTION:
            opening = f"{before.text} " if len(before.text) <= _LONGEST_QUESTION / 2 else ""
            yield [CorpusTurn(opening + question.text, "asking"), CorpusTurn(after.text, "answering")]
