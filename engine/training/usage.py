"""Counts how the corpora use each word, for `engine.text.usage`: python -m engine.training.usage CORPORA"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from engine.formats.corpora import CorpusTurn
from engine.text.records import ENGLISH
from engine.text.usage import FILE, NAMES, SENTENCE_START, WORDS, UsageTable, UseCounts, WordUse, word_uses_in
from engine.training.held_out import training_documents
from engine.training.sources import english_source_weights

_WORDS_FOR_COUNTS, _WORDS_FOR_NEIGHBOURS = 3_000_000, 1_000_000
"""The most words that are read from each source."""
_MIN_PAIR_COUNT, _MIN_COUNT_FOR_NEIGHBOURS = 3, 10
_UNCOMMON_BELOW = 300
_OTHER_NAME_WEIGHT = 0.05
"""The weight for names of places and things. It is low, since most names to pseudonymise are people's."""


def count_usage(corpora: Path) -> UsageTable:
    speakers = (turn.speaker or "" for turn in _training_turns(corpora, _WORDS_FOR_COUNTS))
    people = {
        use.key for name in set(speakers) for use in word_uses_in(name) if use.form.istitle() and use.key[2:]
    }
    counts = _count_word_uses(corpora, people)
    rows = {key: " ".join(map(str, row if any(row[2:]) else row[:2])) for key, row in counts.items()}
    rows |= {NAMES: "", WORDS: str(sum(row.word for key, row in counts.items() if " " not in key))}
    for key, found in _count_neighbours(corpora, UsageTable.of(rows)).items():
        if found["all"] >= _MIN_COUNT_FOR_NEIGHBOURS:
            kept = sorted((neighbour, round(count)) for neighbour, count in found.items() if count >= 2)
            rows[key] += "\t" + " ".join(f"{neighbour} {count}" for neighbour, count in kept)
    return UsageTable.of(rows)


def _training_turns(corpora: Path, most_words: int) -> Iterator[CorpusTurn]:
    for source in english_source_weights(corpora):
        for document in training_documents(corpora, source, most_words=most_words):
            yield from document


def _count_word_uses(corpora: Path, people: set[str]) -> dict[str, UseCounts]:
    """Counts the uses of each word, and of each pair of words that is usually a name."""
    word, name, person, place, thing, pairs, lower_case_pairs = (Counter[str]() for _ in range(7))
    for turn in _training_turns(corpora, _WORDS_FOR_COUNTS):
        for before, use in pairwise(word_uses_in(turn.text)):
            if not use.is_capitalised:
                word[use.key] += 1
                if not use.mark and (pair := f"{before.key} {use.key}") in pairs:
                    lower_case_pairs[pair] += 1
            elif use.mark != SENTENCE_START:
                name[use.key] += 1
                place[use.key] += before.key in ("in", "from", "near")
                thing[use.key] += before.key == "the"
                person[use.key] += ENGLISH.is_title(before.key)
                if not use.mark and before.is_capitalised and before.mark != SENTENCE_START:
                    pairs[f"{before.key} {use.key}"] += 1
                    if before.key in people or use.key in people:
                        person.update((before.key, use.key))
    found = {key: UseCounts(word[key], name[key], person[key], place[key], thing[key]) for key in word + name}
    found = dict(sorted(found.items(), key=lambda item: (-sum(item[1][:2]), item[0])))
    return found | {
        pair: UseCounts(lower_case_pairs[pair], count)
        for pair, count in sorted(pairs.items())
        if count >= _MIN_PAIR_COUNT and count > lower_case_pairs[pair]
    }


def _count_neighbours(corpora: Path, usage: UsageTable) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for turn in _training_turns(corpora, _WORDS_FOR_NEIGHBOURS):
        uses = word_uses_in(turn.text)
        for index, use in enumerate(uses):
            if rows := _weighted_row_keys(use, usage.counts(use.key)):
                neighbours = {
                    "all",
                    *usage.neighbours(uses, index, True),
                    *usage.neighbours(uses, index, False),
                }
                for key, weight in rows:
                    row = found[key]
                    for neighbour in neighbours:
                        row[neighbour] += weight
    return found


def _weighted_row_keys(use: WordUse, counts: UseCounts) -> list[tuple[str, float]]:
    """Returns the keys of the table rows that this use of a word is counted in, each with a weight."""
    if not use.is_capitalised or (use.mark == SENTENCE_START and counts.name_share < 0.1):
        word_rows = [(use.key, 1.0)] if counts.word else []
        return [*word_rows, (WORDS, 1.0)] if counts.word < _UNCOMMON_BELOW else word_rows
    if counts.name_share > 0.9 and use.form.istitle():
        # Each name's total weight is capped at about 200 uses, so that frequent names do not dominate.
        weight = 1.0 if counts.person > counts.name / 10 else _OTHER_NAME_WEIGHT
        return [(NAMES, weight * min(1.0, 200 / counts.name))]
    return []


if __name__ == "__main__":
    count_usage(Path(sys.argv[1])).save(FILE)
