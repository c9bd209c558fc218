import json
import lzma

import pytest

from engine.errors import StetError
from engine.evaluation.references import read_reference
from engine.evaluation.stripping import StripOptions, strip_reference
from engine.paper.brown import brown_reference, join_clean_tokens, read_brown
from engine.transcript.blocks import make_turn
from engine.transcript.model import Transcript
from tests.engine.evaluation.little_brown import write_brown


def stripped(text, **how):
    sample = strip_reference(Transcript((make_turn(text),)), StripOptions(**how))
    return sample.given.turns[0].text, sample.expected


@pytest.mark.parametrize(
    ("reference", "given", "expected"),
    [
        ("Wait: it rained! Did it; yes?", "wait it rained did it yes", "Wait, it rained. Did it. yes?"),
        ("We left—sadly -- and - well", "we left sadly and well", "We left, sadly, and, well"),
        ("Well... maybe… No.", "well maybe no", "Well, maybe. No."),
        ('She said, "Go." [Ann laughs] (Why?)', "she said go why", "She said, Go. Why?"),
        ("Mr. Li paid $1,000.50, or 5%.", "mr. li paid $1,000.50 or 5%", "Mr. Li paid $1,000.50, or 5%."),
        ("On Jan. 5, approx. six came.", "on jan. 5 approx. six came", "On Jan. 5, approx. six came."),
        ("The U.S. team, etc., won", "the u.s. team etc. won", "The U.S. team, etc., won"),
        (
            "Plan B. 'Cause the dogs' wh- bowl",
            "plan b 'cause the dogs' wh- bowl",
            "Plan B. 'Cause the dogs' wh- bowl",
        ),
    ],
)
def test_marks_become_their_classes_and_words_keep_their_own_signs(reference, given, expected):
    assert stripped(reference) == (given, expected)


def test_stripping_everything_drops_spaces_hyphens_and_apostrophes():
    assert stripped("It's well-known, Ann.", everything=True) == ("itswellknownann", "It's well known, Ann.")


def test_turns_and_times_reach_the_engine_only_when_kept(tmp_path):
    turns = [
        {"speaker": "A", "text": '"Well, yes."', "times": [[0, 0.4], [0.9, 1.2]]},
        {"speaker": "B", "text": "Oh? Good.", "times": [[None, None], [2, 2.5]]},
    ]
    (tmp_path / "talk.jsonl.xz").write_bytes(lzma.compress(json.dumps({"id": "1", "turns": turns}).encode()))
    reference = read_reference(tmp_path / "talk.jsonl.xz")
    assert reference.name == "talk"
    assert strip_reference(reference.documents[0], StripOptions()).given.turns == (
        make_turn("well yes oh good"),
    )
    kept = strip_reference(reference.documents[0], StripOptions(keep_turns=True)).given.turns
    timed = [
        (turn.speaker, turn.text[w.start : w.end], w.begins) for turn in kept for w in turn.blocks[0].words
    ]
    assert timed == [("A", "well", 0), ("A", "yes", 0.9), ("B", "good", 2)]


def test_a_subtitles_cues_stay_with_their_words(tmp_path):
    cues = "1\n00:00:01,000 --> 00:00:02,000\nWell, we drove\n\n2\n00:00:02,000 --> 00:00:03,000\nto York.\n"
    (tmp_path / "trip.srt").write_text(cues)
    (turn,) = strip_reference(
        read_reference(tmp_path / "trip.srt").documents[0], StripOptions(keep_turns=True)
    ).given.turns
    assert [(turn.text[cue.start :], cue.begins) for cue in turn.blocks[0].cues] == [
        ("well we drove to york", 1),
        ("to york", 2),
    ]


def test_brown_is_cleaned_as_the_paper_says():
    tokens = "`` Why , Mr. O'Hara ? ? '' he asked -- half-smiling ; ; café prices rose 1,000% ( sic ) , ."
    assert (
        join_clean_tokens(tokens.split())
        == "Why, Mr OHara. He asked half smiling. Cafe prices rose 1000 percent sic."
    )


def test_brown_comes_in_paragraphs_of_four_sentences_split_80_to_20(tmp_path):
    brown = read_brown(write_brown(tmp_path))
    assert (len(brown.train), len(brown.test)) == (80, 20)
    assert {paragraph.count(".") for paragraph in brown.train + brown.test} == {4}
    assert (
        tuple(turn.text for turn in brown_reference(tmp_path / "brown.tar.xz").documents[0].turns)
        == brown.test
    )


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:300]), "not an archive"),
        (lambda path: path.write_bytes(b""), "not an archive"),
        (lambda path: path.unlink(), "no such file"),
        (lambda path: write_brown(path.parent, sentences=4), "too little"),
    ],
)
def test_a_brown_that_cannot_be_used_says_why(tmp_path, damage, cause):
    damage(path := write_brown(tmp_path))
    with pytest.raises(StetError, match=f"brown.tar.xz: .*{cause}"):
        read_brown(path)
