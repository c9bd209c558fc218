"""What must hold after any run of edits and decisions, on any text.

Each law is tried on the documents of so many seeds. For a long run, set STET_LAW_SEEDS=20000.
"""

import os
import re
from collections import Counter
from functools import wraps
from itertools import pairwise, product
from pathlib import Path

from engine.formats.projects.project import Project, encode_project, parse_project
from engine.transcript import blocks, review
from engine.transcript.change import Change
from engine.transcript.editing.edits import edit
from engine.transcript.editing.search import replace_matches
from engine.transcript.features import ALL_FEATURES, Feature
from engine.transcript.fitting import drop_what_does_not_fit
from engine.transcript.model import Block, Position
from engine.transcript.places import end_of_turn
from engine.transcript.revisions import with_revisions_decided
from engine.transcript.suggestion import State
from engine.transcript.view import render, shown_text, suggestions_in_effect
from tests.engine.transcript import generators as some
from tests.engine.transcript.marked import exported, shown

SEEDS = range(int(os.environ.get("STET_LAW_SEEDS", "300")))


def law(check):
    """Makes a test of a check that takes a document and a source of chance."""

    @wraps(check, assigned=("__module__", "__name__", "__doc__"))
    def test():
        for seed in SEEDS:
            try:
                check(*some.used_document(seed))
            except Exception as error:
                error.add_note(f"With seed {seed}")
                raise

    del test.__wrapped__  # Or pytest would look for fixtures by the names of the check's parameters.
    return test


def assert_sound(doc):
    for _, _, block in doc.blocks():
        assert drop_what_does_not_fit(block) == block
        assert all(
            a.end <= b.start for (_, a), (_, b) in pairwise(suggestions_in_effect(block, ALL_FEATURES))
        )
        assert all(word.start < word.end and word.begins <= word.ends for word in block.words)
        assert all(a.end <= b.start for a, b in pairwise(block.words))
        assert all(a.start < b.start for a, b in pairwise(block.cues))
        assert all(cue.ends is None or cue.begins <= cue.ends for cue in block.cues)
        assert shown_text(block, doc.features) == render(block, doc.features, keep_struck=True).text
    assert all(None in (turn.begins, turn.ends) or turn.begins <= turn.ends for turn in doc.turns)
    assert doc.tally.stops(doc.features) == len(some.all_stops(doc))


def assert_reopens(doc):
    project, path = Project(doc.transcript, doc.transcript, None, doc.features), Path("a.stet")
    pieces, notice = encode_project(project, path)
    assert (parse_project(b"".join(pieces), path), notice) == (project, None)


def on_page(doc, position):
    """The offset of a position in the text of `shown`."""
    earlier = (len(doc.view(t, b).text) for t, b, _ in doc.blocks() if (t, b) < position[:2])
    return sum(earlier) + position[0] + position[2]


def spans_on_page(doc):
    for turn, index, _ in doc.blocks():
        start = on_page(doc, (turn, index, 0))
        for span in doc.view(turn, index).spans:
            yield start + span.start, start + span.end, span


def following_letters(doc, start, end, text):
    """Where an edit may change a letter's case: at the next word, if it meets a mark or a removal."""
    page, spans = shown(doc), list(spans_on_page(doc))
    causes = [
        high
        for low, high, span in spans
        if low <= end and start <= high
        if span.suggestion.is_mark or span.suggestion.is_removal
    ]
    struck = {offset for low, high, span in spans if span.struck for offset in range(low, high)}
    speaker_at = [doc.turns[page.count("|", 0, offset)].speaker for offset in range(len(page) + 1)]
    allowed = set()
    for cause in causes + [end] * (text in tuple(".,?")):
        # Whether "(ha)" is still an aside depends on the edits so far, so the word after it may follow too.
        for match in re.compile(r"[^\W_]").finditer(page, cause):
            if speaker_at[at := match.start()] == speaker_at[cause]:
                allowed.add(at)
                if at not in struck and not re.search(r"\([^)\n|]*$", page[:at]):
                    break
    return allowed


def wordings_met(doc, edits):
    """For each pending replacement that an edit reaches into: where its old words lie, and its new ones."""
    for (start, seam, old), (_, end, new) in pairwise(spans_on_page(doc)):
        is_pair = old.struck and old.suggestion is new.suggestion
        if is_pair and any(low < end and start < high and (text or low < high) for low, high, text in edits):
            yield range(start, seam), range(seam - old.suggestion.feature.rewords, end)


def assert_edited(doc, change, edits):
    """Applying the change makes these edits on the page, and no other but to a following capital.

    Of a replacement that they reach into, one wording goes and the other stays.
    """
    before, free = shown(doc), {offset for one in edits for offset in following_letters(doc, *one)}
    choices = list(product(*wordings_met(doc, edits)))
    doc.apply(change)
    page = shown(doc)

    def expected(gone, loses):
        letters = [[(letter, at in free)] for at, letter in enumerate(before)] + [[]]
        for at in (at for part in gone for at in part):
            letters[at] = []
        for start, end, text in reversed(edits):
            is_lost = loses and any(part.start <= start < end <= part.stop for part in gone)
            letters[start:end] = [[(letter, False) for letter in text if not is_lost]]
        return "".join(
            letter.swapcase() if is_free and page[at : at + 1] != letter else letter
            for at, (letter, is_free) in enumerate(pair for part in letters for pair in part)
        )

    # Replace All may have a match in the wording that goes.
    assert page in [expected(gone, loses) for gone in choices for loses in {False, len(edits) > 1}]
    assert_sound(doc)


@law
def test_the_page_after_an_edit_is_the_page_before_with_that_edit_made(doc, chance):
    for _ in range(3):
        (start, end), text = some.some_range(chance, doc), chance.choice(some.TYPED)
        change = edit(doc, start, end, text)
        brings_signs = change.label == "Choose Mark" and doc.conventions(start.turn).code in ("es", "fr")
        if change.label != "Join Turns" and not brings_signs:
            assert_edited(doc, change, [(on_page(doc, start), on_page(doc, end), text)])
    assert_reopens(doc)


@law
def test_replacing_all_replaces_each_match_and_nothing_else(doc, chance):
    matches, text = some.some_matches(chance, doc), chance.choice(some.TYPED)
    edits = [(on_page(doc, match.start), on_page(doc, match.end), text) for match in matches]
    assert_edited(doc, replace_matches(doc, matches, text), edits)
    assert_reopens(doc)


@law
def test_moving_the_boundaries_of_turns_keeps_every_letter_comment_and_word_time(doc, chance):
    def contents():
        every = [block for _, _, block in doc.blocks()]
        return (
            Counter(filter(str.isalnum, exported(doc))),
            sorted(item.text for block in every for item in block.comments),
            sorted((word.begins, word.ends) for block in every for word in block.words),
        )

    before = contents()
    doc.apply(some.some_regrouping(chance, doc))
    assert contents() == before
    assert_sound(doc)


@law
def test_cutting_a_turn_into_blocks_changes_nothing_on_the_page(doc, chance):
    padding = Block("x" * (blocks.BLOCK_LIMIT - chance.randrange(20)))
    long = blocks.join((padding, doc.block(0, 0)))
    pieces = blocks.cut_long_block(long)
    assert "".join(render(piece).text for piece in pieces) == render(long).text


@law
def test_word_times_and_cues_stay_in_order_through_edits(doc, chance):
    def in_order():
        return [
            all(a.begins <= b.begins + 1e-9 for a, b in pairwise(times))
            for whole in [blocks.join(block for _, _, block in doc.blocks())]
            for times in (whole.words, whole.cues)
        ]

    for _ in range(4):
        # Merging turns moves a "yeah" after the sentence that it interrupted.
        if in_order() == [True, True] and (change := some.some_change(chance, doc)).label != "Merge Turns":
            doc.apply(change)
            assert in_order() == [True, True]


@law
def test_whatever_is_done_saves_and_reopens_and_undo_inverts_it(doc, chance):
    while doc.next_undo:
        doc.undo()
    source = doc.transcript
    changed = False
    for _ in range(8):
        doc.apply(change := some.some_change(chance, doc))
        changed |= bool(change)
        assert_sound(doc)
    assert_reopens(doc)
    result = doc.transcript
    while doc.next_undo:
        doc.undo()
    assert doc.transcript == source
    assert_sound(doc)
    while changed and doc.next_redo:
        doc.redo()
    assert doc.transcript == result


@law
def test_accepting_all_shows_what_accepting_a_selection_of_everything_does(doc, chance):
    everything = Position(0, 0, 0), end_of_turn(doc.turns, len(doc.turns) - 1)
    changes = (
        review.decide_all(doc, State.ACCEPTED),
        review.decide_all(doc, State.ACCEPTED, within=everything),
    )
    pages = []
    for change in changes:
        doc.apply(change)
        pages.append(shown(doc))
        doc.apply(change.inverted())
    assert pages[0] == pages[1]


@law
def test_rejecting_everything_gives_back_the_opened_text(doc, chance):
    doc.apply(with_revisions_decided(doc, Change("Undo Splits", ()), State.REJECTED))
    source = "|".join(turn.text for turn in doc.turns)
    for _ in range(4):
        doc.apply(some.some_decision(chance, doc))
    doc.apply(review.revert(doc))
    assert exported(doc) == source


def test_the_generators_put_every_kind_of_thing_under_an_edit():
    """A law says nothing of what its edits never meet."""
    reached = set()
    for seed in range(1000):
        doc, chance = some.used_document(seed)
        for _ in range(3):
            reached |= set(met_by_edit(doc, *some.some_range(chance, doc)))
    wanted = {
        *product(ALL_FEATURES, State),
        *(("switched off", feature) for feature in ALL_FEATURES),
        *product(["masked"], [True, False], [State.PENDING, State.ACCEPTED]),
        *product(
            ["caused by"], [Feature.PERIODS, Feature.QUESTIONS, Feature.DISFLUENCIES, Feature.CRUTCHES], State
        ),
        *product(["under"], [Feature.CRUTCHES], [Feature.DISFLUENCIES, Feature.WORDS, Feature.NUMBERS]),
        *product(["under"], [Feature.WORDS], [Feature.CAPITALS, Feature.COMMAS, Feature.SPACES]),
        *("comments", "words", "cues", "block boundary", "turn boundary"),
    }
    assert wanted - reached == set()


def met_by_edit(doc, start, end):
    if start[:2] != end[:2]:
        yield "block boundary" if start[0] == end[0] else "turn boundary"
        return
    block, low, high = doc.block(*start[:2]), doc.source_position(start)[2], doc.source_position(end)[2]
    for kind in ("comments", "words", "cues"):
        if any(low <= item.start <= high for item in getattr(block, kind)):
            yield kind
    for item in block.suggestions:
        if item.start <= high and low <= item.end:
            yield item.feature, item.state
            yield "caused by", item.cause, item.state
            if item.state is State.PENDING and item.feature not in doc.features:
                yield "switched off", item.feature
            others = (other for other in block.suggestions if other is not item)
            if not item.replaces_words:
                continue
            for other in (other for other in others if other.order > item.order and item.masks(other)):
                yield "masked", item.takes_gap_before, item.state
                yield "under", item.feature, other.feature
