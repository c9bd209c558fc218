from dataclasses import replace

import pytest

from engine.restore.request import RestoredBlock
from engine.text.words import TOKEN
from engine.transcript import review
from engine.transcript.blocks import join, make_turn, split_block
from engine.transcript.document import Document
from engine.transcript.editing import comments, search, speakers, turns
from engine.transcript.editing.edits import RECUT_LIMIT, edit
from engine.transcript.features import ALL_FEATURES, Feature
from engine.transcript.intake import RestoreIntake, recut_long_turns
from engine.transcript.model import Block, Cue, Position, TimedWord, Transcript, Turn, ViewPosition
from engine.transcript.suggestion import State, Suggestion, sort_one_per_slot
from engine.transcript.timing import time_at, word_spoken_at
from tests.engine.transcript.marked import document, exported, shown, transcript


def type_over(doc, start, end, text, turn=0):
    for char in text or [""]:
        doc.apply(edit(doc, ViewPosition(turn, 0, start), ViewPosition(turn, 0, end), char))
        start = end = start + 1


def timed(text, speaker=None, begins=0):
    """A word a second."""
    words = [TimedWord(*m.span(), begins + n, begins + n + 0.8) for n, m in enumerate(TOKEN.finditer(text))]
    return make_turn(text, speaker, begins, words[-1].ends, words)


@pytest.mark.parametrize(
    ("start", "end", "text", "expected", "left"),
    [
        (0, 0, "so ", "so it rained. We left", 1),
        (9, 9, " on", "it rained on. We left", 0),
        (10, 10, " Oh.", "it rained. Oh. We left", 0),
        (9, 10, "", "it rained we left", 0),
        (9, 10, "?", "it rained? We left", 0),
        (2, 10, "", "it We left", 0),
    ],
)
def test_an_edit_shifts_or_settles_a_suggestion(start, end, text, expected, left):
    doc = document("it rained{>.} {w>W^}e left")
    type_over(doc, start, end, text)
    assert (shown(doc), doc.tally.stops(doc.features)) == (expected, left)


@pytest.mark.parametrize(
    ("source", "start", "end", "text", "expected"),
    [
        ("{er >}{w>W^}e sailed", 1, 1, "h", "Whe sailed"),
        ("{er >}{w>W^}e sailed", 1, 2, "", "W sailed"),
        ("{er >}{w>W^}e sailed", 0, 0, "h", "hWe sailed"),
        ("we sailed{ er>}{>.}", 10, 10, "h", "we sailed.h"),
        ("we {er >}sailed", 3, 4, "n", "we nailed"),
    ],
)
def test_typing_beside_an_accepted_removal_changes_only_what_is_typed(source, start, end, text, expected):
    doc = document(source)
    [turn] = doc.turns
    # A removal at the end of a sentence goes with the gap before it.
    items = [replace(s, takes_gap_before=s.original.startswith(" ")) for s in turn.blocks[0].suggestions]
    doc = Document(Transcript((replace(turn, blocks=(Block(turn.text, tuple(items)),)),)), doc.features)
    doc.apply(review.decide_all(doc, State.ACCEPTED))
    type_over(doc, start, end, text)
    assert shown(doc) == expected


@pytest.mark.parametrize("source", ["well{>,} no", "well, no"])
def test_a_mark_deleted_by_hand_is_remembered_as_rejected(source):
    doc = document(source)
    type_over(doc, 4, 5, "")
    [item] = doc.block(0, 0).suggestions
    assert (shown(doc), item.feature, item.start, item.state) == (
        "well no",
        Feature.COMMAS,
        4,
        State.REJECTED,
    )


def test_deleting_a_comma_and_typing_a_period_raises_the_next_word():
    doc = document("well{>,} no")
    type_over(doc, 4, 5, "")
    type_over(doc, 4, 4, ".")
    assert shown(doc) == "well. No"


def test_a_run_of_typing_is_one_undo_step_and_a_move_starts_another():
    doc = document("a b")
    type_over(doc, 1, 1, " and then")
    type_over(doc, 0, 0, "so ")
    doc.undo()
    assert shown(doc) == "a and then b"
    doc.undo()
    assert (shown(doc), doc.revision) == ("a b", 0)


def test_a_sentence_deleted_and_retyped_keeps_its_times():
    doc = Document(Transcript((timed("so we drove to leads last week and slept"),)))
    for offset in range(30, 3, -1):
        type_over(doc, offset - 1, offset, "")
    type_over(doc, 3, 3, "We drove up to Leeds last week.")
    text = shown(doc)
    times = [time_at(doc.turns, (0, 0, text.index(word))) for word in ("We", "Leeds", "week", "slept")]
    assert times == [1, 4, 6, 8]


def test_emptying_everything_and_undoing_brings_back_words_and_times():
    source = Transcript((timed("one two", "Ann"), timed("word " * 900, "Bo", 5)))
    doc = Document(source)
    last = len(source.turns[1].blocks) - 1
    doc.apply(edit(doc, ViewPosition(0, 0, 0), ViewPosition(1, last, len(doc.block(1, last).text)), ""))
    assert shown(doc) == ""
    doc.undo()
    assert doc.transcript == source


def test_deleting_a_whole_turn_leaves_the_next_its_speaker():
    doc = document("Ann: one", "Bo: two")
    doc.apply(edit(doc, ViewPosition(0, 0, 0), ViewPosition(1, 0, 0), ""))
    assert [(turn.speaker, turn.text) for turn in doc.turns] == [("Bo", "two")]


def test_a_long_paste_is_cut_into_blocks():
    doc = document("ab")
    doc.apply(edit(doc, ViewPosition(0, 0, 1), ViewPosition(0, 0, 1), "word " * 2000))
    assert shown(doc) == "a" + "word " * 2000 + "b"
    assert max(len(block.text) for block in doc.turns[0].blocks) <= RECUT_LIMIT


def test_comments_and_cues_move_with_their_words():
    doc = Document(Transcript((make_turn("one two three", cues=[Cue(0, 0, 1), Cue(8, 5, 6)]),)))
    doc.apply(comments.add_comment(doc, Position(0, 0, 5), Position(0, 0, 5), "check"))
    type_over(doc, 3, 3, " and")
    block = doc.block(0, 0)
    [comment] = block.comments
    assert (block.text[comment.start : comment.end], block.text[block.cues[1].start :]) == ("two", "three")
    doc.apply(comments.change_comment(doc, [comments.CommentPiece(0, 0, comment)], ""))
    assert not doc.block(0, 0).comments


def test_with_cue_times_only_words_are_spread_within_their_cue():
    line = [make_turn("aaaa bbbb cccc", None, 10, 22, cues=[Cue(0, 10, 12), Cue(10, 20, 22)])]
    assert [time_at(line, (0, 0, offset)) for offset in (2, 7, 12)] == [10, 11, 20]
    assert [word_spoken_at(line, seconds)[2].start for seconds in (10.2, 11.5, 15, 21)] == [0, 5, 5, 10]
    assert word_spoken_at(line, 3) is None


def test_splitting_and_joining_keep_suggestions_and_times():
    doc = document("Ann: it rained{>.} {w>W^}e left")
    doc.apply(turns.split_turn(doc, Position(0, 0, 10)))
    assert shown(doc) == "it rained.|We left"
    doc.apply(edit(doc, ViewPosition(0, 0, 10), ViewPosition(1, 0, 0), ""))
    assert (shown(doc), doc.tally.stops(doc.features)) == ("it rained. We left", 1)


def test_a_phrase_is_given_to_another_speaker():
    doc = Document(Transcript((timed("we left oh really at six", "Ann"),)))
    doc.apply(speakers.assign_phrase_to_speaker(doc, Position(0, 0, 8), Position(0, 0, 17), "Bo"))
    expected = [("Ann", "we left", 0), ("Bo", "oh really", 2), ("Ann", "at six", 4)]
    assert [(turn.speaker, turn.text, turn.begins) for turn in doc.turns] == expected
    assert [(talk.words, round(talk.seconds, 1)) for talk in speakers.talk_times(doc)] == [(4, 3.6), (2, 1.8)]


def test_speakers_are_alternated_added_renamed_and_merged():
    doc = document("a", "b", "c")
    doc.apply(speakers.alternate_speakers(doc, 0, "Ann", "Bo"))
    doc.apply(speakers.add_speaker(doc, "Cy"))
    doc.apply(speakers.rename_speaker(doc, "Cy", "Di"))
    assert speakers.speaker_names(doc) == ("Ann", "Bo", "Di")
    doc.apply(speakers.rename_speaker(doc, "Ann", "Di"))
    assert [turn.speaker for turn in doc.turns] == ["Di", "Bo", "Di"]


def test_auto_merge_mends_a_sentence_cut_by_a_yeah():
    doc = document("Ann: We drove", "Ann: up to", "Bo: Yeah.", "Ann: Leeds.", "Bo: Why?", "Ann: Work.")
    doc.apply(turns.auto_merge(doc))
    assert shown(doc) == "We drove up to Leeds.|Yeah. Why?|Work."


def test_replacing_everywhere_is_one_undo_step():
    doc = document("{c>C}at catalog cat{>.}", "cat")
    assert len(search.find_matches(doc, search.Query("cat", match_case=True))) == 3
    doc.apply(
        search.replace_matches(doc, search.find_matches(doc, search.Query("cat", whole_word=True)), "horse")
    )
    assert shown(doc) == "horse catalog horse.|horse"
    doc.undo()
    assert shown(doc) == "Cat catalog cat.|cat"


def test_transcribed_turns_are_appended_and_aligned_times_taken():
    doc = Document(Transcript(()))
    doc.apply(turns.append_turns(doc, [make_turn("one two")]))
    type_over(doc, 0, 0, "so ")
    doc.apply(turns.copy_word_times(doc, Transcript((timed("one two", begins=5),))))
    assert (shown(doc), time_at(doc.turns, (0, 0, 8))) == ("so one two", 6)


def test_a_restores_batches_are_one_step_and_an_edited_block_is_asked_for_again():
    doc, restored = document("a", "b", "c"), transcript("a{>.}", "b{>.}", "c{>.}")
    results = [RestoredBlock(n, 0, doc.block(n, 0), restored.turns[n].blocks[0]) for n in range(3)]
    intake = RestoreIntake(doc)
    type_over(doc, 1, 1, "y x", turn=1)
    doc.apply(turns.split_turn(doc, Position(1, 0, 2)))
    intake.apply_results(results[:2])
    intake.apply_results(results[2:])
    assert (shown(doc), intake.pop_dropped_ranges()) == ("a.|by|x|c.", [((1, 0, 0), (2, 0, 1))])
    doc.undo()
    assert shown(doc) == "a|by|x|c"


def test_after_a_restore_blocks_end_at_sentences():
    [turn] = transcript("some seven words make up this sentence{>.} " * 120).turns
    [splice] = recut_long_turns(
        Transcript((replace(turn, blocks=split_block(join(turn.blocks), [1000, 2000, 3400])),))
    )
    assert all(block.text.endswith("sentence ") for block in splice.after)


def test_struck_words_are_shown_with_their_restored_spaces():
    removal, space = (
        Suggestion(Feature.DISFLUENCIES, 2, "umer", "", 0.9),
        Suggestion(Feature.SPACES, 0, "", " ", 0.9),
    )
    block = Block(
        "soumerwe", (replace(space, start=2), removal, replace(space, start=4), replace(space, start=6))
    )
    doc = Document(Transcript((Turn(None, (block,)),)), ALL_FEATURES)
    assert (shown(doc), exported(doc)) == ("so um er we", "so we")
    doc.apply(turns.split_turn(doc, doc.source_position(ViewPosition(0, 0, 6))))
    assert shown(doc) == "so um|er we"


def test_replacing_everywhere_keeps_each_words_time_and_comment():
    doc = Document(Transcript((timed("these three geese flee"),)))
    doc.apply(comments.add_comment(doc, Position(0, 0, 13), Position(0, 0, 13), "Or cheese?"))
    doc.apply(search.replace_matches(doc, search.find_matches(doc, search.Query("e")), "oo"))
    block = doc.block(0, 0)
    [comment] = block.comments
    assert [(block.text[word.start : word.end], word.begins) for word in block.words] == [
        ("thoosoo", 0), ("throooo", 1), ("goooosoo", 2), ("floooo", 3),
    ]  # fmt: skip
    assert block.text[comment.start : comment.end] == "goooosoo"


def test_deleting_across_turns_up_to_a_period_keeps_the_capital_in_the_next_block():
    first, second = transcript("Ann: we rowed", "Bo: all day{>.} {t>T^}hen slept").turns
    doc = Document(Transcript((first, replace(second, blocks=split_block(second.blocks[0], [8])))))
    doc.apply(edit(doc, ViewPosition(0, 0, 8), ViewPosition(1, 0, 7), ""))
    assert shown(doc) == "we rowed. Then slept"


def test_deleting_the_word_between_two_struck_removals_in_unspaced_text_keeps_both_spaces():
    spaces = [Suggestion(Feature.SPACES, at, "", " ", 0.9) for at in (2, 4, 7, 9)]
    first = Suggestion(Feature.DISFLUENCIES, 2, "er", "", 0.9)
    second = Suggestion(Feature.DISFLUENCIES, 7, "um", "", 0.9, takes_gap_before=True)
    block = Block("soeryesumfine", sort_one_per_slot([*spaces, first, second]))
    doc = Document(Transcript((Turn(None, (block,)),)), ALL_FEATURES)
    assert shown(doc) == "so er yes um fine"
    doc.apply(edit(doc, ViewPosition(0, 0, 6), ViewPosition(0, 0, 9), ""))
    assert shown(doc) == "so er  um fine"


def test_replace_all_skips_a_discarded_wording_even_if_that_is_its_blocks_only_match():
    doc = document("{two>2}", "a b")
    doc.apply(search.replace_matches(doc, search.find_matches(doc, search.Query(" ")), "-"))
    assert shown(doc) == "two|a-b"
