"""Joins Parakeet's tokens into words, and favours the tokens of a glossary's terms."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from engine.arrays import Floats
from engine.audio.asr.recogniser import RecognisedWord
from engine.models.transducer import Token

FRAMES_A_STEP = 4
_SPACE = "▁"
_FIRST_BONUS, _LATER_BONUS = 1.5, 4.0
"""Added to the logit of a term's first token, and of its tokens from the third on."""


class Spelling:
    def __init__(self, pieces: Sequence[str]) -> None:
        """`pieces` has the text of each token but the blank."""
        self._pieces = [piece.replace(_SPACE, " ") for piece in pieces]
        self._cases: dict[str, list[int]] = defaultdict(list)
        for token, piece in enumerate(self._pieces):
            self._cases[piece.lower()].append(token)
        self._marks = [
            at for at, it in enumerate(self._pieces) if it.strip() and not any(map(str.isalnum, it))
        ]

    def confidence(self, token: int, probabilities: Floats) -> float:
        """The probability of the token's letters in any case, given that no punctuation mark comes here."""
        alike = probabilities[self._cases[self._pieces[token].lower()]].sum()
        return min(float(alike / max(1 - probabilities[self._marks].sum(), 1e-6)), 1.0)

    def words(self, tokens: Sequence[Token], first: int) -> tuple[RecognisedWord, ...]:
        """`first` is the frame at which the tokens' sound starts."""
        words: list[RecognisedWord] = []
        for token in tokens:
            piece = self._pieces[token.id]
            steps = token.start, max(token.end, token.start + 1)
            start, end = (first + step * FRAMES_A_STEP for step in steps)
            if piece.startswith("<"):  # Such as <unk>.
                continue
            if not words or piece.startswith(" "):
                words.append(RecognisedWord(" " + piece.lstrip(), start, end, token.confidence))
            elif any(map(str.isalnum, piece)):
                last = words.pop()
                words.append(
                    RecognisedWord(last.text + piece, last.start, end, min(last.confidence, token.confidence))
                )
            else:  # A mark's time is the pause after its word.
                last = words.pop()
                words.append(RecognisedWord(last.text + piece, last.start, last.end, last.confidence))
        return tuple(word for word in words if any(map(str.isalnum, word.text)))


class Terms:
    """Gives a bonus to each token that would begin or continue a term of the glossary."""

    def __init__(self, terms: Iterable[Sequence[int]]) -> None:
        self._following: dict[tuple[int, ...], dict[int, float]] = {}
        for term in terms:
            for count, token in enumerate(term):
                bonus = _LATER_BONUS if count > 1 else _FIRST_BONUS * (1 + count / 2)
                self._following.setdefault(tuple(term[:count]), {})[token] = bonus
        self._longest = max(map(len, self._following), default=0)

    def bonuses(self, said: Sequence[int]) -> Mapping[int, float]:
        found: dict[int, float] = {}
        for count in range(min(self._longest, len(said)) + 1):
            found |= self._following.get(tuple(said[len(said) - count :]), {})
        return found
