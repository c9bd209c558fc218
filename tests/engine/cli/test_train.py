"""`stet train`, run for seconds. What it learns in that time depends on the machine, so little is asked."""

import json
import re
import subprocess
import sys
import time

import pytest
from safetensors.torch import load_file

from engine.restore.engines import engine_folder, load_engine
from engine.restore.request import Request
from engine.transcript.suggestion import ALL_FEATURES, Feature
from tests.engine.cli.terminal import ROOT, stet
from tests.engine.restore.restoring import as_transcript, bare, text_of
from tests.engine.training.material import german, house_style, write_corpus

STORED = ROOT / "tests" / "engine" / "training" / "engine-version-1"


def transcripts(tmp_path, text):
    (tmp_path / "finished").mkdir()
    (tmp_path / "finished" / "a.txt").write_text(text, encoding="utf-8")


def restored_by(folder, text):
    return text_of(load_engine(str(folder), "cpu").restore(as_transcript(text), Request()))


def held_out(done, name):
    assert done.returncode == 0, done.stderr.decode()
    return map(float, re.search(rf"{name} +([\d.]+) +([\d.]+)", done.stdout.decode()).groups())


def test_adapting_learns_a_house_style_and_reports_the_gain(tmp_path):
    transcripts(tmp_path, house_style(400))
    (tmp_path / "finished" / "raw.txt").write_text(bare(house_style(9)))
    done = stet(tmp_path, "train", "adapt", "--corpora", "finished", "-o", "mine")
    before, after = held_out(done, "capital")
    assert after > max(before, 95)
    assert b"raw.txt: it has hardly any punctuation" in done.stderr
    assert restored_by(tmp_path / "mine", bare(house_style(3, seed=1))) == house_style(3, seed=1)


def test_another_language_is_learnt_from_nothing_though_the_run_is_killed(tmp_path):
    transcripts(tmp_path, german(500))
    arguments = [
        "train",
        "scratch",
        "--corpora",
        tmp_path / "finished",
        "-o",
        tmp_path / "mine",
        "--language",
        "German",
    ]
    with subprocess.Popen([sys.executable, "-m", "engine.cli", *arguments], cwd=ROOT) as run:
        while (
            run.poll() is None and not (tmp_path / "mine/unfinished/checkpoints/spaces.safetensors").exists()
        ):
            time.sleep(0.05)
        run.kill()
    assert stet(tmp_path, "restore", "-", "--engine", "mine", piped=b"x").returncode == 2
    done = stet(tmp_path, *arguments, "--resume")
    before, after = held_out(done, "all marks")
    assert after > max(before, 95)
    assert b"spaces:" not in done.stderr
    assert restored_by(tmp_path / "mine", bare(german(6, seed=1))) == german(6, seed=1)
    assert b"has finished" in stet(tmp_path, *arguments, "--resume").stderr


def test_an_engine_stored_as_version_1_still_restores():
    assert json.loads((STORED / "engine.json").read_text())["stet_engine"] == 1
    assert restored_by(STORED, "warum sucht lena den zug wir wissen dass emil das haus mag") == (
        "Warum sucht Lena den Zug? Wir wissen, dass Emil das Haus mag."
    )


@pytest.mark.parametrize("recipe", ["gru", "attention", "transformer", "distil"])
def test_each_recipe_makes_a_whole_engine_from_corpora(tmp_path, recipe):
    documents = [[{"speaker": "Ana", "text": house_style(60, seed)}] for seed in range(3)]
    write_corpus(tmp_path / "corpora/train/minutes.jsonl.xz", documents)
    stumbling = {"text": "Um, we we agree.", "labels": [["hesit"], ["reparandum"], [], []]}
    write_corpus(tmp_path / "corpora/disfluency/ami-train.jsonl.xz", [[stumbling] * 50])
    done = stet(tmp_path, "train", recipe, "--corpora", "corpora", "-o", "new", "--minutes", "0.02")
    assert done.returncode == 0, done.stderr.decode()
    assert not (tmp_path / "new" / "unfinished").exists()
    engine = load_engine(str(tmp_path / "new"), "cpu")
    assert engine.features == ALL_FEATURES
    restored = engine.restore(as_transcript("we agree"), Request({Feature.PERIODS}))
    assert text_of(restored).replace(". ", " ") == "we agree."


def test_an_adapter_is_trained_further_from_the_weights_that_it_has(tmp_path):
    write_corpus(tmp_path / "corpora/train/minutes.jsonl.xz", [[{"text": house_style(60)}]])
    arguments = "train transformer --corpora corpora -o new --minutes 0.001 --from transformer"
    done = stet(tmp_path, *arguments.split())
    assert done.returncode == 0, done.stderr.decode()
    old, new = (
        load_file(folder / "adapter.safetensors")
        for folder in (engine_folder("transformer"), tmp_path / "new")
    )
    assert 0 < max(float((new[name] - old[name]).abs().max()) for name in old) < 0.002


@pytest.mark.parametrize(
    ("recipe", "earlier", "cause"),
    [
        ("best", "transformer", "the recipe best needs best, or a folder"),
        ("transformer", "agreement", "needs transformer, or a folder"),
        ("transformer", STORED, "needs transformer, or a folder"),
        ("transformer", "Accurate", "needs transformer, or a folder"),
        ("scratch", "gru", "is for the recipes transformer, best and distil"),
        ("distil", "attention", "needs transformer or best"),
    ],
)
def test_an_engine_that_does_not_suit_the_recipe_is_refused(tmp_path, recipe, earlier, cause):
    done = stet(tmp_path, "train", recipe, "--corpora", ".", "-o", "new", "--from", earlier)
    assert done.returncode == 2
    assert cause in done.stderr.decode()
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("recipe", "text", "cause"),
    [
        ("adapt", "", "no transcripts to learn from"),
        ("adapt", house_style(5), "training needs at least 2,000"),
        ("scratch", bare(house_style(400)), "no punctuated transcripts"),
        ("gru", house_style(5), "use the recipe adapt or scratch"),
    ],
    ids=["empty", "tiny", "unpunctuated", "no corpora"],
)
def test_unfit_material_gets_a_clear_message(tmp_path, recipe, text, cause):
    transcripts(tmp_path, text)
    done = stet(tmp_path, "train", recipe, "--corpora", "finished", "-o", "mine")
    assert done.returncode == 2
    assert cause in done.stderr.decode().splitlines()[-1]
    assert not (tmp_path / "mine").exists()
