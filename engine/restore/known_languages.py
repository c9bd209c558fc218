"""Decides which languages an engine can restore, and hides turns in other languages from it."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from engine.restore.inputs.word_table import WordTable
from engine.restore.request import Request
from engine.text.identification import excerpt_of
from engine.text.language import Language
from engine.text.language_codes import language_names
from engine.text.lexicon import LONGEST_WORD, Lexicon
from engine.text.records import ENGLISH
from engine.text.words import WordKind, find_words, key_of, kind_of
from engine.transcript.model import Block, Position, Transcript

_COMMON_ZIPF = 56
"""The frequency (Zipf value times ten) of the few hundred commonest words, which make up half of speech."""
_MIN_COMMON_SHARE = 0.22
"""A text is in the lexicon's language if more than this share of its words are very common in it."""
_MIN_WORDS = 12
"""The fewest words from which the share of common words says anything about a text's language."""
_SAMPLE_CHARACTERS = 5000
"""How many characters from the start of a text are used to test its language."""
_IF_WRONG = "If that is wrong, set the transcript's language and restore again."


@dataclass(frozen=True)
class KnownLanguages:
    records: tuple[Language, ...]
    lexicon: Lexicon | None = None

    def rules_for_language(self, code: str | None) -> Language:
        return next((record for record in self.records if record.code == code), self.records[0])

    def can_restore(self, code: str, text: str) -> bool:
        """Whether the engine may restore `text`, whose detected language is `code`.

        A user-trained engine may be for a dialect, or for a language that the detector doesn't know. Such an
        engine accepts any text, unless its lexicon shows that the text is in another language.
        """
        language = self.rules_for_language(code)
        if code == language.code:
            return True
        if language is ENGLISH or len(self.records) > 1 or self.lexicon is None:
            return False
        if code == (detected_as := excerpt_of(" ".join(islice(self.lexicon.zipf, 100))).guess):
            return True
        spans = find_words(text[:_SAMPLE_CHARACTERS])
        words = [text[start:end] for start, end in spans if end - start <= LONGEST_WORD]
        if sum(kind_of(word, language.script) is WordKind.FOREIGN for word in words) > len(words) / 2:
            return False
        # A text that is too short for the lexicon test is accepted, unless the detector can recognise the
        # engine's language. In that case `code` already shows that the text is in another.
        is_too_short = len(words) < _MIN_WORDS and detected_as != language.code
        if is_too_short or sum(map(len, words)) < len(text[:_SAMPLE_CHARACTERS]) / 2:
            return True
        common = sum(self.lexicon.zipf.get(key_of(word), 0) >= _COMMON_ZIPF for word in words)
        return common > _MIN_COMMON_SHARE * len(words)


def keep_only_turns(
    transcript: Transcript, request: Request, turns: Container[int], code: str
) -> tuple[Transcript, Request]:
    """Returns copies of the transcript and request for restoring only `turns`, in the language `code`.

    The other turns are emptied rather than removed, so that all indices stay valid.
    """
    shown, breaks = [], Counter[str | None]()
    for number, turn in enumerate(transcript.turns):
        if number not in turns:
            breaks[turn.speaker] += 1
            turn = replace(turn, blocks=(Block(""),) * len(turn.blocks))
        elif breaks[turn.speaker]:
            # Give the speaker a new name, so that no sentence continues across their emptied turn.
            turn = replace(turn, speaker=f"{turn.speaker}\n{breaks[turn.speaker]}")
        shown.append(turn)

    def position_after_emptying(position: Position) -> Position:
        return position if position.turn in turns else position._replace(offset=0)

    within = request.within and (
        position_after_emptying(request.within[0]),
        position_after_emptying(request.within[1]),
    )
    return replace(transcript, turns=tuple(shown), language=code), replace(request, within=within)


def skipped_languages_notice(codes: Sequence[str], known: Sequence[str]) -> str:
    """Returns a message that text in the languages `codes` was skipped, as the engine knows only `known`."""
    cause = (
        f"this engine knows only {language_names(known)}"
        if known
        else "this engine was trained on another language"
    )
    return f"The text in {language_names(codes)} was left as it is, since {cause}. {_IF_WRONG}"


def language_warnings(words: WordTable) -> tuple[str, ...]:
    """Returns a warning if the words don't look like the engine's language, or else an empty tuple."""
    letters = np.subtract(words.ends, words.starts)
    other_script = letters[words.kinds == WordKind.FOREIGN].sum() > letters.sum() / 2
    zipf = words.zipf[words.kinds == WordKind.WORD]
    if not other_script and (len(zipf) < _MIN_WORDS or np.mean(zipf >= _COMMON_ZIPF) > _MIN_COMMON_SHARE):
        return ()
    name = words.language.name
    description = f"{name}, the model's language" if name else "the model's language"
    return (f"This text does not look like {description}. Check the suggestions with care.",)
