"""Adds the returned version's comments and headings to a transcript whose edits are already merged."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from functools import cache
from itertools import groupby

from engine.transcript.editing.headings import with_heading
from engine.transcript.features import Feature
from engine.transcript.merging.comparison import Comparison
from engine.transcript.merging.placing import ShownTurn
from engine.transcript.merging.pseudonyms import PseudonymMap
from engine.transcript.merging.versions import (
    Remark,
    Version,
    Word,
    corresponding_index,
    counterparts,
    words_of,
)
from engine.transcript.model import Comment, Heading, Transcript, Turn
from engine.transcript.places import position_at_offset
from engine.transcript.revisions import revise_turn


class _WordLocator:
    """Finds the word in the current transcript that corresponds to each word of the Word file."""

    def __init__(self, turns: Sequence[Turn], features: Set[Feature], returned_words: Sequence[Word]) -> None:
        self.current_words = words_of(turns, features)
        self.ranges = counterparts(returned_words, self.current_words)
        self.shown_turn = cache(lambda number: ShownTurn(turns[number], features))

    def current_word_for(self, index: int) -> Word:
        last = len(self.current_words) - 1
        return self.current_words[min(self.ranges[index].start, last) if index < len(self.ranges) else last]


def with_comments(
    turns: Sequence[Turn],
    features: Set[Feature],
    sent: Version,
    returned: Version,
    pseudonym_map: PseudonymMap,
) -> list[Turn]:
    """Adds the returned version's new comments, skipping those that the export already had."""
    known = {(remark.text, remark.author) for remark in sent.remarks}
    remarks = [remark for remark in returned.remarks if (remark.text, remark.author) not in known]
    if not remarks or not (locator := _WordLocator(turns, features, returned.words)).current_words:
        return list(turns)

    def comment_pieces(remark: Remark) -> Iterator[tuple[int, Comment]]:
        """Yields each turn that the remark covers, with the piece of the comment that lies in that turn."""
        returned_words, (head, tail) = returned.words[remark.words.start : remark.words.stop], remark.margins
        ranges = locator.ranges[remark.words.start : remark.words.stop]
        within = locator.current_words[ranges[0].start : ranges[-1].stop] if ranges else []
        words = within or [locator.current_word_for(remark.words.start)]
        is_exact = returned_words and (words[0].text, words[-1].text) == (
            returned_words[0].text,
            returned_words[-1].text,
        )
        for turn, group in groupby(words, lambda word: word.turn):
            covered = list(group)
            start = covered[0].start + (head if is_exact and turn == words[0].turn else 0)
            end = covered[-1].end - (tail if is_exact and turn == words[-1].turn else 0)
            start, end = locator.shown_turn(turn).source_range(start, max(end, start + 1))
            yield turn, Comment(start, end, pseudonym_map.with_real_names(remark.text), remark.author)

    comments: defaultdict[int, list[Comment]] = defaultdict(list)
    for remark in remarks:
        for number, comment in comment_pieces(remark):
            if not has_comment(turns[number], comment):
                comments[number].append(comment)
    return [
        locator.shown_turn(number).with_changes((), comments[number]) if number in comments else turn
        for number, turn in enumerate(turns)
    ]


def has_comment(turn: Turn, comment: Comment) -> bool:
    """Whether the turn already has this comment on the same words, as after an earlier merge."""
    start = 0
    for block in turn.blocks:
        for existing in block.comments:
            overlaps = start + existing.start <= comment.end and comment.start <= start + existing.end
            if overlaps and (existing.text, existing.author) == (comment.text, comment.author):
                return True
        start += len(block.text)
    return False


def with_revised_headings(turns: Sequence[Turn], comparison: Comparison) -> list[Turn]:
    """Gives each turn whose headings were changed in Word the new headings, as a revision."""
    sent, returned, result = comparison.sent, comparison.returned, list(turns)
    if not (sent.headings or returned.headings):
        return result
    if not (locator := _WordLocator(turns, comparison.features, returned.words)).current_words:
        return result

    def by_turn(headings: Iterable[tuple[int, Heading]]) -> defaultdict[int, list[Heading]]:
        found: defaultdict[int, list[Heading]] = defaultdict(list)
        for index, heading in headings:
            found[locator.current_word_for(index).turn].append(heading)
        return found

    def is_same_heading(exported: Heading, current: Heading) -> bool:
        has_same_text = exported.text == current.text or comparison.pseudonym_map.learn(
            exported.text, current.text
        )
        return bool(has_same_text) and exported.level == current.level

    moved = ((corresponding_index(comparison.sent_to_returned, at), it) for at, it in sent.headings)
    old, new = by_turn(moved), by_turn(returned.headings)
    first_words = {locator.current_word_for(at).turn: at for at in reversed(range(len(returned.words)))}
    turns_with_words = {word.turn for word in locator.current_words}
    for number in sorted({*old, *new}):
        if old[number] == new[number]:
            continue
        author = comparison.author_of_change_above(first_words.get(number, 0))
        # Also search the preceding turns whose words are all deleted, since they may hold the heading.
        start = max((at + 1 for at in turns_with_words if at < number), default=0)
        for at in range(start, number + 1):
            current = list(turns[at].headings)
            deleted = Counter(old[number]) - Counter(new[number])
            headings = [it for it in current if not any(is_same_heading(other, it) for other in deleted)]
            for place, heading in enumerate(new[number] if at == number else ()):
                if heading not in old[number] and not any(is_same_heading(heading, it) for it in current):
                    text = comparison.pseudonym_map.with_real_names(heading.text)
                    headings.insert(place, replace(heading, text=text))
            if headings != current:
                result[at] = revise_turn(turns[at], author, headings=tuple(headings))
    return result


def with_headings(transcript: Transcript, marked: Version) -> Transcript:
    """Puts the headings of a file that is being opened above their words, splitting turns where needed."""
    turns = transcript.turns
    if not marked.headings or not (locator := _WordLocator(turns, frozenset(), marked.words)).current_words:
        return transcript
    pieces = [[turn] for turn in turns]
    for index, heading in marked.headings:
        word = locator.current_word_for(index)
        start = locator.shown_turn(word.turn).source_range(word.start, word.end)[0] if word.start else 0
        last = pieces[word.turn].pop()
        offset = max(start - (len(turns[word.turn].text) - len(last.text)), 0)
        pieces[word.turn] += with_heading([last], position_at_offset((0, 0), last.blocks, offset), heading)
    return replace(transcript, turns=tuple(piece for turn_pieces in pieces for piece in turn_pieces))
