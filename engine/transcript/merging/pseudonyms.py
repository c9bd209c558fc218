"""Works out which real name each pseudonym in an export replaced, and puts the real names back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from rapidfuzz.fuzz import partial_ratio

from engine.text.words import change_letter_case

Swaps = list[tuple[str, str]]
"""Pairs of a pseudonym and the real name that it replaced at one place in the text."""

_MAX_NAME_LENGTH = 120
_MAX_PSEUDONYMS_PER_PASSAGE = 4
_MIN_SIMILARITY = 75
"""The lowest similarity, in percent, between a name in the text and part of a listed name."""


class PseudonymMap:
    def __init__(self, used: Iterable[str], listed: Mapping[str, Sequence[str]]) -> None:
        """`used` holds the export's known pseudonyms. `listed` maps pseudonyms to their real names."""
        self._listed = listed
        self._learnt: defaultdict[str, Counter[str]] = defaultdict(Counter)
        known = {
            form for it in (*used, *listed) if it for form in (it, change_letter_case(it[0], True) + it[1:])
        }
        choices = "|".join(map(re.escape, sorted(known, key=lambda it: (-len(it), it)))) or "(?!)"
        self._pattern = re.compile(rf"(?<!\w)({choices})(?!\w)")

    def __contains__(self, text: str) -> bool:
        """Whether the text contains a pseudonym."""
        return self._pattern.search(text) is not None

    def differs_only_by_listed_names(self, exported: str, real: str) -> bool:
        """Whether the two texts differ only by pseudonyms that replace the names listed for them."""
        swaps = self._find_swaps(exported, real)
        return bool(swaps) and all(
            any(
                partial_ratio(name.lower(), listed.lower()) >= _MIN_SIMILARITY
                for listed in self._listed.get(pseudonym, [name])
            )
            for pseudonym, name in swaps
        )

    def _find_swaps(self, exported: str, real: str) -> Swaps:
        """Returns the swaps that turn `real` into `exported`, or none if the texts differ in other ways."""
        parts = self._pattern.split(exported)
        if not 0 < len(parts) // 2 <= _MAX_PSEUDONYMS_PER_PASSAGE:
            return []
        match = re.fullmatch(
            f"(.{{1,{_MAX_NAME_LENGTH}}}?)".join(map(re.escape, parts[::2])), real, re.DOTALL
        )
        return list(zip(parts[1::2], match.groups(), strict=True)) if match else []

    def learn(self, exported: str, real: str) -> Swaps:
        """Returns the swaps that turn `real` into `exported`, and records them for `with_real_names`."""
        swaps = self._find_swaps(exported, real)
        for pseudonym, name in swaps:
            self._learnt[pseudonym][name] += 1
        return swaps

    def with_real_names(self, text: str, swaps: Sequence[tuple[str, str]] = ()) -> str:
        """Replaces the pseudonyms in `text` with real names.

        The names in `swaps` are used first, in order. Any other pseudonym gets the name that it most often
        replaced, or else its first listed name.
        """
        unused = list(swaps)

        def real_name(found: re.Match[str]) -> str:
            if swap := next((swap for swap in unused if swap[0] == found[0]), None):
                unused.remove(swap)
                return swap[1]
            if forms := self._learnt.get(found[0]):
                return forms.most_common(1)[0][0]
            return self._listed.get(found[0], [found[0]])[0]

        return self._pattern.sub(real_name, text)
