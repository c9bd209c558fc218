import json
import os
import shutil
import subprocess
import sys

import pytest

from engine.paper.stage_training import BEST_ORDER
from engine.workflow.loading import load_engine
from tests.engine.cli.terminal import ROOT, in_process, refused_without_torch
from tests.engine.evaluation.little_brown import write_brown

SMALL = "--corpora . --batch 8 --embedding 12 --layers 1 --window 24 --device cpu".split()
ORDERS = ["experiment", "orders", *SMALL, *"--hidden 16 --rate 0.03 --steps 150 --order 3".split()]
BOTH = [*ORDERS, "--order", "commas, periods, spaces, casing"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    write_brown(folder := tmp_path_factory.mktemp("orders"))
    done = in_process(folder, *BOTH, "-o", "out")
    assert done.returncode == 0, done.stderr
    return folder, done


def test_orders_share_their_stages_and_give_a_table_and_a_plot(finished):
    folder, done = finished
    assert len(list((folder / "out" / "stages").glob("*.safetensors"))) == 6
    assert "[6/6] training periods-after-commas" in done.stderr.decode()
    first, second = json.loads((folder / "out" / "orders.json").read_text())["orders"]
    assert (first["order"], second["stages"]) == (3, ["commas", "periods", "spaces", "capitals"])
    assert all(figures["f1"] > 90 for figures in first["features"].values())
    assert first["features"]["periods"]["support"] == 20 * 4
    assert f"{first['distance']:.1f}" == done.stdout.decode().splitlines()[1].split()[-1]
    assert "| 3 | periods, commas, spaces, capitals |" in (folder / "out" / "orders.md").read_text()
    assert (folder / "out" / "orders.png").read_bytes().startswith(b"\x89PNG")


def test_a_killed_run_resumes_to_the_same_weights(finished, tmp_path):
    shutil.copy(finished[0] / "brown.tar.xz", tmp_path)
    command = [sys.executable, "-m", "engine.cli", *ORDERS, "-o", "out"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE) as process:
        assert any(b"[3/4]" in line for line in process.stderr)
        process.kill()
    first = tmp_path / "out" / "stages" / "periods.safetensors"
    trained_at = first.stat().st_mtime_ns
    assert in_process(tmp_path, *ORDERS, "-o", "out").returncode == 0
    assert first.stat().st_mtime_ns == trained_at
    for path in (tmp_path / "out" / "stages").glob("*.safetensors"):
        assert path.read_bytes() == (finished[0] / "out" / "stages" / path.name).read_bytes()


def test_a_factor_trains_only_its_own_stage_for_longer(finished, tmp_path):
    shutil.copy(finished[0] / "brown.tar.xz", tmp_path)
    assert in_process(tmp_path, *ORDERS, "--capital-factor", "2", "-o", "out").returncode == 0
    changed = [
        path.stem
        for path in (tmp_path / "out" / "stages").glob("*.safetensors")
        if path.read_bytes() != (finished[0] / "out" / "stages" / path.name).read_bytes()
    ]
    assert changed == ["capitals-after-spaces-periods-commas"]
    assert b"another budget for capitals (2)" in in_process(tmp_path, *ORDERS, "-o", "out").stderr


def test_an_order_scores_the_same_as_an_engine_under_evaluate(finished, tmp_path):
    folder = finished[0]
    order = json.loads((folder / "out" / "order-3.json").read_text())
    version_1 = {"stet_engine": 1, "kind": "paper", "stages": order["stages"]}
    (shutil.copytree(folder / "out" / "stages", tmp_path / "three") / "engine.json").write_text(
        json.dumps(version_1)
    )
    options = f"--strip-everything --keep-turns --features {','.join(order['stages'])} --engine three".split()
    printed = in_process(tmp_path, "evaluate", folder / "brown.tar.xz", *options).stdout.decode()
    rows = {f"{cells[0]}s": cells[-2:] for cells in map(str.split, printed.strip().splitlines())}
    for feature, figures in order["features"].items():
        assert list(map(float, rows[feature])) == pytest.approx([figures["f1"], figures["support"]], abs=0.06)


def test_train_paper_makes_an_engine_of_four_published_stages(tmp_path):
    write_brown(tmp_path)
    done = in_process(tmp_path, *"train paper --corpora . -o mine --minutes 0.001".split())
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "mine" / "engine.json").read_text())["order"] == list(BEST_ORDER)
    config = json.loads((tmp_path / "mine" / f"{BEST_ORDER[0]}.json").read_text())
    assert (config["layers"], config["plain"], list(config["heads"].values())) == (3, True, [2])
    assert load_engine(str(tmp_path / "mine")).engine.features == set(BEST_ORDER)


def test_a_damaged_stage_is_named(finished, tmp_path):
    shutil.copytree(finished[0], tmp_path, dirs_exist_ok=True)
    (tmp_path / "out" / "order-3.json").unlink()
    (tmp_path / "out" / "stages" / "periods.safetensors").write_bytes(b"cut off")
    done = in_process(tmp_path, *ORDERS, "-o", "out")
    assert (done.returncode, b"periods.json: this stage is damaged" in done.stderr) == (2, True)


def test_a_folder_is_not_shared_between_budgets(finished):
    done = in_process(finished[0], *BOTH, "--steps", "10", "-o", "out")
    assert done.returncode == 2
    assert b"out: holds a run with another budget" in done.stderr


def test_a_grid_ranks_its_runs_on_a_part_of_the_training_paragraphs(tmp_path):
    write_brown(tmp_path)
    grid = ["experiment", "grid", *SMALL, *"--hidden 16 --rate 0.00001,0.03 --steps 60 -o out".split()]
    done = in_process(tmp_path, *grid)
    stored = json.loads((tmp_path / "out" / "grid.json").read_text())
    best, worst = stored["runs"]
    assert stored["validation_paragraphs"] == 8
    assert (best["rate"], worst["rate"]) == (0.03, 0.00001)
    assert best["f1"] > 80 > worst["f1"]
    again = in_process(tmp_path, *grid)
    assert (again.stdout, b"training" in again.stderr) == (done.stdout, False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("orders --order 25", "--order 25: give a number from 1 to 24"),
        ("orders --order spaces,spaces,commas,periods", "give a number from 1 to 24"),
        ("orders --hidden 50,100", "one value"),
        ("grid --layers 1,two", "--layers 1,two: takes whole numbers"),
        ("grid --rate nan", "--rate nan: takes numbers above 0"),
        ("grid --stage questions", "choose one of"),
        ("grid --steps 5 --minutes 1", "without --steps"),
        ("orders", "brown.tar.xz: can't be read"),
    ],
)
def test_a_bad_option_is_refused_at_once(tmp_path, arguments, cause):
    command = ["experiment", *arguments.split(), "--corpora", ".", "-o", "out"]
    assert cause in refused_without_torch(tmp_path, *command)
