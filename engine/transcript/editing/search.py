"""Finding and replacing in the text as it is shown."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from operator import attrgetter

import regex

from engine.transcript.anchors import Edit, carry_anchors_through_edits
from engine.transcript.blocks import cut_long_block, join
from engine.transcript.change import BlockSplice, Change
from engine.transcript.document import Document
from engine.transcript.draft import Draft
from engine.transcript.editing.edits import RECUT_LIMIT
from engine.transcript.editing.rewriting import rewrite_block
from engine.transcript.features import Feature
from engine.transcript.model import TYPED, Block, Place, ViewPosition
from engine.transcript.view import render, shown_text

_MARK = regex.compile(r"(?!['’])[\p{P}\p{S}]")
_ONE_SPACE = re.compile(r"(?<=\S)\s(?=\S)")


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    match_case: bool = False
    whole_word: bool = False
    over_marks: bool = False
    """Ignore marks, apostrophes and struck-out words when matching, unless `text` contains a mark."""

    def spans(self, blocks: Sequence[Block], features: Set[Feature]) -> list[tuple[int, int]]:
        """Returns the start and end offset of each match in the joined shown text of `blocks`."""
        ignores_marks = self.over_marks and not _MARK.search(self.text)
        pattern = self._compile_pattern(ignores_marks)
        found = [item.span() for item in pattern.finditer("".join(shown_text(b, features) for b in blocks))]
        if not (ignores_marks and _ONE_SPACE.search(self.text) and any(map(_may_have_struck_words, blocks))):
            return found
        unstruck = "".join(_text_without_struck_words(block, features) for block in blocks)
        merged: list[tuple[int, int]] = []
        for start, end in sorted({*found, *(item.span() for item in pattern.finditer(unstruck))}):
            if not merged or merged[-1][1] <= start:
                merged.append((start, end))
        return merged

    @lru_cache(maxsize=4)  # noqa: B019 (a query is a small value, so keeping it alive is harmless)
    def _compile_pattern(self, ignores_marks: bool) -> re.Pattern[str]:
        # Straight and curly apostrophes match each other, as do all kinds of space: they look alike on
        # screen.
        def pattern_for_character(char: str) -> str:
            return "['’]" if char in "'’" else r"\s" if char.isspace() else re.escape(char)

        if ignores_marks:
            body = r"\W+?".join(
                "['’]?".join(map(pattern_for_character, word)) for word in _ONE_SPACE.split(self.text)
            )
        else:
            body = "".join(map(pattern_for_character, self.text))
        return re.compile(
            rf"(?<!\w){body}(?!\w)" if self.whole_word else body, 0 if self.match_case else re.I
        )


def _may_have_struck_words(block: Block) -> bool:
    return any(item.replaces_words and not item.proposed for item in block.suggestions)


def _text_without_struck_words(block: Block, features: Set[Feature]) -> str:
    """Returns the block's shown text, with each struck-out character replaced by a space."""
    view = render(block, features, keep_struck=True)
    letters = list(view.text)
    for span in view.spans:
        if span.struck:
            letters[span.start : span.end] = " " * (span.end - span.start)
    return "".join(letters)


@dataclass(frozen=True, slots=True)
class Match:
    start: ViewPosition
    end: ViewPosition


def find_matches(document: Document, query: Query) -> list[Match]:
    """Returns every match in reading order. A match may span blocks, but not turns."""
    if not query.text:
        return []
    matches = []
    for number, turn in enumerate(document.turns):
        if not (spans := query.spans(turn.blocks, document.features)):
            continue
        starts = [0, *accumulate(len(shown_text(block, document.features)) for block in turn.blocks[:-1])]
        for start, end in spans:
            first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
            ends = (
                ViewPosition(number, first, start - starts[first]),
                ViewPosition(number, last, end - starts[last]),
            )
            matches.append(Match(*ends))
    return matches


def replace_matches(document: Document, matches: Sequence[Match], text: str | Sequence[str]) -> Change:
    """Replaces each match with `text`, as one undo step. `text` may be a list with one string per match."""
    edits: defaultdict[Place, list[Edit]] = defaultdict(list)
    match_continues_after: set[Place] = set()
    for match, new in zip(matches, [text] * len(matches) if isinstance(text, str) else text, strict=True):
        (turn, first, start), (_, last, end) = match.start, match.end
        for index in range(first, last):
            edits[turn, index].append(Edit(start, len(document.view(turn, index).text), new))
            match_continues_after.add((turn, index))
            start, new = 0, ""
        edits[turn, last].append(Edit(start, end, new))

    draft = Draft(document)
    splices: list[BlockSplice] = []
    run: list[Block] = []
    for place, found in edits.items():
        turn, index = place
        is_partial = bool(run) or place in match_continues_after
        result = rewrite_block(draft, place, found, partial=is_partial, is_replace_all=len(matches) > 1)
        block = carry_anchors_through_edits(document.block(*place), result.block.text, result.edits, TYPED)
        run.append(replace(block, suggestions=result.block.suggestions, checks=result.block.checks))
        if place not in match_continues_after:
            # If a match spans several blocks, join them so that the replacement lies in one block.
            first, block = index + 1 - len(run), run[0] if len(run) == 1 else join(run)
            after = cut_long_block(block) if len(block.text) > RECUT_LIMIT else (block,)
            splices.append(BlockSplice(turn, first, document.turns[turn].blocks[first : index + 1], after))
            run = []
    splices += (splice for splice in draft.splices() if (splice.turn, splice.index) not in edits)
    # Apply the splices from last to first, so that no splice shifts the index of a later one.
    return Change("Replace", tuple(sorted(splices, key=attrgetter("turn", "index"), reverse=True)))
