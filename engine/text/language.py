"""Defines `Language`: one language's rules and word lists, which supplement the trained tagging models."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Annotated

import regex
from msgspec import Meta, Struct, field

_MATCH_NOTHING = regex.compile("(?!)")
_SPACE_BEFORE_QUESTION_MARK = regex.compile(r"(?<=\w)(\p{Zs}?)[?!](?!\w)")


def lower_nfc(word: str) -> str:
    """Lower-cases the word and composes its accents (NFC), which some programs save separately."""
    return unicodedata.normalize("NFC", word.lower())


class Language(Struct, frozen=True, eq=False, kw_only=True, dict=True, forbid_unknown_fields=True):
    """A language's rules and word lists. Words are in lower case, and abbreviations lack their last dot."""

    name: str | None = None
    code: Annotated[str, Meta(pattern="^[a-z]{2,3}$")]
    """The ISO 639 code. It selects the spelling dictionary and the words for numbers."""
    script: str = "Latin"
    """The script's Unicode name. Words in other scripts, except Latin, are left alone."""
    titles: frozenset[str] = frozenset()
    """Abbreviations such as "Dr" that always precede another word, so their dot never ends a sentence."""
    titles_in_full: frozenset[str] = frozenset()
    """Unabbreviated titles, such as "senator". Subtitles don't break between one and the name after it."""
    articles: frozenset[str] = frozenset()
    """The articles, including those merged with a preposition. Subtitles don't break after one."""
    abbreviations: frozenset[str] = frozenset()
    """Other abbreviations, whose dot may or may not end a sentence."""
    short_for: dict[str, str] = field(default_factory=dict)
    """Maps an abbreviation that is rare in training text to the word that the models are given instead."""
    capital_nouns: bool = False
    """Whether every noun has a capital, as in German."""
    ordinals: regex.Pattern[str] = _MATCH_NOTHING
    """Matches the digits and Roman numerals that are ordinals if a dot follows, as in "3. Mai"."""
    one_letter_words: frozenset[str] = frozenset()
    """The words of one letter. Any other single letter before a dot is an initial."""
    small_initials: frozenset[str] = frozenset()
    """Initials and short forms that stay in lower case, as in "9 a.m." and "Dr. med."."""
    elisions: regex.Pattern[str] = _MATCH_NOTHING
    """Matches the elided words that come before an apostrophe, such as the l of "l'homme"."""
    clipped: frozenset[str] = frozenset()
    """Shortened words that start with an apostrophe, as in Dutch "'s morgens".

    At the start of a sentence, the word after one is capitalised instead.
    """
    digraphs: tuple[str, ...] = ()
    """Pairs of letters that take a capital together, as in "IJssel"."""
    question_opener: str = ""
    """The punctuation mark before a question's first word, such as the Spanish "¿"."""
    space_before_question: str = ""
    always_capital: regex.Pattern[str] = _MATCH_NOTHING
    """Matches the start of a word that is always capitalised but is not a name, such as the English "I"."""
    acronyms: frozenset[str] = frozenset()
    """Acronyms that the models would wrongly capitalise like names. Case typed by a person is kept."""
    openers: frozenset[str] = frozenset()
    """Words that are hardly ever names, so that a capital on one means that a sentence starts there."""
    number_endings: regex.Pattern[str] = _MATCH_NOTHING
    """Matches the upper-case suffix of an ordinal or a decade, as in "21ST" and "1990S"."""
    clitics: regex.Pattern[str] = _MATCH_NOTHING
    """Matches the endings that stay in lower case after an acronym, such as the 's of "NASA's"."""
    title_capitals: regex.Pattern[str] = regex.compile(r"^\w")
    """Matches the letters to upper-case in a capitalised word: the first and, in English, that after Mc."""
    inner_capitals: regex.Pattern[str] = regex.compile(r"(?<=^|-)\w")
    """Matches the letters to upper-case in an unknown name with several capitals, such as Smith-Jones."""
    fillers: tuple[str, ...] = ()
    """Hesitation sounds such as "um". Drawn-out spellings such as "ummm" match too."""
    crutches: tuple[str, ...] = ()
    """Filler phrases such as "you know". If one phrase starts with another, list the longer first."""
    hedges: frozenset[str] = frozenset()
    """The filler phrases that soften the next word, such as "kind of".

    They take no commas, and one that stands alone is an answer.
    """
    claims: regex.Pattern[str] = _MATCH_NOTHING
    """Matches words of knowledge, consent or blame, such as "remember" and "agree".

    A hedge before such a word changes the meaning ("I sort of agreed"), so it is not a mere filler.
    """
    crutches_before_clause: regex.Pattern[str] = _MATCH_NOTHING
    """Matches a filler phrase that may be literal if no comma follows it: "you know it was illegal"."""
    approximations: frozenset[str] = frozenset()
    """The filler phrases that mean "about" before a number: "for, like, twenty years"."""
    corrections: frozenset[str] = frozenset()
    """The filler phrases that may also introduce a self-correction, as in "fifteen, I mean, fifty"."""
    literal_crutches: regex.Pattern[str] = _MATCH_NOTHING
    """Matches a filler phrase that may be literal, in a string of the form "before <phrase> after"."""
    filler_homonyms: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Maps each filler that may also start a name or be an acronym to the languages in which it is a word."""
    negations: regex.Pattern[str] = _MATCH_NOTHING
    before_letters: frozenset[str] = frozenset()
    """Words after which a letter is a label, as in "exhibit A" and "stage I"."""
    before_common_nouns: frozenset[str] = frozenset()
    """Words such as "a", after which a lower-case word is a common noun and not a name: "a docker"."""
    answers: frozenset[str] = frozenset()
    """Words that answer a question by themselves, besides the `backchannels` and the `negations`."""
    number_words: frozenset[str] = frozenset()
    """Number words that the text_to_num library does not recognise on their own."""
    connectives: tuple[str, ...] = ()
    """Conjunctions such as "and", commonest first.

    They start many sentences in speech, but few in writing.
    """
    discourse_markers: tuple[str, ...] = ()
    """Words such as "well", which training inserts into formal text to make it resemble speech."""
    replies: tuple[str, ...] = ()
    """Short replies such as "exactly", which training also inserts into formal text."""
    question_tags: tuple[str, ...] = ()
    """Tags such as "isn't it", which training also inserts into formal text."""
    polite_forms: frozenset[str] = frozenset()
    """Polite words for "you" that differ from those for "they" only by a capital, such as the German Sie."""
    doubled: frozenset[str] = frozenset()
    """Words that speakers repeat on purpose, as in "very very" and "bye bye"."""
    doubled_by_grammar: frozenset[str] = frozenset()
    """Words whose repetition may be a stutter, but may also be grammatical: "she gave her her keys"."""
    alternatives: tuple[frozenset[str], ...] = ()
    """Sets of interchangeable function words, such as "my" and "our".

    Two in a row may be a self-correction.
    """
    shorter_forms: dict[str, str] = field(default_factory=dict)
    """Maps a word to the shorter form that a speaker may say first by mistake: "an" to "a" ("a an apple")."""
    backchannels: str = _MATCH_NOTHING.pattern
    """A regular expression for one backchannel: a sound of assent made while someone else speaks."""
    invites_answer: regex.Pattern[str] = _MATCH_NOTHING
    """Matches lower-case wording that asks for an answer or for consent, even with no question mark."""
    acknowledgements: regex.Pattern[str] = _MATCH_NOTHING
    """Matches the words with which a speaker acknowledges an answer, such as "thank you"."""
    firm_answers: frozenset[str] = frozenset()
    """The backchannels that confirm what was said if they follow a whole sentence, such as "yes"."""
    first_person: frozenset[str] = frozenset()
    """Words such as "I" and "our", which show that speakers are telling their own story."""
    function_words: frozenset[str] = frozenset()
    """Short, common words that are never nouns. A compound before one is therefore not modifying a noun."""
    never_last: frozenset[str] = frozenset()
    """Words such as "the" that can't end a sentence. A turn that ends with one has broken off."""
    hyphenated: regex.Pattern[str] = _MATCH_NOTHING
    """Matches two words, with a space between them, that always take a hyphen: "twenty five"."""
    quotation_marks: tuple[str, str, str, str] = ("“", "”", "‘", "’")
    """The opening and closing marks of a quotation, then those of a quotation inside it."""
    reporting: regex.Pattern[str] = _MATCH_NOTHING
    """Matches the lower-case words that report speech, such as "said" or "told me"."""
    before_quotation: str = ":"
    """The mark between a word such as "said" and the quoted sentence."""
    marks_inside_quotation: str = ".?!…"
    """The marks after a quoted sentence that go before the closing quotation mark."""
    after_apostrophe: regex.Pattern[str] = _MATCH_NOTHING
    """Matches the words, other than the `clipped` ones, that may follow an apostrophe: 'cause, '90s."""
    dash: str = "–"
    sounds: tuple[str, ...] = ()
    """The beginnings of words for sounds that transcribers put in round brackets, as in (laughs)."""
    spoken_forms: dict[str, str] = field(default_factory=dict)
    """Maps symbols and abbreviations to the words with which they are read aloud."""

    def split_elisions(self, text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """Returns the word spans from `find_words`, with elisions split off: "l'homme" gives "l" and "homme".

        It also rejoins the two spans of an abbreviation such as "sig.ra".
        """
        if self.elisions is _MATCH_NOTHING:
            return list(spans)
        parts: list[tuple[int, int]] = []
        for start, end in spans:
            if parts and text[parts[-1][0] : end].lower() in self.small_initials:
                start = parts.pop()[0]
            while elided := self._elision_pattern.match(text, start, end):
                parts.append((start, elided.end() - 1))
                start = elided.end()
            parts.append((start, end))
        return parts

    def initial_letters(self, word: str) -> str:
        """Returns the letters to capitalise at a sentence's start: the word's first, or a digraph ("ij")."""
        return word[: 2 if word[:2].lower() in self.digraphs else 1]

    def is_apostrophe_word(self, text: str, start: int, end: int) -> bool:
        """Whether the word is one of the `clipped` words and follows an apostrophe, as in "'s morgens"."""
        return text[start:end].lower() in self.clipped and text.endswith(tuple("'’‘"), 0, start)

    def sentence_capital_offset(self, text: str, start: int) -> int:
        """Returns the offset of the letter to capitalise in the sentence whose first letter is at `start`.

        That is `start` itself, except after a clipped word, as in "'s Morgens".
        """
        following = _ONE_LETTER.match(text, start)
        return following.end() if following and self.is_apostrophe_word(text, start, start + 1) else start

    def space_for_question_mark(self, text: str) -> str:
        """Returns the space to put before a question mark: the one most used in `text`, or the language's."""
        if not self.space_before_question:
            return ""
        habit = Counter(_SPACE_BEFORE_QUESTION_MARK.findall(text)).most_common(1)
        return habit[0][0] if habit else self.space_before_question

    def is_title(self, word: str) -> bool:
        return lower_nfc(word) in self.titles

    def is_abbreviation(self, word: str) -> bool:
        """Whether a dot after the word may belong to the word, as with an abbreviation or an ordinal."""
        word = lower_nfc(word)
        if (is_ordinal := self.ordinals.fullmatch(word) is not None) or word.isdigit():
            return is_ordinal
        if len(word) == 1:
            return word.isalpha() and word not in self.one_letter_words
        return word in self.titles or word in self.abbreviations or _INITIALS.fullmatch(word) is not None

    def is_spaced_abbreviation(self, first: str, second: str) -> bool:
        """Whether the two words are the halves of one abbreviation written with a space, as in "p. ex."."""
        whole = f"{first}.{second}"
        return self.is_title(whole) or whole in self.small_initials

    def is_filler(self, word: str) -> bool:
        return self._filler_pattern.fullmatch(lower_nfc(word)) is not None

    def crutches_in(self, words: Sequence[str]) -> Iterator[range]:
        """Yields the index range of each possible filler phrase. The words must be in lower case."""
        phrases = [phrase.split() for phrase in self.crutches]
        firsts, done = {phrase[0] for phrase in phrases}, 0
        for start, word in enumerate(words):
            for phrase in phrases if word in firsts else ():
                if start >= done and list(words[start : start + len(phrase)]) == phrase:
                    yield range(start, done := start + len(phrase))

    def murmurs_in(self, words: Sequence[str]) -> Iterator[range]:
        """Yields the index range of each murmur that means yes or no. The words must be in lower case.

        A murmur gets one range, whether it is spelt "mhm", "mm-hmm" or "mm hmm".
        """
        done = 0
        for start, word in enumerate(words):
            if start < done:
                continue
            if _is_first_half_of_murmur(word) and is_murmur(" ".join(words[start : start + 2])):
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
    def _filler_pattern(self) -> regex.Pattern[str]:
        drawn_out = ("".join(f"{regex.escape(letter)}+" for letter in word) for word in self.fillers)
        return regex.compile("|".join(drawn_out) or _MATCH_NOTHING.pattern)

    @cached_property
    def _elision_pattern(self) -> regex.Pattern[str]:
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
"""Pairs of patterns for the first and second syllable of a murmur. They serve for all languages."""
_MURMUR = regex.compile(
    "|".join(f"(?:{first})[ -](?:{second})" for first, second in _MURMUR_HALVES)
    + "|n?u+h+u+[hm]+|u+m+h+u*m+|m+h+u*m+|h*m+-m+|äh?-äh?|aha|aham|ajá|[um]ju?m"
)
_NEGATIVE_MURMUR = regex.compile(r"(?i)\b(?:h?m+\W+m+(?![ -]h)|n?[ua]n?h+\W+[ua]n?h+(?![ -]h))\b")
_MURMUR_FIRST_HALF = regex.compile("|".join(first for first, _ in _MURMUR_HALVES))


@lru_cache(maxsize=1 << 16)
def _is_first_half_of_murmur(word: str) -> bool:
    return _MURMUR_FIRST_HALF.fullmatch(word) is not None


def is_hum(word: str) -> bool:
    """Whether the word is a murmur of one syllable, such as "mm" or "hmm"."""
    return regex.fullmatch("m{2,}|h+m+", word.lower()) is not None


def says_no(text: str) -> bool:
    """Whether the text has a murmur that may mean no, such as "mm-mm" or "uh-uh"."""
    return _NEGATIVE_MURMUR.search(text) is not None


@lru_cache(maxsize=1 << 16)
def is_murmur(spelling: str) -> bool:
    """Whether one word, or two with a space between them, are a murmur that means yes or no."""
    return _MURMUR.fullmatch(regex.sub(r"\p{Pd}", "-", lower_nfc(spelling))) is not None
