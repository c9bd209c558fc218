"""Placing another version's comments and headings in a transcript that has taken its edits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cache
from itertools import groupby

from engine.transcript.editing.headings import with_heading
from engine.transcript.features import Feature
from engine.transcript.merging.placing import ShownTurn
from engine.transcript.merging.stand_ins import StandIns
from engine.transcript.merging.versions import Remark, Version, Word, counterparts, words_of
from engine.transcript.model import Comment, Heading, Turn
from engine.transcript.places import position_at_offset


def with_notes(
    turns: Sequence[Turn], features: Set[Feature], sent: Version, returned: Version, stand_ins: StandIns
) -> tuple[Turn, ...]:
    """Adds the comments and headings that were not sent, and takes out the headings that didn't come back."""
    known = {(remark.text, remark.author) for remark in sent.remarks}
    remarks = [remark for remark in returned.remarks if (remark.text, remark.author) not in known]
    old, new = ({heading for _, heading in version.headings} for version in (sent, returned))
    ours = words_of(turns, features) if remarks or old != new else []
    if not ours:
        return tuple(turns)
    places = counterparts(returned.words, ours)

    @cache
    def shown(turn: int) -> ShownTurn:
        return ShownTurn(turns[turn], features)

    def word_for(index: int) -> Word:
        return ours[min(places[index].start, len(ours) - 1) if index < len(places) else -1]

    def real(heading: Heading) -> Heading:
        return replace(heading, text=stand_ins.with_real_names(heading.text))

    def comment_pieces(remark: Remark) -> Iterator[tuple[int, Comment]]:
        """Yields each turn that the remark covers, with the piece of the comment that lies in that turn."""
        theirs, (head, tail) = returned.words[remark.words.start : remark.words.stop], remark.margins
        within = ours[places[remark.words[0]].start : places[remark.words[-1]].stop] if theirs else []
        words = within or [word_for(remark.words.start)]
        is_exact = theirs and (words[0].text, words[-1].text) == (theirs[0].text, theirs[-1].text)
        for turn, group in groupby(words, lambda word: word.turn):
            covered = list(group)
            start = covered[0].start + (head if is_exact and turn == words[0].turn else 0)
            end = covered[-1].end - (tail if is_exact and turn == words[-1].turn else 0)
            start, end = shown(turn).own_range(start, max(end, start + 1))
            yield turn, Comment(start, end, stand_ins.with_real_names(remark.text), remark.author)

    comments: defaultdict[int, list[Comment]] = defaultdict(list)
    for remark in remarks:
        for number, comment in comment_pieces(remark):
            if not has_comment(turns[number], comment):
                comments[number].append(comment)
    headings: defaultdict[int, list[tuple[int, Heading]]] = defaultdict(list)
    for index, heading in returned.headings:
        word = word_for(index)
        if heading not in old and real(heading) not in turns[word.turn].headings:
            start = shown(word.turn).own_range(word.start, word.end)[0] if word.start else 0
            headings[word.turn].append((start, real(heading)))

    gone = {real(heading) for heading in old - new}
    order = {real(heading): number for number, (_, heading) in enumerate(returned.headings)}
    result: list[Turn] = []
    for number, turn in enumerate(turns):
        if number in comments:
            turn = shown(number).with_changes((), comments[number])
        if not gone.isdisjoint(turn.headings):
            turn = replace(turn, headings=tuple(item for item in turn.headings if item not in gone))
        first, *rest = _with_headings(turn, headings[number])
        if headings[number]:
            first = replace(
                first, headings=tuple(sorted(first.headings, key=lambda item: order.get(item, -1)))
            )
        result += (first, *rest)
    return tuple(result)


def has_comment(turn: Turn, comment: Comment) -> bool:
    """Whether an earlier merge has put this comment on the same words."""
    start = 0
    for block in turn.blocks:
        for own in block.comments:
            is_there = start + own.start <= comment.end and comment.start <= start + own.end
            if is_there and (own.text, own.author) == (comment.text, comment.author):
                return True
        start += len(block.text)
    return False


def _with_headings(turn: Turn, headings: Sequence[tuple[int, Heading]]) -> list[Turn]:
    """Splits the turn at each heading's offset. They come in reading order."""
    turns, length = [turn], len(turn.text)
    for start, heading in headings:
        offset = max(start - (length - len(turns[-1].text)), 0)
        turns[-1:] = with_heading(turns[-1:], position_at_offset((0, 0), turns[-1].blocks, offset), heading)
    return turns
