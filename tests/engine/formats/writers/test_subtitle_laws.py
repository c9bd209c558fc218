"""Subtitles are fit to publish, whatever is said, in whichever language, and at whatever pace."""

import random
import re
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

import pytest

from engine.transcript.blocks import make_turn
from engine.transcript.model import Cue, TimedWord, Transcript
from tests.engine.formats.examples import exported
from tests.engine.formats.readers.opened import opened
from tests.engine.formats.writers.laws import cue_times, spoken

PHRASES = {
    "en": "the harbour|an oar|a lighthouse|Mr. Hale|Dr. Varga|President Lund|The ferry",
    "de": "der Hafen|eine Fähre|zum Leuchtturm|Dr. Hale|Frau Varga|Herr Lund",
    "es": "el puerto|una barca|los remos|Sr. Hale|doña Varga|¿La marea",
    "fr": "le port|une barque|des rames|M. Hale|Mme Varga|madame Lund",
    "it": "il porto|una barca|gli ormeggi|della nave|dott. Hale|signora Varga",
    "nl": "de haven|het veer|een roeispaan|dhr. Hale|mevrouw Varga",
    "pt": "o porto|uma barca|os remos|pela costa|Sr. Hale|dona Varga",
}
OTHER_WORDS = ["to", "we", "up", "17", "rowed", "later,", "home.", "extraordinarily", "slowly", "why?"]
NAMES = ["Ann", "Bo Lund", "Ines Varga"]


class Shown(NamedTuple):
    begins: int
    ends: int
    name: str | None
    lines: list[str]
    speech: list[str]
    """The lines without the name."""
    turn: int


def conversation(seed, language):
    """Turns timed by word, by a recogniser's long segments, or only as a whole, some of which overlap."""
    chance, now, turns = random.Random(seed), 0.0, []
    for _ in range(chance.randint(2, 5)):
        parts = chance.choices(PHRASES[language].split("|") + OTHER_WORDS, k=chance.choice((1, 2, 9, 40)))
        text, words = " ".join(parts), []
        now = max(now + chance.choice((0, 0.5, -0.6)), 0)
        for word in re.finditer(r"\S+", text):
            words.append(TimedWord(*word.span(), now, now + 0.3))
            now += chance.choice((0.3,) * 8 + (0.2, 1.5, 9))
        segments = [words[at : at + 25] for at in range(0, len(words), 25)]
        cues = [Cue(part[0].start, part[0].begins, part[-1].ends) for part in segments]
        times = chance.choice(({"words": words}, {"cues": cues}, {}))
        turns.append(make_turn(text, chance.choice(NAMES), words[0].begins, words[-1].ends, **times))
    return Transcript(tuple(turns), language=language)


def shown(transcript, content):
    owners = (index for index, turn in enumerate(transcript.turns) for _ in turn.text.split())
    found = []
    for times, cue in zip(cue_times(content.encode()), content.strip().split("\n\n"), strict=True):
        lines = cue.split("\n")[2:]
        name, _, first = lines[0].rpartition(":")
        speech = [line for line in (first.strip(), *lines[1:]) if line]
        (turn,) = {next(owners) for _ in " ".join(speech).split()}
        found.append(Shown(*times, name or None, lines, speech, turn))
    return found


@cache
def cases(language):
    found = []
    for seed in range(20):
        transcript, length = conversation(seed, language), (32, 42, 60)[seed % 3]
        content = exported(transcript, "srt", line_length=length)
        found.append((transcript, length, content, shown(transcript, content)))
    return found


in_each_language = pytest.mark.parametrize("language", PHRASES)


@in_each_language
def test_a_cue_has_two_lines_of_the_chosen_length_and_lasts_seven_seconds_at_most(language):
    for _, length, _, cues in cases(language):
        assert all(len(cue.lines) <= 2 and max(map(len, cue.lines)) <= length for cue in cues)
        assert all(cue.ends - cue.begins <= 7001 for cue in cues)


@in_each_language
def test_no_line_or_cue_ends_with_a_title_or_an_article(language):
    leading = {phrase.split()[0] for phrase in PHRASES[language].split("|")}
    for *_, cues in cases(language):
        assert not leading & {line.split()[-1] for cue in cues for line in cue.speech}


@in_each_language
def test_no_cue_is_one_small_word_unless_that_is_the_whole_turn_or_sentence(language):
    for transcript, _, _, cues in cases(language):
        for cue in cues:
            if re.fullmatch(r"\w{1,3}", text := " ".join(cue.speech)):
                assert text == transcript.turns[cue.turn].text


@in_each_language
def test_a_name_stands_only_where_the_speaker_changes_and_stet_reads_the_speakers_back(language):
    for transcript, _, content, cues in cases(language):
        for speaker, run in groupby(cues, key=lambda cue: transcript.turns[cue.turn].speaker):
            first, *rest = (cue.name for cue in run)
            assert first == speaker and not any(rest)
        assert spoken(opened(content)) == spoken(transcript)


@in_each_language
def test_a_speakers_cues_never_overlap(language):
    for transcript, _, _, cues in cases(language):
        for name in NAMES:
            own = [cue for cue in cues if transcript.turns[cue.turn].speaker == name]
            assert all(one.ends <= other.begins for one, other in pairwise(own))


@pytest.mark.parametrize("extension", ["srt", "vtt"])
def test_subtitles_can_do_without_names(extension):
    transcript = conversation(1, "en")
    content = exported(transcript, extension, no_speakers=True)
    assert not any(name in content for name in NAMES)
    assert spoken(opened(content)) == [("", word) for _, word in spoken(transcript)]


def test_opened_subtitles_keep_their_cues_unless_a_line_length_is_chosen():
    turn = make_turn("We rowed out to the island at dawn.", cues=[Cue(0, 1, 3.5), Cue(20, 3, 5)])
    kept = exported(Transcript((turn,)), "srt")
    assert (kept.splitlines()[2::4], cue_times(kept.encode())) == (
        ["We rowed out to the", "island at dawn."],
        [(1000, 3000), (3000, 5000)],
    )
    assert "the island" in exported(Transcript((turn,)), "srt", line_length=24)


def test_a_recognisers_long_segments_are_cut_within_their_own_times():
    text = "We rowed out early, before the wind had risen. " * 3
    turn = make_turn(text + "It rained.", cues=[Cue(0, 1, 10), Cue(len(text), 10, 12)])
    content = exported(Transcript((turn,)), "srt")
    times = cue_times(content.encode())
    assert (len(times), times[0][0], times[-1]) == (4, 1000, (10000, 12000))


def test_an_answer_between_long_silences_keeps_its_own_time():
    words = [TimedWord(0, 3, 1, 1.5), TimedWord(4, 6, 20, 20.2), TimedWord(7, 12, 20.2, 21)]
    content = exported(Transcript((make_turn("No. We left.", words=words),)), "srt")
    assert cue_times(content.encode()) == [(1000, 1500), (20000, 21000)]
