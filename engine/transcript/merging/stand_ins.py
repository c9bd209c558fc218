"""Telling which real name each stand-in of an export took the place of, and putting the names back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from rapidfuzz.fuzz import partial_ratio

from engine.text.words import change_letter_case

Swaps = list[tuple[str, str]]
"""Stand-ins, each with the real name that it stands for at one place."""

_LONGEST_NAME = 120
_MOST_IN_A_ROW = 4
_LEAST_LIKENESS = 75
"""How alike, in percent, a name as it was spoken must be to some part of the listed name."""


class StandIns:
    def __init__(self, used: Iterable[str], listed: Mapping[str, Sequence[str]]) -> None:
        """`used` are those that the export is known to have. `listed` maps stand-ins to their real names."""
        self._listed = listed
        self._learnt: defaultdict[str, Counter[str]] = defaultdict(Counter)
        known = {
            form for it in (*used, *listed) if it for form in (it, change_letter_case(it[0], True) + it[1:])
        }
        choices = "|".join(map(re.escape, sorted(known, key=lambda it: (-len(it), it)))) or "(?!)"
        self._pattern = re.compile(rf"(?<!\w)({choices})(?!\w)")

    def __contains__(self, text: str) -> bool:
        return self._pattern.search(text) is not None

    def is_by_the_list(self, exported: str, real: str) -> bool:
        """Whether the two differ only by stand-ins, each in the place of a name that is listed for it."""
        swaps = self._find_swaps(exported, real)
        return bool(swaps) and all(
            any(
                partial_ratio(name.lower(), listed.lower()) >= _LEAST_LIKENESS
                for listed in self._listed.get(stand_in, [name])
            )
            for stand_in, name in swaps
        )

    def _find_swaps(self, exported: str, real: str) -> Swaps:
        """The swaps that turn `real` into `exported`. There are none if the two differ in any other way."""
        parts = self._pattern.split(exported)
        if not 0 < len(parts) // 2 <= _MOST_IN_A_ROW:
            return []
        match = re.fullmatch(f"(.{{1,{_LONGEST_NAME}}}?)".join(map(re.escape, parts[::2])), real, re.DOTALL)
        return list(zip(parts[1::2], match.groups(), strict=True)) if match else []

    def learn(self, exported: str, real: str) -> Swaps:
        """Returns the swaps that turn `real` into `exported`, and notes the names for `with_real_names`."""
        swaps = self._find_swaps(exported, real)
        for stand_in, name in swaps:
            self._learnt[stand_in][name] += 1
        return swaps

    def with_real_names(self, text: str, swaps: Sequence[tuple[str, str]] = ()) -> str:
        """Puts names back: those of `swaps` in their order, and for a new use the name's commonest form."""
        unused = list(swaps)

        def real_name(found: re.Match[str]) -> str:
            if swap := next((swap for swap in unused if swap[0] == found[0]), None):
                unused.remove(swap)
                return swap[1]
            if forms := self._learnt.get(found[0]):
                return forms.most_common(1)[0][0]
            return self._listed.get(found[0], [found[0]])[0]

        return self._pattern.sub(real_name, text)
