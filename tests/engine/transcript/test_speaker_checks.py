"""The checks that diarization makes, and what settling them changes. The embeddings here are made up."""

import random

import numpy as np
import pytest

from engine.audio.diarization.labelling import find_speakers, relabel_guessed_turns
from engine.errors import StetError
from engine.formats.projects.project import Project, load_project, save_project
from engine.transcript.checking import Order, confirm_as_shown, next_check_stop, stop_for_check
from engine.transcript.checks import LIKELY_RISK
from engine.transcript.document import Document
from engine.transcript.editing.speaker_count import change_speaker_count
from engine.transcript.editing.speakers import rename_speaker, settle_speaker_check
from tests.engine.audio.made_up_voices import (
    JUST_ONE,
    JUST_TWO,
    a_word_a_second,
    alike_voices,
    seconds_by,
    talk,
)
from tests.engine.audio.sounds import word_speakers
from tests.engine.transcript.generators import used_document

TEXT, PEOPLE = talk(6)
TWO = [f"Speaker {person + 1}" for person in PEOPLE]
ONE = ["Speaker 1"] * len(PEOPLE)


def labelled(similarity, number=None):
    return Document(find_speakers(TEXT, alike_voices(PEOPLE, similarity), number))


def count_checks(document):
    return [
        stop_for_check(document, turn, index, check)
        for turn, index, block in document.blocks()
        for check in block.checks
        if check.voices
    ]


@pytest.mark.parametrize(("similarity", "shown", "other"), [(JUST_ONE, ONE, TWO), (JUST_TWO, TWO, ONE)])
def test_a_doubtful_count_is_the_first_check_and_the_other_answer_relabels_every_turn(
    similarity, shown, other
):
    document = labelled(similarity)
    assert word_speakers(document.transcript) == shown
    stop = next_check_stop(document, None, Order.WORST_FIRST, LIKELY_RISK)
    assert [stop] == count_checks(document)
    samples = stop.check.voices.first_sample, stop.check.voices.second_sample
    assert [set(PEOPLE[int(begins) : int(ends) + 1]) for begins, ends in samples] in ([{0}, {1}], [{1}, {0}])
    document.apply(change_speaker_count(document, stop))
    names = word_speakers(document.transcript)
    assert [names.index(name) for name in names] == [other.index(name) for name in other]
    assert not count_checks(document)


@pytest.mark.parametrize(("similarity", "number"), [(0.1, None), (1.0, None), (JUST_ONE, 2), (JUST_TWO, 1)])
def test_a_count_that_is_plain_or_was_given_is_not_asked_about(similarity, number):
    assert not count_checks(labelled(similarity, number))


def test_a_merge_keeps_the_name_that_the_user_gave():
    for named in "Speaker 1", "Speaker 2":
        document = labelled(JUST_TWO)
        document.apply(rename_speaker(document, named, "Ana"))
        document.apply(change_speaker_count(document, *count_checks(document)))
        assert set(word_speakers(document.transcript)) == {"Ana"}


def test_the_question_outlasts_relabelling_and_saving_and_is_gone_once_answered(tmp_path):
    voices = alike_voices(PEOPLE, JUST_ONE)
    document = Document(relabel_guessed_turns(labelled(JUST_ONE).transcript, voices))
    document.apply(confirm_as_shown(document, *count_checks(document)))
    assert not count_checks(Document(relabel_guessed_turns(document.transcript, voices)))
    for transcript in labelled(JUST_ONE).transcript, document.transcript:
        save_project(Project(transcript, TEXT), tmp_path / "a.stet")
        assert load_project(tmp_path / "a.stet")[0].transcript.turns == transcript.turns


def states(transcript):
    """Each word's speaker, whether that speaker is settled, and whether the word lies under a check."""
    return [
        (turn.speaker, turn.is_speaker_confirmed_at((word.begins + word.ends) / 2), is_checked)
        for turn in transcript.turns
        for block in turn.blocks
        for word in block.words
        for is_checked in [any(check.start <= word.start < check.end for check in block.checks)]
    ]


def test_settling_a_check_changes_only_its_passage_and_relabelling_never_undoes_it():
    settled = 0
    for seed in range(40):
        chance = random.Random(seed)
        text = a_word_a_second(" ".join(chance.choice(["so", "we", "went."]) for _ in range(40)))
        voices = seconds_by(
            [person for _ in range(40) for person in [chance.randrange(3)] * chance.randint(1, 5)][:40]
        )
        document = Document(find_speakers(text, voices, 3))
        while stop := next_check_stop(document, None, Order.READING, 0):
            block, speaker = document.block(stop.turn, stop.block), f"Speaker {chance.randint(1, 3)}"
            expected = states(document.transcript)
            for word in block.words:
                if stop.check.start <= word.start < stop.check.end:
                    expected[int(word.begins)] = speaker, True, False
            document.apply(settle_speaker_check(document, stop, speaker))
            assert states(document.transcript) == expected, seed
            settled += 1
        for again in relabel_guessed_turns, find_speakers:
            after = states(again(document.transcript, voices))
            assert all(
                new == old for old, new in zip(states(document.transcript), after, strict=True) if old[1]
            )
    assert settled > 100


def test_changing_the_count_keeps_every_word_whatever_the_state_of_the_review(monkeypatch):
    monkeypatch.setattr("engine.audio.diarization.clustering._LEAST_COUNT_RISK", 0)

    def letters(document):
        return "".join("".join(turn.text.split()) for turn in document.turns)

    changed = 0
    for seed in range(150):
        document, chance = used_document(seed)
        people = np.repeat([chance.randrange(2) for _ in range(30)], 2).tolist()
        try:
            found = find_speakers(
                document.transcript,
                alike_voices(people, chance.choice([JUST_ONE, JUST_TWO])),
                everywhere=True,
            )
        except StetError:
            continue
        for stop in count_checks(Document(found)):
            answered = Document(found)
            answered.apply(change_speaker_count(answered, stop))
            assert letters(answered) == letters(document), seed
            changed += 1
    assert changed > 5
