"""The paper's model: what its stages read, and Stet's promises when every stage says yes to everything."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PySide6.QtWidgets import QFileDialog

from engine.models.predictor import Predictor
from engine.models.recurrence import run_unidirectional
from engine.models.tagger import Tagger, TaggerConfig
from engine.models.weights import load_tagger, save_tagger
from engine.paper.letters import FEATURES, ROWS, Letters
from engine.paper.orders import ORDERS
from engine.paper.stage import HEAD, Stage, stages_of
from engine.paper.stage_training import train_paper
from engine.restore.folders import EngineFolder
from engine.restore.manifest import PaperManifest, write_manifest
from engine.restore.request import Request
from engine.training.run import TrainingRun
from engine.transcript.blocks import make_turn
from engine.transcript.features import Feature
from engine.transcript.model import Transcript
from engine.transcript.suggestion import State
from engine.transcript.view import render
from engine.workflow.loading import load_engine
from tests.engine.evaluation.little_brown import write_brown


def tagger():
    torch.manual_seed(0)
    return Tagger(TaggerConfig(ROWS, 4, 4, 1, {HEAD: 2}, plain=True)).eval()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, eager = tmp_path_factory.mktemp("eager"), tagger()
    eager.heads[HEAD].bias.data = torch.tensor([-9.0, 9.0])
    for stage in stages_of(ORDERS[3]):
        save_tagger(eager, folder, stage.name)
    write_manifest(folder, PaperManifest(order=ORDERS[3]))
    return folder


@pytest.fixture(scope="module")
def engine(folder):
    return load_engine(str(folder), "cpu")


def restored(engine, text, **request):
    return engine.restore(Transcript((make_turn(text),)), Request(**request))


def shown(transcript):
    return "".join(render(block).text for block in transcript.turns[0].blocks)


def test_letters_keep_the_four_features_and_nothing_else():
    assert Letters.of('Well-known, Ann! "Go" on\nIt is 5.').text() == "Well known, Ann. Go on\nIt is 5."
    assert Letters.of("So, Ann.\nGo on").stripped().text() == "soann\ngoon"


@pytest.mark.parametrize("stage", {stage: 0 for order in ORDERS.values() for stage in stages_of(order)})
def test_a_stage_reads_the_earlier_features_and_no_others(stage):
    letters = Letters.of("So, Ann left. We go.\nIt is.")
    rows = letters.bigrams(stage.feature, stage.earlier).rows
    for feature in FEATURES:
        without = replace(letters, has={**letters.has, feature: np.zeros_like(letters.last)})
        same = np.array_equal(rows, without.bigrams(stage.feature, stage.earlier).rows)
        assert same == (feature not in stage.earlier)


def test_a_paragraph_is_read_alike_alone_among_others_and_in_pieces():
    stage, long = Stage(Feature.SPACES, frozenset()), "sowherewerewe" * 200

    def chances(text):
        found = np.zeros(len((letters := Letters.of(text)).last), np.float32)
        list(stage.predict(letters, Predictor({stage.name: tagger()}, torch.device("cpu")), found))
        return found

    together = chances(f"{long}\nwentaway")
    assert together[-8:] == pytest.approx(chances("wentaway"), abs=1e-5)
    assert together[1300:2500] == pytest.approx(together[1300 - 13 * 80 : 2500 - 13 * 80], abs=1e-4)


def test_the_training_pass_has_the_gradients_of_torchs_own():
    torch.manual_seed(0)
    gru, states = torch.nn.GRU(5, 4, 3), torch.randn(7, 2, 5)
    ours, theirs = (
        torch.autograd.grad(read.square().sum(), list(gru.parameters()))
        for read in (run_unidirectional(gru, states), gru(states)[0])
    )
    assert all(torch.allclose(*pair, atol=1e-5) for pair in zip(ours, theirs, strict=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("we go", "We. Go."),
        ("ab12", "A. B. 12."),
        ("We left, Ann.", "We. Left, Ann."),
        ("ßa b", "ßa. B."),
    ],
)
def test_a_stage_has_a_say_only_where_a_change_can_be_right(engine, text, expected):
    assert shown(restored(engine, text)) == expected


def test_numbers_addresses_annotations_and_other_scripts_pass_through(engine):
    kept = ["1,000.50", "ann@example.org", "https://example.org/a", "[ann laughs]", "你好"]
    output = shown(restored(engine, " and ".join(kept)))
    assert [word for word in kept if word in output] == kept


def test_a_glossarys_term_is_whole_and_cased_as_listed(engine):
    assert "iPhone" in shown(restored(engine, "myiphoneis", glossary=("iPhone",)))


def test_a_glossarys_term_does_not_span_a_period(engine):
    assert "YORK" in shown(restored(engine, "new york", glossary=("New YORK",)))
    assert shown(restored(engine, "new. york", glossary=("New YORK",))) == "New. York."


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.text(max_size=6) | st.sampled_from(["so", " ", "we", ".", "\n", "İ", "e\u0301"])).map("".join)
)
@example("")
def test_no_text_has_its_words_altered_or_a_rejection_undone(engine, text):
    def letters(text):
        return "".join(character for character in text.casefold() if character not in " .,")

    done = restored(engine, text)
    assert letters(shown(done)) == letters(text)
    blocks = tuple(
        replace(block, suggestions=tuple(replace(item, state=State.REJECTED) for item in block.suggestions))
        for block in done.turns[0].blocks
    )
    rejected = Transcript((replace(done.turns[0], blocks=blocks),))
    assert shown(rejected) == text
    again = engine.restore(rejected, Request()).turns[0].blocks
    assert all(set(old.suggestions) <= set(new.suggestions) for old, new in zip(blocks, again, strict=True))


def test_a_murmur_gets_no_mark_or_capital_inside(engine):
    assert shown(restored(engine, "we go mm hmm")) == "We. Go. Mm hmm."


def test_its_folder_works_in_the_window(user, folder, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    user.window.commands["engine.folder"].trigger()
    user.open("we go")
    user.press("Ctrl+R")
    user.wait_for_jobs()
    assert user.sees == "We. Go."


def test_training_goes_on_from_a_finished_engine_in_its_order(folder, tmp_path):
    write_brown(tmp_path)
    start, output = EngineFolder.of(folder), tmp_path / "further"
    train_paper(tmp_path, TrainingRun(output, 0.001, False, torch.device("cpu"), lambda *_: None, start))
    assert EngineFolder.of(output).manifest == start.manifest
    for stage in stages_of(ORDERS[3]):
        before, after = (load_tagger(path, stage.name).heads[HEAD] for path in (folder, output))
        assert 0 < (after.weight - before.weight).abs().max() < 0.5
