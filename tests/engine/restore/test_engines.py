"""The engines beside the default one, with the real roberta-base and the shipped adapter."""

import json
import shutil

import numpy as np
import pytest

from engine.errors import StetError
from engine.models.hub import download
from engine.restore.catalogue import ROBERTA_BASE
from engine.restore.decode.marks import combine_opinions
from engine.restore.folders import EngineFolder
from engine.restore.manifest import Head, roberta_manifest
from engine.text.marks import Mark
from engine.workflow.loading import load_engine
from tests.engine.cli.terminal import stet
from tests.engine.restore.restoring import TALK, bare, restore, restored, suggestions_of

NONE, COMMA, PERIOD, QUESTION = Mark


@pytest.mark.model
def test_words_of_many_pieces_do_not_overflow_robertas_window():
    given = "methylprednisolone oxcarbazepine <s> 𝔘𝔫𝔦 " * 70
    assert bare(restored(given, "transformer")).split() == given.split()


@pytest.mark.model
def test_agreement_puts_a_mark_only_where_both_do():
    def places(name):
        return {
            item.start
            for item in suggestions_of(restore(bare(TALK) + " well so yes i mean no", name))
            if item.is_mark
        }

    assert places("agreement") == places("attention") & places("transformer")


@pytest.mark.parametrize(
    ("given", "transformer", "attention", "likelier_end", "expected"),
    [
        (NONE, COMMA, COMMA, PERIOD, COMMA),
        (NONE, PERIOD, NONE, PERIOD, NONE),
        (NONE, NONE, QUESTION, PERIOD, NONE),
        (NONE, PERIOD, COMMA, PERIOD, PERIOD),
        (NONE, COMMA, PERIOD, QUESTION, QUESTION),
        (NONE, QUESTION, PERIOD, QUESTION, QUESTION),
        (NONE, PERIOD, QUESTION, PERIOD, PERIOD),
        (PERIOD, NONE, PERIOD, PERIOD, PERIOD),
        (PERIOD, NONE, NONE, PERIOD, NONE),
    ],
)
def test_the_rule_of_agreement(given, transformer, attention, likelier_end, expected):
    assert combine_opinions(*np.array([[given], [transformer], [attention], [likelier_end]])) == expected


def test_an_adapter_stored_as_version_1_keeps_its_blend(tmp_path):
    folder = shutil.copytree(EngineFolder.of("transformer").path, tmp_path / "mine")
    blend = {"mark": {"roberta": 0.8, "gru": 0.25}, "case": {"roberta": 0.6, "gru": 0.45}}
    manifest = {"kind": "transformer", "stages": ["adapter"], "base": ROBERTA_BASE.repository, "blend": blend}
    (folder / "engine.json").write_text(json.dumps({"stet_engine": 1, **manifest}))
    expected = roberta_manifest(
        ROBERTA_BASE.repository, {Head.MARK: 0.8, Head.CASE: 0.6}, {Head.MARK: 0.25, Head.CASE: 0.45}
    )
    assert EngineFolder.of(folder).manifest == expected


def test_an_attention_engine_stored_as_version_1_restores_as_the_bundled_one(tmp_path):
    folder = shutil.copytree(EngineFolder.of("gru").path, tmp_path / "mine")
    manifest = {"kind": "gru", "stages": ["spaces", "words", "disfluencies"], "words": "attention"}
    manifest |= {"stet_engine": 1, "language": "English", "script": "Latin"}
    (folder / "engine.json").write_text(json.dumps(manifest))
    assert restore(bare(TALK), str(folder)) == restore(bare(TALK), "attention") != restore(bare(TALK))


@pytest.mark.model
def test_a_picked_folder_serves_with_no_cache_and_no_network(tmp_path):
    offline = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    command = ("restore", "-", "--engine", "transformer")
    done = stet(tmp_path, *command, "--base", download(ROBERTA_BASE), piped=b"where did you go", **offline)
    # Under Wine with no screen, onnxruntime says that it can't list the graphics cards.
    complaints = done.stderr.replace(b"Failed to create DXGI factory.\n", b"")
    assert (done.returncode, done.stdout, complaints) == (0, b"Where did you go?\n", b"")
    done = stet(tmp_path, *command, piped=b"where did you go", **offline)
    assert done.returncode == 2
    assert b"(500 MB)" in done.stderr and b"could not be downloaded" in done.stderr


@pytest.mark.model
def test_a_folder_with_another_model_is_refused(tmp_path):
    with pytest.raises(StetError, match=r"config\.json is missing"):
        load_engine("transformer", "cpu", tmp_path)
    with pytest.raises(StetError, match="is not that of FacebookAI/roberta-large"):
        load_engine("best", "cpu", download(ROBERTA_BASE))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("words.safetensors", None, "incomplete"),
        ("words.safetensors", b"\x00" * 64, "damaged"),
        ("lexicon.tsv.xz", b"text", "damaged"),
        ("engine.json", b"[", "damaged"),
        ("engine.json", json.dumps({"stet_engine": 3}).encode(), "a newer Stet"),
        ("engine.json", b'{"stet_engine": 2, "decoder": "words", "scorers": []}', "damaged"),
        ("engine.json", None, "no such engine"),
    ],
)
def test_a_broken_engine_folder_is_named_with_the_cause(tmp_path, name, content, message):
    folder = shutil.copytree(EngineFolder.of("gru").path, tmp_path / "mine")
    (folder / name).unlink()
    if content:
        (folder / name).write_bytes(content)
    with pytest.raises(StetError, match=f"mine: .*{message}"):
        load_engine(str(folder), "cpu")
