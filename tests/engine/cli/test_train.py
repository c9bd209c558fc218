"""`stet train`, run for seconds. What it learns in that time depends on the machine, so little is asked."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file, save_file

from engine.models.hub import download
from engine.models.weights import load_adapter, load_tagger
from engine.restore.catalogue import ROBERTA_BASE
from engine.restore.folders import EngineFolder
from engine.restore.grammar.tagger import GrammarTagger
from engine.restore.inputs.roberta_pieces import RobertaPieces
from engine.restore.request import Request
from engine.text.inflections import Form
from engine.text.marks import Mark
from engine.training.examples.labels import read_labels
from engine.transcript.features import ALL_FEATURES
from engine.workflow.loading import load_engine
from tests.engine.cli.terminal import ROOT, in_process
from tests.engine.restore.restoring import as_transcript, bare, text_of
from tests.engine.training.material import german, house_style, swedish, write_corpus

STORED = ROOT / "tests" / "engine" / "training" / "engine-version-1"
IN_CHECKOUT = {**os.environ, "PYTHONPATH": str(ROOT)}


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
    done = in_process(tmp_path, "train", "adapt", "--corpora", "finished", "-o", "mine")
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
    assert in_process(tmp_path, "restore", "-", "--engine", "mine", piped=b"x").returncode == 2
    done = in_process(tmp_path, *arguments, "--resume")
    before, after = held_out(done, "all marks")
    assert after > max(before, 95)
    assert b"spaces:" not in done.stderr
    assert restored_by(tmp_path / "mine", bare(german(6, seed=1))) == german(6, seed=1)
    assert b"has finished" in in_process(tmp_path, *arguments, "--resume").stderr


def test_a_record_and_some_transcripts_add_a_language_to_those_of_fast(tmp_path):
    transcripts(tmp_path, swedish(500))
    (tmp_path / "sv.toml").write_text('name = "Swedish"\ncode = "sv"\nfillers = ["öh"]\n', encoding="utf-8")
    done = in_process(
        tmp_path, "train", "scratch", "--corpora", "finished", "-o", "mine", "--record", "sv.toml"
    )
    assert done.returncode == 0, done.stderr.decode()
    english = "Where did you go? We went to Paris with my sister."
    polish = "C: mieszkam tutaj od dziesięciu lat razem z rodziną"
    (tmp_path / "talk.txt").write_text(
        f"{polish}\nA: {bare(english)}\nB: {bare(swedish(6, seed=1))} öh", encoding="utf-8"
    )
    done = in_process(tmp_path, "restore", "talk.txt", "--engine", "mine", "--preset", "clean")
    assert done.stdout.decode().split("\n\n") == [polish, f"A: {english}", f"B: {swedish(6, seed=1)}\n"]


@pytest.mark.parametrize("version", [1, 2])
def test_an_engine_stored_in_each_version_still_restores(tmp_path, version):
    folder = shutil.copytree(STORED, tmp_path / "mine")
    shutil.copytree(STORED.with_name(f"engine-version-{version}"), folder, dirs_exist_ok=True)
    assert json.loads((folder / "engine.json").read_text())["stet_engine"] == version
    assert restored_by(folder, "warum sucht lena den zug wir wissen dass emil das haus mag") == (
        "Warum sucht Lena den Zug? Wir wissen, dass Emil das Haus mag."
    )


def trained(tmp_path, arguments, minutes=0.02):
    """The folder that the recipe makes of a small corpus."""
    documents = [[{"speaker": "Ana", "text": house_style(110, seed)}] for seed in range(3)]
    write_corpus(tmp_path / "corpora/train/minutes.jsonl.xz", documents)
    write_corpus(
        tmp_path / "corpora/languages/train/de-talk.jsonl.xz", [[{"speaker": "", "text": german(300)}]]
    )
    stumbling = {"text": "Um, we we agree.", "labels": [["hesit"], ["reparandum"], [], []]}
    write_corpus(tmp_path / "corpora/disfluency/ami-train.jsonl.xz", [[stumbling] * 50])
    done = in_process(
        tmp_path, "train", *arguments.split(), "--corpora", "corpora", "-o", "new", "--minutes", str(minutes)
    )
    assert done.returncode == 0, done.stderr.decode()
    assert not (tmp_path / "new" / "unfinished").exists()
    return tmp_path / "new"


def weights_moved(old, new, name):
    """The largest change to any weight that is stored as a float."""
    old, new = (load_file(folder / f"{name}.safetensors") for folder in (old, new))
    return max(float((new[key] - old[key]).abs().max()) for key in old if old[key].is_floating_point())


@pytest.mark.model
def test_the_gru_recipe_learns_the_corpus_from_nothing(tmp_path):
    # It ends after twenty passes over so small a corpus, whatever the machine's speed.
    folder = trained(tmp_path, "gru", minutes=10)
    assert load_engine(str(folder), "cpu").engine.features == ALL_FEATURES
    assert restored_by(folder, bare(house_style(4, seed=9))) == house_style(4, seed=9)


@pytest.mark.model
def test_a_new_adapter_learns_where_sentences_end(tmp_path):
    base, words = download(ROBERTA_BASE), house_style(4, seed=9).split()
    adapter = load_adapter(trained(tmp_path, "transformer"), "adapter", base)
    inputs = torch.from_numpy(RobertaPieces(base).table([bare(word) for word in words]))
    odds = adapter(inputs[None])["mark"][0].log_softmax(-1)[:, Mark.PERIOD]
    ends = torch.tensor([word.endswith(".") for word in words])
    assert odds[ends].mean() > odds[~ends].mean()


@pytest.mark.model
def test_the_grammar_recipe_makes_the_files_that_restore_reads(tmp_path):
    write_corpus(tmp_path / "corpora/train/senedd.jsonl.xz", [[{"speaker": "Ana", "text": house_style(110)}]])
    tagger = GrammarTagger(trained(tmp_path, "grammar"), download(ROBERTA_BASE), torch.device("cpu"))
    assert tagger.inflections.inflect("approve", Form.PAST) == "approved"


@pytest.mark.parametrize(("recipe", "tagger"), [("gru", "words"), ("attention", "attention")])
def test_a_gru_engine_is_trained_further_and_keeps_what_it_knew(tmp_path, recipe, tagger):
    folder = trained(tmp_path, f"{recipe} --from {recipe}")
    assert 0 < weights_moved(EngineFolder.of("gru").path, folder, tagger) < 0.05
    assert restored_by(folder, "where did you go we went to paris") == "Where did you go? We went to Paris."


def test_a_gru_engine_grows_deeper_and_keeps_what_it_knew(tmp_path):
    folder = trained(tmp_path, "gru --from gru --layers 6")
    assert len(load_tagger(folder, "words").grus) == 6
    assert restored_by(folder, "where did you go we went to paris") == "Where did you go? We went to Paris."


@pytest.mark.parametrize(
    ("recipe", "cause"), [("gru", "can only grow"), ("attention", "is for the recipe gru")]
)
def test_a_depth_that_cannot_be_had_is_refused(tmp_path, recipe, cause):
    write_corpus(tmp_path / "train/minutes.jsonl.xz", [[{"speaker": "Ana", "text": house_style(5)}]])
    done = in_process(tmp_path, "train", recipe, *"--from gru --layers 2 --corpora . -o new".split())
    assert (done.returncode, cause in done.stderr.decode(), (tmp_path / "new").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("name", "tagger"), [("gru", "words"), pytest.param("transformer", "adapter", marks=pytest.mark.model)]
)
def test_an_average_lies_a_third_of_the_way_to_the_other_engine(tmp_path, name, tagger):
    other = shutil.copytree(bundled := EngineFolder.of(name).path, tmp_path / "earlier")
    weights = load_file(bundled / f"{tagger}.safetensors")
    moved = weights | {"heads.mark.bias": weights["heads.mark.bias"] + 0.3}
    save_file(moved, other / f"{tagger}.safetensors")
    mean = trained(tmp_path, f"average --from {name} --with earlier")
    assert weights_moved(bundled, mean, tagger) == pytest.approx(0.1, abs=0.005)
    assert restored_by(mean, "where did you go we went to paris") == "Where did you go? We went to Paris."


@pytest.mark.parametrize(
    "engines",
    ["--with multilingual", "--with best", "--from best --with gru", "--from best --with transformer"],
)
def test_unlike_engines_are_not_averaged(tmp_path, engines):
    done = in_process(tmp_path, *f"train average {engines} --corpora . -o other".split())
    assert (done.returncode, b"can't be averaged" in done.stderr) == (2, True)


def test_the_tagger_for_other_languages_is_trained_further(tmp_path):
    folder = trained(tmp_path, "multilingual --from multilingual")
    assert 0 < weights_moved(EngineFolder.of("multilingual").path, folder, "words") < 0.05
    said = "Wir wissen, dass Emil das Haus mag."
    assert restored_by(folder, bare(said)) == said


@pytest.mark.model
def test_a_teachers_labels_are_kept_and_then_serve_with_no_teacher(tmp_path):
    trained(tmp_path, "distil --from transformer --labels kept").rename(tmp_path / "first")
    labels = {path: path.read_bytes() for path in (tmp_path / "kept").iterdir()}
    folder = trained(tmp_path, "distil --from first --labels kept")
    assert labels and labels == {path: path.read_bytes() for path in (tmp_path / "kept").iterdir()}
    assert 0 < weights_moved(tmp_path / "first", folder, "words") < 0.05
    assert restored_by(folder, "where did you go we went to paris") == "Where did you go? We went to Paris."


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("distil --teacher gru", "a teacher has to be transformer or best"),
        ("attention --teacher best", "--teacher is for the recipe distil"),
        ("gru --from gru --labels kept", "--labels is for the recipe distil"),
    ],
)
def test_a_teacher_that_cannot_be_used_is_refused(tmp_path, arguments, cause):
    done = in_process(tmp_path, "train", *arguments.split(), *"--corpora . -o new".split())
    assert (done.returncode, cause in done.stderr.decode(), (tmp_path / "new").exists()) == (2, True, False)


@pytest.mark.model
def test_an_adapter_leaves_labels_for_a_pupil_as_it_trains(tmp_path):
    # It needs several steps, since a batch of single sentences leaves no labels.
    trained(tmp_path, "transformer --from transformer --labels kept", minutes=0.4)
    lessons = read_labels(tmp_path / "kept")
    is_read = lessons.mark >= 0
    assert (lessons.probabilities.argmax(axis=-1) == lessons.mark)[is_read].mean() > 0.8
    assert (lessons.probabilities[lessons.mark == Mark.PERIOD][:, Mark.PERIOD] > 0.5).mean() > 0.5
    done = in_process(tmp_path, *"train transformer --labels kept --corpora corpora -o other".split())
    assert (done.returncode, b"--labels needs --from" in done.stderr) == (2, True)


def test_a_run_is_resumed_in_another_place_without_the_engine_that_it_started_from(tmp_path):
    (here := tmp_path / "here").mkdir()
    transcripts(here, german(500))
    shutil.copytree(STORED, here / "earlier")
    arguments = "train scratch --corpora finished -o mine --from earlier".split()
    with subprocess.Popen([sys.executable, "-m", "engine.cli", *arguments], cwd=here, env=IN_CHECKOUT) as run:
        while run.poll() is None and not (here / "mine/unfinished/checkpoints/spaces.safetensors").exists():
            time.sleep(0.05)
        run.kill()
    shutil.rmtree(here / "earlier")
    there = here.rename(tmp_path / "there")
    before, after = held_out(in_process(there, *arguments, "--resume"), "all marks")
    assert after > max(before, 95)
    assert EngineFolder.of(there / "mine").manifest.language == "German"
    assert 0 < weights_moved(STORED, there / "mine", "words") < 0.5


@pytest.mark.model
def test_an_adapter_is_trained_further_from_the_weights_that_it_has(tmp_path):
    folder = trained(tmp_path, "transformer --from transformer", minutes=0.001)
    assert 0 < weights_moved(EngineFolder.of("transformer").path, folder, "adapter") < 0.002


@pytest.mark.parametrize(
    ("recipe", "earlier", "cause"),
    [
        ("best", "transformer", "the recipe best needs best, or a folder"),
        ("transformer", STORED, "needs transformer, or a folder"),
        ("transformer", "Accurate", "needs transformer, or a folder"),
        ("scratch", "best", "needs gru, or a folder"),
        ("paper", "gru", "needs a folder trained as paper"),
    ],
)
def test_an_engine_that_does_not_suit_the_recipe_is_refused(tmp_path, recipe, earlier, cause):
    done = in_process(tmp_path, "train", recipe, "--corpora", ".", "-o", "new", "--from", earlier)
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
    done = in_process(tmp_path, "train", recipe, "--corpora", "finished", "-o", "mine")
    assert done.returncode == 2
    assert cause in done.stderr.decode().splitlines()[-1]
    assert not (tmp_path / "mine").exists()
