"""What Stet has to know of a language beyond what its taggers learn."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Annotated

import regex
from msgspec import Meta, Struct, field

_NEVER = regex.compile("(?!)")
_BEFORE_QUESTION = regex.compile(r"(?<=\w)(\p{Zs}?)[?!](?!\w)")


def composed_lower(word: str) -> str:
    """In lower case, with each accent joined to its letter. Some programs save the two apart."""
    return unicodedata.normalize("NFC", word.lower())


class Language(Struct, frozen=True, eq=False, kw_only=True, dict=True, forbid_unknown_fields=True):
    """Words are listed in lower case, and abbreviations without their last dot."""

    name: str | None = None
    code: Annotated[str, Meta(pattern="^[a-z]{2,3}$")]
    """As in ISO 639-1. It picks the spelling dictionary and the words for numbers."""
    script: str = "Latin"
    """By its name in Unicode. Words in other scripts, Latin aside, are left alone."""
    titles: frozenset[str] = frozenset()
    """Abbreviations that lead on to another word, and so never end a sentence."""
    abbreviations: frozenset[str] = frozenset()
    """The other words whose dot need not be a period."""
    short_for: dict[str, str] = field(default_factory=dict)
    """Abbreviations that are rare in the training text, each with the word that the taggers read instead."""
    capital_nouns: bool = False
    """Every noun has a capital, as in German."""
    ordinals: regex.Pattern[str] = _NEVER
    """The figures and Roman numerals that a dot may make an ordinal, as in "3. Mai"."""
    one_letter_words: frozenset[str] = frozenset()
    """Any other single letter before a dot is an initial."""
    small_initials: frozenset[str] = frozenset()
    """Initials and short forms that stay in lower case, as in "9 a.m." and "Dr. med."."""
    elisions: regex.Pattern[str] = _NEVER
    """What is a word of its own before an apostrophe, as in "l'homme"."""
    clipped: frozenset[str] = frozenset()
    """What is left of a word after an apostrophe, as in "'s morgens". The next word takes its capital."""
    digraphs: tuple[str, ...] = ()
    """Pairs of letters that take a capital together, as in "IJssel"."""
    question_opener: str = ""
    """The sign before a question's first word."""
    space_before_question: str = ""
    always_capital: regex.Pattern[str] = _NEVER
    """Matches at the start of a word that has its capital anywhere in a sentence, though it is no name."""
    openers: frozenset[str] = frozenset()
    """Words that are hardly ever names, so that their capital shows a new sentence."""
    number_endings: regex.Pattern[str] = _NEVER
    """The letters after the figures of an ordinal or a decade, as they stand in ALL CAPS."""
    clitics: regex.Pattern[str] = _NEVER
    """What may follow an acronym, and stays in lower case."""
    title_capitals: regex.Pattern[str] = regex.compile(r"^\w")
    """The letters that are capitals in any capitalised word: its first, and in English the one after Mc."""
    inner_capitals: regex.Pattern[str] = regex.compile(r"(?<=^|-)\w")
    """The letters that are capitals in an unknown name with several, such as Smith-Jones."""
    fillers: tuple[str, ...] = ()
    """Any of their letters may be drawn out."""
    crutches: tuple[str, ...] = ()
    """Phrases that are often said only to gain time. A tagger tells when. The longer of two comes first."""
    hedges: frozenset[str] = frozenset()
    """The crutches that soften the next word, and so have no commas around them. Alone they are answers."""
    approximations: frozenset[str] = frozenset()
    """The crutches that mean "about" before a number: "for, like, twenty years"."""
    corrections: frozenset[str] = frozenset()
    """The crutches that may also take back what was just said, as in "fifteen, I mean, fifty"."""
    literal_crutches: regex.Pattern[str] = _NEVER
    """Finds a crutch that may be meant. It reads the phrase in <angle brackets>, between its neighbours."""
    filler_homonyms: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Fillers that may begin a name or be an acronym, each with the languages in which it is a word."""
    negations: regex.Pattern[str] = _NEVER
    before_letters: frozenset[str] = frozenset()
    """Words after which a letter is a label, as in "exhibit A" and "stage I"."""
    before_common_nouns: frozenset[str] = frozenset()
    """Words after which a person's small letter is meant, though a name is spelt alike: "a docker"."""
    answers: frozenset[str] = frozenset()
    """Words that answer a question by themselves, besides the `backchannels` and the `negations`."""
    number_words: frozenset[str] = frozenset()
    """Those that the library of numbers doesn't read as one when they stand alone."""
    connectives: tuple[str, ...] = ()
    """Such as "and", which opens many a spoken sentence and few edited ones. The commonest comes first."""
    discourse_markers: tuple[str, ...] = ()
    replies: tuple[str, ...] = ()
    question_tags: tuple[str, ...] = ()
    """Such as "well", "exactly" and "isn't it". Training puts all three into text that is too formal."""
    polite_forms: frozenset[str] = frozenset()
    """Words for "you" that differ from those for "they" only by a capital. Debates are full of the former."""
    doubled: frozenset[str] = frozenset()
    """Words that are said twice on purpose."""
    doubled_by_grammar: frozenset[str] = frozenset()
    """Words that are stuttered, but that a sentence may also need twice: "she gave her her keys"."""
    alternatives: tuple[frozenset[str], ...] = ()
    """Sets of small words that can stand in one another's place, so that a second may be a correction."""
    shorter_forms: dict[str, str] = field(default_factory=dict)
    """Words that a speaker may first try in another form, as "an" is tried as "a"."""
    backchannels: str = _NEVER.pattern
    """A pattern for one murmur of assent, made while someone else speaks."""
    sounds: tuple[str, ...] = ()
    """How the words begin that transcribers put in round brackets for what is not speech."""
    spoken_forms: dict[str, str] = field(default_factory=dict)
    """How signs and short forms are read aloud."""

    def parted(self, text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """The words of `find_words`, with each elided one parted from the word that it leans on.

        The halves of a short form such as "sig.ra" are joined again.
        """
        if self.elisions is _NEVER:
            return list(spans)
        parts: list[tuple[int, int]] = []
        for start, end in spans:
            if parts and text[parts[-1][0] : end].lower() in self.small_initials:
                start = parts.pop()[0]
            while elided := self._elided.match(text, start, end):
                parts.append((start, elided.end() - 1))
                start = elided.end()
            parts.append((start, end))
        return parts

    def initial_of(self, word: str) -> str:
        """The letters that are capitals when the word opens a sentence."""
        return word[: 2 if word[:2].lower() in self.digraphs else 1]

    def is_clipped(self, text: str, start: int, end: int) -> bool:
        """Whether that word of the text is one of the `clipped`, with its apostrophe before it."""
        return text[start:end].lower() in self.clipped and text.endswith(tuple("'’‘"), 0, start)

    def capital_place(self, text: str, start: int) -> int:
        """Where the capital goes in a sentence whose first letter is at `start`."""
        following = _ONE_LETTER.match(text, start)
        return following.end() if following and self.is_clipped(text, start, start + 1) else start

    def question_space(self, text: str) -> str:
        """What goes before a question mark. A text that has some shows its own habit."""
        if not self.space_before_question:
            return ""
        habit = Counter(_BEFORE_QUESTION.findall(text)).most_common(1)
        return habit[0][0] if habit else self.space_before_question

    def is_title(self, word: str) -> bool:
        return composed_lower(word) in self.titles

    def is_abbreviation(self, word: str) -> bool:
        """Whether a dot after the word may be its own."""
        word = composed_lower(word)
        if (is_ordinal := self.ordinals.fullmatch(word) is not None) or word.isdigit():
            return is_ordinal
        if len(word) == 1:
            return word.isalpha() and word not in self.one_letter_words
        return word in self.titles or word in self.abbreviations or _INITIALS.fullmatch(word) is not None

    def is_spaced_form(self, first: str, second: str) -> bool:
        """Whether these are the halves of a short form that was written with a space, as in "p. ex."."""
        whole = f"{first}.{second}"
        return self.is_title(whole) or whole in self.small_initials

    def is_filler(self, word: str) -> bool:
        return self._filler.fullmatch(composed_lower(word)) is not None

    def crutches_in(self, words: Sequence[str]) -> Iterator[range]:
        """The places of the phrases that may be crutches, among words in lower case."""
        phrases = [phrase.split() for phrase in self.crutches]
        firsts, done = {phrase[0] for phrase in phrases}, 0
        for start, word in enumerate(words):
            for phrase in phrases if word in firsts else ():
                if start >= done and list(words[start : start + len(phrase)]) == phrase:
                    yield range(start, done := start + len(phrase))

    def murmurs_in(self, words: Sequence[str]) -> Iterator[range]:
        """The places of the murmurs that mean yes or no, among words in lower case.

        Each counts as one word, whether it is spelt "mhm", "mm-hmm" or "mm hmm".
        """
        done = 0
        for start, word in enumerate(words):
            if start < done:
                continue
            if _opens_murmur(word) and is_murmur(" ".join(words[start : start + 2])):
                following = words[start + 1 : start + 3]
                if len(following) == 2 and is_murmur(" ".join(following)) and following[1] != word:
                    continue  # "Uh, uh huh" is a hesitation and a yes.
                yield range(start, done := min(start + 2, len(words)))
            elif is_murmur(word):
                yield range(start, start + 1)

    def is_backchannel(self, text: str) -> bool:
        """Whether the text is only one to three murmurs of assent."""
        return regex.fullmatch(rf"(?i)\W*(?:(?:{self.backchannels})\b\W*){{1,3}}", text) is not None

    @cached_property
    def _filler(self) -> regex.Pattern[str]:
        drawn_out = ("".join(f"{regex.escape(letter)}+" for letter in word) for word in self.fillers)
        return regex.compile("|".join(drawn_out) or _NEVER.pattern)

    @cached_property
    def _elided(self) -> regex.Pattern[str]:
        return regex.compile(rf"(?i)(?:{self.elisions.pattern})['’](?=\p{{L}})")


_ONE_LETTER = regex.compile(r"\p{L} (?=\p{L})")
_INITIALS = regex.compile(r"(?:\d*\p{L}\.)+\p{L}")
_MURMUR_HALVES = (
    ("u+n?h+|u+h*m+|a+h+", "h+u+h+|h+u*m+"),  # uh huh, um hum
    ("n?u+n?h+|h+u+h+", "u+n?h+|o+h+"),  # uh uh, nuh uh, uh oh
    ("h*m+h*", "h+u*m+|m{2,}h*|mh+"),  # mm hmm, mm mm, mh mh
    ("a+h+", "h+a+"),
    ("hum", "hum"),
    ("[äe]h", "[äe]h"),
    ("h?ã|ahn|han", "hã|han"),
)
"""The two syllables of a murmur. They are much the same in all languages."""
_MURMUR = regex.compile(
    "|".join(f"(?:{first})[ -](?:{second})" for first, second in _MURMUR_HALVES)
    + "|n?u+h+u+[hm]+|u+m+h+u*m+|m+h+u*m+|h*m+-m+|äh?-äh?|aha|aham|ajá|[um]ju?m"
)
_FIRST_HALF = regex.compile("|".join(first for first, _ in _MURMUR_HALVES))


@lru_cache(maxsize=1 << 16)
def _opens_murmur(word: str) -> bool:
    return _FIRST_HALF.fullmatch(word) is not None


@lru_cache(maxsize=1 << 16)
def is_murmur(spelling: str) -> bool:
    """Whether one word, or two with a space between them, are a murmur that means yes or no."""
    return _MURMUR.fullmatch(regex.sub(r"\p{Pd}", "-", composed_lower(spelling))) is not None
