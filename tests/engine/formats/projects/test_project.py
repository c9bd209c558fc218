import json
import os
import random
import signal
import time
from itertools import cycle
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import StetError
from engine.formats.projects.encoder import Encoder
from engine.formats.projects.project import (
    ChangedOnDisk,
    Project,
    encode_project,
    load_project,
    parse_project,
    save_project,
)
from engine.transcript.blocks import make_turn
from engine.transcript.features import Feature
from engine.transcript.model import Block, Comment, Cue, TimedWord, Transcript, Turn
from engine.transcript.suggestion import State, Suggestion
from tests.engine.cli.terminal import stet
from tests.engine.formats.examples import INTERVIEW, reviewed, said
from tests.engine.formats.mutations import mutants
from tests.engine.formats.project_fuzzing import stored_samples

FIXTURE = Path(__file__).resolve().parents[1] / "fixtures" / "version-1.stet"


def project_bytes(project, path, encoder=None):
    return b"".join(encode_project(project, path, encoder)[0])


def test_a_project_of_version_1_opens_with_everything_in_it():
    suggestions = (
        Suggestion(Feature.CAPITALS, 0, "i", "I", 0.99, State.ACCEPTED, cause=Feature.PERIODS),
        Suggestion(Feature.DISFLUENCIES, 9, " um", "", 0.6, State.REJECTED, takes_gap_before=True),
        Suggestion(Feature.PERIODS, 12, "", ".", 0.9, before_name=True),
    )
    anchors = (TimedWord(3, 9, 1.2, 2.0),), (Cue(0, 1.0, None),), (Comment(3, 9, "Or reigned?"),)
    project, _ = load_project(FIXTURE)
    assert project == Project(
        Transcript(
            (Turn("Ann", (Block("it rained um", suggestions, *anchors),), 1.0, 2.5),), "A call", ("Bo",)
        ),
        said("it raind um"),
        FIXTURE.parent / "sound" / "call.mp3",
        {Feature.PERIODS, Feature.CAPITALS},
    )
    assert json.loads(project_bytes(project, FIXTURE)) == json.loads(FIXTURE.read_bytes()) | {
        "stet_project": 3
    }


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(reviewed(), max_size=3), st.text(), st.frozensets(st.sampled_from(Feature)))
def test_a_saved_project_opens_as_it_was(turns, text, features):
    project = Project(
        Transcript(tuple(turns), text, (text,)), Transcript((make_turn(text + "\ud83d"),)), None, features
    )
    assert parse_project(project_bytes(project, FIXTURE), FIXTURE) == project


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(reviewed(), min_size=2, max_size=4))
def test_what_earlier_saves_remember_never_changes_a_later_one(turns):
    encoder = Encoder()
    for kept in (turns, turns[1:], turns[::-1], turns * 2):
        project = Project(Transcript(tuple(kept)), Transcript(tuple(turns)))
        assert parse_project(project_bytes(project, FIXTURE, encoder), FIXTURE) == project


def test_the_recording_is_found_after_the_folder_moves(tmp_path):
    (tmp_path / "old/work").mkdir(parents=True)
    save_project(Project(INTERVIEW, INTERVIEW, tmp_path / "old/call.mp3"), tmp_path / "old/work/a.stet")
    (tmp_path / "old").rename(tmp_path / "new")
    assert load_project(tmp_path / "new/work/a.stet")[0].audio == tmp_path / "new/call.mp3"


def test_a_project_from_a_newer_stet_is_refused_by_name():
    with pytest.raises(StetError, match=r"a\.stet: saved by a newer Stet \(project version 99"):
        parse_project(b'{"stet_project": 99, "all": "different"}', Path("a.stet"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"}]}]}}", b"", "cut off"),
        (b'"Ann"', b"[" * 100_000, "not valid JSON"),
        (b'"it rained um"', b"7", r"Expected `str`.*turns\[0\].blocks\[0\].text"),
        (b"call.mp3", b"\\u0000", '"audio" is not a path'),
        pytest.param(
            *(b"call.mp3", b"\\ud800", '"audio" is not a path'),
            marks=pytest.mark.skipif(os.name == "nt", reason="On Windows it is a path"),
        ),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_damaged_project_says_what_is_wrong(old, new, cause):
    with pytest.raises(StetError, match=f"a.stet: the project is damaged: .*{cause}"):
        parse_project(FIXTURE.read_bytes().replace(old, new), Path("a.stet"))


@pytest.mark.parametrize(
    ("old", "new", "what"),
    [
        (b'"original": "i"', b'"original": "a"', "1 suggestion"),
        (b'"rejected"', b'"lost"', "1 suggestion"),
        (b'"end": 9, "begins"', b'"end": 99, "begins"', "1 time"),
        (b"2.5", b"NaN", "1 time"),
        (b"1.2", b"9" * 400, "1 time"),
        (b'"rejected"', b'"\\ud800"', "1 suggestion"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_project_with_a_damaged_entry_opens_without_it_and_says_so(old, new, what):
    project = parse_project(FIXTURE.read_bytes().replace(old, new), FIXTURE)
    assert project.transcript.turns[0].text == "it rained um"
    assert f"left out {what} that" in project.notice


def test_a_project_that_the_first_release_saved_with_misfits_gives_back_every_typed_word(tmp_path):
    """It was saved after typing beside two accepted removals, and that release then refused to open it."""
    misfit = FIXTURE.with_name("misfit-suggestion.stet")
    piped, batch = stet(tmp_path, "convert", misfit), stet(tmp_path, "convert", misfit, "-o", "out/")
    speech = [line.partition(": ")[2] for line in piped.stdout.decode().splitlines() if line]
    assert speech == ["Whe sailed at dawn with Ingrid.", "and then?", "We came home. Soaked"]
    for done in (piped, batch):
        assert done.returncode == 0
        assert b".stet: all the text is kept, but Stet left out 2 suggestions" in done.stderr


def test_a_save_keeps_all_the_text_and_comments_whatever_no_longer_fits(tmp_path):
    sound = Suggestion(Feature.CAPITALS, 0, "we", "We", 0.9)
    broken = Block(
        "we rowed",
        (sound, Suggestion(Feature.COMMAS, 1, "", ",", 0.9), Suggestion(Feature.CAPITALS, 3, "x", "X", 0.9)),
        (TimedWord(0, 2, float("nan"), 1),),
        (Cue(50, 1, 2),),
        (Comment(3, 40, "Or rode?"),),
    )
    project = Project(Transcript((Turn("Ann", (broken,), float("inf")),)), INTERVIEW)
    encoder = Encoder()
    for _ in range(2):
        saved = save_project(project, tmp_path / "a.stet", encoder=encoder)
        assert "left out 2 suggestions and 3 times" in saved.notice
    opened, _ = load_project(tmp_path / "a.stet")
    mended = Block("we rowed", (sound,), comments=(Comment(0, 8, "Or rode?"),))
    assert (opened.transcript.turns, opened.notice) == ((Turn("Ann", (mended,)),), None)


@pytest.mark.parametrize("text", ["w" * 600, "船" * 200], ids=["characters", "bytes"])
def test_a_project_too_large_to_open_is_never_written(tmp_path, monkeypatch, text):
    monkeypatch.setattr("engine.formats.projects.project.SIZE_LIMIT", 1000)
    path, small = tmp_path / "a.stet", Project(said("hello"), said("hello"))
    save_project(small, path)
    with pytest.raises(StetError, match=r"a\.stet: can't be saved: .* MB at most"):
        save_project(Project(said(text), said(text)), path)
    assert (list(tmp_path.iterdir()), load_project(path)[0]) == ([path], small)


@pytest.mark.parametrize(("name", "sample", "check"), stored_samples(), ids=lambda value: str(value)[:20])
def test_a_mutated_project_or_recovery_copy_works_or_is_refused_in_one_line(tmp_path, name, sample, check):
    assert {check(data, tmp_path) for data in mutants(sample, 25, name)} == {True, False}


def test_a_file_that_another_program_changed_is_overwritten_only_on_purpose(tmp_path):
    path, project = tmp_path / "a.stet", Project(INTERVIEW, INTERVIEW)
    known = save_project(project, path, save_project(project, path).fingerprint).fingerprint
    path.write_text("someone else's work")
    with pytest.raises(ChangedOnDisk, match="another program"):
        save_project(project, path, known)
    assert path.read_text() == "someone else's work"
    save_project(project, path)
    assert load_project(path) == (project, known)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_hundred_kills_in_mid_save_damage_no_project(tmp_path):
    path, chance = tmp_path / "a.stet", random.Random(1)
    versions = [Project(said(word * 20_000), INTERVIEW) for word in ("one ", "another ")]
    save_project(versions[0], path)
    kills_in_mid_save = 0
    for _ in range(3000):
        ready, started = os.pipe()
        if (child := os.fork()) == 0:
            try:
                for version in cycle(versions):
                    save_project(version, path)
                    os.write(started, b".")
            finally:
                os._exit(1)
        os.close(started)
        os.read(ready, 1)
        time.sleep(chance.uniform(0, 0.005))
        os.kill(child, signal.SIGKILL)
        assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
        os.close(ready)
        assert load_project(path)[0] in versions
        # A draft is left only by a kill that came while the file was being written.
        for draft in tmp_path.glob(".stet-*"):
            draft.unlink()
            kills_in_mid_save += 1
        if kills_in_mid_save == 100:
            break
    assert kills_in_mid_save == 100
