"""Joins Parakeet's tokens into words, and favours the tokens of a glossary's terms."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from engine.arrays import Floats
from engine.audio.asr.recogniser import RecognisedWord
from engine.models.transducer import Token

FRAMES_PER_STEP = 4
"""The number of 20 ms audio frames in one step of Parakeet's encoder."""
_SPACE = "▁"
_FIRST_BONUS = 1.5
"""Added to the logit of a glossary term's first token. Its second token gets half as much again."""
_LATER_BONUS = 4.0
"""Added to the logit of each of a term's tokens from the third on."""


class TokenVocabulary:
    def __init__(self, pieces: Sequence[str]) -> None:
        """`pieces` has the text of each token, by token id. The blank token is not included."""
        self._pieces = [piece.replace(_SPACE, " ") for piece in pieces]
        self._case_variants: dict[str, list[int]] = defaultdict(list)
        for token, piece in enumerate(self._pieces):
            self._case_variants[piece.lower()].append(token)
        self._punctuation_tokens = [
            at for at, it in enumerate(self._pieces) if it.strip() and not any(map(str.isalnum, it))
        ]

    def confidence(self, token: int, probabilities: Floats) -> float:
        """Returns the token's probability, summed over its case variants and ignoring punctuation tokens."""
        alike = probabilities[self._case_variants[self._pieces[token].lower()]].sum()
        return min(float(alike / max(1 - probabilities[self._punctuation_tokens].sum(), 1e-6)), 1.0)

    def words(self, tokens: Sequence[Token], first: int) -> tuple[RecognisedWord, ...]:
        """Joins tokens into timed words. `first` is the frame at which the tokens' audio starts."""
        words: list[RecognisedWord] = []
        for token in tokens:
            piece = self._pieces[token.id]
            steps = token.start, max(token.end, token.start + 1)
            start, end = (first + step * FRAMES_PER_STEP for step in steps)
            if piece.startswith("<"):  # Such as <unk>.
                continue
            if not words or piece.startswith(" "):
                words.append(RecognisedWord(" " + piece.lstrip(), start, end, token.confidence))
            elif any(map(str.isalnum, piece)):
                last = words.pop()
                words.append(
                    RecognisedWord(last.text + piece, last.start, end, min(last.confidence, token.confidence))
                )
            else:  # Punctuation doesn't extend the word's time, since it is emitted in the pause after it.
                last = words.pop()
                words.append(RecognisedWord(last.text + piece, last.start, last.end, last.confidence))
        return tuple(word for word in words if any(map(str.isalnum, word.text)))


class GlossaryBonuses:
    """Gives a bonus to each token that would begin or continue a term of the glossary."""

    def __init__(self, terms: Iterable[Sequence[int]]) -> None:
        self._following: dict[tuple[int, ...], dict[int, float]] = {}
        for term in terms:
            for count, token in enumerate(term):
                bonus = _LATER_BONUS if count > 1 else _FIRST_BONUS * (1 + count / 2)
                self._following.setdefault(tuple(term[:count]), {})[token] = bonus
        self._longest = max(map(len, self._following), default=0)

    def bonuses(self, previous_tokens: Sequence[int]) -> Mapping[int, float]:
        """Maps each token that would begin or continue a term after `previous_tokens` to its logit bonus."""
        found: dict[int, float] = {}
        for count in range(min(self._longest, len(previous_tokens)) + 1):
            found |= self._following.get(tuple(previous_tokens[len(previous_tokens) - count :]), {})
        return found
