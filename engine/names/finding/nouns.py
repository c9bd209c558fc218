"""Tells names from common nouns in languages that capitalise both, such as German.

A logistic regression uses the word's corpus counts, its use in the transcript, its form and its neighbours.
To fit the weights, run `python -m benchmarks.names CORPORA LABELS --language de --fit`.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from math import inf, log1p
from pathlib import Path

from engine.names.grammar import Grammar, grammar_of
from engine.names.spellings import folded
from engine.names.vocabulary import Counts, dictionary_of, has_noun_case_ending, word_counts
from engine.text.language import lower_nfc
from engine.text.records import conventions_of
from engine.text.usage import SENTENCE_START, WordUse, english_usage, is_in_all_caps_run
from resources import resource

Features = dict[str, float]

_MIN_LOG_ODDS = -1.5
"""A word is reported as a name if its log-odds of being one are at least this."""
_MIN_LOG_ODDS_AFTER_NAME = -4.0
"""The lower threshold for a word directly after a name, because many surnames are also nouns."""
_ADJECTIVE = re.compile(r"\w{2,}e[mnrs]?")
_MOST_ADJECTIVES = 2
_PLURALS = ("e", "en", "n", "er", "ern", "es", "s")
_SHORTEST_HEAD, _SHORTEST_FRONT = 4, 3
_LONGEST_WORD, _LONGEST_ACRONYM = 60, 5
_MAX_LOG_COUNT = 5.0
"""The cap on the logarithm of a word's count."""
_EVERYDAY_USES = 200
"""A word with this many lower-case uses in the corpora can be a name only if capitalised in mid-sentence."""
_key = lru_cache(maxsize=1 << 16)(folded)


def weights_file(language: str) -> Path:
    """Returns the path of the regression weights: a "cased" set, and a "bare" set for uncapitalised text."""
    return resource("names", f"{language}-weights.json")


def _word_before(uses: Sequence[WordUse], index: int, grammar: Grammar) -> str:
    """Returns the normalised word before `index`, or "" if punctuation comes between them.

    Adjectives are skipped, so that the article or other determiner before them is returned.
    """
    for before in range(index - 1, max(index - 2 - _MOST_ADJECTIVES, -1), -1):
        key = _key(uses[before].form)
        is_title_dot = before == index - 1 and key in grammar.titles and len(key) <= 2
        if uses[before + 1].mark and not is_title_dot:
            break
        if key in grammar.articles or key in grammar.determiners or key in grammar.titles:
            return key if before == index - 1 or key not in grammar.titles else ""
        if key in grammar.before_names or not (uses[before].form.islower() and _ADJECTIVE.fullmatch(key)):
            return key if before == index - 1 else ""
    return ""


class NameOrNounClassifier:
    """Tells names from capitalised nouns in the texts of one transcript."""

    def __init__(self, language: str, texts: Iterable[Sequence[WordUse]]) -> None:
        self._language, self._grammar = language, grammar_of(language)
        self._titles = tuple(title for title in self._grammar.titles if len(title) > _SHORTEST_HEAD + 1)
        self._uses, self._after_article, self._after_determiner = (Counter[str]() for _ in range(3))
        self._seen_after_title: set[str] = set()
        for uses in texts:
            for index, use in enumerate(uses):
                previous_word = _word_before(uses, index, self._grammar)
                self._uses[use.key] += 1
                self._after_article[use.key] += previous_word in self._grammar.articles
                self._after_determiner[use.key] += previous_word in self._grammar.determiners
                if use.form.istitle() and previous_word in self._grammar.titles:
                    self._seen_after_title.add(use.key)

    def name_word_indices(
        self, text: str, uses: Sequence[WordUse], is_cased: Callable[[int], bool]
    ) -> set[int]:
        """Returns the indices in `uses` of the words that may be names, or parts of one."""
        odds = {index: self._name_log_odds(uses, index, is_cased) for index in range(len(uses))}
        found = {index for index, value in odds.items() if value >= _MIN_LOG_ODDS}
        heads = self._grammar.places | self._grammar.organisations
        for index in range(1, len(uses)):
            before, use = uses[index - 1], uses[index]
            if index - 1 in found and not use.mark:
                is_joined = text[before.end] == "-" and use.form.istitle()
                is_surname = odds[index] >= _MIN_LOG_ODDS_AFTER_NAME and not self._is_genitive(before)
                if is_joined or is_surname or _key(use.form) in heads:
                    found.add(index)
        return found

    def _is_genitive(self, use: WordUse) -> bool:
        """Whether the word is a name with a genitive s: true for "Annas", but not for "Thomas"."""
        stem = use.form.removesuffix("s")
        return word_counts(stem, self._language).name > word_counts(use.form, self._language).name

    def _name_log_odds(self, uses: Sequence[WordUse], index: int, is_cased: Callable[[int], bool]) -> float:
        use = uses[index]
        cased = not use.form.islower() and (not is_in_all_caps_run(uses, index) or is_cased(use.start))
        if not self.may_be_name(use, cased) or (not cased and is_cased(use.start)):
            return -inf
        is_titled = (
            use.key in self._seen_after_title
            and _word_before(uses, index, self._grammar) not in self._grammar.determiners
        )
        if cased and is_titled:
            return inf
        weights = _load_regression_weights(self._language)["cased" if cased else "bare"]
        return sum(weights[name] * value for name, value in self.features(uses, index).items())

    def may_be_name(self, use: WordUse, cased: bool) -> bool:
        """Whether the word is worth classifying. Titles, numbers and most everyday words are not."""
        key = _key(use.form)
        if len(key) < 2 or use.key == "0" or key in self._grammar.titles or key.endswith(self._titles):
            return False
        if key in conventions_of(self._language).polite_forms or key in self._grammar.no_names:
            return False
        return (cased and use.mark != SENTENCE_START) or word_counts(
            key, self._language
        ).lower < _EVERYDAY_USES

    def features(self, uses: Sequence[WordUse], index: int, *, is_counted: bool = True) -> Features:
        """Returns the regression features of the word at `index`.

        With `is_counted` False, the word is treated as absent from the corpora. This is used when fitting.
        """
        use, grammar = uses[index], self._grammar
        previous_word, total = _word_before(uses, index, grammar), self._uses[use.key] + 1
        before = uses[index - 1] if index and not use.mark else None
        after = uses[index + 1] if index + 1 < len(uses) and not uses[index + 1].mark else None
        return _word_features(lower_nfc(use.form), self._language, is_counted) | {
            "opens": use.mark == SENTENCE_START,
            "inner capitals": use.form[1:] != use.form[1:].lower() and not is_in_all_caps_run(uses, index),
            "acronym": use.form.isupper()
            and len(use.form) <= _LONGEST_ACRONYM
            and not is_in_all_caps_run(uses, index),
            "after title": previous_word in grammar.titles,
            "after place word": previous_word in grammar.before_names,
            "after adjective": bool(before and before.form.islower() and _ADJECTIVE.fullmatch(before.key)),
            "after number": bool(before and before.key == "0"),
            "share after article": self._after_article[use.key] / total,
            "share after determiner": self._after_determiner[use.key] / total,
            "name before": self._name_share(before),
            "name after": self._name_share(after),
        }

    def _name_share(self, use: WordUse | None) -> float:
        """Returns the share of the word's corpus uses that are names, or 0 for a title or no word."""
        if use is None or _key(use.form) in self._grammar.titles:
            return 0.0
        counts, english = word_counts(use.form, self._language), english_usage().counts(use.key)
        if english.is_often_a_person and not counts.word:
            return english.name_share
        return counts.name / (counts.name + counts.word + 1)


@lru_cache(maxsize=1 << 16)
def _word_features(word: str, language: str, is_counted: bool) -> Features:
    """Returns the regression features that depend only on the word, and not on its context."""
    word = word[-_LONGEST_WORD:]
    key, grammar, dictionary = folded(word), grammar_of(language), dictionary_of(language)
    counts = word_counts(key, language) if is_counted else Counts()
    english = english_usage().counts(key)
    stems = [word_counts(key.removesuffix(ending), language) for ending in _PLURALS if key.endswith(ending)]
    plurals = [word_counts(key + ending, language) for ending in _PLURALS if ending != "s"]
    cuts = range(_SHORTEST_FRONT, len(key) - _SHORTEST_HEAD + 1)
    cut = next((cut for cut in cuts if word_counts(key[cut:], language).noun > 1), None)
    front = word_counts(key[:cut].removesuffix("s"), language) if cut else Counts()
    return {
        "bias": 1.0,
        "unseen": not any(counts),
        "lower": _scaled_log_count(counts.lower),
        "noun": _scaled_log_count(counts.noun),
        "name": _scaled_log_count(counts.name),
        "name share": counts.name / (sum(counts) + 1),
        "genitive of name": _is_usually_a_name(key.removesuffix("s"), language) and key.endswith("s"),
        "stem is word": _scaled_log_count(sum(item.word for item in stems)),
        "stem is name": _scaled_log_count(sum(item.name for item in stems)),
        "plural is word": _scaled_log_count(sum(item.word for item in plurals)),
        "compound": cut is not None,
        "starts with word": _scaled_log_count(front.word),
        "starts with name": _scaled_log_count(front.name),
        "noun ending": key.endswith(tuple(grammar.noun_endings)),
        "name ending": key.endswith(tuple(grammar.name_endings)) and key not in grammar.name_endings,
        "in dictionary": word in dictionary,
        "declined": has_noun_case_ending(word, language),
        "length": min(len(key), 16) / 8,
        "english name": _scaled_log_count(english.name),
        "english word": _scaled_log_count(english.word),
        "english person": english.is_often_a_person and english.name_share > 0.8,
        "place": key in _place_names(language),
    }


def _is_usually_a_name(key: str, language: str) -> bool:
    counts = word_counts(key, language)
    return counts.name > counts.word + 1 or key in _place_names(language)


def _scaled_log_count(count: int) -> float:
    return min(log1p(count), _MAX_LOG_COUNT) / 2


@cache
def _place_names(language: str) -> frozenset[str]:
    """Returns the names of countries and large cities. These often follow an article, like common nouns."""
    from babel import Locale

    locale = Locale(language)
    cities = (zone.get("city", "") for zone in locale.time_zones.values())
    return frozenset(map(folded, (*locale.territories.values(), *cities)))


@cache
def _load_regression_weights(language: str) -> dict[str, Features]:
    weights: dict[str, Features] = json.loads(weights_file(language).read_bytes())
    return weights
