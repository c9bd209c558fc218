"""Counts words and names for `engine.names.vocabulary`.

Run it as `python -m engine.training.name_counts CORPORA [LANGUAGE ...]`. German needs spaCy and its model
de_core_news_lg, whose tagger tells nouns from names.
"""

import lzma
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

from engine.names.spellings import folded
from engine.names.vocabulary import LANGUAGES_WITH_COUNTS, Counts, counts_file
from engine.text.usage import SENTENCE_START, WORDS, is_in_all_caps_run, word_uses_in
from engine.training.examples.languages import source_sampling_weights
from engine.training.held_out import corpus_file, training_documents

_TAGGERS = {"de": "de_core_news_lg"}
_FIELD_OF_TAG = {"NOUN": "noun", "PROPN": "name"}
_APOSTROPHE = re.compile(r"['’]")

_Occurrence = tuple[str, str]
"""A word, and the name of the field in `Counts` that it adds to."""


def count_names(corpora: Path, language: str) -> dict[str, Counts]:
    texts, tagger = _training_texts(corpora, language), _TAGGERS.get(language)
    seen = Counter[_Occurrence]()
    for (word, field), count in Counter(
        _classify_by_pos_tags(texts, tagger) if tagger else _classify_by_capitals(texts)
    ).items():
        seen[folded(word), field] += count
    counts = {key: Counts(*(seen[key, field] for field in Counts._fields)) for key, _ in seen if key}
    # A word that was capitalised only once is dropped as noise. A part-of-speech tag is trusted more.
    return {key: item for key, item in counts.items() if tagger or sum(item) > 1}


def _classify_by_capitals(texts: Iterable[str]) -> Iterator[_Occurrence]:
    for text in texts:
        uses = word_uses_in(_APOSTROPHE.sub(" ", text))
        for index, use in enumerate(uses):
            if use.form.islower():
                yield use.form, "lower"
            elif use.mark != SENTENCE_START and use.form.isalpha() and not is_in_all_caps_run(uses, index):
                yield use.form, "name"


def _classify_by_pos_tags(texts: Iterable[str], model: str) -> Iterator[_Occurrence]:
    tagger = import_module("spacy").load(model, enable=["tok2vec", "morphologizer"])
    for text in tagger.pipe(texts, batch_size=32):
        for word in text:
            if word.is_alpha:
                yield word.text, "lower" if word.is_lower else _FIELD_OF_TAG.get(word.pos_, "lower")


def _training_texts(corpora: Path, language: str) -> Iterator[str]:
    for source in source_sampling_weights(corpora):
        if source.startswith(f"{language}/") and corpus_file(corpora, source).exists():
            for document in training_documents(corpora, source):
                yield from (turn.text for turn in document)


def save_counts(counts: dict[str, Counts], path: Path) -> None:
    rows = [f"{WORDS}\t{sum(item.word for item in counts.values())}"]
    rows += (f"{key}\t{' '.join(map(str, item))}" for key, item in sorted(counts.items()))
    path.write_bytes(lzma.compress("\n".join(rows).encode()))


if __name__ == "__main__":
    for code in sys.argv[2:] or LANGUAGES_WITH_COUNTS:
        save_counts(count_names(Path(sys.argv[1]), code), counts_file(code))
