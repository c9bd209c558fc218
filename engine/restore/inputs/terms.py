"""Finds a glossary's terms in a list of words, or in letters without spaces."""

from collections.abc import Iterable, Iterator, Sequence

from engine.arrays import Flags
from engine.restore.inputs.letters import tagger_symbols
from engine.text.language import Language
from engine.text.records import ENGLISH
from engine.text.words import find_words, key_of


class GlossaryTerms:
    def __init__(self, glossary: Iterable[str], language: Language = ENGLISH) -> None:
        self._words_by_keys: dict[tuple[str, ...], list[str]] = {}
        for term in glossary:
            if words := [term[start:end] for start, end in language.split_elisions(term, find_words(term))]:
                self._words_by_keys[tuple(map(key_of, words))] = words
                # Also list the term split at its hyphens, because recognisers write "Smith-Jones" as two
                # words.
                parts = [part for word in words for part in word.split("-") if part]
                self._words_by_keys.setdefault(tuple(map(key_of, parts)), parts)
        self._keys = {key for keys in self._words_by_keys for key in keys}
        self._lengths = sorted({len(keys) for keys in self._words_by_keys}, reverse=True)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def spellings(self, words: Sequence[str], stops: Flags) -> dict[int, str]:
        """Maps the index of each word that is part of a glossary term to the glossary's spelling of it.

        A possessive "'s" is ignored. `stops` flags the words that end a sentence, and no term may continue
        past one.
        """
        found: dict[int, str] = {}
        if not self._words_by_keys:
            return found
        keys = [
            key_of(word[:-2] if word[-2:].lower() in ("'s", "’s") and key_of(word) not in self else word)
            for word in words
        ]
        for index, key in enumerate(keys):
            if key in self._keys and index not in found:
                for length in self._lengths:
                    listed = self._words_by_keys.get(tuple(keys[index : index + length]))
                    if listed and not stops[index : index + len(listed) - 1].any():
                        found.update(enumerate(listed, index))
                        break
            elif "-" in key and index not in found:
                parts = words[index].split("-")
                if any((key_of(part),) in self._words_by_keys for part in parts):
                    found[index] = "-".join(
                        self._words_by_keys.get((key_of(part),), [part])[0] for part in parts
                    )
        return found

    def find_in_letters(self, letters: str) -> Iterator[list[int]]:
        """Finds the terms in unspaced letters, shortest term first.

        For each occurrence, yields the offsets of its start, of the boundaries between its words, and of its
        end.
        """
        for words in sorted(self._words_by_keys.values(), key=lambda words: len("".join(words))):
            parts = [tagger_symbols("".join(filter(str.isalnum, word))) for word in words]
            wanted, start = "".join(parts), -1
            while (start := letters.find(wanted, start + 1)) >= 0:
                yield [start + len("".join(parts[:count])) for count in range(len(parts) + 1)]
