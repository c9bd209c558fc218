"""Each language's titles, articles and name endings, loaded from resources/names/grammar.toml."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import regex

from engine.names.spellings import Affix, folded
from engine.text.records import ENGLISH
from resources import resource

_CONTEXT_CHARACTERS = 120
_WORD = regex.compile(r"\p{L}+")
_WORD_BEFORE = regex.compile(r"(?r)(?<![\p{L}\p{M}])([\p{L}\p{M}]+)(\.\s*|\s+|['’-])\Z")
_LONGEST_WORD = 30


@dataclass(frozen=True)
class Grammar:
    """One language's word lists for recognising names, in lower case without accents (see `folded`)."""

    titles: frozenset[str] = frozenset()
    """Titles that come before a person's name, such as "Dr"."""
    articles: frozenset[str] = frozenset()
    """The definite articles, which in some languages come before names too."""
    determiners: frozenset[str] = frozenset()
    """Determiners other than the definite articles, such as "a" and "my"."""
    particles: frozenset[str] = frozenset()
    """Words that occur inside a person's name but are not names on their own, such as "van"."""
    also_words: frozenset[str] = frozenset()
    """Ordinary words that end many names, but are never used alone to refer to the name's bearer."""
    links: frozenset[str] = frozenset()
    """Words that join the parts of a name that is not a person's, such as "of"."""
    places: frozenset[str] = frozenset()
    """Words that mark a name as a place's, such as "Road"."""
    organisations: frozenset[str] = frozenset()
    """Words that mark a name as an organisation's, such as "School"."""
    also_surnames: frozenset[str] = frozenset()
    """Words of `links`, `places` or `organisations` that are surnames too."""
    no_names: frozenset[str] = frozenset()
    """Nouns that behave like names but are not, such as months."""
    before_names: frozenset[str] = frozenset()
    """Words such as "from" and "called", which often come right before a name."""
    case_endings: frozenset[str] = frozenset()
    """Case endings that common nouns take and names don't."""
    name_endings: frozenset[str] = frozenset()
    """Endings typical of names."""
    noun_endings: frozenset[str] = frozenset()
    """Endings typical of common nouns. They help to classify unknown words in languages such as German."""


@cache
def _load_grammar_tables() -> dict[str, dict[str, str | dict[str, str]]]:
    return tomllib.loads(resource("names", "grammar.toml").read_text(encoding="utf-8"))


@cache
def grammar_of(code: str) -> Grammar:
    words = {
        key: frozenset(map(folded, value.split()))
        for key, value in _load_grammar_tables().get(code, {}).items()
        if isinstance(value, str) and key != "common"
    }
    return Grammar(**words)


@cache
def all_languages_grammar() -> Grammar:
    """Returns all languages' word lists merged. Use it for a name whose language is unknown."""
    words = defaultdict[str, frozenset[str]](frozenset)
    for code in _load_grammar_tables():
        for key, value in vars(grammar_of(code)).items():
            words[key] |= value
    return Grammar(**words)


@cache
def all_name_endings() -> Mapping[str, list[Affix]]:
    """Returns the endings that names take in any language, keyed by their written form."""
    return _group_by_written_form(_read_affixes("inflections"), _read_affixes("derivations"))


@cache
def all_name_prefixes() -> Mapping[str, list[Affix]]:
    return _group_by_written_form(_read_affixes("prefixes"))


def language_near(text: str, offset: int) -> str:
    """Guesses the language of the text around `offset` by counting common words. The default is English.

    Unlike `languages_of`, this works on a short text, and is fast enough to call for every name.
    """
    languages, votes = _languages_by_common_word(), Counter({ENGLISH.code: 0})
    for word in _WORD.findall(
        text[max(offset - _CONTEXT_CHARACTERS, 0) : offset + _CONTEXT_CHARACTERS].lower()
    ):
        if word in languages:
            votes.update(languages[word])
    return max(votes, key=votes.__getitem__)


def word_before(text: str, offset: int) -> str:
    """Returns the word just before `offset`, normalised by `folded`, or "" if punctuation intervenes.

    A dot is allowed only after a short title, such as "Dr.".
    """
    found = _WORD_BEFORE.search(text, max(offset - _LONGEST_WORD, 0), offset)
    if found is None:
        return ""
    word = folded(found[1])
    return "" if "." in found[2] and not (word in all_languages_grammar().titles and len(word) <= 4) else word


def follows_title(text: str, offset: int) -> bool:
    """Whether the word at `offset` comes directly after a title, such as "Dr", in the text's language."""
    word = word_before(text, offset)
    return word in all_languages_grammar().titles and word in grammar_of(language_near(text, offset)).titles


@cache
def _languages_by_common_word() -> dict[str, list[str]]:
    languages = defaultdict[str, list[str]](list)
    for code, table in _load_grammar_tables().items():
        for word in str(table.get("common", "")).split():
            languages[word].append(code)
    return dict(languages)


def _read_affixes(key: str) -> Iterator[Affix]:
    """Yields every language's affixes from one table of grammar.toml, such as "inflections" or "prefixes"."""
    for code, table in _load_grammar_tables().items():
        if isinstance(rules := table.get(key), dict):
            for replaced, forms in rules.items():
                for form in forms.split():
                    yield Affix(folded(form), folded(replaced), code, is_derivation=key == "derivations")


def _group_by_written_form(*groups: Iterator[Affix]) -> dict[str, list[Affix]]:
    found = defaultdict[str, list[Affix]](list)
    for group in groups:
        for affix in group:
            found[affix.written].append(affix)
    return dict(found)
